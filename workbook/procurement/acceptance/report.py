"""The verdicts of an acceptance, with every run behind them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from ...evidence.kit_tag import Tag
from ...formats.kinds import Kind
from ...formats.numbers import amount, number, some
from ...formats.report import JSON_VERSION
from ...formats.report.blocks import Block, Bullets, Heading, Paragraph, Table
from ..requirements import gap_blocks
from .benchmark_runs import BenchmarkRun
from .judge import Acceptance
from .own import OwnVerdict, observed_words
from .trial import Measure, Trial
from .verdict import FAIL, NOT_COMPARABLE, NOT_TESTED, PASS, Verdict, shown

_EVENTS = {"pause": "Pause", "drain": "Drain", "restore": "Restore read", "recovery": "Recovery"}
_FILES_SHOWN = 2


def acceptance_blocks(acceptance: Acceptance) -> Iterator[Block]:
    yield Heading(f"Acceptance: {acceptance.title}", 1)
    yield _headline(acceptance)
    rows = [*map(_row, acceptance.verdicts), *map(_own_row, acceptance.own)]
    yield Table(["Id", "Requirement", "Required", "Worst run", "Verdict"], rows)
    told = [(each.requirement.id, (*each.reasons, *each.notes)) for each in acceptance.verdicts]
    told += [(each.requirement.id, each.reasons) for each in acceptance.own]
    if why := [(0, f"{id}: {'; '.join(words)}") for id, words in told if words]:
        yield Bullets(why)
    yield from gap_blocks(acceptance.gaps, "judged", "the result cannot be a pass")
    if acceptance.failures:
        yield Heading("Failed runs")
        rows = [[each.file, each.tag.test if each.tag else "unknown", each.message] for each in acceptance.failures]
        yield Table(["File", "Test", "What happened"], rows)
    if remarks := [*acceptance.warnings, *acceptance.notes]:
        yield Heading("About the files")
        yield Bullets([(0, str(note)) for note in remarks])
    if acceptance.timings:
        yield Heading("Measured and predicted times")
        yield _timings(acceptance)
    runs = [_run(verdict, trial) for verdict in acceptance.verdicts for trial in verdict.trials]
    runs += [
        [
            own.id,
            each.file,
            "observation",
            "",
            "; ".join(filter(None, [observed_words(own, each.value), each.how])),
            result,
        ]
        for own, result, _, _, observations in acceptance.own
        for each in observations
    ]
    if runs:
        yield Heading("Every run")
        yield Table(["Id", "File", "Tool", "Clients", "Result", "Standing"], runs, numeric=[3])
    if acceptance.others:
        yield Heading("Runs that decide no requirement")
        yield Table(["Test", "File", "Tool", "Result"], list(map(_other, acceptance.others)))


def _headline(acceptance: Acceptance) -> Paragraph:
    counts = Counter(acceptance.results)
    tally = ", ".join(f"{counts[each]} {each}" for each in (PASS, FAIL, NOT_COMPARABLE, NOT_TESTED) if counts[each])
    unset = f"; {len(acceptance.gaps)} not judged, for want of a threshold" if acceptance.gaps else ""
    if shoulds := [each.result for each in acceptance.own if each.requirement.level == "should"]:
        unset += f"; {shoulds.count(PASS)} of {len(shoulds)} shoulds pass"
    facts = f"{tally or 'nothing to judge'}{unset}. Inventory {acceptance.fingerprint}."
    if acceptance.failed:
        return Paragraph(f"Failed: {facts}", "bad")
    if not acceptance.complete:
        return Paragraph(f"Incomplete: {facts}", "warning")
    return Paragraph(f"Passed{' as far as judged' if acceptance.gaps else ''}: {facts}", "good")


def _row(verdict: Verdict) -> list[str]:
    requirement, worst = verdict.requirement, verdict.worst
    figure = shown(worst) if worst else ""
    if worst and (requirement.parts or worst.what == "payload"):
        figure += f" {worst.what}"
    result = f"{verdict.result} (the buyer's)" if requirement.is_buyers else verdict.result
    return [requirement.id, requirement.title, requirement.limit, figure, result]


def _own_row(verdict: OwnVerdict) -> list[str]:
    own = verdict.requirement
    return [own.id, f"{own.level.title()}: {own.text}", own.limit, verdict.worst, verdict.result]


def _timings(acceptance: Acceptance) -> Table:
    rows = [
        [
            _EVENTS[each.event],
            each.subject,
            amount(each.predicted, Kind.DURATION),
            amount(each.median, Kind.DURATION),
            amount(each.longest, Kind.DURATION),
            f"{each.events:,}",
            amount(each.benchmark, Kind.DURATION),
        ]
        for each in acceptance.timings
    ]
    header = ["Time", "Of", "Predicted", "Measured, median", "Measured, longest", "Events", "Benchmark, slowest"]
    return Table(header, rows, numeric=range(2, 7))


def _run(verdict: Verdict, trial: Trial) -> list[str]:
    files = some(trial.files, _FILES_SHOWN)
    figures = list(map(_figures, trial.measures))
    if trial.latency:
        figures.append(f"p99 of a request {number(trial.latency * 1000)} ms")
    standing = "; ".join(trial.shortfalls) or (PASS if trial.met else FAIL)
    result = "; ".join(filter(None, [*figures, trial.source]))
    return [verdict.requirement.id, files, trial.tool, f"{trial.clients:,}" if trial.clients else "", result, standing]


def _figures(measure: Measure) -> str:
    if len(measure.runs) < 2:
        return f"{measure.what} {shown(measure)}" + (f" ({measure.detail})" if measure.detail else "")
    return f"{measure.what} {_each(measure.runs)} {measure.kind.unit}"


def _each(runs: Sequence[float]) -> str:
    return ", ".join(map(number, runs))


def _other(result: BenchmarkRun) -> list[str]:
    reading = result.reading
    figures = _each(reading.runs) if reading.runs else f"lowest {number(reading.lowest)}"
    test = result.tag.test if result.tag else ""
    return [test, reading.file, reading.tool, f"{reading.operation} {figures} {reading.unit}"]


def acceptance_json(acceptance: Acceptance) -> dict[str, Any]:
    return {
        "version": JSON_VERSION,
        "verdict": acceptance.verdict,
        "fingerprint": acceptance.fingerprint,
        "tender": acceptance.tender,
        "requirements": [*map(_verdict_json, acceptance.verdicts), *map(_own_json, acceptance.own)],
        "without_threshold": [
            {"id": gap.id, "title": gap.title, "reason": gap.reason, "essential": gap.essential}
            for gap in acceptance.gaps
        ],
        "timings": [timing._asdict() for timing in acceptance.timings],
        "failed_runs": [
            {"file": each.file, "message": each.message, "kit": _tag_json(each.tag)} for each in acceptance.failures
        ],
        "warnings": [{"file": each.file, "message": each.message} for each in acceptance.warnings],
        "notes": [{"file": note.file, "message": note.message} for note in acceptance.notes],
        "other_runs": list(map(_other_json, acceptance.others)),
    }


def _verdict_json(verdict: Verdict) -> dict[str, Any]:
    requirement = verdict.requirement
    return {
        "id": requirement.id,
        "title": requirement.title,
        "level": requirement.level,
        "threshold": requirement.threshold,
        "unit": requirement.unit,
        "result": verdict.result,
        "reasons": list(verdict.reasons),
        "notes": list(verdict.notes),
        "worst": _measure_json(verdict.worst) if verdict.worst else None,
        "runs": list(map(_trial_json, verdict.trials)),
    }


def _own_json(verdict: OwnVerdict) -> dict[str, Any]:
    own = verdict.requirement
    return {
        "id": own.id,
        "title": own.text,
        "level": own.level,
        "threshold": own.threshold,
        "unit": own.unit,
        "result": verdict.result,
        "reasons": list(verdict.reasons),
        "notes": [],
        "worst": None,
        "runs": [],
        "observations": [
            {"file": each.file, "observed": observed_words(own, each.value), "how": each.how or None}
            for each in verdict.observations
        ],
    }


def _trial_json(trial: Trial) -> dict[str, Any]:
    return {
        "files": list(trial.files),
        "tool": trial.tool,
        "clients": trial.clients,
        "repeats": trial.count,
        "comparable": trial.counts,
        "reasons": list(trial.shortfalls),
        "measures": list(map(_measure_json, trial.measures)),
        "latency_p99": trial.latency,
        "how": trial.source or None,
        "kit": _tag_json(trial.tag),
    }


def _measure_json(measure: Measure) -> dict[str, Any]:
    return {
        "name": measure.what,
        "value": measure.worst,
        "unit": measure.kind.unit,
        "threshold": measure.threshold,
        "met": measure.met,
        "values": list(measure.runs),
        "detail": measure.detail or None,
    }


def _other_json(result: BenchmarkRun) -> dict[str, Any]:
    reading = result.reading
    facts = {name: getattr(reading, name) for name in ("file", "tool", "operation", "unit", "lowest")}
    return {**facts, "values": list(reading.runs), "kit": _tag_json(result.tag)}


def _tag_json(tag: Tag | None) -> dict[str, Any] | None:
    return {name: getattr(tag, name) for name in ("test", "fingerprint", "scale", "session", "run")} if tag else None
