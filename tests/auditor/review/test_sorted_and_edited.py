"""Partial sorts beside other edits, and what a repair may then do."""

import pytest

from tests.support.reviewing import Reviewer, changes, found, inspected, plan
from tests.support.xml_edit import edited
from workbook.auditor.copies.ambiguous_inputs import ambiguous_inputs
from workbook.errors import WorkbookError
from workbook.outputs import write_copies

NAMES = ["delta", "alpha", "gamma", "beta", "eval"]
MARKS = {"overlap_1": "..xxx", "overlap_2": "xx..x", "recovery_1": "x.x.."}


def jobs():
    return Reviewer().sheets["jobs"]


def typed(*edits):
    return inspected(edited(plan()[1], *edits))


def column(key, values):
    return [("set_value", jobs().cell(line, key), value) for line, value in enumerate(values, jobs().rows[0])]


def marks(key, pattern):
    return column(key, ["yes" if sign == "x" else None for sign in pattern])


def rows_sorted_without_marks():
    rows = sorted(plan()[0].inventory.tables["jobs"], key=lambda row: row["name"].value)
    keys = sorted({key for row in rows for key in row})
    return [edit for key in keys for edit in column(key, [row[key].value if key in row else None for row in rows])]


def codes(audit):
    return [finding.code for finding in audit.drift]


def repair(audit, folder):
    write_copies(audit, None, folder / "sound.xlsx", inputs=[], force=False)


@pytest.mark.parametrize(
    "edits",
    [
        lambda: [*column("hit_rate", [0.2, 0.5, 0.75, 0.9]), *column("retained", [2, 3, 4, 9])],
        lambda: [*column("retained", [9]), *column("name", sorted(NAMES))],
        lambda: [*column("name", sorted([*NAMES, "a", "b"])), *column("read_rate", [None] * 4 + [3, 7, 8])],
        lambda: [*column("name", ["alpha", "gamma", "delta"]), *column("retained", [2, 5, 3]), *column("nodes", [4])],
    ],
    ids=[
        "columns sorted and edited",
        "names sorted and a value edited",
        "two added rows",
        "a column went with the names",
    ],
)
def test_a_repair_does_not_guess_which_row_a_change_belongs_to(edits, tmp_path):
    audit = typed(*edits())
    (finding,) = (each for each in audit.drift if each.code == "rows-misaligned")
    assert "in doubt" in finding.unverified
    assert not any(entry.mended for entry in audit.inspection.inputs.entries() if entry.name in NAMES)
    with pytest.raises(WorkbookError, match="Undo the sort"):
        repair(audit, tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "edits",
    [
        rows_sorted_without_marks,
        lambda: [edit for key, pattern in MARKS.items() for edit in marks(key, "." + pattern)],
        lambda: [edit for key, pattern in MARKS.items() for edit in marks(key, pattern[1:] + ".")],
    ],
    ids=["left behind", "shifted down", "shifted up"],
)
def test_marks_out_of_line_are_put_back(edits):
    audit = typed(*edits())
    assert (codes(audit), changes(audit)) == (["rows-misaligned"], [])


def test_two_marks_moved_by_hand_are_input_changes():
    audit = typed(*marks("overlap_2", "x..xx"), *marks("recovery_1", ".xx.."))
    assert (found(audit), len(changes(audit))) == ([], 2)


@pytest.mark.parametrize(
    ("sheet", "unit", "value"),
    [
        ("data", (Reviewer().sheets["data"].line("key") - 1, "size"), ("data", "logs", "size")),
        ("site", ("site_uplinks", "unit"), ("site", "", "uplinks")),
    ],
)
def test_a_repair_does_not_put_a_unit_back_over_converted_values(sheet, unit, value, tmp_path):
    reviewer = Reviewer()
    relabel = ("set_value", reviewer.sheets[sheet].cell(*unit), "GB")
    with pytest.raises(WorkbookError, match='now says "GB" and its values have changed'):
        repair(typed(relabel, ("set_value", reviewer.cell(*value), 18000)), tmp_path)
    elsewhere = typed(relabel, ("set_value", reviewer.cell("data", "logs", "annual_growth"), 0.2))
    assert (codes(elsewhere), list(ambiguous_inputs(elsewhere))) == (["label-changed"], [])
