"""The audit's report, as blocks for text, Markdown and HTML."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from ..formats.numbers import counted
from ..formats.report.blocks import Block, Bullets, Details, Heading, Paragraph, Table
from ..formats.xlsx.addresses import Area
from ..formats.xlsx.engine import Value
from .compare.findings import READINGS, InputChange, and_more
from .compare.values import relative_change, same
from .result import Audit
from .wording import UNVERIFIED, change_words, effect_words, finding_details, told_apart, worth_listing

_MOVED_SHOWN, _NOTES_SHOWN = 20, 50
_VOID = "That sign-off is void: the workbook has changed since issue."


def verdict_line(audit: Audit) -> Paragraph:
    drift, changes = len(audit.drift), len(audit.input_changes)
    totals = {
        "finding": drift,
        "input change": changes,
        "warning": len(audit.findings) - drift,
        "open comment": sum(not comment.resolved for comment in audit.remarks.comments),
    }
    tally = ", ".join(counted(count, noun) for noun, count in totals.items() if count)
    tally = f" {tally}." if tally else ""
    as_before = f"as in {audit.earlier}" if audit.earlier else "as built"
    if {each.code for each in audit.drift} == {"display-changed"}:
        return Paragraph(f"DRIFT: {audit.file} no longer shows what it computes.{tally}", "bad")
    if drift:
        return Paragraph(f"DRIFT: {audit.file} no longer computes what {audit.earlier or 'it'} did.{tally}", "bad")
    if changes:
        return Paragraph(f"INPUTS CHANGED: every formula in {audit.file} is {as_before}.{tally}", "warning")
    return Paragraph(f"CLEAN: every formula and input in {audit.file} is {as_before}.{tally}", "good")


def outputs_table(audit: Audit) -> tuple[Table, str]:
    """The headlines and the outputs that moved most, and the words that go below."""
    spreads = {name: spread for name in audit.outputs if (spread := _spread(audit.readings(name)))}
    stated = [name for name, output in audit.outputs.items() if output.is_headline and _is_stated(audit, name)]
    listed = worth_listing(audit, spreads)
    others = [name for name in listed if not audit.outputs[name].is_headline]
    shown = {*stated, *listed}.difference(others[_MOVED_SHOWN:])
    rows = []
    for name, output in audit.outputs.items():
        if name in shown:
            readings = audit.readings(name)
            texts = dict(zip(readings, told_apart(audit, output.kind, readings.values()), strict=True))
            rows.append([output.label, *(texts.get(reading, UNVERIFIED) for reading in READINGS), name])
    words = f"Issued: {'the earlier copy' if audit.earlier else 'as built'}. "
    words += "Intended: the original formulas on today's inputs. Actual: the workbook's own formulas."
    if more := len(others[_MOVED_SHOWN:]):
        words += f" The JSON has {counted(more, 'more output')} that moved or cannot be verified."
    if audit.baseline and audit.inventory:
        now = f"; now {audit.inventory.fingerprint}" if audit.inventory != audit.baseline else ""
        words += f" Inputs as built: {audit.baseline.fingerprint}{now}."
    elif not stated:
        words += f" An output is a formula that nothing reads; --watch picks others. Outputs: {len(audit.outputs):,}."
    first, last = ("Output", "Cell") if audit.earlier else ("Figure", "Name")
    return Table((first, "Issued", "Intended", "Actual", last), rows, numeric=(1, 2, 3)), words


def _is_stated(audit: Audit, name: str) -> bool:
    """A plan's figure that was not computed is not worth a line."""
    return not audit.outputs[name].kind or type(audit.issued.figures.get(name)) is float


def _spread(readings: Mapping[str, Value]) -> float:
    """How far apart an output's readings are. One that cannot be verified counts for a little."""
    first, *others = list(readings.values()) or [None]
    changes = [relative_change(first, value) for value in others if not same(first or 0.0, value or 0.0)]
    return max(changes, default=0 if len(readings) == len(READINGS) else 1e-12)


def audit_blocks(audit: Audit) -> Iterator[Block]:
    yield verdict_line(audit)
    table, words = outputs_table(audit)
    has_headlines = any(output.is_headline for output in audit.outputs.values())
    if table.rows and (has_headlines or audit.verdict != "clean"):
        yield table
        yield Paragraph(words)
    if failed := audit.failed_checks(audit.intended):
        yield Paragraph(f"On today's inputs the plan fails these checks: {', '.join(failed)}.")
    if audit.withheld:
        yield Paragraph(
            f"The workbook withholds its figures. {audit.withheld}. `workbook build` rebuilds it.", "warning"
        )
    for sentence in audit.moved_sentences:
        yield Paragraph(f"The figures above are those of model {audit.model.version}. Today's {sentence}.", "warning")
    if signed := audit.remarks.sign_off:
        said = " ".join(f"{label} {text}." for label, text in signed.items())
        yield Paragraph(f"{said} {_VOID}", "warning") if audit.is_changed_since_issue else Paragraph(said)
    for place, finding in enumerate(audit.findings, 1):
        where = f" at {finding.area.address()}" if finding.area else ""
        severity = " (warning)" if finding.severity == "warning" else ""
        yield Heading(f"{place}. {finding.code}{where}{severity}", 3)
        yield Details(finding_details(audit, finding))
    yield from _change_blocks(audit)
    yield from _remark_blocks(audit)
    if audit.notes:
        yield Heading("Notes")
        yield Bullets([(0, note) for note in audit.notes])


def _change_blocks(audit: Audit) -> Iterator[Block]:
    def cause(listed: InputChange[Any]) -> object:
        """One new owner for a whole row is one line."""
        return change_words(audit, listed)[1:] if listed.change.kind == "provenance" else id(listed)

    rows = []
    for _, run in groupby(audit.input_changes, key=cause):
        listed, *others = run
        what, old, new = change_words(audit, listed)
        effect = "" if listed.change.kind == "provenance" else effect_words(audit, listed)
        rows.append(
            [listed.area.address() if listed.area else "", what + and_more([listed, *others]), old, new, effect]
        )
    if rows:
        yield Heading("Input changes")
        yield Table(("Cell", "Input", "From", "To", "Effect"), rows)
    if audit.input_changes[1:]:
        yield Paragraph("Each effect runs from today's inputs with that one change taken back, to today's.")


def remark_rows(audit: Audit) -> Iterator[tuple[Area, str, str, str]]:
    """Each comment, note and added sheet: where it is, which of those it is, its author, and what it says."""
    for cell, author, text, resolved in audit.remarks.comments:
        yield cell, "resolved comment" if resolved else "comment", author, text
    yield from ((cell, "note", "", text) for cell, text in audit.remarks.notes)
    for page in audit.remarks.sheets:
        size = counted(sum(1 for _ in page.filled()), "cell")
        yield Area.cell(page.title, 1, 1), "added sheet", "", f"{size}, hidden" if page.hidden else size


def _remark_blocks(audit: Audit) -> Iterator[Block]:
    left_out = {note.cell for note in audit.remarks.notes[_NOTES_SHOWN:]}
    rows = [
        [cell.address(), kind, *rest]
        for cell, kind, *rest in remark_rows(audit)
        if kind != "note" or cell not in left_out
    ]
    if rows:
        yield Heading("Comments, notes and added sheets")
        yield Table(("Cell", "Kind", "Author", "Text"), rows)
    if left_out:
        yield Paragraph(f"The JSON and the annotated copy also have the other {counted(len(left_out), 'note')}.")


def repair_blocks(audit: Audit, written: Mapping[str, float | None], not_carried: list[str]) -> Iterator[Block]:
    """`written` holds the repaired workbook's figures."""
    rows = []
    for name, value in audit.intended.figures.items():
        intended, output = value if type(value) is float else None, audit.outputs[name]
        if name in written and not same(intended, written[name]):
            rows.append([output.label, *told_apart(audit, output.kind, [intended, written[name]]), name])
    if rows:
        yield Heading("Figures that the repaired workbook gives otherwise")
        yield Table(("Figure", "Intended", "Written", "Name"), rows, numeric=(1, 2))
    yield Heading("Not carried over by the repair")
    if not_carried:
        yield Bullets([(0, line) for line in not_carried])
    else:
        yield Paragraph("Nothing but the formatting of our own sheets.")
