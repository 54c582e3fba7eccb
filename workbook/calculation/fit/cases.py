"""What a fitted formula can come to, and in which rows."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from ...formats.formula import COMPARISONS, Call, Node, Ref, call, is_call, refs
from ...formats.kinds import DASH
from ...model.declare import rows_of, scope_of
from ...model.model import Model
from ..evaluate import Calculation
from .algebra import is_constant, worked_out
from .conditions import ALWAYS, NEVER, Condition, Logic, Pattern, either
from .usage import Usage


class Text(NamedTuple):
    """Any text that is not empty and starts so."""

    start: str


NUMBER = None  # any number
Outcome = float | str | Text | None


def starts(outcome: Outcome, start: str) -> bool:
    text = outcome.start if isinstance(outcome, Text) else outcome
    return isinstance(text, str) and text.startswith(start)


def is_number(outcome: Outcome) -> bool:
    return not isinstance(outcome, str | Text)


class Cases:
    """Every condition that it gives may take in more rows than the truth, and never fewer."""

    def __init__(self, model: Model, usage: Usage, calculation: Calculation, formula: Callable[[str], Node]) -> None:
        self._model, self._usage, self._calculation, self._formula = model, usage, calculation, formula
        self._cases: dict[str, dict[Outcome, Condition]] = {}
        self._conditions: dict[tuple[Node, bool, str], Condition] = {}
        self.logic = Logic()
        self.allowed = self.logic.allowed
        self._answers = cache(self._answers_to)

    def refuse(self, condition: Condition) -> bool:
        """Leave these rows to the input checks, unless the plan has one. Says whether it did."""
        if any(map(self._occurs, condition)):
            return False
        self.logic.refuse(condition)
        return True

    def _answers_to(self, question: Node) -> list[object]:
        values = self._calculation.values(question, scope_of(refs(question)[0]))
        return ["" if value is None else value for value in values]

    def _occurs(self, pattern: Pattern) -> bool:
        holds = ([each in answers for each in self._answers(q)] for q, answers in self.logic.facts(pattern).items())
        return not pattern or any(map(all, zip(*holds, strict=True)))

    def outcomes(self, node: Node, scope: str = "") -> list[Outcome]:
        scope = scope or scope_of(refs(node)[0])
        return [outcome for outcome, rows in self.of(node, rows_of(scope)).items() if self.allowed(rows)]

    def of(self, node: Node, table: str) -> dict[Outcome, Condition]:
        """Each outcome of a formula in a row of this table, with its condition."""
        if isinstance(node, Ref):
            own = rows_of(scope_of(node.name))
            if node.name not in self._cases:
                formula = self._formula(node.name)
                self._cases[node.name] = {NUMBER: ALWAYS} if formula == node else self.of(formula, own)
            return self._cases[node.name] if own == table else dict.fromkeys(self.outcomes(node), ALWAYS)
        if not isinstance(node, Call):
            return {node: ALWAYS}
        name, args = node
        if name == "IF":
            found: dict[Outcome, Condition] = {}
            for truth, branch in zip((True, False), args[1:], strict=True):
                for outcome, rows in self.of(branch, table).items():
                    rows = self.logic.both([self.when(args[0], truth, table), rows])
                    found[outcome] = either([found.get(outcome, NEVER), rows])
            return {outcome: rows for outcome, rows in found.items() if rows}
        if name == "TYPED":
            return self._typed(refs(node)[0], table)
        if name == "INDEX" and isinstance(row := args[1], Call) and isinstance(pattern := row.args[0], str):
            return {Text(pattern.removesuffix("*")): ALWAYS}  # the first cell that matches
        if name in ("ALIGNED", "INDEX"):
            return self.of(args[0], "")
        outcomes: list[Outcome] = [Text(""), "", NUMBER] if name == "MARK" else [NUMBER]
        if name == "&":
            starting = self.of(args[0], table)
            outcomes = [
                each if isinstance(each, Text) else Text(each if type(each) is str else "") for each in starting
            ]
        return dict.fromkeys(outcomes, ALWAYS)

    def _typed(self, id: str, table: str) -> dict[Outcome, Condition]:
        """What an input is where it is filled in."""
        if id in self._usage.choices:
            return {choice: self._chosen(id, table, choice) for choice in self._usage.choices[id]}
        return {NUMBER if self._model[id].kind.numeric else Text(""): ALWAYS}

    def _chosen(self, id: str, table: str, *choices: str) -> Condition:
        if not scope_of(id) == table != "site":
            return ALWAYS
        return self.logic.fact(call("TYPED", Ref(id)), ["", *self._usage.choices[id]], *choices)

    def _asked(self, question: Node, truth: bool, table: str) -> Condition:
        of_this_row = all(scope_of(id) == table != "site" for id in refs(question))
        return self.logic.fact(question, (True, False), truth) if of_this_row else ALWAYS

    def when(self, test: Node, truth: bool, table: str) -> Condition:
        """The rows in which a test is true, or false."""
        if (test, truth, table) not in self._conditions:
            self._conditions[test, truth, table] = self._when(test, truth, table)
        return self._conditions[test, truth, table]

    def _when(self, test: Node, truth: bool, table: str) -> Condition:
        if not isinstance(test, Call):
            return ALWAYS if isinstance(test, Ref) or bool(test) == truth else NEVER
        name, args = test
        if name in ("AND", "OR"):
            return (self.logic.both if (name == "AND") == truth else either)(
                self.when(arg, truth, table) for arg in args
            )
        if name == "GIVEN":
            if (id := refs(test)[0]) in self._usage.choices:
                return self._chosen(id, table, *(self._usage.choices[id] if truth else [""]))
            return self._asked(test, truth, table)
        if name in ("ISNUMBER", "ISTEXT") and not is_call(args[0], "FIND"):
            numbers = (name == "ISNUMBER") == truth
            return either(rows for outcome, rows in self.of(args[0], table).items() if is_number(outcome) == numbers)
        if name not in COMPARISONS:
            return ALWAYS
        if self._compares_inputs(test):
            return self._of_inputs(test, truth, table)
        if not is_constant(args[1]):
            return ALWAYS
        cases = self.of(args[0], table).items()
        return either(rows for outcome, rows in cases if _compared(name, outcome, args[1]) in (truth, None))

    def _compares_inputs(self, test: Call) -> bool:
        """Whether it compares a number as typed with 0 or with another such number."""

        def as_typed(node: Node) -> bool:
            field = self._model[node.name].field if isinstance(node, Ref) and node.name in self._usage.live else None
            return bool(field and field.kind.numeric and not field.derived and not field.default)

        return as_typed(test.args[0]) and (test.args[1] == 0 or as_typed(test.args[1]))

    def _of_inputs(self, test: Call, truth: bool, table: str) -> Condition:
        subject, other = test.args
        field = self._model[refs(subject)[0]].field
        filled, blank = (self.when(call("GIVEN", subject), given, table) for given in (True, False))
        if other == 0 and field and 0 not in field.bounds:
            holds = ALWAYS if worked_out(call(test.name, 1.0, 0.0)) == truth else NEVER
        else:
            holds = self._asked(test, truth, table)
        if other == 0 and field and field.default == 0 and worked_out(call(test.name, 0.0, 0.0)) != truth:
            blank = NEVER
        return either([self.logic.both([filled, holds]), blank])


def _compared(sign: str, outcome: Outcome, other: Node) -> bool | None:
    """None if it could go either way."""
    if sign in ("=", "<>") and (is_number(outcome) != isinstance(other, float)):
        return sign == "<>"
    if isinstance(outcome, Text):
        differs = other == "" or not str(other).startswith(outcome.start)
        return sign == "<>" if differs and sign in ("=", "<>") else None
    return None if outcome is None or type(outcome) is not type(other) else bool(worked_out(call(sign, outcome, other)))


def is_gap(outcome: Outcome) -> bool:
    """Whether it stands for *not computed*."""
    return starts(outcome, DASH)
