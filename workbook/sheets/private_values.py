"""What a buyer may want to clear before forwarding a workbook: money, and what people wrote about the values."""

from collections.abc import Iterator

from ..inventory.records import Address, Inventory
from ..model.fields.adjustments import APPROVAL
from .file_format import NOTES

_PROVENANCE_TEXTS = ("owner", "window", "boundary", "source")
_LONGEST = 1000  # characters of a change that the history shows


def is_private(address: Address) -> bool:
    is_of_approval = address.name in APPROVAL and address.name != "date"
    return address.field.kind.money or address.name == NOTES or is_of_approval


def private_values(inventory: Inventory) -> Iterator[tuple[str | Address, float | str]]:
    """Each with the input that holds it, or else with words for what it is."""
    for address, (value, _) in inventory.values():
        if is_private(address) and isinstance(value, float | str):
            yield address, value
    for part in _PROVENANCE_TEXTS:
        texts = dict.fromkeys(getattr(provenance, part) for _, provenance in inventory.provenances())
        yield from ((f"Provenance: {part}", each) for each in sorted(filter(None, texts)))
    for address, ends in sorted(inventory.ranges.items()):
        if is_private(address):
            yield from ((f"{address}, {end}", value) for end, value in ends._asdict().items())
    for name, settings in inventory.options.items():
        yield from ((f"Option {name}", f"{path}: {value}") for path, value in settings)
    for fingerprint, by, what in inventory.history:
        yield f"History of {fingerprint}", f"{by}: {what}"[:_LONGEST]
