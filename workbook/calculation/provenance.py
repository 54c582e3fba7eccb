"""The one check that is not a live formula."""

from datetime import date

from ..formats.kinds import Kind
from ..inventory.records import Address, Inventory
from ..model.declare import FAIL, PASS
from ..model.ledgers.checks import STALE_AFTER_DAYS
from ..model.model import Model

PROVENANCE_CHECK = "provenance_complete"


def provenance_gaps(inventory: Inventory, model: Model) -> list[tuple[Address, str]]:
    """Each stated value whose provenance falls short, and how."""
    traced = list(inventory.provenances())
    dates = [provenance.collected for _, provenance in traced if provenance.collected]
    stated_date = inventory.singles["plan"].get("as_of")
    as_of = stated_date.value if stated_date else max(dates, default=None)
    gaps = []
    for address, provenance in traced:
        if model.version == 1 and provenance.status == "assumed":  # it asked as much of a guess as of a measurement
            provenance = provenance._replace(status="measured")
        if model.version > 1 and address.field.kind is Kind.TEXT:
            continue
        if lacking := provenance.lacking:
            gaps.append((address, f"has no {', '.join(lacking).replace('collected', 'date')}"))
        elif isinstance(as_of, date) and provenance.collected:
            age = (as_of - provenance.collected).days
            if age > STALE_AFTER_DAYS:
                gaps.append((address, f"is {age} days old, {age - STALE_AFTER_DAYS} over the limit"))
    return gaps


def provenance_outcome(inventory: Inventory, model: Model, *, labelled: bool = False) -> str:
    """It names the first value that falls short by its path, or by its label."""
    gaps = provenance_gaps(inventory, model)
    if not gaps:
        return PASS
    address, why = gaps[0]
    value = address.field.label + f" of {address.row}" * bool(address.row) if labelled else address
    return f"{FAIL}: {value} {why}" + (f"; {len(gaps) - 1:,} more fall short" if gaps[1:] else "")
