"""Which of a blueprint's cells read which. A table's column counts as one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ...excel.blueprint import BODY, Blueprint, Target

Node = tuple[str, str, str]  # sheet, line, column

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


class Dependencies:
    def __init__(self, blueprint: Blueprint) -> None:
        self._blueprint = blueprint
        self._readers: dict[Node, set[Node]] = defaultdict(set)
        self._users: dict[str, set[Node]] = defaultdict(set)
        self.in_sum_products: set[str] = set()  # names of the columns that some SUMPRODUCT takes
        for key, sheet in blueprint.sheets.items():
            for line, cells in sheet.cells.items():
                for column, cell in cells.items():
                    if cell.role == "formula":
                        self._add((key, line, column), str(cell.content))

    def _add(self, node: Node, template: str) -> None:
        for placeholder in set(_PLACEHOLDER.findall(template)):
            if placeholder.startswith("@"):
                names = _matching(placeholder[1:], self._blueprint.names)
                targets = [self._blueprint.names[name] for name in names]
                for name in names:
                    self._users[name].add(node)
            else:
                targets = [Target(*placeholder.split("|"))]
                if "SUMPRODUCT(" in template:
                    self.in_sum_products.add(targets[0].column)
            for target in targets:
                for read in self._nodes(target):
                    self._readers[read].add(node)

    def _nodes(self, target: Target) -> Iterator[Node]:
        sheet = self._blueprint.sheets[target.sheet]
        for column in _matching(target.column, sheet.columns):
            for line in (BODY,) if sheet.table else _matching(target.line, sheet.lines):
                yield target.sheet, line, column

    def users_of(self, name: str) -> set[Node]:
        return self._users[name]

    def read_by(self, name: str) -> set[Node]:
        """The cells that a defined name stands for."""
        return set(self._nodes(self._blueprint.names[name]))

    def downstream(self, nodes: Iterable[Node]) -> set[Node]:
        """All that read these, directly or not."""
        found: set[Node] = set()
        edge = list(nodes)
        while edge:
            fresh = self._readers[edge.pop()] - found
            found |= fresh
            edge += fresh
        return found


def _matching(pattern: str, keys: Iterable[str]) -> list[str]:
    """The keys that `key`, `key_#` or `first..last` stands for."""
    if pattern.endswith("#"):
        return [key for key in keys if key.startswith(pattern[:-1]) and key[len(pattern) - 1 :].isdigit()]
    first, _, last = pattern.partition("..")
    if not last:
        return [first]
    listed = list(keys)
    return listed[listed.index(first) : listed.index(last) + 1]
