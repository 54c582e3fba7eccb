"""A reviewer changes a full workbook in LibreOffice, and every figure follows."""

import pytest

from tests.support.examples import example_evaluation, workbook_bytes
from tests.support.generate import spelled
from tests.support.reviewer import Review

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


def use_spare_rows(review):
    return [
        *added(review, "jobs", 7, name="next", **NEW_JOB),
        *added(review, "jobs", review.size("jobs"), name="last spare", **NEW_JOB),
        *added(review, "data", 9, name="after a gap", size=70, annual_growth=0.5),
    ]


def insert_rows_first_and_in_the_middle(review):
    edits = []
    for table, values in (("jobs", NEW_JOB), ("data", {"size": 11})):
        for number in (3, 1):
            edits += review.insert(table, number) + added(review, table, number, name=f"at {number}", **values)
    return edits


def delete_rows_first_and_in_the_middle(review):
    data = review.data
    del data["jobs"][3], data["jobs"][0], data["data"][2], data["data"][0]
    for row in (*data["schedule"]["overlaps"], *data["recovery"]):
        row["jobs"] = [name for name in row["jobs"] if name not in ("pretrain-405b", "adapters")]
    return review.delete("jobs", 4) + review.delete("jobs", 1) + review.delete("data", 3) + review.delete("data", 1)


def sort_the_jobs(review):
    return review.sort_jobs("name")


@pytest.mark.parametrize(
    "change",
    [
        change_inputs,
        use_spare_rows,
        change_marks,
        insert_rows_first_and_in_the_middle,
        delete_rows_first_and_in_the_middle,
        sort_the_jobs,
    ],
)
def test_the_workbook_agrees_with_a_fresh_build_of_the_same_change(libreoffice, change):
    review = Review(example_evaluation(EXAMPLE))
    saved = libreoffice.save(workbook_bytes(example_evaluation(EXAMPLE), full=True), change(review))
    review.assert_like_a_fresh_build(saved, review.data)
