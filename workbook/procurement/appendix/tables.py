"""Readings as table cells, and the two shapes of table that the appendix has."""

import re
from collections.abc import Collection, Sequence

from ...calculation.adjustments import adjustment_words
from ...calculation.evaluation import Evaluation, Reading
from ...formats.kinds import DASH
from ...formats.numbers import listed, scaled
from ...formats.report.blocks import Table
from ...model.fields import FIELDS
from ...model.ledgers.adjustments import calculated_name

NOT_COMPUTED = "not computed"
EQUATION = "Equation or meaning"  # a column's heading
_MOST_NAMED = 8
# Numbers whose default a reader cannot be expected to guess. Any other that is not given is a dash.
_DEFAULTS_SHOWN = ("instances", "snapshot_pause", "drain_window")


def shown(reading: Reading, currency: str = "") -> str:
    """The value, in a unit that suits its size. An input that is not given is a dash."""
    if reading.value is None:
        return DASH if reading.quantity.field else NOT_COMPUTED
    return scaled(reading.value, reading.quantity.kind, currency)


def in_words(reason: str) -> str:
    """A reason without the underscores of field names. A row's name, quoted or in brackets, stays as it is."""
    name, mark, rest = reason.partition("” ") if reason.startswith(("job “", "scenario “")) else ("", "", reason)
    words, bracket, row = rest.partition(" (")
    return name + mark + re.sub(r"\brto\b", "RTO", words.replace("_", " ")) + bracket + row


def titled(noun: str, name: str) -> str:
    """`Job “pretrain”`, or the name alone if it is the noun with a number."""
    return name if re.fullmatch(rf"{noun} \d+", name) else f"{noun} “{name}”"


def some_of(names: Sequence[str]) -> str:
    quoted = [f"“{name}”" for name in names[:_MOST_NAMED]]
    return listed([*quoted, "others"] if names[_MOST_NAMED:] else quoted)


def explained(reading: Reading, currency: str = "") -> str:
    """The value, or why there is none."""
    if reading.value is None and not reading.quantity.field:
        return f"{NOT_COMPUTED}: {in_words(reading.reason)}"
    return shown(reading, currency)


def lowered(label: str) -> str:
    """A label inside a sentence: `RTO` and `GPUs` keep their capitals."""
    return label[0].lower() + label[1:] if label[1:2].islower() or label.startswith("A ") else label


def _with_calculated(evaluation: Evaluation, names: Sequence[str]) -> list[str]:
    found = []
    for name in names:
        if name in evaluation.inventory.adjusted:
            found.append(calculated_name(name))
        found.append(name)
    return found


def is_replayed(evaluation: Evaluation) -> bool:
    return any(evaluation.site(name).provenance for name in ("replay_burst_share", "replay_average_multiple"))


def site_table(evaluation: Evaluation, names: Sequence[str], *, drivers: bool = False) -> Table:
    """A table of the site's figures and inputs, with their equations. `drivers` adds the overlap that sets each."""
    rows = []
    for reading in map(evaluation.site, _with_calculated(evaluation, names)):
        words = adjustment_words(evaluation, reading.quantity.name) or reading.quantity.words
        if reading.quantity.name == "write_burst" and is_replayed(evaluation):
            words = "Steady writes + the saves that meet in a replay of the cluster's history"
        row = [reading.quantity.label, explained(reading, evaluation.inventory.currency), words]
        if drivers:
            row.append(reading.driver or DASH)
        rows.append([*row, evaluation.status(reading) or DASH])
    last = ["Driven by", "Status"] if drivers else ["Status"]
    return Table(["Figure", "Value", EQUATION, *last], rows, [1])


def row_table(
    evaluation: Evaluation, section: str, names: Sequence[str], rows: Sequence[str], keep: Collection[str] = ()
) -> Table | None:
    """A row for each job, data row or overlap. Beside `keep`, a column that says nothing of any row is left out."""
    stated = dict(zip(evaluation.inventory.names(section), evaluation.inventory.tables[section], strict=True))
    quantities, columns = [], []
    for name in names:
        quantity = evaluation.model[f"{section}.{name}"]
        given = {row for row in rows if name in stated[row]} if quantity.field else set()
        if quantity.field and not given and name not in keep:
            continue
        only_given = quantity.field and quantity.kind.numeric and name not in _DEFAULTS_SHOWN
        readings = [None if only_given and row not in given else evaluation.row(section, row, name) for row in rows]
        if quantity.field or any(each and each.value for each in readings):
            quantities.append(quantity)
            columns.append(
                [
                    shown(each, evaluation.inventory.currency) if each and each.value is not None else DASH
                    for each in readings
                ]
            )
    if not rows or not columns:
        return None
    return Table(
        [FIELDS[section]["name"].label, *(quantity.label for quantity in quantities)],
        list(zip(rows, *columns, strict=True)),
        [place for place, quantity in enumerate(quantities, 1) if quantity.kind.numeric],
    )


def jobs_stating(evaluation: Evaluation, names: Sequence[str]) -> list[str]:
    stated = dict(zip(evaluation.names("jobs"), evaluation.inventory.tables["jobs"], strict=True))
    return [job for job in evaluation.jobs if not stated[job].keys().isdisjoint(names)]


def job_table(evaluation: Evaluation, names: Sequence[str], keep: Collection[str] = ()) -> Table | None:
    """The jobs that state any of these inputs."""
    return row_table(evaluation, "jobs", names, jobs_stating(evaluation, names), keep)
