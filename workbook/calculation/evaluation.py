"""The results of an inventory. The workbook, the appendix, the reports and the JSON all read them from here."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from ..errors import Problem, WorkbookError
from ..formats.kinds import DASH
from ..formats.xlsx.engine import CellError, Value
from ..inventory.records import UNKNOWN_NUMBER, Address, Inventory, Provenance, Scalar, is_unknown
from ..model.declare import FAIL, NOT_APPLICABLE, PAIRS, PASS, UNKNOWN, scope_of
from ..model.fields import FIELDS, TIERS
from ..model.functions import worst_of
from ..model.model import Model, Quantity
from ..model.names import input_id
from ..model.versions import current_model
from .dependencies import Dependencies, ValueKey
from .evaluate import downstream, evaluate
from .provenance import provenance_outcome
from .rowsets import row_numbers

WORST_FIRST = (FAIL, UNKNOWN, PASS)


class Reading(NamedTuple):
    """An input or a figure, in one row."""

    quantity: Quantity
    key: ValueKey
    value: Scalar | None  # None if it is not computed, or not given and without a default
    unit: str
    reason: str = ""  # why it is None
    provenance: Provenance | None = None  # of a stated input
    driver: str = ""  # the overlap or scenario that sets a site figure

    @property
    def number(self) -> float | None:
        return self.value if isinstance(self.value, float) else None

    @property
    def is_default(self) -> bool:
        return self.quantity.field is not None and self.provenance is None and self.value is not None


class CheckResult(NamedTuple):
    name: str
    subject: str | None  # a job or scenario; None for the site
    result: str
    message: str


class Assumption(NamedTuple):
    """An input that figures rest on, and that nobody has measured, quoted or decided."""

    address: Address
    reading: Reading


def read_outcome(outcome: Value) -> tuple[str, str]:
    """A check's cell as result and message."""
    text = str(outcome)
    if text in (PASS, NOT_APPLICABLE):
        return PASS, "" if text == PASS else "does not apply"
    if text.startswith(FAIL):
        return FAIL, text.removeprefix(f"{FAIL}: ")
    return UNKNOWN, text.removeprefix(DASH).strip()


class Evaluation:
    """An inventory's values by name, each with its unit, its status and what it rests on."""

    def __init__(self, inventory: Inventory, model: Model | None = None) -> None:
        self.inventory, self.model = inventory, model or current_model()
        # The timeline is most of the work, and holds no number larger than those that go into it.
        later = downstream(self.model, frozenset(["steps.index"]))
        wanted = [each for each in self.model.quantities.values() if each.public and each.id not in later]
        self.calculation = evaluate(self.model, inventory, wanted=[each.id for each in wanted])
        self.dependencies = Dependencies(self.model, self.calculation)
        self._by_job: dict[tuple[str, str], Mapping[str, float]] = {}
        self._refuse_overflow(wanted)

    @cached_property
    def provenance_outcome(self) -> str:
        return provenance_outcome(self.inventory, self.model)

    def _refuse_overflow(self, figures: list[Quantity]) -> None:
        for quantity in figures:
            for number, value in enumerate(self.calculation.column(quantity.id), 1):
                if isinstance(value, CellError):
                    row = self.names(quantity.scope)[number - 1 : number] if quantity.scope != "site" else []
                    field = ".".join([quantity.scope, *row, quantity.name])
                    mend = "Check the size and unit of the inputs that it rests on."
                    raise WorkbookError(
                        Problem(self.inventory.file, f"is beyond calculation ({value})", mend, field=field)
                    )

    def names(self, table: str) -> list[str]:
        """The rows of jobs, data, overlaps or recovery. Without a schedule, the one overlap is that of all jobs."""
        if table == "overlaps":
            return [str(name) for name in self.calculation.column("overlaps.envelope") if name]
        return self.inventory.names(table)

    @cached_property
    def jobs(self) -> list[str]:
        """The jobs that have any instances. The others are left out of the plan."""
        instances = self.calculation.column("jobs.instances")
        return [job for job, count in zip(self.names("jobs"), instances, strict=True) if count]

    @cached_property
    def _numbers(self) -> dict[str, dict[str, int]]:
        return {table: {name: n for n, name in enumerate(self.names(table), 1)} for table in self.inventory.tables}

    def site(self, name: str) -> Reading:
        """A site figure or input; those of tiers, boundaries and the schedule by their prefix, as `shared_price`."""
        return self.read(ValueKey(f"site.{name}"))

    def row(self, table: str, row: str, name: str) -> Reading:
        """A figure or input of a job, data row, overlap or scenario."""
        return self.read(ValueKey(f"{table}.{name}", self._numbers[table][row]))

    def key_at(self, address: Address) -> ValueKey:
        number = self.inventory.names(address.section).index(address.row) + 1 if address.row else 0
        return ValueKey(input_id(address.section, address.name), number)

    def read(self, key: ValueKey) -> Reading:
        quantity = self.model[key.id]
        unit = quantity.kind.unit_in(self.inventory.currency)
        if quantity.field and (stated := self.dependencies.stated(key)):
            if is_unknown(stated.value, quantity.field):
                return Reading(quantity, key, None, unit, UNKNOWN_NUMBER, stated.provenance)
            return Reading(quantity, key, stated.value, unit, provenance=stated.provenance)
        value = self.dependencies.value(key)
        if isinstance(value, int | float):
            value = float(value)
        elif quantity.field and (quantity.kind.numeric or not value):
            return Reading(quantity, key, None, unit, "not given")
        elif quantity.kind.numeric:
            return Reading(quantity, key, None, unit, str(value).removeprefix(DASH).strip())
        driver = (
            self.dependencies.value(ValueKey(f"{key.id}_driver")) if quantity.figure and quantity.figure.driver else ""
        )
        return Reading(quantity, key, value if isinstance(value, float) else str(value), unit, driver=str(driver or ""))

    def members(self, table: str, row: str) -> list[str]:
        """The jobs that count in an overlap, or that a scenario restores."""
        return list(self.running(row) if table == "overlaps" else self.by_job("restores.covers", row))

    def running(self, overlap: str, figure: str = "") -> Mapping[str, float]:
        """How many instances of each job run in an overlap. A job with none is left out.

        Where the cluster limits the mix, each figure of a job, such as `read_cold`, has its own worst mix.
        """
        if not (figure and self.is_limited):
            return self.by_job("members.running", overlap)
        counts = zip(self.names("jobs"), self.calculation.column(f"jobs.{figure}_mix"), strict=True)
        return {job: count for job, count in counts if type(count) is float and count}

    @property
    def needs_no_monthly_price(self) -> bool:
        """Whether the monthly cost is lacking only because a tier is bought, and not rented."""
        is_bought = any("purchase_price" in self.inventory.singles[tier] for tier in TIERS)
        return is_bought and self.site("monthly_cost").number is None

    @property
    def is_limited(self) -> bool:
        """Whether the figures are those of the worst mix that fits the cluster."""
        return "site.cluster_limits" in self.model.quantities and self.site("cluster_limits").value == 1

    def by_job(self, id: str, row: str) -> Mapping[str, float]:
        """A pair figure's values for one overlap or scenario, where they are numbers other than 0."""
        if (id, row) not in self._by_job:
            values = self.calculation.column(id, self._numbers[PAIRS[scope_of(id)]][row])
            pairs = zip(self.names("jobs"), values, strict=True)
            self._by_job[id, row] = {job: each for job, each in pairs if type(each) is float and each}
        return self._by_job[id, row]

    def status(self, reading: Reading) -> str | None:
        """The weakest status among the inputs that it rests on; None if there are none, or it has no value."""
        return None if reading.value is None else self.dependencies.status(reading.key)

    def assumed_share(self, reading: Reading) -> tuple[int, int]:
        """How many of the inputs that it rests on are assumed, and how many there are."""
        found = self.dependencies.inputs_by_status([reading.key])
        counts = {status: sum(rows.bit_count() for rows in inputs.values()) for status, inputs in found.items()}
        return counts["assumed"], sum(counts.values())

    def assumptions(self, readings: Iterable[Reading] | None = None) -> list[Assumption]:
        """The assumed inputs and judged defaults behind these figures; by default, behind any site figure."""
        if readings is None:
            readings = [self.read(ValueKey(quantity.id)) for quantity in self.model.listed("site")]
        assumed = self.dependencies.inputs_by_status(each.key for each in readings if each.value is not None)["assumed"]
        sections = {section: place for place, section in enumerate(FIELDS)}
        keys = [ValueKey(id, row) for id in self.model.quantities if id in assumed for row in row_numbers(assumed[id])]
        keys.sort(key=lambda key: (sections[self.model[key.id].section], key.row))
        return [Assumption(self.dependencies.address(key), self.read(key)) for key in keys]

    def check(self, name: str) -> CheckResult:
        """A check's worst result, as the workbook shows it."""
        live = self.model.checks[name].formula
        outcome = self.dependencies.value(ValueKey(f"site.check_{name}")) if live else self.provenance_outcome
        return CheckResult(name, None, *read_outcome(outcome))

    @cached_property
    def checks(self) -> list[CheckResult]:
        """Each check, for each job or scenario that it applies to."""
        return [result for name in self.model.checks for result in list(self._by_subject(name)) or [self.check(name)]]

    def outcome_columns(self, check: str) -> dict[str, list[str]]:
        """The columns of a check that is made row by row, each with the names of its rows."""
        ids = worst_of(self.model.tree(f"site.check_{check}")) if self.model.checks[check].formula else []
        return {id: self.names(self.model[id].scope) for id in ids}

    def _by_subject(self, name: str) -> Iterator[CheckResult]:
        outcomes: dict[tuple[str, str], list[tuple[str, str]]] = {}
        for id, subjects in self.outcome_columns(name).items():
            for subject, outcome in zip(subjects, self.calculation.column(id), strict=False):
                if outcome != NOT_APPLICABLE:
                    outcomes.setdefault((scope_of(id), subject), []).append(read_outcome(outcome))
        for (_, subject), parts in outcomes.items():
            yield CheckResult(name, subject, *min(parts, key=lambda part: WORST_FIRST.index(part[0])))
