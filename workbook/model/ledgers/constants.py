"""Numbers of the model. They stand in cells, so that no formula hides one."""

from ...formats.formula import Node, call
from ...formats.kinds import Kind
from ..declare import Constant, Ledger
from ..fields import FIELDS
from ..names import defined_name

_NVIDIA = "NVIDIA's B200 SuperPOD guidance, September 2026"
_GUIDANCE = {("standard", "read"): 40, ("standard", "write"): 20, ("enhanced", "read"): 125, ("enhanced", "write"): 62}

# By section and field: defaults that say more than "nothing" or "one".
DEFAULTS = {
    (section, name): Constant(
        f"default_{defined_name(section, name)}",
        f"Default {field.label.lower()}",
        field.kind,
        field.about,
        field.default,
    )
    for section, fields in FIELDS.items()
    for name, field in fields.items()
    if isinstance(field.default, int | float) and field.default not in (0, 1)
}

# Numbers that stand in formulas as they are. Explanations give their words, and a fitted workbook their names.
UNIT_FACTORS: dict[Node, Constant] = {
    1000.0: Constant("gb_per_tb", "GB in a TB", Kind.COUNT, "1,000 GB/TB", 1000),
    8.0: Constant("bits_per_byte", "Bits in a byte", Kind.COUNT, "8 bits/byte", 8),
    24.0: Constant("hours_per_day", "Hours in a day", Kind.COUNT, "24 h/day", 24),
    86400.0: Constant("seconds_per_day", "Seconds in a day", Kind.COUNT, "86,400 s/day", 86400),
    call("^", 10.0, 12.0): Constant("bytes_per_tb", "Bytes in a TB", Kind.COUNT, "10^12 bytes/TB", 1e12),
}
_NUDGE = Constant("nudge", "Nudge", Kind.RATIO, "Keeps float noise from deciding a tie", 1e-9)
NUDGE = call("^", 10.0, call("-", 9.0))
NAMED_NUMBERS: dict[Node, Constant] = UNIT_FACTORS | {NUDGE: _NUDGE}

# fmt: off
SITE = Ledger("constants", "Constants", "The model's own numbers, and the site's inputs as they are used.", "site", (
    "Defaults that are judgements",
    *DEFAULTS.values(),
    "Conventions",
    Constant("weight_bytes", "Bytes per exported parameter", Kind.BYTES, "Weights in a 16-bit format", 2),
    Constant("month_days", "Days in a month", Kind.COUNT, "For the cost of replication", 30),
    Constant("year_months", "Months in a year", Kind.COUNT, "For a year of monthly charges", 12),
    Constant("year_days", "Days in a year", Kind.COUNT, "For the saves that finished runs leave", 365),
    Constant("usual_node_gpus", "GPUs of a usual node", Kind.COUNT, "The most, where no input shows how many", 8),
    Constant("queue_intervals", "Intervals shown", Kind.COUNT, "How many of the longest the drain queue spans", 4),
    "Reference architecture",
    Constant("unit_systems", "Systems in a scalable unit", Kind.COUNT, _NVIDIA, 32),
    *(Constant(f"unit_{level}_{way}", f"{level.title()} {way}s of a unit", Kind.RATE, _NVIDIA, rate)
      for (level, way), rate in _GUIDANCE.items()),
))
# fmt: on
