"""Makes a formula pass on *not computed*, with the reason, where it would otherwise fail or count a gap as 0."""

from functools import cache

from ..formats.formula import Call, Node, Ref, call, is_call
from ..formats.kinds import DASH
from .declare import is_column
from .functions import AGGREGATES, UNGUARDED, spelled_out
from .model import Model, Quantity


def reason_missing(quantity: Quantity) -> str:
    """What a figure says when this input is blank."""
    assert quantity.field
    name = quantity.field.name if quantity.name == quantity.field.name else quantity.name.replace("_", " ", 1)
    return f"{DASH} needs {name}" + (f", or {quantity.field.instead}" if quantity.field.instead else "")


class Guards:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._lacks: dict[str, bool] = {}
        self._guarded: dict[str, Node] = {}

    def may_lack(self, id: str) -> bool:
        """Whether a number can be missing here."""
        if id not in self._lacks:
            self._lacks[id] = False
            quantity = self._model.quantities.get(id)
            if quantity and quantity.kind.numeric:
                is_input = quantity.field is not None  # any number may be stated as unknown
                self._lacks[id] = is_input or (bool(quantity.formula) and self._gives_text(self.guarded(id)))
        return self._lacks[id]

    def guarded(self, id: str) -> Node:
        if id not in self._guarded:
            self._guarded[id] = self._guard(self._model.tree(id), self._model[id], frozenset())
        return self._guarded[id]

    def plain(self, id: str) -> Node:
        """The guarded formula, with its aggregates spelled out."""
        return spelled_out(self._model, self.guarded(id), self._gaps)

    def _gaps(self, id: str) -> str | None:
        if not self.may_lack(id):
            return None
        return reason_missing(self._model[id]) if self._model[id].field else ""

    def _gives_text(self, node: Node) -> bool:
        if isinstance(node, Call) and node.name == "IF":
            return any(map(self._gives_text, node.args[1:]))
        if isinstance(node, Call) and node.name in AGGREGATES:
            return any(map(self._gives_text, node.args if node.name == "TOTAL" else node.args[:1]))
        return isinstance(node, str) or (isinstance(node, Ref) and self.may_lack(node.name))

    def _guard(self, node: Node, owner: Quantity, known: frozenset[str]) -> Node:
        if isinstance(node, Call) and node.name == "MISSING":
            return " ".join([DASH, *map(str, node.args)])
        if is_call(node, *AGGREGATES):
            return node
        if isinstance(node, Ref) and (not self._model[node.name].field or _input_behind(owner) != owner.id):
            return node
        branching = isinstance(node, Call) and node.name == "IF"
        needed = self._needed(node.args[0] if isinstance(node, Call) and branching else node, owner, known)
        if isinstance(node, Call) and branching:
            test, then, otherwise = node.args
            known = known.union(needed)
            then = self._guard(then, owner, known | _proved(test))
            node = call("IF", test, then, self._guard(otherwise, owner, known))
        for id in reversed(needed):
            node = call("IF", call("ISTEXT", Ref(id)), self._reason(id, owner), node)
        return node

    def _reason(self, id: str, owner: Quantity) -> Node:
        # An input's cell is a bare dash: it may be blank for good reason, so the figure that needs it says so.
        if owner.field:
            return DASH
        lacking = self._model[_input_behind(self._model[id])]
        return reason_missing(lacking) if lacking.field else Ref(id)

    def _needed(self, node: Node, owner: Quantity, known: frozenset[str]) -> list[str]:
        """The operands that must be numbers, of those that may not be."""
        if isinstance(node, Ref):
            single = not is_column(node.name.split(".")[0], owner.scope)
            return [node.name] if single and node.name not in known and self.may_lack(node.name) else []
        if not isinstance(node, Call) or node.name in UNGUARDED:
            return []
        if node.name in (*AGGREGATES, "MISSING"):
            raise ValueError(f"{owner.id}: {node.name} must be a whole branch of the formula")
        known |= _proved(node.args[0] if node.name == "IF" else node)
        return list(dict.fromkeys(id for arg in node.args for id in self._needed(arg, owner, known)))


@cache
def guards_of(model: Model) -> Guards:
    return Guards(model)


def _input_behind(quantity: Quantity) -> str:
    """The input that a figure stands for; else the quantity's own id."""
    return (quantity.figure and quantity.figure.stands_for) or quantity.id


def _proved(test: Node) -> frozenset[str]:
    """The names that are numbers wherever this test holds."""
    if isinstance(test, Call) and test.name == "AND":
        return frozenset().union(*map(_proved, test.args))
    if isinstance(test, Call) and test.name == "ISNUMBER" and isinstance(test.args[0], Ref):
        return frozenset([test.args[0].name])
    return frozenset()
