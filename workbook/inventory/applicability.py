"""Which rows a field applies to, and so which rows a path with * reaches."""

from ..model.fields import CHECKPOINT_SIGNS
from .records import Row
from .rules.rows import OF_CHECKPOINTS

# A job's field applies only where the job states one of these.
_NEEDS_ONE_OF: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(OF_CHECKPOINTS, CHECKPOINT_SIGNS),
    **dict.fromkeys(
        ("weights_size", "exports", "export_tier", "replicas_per_day", "replicate"), (*CHECKPOINT_SIGNS, "weights_size")
    ),
    **dict.fromkeys(("read_bytes", "read_window", "expansion"), ("read_bytes",)),
    **dict.fromkeys(("hit_rate", "cold_hit_rate"), ("read_bytes", "samples_per_second")),
    **dict.fromkeys(("read_rate", "cold_read_rate"), ("read_rate", "gpu_read_rate")),
    **dict.fromkeys(("gpu_read_rate", "gpu_checkpoint_size"), ("gpus",)),
    "samples_per_second": ("samples_per_second",),
}


def applies_to(section: str, row: Row, name: str) -> bool:
    if section != "jobs" or name in row:
        return True
    if name.startswith("gpu_") and "gpus" in row and row["gpus"].value == 0:
        return False
    if name == "durable_interval":
        return "checkpoint_mode" in row and row["checkpoint_mode"].value == "tiered"
    return name not in _NEEDS_ONE_OF or not row.keys().isdisjoint(_NEEDS_ONE_OF[name])
