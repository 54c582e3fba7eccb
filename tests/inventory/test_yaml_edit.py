import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from workbook.inventory.records import Address
from workbook.inventory.yaml_edit import edit_yaml

NEW = {"value": "2 GB/s", "status": "measured"}
EDITS = {Address("jobs", "A", "read_rate"): NEW, Address("jobs", "A", "hit_rate"): None}
IN_FLOW = "read_rate: {value: 2 GB/s, status: measured}"


def test_a_block_row_keeps_its_spelling_and_the_old_line_as_a_comment():
    start = "# Größe 😀\njobs:\n  - name: A  # ours\n    gpus: 010\n"
    rest = "\n  # next\n  - name: 'B'\n"
    assert edit_yaml(f"{start}    hit_rate: 75%  # a guess\n{rest}", EDITS) == (
        f"{start}    # hit_rate: 75%\n    # a guess\n"
        f"    read_rate:\n      value: 2 GB/s\n      status: measured\n{rest}"
    )


def test_a_value_map_is_replaced_and_crlf_stays():
    text = "jobs:\n- name: A\n  Read Rate:  # why\n    value: 1 GB/s # old\n  gpus: 8\n"
    expected = "jobs:\n- name: A\n  Read Rate:\n    value: 2 GB/s\n    status: measured\n  # why\n  # old\n  gpus: 8\n"
    assert edit_yaml(text.replace("\n", "\r\n"), EDITS) == expected.replace("\n", "\r\n")


def test_a_provenance_that_values_share_is_stated_once_and_goes_with_the_last_of_them():
    addresses = [Address("jobs", name, "read_rate") for name in "AB"]
    edited = edit_yaml("jobs:\n- name: A\n", dict.fromkeys(addresses, NEW))
    rate = {"value": "2 GB/s", "provenance": {"status": "measured"}}
    assert yaml.safe_load(edited)["jobs"] == [{"name": name, "read_rate": rate} for name in "AB"]
    assert edited.count("status") == 1
    assert "status" not in edit_yaml(edited, dict.fromkeys(addresses))


@pytest.mark.parametrize(
    "row", ["{name: A, hit_rate: 75%}", "{hit_rate: 75%, name: A}", "{name: A, hit_rate: 1, read_rate: {value: 1}}"]
)
def test_a_flow_row_stays_on_its_line(row):
    assert edit_yaml(f"jobs:\n  - {row} # note\n", EDITS) == f"jobs:\n  - {{name: A, {IN_FLOW}}} # note\n"


LAYOUTS = {
    "merged in": "x-base: &b {gpus: 8, hit_rate: 5%}\njobs:\n- <<: *b  # c1\n  name: A\n- {<<: *b, name: B}\n",
    "merged out": "jobs:\n- &a\n  name: A\n  hit_rate: 5%\n- &b {<<: *a, name: B}\n- <<: [*b, *a] # c1\n  name: C\n",
    "inline": "jobs:\n- <<: &b # c1\n    hit_rate: 5%\n    gpus: &g 8\n  name: A\n- {<<: *b, name: B, nodes: *g}\n",
    "anchored values": "jobs:\n- {name: A, hit_rate: &h 5%, read_rate: &r {value: 1}}\n- {name: B, x: *h, y: *r}\n",
    "aliased value": "x-r: &r 1 GB/s\njobs:\n- name: A\n  read_rate: *r # c1\n- {name: B, read_rate: *r}\n",
    "own and merged": "x-b: &b {hit_rate: 5%}\njobs:\n- {name: A, hit_rate: 6%, <<: *b}\n",
    "rows by name": "jobs:\n  B: &b\n    hit_rate: 5% # c1\n    notes: 'it''s: #1, [x]'\n  A: *b\n",
    "by name and emptied": "jobs:\n  A: {hit_rate: 5%}\n",
    "by name and emptied, block": "jobs:\n  A:\n    hit_rate: 5%\n  B: {}\n",
    "wrapped": "jobs:\n  provenance: {owner: X}\n  rows:\n  - name: A\n    notes: |\n      a\n\n      b\n\n# c1\n",
    "flow over lines": "jobs:\n- { name: A, # c1\n    hit_rate: { # c2\n      value: 5%}, # c3\n  }\n",
    "flow with a comment before a comma": "jobs:\n- { hit_rate: 5% # c1\n  , name: A }\n",
    "block value over lines": "jobs:\n- name: A\n  hit_rate:\n    value: 5% # c1\n\n    owner: >\n      x\n  gpus: 8\n",
    "blank value": "---\njobs:\n- name: A\n  read_rate: # c1\n  hit_rate:\n...\n",
    "bare list": "- name: A\n  hit_rate: 5%\n",
}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_only_the_row_changes_and_every_comment_stays(text):
    expected = yaml.safe_load(text)
    if isinstance(expected, list):
        expected = {"jobs": expected}
    table = expected
    for key in ("jobs", "rows"):
        if key in table:
            table = table[key]
    at = "A" if isinstance(table, dict) else 0
    table[at] = {key: value for key, value in table[at].items() if key != "hit_rate"} | {"read_rate": NEW}
    edited = edit_yaml(text, EDITS)
    assert yaml.safe_load(edited) == expected
    assert sorted(re.findall(r"# c\d", edited)) == re.findall(r"# c\d", text)


@pytest.mark.parametrize("text", ["jobs: [] # c\n", "site: # c\njobs: []\n", "{jobs: []}", "jobs: []\nsite: {}"])
def test_a_missing_section_is_made(text):
    edited = edit_yaml(text, {Address("site", "", "write_service"): NEW})
    assert yaml.safe_load(edited) == {"jobs": [], "site": {"write_service": NEW}}


@settings(max_examples=60)
@given(st.text(min_size=1), st.sampled_from(["jobs: [{name: A}]", "jobs:\n- name: A"]))
def test_any_text_stays_text(owner, text):
    edited = edit_yaml(text, {Address("jobs", "A", "read_rate"): {"value": "1", "owner": owner}})
    assert yaml.load(edited, yaml.BaseLoader)["jobs"][0]["read_rate"] == {"value": "1", "owner": owner}
