"""A workbook that carries a packed copy of itself, as it was written, so that it can be audited with nothing else.

The copy is cell text on a hidden sheet, because only that survives every spreadsheet program. It holds no formula's
result, and no private value. Those stand on a visible sheet, where whoever passes the file on can see and delete them.
"""

import base64
import hashlib
import itertools
import re
from collections.abc import Collection, Mapping

from .addresses import Area, parse_area
from .book import Book, Page
from .writer import packed

ISSUED_VALUES = "Issued prices and notes"  # the visible sheet: a sheet, a cell, a label and a value in each row
_TITLE = "As issued"
_MARKER = "gpu-storage-workbook copy as issued, sha256 "
_ABOUT = "Keep this sheet as it is: `workbook audit` compares the workbook with it. It holds every cell as issued."
_WITHHELD = "(a private value)"
_CELL = re.compile(rb'<c r="(\w+)"( s="\d+")?[^>/]*>(<f.*?</f>)?<v>.*?</v></c>', re.DOTALL)
_STRINGS = "xl/sharedStrings.xml"
_CHUNK = 30_000  # a cell holds 32,767 characters
_PART = re.compile(r"copy (\d+): (\S+)")
_NAME = "xl/worksheets/issued.xml"
_SCHEMAS = "http://schemas.openxmlformats.org"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"


def packed_with_own_copy(parts: Mapping[str, bytes], private: Collection[Area] = ()) -> bytes:
    """The file, from the parts that a `BookWriter` gave. The `private` cells must be listed on the visible sheet."""
    kept = {name: part for name, part in parts.items() if not name.startswith(("docProps", "xl/theme"))}
    copy = packed(_without_values(kept, private))
    text = base64.b64encode(copy).decode()
    chunks = (text[start : start + _CHUNK] for start in range(0, len(text), _CHUNK))
    cells = [_ABOUT, _MARKER + hashlib.sha256(copy).hexdigest()]
    cells += [f"copy {number}: {chunk}" for number, chunk in enumerate(chunks, 1)]
    rows = "".join(
        f'<row r="{row}"><c r="A{row}" t="inlineStr"><is><t>{cell}</t></is></c></row>'
        for row, cell in enumerate(cells, 1)
    )
    number = parts["xl/workbook.xml"].count(b"<sheet ") + 1
    kind = f"{_SCHEMAS}/officeDocument/2006/relationships/worksheet"
    entries = {
        "xl/workbook.xml": ("</sheets>", f'<sheet name="{_TITLE}" sheetId="{number}" state="hidden" r:id="issued"/>'),
        "xl/_rels/workbook.xml.rels": (
            "</Relationships>",
            f'<Relationship Id="issued" Type="{kind}" Target="{_NAME.removeprefix("xl/")}"/>',
        ),
        "[Content_Types].xml": ("</Types>", f'<Override PartName="/{_NAME}" ContentType="{_TYPE}"/>'),
    }
    listed = {name: parts[name].replace(end.encode(), (new + end).encode()) for name, (end, new) in entries.items()}
    sheet = f'<worksheet xmlns="{_SCHEMAS}/spreadsheetml/2006/main"><sheetData>{rows}</sheetData></worksheet>'
    return packed({**parts, **listed, _NAME: sheet.encode()})


def _without_values(parts: Mapping[str, bytes], private: Collection[Area]) -> dict[str, bytes]:
    """The parts without the private cells' values, and without what any formula gave."""
    found, used = dict(parts), set[int]()
    titles = re.findall(r'<sheet name="([^"]*)"', parts["xl/workbook.xml"].decode())
    for number, title in enumerate(titles, 1):
        name = f"xl/worksheets/sheet{number}.xml"
        found[name] = _sheet_without_values(parts[name], {each.local() for each in private if each.sheet == title})
        used.update(map(int, re.findall(rb't="s"><v>(\d+)</v>', found[name])))
    numbers = itertools.count()
    found[_STRINGS] = re.sub(
        rb"(?s)<si>.*?</si>", lambda text: text[0] if next(numbers) in used else b"<si><t/></si>", parts[_STRINGS]
    )
    return found


def _sheet_without_values(xml: bytes, private: Collection[str]) -> bytes:
    def emptied(cell: re.Match[bytes]) -> bytes:
        address, style, formula = cell.groups(b"")
        if formula:
            return b'<c r="%s"%s>%s</c>' % (address, style, formula)
        if address.decode() in private:
            return b'<c r="%s"%s t="inlineStr"><is><t>%s</t></is></c>' % (address, style, _WITHHELD.encode())
        return cell[0]

    return _CELL.sub(emptied, xml)


def set_issued_values_aside(book: Book) -> Page | None:
    """Takes the visible sheet of private values out of the book."""
    page = next((each for each in book.pages if each.title == ISSUED_VALUES), None)
    if page:
        book.pages.remove(page)
    return page


def restore_private_values(copy: Book, issued: Page | None) -> bool:
    """Puts the visible sheet's values back in the copy. False if any of them has been cleared."""
    set_issued_values_aside(copy)
    values = {}
    for row, column, sheet in issued.texts() if issued else ():
        if issued and column == 1 and (cell := parse_area(str(issued.content(row, 2)), sheet)):
            values[cell[:3]] = issued.values[4].get(row)
    for page in copy.pages:
        for row, column in [(row, column) for row, column, text in page.texts() if text == _WITHHELD]:
            if (value := values.get((page.title, row, column))) is None:
                return False
            page.values[column][row] = value
    return True


def own_copy_page(book: Book) -> Page | None:
    def holds_it(page: Page) -> bool:
        values = page.values.get(1, {}).values()
        return any(isinstance(value, str) and value.startswith((_MARKER, "copy 1: UEs")) for value in values)

    return next(filter(holds_it, reversed(book.pages)), None)


def is_only_own_copy(page: Page) -> bool:
    """Whether the sheet holds the copy, and nothing that a person wrote."""
    texts = (page.content(*cell) for cell in page.filled())
    is_ours = (text == _ABOUT or str(text).startswith(_MARKER) or _PART.fullmatch(str(text)) for text in texts)
    return page.title == _TITLE and all(is_ours)


def own_copy_bytes(page: Page) -> bytes | None:
    """The file as it was written. None if the copy does not match its digest."""
    texts = [text for *_, text in page.texts()]
    chunks = sorted((int(found[1]), found[2]) for found in map(_PART.fullmatch, texts) if found)
    try:
        copy = base64.b64decode("".join(chunk for _, chunk in chunks))
    except ValueError:
        return None
    return copy if _MARKER + hashlib.sha256(copy).hexdigest() in texts else None
