"""Which sheet each live figure of a fitted model stands on. Small ledgers share one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from ..calculation.fit import FittedModel
from ..formats.formula import refs
from ..formats.kinds import Kind
from ..model.declare import JOB_SETS, YEARS, Ledger, Used, rows_of
from ..model.ledgers import checks
from ..model.model import Model, Quantity
from .file_format import CHECKS, LEFT_OUT

CHECK_STEPS = checks.STEPS.key
OTHER_INPUTS = "constants"  # the sheet for site inputs that no ledger asks to show
_ALWAYS_WITH = {"queue": "checkpoints", "job_goodput": "job_saves", "job_queue": "job_saves", CHECK_STEPS: CHECKS}
_ALWAYS_WITH |= {"cluster": "", "overlap_restores": "envelopes"}
_RETENTION = ("job_retention", "restores")  # these share a sheet, or join the saves if they are small
_SMALL = 8  # figures
_ABOUT = {
    "job_saves": "What one instance of each job writes, and what follows from its saves.",
    "members": "How many instances of each job run in each overlap.",
    "job_retention": "What one instance of each job keeps, and what a scenario restores of it.",
    "recovery": "The restart timeline against the RTO: of several scenarios, the one with the least slack.",
    OTHER_INPUTS: "The model's own numbers, and the defaults that stand in for inputs which nobody gave.",
}
POSITION = "position"


@dataclass(frozen=True, eq=False)
class Arrangement(Model):
    """A fitted model in the shape of a whole one. Each quantity's `ledger` is the sheet that it stands on."""

    placed: Mapping[str, Quantity]
    lines: Mapping[str, tuple[str, ...]]  # of each site ledger: ids, and headings, which have no dot

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        return dict(self.placed)


def arranged(fitted: FittedModel) -> Arrangement:
    whole = fitted.whole
    sheets = _sheets_of_ledgers(fitted)
    placed = {id: each for id, each in whole.quantities.items() if each.field or each.name == "index"}
    for table in ("jobs", "data", *JOB_SETS):
        words = "In the input table, whose heading is 1"
        placed[f"{table}.{POSITION}"] = Quantity(table, POSITION, "Position", Kind.COUNT, words, POSITION)
    for id, quantity in fitted.quantities.items():
        sheet = sheets.get(quantity.ledger, quantity.ledger)
        if quantity.scope == "site" and id in fitted.idle and quantity.public:
            sheet = LEFT_OUT
        if sheet == "job_checks":  # an outcome stands beside the figures that it judges
            judged = (placed[each].ledger for each in refs(fitted.formulas[id]) if each in placed)
            sheet = "job_reads" if "job_reads" in judged else "job_saves"
        placed[id] = replace(quantity, ledger=sheet)
    lines = _lines(fitted, sheets, placed)
    placed |= {id: replace(placed[id], ledger=key) for key, ids in lines.items() for id in ids if id in placed}
    placed |= {
        f"{id}_driver": replace(placed[f"{id}_driver"], ledger=each.ledger)
        for id, each in placed.items()
        if f"{id}_driver" in placed
    }
    in_use = {each.ledger for each in placed.values()} | {OTHER_INPUTS}

    def kept(ledgers: tuple[Ledger, ...]) -> tuple[Ledger, ...]:
        return tuple(
            replace(each, about=_ABOUT.get(each.key, each.about), entries=()) for each in ledgers if each.key in in_use
        )

    return Arrangement(
        whole.version,
        whole.fields,
        kept(whole.main_ledgers),
        kept(whole.working_ledgers),
        whole.declared_checks,
        placed,
        lines,
    )


def _sheets_of_ledgers(fitted: FittedModel) -> dict[str, str]:
    figures = [
        each.ledger for id, each in fitted.quantities.items() if id not in fitted.idle and rows_of(each.scope) == "jobs"
    ]
    small = sum(map(figures.count, _RETENTION)) < _SMALL
    sheets = _ALWAYS_WITH | dict.fromkeys(_RETENTION, "job_saves" if small else _RETENTION[0])
    by_year = any(each.scope == YEARS for each in fitted.quantities.values())
    return sheets if by_year else sheets | {"ownership": "capacity"}


def _lines(
    fitted: FittedModel, sheets: Mapping[str, str], placed: Mapping[str, Quantity]
) -> dict[str, tuple[str, ...]]:
    """Each site ledger as declared, less what is not live. A figure of all jobs goes before its first reader."""
    lines: dict[str, list[str]] = {}
    homeless = [
        id
        for id, each in fitted.quantities.items()
        if each.scope == "site" and not placed[id].ledger and not each.field
    ]

    def add(sheet: str, id: str) -> None:
        for operand in refs(fitted.formulas.get(id, 0.0)):
            if operand in homeless:
                homeless.remove(operand)
                add(sheet, operand)
        lines[sheet].append(id)

    for ledger in fitted.whole.main_ledgers:
        sheet = sheets.get(ledger.key, ledger.key)
        lines.setdefault(sheet, [])
        for entry in ledger.entries:
            if isinstance(entry, str):
                lines[sheet].append(entry if sheet == ledger.key else f"{ledger.title}: {entry.lower()}")
            elif (id := f"site.{entry.name}") in fitted.formulas and (
                isinstance(entry, Used) or placed[id].ledger == sheet
            ):
                add(sheet, id)
    lines[LEFT_OUT] = homeless
    return {sheet: _without_empty_headings(ids) for sheet, ids in lines.items()}


def _without_empty_headings(lines: list[str]) -> tuple[str, ...]:
    return tuple(line for line, after in zip(lines, [*lines[1:], ""], strict=False) if is_id(line) or is_id(after))


def is_id(line: str) -> bool:
    return line.startswith("site.")
