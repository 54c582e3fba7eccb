"""Moves a part of a long formula into a step of its own, so that each can be read aloud."""

from collections.abc import Iterator
from typing import NamedTuple

from ...formats.formula import Call, Node, Ref, call, refs, unparse, walk

# The characters of a formula, less what the workbook adds to withhold a listed figure or a step.
_LONGEST_FIGURE, _LONGEST_STEP = 140, 162
_SHORTEST_PART = 40
_OF_A_RANGE, _OF_A_CELL = 27, 12  # characters of an address, with its sheet


class Part(NamedTuple):
    node: Node  # as it stands in the long formula
    formula: Node  # the same, fit for a cell of its own


def length(node: Node) -> int:
    """About how many characters the formula takes in a cell."""
    if isinstance(node, Ref):
        scope, _, name = node.name.partition(".")
        return {"site": len(name) + 1, "recovery": _OF_A_CELL}.get(scope, _OF_A_RANGE)
    if not isinstance(node, Call):
        return len(unparse(node))
    if node.name in ("ALIGNED", "TYPED"):
        return length(node.args[0])
    if node.name == "GIVEN":
        return length(node.args[0]) + len('<>""')
    around = len(node.name) + 1 + len(node.args) if node.name.isalpha() else len(node.name)
    return around + sum(map(length, node.args))


def part_to_move(formula: Node, *, is_listed: bool) -> Part | None:
    """The largest branch or term that is short enough for a cell; None if the whole formula is."""
    if length(formula) <= (_LONGEST_FIGURE if is_listed else _LONGEST_STEP):
        return None
    parts = [part for part in _parts(formula) if refs(part.node) and length(part.node) < length(formula)]
    fitting = (part for part in parts if _SHORTEST_PART < length(part.node) <= _LONGEST_STEP)
    return max(fitting, key=lambda part: length(part.node), default=None)


def _parts(node: Node) -> Iterator[Part]:
    """Each part that is a value by itself. A test is none, and nor is what stands within a function over columns."""
    if isinstance(node, Call) and node.name == "ALIGNED":
        yield from (Part(part.node, call("ALIGNED", part.formula, *node.args[1:])) for part in _parts(node.args[0]))
    elif isinstance(node, Call) and node.name in ("IF", "MAX", "+", "-", "*", "/"):
        for arg in node.args[1:] if node.name == "IF" else node.args:
            yield Part(arg, arg)
            yield from _parts(arg)


def replaced(node: Node, part: Node, by: Node) -> Node:
    if node == part:
        return by
    if not isinstance(node, Call) or part not in walk(node):
        return node
    return call(node.name, *(replaced(arg, part, by) for arg in node.args))
