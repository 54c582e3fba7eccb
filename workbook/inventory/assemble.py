"""Turns rows of text into a checked inventory."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from ..errors import Problem
from ..formats.cells import Cell, Items, Pairs, Tree, Unreadable
from ..formats.conventions import Conventions
from ..formats.kinds import Kind
from ..formats.problem_log import ProblemLog
from ..model.fields import FIELDS, SINGLES, TABLES, Field
from .outline import RawProvenance, RawRow
from .ranges import end_fault
from .records import ALL_INSTANCES, Address, Inventory, Provenance, Range, Row, Scalar, Stated
from .rules import Violation, check_inventory
from .values import PROVENANCE_FIELDS, parse_marks, parse_names, parse_value, spellings

_MAX_ALIKE = 3  # notes and warnings that say the same thing of many values


def assemble(raw_rows: list[RawRow], file: str, log: ProblemLog, conventions: Mapping[str, Conventions]) -> Inventory:
    """`conventions` holds those of each file. Whatever else the files state must have been shown to them already."""
    reader = _Reader(raw_rows, log, conventions)
    singles: dict[str, Row] = {section: {} for section in SINGLES}
    tables: dict[str, list[Row]] = {section: [] for section in TABLES}
    for raw in raw_rows:
        if raw.section in TABLES:
            tables[raw.section].append(reader.row(raw))
        else:
            singles[raw.section] = reader.row(raw)
    _locate(check_inventory(Inventory(singles, tables)), raw_rows, file, log)
    log.raise_errors()
    return Inventory(singles, tables, file, (), tuple(log.warnings), tuple(log.notes), ranges=reader.ranges)


def reading_notes(conventions: Mapping[str, Conventions]) -> Iterator[Problem]:
    """How the numbers and dates with two readings were read."""
    for file, convention in conventions.items():
        notes = list(convention.notes)
        if len(notes) > _MAX_ALIKE:
            notes[_MAX_ALIKE:] = [f"{len(notes) - _MAX_ALIKE:,} more values are read in the same way"]
        yield from (Problem(file, note) for note in notes)


class _Reader:
    """Reads the text of each value. It first looks at all of them, to learn how each file writes numbers and dates."""

    def __init__(self, raw_rows: list[RawRow], log: ProblemLog, conventions: Mapping[str, Conventions]) -> None:
        self.log = log
        self.conventions = conventions
        self.jobs = spellings(raw.name for raw in raw_rows if raw.section == "jobs")
        self.parsed: dict[tuple[object, ...], Scalar | None] = {}
        self.provenances: dict[RawProvenance, Provenance] = {}
        self.ranges: dict[Address, Range] = {}
        self.currency = str(FIELDS["plan"]["currency"].default)
        for raw in raw_rows:
            self._learn(raw)

    def _learn(self, raw: RawRow) -> None:
        fields = FIELDS[raw.section]
        dates = [cell for part, cell in raw.cover if part == "collected"]
        for name, (cell, cover) in raw.values.items():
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
        for end in (end for ends in raw.ends.values() for end in ends.values()):
            if isinstance(end, Cell) and not end.exact:
                self.conventions[end.file].learn_number(end.text)
        for cell in dates:
            self.conventions[cell.file].learn_date(cell.text)

    def row(self, raw: RawRow) -> Row:
        row: Row = {}
        fields = FIELDS[raw.section]
        shared = self._provenance(raw.cover, raw, "provenance")
        for name, (node, cover) in raw.values.items():
            field = fields[name]
            try:
                value = self._value(node, field)
            except Unreadable as error:
                self.log.error(node, error.message, error.mend, raw.path(name))
                raw.reported.add(name)
                continue
            if name in raw.ends:
                self._range(raw, field, value)
            if value is not None and not field.traced:
                row[name] = Stated(value)
            elif value is not None:
                row[name] = Stated(value, self._provenance(raw.cover + cover, raw, name) if cover else shared)
        if raw.section in TABLES and "name" not in row:
            if "name" not in raw.reported:
                self.log.error(raw.node, "this row has no name", "Give it a name", raw.path("name"))
            row["name"] = Stated(raw.name)
        return row

    def _range(self, raw: RawRow, field: Field, value: Scalar | None) -> None:
        """An end that is not given is the value itself. One without a unit takes that of the value's column."""
        ends, own = {}, raw.values[field.name][0]
        for end, node in raw.ends[field.name].items():
            if isinstance(node, Cell) and node.blank:
                continue
            try:
                if not field.kind.numeric:
                    raise Unreadable("only a number can have a low and a high", "Try other values as options")
                if not (isinstance(node, Cell) and isinstance(own, Cell) and isinstance(value, float)):
                    raise Unreadable("one number belongs here, beside a value", "Give value, low and high")
                number = self._value(node._replace(unit=node.unit or own.unit), field)
                if fault := end_fault(field, value, end, number):
                    raise Unreadable(*fault)
                ends[end] = number
            except Unreadable as error:
                self.log.error(node, error.message, error.mend, raw.path(f"{field.name}.{end}"))
        low, high = ends.get("low", value), ends.get("high", value)
        if isinstance(low, float) and isinstance(high, float) and low < high:
            self.ranges[Address(raw.section, raw.name, field.name)] = Range(low, high)

    def _value(self, node: Cell | Items, field: Field) -> Scalar | None:
        if isinstance(node, Items):
            return parse_marks([mark for item in node.nodes for mark in _typed_marks(item)], self.jobs)
        if field.kind is Kind.NAMES and not node.fault:
            return parse_names(node.text, field, self.jobs)
        key = (node.text, node.file, node.unit, node.exact, node.fault, field.name)
        if key not in self.parsed:
            self.parsed[key] = parse_value(node, field, self.conventions[node.file], self.currency)
        return self.parsed[key]

    def _provenance(self, cover: RawProvenance, raw: RawRow, within: str) -> Provenance:
        if cover not in self.provenances:
            parts: dict[str, Any] = {}
            for part, cell in cover:
                try:
                    if (value := self._value(cell, PROVENANCE_FIELDS[part])) is not None:
                        parts[part] = value
                except Unreadable as error:
                    # One wrong date may cover many values, but it is one problem.
                    told = {(problem.file, problem.place, problem.message) for problem in self.log.errors}
                    if (cell.file, cell.place, error.message) not in told:
                        self.log.error(cell, error.message, error.mend, raw.path(f"{within}.{part}"))
            self.provenances[cover] = Provenance(**parts)
        return self.provenances[cover]


def _typed_marks(item: Tree) -> list[tuple[str, str]]:
    """An item in a list of jobs is a name, or a map of names to counts."""
    pairs = item.pairs if isinstance(item, Pairs) else [(item, Cell(ALL_INSTANCES))]
    marks = [(name.text, mark.text) for name, mark in pairs if isinstance(name, Cell) and isinstance(mark, Cell)]
    if len(marks) < len(pairs):
        raise Unreadable("only names of jobs belong in this list", "Write it as [A, B], or as {A: 2, B: 1}")
    return marks


def _locate(violations: list[Violation], raw_rows: list[RawRow], file: str, log: ProblemLog) -> None:
    """Give each violation its place, and drop those that only follow from a value that could not be read."""
    by_row = {(raw.section, raw.name): raw for raw in raw_rows}
    unreadable = bool(log.errors)
    alike: dict[tuple[str, str], list[Problem]] = defaultdict(list)
    for violation in violations:
        section, row, name = violation.address
        raw = by_row.get((section, row))
        if raw is None:
            if not unreadable:
                log.errors.append(violation.problem(file))
            continue
        if violation.code == "required" and raw.reported & {name, "checkpoint_mode"}:
            continue
        if violation.code == "unknown-job" and unreadable and not any(key[0] == "jobs" for key in by_row):
            continue
        node = raw.values[name][0] if name in raw.values else raw.node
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
