"""The fields of a data row, an overlap and a recovery scenario."""

from ...formats.kinds import Kind
from .field import NOTES, POSITIVE, SHARE, TIERS, Bounds, Field, name_field

STAGES = {
    "detection": "Detection",
    "scheduling": "Scheduling",
    "allocation": "Allocation",
    "selection": "Checkpoint selection",
    "read": "Checkpoint read",
    "deserialization": "Deserialization",
    "redistribution": "Redistribution",
    "loader_preparation": "Loader preparation",
    "validation": "Validation",
}


def stages_before(stage: str) -> tuple[str, ...]:
    order = tuple(STAGES)
    return order[: order.index(stage)]


# fmt: off
DATA_FIELDS = (
    name_field("Data"),
    Field("kind", "Kind", Kind.CHOICE, "What sort of data this is", choices=("dataset", "prepared", "other")),
    Field("size", "Size", Kind.SIZE, "Stored size today"),
    Field("tier", "Tier", Kind.CHOICE, "Where it is kept", "shared", choices=TIERS),
    Field("annual_growth", "Annual growth", Kind.FRACTION, "Compounds over the planning horizon", 0),
    Field("annual_growth_amount", "Annual growth as an amount", Kind.YEARLY_SIZE,
          "Added each year, without compounding", 0),
    NOTES,
)

OVERLAP_FIELDS = (
    name_field("Overlap"),
    Field("jobs", "Jobs", Kind.NAMES, "The jobs that may run together: a list, or each with its count of instances"),
    NOTES,
)

RECOVERY_FIELDS = (
    name_field("Scenario"),
    Field("event", "Event", Kind.TEXT, "What fails"),
    Field("jobs", "Jobs", Kind.NAMES, "The jobs that must be restored", derived_words="all"),
    Field("scope", "Scope", Kind.CHOICE, "Whole jobs, or one node", "full", choices=("full", "node")),
    Field("share", "Share of interruptions", Kind.FRACTION, "How many of its jobs' interruptions are of this kind",
          bounds=SHARE),
    Field("rto", "RTO", Kind.DURATION, "Recovery time objective: from failure to a validated step", bounds=POSITIVE),
    Field("restore_rate", "Restore rate", Kind.RATE,
          "The read-back rate to demand: it raises the requirement. A rate on offer is the site's read service",
          bounds=POSITIVE),
    Field("restore_from", "Restore from", Kind.CHOICE, "Where they are read from", "shared",
          choices=(*TIERS, "peer", "local-nvme")),
    Field("read_amplification", "Read amplification", Kind.RATIO, "Bytes read ÷ bytes needed", 1,
          bounds=Bounds(low_open=True)),
    Field("topology", "Topology", Kind.TEXT, "What the job restarts on"),
    *(Field(stage, label, Kind.DURATION, "How long this stage takes", 0, judgement=True)
      for stage, label in STAGES.items() if stage != "read"),
    # An inventory may write these as one map: `starts_after: {loader_preparation: allocation}`.
    *(Field(f"{stage}_after", f"{label} starts after", Kind.CHOICE, "The earlier stage whose end starts it",
            derived_words="all earlier stages", choices=stages_before(stage))
      for stage, label in STAGES.items() if stages_before(stage)),
    NOTES,
)
# fmt: on
