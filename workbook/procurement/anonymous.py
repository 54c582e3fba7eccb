"""A plan under other names, for a tender that must not tell what the buyer trains."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property

from ..calculation.evaluation import Evaluation
from ..formats.kinds import Kind
from ..formats.numbers import as_typed, scaled
from ..inventory.records import Inventory, Row, Scalar, Stated, job_list, marks_in
from ..model.fields import FIELDS
from .requirements import Gap, Requirement, Topic, requirement_id, requirements_and_gaps

_NOUNS = {"jobs": "Job", "data": "Data"}
_SHORTEST_NAME = 3  # a shorter one, such as A, is more often an ordinary word in a sentence
_LEFT_OUT = "(size withheld)"


class Anonymous:
    """Its figures are those of the plan. Its fingerprint is its own, by which returned sheets and results are known."""

    def __init__(self, named: Evaluation) -> None:
        self._named, inventory = named, named.inventory
        self.aliases = {table: _aliases(inventory.names(table), noun) for table, noun in _NOUNS.items()}
        self.scrub = _scrubber(inventory, self.aliases["data"] | self.aliases["jobs"])
        singles = {section: self._row(section, row) for section, row in inventory.singles.items()}
        singles["plan"].pop("title", None)
        self.inventory = replace(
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

    @cached_property
    def named_ids(self) -> dict[str, str]:
        """The id that each requirement has in the plan itself, by its id here."""
        found = (each for listed in requirements_and_gaps(self._named) for each in listed)
        return {requirement_id(each.topic, self._subject(each)): each.id for each in found}

    def aliased(self, requirements: Iterable[Requirement]) -> list[Requirement]:
        """The plan's requirements, with the ids that they have here."""
        return [replace(each, subject=self._subject(each)) for each in requirements]

    def _subject(self, each: Requirement | Gap) -> str:
        of_scenario = each.topic in (Topic.RESTORE_RATE, Topic.RTO)
        return self.scrub(each.subject) if of_scenario else self.aliases["jobs"].get(each.subject, "")

    @property
    def key(self) -> list[str]:
        """For the buyer: what each new name stands for."""
        return [f"{alias} is {name}" for aliases in self.aliases.values() for name, alias in aliases.items()]

    def _row(self, section: str, row: Row) -> Row:
        return {name: Stated(self._value(section, name, value), source) for name, (value, source) in row.items()}

    def _value(self, section: str, name: str, value: Scalar) -> Scalar:
        if name == "name" and section in self.aliases:
            return self.aliases[section][str(value)]
        if isinstance(value, tuple):
            return job_list((self.aliases["jobs"][job], mark) for job, mark in marks_in(value).items())
        return self.scrub(str(value)) if FIELDS[section][name].kind is Kind.TEXT and name != "currency" else value


def _aliases(names: list[str], noun: str) -> dict[str, str]:
    """Numbered in the order of the names, so that the order of rows changes nothing."""
    while any(re.fullmatch(rf"{noun}[ _]\d+", name, re.IGNORECASE) for name in names):
        noun = f"Other {noun.lower()}"  # or a name could be taken for another row's alias
    digits = len(str(len(names)))
    return {name: f"{noun} {number:0{digits}}" for number, name in enumerate(sorted(names), 1)}


def _scrubber(inventory: Inventory, aliases: dict[str, str]) -> Callable[[str], str]:
    """A function that takes the names and the stated parameter counts out of free text."""
    new = {name.lower(): alias for name, alias in aliases.items() if len(name) >= _SHORTEST_NAME}
    for address, (value, _) in inventory.values():
        if address.field.kind is Kind.PARAMETERS:
            new |= {spell(value, Kind.PARAMETERS).lower(): _LEFT_OUT for spell in (as_typed, scaled)}
    words = "|".join(map(re.escape, sorted(new, key=len, reverse=True))) or "(?!)"
    pattern = re.compile(rf"(?<![^\W_])({words})(?![^\W_])", re.IGNORECASE)
    return lambda text: pattern.sub(lambda found: new.get(found[0].lower(), _LEFT_OUT), text)
