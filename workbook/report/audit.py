"""The audit's report, as blocks for text and Markdown."""

from collections.abc import Iterator
from itertools import groupby

from ..auditor.codes import CODES
from ..auditor.findings import Audit, Finding, Impact, InputChange, spelled
from ..auditor.impact.effects import same
from ..excel.engine import Value
from ..inventory.records import Provenance
from ..model.declare import DASH
from ..model.fields import Kind
from ..model.ledgers import HEADLINES
from .document import Block, Bullets, Details, Heading, Paragraph, Table
from .numbers import amount

UNVERIFIED = "unverified"
_EFFECTS_SHOWN = 4
_LONGEST_FORMULA = 300


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def verdict_line(audit: Audit) -> Paragraph:
    drift, changes = len(audit.drift), len(audit.input_changes)
    counts = [
        _count(n, noun)
        for n, noun in ((drift, "finding"), (changes, "input change"), (len(audit.findings) - drift, "warning"))
        if n
    ]
    if drift:
        return Paragraph(f"DRIFT: {audit.file} no longer computes what it did. {', '.join(counts)}.", "bad")
    if changes:
        return Paragraph(f"INPUTS CHANGED: every formula in {audit.file} is as built. {', '.join(counts)}.", "warning")
    warned = f" {counts[0]}." if counts else ""
    return Paragraph(f"CLEAN: every formula and input in {audit.file} is as built.{warned}", "good")


def _figure(audit: Audit, name: str, value: Value, digits: int = 4) -> str:
    if isinstance(value, str) and value.startswith(DASH):
        return "not computed"
    if type(value) is not float:
        return spelled(value) or "blank"
    return amount(value, Kind[audit.figures[name].kind], audit.inventory.currency if audit.inventory else "", digits)


def _told_apart(audit: Audit, name: str, *values: Value) -> list[str]:
    """With enough digits to show that they differ."""
    distinct = sum(not any(same(value, other) for other in values[:n]) for n, value in enumerate(values))
    spellings = ([_figure(audit, name, value, digits) for value in values] for digits in (4, 6, 9, 12))
    return next((shown for shown in spellings if len(set(shown)) >= distinct), [spelled(value) for value in values])


def _label(audit: Audit, name: str) -> str:
    return HEADLINES.get(name) or audit.figures[name].label


def effect_words(audit: Audit, item: Finding | InputChange) -> str:
    impact = item.impact
    if impact is None:
        return f"{UNVERIFIED}: {item.unverified}"
    if isinstance(item, Finding) and item.latent:
        return "latent: none today, but the cell will not follow the inputs"
    return _impact_words(audit, impact) or "none on the site's figures or checks today"


def _impact_words(audit: Audit, impact: Impact) -> str:
    names = sorted(impact.figures, key=lambda name: name not in HEADLINES)
    parts = [
        f"{_label(audit, name)} {' → '.join(_told_apart(audit, name, *impact.figures[name]))}"
        for name in names[:_EFFECTS_SHOWN]
    ]
    if names[_EFFECTS_SHOWN:]:
        parts.append(_count(len(names) - _EFFECTS_SHOWN, "more figure"))
    parts += [f"check {name} {spelled(before)} → {spelled(after)}" for name, (before, after) in impact.checks.items()]
    return "; ".join(parts)


def _figures_table(audit: Audit) -> Table:
    readings = [audit.issued, audit.intended, *filter(None, [audit.actual])]
    unverified = [] if audit.actual else [UNVERIFIED]
    rows = []
    for name in sorted(audit.figures, key=lambda name: [*HEADLINES, name].index(name)):
        values = [reading.figures.get(name) for reading in readings]
        moved = not all(same(value, values[1]) for value in values)
        # Line rates follow their flows, so listing them would say everything four times.
        if (name in HEADLINES and (moved or type(values[0]) is float)) or (moved and not name.startswith("network_")):
            rows.append([_label(audit, name), *_told_apart(audit, name, *values), *unverified, name])
    for name in audit.intended.checks:
        results = [spelled(reading.checks.get(name)) for reading in readings]
        if len(set(results)) > 1:
            rows.append(["Check", *results, *unverified, name])
    return Table(("Figure", "Issued", "Intended", "Actual", "Name"), rows, numeric=(1, 2, 3))


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_FORMULA else f"{text[:_LONGEST_FORMULA]}…"


def finding_details(audit: Audit, finding: Finding) -> list[tuple[str, str]]:
    gives = f", which gives {finding.should_show}" if finding.should_show else ""
    details = [
        ("What", finding.message),
        ("Expected", _clipped(finding.expected) + gives if finding.expected else ""),
        ("Found", _clipped(finding.found) or ("nothing" if finding.expected else "")),
        ("Differs", _clipped(finding.differs)),
        ("Taken as", finding.mended_as),
        ("Effect", effect_words(audit, finding) if finding.severity == "error" else ""),
        ("Mend", CODES[finding.code].mend),
    ]
    return [(label, text) for label, text in details if text]


def change_words(audit: Audit, listed: InputChange) -> tuple[str, str, str]:
    """What changed, from what, and to what."""
    kind, address, before, after = listed.change
    if isinstance(before, Provenance) and isinstance(after, Provenance):
        keys = [key for key, old, new in zip(Provenance._fields, before, after, strict=True) if old != new]
        old, new = ("; ".join(f"{key} {getattr(side, key) or 'blank'}" for key in keys) for side in (before, after))
        return f"provenance of {address}", old, new
    if kind != "value":
        return f"{address.section}: row {kind}", str(before or ""), str(after or "")
    currency = audit.inventory.currency if audit.inventory else ""
    old, new = ("blank" if side is None else amount(side, address.field.kind, currency, 12) for side in (before, after))
    return str(address), old, new


def _changes_table(audit: Audit) -> Table:
    rows = []
    worded = [(listed, change_words(audit, listed)) for listed in audit.input_changes]
    # One new owner for a whole row is one line.
    for _, run in groupby(worded, key=lambda pair: pair[1][1:] if pair[0].change.kind == "provenance" else id(pair)):
        (listed, (what, old, new)), *others = run
        more = f" and {len(others):,} more" if others else ""
        effect = "" if listed.change.kind == "provenance" else effect_words(audit, listed)
        rows.append([listed.area.address() if listed.area else "", what + more, old, new, effect])
    return Table(("Cell", "Input", "From", "To", "Effect"), rows)


def audit_blocks(audit: Audit) -> Iterator[Block]:
    yield verdict_line(audit)
    if audit.baseline and audit.inventory:
        yield _figures_table(audit)
        now = f"; now {audit.inventory.fingerprint}" if audit.input_changes else ""
        yield Paragraph(
            "Issued: as built. Intended: the original formulas on today's inputs. Actual: the workbook's own formulas. "
            f"Inputs as built: {audit.baseline.fingerprint}{now}."
        )
    yield from map(Paragraph, audit.notes)
    for number, finding in enumerate(audit.findings, 1):
        where = f" at {finding.area.address()}" if finding.area else ""
        warning = " (warning)" if finding.severity == "warning" else ""
        yield Heading(f"{number}. {finding.code}{where}{warning}", 3)
        yield Details(finding_details(audit, finding))
    if audit.input_changes:
        yield Heading("Input changes")
        yield _changes_table(audit)


def not_carried_blocks(not_carried: list[str]) -> Iterator[Block]:
    yield Heading("Not carried over by the repair")
    yield Bullets([(0, line) for line in not_carried]) if not_carried else Paragraph("Nothing but cell formatting.")
