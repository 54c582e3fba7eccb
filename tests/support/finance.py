"""The sheets that a finance reviewer adds to the worked example, written by openpyxl."""

import io
import struct
import zlib

import openpyxl
from openpyxl.chart import BarChart, Reference
from openpyxl.drawing.image import Image
from openpyxl.worksheet.table import Table


def _chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


class _RedDot(Image):
    """A picture of one pixel. openpyxl's own class needs Pillow."""

    def __init__(self):
        self.width = self.height = 40
        self.format = "png"

    def _data(self):
        header = _chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 2, 0, 0, 0))
        return b"\x89PNG\r\n\x1a\n" + header + _chunk(b"IDAT", zlib.compress(b"\0\xff\0\0")) + _chunk(b"IEND", b"")


def with_finance_sheets(edition):
    """Budget prices the read throughput in B5. It has a table, a link, a picture and a chart of what A and B read."""
    book = openpyxl.load_workbook(io.BytesIO(edition.data))
    budget = book.create_sheet("Budget")
    for row in (("Price", 100), (), ("Item", "Cost"), ("Cables", 20), ("Total", "=read_required*B1+B4")):
        budget.append(row)
    budget.add_table(Table(displayName="Extras", ref="A3:B4"))
    budget["B6"] = "=SUM(Extras[Cost])"
    budget["A8"], budget["A8"].hyperlink = "Quote", "https://example.org/quote"
    budget.add_image(_RedDot(), "A10")

    def chart():
        made = BarChart()
        for field, add in (("read_bytes", made.add_data), ("name", made.set_categories)):
            first = edition.area("jobs", field, "=", 1)
            add(Reference(book["Jobs"], first.left, first.top, first.left, first.top + 1))
        return made

    budget.add_chart(chart(), "D2")
    book.create_chartsheet("Plot").add_chart(chart())
    book.save(saved := io.BytesIO())
    return saved.getvalue()
