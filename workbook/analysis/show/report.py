"""What `build` and `show` print."""

from collections.abc import Iterable, Iterator

from ...calculation.adjustments import adjustment_words
from ...calculation.cautions import cautions
from ...calculation.evaluation import WORST_FIRST, CheckResult, Evaluation, Reading
from ...formats.kinds import DASH, Kind
from ...formats.numbers import amount
from ...formats.report.blocks import Block, Heading, Paragraph, Table
from ...model.declare import FAIL, PASS, Figure
from ...model.fields import ADJUSTABLE
from ...model.ledgers import HEADLINES, years
from ...model.ledgers.adjustments import calculated_name
from .years import years_table

_BY_ROW = {
    "jobs": (
        "Jobs, for one instance",
        ("read_warm", "read_cold", "generation_size", "write_average", "write_drain", "write_burst", "goodput"),
    ),
    "overlaps": ("Overlaps", ("read_warm", "read_cold", "write_average", "write_burst", "backlog_peak")),
    "recovery": (
        "Recovery scenarios",
        ("restore_size", "restore_read_time", "recovery_time", "rto", "recovery_slack", "restore_rate_required"),
    ),
}
# These take no room in the report of a plan that does not state their inputs.
_IF_USED = (*map(calculated_name, ADJUSTABLE), "read_iops", "served_stall_cost")
_WHY_SYNC_IS_HIGHER = (
    "Synchronous writes are for comparison: they are what it would take to end every save within its permitted pause. "
    "Jobs that save in the background need only their draining writes, so less is required."
)
_SERVICES = {"jobs": "write_service", "recovery": "read_service"}
_AS_SERVED = {
    "jobs": ("Jobs at the write service", ("foreground_pause", "served_pause", "served_stall_cost")),
    "recovery": ("Recovery at the read service", ("served_read_time", "served_recovery_time", "rto")),
}


def _shown(evaluation: Evaluation, reading: Reading) -> str:
    return amount(reading.value, reading.quantity.kind, evaluation.inventory.currency)


def _site_table(evaluation: Evaluation, labels: dict[str, str]) -> Table:
    def row(name: str, label: str) -> list[str]:
        reading = evaluation.site(name)
        remark = reading.reason if reading.value is None else reading.driver
        return [label, _shown(evaluation, reading), evaluation.status(reading) or "", remark, name]

    header = ("Figure", "Value", "Status", f"Driven by, or why {DASH}", "Name")
    return Table(header, [row(name, label) for name, label in labels.items()], numeric=(1,))


def _mix_table(evaluation: Evaluation) -> Table:
    is_replayed = "replay_burst_share" in evaluation.inventory.singles["site"]
    saves = "save_rate" if is_replayed else "write_burst"
    figures = {"read_warm": "Warm reads", "read_cold": "Cold reads", saves: "Saves", "generation_size": "Backlog"}
    mixes = [evaluation.running("", figure) for figure in figures]
    rows = [[job, *(amount(mix.get(job, 0.0), Kind.RATIO) for mix in mixes)] for job in evaluation.names("jobs")]
    return Table(("Name", *figures.values()), rows, range(1, len(figures) + 1))


def _checks_table(checks: Iterable[CheckResult]) -> Table:
    ordered = sorted(checks, key=lambda check: WORST_FIRST.index(check.result))
    rows = [[check.name, check.subject or "", check.result, check.message] for check in ordered]
    return Table(("Check", "Subject", "Result", "Detail"), rows)


def _tally(checks: list[CheckResult]) -> Paragraph:
    failed, unknown, passed = (sum(check.result == result for check in checks) for result in WORST_FIRST)
    text = f"Checks: {failed} failed, {unknown} unknown for want of an input, {passed} passed."
    return Paragraph(text, "bad" if failed else "plain")


def _cautions(evaluation: Evaluation) -> Iterator[Block]:
    return (Paragraph(f"Caution: {each.message} {each.instead}") for each in cautions(evaluation))


def _sync_exceeds_required(evaluation: Evaluation) -> bool:
    sync, burst, required = (
        evaluation.site(name).number or 0 for name in ("write_sync", "write_burst", "write_required")
    )
    return required > 0 and sync > max(burst, required)


def _title(evaluation: Evaluation) -> Heading:
    inventory = evaluation.inventory
    return Heading(f"{inventory.heading} (inputs {inventory.fingerprint})", 1)


def headline_blocks(evaluation: Evaluation) -> Iterator[Block]:
    checks = [evaluation.check(name) for name in evaluation.model.checks]
    yield _title(evaluation)
    labels = dict(HEADLINES)
    if evaluation.needs_no_monthly_price:
        del labels["monthly_cost"]
    if evaluation.site("years_wanted").number:
        totals = map(evaluation.site, ("total_cash", "total_cost", "budget_headroom"))
        labels |= {each.quantity.name: each.quantity.label for each in totals if each.number is not None}
    yield _site_table(evaluation, labels)
    for name in evaluation.inventory.adjusted:
        yield Paragraph(f"{HEADLINES[name]} is adjusted. {adjustment_words(evaluation, name)}.")
    yield _tally(checks)
    if failed := [[check.name, check.result, check.message] for check in checks if check.result == FAIL]:
        yield Table(("Check", "Result", "Detail"), failed)
    yield from _cautions(evaluation)


def ledger_blocks(evaluation: Evaluation) -> Iterator[Block]:
    yield _title(evaluation)
    for ledger in evaluation.model.main_ledgers:
        if ledger.key == years.SITE.key and not evaluation.site("years_wanted").number:
            continue
        figures = [entry for entry in ledger.entries if isinstance(entry, Figure) and not entry.working]
        figures = [each for each in figures if each.name not in _IF_USED or evaluation.site(each.name).number]
        yield Heading(ledger.title)
        yield _site_table(evaluation, {figure.name: figure.label for figure in figures})
        if any(figure.name == "write_required" for figure in figures) and _sync_exceeds_required(evaluation):
            yield Paragraph(_WHY_SYNC_IS_HIGHER)
    if by_year := years_table(evaluation):
        yield from (Heading("Years: capacity by each year's end, and payments at its start"), by_year)
    if evaluation.is_limited:
        yield from (Heading("The worst mix that fits: instances of each job"), _mix_table(evaluation))
    served = [(table, _AS_SERVED[table]) for table, service in _SERVICES.items() if evaluation.site(service).number]
    for table, (title, names) in (*_BY_ROW.items(), *served):
        labels = [evaluation.model[f"{table}.{name}"].label for name in names]
        rows = [
            [row, *(_shown(evaluation, evaluation.row(table, row, name)) for name in names)]
            for row in evaluation.names(table)
        ]
        if rows:
            yield Heading(title)
            yield Table(("Name", *labels), rows, range(1, len(names) + 1))
    yield Heading("Checks")
    worst = [evaluation.check(name) for name in evaluation.model.checks]
    yield _tally(worst)
    passed = [check for check in worst if check.result == PASS]
    yield _checks_table([*(check for check in evaluation.checks if check.result != PASS), *passed])
    yield from _cautions(evaluation)
