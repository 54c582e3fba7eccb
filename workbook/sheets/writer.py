"""The .xlsx file: live formulas, each with its value stored. The same input gives the same bytes."""

from collections.abc import Callable

from ..formats.xlsx.seal import sealed
from ..formats.xlsx.styles import format_for
from ..formats.xlsx.writer import BookWriter, SheetWriter, packed
from .blueprint import Sheet
from .cell_values import CellValues
from .contents import Strip, strips
from .file_format import BANNER_ROWS, MARKER, PROVENANCE
from .frame import Frame
from .manifest import MANIFEST_TITLE, Manifest

_BANNER = ("title", "about", "marker")


def write_workbook(
    calculation: CellValues, manifest: Manifest, add: Callable[[BookWriter], None] | None = None
) -> bytes:
    book = BookWriter(calculation.inventory.file)
    book.workbook.set_size(2000, 1300)
    book.workbook.set_tab_ratio(85)
    # What needs no stored value comes first, while the engine calculates.
    sheets, manifest_cells = calculation.blueprint.sheets, manifest.cells()
    frames = {key: Frame(book, sheet, calculation) for key, sheet in sheets.items()}
    contents = {
        key: list(strips(calculation.placement, sheet, calculation.inventory, with_names=True))
        for key, sheet in sheets.items()
    }
    for key in sorted(sheets, key=lambda key: key != PROVENANCE):
        frames[key].draw()
        _fill(frames[key].writer, sheets[key], contents.pop(key), calculation)
    for name, target in calculation.blueprint.names.items():
        area = calculation.placement.area(target)
        assert area
        book.workbook.define_name(name, f"={area.address('$')}")
    hidden = book.add_sheet(MANIFEST_TITLE, {})
    hidden.worksheet.hide()
    hidden.worksheet.protect()
    hidden.constants(1, 1, "about", manifest_cells)
    if add:
        add(book)
    return sealed(packed(book.close()))


def _fill(writer: SheetWriter, sheet: Sheet, contents: list[Strip], calculation: CellValues) -> None:
    banner = (sheet.banner or sheet.title, sheet.about, MARKER + sheet.key)
    for row, style, text in zip(range(1, BANNER_ROWS + 1), _BANNER, banner, strict=True):
        writer.constants(row, 1, style, [text])
    for row, column, cell, items in contents:
        style = cell.style
        if cell.role == "formula":
            values = calculation.engine.get(sheet.title, row, column, len(items))
            writer.formulas(row, column, style, items, values, **format_for(style, values))
            continue
        if cell.role != "input":
            writer.constants(row, column, style, items, **format_for(style, items))
            continue
        # Spare rows and unused columns are drawn faintly.
        last = next((number for number in range(len(items), 0, -1) if items[number - 1] is not None), 0)
        used = last and max(last, len(calculation.inventory.tables.get(sheet.table, ())))
        writer.constants(row, column, style, items[:used])
        writer.constants(row + used, column, style.replace("input", "spare"), items[used:])
