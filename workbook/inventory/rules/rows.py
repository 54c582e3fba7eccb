"""The rules for rows of any section."""

import re
from collections.abc import Iterator

from ...formats.cells import is_blank, is_placeholder, quoted
from ...formats.suggest import did_you_mean
from ...model.ledgers.coverage import NOT_A_POLICY
from ..records import STATUSES, Provenance, Row
from .one_value import text_rule
from .violation import Breach, missing

_MUST_BE_BELOW = (
    ("checkpoint_offset", "checkpoint_interval"),
    ("checkpoint_pause", "checkpoint_interval"),
    ("snapshot_pause", "checkpoint_interval"),
    ("pause_overhead", "checkpoint_pause"),
)
_MUST_NOT_EXCEED = (("trainable_parameters", "parameters"), ("node_memory_in_use", "node_memory"))
_DENIAL = re.compile(
    r"((no|not|none|nobody|nothing|never|planned|yet|one|policy|enforced|in|place)\b\W*)+", re.IGNORECASE
)
_DOUBT = re.compile(r"\b(not enforced|unenforced|yet|planned|tb[cd]|hopefully|informal(ly)?|nobody)\b", re.IGNORECASE)


def order_rules(numbers: dict[str, float]) -> Iterator[Breach]:
    for small, large in _MUST_BE_BELOW:
        if small in numbers and large in numbers and numbers[small] >= numbers[large]:
            message = f"{numbers[small]:.12g} s is not below {large}, which is {numbers[large]:.12g} s"
            yield Breach(small, "conflict", message, f"Shorten it, or lengthen {large}")
    for small, large in _MUST_NOT_EXCEED:
        if small in numbers and large in numbers and numbers[small] > numbers[large]:
            yield Breach(small, "conflict", f"it is more than {large}, of which it is a part", "Correct one of the two")


def other_rules(section: str, row: Row) -> Iterator[Breach]:
    if section == "data" and "size" not in row:
        yield missing("size", "this data has no size", "its tier's capacity is")
    if section == "overlaps" and "jobs" not in row:
        yield Breach("jobs", "required", "the overlap does not list its jobs", "List the jobs that may run together")
    if "jobs" in row and row["jobs"].value == ():
        yield Breach("jobs", "no-jobs", "the list names no job", "Name its jobs, or remove the row", "warning")
    if "enforced_by" in row:
        policy = str(row["enforced_by"].value)
        denied = (
            policy.casefold() in NOT_A_POLICY or is_blank(policy) or is_placeholder(policy) or _DENIAL.fullmatch(policy)
        )
        if denied or _DOUBT.search(policy):
            message = f"any text here, even {quoted(policy)}, says that a scheduler keeps the overlaps apart"
            mend = "Name the policy, or leave the field empty"
            yield Breach("enforced_by", "conflict", message, mend, "error" if denied else "warning")
    for name in row if section == "boundaries" else ():
        text = str(row[name].value)
        if name != "notes" and is_placeholder(text) and "none" not in text.lower():  # there may well be no cache
            yield Breach(
                name, "suspect", f"{quoted(text)} records no boundary", "Describe it, or leave it blank", "warning"
            )


def provenance_rules(row: Row) -> Iterator[Breach]:
    groups: dict[Provenance, list[str]] = {}
    for name, stated in row.items():
        groups.setdefault(stated.provenance, []).append(name)
    unproven: list[str] = []
    lacking: dict[str, None] = {}
    for provenance, names in groups.items():
        if provenance.status not in STATUSES:
            yield Breach(
                names[0], "bad-choice", f"{quoted(provenance.status)} is no status", did_you_mean("", STATUSES)
            )
        for text in (provenance.owner, provenance.window, provenance.boundary, provenance.source):
            if breach := text_rule(names[0], text):
                yield breach._replace(message=f"in its provenance, {breach.message}")
        if provenance.counts_as != provenance.status:
            unproven += names
            lacking |= dict.fromkeys(provenance.lacking)
    if unproven:
        others = f", as do {len(unproven) - 1} more beside it" if len(unproven) > 1 else ""
        message = f"it is marked measured but has no {', '.join(lacking)}, so it counts as assumed{others}"
        yield Breach(unproven[0], "unproven", message, "Give owner, collected, window and boundary", "warning")
