import io

import openpyxl
import pytest
from click.testing import CliRunner

from tests.support.cells import Cells
from workbook.cli import main
from workbook.errors import WorkbookError
from workbook.formats.xlsx.addresses import Area
from workbook.formats.xlsx.texts import TitledText
from workbook.formats.xlsx.writer import BookWriter, packed

LIMIT = 32_767


def written(draw):
    book = BookWriter("plan.yaml")
    draw(book.add_sheet("It's #1", {1: 20, 2: 20, 3: 20}))
    return packed(book.close())


def opened(draw):
    return openpyxl.load_workbook(io.BytesIO(written(draw))).active


def test_cells_can_come_in_any_order_and_text_stays_text():
    texts = ["=1+1", "<r>x</r>", " a & b ", "#N/A"]

    def draw(sheet):
        sheet.put(2, 3, 1.5, "label")
        sheet.constants(1, 1, "label", texts)
        sheet.put(1, 2, TitledText("<b>", "more"), "label")

    sheet = opened(draw)
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [(text, "s") for text in texts]
    assert (sheet["C2"].value, sheet["B1"].value, sheet.dimensions) == (1.5, "<b>\nmore", "A1:C4")


def test_a_linked_cell_keeps_its_formula_and_a_grouped_row_its_level():
    def draw(sheet):
        sheet.put(2, 1, "long " * 20, "label", formula='=REPT("long ",20)')
        sheet.link(2, 1, Area.cell(sheet.title, 5, 3))
        sheet.group_row(2, {"level": 1, "hidden": True})
        sheet.set_height(3, 6)

    sheet = opened(draw)
    assert (sheet["A2"].value, sheet["A2"].hyperlink.location) == ('=REPT("long ",20)', "'It''s #1'!C5")
    grouped = sheet.row_dimensions[2]
    assert (grouped.outlineLevel, grouped.hidden, grouped.height > 50) == (1, True, True)
    assert sheet.row_dimensions[3].height == 6


@pytest.mark.parametrize("formula", ["", "=B1"])
@pytest.mark.parametrize("text", ["x" * (LIMIT + 1), "😀" * 16_384, "x" * (LIMIT - 1) + "\x07"], ids=len)
def test_a_text_over_the_limit_is_refused(text, formula):
    with pytest.raises(WorkbookError, match=r"plan.yaml: .* characters in 'It''s #1'!A7. Shorten"):
        written(lambda sheet: sheet.put(7, 1, text, "label", formula))


def test_a_text_at_the_limit_is_kept_whole():
    assert opened(lambda sheet: sheet.put(1, 1, "&" * LIMIT, "label"))["A1"].value == "&" * LIMIT


@pytest.mark.parametrize(("length", "fits"), [(LIMIT, False), (LIMIT - 200, True)])
def test_a_long_name_is_refused_or_builds_a_clean_workbook(tmp_path, monkeypatch, length, fits):
    monkeypatch.chdir(tmp_path)
    # The reason for each figure that this job lacks ends with its name.
    (tmp_path / "plan.yaml").write_text(f"jobs:\n- name: {'n' * length}\n  read_bytes: 1 TB\n")
    result = CliRunner().invoke(main, ["build", "plan.yaml", "-o", "out"])
    if fits:
        values = Cells((tmp_path / "out/plan.xlsx").read_bytes()).values.values()
        assert length < max(len(value) for value in values if isinstance(value, str)) <= LIMIT
        assert CliRunner().invoke(main, ["audit", "out/plan.xlsx"]).exit_code == 0
    else:
        assert (result.exit_code, "Shorten the name" in result.stderr) == (2, True)
        assert not list(tmp_path.glob("out/*"))
