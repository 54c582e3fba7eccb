"""Harmless edits and input changes, made in LibreOffice: each kind, and seeded sequences of them."""

import copy
import io
import random
import re
import zipfile
from datetime import date

import openpyxl
import pytest

from tests.support.examples import built
from tests.support.reviewing import SHEETS, Reviewer, assert_figures, audited, plan
from tests.support.xml_edit import edited
from workbook.inventory.records import Inventory

ODD_TITLES = ["It's work", "A1", "R2C3", "2027", "été & <hiver>", 'a "b"', "x!y", "学习", "a,b (c)", "TRUE"]


def insert_anywhere(reviewer, dice, sheets=None):
    for sheet in sheets or dice.sample(list(reviewer.sheets), 4):
        layout = reviewer.sheets[sheet]
        for axis in ("lines", "columns"):
            reviewer.insert(sheet, axis, dice.randint(1, len(getattr(layout, axis)) + 1))


def insert_on_every_sheet(reviewer, dice):
    insert_anywhere(reviewer, dice, list(reviewer.sheets))


def insert_above_titles(reviewer, dice):
    for sheet in reviewer.sheets:
        reviewer.insert(sheet, "lines", 1)
        reviewer.insert(sheet, "columns", 1)


def insert_at_edges(reviewer, dice):
    """Before the end, before the first row, and among the headings."""
    for sheet, layout in reviewer.sheets.items():
        if "key" in layout.lines and "end" in layout.lines:
            for line in (layout.end, layout.end - 1, layout.line("key") + 1, layout.line("key"), layout.line("unit")):
                reviewer.insert(sheet, "lines", line)


def delete_spare_rows(reviewer, dice):
    for sheet in ("jobs", "data", "provenance"):
        reviewer.delete(sheet, "lines", reviewer.sheets[sheet].end - dice.choice((3, 5)), 3)


def rename_sheets(reviewer, dice):
    for sheet, title in zip(["jobs", *dice.sample(list(reviewer.sheets), 9)], dice.sample(ODD_TITLES, 10), strict=True):
        reviewer.rename_sheet(sheet, title)


def move_sheets(reviewer, dice):
    for layout in dice.sample(list(reviewer.sheets.values()), 5):
        reviewer.do("move_sheet", layout.title, dice.randint(1, len(reviewer.sheets)))


def copy_sheets(reviewer, dice):
    for number, sheet in enumerate(["jobs", *dice.sample(list(reviewer.sheets), 2)]):
        reviewer.do("copy_sheet", reviewer.sheets[sheet].title, f"Copy {number}")
        reviewer.do("move_sheet", f"Copy {number}", 1)


def add_sheet(reviewer, dice):
    reviewer.do("add_sheet", "Mine", 1)
    reviewer.do("set_formula", "Mine!A1", "=read_required*2")
    reviewer.do("set_name", "my_total", "Mine!$A$1")


def add_notes(reviewer, dice):
    """In a column of their own, beside a sheet's cells and under them."""
    for sheet in dict.fromkeys([*SHEETS.values(), "site", "provenance", *dice.sample(list(reviewer.sheets), 4)]):
        layout = reviewer.sheets[sheet]
        reviewer.insert(sheet, "columns", column := dice.randint(6, len(layout.columns) + 6))
        layout.columns += [None] * (column - len(layout.columns))
        lines = layout.rows or [len(layout.lines) - 1]
        reviewer.do("set_value", layout.cell(layout.line("label") if layout.rows else 6, column), "Notes")
        reviewer.do("set_value", layout.cell(dice.choice(lines), column), dice.choice((42, "ask Ops", "name")))
        reviewer.do("set_value", layout.cell(len(layout.lines) + 3, column), "Checked")
    jobs = reviewer.sheets["jobs"]
    reviewer.do("set_value", jobs.cell(jobs.end + 2, "name"), "All of these were reviewed")


def add_a_total(reviewer, dice):
    data = reviewer.sheets["data"]
    reviewer.do("set_value", data.cell(data.end + 2, "name"), "Total")
    reviewer.do("set_formula", data.cell(data.end + 2, "size"), "=SUM(data_size)")


def leave_a_space_after_a_name(reviewer, dice):
    reviewer.do("set_value", reviewer.cell("jobs", "delta", "name"), "delta ")


def keep_a_copy_of_a_column(reviewer, dice):
    jobs = reviewer.sheets["jobs"]
    reviewer.insert("jobs", "columns", column := jobs.column("read_window"))
    reviewer.do("copy_cells", jobs.cell("words", "read_window", jobs.end), jobs.cell("words", column))


def reformat(reviewer, dice):
    jobs = reviewer.sheets["jobs"]
    cell = jobs.cell(jobs.rows[0], "read_bytes")
    reviewer.edits += [("highlight", cell), ("comment", cell, "Sure?"), ("number_format", cell, '0.000" TB"')]
    reviewer.do("column_width", cell, 60)
    reviewer.do("hide_columns", jobs.cell(1, "queue_depth"))


def sort_tables(reviewer, dice):
    for sheet in ("jobs", "data", "provenance"):
        reviewer.sort(sheet, dice)


def change_values(reviewer, dice):
    reviewer.type("jobs", "delta", "hit_rate", dice.choice((0.0, 0.6, 1.0)))
    reviewer.type("jobs", "delta", "instances", 2.0)
    reviewer.type("site", "", "network_margin", 0.4)
    reviewer.type("site", "", "service_margin", None)
    reviewer.type("shared", "", "protection", "3x")
    reviewer.type("recovery", "rack", "rto", 700.0)


def type_constant_formulas(reviewer, dice):
    reviewer.type("jobs", "delta", "read_bytes", 2.4, formula="=1.2*2")
    reviewer.type("site", "", "network_efficiency", 0.8, formula="=ROUND(4/5,2)")


def add_rows(reviewer, dice):
    reviewer.add("jobs", reviewer.sheets["jobs"].spare[dice.randint(0, 3)], "spare*", write_rate=7.0)
    reviewer.insert("data", "lines", line := dice.choice(reviewer.sheets["data"].rows))
    reviewer.add("data", line, "007", size=55.0, tier="archive")


def insert_a_job(reviewer, dice):
    reviewer.insert("jobs", "lines", line := dice.choice(reviewer.sheets["jobs"].rows))
    reviewer.add("jobs", line, "name", read_rate=11.0, nodes=2.0)
    reviewer.mark("overlaps", "day", "name")
    reviewer.changes.pop()  # a new job's marks come with it


def add_overlap_and_scenario(reviewer, dice):
    for table, name, values in (("overlaps", "weekend", {}), ("recovery", "End", {"rto": 50.0, "restore_rate": 99.0})):
        reviewer.add(table, reviewer.sheets[SHEETS[table]].lines.index("third") + 1, name, **values)
    reviewer.mark("overlaps", "weekend", "delta")
    reviewer.mark("overlaps", "weekend", "alpha", "Yes")


def remove_rows(reviewer, dice):
    reviewer.remove("jobs", "beta", clear=dice.random() < 0.5)
    reviewer.remove("data", "logs", clear=dice.random() < 0.5)


def remove_overlap_and_scenario(reviewer, dice):
    reviewer.remove("overlaps", "night", clear=dice.random() < 0.5)
    reviewer.remove("recovery", "site", clear=dice.random() < 0.5)


def rename_rows(reviewer, dice):
    reviewer.rename("jobs", "gamma", dice.choice(("Gamma", "g?", "=g")))
    reviewer.rename("data", "corpus", "corpus v2")


def rename_overlap_and_scenario(reviewer, dice):
    reviewer.rename("overlaps", "night", "late")
    reviewer.rename("recovery", "site", "hall")


def change_marks(reviewer, dice):
    reviewer.mark("overlaps", "day", "eval", dice.choice((None, "no")))
    reviewer.mark("recovery", "rack", "alpha")


def change_provenance(reviewer, dice):
    reviewer.vouch("jobs", "delta", "retained", status="policy", owner="Board")
    reviewer.type("jobs", "alpha", "hit_rate", 0.55)
    reviewer.vouch("jobs", "alpha", "hit_rate", collected=date(2026, 11, 30), source="Ticket 7")


HARMLESS = [
    *(insert_on_every_sheet, insert_above_titles, insert_at_edges, delete_spare_rows, rename_sheets, move_sheets),
    *(copy_sheets, add_sheet, add_notes, keep_a_copy_of_a_column, reformat, sort_tables, add_a_total),
    leave_a_space_after_a_name,
]
CHANGES = [
    *(change_values, type_constant_formulas, add_rows, insert_a_job, add_overlap_and_scenario, remove_rows),
    *(remove_overlap_and_scenario, rename_rows, change_marks, change_provenance, rename_overlap_and_scenario),
]


def start():
    reviewer = Reviewer()
    for sheet in ("schedule", "recovery_inputs"):  # the first spare line, which has the number 3
        reviewer.sheets[sheet].lines[reviewer.sheets[sheet].spare[0] - 1] = "third"
    return reviewer


def sequence(dice):
    reviewer = start()
    # The last change renames the rows that another removes.
    actions = [*dice.sample(HARMLESS, 4), insert_anywhere, *dice.sample(CHANGES[:-1], 4)]
    for action in dice.sample(actions, len(actions)):
        action(reviewer, dice)
    return reviewer


def by_openpyxl(data):
    saved = io.BytesIO()
    openpyxl.load_workbook(io.BytesIO(data)).save(saved)
    return saved.getvalue()


@pytest.mark.parametrize("actions", [HARMLESS + CHANGES[-1:], CHANGES[:-1]], ids=["harmless, and renames", "changes"])
def test_every_kind_of_edit_gives_only_its_input_changes(libreoffice, actions):
    reviewer, dice = start(), random.Random(0)
    for action in actions:
        action(reviewer, dice)
    reviewer.assert_found(audited(libreoffice.save(plan()[1], reviewer.edits)))


@pytest.mark.seeds(1)
def test_a_sequence_gives_only_its_input_changes_and_its_drift(libreoffice, gnumeric, seed):
    """Whichever program saves it next. Each spells odd titles in its own way, and Gnumeric loses any with a quote."""
    reviewer = sequence(random.Random(seed))
    titles = {sheet: "Its work" for sheet, layout in reviewer.sheets.items() if "'" in layout.title}
    titles |= {"jobs": "学习 2", "data": "2028", "site": "B2", "envelopes": "été & <automne>"}
    for sheet, title in titles.items():
        reviewer.rename_sheet(sheet, title)
    saved = libreoffice.save(plan()[1], reviewer.edits)
    reviewer.assert_found(audited(gnumeric.save(saved)))
    homes = (built(reviewer.evaluation).blueprint.quantities[id].home for id in ("site.read_burst", "site.write_burst"))
    reads, writes = (reviewer.sheets[home.sheet].cell(home.line, home.column) for home in homes)
    drift = {
        "pasted-value": ("set_value", reads, 1),
        "formula-changed": ("set_formula", writes, "=read_cold*3"),
        "bad-input": ("set_value", reviewer.cell("jobs", "delta", "checkpoint_size"), "2"),
        "label-changed": ("set_value", reviewer.sheets["jobs"].cell("unit", "checkpoint_size"), "GB"),
    }
    audit = audited(by_openpyxl(edited(saved, *drift.values())))
    reviewer.assert_found(audit, [(code, cell) for code, (_, cell, _) in drift.items()])


def test_the_effect_of_a_change_is_that_of_taking_it_back_alone():
    reviewer, issued = start(), plan()[0].inventory
    reviewer.type("jobs", "gamma", "hit_rate", 0.1)
    reviewer.mark("overlaps", "night", "delta")
    reviewer.add("jobs", reviewer.sheets["jobs"].spare[1], "new", write_rate=7.0)
    reviewer.add("data", reviewer.sheets["data"].spare[0], "007", size=55.0, tier="archive")
    reviewer.edits += [("clear", reviewer.cell("data", "logs", key)) for key in reviewer.row("data", "logs")]
    reviewer.inventory.tables["data"].remove(reviewer.row("data", "logs"))
    audit = audited(edited(plan()[1], *reviewer.edits[1:], ("drop_stored_values",)))
    assert len(audit.input_changes) == 5
    for listed in audit.input_changes:
        section, name, _ = listed.change.address
        tables = copy.deepcopy(reviewer.inventory.tables)
        others = [row for row in tables[section] if row["name"].value != name]
        tables[section] = others + [row for row in issued.tables[section] if row["name"].value == name]
        before = audit.intended.figures | {figure: pair[0] for figure, pair in listed.impact.figures.items()}
        assert before != audit.intended.figures
        assert_figures(before, Inventory(reviewer.inventory.singles, tables))


def with_the_chart_left_behind(saved):
    """Some versions of LibreOffice do this by themselves, once a sheet has been moved."""
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(saved)) as before, zipfile.ZipFile(changed, "w") as after:
        for name in before.namelist():
            part = before.read(name)
            if name.startswith("xl/charts/chart"):
                part = re.sub(rb"(Reads!\$)[CD](\$\d+:\$)[CD]", rb"\1B\2B", part)
            after.writestr(name, part)
    return changed.getvalue()


def test_a_chart_that_libreoffice_leaves_behind_is_a_warning_until_numbers_are_typed_in_its_old_place(libreoffice):
    saved = with_the_chart_left_behind(libreoffice.save(plan()[1], [("unprotect",), ("insert_columns", "Reads", 2)]))
    audit = audited(saved)
    assert (audit.verdict, [finding.code for finding in audit.findings]) == ("clean", ["stale-chart"])
    audit = audited(edited(saved, *(("set_value", f"Reads!B{row}", 45) for row in range(6, 10))))
    assert [finding.code for finding in audit.findings] == ["display-changed"]
