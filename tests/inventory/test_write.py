import csv
import io
from datetime import date

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from workbook.errors import WorkbookError
from workbook.inventory.read import inventory_from_data, read_inventory
from workbook.inventory.records import STATUSES, Inventory, Provenance, Stated
from workbook.inventory.spelling import spell
from workbook.inventory.starter import examples
from workbook.inventory.write import inventory_bytes
from workbook.model.fields import FIELDS

WHOLE = (".yaml", ".json", ".xlsx")
ALL = (*WHOLE, ".csv", ".tsv")
AWKWARD = [
    *("=1+1", "+1", "-1", "@a", "'=x", "'", "'tis", "a|b", "*?", "<b>", "[red]", "{{ x }}", "<r>x</r>", "_x000D_"),
    *('say "hi"', "a, b; c", "two\nlines", "a\r\nb", "a\tb", "bell\x07", "nul\0.", "a\x85b", "a\u2028b", "日本語😀"),
    *("no", "007", "1e3", "null", "n/a", "'n/a", "-", "~", "#1", "Total", "name", "provenance", "<<", "all", "none"),
    *("unit", "nodes", "gpus", "class", "{=A1}", "#REF!", "http://example.org", "1,200", "a: b", "rows"),
]


def read_back(folder, inventory, suffix):
    path = folder / f"back{suffix}"
    path.write_bytes(inventory_bytes(inventory, suffix))
    return read_inventory(path)


@pytest.mark.parametrize("suffix", WHOLE)
@pytest.mark.parametrize("name", examples())
def test_each_example_comes_back_equal(tmp_path, name, suffix):
    inventory = read_inventory(examples()[name])
    back = read_back(tmp_path, inventory, suffix)
    assert back == inventory
    assert back.warnings + back.notes == ()
    assert inventory_bytes(back, suffix) == (tmp_path / f"back{suffix}").read_bytes()


def awkward_inventory():
    inventory = Inventory()
    for text in AWKWARD:
        nodes = Stated(1.0, Provenance(owner=text))
        inventory.tables["jobs"].append({"name": Stated(text), "notes": Stated(text), "nodes": nodes})
    return inventory


@pytest.mark.parametrize("suffix", ALL)
def test_any_text_comes_back_as_it_was(tmp_path, suffix):
    inventory = awkward_inventory()
    assert read_back(tmp_path, inventory, suffix).tables["jobs"] == inventory.tables["jobs"]


@pytest.mark.parametrize("suffix", ALL)
def test_jobs_with_nothing_but_a_name_come_back(tmp_path, suffix):
    for names in (AWKWARD, ["nodes", "gpus", "class"]):
        inventory = Inventory()
        inventory.tables["jobs"].extend({"name": Stated(name)} for name in names)
        assert read_back(tmp_path, inventory, suffix).names("jobs") == names


@pytest.mark.parametrize("suffix", WHOLE)
def test_lists_of_any_names_come_back(tmp_path, suffix):
    inventory = awkward_inventory()
    inventory.tables["overlaps"].extend({"name": Stated(text), "jobs": Stated((text,))} for text in AWKWARD[:50])
    lists = [(), tuple(AWKWARD), ("no", "007")]
    inventory.tables["recovery"].extend({"name": Stated(f"r{n}"), "jobs": Stated(jobs)} for n, jobs in enumerate(lists))
    assert read_back(tmp_path, inventory, suffix).tables == inventory.tables


def test_no_written_cell_is_a_formula():
    text = inventory_bytes(awkward_inventory(), ".csv").decode("utf-8-sig")
    cells = [cell for row in csv.reader(io.StringIO(text, newline="")) for cell in row]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]
    sheet = openpyxl.load_workbook(io.BytesIO(inventory_bytes(awkward_inventory(), ".xlsx")))["Jobs"]
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}


words = st.sampled_from(["", "ML", "Ops"])
provenances = st.builds(
    Provenance, st.sampled_from(STATUSES), words, st.sampled_from([None, date(2026, 3, 4)]), words, words, words
)
amounts = st.floats(1e-12, 1e12) | st.integers(1, 10**7).map(lambda n: n / 1000)
rows = st.fixed_dictionaries(
    {"hit_rate": st.builds(Stated, st.floats(1e-6, 1), provenances)},
    optional=dict.fromkeys(
        ("read_bytes", "read_window", "write_rate", "expansion", "open_rate", "bytes_per_parameter"),
        st.builds(Stated, amounts, provenances),
    ),
)


@pytest.mark.parametrize("suffix", ALL)
@settings(
    max_examples=25,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(st.lists(rows, min_size=1, max_size=5))
def test_any_number_and_provenance_comes_back_exactly(tmp_path, suffix, jobs):
    inventory = Inventory()
    inventory.tables["jobs"].extend({"name": Stated(f"j{n}"), **job} for n, job in enumerate(jobs))
    assert read_back(tmp_path, inventory, suffix) == inventory


@pytest.mark.parametrize(
    ("name", "value", "text"),
    [
        ("checkpoint_interval", 900.0, "15 min"),
        ("checkpoint_interval", 100.0, "100 s"),
        ("sample_size", 4e-7, "400 kB"),
        ("checkpoint_size", 5292.25 * 2**30 / 10**12, "5292.25 GiB"),
        ("hit_rate", 0.75, "75%"),
        ("parameters", 4.05e11, "405B"),
    ],
)
def test_values_are_written_in_their_natural_unit(name, value, text):
    assert spell(value, FIELDS["jobs"][name]) == text


def test_shared_provenance_is_written_once():
    assert inventory_bytes(read_inventory(examples()["worked"]), ".yaml").count(b"Storage architecture") == 1


def test_a_csv_refuses_what_it_cannot_hold():
    inventory = inventory_from_data({"title": "T", "jobs": [{"name": "A"}], "site": {"uplinks": 2}})
    with pytest.raises(WorkbookError, match="would lose: title, site"):
        inventory_bytes(inventory, ".csv")
