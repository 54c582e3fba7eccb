import runpy

from tests.support.examples import ROOT
from workbook.model.fields import ADJUSTABLE, FIELDS
from workbook.model.versions import current_model

MAKER = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))


def test_the_reference_is_current():
    assert MAKER["PAGE"].read_text(encoding="utf-8") == MAKER["reference"](), "run python docs/make_reference.py"


def test_it_covers_every_section_figure_and_check():
    assert set(FIELDS) - {*MAKER["SECTIONS"], *ADJUSTABLE} == {"archive"} and FIELDS["archive"] == FIELDS["nearline"]
    names = [quantity.name for quantity in current_model().quantities.values() if quantity.public] + list(
        current_model().checks
    )
    page = MAKER["reference"]()
    assert [name for name in names if f"| `{name}` |" not in page] == []


def test_every_quantity_is_described():
    described = [each for each in current_model().quantities.values() if each.name != "index"]
    assert [each.id for each in described if not (each.label and each.words)] == []
