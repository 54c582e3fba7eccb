"""What a ledger's formulas give in a row that has no job or data, and which must be made harmless there."""

from collections.abc import Callable
from functools import cache

from ..calculation.fit.algebra import is_constant, simplified
from ..calculation.fit.fitted_model import FittedModel
from ..calculation.fit.outcomes import NO_VALUE
from ..formats.formula import Call, Node, Ref, is_call, refs
from ..formats.kinds import DASH
from ..model.declare import rows_of, scope_of
from ..model.model import Model, Quantity

_UNKNOWN = Ref("")
_BLANK: dict[str, Node] = {"GIVEN": False, "TYPED": 0.0, "MARK": ""}  # what they give in a spare row


class SpareRows:
    """`tree` gives the formula of a quantity."""

    def __init__(self, model: Model, fitted: FittedModel, tree: Callable[[str], Node]) -> None:
        self.model, self.fitted, self._tree = model, fitted, tree
        self._in_spare_row = cache(self._value_in_spare_row)

    def made_to_show(self, quantity: Quantity) -> Node | None:
        """What a row without a job must be made to show; None if its formula gives something harmless by itself."""
        value = self._worked_out(self._tree(quantity.id), quantity)
        is_short = is_constant(value) and not str(value).startswith(f"{DASH} ")
        if not quantity.public and (value == 0 or (is_short and quantity.id not in self.fitted.read_whole)):
            return None
        return 0.0 if quantity.figure and quantity.figure.unused_row == "zero" else ""

    def _value_in_spare_row(self, id: str) -> Node:
        made = self.made_to_show(self.model[id])
        return self._worked_out(self._tree(id), self.model[id]) if made is None else made

    def _worked_out(self, node: Node, owner: Quantity) -> Node:
        """A formula's value in a spare row, if that is the same whatever the other inputs are."""
        if isinstance(node, Ref):
            own_row = rows_of(scope_of(node.name)) == rows_of(owner.scope)
            return self._in_spare_row(node.name) if own_row else node
        if not isinstance(node, Call):
            return node
        if node == NO_VALUE or node.name == "ALL":
            return _UNKNOWN
        if node.name in ("GIVEN", "TYPED", "MARK"):
            is_site = any(scope_of(id) == "site" for id in refs(node))
            return _UNKNOWN if is_site else _BLANK[node.name]
        if node.name == "IF":
            test = self._worked_out(node.args[0], owner)
            if not is_constant(test):
                return _UNKNOWN
            return self._worked_out(node.args[1 if test else 2], owner)
        args = tuple(
            self._worked_out(arg.args[0] if isinstance(arg, Call) and arg.name == "EACH" else arg, owner)
            for arg in node.args
        )
        if node.name not in ("=", "<>", "ISNUMBER", "ISTEXT") and any(isinstance(arg, str) for arg in args):
            return _UNKNOWN
        # 0 times an error is an error, and only what is constant or the site's is sure to be none.
        if (node.name not in ("AND", "OR") and any(arg == _UNKNOWN for arg in args)) or (
            node.name == "/" and args[1] == 0
        ):
            return _UNKNOWN
        result = simplified(Call(node.name, args))
        return (
            result
            if is_constant(result) and (result == 0 or not any(is_call(arg, "EACH") for arg in node.args))
            else _UNKNOWN
        )
