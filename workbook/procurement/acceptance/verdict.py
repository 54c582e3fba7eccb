"""From a requirement's trials to its verdict. The worst run counts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...formats.numbers import amount
from ..requirements import Requirement
from .handed_in import RunWithoutResult
from .trial import Measure, Trial

PASS, FAIL, NOT_TESTED, NOT_COMPARABLE = "pass", "fail", "not tested", "not comparable"
_REASONS_SHOWN = 4


@dataclass(frozen=True)
class Verdict:
    requirement: Requirement
    result: str
    reasons: tuple[str, ...]
    trials: tuple[Trial, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def worst(self) -> Measure | None:
        """The figure that comes nearest to failing, of the runs that count."""
        measures = [measure for trial in self.trials if trial.counts for measure in trial.measures]
        return min(measures, key=lambda measure: measure.margin, default=None)


def decide(
    requirement: Requirement, trials: Sequence[Trial], failures: Sequence[RunWithoutResult], runs: int, how: str
) -> Verdict:
    """The verdict of these trials. `runs` must count for a pass, and `how` tells what would test it."""
    trials = [_plain_if_scaled(trial) for trial in trials]
    result, reasons = _outcome(requirement, trials, failures, runs, how)
    return Verdict(requirement, result, tuple(dict.fromkeys(reasons)), tuple(trials))


def _plain_if_scaled(trial: Trial) -> Trial:
    """The trial, with one reason if it is a smoke test, which falls short in every way."""
    if trial.tag and trial.tag.scale != 1:
        return replace(trial, shortfalls=(f"a smoke test, at scale {trial.tag.scale:g}",))
    return trial


def _outcome(
    requirement: Requirement, trials: Sequence[Trial], failures: Sequence[RunWithoutResult], runs: int, how: str
) -> tuple[str, list[str]]:
    counted = [trial for trial in trials if trial.counts]
    own = [each for each in failures if each.tag and each.tag.test == requirement.id]
    broken = [f"a run failed: {each.file}" for each in own if each.tag and each.tag.scale == 1]
    if missed := [*_misses(counted), *broken[:1]]:
        return FAIL, missed
    if not trials and not own:
        return NOT_TESTED, [how]
    if not counted:
        full_scale = [trial for trial in trials if not trial.tag or trial.tag.scale == 1]
        nearest = min((trial.shortfalls for trial in full_scale or trials), key=len, default=("its smoke test failed",))
        return NOT_COMPARABLE, list(nearest[:_REASONS_SHOWN])
    doubts = list(_missing_runs(counted))
    if not doubts and (done := sum(trial.count for trial in counted)) < runs:
        doubts.append(f"too few repeats: {done} of {runs}")
    tools = {tool for trial in counted for tool in trial.tool.split(" and ")}
    unlabelled = [each.file for each in failures if not each.tag and each.tool in tools]
    doubts += [f"a run failed, and may have been one of these: {file}" for file in unlabelled[:1]]
    return (NOT_COMPARABLE, doubts) if doubts else (PASS, [])


def _misses(trials: Sequence[Trial]) -> Iterator[str]:
    worst: dict[str, Measure] = {}
    for measure in (measure for trial in trials for measure in trial.measures if not measure.met):
        worst[measure.what] = min(measure, worst.get(measure.what, measure), key=lambda each: each.margin)
    for measure in worst.values():
        needed = f"{measure.direction.value} {amount(measure.threshold, measure.kind, digits=6)}"
        yield f"{measure.what}: {shown(measure)}, where {needed} is needed"


def shown(measure: Measure) -> str:
    """The worst run, with as many digits as it takes to tell a miss from the threshold."""
    digits = 4
    while (
        not measure.met
        and digits < 12
        and float(f"{measure.worst:.{digits}g}") == float(f"{measure.threshold:.{digits}g}")
    ):
        digits += 1
    return amount(measure.worst, measure.kind, digits=digits)


def _missing_runs(counted: Sequence[Trial]) -> Iterator[str]:
    """A reason for each session that lacks a run. Good runs cannot be picked from several sessions."""
    seen = defaultdict(set)
    for trial in counted:
        if trial.tag:
            seen[trial.tag.session, trial.tag.runs].add(trial.tag.run)
    for (session, runs), numbers in seen.items():
        if missing := [str(run) for run in range(1, runs + 1) if run not in numbers]:
            yield f"too few repeats: session {session} has no comparable run {', '.join(missing)} of {runs}"
