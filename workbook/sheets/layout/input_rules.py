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
from ...model.fields import ADJUSTABLE, Field
from ...model.fields.field import YES_NO
from ...model.model import Quantity
from ...model.names import NOT_A_POLICY, ROW_NOUNS, defined_name, input_id, marks_column
from ..blueprint import Target, named
from ..compiler import Compiler
from ..file_format import CHECKS, END, HEADING, NAME, NUMBER, REVIEW, VALUE, WHOLE
from ..handy_units import HANDY_UNITS, NOISE
from .drawing import Drawing
from .inputs import INPUT_SHEETS, SITE_SHEET, LiveInput, nth_name

REBUILD = "rebuild to take this in"
_TOTAL = "Total"
_LIKE_A_TOTAL = ("*total", "*total?", "sum", "sum:")  # as MATCH takes them
_NOT_A_VALUE = ("", "-", "–", "n/a")


class OverRanges(str):
    """A formula that works on each cell of its ranges, and so must be an array formula."""


def _highest(each_cell: str) -> OverRanges:
    # LibreOffice saves an array formula as a plain one once a name is defined. SUMPRODUCT keeps it working.
    return OverRanges(f"SUMPRODUCT(MAX({each_cell}))")


class Rule(NamedTuple):
    """`line` is a formula for the row of a cell that breaks the rule, or 0; `column` for that cell's column.

    Where a table runs across the page, the two change places.
    """

    key: str
    section: str
    label: str
    words: str
    line: str
    column: str
    of_validity: bool = False  # it is about a value by itself
    withholds: bool = True  # else the summary only names the cell


def top(table: str) -> str:
    """The name of the number of a table's heading row."""
    return defined_name(table, "top")


def bottom(table: str) -> str:
    return defined_name(table, "bottom")


def ways(section: str) -> tuple[str, str]:
    """The functions that give a cell's line in its table, and its column."""
    return ("COLUMN", "ROW") if section == "recovery" else ("ROW", "COLUMN")


class InputRules:
    def __init__(
        self, drawing: Drawing, compiler: Compiler, typed: Sequence[LiveInput], rows: Mapping[str, int]
    ) -> None:
        self._drawing, self._compiler, self._typed, self._rows = drawing, compiler, typed, rows
        self._model, self._fitted = drawing.model, compiler.fitted
        self.tables = [table for table, key in INPUT_SHEETS.items() if key in drawing.sheets]

    def __iter__(self) -> Iterator[Rule]:
        """In the order in which the summary names what is wrong."""
        for table in self.tables:
            yield from self._of_table(table)
        for sheet in (SITE_SHEET, REVIEW):
            if (name := f"{sheet}_unused") in self._drawing.names:
                unused = named(name)
                line = _highest(f'IFERROR(1*({unused}<>""),1)*ROW({unused})')
                yield Rule(name, sheet, "Unused inputs", f"Must stay blank, or {REBUILD}", line, f"COLUMN({unused})")
        for typed in self._typed:
            yield from self._of_values(typed)
        yield from self._of_order()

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
        along, across = ways(section)
        if section not in INPUT_SHEETS:
            sheet = REVIEW if section in ADJUSTABLE and REVIEW in self._drawing.sheets else SITE_SHEET
            return Rule(key, sheet, label, words, f"IF(IFERROR({broken},1)=0,0,ROW({name}))", f"COLUMN({name})", valid)
        lines = f"{along}({named(defined_name(section, NAME))})"
        line = _highest(f"IFERROR({broken},1)*({lines}>{named(top(section))})*{lines}")
        return Rule(key, section, label, words, line, f"{across}({name})", valid)

    def _of_table(self, table: str) -> Iterator[Rule]:
        names, noun, (along, across) = named(defined_name(table, NAME)), ROW_NOUNS[table], ways(table)
        cells, what = self._drawing.sheets[INPUT_SHEETS[table]].cells, "column" if table == "recovery" else "row"
        lines, last = f"{along}({names})", named(bottom(table))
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
            f"{across}({names})",
        )
        in_use = f'({names}<>"")*({lines}<{last})'
        if table in JOB_SETS:
            count, numbers = self._fitted.usage.slots[table], named(defined_name(table, NUMBER))
            words = f"No. {'1' if count == 1 else f'1 to {count}'} must have a name, and no other. Otherwise {REBUILD}"
            yield self._rule(
                f"{table}_named", table, names, "Names", words, f"1*({in_use}<>({numbers}>0)*({numbers}<={count}))"
            )
            counted, summed = (f'{how}({numbers},"<={count}")' for how in ("COUNTIF", "SUMIF"))
            lost = f"IF(AND({counted}={count},{summed}={count * (count + 1) // 2}),0,{last})"
            yield Rule(
                f"{table}_numbered",
                table,
                "Numbers",
                f"No {noun} may be deleted or renumbered. Otherwise {REBUILD}",
                lost,
                f"{across}({numbers})",
            )
        else:
            words = f"The ledgers reach the first {self._rows[table]:,} rows. For more, {REBUILD}"
            yield self._rule(
                f"{table}_reach",
                table,
                names,
                "Rows",
                words,
                f"{in_use}*({lines}>{named(top(table))}+{self._rows[table]})",
            )
            yield from self._of_totals(table)
        if table == "jobs":
            yield Rule(
                "jobs_any",
                table,
                "Rows",
                "There must be a job",
                f"IF(COUNTA({names})>2,0,{last})",
                f"{across}({names})",
            )
        if defined_name(table, "values") in self._drawing.names:
            filled = f'IFERROR(1*({named(defined_name(table, "values"))}<>""),1)'
            broken = f'{filled}*(({names}="")+({lines}={last})>0)'
            yield self._rule(
                f"{table}_nameless",
                table,
                names,
                "Names",
                f"A {what} with values must have a name, and come before the end marker",
                broken,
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
                f"{across}({names})",
            )
        if defined_name(table, "unused") in self._drawing.names:
            unused, key = named(defined_name(table, "unused")), f"{table}_unused"
            rule = self._rule(
                key, table, unused, "Unused inputs", f"Must stay blank, or {REBUILD}", f'1*({unused}<>"")'
            )
            found = Target(CHECKS, "place" if table == "recovery" else VALUE, f"input {key}")
            yield rule._replace(column=_highest(f'IFERROR(1*({unused}<>""),1)*({lines}={found})*{across}({unused})'))

    def _of_totals(self, table: str) -> Iterator[Rule]:
        """A name that the plan itself has is no total."""
        names, issued = named(defined_name(table, NAME)), self._drawing.evaluation.inventory.names(table)
        patterns = [each for each in _LIKE_A_TOTAL if not any(fnmatchcase(name.lower(), each) for name in issued)]
        if patterns:
            found, *others = (f'MATCH("{pattern}",{names},0)' for pattern in patterns)
            for other in others:
                found = f"IFERROR({found},{other})"
            words = f"A row called {_TOTAL} would count on top of the others. Put it past the end marker"
            line = f"IFERROR({named(top(table))}-1+{found},0)"
            yield Rule(f"{table}_total", table, "Names", words, line, f"COLUMN({names})")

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
        if field and field.kind is Kind.PROTECTION:
            wrong += (
                f"+({self._compiler.single(factor)}<1)" if (factor := f"{id}_factor") in self._model.quantities else ""
            )
        broken = f'({name}="")+{wrong}' if required else f'({name}<>"")*({wrong})'
        if field and 0 in field.bounds and self._compiler.is_read_bare(id):  # an empty text would not read as 0
            broken = wrong
        if field and field.kind.numeric:
            broken = f'IF({name}="{UNKNOWN_NUMBER}",0,{broken})'
        rule = self._rule(key, section, name, label, words if required else f"{words}, or blank", broken, valid=True)
        if field and len(self._fitted.usage.choices.get(id, field.choices)) < len(field.choices):
            rule = rule._replace(words=f"{rule.words}. For another choice, {REBUILD}")
        yield rule
        if converted:
            words = f"Its converted cell must hold a formula or a number. Copy the formula there, or {REBUILD}"
            yield self._rule(
                f"{key}_converted",
                section,
                named(converted),
                label,
                words,
                f'({name}<>"")*({named(converted)}="")',
                valid=True,
            )
            words = "Does not count while another number is typed over its converted cell"
            handy, other = HANDY_UNITS[id], named(converted)
            apart = f"{name}{handy.sign}{self._compiler.number(handy.constant)}-{other}"
            differs = f"IFERROR(({apart})^2>({other}*{unparse(NOISE)})^2,0)"
            yield self._rule(f"{key}_counts", section, name, label, words, f"1*{differs}")._replace(withholds=False)

    def _of_order(self) -> Iterator[Rule]:
        """Two inputs, of which one is a part of the other."""
        live = {each.field.name: each for each in map(self._model.__getitem__, self._fitted.usage.live) if each.field}
        for pairs, sign, words in ((MUST_BE_BELOW, ">=", "below"), (MUST_NOT_EXCEED, ">", "at most")):
            for small, large in ((live[one], live[other]) for one, other in pairs if {one, other} <= live.keys()):
                low, high = self._name(small), self._name(large)
                broken, rule = f'({low}<>"")*({high}<>"")*({low}{sign}{high})', f"Must be {words} {large.label}"
                yield self._rule(f"{small.name}_order", small.section, low, small.label, rule, broken)

    def _of_counts(self, marks: LiveInput) -> Rule:
        """An overlap's marks. In a comparison, any text is above every number."""
        name, instances = named(marks.name), named(defined_name("jobs", "instances"))
        too_many = f"({name}>1)"
        if "jobs.instances" in self._fitted.usage.live:
            too_many = f'({name}>{instances})*({instances}>0)+{too_many}*({instances}="")+({name}>{unparse(LARGEST)})'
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
        return "Must be written as 8+2 or as 3x", f'ISERROR(FIND("+",{name}))*ISERROR(FIND("x",LOWER({name})))'
    if not field.kind.numeric:
        denials = "|".join((*NOT_A_POLICY, *_NOT_A_VALUE))
        return (
            f"Must name a policy. To do without one, clear it and {REBUILD}",
            f'ISNUMBER(FIND("|"&LOWER(TRIM({name}))&"|","|{denials}|"))',
        )
    bounds = field.bounds  # any text counts as above every number
    high = f"{'>=' if bounds.high_open else '>'}{unparse(float(LARGEST if bounds.high is None else bounds.high))}"
    wrong = f"({name}{'<=' if bounds.low_open else '<'}{bounds.low:g})+({name}{high})"
    if field.kind is Kind.COUNT:
        return f"Must be a whole number, {bounds.words(field.kind)}", f"{wrong}+({name}<>INT({name}))"
    return f"Must be a number, {bounds.words(field.kind)}", wrong
