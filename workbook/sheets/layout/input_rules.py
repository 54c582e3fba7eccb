"""What the inputs must be like for the workbook's formulas to hold. Each rule gets a line of the checks."""

from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from ...formats.formula import unparse
from ...formats.kinds import Kind
from ...inventory.limits import LARGEST
from ...inventory.records import UNKNOWN_NUMBER
from ...inventory.rules.rows import MUST_BE_BELOW, MUST_NOT_EXCEED
from ...model.declare import JOB_SETS
from ...model.fields import Field
from ...model.fields.field import YES_NO
from ...model.model import Quantity
from ...model.names import NOT_A_POLICY, ROW_NOUNS, defined_name, input_id, marks_column
from ..blueprint import Target, named
from ..file_format import CHECKS, END, HEADING, NAME, NUMBER, VALUE, WHOLE
from ..handy_units import HANDY_UNITS, NOISE
from .drawing import Drawing
from .inputs import INPUT_SHEETS, SITE_SHEET, LiveInput, nth_name

REBUILD = "rebuild to take this in"
_TOTAL = "Total"
_LIKE_A_TOTAL = ("*total", "*total?", "sum", "sum:")  # as MATCH takes them
_NOT_A_VALUE = ("", "-", "–", "n/a")


def _highest(each_cell: str) -> str:
    """The highest result over the cells of some ranges, with no array formula.

    Every program works operators out cell by cell here. Not all do so for functions, MAX among them.
    """
    return f"SUMPRODUCT(LARGE({each_cell},1))"


def _as_factor(formula: str) -> str:
    """With brackets only if it is a sum."""
    depth = 0
    for sign in formula:
        depth += {"(": 1, ")": -1}.get(sign, 0)
        if sign == "+" and not depth:
            return f"({formula})"
    return formula


def _lines(table: str) -> str:
    """A formula for the number of each of a table's rows. Its heading is 0."""
    return f"{ways(table)[0]}({named(defined_name(table, NAME))})-{top(table)}"


class Rule(NamedTuple):
    """`line` is a formula for the row of a cell that breaks the rule, or 0; `column` for that cell's column.

    A table's rows count from its heading. Where it runs across the page, rows and columns change places.
    """

    key: str
    section: str
    label: str
    words: str
    line: str
    column: str
    of_validity: bool = False  # it is about a value by itself
    row: str = ""  # of a single input, whose `line` is only 1 or 0
    withholds: bool = True  # else the summary only names the cell


def top(table: str) -> str:
    """The cell that holds the number of a table's heading row."""
    return str(Target(CHECKS, VALUE, f"{table}_top"))


def bottom(table: str) -> str:
    """A formula for the end marker's row, counted from the heading."""
    return f"{ways(table)[0]}S({named(defined_name(table, NAME))})-1"


def ways(section: str) -> tuple[str, str]:
    """The functions that give a cell's line in its table, and its column."""
    return ("COLUMN", "ROW") if section == "recovery" else ("ROW", "COLUMN")


def _column_of(section: str, cells: str) -> str:
    """A formula for the column of some cells, or for their row where the table runs across the page."""
    return f"{ways(section)[1]}(INDEX({cells},1,1))"


class InputRules:
    def __init__(self, drawing: Drawing, typed: Sequence[LiveInput], rows: Mapping[str, int]) -> None:
        compiler = drawing.compiler
        self._drawing, self._compiler, self._typed, self._rows = drawing, compiler, typed, rows
        self._model, self._fitted = drawing.model, compiler.fitted
        self.tables = [table for table, key in INPUT_SHEETS.items() if key in drawing.sheets]

    def __iter__(self) -> Iterator[Rule]:
        """In the order in which the summary names what is wrong."""
        for table in self.tables:
            yield from self._of_table(table)
        if (name := f"{SITE_SHEET}_unused") in self._drawing.names:
            unused = named(name)
            line = _highest(f'({unused}<>"")*ROW({unused})')
            yield Rule(
                name,
                SITE_SHEET,
                "Unused inputs",
                f"Must stay blank, or {REBUILD}",
                line,
                _column_of(SITE_SHEET, unused),
            )
        if years := self._fitted.usage.years:
            horizon, words = named("site_planning_years"), f"The ledger has {years} years. For more, {REBUILD}"
            yield self._rule("years_reach", "site", horizon, "Planning horizon", words, f"1*(N({horizon})>{years})")
        for typed in self._typed:
            yield from self._of_values(typed)
        yield from self._of_order()
        for table in self.tables:  # an error value breaks this rule too, and the rule of its column says more
            yield from self._of_nameless(table)

    def of_ledgers(self) -> Iterator[Rule]:
        """A figure shows an error if an input that it needs is taken away. These rules name its sheet."""
        words = "A row lacks an input, or has it as unknown. What needs that input is not computed"
        for sheet in self._drawing.sheets.values():
            if sheet.part == "working" and sheet.table in INPUT_SHEETS:
                columns = list(sheet.columns)
                cells = Target(sheet.key, f"{columns[0]}..{columns[-1]}", WHOLE)
                has_error = f"IF(ISERROR(SUM({cells})),1,0)"
                yield Rule(f"{sheet.key}_errors", sheet.key, "Shows an error", words, has_error, "", withholds=False)

    def _rule(
        self, key: str, section: str, name: str, label: str, words: str, broken: str, *, valid: bool = False
    ) -> Rule:
        """`broken` is not 0 for each cell at fault. An error value is a fault too."""
        if section not in INPUT_SHEETS:
            return Rule(
                key, SITE_SHEET, label, words, f"IF({broken},1,0)", f"COLUMN({name})", valid, row=f"ROW({name})"
            )
        line = _highest(f"{_as_factor(broken)}*({_lines(section)})")
        return Rule(key, section, label, words, line, _column_of(section, name), valid)

    def _of_column(self, key: str, typed: LiveInput, words: str, is_broken: str, *, valid: bool = False) -> Rule:
        """A rule that cannot tell which cell is at fault."""
        name = named(typed.name)
        if typed.section not in INPUT_SHEETS:
            return self._rule(key, typed.section, name, typed.label, words, f"1*({is_broken})", valid=valid)
        return Rule(key, typed.section, typed.label, words, f"IF({is_broken},1,0)", "", valid)

    def _of_table(self, table: str) -> Iterator[Rule]:
        names, noun, (along, across) = named(defined_name(table, NAME)), ROW_NOUNS[table], ways(table)
        cells, what = self._drawing.sheets[INPUT_SHEETS[table]].cells, along.lower()
        lines, last = _lines(table), bottom(table)
        ends = (
            f'{nth_name(table, n)}="{cells[line][NAME].content}"'
            for n, line in (("1", HEADING), (f"{along}S({names})", END))
        )
        words = "Its heading and its end marker must stay as they are"
        yield Rule(
            f"{table}_ends",
            table,
            "Heading and end marker",
            words,
            f"IF(AND({','.join(ends)}),0,{last})",
            _column_of(table, names),
        )
        in_use = f'({names}<>"")*({lines}<{last})'
        if table in JOB_SETS:
            count, numbers = self._fitted.usage.slots[table], named(defined_name(table, NUMBER))
            words = f"No. {'1' if count == 1 else f'1 to {count}'} must have a name, and no other. Otherwise {REBUILD}"
            yield self._rule(
                f"{table}_named", table, names, "Names", words, f"({in_use}<>({numbers}>0)*({numbers}<={count}))"
            )
            counted, summed = (f'{how}({numbers},"<={count}")' for how in ("COUNTIF", "SUMIF"))
            lost = f"IF(AND({counted}={count},{summed}={count * (count + 1) // 2}),0,{last})"
            yield Rule(
                f"{table}_numbered",
                table,
                "Numbers",
                f"No {noun} may be deleted or renumbered. Otherwise {REBUILD}",
                lost,
                _column_of(table, numbers),
            )
        else:
            words = f"The ledgers reach the first {self._rows[table]:,} rows. For more, {REBUILD}"
            yield self._rule(
                f"{table}_reach",
                table,
                names,
                "Rows",
                words,
                f"{in_use}*({lines}>{self._rows[table]})",
            )
            yield from self._of_totals(table)
        if table == "jobs":
            yield Rule(
                "jobs_any",
                table,
                "Rows",
                "There must be a job",
                f"IF(COUNTA({names})>2,0,{last})",
                _column_of(table, names),
            )
        if defined_name(table, "below") in self._drawing.names:
            below, their_names = (named(defined_name(table, name)) for name in ("below", "below_names"))
            rows = f'(COUNTA({their_names})-COUNTIF({their_names},"{_TOTAL}"))*COUNT({below})'
            line = f'IF(IFERROR({rows},0)>0,{last}+IFERROR(MATCH("?*",{their_names},0),1),0)'
            yield Rule(
                f"{table}_beyond",
                table,
                "Past the end marker",
                f"No {what} there may have a name and numbers, unless it is called {_TOTAL}",
                line,
                _column_of(table, names),
            )
        if defined_name(table, "unused") in self._drawing.names:
            unused, key = named(defined_name(table, "unused")), f"{table}_unused"
            rule = self._rule(
                key, table, unused, "Unused inputs", f"Must stay blank, or {REBUILD}", f'1*({unused}<>"")'
            )
            found = Target(CHECKS, VALUE, f"input {key}")
            yield rule._replace(column=_highest(f'({unused}<>"")*({lines}={found})*{across}({unused})'))

    def _of_nameless(self, table: str) -> Iterator[Rule]:
        if defined_name(table, "values") not in self._drawing.names:
            return
        names, values = (named(defined_name(table, name)) for name in (NAME, "values"))
        broken = f'({values}<>"")*(({names}="")+({_lines(table)}={bottom(table)})>0)'
        words = f"A {ways(table)[0].lower()} with values must have a name, and come before the end marker"
        yield self._rule(f"{table}_nameless", table, names, "Names", words, broken)

    def _of_totals(self, table: str) -> Iterator[Rule]:
        """A name that the plan itself has is no total."""
        names, issued = named(defined_name(table, NAME)), self._drawing.evaluation.inventory.names(table)
        patterns = [each for each in _LIKE_A_TOTAL if not any(fnmatchcase(name.lower(), each) for name in issued)]
        if patterns:
            found, *others = (f'MATCH("{pattern}",{names},0)' for pattern in patterns)
            for other in others:
                found = f"IFERROR({found},{other})"
            words = f"A row called {_TOTAL} would count on top of the others. Put it past the end marker"
            line = f"IFERROR({found}-1,0)"
            yield Rule(f"{table}_total", table, "Names", words, line, _column_of(table, names))

    def _of_values(self, typed: LiveInput) -> Iterator[Rule]:
        section, key, label, field, converted = typed
        name, id = named(key), input_id(section, field.name) if field else ""
        if field is None and key.startswith(marks_column("overlaps", "")):
            yield self._of_counts(typed)
            return
        required = id in self._fitted.usage.required and not converted and section not in INPUT_SHEETS
        if not (found := _validity(name, field, self._fitted.usage.choices.get(id, () if field else YES_NO))):
            return
        if field and field.choices and id not in self._fitted.whole.operands_of_any:
            return  # no figure rests on it, and its list would make a long formula
        words, wrong = found
        broken = f'({name}="")+{wrong}' if required else f'({name}<>"")*{_as_factor(wrong)}'
        if field and 0 in field.bounds and self._compiler.is_read_bare(id):  # an empty text would not read as 0
            broken = wrong
        if field and field.kind.numeric:
            broken = f'({name}<>"{UNKNOWN_NUMBER}")*{_as_factor(broken)}'
        rule = self._rule(key, section, name, label, words if required else f"{words}, or blank", broken, valid=True)
        if field and len(self._fitted.usage.choices.get(id, field.choices)) < len(field.choices):
            rule = rule._replace(words=f"{rule.words}. For another choice, {REBUILD}")
        yield rule
        if field and field.kind is Kind.COUNT:  # two halves add up to a whole, but their squares do not
            has_fraction = f"MOD(SUM({name}),1)+MOD(SUMSQ({name}),1)>0"
            yield self._of_column(f"{key}_whole", typed, "Must be a whole number", has_fraction, valid=True)
        if converted:
            yield from self._of_converted(typed, id)

    def _of_converted(self, typed: LiveInput, id: str) -> Iterator[Rule]:
        name, converted, handy = named(typed.name), named(typed.converted), HANDY_UNITS[id]
        words = f"Its converted cell must hold a formula or a number. Copy the formula there, or {REBUILD}"
        is_empty = f'({name}<>"")*({converted}="")'
        yield self._rule(f"{typed.name}_converted", typed.section, converted, typed.label, words, is_empty, valid=True)
        words = "Does not count while another number is typed over its converted cell"
        apart = f"SUM({name}){handy.sign}{self._compiler.number(handy.constant)}-SUM({converted})"
        differs = f"ABS({apart})>SUM({converted})*{unparse(NOISE)}"
        yield self._of_column(f"{typed.name}_counts", typed, words, differs)._replace(withholds=False)

    def _of_order(self) -> Iterator[Rule]:
        """Two inputs, of which one is a part of the other."""
        live = {each.field.name: each for each in map(self._model.__getitem__, self._fitted.usage.live) if each.field}
        for pairs, sign, words in ((MUST_BE_BELOW, ">=", "below"), (MUST_NOT_EXCEED, ">", "at most")):
            for small, large in ((live[one], live[other]) for one, other in pairs if {one, other} <= live.keys()):
                low, high = self._name(small), self._name(large)
                is_number = f'({low}<>"")*({low}<>"{UNKNOWN_NUMBER}")'
                broken, rule = f'{is_number}*({high}<>"")*({low}{sign}{high})', f"Must be {words} {large.label}"
                yield self._rule(f"{small.name}_order", small.section, low, small.label, rule, broken)

    def _of_counts(self, marks: LiveInput) -> Rule:
        """An overlap's marks. In a comparison, any text is above every number."""
        name, instances = named(marks.name), named(defined_name("jobs", "instances"))
        too_many = f'({name}>{instances})*({instances}>0)+({name}>1)*({instances}="")+({name}>"")'
        broken = f'({name}<>"")*({name}<>"yes")*({name}<>"no")*(({name}<0)+{too_many}>0)'
        words = "Must be yes, no, a count from 0 to the job's instances, or blank"
        return self._rule(marks.name, marks.section, name, marks.label, words, broken, valid=True)

    def _name(self, quantity: Quantity) -> str:
        assert quantity.field
        return named(defined_name(quantity.section, quantity.field.name))


def _validity(name: str, field: Field | None, choices: Sequence[str]) -> tuple[str, str] | None:
    """What a filled cell must hold, and a formula that is 1 where it does not. None for free text."""
    if choices:
        return f"Must be {' or '.join(choices)}", "*".join(f'({name}<>"{choice}")' for choice in choices)
    if field is None or not (field.kind.numeric or field.kind is Kind.PROTECTION or field.name == "enforced_by"):
        return None
    if field.kind is Kind.PROTECTION:  # a spreadsheet makes a date of 8-2, and that is a number too
        is_scheme = f'COUNTIF({name},"*+?*")+(RIGHT({name})="x")'
        return "Must be written as 8+2 or as 3x", f'({is_scheme}=COUNTIF({name},"*-*"))+({name}<"1")'
    if not field.kind.numeric:
        denials = "|".join((*NOT_A_POLICY, *_NOT_A_VALUE))
        return (
            f"Must name a policy. To do without one, clear it and {REBUILD}",
            f'ISNUMBER(FIND("|"&LOWER(TRIM({name}))&"|","|{denials}|"))',
        )
    bounds = field.bounds  # any text counts as above every number
    high = f"{'>=' if bounds.high_open else '>'}{unparse(float(LARGEST if bounds.high is None else bounds.high))}"
    wrong = f"({name}{'<=' if bounds.low_open else '<'}{bounds.low:g})+({name}{high})"
    return f"Must be a number, {bounds.words(field.kind)}", wrong
