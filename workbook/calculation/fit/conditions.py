"""Logic on the inputs of one row: which are filled in, and what their choices are.

A *pattern* stands for the rows that give certain answers to certain questions. It is an integer with a bit set for
each answer that it rules out. A *condition* is a set of patterns, of which any one will do.
"""

from collections.abc import Iterable, Sequence
from functools import cache, reduce

from ...formats.formula import Node

Pattern = int
Condition = frozenset[Pattern]
Facts = dict[Node, list[object]]  # a pattern spelled out: the answers that it allows to each of its questions

ALWAYS: Condition = frozenset([0])
NEVER: Condition = frozenset()
_MOST_PATTERNS = 40  # a longer condition counts as ALWAYS, which only keeps more in the formulas


def either(conditions: Iterable[Condition]) -> Condition:
    widest = _widest_of(NEVER.union(*conditions))
    return frozenset(widest) if len(widest) <= _MOST_PATTERNS else ALWAYS


def _widest_of(patterns: Iterable[Pattern]) -> list[Pattern]:
    """Without those that are a part of another."""
    widest: list[Pattern] = []
    for pattern in sorted(patterns):
        if all(map((~pattern).__and__, widest)):
            widest.append(pattern)
    return widest


class Logic:
    def __init__(self) -> None:
        self._bits: dict[Node, dict[object, int]] = {}  # by question and answer
        self._questions: list[int] = []  # the bits of each
        # A spare bit follows each question's. Adding 1 carries into it if all answers are ruled out.
        self._ones = self._spares = 0
        self.refused: list[Pattern] = []  # the rows that the input checks do not let through
        self._widest_refused: list[Pattern] = []  # the same rows, in fewer patterns
        self._examples: list[int] = []  # rows that they do let through, with a bit for each answer given
        self._ruled_out: set[Pattern] = set()
        self._let_through: set[Pattern] = set()
        self._two = cache(self._both_of_two)

    def fact(self, question: Node, every: Sequence[object], *answers: object) -> Condition:
        """The rows that give one of these answers, of every answer that the question can have."""
        if question not in self._bits:
            first = 1 << self._spares.bit_length()
            self._bits[question] = {answer: first << place for place, answer in enumerate(every)}
            self._questions.append(sum(self._bits[question].values()))
            self._ones, self._spares = self._ones | first, self._spares | first << len(every)
            self._examples = [row | first for row in self._examples]
        ruled_out = sum(bit for answer, bit in self._bits[question].items() if answer not in answers)
        return frozenset([ruled_out]) if answers else NEVER

    def facts(self, pattern: Pattern) -> Facts:
        asked = ((question, bits) for question, bits in self._bits.items() if pattern & sum(bits.values()))
        return {question: [answer for answer, bit in bits.items() if not bit & pattern] for question, bits in asked}

    def _is_possible(self, pattern: Pattern) -> bool:
        return not (pattern + self._ones) & self._spares

    def both(self, conditions: Iterable[Condition]) -> Condition:
        return reduce(self._two, conditions, ALWAYS)

    def _both_of_two(self, left: Condition, right: Condition) -> Condition:
        if ALWAYS in (left, right):
            return right if left == ALWAYS else left
        return either([frozenset(filter(self._is_possible, {one | other for one in left for other in right}))])

    def refuse(self, condition: Condition) -> None:
        self.refused += sorted(condition)
        self._widest_refused = _widest_of([*self._widest_refused, *condition])
        self._examples = [row for row in self._examples if all(row & pattern for pattern in condition)]
        self._let_through.clear()

    def allowed(self, *conditions: Condition) -> Condition:
        """The rows that meet them all, less the patterns that are wholly refused."""
        return frozenset(filter(self._is_allowed, self.both(conditions)))

    def _is_allowed(self, pattern: Pattern) -> bool:
        if pattern not in self._let_through and pattern not in self._ruled_out:
            (self._let_through if self._has_example(pattern) else self._ruled_out).add(pattern)
        return pattern in self._let_through

    def _has_example(self, pattern: Pattern) -> bool:
        if not all(map(pattern.__and__, reversed(self._examples))):
            return True
        if (found := self._outside(pattern, self._widest_refused)) is not None:
            open_answers = (question & ~found for question in self._questions)
            self._examples.append(sum(bits & -bits for bits in open_answers))
        return found is not None

    def _outside(self, pattern: Pattern, others: list[Pattern]) -> Pattern | None:
        """A part of the pattern that meets none of the others; None if they cover it."""
        ones, spares = self._ones, self._spares
        meeting = [other for other in others if not (pattern | other) + ones & spares]
        if not meeting:
            return pattern
        nearest = min([other & ~pattern for other in meeting], key=int.bit_count)  # it asks least beyond the pattern
        for question in (each for each in self._questions if each & nearest):
            if (found := self._outside(pattern | question & ~nearest, meeting)) is not None:
                return found
            pattern |= question & nearest  # the other answers have been tried
        return None

    def simplest_refused(self) -> list[Facts]:
        """The refused rows, in as few and as short patterns as come easily."""
        filled = {bits[True]: bits[False] for bits in self._bits.values() if True in bits}  # blank's bit by filled's
        needs = [(one, other) for one in filled for other in filled if filled[one] | other in self.refused]
        short: list[Pattern] = []
        for pattern in dict.fromkeys(self.refused):
            # Where one input needs another, the rule is told of the other: "an interval", not each way to state a size.
            swaps = (pattern & ~filled[one] | filled[other] for one, other in needs if pattern & filled[one])
            pattern = next((each for each in swaps if self._is_possible(each) and self._is_refused(each)), pattern)
            if all(other & ~pattern for other in short):
                short.append(self._widest(pattern, sum(filled)))
        for pattern in sorted(short, key=int.bit_count)[::-1]:
            if self._outside(pattern, [other for other in short if other != pattern]) is None:
                short.remove(pattern)
        return list(map(self.facts, short))

    def _is_refused(self, pattern: Pattern) -> bool:
        return not self._is_allowed(pattern)

    def _widest(self, pattern: Pattern, first: int) -> Pattern:
        """It rules out as few answers as it can. Those among `first` are let in first."""
        bits = [1 << place for place in range(pattern.bit_length()) if pattern >> place & 1]
        for bit in sorted(bits, key=lambda bit: not bit & first):
            pattern &= ~bit if self._is_refused(pattern & ~bit) else pattern
        return pattern
