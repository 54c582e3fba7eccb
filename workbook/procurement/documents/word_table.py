"""A Word table whose columns fit what they hold."""

from collections.abc import Sequence
from typing import NamedTuple

TEXT_WIDTH = 9640  # twips between the margins
KEEP_WITH_NEXT = "<w:keepNext/>"
_CHARACTER, _PADDING = 92, 240  # twips: a generous letter of the table's font, and a cell's two margins
_LONGEST_WORD = 22  # a longer one may break
_SHORT_CELL = 22  # a column of such cells gets its room before longer text does
_LONG_CELL = 600  # its row may split: Word cuts off one that may not and is taller than the page
_STRETCH = 2  # beyond this the eye loses its row, so a small table stays narrower than the page
_ALWAYS_TOGETHER = 6  # columns
_KEPT_WHOLE = 14  # rows; a longer table may run over a page, under a repeated header


class WordCell(NamedTuple):
    text: str
    runs: str
    alignment: str


def table(rows: Sequence[Sequence[WordCell]], *, keep_with_next: bool) -> str:
    widths = column_widths(rows)
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    last = len(rows) - 1
    kept = set(range(last)) if last < _KEPT_WHOLE else {0, 1, last - 1}
    if keep_with_next:
        kept.add(last)
    body = "".join(_row(row, widths, header=not place, keep=place in kept) for place, row in enumerate(rows))
    return (
        f'<w:tbl><w:tblPr><w:tblStyle w:val="AppendixTable"/><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        '<w:tblLayout w:type="fixed"/><w:tblLook w:val="0620" w:firstRow="1" w:noHBand="1" w:noVBand="1"/></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{body}</w:tbl>"
    )


def parts_that_fit(rows: Sequence[Sequence[WordCell]]) -> list[Sequence[Sequence[WordCell]]]:
    """A table too wide for its words, as narrower ones that each repeat the first column."""
    if len(rows[0]) <= _ALWAYS_TOGETHER or sum(map(_word_room, zip(*rows, strict=True))) <= TEXT_WIDTH:
        return [rows]
    half = len(rows[0]) // 2 + 1
    return parts_that_fit([row[:half] for row in rows]) + parts_that_fit([[row[0], *row[half:]] for row in rows])


def _row(cells: Sequence[WordCell], widths: Sequence[int], *, header: bool, keep: bool) -> str:
    bottom = '<w:vAlign w:val="bottom"/>' if header else ""
    kept = KEEP_WITH_NEXT if keep else ""
    xml = "".join(
        f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{bottom}</w:tcPr><w:p><w:pPr><w:pStyle w:val="TableText"/>'
        f'{kept}<w:jc w:val="{cell.alignment}"/></w:pPr>{cell.runs}</w:p></w:tc>'
        for cell, width in zip(cells, widths, strict=True)
    )
    whole = "<w:cantSplit/>" if all(len(cell.text) < _LONG_CELL for cell in cells) else ""
    repeated = "<w:tblHeader/>" if header else ""
    return f"<w:tr><w:trPr>{whole}{repeated}</w:trPr>{xml}</w:tr>"


def _room(characters: float) -> float:
    return characters * _CHARACTER + _PADDING


def _word_room(column: Sequence[WordCell]) -> float:
    """The width at which no word of the column breaks."""
    longest = max((len(word) for cell in column for word in cell.text.split()), default=0)
    return _room(min(longest + 1, _LONGEST_WORD))


def column_widths(rows: Sequence[Sequence[WordCell]]) -> list[int]:
    """Each column's twips. Room goes to whole words, then to short cells, then to the rest by length."""
    words, short, full, roomy = [], [], [], []
    for header, *cells in zip(*rows, strict=True):
        line = max((len(line) for cell in cells for line in cell.text.split("\n")), default=0)
        words.append(_word_room([header, *cells]))
        short.append(max(words[-1], _room(line + 1 if line <= _SHORT_CELL else _SHORT_CELL * 0.75)))
        full.append(max(short[-1], _room(min(line, 6 * _SHORT_CELL))))
        roomy.append(max(full[-1], _room(len(header.text) + 1)))
    widths = [0.0] * len(words)
    for wanted in (words, short, full, roomy, [width * _STRETCH for width in roomy]):
        extra = [want - width for want, width in zip(wanted, widths, strict=True)]
        share = min(1.0, (TEXT_WIDTH - sum(widths)) / (sum(extra) or 1))
        widths = [width + more * share for width, more in zip(widths, extra, strict=True)]
    return [int(width) for width in widths]
