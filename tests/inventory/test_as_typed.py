"""Each way of typing an inventory, in each format."""

from datetime import date
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.inventory.saving import FORMATS, TEXT_FORMATS, as_text, one_job, problems, save, values
from workbook.errors import WorkbookError
from workbook.inventory.read import read_inventory

CASES = Path(__file__).parents[1] / "cases" / "as-typed"
SAVES = {"checkpoint_size": "2 TB", "checkpoint_interval": "900 s", "checkpoint_pause": "120 s", "retained": "3"}
READS = {"read_bytes": "1.2 TB", "read_window": "120 s"}
each_format = pytest.mark.parametrize("form", FORMATS)


@pytest.mark.parametrize(
    ("file", "owners"),
    [
        ("clean.csv", ["Storage architecture"] * 3),
        ("semicolons.csv", ["Équipe stockage"] * 3),
        ("spellings.csv", ["=Storage | architecture", "@storage", "+ML platform"]),
    ],
)
def test_the_typed_cases_give_the_worked_example(file, owners):
    inventory = read_inventory(CASES / file)
    both = {"read_bytes": 1.2, "read_window": 120, "hit_rate": 0.75, "retained": 3}
    both |= {"checkpoint_interval": 900, "checkpoint_pause": 120, "drain_window": 600}
    assert [{name: value for name, value in job.items() if name != "notes"} for job in values(inventory)] == [
        {"name": "A", "checkpoint_size": 2, **both},
        {"name": "B", "checkpoint_size": 1, **both},
        {"name": "C", "read_rate": 3},
    ]
    stated = {(at.row, p.owner, p.collected) for at, (_, p) in inventory.values() if at.field.traced}
    assert stated == {(job, owner, date(2026, 10, 29)) for job, owner in zip("ABC", owners, strict=True)}
    assert not inventory.warnings


@each_format
def test_loose_names_units_numbers_and_blanks(tmp_path, form):
    rows = [
        [
            "NAME",
            "Read Bytes",
            "read-window",
            "HitRate",
            "Read_Rate",
            "Class",
            "file count",
            "Retained includes inflight",
        ],
        ["no", "1,2 TB", "1h30m", "75 %", "n/a", "Fine Tuning", "1.200.000", "-"],
        ["007", "1 TiB", "00:02:00", "0,5", "—", "TRAINING", "1 200", "N/A"],
        ["1e3", "-", "", "–", "24 Gbit/s", "", "", "TRUE"],
    ]
    assert values(read_inventory(save(tmp_path, rows, form))) == [
        {"name": "no", "read_bytes": 1.2, "read_window": 5400, "hit_rate": 0.75, "class": "fine-tuning"}
        | {"file_count": 1_200_000},
        {"name": "007", "read_bytes": 1.099511627776, "read_window": 120, "hit_rate": 0.5, "class": "training"}
        | {"file_count": 1200},
        {"name": "1e3", "read_rate": 3, "retained_includes_inflight": "yes"},
    ]


@each_format
def test_one_row_settles_anothers_number_and_date(tmp_path, form):
    rows = [["name", "read_rate", "collected"], ["A", "1,200 MB/s", "03/04/2026"], ["B", "2.5 GB/s", "29/10/2026"]]
    inventory = read_inventory(save(tmp_path, rows, form))
    value, provenance = inventory.tables["jobs"][0]["read_rate"]
    assert (value, provenance.collected) == (1.2, date(2026, 4, 3))
    assert [note.message for note in inventory.notes] == ["1,200 is read as 1200, since the file also has 2.5"]


@pytest.mark.parametrize("form", TEXT_FORMATS)
@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\r"), ("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("cp1252", "\r\n")]
)
def test_encodings_and_line_ends(tmp_path, form, line_end, encoding):
    path = tmp_path / f"jobs.{form}"
    path.write_bytes(
        as_text(one_job(read_rate="3 GB/s", notes="Équipe – 5 €"), form).replace("\n", line_end).encode(encoding)
    )
    assert values(read_inventory(path)) == [{"name": "A", "read_rate": 3, "notes": "Équipe – 5 €"}]


@each_format
@pytest.mark.parametrize(
    ("fields", "field", "says"),
    [
        ({**READS, "read_bytes": "1.2"}, "read_bytes", "needs a unit"),
        ({"read_rate": "3 gb/s"}, "read_rate", "bits or bytes"),
        ({**READS, "hit_rate": "75"}, "hit_rate", "75%"),
        ({"read_bytes": "1,200 GB", "read_window": "120 s"}, "read_bytes", "1200 or 1.2"),
        ({**READS, "collected": "03/04/2026"}, "collected", "day first or month first"),
        ({**SAVES, "checkpoint_pause": "1:30"}, "checkpoint_pause", "1m30s or 1h30m"),
        ({**READS, "read_window": "2 TB"}, "read_window", "not a unit for a duration"),
        ({**READS, "hit_rat": "75%"}, "hit_rat", "Did you mean hit_rate?"),
        ({"read_rate": "3 GB/s", "hit_rate": "75%"}, "hit_rate", "count twice"),
        ({**SAVES, "pause_overhead": "2 min"}, "pause_overhead", "not below checkpoint_pause"),
        ({**SAVES, "checkpoint_pause": "15 min"}, "checkpoint_pause", "not below checkpoint_interval"),
        ({**READS, "read_window": "0 s"}, "read_window", "above 0"),
        ({"read_rate": "-3 GB/s"}, "read_rate", "at least 0"),
        ({"read_rate": "NaN"}, "read_rate", "not one data rate"),
        ({"read_rate": ".inf"}, "read_rate", "not one data rate"),
        ({"nodes": "2", "Nodes": "3"}, "odes", "nodes"),
    ],
)
def test_a_refusal_names_file_place_field_and_mend(tmp_path, form, fields, field, says):
    path = save(tmp_path, one_job(**fields), form)
    (problem,) = problems(path)
    assert problem.file == str(path)
    assert problem.place.startswith({"xlsx": "Sheet1!", "json": "jobs[0]"}.get(form, "line "))
    assert problem.field.endswith(field)
    assert problem.mend
    assert says in str(problem)


@each_format
def test_a_job_name_repeated_in_another_case(tmp_path, form):
    (problem,) = problems(save(tmp_path, [["name", "nodes"], ["Big", "1"], ["BIG", "2"]], form))
    assert "used twice" in problem.message
    assert problem.place == {"yaml": "line 4", "json": "jobs[1]", "xlsx": "Sheet1!A3"}.get(form, "line 3")


@each_format
def test_over_5000_jobs_is_one_refusal(tmp_path, form):
    (problem,) = problems(save(tmp_path, [["name", "nodes"], *([f"j{n}", "bad"] for n in range(5001))], form))
    assert "limit of 5,000" in problem.message


@each_format
def test_over_20_mb_is_refused(tmp_path, form):
    path = tmp_path / f"large.{form}"
    with path.open("wb") as file:
        file.truncate(20_000_001)
    assert "over the limit of 20 MB" in problems(path)[0].message


@each_format
@settings(
    max_examples=100,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.tuples(st.integers(0, 10**4), st.integers(0, 3), st.binary(max_size=2)), min_size=1, max_size=3))
def test_a_damaged_file_gives_an_inventory_or_problems(tmp_path, form, edits):
    path = save(tmp_path, one_job(**READS, **SAVES, collected="2026-10-29"), form)
    data = bytearray(path.read_bytes())
    for at, length, replacement in edits:
        data[at % len(data) : at % len(data) + length] = replacement
    path.write_bytes(data)
    try:
        assert read_inventory(path).tables["jobs"]
    except WorkbookError as error:
        assert all(problem.file == str(path) and problem.message for problem in error.problems)
