"""What an audit finds."""

from collections.abc import Callable, Sized
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ...formats.xlsx.addresses import Area
from ...formats.xlsx.book import Written
from ...formats.xlsx.engine import Value
from ...inventory.changes import Change
from ...inventory.records import Inventory
from ...sheets.blueprint import Described
from .codes import CODES

Position = tuple[str, int, int]  # sheet title, row, column
# Which effects to work out. Whoever only wants the inputs needs none of their changes'.
Effects = Literal["of drift", "largest", "all"]


@dataclass
class Fault:
    """How the workbook departs from a sound one, in a form that can be applied and taken back."""

    cells: dict[Position, Value | Written] = field(default_factory=dict)
    names: dict[tuple[str, str], str] = field(default_factory=dict)  # definitions, by sheet key ("" for all) and name


class Reading(NamedTuple):
    """The site's figures and the results of its checks, by name."""

    figures: dict[str, Value]
    checks: dict[str, Value]


class Impact(NamedTuple):
    """Before and after, of all that differs."""

    figures: dict[str, tuple[Value, Value]]
    checks: dict[str, tuple[Value, Value]]
    left_out: tuple[str, ...] = ()  # figures and checks that may differ too, but are not verified


NO_IMPACT = Impact({}, {})
CIRCULAR = "it depends on itself, and spreadsheet programs differ on what that gives"
LEFT_OUT = "not worked out, as the workbook has many larger changes; --all-effects takes the time"


@dataclass
class Shown:
    """The first cell of a finding among the blueprint's formulas and numbers."""

    position: Position
    kind: str  # name of a Kind; empty for text
    equation: str  # in words, where the sheet has them
    sound: Value = None  # what it should show
    found: Value = None  # what it does, if that can be trusted


@dataclass
class Finding:
    code: str
    area: Area | None
    message: str
    name: str = ""  # the figure, field or defined name
    subject: str = ""  # the job, data row, overlap or scenario
    expected: str = ""
    found: str = ""
    differs: str = ""  # the part of a formula that does
    fault: Fault = field(default_factory=Fault)
    missing_rows: tuple[tuple[str, str], ...] = ()  # by table and name: rows that the ledgers do not reach
    deleted: bool = False  # a row, column or sheet is gone
    of_inputs: bool = False  # it leaves in doubt what the inputs are
    mended_as: str = ""  # what the intended figures, and a repair, take an input to be
    only_if_it_matters: bool = False  # harmless unless it has an impact
    impact: Impact | None = None
    unverified: str = ""  # why there is no impact
    shown: Shown | None = None
    latent: bool = False  # the cell holds the right value, for now

    @property
    def severity(self) -> str:
        return CODES[self.code].severity


@dataclass
class InputChange:
    change: Change
    area: Area | None
    undo: Fault | None = None  # what takes it back, if anything can
    impact: Impact | None = None
    unverified: str = ""


@dataclass
class Audit:
    file: str
    findings: list[Finding]
    input_changes: list[InputChange] = field(default_factory=list)
    figures: dict[str, Described] = field(default_factory=dict)
    issued: Reading = field(default_factory=lambda: Reading({}, {}))
    intended: Reading = field(default_factory=lambda: Reading({}, {}))
    actual: Reading | None = None  # None where it cannot be verified
    baseline: Inventory | None = None  # None if the manifest cannot be read
    inventory: Inventory | None = None  # today's inputs, mended
    not_carried: Callable[[], list[str]] = list  # what a workbook built from them would lack
    notes: list[str] = field(default_factory=list)

    @property
    def drift(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def verdict(self) -> str:
        return "drift" if self.drift else "inputs-changed" if self.input_changes else "clean"


def spelled(content: Value | Written) -> str:
    """A cell's content as a report shows it."""
    if isinstance(content, Written):
        return content.text
    if isinstance(content, bool):
        return str(content).upper()
    return "" if content is None else f"{content:.15g}" if isinstance(content, float) else str(content)


def and_more(items: Sized, noun: str = "") -> str:
    """What follows the first of these in a message."""
    others = len(items) - 1
    return f" and {others:,} more {noun}{'s' * (bool(noun) and others > 1)}".rstrip() if others > 0 else ""


def around(positions: list[Position]) -> Area:
    rows, columns = [row for _, row, _ in positions], [column for _, _, column in positions]
    return Area(positions[0][0], min(rows), min(columns), max(rows), max(columns))
