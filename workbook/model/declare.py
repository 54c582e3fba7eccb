"""What a figure, a ledger and a check are.

A formula is spreadsheet text over names. A bare name belongs to the formula's own scope; `site.x`, `jobs.x` and the
like reach another. `index` is the row's number.
functions.py lists the functions that it has beside a spreadsheet's. A formula never tests whether its operands are
computed: guards.py adds that.
"""

from dataclasses import dataclass
from typing import Literal

from ..formats.kinds import Kind

JOB_SETS = ("overlaps", "recovery")  # the tables whose rows each name a set of jobs
# A pair scope has a value for each row of one table and each row of another. The first gives it its rows. The second,
# which is named here, gives it a column for each of its own rows; that column's number is called a slot.
PAIRS = {"members": "overlaps", "restores": "recovery", "overlap_restores": "recovery"}
_PAIR_ROWS = {"members": "jobs", "restores": "jobs", "overlap_restores": "overlaps"}
QUEUE_STEPS = 240
# The scope `years` has as many rows as the figure YEAR_COUNT says. A sheet has the most, and leaves the rest blank.
YEARS, YEAR_COUNT, MOST_YEARS = "years", "site.ledger_years", 50
# The quantity that names each row of a table. A row whose name is blank is not in use.
ROW_NAMES = {"jobs": "jobs.name", "data": "data.name", "overlaps": "overlaps.envelope", "recovery": "recovery.name"}

PASS, FAIL, UNKNOWN, NOT_APPLICABLE = "pass", "fail", "unknown", "n/a"


@dataclass(frozen=True)
class Figure:
    """One computed value. The cell, the JSON, the explanation, the docs and the audit's baseline derive from this."""

    name: str
    label: str
    kind: Kind
    words: str
    formula: str
    working: bool = False  # a step on the way: in the workbook, but not in the JSON
    unused_row: Literal["blank", "zero", "same"] = "blank"  # what a ledger row without a job shows
    driver: str = ""  # formula for the name of the overlap or scenario that sets a site figure
    driver_is: Literal["overlap", "scenario"] = "overlap"
    pair: str = ""  # the pair scope, for a figure that has a column for each overlap or scenario
    stands_for: str = ""  # the id of an input. Like its cell, this figure's is a bare dash where that input is blank


@dataclass(frozen=True)
class Constant:
    """A number of the model that is not an input."""

    name: str
    label: str
    kind: Kind
    words: str
    value: float


@dataclass(frozen=True)
class Used:
    """A site input, shown in a ledger with its default applied."""

    name: str


@dataclass(frozen=True)
class Ledger:
    """One sheet of figures. In a site ledger a plain string is a heading."""

    key: str
    title: str
    about: str
    scope: str
    entries: tuple[Figure | Constant | Used | str, ...]


@dataclass(frozen=True)
class Check:
    """Its formula gives "pass", "n/a", "fail: by how much", or a dash and the input that it lacks."""

    name: str
    label: str
    words: str
    formula: str  # empty for a check that is judged when the tool runs
    mend: str


def scope_of(id: str) -> str:
    return id.partition(".")[0]


def rows_of(scope: str) -> str:
    """The table that gives a scope its rows."""
    return _PAIR_ROWS.get(scope, scope)


def is_column(target: str, context: str) -> bool:
    """Whether a formula in one scope sees all rows of the other."""
    return target not in ("site", context, rows_of(context), PAIRS.get(context))


def slot_read(target: str, context: str, row: int, slot: int) -> int:
    """Which column of a pair scope a formula reads, from its own row and slot. It is 0 for any other scope."""
    if target not in PAIRS:
        return 0
    return slot if PAIRS[target] == PAIRS.get(context) else row


def working(name: str, label: str, kind: Kind, words: str, formula: str) -> Figure:
    return Figure(name, label, kind, words, formula, working=True)


def rounded(formula: str) -> str:
    """Comparisons round first, so that float noise decides nothing."""
    return f"ROUND({formula}, 9)"
