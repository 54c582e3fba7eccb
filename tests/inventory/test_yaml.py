from datetime import date

import pytest

from tests.inventory.saving import problems, values, write
from workbook.inventory.read import inventory_from_data, read_inventory
from workbook.inventory.records import Provenance


def read(folder, text):
    return read_inventory(write(folder, text))


def test_the_nearest_provenance_wins_part_by_part(tmp_path):
    inventory = read(
        tmp_path,
        """
provenance: {owner: File, collected: 2026-10-29, source: wiki}
jobs:
  provenance: {window: section}
  rows:
    - name: A
      provenance: {owner: Row}
      nodes: 2
      gpus: {value: 8, status: quoted, source: datasheet}
tiers:
  provenance: {boundary: tiers}
  shared: {protection: 8 + 2}
""",
    )
    day = date(2026, 10, 29)
    assert {str(at): stated for at, stated in inventory.values()} == {
        "tiers.shared.protection": ("8+2", Provenance("assumed", "File", day, "", "tiers", "wiki")),
        "jobs.A.name": ("A", Provenance()),
        "jobs.A.nodes": (2, Provenance("assumed", "Row", day, "section", "", "wiki")),
        "jobs.A.gpus": (8, Provenance("quoted", "Row", day, "section", "", "datasheet")),
    }


def test_scalars_are_read_as_typed(tmp_path):
    inventory = read(
        tmp_path, "jobs:\n- {name: no, nodes: 010}\n- {name: 007}\n- {name: 1e3}\n- name: null\n  gpus: '-'\n"
    )
    assert values(inventory) == [{"name": "no", "nodes": 10}, {"name": "007"}, {"name": "1e3"}, {"name": "null"}]


def test_anchors_and_merges(tmp_path):
    inventory = read(
        tmp_path,
        """
defaults: &small {nodes: 1, gpus: 8}
x-reader: &reader {nodes: 2, read_rate: &rate 3 GB/s}
jobs:
  - &a {<<: [*small, *reader], name: A, GPUs: 4}
  - {<<: *a, name: B, write_rate: *rate}
""",
    )
    a = {"name": "A", "nodes": 1, "gpus": 4, "read_rate": 3}
    assert values(inventory) == [a, a | {"name": "B", "write_rate": 3}]


def test_overlaps_and_scenarios_hold_the_jobs_own_spelling(tmp_path):
    inventory = read(
        tmp_path,
        """
jobs: {Big: {nodes: 2}, small: }
schedule:
  overlaps:
    day: [big, SMALL]
    night: {jobs: big, notes: quiet, provenance: {owner: Ops}}
recovery:
  - {name: r, jobs: all, starts_after: {Loader preparation: Allocation}}
""",
    )
    assert values(inventory, "overlaps") == [
        {"name": "day", "jobs": ("Big", "small")},
        {"name": "night", "jobs": ("Big",), "notes": "quiet"},
    ]
    assert inventory.tables["overlaps"][1]["jobs"].provenance.owner == "Ops"
    assert values(inventory, "recovery") == [{"name": "r", "loader_preparation_after": "allocation"}]


def test_every_problem_at_once_in_the_order_of_the_file_and_none_twice(tmp_path):
    text = """provenance: {collected: soon}
jobs:
  - name: A
    checkpoint_size: 1 TB
    checkpoint_interval: 30
    checkpoint_puase: 60 s
    nodes: 1.5
  - name: B
    nodes: 1
tiers: {shared: {free_fraction: 100%}}
schedule: {overlaps: {day: [A, C]}}
"""
    assert [(problem.place, problem.field) for problem in problems(write(tmp_path, text))] == [
        ("line 1", "provenance.collected"),
        ("line 3", "jobs.A.retained"),
        ("line 5", "jobs.A.checkpoint_interval"),
        ("line 6", "jobs.A.checkpoint_puase"),
        ("line 7", "jobs.A.nodes"),
        ("line 10", "tiers.shared.free_fraction"),
        ("line 11", "overlaps.day.jobs"),
    ]


ALIASES = "x-0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(
    f"x-{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
JOB = "jobs: [{name: A}]\n"


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "empty"),
        ("title: x", "no jobs"),
        ("version: 2\nnew_section: 1", "Upgrade"),
        (JOB + JOB, "given twice"),
        (JOB + "---\n" + JOB, "second document"),
        (JOB + "network_margin: 25%", "belongs under site"),
        (JOB + "sight: &s {uplinks: 2}\nsite: *s\nsiet: &t {}", "Did you mean site?"),
        (JOB + "data: [{name: d, size: 1,2 TB}]", "a comma ends a value"),
        (JOB + "title: {{ x }}", "quotes"),
        (JOB + "title: !include other", "tag"),
        (JOB + "title: \x07", "control character"),
        (JOB + "recovery: [{name: r, starts_after: {allocation: validation}}]", "detection, scheduling"),
        (JOB + "recovery: [" + ", ".join(f"{{name: r{n}}}" for n in range(51)) + "]", "limit of 50"),
        (JOB + "schedule: {overlaps: {" + ", ".join(f"o{n}: [A]" for n in range(51)) + "}}", "limit of 50"),
        ("jobs:\n\t- name: A", "tabs"),
        ("jobs: &a [*a]", "no finished anchor"),
        ("jobs: " + "[" * 100_000, "nested"),
        (ALIASES, "aliases"),
    ],
    ids=lambda text: text[-30:],
)
def test_refusals(tmp_path, text, says):
    assert says in "\n".join(map(str, problems(write(tmp_path, text))))


@pytest.mark.parametrize(
    ("text", "place", "says"),
    [
        ('{"jobs": [\n{"name": "A",}]}', "line 2", "not valid JSON"),
        ('{"jobs": [{"name": "A", "nodes": 1,\n"nodes": 2}]}', "jobs[0]", "given twice"),
        ('{"jobs": [{"name": "A", "nodes": NaN}]}', "jobs[0]", "not one whole number"),
        ('{"jobs": [{"name": "\\ud800"}]}', "jobs[0]", "half of a character"),
        ("[" * 100_000, "", "nested"),
    ],
    ids=lambda text: text[-30:],
)
def test_json_refusals(tmp_path, text, place, says):
    (problem,) = problems(write(tmp_path, text, "plan.json"))
    assert problem.place == place
    assert says in problem.message


def test_plain_data_may_hold_numbers_dates_and_booleans():
    inventory = inventory_from_data(
        {
            "as_of": date(2026, 1, 2),
            "jobs": [{"name": 7, "expansion": 1.125, "gpus": None}],
            "site": {"shared_fabric": False},
        }
    )
    assert [stated.value for _, stated in inventory.values()] == [date(2026, 1, 2), "no", "7", 1.125]


def test_one_cause_does_not_flood_the_warnings():
    jobs = [{"name": f"j{n}", "nodes": 1, "write_rate": "1 GB/s"} for n in range(100)]
    warnings = inventory_from_data({"provenance": {"status": "measured"}, "jobs": jobs}).warnings
    assert len(warnings) == 4
    assert "97 more" in warnings[-1].message


def test_text_copied_from_a_web_page(tmp_path):
    text = "jobs:\n\u00a0\u00a0-\u00a0name:\u00a0A\n\u00a0 \u00a0 nodes:\u00a02\n"
    assert values(read(tmp_path, text)) == [{"name": "A", "nodes": 2}]


@pytest.mark.parametrize(
    ("text", "says"), [("```yaml\n" + JOB, "line of ```"), ("jobs:\n- name: A\n  gpus: -\n", "a dash")]
)
def test_what_is_not_yaml_is_told_its_cause(tmp_path, text, says):
    assert says in problems(write(tmp_path, text))[0].mend


def test_an_unknown_key_is_not_excused_by_an_anchor_that_nothing_uses(tmp_path):
    assert problems(write(tmp_path, JOB + "extra_work: [&b {name: B}]"))[0].field == "extra_work"


def test_a_flood_of_problems_is_cut_short(tmp_path):
    found = problems(write(tmp_path, "jobs:\n" + "".join(f"- {{name: j{n}, nodes: x}}\n" for n in range(1000))))
    assert (len(found), found[0].place, found[-1].message) == (201, "line 2", "there are more problems")


def test_a_list_finds_a_job_whose_name_has_a_no_break_space():
    inventory = inventory_from_data(
        {"jobs": [{"name": "big\u00a0run"}], "recovery": [{"name": "r", "jobs": ["Big run"]}]}
    )
    assert values(inventory, "recovery")[0]["jobs"] == ("big\u00a0run",)
