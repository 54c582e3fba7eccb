"""Turns the model's formulas into cell templates, and works out which operands each sheet must show."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..formats.formula import Call, Node, Ref, call, is_call, refs, unparse
from ..formats.kinds import DASH
from ..model.declare import JOB_SETS, PAIRS, ROW_NAMES, YEAR_COUNT, YEARS, Used, is_column, rows_of, scope_of
from ..model.functions import OVER_COLUMNS, pair_of
from ..model.guards import guards_of
from ..model.model import Model, Quantity
from ..model.names import defined_name, marks_column
from .blueprint import Target, named
from .file_format import ABOVE, OWN, WHOLE

OTHER_INPUTS = "constants"  # the sheet for site inputs that no ledger asks to show
DRIVER = "driver"  # a column of a site ledger


@dataclass(frozen=True)
class Context:
    sheet: str
    scope: str
    slot: int = 0  # which overlap or scenario, in a pair's column
    host: str = ""  # the sheet whose columns the enclosing function reads; they must line up
    aligned: bool = False  # inner functions read that same sheet


def cell_name(quantity: Quantity) -> str:
    """The defined name of a site quantity's cell in a ledger."""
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
    def __init__(self, model: Model, slots: Mapping[str, int]) -> None:
        self.model, self.slots = model, slots
        self.homes = {id: quantity.ledger for id, quantity in model.quantities.items() if quantity.ledger}
        self.templates: dict[str, dict[tuple[str, int], str]] = defaultdict(dict)  # by sheet, then id and slot
        for key, ledger in model.ledgers.items():
            self.homes |= {f"site.{entry.name}": key for entry in ledger.entries if isinstance(entry, Used)}
        for id, sheet in list(self.homes.items()):
            self._show(id, sheet)

    def slot_numbers(self, scope: str) -> range:
        return range(1, self.slots[PAIRS[scope]] + 1) if scope in PAIRS else range(1)

    def single(self, id: str) -> str:
        """The defined name of a site quantity, which is given a cell if it has none."""
        self._show(id, self.homes.get(id, OTHER_INPUTS))
        return named(cell_name(self.model[id]))

    def _show(self, id: str, sheet: str) -> None:
        """Give the sheet a cell or column for this quantity: its own formula, or a link to where that is."""
        quantity = self.model[id]
        if quantity.name == "index" or not (quantity.formula or quantity.field):
            return
        home = self.homes.setdefault(id, sheet)
        for slot in self.slot_numbers(quantity.scope):
            if (id, slot) not in self.templates[sheet]:
                self.templates[sheet][id, slot] = ""  # a timeline's column reads its own row above
                context = Context(sheet, quantity.scope, slot)
                linked = Ref(str(Target(home, quantity.name + f"_{slot}" * bool(slot), OWN)))
                node = self._formula(quantity, context) if home == sheet or self._is_fetched(quantity) else linked
                self.templates[sheet][id, slot] = unparse(node)

    def _is_fetched(self, quantity: Quantity) -> bool:
        """Whether reading the input again is as short as a link."""
        return bool(quantity.field and not quantity.field.derived)

    def _formula(self, quantity: Quantity, context: Context) -> Node:
        body = self._lower(guards_of(self.model).plain(quantity.id), context) if quantity.formula else DASH
        if quantity.field:
            typed = self._typed(quantity, context)
            if quantity.name == "name":
                position, column = self._position(context), Ref(named(defined_name(quantity.section, "name")))
                numbered = quantity.scope in JOB_SETS
                within = call(">", position, 0.0) if numbered else call("<", position, call("ROWS", column))
                return call("IF", within, call("&", typed, ""), "")
            plain_text = not quantity.kind.numeric and not quantity.formula
            body = call("&", typed, "") if plain_text else call("IF", call("=", typed, ""), body, typed)
        if quantity.scope == YEARS:
            return self._within_horizon(body, context)
        unused = quantity.figure.unused_row if quantity.figure else "blank"
        if unused == "same" or rows_of(quantity.scope) not in ROW_NAMES:
            return body
        name = self._reference(ROW_NAMES[rows_of(quantity.scope)], context)
        return call("IF", call("=", name, ""), 0.0 if unused == "zero" else "", body)

    def _within_horizon(self, body: Node, context: Context) -> Node:
        """A year beyond the planning horizon is blank."""
        beyond = call(">", self._reference(f"{YEARS}.index", context), self._reference(YEAR_COUNT, context))
        return call("IF", beyond, "", body)

    def _position(self, context: Context) -> Node:
        """Where this row is in the input table, whose defined names take in the heading."""
        if context.scope in JOB_SETS:
            return self._reference(f"{context.scope}.position", context)
        return call("+", self._reference(f"{rows_of(context.scope)}.index", context), 1.0)

    def _typed(self, quantity: Quantity, context: Context) -> Node:
        """The cell in which an input is typed."""
        assert quantity.field
        column = Ref(named(defined_name(quantity.section, quantity.field.name)))
        return column if quantity.scope == "site" else nth(column, self._position(context), quantity.id, typed=True)

    def sheet_of(self, id: str) -> str:
        scope = self.model[id].scope
        return self.homes.get(id) or next(key for key, ledger in self.model.ledgers.items() if ledger.scope == scope)

    def _reference(self, id: str, context: Context, line: str = OWN) -> Ref:
        if id.startswith("raw."):
            return Ref(named(id.removeprefix("raw.")))
        quantity = self.model[id]
        if quantity.scope == "site":
            return Ref(self.single(id))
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
        return Ref(str(Target(sheet, f"{quantity.name}_{slot}" if quantity.scope in PAIRS else quantity.name, line)))

    def _own_slot(self, pair: str) -> str:
        """Stands for the slot that has the number of the formula's own row."""
        return "#"

    def _hosted(self, node: Node, context: Context) -> Context:
        columns = [id for id in _own_refs(node) if id in self.model.quantities]
        columns = [id for id in columns if is_column(self.model[id].scope, context.scope)]
        return replace(context, host=self._host_of(columns)) if columns else context

    def _host_of(self, columns: list[str]) -> str:
        """The one sheet that shows all these columns. On two, a row inserted in either would pair the wrong cells."""
        pairs = [id for id in columns if self.model[id].scope in PAIRS]
        return self.sheet_of(pairs[-1] if pairs else columns[0])

    def _lower(self, node: Node, context: Context) -> Node:
        if isinstance(node, Ref):
            return self._reference(node.name, context)
        if not isinstance(node, Call):
            return node
        ids = [arg.name for arg in node.args if isinstance(arg, Ref)]
        if node.name in OVER_COLUMNS and not context.aligned:
            context = self._hosted(node, context)
        match node.name:
            case "GIVEN":
                return self._given(self.model[ids[0]], context)
            case "PREVIOUS":
                return call("N", self._reference(ids[0], context, ABOVE))
            case "MARKS":
                return Ref(named(marks_column(context.scope, "#")))
            case "MARK":
                column = Ref(named(marks_column(PAIRS[context.scope], context.slot)))
                return call("INDEX", column, self._position(context))
            case "ALIGNED":
                aligned = self._hosted(Call("", node.args[1:]), context)
                return self._lower(node.args[0], replace(aligned, aligned=True))
            case "INDEX" if not ids[0].startswith("raw."):
                return nth(self._lower(node.args[0], context), self._lower(node.args[1], context), ids[0])
        return Call(node.name, tuple(part for arg in node.args for part in self._arguments(arg, context)))

    def _arguments(self, node: Node, context: Context) -> list[Node]:
        if not (isinstance(node, Call) and node.name == "EACH"):
            return [self._lower(node, context)]
        pair = pair_of(node)
        return [self._lower(node.args[0], replace(context, scope=pair, slot=n)) for n in self.slot_numbers(pair)]

    def _given(self, quantity: Quantity, context: Context) -> Node:
        if quantity.scope != "site" and quantity.kind.numeric and not quantity.formula:
            return call("<>", self._reference(quantity.id, context), DASH)
        return call("<>", self._typed(quantity, context), "")
