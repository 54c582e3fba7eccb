"""The report of a workbook against its earlier copy: blocks to read, and JSON with the keys of the sizing audit."""

from collections.abc import Iterator
from typing import Any

from ...formats.numbers import counted, number
from ...formats.report import JSON_VERSION
from ...formats.report.blocks import Block, Bullets, Details, Heading, Paragraph, Table
from ...formats.xlsx.book import Written
from ...formats.xlsx.engine import CellError, Value
from ..compare.codes import CODES
from ..compare.finding_json import UNVERIFIED, effect_json, finding_json, number_in
from ..compare.findings import LEFT_OUT, NO_IMPACT, Finding, Impact, and_more
from ..compare.values import relative_change, same, spelled
from .result import CellChange, Output, PairAudit
from .version import Content

READINGS = "issued", "intended", "actual"
_EFFECTS_SHOWN, _OUTPUTS_SHOWN, _LONGEST = 3, 15, 200
_PUT_BACK = "Put the expected formula back, unless the change is meant."
# The mends of the sizing audit point to --repair, which only a sizing workbook has.
_MENDS = {
    "pasted-value": "Put the formula back. If the value is meant, change the inputs behind it.",
    "formula-cleared": "Put the formula back from the earlier copy.",
    "formula-changed": _PUT_BACK,
    "range-shortened": "Restore the range.",
    "name-changed": "Restore the name in the Name Manager.",
    "row-not-counted": "Extend the range to take it in.",
    "bad-input": "Type it as a number.",
    "label-changed": "Restore it.",
    "stale-value": "Switch calculation to automatic and full precision, recalculate everything and save.",
    "broken-formula": "Put back what the formula read, or the formula itself, from the earlier copy.",
}


def verdict_line(audit: PairAudit) -> Paragraph:
    drift, changes = len(audit.drift), len(audit.input_changes)
    totals = (drift, "finding"), (changes, "input change"), (len(audit.findings) - drift, "warning")
    counts = ", ".join(counted(*total) for total in totals if total[0])
    if drift:
        return Paragraph(f"DRIFT: {audit.file} no longer computes what {audit.earlier} did. {counts}.", "bad")
    if changes:
        return Paragraph(f"INPUTS CHANGED: the logic of {audit.file} is that of {audit.earlier}. {counts}.", "warning")
    words = f"CLEAN: the logic and inputs of {audit.file} are those of {audit.earlier}."
    return Paragraph(f"{words} {counts}." if counts else words, "good")


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"


def _told_apart(*values: Value) -> list[str]:
    """The values as text, with enough digits to show where they differ."""
    distinct = sum(not any(same(value, other) for other in values[:n]) for n, value in enumerate(values))
    for digits in (5, 8, 12):
        shown = [number(v, digits) if type(v) is float else _clipped(spelled(v)) or "nothing" for v in values]
        if len(set(shown)) >= distinct:
            break
    return shown


def _named(audit: PairAudit, address: str) -> str:
    label = audit.outputs[address].label
    return address if label == address else f"{label} ({address})"


def effect_words(audit: PairAudit, item: Finding | CellChange) -> str:
    if (impact := item.impact) is None:
        return item.unverified if item.unverified == LEFT_OUT else f"{UNVERIFIED}: {item.unverified}"
    if isinstance(item, Finding) and item.latent:
        return "latent: none today, but the cell will not follow the inputs"
    moved = _largest_first(impact)
    parts = [f"{_named(audit, cell)} {' → '.join(_told_apart(*pair))}" for cell, pair in moved[:_EFFECTS_SHOWN]]
    if moved[_EFFECTS_SHOWN:]:
        parts.append(counted(len(moved) - _EFFECTS_SHOWN, "more output"))
    if impact.left_out:
        parts.append(f"{UNVERIFIED}: {impact.left_out[0]}{and_more(impact.left_out)}")
    return "; ".join(parts) or "no output moves today"


def _largest_first(impact: Impact) -> list[tuple[str, tuple[Value, Value]]]:
    return sorted(
        (impact.checks | impact.figures).items(), key=lambda item: -round(min(relative_change(*item[1]), 9), 6)
    )


def mend_of(finding: Finding) -> str:
    return _MENDS.get(finding.code) or CODES[finding.code].mend


def finding_details(audit: PairAudit, finding: Finding) -> list[tuple[str, str]]:
    expected, found = _clipped(finding.expected), _clipped(finding.found)
    if cell := finding.first_cell:
        sound, shown = _told_apart(cell.sound, cell.found)
        expected += f", which gives {sound}" if expected.startswith("=") and cell.sound is not None else ""
        found += f", which gives {shown}" if found.startswith("=") and cell.found is not None else ""
        expected, found = expected or "an empty cell", found or "an empty cell"
    has_effect = finding.severity == "error" and (finding.code != "label-changed" or finding.impact != NO_IMPACT)
    details = [
        ("What", finding.message),
        ("Expected", expected),
        ("Found", found),
        ("Differs", _clipped(finding.differs)),
        ("Effect", effect_words(audit, finding) if has_effect else ""),
        ("Mend", mend_of(finding)),
    ]
    return [(label, text) for label, text in details if text]


def change_words(change: CellChange) -> tuple[str, str, str]:
    """What changed, from what, and to what."""
    nothing = "blank" if change.kind == "value" else ""
    return str(change.label), _clipped(spelled(change.before)) or nothing, _clipped(spelled(change.after)) or nothing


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
    for count, finding in enumerate(audit.findings, first_number):
        where = f" at {finding.area.address()}" if finding.area else ""
        yield Heading(f"{count}. {finding.code}{where}{' (warning)' * (finding.severity == 'warning')}", 3)
        yield Details(finding_details(audit, finding))
    if audit.input_changes:
        yield Heading("Input changes")
        rows = [
            [change.area.address() if change.area else "", *change_words(change), effect_words(audit, change)]
            for change in audit.input_changes
        ]
        yield Table(("Cell", "Input", "From", "To", "Effect"), rows)
        if audit.input_changes[1:]:
            yield Paragraph("Each effect runs from today's inputs with that one change taken back, to today's.")
    if audit.comments:
        yield Heading("Comments")
        rows = [[cell.address(), author, text + " (resolved)" * done] for cell, author, text, done in audit.comments]
        yield Table(("Cell", "Author", "Text"), rows)
    if audit.notes:
        yield Heading("Changes that alter nothing")
        yield Bullets([(0, note) for note in audit.notes])


def _plain(content: Content) -> object:
    return spelled(content) if isinstance(content, Written | CellError) else content


def _change_json(change: CellChange) -> dict[str, Any]:
    return {
        "kind": change.kind,
        "path": str(change.label),
        "name": change.label.name,
        "subject": change.label.subject or None,
        "unit": "",
        "from": _plain(change.before),
        "to": _plain(change.after),
        "cell": change.area.address() if change.area else None,
        "formula": change.after.text if isinstance(change.after, Written) else None,
        **effect_json(change),
    }


def audit_json(audit: PairAudit) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    checks: dict[str, Any] = {}
    for cell, (label, readings) in audit.outputs.items():
        if float in map(type, readings.values()) or not readings:
            figures[cell] = {key: number_in(readings.get(key)) for key in READINGS} | {"label": label}
        else:
            checks[cell] = {key: spelled(readings.get(key)) or None for key in READINGS} | {"label": label}
    return {
        "version": JSON_VERSION,
        "verdict": audit.verdict,
        "fingerprint": None,
        "fingerprint_now": None,
        "findings": [finding_json(finding, mend_of(finding)) for finding in audit.findings],
        "input_changes": [_change_json(change) for change in audit.input_changes],
        "figures": figures,
        "checks": checks,
        "withheld": None,
        "model": None,
        "moved_figures": [],
        "notes": audit.notes,
        "comments": [comment._asdict() | {"cell": comment.cell.address()} for comment in audit.comments],
        "cell_notes": [],
        "sign_off": {},
        "history": [],
        "added_sheets": audit.added_sheets,
    }
