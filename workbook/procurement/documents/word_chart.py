"""A chart as Word's own, which readers can edit. XlsxWriter draws it, since Word and Excel share the format."""

import io
import zipfile
from datetime import datetime
from html import escape

import xlsxwriter
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Twips

from ...formats.report.escape import visible
from ...formats.xlsx.writer import packed
from .chart import Chart
from .word_table import TEXT_WIDTH

_COLOURS = ("#1F3864", "#E69F00", "#56B4E9", "#009E73", "#999999", "#CC79A7")
_NO_TICKS = {"major_tick_mark": "none", "minor_tick_mark": "none", "line": {"color": "#BFC5D0"}}
_FONT = {"name": "Arial", "size": 8, "bold": False}


def add_chart(document: Part, chart: Chart, number: int) -> str:
    """Adds the chart and its data to the document's package. Returns the run that shows it."""
    with zipfile.ZipFile(io.BytesIO(_workbook(chart))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    # Word's charts have no print settings, and name the workbook that holds their data.
    xml = parts["xl/charts/chart1.xml"].partition(b"<c:printSettings>")[0]
    xml += b'<c:externalData r:id="rId1"/></c:chartSpace>'
    drawn = Part(PackURI(f"/word/charts/chart{number}.xml"), CONTENT_TYPE.DML_CHART, xml, document.package)
    data = Part(PackURI(f"/word/embeddings/data{number}.xlsx"), CONTENT_TYPE.SML_SHEET, packed(parts), document.package)
    drawn.relate_to(data, RELATIONSHIP_TYPE.PACKAGE)
    link = document.relate_to(drawn, RELATIONSHIP_TYPE.CHART)
    height = Mm(min(200, 32 + 7 * len(chart.categories)))
    return (
        f'<w:r><w:drawing {nsdecls("wp", "a", "c", "r")}><wp:inline><wp:extent cx="{Twips(TEXT_WIDTH)}" cy="{height}"/>'
        f'<wp:docPr id="{number}" name="Chart {number}" descr="{escape(visible(chart.title))}"/><a:graphic>'
        f'<a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/chart"><c:chart r:id="{link}"/>'
        "</a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
    )


def _workbook(chart: Chart) -> bytes:
    saved = io.BytesIO()
    book = xlsxwriter.Workbook(saved, {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False})
    book.set_properties({"created": datetime(1980, 1, 1)})
    sheet, bars = book.add_worksheet("Data"), book.add_chart({"type": "bar", "subtype": "stacked"})
    last, named = len(chart.categories), [name for name in chart.series if name]
    sheet.write_column(1, 0, list(map(visible, chart.categories)))
    for column, (name, values) in enumerate(chart.series.items(), 1):
        sheet.write_column(0, column, [name or "Before", *values])
        bars.add_series(
            {
                "name": ["Data", 0, column],
                "categories": ["Data", 1, 0, last, 0],
                "values": ["Data", 1, column, last, column],
                "fill": {"color": _COLOURS[named.index(name) % len(_COLOURS)]} if name else {"none": True},
                "gap": 50,
            }
        )
    bars.set_title({"name": visible(f"{chart.title} ({chart.unit})"), "name_font": _FONT | {"size": 10, "bold": True}})
    lines = {"visible": True, "line": {"color": "#D9DDE5"}}
    bars.set_x_axis(_NO_TICKS | {"num_font": _FONT, "major_gridlines": lines, "min": 0, "num_format": _digits(chart)})
    bars.set_y_axis(_NO_TICKS | {"num_font": _FONT, "reverse": True, "crossing": "max", "interval_unit": 1})
    bars.set_legend({"position": "bottom", "font": _FONT, "none": len(named) < 2 or "" in chart.series})
    bars.set_chartarea({"border": {"none": True}})
    sheet.insert_chart(0, len(chart.series) + 2, bars)
    book.close()
    return saved.getvalue()


def _digits(chart: Chart) -> str:
    return "#,##0" if any(value >= 1000 for values in chart.series.values() for value in values) else "General"
