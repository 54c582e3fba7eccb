"""What a change of inputs, or of the model, did to the figures and the checks."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ...calculation.dependencies import ValueKey
from ...calculation.evaluation import CheckResult, Evaluation, Reading
from ...calculation.model_changes import MovedFigure, moved_figures
from ...inventory.changes import (
    Change,
    OptionChange,
    input_changes,
    kept_rows,
    option_changes,
    range_changes,
    renamed_rows,
    requirement_changes,
)
from ...inventory.records import Address, OwnRequirement, Range
from ...model.declare import FAIL
from ...model.fields import TABLES
from ...model.functions import worst_of
from ...model.ledgers import HEADLINES
from ...model.model import Model
from ...model.names import input_id
from ...model.versions import current_model

_NOISE = 1e-11  # a sum in another order differs by less


class Side(NamedTuple):
    reading: Reading
    status: str | None


class FigureChange(NamedTuple):
    """A figure whose value, driver or status differs."""

    row: str  # its new name; empty for the site
    before: Side
    after: Side
    moved: bool  # the value did
    redriven: bool


class CheckChange(NamedTuple):
    """One side is None where the check has no such subject."""

    name: str
    subject: str | None
    before: CheckResult | None
    after: CheckResult | None


@dataclass(frozen=True)
class Difference:
    old: Evaluation
    new: Evaluation
    inputs: list[Change]
    old_names: Mapping[str, Mapping[str, str]]  # by table and new name, of the rows that both have
    figures: list[FigureChange]  # the headlines, the site's other figures, then table by table
    checks: list[CheckChange]
    moved: list[MovedFigure]  # what the later of the two models gives otherwise than the earlier, on the new inputs
    requirements: list[tuple[OwnRequirement | None, OwnRequirement | None]]
    options: list[OptionChange]
    ranges: list[tuple[Address, Range | None, Range | None]]

    @property
    def changed(self) -> bool:
        """Whether the two inventories state anything differently."""
        return bool(self.inputs or self.requirements or self.options or self.ranges)

    @property
    def later_model(self) -> Model:
        return _earlier_first(self.old, self.new)[1]

    def readings(self, address: Address) -> tuple[Reading, Reading]:
        """An input on both sides, with any default applied."""
        earlier = address._replace(row=self.old_names[address.section][address.row]) if address.row else address
        return _input(self.old, earlier), _input(self.new, address)


def _earlier_first(old: Evaluation, new: Evaluation) -> list[Model]:
    return sorted((old.model, new.model), key=lambda model: model.version)


def _input(evaluation: Evaluation, address: Address) -> Reading:
    if (id := input_id(address.section, address.name)) not in evaluation.model.quantities:  # a later model added it
        return Reading(current_model()[id], ValueKey(id), None, "", "not given")
    if address.section in ("jobs", "data"):  # which may have thousands of rows to search
        return evaluation.row(*address)
    return evaluation.read(evaluation.key_at(address))


def difference(old: Evaluation, new: Evaluation) -> Difference:
    renames = renamed_rows(old.inventory, new.inventory)
    kept = {table: kept_rows(old.inventory, new.inventory, table, renames[table]) for table in TABLES}
    old_names = {table: {after: before for before, after in kept[table].items()} for table in TABLES}
    figures = [*_site_changes(old, new, renames), *_row_changes(old, new, old_names)]
    checks = list(_check_changes(old, new, renames))
    moved = moved_figures(new.inventory, *_earlier_first(old, new))
    sides = old.inventory, new.inventory
    stated = requirement_changes(*sides), option_changes(*sides), range_changes(*sides)
    return Difference(old, new, input_changes(*sides), old_names, figures, checks, moved, *stated)


def _shared_figures(old: Evaluation, new: Evaluation, scope: str) -> list[str]:
    return [quantity.name for quantity in new.model.listed(scope) if quantity.id in old.model.quantities]


def _compare(
    old: Evaluation, new: Evaluation, row: str, before: Reading, after: Reading, drivers: Mapping[str, str]
) -> Iterator[FigureChange]:
    if before.number is None or after.number is None:
        moved = before.value != after.value
    else:
        moved = not math.isclose(before.number, after.number, rel_tol=_NOISE, abs_tol=_NOISE**2)
    # Every overlap ties at 0, so the first of them drives it only in name.
    redriven = bool(before.number and after.number) and drivers.get(before.driver, before.driver) != after.driver
    sides = Side(before, old.status(before)), Side(after, new.status(after))
    if moved or redriven or sides[0].status != sides[1].status:
        yield FigureChange(row, *sides, moved, redriven)


def _site_changes(old: Evaluation, new: Evaluation, renames: Mapping[str, Mapping[str, str]]) -> Iterator[FigureChange]:
    listed = _shared_figures(old, new, "site")
    for name in dict.fromkeys([*filter(listed.__contains__, HEADLINES), *listed]):
        figure = new.model[f"site.{name}"].figure
        drivers = renames["recovery" if figure and figure.driver_is == "scenario" else "overlaps"]
        yield from _compare(old, new, "", old.site(name), new.site(name), drivers)


def _row_changes(
    old: Evaluation, new: Evaluation, old_names: Mapping[str, Mapping[str, str]]
) -> Iterator[FigureChange]:
    for table in TABLES:
        names = _shared_figures(old, new, table)
        had = set(old.names(table))
        for row in new.names(table):
            earlier = old_names[table].get(row, row)
            for name in names if earlier in had else ():
                yield from _compare(old, new, row, old.row(table, earlier, name), new.row(table, row, name), {})


def _check_changes(old: Evaluation, new: Evaluation, renames: Mapping[str, Mapping[str, str]]) -> Iterator[CheckChange]:
    def renamed(result: CheckResult) -> str | None:
        if result.subject is None:
            return None
        tables = (renames[old.model[id].scope] for id in worst_of(old.model.tree(f"site.check_{result.name}")))
        return next((names[result.subject] for names in tables if result.subject in names), result.subject)

    earlier = {(result.name, renamed(result)): result for result in old.checks}
    later = {(result.name, result.subject): result for result in new.checks}
    order = list(new.model.checks | old.model.checks)
    for name, subject in sorted(later | earlier, key=lambda key: order.index(key[0])):
        before, after = earlier.get((name, subject)), later.get((name, subject))
        if before and after:
            # A failure's message says by how much. The provenance check's names a value, which may have been renamed.
            sized = after.result == FAIL and bool(new.model.checks[name].formula)
            differs = before.result != after.result or (sized and before.message != after.message)
        else:
            differs = any(side and side.result == FAIL for side in (before, after))
        if differs:
            yield CheckChange(name, subject, before, after)
