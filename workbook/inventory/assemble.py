"""Drafts, read into a checked inventory."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from ..errors import Problem
from ..formats.cells import Cell, Items, Unreadable
from ..formats.conventions import Conventions
from ..formats.kinds import Kind
from ..formats.problem_log import ProblemLog
from ..model.fields import FIELDS, SINGLES, TABLES, Field
from .outline import Cover, Draft
from .records import Inventory, Provenance, Row, Scalar, Stated
from .rules import Violation, check_inventory
from .values import PROVENANCE_FIELDS, own_spelling, parse_names, parse_value, spellings

_MAX_ALIKE = 3  # notes and warnings that say the same thing of many values


def assemble(drafts: list[Draft], file: str, log: ProblemLog, conventions: Mapping[str, Conventions]) -> Inventory:
    """`conventions` has those files whose format says something of how they write numbers."""
    reader = _Reader(drafts, log, conventions)
    singles: dict[str, Row] = {section: {} for section in SINGLES}
    tables: dict[str, list[Row]] = {section: [] for section in TABLES}
    for draft in drafts:
        if draft.section in TABLES:
            tables[draft.section].append(reader.row(draft))
        else:
            singles[draft.section] = reader.row(draft)
    _locate(check_inventory(Inventory(singles, tables)), drafts, file, log)
    log.raise_errors()
    for name, convention in reader.conventions.items():
        notes = list(convention.notes)
        if len(notes) > _MAX_ALIKE:
            notes[_MAX_ALIKE:] = [f"{len(notes) - _MAX_ALIKE:,} more values are read in the same way"]
        log.notes += [Problem(name, note) for note in notes]
    return Inventory(singles, tables, file, (), tuple(log.warnings), tuple(log.notes))


class _Reader:
    def __init__(self, drafts: list[Draft], log: ProblemLog, conventions: Mapping[str, Conventions]) -> None:
        self.log = log
        self.conventions = defaultdict(Conventions, conventions)
        self.jobs = spellings(draft.name for draft in drafts if draft.section == "jobs")
        self.parsed: dict[tuple[object, ...], Scalar | None] = {}
        self.provenances: dict[Cover, Provenance] = {}
        self.currency = str(FIELDS["plan"]["currency"].default)
        for draft in drafts:
            self._learn(draft)

    def _learn(self, draft: Draft) -> None:
        fields = FIELDS[draft.section]
        dates = [cell for part, cell in draft.cover if part == "collected"]
        for name, (cell, cover) in draft.values.items():
            if cover:
                dates += [cell for part, cell in cover if part == "collected"]
            if isinstance(cell, Items) or cell.exact:
                continue
            if fields[name].kind.numeric:
                self.conventions[cell.file].learn_number(cell.text)
            elif fields[name].kind is Kind.DATE:
                dates.append(cell)
            elif name == "currency" and not cell.blank:
                self.currency = cell.text.strip()
        for cell in dates:
            self.conventions[cell.file].learn_date(cell.text)

    def row(self, draft: Draft) -> Row:
        row: Row = {}
        fields = FIELDS[draft.section]
        shared = self._provenance(draft.cover, draft, "provenance")
        for name, (node, cover) in draft.values.items():
            field = fields[name]
            try:
                value = self._value(node, field)
            except Unreadable as error:
                self.log.error(node, error.message, error.mend, draft.path(name))
                draft.reported.add(name)
                continue
            if value is not None and not field.traced:
                row[name] = Stated(value)
            elif value is not None:
                row[name] = Stated(value, self._provenance(draft.cover + cover, draft, name) if cover else shared)
        if draft.section in TABLES and "name" not in row:
            if "name" not in draft.reported:
                self.log.error(draft.node, "this row has no name", "Give it a name", draft.path("name"))
            row["name"] = Stated(draft.name)
        return row

    def _value(self, node: Cell | Items, field: Field) -> Scalar | None:
        if isinstance(node, Items):
            names = [item.text for item in node.nodes if isinstance(item, Cell)]
            if len(names) < len(node.nodes):
                raise Unreadable("only names of jobs belong in this list", "Write it as [A, B]")
            return own_spelling(names, self.jobs)
        if field.kind is Kind.NAMES and not node.fault:
            return parse_names(node.text, field, self.jobs)
        key = (node.text, node.file, node.unit, node.exact, node.fault, field.name)
        if key not in self.parsed:
            self.parsed[key] = parse_value(node, field, self.conventions[node.file], self.currency)
        return self.parsed[key]

    def _provenance(self, cover: Cover, draft: Draft, within: str) -> Provenance:
        if cover not in self.provenances:
            parts: dict[str, Any] = {}
            for part, cell in cover:
                try:
                    if (value := self._value(cell, PROVENANCE_FIELDS[part])) is not None:
                        parts[part] = value
                except Unreadable as error:
                    # One wrong date may cover many values, but it is one problem.
                    if not any(self._is_about(problem, cell, error) for problem in self.log.errors):
                        self.log.error(cell, error.message, error.mend, draft.path(f"{within}.{part}"))
            self.provenances[cover] = Provenance(**parts)
        return self.provenances[cover]

    @staticmethod
    def _is_about(problem: Problem, cell: Cell, error: Unreadable) -> bool:
        return (problem.place, problem.message, problem.file) == (cell.place, error.message, cell.file)


def _locate(violations: list[Violation], drafts: list[Draft], file: str, log: ProblemLog) -> None:
    """Give each violation its place, and drop those that only follow from a value that could not be read."""
    by_row = {(draft.section, draft.name): draft for draft in drafts}
    unreadable = bool(log.errors)
    alike: dict[tuple[str, str], list[Problem]] = defaultdict(list)
    for violation in violations:
        section, row, name = violation.address
        draft = by_row.get((section, row))
        if draft is None:
            if not unreadable:
                log.errors.append(violation.problem(file))
            continue
        if violation.code == "required" and draft.reported & {name, "checkpoint_mode"}:
            continue
        if violation.code == "unknown-job" and unreadable and not any(key[0] == "jobs" for key in by_row):
            continue
        node = draft.values[name][0] if name in draft.values else draft.node
        problem = violation.problem(node.file, node.place)
        if violation.severity == "error":
            log.errors.append(problem)
        else:
            alike[violation.code, "" if violation.code == "unproven" else violation.message].append(problem)
    for problems in alike.values():
        log.warnings += problems[:_MAX_ALIKE]
        if more := problems[_MAX_ALIKE:]:
            rows = ", ".join(problem.field for problem in more[:5]) + (", ..." if len(more) > 5 else "")
            log.warnings.append(Problem(more[0].file, f"the same holds for {len(more):,} more: {rows}"))
