"""What an audit finds."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass, field
from typing import NamedTuple

from ...formats.xlsx.addresses import Area
from ...formats.xlsx.book import Written
from ...formats.xlsx.engine import CellError, Value
from .codes import CODES

Position = tuple[str, int, int]  # sheet title, row, column


@dataclass
class Fault:
    """The cells and names in which the workbook differs from a sound one. It can be applied and taken back."""

    cells: dict[Position, Value | Written] = field(default_factory=dict)
    names: dict[tuple[str, str], str] = field(default_factory=dict)  # definitions, by sheet key ("" for all) and name


class Results(NamedTuple):
    """The site's figures and the results of its checks, by name."""

    figures: dict[str, Value]
    checks: dict[str, Value]


class Impact(NamedTuple):
    """The value before and after, of each figure and check that differs."""

    figures: dict[str, tuple[Value, Value]]
    checks: dict[str, tuple[Value, Value]]
    left_out: tuple[str, ...] = ()  # figures and checks that may differ too, but are not verified


CYCLE = CellError("#CIRC!")  # what the engine gives for a formula that depends on itself
NO_IMPACT = Impact({}, {})
CIRCULAR = "it depends on itself, and spreadsheet programs differ on what that gives"
LEFT_OUT = "not worked out, as the workbook has many larger changes; --all-effects takes the time"


@dataclass
class FirstCell:
    """The first cell of a finding, where that should hold a formula or one of the model's numbers."""

    position: Position
    kind: str  # name of a Kind; empty for text
    equation: str  # in words, where the sheet has them
    sound: Value = None  # what it should show
    found: Value = None  # what it shows, if that can be trusted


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
    ambiguous: bool = False  # a misaligned table also has changes that the misalignment does not explain
    mended_as: str = ""  # what the intended figures, and a repair, take an input to be
    only_if_it_matters: bool = False  # harmless unless it has an impact
    impact: Impact | None = None
    unverified: str = ""  # why there is no impact
    first_cell: FirstCell | None = None
    latent: bool = False  # the cell holds the right value, for now

    @property
    def severity(self) -> str:
        return CODES[self.code].severity

    def take_errors(self, errors: Sequence[CellError]) -> None:
        """A changed formula whose own cells give these errors is a broken one."""
        if errors and self.code == "formula-changed":
            self.code = "broken-formula"
            self.message += "; it now depends on itself" if CYCLE in errors else f"; it now gives {errors[0]}"


def and_more(items: Sized, noun: str = "") -> str:
    """For a message that names only the first item: ` and 3 more`, or nothing."""
    others = len(items) - 1
    return f" and {others:,} more {noun}{'s' * (bool(noun) and others > 1)}".rstrip() if others > 0 else ""


def around(positions: list[Position]) -> Area:
    rows, columns = [row for _, row, _ in positions], [column for _, _, column in positions]
    return Area(positions[0][0], min(rows), min(columns), max(rows), max(columns))
