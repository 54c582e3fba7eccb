"""Every rule on an inventory's typed values. Readers add the place in the file, and the audit adds the cell."""

import math
import re
from collections.abc import Iterator
from datetime import date
from typing import Literal, NamedTuple

from ..errors import Problem
from ..model.fields import CHECKPOINT_SIGNS, FIELDS, TABLES, TIERS, Field, Kind
from ..model.ledgers.coverage import NOT_A_POLICY
from .cells import Unreadable, is_blank, is_placeholder, quoted
from .limits import LARGEST, MAX_ROWS, MAX_TEXT, SMALLEST
from .records import STATUSES, Address, Inventory, Provenance, Row, Scalar, row_name
from .suggest import did_you_mean
from .values import parse_protection


class Violation(NamedTuple):
    """A broken rule. The address of a missing value is where it should be; that of a whole table has no row."""

    address: Address
    message: str
    mend: str
    severity: Literal["error", "warning"]
    code: str

    def problem(self, file: str, place: str = "") -> Problem:
        section, row, _ = self.address
        path = section if section in TABLES and not row else str(self.address)
        return Problem(file, self.message, self.mend, place, path)


class _Breach(NamedTuple):
    """A violation within one row."""

    name: str
    code: str
    message: str
    mend: str
    severity: Literal["error", "warning"] = "error"


_OF_ANY_JOB = {"run_length", "mtbi", "notes", "weights_size", "exports", "export_tier", "replicas_per_day", "replicate"}
_JOB_FIELDS = list(FIELDS["jobs"])
_OF_CHECKPOINTS = frozenset(_JOB_FIELDS[_JOB_FIELDS.index("checkpoint_size") :]) - _OF_ANY_JOB
_MUST_BE_BELOW = (
    ("checkpoint_offset", "checkpoint_interval"),
    ("checkpoint_pause", "checkpoint_interval"),
    ("snapshot_pause", "checkpoint_interval"),
    ("pause_overhead", "checkpoint_pause"),
)
_MUST_NOT_EXCEED = (("trainable_parameters", "parameters"), ("node_memory_in_use", "node_memory"))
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
_DENIAL = re.compile(
    r"((no|not|none|nobody|nothing|never|planned|yet|one|policy|enforced|in|place)\b\W*)+", re.IGNORECASE
)
_DOUBT = re.compile(r"\b(not enforced|unenforced|yet|planned|tb[cd]|hopefully|informal(ly)?|nobody)\b", re.IGNORECASE)
_MAX_SUGGESTIONS = 20  # each one searches every job's name


def check_inventory(inventory: Inventory) -> list[Violation]:
    found = list(_table_rules(inventory))
    for section, name, row in inventory.rows():
        breaches = [
            breach for key, stated in row.items() if (breach := _value_rule(FIELDS[section][key], stated.value))
        ]
        # A value that is wrong by itself is not compared with its neighbours.
        wrong = {breach.name for breach in breaches}
        numbers = {key: value for key, (value, _) in row.items() if isinstance(value, float) and key not in wrong}
        breaches += _order_rules(numbers)
        if section == "jobs":
            breaches += [*_read_rules(row, numbers), *_checkpoint_rules(row, numbers), *_idle_rule(row)]
        else:
            breaches += _other_rules(section, row)
        breaches += _provenance_rules(row)
        found += [Violation(Address(section, name, b.name), b.message, b.mend, b.severity, b.code) for b in breaches]
    return [*found, *_list_rules(inventory), *_growth_rule(inventory)]


def too_many(section: str, count: int) -> Violation | None:
    if count <= MAX_ROWS[section]:
        return None
    mend = "Put like jobs in one row, with `instances`" if section == "jobs" else "Merge rows, or split the plan"
    message = f"there are more rows than the limit of {MAX_ROWS[section]:,}"
    return Violation(Address(section, "", "name"), message, mend, "error", "too-many")


def _table_rules(inventory: Inventory) -> Iterator[Violation]:
    if not inventory.tables["jobs"]:
        yield Violation(Address("jobs", "", "name"), "there are no jobs", "List at least one job", "error", "required")
    for section in TABLES:
        if excess := too_many(section, len(inventory.tables[section])):
            yield excess
        seen = set()
        for name in inventory.names(section):
            if name.casefold() in seen:
                message = f"the name {quoted(name)} is used twice (letter case does not count)"
                yield Violation(Address(section, name, "name"), message, "Rename one of them", "error", "duplicate")
            seen.add(name.casefold())


def _value_rule(field: Field, value: Scalar) -> _Breach | None:
    kind, name = field.kind, field.name
    if isinstance(value, float | int) and kind.numeric:
        return _number_rule(field, value)
    expected = {Kind.DATE: date, Kind.NAMES: tuple}.get(kind, str)
    if kind.numeric or not isinstance(value, expected):
        return _Breach(name, "wrong-type", f"{quoted(str(value))} is no {kind.noun}", "Type the value again")
    if not isinstance(value, str):
        return None
    if kind is Kind.CHOICE and value not in field.choices:
        return _Breach(
            name, "bad-choice", f"{quoted(value)} is not one of the choices", did_you_mean("", field.choices)
        )
    if kind is Kind.PROTECTION:
        try:
            parse_protection(value)
        except Unreadable as error:
            return _Breach(name, "bad-choice", error.message, error.mend)
    if name == "name" and not value.strip():
        return _Breach(name, "required", "this row has no name", "Give it a name")
    return _text_rule(name, value)


def _number_rule(field: Field, value: float) -> _Breach | None:
    kind, name = field.kind, field.name
    if not math.isfinite(value) or abs(value) > LARGEST or 0 < abs(value) < SMALLEST:
        return _Breach(name, "out-of-range", f"{_shown(value, kind)} is out of range", "Check the number and its unit")
    if value not in field.bounds:
        mend = f"Give a value that is {field.bounds.words(kind)}"
        return _Breach(name, "out-of-range", f"{_shown(value, kind)} has no meaning here", mend)
    if kind is Kind.COUNT and value % 1:
        return _Breach(name, "not-whole", f"{_shown(value, kind)} is not a whole number", "Give a whole number")
    return None


def _text_rule(name: str, text: str) -> _Breach | None:
    if text.isascii() and len(text) <= MAX_TEXT:
        return None
    try:
        length = len(text.encode("utf-16-le")) // 2  # as a spreadsheet counts
    except UnicodeEncodeError:
        return _Breach(name, "bad-text", "the text holds half of a character", "Type it again")
    if length > MAX_TEXT:
        return _Breach(name, "too-long", f"{length:,} characters do not fit a cell", f"Shorten it to {MAX_TEXT:,}")
    return None


def _shown(value: float, kind: Kind) -> str:
    if kind is Kind.FRACTION:
        return f"{value * 100:.12g}%"
    return f"{value:.12g} {kind.unit}" if kind in (Kind.SIZE, Kind.DURATION, Kind.RATE, Kind.LINK) else f"{value:.12g}"


def _order_rules(numbers: dict[str, float]) -> Iterator[_Breach]:
    for small, large in _MUST_BE_BELOW:
        if small in numbers and large in numbers and numbers[small] >= numbers[large]:
            message = f"{numbers[small]:.12g} s is not below {large}, which is {numbers[large]:.12g} s"
            yield _Breach(small, "conflict", message, f"Shorten it, or lengthen {large}")
    for small, large in _MUST_NOT_EXCEED:
        if small in numbers and large in numbers and numbers[small] > numbers[large]:
            yield _Breach(
                small, "conflict", f"it is more than {large}, of which it is a part", "Correct one of the two"
            )


def _missing(name: str, reason: str, lost: str) -> _Breach:
    return _Breach(name, "missing-input", f"{reason}, so {lost} not computed", f"Add {name}", "warning")


def _read_rules(row: Row, numbers: dict[str, float]) -> Iterator[_Breach]:
    rates = [name for name in ("read_rate", "cold_read_rate") if name in row]
    requests: list[str] = [name for name in ("read_bytes", "hit_rate", "cold_hit_rate") if name in row]
    if rates:
        for name in requests:
            message = f"it stands beside {rates[0]}, which is measured behind the cache, so the cache would count twice"
            yield _Breach(
                name, "conflict", message, f"Give {rates[0]} alone, or read_bytes with a window and hit rates"
            )
        for name in ("expansion", "read_window"):
            if name in row and not requests:
                yield _Breach(name, "unused", f"it has no effect beside {rates[0]}", "Remove it", "warning")
        if "read_rate" not in row:
            yield _missing("read_rate", "there is a cold_read_rate but no read_rate", "warm reads are")
    elif "read_bytes" in row:
        if "read_window" not in row:
            yield _missing("read_window", "read_bytes has no window", "the job's reads are")
    elif stated := [name for name in ("read_window", *requests) if name in row]:
        message = f"{stated[0]} is given, but not the bytes that the job reads"
        yield _Breach("read_bytes", "missing-input", message, "Add read_bytes", "warning")
    if not rates and numbers.get("cold_hit_rate", 0) > numbers.get("hit_rate", 0):
        yield _Breach("cold_hit_rate", "suspect", "it is above hit_rate", "Check that they are not swapped", "warning")
    if numbers.get("cold_read_rate", math.inf) < numbers.get("read_rate", 0):
        yield _Breach(
            "cold_read_rate", "suspect", "it is below read_rate", "Check that they are not swapped", "warning"
        )


def _checkpoint_rules(row: Row, numbers: dict[str, float]) -> Iterator[_Breach]:
    signs = [name for name in CHECKPOINT_SIGNS if name in row]
    if not signs:
        if unused := [name for name in row if name in _OF_CHECKPOINTS and numbers.get(name) != 0]:
            message = f"the job saves no checkpoints, so nothing uses {', '.join(unused)}"
            yield _Breach(unused[0], "unused", message, "Add checkpoint_size and checkpoint_interval", "warning")
        return
    for name, example in (("checkpoint_interval", "30 min"), ("retained", "3")):
        if name not in row:
            message = f"it is required, since the job saves checkpoints (it has {signs[0]})"
            yield _Breach(name, "required", message, f"Add it, as `{name}: {example}`")
    if "checkpoint_pause" not in row and ("checkpoint_mode" not in row or row["checkpoint_mode"].value == "sync"):
        mend = "Add it, as `checkpoint_pause: 60 s`, or set checkpoint_mode to async or tiered"
        yield _Breach("checkpoint_pause", "required", "it is required for synchronous checkpoints", mend)
    if signs == ["checkpoint_interval"]:
        yield _missing("checkpoint_size", "the checkpoints have neither a size nor parameters", "their figures are")
    for name in ("parameters", "trainable_parameters"):
        if numbers.get(name, math.inf) < _FEWEST_PARAMETERS:
            mend = f"If it is in billions, write {numbers[name]:g}B"
            yield _Breach(name, "suspect", f"{numbers[name]:g} parameters are very few", mend, "warning")
    for name in (f"{tier}_until" for tier in TIERS):
        if 0 < numbers.get(name, 0) < numbers.get("checkpoint_interval", 0):
            message = f"{numbers[name]:g} s is less than one interval, so it keeps nothing"
            yield _Breach(name, "suspect", message, "Check its unit: m means minutes", "warning")
    counts_inflight = "retained_includes_inflight" in row and row["retained_includes_inflight"].value == "yes"
    if counts_inflight and numbers.get("retained") == 1:
        message = "the one generation kept is the one being written, so none survives a failure during a save"
        yield _Breach("retained", "suspect", message, "Keep at least 2", "warning")


def _idle_rule(row: Row) -> Iterator[_Breach]:
    if row.keys() - {"name", "notes"} and _DEMANDS.isdisjoint(row):
        message = "the job gives no reads, writes, operations or checkpoints, so it adds 0 to every figure"
        yield _Breach("name", "missing-input", message, "Add them, or write read_rate: 0 GB/s if that is so", "warning")


def _growth_rule(inventory: Inventory) -> Iterator[Violation]:
    growing = [row for row in inventory.tables["data"] if "annual_growth" in row and row["annual_growth"].value]
    if growing and "planning_years" not in inventory.singles["site"]:
        message = "it has no effect, since there is no planning horizon to grow over"
        address = Address("data", row_name(growing[0]), "annual_growth")
        yield Violation(address, message, "Add site.planning_years", "warning", "unused")


def _other_rules(section: str, row: Row) -> Iterator[_Breach]:
    if section == "data" and "size" not in row:
        yield _missing("size", "this data has no size", "its tier's capacity is")
    if section == "overlaps" and "jobs" not in row:
        yield _Breach("jobs", "required", "the overlap does not list its jobs", "List the jobs that may run together")
    if "jobs" in row and row["jobs"].value == ():
        yield _Breach("jobs", "no-jobs", "the list names no job", "Name its jobs, or remove the row", "warning")
    if "enforced_by" in row:
        policy = str(row["enforced_by"].value)
        denied = (
            policy.casefold() in NOT_A_POLICY or is_blank(policy) or is_placeholder(policy) or _DENIAL.fullmatch(policy)
        )
        if denied or _DOUBT.search(policy):
            message = f"any text here, even {quoted(policy)}, says that a scheduler keeps the overlaps apart"
            mend = "Name the policy, or leave the field empty"
            yield _Breach("enforced_by", "conflict", message, mend, "error" if denied else "warning")
    for name in row if section == "boundaries" else ():
        if name != "notes" and is_placeholder(text := str(row[name].value)):
            yield _Breach(
                name, "suspect", f"{quoted(text)} records no boundary", "Describe it, or leave it blank", "warning"
            )


def _provenance_rules(row: Row) -> Iterator[_Breach]:
    groups: dict[Provenance, list[str]] = {}
    for name, stated in row.items():
        groups.setdefault(stated.provenance, []).append(name)
    unproven: list[str] = []
    lacking: dict[str, None] = {}
    for provenance, names in groups.items():
        if provenance.status not in STATUSES:
            yield _Breach(
                names[0], "bad-choice", f"{quoted(provenance.status)} is no status", did_you_mean("", STATUSES)
            )
        for text in (provenance.owner, provenance.window, provenance.boundary, provenance.source):
            if breach := _text_rule(names[0], text):
                yield breach._replace(message=f"in its provenance, {breach.message}")
        if provenance.counts_as != provenance.status:
            unproven += names
            lacking |= dict.fromkeys(provenance.lacking)
    if unproven:
        others = f", as do {len(unproven) - 1} more beside it" if len(unproven) > 1 else ""
        message = f"it is marked measured but has no {', '.join(lacking)}, so it counts as assumed{others}"
        yield _Breach(unproven[0], "unproven", message, "Give owner, collected, window and boundary", "warning")


def _list_rules(inventory: Inventory) -> Iterator[Violation]:
    jobs = dict.fromkeys(inventory.names("jobs"))
    unknown = 0
    for section in ("overlaps", "recovery"):
        for row in inventory.tables[section]:
            address = Address(section, row_name(row), "jobs")
            names = row["jobs"].value if "jobs" in row else ()
            seen = set()
            for name in names if isinstance(names, tuple) else ():
                if name in seen:
                    yield Violation(address, f"{quoted(name)} is listed twice", "List it once", "error", "duplicate")
                elif name not in jobs:
                    unknown += 1
                    mend = did_you_mean(name, jobs) if jobs and unknown <= _MAX_SUGGESTIONS else "Add it to the jobs"
                    yield Violation(address, f"there is no job called {quoted(name)}", mend, "error", "unknown-job")
                seen.add(name)
