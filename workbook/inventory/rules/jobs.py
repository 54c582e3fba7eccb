"""The rules between a job's fields."""

import math
from collections.abc import Iterator

from ...formats.kinds import Kind
from ...model.fields import CHECKPOINT_SIGNS, FIELDS, TIERS
from ..records import Row
from .violation import Breach, missing

_OF_ANY_JOB = {"run_length", "mtbi", "notes", "weights_size", "exports", "export_tier", "replicas_per_day", "replicate"}
_JOB_FIELDS = list(FIELDS["jobs"])
_OF_CHECKPOINTS = frozenset(_JOB_FIELDS[_JOB_FIELDS.index("checkpoint_size") :]) - _OF_ANY_JOB
_FEWEST_PARAMETERS = 10_000
_DEMANDS = {name for name, field in FIELDS["jobs"].items() if field.kind in (Kind.RATE, Kind.OPERATIONS)}
_DEMANDS |= {
    *CHECKPOINT_SIGNS,
    *_OF_CHECKPOINTS,
    "read_bytes",
    "read_window",
    "hit_rate",
    "exports",
    "replicas_per_day",
}


def read_rules(row: Row, numbers: dict[str, float]) -> Iterator[Breach]:
    rates = [name for name in ("read_rate", "cold_read_rate") if name in row]
    requests: list[str] = [name for name in ("read_bytes", "hit_rate", "cold_hit_rate") if name in row]
    if rates:
        for name in requests:
            message = f"it stands beside {rates[0]}, which is measured behind the cache, so the cache would count twice"
            yield Breach(name, "conflict", message, f"Give {rates[0]} alone, or read_bytes with a window and hit rates")
        for name in ("expansion", "read_window"):
            if name in row and not requests:
                yield Breach(name, "unused", f"it has no effect beside {rates[0]}", "Remove it", "warning")
        if "read_rate" not in row:
            yield missing("read_rate", "there is a cold_read_rate but no read_rate", "warm reads are")
    elif "read_bytes" in row:
        if "read_window" not in row:
            yield missing("read_window", "read_bytes has no window", "the job's reads are")
    elif stated := [name for name in ("read_window", *requests) if name in row]:
        message = f"{stated[0]} is given, but not the bytes that the job reads"
        yield Breach("read_bytes", "missing-input", message, "Add read_bytes", "warning")
    if not rates and numbers.get("cold_hit_rate", 0) > numbers.get("hit_rate", 0):
        yield Breach("cold_hit_rate", "suspect", "it is above hit_rate", "Check that they are not swapped", "warning")
    if numbers.get("cold_read_rate", math.inf) < numbers.get("read_rate", 0):
        yield Breach("cold_read_rate", "suspect", "it is below read_rate", "Check that they are not swapped", "warning")


def checkpoint_rules(row: Row, numbers: dict[str, float]) -> Iterator[Breach]:
    signs = [name for name in CHECKPOINT_SIGNS if name in row]
    if not signs:
        if unused := [name for name in row if name in _OF_CHECKPOINTS and numbers.get(name) != 0]:
            message = f"the job saves no checkpoints, so nothing uses {', '.join(unused)}"
            yield Breach(unused[0], "unused", message, "Add checkpoint_size and checkpoint_interval", "warning")
        return
    for name, example in (("checkpoint_interval", "30 min"), ("retained", "3")):
        if name not in row:
            message = f"it is required, since the job saves checkpoints (it has {signs[0]})"
            yield Breach(name, "required", message, f"Add it, as `{name}: {example}`")
    if "checkpoint_pause" not in row and ("checkpoint_mode" not in row or row["checkpoint_mode"].value == "sync"):
        mend = "Add it, as `checkpoint_pause: 60 s`, or set checkpoint_mode to async or tiered"
        yield Breach("checkpoint_pause", "required", "it is required for synchronous checkpoints", mend)
    if signs == ["checkpoint_interval"]:
        yield missing("checkpoint_size", "the checkpoints have neither a size nor parameters", "their figures are")
    for name in ("parameters", "trainable_parameters"):
        if numbers.get(name, math.inf) < _FEWEST_PARAMETERS:
            mend = f"If it is in billions, write {numbers[name]:g}B"
            yield Breach(name, "suspect", f"{numbers[name]:g} parameters are very few", mend, "warning")
    for name in (*(f"{tier}_until" for tier in TIERS), "run_length"):
        if 0 < numbers.get(name, 0) < numbers.get("checkpoint_interval", 0):
            message = f"{numbers[name]:g} s is less than one interval, so nothing is kept by age"
            yield Breach(name, "suspect", message, "Check its unit: m means minutes", "warning")
    counts_inflight = "retained_includes_inflight" in row and row["retained_includes_inflight"].value == "yes"
    if counts_inflight and numbers.get("retained") == 1:
        message = "the one generation kept is the one being written, so none survives a failure during a save"
        yield Breach("retained", "suspect", message, "Keep at least 2", "warning")


def idle_rule(row: Row) -> Iterator[Breach]:
    if _DEMANDS.isdisjoint(row):
        message = "the job gives no reads, writes, operations or checkpoints, so it adds 0 to every figure"
        mend = "Add them, or write read_rate: 0 GB/s if that is so"
        remark = ". In a table, start a title or a remark with #" * (len(row) == 1)
        yield Breach("name", "missing-input", message, mend + remark, "warning")
