"""Moves each assumption down and up, and ranks them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...calculation.evaluate import Changes
from ...calculation.evaluation import Assumption, Evaluation, read_outcome
from ...calculation.provenance import PROVENANCE_CHECK
from ...model.declare import FAIL, PASS
from ...model.ledgers import HEADLINES
from .plausible import DOWN, UP, PlausibleChanges

MOST_ALONE = 400  # with more assumptions than this, each field is moved in all rows of its table at once
_NOISE = 1e-9


class CheckSubject(NamedTuple):
    """A check, and the job or scenario that it is about; None for the site."""

    check: str
    subject: str | None


class State(NamedTuple):
    """The requirements and the checks' results under one set of inputs."""

    figures: dict[str, float | None]
    scenario: str  # the one that the recovery figures are of
    failing: dict[CheckSubject, str]  # with the message
    passing: set[CheckSubject]


@dataclass(frozen=True)
class Move:
    """What moving one way did."""

    values: tuple[float, ...]  # one for each of the factor's assumptions
    figures: dict[str, float | None]  # the requirements that moved; None if one is then not computed
    shares: dict[str, float]  # how far each moved, signed
    scenario: str  # the scenario with the least slack, if it became another
    fails: dict[CheckSubject, str]
    passes: tuple[CheckSubject, ...]  # those that failed before


@dataclass(frozen=True)
class Factor:
    """An assumption, or the same field in several rows."""

    assumptions: tuple[Assumption, ...]
    down: Move | None
    up: Move | None

    @property
    def path(self) -> str:
        address = self.assumptions[0].address
        return str(address._replace(row="*") if self.assumptions[1:] else address)

    @property
    def moves(self) -> list[Move]:
        return [move for move in (self.down, self.up) if move]

    @property
    def matters(self) -> bool:
        return any(move.figures or move.fails or move.passes for move in self.moves)

    def reach(self, requirement: str) -> float:
        """The larger of its two moves of that requirement, as a share."""
        return round(max((abs(move.shares.get(requirement, 0)) for move in self.moves), default=0), 9)

    @property
    def weight(self) -> tuple[bool, list[float]]:
        """Failing a check outranks any move; then the largest move counts, then the next."""
        return any(move.fails for move in self.moves), sorted(map(self.reach, HEADLINES), reverse=True)


@dataclass(frozen=True)
class Study:
    evaluation: Evaluation
    change: float
    requirements: dict[str, float]  # those that are computed, as they stand
    failing: tuple[CheckSubject, ...]  # as things stand
    factors: list[Factor]  # weightiest first
    unmoved: list[Assumption]  # choices, lists and texts

    @property
    def grouped(self) -> bool:
        return any(factor.assumptions[1:] for factor in self.factors)


def study(evaluation: Evaluation, change: float = 0.2) -> Study:
    names = [each.name for each in evaluation.model.in_scope("site") if each.public or each.ledger == "checks"]
    assumptions = evaluation.assumptions([evaluation.site(name) for name in names])
    known = {each.address for each in assumptions}  # a range says that even a measured value is in doubt
    ranged = (address for address, _ in evaluation.inventory.values() if address in evaluation.inventory.ranges)
    assumptions += [Assumption(at, evaluation.read(evaluation.key_at(at))) for at in ranged if at not in known]
    numbers = [each for each in assumptions if each.reading.number is not None]
    moves = _Moves(evaluation, change)
    factors = [moves.factor(group) for group in _groups(numbers)]
    factors.sort(key=lambda factor: factor.weight, reverse=True)
    unmoved = [each for each in assumptions if not each.reading.quantity.kind.numeric]
    failing = list(moves.base.failing)
    if evaluation.check(PROVENANCE_CHECK).result == FAIL:  # it has no formula, so no move sees it
        failing.append(CheckSubject(PROVENANCE_CHECK, None))
    return Study(evaluation, change, moves.requirements, tuple(failing), factors, unmoved)


def _groups(assumptions: Sequence[Assumption]) -> list[tuple[Assumption, ...]]:
    """Each alone. While they are too many, the table with the most of them is moved field by field."""
    by_section: dict[str, list[tuple[Assumption, ...]]] = defaultdict(list)
    for assumption in assumptions:
        by_section[assumption.address.section].append((assumption,))
    for section in sorted(by_section, key=lambda section: -len(by_section[section])):
        if sum(map(len, by_section.values())) > MOST_ALONE:
            by_field: dict[str, list[Assumption]] = defaultdict(list)
            for (assumption,) in by_section[section]:
                by_field[assumption.address.name].append(assumption)
            by_section[section] = list(map(tuple, by_field.values()))
    return [group for groups in by_section.values() for group in groups]


class _Moves:
    def __init__(self, evaluation: Evaluation, change: float) -> None:
        self._calculation, self._columns = evaluation.calculation, list(_outcome_columns(evaluation))
        self._plausible = PlausibleChanges(evaluation.inventory, change)
        self.base = self._state({})
        self.requirements = {name: value for name, value in self.base.figures.items() if value is not None}
        # Slack may be next to nothing, which would make any move of it look vast.
        self._scales = self.requirements | {"recovery_slack": evaluation.site("tightest_rto").number or 0}

    def factor(self, group: tuple[Assumption, ...]) -> Factor:
        return Factor(group, self._move(group, DOWN), self._move(group, UP))

    def _move(self, group: tuple[Assumption, ...], direction: int) -> Move | None:
        now = {address: reading.number or 0.0 for address, reading in group}
        moved = {
            address: other
            for address, value in now.items()
            if (other := self._plausible.moved(address, value, direction)) is not None
        }
        if not moved:
            return None
        state = self._state(moved)
        figures = {name: state.figures[name] for name in self.requirements if self._has_moved(name, state)}
        scenario = state.scenario if state.scenario != self.base.scenario else ""
        shares = {
            name: (value - self.requirements[name]) / self._scales[name] if self._scales[name] else 1.0
            for name, value in figures.items()
            # Another scenario's recovery time is no move of this one's. The slack tells what happened.
            if value is not None and not (scenario and name == "recovery_time")
        }
        fails = {verdict: why for verdict, why in state.failing.items() if verdict not in self.base.failing}
        passes = tuple(verdict for verdict in self.base.failing if verdict in state.passing)
        return Move(tuple((now | moved).values()), figures, shares, scenario, fails, passes)

    def _state(self, changes: Changes) -> State:
        column = self._calculation.changed(changes).column
        values = {name: column(f"site.{name}")[0] for name in HEADLINES}
        failing: dict[CheckSubject, str] = {}
        passing = set()
        for id, subjects in self._columns:
            # Overlaps that nothing enforces have rows, but only the first is in use.
            for subject, outcome in zip(subjects, column(id), strict=False):
                if outcome == PASS:
                    passing.add(subject)
                elif str(outcome).startswith(FAIL):
                    failing.setdefault(subject, read_outcome(outcome)[1])
        figures = {name: value if isinstance(value, float) else None for name, value in values.items()}
        return State(figures, str(column("site.recovery_time_driver")[0] or ""), failing, passing.difference(failing))

    def _has_moved(self, name: str, state: State) -> bool:
        before, after = self.requirements[name], state.figures[name]
        return after is None or not math.isclose(before, after, rel_tol=_NOISE)


def _outcome_columns(evaluation: Evaluation) -> Iterator[tuple[str, list[CheckSubject]]]:
    """Each column of outcomes, with what each of its rows is about."""
    for name in (name for name, check in evaluation.model.checks.items() if check.formula):
        by_row = evaluation.outcome_columns(name)
        yield from ((id, [CheckSubject(name, row) for row in rows]) for id, rows in by_row.items())
        if not by_row:
            yield f"site.check_{name}", [CheckSubject(name, None)]
