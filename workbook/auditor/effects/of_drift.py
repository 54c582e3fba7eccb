"""What each finding alone does to the figures, and the actual figures. The workbook's own formulas give both."""

from collections.abc import Container
from typing import TypeVar

from ...formats.formula import FormulaError
from ...formats.xlsx.addresses import Area, parse_area
from ...formats.xlsx.book import Written
from ...formats.xlsx.engine import CellError, Value
from ...sheets.file_format import UNIT, WITHHELD, shows_unit
from ..align.by_key.workbook_map import WorkbookMap
from ..compare.causes import LOST
from ..compare.findings import CIRCULAR, CYCLE, LEFT_OUT, NO_IMPACT, Finding, Impact, Position, Results
from ..compare.meaning import Meanings, read_formula
from ..compare.values import same
from .impact import impact_between
from .screening import Screening
from .sound_copy import SoundCopy
from .work_limit import WorkLimit

_MASKED = "parts of the workbook are deleted, and their effects cannot be told apart"
_WITHHELD = "the workbook withholds its figures until it is rebuilt for today's inputs"
_Item = TypeVar("_Item")


def _without(values: dict[str, _Item], names: Container[str]) -> dict[str, _Item]:
    return {name: value for name, value in values.items() if name not in names}


class DriftEffects:
    def __init__(self, book_map: WorkbookMap, meanings: Meanings, copy: SoundCopy) -> None:
        self._map, self._meanings, self._copy = book_map, meanings, copy
        self._screening = Screening(book_map, meanings, copy)
        self._disputed: set[str] = set()  # figures and checks whose actual value depends on the program

    def measure(self, findings: list[Finding], intended: Results, *, limited: bool) -> Results | None:
        """Sets each finding's effect. Gives the actual results, if they can be trusted. It uses the copy up."""
        faulty = [finding for finding in findings if finding.fault.cells or finding.fault.names]
        for finding in faulty:
            self._compare_in_place(finding)
            if finding.code == "bad-input" and any(self._reads_itself(*cell) for cell in finding.fault.cells.items()):
                finding.unverified = CIRCULAR
        self._screening.screen(finding for finding in faulty if not (finding.latent or finding.unverified))
        trusted = not any(finding.unverified for finding in faulty)
        to_try = [finding for finding in faulty if not (finding.impact or finding.unverified)]
        if self._measure_deletions(findings, intended) or self._copy.withheld:
            for finding in to_try:
                finding.unverified = _MASKED if any(each.deleted for each in findings) else _WITHHELD
            to_try = []
        if not faulty:
            return self._copy.results
        limit = WorkLimit(self._map, self._copy, to_try, limited=limited)
        alone = len(faulty) == len(to_try) == 1  # then trying it gives the actual results too
        actual = self._together(faulty) if trusted and not alone else None
        for finding in to_try:
            finding.unverified = LEFT_OUT
        for finding, left_out in limit:
            results = self._try(finding, left_out)
            actual = results if alone else actual
        for finding in to_try:
            if finding.unverified == LEFT_OUT and not limit.can_matter(finding.fault):
                finding.impact, finding.unverified = NO_IMPACT, ""
        if actual is None or any(finding.unverified == CIRCULAR for finding in faulty):
            return None
        disputed = self._disputed | {name for finding in faulty for name in self._past_resized_names(finding)}
        return Results(*(_without(values, disputed) for values in actual))

    def _reads_itself(self, position: Position, content: Value | Written) -> bool:
        try:
            return isinstance(content, Written) and self._meanings.reads_itself(
                read_formula(content.text), Area.cell(*position)
            )
        except FormulaError:
            return False

    def _compare_in_place(self, finding: Finding) -> None:
        """Sets what the cell should show. A pasted value that is right for now need not be tried."""
        cells = finding.fault.cells
        if finding.first_cell:
            finding.first_cell.sound = self._copy.value(finding.first_cell.position)
        is_right = all(
            not isinstance(found, Written) and same(self._copy.value(position), "" if found is None else found)
            for position, found in cells.items()
        )
        if finding.code in LOST and is_right and not finding.fault.names:
            finding.latent, finding.impact = True, NO_IMPACT
        elif finding.code == "pasted-value" and len(cells) == 1:
            cell_key = self._map.key_at(*cells)
            # A unit of money is a formula, which follows the currency.
            if cell_key and UNIT in cell_key[1:3] and shows_unit(self._map.cell(cell_key).style):
                finding.code, finding.message = "label-changed", f"{self._map.words(cell_key)}: its unit was typed over"
                finding.of_inputs = self._map.blueprint.sheets[cell_key.sheet].part == "input"

    def _measure_deletions(self, findings: list[Finding], intended: Results) -> bool:
        """The copy lacks what was deleted, so that is why its results are not the intended. Says if a figure moved."""
        deleted = [finding for finding in findings if finding.deleted]
        damage = impact_between(intended, self._copy.results) if deleted else NO_IMPACT
        alone = len(deleted) == 1 and not any(finding.missing_rows for finding in findings)
        for finding in deleted:
            finding.impact, finding.unverified = (damage, "") if alone or damage == NO_IMPACT else (None, _MASKED)
        return bool(damage.figures)

    def _together(self, faulty: list[Finding]) -> Results | None:
        if any(name in self._screening.names_read for finding in faulty for _, name in finding.fault.names):
            return None
        with self._copy.trying([finding.fault for finding in faulty]):
            results = self._copy.read()
        return None if CYCLE in (*results.figures.values(), *results.checks.values()) else results

    def _try(self, finding: Finding, left_out: tuple[str, ...]) -> Results:
        copy, cells = self._copy, finding.fault.cells
        with copy.trying([finding.fault]):
            results = copy.read()
            own = [copy.value(at) for at, content in cells.items() if isinstance(content, Written | CellError)]
        values, disputed = results.figures | results.checks, self._past_resized_names(finding)
        if any(isinstance(each, CellError) for each in (*own, *values.values())):
            certain = {name for name, value in values.items() if isinstance(value, CellError) or value == WITHHELD}
            if WITHHELD in values.values():  # the input checks do not depend on how a program treats an error
                certain.update(results.checks)
            disputed += tuple(name for name in self._past_searches(finding) if name not in certain)
            self._disputed.update(disputed)
        left_out = tuple(dict.fromkeys(left_out + disputed))
        figures, checks, _ = impact_between(copy.results, results)
        finding.impact = Impact(_without(figures, left_out), _without(checks, left_out), left_out)
        finding.unverified = ""
        if CYCLE in (*own, *values.values()):
            finding.impact, finding.unverified = None, CIRCULAR
        finding.take_errors([value for value in own if isinstance(value, CellError)])
        return results

    def _past_resized_names(self, finding: Finding) -> tuple[str, ...]:
        """What rests on arithmetic over ranges of unequal size: some programs give an error, others a number."""
        graph, users = self._map.graph, set()
        for (_, name), definition in finding.fault.names.items():
            areas = parse_area(definition, ""), self._map.placement.area(self._map.blueprint.names[name])
            if len({(area.bottom - area.top, area.right - area.left) for area in areas if area}) > 1:
                users |= graph.users_of(name)
        return self._copy.fed_by(users & graph.range_products)

    def _past_searches(self, finding: Finding) -> tuple[str, ...]:
        """What a fault reaches by way of a count or a lookup. Programs differ on whether an error value matches."""
        graph, origins = self._map.graph, self._copy.origins(finding.fault)
        return self._copy.fed_by((origins | graph.downstream(origins)) & graph.searches)
