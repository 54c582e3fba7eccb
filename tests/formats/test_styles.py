from workbook.formats.xlsx.shown_text import shown_text
from workbook.formats.xlsx.styles import cell_format, format_for


def shown(style, values):
    code = (cell_format(style) | format_for(style, values))["num_format"]
    return [shown_text(value, code) for value in values]


def test_a_tiny_rate_does_not_show_as_zero():
    assert shown("figure:RATE", [12.0, 0.00002]) == ["12.00", "2.00E-05"]


def test_a_tiny_share_leaves_its_column_in_percent():
    assert shown("figure:FRACTION", [0.5, 0.00002]) == ["50.0%", "0.0%"]
