"""What each finding does to a sizing workbook's figures. The workbook's own formulas give it."""

from collections.abc import Mapping

from ...formats.xlsx.addresses import GONE
from ...formats.xlsx.engine import CellError, Value
from ...sheets.blueprint import Target
from ...sheets.file_format import CHECK, INPUT_PROBLEM, RESULT, SUMMARY, UNIT, VALUE, kind_in, shows_unit
from ...sheets.placement import Placement
from ..align.by_key.rendering import cells_of_reviewers, sound_version
from ..align.by_key.workbook_map import short_name
from ..books.version import Version
from ..compare.findings import NO_IMPACT, Edit, Fault, Finding, Position, Results
from ..compare.impact import impact_between
from ..compare.settings import setting_findings
from ..compare.values import spelled
from ..price.pricing import Pricing
from .inspection import Inspection

_MASKED = "parts of the workbook are deleted, and their effects cannot be told apart"
_WITHHELD = "the workbook withholds its figures until it is rebuilt for today's inputs"


def reported_cells(placement: Placement) -> dict[str, Target]:
    """By id, where a reader sees each figure and check: on the summary, where that has them."""
    cells = {}
    for id in placement.blueprint.reported:
        home, headline = placement.blueprint.quantities[id].home, Target(SUMMARY, VALUE, short_name(id))
        if id.startswith(CHECK):
            cells[id] = home._replace(column=RESULT)
        else:
            cells[id] = headline if placement.area(headline) else home
    return cells


class DriftEffects:
    def __init__(self, inspection: Inspection, *, inputs_changed: bool) -> None:
        book_map, inputs, findings = inspection
        self._map, self._findings = book_map, findings
        self._faulty = [finding for finding in findings if finding.fault.cells or finding.fault.names]
        at_fault = {at for finding in self._faulty for at in finding.fault.cells}
        others = [at for at in cells_of_reviewers(book_map) if at not in at_fault] if self._faulty else []
        self._version = version = sound_version(book_map, inputs.contents, others)
        self._edits = [Edit(finding, _as_in(version, finding.fault)) for finding in self._faulty]
        self._ids = {
            id: target
            for id, target in reported_cells(book_map.placement).items()
            if book_map.placement.area(target) or target.line not in book_map.asides[target.sheet]  # context may go
        }
        checks = {short_name(id) for id in self._ids if id.startswith(CHECK)}
        touched = inputs.contents.keys() if inputs_changed else ()
        self._pricing = Pricing(version, book_map, self._edits, self._places(self._ids), touched, checks)
        # The results with the original formulas, and why the workbook then withholds its figures, if it does.
        self.sound = self._results({name: self.value(at) for name, at in self._pricing.outputs.items()})
        problem = book_map.placement.area(book_map.blueprint.names[INPUT_PROBLEM]) if book_map.is_fitted else None
        self.withheld = spelled(self.value(problem[:3])) if problem else ""

    def _places(self, targets: Mapping[str, Target]) -> dict[str, Position]:
        areas = {id: self._map.placement.area(target) for id, target in targets.items()}
        return {short_name(id): area[:3] for id, area in areas.items() if area}

    def value(self, position: Position) -> Value:
        """What a cell holds without drift."""
        sound = self._pricing.sound
        return sound[position] if position in sound else self._version.stored(position)

    def _results(self, values: Mapping[str, Value]) -> Results:
        """An output whose cell is gone is an error."""
        results = Results({}, {})
        for id in self._ids:
            if (name := short_name(id)) in values or name not in self._pricing.outputs:
                results[id.startswith(CHECK)][name] = values.get(name, CellError(GONE))
        return results

    def measure(self, intended: Results, *, limited: bool) -> Results:
        """Sets each finding's effect, and gives the actual results."""
        is_masked = self._measure_deletions(intended) or bool(self.withheld)
        self._pricing.price([] if is_masked else self._edits, limited=limited)
        actual = self._results(self._pricing.actual())
        for finding in self._faulty:
            if not (finding.impact or finding.unverified):
                finding.unverified = _MASKED if any(each.deleted for each in self._findings) else _WITHHELD
            self._tell_typed_unit(finding)
        return actual

    def _measure_deletions(self, intended: Results) -> bool:
        """The sound results lack what was deleted, so that is why they are not the intended. Says if a figure moved."""
        deleted = [finding for finding in self._findings if finding.deleted]
        damage = impact_between(intended, self.sound) if deleted else NO_IMPACT
        alone = len(deleted) == 1 and not any(finding.missing_rows for finding in self._findings)
        for finding in deleted:
            finding.impact, finding.unverified = (damage, "") if alone or damage == NO_IMPACT else (None, _MASKED)
        return bool(damage.figures)

    def _tell_typed_unit(self, finding: Finding) -> None:
        """A unit of money is a formula, which follows the currency. Typing another over it changes a label."""
        if finding.code == "pasted-value" and len(finding.fault.cells) == 1 and not finding.latent:
            cell_key = self._map.key_at(*finding.fault.cells)
            if cell_key and UNIT in cell_key[1:3] and shows_unit(self._map.cell(cell_key).style):
                finding.code, finding.message = "label-changed", f"{self._map.words(cell_key)}: its unit was typed over"
                finding.of_inputs = self._map.blueprint.sheets[cell_key.sheet].part == "input"

    def stale_findings(self) -> list[Finding]:
        """Stored values that the formulas do not give, on our own sheets. A deletion explains them all."""
        homes = {id: self._map.blueprint.quantities[id].home for id in self._ids if not id.startswith(CHECK)}
        stale = []
        for finding in self._pricing.stale_findings(self._places(homes)):
            cell_key = self._map.key_at(finding.first_cell.position) if finding.first_cell else None
            if finding.first_cell and cell_key and not any(each.deleted for each in self._findings):
                finding.first_cell.kind, finding.first_cell.equation = kind_in(self._map.cell(cell_key).style), ""
                stale.append(finding)
        return setting_findings({}, self._map.book.calculation, stale)


def _as_in(version: Version, fault: Fault) -> Fault:
    """What the fault's cells and names hold in that workbook."""
    definitions = version.names.definitions
    names = {key: definitions.get(key) or definitions["", key[1]] for key in fault.names}
    return Fault({at: version.content(at) for at in fault.cells}, names)
