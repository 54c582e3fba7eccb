"""Spreadsheet formulas as trees."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import formualizer


class Ref(NamedTuple):
    """A name or an address."""

    name: str


class Call(NamedTuple):
    """A function or an operator. A sign is `-` or `+` with one argument."""

    name: str
    args: tuple["Node", ...]


Node = float | str | bool | Ref | Call

COMPARISONS = ("=", "<>", "<", "<=", ">", ">=")
_BINDING = {**dict.fromkeys(COMPARISONS, 1), "&": 2, "+": 3, "-": 3, "*": 4, "/": 4, "^": 5, ":": 8, " ": 8}
_SIGN_BINDING = 7


class FormulaError(ValueError):
    """The text is not a formula."""


def call(name: str, *args: Node) -> Call:
    return Call(name, args)


def parse(text: str) -> Node:
    try:
        return _node(formualizer.parse("=" + text.strip().removeprefix("=")).to_dict())
    except (formualizer.ParserError, formualizer.TokenizerError, RecursionError) as error:
        raise FormulaError(f"{error} in {text[:200]}") from None


def _node(tree: dict[str, Any]) -> Node:
    match tree["node_type"]:
        case "Literal":
            value = tree["value"]
            return value if isinstance(value, str | bool) else float(value)
        case "Reference":
            return Ref(tree["reference"])
        case "BinaryOp":
            return call(tree["operator"], _node(tree["left"]), _node(tree["right"]))
        case "UnaryOp":
            return call(tree["operator"], _node(tree["operand"]))
        case "Function":
            return Call(tree["name"].upper(), tuple(map(_node, tree["args"])))
        case "Array":
            return Call("{}", tuple(Call("{}", tuple(map(_node, row))) for row in tree["rows"]))
        case "Omitted":
            return Ref("")
    raise FormulaError(f"{tree['node_type']} is not a form that can be compared")


def walk(node: Node) -> Iterator[Node]:
    yield node
    if isinstance(node, Call):
        for arg in node.args:
            yield from walk(arg)


@lru_cache(maxsize=10_000)
def _names(node: Call) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for arg in node.args for name in refs(arg)))


def refs(node: Node) -> list[str]:
    """The names and addresses in a formula, each once."""
    if isinstance(node, Call):
        return list(_names(node))
    return [node.name] if isinstance(node, Ref) else []


def map_refs(node: Node, change: Callable[[str], Node]) -> Node:
    if isinstance(node, Ref):
        return change(node.name)
    if isinstance(node, Call):
        return Call(node.name, tuple([map_refs(arg, change) for arg in node.args]))
    return node


def is_call(node: Node, *names: str) -> bool:
    return isinstance(node, Call) and node.name in names


def unparse(node: Node, binding: int = 0) -> str:
    """The formula without its leading `=`, and with only the parentheses that it needs."""
    if isinstance(node, Ref):
        return node.name
    if isinstance(node, bool):
        return str(node).upper()
    if isinstance(node, str):
        return '"' + node.replace('"', '""') + '"'
    if not isinstance(node, Call):
        return f"{node:.15g}".upper()
    name, args = node
    if name == "%":
        return unparse(args[0], _SIGN_BINDING) + "%"
    if name in ("-", "+", "@") and len(args) == 1:
        return name + unparse(args[0], _SIGN_BINDING)
    if name in _BINDING:
        own = _BINDING[name]
        text = unparse(args[0], own) + name + unparse(args[1], own + 1)
        return f"({text})" if own < binding else text
    if name == "{}":
        rows = (row.args for row in args if isinstance(row, Call))
        return "{" + ";".join(",".join(map(unparse, row)) for row in rows) + "}"
    return f"{name.strip(',')}({','.join(map(unparse, args))})"
