"""The audit's report, as blocks for text and Markdown."""

from collections.abc import Collection, Iterator, Mapping
from functools import partial
from itertools import groupby

from ..formats.kinds import DASH, Kind
from ..formats.numbers import amount, counted
from ..formats.report.blocks import Block, Bullets, Heading, Paragraph, Table
from ..formats.xlsx.addresses import Area
from ..formats.xlsx.engine import Value
from ..inventory.records import Provenance
from ..model.declare import FAIL
from ..model.ledgers import HEADLINES
from ..sheets.file_format import WITHHELD
from .compare.codes import CODES
from .compare.finding_json import UNVERIFIED
from .compare.findings import CIRCULAR, Finding, Impact, Results, and_more
from .compare.report_parts import (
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
from .compare.values import same, spelled
from .pair.report import body_blocks
from .result import Audit, InputChange

_EFFECTS_SHOWN, _NOTES_SHOWN = 4, 50
_SHORT_FORMULA = 60


def verdict_line(audit: Audit) -> Paragraph:
    drift, (findings, changes) = len(audit.drift), audit.counts
    counts = tally(drift, changes, findings - drift, sum(not comment.resolved for comment in audit.remarks.comments))
    if drift:
        only_shown = {each.code for each in audit.drift} == {"display-changed"}
        verb = "shows what it computes" if only_shown else "computes what it did"
        return Paragraph(f"DRIFT: {audit.file} no longer {verb}.{counts}", "bad")
    if changes:
        return Paragraph(f"INPUTS CHANGED: every formula in {audit.file} is as built.{counts}", "warning")
    return Paragraph(f"CLEAN: every formula and input in {audit.file} is as built.{counts}", "good")


def _shown(audit: Audit, kind: str, value: Value, digits: int) -> str:
    if isinstance(value, str) and value.startswith(DASH):
        return "withheld" if value == WITHHELD else "not computed"
    if type(value) is not float or kind not in Kind.__members__:
        return clipped(spelled(value)) or "nothing"
    return amount(value, Kind[kind], audit.currency, digits)


def _told_apart(audit: Audit, kind: str, *values: Value) -> list[str]:
    return told_apart(values, partial(_shown, audit, kind), 4)


def _label(audit: Audit, name: str) -> str:
    label = audit.figures[name].label
    return HEADLINES.get(name) or (f"{label} ({name})" if label in HEADLINES.values() else label)


def _worth_listing(moved: Collection[str]) -> list[str]:
    """Headlines first. Line rates follow their flows, so listing them would say everything four times."""
    others = [name for name in moved if name not in HEADLINES]
    flows = [name for name in others if not name.startswith("network_")]
    return [name for name in HEADLINES if name in moved] + flows or others


def effect_words(audit: Audit, item: Finding | InputChange) -> str:
    return effect_sentence(item, partial(_moves, audit, item))


def _moves(audit: Audit, item: Finding | InputChange, impact: Impact) -> list[str]:
    names = _worth_listing(impact.figures)
    parts = [
        f"{_label(audit, name)} {' → '.join(_told_apart(audit, audit.figures[name].kind, *impact.figures[name]))}"
        for name in names[:_EFFECTS_SHOWN]
    ]
    if names[_EFFECTS_SHOWN:]:
        parts.append(counted(len(names) - _EFFECTS_SHOWN, "more figure"))
    parts += [f"check {name} {spelled(before)} → {spelled(after)}" for name, (before, after) in impact.checks.items()]
    if not parts:
        shown = item.first_cell if isinstance(item, Finding) else None
        wrong = shown and shown.found is not None and not same(shown.sound, shown.found)
        nothing = f"no {'other' if impact.left_out else 'site'} figure or check moves today"
        parts = [f"the cell is wrong, but {nothing}" if wrong else nothing]
    return parts


def figures_table(audit: Audit) -> Table:
    """What is bought, and whatever else differs. The actual results lack what cannot be verified."""
    readings = audit.issued, audit.intended, audit.actual or Results({}, {})
    figures = {name: [each.figures[name] for each in readings if name in each.figures] for name in audit.figures}
    moved = [name for name, values in figures.items() if not all(same(value, values[0]) for value in values)]
    bought = [name for name in HEADLINES if name in moved or (name in figures and type(figures[name][0]) is float)]

    def row(label: str, values: list[str], name: str) -> list[str]:
        return [label, *values, *[UNVERIFIED] * (len(readings) - len(values)), name]

    rows = [
        row(_label(audit, name), _told_apart(audit, audit.figures[name].kind, *figures[name]), name)
        for name in dict.fromkeys(bought + _worth_listing(moved))
    ]
    for name in audit.intended.checks:
        results = [spelled(each.checks[name]) or "blank" for each in readings if name in each.checks]
        if len(set(results)) > 1:
            rows.append(row("Check", results, name))
    return Table(("Figure", "Issued", "Intended", "Actual", "Name"), rows, numeric=(1, 2, 3))


def _expected_and_found(audit: Audit, finding: Finding) -> tuple[str, str]:
    """A built formula can be long, so the report gives its value and its equation in words."""
    if (shown := finding.first_cell) is None:
        return clipped(finding.expected), clipped(finding.found) or ("an empty cell" if finding.expected else "")
    expected, found = _told_apart(audit, shown.kind, shown.sound, shown.found)
    if finding.expected.startswith("="):
        expected = f"a formula that gives {expected}"
    expected += f" ({shown.equation})" if shown.equation else ""
    if not finding.found.startswith("=") or shown.found == finding.found:
        return expected, found if finding.found else "an empty cell"
    formula = "a formula" if finding.differs and len(finding.found) > _SHORT_FORMULA else clipped(finding.found)
    return (
        expected,
        formula if shown.found is None or finding.unverified == CIRCULAR else f"{formula} that gives {found}",
    )


def mend_of(audit: Audit, finding: Finding) -> str:
    """Whoever pastes a value often says why in a comment, which is then the reason for an adjustment."""
    comments = audit.remarks.on(finding.area) if finding.code == "pasted-value" else []
    return CODES[finding.code].mend + "".join(f' The cell\'s comment says: "{each.text}"' for each in comments[:1])


def finding_details(audit: Audit, finding: Finding) -> Labelled:
    expected, found = _expected_and_found(audit, finding)
    return labelled_details(finding, expected, found, effect_words(audit, finding), mend_of(audit, finding))


def change_words(audit: Audit, listed: InputChange) -> tuple[str, str, str]:
    """What changed, from what, and to what."""
    kind, address, before, after = listed.change
    if isinstance(before, Provenance) and isinstance(after, Provenance):
        keys = [key for key, old, new in zip(Provenance._fields, before, after, strict=True) if old != new]
        old, new = ("; ".join(f"{key} {getattr(side, key) or 'blank'}" for key in keys) for side in (before, after))
        return f"provenance of {address}", old, new
    if kind != "value":
        return f"{address.section}: row {kind}", str(before or ""), str(after or "")
    old, new = (
        "blank" if side is None else amount(side, address.field.kind, audit.currency, 12) for side in (before, after)
    )
    return str(address), old, f"{new} ({listed.formula})" if listed.formula else new


def _change_rows(audit: Audit) -> Iterator[ChangeRow]:
    worded = [(listed, change_words(audit, listed)) for listed in audit.input_changes]
    # One new owner for a whole row is one line.
    for _, run in groupby(worded, key=lambda pair: pair[1][1:] if pair[0].change.kind == "provenance" else id(pair)):
        (listed, (what, old, new)), *others = run
        effect = "" if listed.change.kind == "provenance" else effect_words(audit, listed)
        yield listed.area, what + and_more([listed, *others]), old, new, effect


def fingerprint_words(audit: Audit) -> str:
    assert audit.baseline and audit.inventory
    now = f"; now {audit.inventory.fingerprint}" if audit.input_changes else ""
    return (
        "Issued: as built. Intended: the original formulas on today's inputs. Actual: the workbook's own formulas. "
        f"Inputs as built: {audit.baseline.fingerprint}{now}."
    )


def audit_blocks(audit: Audit) -> Iterator[Block]:
    yield verdict_line(audit)
    if audit.baseline and audit.inventory:
        yield figures_table(audit)
        yield Paragraph(fingerprint_words(audit))
    if failed := [name for name, result in audit.intended.checks.items() if result == FAIL]:
        yield Paragraph(f"On today's inputs the plan fails these checks: {', '.join(failed)}.")
    if audit.withheld:
        yield Paragraph(
            f"The workbook withholds its figures. {audit.withheld}. `workbook build` rebuilds it.", "warning"
        )
    for sentence in audit.moved_sentences:
        yield Paragraph(f"The figures above are those of model {audit.model.version}. Today's {sentence}.", "warning")
    yield from map(Paragraph, audit.notes)
    if signed := audit.remarks.sign_off:
        yield Paragraph(" ".join(f"{label} {text}." for label, text in signed.items()))
    yield from finding_blocks(audit.findings, partial(finding_details, audit))
    yield from change_blocks(list(_change_rows(audit)), len(audit.input_changes))
    if added := list(body_blocks(audit.of_added_sheets, len(audit.findings) + 1) if audit.of_added_sheets else ()):
        yield from (Heading("Added sheets and macros, against the copy that was sent"), *added)
    yield from _remark_blocks(audit)


def remark_rows(audit: Audit) -> Iterator[tuple[Area, str, str, str]]:
    """Each comment, note and added sheet: where it is, which of those it is, its author, and what it says."""
    for cell, author, text, resolved in audit.remarks.comments:
        yield cell, "resolved comment" if resolved else "comment", author, text
    yield from ((cell, "note", "", text) for cell, text in audit.remarks.notes)
    for page in audit.remarks.sheets:
        size = counted(sum(1 for _ in page.filled()), "cell") + ", hidden" * page.hidden
        yield Area.cell(page.title, 1, 1), "added sheet", "", size


def _remark_blocks(audit: Audit) -> Iterator[Block]:
    if rows := [[cell.address(), *words] for cell, *words in remark_rows(audit)]:
        yield Heading("Comments, notes and added sheets")
        notes = [row for row in rows if row[1] == "note"][_NOTES_SHOWN:]
        left_out = set(map(id, notes))
        yield Table(("Cell", "Kind", "Author", "Text"), [row for row in rows if id(row) not in left_out])
        if notes:
            yield Paragraph(f"The JSON and the annotated copy also have the other {counted(len(notes), 'note')}.")


def repair_blocks(audit: Audit, written: Mapping[str, float | None], not_carried: list[str]) -> Iterator[Block]:
    """`written` holds the repaired workbook's figures."""
    intended = {name: value if type(value) is float else None for name, value in audit.intended.figures.items()}
    if differing := [name for name in intended if name in written and not same(intended[name], written[name])]:
        yield Heading("Figures that the repaired workbook gives otherwise")
        rows = [
            [_label(audit, name), *_told_apart(audit, audit.figures[name].kind, intended[name], written[name]), name]
            for name in differing
        ]
        yield Table(("Figure", "Intended", "Written", "Name"), rows, numeric=(1, 2))
    yield Heading("Not carried over by the repair")
    yield (
        Bullets([(0, line) for line in not_carried])
        if not_carried
        else Paragraph("Nothing but the formatting of our own sheets.")
    )
