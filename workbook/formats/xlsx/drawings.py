"""What floats over a sheet: shapes, pictures and charts, and the cells that each covers."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from lxml import etree

from .addresses import Area
from .package import Package
from .sheet_xml import numbered_rows
from .xml import TRUE, Element, children

_NOUNS = {"sp": "shape", "grpSp": "shape", "pic": "picture", "graphicFrame": "chart"}
_POINT, _CHARACTER = 12_700, 66_675  # in the file's unit of length
_ROWS, _COLUMNS = 20_000, 1_000  # how far lengths are turned into cells
# A cell is covered once this share of its height, and of its width, is. A number fills only a part of the width.
_OF_HEIGHT, _OF_WIDTH = 0.5, 0.25


class ChartSeries(NamedTuple):
    """`labels` and `values` are references, and empty where the chart holds its own numbers."""

    labels: str
    values: str
    numbers: list[float]  # its own


class Drawn(NamedTuple):
    noun: str
    covers: Area | None  # None if it hides no cell
    text: str  # a shape's text, or a chart's title
    series: list[ChartSeries]


def read_drawings(package: Package, title: str, part: str, settings: Element) -> Iterator[Drawn]:
    """`settings` is the sheet's XML."""
    drawing = dict(package.relations(part).values()).get("drawing")
    if not drawing:
        return
    rows, columns = _row_edges(settings), _column_edges(settings)
    for anchor in package.xml(drawing).iter("{*}twoCellAnchor", "{*}oneCellAnchor", "{*}absoluteAnchor"):
        item = next(anchor.iter(*(f"{{*}}{tag}" for tag in _NOUNS)), None)
        if item is None or any(found.get("hidden") in TRUE for found in children(item, "*/cNvPr")):
            continue
        noun, text, series = _NOUNS[etree.QName(item).localname], _text(item), []
        for link in item.iter("{*}chart"):
            related = (package.relations(drawing).get(str(id)) for id in link.attrib.values())
            for chart in (package.xml(relation.part) for relation in related if relation):
                text, series = "".join(map(_text, children(chart, "chart/title"))), list(_series(chart))
        down, across = _span(anchor, "row", "y", rows, _OF_HEIGHT), _span(anchor, "col", "x", columns, _OF_WIDTH)
        is_outline = noun == "shape" and not text and bool(children(item, "spPr/noFill"))
        covers = Area(title, down[0], across[0], down[-1], across[-1]) if down and across and not is_outline else None
        yield Drawn(noun, covers, text, series)


def _text(item: Element) -> str:
    return " ".join("".join(run.text or "" for run in line.iter("{*}t")) for line in item.iter("{*}p")).strip()


def _series(chart: Element) -> Iterator[ChartSeries]:
    def reference(series: Element, *tags: str) -> str:
        return next((found.text or "" for tag in tags for found in children(series, f"{tag}/*/f")), "")

    for series in chart.iter("{*}ser"):
        own = [float(found.text or 0) for tag in ("val", "yVal") for found in children(series, f"{tag}/numLit/pt/v")]
        yield ChartSeries(reference(series, "cat", "xVal"), reference(series, "val", "yVal"), own)


def _default(settings: Element, name: str, usual: float) -> float:
    return next((float(found.get(name, usual)) for found in children(settings, "sheetFormatPr")), usual)


def _row_edges(settings: Element) -> list[float]:
    usual = _default(settings, "defaultRowHeight", 15)
    heights = [usual * _POINT] * _ROWS
    for number, row in numbered_rows(settings):
        if 0 < number <= _ROWS:
            heights[number - 1] = 0 if row.get("hidden") in TRUE else float(row.get("ht", usual)) * _POINT
    return [0, *accumulate(heights)]


def _column_edges(settings: Element) -> list[float]:
    usual = _default(settings, "defaultColWidth", 9)
    widths = [usual] * _COLUMNS
    for span in children(settings, "cols/col"):
        for number in range(int(span.get("min", "1")), min(int(span.get("max", "0")), _COLUMNS) + 1):
            widths[number - 1] = 0 if span.get("hidden") in TRUE else float(span.get("width", usual))
    return [0, *accumulate(width * _CHARACTER for width in widths)]


def _span(anchor: Element, line: str, axis: str, edges: list[float], share: float) -> list[int]:
    """The rows, or the columns, that are covered."""

    def corner(tag: str) -> float | None:
        if not (numbers := children(anchor, f"{tag}/{line}")):
            return None
        offset = sum(float(found.text or 0) for found in children(anchor, f"{tag}/{line}Off"))
        return edges[min(int(numbers[0].text or 0), len(edges) - 1)] + offset

    start = corner("from") or sum(float(found.get(axis, "0")) for found in children(anchor, "pos"))
    end = corner("to") or start + sum(float(found.get(f"c{axis}", "0")) for found in children(anchor, "ext"))
    touched = range(max(1, bisect_right(edges, start)), min(bisect_right(edges, end) + 1, len(edges)))
    return [n for n in touched if min(end, edges[n]) - max(start, edges[n - 1]) > share * (edges[n] - edges[n - 1])]
