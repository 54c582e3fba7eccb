"""The requirements and the checks' results under other inputs."""

from collections.abc import Iterator
from typing import NamedTuple

from ...calculation.evaluate import Changes
from ...calculation.evaluation import Evaluation, read_outcome
from ...model.declare import FAIL, PASS
from ...model.functions import worst_of
from ...model.ledgers import HEADLINES


class CheckSubject(NamedTuple):
    """A check, and the job or scenario that it is about; None for the site."""

    check: str
    subject: str | None


class State(NamedTuple):
    figures: dict[str, float | None]
    scenario: str  # the one that the recovery figures are of
    failing: dict[CheckSubject, str]  # with the message
    passing: set[CheckSubject]


class Outcomes:
    def __init__(self, evaluation: Evaluation) -> None:
        self._calculation, self._columns = evaluation.calculation, list(_outcome_columns(evaluation))

    def state(self, changes: Changes) -> State:
        column = self._calculation.changed(changes).column
        values = {name: column(f"site.{name}")[0] for name in HEADLINES}
        failing: dict[CheckSubject, str] = {}
        passing = set()
        for id, subjects in self._columns:
            for subject, outcome in zip(subjects, column(id), strict=True):
                if outcome == PASS:
                    passing.add(subject)
                elif str(outcome).startswith(FAIL):
                    failing.setdefault(subject, read_outcome(outcome)[1])
        figures = {name: value if isinstance(value, float) else None for name, value in values.items()}
        return State(figures, str(column("site.recovery_time_driver")[0] or ""), failing, passing.difference(failing))


def _outcome_columns(evaluation: Evaluation) -> Iterator[tuple[str, list[CheckSubject]]]:
    """Each column of outcomes, with what each of its rows is about."""
    model = evaluation.model
    for name in (name for name, check in model.checks.items() if check.formula):
        by_row = worst_of(model.tree(f"site.check_{name}"))
        yield from ((id, [CheckSubject(name, row) for row in evaluation.names(model[id].scope)]) for id in by_row)
        if not by_row:
            yield f"site.check_{name}", [CheckSubject(name, None)]
