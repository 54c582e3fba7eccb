"""Sets what each finding and each input change alone does, and works out the intended and the actual figures."""

from collections.abc import Container
from typing import TypeVar

from ...calculation.evaluate import evaluate
from ...formats.xlsx.book import Written
from ...formats.xlsx.engine import CellError
from ...model.versions import current_model
from ...sheets.file_format import shows_unit
from ..compare.causes import LOST
from ..compare.findings import CIRCULAR, LEFT_OUT, NO_IMPACT, Finding, Impact, Results
from ..compare.meaning import Meanings
from ..compare.values import same
from ..inputs import Inputs
from ..layout.workbook_map import WorkbookMap
from ..result import InputChange
from .impact import impact_between
from .missing import measure_missing
from .screening import Screening
from .sound_copy import SoundCopy
from .work_limit import FaultToTry, WorkLimit

_CYCLE = CellError("#CIRC!")

_MASKED = "parts of the workbook are deleted, and their effects cannot be told apart"
_Item = TypeVar("_Item")


def _without(values: dict[str, _Item], names: Container[str]) -> dict[str, _Item]:
    return {name: value for name, value in values.items() if name not in names}


class DriftEffects:
    def __init__(
        self, book_map: WorkbookMap, inputs: Inputs, meanings: Meanings, copy: SoundCopy, *, limited: bool
    ) -> None:
        self._map, self._inputs, self._copy, self._limited = book_map, inputs, copy, limited
        self._screening = Screening(book_map, meanings, copy)
        self._disputed: set[str] = set()  # figures and checks whose actual value depends on the program

    def run(self, findings: list[Finding], changes: list[InputChange]) -> tuple[Results, Results | None]:
        """Gives the intended figures, and the actual ones if they can be trusted. It leaves the copy unsound."""
        faulty = [finding for finding in findings if finding.fault.cells or finding.fault.names]
        for finding in faulty:
            self._compare_in_place(finding)
        self._screening.screen(finding for finding in faulty if not (finding.latent or finding.unverified))
        trusted = not any(finding.unverified for finding in faulty)
        intended = self._count_every_row(findings)
        trials = [
            FaultToTry(finding, finding.fault) for finding in faulty if not (finding.impact or finding.unverified)
        ]
        trials += self._trials_of(changes, findings)
        if any(finding.deleted for finding in findings) and impact_between(intended, self._copy.results).figures:
            for trial in trials:
                trial.subject.unverified = _MASKED
            trials = []
        if not (faulty or trials):
            return intended, self._copy.results
        schedule = WorkLimit(self._map, self._copy, trials, limited=self._limited)
        # One fault is tried once: alone, it gives the actual figures too.
        alone = len(faulty) == 1 and [trial.subject for trial in trials] == faulty
        actual = self._together(faulty) if trusted and not alone else None
        for trial in trials:
            trial.subject.unverified = LEFT_OUT
        for trial, left_out in schedule:
            reading = self._try(trial, left_out, schedule)
            actual = reading if alone else actual
        for trial in trials:
            if trial.subject.unverified == LEFT_OUT and not schedule.can_matter(trial.fault):
                trial.subject.impact, trial.subject.unverified = NO_IMPACT, ""
        if actual is None or any(finding.unverified == CIRCULAR for finding in faulty):
            return intended, None
        disputed = self._disputed | {name for finding in faulty for name in schedule.disputed(finding.fault)}
        return intended, Results(*(_without(values, disputed) for values in actual))

    def _compare_in_place(self, finding: Finding) -> None:
        """Set what the cell should show. A pasted value that is right for now needs no trial."""
        cells = finding.fault.cells
        if finding.first_cell:
            finding.first_cell.sound = self._copy.value(finding.first_cell.position)
        if (
            finding.code in LOST
            and not finding.fault.names
            and all(
                not isinstance(found, Written) and same(self._copy.value(position), "" if found is None else found)
                for position, found in cells.items()
            )
        ):
            finding.latent, finding.impact = True, NO_IMPACT
        elif finding.code == "pasted-value" and len(cells) == 1:
            cell_key = self._map.key_at(*cells)
            if cell_key and shows_unit(self._map.cell(cell_key).style):  # of money: it follows the currency
                finding.code, finding.message = "label-changed", f"{self._map.words(cell_key)}: its unit was typed over"
                finding.of_inputs = self._map.blueprint.sheets[cell_key.sheet].part == "input"

    def _count_every_row(self, findings: list[Finding]) -> Results:
        """The intended figures. The copy lacks what is deleted or out of reach, so that takes a fresh calculation."""
        deleted = [finding for finding in findings if finding.deleted]
        missing = [finding for finding in findings if finding.missing_rows]
        if not (deleted or missing):
            return self._copy.results
        intended = measure_missing(
            missing, evaluate(current_model(), self._inputs.inventory), self._map.blueprint.reported
        )
        damage = impact_between(intended, self._copy.results)
        for finding in deleted:
            alone = len(deleted) + len(missing) == 1 or damage == NO_IMPACT
            finding.impact, finding.unverified = (damage, "") if alone else (None, _MASKED)
        return intended

    @staticmethod
    def _trials_of(changes: list[InputChange], findings: list[Finding]) -> list[FaultToTry]:
        """An input change is tried by taking it back."""
        out_of_reach = {row for finding in findings for row in finding.missing_rows}
        trials = []
        for listed in changes:
            if listed.change.address[:2] in out_of_reach:
                listed.unverified = "the ledgers do not reach the row"
            elif listed.undo is None:
                listed.unverified = "there is no spare row in which to try the row again"
            elif listed.undo.cells:
                trials.append(FaultToTry(listed, listed.undo))
            else:
                listed.impact = NO_IMPACT
        return trials

    def _together(self, faulty: list[Finding]) -> Results | None:
        if not faulty:
            return self._copy.results
        if any(name in self._screening.names_read for finding in faulty for _, name in finding.fault.names):
            return None
        with self._copy.trying([finding.fault for finding in faulty]):
            reading = self._copy.read()
        return None if _CYCLE in (*reading.figures.values(), *reading.checks.values()) else reading

    def _try(self, trial: FaultToTry, left_out: tuple[str, ...], schedule: WorkLimit) -> Results:
        subject, copy = trial.subject, self._copy
        with copy.trying([trial.fault]):
            reading = copy.read()
            results = [
                copy.value(at) for at, content in trial.fault.cells.items() if isinstance(content, Written | CellError)
            ]
        values, disputed = reading.figures | reading.checks, schedule.disputed(trial.fault)
        if isinstance(subject, Finding) and any(isinstance(each, CellError) for each in (*results, *values.values())):
            disputed += tuple(
                name for name in schedule.past_searches(trial.fault) if not isinstance(values[name], CellError)
            )
            self._disputed.update(disputed)
        left_out = tuple(dict.fromkeys(left_out + disputed))
        sides = (reading, copy.results) if isinstance(subject, InputChange) else (copy.results, reading)
        figures, checks, _ = impact_between(*sides)
        subject.impact = Impact(_without(figures, left_out), _without(checks, left_out), left_out)
        subject.unverified = ""
        if _CYCLE in (*results, *values.values()):
            subject.impact, subject.unverified = None, CIRCULAR
        errors = [result for result in results if isinstance(result, CellError)]
        if errors and isinstance(subject, Finding) and subject.code == "formula-changed":
            subject.code = "broken-formula"
            subject.message += "; it now depends on itself" if _CYCLE in errors else f"; it now gives {errors[0]}"
        return reading
