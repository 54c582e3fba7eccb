"""A value that is typed over another does not inherit its evidence."""

from collections.abc import Callable

from .changes import input_changes, renamed_rows
from .records import Address, Inventory, Provenance, Stated
from .settings import with_values


def has_same_evidence(before: Provenance, after: Provenance) -> bool:
    """A new owner or boundary alone is no evidence for a new value."""
    return after._replace(owner=before.owner, boundary=before.boundary) == before


def with_typed_values_assumed(built: Inventory, reviewed: Inventory, source: Callable[[Address], str]) -> Inventory:
    """Each value that changed while its provenance did not becomes assumed. `source` says where it was typed."""
    changed = [change.address for change in input_changes(built, reviewed) if change.kind == "value"]
    if not changed:
        return reviewed
    renames = renamed_rows(built, reviewed)
    earlier = {
        address._replace(row=renames.get(address.section, {}).get(address.row, address.row)): provenance
        for address, provenance in built.provenances()
    }
    values = dict(reviewed.values())
    assumed = {}
    for address in changed:
        if address in values and address.field.traced:
            value, provenance = values[address]
            if has_same_evidence(earlier.get(address, Provenance()), provenance):
                assumed[address] = Stated(value, provenance._replace(status="assumed", source=source(address)))
    return with_values(reviewed, assumed)
