from datetime import date

import openpyxl
import pytest

from tests.inventory.saving import TABLE_FORMATS, one_job, problems, save, values, write
from workbook.errors import WorkbookError
from workbook.inventory.read import read_inventory
from workbook.inventory.records import Provenance

each_table = pytest.mark.parametrize("form", TABLE_FORMATS)
TWO_JOBS = [{"name": "A", "nodes": 2, "read_rate": 3}, {"name": "B", "nodes": 4, "read_rate": 0.5}]
HEADER, A, B = ["name", "nodes", "read_rate"], ["A", "2", "3 GB/s"], ["B", "4", "500 MB/s"]
LAYOUTS = {
    "titles": [["Jobs, nodes; and rates"], ["Name", "Autumn plan"], [], HEADER, A, B],
    "blank rows and columns": [["", row[0], "", *row[1:], ""] for row in (HEADER, [""] * 3, A, [""] * 3, B)],
    "repeated headings": [HEADER, A, HEADER, B],
    "total": [HEADER, A, B, ["Total", "6", "3.5 GB/s"]],
    "footnote": [HEADER, A, B, [], ["Source: the scheduler"]],
    "comment": [HEADER, A, ["# checked in May"], B],
    "row of units": [HEADER, ["", "count", "MB/s"], ["A", "2", "3000"], ["B", "4", "500"]],
    "fields down the side": [list(column) for column in zip(HEADER, A, B, strict=True)],
    "a block about the file": [
        ["Name", "Owner", "Collected"],
        ["Autumn", "ML", "2026-10-29"],
        [],
        [*HEADER, "gpus"],
        A,
        B,
    ],
    "labels": [["Job", "Nodes", "Read rate"], A, B],
}


@each_table
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(tmp_path, form, layout):
    inventory = read_inventory(save(tmp_path, LAYOUTS[layout], form))
    assert values(inventory) == TWO_JOBS
    assert not inventory.warnings
    assert bool(inventory.notes) == (layout in ("total", "footnote", "comment"))


@each_table
@pytest.mark.parametrize(
    "heading", ["Read rate (MB/s)", "read_rate [MB/s]", "Read rate, MB/s", "Read rate in MB/s", "read_rate_MB_per_s"]
)
def test_a_unit_in_the_heading(tmp_path, form, heading):
    rows = [["name", "nodes", heading], ["A", "2", "3 GB/s"], ["B", "4", "500"]]
    assert values(read_inventory(save(tmp_path, rows, form))) == TWO_JOBS


@each_table
def test_provenance_columns_cover_the_row_or_one_value(tmp_path, form):
    row = {"status": "Quoted", "owner": "ML", "collected": "2026-10-29", "window": "7 d", "boundary": "mount"}
    rows = one_job(nodes="2", gpus="8", **row, source="wiki", **{"gpus.owner": "Ops", "GPUs status": "policy"})
    (job,) = read_inventory(save(tmp_path, rows, form)).tables["jobs"]
    assert job["nodes"].provenance == Provenance("quoted", "ML", date(2026, 10, 29), "7 d", "mount", "wiki")
    assert job["gpus"].provenance == Provenance("policy", "Ops", date(2026, 10, 29), "7 d", "mount", "wiki")


@each_table
def test_a_column_unlike_any_field_is_ignored_with_a_note(tmp_path, form):
    inventory = read_inventory(save(tmp_path, one_job(nodes="2", Ticket="T-1", **{"# hit rat": "1"}), form))
    assert values(inventory) == [{"name": "A", "nodes": 2}]
    assert [note.message for note in inventory.notes] == ['the column "Ticket" is no field, and is ignored']


@pytest.mark.parametrize(
    ("heading", "says"),
    [("Interval", "checkpoint_interval"), ("Peak read rate", "read_rate"), ("Hit rate (cold)", "not a unit")],
)
def test_a_column_like_a_field_is_refused(tmp_path, heading, says):
    (problem,) = problems(save(tmp_path, one_job(nodes="2", **{heading: "1"}), "csv"))
    assert says in str(problem)


@each_table
def test_yaml_names_a_table_beside_it(tmp_path, form):
    table = save(tmp_path, [HEADER, A, B], form)
    plan = write(tmp_path, f"provenance: {{owner: ML}}\njobs: {table.name}\nrecovery: [{{name: r, jobs: [a]}}]")
    inventory = read_inventory(plan)
    assert values(inventory) == TWO_JOBS
    assert inventory.tables["jobs"][0]["nodes"].provenance.owner == "ML"
    assert inventory.sources == (str(plan), str(table))


def test_problems_of_both_files_are_told_at_once(tmp_path):
    table = save(tmp_path, one_job(read_rate="3"), "csv")
    plan = write(tmp_path, "jobs: jobs.csv\ndata: gone.csv\nsite: {uplinks: 0}")
    assert [(p.file, p.place) for p in problems(plan)] == [
        (str(table), "line 2"),
        (str(plan), "line 2"),
        (str(plan), "line 3"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\nname;nodes;read_rate\nA;2;3 GB/s\nB;4;0,5 GB/s",
        "| name | nodes | read_rate |\n| --- | --- | --- |\n| A | 2 | 3 GB/s |\n| B | 4 | 0.5 GB/s |",
        'name , nodes , read_rate\n"A" , 2 , "3 GB/s" \n"B" , 4 , "0,5 GB/s"\n',
        "name,nodes,read_rate\nA,2,3 GB/s,\nB,4,0.5 GB/s,\n",
    ],
)
def test_other_dialects(tmp_path, text):
    assert values(read_inventory(write(tmp_path, text, "jobs.csv"))) == TWO_JOBS


@pytest.mark.parametrize(
    ("text", "place", "says"),
    [
        ("name,read_rate (GB/s),nodes\nA,1,2,8\n", "line 2", "4 cells, but there are 3"),
        ("name,read_rate (GB/s),nodes\nA,1,2,\nB,1,\n", "line 2", "4 cells, but there are 3"),
        ("name,read_rate (GB/s),nodes\nA,1,2,\nB,1,5,\n", "line 2", "4 cells, but there are 3"),
        ('name,notes\nA,"two\nlines"\nB,"open\nC,x\n', "line 4", "quote"),
        ("name;read_rate\nA;1.200 MB/s\n", "line 2", "1200 or 1.2"),
        ("name,nodes\nA,1\n,2\n", "line 3", "no name"),
        ("a,b\n1,2\n", "line 1", "column called name"),
        ("", "line 1", "empty"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(tmp_path, text, place, says):
    problem = problems(write(tmp_path, text, "jobs.csv"))[0]
    assert problem.place == place
    assert says in problem.message


def test_a_file_cut_short_gets_a_warning(tmp_path):
    (warning,) = read_inventory(write(tmp_path, "name,open_rate,gpus\nA,1,8\nB,1", "jobs.csv")).warnings
    assert "only 2 of 3 cells" in warning.message


def test_mixed_encodings_get_a_note(tmp_path):
    path = tmp_path / "jobs.csv"
    path.write_bytes("name\nÉ\n".encode() + "é\n".encode("cp1252"))
    assert "not UTF-8" in read_inventory(path).notes[0].message


def test_a_title_among_the_rows_gets_a_warning(tmp_path):
    (warning,) = read_inventory(save(tmp_path, [HEADER, ["Training jobs"], A, B], "csv")).warnings
    assert (warning.place, warning.field) == ("line 2", "jobs.Training jobs.name")
    assert warning.mend.endswith("start a title or a remark with #")


def test_a_very_long_table_is_refused_rather_than_cut(tmp_path):
    path = write(tmp_path, "name,nodes\nA,1\n" + "# remark\n" * 13_000 + "B,1\n", "jobs.csv")
    assert "more rows than the limit" in problems(path)[0].message


@pytest.mark.parametrize(
    ("rows", "says"),
    [([A, HEADER, B], "above the headings"), ([HEADER, A, ["Total (all jobs)", "2", "3 GB/s"]], "may be a sum")],
)
def test_a_row_that_may_be_miscounted_gets_a_warning(tmp_path, rows, says):
    (warning,) = read_inventory(save(tmp_path, rows, "csv")).warnings
    assert says in warning.message


@pytest.mark.parametrize(
    "heading", ["open_rate/m", "open_rate_per_min", "Open rate (per minute)", "Open rate \uff08/min\uff09"]
)
def test_a_heading_that_says_per(tmp_path, heading):
    assert values(read_inventory(save(tmp_path, one_job(**{heading: "120"}), "csv")))[0]["open_rate"] == 2


def read_csv(folder, text):
    (folder / "jobs.csv").write_text(text, encoding="utf-8")
    return read_inventory(folder / "jobs.csv")


def test_a_hash_may_mean_number_of_and_never_drops_a_count_unasked(tmp_path):
    inventory = read_csv(tmp_path, "#,name,# of instances,## nodes,#hit_rate,read_rate\n1,a,4,16,75%,2 GB/s\n")
    assert set(inventory.tables["jobs"][0]) == {"name", "instances", "read_rate"}
    assert inventory.warnings + inventory.notes == ()
    with pytest.raises(WorkbookError, match="may mean the number of instances"):
        read_csv(tmp_path, "name,# instances,read_rate\na,4,2 GB/s\n")


def test_an_unknown_column_with_a_unit_is_a_warning(tmp_path):
    inventory = read_csv(tmp_path, "name,read_rate,Ckpt (TB),Every,Ticket\na,2 GB/s,3,15 min,4711\n")
    assert ["Ckpt" in str(inventory.warnings[0]), "Every" in str(inventory.warnings[1])] == [True, True]
    assert ["Ticket" in str(note) for note in inventory.notes] == [True]


def test_a_sheet_of_values_under_another_name_is_a_warning(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Jobs"
    for sheet, rows in ((book.active, [HEADER, A]), (book.create_sheet("Corpora"), [["name", "size"], ["x", "9 TB"]])):
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "plan.xlsx")
    (warning,) = read_inventory(tmp_path / "plan.xlsx").warnings
    assert "a table of data" in warning.message and "Call it Data" in warning.mend


def test_one_field_down_the_side(tmp_path):
    (path := tmp_path / "side.csv").write_text("name,training,evaluation\nread_rate (GB/s),10,2\n")
    jobs = read_inventory(path).tables["jobs"]
    assert [(job["name"].value, job["read_rate"].value) for job in jobs] == [("training", 10), ("evaluation", 2)]
