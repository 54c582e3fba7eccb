"""The functions and forms for which tests hold the engine to LibreOffice. An effect is a number only with these."""

from collections.abc import Callable

from ...formats.formula import COMPARISONS, Call, Node, Ref, unparse, walk
from ...formats.xlsx.addresses import LAST_ROW, Area
from ...formats.xlsx.engine import Engine, Value

OPERATORS = {*COMPARISONS, "+", "-", "*", "/", "^", "&", "%"}
# fmt: off
_SCALAR = {
    "ABS", "AND", "CHOOSE", "EXP", "FIND", "IF", "IFERROR", "INT", "ISBLANK", "ISERROR", "ISNUMBER", "ISTEXT", "LEFT",
    "LEN", "LN", "LOWER", "MID", "N", "NOT", "OR", "POWER", "ROUND", "ROUNDDOWN", "ROUNDUP", "SQRT",
    "SUBSTITUTE", "TRIM", "VALUE",
}
_OVER_EQUAL_RANGES = {"COUNTIFS", "SUMIF", "SUMIFS", "SUMPRODUCT"}
_OVER_RANGES = _OVER_EQUAL_RANGES | {
    "AVERAGE", "COLUMNS", "COUNT", "COUNTA", "COUNTIF", "INDEX", "MATCH", "MAX", "MIN", "PRODUCT", "ROWS", "SUM",
    "VLOOKUP",
}
# fmt: on
TESTED_FUNCTIONS = frozenset(_SCALAR | _OVER_RANGES)
_VOLATILE = {"RAND", "RANDBETWEEN", "NOW", "TODAY", "INDIRECT", "OFFSET", "CELL", "INFO", "ROW", "COLUMN"}
_MOST_CELLS = 1_000_000
_MOST_TERMS = 2000
_OPERAND = 6  # binds tighter than any arithmetic

_ORDERINGS = ("<", "<=", ">", ">=")
_OF_TEXT = ("&", "FIND", "LEFT", "LEN", "LOWER", "MID", "SUBSTITUTE", "TRIM")
_LONG_NUMBER = "IF(ISNUMBER({0}),LEN({0})>16,FALSE)"
_NEARLY_EQUAL = "IF(AND(ISNUMBER({0}),ISNUMBER({1})),AND({0}<>{1},ABS({0}-{1})<=ABS({0})*1E-14),FALSE)"
# Cases in which the engine differs from LibreOffice: the functions, a formula over their operands that is true in that
# case, and what the programs differ on.
_DISAGREEMENTS = (
    (_OF_TEXT, _LONG_NUMBER, "how many digits a number has as text"),
    (("&", "FIND"), _LONG_NUMBER.format("{1}"), "how many digits a number has as text"),
    (_ORDERINGS, "AND(ISTEXT({0}),ISTEXT({1}))", "the order of two texts"),
    (("^", "POWER"), "AND({0}<>0,{0}^{1}=0)", "a number too small to hold"),
    (COMPARISONS, _NEARLY_EQUAL, "whether numbers that differ in their last digit are equal"),
    (("FIND", "MATCH", "VLOOKUP"), '{0}=""', "a search for nothing"),
    (("FIND",), '{1}=""', "a search in nothing"),
    (("INT", "VALUE"), '{0}=""', "whether an empty cell or text is a number"),
    (("INDEX",), "{1}<1", "position 0 of a range"),
    (("COUNTIF", "COUNTIFS", "SUMIF"), 'AND({1}="?*",COUNT({0})>0)', "whether a wildcard matches a number"),
    (("SUMIFS",), 'AND({2}="?*",COUNT({1})>0)', "whether a wildcard matches a number"),
)


def untested(tree: Node, area_of: Callable[[str], Area | None]) -> str:
    """Why the engine cannot be trusted with this formula, or "" if it can. Its names are addresses by now."""
    if sum(1 for _ in walk(tree)) > _MOST_TERMS:
        return "it has too many terms"
    return _untested(tree, area_of, "")


def _untested(node: Node, area_of: Callable[[str], Area | None], parent: str) -> str:
    """`parent` is the function that takes this as an argument, or `array` within SUMPRODUCT's arithmetic."""
    if isinstance(node, Ref):
        area = area_of(node.name)
        if area is None:
            return "" if node.name.startswith("#") else f"it refers to {node.name or 'an omitted argument'}"
        cells = (area.bottom - area.top + 1) * (area.right - area.left + 1)
        whole_column = area.bottom == LAST_ROW and area.left == area.right and parent not in ("array", "SUMPRODUCT")
        if cells > _MOST_CELLS and not whole_column:
            return f"{node.name} is too large a range"
        return "" if cells == 1 or parent in (*_OVER_RANGES, "array") else f"it uses {node.name} as a single value"
    if not isinstance(node, Call):
        return ""
    if node.name not in TESTED_FUNCTIONS and node.name not in OPERATORS:
        what = node.name if node.name[0].isalpha() else "an array or a range operator"
        return f"it uses {what}, which is outside the tested list"
    elementwise = parent in ("SUMPRODUCT", "array") and (node.name in OPERATORS or node.name == "INT")
    if elementwise and node.name in _ORDERINGS and any(isinstance(arg, str) for arg in node.args):
        return "spreadsheet programs differ on the order of two texts"
    if node.name in _OVER_EQUAL_RANGES and len(_shapes(node, area_of)) > 1:
        return f"the ranges of its {node.name} differ in size"
    return next(filter(None, (_untested(arg, area_of, "array" if elementwise else node.name) for arg in node.args)), "")


def disagreement_probes(tree: Node) -> dict[str, str]:
    """Formulas that are true where spreadsheet programs differ on this one, each with what they differ on."""
    found = {}
    for node in walk(tree):
        for names, probe, what in _DISAGREEMENTS:
            if isinstance(node, Call) and node.name in names and not _is_elementwise(node):
                operands = [unparse(arg, _OPERAND) for arg in node.args]
                found["=" + probe.format(*operands, "1", "1", "1")] = f"spreadsheet programs differ on {what}"
    return found


def _is_elementwise(node: Call) -> bool:
    """Whether an operator or INT works on each cell of a range. A probe takes single values."""
    on_a_range = any(isinstance(arg, Ref) and ":" in arg.name for arg in node.args)
    return on_a_range and (node.name in OPERATORS or node.name == "INT")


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
