"""What the inputs of a fitted workbook must be like for its formulas to hold. Each rule gets a line of the checks."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ....calculation.fit.conditions import Facts
from ....calculation.fit.fitted_model import with_labels
from ....formats.formula import Call, Node, Ref, is_call, map_refs, refs, unparse
from ....formats.kinds import Kind
from ....inventory.limits import LARGEST
from ....inventory.records import row_name
from ....inventory.rules.rows import MUST_BE_BELOW, MUST_NOT_EXCEED
from ....model.declare import JOB_SETS, scope_of
from ....model.fields import ADJUSTABLE, Field
from ....model.fields.field import YES_NO
from ....model.ledgers.coverage import NOT_A_POLICY, NOT_A_VALUE
from ....model.model import Quantity
from ....model.names import ROW_NOUNS, defined_name, input_id, marks_column
from ...blueprint import Target, named
from ...file_format import CHECKS, END, HEADING, NAME, NUMBER, REVIEW, VALUE, WHOLE
from ..drawing import Drawing
from ..inputs import INPUT_SHEETS
from .compiler import FittedCompiler
from .handy_units import HANDY_UNITS, NOISE
from .inputs import SITE_SHEET, Typed

REBUILD = "rebuild to take this in"
_TOTAL = "Total"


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
        self, drawing: Drawing, compiler: FittedCompiler, typed: Sequence[Typed], rows: Mapping[str, int]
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
                line = f'MAX(IFERROR(1*({unused}<>""),1)*ROW({unused}))'
                yield Rule(name, sheet, "Unused inputs", f"Must stay blank, or {REBUILD}", line, f"COLUMN({unused})")
        for typed in self._typed:
            yield from self._of_values(typed)
        yield from self._of_order()
        for number, facts in enumerate(self._fitted.refused, 1):
            yield self._of_pattern(number, facts)
        for id in self._fitted.refusals:
            yield self._of_result(self._model[id])

    def _rule(
        self, key: str, section: str, name: str, label: str, words: str, broken: str, *, valid: bool = False
    ) -> Rule:
        """`broken` is not 0 for each cell at fault. An error value is a fault too."""
        along, across = ways(section)
        if section not in INPUT_SHEETS:
            sheet = REVIEW if section in ADJUSTABLE else SITE_SHEET
            return Rule(key, sheet, label, words, f"IF(IFERROR({broken},1)=0,0,ROW({name}))", f"COLUMN({name})", valid)
        lines = f"{along}({named(defined_name(section, NAME))})"
        line = f"MAX(IFERROR({broken},1)*({lines}>{named(top(section))})*{lines})"
        return Rule(key, section, label, words, line, f"{across}({name})", valid)

    def _of_table(self, table: str) -> Iterator[Rule]:
        names, noun, (along, across) = named(defined_name(table, NAME)), ROW_NOUNS[table], ways(table)
        cells, what = self._drawing.sheets[INPUT_SHEETS[table]].cells, "column" if table == "recovery" else "row"
        lines, last, nth = f"{along}({names})", named(bottom(table)), "1," * (table == "recovery")
        ends = (
            f'INDEX({names},{nth}{n})="{cells[line][NAME].content}"'
            for n, line in ((1, HEADING), (f"{along}S({names})", END))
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
            if _TOTAL.lower() not in map(str.lower, map(row_name, self._drawing.evaluation.inventory.tables[table])):
                words = f"A row called {_TOTAL} would count on top of the others. Put it past the end marker"
                line = f'IFERROR({named(top(table))}-1+MATCH("{_TOTAL}",{names},0),0)'
                yield Rule(f"{table}_total", table, "Names", words, line, f"{across}({names})")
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
            yield rule._replace(column=f'MAX(IFERROR(1*({unused}<>""),1)*({lines}={found})*{across}({unused}))')

    def _of_values(self, typed: Typed) -> Iterator[Rule]:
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

    def _of_counts(self, marks: Typed) -> Rule:
        """An overlap's marks. In a comparison, any text is above every number."""
        name, instances = named(marks.name), named(defined_name("jobs", "instances"))
        too_many = f"({name}>1)"
        if "jobs.instances" in self._fitted.usage.live:
            too_many = f'({name}>{instances})*({instances}>0)+{too_many}*({instances}="")+({name}>{unparse(LARGEST)})'
        broken = f'({name}<>"")*({name}<>"yes")*({name}<>"no")*(({name}<0)+{too_many}>0)'
        words = "Must be yes, no, a count from 0 to the job's instances, or blank"
        return self._rule(marks.name, marks.section, name, marks.label, words, broken, valid=True)

    def _of_pattern(self, number: int, facts: Facts) -> Rule:
        """A row that the formulas have no branch for."""
        table = scope_of(refs(next(iter(facts)))[0])
        terms = {question: self._fact(question, answers) for question, answers in facts.items()}
        blanks = [
            each for each, answers in facts.items() if is_call(each, "GIVEN", "TYPED") and answers in ([False], [""])
        ]
        typed = self._drawing.evaluation.calculation.typed  # of several that would do, the one that most rows state
        subject = min(blanks, key=lambda each: typed(refs(each)[0]).count(None), default=list(facts)[-1])
        quantity = self._model[refs(subject)[0]]
        tests = [test for test, _ in terms.values()]
        if all(not is_call(each, "GIVEN", "TYPED") or {False, ""} & set(answers) for each, answers in facts.items()):
            # A spare row may be like that too.
            names = named(defined_name(table, NAME))
            tests += [f'({names}<>"")', f"({ways(table)[0]}({names})<{named(bottom(table))})"]
        where = " and ".join(words for question, (_, words) in terms.items() if question != subject)
        where = f" where {where}" if where else ""
        allowed = self._fact(subject, [each for each in self._answers(subject) if each not in facts[subject]])[1]
        words = f"Must be {'filled in' if blanks else allowed.partition(' is ')[2]}{where}. Otherwise {REBUILD}"
        return self._rule(f"needs_{number}", table, self._name(quantity), quantity.label, words, "*".join(tests))

    def _answers(self, question: Node) -> list[object]:
        return ["", *self._fitted.usage.choices[refs(question)[0]]] if is_call(question, "TYPED") else [True, False]

    def _name(self, quantity: Quantity) -> str:
        assert quantity.field
        return named(defined_name(quantity.section, quantity.field.name))

    def _fact(self, question: Node, answers: list[object]) -> tuple[str, str]:
        """A test of a whole column, and the same in words."""
        assert isinstance(question, Call)
        quantity = self._model[refs(question)[0]]
        name, label = self._name(quantity), quantity.label
        if question.name == "GIVEN":
            sign, state = ("<>", "given") if answers == [True] else ("=", "blank")
            return f'({name}{sign}"")', f"{label} is {state}"
        if question.name == "TYPED":
            tests = "+".join(f'({name}="{answer}")' for answer in answers)
            listed = " or ".join(str(each or "blank") for each in answers[::-1])
            return f"({tests})" if answers[1:] else tests, f"{label} is {listed}"
        sign = question.name if answers == [True] else _OPPOSITES[question.name]
        test = map_refs(Call(sign, question.args), lambda id: Ref(self._name(self._model[id])))
        other = self._model[refs(question)[1]].label if refs(question)[1:] else "0"
        return f"({unparse(test)})", f"{label} is {_IN_WORDS[sign]} {other}".replace("  ", " ")

    def _of_result(self, flag: Quantity) -> Rule:
        """A row or a plan for which a figure would have no value."""
        refusal = self._fitted.refusals[flag.id]
        words = f"{with_labels(refusal.reason, self._fitted.whole)}. Otherwise {REBUILD}"
        words = words[:1].upper() + words[1:]
        if flag.scope == "site":
            return Rule(flag.name, "", refusal.owner.label, words, self._compiler.single(flag.id), "")
        column, (_, across) = Target(self._compiler.sheet_of(flag.id), flag.name, WHOLE), ways(flag.scope)
        line = f"IF(COUNTIF({column},1)=0,0,{named(top(flag.scope))}+{self._compiler.first_flagged(flag.id)})"
        return Rule(
            flag.name,
            flag.scope,
            refusal.owner.label,
            words,
            line,
            f"{across}({named(defined_name(flag.scope, NAME))})",
        )


_OPPOSITES = {"=": "<>", "<>": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_IN_WORDS = {"=": "", "<>": "not", "<": "below", ">=": "at least", ">": "above", "<=": "at most"}


def _validity(name: str, field: Field | None, choices: Sequence[str]) -> tuple[str, str] | None:
    """What a filled cell must hold, and a formula that is 1 where it does not. None for free text."""
    if choices:
        return f"Must be {' or '.join(choices)}", "*".join(f'({name}<>"{choice}")' for choice in choices)
    if field is None or not (field.kind.numeric or field.kind is Kind.PROTECTION or field.name == "enforced_by"):
        return None
    if field.kind is Kind.PROTECTION:  # a spreadsheet makes a date of 8-2, and that is a number too
        return "Must be written as 8+2 or as 3x", f'ISERROR(FIND("+",{name}))*ISERROR(FIND("x",LOWER({name})))'
    if not field.kind.numeric:
        denials = "|".join((*NOT_A_POLICY, *NOT_A_VALUE))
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
