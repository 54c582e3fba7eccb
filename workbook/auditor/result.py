"""The result of an audit, of any workbook."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from ..analysis.diff.moved_figures import moved_sentences
from ..calculation.model_changes import MovedFigure
from ..formats.xlsx.addresses import Area
from ..formats.xlsx.book import Page
from ..formats.xlsx.comments import Comment
from ..formats.xlsx.engine import Value
from ..inventory.records import Inventory
from ..model.declare import FAIL
from ..model.model import Model
from ..model.versions import current_model
from .compare.findings import READINGS, Finding, InputChange, Results
from .compare.meaning import within

if TYPE_CHECKING:
    from .sizing.inspection import Inspection


class Output(NamedTuple):
    """A figure or a check that the audit reports on."""

    label: str
    is_check: bool = False
    kind: str = ""  # the name of its Kind, in a sizing workbook
    is_headline: bool = False  # the report always shows it
    is_minor: bool = False  # it follows another output, so the report shows it only if nothing else moves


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
    """An output is missing from a set of results where its value cannot be verified."""

    file: str
    findings: list[Finding]
    input_changes: list[InputChange[Any]] = field(default_factory=list)
    outputs: dict[str, Output] = field(default_factory=dict)  # by name, or by address
    issued: Results = field(default_factory=lambda: Results({}, {}))
    intended: Results = field(default_factory=lambda: Results({}, {}))
    actual: Results = field(default_factory=lambda: Results({}, {}))
    notes: list[str] = field(default_factory=list)
    remarks: Remarks = field(default_factory=Remarks)
    earlier: str = ""  # the copy that it was compared with, in words; empty for a sizing workbook
    # Only a sizing workbook has the rest, and only if its manifest can be read.
    baseline: Inventory | None = None
    inventory: Inventory | None = None  # today's inputs, mended
    as_typed: Inventory | None = None  # the same, where a changed value keeps the provenance that the workbook shows
    model: Model = field(default_factory=current_model)  # the one that built the workbook
    full: bool = False  # every input is live
    withheld: str = ""  # why it withholds its figures on today's inputs, even without drift
    moved: list[MovedFigure] = field(default_factory=list)  # what today's model gives otherwise, on today's inputs
    inputs_as_built: bool = True  # no input's value differs from the one that the workbook was built with
    inspection: "Inspection | None" = None  # where everything is in the workbook

    @property
    def drift(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def is_changed_since_issue(self) -> bool:
        """Whether an input's value or a formula differs. That voids a sign-off."""
        return bool(self.drift) or not self.inputs_as_built

    @property
    def verdict(self) -> str:
        if self.drift:
            return "drift"
        return "inputs-changed" if self.input_changes else "clean"

    @property
    def currency(self) -> str:
        return self.inventory.currency if self.inventory else ""

    @property
    def moved_sentences(self) -> list[str]:
        return moved_sentences(self.moved, current_model(), self.currency)

    def readings(self, name: str) -> dict[str, Value]:
        """An output as issued, intended and actual, as far as each can be trusted."""
        part = int(self.outputs[name].is_check)
        results = zip(READINGS, (self.issued, self.intended, self.actual), strict=True)
        return {reading: each[part][name] for reading, each in results if name in each[part]}

    def failed_checks(self, results: Results) -> list[str]:
        """Those of a plan's own checks that fail."""
        names = self.model.checks if self.baseline else ()
        return [name for name in names if results.checks.get(name) == FAIL]

    def take_in(self, other: "Audit") -> None:
        """Adds what an audit of the workbook's other sheets found."""
        self.findings += other.findings
        self.input_changes += other.input_changes
        self.outputs |= other.outputs
        for own, theirs in ((self.issued, other.issued), (self.intended, other.intended), (self.actual, other.actual)):
            own.figures.update(theirs.figures)
            own.checks.update(theirs.checks)
