"""What people put on a sheet beside its cells: comments, text boxes and pictures."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .comments import read_comments
from .package import Package, open_package
from .xml import children


class SheetComment(NamedTuple):
    sheet: str
    row: int  # 0 for one that floats over the sheet
    what: str  # such as "comment on D12"
    text: str


def read_beside_cells(path: Path, max_bytes: int) -> list[SheetComment]:
    with open_package(path, max_bytes) as package:
        comments, found = read_comments(package), []
        for title, (_, _, part) in package.sheets().items():
            here = (each for each in comments if each.cell.sheet == title)
            found += [SheetComment(title, cell.top, f"comment on {cell.local()}", text) for cell, _, text, _ in here]
            found += _floating(package, title, part)
        return found


def _floating(package: Package, title: str, part: str) -> Iterator[SheetComment]:
    for drawing in (package.xml(name) for kind, name in package.relations(part).values() if kind == "drawing"):
        for box in drawing.iter("{*}txBody"):
            lines = ("".join(run.text or "" for run in line.iter("{*}t")) for line in children(box, "p"))
            yield SheetComment(title, 0, "text box", " ".join(lines))
        yield from (SheetComment(title, 0, "picture", "open their file to see it") for _ in drawing.iter("{*}pic"))
