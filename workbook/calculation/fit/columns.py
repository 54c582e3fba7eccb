"""Fits the functions over whole columns. A column may be constant, or have one row or none."""

from collections.abc import Callable

from ...formats.formula import Call, Node, Ref, call, is_call, refs
from ...formats.kinds import DASH, Kind
from ...model.declare import FAIL, NOT_APPLICABLE, PASS, ROW_NAMES, is_column, scope_of
from ...model.functions import row_tests, spelled_out
from ...model.guards import reason_missing
from ...model.model import Model, Quantity
from .algebra import is_constant, simplified
from .outcomes import NO_VALUE, NUMBER, Outcome, Outcomes, Route, is_gap, starts
from .usage import Usage

_LACKS_AN_INPUT = f"{DASH} needs a figure that is not computed"


class ColumnFolding:
    def __init__(
        self,
        model: Model,
        usage: Usage,
        outcomes: Outcomes,
        formula: Callable[[str], Node],
        operand: Callable[[str], Node],
    ) -> None:
        self._model, self._usage, self._outcomes = model, usage, outcomes
        self._formula, self._operand = formula, operand
        self.steps: dict[str, tuple[Quantity, Node]] = {}  # cells that the checks gain, to keep their formulas short
        self.totals: dict[str, list[str]] = {}  # the columns whose products each total sums

    @staticmethod
    def takes_column(node: Call, scope: str) -> bool:
        first = node.args[0]
        return is_call(first, "MARKS") or (isinstance(first, Ref) and is_column(scope_of(first.name), scope))

    def column(self, id: str) -> Node:
        """What replaces a column in formulas. Of constants only 0 qualifies, because spare rows hold 0."""
        operand = self._operand(id)
        same_rows = isinstance(operand, Ref) and scope_of(operand.name) != "site"
        return operand if same_rows or operand == 0 else Ref(id)

    def fold(self, node: Call, owner: Quantity, marks: list[Node]) -> Node:
        if marks:
            return node if marks[0] else 0.0
        if node.name == "WORST":
            return self._worst(refs(node))
        id = refs(node)[0]
        count = self._usage.count(scope_of(id))
        if count == 0:
            return 0.0
        if node.name in ("COUNTIF", "COUNTIFS"):
            return simplified(call("+", self._count(node, count), self._errors_among_gaps(node)))
        if count == 1:
            return self._only(id)
        if node.name == "TOTAL":
            return self._total(refs(node), owner)
        constant = self._formula(id)
        if is_constant(constant) and (constant == 0 or node.name in ("HIGHEST", "LOWEST", "PICK")):
            return constant
        columns = Call(node.name, tuple(self.column(each) or Ref(each) for each in refs(node)))
        return spelled_out(self._model, columns, lambda _: self._gap_reason(id))

    def _only(self, id: str) -> Node:
        operand = self._operand(id)
        of_table = isinstance(operand, Ref) and scope_of(operand.name) != "site"
        return call("INDEX", operand, 1.0) if of_table else operand

    def _gap_reason(self, id: str, *flags: str) -> str | None:
        """What to say of a gap in the column, as `spelled_out` takes it. Only rows whose flags are set count."""
        outcomes, quantity, route = self._outcomes, self._model[id], Route()
        for flag in flags:
            if scope_of(flag) == scope_of(id) and not is_constant(self._formula(flag)):
                route = outcomes.after(route, call(">", Ref(flag), 0.0), True)
        if True not in outcomes.answers(call("ISTEXT", Ref(id)), route):
            return None
        return reason_missing(quantity) if quantity.field else ""

    def _total(self, ids: list[str], owner: Quantity) -> Node:
        if any(self._formula(id) == 0 for id in ids):
            return 0.0
        id, *weights = [ids[0], *(weight for weight in ids[1:] if self._formula(weight) != 1)]
        flags = list(row_tests(self._model, weights))
        reason = self._gap_reason(id, *flags)
        if reason is not None and isinstance(constant := self._formula(id), str):
            if not flags:
                return reason or constant
            counted = spelled_out(self._model, Call("TOTAL", tuple(map(self.column, flags))), lambda _: None)
            return call("IF", call(">", counted, 0.0), reason or constant, 0.0)
        columns = [self.column(each) for each in (id, *weights)]
        if reason is None:
            self.totals[owner.id] = [column.name for column in columns if isinstance(column, Ref)]
        reasons = {each.name: self._gap_reason(each.name) for each in columns[1:] if isinstance(each, Ref)}
        return spelled_out(self._model, Call("TOTAL", tuple(columns)), lambda id: reasons.get(id, reason))

    def _count(self, node: Call, count: int | None) -> Node:
        if node.name == "COUNTIF" and node.args[1] == 1 and count and self._marks_the_extreme(refs(node)[0]):
            return 1.0  # the model only asks whether there is any
        tests: list[Node] = []
        for column, wanted in zip(node.args[::2], node.args[1::2], strict=True):
            id = refs(column)[0]
            matching = [_matches(outcome, wanted) for outcome in self._outcomes.of(column)]
            if all(match is False for match in matching):
                return 0.0
            if not all(matching) or (count is None and not tests):
                tests += [self.column(id) or column, wanted]
        if not tests:
            return float(count or 0)
        if count == 1 and isinstance(tests[1], float):
            return call("IF", call("=", self._only(refs(tests[0])[0]), tests[1]), 1.0, 0.0)
        return Call("COUNTIFS" if tests[2:] else "COUNTIF", tuple(tests))

    def _errors_among_gaps(self, count: Call) -> Node:
        """A count of gaps would skip a row with an error in any of its columns. This is 1 if there is one, else 0."""
        columns = [self.column(id) for id in refs(count) if not is_constant(self._formula(id))]
        if count.args[-1] != f"{DASH}*" or not columns:
            return 0.0
        return call("IF", call("ISERROR", call("SUM", *columns)), 1.0, 0.0)

    def _marks_the_extreme(self, id: str) -> bool:
        """Whether a flag is set just where a column has its highest or lowest value, which some row always does."""
        flag = self._formula(id)
        if not (isinstance(flag, Call) and flag.name == "IF" and is_call(flag.args[0], "=") and len(refs(flag)) == 2):
            return False
        column, extreme = refs(flag)
        return self._formula(extreme) in [
            call("ALIGNED", call(how, Ref(column)), Ref(column)) for how in ("MAX", "MIN")
        ]

    def _worst(self, ids: list[str]) -> Node:
        """Each column's worst outcome has a cell, and the check takes the worst of those."""
        parts = [self._worst_of_column(id) for id in ids if self._usage.count(scope_of(id)) != 0]
        parts = [part for part in parts if part != NOT_APPLICABLE]
        if len(parts) < 2:
            return parts[0] if parts else NOT_APPLICABLE
        outcome: Node = NOT_APPLICABLE
        for start in (PASS, DASH, FAIL):
            for part in reversed(parts):
                matching = [starts(each, start) for each in self._outcomes.of(part)]
                test = call("=", call("LEFT", part, float(len(start))), start)
                if all(matching):
                    outcome = part
                elif any(matching):
                    outcome = call("IF", test, part, outcome)
        return outcome

    def _worst_of_column(self, id: str) -> Node:
        quantity, column = self._model[id], Ref(id)
        if is_constant(self._formula(id)):
            return self._formula(id)
        outcomes = self._outcomes.of(column)
        if self._usage.count(quantity.scope) == 1:
            only = self._only(id)
            judged = call("IF", call("ISERROR", only), _LACKS_AN_INPUT, only) if NO_VALUE in outcomes else only
            return self._step(quantity, "worst", "", Kind.TEXT, judged)
        outcome: Node = NOT_APPLICABLE
        if PASS in outcomes:
            outcome = call("IF", call(">", call("COUNTIF", column, PASS), 0.0), PASS, outcome)
        first: Node = call("SUM", column)  # of texts it is 0, unless a row shows an error
        found = [start for start in (DASH, FAIL) if any(starts(each, start) for each in outcomes)]
        for start in found:
            first = call("IFERROR", call("MATCH", f"{start}*", column, 0.0), first)
        if found:
            row = self._step(
                quantity, "row", ": first row that does not pass", Kind.COUNT, call("ALIGNED", first, column)
            )
            named = call(
                "&", call("&", call("INDEX", column, row), " ("), call("INDEX", Ref(ROW_NAMES[quantity.scope]), row)
            )
            outcome = call("IF", call(">", row, 0.0), call("&", named, ")"), outcome)
        elif NO_VALUE in outcomes:
            outcome = call("IF", call("ISERROR", first), _LACKS_AN_INPUT, outcome)
        return self._step(quantity, "worst", "", Kind.TEXT, call("ALIGNED", outcome, column))

    def _step(self, of: Quantity, name: str, label: str, kind: Kind, formula: Node) -> Node:
        step = Quantity("site", f"{of.name}_{name}", of.label + label, kind, of.words, "step", "checks")
        self.steps[step.id] = step, formula
        return Ref(step.id)


def _matches(outcome: Outcome, wanted: Node) -> bool | None:
    """Whether COUNTIF counts it; None if it may."""
    if isinstance(wanted, str) and wanted.endswith("*"):
        return is_gap(outcome)
    if outcome is NUMBER:
        return None
    return isinstance(outcome, float) and bool(
        simplified(call(">", outcome, 0.0)) if wanted == ">0" else outcome == wanted
    )
