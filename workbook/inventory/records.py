"""An inventory once it is read: every value in its field's unit, with its own provenance."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from ..errors import Problem
from ..formats.cells import is_placeholder
from ..formats.kinds import Kind
from ..formats.numbers import EVERY_DIGIT, listed, number
from ..model.fields import ADJUSTABLE, FIELDS, SINGLES, TABLES, TIERS, Field
from ..model.fields.adjustments import AMOUNTS

STATUSES = ("assumed", "quoted", "measured", "policy")  # weakest first
TRACED = {section: [key for key, each in fields.items() if each.traced] for section, fields in FIELDS.items()}
WHAT_IF = "what-if"  # the source of a value from --set

# A number is a float in its Kind's unit, a choice is one of its Field's choices, and a list of jobs is a tuple.
Scalar = float | str | date | tuple[str, ...]
Mark = float | str  # how a job is in an overlap or scenario: with that many instances, or with ALL_INSTANCES
ALL_INSTANCES = "yes"
UNKNOWN_NUMBER = "unknown"  # a number that is stated to be missing. No default stands in for it


def is_unknown(value: object, field: Field) -> bool:
    return field.kind.numeric and value == UNKNOWN_NUMBER


class CountedJobs(tuple[str, ...]):
    """An overlap's list of jobs, where some have a count of instances. Make one with `job_list`."""

    counts: Mapping[str, float]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CountedJobs) and (tuple(self), self.counts) == (tuple(other), other.counts)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = tuple.__hash__


def job_list(marks: Iterable[tuple[str, Mark]]) -> tuple[str, ...]:
    """The value of a `jobs` field, from each job's name and mark."""
    pairs = list(marks)
    jobs = CountedJobs(name for name, _ in pairs)
    jobs.counts = {name: float(mark) for name, mark in pairs if not isinstance(mark, str)}
    return jobs if jobs.counts else tuple(jobs)


def marks_in(jobs: object) -> dict[str, Mark]:
    """Each job's mark in a list of jobs. Any other value has none."""
    counts = jobs.counts if isinstance(jobs, CountedJobs) else {}
    return {name: counts.get(name, ALL_INSTANCES) for name in jobs} if isinstance(jobs, tuple) else {}


def plain_jobs(jobs: tuple[str, ...]) -> list[str] | dict[str, Mark]:
    """A list of jobs for JSON or YAML: its names, or a map of marks if it has counts."""
    if not isinstance(jobs, CountedJobs):
        return list(jobs)
    return {name: mark if isinstance(mark, str) or mark % 1 else int(mark) for name, mark in marks_in(jobs).items()}


def with_counts(jobs: object) -> tuple[str, ...]:
    """Each job of a list as people read it: `eval`, or `eval: 8`."""
    return tuple(name if isinstance(mark, str) else f"{name}: {mark:.15g}" for name, mark in marks_in(jobs).items())


class Provenance(NamedTuple):
    """Where a value came from, as stated."""

    status: str = "assumed"
    owner: str = ""
    collected: date | None = None
    window: str = ""
    boundary: str = ""
    source: str = ""

    @property
    def lacking(self) -> tuple[str, ...]:
        return _lacking(self)

    @property
    def counts_as(self) -> str:
        """A measurement that does not say who, when, over what and where is an assumption."""
        return "assumed" if self.status == "measured" and self.lacking else self.status


@lru_cache(maxsize=4096)  # thousands of values share one provenance
def _lacking(provenance: Provenance) -> tuple[str, ...]:
    observed = provenance.status in ("quoted", "measured")
    needed = ("owner", "collected", "window", "boundary") if observed else ("owner", "collected")
    return tuple(name for name in needed if is_placeholder(str(getattr(provenance, name) or "")))


class Stated(NamedTuple):
    """A value that the inventory gives. Fields that are not traced keep the empty provenance."""

    value: Scalar
    provenance: Provenance = Provenance()


Row = dict[str, Stated]  # by field name; a field that is not stated is absent


class Address(NamedTuple):
    """Which value: `row` is a row's name, and empty in a section without rows."""

    section: str
    row: str
    name: str

    @property
    def field(self) -> Field:
        return FIELDS[self.section][self.name]

    def __str__(self) -> str:
        """The path as `--set` takes it."""
        head = {"plan": "", **{tier: f"tiers.{tier}" for tier in TIERS}}
        head |= {figure: f"adjustments.{figure}" for figure in ADJUSTABLE}
        return ".".join(part for part in (head.get(self.section, self.section), self.row, self.name) if part)


class OwnRequirement(NamedTuple):
    """A row of `requirements:`. With a threshold it is answered by a number, and without one by yes or no."""

    id: str
    text: str
    level: str = "must"
    weight: float = 1.0
    threshold: float | None = None
    unit: str = ""
    direction: str = ""
    best: float | None = None  # where a should on a scale earns its whole weight
    about: str = ""  # the id of the rate whose offer answers it

    def stated(self) -> dict[str, Any]:
        """Its fields as a file holds them."""
        return {name: value for name, value in self._asdict().items() if value not in (None, "")}

    def amount(self, value: float) -> str:
        return f"{number(value, EVERY_DIGIT)}{'' if self.unit in ('', '%') else ' '}{self.unit}"

    @property
    def limit(self) -> str:
        """`at least 99.9%`, or `yes`."""
        return "yes" if self.threshold is None else f"{self.direction} {self.amount(self.threshold)}"


class Round(NamedTuple):
    """Something that a reviewer did to the inputs which had that fingerprint."""

    fingerprint: str
    by: str
    what: str


class Range(NamedTuple):
    """How low and how high a stated number may turn out."""

    low: float
    high: float

    def holds(self, value: object) -> bool:
        return isinstance(value, float) and self.low <= value <= self.high


Option = tuple[tuple[str, str], ...]  # each path with the text of its value, as --set takes them


def row_name(row: Row) -> str:
    return str(row["name"].value)


@dataclass(frozen=True)
class Inventory:
    """A checked inventory. Treat it as opaque: `evaluate` gives its values."""

    singles: Mapping[str, Row] = field(default_factory=lambda: {section: {} for section in SINGLES})
    tables: Mapping[str, list[Row]] = field(default_factory=lambda: {section: [] for section in TABLES})
    file: str = field(default="", compare=False)
    sources: tuple[str, ...] = field(default=(), compare=False)  # every file that was read, so that none is overwritten
    warnings: tuple[Problem, ...] = field(default=(), compare=False)
    notes: tuple[Problem, ...] = field(default=(), compare=False)  # worth saying, but no reason for --strict to fail
    requirements: tuple[OwnRequirement, ...] = ()
    history: tuple[Round, ...] = field(default=(), compare=False)  # only a workbook keeps it
    origin: object = field(default=None, compare=False, repr=False)  # the audit of the workbook that it was read from
    what_ifs: tuple[str, ...] = field(default=(), compare=False)  # the command's --option and --set, in words
    # No figure of the plan rests on these two, so they are no part of the fingerprint.
    ranges: Mapping[Address, Range] = field(default_factory=dict)
    options: Mapping[str, Option] = field(default_factory=dict)

    def rows(self) -> Iterator[tuple[str, str, Row]]:
        """Section, row name and values of everything in the inventory."""
        for section in SINGLES:
            yield section, "", self.singles[section]
        for section in TABLES:
            for row in self.tables[section]:
                yield section, row_name(row), row

    def values(self) -> Iterator[tuple[Address, Stated]]:
        """Every stated value, each row's in the order of declaration."""
        for section, name, row in self.rows():
            for key in FIELDS[section]:
                if key in row:
                    yield Address(section, name, key), row[key]

    def provenances(self) -> Iterator[tuple[Address, Provenance]]:
        """That of every stated value which is traced, in the same order."""
        for section, name, row in self.rows():
            yield from [(Address(section, name, key), row[key].provenance) for key in TRACED[section] if key in row]

    def names(self, section: str) -> list[str]:
        return [row_name(row) for row in self.tables[section]]

    @property
    def adjusted(self) -> list[str]:
        """The figures that have an approved value or uplift."""
        return [figure for figure in ADJUSTABLE if self.singles[figure].keys() & set(AMOUNTS)]

    def _plan_text(self, name: str) -> str:
        stated = self.singles["plan"].get(name)
        return str(stated.value if stated else FIELDS["plan"][name].default)

    @property
    def title(self) -> str:
        return self._plan_text("title")

    @property
    def what_if_words(self) -> str:
        """What a report's heading adds, so that nobody takes its figures for those of the plan itself."""
        return f", with {listed(self.what_ifs)}" if self.what_ifs else ""

    @property
    def heading(self) -> str:
        return self.title + self.what_if_words

    @cached_property
    def currency(self) -> str:
        return self._plan_text("currency")

    @property
    def is_what_if(self) -> bool:
        return any(stated.provenance.source == WHAT_IF for _, _, row in self.rows() for stated in row.values())

    @property
    def fingerprint(self) -> str:
        """A short digest of values and provenance. It ignores the order of rows, and digits that spreadsheets drop."""
        spelled_once = cache(_spelled)
        lines = sorted(
            f"{section}\0{name}\0{key}\0{_spelled(value)}\0{spelled_once(provenance)}"
            for section, name, row in self.rows()
            for key, (value, provenance) in row.items()
        )
        lines += sorted("\0".join(map(_spelled, each.stated().values())) for each in self.requirements)
        digest = hashlib.sha256("\n".join(lines).encode("utf-8", "replace")).hexdigest()
        return f"{digest[:4]}-{digest[4:8]}-{digest[8:12]}"


def _spelled(value: Scalar | Provenance) -> str:
    if isinstance(value, Provenance):
        return "\0".join(map(str, value))
    if isinstance(value, tuple):
        return json.dumps(sorted(with_counts(value)))
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def plain_value(value: object) -> Any:
    """A value as JSON data."""
    if isinstance(value, date):
        return value.isoformat()
    return plain_jobs(value) if isinstance(value, tuple) else value


def to_plain(inventory: Inventory) -> dict[str, Any]:
    """The inventory as JSON data for a workbook's manifest. Each distinct provenance stands once."""
    seen: dict[Provenance, int] = {}

    def plain(row: Row) -> dict[str, Any]:
        return {
            name: [plain_value(value), seen.setdefault(provenance, len(seen))]
            for name, (value, provenance) in sorted(row.items())
        }

    return {
        "singles": {section: plain(inventory.singles[section]) for section in SINGLES},
        "tables": {section: [plain(row) for row in inventory.tables[section]] for section in TABLES},
        "provenance": [[str(part or "") for part in provenance] for provenance in seen],
        **({"requirements": [each.stated() for each in inventory.requirements]} if inventory.requirements else {}),
        **({"history": inventory.history} if inventory.history else {}),
        **({"ranges": sorted([*at, *ends] for at, ends in inventory.ranges.items())} if inventory.ranges else {}),
        **({"options": list(inventory.options.items())} if inventory.options else {}),
    }


def from_plain(data: Mapping[str, Any], file: str = "") -> Inventory:
    provenances = [
        Provenance(status, owner, date.fromisoformat(collected) if collected else None, *rest)
        for status, owner, collected, *rest in data["provenance"]
    ]

    def typed(declared: Field, value: Any) -> Scalar:
        if declared.kind is Kind.DATE:
            return date.fromisoformat(value)
        if declared.kind is Kind.NAMES:
            return job_list(value.items()) if isinstance(value, dict) else tuple(value)
        return float(value) if declared.kind.numeric and value != UNKNOWN_NUMBER else str(value)

    def row(section: str, plain: Mapping[str, Any]) -> Row:
        fields = FIELDS[section]
        return {name: Stated(typed(fields[name], value), provenances[i]) for name, (value, i) in plain.items()}

    return Inventory(
        {section: row(section, data["singles"].get(section, {})) for section in SINGLES},
        {section: [row(section, plain) for plain in data["tables"].get(section, [])] for section in TABLES},
        file,
        requirements=tuple(OwnRequirement(**each) for each in data.get("requirements", ())),
        history=tuple(Round(*map(str, each)) for each in data.get("history", ())),
        ranges={Address(*at): Range(float(low), float(high)) for *at, low, high in data.get("ranges", ())},
        options={
            str(name): tuple((str(path), str(text)) for path, text in pairs) for name, pairs in data.get("options", ())
        },
    )
