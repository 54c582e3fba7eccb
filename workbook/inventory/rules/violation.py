"""A broken rule."""

from typing import Literal, NamedTuple

from ...errors import Problem
from ...model.fields import TABLES
from ..records import Address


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


class RowViolation(NamedTuple):
    """A violation that names only its field, since the caller knows the row."""

    name: str
    code: str
    message: str
    mend: str
    severity: Literal["error", "warning"] = "error"


def missing(name: str, reason: str, lost: str) -> RowViolation:
    return RowViolation(name, "missing-input", f"{reason}, so {lost} not computed", f"Add {name}", "warning")
