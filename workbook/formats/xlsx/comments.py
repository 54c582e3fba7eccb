"""What people put on a sheet beside its cells: notes, threaded comments, text boxes and pictures."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .addresses import parse_area
from .cell_xml import unescaped
from .package import Package, open_package
from .xml import Element, children, plain_text


class SheetComment(NamedTuple):
    sheet: str
    row: int  # 0 for one that floats over the sheet
    what: str  # such as "comment on D12"
    text: str


def read_comments(path: Path, max_bytes: int) -> list[SheetComment]:
    with open_package(path, max_bytes) as package:
        return [each for title, (_, _, part) in package.sheets().items() for each in _of_sheet(package, title, part)]


def _of_sheet(package: Package, title: str, part: str) -> Iterator[SheetComment]:
    def elements(kind: str, path: str) -> list[Element]:
        parts = (name for found, name in package.relations(part).values() if found == kind)
        return [each for name in parts for each in package.xml(name).iterfind(f".//{{*}}{path}")]

    threads = [
        (each.get("ref", ""), each.findtext("{*}text", "")) for each in elements("threadedComment", "threadedComment")
    ]
    # Excel repeats each thread as a note, for older versions of itself.
    threaded = {cell for cell, _ in threads}
    notes = [
        (each.get("ref", ""), "".join(map(plain_text, children(each, "text"))))
        for each in elements("comments", "comment")
        if each.get("ref") not in threaded
    ]
    for cell, text in threads + notes:
        area = parse_area(cell, title)
        yield SheetComment(title, area.top if area else 0, f"comment on {cell}", unescaped(text))
    for box in elements("drawing", "txBody"):
        lines = ("".join(run.text or "" for run in line.iterfind(".//{*}t")) for line in children(box, "p"))
        yield SheetComment(title, 0, "text box", " ".join(lines))
    for _ in elements("drawing", "pic"):
        yield SheetComment(title, 0, "picture", "open their file to see it")
