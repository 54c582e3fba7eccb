"""A reviewer changes the workbook in LibreOffice. Every figure follows, or the summary says that it cannot."""

import pytest

from tests.support.cells import Cells
from tests.support.examples import example_bytes, example_evaluation, random_evaluation, workbook_bytes
from tests.support.generate import random_inventory, spelled
from tests.support.reviewer import Review
from workbook.inventory.read import inventory_from_data
from workbook.inventory.records import marks_in
from workbook.model.fields import FIELDS, SINGLES, TABLES
from workbook.sheets.contents import typed_value

# The example has six jobs, five data rows, two overlaps and two scenarios.
EXAMPLE = "cluster-512"
NEW_JOB = {"nodes": 4, "read_rate": 3, "checkpoint_size": 2, "checkpoint_interval": 1200, "checkpoint_pause": 40}
NEW_JOB |= {"retained": 2, "stat_rate": 700}


def in_both(review, section, row, number=0, /, **values):
    """Put the values in that row of the inventory, and give the edits that type them."""
    row |= {field: spelled(section, field, value) for field, value in values.items()}
    return review.type(section, number, **values)


def added(review, table, number, /, **values):
    rows = review.data["schedule"]["overlaps"] if table == "overlaps" else review.data[table]
    rows.append({})
    return in_both(review, table, rows[-1], number, **values)


def overlap(review, number):
    return review.data["schedule"]["overlaps"][number - 1]


def change_inputs(review):
    data, jobs = review.data, review.data["jobs"]
    data["recovery"][0].pop("starts_after")
    return [
        *in_both(review, "jobs", jobs[0], 1, checkpoint_mode="sync", checkpoint_pause=90, milestone_tier="nearline"),
        *in_both(review, "jobs", jobs[2], 3, checkpoint_mode="tiered", hit_rate=0.9, instances=2, expansion=None),
        *in_both(review, "jobs", jobs[4], 5, read_from="shared"),
        *in_both(review, "data", data["data"][4], 5, tier="nearline"),
        *in_both(review, "shared", data["tiers"]["shared"], protection="3x", price_basis="raw"),
        *in_both(review, "nearline", data["tiers"]["nearline"], protection="10+6"),
        *in_both(review, "site", data["site"], write_service=12, network_efficiency=None, node_nvme=None),
        *review.type("recovery", 1, loader_preparation_after=None),
        *in_both(review, "recovery", data["recovery"][0], 1, validation_after="selection"),
        *in_both(review, "recovery", data["recovery"][1], 2, scope="full", restore_from="nearline"),
    ]


def change_marks(review):
    overlap(review, 1)["jobs"] = ["pretrain-405b", "adapters", "multimodal-8b"]
    overlap(review, 2)["jobs"] += ["ingest"]
    review.data["recovery"][0]["jobs"] = ["pretrain-405b", "adapters"]
    del review.data["recovery"][1]["jobs"]
    return [
        *review.mark("overlaps", 1, 2, "no"),
        *review.mark("overlaps", 1, 3, "Yes"),
        *review.mark("overlaps", 2, 6),
        *review.mark("recovery", 1, 2, None),
        *review.mark("recovery", 1, 4),
        *review.type("recovery", 2, jobs="all"),
    ]


def stop_enforcing_the_schedule(review):
    return in_both(review, "schedule", review.data["schedule"], enforced_by=None)


def use_spare_rows_and_slots(review):
    edits = [
        *added(review, "jobs", 7, name="next", **NEW_JOB),
        *added(review, "jobs", review.size("jobs"), name="last spare", **NEW_JOB),
        *added(review, "data", 9, name="after a gap", size=70, annual_growth=0.5),
        *added(review, "overlaps", 4, name="holidays"),
        *added(review, "recovery", 3, name="Site lost", rto=400, restore_rate=30, detection=50),
    ]
    overlap(review, 3)["jobs"] = review.data["recovery"][2]["jobs"] = ["multimodal-8b", "next"]
    marks = [(table, slot, job) for table, slot in (("overlaps", 4), ("recovery", 3)) for job in (3, 7)]
    return edits + [edit for mark in marks for edit in review.mark(*mark)]


def insert_rows_first_in_the_middle_and_last(review):
    edits = []
    for table, values in (("jobs", NEW_JOB), ("data", {"size": 11})):
        for number in (review.size(table) + 1, 3, 1):
            edits += review.insert(table, number) + added(review, table, number, name=f"at {number}", **values)
    return edits


def delete_rows_first_and_in_the_middle(review):
    data = review.data
    del data["jobs"][3], data["jobs"][0], data["data"][2], data["data"][0]
    for row in (*data["schedule"]["overlaps"], *data["recovery"]):
        row["jobs"] = [name for name in row["jobs"] if name not in ("pretrain-405b", "adapters")]
    return review.delete("jobs", 4) + review.delete("jobs", 1) + review.delete("data", 3) + review.delete("data", 1)


def delete_an_overlap_and_a_scenario(review):
    del review.data["schedule"]["overlaps"][0], review.data["recovery"][0]
    unmarked = [edit for job in range(1, 7) for edit in review.mark("overlaps", 1, job, None)]
    return unmarked + review.delete("overlaps", 1) + review.delete("recovery", 1)


def sort_the_jobs(review):
    return review.sort_jobs("name")


@pytest.mark.parametrize(
    "change",
    [
        change_inputs,
        use_spare_rows_and_slots,
        change_marks,
        stop_enforcing_the_schedule,
        insert_rows_first_in_the_middle_and_last,
        delete_rows_first_and_in_the_middle,
        delete_an_overlap_and_a_scenario,
        sort_the_jobs,
    ],
)
def test_the_workbook_agrees_with_a_fresh_build_of_the_same_change(libreoffice, change):
    review = Review(example_evaluation(EXAMPLE))
    saved = libreoffice.save(example_bytes(EXAMPLE), change(review))
    review.assert_like_a_fresh_build(saved, review.data)


@pytest.mark.seeds(1)
def test_one_random_inventory_typed_over_another(libreoffice, seed):
    built, wanted = random_evaluation(seed), random_inventory(seed + 1001)
    review = Review(built)
    wanted["recovery"] = wanted.get("recovery", [])[: review.size("recovery")]
    schedule = wanted.setdefault("schedule", {})
    schedule["overlaps"] = schedule.get("overlaps", [])[: review.size("overlaps")]
    inventory, edits = inventory_from_data(wanted), []
    for section in SINGLES:
        fields = [field for field in FIELDS[section] if field != "as_of"]
        edits += review.type(section, **{field: typed_value(inventory.singles[section], field) for field in fields})
    for table in TABLES:
        fields = [field for field in FIELDS[table] if (table, field) != ("overlaps", "jobs")]
        for number in range(1, max(len(each.tables[table]) for each in (inventory, built.inventory)) + 1):
            row = next(iter(inventory.tables[table][number - 1 :]), {})
            edits += review.type(table, number, **{field: typed_value(row, field) for field in fields})
            if table in ("overlaps", "recovery"):
                marks = marks_in(row["jobs"].value if "jobs" in row else None)
                for job, name in enumerate([*inventory.names("jobs"), *[None] * 6], 1):
                    edits += review.mark(table, number, job, marks.get(name))
    review.assert_like_a_fresh_build(libreoffice.save(workbook_bytes(built), edits), wanted)


def summary_text(cells):
    return [value for (sheet, _), value in cells.values.items() if sheet == "Summary" and isinstance(value, str)]


UNCOUNTED = {
    "numbers past the job table's end marker": lambda review: review.type(
        "jobs", review.size("jobs") + 2, name="too low", read_rate=5
    ),
    "job rows that the ledgers do not reach": lambda review: (
        review.insert("jobs", 1, 30) + review.type("jobs", 1, name="first", read_rate=5)
    ),
    "values in a job row with no name": lambda review: review.type("jobs", 2, name=None),
    "job numbers that are text": lambda review: review.type("jobs", 4, instances="8"),
    "scenario rows that the ledgers do not reach": lambda review: (
        review.insert("recovery", 2) + review.type("recovery", 2, name="No number", rto=60)
    ),
    "an input table has lost its heading": lambda review: review.delete("jobs", 0),
    "numbers typed on the job table's end marker": lambda review: review.type(
        "jobs", review.size("jobs") + 1, name="one more", read_rate=5
    ),
    "an input or its column shows an error": lambda review: [
        ("set_formula", review.area("jobs", "nodes", 1).address(), "=1/0")
    ],
    "jobs marked for an overlap that has no name": lambda review: review.delete("overlaps", 1),
}


@pytest.mark.parametrize("message", UNCOUNTED)
def test_what_does_not_reach_the_ledgers_fails_a_check_on_the_summary(libreoffice, message):
    review = Review(example_evaluation(EXAMPLE))
    cells = Cells(libreoffice.save(example_bytes(EXAMPLE), UNCOUNTED[message](review)))
    assert review.check(cells, "ledgers_cover_jobs") == "fail"
    assert any(text.startswith(message) for text in summary_text(cells))
    assert "Every input reaches the ledgers" in set(summary_text(cells)) - set(
        summary_text(Cells(example_bytes(EXAMPLE)))
    )
