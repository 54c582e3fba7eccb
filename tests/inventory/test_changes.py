from workbook.inventory.changes import Change, input_changes, renamed_rows
from workbook.inventory.read import inventory_from_data
from workbook.inventory.records import Address, Inventory, Stated

A = {"name": "A", "read_bytes": "7.2 TB", "read_window": "10 min", "hit_rate": "75%"}
B = {"name": "B", "read_rate": "2 GB/s"}
C = {"name": "C", "write_rate": "1 GB/s"}


def plan(*jobs, **rest):
    return inventory_from_data({"jobs": list(jobs), **rest})


def scheduled(*jobs, together, overlap="day"):
    names = [job["name"] for job in jobs]
    return plan(
        *jobs,
        schedule={"enforced_by": "Slurm", "overlaps": {overlap: together, "any": names}},
        recovery=[{"name": "Restart", "jobs": together, "rto": "15 min"}],
    )


def kinds(old, new):
    return [(change.kind, str(change.address)) for change in input_changes(old, new)]


def test_values_changed_stated_and_dropped():
    new = plan(A | {"hit_rate": "90%", "nodes": 4}, {"name": "B"})
    assert input_changes(plan(A, B), new) == [
        Change("value", Address("jobs", "A", "nodes"), None, 4.0),
        Change("value", Address("jobs", "A", "hit_rate"), 0.75, 0.9),
        Change("value", Address("jobs", "B", "read_rate"), 2.0, None),
    ]


def test_order_spelling_and_the_fifteenth_digit_are_no_change():
    old = scheduled(A, B, together=["A", "B"])
    new = scheduled(B | {"read_rate": "2.000000000000004 GB/s"}, A | {"read_window": "600 s"}, together=["B", "A"])
    assert input_changes(old, new) == []
    assert kinds(plan(B), plan(B | {"read_rate": "2.000000000001 GB/s"})) == [("value", "jobs.B.read_rate")]


def test_provenance_changes_only_where_both_sides_state_the_value():
    new = plan(B | {"nodes": 2}, provenance={"owner": "Platform"})
    changes = input_changes(plan(B), new)
    assert [(change.kind, change.address.name) for change in changes] == [
        ("value", "nodes"),
        ("provenance", "read_rate"),
    ]
    assert (changes[1].before.owner, changes[1].after.owner) == ("", "Platform")


def test_a_renamed_job_is_addressed_by_its_new_name_and_leaves_the_lists_alone():
    old = scheduled(A, B, together=["A"])
    new = scheduled(A | {"name": "Z", "hit_rate": "90%"}, B, together=["Z"])
    assert input_changes(old, new) == [
        Change("renamed", Address("jobs", "Z", "name"), "A", "Z"),
        Change("value", Address("jobs", "Z", "hit_rate"), 0.75, 0.9),
    ]


def test_added_and_removed_jobs_leave_the_lists_alone():
    old, new = scheduled(A, B, together=["A", "B"]), scheduled(A, C, together=["A", "C"])
    assert kinds(old, new) == [("added", "jobs.C.name"), ("removed", "jobs.B.name")]


def test_a_job_that_joins_a_list_is_a_change():
    old, new = scheduled(A, B, together=["A"]), scheduled(A, B, together=["A", "B"])
    assert kinds(old, new) == [("value", "overlaps.day.jobs"), ("value", "recovery.Restart.jobs")]


def test_an_overlap_is_renamed_along_with_its_job():
    old, new = scheduled(A, B, together=["B"]), scheduled(A, B | {"name": "Z"}, together=["Z"], overlap="night")
    assert renamed_rows(old, new) == {"jobs": {"B": "Z"}, "data": {}, "overlaps": {"day": "night"}, "recovery": {}}


def test_half_is_not_most():
    old = plan(B | {"nodes": 2})
    assert renamed_rows(old, plan(B | {"name": "Z", "nodes": 3}))["jobs"] == {}


def test_the_best_match_wins_and_ties_go_by_position():
    near, nearer = A | {"name": "X", "hit_rate": "1%"}, A | {"name": "Y", "nodes": 1}
    assert renamed_rows(plan(A), plan(near, nearer))["jobs"] == {"A": "Y"}
    old, new = plan(B, B | {"name": "B2"}), plan(C, B | {"name": "Z"})
    assert renamed_rows(old, new)["jobs"] == {"B2": "Z"}


def test_thousands_of_rows_renamed_edited_and_reversed():
    def many(prefix, nodes, order):
        values = ({"name": f"{prefix}{n}", "read_rate": n / 7, "gpus": 8.0, "nodes": nodes} for n in order)
        rows = [{name: Stated(value) for name, value in row.items()} for row in values]
        return Inventory(tables={**Inventory().tables, "jobs": rows})

    renames = renamed_rows(many("old", 1.0, range(5000)), many("new", 2.0, reversed(range(5000))))
    assert renames["jobs"] == {f"old{n}": f"new{n}" for n in range(5000)}
