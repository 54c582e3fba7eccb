"""What differs outside the cells: defined names, settings, macros, and what is hidden."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from ...formats.numbers import counted, some
from ...formats.xlsx.addresses import GONE, Area, links_out, parse_area
from ...formats.xlsx.book import MAX_BYTES, Page, Written
from ...formats.xlsx.package import open_package
from ..align.by_content.alignment import Alignment
from ..books.labels import Label
from ..books.shapes import AXES, LINE_WORDS
from ..compare.findings import NO_IMPACT, Fault, Finding, Position, and_more, around
from .following import FormulaComparer
from .result import CellChange, Edit

_OFF = ("0", "false")


def name_edits(alignment: Alignment, formulas: FormulaComparer) -> Iterator[Edit]:
    old, new, sound = alignment.old, alignment.new, formulas.sound_names
    found, spellings = new.names.definitions, old.name_spellings | new.name_spellings
    fresh = {key: text for key, text in found.items() if key not in sound}
    used = set[str]().union(*(run.shape.words for run in new.runs))
    shadows = {key: sound["", key[1]] for key in fresh if ("", key[1]) in sound and key[1] in used}
    for key, expected in (sound | shadows).items():
        name, definition, at = spellings[key[1]], found.get(key, ""), (key[0], 1, 1)
        if GONE in expected.upper() and (not definition or GONE in definition.upper()):
            if key[1] not in used or GONE in old.names.definitions.get(key, ""):
                continue
            code, happened = "name-changed", "lost its cells, which were deleted"
        elif not definition:
            if key[1] not in used and (expected in fresh.values() or links_out(expected)):  # renamed, or a dead link
                continue
            code, happened = "name-changed", "was deleted"
        elif definition == expected or not (code := formulas.difference(f"={expected}", f"={definition}", at)[0]):
            continue
        elif _is_number(expected) and _is_number(definition):
            change = CellChange("value", None, Label(name, ""), Written(expected), Written(definition))
            yield Edit(change, Fault(names={key: expected}))
            continue
        elif code == "range-shortened":
            happened = "leaves cells out"
        else:
            code = "name-changed"
            happened = f"means something else on {key[0]}" if key in shadows else "stands for something else"
        area = parse_area(definition, "") or parse_area(expected, "")
        area = area if area and area.sheet in new.pages else None
        finding = Finding(code, area, f"The name {name} {happened}", name, "", expected, definition or "no such name")
        if GONE in expected.upper():
            finding.unverified = "the name stood for cells that are gone"
        yield Edit(finding, Fault(names={key: expected}))


def _is_number(definition: str) -> bool:
    return definition.lstrip("-").rstrip("%").replace(".", "", 1).isdigit()


def is_rounded(settings: dict[str, str]) -> bool:
    return settings.get("fullPrecision") in _OFF


def setting_findings(alignment: Alignment) -> Iterator[Finding]:
    old, new = alignment.old.book.calculation, alignment.new.book.calculation
    if new.get("calcMode") == "manual" != old.get("calcMode"):
        message = "Calculation is set to manual, so the figures will not follow the inputs"
        yield Finding("stale-value", None, message, expected="automatic", found="manual", impact=NO_IMPACT)
    if is_rounded(new) and not is_rounded(old):
        message = "Precision is set to as displayed, so every step is rounded for good"
        reason = "it depends on each cell's number format"
        yield Finding("stale-value", None, message, expected="full", found="as displayed", unverified=reason)


def macro_findings(old: Path, new: Path) -> list[Finding]:
    before, after = macros_digest(old), macros_digest(new)
    if before == after:
        return []
    message = f"Macros were {'changed' if before and after else 'added' if after else 'removed'}"
    before, after, reason = before or "none", after or "none", "macros are never run"
    return [Finding("macros-changed", None, message, expected=before, found=after, unverified=reason)]


def macros_digest(path: Path) -> str:
    """A digest of the workbook's Visual Basic project and macro sheets; empty if it has none."""
    with open_package(path, MAX_BYTES) as package:
        related = package.relations(package.book_part).values()
        parts = [package.read(part) for kind, part in related if kind.lower().endswith(("vbaproject", "macrosheet"))]
    return hashlib.sha256(b"".join(sorted(parts))).hexdigest()[:12] if parts else ""


def hidden_findings(alignment: Alignment) -> Iterator[Finding]:
    """Numbers and formulas that could be seen before, and cannot now."""
    for pair in alignment.sheets.values():
        old, new = alignment.old.pages[pair.old], alignment.new.pages[pair.new]
        if new.hidden and not old.hidden:
            yield Finding("hidden-data", Area.cell(new.title, 1, 1), f"The sheet {new.title} is hidden")
        elif hidden := _out_of_sight(new):
            before = {alignment.to_new(was) for was in _out_of_sight(old)}
            if cells := sorted(hidden - before):
                which = Area.cell(*cells[0]).address() + and_more(cells, "cell")
                yield Finding("hidden-data", around(cells), f"{which}: hidden, filtered out or disguised by a format")


def _out_of_sight(page: Page) -> set[Position]:
    cells = set(page.concealed)
    columns = {at for at in {*page.values, *page.formulas} if any(at in span for span in page.hidden_columns)}
    if page.hidden_rows or columns:
        cells.update(cell for cell in page.filled() if cell[0] in page.hidden_rows or cell[1] in columns)
    return {(page.title, *cell) for cell in cells if not isinstance(page.content(*cell), str)}


def structure_notes(alignment: Alignment) -> Iterator[str]:
    """What was rearranged. None of it is a change."""
    for pair in alignment.sheets.values():
        if pair.old != pair.new:
            yield f"The sheet {pair.old} is now called {pair.new}."
        for axis in AXES:
            if moved := pair.lines[axis].moved:
                yield f"{pair.new} has {counted(len(moved), LINE_WORDS[axis])} in another order."
    if added := [title for title in alignment.new.pages if title not in alignment.sheets_back]:
        yield f"Added, with nothing to compare: {'sheets' if added[1:] else 'the sheet'} {some(added)}."
    if moved_cells := sorted(alignment.moved_cells.items()):
        was, at = (Area.cell(*position).address() for position in moved_cells[0])
        yield f"Cut and pasted: {was}, now {at}{and_more(moved_cells, 'cell')}."
