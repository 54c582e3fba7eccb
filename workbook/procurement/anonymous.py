"""A plan under the names that suppliers see, and the way back from those to its own."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property

from ..calculation.evaluation import Evaluation
from ..formats.kinds import Kind
from ..formats.numbers import as_typed, scaled
from ..inventory.aliases import aliases, numbered
from ..inventory.records import Inventory, Row, Scalar, Stated, job_list, marks_in
from ..model.fields import FIELDS, TIERS
from ..model.fields.jobs import CLASSES
from .requirements import Gap, Requirement, requirement_id

Aliases = Mapping[tuple[str, str], str]  # by table and row name
Scrubber = Callable[[str], str]

_SHORTEST_NAME = 3  # a shorter one, such as A, is more often an ordinary word in a sentence
_ORDINARY_WORDS = {*CLASSES, *TIERS, "data", "dataset", "datasets", "checkpoints", "job", "jobs", "storage"}
_LEFT_OUT = "(size withheld)"


class Anonymous:
    """A plan with other names and no title. Its figures are those of the plan."""

    def __init__(self, named: Evaluation, aliases: Aliases, scrub: Scrubber) -> None:
        self._named, self.aliases, self.scrub = named, aliases, scrub

    @cached_property
    def inventory(self) -> Inventory:
        inventory = self._named.inventory
        singles = {section: self._row(section, row) for section, row in inventory.singles.items()}
        singles["plan"].pop("title", None)
        return replace(
            inventory,
            singles=singles,
            ranges={},  # they name the rows, and are for the buyer alone
            options={},
            tables={table: [self._row(table, row) for row in rows] for table, rows in inventory.tables.items()},
            requirements=tuple(each._replace(text=self.scrub(each.text)) for each in inventory.requirements),
        )

    @cached_property
    def evaluation(self) -> Evaluation:
        return Evaluation(self.inventory, self._named.model)

    def subject(self, each: Requirement | Gap) -> str:
        """What suppliers call the row that one of the plan's requirements is about."""
        return self.aliases.get((each.topic.table, each.subject), each.subject)

    def named_ids(self, requirements: Iterable[Requirement | Gap]) -> dict[str, str]:
        """The id of each of the plan's requirements, by the id that suppliers see."""
        return {requirement_id(each.topic, self.subject(each)): each.id for each in requirements}

    def _row(self, section: str, row: Row) -> Row:
        return {name: Stated(self._value(section, name, value), source) for name, (value, source) in row.items()}

    def _value(self, section: str, name: str, value: Scalar) -> Scalar:
        if name == "name":
            return self.aliases[section, str(value)]
        if isinstance(value, tuple):
            return job_list((self.aliases["jobs", job], mark) for job, mark in marks_in(value).items())
        if FIELDS[section][name].kind is Kind.TEXT and name != "currency":
            return self.scrub(str(value))
        return value


def anonymous(named: Evaluation) -> Anonymous:
    found = aliases(named.inventory)
    secret = {
        name: alias
        for (table, name), alias in reversed(found.items())
        if table in ("jobs", "data") and name.lower() not in _ORDINARY_WORDS
    }
    return Anonymous(named, found, _scrubber(named.inventory, secret))


def anonymous_as_released(named: Evaluation) -> Anonymous:
    """The names of release 0.2.0's `--anonymous`, by which its sheets and results are known."""
    inventory = named.inventory
    jobs = numbered(dict.fromkeys(inventory.names("jobs"), "Job"))
    data = numbered(dict.fromkeys(inventory.names("data"), "Data"))
    scrub = _scrubber(inventory, data | jobs)
    found = {(table, name): scrub(name) for table in ("overlaps", "recovery") for name in inventory.names(table)}
    found |= {("jobs", name): alias for name, alias in jobs.items()}
    found |= {("data", name): alias for name, alias in data.items()}
    return Anonymous(named, found, scrub)


def _scrubber(inventory: Inventory, aliases: Mapping[str, str]) -> Scrubber:
    """A function that takes these names and the stated parameter counts out of free text."""
    new = {name.lower(): alias for name, alias in aliases.items() if len(name) >= _SHORTEST_NAME}
    for address, (value, _) in inventory.values():
        if address.field.kind is Kind.PARAMETERS and isinstance(value, float):
            new |= {spell(value, Kind.PARAMETERS).lower(): _LEFT_OUT for spell in (as_typed, scaled)}
    words = "|".join(map(re.escape, sorted(new, key=len, reverse=True))) or "(?!)"
    pattern = re.compile(rf"(?<![^\W_])({words})(?![^\W_])", re.IGNORECASE)
    return lambda text: pattern.sub(lambda found: new.get(found[0].lower(), _LEFT_OUT), text)
