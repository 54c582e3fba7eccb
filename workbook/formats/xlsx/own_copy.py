"""A workbook that carries a packed copy of itself, as it was written, so that it can be audited with nothing else.

The copy is cell text on a hidden sheet, because only that survives every spreadsheet program.
"""

import base64
import hashlib
import re
from collections.abc import Mapping

from .book import Book, Page
from .writer import packed

_TITLE = "As issued"
_MARKER = "gpu-storage-workbook copy as issued, sha256 "
_ABOUT = "Keep this sheet as it is: `workbook audit` compares the workbook with it. It holds every cell as issued."
_CHUNK = 30_000  # a cell holds 32,767 characters
_PART = re.compile(r"copy (\d+): (\S+)")
_NAME = "xl/worksheets/issued.xml"
_SCHEMAS = "http://schemas.openxmlformats.org"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"


def packed_with_own_copy(parts: Mapping[str, bytes]) -> bytes:
    """The file, from the parts that a `BookWriter` gave."""
    copy = packed({name: part for name, part in parts.items() if not name.startswith(("docProps", "xl/theme"))})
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
