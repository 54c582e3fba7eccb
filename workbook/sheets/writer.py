"""The .xlsx file: live formulas, each with its value stored. The same input gives the same bytes."""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from datetime import datetime

import xlsxwriter

from ..formats.xlsx.cell_xml import SharedStrings, SheetData
from ..formats.xlsx.heights import RowHeights
from ..formats.xlsx.seal import sealed
from ..formats.xlsx.styles import BASE, cell_format
from .blueprint import Sheet
from .cell_values import CellValues
from .contents import strips
from .file_format import BANNER_ROWS, MARKER
from .frame import Frame
from .manifest import MANIFEST_TITLE, Manifest

_NO_DATE = (1980, 1, 1, 0, 0, 0)  # the earliest that a zip file can hold
_SHEET_DATA = re.compile(r"<sheetData>.*</sheetData>", re.DOTALL)
_BANNER = ("title", "about", "marker")


def write_workbook(calculation: CellValues, manifest: Manifest) -> bytes:
    sheets = list(calculation.blueprint.sheets.values())
    shell, styles, frames = _shell(calculation)
    strings = SharedStrings()
    numbers = {f"xl/worksheets/sheet{number + 1}.xml": number for number in range(len(sheets) + 1)}

    def cells(number: int) -> str:
        data = SheetData(strings)
        if number < len(sheets):
            _fill(data, frames[number].heights, sheets[number], calculation, styles)
            return data.xml(frames[number].heights)
        data.constants(1, 1, 0, manifest.cells())
        return data.xml(RowHeights({}))

    packed = io.BytesIO()
    with zipfile.ZipFile(shell) as source, zipfile.ZipFile(packed, "w") as archive:
        for name in sorted(source.namelist(), key=lambda name: name == "xl/sharedStrings.xml"):
            content = source.read(name).decode()
            if name in numbers:
                before, after = _SHEET_DATA.split(content)
                content = before + cells(numbers[name]) + after
            elif name == "xl/sharedStrings.xml":
                content = strings.xml()
            entry = zipfile.ZipInfo(name, _NO_DATE)
            entry.create_system = 0  # or it would differ from one operating system to the next
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=3)
    return sealed(packed.getvalue())


def _styles(sheets: Mapping[str, Sheet]) -> Iterator[str]:
    yield from _BANNER
    for sheet in sheets.values():
        for cells in sheet.cells.values():
            for cell in cells.values():
                yield from (cell.style, _when_spare(cell.style))


def _when_spare(style: str) -> str:
    return style.replace("input", "spare")


def _shell(calculation: CellValues) -> tuple[io.BytesIO, dict[str, int], list[Frame]]:
    """The file with no real cells, the number of each style in it, and each sheet's frame."""
    blueprint, shell = calculation.blueprint, io.BytesIO()
    book = xlsxwriter.Workbook(shell, {"in_memory": True, "default_format_properties": BASE})
    book.set_properties({"created": datetime(*_NO_DATE)})
    book.set_size(2000, 1300)
    book.set_tab_ratio(85)
    frames = [Frame(book, sheet, calculation) for sheet in blueprint.sheets.values()]
    for frame in frames:
        frame.draw()
    for name, target in blueprint.names.items():
        area = calculation.placement.area(target)
        assert area
        book.define_name(name, f"={area.address('$')}")
    hidden = book.add_worksheet(MANIFEST_TITLE)
    hidden.hide()
    hidden.protect()
    styles = list(dict.fromkeys(_styles(blueprint.sheets)))
    for row, style in enumerate(styles):  # a cell of each style, to learn the number that the file gives it
        hidden.write_blank(row, 0, None, book.add_format(cell_format(style)))
    hidden.write_string(9_999, 0, MANIFEST_TITLE)  # the dimension must take in the longest manifest
    book.close()
    with zipfile.ZipFile(shell) as archive:
        swatches = archive.read(f"xl/worksheets/sheet{len(frames) + 1}.xml").decode()
    numbers = dict(re.findall(r'<c r="A(\d+)" s="(\d+)"', swatches))
    return shell, {style: int(numbers[str(row)]) for row, style in enumerate(styles, 1)}, frames


def _fill(
    data: SheetData, heights: RowHeights, sheet: Sheet, calculation: CellValues, styles: Mapping[str, int]
) -> None:
    banner = (sheet.banner or sheet.title, sheet.about, MARKER + sheet.key)
    for row, style, text in zip(range(1, BANNER_ROWS + 1), _BANNER, banner, strict=True):
        data.constants(row, 1, styles[style], [text])
    found = strips(calculation.placement, sheet, calculation.inventory, with_names=True)
    for row, column, cell, items in sorted(found, key=lambda strip: strip.column):
        if cell.role == "formula":
            values = calculation.engine.get(sheet.title, row, column, len(items))
            data.formulas(row, column, styles[cell.style], items, values)
            heights.fit(row, column, cell.style, values)
            continue
        heights.fit(row, column, cell.style, items)
        # Spare rows and unused columns are drawn faintly.
        in_use = max(len(calculation.inventory.tables.get(sheet.table, ())), len(items) - items.count(None))
        used = in_use if items.count(None) < len(items) else 0
        data.constants(row, column, styles[cell.style], items[:used])
        data.constants(row + used, column, styles[_when_spare(cell.style)], items[used:])
