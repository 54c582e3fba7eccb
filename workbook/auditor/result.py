"""The result of auditing one of our own workbooks."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ..analysis.diff.moved_figures import moved_sentences
from ..calculation.model_changes import MovedFigure
from ..formats.xlsx.addresses import Area
from ..formats.xlsx.book import Page
from ..formats.xlsx.comments import Comment
from ..inventory.changes import Change
from ..inventory.records import Inventory
from ..model.model import Model
from ..model.versions import current_model
from ..sheets.blueprint import Described
from .compare.findings import Finding, Impact, Results
from .compare.meaning import within
from .pair.result import PairAudit
from .sizing.inspection import Inspection

# Which effects to work out. A command that only reads the inputs does not need the effects of their changes.
Effects = Literal["of drift", "largest", "all"]


@dataclass
class InputChange:
    change: Change
    area: Area | None
    impact: Impact | None = None
    unverified: str = ""
    formula: str = ""  # where the new value is worked out from other cells


class Note(NamedTuple):
    cell: Area
    text: str


@dataclass
class Remarks:
    """What reviewers wrote besides inputs."""

    comments: list[Comment] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    sheets: list[Page] = field(default_factory=list)
    sign_off: dict[str, str] = field(default_factory=dict)  # what is filled in, by its label

    def on(self, area: Area | None) -> list[Comment]:
        return [comment for comment in self.comments if area and within(comment.cell, area)]


@dataclass
class Audit:
    file: str
    findings: list[Finding]
    input_changes: list[InputChange] = field(default_factory=list)
    figures: dict[str, Described] = field(default_factory=dict)
    issued: Results = field(default_factory=lambda: Results({}, {}))
    intended: Results = field(default_factory=lambda: Results({}, {}))
    actual: Results | None = None  # None where it cannot be verified
    baseline: Inventory | None = None  # None if the manifest cannot be read
    inventory: Inventory | None = None  # today's inputs, mended
    as_typed: Inventory | None = None  # the same, where a changed value keeps the provenance that the workbook shows
    not_carried: Callable[[], list[str]] = list  # what a workbook built from them would lack
    model: Model = field(default_factory=current_model)  # the one that built the workbook
    full: bool = False  # it has the full layout
    withheld: str = ""  # why a fitted workbook withholds its figures on today's inputs, even without drift
    moved: list[MovedFigure] = field(default_factory=list)  # what today's model gives otherwise, on today's inputs
    notes: list[str] = field(default_factory=list)
    remarks: Remarks = field(default_factory=Remarks)
    inspection: Inspection | None = None  # where everything is in the workbook
    of_added_sheets: PairAudit | None = None  # against the copy that was sent

    @property
    def drift(self) -> list[Finding]:
        added = self.of_added_sheets.findings if self.of_added_sheets else []
        return [finding for finding in (*self.findings, *added) if finding.severity == "error"]

    @property
    def counts(self) -> tuple[int, int]:
        """Of findings and of input changes, with those of added sheets."""
        parts: list[Audit | PairAudit] = [self, *filter(None, [self.of_added_sheets])]
        return sum(len(part.findings) for part in parts), sum(len(part.input_changes) for part in parts)

    @property
    def currency(self) -> str:
        return self.inventory.currency if self.inventory else ""

    @property
    def moved_sentences(self) -> list[str]:
        return moved_sentences(self.moved, current_model(), self.currency)

    @property
    def verdict(self) -> str:
        return "drift" if self.drift else "inputs-changed" if self.counts[1] else "clean"
