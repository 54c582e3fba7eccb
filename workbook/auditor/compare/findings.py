"""What an audit finds."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass, field
from typing import Generic, Literal, NamedTuple, TypeVar

from ...formats.xlsx.addresses import Area
from ...formats.xlsx.book import Written
from ...formats.xlsx.engine import CellError, Value
from .codes import CODES

Position = tuple[str, int, int]  # sheet title, row, column
NameKey = tuple[str, str]  # the sheet's title ("" for all sheets), and the name in lower case
Content = Value | Written
READINGS = "issued", "intended", "actual"


@dataclass
class Fault:
    """What some cells and defined names hold. Putting it in place applies a change, or takes one back."""

    cells: dict[Position, Content] = field(default_factory=dict)
    names: dict[NameKey, str] = field(default_factory=dict)  # an empty definition stands for no such name


class Label(NamedTuple):
    """What a cell is called."""

    name: str  # a figure, a defined name, or else its column's heading or its row's label
    subject: str = ""  # its row, where the name is a column's
    words: str = ""  # both, as a sentence has them

    def __str__(self) -> str:
        return self.words or ", ".join(filter(None, (self.subject, self.name)))


class Results(NamedTuple):
    """The outputs of a workbook, by name or by address: its figures, and the results of its checks."""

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
# Why rows or columns that came or went have no effect of their own. They get one if nothing else has changed.
CANNOT_PUT_BACK = "what was deleted cannot be put back alone; the table of outputs has the total"
BY_POSITION = "formulas read it by position, so it cannot be left out alone; the table of outputs has the total"
LEFT_OUT = "not worked out, as the workbook has many larger changes; --all-effects takes the time"


@dataclass
class FirstCell:
    """The first cell of a finding, where that should hold a formula or one of the model's numbers."""

    position: Position
    kind: str = ""  # name of a Kind; empty for text
    equation: str | None = None  # in words, where the sheet has them; None in a workbook that we did not build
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
    mend: str = ""  # where that of its code does not fit

    @property
    def severity(self) -> str:
        return CODES[self.code].severity

    def take_errors(self, errors: Sequence[CellError]) -> None:
        """A changed formula whose own cells give these errors is a broken one."""
        if errors and self.code == "formula-changed":
            self.code = "broken-formula"
            self.message += "; it now depends on itself" if CYCLE in errors else f"; it now gives {errors[0]}"


class CellChange(NamedTuple):
    """A constant that changed, or a row or column of a table that was added or removed, in any workbook."""

    kind: Literal["value", "added", "removed"]
    label: Label
    before: Content
    after: Content


_Change = TypeVar("_Change")


@dataclass
class InputChange(Generic[_Change]):
    """A change that is no drift: to the inventory of a sizing workbook, or to the cells of any other."""

    change: _Change
    area: Area | None
    impact: Impact | None = None
    unverified: str = ""
    formula: str = ""  # where the new value is worked out from other cells


class Edit(NamedTuple):
    """A finding or an input change, with what its cells and names would hold without it."""

    item: Finding | InputChange[CellChange]
    earlier: Fault
    removed: Sequence[Position] = ()  # the cells of a removed line in the earlier copy, if it can be priced there


def and_more(items: Sized, noun: str = "") -> str:
    """For a message that names only the first item: ` and 3 more`, or nothing."""
    others = len(items) - 1
    if others <= 0:
        return ""
    if noun and others > 1:
        noun += "s"
    return f" and {others:,} more {noun}".rstrip()


def around(positions: list[Position]) -> Area:
    rows, columns = [row for _, row, _ in positions], [column for _, _, column in positions]
    return Area(positions[0][0], min(rows), min(columns), max(rows), max(columns))
