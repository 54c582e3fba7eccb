"""Turns a fitted model's formulas into cell templates. They hold no guard that the input checks make needless."""

from collections import Counter
from collections.abc import Mapping
from functools import cache

from ....calculation.fit import FittedModel
from ....calculation.fit.algebra import is_constant, simplified
from ....formats.formula import Call, Node, Ref, call, is_call, refs, unparse, walk
from ....formats.kinds import DASH
from ....model.declare import JOB_SETS, PAIRS, YEARS, Constant, rows_of, scope_of
from ....model.functions import typed_or
from ....model.ledgers.overlaps import MEMBERS
from ....model.model import Quantity
from ....model.names import defined_name
from ...blueprint import Target, named
from ...compiler import OTHER_INPUTS, Compiler, Context, nth
from ...file_format import CHECKS, INDEX, NAME, NUMBER, VALUE, WHOLE
from .arrangement import POSITION, Arrangement
from .handy_units import HANDY_UNITS

_UNKNOWN = Ref("")
_BLANK: dict[str, Node] = {"GIVEN": False, "TYPED": 0.0, "MARK": ""}  # what they give in a spare row


class FittedCompiler(Compiler):
    model: Arrangement

    def __init__(self, model: Arrangement, fitted: FittedModel, slots: Mapping[str, int]) -> None:
        self.fitted = fitted
        self._in_spare_row = cache(self._value_in_spare_row)
        self._uses = Counter(
            (model[id].ledger, node.name)
            for id, formula in fitted.formulas.items()
            for node in walk(formula)
            if isinstance(node, Ref)
        )
        super().__init__(model, slots)

    def single(self, id: str) -> str:
        """A site input that is used as it is typed needs no second cell, and a check's steps need no name."""
        quantity = self.model[id]
        if quantity.field and not quantity.ledger and is_call(self._tree(id), "TYPED"):
            return named(defined_name(quantity.section, quantity.field.name))
        if quantity.ledger == CHECKS:
            return str(Target(CHECKS, VALUE, quantity.name))
        return super().single(id)

    def number(self, constant: Constant) -> str:
        """The name of a number that the input sheets need."""
        id = f"site.{constant.name}"
        source = Quantity(
            "site", constant.name, constant.label, constant.kind, constant.words, "", OTHER_INPUTS, constant
        )
        self.model.quantities.setdefault(id, source)
        return named(constant.name)

    def at(self, id: str, row: int, sheet: str) -> str:
        """The cell of a column in one row, on a sheet that is given that column if it lacks it."""
        if id == self.fitted.read_as_typed:
            return f"INDEX({named('data_size')},{row + 1})"
        self._show(id, sheet)
        return str(Target(sheet, self.model[id].name, str(row)))

    def first_flagged(self, id: str) -> str:
        """The number of the first row that has 1 in a column. Unlike its place, no inserted row changes that."""
        sheet = self.sheet_of(id)
        place = call("MATCH", 1.0, Ref(str(Target(sheet, self.model[id].name, WHOLE))), 0.0)
        return unparse(nth(Ref(str(Target(sheet, INDEX, WHOLE))), place, id))

    def is_read_bare(self, id: str) -> bool:
        """Whether formulas read the input with no test for a blank, because it may be blank and is then 0."""
        # A blank cell reads as 0, but one that converts a blank holds an empty text.
        return self.fitted.formulas.get(id) == typed_or(id, 0.0) and id not in HANDY_UNITS

    def _tree(self, id: str) -> Node:
        if self.is_read_bare(id):
            return call("TYPED", Ref(id))
        field = self.model[id].field
        return self.fitted.formulas.get(id, typed_or(id, f"{field.default}" if field and field.default else ""))

    def _is_fetched(self, quantity: Quantity) -> bool:
        return (quantity.name in (POSITION, NAME) and quantity.scope != "overlaps") or super()._is_fetched(quantity)

    def _formula(self, quantity: Quantity, context: Context) -> Node:
        table = rows_of(quantity.scope)
        if quantity.name == POSITION:
            return self._position_formula(table, context)
        if quantity.name == NAME:
            name = call("&", self._typed(quantity, context), "")
            in_table = call("<", self._position(context), call("ROWS", Ref(named(defined_name(table, NAME)))))
            return name if table in JOB_SETS else call("IF", in_table, name, "")
        tree = self._tree(quantity.id)
        if (
            quantity.field
            and isinstance(tree, Call)
            and tree.name == "IF"
            and tree.args[0] == call("GIVEN", Ref(quantity.id))
        ):
            typed = self._typed(quantity, context)
            body: Node = call("IF", call("=", typed, ""), self._lower(tree.args[2], context), typed)
            body = call("&", typed, "") if tree.args[2] == "" else body
        else:
            body = self._lower(tree, context)
        if table == YEARS:
            return self._within_horizon(body, context)
        if table in ("jobs", "data") and (spare := self._spare_row_needs(quantity)) is not None:
            return call("IF", call("=", self._reference(f"{table}.{NAME}", context), ""), spare, body)
        return body

    def _position_formula(self, table: str, context: Context) -> Node:
        index = self._reference(f"{table}.index", context)
        if table in JOB_SETS:
            return call("MATCH", index, Ref(named(defined_name(table, NUMBER))), 0.0)
        # A ledger row beyond the input table reads the end marker's row, which is blank.
        return call("MIN", call("+", index, 1.0), call("ROWS", Ref(named(defined_name(table, NAME)))))

    def _position(self, context: Context) -> Node:
        return self._reference(f"{rows_of(context.scope)}.{POSITION}", context)

    def _spare_row_needs(self, quantity: Quantity) -> Node | None:
        """What a row without a job must be made to show; None if its formula gives something harmless by itself."""
        value = self._worked_out(self._tree(quantity.id), quantity)
        is_short = is_constant(value) and not str(value).startswith(f"{DASH} ")
        if value == 0 or (is_short and quantity.id not in self.fitted.read_whole and not quantity.public):
            return None
        return 0.0 if quantity.figure and quantity.figure.unused_row == "zero" else ""

    def _value_in_spare_row(self, id: str) -> Node:
        made = self._spare_row_needs(self.model[id])
        return self._worked_out(self._tree(id), self.model[id]) if made is None else made

    def _worked_out(self, node: Node, owner: Quantity) -> Node:
        """A formula's value in a spare row, if that is the same whatever the other inputs are."""
        if isinstance(node, Ref):
            own_row = rows_of(scope_of(node.name)) == rows_of(owner.scope)
            return self._in_spare_row(node.name) if own_row else node
        if not isinstance(node, Call):
            return node
        if node.name in ("GIVEN", "TYPED", "MARK"):
            is_site = any(scope_of(id) == "site" for id in refs(node))
            return _UNKNOWN if is_site else _BLANK[node.name]
        if node.name == "IF":
            test = self._worked_out(node.args[0], owner)
            return self._worked_out(node.args[1 if test else 2], owner) if is_constant(test) else _UNKNOWN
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

    def _reference(self, id: str, context: Context, line: str = "=") -> Ref:
        if id == self.fitted.read_as_typed:
            return Ref(named("data_size"))
        if scope_of(id) in PAIRS and context.scope == rows_of(scope_of(id)):
            return super()._reference(id, Context(context.sheet, scope_of(id), 1), line)  # the only one
        quantity = self.model.quantities.get(id)
        if (
            quantity
            and quantity.scope == "jobs" == rows_of(context.scope)
            and self._is_read_from_afar(quantity, context.sheet)
        ):
            return Ref(str(Target(quantity.ledger, quantity.name, line)))
        return super()._reference(id, context, line)

    def _own_slot(self, pair: str) -> str:
        """The only overlap's figures may have become the site's, which has no row number."""
        return "1" if self.slots.get(PAIRS.get(pair, "")) == 1 else "#"

    def _is_read_from_afar(self, quantity: Quantity, sheet: str) -> bool:
        """Another sheet's figure is copied beside its readers only if it is read here more than once."""
        return quantity.ledger not in ("", sheet) and self._uses[sheet, quantity.id] == 1

    def _hosted(self, node: Node, context: Context) -> Context:
        in_no_ledger = any(id == self.fitted.read_as_typed for id in refs(node))
        return context if in_no_ledger or context.scope == "jobs" else super()._hosted(node, context)

    def _host_of(self, columns: list[str]) -> str:
        """An overlap's counts are copied beside what they weigh. The other way round takes more cells."""
        return super()._host_of([id for id in columns if self.model[id].scope != MEMBERS.key] or columns)

    def _lower(self, node: Node, context: Context) -> Node:
        if isinstance(node, Call) and node.name == "TYPED":
            return self._typed(self.model[refs(node)[0]], context)
        if isinstance(node, Call) and node.name == "INDEX" and isinstance(node.args[1], float):
            id = refs(node)[0]
            return Ref(self.at(id, int(node.args[1]), self.sheet_of(id)))
        if isinstance(node, Call) and node.name == "INDEX" and not context.aligned:
            context = self._hosted(node, context)
            return nth(self._lower(node.args[0], context), self._lower(node.args[1], context), refs(node)[0])
        return super()._lower(node, context)

    def _given(self, quantity: Quantity, context: Context) -> Node:
        if quantity.scope != "site" and self.fitted.formulas.get(quantity.id) == typed_or(quantity.id, DASH):
            return call("ISNUMBER", self._reference(quantity.id, context))
        return call("<>", self._typed(quantity, context), "")
