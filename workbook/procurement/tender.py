"""A plan's tender: what identifies it, and what of the plan suppliers may see."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from ..calculation.evaluation import Evaluation
from ..formats.kinds import Kind
from ..inventory.records import Address, Inventory, Row, Stated
from ..model.fields import ADJUSTABLE, TIERS
from ..model.fields.adjustments import AMOUNTS
from .anonymous import anonymous, anonymous_as_released
from .requirements import requirements_and_gaps

# With the prices and the budget, these say what the buyer expects to pay. No requirement rests on them.
_TERMS_OF_PRICES = ("currency", "discount_rate", "support", "price_decline", "price_basis")
# Of the site and the tiers, suppliers see these alone. The rest is supply, failure rates and the buyer's own design.
_SHOWN_OF_THE_SITE = (
    *("cluster_nodes", "cluster_gpus", "planned_gpus", "client_link", "uplink_speed", "shared_fabric"),
    *("node_memory", "node_nvme", "planning_years", "delivery", "free_fraction"),
    *("network_efficiency", "network_margin", "service_margin", "coincidence_risk"),
)
# Of the rows, they see all but these: a model's size, failure rates, and the scheduler's policy.
_WITHHELD = (
    "parameters",
    "trainable_parameters",
    "bytes_per_parameter",
    "weights_size",
    "mtbi",
    "share",
    "enforced_by",
)
# Texts that are written for suppliers: whole sections, and single fields.
_PRINTED_SECTIONS = ("boundaries", "environment")
_PRINTED_FIELDS = ("event", "topology")


class Tender:
    """A plan's tender. `requirements` and `gaps` have the plan's own names."""

    def __init__(self, plan: Evaluation) -> None:
        self.plan, self.fingerprint = plan, tender_fingerprint(plan.inventory)
        self.requirements, self.gaps = requirements_and_gaps(plan)
        self.anonymous, self.released_anonymous = anonymous(plan), anonymous_as_released(plan)

    @cached_property
    def _released_fingerprints(self) -> tuple[str, str]:
        return self.plan.inventory.fingerprint, self.released_anonymous.inventory.fingerprint

    def is_known_by(self, fingerprint: str) -> bool:
        """Whether a sheet or a kit with this fingerprint is of this plan. Releases up to 0.2.0 printed another."""
        return fingerprint == self.fingerprint or fingerprint in self._released_fingerprints


def for_suppliers(plan: Evaluation, named: bool) -> Evaluation:
    """The plan under its own names, or under those of the tender."""
    return plan if named else anonymous(plan).evaluation


def sets_the_tender(address: Address) -> bool:
    """Whether a value is part of what is asked. Prices, notes and approvals are not."""
    field = address.field
    if field.kind.money or field.name in _TERMS_OF_PRICES:
        return False
    if address.section == "environment":
        return field.name != "notes"
    return field.traced or field.name in ("name", *AMOUNTS)


def suppliers_see(section: str, name: str) -> bool:
    """Whether a field's value may be printed for suppliers."""
    if section == "site" or section in TIERS:
        return name in _SHOWN_OF_THE_SITE
    return section not in ADJUSTABLE and name not in _WITHHELD


def tender_fingerprint(inventory: Inventory) -> str:
    """A digest of the values that set the tender, without their provenance."""

    def asked(section: str, row: Row) -> Row:
        return {name: Stated(each.value) for name, each in row.items() if sets_the_tender(Address(section, "", name))}

    singles = {section: asked(section, row) for section, row in inventory.singles.items()}
    tables = {section: [asked(section, row) for row in rows] for section, rows in inventory.tables.items()}
    return replace(inventory, singles=singles, tables=tables).fingerprint


def reworded_texts(plan: Evaluation) -> Iterator[tuple[str, str]]:
    """Each text for suppliers from which a name or a parameter count was taken: its place, and how it now reads."""
    texts = {f"requirements.{each.id}": each.text for each in plan.inventory.requirements}
    for address, (value, _) in plan.inventory.values():
        is_printed = address.section in _PRINTED_SECTIONS or address.name in _PRINTED_FIELDS
        if is_printed and address.name != "notes" and address.field.kind is Kind.TEXT:
            texts[str(address)] = str(value)
    scrub = anonymous(plan).scrub
    return ((place, scrub(text)) for place, text in texts.items() if scrub(text) != text)
