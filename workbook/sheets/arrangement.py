"""Which sheet each figure of a fitted model stands on. Small ledgers share one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from ..calculation.fit import FittedModel
from ..formats.formula import refs
from ..formats.kinds import Kind
from ..model.declare import JOB_SETS, Ledger, Used
from ..model.ledgers import checks
from ..model.model import Model, Quantity
from .file_format import CHECKS

OTHER_INPUTS = "constants"  # the model's numbers, and the site inputs that no ledger asks to show
CAPACITY = "capacity"
POSITION = "position"
_ALWAYS_WITH = {
    "queue": "checkpoints",
    "ownership": CAPACITY,
    "data_sizes": CAPACITY,
    "job_goodput": "job_saves",
    "job_queue": "job_saves",
    "job_retention": "job_saves",
    "restores": "job_saves",
    "members": "job_saves",
    "overlap_restores": "envelopes",
    checks.STEPS.key: CHECKS,
    "cluster": "",  # each of its lines goes before its first reader
}
_ABOUT = {
    "job_saves": "What one instance of each job writes, keeps and restores.",
    "recovery": "The restart against the RTO: of several scenarios, the one with the least slack.",
    CAPACITY: "From live data to usable and raw capacity, and what it costs. Every job counts.",
}


@dataclass(frozen=True, eq=False)
class Arrangement(Model):
    """A fitted model in the shape of a whole one. Each quantity's `ledger` is the sheet that it stands on."""

    placed: Mapping[str, Quantity]
    lines: Mapping[str, tuple[str, ...]]  # of each site ledger: ids, and headings, which have no dot
    hosts: Mapping[str, str]  # the tables that have no sheet of their own, each with the site ledger that holds it

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        return dict(self.placed)


def arranged(fitted: FittedModel) -> Arrangement:
    whole = fitted.whole
    hosts = {"data": CAPACITY}
    if fitted.usage.is_single("recovery"):
        hosts["recovery"] = "recovery"
    sheets = _sheets_of_ledgers(fitted)
    placed = {id: each for id, each in whole.quantities.items() if each.field or each.name == "index"}
    for table in ("jobs", "data", *JOB_SETS):
        words = "In the input table, whose heading is 1"
        placed[f"{table}.{POSITION}"] = Quantity(table, POSITION, "Position", Kind.COUNT, words, POSITION)
    for id, quantity in fitted.quantities.items():
        sheet = sheets.get(quantity.ledger, quantity.ledger)
        if sheet == "job_checks":  # an outcome stands beside the figures that it judges
            judged = (placed[each].ledger for each in refs(fitted.formulas[id]) if each in placed)
            sheet = "job_reads" if "job_reads" in judged else "job_saves"
        placed[id] = replace(quantity, ledger=hosts.get(quantity.scope, sheet))
    lines = _lines(fitted, sheets, placed)
    for sheet, ids in lines.items():
        for id in placed.keys() & {*ids, *(f"{each}_driver" for each in ids)}:
            placed[id] = replace(placed[id], ledger=sheet)
    in_use = {each.ledger for each in placed.values()}

    def kept(ledgers: tuple[Ledger, ...]) -> tuple[Ledger, ...]:
        used = (each for each in ledgers if each.key in in_use)
        return tuple(replace(each, about=_ABOUT.get(each.key, each.about), entries=()) for each in used)

    main, working = kept(whole.main_ledgers), kept(whole.working_ledgers)
    return Arrangement(whole.version, whole.fields, main, working, whole.declared_checks, placed, lines, hosts)


def _sheets_of_ledgers(fitted: FittedModel) -> dict[str, str]:
    """Without the cluster's GPUs, only shared nodes have a mix."""
    return _ALWAYS_WITH if "site.cluster_gpus" in fitted.usage.live else _ALWAYS_WITH | {"job_mix": "job_saves"}


def _lines(
    fitted: FittedModel, sheets: Mapping[str, str], placed: Mapping[str, Quantity]
) -> dict[str, tuple[str, ...]]:
    """Each site ledger as declared, less what is not live. An undeclared line goes before its first reader."""
    lines: dict[str, list[str]] = {sheets.get(each.key, each.key): [] for each in fitted.whole.main_ledgers}
    of_site = {id: each for id, each in fitted.quantities.items() if each.scope == "site" and not each.field}
    homeless = [id for id in of_site if id not in fitted.whole.quantities or not placed[id].ledger]
    homeless = [id for id in homeless if placed[id].ledger not in (CHECKS, OTHER_INPUTS) and not id.endswith("_driver")]

    def add(sheet: str, id: str) -> None:
        for operand in refs(fitted.formulas.get(id, 0.0)):
            if operand in homeless:
                homeless.remove(operand)
                add(sheet, operand)
        lines[sheet].append(id)

    for ledger in fitted.whole.main_ledgers:
        sheet = sheets.get(ledger.key, ledger.key)
        for entry in ledger.entries:
            if isinstance(entry, str):
                lines[sheet].append(entry if sheet == ledger.key else f"{ledger.title}: {entry.lower()}")
            elif (id := f"site.{entry.name}") in fitted.formulas and (isinstance(entry, Used) or id in of_site):
                add(sheet, id)
    lines["checkpoints"] += ["Of all jobs", *homeless]
    return {sheet: tuple(ids) for sheet, ids in lines.items()}


def is_id(line: str) -> bool:
    return line.startswith(("site.", "recovery."))
