"""Which inputs, choices, overlaps and scenarios a plan uses."""

from dataclasses import dataclass
from typing import Any

from ...formats.kinds import DASH, Kind
from ...model.names import SCENARIO_JOBS
from ..evaluation import Evaluation

# Live in every workbook, beside free text: the margins, and what a new data row needs.
_ALWAYS_LIVE = ("site.network_margin", "site.service_margin", "data.size")
_POLICY = "site.schedule_enforced_by"  # giving or clearing it changes the shape of the ledgers
_FREE_TEXT = ("plan", "boundaries", "environment")


@dataclass(frozen=True)
class Usage:
    """What a workbook is fitted for. Any other input is a constant: its default, or blank."""

    live: frozenset[str]  # the inputs that formulas read from their cells
    required: frozenset[str]  # of those, the ones that are taken never to be blank
    choices: dict[str, tuple[str, ...]]  # what each live choice may be, beside blank
    slots: dict[str, int]  # how many overlaps and scenarios are declared
    scheduled: bool  # the overlaps are enforced
    unknown: frozenset[str]  # the inputs that some row states as unknown
    full: bool = False  # every input is live, and no branch is dropped for want of a row that takes it

    def count(self, table: str) -> int | None:
        """How many rows the table's ledgers have; None if reviewers can add and remove them."""
        return 1 if table == "overlaps" and not self.scheduled else self.slots.get(table)

    def to_plain(self) -> dict[str, Any]:
        choices = {id: list(options) for id, options in self.choices.items()}
        plain = vars(self) | {"live": sorted(self.live), "required": sorted(self.required), "choices": choices}
        del plain["unknown"]
        return plain


def usage_of(evaluation: Evaluation, *, full: bool = False) -> Usage:
    model, calculation = evaluation.model, evaluation.calculation
    inputs = {id: (each, each.field) for id, each in model.quantities.items() if each.field}
    stated = {id: values for id in inputs if (values := set(calculation.typed(id)) - {None})}
    judged = {reading.key.id for _, reading in evaluation.assumptions() if reading.is_default}
    free = {id for id, (each, field) in inputs.items() if each.section in _FREE_TEXT or field.name in ("name", "notes")}
    live = {*stated, *judged, *free, *_ALWAYS_LIVE}
    if full:
        live |= inputs.keys() - {_POLICY}
    read = model.operands_of_any
    choices = {}
    for id, (quantity, field) in inputs.items():
        options = SCENARIO_JOBS if field.kind is Kind.NAMES else field.choices
        if id in live and options:
            # Each choice that rows could make costs a branch, so only those that they do make are kept.
            limited = not full and quantity.scope != "site" and id in read and field.kind is Kind.CHOICE
            choices[id] = tuple(each for each in options if not limited or each in (field.default, *stated.get(id, ())))
    required = {id for id in stated.keys() - free if inputs[id][0].scope == "site" and not inputs[id][0].formula}
    if full:
        required &= {_POLICY}
    slots = {table: len(evaluation.inventory.tables[table]) for table in ("overlaps", "recovery")}
    required |= {f"{table}.name" for table in slots}
    scheduled = evaluation.site("schedule_counts").value == 1
    unknown = frozenset(id for id, values in stated.items() if DASH in values and model[id].kind.numeric)
    return Usage(frozenset(live), frozenset(required), choices, slots, scheduled, unknown, full)
