"""Tables and sheets, as the tree that the same inventory would have in YAML."""

from dataclasses import replace
from functools import cache

from ..errors import Problem, WorkbookError
from ..formats.cells import Cell, Items, Pairs, Tree, key_of, problem_at, quoted
from ..formats.kinds import Kind
from ..formats.problem_log import ProblemLog
from ..formats.suggest import nearest
from ..formats.tables.grid import Grid
from ..formats.tables.headings import Headings, MatchedHeading
from ..formats.tables.layout import find_headings, known_columns
from ..formats.tables.records import Record, read_table
from ..model.fields import FIELDS, TABLES, Field
from ..model.fields.field import name_field
from .own_requirements import REQUIREMENT_FIELDS
from .rules import too_many
from .table_rows import MAY_BE_A_SUM, RENAME_A_SUM, first_remark, has_only_words, may_be_a_sum
from .values import PROVENANCE_FIELDS, RANGE_ENDS, field_meant

SHEETS = (
    "plan",
    "jobs",
    "overlaps",
    "data",
    "recovery",
    "site",
    "tiers",
    "boundaries",
    "environment",
    "schedule",
    "adjustments",
)
TIER_FIELDS = {"name": name_field("Tier"), **FIELDS["shared"]}
# The unit of a value depends on its figure, so its column holds text.
ADJUSTMENT_FIELDS = {"name": name_field("Figure"), **FIELDS["read_required"]}
ADJUSTMENT_FIELDS["value"] = replace(ADJUSTMENT_FIELDS["value"], kind=Kind.TEXT)

_WITH_ROWS = (*TABLES, "tiers", "adjustments")
_ALIASES = {
    "jobs": {"job name": "name", "workload": "name", "job class": "class", "note": "notes"},
    "adjustments": {"figure": "name"},
    "data": {"dataset": "name"},
    "recovery": {
        f"starts_after.{name.removesuffix('_after')}": name for name in FIELDS["recovery"] if "_after" in name
    },
}
_LISTED = {name: Field(name, name, Kind.TEXT, "") for name in ("field", "value", "unit", "help", *RANGE_ENDS)}
_UNIT = {"unit": _LISTED["unit"]}
OPTION_FIELDS = {
    "option": Field("option", "Option", Kind.TEXT, "Its name, on each of its rows"),
    "path": Field("path", "Path", Kind.TEXT, "The value to change, as jobs.*.checkpoint_pause"),
    "value": Field("value", "Value", Kind.TEXT, "With its unit; a blank clears the value"),
}


class _TableHeadings(Headings):
    def _with_unit(self, name: str, unit: str) -> MatchedHeading:
        """The unit of `annual_growth` may be that of an amount, which each value is then held to."""
        field = self.fields[name].name
        is_amount = field_meant(field, Cell("", unit=unit)) != field
        return MatchedHeading(name, unit) if is_amount else super()._with_unit(name, unit)


@cache
def headings_of(section: str) -> Headings:
    """A table has a column for each field, for the row's provenance, and for each value's, as `hit_rate.owner`."""
    if section == "requirements":
        columns = {"name" if name == "id" else name: field for name, field in REQUIREMENT_FIELDS.items()}
        # As text, so that a threshold may have any unit.
        columns = {name: replace(field, name=name, kind=Kind.TEXT) for name, field in columns.items()}
        return Headings(columns, {"id": "name", "requirement": "text"})
    if section not in _WITH_ROWS:
        return Headings(_LISTED | PROVENANCE_FIELDS, dict.fromkeys(("name", "key", "setting"), "field"))
    fields = {"tiers": TIER_FIELDS, "adjustments": ADJUSTMENT_FIELDS | _UNIT}.get(section) or FIELDS[section]
    own = {
        f"{name}.{part}": PROVENANCE_FIELDS[part]
        for name in fields
        if fields[name].traced and name != "unit"
        for part in PROVENANCE_FIELDS
    }
    own |= {f"{name}.{end}": field for name, field in fields.items() if field.kind.numeric for end in RANGE_ENDS}
    aliases = {f"provenance.{part}": part for part in PROVENANCE_FIELDS} | _ALIASES.get(section, {})
    aliases |= dict.fromkeys(("collected on", "date collected", "collection date"), "collected")
    return _TableHeadings(fields | PROVENANCE_FIELDS | own, aliases)


def workbook_tree(grids: list[Grid], log: ProblemLog) -> Tree:
    """A job table alone, or a sheet for each section."""
    jobs = choose_grid(grids, "jobs")
    pairs: list[tuple[Cell, Tree]] = []
    present = {key_of(grid.sheet) for grid in grids}
    for grid in grids:
        section = "jobs" if grid is jobs else key_of(grid.sheet)
        title = Cell(section, grid.file, grid.sheet)
        if grid is not jobs and (not grid.rows or grid.sheet.startswith("#")):
            continue
        if section == "plan":
            pairs += _listed(grid, log).pairs
        elif section in ("tiers", "adjustments"):
            records = map(_with_unit_column, read_table(grid, headings_of(section), "name", log))
            named = [(record.pop("name", title), record) for record in records]
            pairs.append((title, Pairs([(name, _row(record)) for name, record in named if record], grid.file)))
        elif section == "requirements" and find_headings(grid.rows, headings_of(section), "name")[1] > 1:
            pairs.append((title, table_rows(grid, section, log)))
        elif section == "options" and find_headings(grid.rows, Headings(OPTION_FIELDS), "option")[1] > 2:
            pairs.append((title, _options(grid, log)))
        elif section in SHEETS:
            pairs.append((title, table_rows(grid, section, log) if section in TABLES else _listed(grid, log)))
        else:
            _ignore(grid, [sheet for sheet in SHEETS[2:] if sheet not in present], log)
    return Pairs(pairs, jobs.file)


def choose_grid(grids: list[Grid], section: str) -> Grid:
    """The sheet that has the section's name or, failing that, the only one with its headings."""
    filled = [grid for grid in grids if grid.rows and not grid.sheet.startswith("#")] or grids[:1]
    named = [grid for grid in grids if key_of(grid.sheet) == section]
    if named or len(filled) == 1:
        return (named or filled)[0]
    fitting = [grid for grid in filled if find_headings(grid.rows, headings_of(section), "name")[1] > 1]
    fitting = [grid for grid in fitting if key_of(grid.sheet) not in SHEETS] or fitting
    if len(fitting) == 1:
        return fitting[0]
    sheets = ", ".join(quoted(grid.sheet) for grid in fitting)
    message = f"several sheets could hold the {section}: {sheets}" if fitting else f"no sheet holds the {section}"
    raise WorkbookError(Problem(grids[0].file, message, f"Put them on one sheet, called {section.title()}"))


def table_rows(grid: Grid, section: str, log: ProblemLog) -> Items:
    records = read_table(grid, headings_of(section), "name", log)
    if section == "requirements":
        return Items([_row(record) for record in records], grid.file, grid.sheet)
    if excess := too_many(section, len(records)):
        raise WorkbookError(excess.problem(grid.file, grid.sheet))
    records = _without_remarks(records, section, log)
    for name in (record["name"] for record in records if "name" in record):
        if may_be_a_sum(name.text):
            log.warnings.append(problem_at(name, f"the row {quoted(name.text)} {MAY_BE_A_SUM}", RENAME_A_SUM, section))
    return Items([_row(record) for record in records], grid.file, grid.sheet)


def _without_remarks(records: list[Record], section: str, log: ProblemLog) -> list[Record]:
    """A name with no values is a remark if it follows the rows. An apostrophe before it makes it a row."""
    filled = [[column for column, cell in record.items() if not cell.blank] for record in records]
    remarks_from, rows = first_remark(filled), []
    for index, record in enumerate(records):
        name = record.get("name")
        if name is None or not has_only_words(filled[index]):
            rows.append(record)
        elif name.text.startswith("'"):
            rows.append(record | {"name": name._replace(text=name.text[1:])})
        elif index >= remarks_from:
            message = f"{quoted(name.text)} has no values, so it is taken for a remark and is ignored"
            mend = "If it is a row, give it a value; if not, start it with #"
            log.warnings.append(problem_at(name, message, mend, section))
        else:
            rows.append(record)
            if section != "jobs" and not all(map(has_only_words, filled)):  # `idle_rule` tells of a job
                message = f"the row {quoted(name.text)} has a name and nothing else"
                log.warnings.append(problem_at(name, message, "If it is a title or a remark, start it with #", section))
    return rows


def _ignore(grid: Grid, absent: list[str], log: ProblemLog) -> None:
    """Report a sheet that is not read: as an error, a warning or a note, by how much it looks like a section."""
    close = next(filter(None, (nearest(word, absent, 0.85) for word in key_of(grid.sheet).split("_"))), None)
    if close and find_headings(grid.rows, headings_of(close), "name" if close in _WITH_ROWS else "field")[1] > 1:
        mend = f"Call it {close.title()} or, to have it ignored, start its name with #"
        log.errors.append(Problem(grid.file, "this sheet's values would be lost", mend, grid.sheet))
    elif section := _likeliest_table(grid):
        message = f"this sheet looks like a table of {section}, and is ignored"
        mend = f"Call it {section.title()}" if section in absent else f"Move its rows to the sheet of {section}"
        mend += ", or start its name with #"
        log.warnings.append(Problem(grid.file, message, mend, grid.sheet))
    else:
        log.notes.append(Problem(grid.file, "this sheet is no section, and is ignored", place=grid.sheet))


def _likeliest_table(grid: Grid) -> str | None:
    """The section with most of the sheet's headings, if one of them is for a number."""
    likeness = {}
    for section in TABLES:
        headings = headings_of(section)
        index, known = find_headings(grid.rows, headings, "name")
        columns = known_columns(grid.rows[index], headings)
        if known and any(headings.fields[heading.name].kind.numeric for heading in columns.values()):
            likeness[section] = known
    return max(likeness, key=likeness.__getitem__, default=None)


def _pair(name: str, node: Tree) -> tuple[Cell, Tree]:
    return Cell(name, node.file, node.place), node


def _with_provenance(value: Cell, parts: list[tuple[Cell, Tree]]) -> Tree:
    return Pairs([_pair("value", value), *parts], value.file, value.place) if parts else value


def _row(record: Record) -> Pairs:
    own: dict[str, list[tuple[Cell, Tree]]] = {}
    for column, cell in record.items():
        if "." in column:
            name, part = column.split(".")
            own.setdefault(name, []).append(_pair(part, cell))
    pairs = [_pair(name, _with_provenance(cell, own.get(name, []))) for name, cell in record.items() if "." not in name]
    for name, parts in own.items():  # a range without its value must be reported, not lost
        if name not in record and any(
            key.text in RANGE_ENDS and not record[f"{name}.{key.text}"].blank for key, _ in parts
        ):
            pairs.append(_pair(name, Pairs(parts, parts[0][1].file, parts[0][1].place)))
    first = record.get("name") or next(iter(record.values()))
    return Pairs(pairs, first.file, first.place)


def _with_unit_column(record: Record) -> Record:
    """The record, with what its `unit` column says given to its value or uplift."""
    unit = record.pop("unit", None)
    if unit and not unit.blank:
        record |= {name: record[name]._replace(unit=unit.text) for name in ("value", "uplift") if name in record}
    return record


def _options(grid: Grid, log: ProblemLog) -> Pairs:
    """A sheet with a row for each value of each option."""
    options: dict[str, tuple[Cell, Pairs]] = {}
    for record in map(_with_unit_column, read_table(grid, Headings(OPTION_FIELDS | _UNIT), "option", log)):
        if (name := record.get("option")) is None or (record.keys() == {"option", "value"}):
            log.error(next(iter(record.values())), "this row needs an option and a path", "Fill in both on each row")
            continue
        _, values = options.setdefault(name.text.strip(), (name, Pairs([], name.file, name.place)))
        if "path" in record:
            values.pairs.append((record["path"], record.get("value", Cell(""))))
    return Pairs(list(options.values()), grid.file, grid.sheet)


def _listed(grid: Grid, log: ProblemLog) -> Pairs:
    """A sheet with a row for each field: field, value, unit and provenance."""
    pairs: list[tuple[Cell, Tree]] = []
    section = key_of(grid.sheet)
    fields = Headings(FIELDS[section])
    for record in map(_with_unit_column, read_table(grid, headings_of(section), "field", log)):
        value = record.get("value")
        if value is None or value.blank:
            for end in (record[end] for end in RANGE_ENDS if end in record and not record[end].blank):
                log.error(end, "this range has no value", "Give the value beside it, or clear the cell")
            continue
        if "field" not in record:
            log.error(value, "this value has no field", "Name the field beside it, or clear the cell")
            continue
        name = record["field"]
        if fields.knows(name.text) and (heading := fields.match(name.text)):
            name, value = name._replace(text=heading.name), value._replace(unit=value.unit or heading.unit)
        parts = [_pair(part, record[part]) for part in (*RANGE_ENDS, *PROVENANCE_FIELDS) if part in record]
        pairs.append((name, _with_provenance(value, parts)))
    return Pairs(pairs, grid.file, grid.sheet)
