"""Moves a part of a long formula into a step of its own, so that each can be read aloud."""

from collections.abc import Iterator
from typing import NamedTuple

from ...formats.formula import Call, Node, Ref, call, refs, unparse, walk
from ...model.model import Quantity

# The characters of a formula, less what the workbook adds to withhold a listed figure or a step.
_LONGEST_FIGURE, _LONGEST_STEP = 140, 162
_SHORTEST_PART = 40
_ON_ITS_SHEET, _ON_ANOTHER_SHEET = 6, 27  # characters of an address


class Part(NamedTuple):
    node: Node  # as it stands in the long formula
    formula: Node  # the same, fit for a cell of its own


def _length(node: Node, own_scope: str) -> int:
    """About how many characters the formula takes in a cell."""
    if isinstance(node, Ref):
        scope, _, name = node.name.partition(".")
        if scope == "site":
            return len(name) + 1
        return _ON_ITS_SHEET if scope == own_scope else _ON_ANOTHER_SHEET
    if not isinstance(node, Call):
        return len(unparse(node))
    lengths = [_length(arg, own_scope) for arg in node.args]
    if node.name in ("ALIGNED", "TYPED"):
        return lengths[0]
    if node.name == "GIVEN":
        return lengths[0] + len('<>""')
    around = len(node.name) + 1 + len(node.args) if node.name.isalpha() else len(node.name)
    return around + sum(lengths)


def part_to_move(formula: Node, owner: Quantity) -> Part | None:
    """The largest branch or term that is short enough for a cell; None if the whole formula is."""
    if _length(formula, owner.scope) <= (_LONGEST_FIGURE if owner.public else _LONGEST_STEP):
        return None
    lengths = {part: _length(part.formula, owner.scope) for part in _parts(formula) if refs(part.node)}
    fitting = [part for part, length in lengths.items() if _SHORTEST_PART < length <= _LONGEST_STEP]
    return max(fitting, key=lengths.__getitem__, default=None)


def _parts(node: Node) -> Iterator[Part]:
    """Each part that is a value by itself. A test is none, and nor is what stands within a function over columns."""
    if isinstance(node, Call) and node.name == "ALIGNED":
        yield from (Part(part.node, call("ALIGNED", part.formula, *node.args[1:])) for part in _parts(node.args[0]))
    elif isinstance(node, Call) and node.name in ("IF", "MAX", "+", "-", "*", "/"):
        for arg in node.args[1:] if node.name == "IF" else node.args:
            yield Part(arg, _unguarded(arg))
            yield from _parts(arg)


def _unguarded(node: Node) -> Node:
    """In its own cell a part is worked out even where its branch is not taken. INDEX would read 0 as every row."""
    if not isinstance(node, Call):
        return node
    args = [_unguarded(arg) for arg in node.args]
    if node.name == "INDEX" and isinstance(args[1], Ref):
        args[1] = call("MAX", 1.0, args[1])
    return call(node.name, *args)


def replaced(node: Node, part: Node, by: Node) -> Node:
    if node == part:
        return by
    if not isinstance(node, Call) or part not in walk(node):
        return node
    return call(node.name, *(replaced(arg, part, by) for arg in node.args))
