"""Storage traffic as line rates."""

from collections.abc import Iterator

from ...formats.kinds import Kind
from ..declare import Figure, Ledger, Used, rounded, working
from .adjustments import if_adjusted

FLOWS = {
    "read_warm": "Warm reads",
    "read_cold": "Cold reads",
    "read_burst": "Synchronized start",
    "write_average": "Long-run writes",
    "write_drain": "Draining writes",
    "write_sync": "Synchronous writes",
    "write_burst": "Write burst",
}
BURST_OF = {"read_burst": "read_required", "write_burst": "write_required"}  # the figure that each burst sets


def _line_rates(flow: str, label: str) -> Iterator[Figure | str]:
    name, driver = f"network_{flow}", f"{flow}_driver"
    carried = f"{flow} * 8"
    if figure := BURST_OF.get(flow):  # the link margin covers the service margin, which must not count twice
        carried = if_adjusted(figure, f"{figure} / (1 + service_margin) * 8", f"{flow} * 8")
    yield label
    for step, words, formula in (
        ("payload", f"{label} × 8 bits/byte", carried),
        ("nominal", "Payload ÷ network efficiency", f"{name}_payload / network_efficiency"),
        ("required", "Nominal × (1 + link margin)", f"{name}_nominal * (1 + link_margin)"),
    ):
        yield Figure(f"{name}_{step}", f"{label}, {step}", Kind.LINK, words, formula, driver=driver)


# fmt: off
SITE = Ledger("network", "Network", "Line rates in each direction. Directions are never added.", "site", (
    "From payload to line rate",
    Used("network_efficiency"),
    Used("network_margin"),
    working("link_margin", "Link margin", Kind.FRACTION, "The larger of network margin and service margin",
            "MAX(network_margin, service_margin)"),
    *(entry for flow, label in FLOWS.items() for entry in _line_rates(flow, label)),
    "Uplinks",
    Figure("network_busier", "Busier direction", Kind.LINK, "The larger of the two burst requirements",
           "MAX(network_read_burst_required, network_write_burst_required)", working=True,
           driver="""IF(ISNUMBER(network_busier),
                        IF(network_busier = network_read_burst_required, read_burst_driver, write_burst_driver),
                        "")"""),
    Used("uplink_speed"),
    Figure("uplinks_required", "Uplinks required", Kind.COUNT, "Busier direction ÷ uplink speed, rounded up",
           f"ROUNDUP({rounded('network_busier / uplink_speed')}, 0)", driver="network_busier_driver"),
))
# fmt: on
