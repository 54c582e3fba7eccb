"""The rules between the fields of one row."""

import math
import re
from collections.abc import Iterator

from ...formats.cells import is_blank, is_placeholder, quoted
from ...formats.kinds import Kind
from ...formats.suggest import did_you_mean
from ...model.fields import CHECKPOINT_SIGNS, FIELDS, TIERS
from ...model.names import NOT_A_POLICY
from ..limits import MOST_INDEPENDENT
from ..records import STATUSES, UNKNOWN_NUMBER, Provenance, Row
from .one_value import text_rule
from .violation import RowViolation, missing

MUST_BE_BELOW = (
    ("checkpoint_pause", "checkpoint_interval"),
    ("snapshot_pause", "checkpoint_interval"),
    ("pause_overhead", "checkpoint_pause"),
)
MUST_NOT_EXCEED = (("trainable_parameters", "parameters"), ("node_memory_in_use", "node_memory"))
_DENIAL = re.compile(
    r"((no|not|none|nobody|nothing|never|planned|yet|one|policy|enforced|in|place)\b\W*)+", re.IGNORECASE
)
_DOUBT = re.compile(r"\b(not enforced|unenforced|yet|planned|tb[cd]|hopefully|informal(ly)?|nobody)\b", re.IGNORECASE)
_OF_ANY_JOB = {
    "run_length",
    "runs_per_year",
    "mtbi",
    "notes",
    "weights_size",
    "exports",
    "export_tier",
    "replicas_per_day",
    "replicate",
}
_JOB_FIELDS = list(FIELDS["jobs"])
OF_CHECKPOINTS = frozenset(_JOB_FIELDS[_JOB_FIELDS.index("checkpoint_size") :]) - _OF_ANY_JOB
_FEWEST_PARAMETERS = 10_000
_DEMANDS = {name for name, field in FIELDS["jobs"].items() if field.kind in (Kind.RATE, Kind.OPERATIONS)}
_DEMANDS |= {
    *CHECKPOINT_SIGNS,
    *OF_CHECKPOINTS,
    "read_bytes",
    "read_window",
    "hit_rate",
    "exports",
    "replicas_per_day",
}


def order_rules(numbers: dict[str, float]) -> Iterator[RowViolation]:
    interval = "durable_interval" if "durable_interval" in numbers else "checkpoint_interval"
    for small, large in (("checkpoint_offset", interval), *MUST_BE_BELOW):
        if small in numbers and large in numbers and numbers[small] >= numbers[large]:
            message = f"{numbers[small]:.12g} s is not below {large}, which is {numbers[large]:.12g} s"
            yield RowViolation(small, "conflict", message, f"Shorten it, or lengthen {large}")
    for small, large in MUST_NOT_EXCEED:
        if small in numbers and large in numbers and numbers[small] > numbers[large]:
            yield RowViolation(
                small, "conflict", f"it is more than {large}, of which it is a part", "Correct one of the two"
            )


def other_rules(section: str, row: Row) -> Iterator[RowViolation]:
    if section == "data" and "size" not in row:
        yield missing("size", "this data has no size", "its tier's capacity is")
    if "planned_gpus" in row and "cluster_gpus" not in row:
        message = "planned_gpus says how far the cluster grows, so it needs the cluster's GPUs of today"
        yield RowViolation("cluster_gpus", "required", message, "Add site.cluster_gpus")
    if section == "overlaps" and "jobs" not in row:
        yield RowViolation(
            "jobs", "required", "the overlap does not list its jobs", "List the jobs that may run together"
        )
    if "jobs" in row and row["jobs"].value == ():
        yield RowViolation("jobs", "no-jobs", "the list names no job", "Name its jobs, or remove the row", "warning")
    if "enforced_by" in row:
        policy = str(row["enforced_by"].value)
        denied = (
            policy.casefold() in NOT_A_POLICY or is_blank(policy) or is_placeholder(policy) or _DENIAL.fullmatch(policy)
        )
        if denied or _DOUBT.search(policy):
            message = f"any text here, even {quoted(policy)}, says that a scheduler keeps the overlaps apart"
            mend = "Name the policy, or leave the field empty"
            yield RowViolation("enforced_by", "conflict", message, mend, "error" if denied else "warning")
    for name in row if section == "boundaries" else ():
        text = str(row[name].value)
        if name != "notes" and is_placeholder(text) and "none" not in text.lower():  # there may well be no cache
            yield RowViolation(
                name, "suspect", f"{quoted(text)} records no boundary", "Describe it, or leave it blank", "warning"
            )


def provenance_rules(row: Row) -> Iterator[RowViolation]:
    groups: dict[Provenance, list[str]] = {}
    for name, stated in row.items():
        groups.setdefault(stated.provenance, []).append(name)
    unproven: list[str] = []
    lacking: dict[str, None] = {}
    for provenance, names in groups.items():
        if provenance.status not in STATUSES:
            yield RowViolation(
                names[0], "bad-choice", f"{quoted(provenance.status)} is no status", did_you_mean("", STATUSES)
            )
        for text in (provenance.owner, provenance.window, provenance.boundary, provenance.source):
            if violation := text_rule(names[0], text):
                yield violation._replace(message=f"in its provenance, {violation.message}")
        if provenance.counts_as != provenance.status:
            unproven += names
            lacking |= dict.fromkeys(provenance.lacking)
    if unproven:
        others = f", as do {len(unproven) - 1} more beside it" if len(unproven) > 1 else ""
        message = f"it is marked measured but has no {', '.join(lacking)}, so it counts as assumed{others}"
        yield RowViolation(unproven[0], "unproven", message, "Give owner, collected, window and boundary", "warning")


def read_rules(row: Row, numbers: dict[str, float]) -> Iterator[RowViolation]:
    rates = [name for name in ("read_rate", "cold_read_rate") if name in row]
    requests: list[str] = [
        name for name in ("read_bytes", "samples_per_second", "hit_rate", "cold_hit_rate") if name in row
    ]
    if rates:
        for name in requests:
            message = f"it stands beside {rates[0]}, which is measured behind the cache, so the cache would count twice"
            yield RowViolation(
                name, "conflict", message, f"Give {rates[0]} alone, or read_bytes with a window and hit rates"
            )
        for name in ("expansion", "read_window"):
            if name in row and not requests:
                yield RowViolation(name, "unused", f"it has no effect beside {rates[0]}", "Remove it", "warning")
        if "read_rate" not in row and "gpu_read_rate" not in row:
            yield missing("read_rate", "there is a cold_read_rate but no read_rate", "warm reads are")
    elif "samples_per_second" in row:
        yield from _sample_rules(row)
    elif "read_bytes" in row:
        if "read_window" not in row:
            yield missing("read_window", "read_bytes has no window", "the job's reads are")
    elif stated := [name for name in ("read_window", *requests) if name in row]:
        message = f"{stated[0]} is given, but not the bytes that the job reads"
        yield RowViolation("read_bytes", "missing-input", message, "Add read_bytes", "warning")
    if not rates and numbers.get("cold_hit_rate", 0) > numbers.get("hit_rate", 0):
        yield RowViolation(
            "cold_hit_rate", "suspect", "it is above hit_rate", "Check that they are not swapped", "warning"
        )
    if numbers.get("cold_read_rate", math.inf) < numbers.get("read_rate", 0):
        yield RowViolation(
            "cold_read_rate", "suspect", "it is below read_rate", "Check that they are not swapped", "warning"
        )


def _sample_rules(row: Row) -> Iterator[RowViolation]:
    if "read_bytes" in row:
        message = "it stands beside samples_per_second, and both state the job's reads"
        yield RowViolation("read_bytes", "conflict", message, "Keep one of the two")
        return
    if "sample_size" not in row:
        yield missing("sample_size", "samples_per_second has no sample size", "the job's reads are")
    for name in ("expansion", "read_window"):
        if name in row:
            mend = "Remove it, and give sample_size as it is stored"
            yield RowViolation(name, "unused", "it has no effect beside samples_per_second", mend, "warning")


def _timing_rules(row: Row, numbers: dict[str, float]) -> Iterator[RowViolation]:
    if "durable_interval" in numbers and "checkpoint_interval" in numbers:
        durable, interval = numbers["durable_interval"], numbers["checkpoint_interval"]
        saves = round(durable / interval, 9)
        if saves % 1 or not saves:
            message = f"{durable:.12g} s is no whole multiple of checkpoint_interval, which is {interval:.12g} s"
            mend = f"Make it {interval * max(1, round(saves)):.12g} s, say: only a save can go on to shared storage"
            yield RowViolation("durable_interval", "conflict", message, mend)
        elif saves > 1 and ("checkpoint_mode" not in row or row["checkpoint_mode"].value != "tiered"):
            message = "only tiered saves can stay off shared storage"
            yield RowViolation("durable_interval", "conflict", message, "Set checkpoint_mode to tiered, or remove it")
    independent = "save_timing" in row and row["save_timing"].value == "independent"
    if independent and numbers.get("instances", 1) > MOST_INDEPENDENT:
        message = f"at most {MOST_INDEPENDENT:,} instances of a job can save independently"
        yield RowViolation("instances", "too-many", message, "Check the number, or split the job")


def checkpoint_rules(row: Row, numbers: dict[str, float]) -> Iterator[RowViolation]:
    signs = [name for name in CHECKPOINT_SIGNS if name in row]
    if not signs:
        if unused := [name for name in row if name in OF_CHECKPOINTS and row[name].value not in (0, UNKNOWN_NUMBER)]:
            message = f"the job saves no checkpoints, so nothing uses {', '.join(unused)}"
            yield RowViolation(unused[0], "unused", message, "Add checkpoint_size and checkpoint_interval", "warning")
        return
    for name, example in (("checkpoint_interval", "30 min"), ("retained", "3")):
        if name not in row:
            message = f"it is required, since the job saves checkpoints (it has {signs[0]})"
            mend = f"Add it, as `{name}: {example}`. If the job saves nothing, remove {signs[0]}"
            yield RowViolation(name, "required", message, mend)
    if "checkpoint_pause" not in row and ("checkpoint_mode" not in row or row["checkpoint_mode"].value == "sync"):
        mend = "Add it, as `checkpoint_pause: 60 s`, or set checkpoint_mode to async or tiered"
        yield RowViolation("checkpoint_pause", "required", "it is required for synchronous checkpoints", mend)
    yield from _timing_rules(row, numbers)
    if signs == ["checkpoint_interval"]:
        yield missing("checkpoint_size", "the checkpoints have neither a size nor parameters", "their figures are")
    for name in ("parameters", "trainable_parameters"):
        if numbers.get(name, math.inf) < _FEWEST_PARAMETERS:
            mend = f"If it is in billions, write {numbers[name]:g}B"
            yield RowViolation(name, "suspect", f"{numbers[name]:g} parameters are very few", mend, "warning")
    for name in (*(f"{tier}_until" for tier in TIERS), "run_length"):
        if 0 < numbers.get(name, 0) < numbers.get("checkpoint_interval", 0):
            message = f"{numbers[name]:g} s is less than one interval, so nothing is kept by age"
            yield RowViolation(name, "suspect", message, "Check its unit: m means minutes", "warning")
    counts_inflight = "retained_includes_inflight" in row and row["retained_includes_inflight"].value == "yes"
    if counts_inflight and numbers.get("retained") == 1:
        message = "the one generation kept is the one being written, so none survives a failure during a save"
        yield RowViolation("retained", "suspect", message, "Keep at least 2", "warning")


def per_gpu_rule(row: Row) -> Iterator[RowViolation]:
    for name in ("gpu_read_rate", "gpu_checkpoint_size"):
        if name in row and "gpus" not in row:
            yield missing("gpus", f"{name} is for each GPU, but the job has no gpus", "what rests on it is")


def idle_rule(row: Row) -> Iterator[RowViolation]:
    if _DEMANDS.isdisjoint(row):
        message = "the job gives no reads, writes, operations or checkpoints, so it adds 0 to every figure"
        mend = "Add them, or write read_rate: 0 GB/s if that is so"
        remark = ". In a table, start a title or a remark with #" if len(row) == 1 else ""
        yield RowViolation("name", "missing-input", message, mend + remark, "warning")
