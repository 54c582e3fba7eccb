"""What a fitted formula can come to, and so which way a test can go."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

from ...formats.formula import COMPARISONS, Call, Node, Ref, call, is_call, refs
from ...formats.kinds import DASH
from ...model.declare import scope_of
from ...model.functions import typed_or
from ...model.model import Model
from .algebra import is_constant, worked_out
from .usage import Usage


class AnyText(NamedTuple):
    """Any text that is not empty and starts so."""

    start: str


NUMBER = None  # any number
NO_VALUE = Call("NA", ())  # a formula that gives an error, and the outcome of any that does
Outcome = float | str | AnyText | Call | None
Route = tuple[tuple[Node, bool], ...]  # the tests on the way to a branch, each with its answer

_names_in = lru_cache(maxsize=4096)(refs)


def starts(outcome: Outcome, start: str) -> bool:
    text = outcome.start if isinstance(outcome, AnyText) else outcome
    return isinstance(text, str) and text.startswith(start)


def is_number(outcome: Outcome) -> bool:
    return outcome is NUMBER or isinstance(outcome, float | bool)


def is_gap(outcome: Outcome) -> bool:
    """Whether it stands for *not computed*."""
    return starts(outcome, DASH)


class Outcomes:
    """It may give outcomes that cannot occur, and never leaves out one that can."""

    def __init__(self, model: Model, usage: Usage, formula: Callable[[str], Node]) -> None:
        self._model, self._usage, self._formula = model, usage, formula
        self._known: dict[tuple[str, Route], frozenset[Outcome]] = {}
        self._behind = cache(self._names_behind)

    def after(self, route: Route, test: Node, answer: bool) -> Route:
        """The route, with one more test answered."""
        if isinstance(test, Call) and test.name == ("AND" if answer else "OR"):
            for part in test.args:
                route = self.after(route, part, answer)
            return route
        if isinstance(test, Call) and test.name in ("ISTEXT", "ISNUMBER") and self._is_blank_as_dash(test.args[0]):
            test, answer = Call("GIVEN", test.args), answer == (test.name == "ISNUMBER")
        return route if (test, answer) in route else (*route, (test, answer))

    def _is_blank_as_dash(self, node: Node) -> bool:
        return isinstance(node, Ref) and self._formula(node.name) == typed_or(node.name, DASH)

    def of(self, node: Node, route: Route = ()) -> frozenset[Outcome]:
        """What a formula can come to, in a row that has taken this route."""
        if isinstance(node, Ref):
            return self._of_name(node, route)
        if not isinstance(node, Call):
            return frozenset([node])
        name, args = node
        match name:
            case "IF":
                branches = (self._of_branch(node, answer, route) for answer in self.answers(args[0], route))
                return frozenset[Outcome]().union(*branches)
            case "TYPED":
                id = refs(node)[0]
                if id in self._usage.unknown:
                    return frozenset([NUMBER, AnyText("")])
                return frozenset(
                    self._usage.choices.get(id) or [NUMBER if self._model[id].kind.numeric else AnyText("")]
                )
            case "INDEX" if isinstance(row := args[1], Call) and isinstance(pattern := row.args[0], str):
                return frozenset([AnyText(pattern.removesuffix("*"))])  # the first cell that matches
            case "ALIGNED" | "INDEX":
                return self.of(args[0])
            case "NA":
                return frozenset([NO_VALUE])
            case "LEFT":
                return frozenset([AnyText("")])
            case "MARK":
                return frozenset([AnyText(""), "", NUMBER])
            case "&":
                return frozenset(map(_text_starting_with, self.of(args[0], route)))
        return frozenset([NUMBER])

    def _of_branch(self, choice: Call, answer: bool, route: Route) -> frozenset[Outcome]:
        """A value that is passed on is narrowed by the test before it, as in IF(ISTEXT(x), 0, x)."""
        branch = choice.args[1 if answer else 2]
        if isinstance(branch, Ref) and branch.name in refs(choice.args[0]):
            route = self.after(route, choice.args[0], answer)
        return _narrowed(self.of(branch, route), branch, self.after((), choice.args[0], answer))

    def _of_name(self, name: Ref, route: Route) -> frozenset[Outcome]:
        route = tuple(step for step in route if not self._behind(name.name).isdisjoint(_names_in(step[0])))
        if (name.name, route) not in self._known:
            formula = self._formula(name.name)
            found = frozenset([NUMBER]) if formula == name else self.of(formula, route)
            self._known[name.name, route] = _narrowed(found, name, route)
        return self._known[name.name, route]

    def _names_behind(self, id: str) -> frozenset[str]:
        """The name, and those that it is worked out from. A test of any other name says nothing of it."""
        own = (each for each in _names_in(self._formula(id)) if each != id and scope_of(each) == scope_of(id))
        return frozenset([id, *_names_in(self._formula(id))]).union(*map(self._behind, own))

    def answers(self, test: Node, route: Route) -> list[bool]:
        """The answers that a test can have in a row that has taken this route."""
        return [answer for answer in (True, False) if self._can_be(test, answer, route)]

    def _can_be(self, test: Node, answer: bool, route: Route) -> bool:
        if not isinstance(test, Call):
            return isinstance(test, Ref) or bool(test) == answer
        steps = set(self.after(route, test, answer))
        if any((each, not said) in steps for each, said in steps):
            return False
        name, args = test
        if name in ("AND", "OR"):
            possible = [self._can_be(part, answer, route) for part in args]
            return all(possible) if (name == "AND") == answer else any(possible)
        if name in COMPARISONS and args[1] == 0 and self._is_above_zero(args[0], route):
            return worked_out(call(name, 1.0, 0.0)) == answer
        if not _tests_outcome(test):
            return True
        return any(_answer(test, outcome) in (answer, None) for outcome in self.of(args[0], route))

    def _is_above_zero(self, node: Node, route: Route) -> bool:
        """Whether it is an input as typed, which must be above 0."""
        if not (isinstance(node, Ref) and node.name in self._usage.live):
            return False
        field = self._model[node.name].field
        is_positive = field is not None and field.kind.numeric and not field.derived and 0 not in field.bounds
        return is_positive and self.of(node, route) == {NUMBER}


def _text_starting_with(outcome: Outcome) -> AnyText:
    if isinstance(outcome, AnyText):
        return outcome
    return AnyText(outcome if isinstance(outcome, str) else "")


def _tests_outcome(test: Node) -> bool:
    """Whether the test's answer follows from what its first argument comes to."""
    if not isinstance(test, Call):
        return False
    if test.name in ("ISNUMBER", "ISTEXT"):
        return not is_call(test.args[0], "FIND")
    return test.name in COMPARISONS and is_constant(test.args[1])


def _narrowed(outcomes: frozenset[Outcome], subject: Node, route: Route) -> frozenset[Outcome]:
    """Those that agree with what the route says of the subject."""
    for test, answer in route:
        if isinstance(test, Call) and _tests_outcome(test) and test.args[0] == subject:
            outcomes = frozenset(each for each in outcomes if _answer(test, each) in (answer, None))
    return outcomes


def _answer(test: Call, outcome: Outcome) -> bool | None:
    """The test's answer for that outcome of its first argument; None if it could go either way."""
    sign = test.name
    if outcome == NO_VALUE:
        return False if sign == "ISTEXT" else None
    if sign in ("ISNUMBER", "ISTEXT"):
        return is_number(outcome) == (sign == "ISNUMBER")
    other = test.args[1]
    if sign in ("=", "<>") and is_number(outcome) != isinstance(other, float):
        return sign == "<>"
    if isinstance(outcome, AnyText):
        differs = other == "" or not str(other).startswith(outcome.start)
        return sign == "<>" if differs and sign in ("=", "<>") else None
    if outcome is None or type(outcome) is not type(other):
        return None
    return bool(worked_out(call(sign, outcome, other)))
