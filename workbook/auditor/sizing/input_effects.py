"""The intended results, and what each input change does to them. The workbook's own model gives both, with no sheet."""

import math
from collections import defaultdict
from dataclasses import replace

from ...calculation.evaluate import Calculation
from ...calculation.evaluation import read_outcome
from ...formats.xlsx.engine import CellError, Value
from ...inventory.changes import Change
from ...inventory.records import Address, Mark, Row, Stated, job_list, marks_in, row_name
from ...model.declare import FAIL, JOB_SETS
from ...model.model import Model
from ...sheets.file_format import CHECK
from ..align.by_key.workbook_map import short_name
from ..compare.findings import LEFT_OUT, NO_IMPACT, Finding, InputChange, Results
from ..compare.impact import impact_between
from ..compare.values import relative_change
from .inputs import Inputs
from .inputs.issued import listed_jobs

# The work of one change is the number of rows in the inventory, plus a fixed part. It is not counted in seconds, so
# that the same file gives the same report on any machine.
MOST_WORK = 100_000
_FIXED_WORK = 40


def as_results(values: dict[str, Value]) -> Results:
    """From the values of figures and the outcomes of checks, by id."""
    results = Results({}, {})
    for id, value in values.items():
        if id.startswith(CHECK):
            results.checks[short_name(id)] = FAIL if isinstance(value, CellError) else read_outcome(value)[0]
        else:
            results.figures[short_name(id)] = value
    return results


class InputEffects:
    def __init__(self, model: Model, inputs: Inputs, known: Calculation | None) -> None:
        """`known` saves working the figures out again, if it is of the same model and inputs."""
        is_today = known and known.model is model and known.inventory == inputs.inventory
        self._inputs, self._today = inputs, known if known and is_today else Calculation(model, inputs.inventory)
        self._reported = inputs.book_map.blueprint.reported
        self._jobs = inputs.tables["jobs"].entries
        self.intended = self._results(self._today)

    def _results(self, calculation: Calculation) -> Results:
        return as_results({id: calculation.column(id)[0] for id in self._reported})

    def measure_missing_rows(self, findings: list[Finding]) -> None:
        """The effect of rows that the ledgers do not reach is that of removing them."""
        for finding in findings:
            if finding.missing_rows:
                without = self._today.changed({Address(*row, "name"): None for row in finding.missing_rows})
                finding.impact = impact_between(self.intended, self._results(without))

    def measure_changes(self, changes: list[InputChange[Change]], *, limited: bool) -> None:
        """Each change is taken back alone. If there are too many, only those that look largest are."""
        moving = []
        for listed in changes:
            if listed.change.kind in ("provenance", "renamed"):
                listed.impact = NO_IMPACT
            else:
                moving.append(listed)
        most = max(1, MOST_WORK // (_FIXED_WORK + sum(map(len, self._inputs.inventory.tables.values()))))
        if limited and moving[most:]:
            moving = self._largest_first(moving)
        for number, listed in enumerate(moving):
            if limited and number >= most:
                listed.unverified = LEFT_OUT
            else:
                listed.impact = impact_between(self._results(self._taken_back(listed.change)), self.intended)

    def _largest_first(self, changes: list[InputChange[Change]]) -> list[InputChange[Change]]:
        """By how far each moves its value, as a share of its column. Rows and texts come first."""
        totals: dict[tuple[str, str], float] = defaultdict(float)
        for (section, _, name), stated in self._inputs.inventory.values():
            totals[section, name] += abs(stated.value) if isinstance(stated.value, float) else 0

        def share(listed: InputChange[Change]) -> float:
            _, (section, _, name), before, after = listed.change
            old, new, total = before or 0.0, after or 0.0, totals[section, name]
            if not (isinstance(old, float) and isinstance(new, float)):
                return math.inf
            return relative_change(total, total + old - new)

        return sorted(changes, key=share, reverse=True)

    def _taken_back(self, change: Change) -> Calculation:
        kind, address, _, after = change
        if kind == "removed":
            return self._with_row(address.section, self._inputs.issued.rows[address.section][address.row])
        issued = self._inputs.entry_at(address).issued.get(address.name) if kind == "value" else None
        if issued and isinstance(before := issued.value, tuple):  # jobs that were added since keep their marks
            marks = marks_in(after)
            added = [(job.name, marks[job.name]) for job in self._jobs if not job.issued and job.name in marks]
            return self._today.changed({address: job_list([*self._named_today(before), *added])})
        return self._today.changed({address: issued.value if issued else None})

    def _named_today(self, issued_jobs: tuple[str, ...]) -> list[tuple[str, Mark]]:
        marks = marks_in(issued_jobs)
        return [(job.name, marks[job.issued_name]) for job in self._jobs if job.issued_name in marks]

    def _with_row(self, section: str, row: Row) -> Calculation:
        """With a removed row put back. A job joins the overlaps and scenarios that it was issued in."""
        tables, name = dict(self._inputs.inventory.tables), row_name(row)
        if listed_jobs(row):
            row = row | {"jobs": Stated(job_list(self._named_today(listed_jobs(row))))}
        tables[section] = [*tables[section], row]
        for owners in JOB_SETS if section == "jobs" else ():
            tables[owners] = [
                now | {"jobs": Stated(job_list([*marks_in(listed_jobs(now)).items(), (name, issued[name])]))}
                if "jobs" in now and name in (issued := marks_in(listed_jobs(entry.issued)))
                else now
                for now, entry in zip(tables[owners], self._inputs.tables[owners].entries, strict=True)
            ]
        return Calculation(self._today.model, replace(self._inputs.inventory, tables=tables))
