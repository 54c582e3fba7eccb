"""What differs outside the cells: defined names, settings, macros, and what is hidden."""

import hashlib
from collections.abc import Container, Iterator

from ...formats.numbers import counted
from ...formats.xlsx.addresses import GONE, Area, parse_area
from ...formats.xlsx.book import Book, Page, Written
from ...formats.xlsx.references import links_out
from ..align.by_content.alignment import Alignment
from ..books.shapes import AXES, LINE_WORDS, shape_of
from ..books.version import Version
from ..compare.findings import (
    CellChange,
    Edit,
    Fault,
    Finding,
    InputChange,
    Label,
    Position,
    and_more,
    around,
)
from ..compare.meaning import NAME_DEPTH
from ..compare.names import changed_names
from .following import FormulaComparer


def name_edits(alignment: Alignment, formulas: FormulaComparer) -> Iterator[Edit]:
    """A name that nothing uses may be renamed or lost, and one that stands for a number is an input."""
    old, new, sound = alignment.old, alignment.new, formulas.sound_names
    spellings, used = old.name_spellings | new.name_spellings, names_in_use(new, new.pages)
    # A copied sheet has names of its own, which no earlier formula sees.
    own = {key: text for key, text in new.names.definitions.items() if not key[0] or key[0] in alignment.sheets_back}
    found = {key: text for key, text in own.items() if key in sound or key[1] in used}
    fresh = {text for key, text in new.names.definitions.items() if key not in sound}
    expected = dict(sound)
    for key, definition in sound.items():
        now, name = found.get(key, ""), spellings[key[1]]
        if GONE in definition.upper() and (not now or GONE in now.upper()):
            del expected[key]
            if key[1] in used and GONE not in old.names.definitions.get(key, ""):
                message, reason = f"The name {name} lost its cells, which were deleted", "its cells are gone"
                finding = Finding("name-changed", None, message, name, "", definition, now, unverified=reason)
                yield Edit(finding, Fault(names={key: definition}))
        elif not now and key[1] not in used and (definition in fresh or links_out(definition)):
            del expected[key]
    for finding in changed_names(expected, found, formulas.meanings, spellings.__getitem__):
        earlier = Fault(names=dict.fromkeys(finding.fault.names, finding.expected))
        is_shadow = not finding.fault.names.keys() <= sound.keys()
        if _is_number(finding.expected) and _is_number(finding.found) and not is_shadow:
            change = CellChange("value", Label(finding.name), Written(finding.expected), Written(finding.found))
            yield Edit(InputChange(change, None, formula=finding.found), earlier)
            continue
        area = parse_area(finding.found, "") or finding.area
        finding.area = area if area and area.sheet in new.pages else None
        if GONE in finding.expected.upper():
            finding.unverified = "the name stood for cells that are gone"
        yield Edit(finding, earlier)


def names_in_use(version: Version, sheets: Container[str]) -> set[str]:
    """The words in the formulas of these sheets, and in the names that those use."""
    used = set[str]().union(*(run.shape.words for run in version.runs if run.sheet in sheets))
    for _ in range(NAME_DEPTH):
        definitions = [text for (_, name), text in version.names.definitions.items() if name in used]
        used.update(*(shape_of(text, ("", 1, 1), {}).words for text in definitions))
    return used


def _is_number(definition: str) -> bool:
    return definition.lstrip("-").rstrip("%").replace(".", "", 1).isdigit()


def macro_findings(old: Book, new: Book) -> list[Finding]:
    before, after = macros_digest(old), macros_digest(new)
    if before == after:
        return []
    happened = {(True, True): "changed", (False, True): "added", (True, False): "removed"}[bool(before), bool(after)]
    finding = Finding(
        "macros-changed", None, f"Macros were {happened}", expected=before or "none", found=after or "none"
    )
    finding.unverified = "macros are never run"
    return [finding]


def macros_digest(book: Book) -> str:
    """A digest of the workbook's Visual Basic project and macro sheets; empty if it has none."""
    with book.package() as package:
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
    if moved_cells := sorted(alignment.moved_cells.items()):
        was, at = (Area.cell(*position).address() for position in moved_cells[0])
        yield f"Cut and pasted: {was}, now {at}{and_more(moved_cells, 'cell')}."
