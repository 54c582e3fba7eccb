"""The functions that the model's formulas have beside a spreadsheet's own.

Those over columns are spelled out here in plain spreadsheet functions, so that the evaluator and the workbook work
them out alike:

    TOTAL(column, *weights)   the weighted sum of a column; a row whose weight is 0 may lack its value
    HIGHEST(column), LOWEST(column)
    PICK(column, flags)       the value in the first flagged row
    WORST(*columns)           the worst outcome of a check

The others say where a value is, which the evaluator and the workbook each answer in their own way:

    GIVEN(field), TYPED(field)  whether the inventory states it; what it states, with no default
    EACH(formula)             one argument for each slot of a pair scope, in the formula's own row
    MARKS(), MARK()           the column of the job table that holds an overlap's or scenario's jobs; one job's cell
    ALL(name)                 the whole column, in a formula of the column's own table
    PREVIOUS(name)            the value a row earlier, and 0 in the first row
    ALIGNED(formula, *columns)  the formula, which reads these columns row by row; a workbook keeps them on one sheet

`MISSING("reason")` stands for *not computed*. guards.py turns it into the text that a cell shows.
"""

from collections.abc import Callable, Iterable

from ..formats.formula import Call, Node, Ref, call, refs, walk
from ..formats.kinds import DASH, Kind
from .declare import FAIL, NOT_APPLICABLE, PAIRS, PASS, ROW_NAMES, rows_of, scope_of
from .model import Model

AGGREGATES = ("TOTAL", "HIGHEST", "LOWEST", "PICK", "WORST")
OVER_COLUMNS = (*AGGREGATES, "SUMPRODUCT", "COUNTIF", "COUNTIFS", "SUM", "MAX")  # they may take whole columns
OF_PRESENCE = ("GIVEN", "ISNUMBER", "ISTEXT", "PREVIOUS")  # they work whether or not their operand is a number
UNGUARDED = (*OF_PRESENCE, "EACH", "ALL", "COUNT")  # whoever uses these has seen to any gap
NOT_COMPUTED = f"{DASH}*"  # as COUNTIF and MATCH take it

# For a column: None if every row has a number; else what to say of a gap, or "" to repeat the row's own reason.
Gaps = Callable[[str], str | None]


def typed_or(id: str, blank: Node) -> Node:
    """An input as it is typed, or the other formula where it is blank."""
    return call("IF", call("GIVEN", Ref(id)), call("TYPED", Ref(id)), blank)


def pair_of(each: Node) -> str:
    """The pair scope that EACH runs over. A fitted formula may name only the table that gives it its slots."""
    scopes = list(map(scope_of, refs(each)))
    named = (scope for scope in scopes if scope in PAIRS)
    return next(named, None) or next(pair for pair, table in PAIRS.items() if table in scopes)


def worst_of(tree: Node) -> list[str]:
    """The outcomes, job by job or scenario by scenario, that a check sums up."""
    return [id for node in walk(tree) if isinstance(node, Call) and node.name == "WORST" for id in refs(node)]


def row_tests(model: Model, weights: Iterable[str]) -> dict[str, float | str]:
    """The weights of a total that can leave a row out. Each has the COUNTIFS criterion for a row that counts."""
    quantities = (model[id] for id in weights)
    return {
        each.id: 1.0 if each.kind is Kind.FLAG else ">0"
        for each in quantities
        if not each.field or 0 in each.field.bounds
    }


def spelled_out(model: Model, node: Node, gaps: Gaps) -> Node:
    """The formula with plain spreadsheet functions in place of the aggregates."""
    if not isinstance(node, Call):
        return node
    if node.name not in AGGREGATES:
        return Call(node.name, tuple(spelled_out(model, arg, gaps) for arg in node.args))
    if node.name == "WORST":
        return _worst(refs(node))
    if node.name == "PICK":
        return call("ALIGNED", call("INDEX", node.args[0], call("MATCH", 1.0, node.args[1], 0.0)), *node.args)
    return call("ALIGNED", _aggregate(model, node, gaps), *node.args)


def _aggregate(model: Model, node: Call, gaps: Gaps) -> Node:
    id, *weights = refs(node)
    plain = {"HIGHEST": "MAX", "LOWEST": "MIN"}.get(node.name, "SUMPRODUCT" if weights else "SUM")
    result: Node = Call(plain, node.args)
    for weight in weights:
        if (reason := gaps(weight)) is not None:
            count = call("COUNTIF", Ref(weight), NOT_COMPUTED)
            result = call("IF", call(">", count, 0.0), reason or _first(weight, DASH), result)
    if (reason := gaps(id)) is None:
        return result
    tests = [part for weight, wanted in row_tests(model, weights).items() for part in (Ref(weight), wanted)]
    count = call("COUNTIFS" if tests else "COUNTIF", Ref(id), NOT_COMPUTED, *tests)
    return call("IF", call(">", count, 0.0), reason or _first(id, DASH), result)


def _first(id: str, start: str) -> Node:
    """The first text in a column that starts so, with the name of its row."""
    table, row = rows_of(scope_of(id)), call("MATCH", f"{start}*", Ref(id), 0.0)
    found = call("INDEX", Ref(id), row)
    if table not in ROW_NAMES or (table, start) == ("overlaps", DASH):  # an overlap's reason names its job already
        return found
    return call("&", call("&", call("&", found, " ("), call("INDEX", Ref(ROW_NAMES[table]), row)), ")")


def _worst(ids: list[str]) -> Node:
    def count(id: str, pattern: str) -> Node:
        return call("COUNTIF", Ref(id), pattern)

    def rows_in_use(id: str) -> Node:
        named = call("*", 1.0, call("<>", Ref(ROW_NAMES[scope_of(id)]), ""))
        return call("ALIGNED", call("SUMPRODUCT", named), Ref(id))

    passes = call("SUM", *(count(id, PASS) for id in ids))
    outcome: Node = call("IF", call(">", passes, 0.0), PASS, NOT_APPLICABLE)
    # COUNTIF skips error values, which must not read as a pass.
    judged = call("SUM", passes, *(count(id, NOT_APPLICABLE) for id in ids))
    outcome = call(
        "IF", call("<", judged, call("SUM", *map(rows_in_use, ids))), f"{DASH} a cell shows an error", outcome
    )
    for start in (DASH, FAIL):
        for id in reversed(ids):
            first = call("ALIGNED", _first(id, start), Ref(id))
            outcome = call("IF", call(">", count(id, f"{start}*"), 0.0), first, outcome)
    return outcome
