"""The result of auditing a workbook against its earlier copy."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ...formats.xlsx.addresses import Area
from ...formats.xlsx.comments import Comment
from ...formats.xlsx.engine import Value
from ..books.labels import Label
from ..books.version import Content
from ..compare.findings import Fault, Finding, Impact, Position

READINGS = "issued", "intended", "actual"
# Why rows or columns that came or went have no effect of their own. They get one if nothing else has changed.
CANNOT_PUT_BACK = "what was deleted cannot be put back alone; the table of outputs has the total"
BY_POSITION = "formulas read it by position, so it cannot be left out alone; the table of outputs has the total"


@dataclass
class CellChange:
    """A constant that changed, or a row or column of a table that was added or removed."""

    kind: Literal["value", "added", "removed"]
    area: Area | None
    label: Label
    before: Content
    after: Content
    impact: Impact | None = None
    unverified: str = ""


class Edit(NamedTuple):
    """A finding or an input change, with what its cells and names would hold without it."""

    item: Finding | CellChange
    earlier: Fault
    removed: Sequence[Position] = ()  # the cells of a removed line in the earlier copy, if it can be priced there


class Output(NamedTuple):
    label: str
    readings: dict[str, Value]  # issued, intended and actual, as far as each can be trusted


@dataclass
class PairAudit:
    file: str
    earlier: str  # what it was compared with, in words
    findings: list[Finding]
    input_changes: list[CellChange]
    outputs: dict[str, Output]  # by address
    watched: bool  # the user chose the outputs
    notes: list[str] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    added_sheets: list[str] = field(default_factory=list)

    @property
    def drift(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def verdict(self) -> str:
        return "drift" if self.drift else "inputs-changed" if self.input_changes else "clean"
