"""Drops the branches that say *not computed* from a formula that is computed in every row of the plan.

This keeps the workbook's formulas short. Should a reviewer then take an input away, the formula gives an error value.
An error passes through every later formula, so it can never be taken for 0.

    IF(ISTEXT(size), "– needs size", size / pause)   becomes   size / pause
    IF(ISTEXT(size), "– needs size", MAX(size, 1))   becomes   MAX(1 * size, 1)
"""

from ...formats.formula import Call, Node, call, is_call, walk
from ...model.functions import OF_PRESENCE
from .outcomes import NO_VALUE, Outcomes, Route, is_gap

_ARITHMETIC = ("+", "-", "*", "/", "^")  # these fail on a text. MAX skips one, and a comparison ranks it above numbers


def pruned(node: Node, outcomes: Outcomes, *, numeric: bool, route: Route = ()) -> Node:
    """The formula with an error in place of each *not computed*."""
    found = outcomes.of(node, route)
    if not any(map(is_gap, found)):
        return node
    if all(map(is_gap, found)):
        return NO_VALUE
    if isinstance(node, Call) and node.name == "ALIGNED":
        return call("ALIGNED", pruned(node.args[0], outcomes, numeric=numeric, route=route), *node.args[1:])
    if not (isinstance(node, Call) and node.name == "IF"):
        return call("*", 1.0, node) if numeric else node
    test, then, otherwise = node.args
    if isinstance(test, Call) and test.name == "ISTEXT":
        when_missing = outcomes.of(then, outcomes.after(route, test, True))
        if all(map(is_gap, when_missing)):
            rest = pruned(otherwise, outcomes, numeric=numeric, route=route)
            if rest != NO_VALUE and test.args[0] not in walk(rest):  # it can only be 0 or missing, say
                return call("IF", call("ISNUMBER", test.args[0]), rest, NO_VALUE)
            return failing_on_text(rest, test.args[0])
    then = pruned(then, outcomes, numeric=numeric, route=outcomes.after(route, test, True))
    otherwise = pruned(otherwise, outcomes, numeric=numeric, route=outcomes.after(route, test, False))
    return call("IF", test, then, otherwise)


def failing_on_text(node: Node, operand: Node, *, passes_on: bool = False) -> Node:
    """The formula, made to give an error if the operand is a text. With `passes_on`, it may give that text instead."""
    if _fails_on_text(node, operand) or (passes_on and node == operand):
        return node
    if passes_on and isinstance(node, Call) and node.name == "ALIGNED":
        return call("ALIGNED", failing_on_text(node.args[0], operand, passes_on=True), *node.args[1:])
    if passes_on and isinstance(node, Call) and node.name == "IF":
        branches = (failing_on_text(branch, operand, passes_on=True) for branch in node.args[1:])
        return call("IF", _as_number(node.args[0], operand, within=node), *branches)
    return _as_number(node, operand, within=node)


def _fails_on_text(node: Node, operand: Node) -> bool:
    """Whether the formula is sure to give an error if the operand is a text."""
    if not isinstance(node, Call) or node.name in (*OF_PRESENCE, "IFERROR"):
        return False
    if node.name == "IF":
        test, then, otherwise = (_fails_on_text(arg, operand) for arg in node.args)
        return test or (then and otherwise)
    if node.name in _ARITHMETIC and operand in node.args:
        return True
    return any(_fails_on_text(arg, operand) for arg in node.args)


def _as_number(node: Node, operand: Node, within: Node) -> Node:
    """A part of the formula `within`, with 1 × the operand wherever a text would go unnoticed."""
    if node == operand:
        return call("*", 1.0, node)
    if not isinstance(node, Call) or is_call(node, *OF_PRESENCE, "TYPED", "COUNT", "&"):
        return node
    if node == call("=", operand, 0.0):  # a text is not 0, which does no harm if another part goes on to read it
        parts = list(walk(within))
        if parts.count(operand) > parts.count(node):
            return node
    is_arithmetic = node.name in _ARITHMETIC
    args = (arg if is_arithmetic and arg == operand else _as_number(arg, operand, within) for arg in node.args)
    return Call(node.name, tuple(args))
