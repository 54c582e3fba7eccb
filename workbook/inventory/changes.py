"""What differs between the inputs of two inventories."""

import math
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Hashable, Iterator, Mapping
from typing import Literal, NamedTuple

from ..model.fields import FIELDS, SINGLES, TABLES
from .records import Address, Inventory, OwnRequirement, Provenance, Range, Row, Scalar, marks_in, row_name
from .settings import parse_setting

_DIGITS = 14  # a spreadsheet keeps 15, and may round the last
_CANDIDATES = 40  # rows that one removed row is compared with, so that thousands of renames stay quick

_Traits = frozenset[tuple[str, Hashable]]  # a row's stated values


class Change(NamedTuple):
    """One difference. For a whole row, `before` and `after` are its names; a renamed row is addressed by the new."""

    kind: Literal["value", "provenance", "added", "removed", "renamed"]
    address: Address
    before: Scalar | Provenance | None
    after: Scalar | Provenance | None


def same_value(before: object, after: object) -> bool:
    if isinstance(before, float) and isinstance(after, float):
        return math.isclose(before, after, rel_tol=10**-_DIGITS) or _rounded(before) == _rounded(after)
    return before == after


def _rounded(number: float) -> str:
    return f"{number + 0.0:.{_DIGITS}g}"


def input_changes(old: Inventory, new: Inventory) -> list[Change]:
    """Section by section, in the new inventory's order of rows, with the removed rows last."""
    renames = renamed_rows(old, new)
    jobs = kept_rows(old, new, "jobs", renames["jobs"])
    changes: list[Change] = []
    for section in SINGLES:
        changes += _row_changes(section, "", old.singles[section], new.singles[section], jobs)
    for section in TABLES:
        unmatched = {renames[section].get(row_name(row), row_name(row)): row for row in old.tables[section]}
        for row in new.tables[section]:
            name = row_name(row)
            address = Address(section, name, "name")
            if (earlier := unmatched.pop(name, None)) is None:
                changes.append(Change("added", address, None, name))
                continue
            if row_name(earlier) != name:
                changes.append(Change("renamed", address, row_name(earlier), name))
            changes += _row_changes(section, name, earlier, row, jobs)
        changes += [Change("removed", Address(section, name, "name"), name, None) for name in unmatched]
    return changes


def requirement_changes(old: Inventory, new: Inventory) -> list[tuple[OwnRequirement | None, OwnRequirement | None]]:
    """The buyer's own requirements that differ, each before and after. They are matched by id."""
    before, after = ({each.id: each for each in side.requirements} for side in (old, new))
    return [(before.get(id), after.get(id)) for id in after | before if before.get(id) != after.get(id)]


class OptionChange(NamedTuple):
    """One value of an option, as the text that sets it. A whole option has no path, and its name as its text."""

    option: str
    path: str
    before: str | None
    after: str | None


def option_changes(old: Inventory, new: Inventory) -> list[OptionChange]:
    changes = []
    for name in dict.fromkeys([*new.options, *old.options]):
        if name not in old.options:
            changes.append(OptionChange(name, "", None, name))
        elif name not in new.options:
            changes.append(OptionChange(name, "", name, None))
        else:
            before, after = dict(old.options[name]), dict(new.options[name])
            for path in after | before:
                if _meaning(old, path, before.get(path)) != _meaning(new, path, after.get(path)):
                    changes.append(OptionChange(name, path, before.get(path), after.get(path)))
    return changes


def _meaning(inventory: Inventory, path: str, text: str | None) -> set[Scalar | None] | None:
    """What an option sets, however it is spelled."""
    return None if text is None else set(parse_setting(inventory, f"{path}={text}").values())


def range_changes(old: Inventory, new: Inventory) -> list[tuple[Address, Range | None, Range | None]]:
    """Each low and high that differ, before and after. A renamed row goes by its new name."""
    renames = renamed_rows(old, new)
    before = {
        address._replace(row=renames.get(address.section, {}).get(address.row, address.row)): ends
        for address, ends in old.ranges.items()
    }
    changes = []
    for address in {**new.ranges, **before}:
        was, now = before.get(address), new.ranges.get(address)
        if not (was and now and all(map(same_value, was, now))):
            changes.append((address, was, now))
    return changes


def kept_rows(old: Inventory, new: Inventory, section: str, renames: Mapping[str, str]) -> dict[str, str]:
    """The new name of each row that both inventories have, by its old name."""
    names = set(new.names(section))
    return {name: name for name in old.names(section) if name in names} | dict(renames)


def _row_changes(section: str, row: str, old: Row, new: Row, jobs: Mapping[str, str]) -> Iterator[Change]:
    for name in FIELDS[section]:
        if name == "name" or (name not in old and name not in new):
            continue
        address = Address(section, row, name)
        before, after = (side[name].value if name in side else None for side in (old, new))
        if isinstance(before, tuple) and isinstance(after, tuple):
            kept = set(jobs.values())
            earlier = {jobs[job]: mark for job, mark in marks_in(before).items() if job in jobs}
            same = earlier == {job: mark for job, mark in marks_in(after).items() if job in kept}
        else:
            same = same_value(before, after)
        if not same:
            yield Change("value", address, before, after)
        if name in old and name in new and old[name].provenance != new[name].provenance:
            yield Change("provenance", address, old[name].provenance, new[name].provenance)


def renamed_rows(old: Inventory, new: Inventory) -> dict[str, dict[str, str]]:
    """For each table, the new name by the old, where a removed and an added row share most of their stated values."""
    renames = {"jobs": _renames(old.tables["jobs"], new.tables["jobs"], {})}
    jobs = kept_rows(old, new, "jobs", renames["jobs"])
    return renames | {
        section: _renames(old.tables[section], new.tables[section], jobs) for section in TABLES if section != "jobs"
    }


def _renames(old: list[Row], new: list[Row], jobs: Mapping[str, str]) -> dict[str, str]:
    kept = set(map(row_name, old)).intersection(map(row_name, new))
    new_jobs = {name: name for name in jobs.values()}
    removed = {place: _traits(row, jobs) for place, row in enumerate(old) if row_name(row) not in kept}
    added = {place: _traits(row, new_jobs) for place, row in enumerate(new) if row_name(row) not in kept}
    pairs = _pair_twins(removed, added)
    taken = set(pairs.values())
    pairs |= _pair_similar(
        {place: traits for place, traits in removed.items() if place not in pairs},
        {place: traits for place, traits in added.items() if place not in taken},
    )
    return {row_name(old[place]): row_name(new[pairs[place]]) for place in sorted(pairs)}


def _traits(row: Row, jobs: Mapping[str, str]) -> _Traits:
    """Each job of a list counts as a value of its own, under its new name."""
    traits: set[tuple[str, Hashable]] = set()
    for name, (value, _) in row.items():
        if isinstance(value, tuple):
            traits.update((name, jobs[job]) for job in value if job in jobs)
        elif name != "name":
            traits.add((name, _rounded(value) if isinstance(value, float) else value))
    return frozenset(traits)


def _pair_twins(removed: Mapping[int, _Traits], added: Mapping[int, _Traits]) -> dict[int, int]:
    """Rows whose values are all the same: first those that kept their place, then the others in order."""
    pairs = {place: place for place, traits in removed.items() if traits and added.get(place) == traits}
    waiting: dict[_Traits, deque[int]] = defaultdict(deque)
    for place, traits in added.items():
        if traits and place not in pairs:
            waiting[traits].append(place)
    for place, traits in removed.items():
        if place not in pairs and waiting[traits]:
            pairs[place] = waiting[traits].popleft()
    return pairs


def _pair_similar(removed: Mapping[int, _Traits], added: Mapping[int, _Traits]) -> dict[int, int]:
    holders: dict[tuple[str, Hashable], list[int]] = defaultdict(list)
    for place, traits in added.items():
        for trait in traits:
            holders[trait].append(place)
    matches = []
    for place, traits in removed.items():
        for other in _candidates(place, [holders[trait] for trait in traits]):
            share = len(traits & added[other]) / max(len(traits), len(added[other]))
            if share > 0.5:
                matches.append((-share, abs(place - other), place, other))
    pairs: dict[int, int] = {}
    taken = set()
    for _, _, place, other in sorted(matches):
        if place not in pairs and other not in taken:
            pairs[place] = other
            taken.add(other)
    return pairs


def _candidates(place: int, holders: list[list[int]]) -> set[int]:
    """The added rows that share a row's rarest values. Where many share a value, the nearest in place are taken."""
    found: set[int] = set()
    for places in sorted(filter(None, holders), key=lambda places: (len(places), places[0], places[-1])):
        nearest = bisect_left(places, place)
        found.update(places[max(nearest - _CANDIDATES, 0) : nearest + _CANDIDATES])
        if len(found) >= _CANDIDATES:
            break
    return found
