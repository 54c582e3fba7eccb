"""The functions and forms for which tests hold the engine to LibreOffice. An effect is a number only with these."""

from collections.abc import Callable, Iterator
from itertools import islice

from ...formats.formula import COMPARISONS, Call, Node, Ref, call, unparse, walk
from ...formats.xlsx.addresses import LAST_ROW, Area
from ...formats.xlsx.engine import Engine, Value
from .as_calculated import JOINS, array_body, without_let

OPERATORS = {*COMPARISONS, "+", "-", "*", "/", "^", "&", "%"}
# fmt: off
OF_DATES = {"DATE", "DATEDIF", "DAY", "EDATE", "EOMONTH", "MONTH", "YEAR", "YEARFRAC"}
_OF_LOANS = {"FV", "IPMT", "NPER", "PMT", "PPMT", "PV", "RATE"}
_SCALAR = OF_DATES | _OF_LOANS | {
    "ABS", "CHOOSE", "CONCAT", "CONCATENATE", "COS",
    "EXP", "FIND", "IF", "IFERROR", "INT", "ISBLANK", "ISERROR", "ISNUMBER",
    "ISTEXT", "LEFT", "LEN", "LN", "LOWER", "MID", "N", "NA", "NOT", "AND", "OR", "POWER", "RADIANS", "RIGHT", "ROUND",
    "ROUNDDOWN", "ROUNDUP", "SIN", "SQRT", "SUBSTITUTE", "TRIM", "UPPER", "VALUE",
}
_OVER_EQUAL_RANGES = {"COUNTIFS", "LOOKUP", "SUMIF", "SUMIFS", "SUMPRODUCT", "XIRR", "XLOOKUP", "XNPV"}
_OVER_RANGES = _OVER_EQUAL_RANGES | {
    "AVERAGE", "COLUMNS", "COUNT", "COUNTA", "COUNTIF", "HLOOKUP", "INDEX", "IRR", "MATCH", "MAX", "MIN", "MIRR", "NPV",
    "PRODUCT", "ROWS", "SUM", "VLOOKUP",
}
# fmt: on
TESTED_FUNCTIONS = frozenset(_SCALAR | _OVER_RANGES | {"LET"})
_OF_ARRAYS = ("SUM", "MAX", "MIN")  # in an array formula they take what is worked out cell by cell
SOLVERS = ("IRR", "RATE", "XIRR")  # each program stops its search for a rate at another digit
_SEARCHES = ("HLOOKUP", "LOOKUP", "MATCH", "VLOOKUP", "XLOOKUP")
_VOLATILE = {"RAND", "RANDBETWEEN", "NOW", "TODAY", "INDIRECT", "OFFSET", "CELL", "INFO", "ROW", "COLUMN"}
_MOST_CELLS = 1_000_000
_MOST_COLUMNS = 100  # whole ones, in the table of a lookup
_MOST_TERMS = 2000
_OPERAND = 6  # binds tighter than any arithmetic

_ORDERINGS = ("<", "<=", ">", ">=")
_OF_TEXT = ("FIND", "LEFT", "LEN", "LOWER", "MID", "RIGHT", "SUBSTITUTE", "TRIM", "UPPER")
_LONG_NUMBER = "IF(ISNUMBER({0}),LEN({0})>16,FALSE)"
_WITH_EXPONENT = "IF(ISNUMBER({0}),OR(ABS({0})>=1E15,AND({0}<>0,ABS({0})<1E-4)),FALSE)"
_NEARLY_EQUAL = "IF(AND(ISNUMBER({0}),ISNUMBER({1})),AND({0}<>{1},ABS({0}-{1})<=ABS({0})*1E-14),FALSE)"
# Cases in which the engine differs from LibreOffice: the functions, a formula over their operands that is true in that
# case, and what the programs differ on.
_DISAGREEMENTS = (
    (_OF_TEXT, _LONG_NUMBER, "how many digits a number has as text"),
    (("FIND",), _LONG_NUMBER.format("{1}"), "how many digits a number has as text"),
    (JOINS, _WITH_EXPONENT, "when a number in a text has an exponent"),
    (JOINS, _WITH_EXPONENT.format("{1}"), "when a number in a text has an exponent"),
    (_ORDERINGS, "AND(ISTEXT({0}),ISTEXT({1}))", "the order of two texts"),
    (("^", "POWER"), "AND({0}<>0,{0}^{1}=0)", "a number too small to hold"),
    (COMPARISONS, _NEARLY_EQUAL, "whether numbers that differ in their last digit are equal"),
    (("FIND", *_SEARCHES), '{0}=""', "a search for nothing"),
    (("FIND",), '{1}=""', "a search in nothing"),
    (("INT", "VALUE"), '{0}=""', "whether an empty cell or text is a number"),
    (tuple(OF_DATES - {"DATE"}), "{0}<1000", "dates around 1900"),
    (("DATEDIF", "YEARFRAC"), "{1}<1000", "dates around 1900"),
    (("DATE",), "{0}<1903", "dates around 1900"),
    (SOLVERS, "ISERROR({whole})", "when the search for a rate fails"),
    (("INDEX",), "{1}<1", "position 0 of a range"),
    (("COUNTIF", "COUNTIFS", "SUMIF"), 'AND({1}="?*",COUNT({0})>0)', "whether a wildcard matches a number"),
    (("SUMIFS",), 'AND({2}="?*",COUNT({1})>0)', "whether a wildcard matches a number"),
)


def untested(tree: Node, area_of: Callable[[str], Area | None]) -> str:
    """Why the engine cannot be trusted with this formula, or "" if it can. Its names are addresses by now."""
    body = array_body(tree)
    tree = without_let(tree if body is None else body)
    if next(islice(walk(tree), _MOST_TERMS, None), None) is not None:
        return "it has too many terms"
    return _untested(tree, area_of, "", is_array=body is not None)


def _untested(node: Node, area_of: Callable[[str], Area | None], parent: str, *, is_array: bool) -> str:
    """`parent` is the function that takes this as an argument, or `array` where the work is done cell by cell."""
    if isinstance(node, Ref):
        return _untested_reference(node.name, area_of(node.name), parent)
    if not isinstance(node, Call):
        return ""
    if node.name == "LET" or (node.name not in TESTED_FUNCTIONS and node.name not in OPERATORS):
        what = node.name.rpartition(".")[2] if node.name.startswith("_") else node.name
        return (
            f"it uses {what if what[0].isalpha() else 'an array or a range operator'}, which is outside the tested list"
        )
    takes_arrays = parent in ("SUMPRODUCT", "array") or (is_array and parent in _OF_ARRAYS)
    elementwise = takes_arrays and (node.name in OPERATORS or node.name == "INT" or (is_array and node.name == "IF"))
    if elementwise and node.name in _ORDERINGS and any(isinstance(arg, str) for arg in node.args):
        return "spreadsheet programs differ on the order of two texts"
    needs_equal_ranges = node.name in _OVER_EQUAL_RANGES or (is_array and node.name in _OF_ARRAYS)
    if needs_equal_ranges and len(_shapes(node, area_of)) > 1:
        return f"the ranges of its {node.name} differ in size"
    if node.name == "XLOOKUP" and node.args[4:] not in ((), (0.0,)):
        return "its XLOOKUP looks for more than the first exact match"
    if node.name in ("IPMT", "PPMT") and node.args[5:] not in ((), (0.0,)):
        return f"its {node.name} is for payments at the start of a period"
    reasons = (_untested(arg, area_of, "array" if elementwise else node.name, is_array=is_array) for arg in node.args)
    return next(filter(None, reasons), "")


def _untested_reference(name: str, area: Area | None, parent: str) -> str:
    if area is None:
        is_allowed = name.startswith("#") or (not name and parent in _OF_LOANS)
        return "" if is_allowed else f"it refers to {name or 'an omitted argument'}"
    cells = (area.bottom - area.top + 1) * (area.right - area.left + 1)
    most_columns = _MOST_COLUMNS if parent == "VLOOKUP" else 1
    is_narrow = area.right - area.left < most_columns
    whole_column = area.bottom == LAST_ROW and is_narrow and parent not in ("array", "SUMPRODUCT")
    if cells > _MOST_CELLS and not whole_column:
        return f"{name} is too large a range"
    return "" if cells == 1 or parent in (*_OVER_RANGES, "array") else f"it uses {name} as a single value"


def disagreement_probes(tree: Node) -> dict[str, str]:
    """Formulas that are true where spreadsheet programs differ on this one, each with what they differ on."""
    found = {}
    for node, conditions in _calls(tree, ()):
        for names, template, what in _DISAGREEMENTS:
            if node.name in names and not _is_elementwise(node):
                operands = [unparse(arg, _OPERAND) or "0" for arg in node.args]
                probe = template.format(*operands, "1", "1", "1", whole=unparse(node))
                for condition in reversed(conditions):
                    probe = f"IF({unparse(condition)},{probe},FALSE)"
                found[f"={probe}"] = f"spreadsheet programs differ on {what}"
    return found


def _calls(node: Node, conditions: tuple[Node, ...]) -> Iterator[tuple[Call, tuple[Node, ...]]]:
    """Each function and operator, with the conditions of the IFs that lead to it."""
    if not isinstance(node, Call):
        return
    yield node, conditions
    for place, arg in enumerate(node.args):
        if node.name != "IF" or place == 0 or _is_elementwise(node.args[0]):
            yield from _calls(arg, conditions)
        else:
            yield from _calls(arg, (*conditions, node.args[0] if place == 1 else call("NOT", node.args[0])))


def _is_elementwise(node: Node) -> bool:
    """Whether it is a range, or works on each cell of one. A probe takes single values."""
    if isinstance(node, Ref):
        return ":" in node.name
    if not isinstance(node, Call):
        return False
    return (node.name in OPERATORS or node.name in ("INT", "IF")) and any(map(_is_elementwise, node.args))


def _shapes(node: Node, area_of: Callable[[str], Area | None]) -> set[tuple[int, int]]:
    areas = filter(None, (area_of(part.name) for part in walk(node) if isinstance(part, Ref)))
    return {(area.bottom - area.top, area.right - area.left) for area in areas} - {(0, 0)}


def is_volatile(tree: Node) -> bool:
    return any(isinstance(node, Call) and node.name in _VOLATILE for node in walk(tree))


def constant_value(tree: Node, stored: Value) -> Value:
    """The value of a formula that refers to no cell; None if it can change by itself, as NOW() does."""
    if untested(tree, lambda _: None):
        return None if is_volatile(tree) else stored
    engine = Engine(["constant"])
    engine.put_formulas("constant", 1, 1, [f"={unparse(tree)}"])
    engine.calculate()
    return engine.get("constant", 1, 1)[0]
