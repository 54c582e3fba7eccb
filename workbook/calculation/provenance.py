"""The one check that is not a live formula."""

from datetime import date
from functools import cache, partial

from ..formats.kinds import Kind
from ..inventory.records import TRACED, UNKNOWN_NUMBER, Address, Inventory, Provenance
from ..model.declare import FAIL, PASS
from ..model.fields import FIELDS
from ..model.ledgers.checks import STALE_AFTER_DAYS
from ..model.model import Model

PROVENANCE_CHECK = "provenance_complete"


def provenance_gaps(inventory: Inventory, model: Model) -> list[tuple[Address, str]]:
    """Each stated value whose provenance falls short, and how."""
    rows = list(inventory.rows())
    dates = {row[key].provenance.collected for section, _, row in rows for key in row.keys() & TRACED[section]}
    stated_date = inventory.singles["plan"].get("as_of")
    as_of = stated_date.value if stated_date else max(filter(None, dates), default=None)
    shortfall = cache(partial(_shortfall, as_of=as_of, model=model))
    # Model 1 asked as much of free text as of a number.
    asked = {
        section: [key for key in keys if model.version == 1 or FIELDS[section][key].kind is not Kind.TEXT]
        for section, keys in TRACED.items()
    }
    return [
        (Address(section, name, key), why)
        for section, name, row in rows
        for key in asked[section]
        if key in row and row[key].value != UNKNOWN_NUMBER and (why := shortfall(row[key].provenance))
    ]


def provenance_outcome(inventory: Inventory, model: Model, *, labelled: bool = False) -> str:
    """It names the first value that falls short by its path, or by its label."""
    gaps = provenance_gaps(inventory, model)
    if not gaps:
        return PASS
    address, why = gaps[0]
    value = str(address)
    if labelled:
        value = f"{address.field.label} of {address.row}" if address.row else address.field.label
    return f"{FAIL}: {value} {why}" + (f"; {len(gaps) - 1:,} more fall short" if gaps[1:] else "")


def _shortfall(provenance: Provenance, as_of: object, model: Model) -> str:
    """How a provenance falls short; empty if it does not."""
    if model.version == 1 and provenance.status == "assumed":  # it asked as much of a guess as of a measurement
        provenance = provenance._replace(status="measured")
    if lacking := provenance.lacking:
        return f"has no {', '.join(lacking).replace('collected', 'date')}"
    age = (as_of - provenance.collected).days if isinstance(as_of, date) and provenance.collected else 0
    return f"is {age} days old, {age - STALE_AFTER_DAYS} over the limit" if age > STALE_AFTER_DAYS else ""
