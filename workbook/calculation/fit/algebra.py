"""Simplifies one operation whose operands are simplified already: x + 0, x × 1, and the like."""

from ...formats.formula import COMPARISONS, Call, Node, Ref, call, is_call
from ..compiled import compiled
from ..evaluate import FAILURES


def is_constant(node: Node) -> bool:
    return not isinstance(node, Ref | Call)


def worked_out(node: Node) -> Node:
    """The value of a formula that reads nothing."""
    value: Node = compiled(node, "site").function()
    return value


def simplified(node: Call) -> Node:
    name, args = node
    if name in ("AND", "OR"):
        return _logical(node)
    if name == "IF":
        return _choice(*args)
    if name in ("MAX", "MIN", "SUM"):
        args = tuple(arg for arg in args if arg != 0) if name == "SUM" else tuple(dict.fromkeys(args))
        if len(args) < 2 and not any(is_call(arg, "EACH") for arg in args):
            return args[0] if args else 0.0
        node = Call(name, args)
    if name == "CHOOSE" and (
        isinstance(args[0], float) or all(is_constant(arg) and arg == args[1] for arg in args[1:])
    ):
        return args[int(args[0]) if isinstance(args[0], float) else 1]
    if name == "SUMPRODUCT" and args == (0.0,):
        return 0.0
    if all(map(is_constant, args)):
        try:
            return worked_out(node)
        except FAILURES:  # as by dividing by 0, in a branch that no row reaches
            return node
    return _arithmetic(name, *args) if len(args) == 2 else node


def _logical(node: Call) -> Node:
    settles = node.name == "OR"
    if any(arg is settles for arg in node.args):
        return settles
    open_tests = tuple(dict.fromkeys(arg for arg in node.args if not is_constant(arg)))
    if not open_tests:
        return not settles
    return Call(node.name, open_tests) if open_tests[1:] else open_tests[0]


def _choice(test: Node, then: Node, otherwise: Node) -> Node:
    if then == otherwise or test == call("=", otherwise, then):
        return otherwise
    return call("IF", test, then, otherwise)


def _arithmetic(name: str, left: Node, right: Node) -> Node:
    if name == "*" and left == 1 and is_call(right, *COMPARISONS):  # Excel's sums pass over TRUE
        return call(name, left, right)
    if (name in "+-" and right == 0) or (name in "*/^" and right == 1):
        return left
    if (name == "+" and left == 0) or (name == "*" and left == 1):
        return right
    if (name in "*/" and left == 0) or (name == "*" and right == 0) or (name == "-" and left == right):
        return 0.0
    if name == "^" and right == 0:
        return 1.0
    if name == "-" and left == 0:
        return call("-", right)
    is_flag = isinstance(left, Call) and left.name == "IF" and left.args[1:] == (1.0, 0.0)
    if isinstance(left, Call) and is_flag and (name, right) in ((">", 0), ("=", 1)):
        return left.args[0]
    return call(name, left, right)
