"""Gives each requirement its verdict, from the results that bear on it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ...calculation.evaluation import Evaluation
from ...errors import Problem
from ...formats.numbers import byte_size
from ..kit.budget import data_set_of
from ..kit.forms import OBSERVATIONS, TIMINGS
from ..kit.plan import CHECKPOINT_RUNS, Benchmark, benchmarks
from ..requirements import Gap, Requirement, Topic, requirement_id
from ..tender import Tender
from .benchmark_runs import BenchmarkRun
from .handed_in import HandedIn, RunWithoutResult, gather
from .metadata import metadata_trials
from .mixed import mixed_trials
from .network import network_trials
from .own import OwnVerdict, own_verdict, verdict_by_rate
from .renaming import restore_names, under_every_name
from .timings import Timing, application_trials, place, timings
from .transfers import transfer_trials
from .trial import Trial, measure_of
from .verdict import FAIL, NOT_COMPARABLE, NOT_TESTED, PASS, Verdict, decide


@dataclass(frozen=True)
class Acceptance:
    title: str
    fingerprint: str
    tender: str  # the tender's fingerprint
    verdicts: list[Verdict]
    gaps: list[Gap]
    timings: list[Timing]
    failures: list[RunWithoutResult]
    others: list[BenchmarkRun]  # runs that decide no requirement
    notes: list[Problem]
    warnings: list[Problem]  # timings that could not be placed
    own: list[OwnVerdict]  # of the buyer's own requirements

    @property
    def results(self) -> list[str]:
        """The results that decide the whole. A should does not, nor what the buyer answers for."""
        suppliers = [each for each in self.verdicts if not each.requirement.is_buyers]
        musts = [each for each in self.own if each.requirement.level == "must"]
        return [each.result for each in suppliers] + [each.result for each in musts]

    @property
    def failed(self) -> bool:
        return FAIL in self.results

    @property
    def complete(self) -> bool:
        if self.failures or self.warnings or any(gap.essential for gap in self.gaps):
            return False
        return set(self.results) == {PASS}

    @property
    def verdict(self) -> str:
        if self.failed:
            return FAIL
        return PASS if self.complete else "incomplete"


def judge(evaluation: Evaluation, paths: Iterable[Path]) -> Acceptance:
    tender, own = Tender(evaluation), evaluation.inventory.requirements
    requirements = tender.requirements
    found = gather(paths, [*under_every_name(tender), *own])
    restore_names(found, tender)
    judging = _Judging(tender, found)
    verdicts = [judging.unless_unplaced(judging.verdict(requirement)) for requirement in requirements]
    judged = {file for verdict in verdicts for trial in verdict.trials for file in trial.files}
    by_id = {each.requirement.id: each for each in verdicts}
    return Acceptance(
        evaluation.inventory.heading,
        evaluation.inventory.fingerprint,
        tender.fingerprint,
        verdicts,
        tender.gaps,
        list(timings(evaluation, requirements, judging.events, judging.by_test)),
        found.failures,
        [result for result in found.results if result.reading.file not in judged],
        [*_earlier_kit(evaluation, found), *found.notes],
        [each.problem for each in judging.unplaced],
        [
            verdict_by_rate(each, by_id[each.about]) if each.about in by_id else own_verdict(each, found.observations)
            for each in own
        ],
    )


def _earlier_kit(evaluation: Evaluation, found: HandedIn) -> list[Problem]:
    """One note, if a run's label says that an earlier model made its kit."""
    for run in found.results:
        if run.tag and run.tag.model < evaluation.model.version:
            message = "an earlier model made this run's kit, whose thresholds may differ"
            return [Problem(run.reading.file, message, "All results are judged by today's thresholds")]
    return []


class _Judging:
    def __init__(self, tender: Tender, found: HandedIn) -> None:
        evaluation = tender.plan
        self.tender, self.evaluation, self.found = tender, evaluation, found
        self.benchmarks = benchmarks(evaluation, tender.requirements)
        self.data_set = data_set_of(evaluation, self.benchmarks.values())
        self.by_test: dict[str, list[BenchmarkRun]] = defaultdict(list)  # "" for those that no kit made
        for result in found.results:
            self.by_test[result.tag.test if result.tag else ""].append(result)
        self.events, self.unplaced = place(evaluation, found.events)

    def unless_unplaced(self, verdict: Verdict) -> Verdict:
        """The verdict, but no pass while a timing that might be its worst is not placed."""
        requirement = verdict.requirement
        doubts = tuple(
            each.problem.message
            for each in self.unplaced
            if each.operation == requirement.topic.event and requirement.subject in each.subjects
        )
        if doubts and verdict.result in (PASS, NOT_TESTED):
            return replace(verdict, result=NOT_COMPARABLE, reasons=(f"{doubts[0]}, and might be the worst run",))
        return verdict

    def verdict(self, requirement: Requirement) -> Verdict:
        benchmark = self.benchmarks.get(requirement.id)
        if not (benchmark and benchmark.decides):
            return self._without_benchmark(requirement)
        trials = [*self._benchmark_trials(benchmark), *self._application_trials(requirement)]
        verdict = decide(requirement, trials, self.found.failures, benchmark.runs, f"run the kit's test {benchmark.id}")
        if benchmark.method == "network":
            verdict = self._with_line_rate(verdict)
        return replace(verdict, notes=tuple(self._notes(benchmark, verdict)))

    def _without_benchmark(self, requirement: Requirement) -> Verdict:
        if requirement.topic.observed:
            trials, runs, how = self._observed(requirement), 1, f"record it in {OBSERVATIONS}"
        else:
            trials = self._application_trials(requirement)
            runs = 1 if requirement.topic is Topic.RTO else CHECKPOINT_RUNS
            how = f"give the application's {requirement.topic.event_in_form} rows in {TIMINGS}"
        return decide(requirement, trials, self.found.failures, runs, how)

    def _application_trials(self, requirement: Requirement) -> list[Trial]:
        events = self.events.get((requirement.topic.event, requirement.subject), [])
        return list(application_trials(self.evaluation, requirement, events))

    def _observed(self, requirement: Requirement) -> list[Trial]:
        trials = []
        for each in self.found.observations:
            if each.requirement == requirement.id:
                measure = measure_of(requirement, "observed", each.value, [each.value])
                unfounded = ("the observation does not say how it was made",) if measure.met and not each.how else ()
                trials.append(Trial((each.file,), "observation", (measure,), shortfalls=unfounded, source=each.how))
        return trials

    def _benchmark_trials(self, benchmark: Benchmark) -> Iterable[Trial]:
        results = [*self.by_test.get(benchmark.id, []), *self.by_test.get("", [])]
        match benchmark.method:
            case "metadata":
                return metadata_trials(benchmark, results)
            case "network":
                return network_trials(benchmark, results, self.evaluation.site("network_efficiency").number or 1)
            case "mixed":
                if benchmark.requirement.subject:  # a kit up to release 0.2.0 has one mixed test for all overlaps
                    results += self.by_test.get(requirement_id(Topic.MIXED), [])
                return self._mixed_trials(benchmark, results)
        return transfer_trials(benchmark, results, self.data_set)

    def _mixed_trials(self, benchmark: Benchmark, results: list[BenchmarkRun]) -> Iterator[Trial]:
        for trial in mixed_trials(benchmark, results, self.data_set):
            if trial.counts and not trial.met and self._of_another_inventory(trial):
                yield replace(trial, shortfalls=("it was paced for another inventory's thresholds",))
            elif trial.counts and not trial.met and self._of_an_earlier_model(trial):
                yield replace(trial, shortfalls=("it was paced for an earlier model's thresholds",))
            else:
                yield trial

    def _of_an_earlier_model(self, trial: Trial) -> bool:
        return trial.tag is not None and trial.tag.model < self.evaluation.model.version

    def _of_another_inventory(self, trial: Trial) -> bool:
        return trial.tag is not None and not self.tender.is_known_by(trial.tag.fingerprint)

    def _with_line_rate(self, loaded: Verdict) -> Verdict:
        """A network's verdict, with its observed line rate. Payload at the threshold itself proves that rate too."""
        requirement = loaded.requirement
        links = decide(requirement, self._observed(requirement), [], 1, "")
        both = replace(loaded, trials=(*loaded.trials, *links.trials))
        if links.result == FAIL:
            reasons = links.reasons + loaded.reasons if loaded.result == FAIL else links.reasons
            return replace(both, result=FAIL, reasons=reasons)
        proven = loaded.worst is not None and loaded.worst.worst >= (requirement.threshold or 0)
        if loaded.result == PASS and links.result != PASS and not proven:
            reason = f"the payload suffices, but the links' line rate must be recorded, with how, in {OBSERVATIONS}"
            return replace(both, result=NOT_COMPARABLE, reasons=(reason,))
        return both

    def _notes(self, benchmark: Benchmark, verdict: Verdict) -> Iterator[str]:
        counted = [trial for trial in verdict.trials if trial.counts and trial.clients]
        if verdict.result == NOT_TESTED and sum(part.id in self.by_test for part in benchmark.parts) > 1:
            yield "separate tests of its parts do not meet it"
        if counted and not benchmark.exact:
            yield f"some jobs give no nodes; it ran on {min(trial.clients or 0 for trial in counted):,} clients"
        if benchmark.part("write") and any("fio" in trial.tool and not trial.tag for trial in counted):
            yield "ask for the job file: fio's output omits an option without a value, such as zero_buffers"
        tags = [trial.tag for trial in counted if trial.tag]
        if tags and not self.data_set.memory and benchmark.part("read"):
            yield f"client memory is the operator's figure, {byte_size(min(tag.memory for tag in tags))}"
        if others := sorted({tag.fingerprint for tag in tags if not self.tender.is_known_by(tag.fingerprint)}):
            yield f"run from the kit of inventory {', '.join(others)}"
