"""A formula as the engine must be given it, to give what spreadsheet programs do."""

from collections.abc import Mapping

from ...formats.formula import Call, Node, Ref, call, is_call
from ...formats.xlsx.engine import SHORTENED

ARRAY = "{}"
JOINS = ("&", "CONCAT", "CONCATENATE")
_LAST_DIGITS = 2.0**-48  # of a number, as a share of it


def array_body(tree: Node) -> Node | None:
    """What stands between the braces of an array formula. None for any other formula."""
    if isinstance(tree, Call) and tree.name == ARRAY and len(tree.args) == 1:
        row = tree.args[0]
        if isinstance(row, Call) and len(row.args) == 1:
            return row.args[0]
    return None


def without_let(node: Node, values: Mapping[str, Node] | None = None) -> Node:
    """The formula with each name of a LET written out."""
    values = values or {}
    if isinstance(node, Ref):
        return values.get(node.name.casefold(), node)
    if not isinstance(node, Call):
        return node
    names = [arg.name.casefold() for arg in node.args[:-1:2] if isinstance(arg, Ref)]
    if node.name != "LET" or 2 * len(names) + 1 != len(node.args):
        return Call(node.name, tuple(without_let(arg, values) for arg in node.args))
    for name, value in zip(names, node.args[1::2], strict=True):
        values = {**values, name: without_let(value, values)}
    return without_let(node.args[-1], values)


def as_calculated(tree: Node) -> Node:
    """Without braces and LET, and without the float noise that Excel and LibreOffice remove.

    They give 0 where a last subtraction leaves only noise, and join a number to a text with 15 digits.
    """
    body = array_body(tree)
    tree = _with_short_joins(without_let(tree if body is None else body))
    if isinstance(tree, Call) and tree.name == "-" and len(tree.args) == 2:
        noise = call("*", call("ABS", tree.args[1]), _LAST_DIGITS)
        return call("IF", call("<", call("ABS", tree), noise), 0.0, tree)
    return tree


def _with_short_joins(node: Node) -> Node:
    if not isinstance(node, Call):
        return node
    args = tuple(map(_with_short_joins, node.args))
    if node.name in JOINS:
        args = tuple(arg if isinstance(arg, str) or is_call(arg, *JOINS) else call(SHORTENED, arg) for arg in args)
    return Call(node.name, args)
