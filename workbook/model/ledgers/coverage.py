"""Counts that show whether all that a reviewer typed reaches the ledgers. They derive from the fields."""

from collections.abc import Iterator

from ...formats.kinds import Kind
from ..declare import Figure, Ledger, working
from ..fields import FIELDS, SINGLES, TABLES, TIERS, Field
from ..names import ROW_NOUNS, SCENARIO_JOBS, defined_name
from . import adjustments

_COUNTED_IN_RANGE = 1  # a column's defined name takes in its heading
_Columns = dict[str, Field]

# Any text in `enforced_by` switches the schedule on, which is not what these mean.
NOT_A_POLICY = ("no", "none", "false", "nothing", "not enforced", "tbd", "todo")
NOT_A_VALUE = ("", "-", "–", "n/a")


def _count(name: str, label: str, words: str, formula: str) -> Figure:
    return working(name, label, Kind.COUNT, words, formula)


def _columns(*sections: str) -> _Columns:
    return {
        f"raw.{defined_name(section, name)}": field
        for section in sections
        for name, field in FIELDS[section].items()
        if (field.traced or field.kind.numeric) and (section, name) != ("overlaps", "jobs")
    }


def _numeric(columns: _Columns) -> _Columns:
    return {column: field for column, field in columns.items() if field.kind.numeric}


def _outside(column: str, field: Field) -> Iterator[str]:
    bounds = field.bounds
    yield f'COUNTIF({column}, "{"<=" if bounds.low_open else "<"}{bounds.low:g}")'
    if bounds.high is not None:
        yield f'COUNTIF({column}, "{">=" if bounds.high_open else ">"}{bounds.high:g}")'


def _typing(key: str, noun: str, columns: _Columns, headings: int) -> Iterator[Figure]:
    numbers = _numeric(columns)
    choices = {
        column: SCENARIO_JOBS if field.kind is Kind.NAMES else field.choices
        for column, field in columns.items()
        if field.choices or field.kind is Kind.NAMES
    }
    listed = ", ".join(numbers)
    not_numbers = f"COUNTA({listed}) - COUNT({listed}) - {headings * len(numbers)}"
    outside = " + ".join(term for column, field in numbers.items() for term in _outside(column, field))
    known = "".join(f' - COUNTIF({column}, "{choice}")' for column, options in choices.items() for choice in options)
    unknown = f"COUNTA({', '.join(choices)}) - {headings * len(choices)}{known}"
    yield _count(f"{key}_not_numbers", f"Text where a {noun} number belongs", "Filled cells − numbers", not_numbers)
    yield _count(f"{key}_out_of_range", f"Numbers out of range, {noun}", "Numbers beyond their field's limits", outside)
    yield _count(f"{key}_unknown_choices", f"Unknown choices, {noun}", "Filled cells − listed choices", unknown)


def _table(table: str) -> Iterator[Figure | str]:
    noun, names, columns = ROW_NOUNS[table], f"raw.{defined_name(table, 'name')}", _columns(table)
    yield f"{noun.capitalize()} table"
    yield _count(
        f"{table}_reached",
        f"Rows that reach the ledgers, {noun}",
        "Ledger rows that show a name",
        f'SUMPRODUCT(1 * ({table}.name <> ""))',
    )
    yield _count(
        f"{table}_missed",
        f"Rows that do not, {noun}",
        "Names between heading and end marker − rows that reach the ledgers",
        f"COUNTA({names}) - 2 - {table}_reached",
    )
    if not columns:
        return
    filled = " + ".join(f'({column} <> "")' for column in columns)
    words = "Filled cells in rows whose name is blank"
    yield _count(
        f"{table}_nameless", f"Values without a name, {noun}", words, f'SUMPRODUCT(({names} = "") * ({filled}))'
    )
    below = f"raw.{defined_name(table, 'below')}"
    yield _count(
        f"{table}_beyond",
        f"Numbers past the end marker, {noun}",
        "Numbers just past the marker, where there is a name too",
        f"IF(COUNTA({below}_names) > 0, COUNT({below}), 0)",
    )
    last = (f"INDEX({column}, ROWS({column}), COLUMNS({column}))" for column in _numeric(columns))
    words = "Numbers in the marker's own row"
    yield _count(f"{table}_on_marker", f"Numbers on the end marker, {noun}", words, f"COUNT({', '.join(last)})")
    yield from _typing(table, noun, columns, _COUNTED_IN_RANGE)


def _unclear_policy() -> str:
    denials = ", ".join(f'TRIM(schedule_enforced_by) = "{text}"' for text in (*NOT_A_POLICY, *NOT_A_VALUE))
    return f'IF(schedule_enforced_by = "", 0, IF(OR({denials}), 1, 0))'


def _unclear_protection(tier: str) -> str:
    """A spreadsheet makes a date of 8-2, and that is a number too."""
    scheme, factor = f"{tier}_protection", f"{tier}_protection_factor"
    spelled = f'OR(ISNUMBER(FIND("+", {scheme})), ISNUMBER(FIND("x", LOWER({scheme}))))'
    return f'IF({scheme} = "", 0, IF(ISNUMBER({factor}), IF(AND({factor} >= 1, {spelled}), 0, 1), 1))'


_WITH_VALUES = ("jobs", "data", "recovery")

# Counts that must be 0, each with what it means if it is not.
UNCOUNTED = {
    **{f"{table}_missed": f"{ROW_NOUNS[table]} rows that the ledgers do not reach" for table in TABLES},
    **{f"{table}_nameless": f"values in a {ROW_NOUNS[table]} row with no name" for table in _WITH_VALUES},
    **{f"{table}_beyond": f"numbers past the {ROW_NOUNS[table]} table's end marker" for table in _WITH_VALUES},
    **{f"{table}_on_marker": f"numbers typed on the {ROW_NOUNS[table]} table's end marker" for table in _WITH_VALUES},
    **{f"{table}_not_numbers": f"{ROW_NOUNS[table]} numbers that are text" for table in _WITH_VALUES},
    "site_not_numbers": "site numbers that are text",
    "stray_marks": "jobs marked for an overlap that has no name",
}
INVALID = {
    **{f"{key}_out_of_range": f"{ROW_NOUNS[key]} numbers out of range" for key in (*_WITH_VALUES, "site")},
    **{f"{key}_unknown_choices": f"{ROW_NOUNS[key]} choices not in their list" for key in (*_WITH_VALUES, "site")},
    "odd_marks": "marks other than yes, no and, in an overlap, a count up to the job's instances",
    "unclear_protection": "protection schemes written neither as 8+2 nor as 3x",
    "unclear_policy": "text in enforced_by that names no policy, and should be cleared",
}

# fmt: off
SITE = Ledger("coverage", "Coverage", "Whether all that is typed on the input sheets reaches the ledgers.", "site", (
    *(entry for table in TABLES for entry in _table(table)),
    "Site and tiers",
    *_typing("site", "site", _columns(*SINGLES), 0),
    _count("unclear_protection", "Unclear protection schemes", "Neither data + parity nor a number of copies",
           " + ".join(map(_unclear_protection, TIERS))),
    "Adjustments",
    *adjustments.STEPS,
    "Schedule and marks",
    working("unclear_policy", "Unclear policy", Kind.FLAG, "Enforced by says no, none or the like", _unclear_policy()),
    working("schedule_counts", "The schedule counts", Kind.FLAG, "Overlaps are declared, and something enforces them",
            'IF(AND(overlaps_reached > 0, schedule_enforced_by <> ""), 1, 0)'),
    _count("stray_marks", "Marks without an overlap", "Over all overlap columns", "SUM(overlaps.stray_marks)"),
    _count("odd_marks", "Unclear marks", "Over all overlap and scenario columns",
           "SUM(overlaps.odd_marks) + SUM(recovery.odd_marks)"),
    _count("metadata_jobs", "Jobs that give an operation rate", "Over all jobs", "SUM(jobs.gives_metadata)"),
    _count("saving_instances", "Instances that save", "Over all jobs", "TOTAL(jobs.saves, jobs.instances)"),
    _count("share_scenarios", "Scenarios that have a share", "Over all scenarios", "SUM(recovery.has_share)"),
))
# fmt: on
