"""Which of a blueprint's cells read which. A table's column counts as one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set

from ....sheets.blueprint import Blueprint, Target
from ....sheets.file_format import ARRAY, BODY, OWN, WHOLE

GraphNode = tuple[str, str, str]  # sheet, line, column

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_RANGE_CELLS_A_STEP = 20  # reading so many cells of a range takes as long as working out one formula


class CellGraph:
    def __init__(self, blueprint: Blueprint) -> None:
        self._blueprint = blueprint
        self._readers: dict[GraphNode, set[GraphNode]] = defaultdict(set)
        self._users: dict[str, set[GraphNode]] = defaultdict(set)
        self._far_readers: dict[GraphNode, set[GraphNode]] = defaultdict(
            set
        )  # every row of these reads it, not just its own
        self._steps: dict[GraphNode, float] = {}  # the work of one cell
        self.targets: set[Target] = set()  # all that any formula reads
        self.searches: set[GraphNode] = set()  # they count or look up matches in a range
        self.range_products: set[GraphNode] = set()  # they pair off the cells of several ranges
        self.in_range_products: set[GraphNode] = set()  # the columns that those take
        for key, sheet in blueprint.sheets.items():
            for line, cells in sheet.cells.items():
                for column, cell in cells.items():
                    if cell.role == "formula":
                        self._add((key, line, column), str(cell.content), cell.style)

    def _add(self, node: GraphNode, template: str, style: str) -> None:
        self._steps[node] = 1
        if "COUNTIF" in template or "MATCH(" in template:
            self.searches.add(node)
        if "SUMPRODUCT(" in template or style.startswith(ARRAY):
            self.range_products.add(node)
        for placeholder in _PLACEHOLDER.findall(template):
            if placeholder.startswith("@"):
                names = matching(placeholder[1:], self._blueprint.names)
                targets = [self._blueprint.names[name] for name in names]
                for name in names:
                    self._users[name].add(node)
            else:
                targets = [Target(*placeholder.split("|"))]
            self.targets.update(targets)
            for target in targets:
                for read in self._nodes(target):
                    self._readers[read].add(node)
                    if target.line != OWN:
                        self._far_readers[read].add(node)
                    if target.line == WHOLE and node in self.range_products:
                        self.in_range_products.add(read)
                if target.line == WHOLE:
                    self._steps[node] += self._blueprint.sheets[target.sheet].size / _RANGE_CELLS_A_STEP

    def _nodes(self, target: Target) -> Iterator[GraphNode]:
        sheet = self._blueprint.sheets[target.sheet]
        for column in matching(target.column, sheet.columns):
            for line in (BODY,) if sheet.table else matching(target.line, sheet.lines):
                yield target.sheet, line, column

    def users_of(self, name: str) -> set[GraphNode]:
        return self._users[name]

    def downstream(self, nodes: Iterable[GraphNode]) -> set[GraphNode]:
        """All that read these, directly or not."""
        found: set[GraphNode] = set()
        edge = list(nodes)
        while edge:
            fresh = self._readers[edge.pop()] - found
            found |= fresh
            edge += fresh
        return found

    def work(self, nodes: Set[GraphNode], *, every_row: bool) -> Counter[str]:
        """By sheet, about how many formulas the engine works out again after a change in one row of these."""
        reached = self.downstream(nodes) | nodes
        whole = {reader for node in reached for reader in self._far_readers[node]}
        whole = reached if every_row else whole | self.downstream(whole)
        work: Counter[str] = Counter()
        for node in reached:
            rows = self._blueprint.sheets[node[0]].size if node in whole and node[1] == BODY else 1
            work[node[0]] += round(rows * self._steps.get(node, 0))
        return work


def matching(pattern: str, keys: Iterable[str]) -> list[str]:
    """The keys that `key`, `key_#` or `first..last` stands for."""
    if pattern.endswith("#"):
        return [key for key in keys if key.startswith(pattern[:-1]) and key[len(pattern) - 1 :].isdigit()]
    first, _, last = pattern.partition("..")
    if not last:
        return [first]
    listed = list(keys)
    return listed[listed.index(first) : listed.index(last) + 1]
