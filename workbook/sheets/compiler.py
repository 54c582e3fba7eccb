"""Turns a fitted model's formulas into cell templates, and works out which operands each sheet must show."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..calculation.fit.fitted_model import PART, FittedModel
from ..formats.formula import Call, Node, Ref, call, is_call, refs, unparse, walk
from ..formats.kinds import DASH
from ..model.declare import JOB_SETS, PAIRS, YEAR_COUNT, YEARS, Constant, Figure, is_column, rows_of, scope_of
from ..model.functions import OVER_COLUMNS, pair_of, typed_or
from ..model.ledgers import years
from ..model.ledgers.overlaps import MEMBERS
from ..model.model import Quantity
from ..model.names import defined_name, marks_column
from .arrangement import OTHER_INPUTS, POSITION, Arrangement
from .blueprint import Target, named
from .file_format import (
    ABOVE,
    CHECKS,
    INDEX,
    INPUT_FAULT,
    LABEL,
    NAME,
    NOT_COMPUTED,
    NUMBER,
    OWN,
    VALUE,
    WHOLE,
    WITHHELD,
    data_line,
)
from .handy_units import HANDY_UNITS
from .spare_rows import SpareRows

DRIVER = "driver"  # a column of a site ledger
STEPS_OF_COSTS = {f"site.{each.name}" for each in years.SITE.entries if isinstance(each, Figure) and each.working}
_FAULT = Ref(named(INPUT_FAULT))  # as a test, it holds unless it is 0
_DATA_COLUMNS = {NAME: LABEL, "planned_size": VALUE}


@dataclass(frozen=True)
class FormulaPlace:
    """Where a formula stands."""

    sheet: str
    scope: str
    slot: int = 0  # which overlap or scenario, in a pair's column
    host: str = ""  # the sheet whose columns the enclosing function reads; they must line up
    aligned: bool = False  # inner functions read that same sheet


def column_key(name: str, slot: int) -> str:
    """The key of a quantity's column. A pair has one for each slot."""
    return f"{name}_{slot}" if slot else name


def has_name(quantity: Quantity) -> bool:
    """Whether a line's cell has a defined name. The steps of checks, costs and a scenario are many, and have none."""
    is_step = quantity.ledger == CHECKS or quantity.name.startswith(PART) or quantity.id in STEPS_OF_COSTS
    return quantity.scope == "site" and not is_step


def cell_name(quantity: Quantity) -> str:
    """The key of a quantity's line in a ledger, and the defined name of its cell."""
    if quantity.scope == "recovery":
        return f"scenario_{quantity.name}"
    return f"used_{quantity.name}" if quantity.field else quantity.name


def nth(cells: Node, position: Node, id: str, *, typed: bool = False) -> Node:
    """One of a quantity's cells. Where they run across the page, Gnumeric needs the row as well."""
    scope = rows_of(scope_of(id))
    across = scope in JOB_SETS and not (scope == "overlaps" and typed)
    return call("INDEX", cells, 1.0, position) if across else call("INDEX", cells, position)


def _own_refs(node: Node) -> list[str]:
    """The names in a function's arguments, less those that an inner function over columns takes."""
    if not isinstance(node, Call):
        return refs(node)
    return [id for arg in node.args if not is_call(arg, "ALIGNED", *OVER_COLUMNS) for id in _own_refs(arg)]


class Compiler:
    def __init__(self, model: Arrangement, fitted: FittedModel, slots: Mapping[str, int], data_rows: int) -> None:
        self.model, self.fitted, self.slots, self.data_rows = model, fitted, slots, data_rows
        of_data = {id for id, each in fitted.quantities.items() if each.scope == "data"} | {f"data.{POSITION}"}
        self._data_steps = of_data - {f"data.{name}" for name in (*_DATA_COLUMNS, INDEX)}
        self.homes = {id: quantity.ledger for id, quantity in model.quantities.items() if quantity.ledger}
        self.templates: dict[str, dict[tuple[str, int], str]] = defaultdict(dict)  # by sheet, then id and slot
        self._spare_rows = SpareRows(model, fitted, self._tree)
        self._uses = Counter(
            (model[id].ledger, node.name)
            for id, formula in fitted.formulas.items()
            for node in walk(formula)
            if isinstance(node, Ref)
        )
        for id, sheet in list(self.homes.items()):
            self._show(id, sheet)

    def slot_numbers(self, scope: str) -> range:
        return range(1, self.slots[PAIRS[scope]] + 1) if scope in PAIRS else range(1)

    def sheet_of(self, id: str) -> str:
        scope = self.model[id].scope
        if scope in self.model.hosts:
            return self.model.hosts[scope]
        return self.homes.get(id) or next(key for key, ledger in self.model.ledgers.items() if ledger.scope == scope)

    def single(self, id: str) -> str:
        """How a formula refers to a site quantity, which is given a cell if it needs one and has none."""
        quantity = self.model[id]
        if (
            quantity.scope == "site" and quantity.field and not quantity.ledger and is_call(self._tree(id), "TYPED")
        ):  # it is used as it is typed
            return named(defined_name(quantity.section, quantity.field.name))
        self._show(id, self.homes.get(id, OTHER_INPUTS))
        if has_name(quantity):
            return named(cell_name(quantity))
        return str(self.target(self.homes[id], quantity, 0, OWN))

    def target(self, sheet: str, quantity: Quantity, slot: int | str, line: str) -> Target:
        """A quantity's cell or cells on a sheet. `line` is that of a table: OWN, ABOVE, WHOLE or a row's number."""
        if self.fitted.usage.is_single(quantity.scope):
            return Target(CHECKS if sheet == OTHER_INPUTS else sheet, VALUE, cell_name(quantity))
        if quantity.scope != "data":
            return Target(sheet, f"{quantity.name}_{slot}" if quantity.scope in PAIRS else quantity.name, line)
        lines = {OWN: data_line("#"), WHOLE: f"{data_line(1)}..{data_line(self.data_rows)}"}
        return Target(sheet, self.data_column(quantity), lines.get(line) or data_line(line))

    def data_column(self, quantity: Quantity) -> str:
        """Data rows are lines of the Capacity ledger. Their steps take the columns of the other lines' operands."""
        if quantity.name in _DATA_COLUMNS:
            return _DATA_COLUMNS[quantity.name]
        steps = [id for id, each in self.model.quantities.items() if each.scope == "data" and id in self._data_steps]
        return f"from_{steps.index(quantity.id) + 1}"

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
        self._show(id, sheet)
        return str(self.target(sheet, self.model[id], 0, str(row)))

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

    def _show(self, id: str, sheet: str) -> None:
        """Gives the sheet a cell or column for this quantity: its own formula, or a link to where that is."""
        quantity = self.model[id]
        if quantity.name == INDEX or not (quantity.formula or quantity.field):
            return
        home = self.homes.setdefault(id, sheet)
        for slot in self.slot_numbers(quantity.scope):
            if (id, slot) not in self.templates[sheet]:
                self.templates[sheet][id, slot] = ""  # a timeline's column reads its own row above
                node: Node = Ref(str(Target(home, column_key(quantity.name, slot), OWN)))
                if home == sheet or _is_fetched(quantity):
                    node = self._formula(quantity, FormulaPlace(sheet, quantity.scope, slot))
                self.templates[sheet][id, slot] = unparse(node)

    def _formula(self, quantity: Quantity, context: FormulaPlace) -> Node:
        table = rows_of(quantity.scope)
        if quantity.name == POSITION:
            return self._position_formula(table, context)
        if quantity.name == NAME:
            name = call("&", self._typed(quantity, context), "")
            in_table = call("<", self._position(context), call("ROWS", Ref(named(defined_name(table, NAME)))))
            return name if table in JOB_SETS else call("IF", in_table, name, "")
        body = self._body(quantity, context)
        if table == YEARS:  # a year beyond the planning horizon is blank
            horizon = call("N", self._reference(YEAR_COUNT, context))
            return call("IF", call(">", self._reference(f"{YEARS}.{INDEX}", context), horizon), "", body)
        if table in ("jobs", "data") and (spare := self._spare_rows.made_to_show(quantity)) is not None:
            is_spare: Node = call("=", self._reference(f"{table}.{NAME}", context), "")
            return call("IF", call("OR", is_spare, _FAULT) if quantity.public else is_spare, spare, body)
        if quantity.name.startswith(PART) and not quantity.kind.numeric:
            return call("IFERROR", body, DASH)
        if quantity.kind.numeric and self.fitted.usage.is_single(quantity.scope):
            if quantity.public:
                return call("IF", _FAULT, WITHHELD, call("IFERROR", body, NOT_COMPUTED))
            if not quantity.field:
                return call("IF", _FAULT, DASH, call("IFERROR", body, DASH))
            # An input's copy keeps the error that `unknown` gives, since a dash there means that it is blank.
            return call("IF", _FAULT, DASH, body) if quantity.scope == "site" else body
        return call("IF", _FAULT, WITHHELD, body) if quantity.public else body

    def _body(self, quantity: Quantity, context: FormulaPlace) -> Node:
        """An input is read from its cell, with its default for a blank."""
        match tree := self._tree(quantity.id):
            case Call("IF", (test, stated, default)) if test == call("GIVEN", Ref(quantity.id)):
                typed = self._typed(quantity, context)
                if default == "":
                    return call("&", typed, "")
                stated = self._lower(_as_number(stated, quantity), context)
                return call("IF", call("=", typed, ""), self._lower(default, context), stated)
        return self._lower(_as_number(tree, quantity), context)

    def _position_formula(self, table: str, context: FormulaPlace) -> Node:
        index = self._reference(f"{table}.index", context)
        if table in JOB_SETS:
            return call("MATCH", index, Ref(named(defined_name(table, NUMBER))), 0.0)
        # A ledger row beyond the input table reads the end marker's row, which is blank.
        return call("MIN", call("+", index, 1.0), call("ROWS", Ref(named(defined_name(table, NAME)))))

    def _position(self, context: FormulaPlace) -> Node:
        return self._reference(f"{rows_of(context.scope)}.{POSITION}", context)

    def _typed(self, quantity: Quantity, context: FormulaPlace) -> Node:
        """The cell in which an input is typed."""
        assert quantity.field
        column = Ref(named(defined_name(quantity.section, quantity.field.name)))
        if quantity.scope == "site":
            return column
        return nth(column, self._reference(f"{quantity.scope}.{POSITION}", context), quantity.id, typed=True)

    def _reference(self, id: str, context: FormulaPlace, line: str = OWN) -> Ref:
        """The cell or column that a name means in this formula."""
        quantity = self.model[id]
        if quantity.name == INDEX and quantity.scope in self.model.hosts:
            return Ref("#" if quantity.scope == "data" else "1")
        if self.fitted.usage.is_single(quantity.scope):
            if quantity.scope != "site":
                self.homes.setdefault(id, self.sheet_of(id))
            return Ref(self.single(id))
        if quantity.scope == "data":
            self._show(id, self.sheet_of(id))
            return Ref(str(self.target(self.sheet_of(id), quantity, 0, OWN if context.scope == "data" else WHOLE)))
        if quantity.scope in PAIRS and context.scope == rows_of(quantity.scope):
            context = FormulaPlace(context.sheet, quantity.scope, 1)  # the only one
        elif quantity.scope == "jobs" == rows_of(context.scope) and self._is_read_from_afar(quantity, context.sheet):
            return Ref(str(Target(quantity.ledger, quantity.name, line)))
        sheet, slot = context.sheet, str(context.slot)
        if is_column(quantity.scope, context.scope):
            sheet, line = context.host, WHOLE
            slot = slot if PAIRS.get(quantity.scope) == PAIRS.get(context.scope) else self._own_slot(quantity.scope)
            if not sheet or self.model.ledgers[sheet].scope != rows_of(quantity.scope):
                raise ValueError(f"{id} is a whole column: it needs a function such as SUM, over its table alone")
        elif quantity.scope == PAIRS.get(context.scope):
            sheet, line = self.sheet_of(id), slot
        elif quantity.scope in PAIRS:
            sheet = self.homes[id]
        self._show(id, sheet)
        return Ref(str(self.target(sheet, quantity, slot, line)))

    def _own_slot(self, pair: str) -> str:
        """The slot that has the number of the formula's own row. The site has no row, and then there is one slot."""
        return "1" if self.slots.get(PAIRS.get(pair, "")) == 1 else "#"

    def _is_read_from_afar(self, quantity: Quantity, sheet: str) -> bool:
        """Another sheet's figure is copied beside its readers only if it is read here more than once."""
        return quantity.ledger not in ("", sheet) and self._uses[sheet, quantity.id] == 1

    def _hosted(self, node: Node, context: FormulaPlace) -> FormulaPlace:
        """The context of a function over columns, with the one sheet that shows them all.

        On two sheets, a row inserted in either would pair the wrong cells.
        """
        if context.scope == "jobs":
            return context
        columns = [id for id in _own_refs(node) if id in self.model.quantities]
        columns = [
            id for id in columns if is_column(scope_of(id), context.scope) and scope_of(id) not in self.model.hosts
        ]
        if not columns:
            return context
        # An overlap's counts are copied beside what they weigh. The other way round takes more cells.
        columns = [id for id in columns if self.model[id].scope != MEMBERS.key] or columns
        pairs = [id for id in columns if self.model[id].scope in PAIRS]
        return replace(context, host=self.sheet_of(pairs[-1] if pairs else columns[0]))

    def _lower(self, node: Node, context: FormulaPlace) -> Node:
        """The formula with cells in place of names, and with plain spreadsheet functions."""
        if isinstance(node, Ref):
            return self._reference(node.name, context)
        if not isinstance(node, Call):
            return node
        if node.name in (*OVER_COLUMNS, "INDEX") and not context.aligned:
            context = self._hosted(node, context)
        ids = refs(node)
        match node.name:
            case "GIVEN":
                return self._given(self.model[ids[0]], context)
            case "TYPED":
                return self._typed(self.model[ids[0]], context)
            case "ALL":
                return self._whole(self.model[ids[0]], context)
            case "PREVIOUS":
                return call("N", self._reference(ids[0], context, ABOVE))
            case "MARKS":
                return Ref(named(marks_column("recovery", 1 if self.slots["recovery"] == 1 else "#")))
            case "MARK":
                column = Ref(named(marks_column(PAIRS[context.scope], context.slot)))
                return call("INDEX", column, self._position(context))
            case "ALIGNED":
                aligned = self._hosted(Call("", node.args[1:]), context)
                return self._lower(node.args[0], replace(aligned, aligned=True))
            case "INDEX" if self.fitted.usage.is_single(scope_of(ids[0])):
                return self._lower(node.args[0], context)
            case "INDEX" if isinstance(node.args[1], float):
                return Ref(self.at(ids[0], int(node.args[1]), self.sheet_of(ids[0])))
            case "INDEX":
                return nth(self._lower(node.args[0], context), self._lower(node.args[1], context), ids[0])
        return Call(node.name, tuple(part for arg in node.args for part in self._arguments(arg, context)))

    def _given(self, quantity: Quantity, context: FormulaPlace) -> Node:
        """A row's own copy of the input is nearer than its cell, and is a dash just where that is blank."""
        has_copy = quantity.scope != "site" and self.fitted.formulas.get(quantity.id) == typed_or(quantity.id, DASH)
        if has_copy and self._spare_rows.made_to_show(quantity) is None:  # else a spare row has no dash
            return call("<>", self._reference(quantity.id, context), DASH)
        return call("<>", self._typed(quantity, context), "")

    def _whole(self, quantity: Quantity, context: FormulaPlace) -> Ref:
        """A column of the formula's own sheet."""
        self._show(quantity.id, context.sheet)
        slot = context.slot if quantity.scope in PAIRS else 0
        return Ref(str(Target(context.sheet, column_key(quantity.name, slot), WHOLE)))

    def _arguments(self, node: Node, context: FormulaPlace) -> list[Node]:
        if not (isinstance(node, Call) and node.name == "EACH"):
            return [self._lower(node, context)]
        pair = pair_of(node)
        return [self._lower(node.args[0], replace(context, scope=pair, slot=n)) for n in self.slot_numbers(pair)]


def _is_fetched(quantity: Quantity) -> bool:
    """Whether reading the input again is as short as a link."""
    if quantity.name in (POSITION, NAME) and quantity.scope != "overlaps":
        return True
    return bool(quantity.field and not quantity.field.derived)


def _as_number(formula: Node, quantity: Quantity) -> Node:
    """If it is an input as typed, `unknown` there must give an error: a sum would take a text for 0."""
    return call("*", 1.0, formula) if quantity.kind.numeric and is_call(formula, "TYPED") else formula
