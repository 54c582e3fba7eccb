"""Where the inputs come from: the assumptions still open and, for the buyer alone, owners, prices and notes."""

from collections.abc import Sequence

from ...calculation.adjustments import adjustment_words
from ...calculation.evaluation import Evaluation
from ...formats.kinds import DASH, Kind
from ...formats.report.blocks import Table
from ...inventory.records import Address, Provenance
from ...model.declare import PASS
from ...model.fields import ADJUSTABLE, FIELDS, TIERS
from ...model.fields.adjustments import APPROVAL
from ...model.ledgers import years
from ..requirements import Requirement
from ..tender import suppliers_see
from .tables import lowered, row_table, shown, site_table, titled
from .workload import saving_jobs

_PLACES = {tier: f"{tier.title()} tier" for tier in TIERS}


def _place(section: str, row: str) -> str:
    if not row:
        return _PLACES.get(section) or section.replace("_", " ").capitalize()
    return titled(FIELDS[section]["name"].label, row)


def assumptions(evaluation: Evaluation, requirements: Sequence[Requirement], internal: bool) -> Table | None:
    """The assumed inputs behind any threshold or restart timeline."""
    withheld = [] if internal else evaluation.inventory.adjusted
    readings = [each.figure for each in requirements if each.figure and each.figure.quantity.name not in withheld]
    readings += [evaluation.row("recovery", name, "recovery_time") for name in evaluation.names("recovery")]
    places: dict[str, list[str]] = {}
    for address, reading in evaluation.assumptions(readings):
        if reading.value is not None and (internal or suppliers_see(address.section, address.name)):
            value = "as listed" if reading.quantity.kind in (Kind.NAMES, Kind.TEXT) else shown(reading)
            entry = f"{lowered(address.field.label)}: {value}"
            if reading.is_default:
                entry += " (default)"
            places.setdefault(_place(address.section, address.row), []).append(entry)
    rows = [[place, "; ".join(entries)] for place, entries in places.items()]
    return Table(["Where", "Assumed values"], rows) if rows else None


def internal(evaluation: Evaluation) -> dict[str, object]:
    money = [each for each in evaluation.model.quantities.values() if each.kind.money and (each.public or each.field)]
    money = [each for each in money if each.ledger != years.SITE.key]  # the decision section has those
    site = [evaluation.site(each.name) for each in money if each.scope == "site"]
    priced = any(each.provenance for each in site)
    in_use = [each.quantity.name for each in site if each.provenance or (each.quantity.public and each.number)]
    if not evaluation.site("write_service").number:
        in_use = [name for name in in_use if name != "served_stall_cost"]
    by_job = ["stall_fraction", *(each.name for each in money if each.scope == "jobs")]
    checks = [evaluation.check(name) for name in evaluation.model.checks]
    open_checks = [
        [evaluation.model.checks[each.name].label, each.result, each.message] for each in checks if each.result != PASS
    ]
    notes = [
        [_place(section, name), str(row["notes"].value)]
        for section, name, row in evaluation.inventory.rows()
        if "notes" in row
    ]
    adjustments = [
        [ADJUSTABLE[name][0], shown(evaluation.site(name)), adjustment_words(evaluation, name)]
        + [str(evaluation.inventory.singles[name][field].value) for field in APPROVAL]
        for name in evaluation.inventory.adjusted
    ]
    return {
        "fingerprint": evaluation.inventory.fingerprint,
        "adjustments": Table(["Figure", "Value", "Basis", "Reason", "Approved by", "Date"], adjustments, [1])
        if adjustments
        else None,
        "costs": site_table(evaluation, in_use) if priced else None,
        "job_costs": row_table(evaluation, "jobs", by_job, saving_jobs(evaluation)) if priced else None,
        "checks": Table(["Check", "Result", "Detail"], open_checks) if open_checks else None,
        "provenance": _provenance(evaluation),
        "notes": Table(["Where", "Note"], notes) if notes else None,
    }


def _provenance(evaluation: Evaluation) -> Table | None:
    """The table of owners and sources. The provenance that most values share stands once."""
    groups: dict[Provenance, list[Address]] = {}
    for address, provenance in evaluation.inventory.provenances():
        groups.setdefault(provenance, []).append(address)
    if not groups:
        return None
    usual = max(groups, key=lambda provenance: len(groups[provenance]))
    rows = [_provenance_row(_inputs(addresses), each) for each, addresses in groups.items() if each != usual]
    rows.append(_provenance_row("All others" if rows else "All", usual))
    return Table(["Inputs", "Status", "Owner", "Collected", "Window", "Measured at", "Source"], rows)


def _inputs(addresses: Sequence[Address]) -> str:
    places: dict[str, list[str]] = {}
    for address in addresses:
        places.setdefault(_place(address.section, address.row), []).append(lowered(address.field.label))
    return "\n".join(f"{place}: {', '.join(labels)}" for place, labels in places.items())


def _provenance_row(inputs: str, provenance: Provenance) -> list[str]:
    return [inputs, provenance.counts_as, *(str(part or DASH) for part in provenance[1:])]
