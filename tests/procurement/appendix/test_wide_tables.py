import io

import docx

from workbook.procurement.documents import document_bytes


def tables(columns):
    rows = [
        ["Job", *(f"Heading{n}" for n in range(columns))],
        ["---"] * (columns + 1),
        ["A", *map(str, range(columns))],
    ]
    markdown = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    document = docx.Document(io.BytesIO(document_bytes(markdown, ".docx", title="T", footer="", fingerprint="f")))
    return [[cell.text for cell in table.rows[1].cells] for table in document.tables]


def test_a_table_too_wide_for_its_words_is_split_and_repeats_its_first_column():
    assert tables(10) == [["A", "0", "1", "2", "3", "4"], ["A", "5", "6", "7", "8", "9"]]


def test_a_table_that_fits_stays_whole():
    assert tables(7) == [["A", "0", "1", "2", "3", "4", "5", "6"]]
