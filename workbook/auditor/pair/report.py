"""The report of a workbook against its earlier copy."""

from collections.abc import Iterator
from functools import partial

from ...formats.numbers import counted, number
from ...formats.report.blocks import Block, Bullets, Heading, Paragraph, Table
from ...formats.xlsx.engine import Value
from ..compare.codes import CODES
from ..compare.finding_json import UNVERIFIED
from ..compare.findings import Finding, Impact
from ..compare.report_parts import (
    ChangeRow,
    Labelled,
    change_blocks,
    clipped,
    effect_sentence,
    finding_blocks,
    labelled_details,
    tally,
    told_apart,
)
from ..compare.values import relative_change, same, spelled
from .result import READINGS, CellChange, Output, PairAudit

_EFFECTS_SHOWN, _OUTPUTS_SHOWN = 3, 15
_PUT_BACK = "Put the expected formula back, unless the change is meant."
# The mends of the sizing audit point to --repair, which only a sizing workbook has.
_MENDS = {
    "pasted-value": "Put the formula back. If the value is meant, change the inputs behind it.",
    "formula-cleared": "Put the formula back from the earlier copy.",
    "formula-changed": _PUT_BACK,
    "range-shortened": "Restore the range.",
    "name-changed": "Restore the name in the Name Manager.",
    "row-not-counted": "Extend the range to take it in.",
    "bad-input": "Type a number there, with no unit or other text.",
    "label-changed": "Restore it.",
    "stale-value": "Switch calculation to automatic and full precision, recalculate everything and save.",
    "broken-formula": "Put back what the formula read, or the formula itself, from the earlier copy.",
}


def verdict_line(audit: PairAudit) -> Paragraph:
    drift, changes = len(audit.drift), len(audit.input_changes)
    counts = tally(drift, changes, len(audit.findings) - drift, sum(not each.resolved for each in audit.comments))
    if drift:
        return Paragraph(f"DRIFT: {audit.file} no longer computes what {audit.earlier} did.{counts}", "bad")
    if changes:
        return Paragraph(f"INPUTS CHANGED: the logic of {audit.file} is that of {audit.earlier}.{counts}", "warning")
    return Paragraph(f"CLEAN: the logic and inputs of {audit.file} are those of {audit.earlier}.{counts}", "good")


def _shown(value: Value, digits: int) -> str:
    return number(value, digits) if type(value) is float else clipped(spelled(value)) or "nothing"


def _told_apart(*values: Value) -> list[str]:
    return told_apart(values, _shown, 5)


def _named(audit: PairAudit, address: str) -> str:
    label = audit.outputs[address].label
    return address if label == address else f"{label} ({address})"


def _effect_words(audit: PairAudit, item: Finding | CellChange) -> str:
    return effect_sentence(item, partial(_moves, audit))


def _moves(audit: PairAudit, impact: Impact) -> list[str]:
    moved = _largest_first(impact)
    parts = [f"{_named(audit, cell)} {' → '.join(_told_apart(*pair))}" for cell, pair in moved[:_EFFECTS_SHOWN]]
    if moved[_EFFECTS_SHOWN:]:
        parts.append(counted(len(moved) - _EFFECTS_SHOWN, "more output"))
    return parts or ([] if impact.left_out else ["no output moves today"])


def _largest_first(impact: Impact) -> list[tuple[str, tuple[Value, Value]]]:
    return sorted(
        (impact.checks | impact.figures).items(), key=lambda item: -round(min(relative_change(*item[1]), 9), 6)
    )


def mend_of(finding: Finding) -> str:
    return _MENDS.get(finding.code) or CODES[finding.code].mend


def finding_details(audit: PairAudit, finding: Finding) -> Labelled:
    expected, found = clipped(finding.expected), clipped(finding.found)
    if cell := finding.first_cell:
        sound, shown = _told_apart(cell.sound, cell.found)
        expected += f", which gives {sound}" if expected.startswith("=") and cell.sound is not None else ""
        found += f", which gives {shown}" if found.startswith("=") and cell.found is not None else ""
        expected, found = expected or "an empty cell", found or "an empty cell"
    return labelled_details(finding, expected, found, _effect_words(audit, finding), mend_of(finding))


def change_rows(audit: PairAudit) -> Iterator[ChangeRow]:
    for change in audit.input_changes:
        nothing = "blank" if change.kind == "value" else ""
        before, after = (clipped(spelled(content)) or nothing for content in (change.before, change.after))
        yield change.area, str(change.label), before, after, _effect_words(audit, change)


def _spread(output: Output) -> float:
    """How far apart an output's readings are. One that cannot be verified counts for a little."""
    first, *others = list(output.readings.values()) or [None]
    changes = [min(relative_change(first, value), 9) for value in others if not same(first or 0.0, value or 0.0)]
    return max(changes, default=0 if len(output.readings) == len(READINGS) else 1e-12)


def outputs_table(audit: PairAudit) -> tuple[Table, str]:
    """The watched outputs, or else those that moved most, and the words that go below."""
    moved = [cell for cell, output in audit.outputs.items() if _spread(output)]
    largest = set(sorted(moved, key=lambda cell: -_spread(audit.outputs[cell]))[:_OUTPUTS_SHOWN])
    rows = []
    for cell, (label, readings) in audit.outputs.items():
        if audit.watched or cell in largest:
            shown = dict(zip(readings, _told_apart(*readings.values()), strict=True))
            rows.append([label, *(shown.get(key, UNVERIFIED) for key in READINGS), cell])
    words = "Issued: the earlier copy. Intended: its formulas on today's inputs. Actual: the workbook's own formulas."
    if not audit.watched:
        more = f", of which the table has the {len(rows)} largest" if len(moved) > len(rows) else ""
        words += (
            f" An output is a formula that nothing reads; --watch picks others. Outputs: {len(audit.outputs):,}. "
            f"Moved or unverified: {len(moved):,}{more}."
        )
    return Table(("Output", "Issued", "Intended", "Actual", "Cell"), rows, numeric=(1, 2, 3)), words


def audit_blocks(audit: PairAudit) -> Iterator[Block]:
    yield verdict_line(audit)
    yield from body_blocks(audit)


def body_blocks(audit: PairAudit, first_number: int = 1) -> Iterator[Block]:
    table, words = outputs_table(audit)
    if table.rows and (audit.watched or audit.drift or audit.input_changes):
        yield table
        yield Paragraph(words)
    yield from finding_blocks(audit.findings, partial(finding_details, audit), first_number)
    yield from change_blocks(list(change_rows(audit)), len(audit.input_changes))
    if audit.comments:
        yield Heading("Comments")
        rows = [[cell.address(), author, text + " (resolved)" * done] for cell, author, text, done in audit.comments]
        yield Table(("Cell", "Author", "Text"), rows)
    if audit.notes:
        yield Heading("Changes that alter nothing")
        yield Bullets([(0, note) for note in audit.notes])
