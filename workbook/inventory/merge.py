"""Joins the changes that several reviewers made to copies of one inventory."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from ..model.fields import SINGLES, TABLES
from .changes import renamed_rows, same_value
from .options import carried_over
from .records import Address, Inventory, Row, Stated, job_list, marks_in, row_name

# Every value of an inventory. A row goes by its name in the base, also in lists of jobs; its `name` is today's.
_Values = dict[Address, Stated]


class ProposedValue(NamedTuple):
    """What some copies say of one input. None is a blank or, for a row's name, a row that is removed."""

    stated: Stated | None
    copies: tuple[str, ...]


class Merge:
    """`copies` are by any name that tells them apart."""

    def __init__(self, base: Inventory, copies: Mapping[str, Inventory]) -> None:
        self.base, self.before = base, _values(base, {})
        self.base_names = {name: _base_names(base, copy) for name, copy in copies.items()}
        self._copies = {name: _values(copy, self.base_names[name]) for name, copy in copies.items()}
        self.proposals: dict[Address, list[ProposedValue]] = {}  # of each input that some copy changed
        self.overruled: list[tuple[Address, str]] = []  # a copy's provenance for a value that another copy changed
        changed = {name: dict(self._changes(values)) for name, values in self._copies.items()}
        for name, changes in changed.items():  # to change a row is to say that it stays
            for key in {address._replace(name="name") for address in changes if address.row}:
                if any(other.get(key, "") is None for other in changed.values()) and key in self._copies[name]:
                    changes[key] = self._copies[name][key]
        for address in dict.fromkeys(address for changes in changed.values() for address in changes):
            said = {name: changes[address] for name, changes in changed.items() if address in changes}
            self.proposals[address] = self._proposals(address, said)

    @property
    def conflicts(self) -> list[Address]:
        return [address for address, proposals in self.proposals.items() if proposals[1:]]

    def said_by(self, copy: str, address: Address) -> Stated | None:
        return self._copies[copy].get(address)

    def _changes(self, values: _Values) -> Iterator[tuple[Address, Stated | None]]:
        for address in self.before | values:
            old, new = self.before.get(address), values.get(address)
            if address.row and address.name != "name" and address._replace(name="name") not in values:
                continue  # its row is removed, which is one change
            if old and new and isinstance(old.value, tuple) and isinstance(new.value, tuple):
                # A job that this copy removed leaves its lists only if the removal is taken.
                removed = {
                    job: mark for job, mark in marks_in(old.value).items() if Address("jobs", job, "name") not in values
                }
                new = (
                    new._replace(value=job_list((marks_in(new.value) | removed).items()))
                    if address.name == "jobs"
                    else new
                )
            if not _same_value(old, new) or (old and new and old.provenance != new.provenance):
                yield address, new

    def _proposals(self, address: Address, said: dict[str, Stated | None]) -> list[ProposedValue]:
        old = self.before.get(address)
        if address.name != "name" and (moving := {n: new for n, new in said.items() if not _same_value(old, new)}):
            self.overruled += [(address, name) for name in said if name not in moving]
            said = _joined_lists(old, moving)
        groups: list[dict[str, Stated | None]] = []
        for name, new in said.items():
            alike = (group for group in groups if all(_agree(old, new, other) for other in group.values()))
            if (group := next(alike, None)) is None:
                groups.append(group := {})
            group[name] = new
        # Of copies that agree on the value, one may also have said where it is from.
        return [
            ProposedValue(max(group.values(), key=lambda new: _vouches(old, new)), tuple(group)) for group in groups
        ]

    def inventory(self, settled: Mapping[Address, Stated | None]) -> Inventory:
        """With every change that nobody disputes. A conflict that is not settled stays as in the base."""
        agreed = {address: only[0].stated for address, only in self.proposals.items() if not only[1:]}
        rows: dict[tuple[str, str], Row] = defaultdict(dict)
        for (section, row, key), stated in {**self.before, **agreed, **settled}.items():
            if stated is not None:
                rows[section, row][key] = stated
        kept = {key: row for key, row in rows.items() if "name" in row or key[0] in SINGLES}
        jobs = {name: row_name(row) for (section, name), row in kept.items() if section == "jobs"}
        for owner in kept.values():
            if "jobs" in owner and isinstance(listed := owner["jobs"].value, tuple):
                marks = ((jobs[job], mark) for job, mark in marks_in(listed).items() if job in jobs)
                owner["jobs"] = owner["jobs"]._replace(value=job_list(marks))
        singles = {section: kept.get((section, ""), {}) for section in SINGLES}
        tables = {table: [row for (section, _), row in kept.items() if section == table] for table in TABLES}
        names = {key: row_name(row) for key, row in kept.items() if "name" in row}
        return carried_over(self.base, replace(self.base, singles=singles, tables=tables), names)


def _base_names(base: Inventory, copy: Inventory) -> dict[tuple[str, str], str]:
    """By table and name in the copy, what the base calls each row that was renamed."""
    return {(table, new): old for table, renames in renamed_rows(base, copy).items() for old, new in renames.items()}


def _values(inventory: Inventory, base_names: Mapping[tuple[str, str], str]) -> _Values:
    values = {}
    for address, stated in inventory.values():
        if isinstance(stated.value, tuple) and address.name == "jobs":
            marks = ((base_names.get(("jobs", job), job), mark) for job, mark in marks_in(stated.value).items())
            stated = stated._replace(value=job_list(marks))
        values[address._replace(row=base_names.get(address[:2], address.row))] = stated
    return values


def _same_value(one: Stated | None, other: Stated | None) -> bool:
    if one and other and isinstance(one.value, tuple) and isinstance(other.value, tuple):
        return marks_in(one.value) == marks_in(other.value)
    return same_value(one and one.value, other and other.value)


def _vouches(old: Stated | None, new: Stated | None) -> bool:
    return new is not None and new.provenance != (old or Stated("")).provenance


def _agree(old: Stated | None, one: Stated | None, other: Stated | None) -> bool:
    differ = one and other and _vouches(old, one) and _vouches(old, other) and one.provenance != other.provenance
    return _same_value(one, other) and not differ


def _joined_lists(old: Stated | None, said: dict[str, Stated | None]) -> dict[str, Stated | None]:
    """Each job's mark is an input of its own, so lists of jobs are joined job by job.

    Where copies give one job different counts, each keeps its own, and so they conflict.
    """
    lists = [marks_in(each.value) for each in (old, *said.values()) if each and isinstance(each.value, tuple)]
    if len(lists) <= len(said):
        return said
    before, *after = lists
    jobs = dict.fromkeys(job for each in lists for job in each)

    def joined(own: Stated) -> Stated:
        marks = {}
        for job in jobs:
            changed = (each.get(job) for each in (marks_in(own.value), *after) if each.get(job) != before.get(job))
            marks[job] = next(changed, before.get(job))
        return own._replace(value=job_list((job, mark) for job, mark in marks.items() if mark is not None))

    return {name: new and joined(new) for name, new in said.items()}
