"""Logic on the inputs of one row: which are filled in, and what their choices are.

A *pattern* is a row in which several facts all hold. A *condition* is a set of patterns, of which any one will do.
"""

from collections.abc import Iterable, Mapping
from functools import reduce

from ...formats.formula import Node

Fact = tuple[Node, frozenset[object]]  # a question about the row, and the answers that count
Pattern = frozenset[Fact]
Condition = frozenset[Pattern]
Answers = Mapping[Node, frozenset[object]]  # every answer that each question can have

ALWAYS: Condition = frozenset([frozenset()])
NEVER: Condition = frozenset()
_MOST_PATTERNS = 40  # a longer condition counts as ALWAYS, which only keeps more in the formulas


def fact(question: Node, *answers: object) -> Condition:
    return frozenset([frozenset([(question, frozenset(answers))])]) if answers else NEVER


def either(conditions: Iterable[Condition]) -> Condition:
    patterns = NEVER.union(*conditions)
    widest = [one for one in patterns if not any(one != other and _within(one, other) for other in patterns)]
    return frozenset(widest) if len(widest) <= _MOST_PATTERNS else ALWAYS


def both(conditions: Iterable[Condition]) -> Condition:
    def two(left: Condition, right: Condition) -> Condition:
        if ALWAYS in (left, right):
            return right if left == ALWAYS else left
        joined = (_joined(one, other) for one in left for other in right)
        return either([frozenset(pattern for pattern in joined if pattern is not None)])

    return reduce(two, conditions, ALWAYS)


def _joined(one: Pattern, other: Pattern) -> Pattern | None:
    facts = dict(one)
    for question, answers in other:
        facts[question] = facts.get(question, answers) & answers
    return frozenset(facts.items()) if all(facts.values()) else None


def _within(narrow: Pattern, wide: Pattern) -> bool:
    facts = dict(narrow)
    return all(question in facts and facts[question] <= answers for question, answers in wide)


def is_covered(pattern: Pattern, others: Iterable[Pattern], possible: Answers) -> bool:
    """Whether every row of this pattern is also of one of the others."""
    facts = dict(pattern)
    meeting = [other for other in others if all(facts.get(question, answers) & answers for question, answers in other)]
    open_facts = [[(q, a) for q, a in other if not facts.get(q, possible[q]) <= a] for other in meeting]
    if not (open_facts and all(open_facts)):
        return bool(open_facts)
    question, answers = min(open_facts, key=len)[0]
    whole = facts.get(question, possible[question])
    parts = (frozenset((facts | {question: part}).items()) for part in (whole - answers, whole & answers) if part)
    return all(is_covered(part, meeting, possible) for part in parts)


def simplest(patterns: list[Pattern], possible: Answers) -> list[Pattern]:
    """The same rows, in as few and as short patterns as come easily. Those with the most facts are dropped first."""
    short = []
    for pattern in patterns:
        for each in sorted(pattern, key=lambda fact: (True in fact[1], repr(fact[0]))):
            if is_covered(pattern - {each}, patterns, possible):
                pattern -= {each}
        short.append(pattern)
    kept = list(dict.fromkeys(short))
    for pattern in sorted(kept[::-1], key=len, reverse=True):
        if is_covered(pattern, [other for other in kept if other != pattern], possible):
            kept.remove(pattern)
    return kept


def in_order(condition: Condition) -> list[Pattern]:
    """A set's own order differs from run to run."""
    return sorted(condition, key=lambda pattern: sorted((repr(q), sorted(map(str, a))) for q, a in pattern))
