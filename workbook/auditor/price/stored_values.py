"""Holds what the formulas give to what the file stores. Previews, and programs that do not recalculate, show that."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

from ...formats.xlsx.book import Written
from ...formats.xlsx.engine import CellError, Value
from ...formats.xlsx.references import split_references
from ..books.version import READS_ANYWHERE, SELF_CHANGING, Version
from ..compare.causes import in_neighbouring_groups
from ..compare.findings import Finding, FirstCell, Label, Position, and_more, around
from ..compare.settings import is_rounded
from ..compare.values import shows, spelled
from .calculator import MOVING_NAME, Calculator
from .tested_functions import SOLVERS

_SOLVERS = frozenset(map(str.lower, SOLVERS))
_SOLVED_TO, _NOISE = 1e-6, 1e-12
_MOST_TRIED = 100  # formulas
DISPUTED = "the formula engine and the program that saved the file differ on it"


class Earlier(Protocol):
    """What an alignment knows of the cells of the reviewed workbook."""

    def label(self, position: Position) -> Label: ...

    def stored_before(self, position: Position) -> Value:
        """The value that the earlier copy stores for the cell."""

    def disputed_before(self, cells: Iterable[Position]) -> set[Position]:
        """Those of the cells for which the engine does not give what the earlier copy stores."""

    def is_ours(self, position: Position) -> bool:
        """Whether this tool built the cell."""


class StoredValues:
    """`computed` holds what each formula gives as the workbook is, and so does the calculator."""

    def __init__(self, version: Version, earlier: Earlier, calculator: Calculator, computed: dict[Position, Value]):
        self._version, self._earlier, self._calculator, self.computed = version, earlier, calculator, computed
        self.frozen = frozen = dict(calculator.frozen)
        # Where no value can be trusted, each with the reason. What is downstream of these cannot be trusted either.
        self.unknown = {at: reason for at, reason in frozen.items() if version.stored(at) is None}
        self.unknown_as_it_is: dict[Position, str] = {}  # only while drift feeds them an error value
        self.not_recalculated: list[Position] = []  # the first cells whose stored value is surely wrong
        # Formulas that could read any cell, and those that can change with no edit.
        self.blind = {at: reason for at, reason in frozen.items() if self._could_read_any_cell(at, reason)}
        self.unsteady = [*self.blind, *(at for at in frozen if self._uses(at, SELF_CHANGING))]
        self._differing = {
            at
            for at, value in computed.items()
            if (stored := version.stored(at)) != value and stored is not None and not shows(value, stored)
        }

    def _could_read_any_cell(self, at: Position, reason: str) -> bool:
        content = self._version.content(at)
        is_unreadable = isinstance(content, Written) and split_references(content.text) is None
        return is_unreadable or reason == MOVING_NAME or self._uses(at, READS_ANYWHERE)

    def _uses(self, at: Position, functions: frozenset[str]) -> bool:
        shape = self._version.shape(at)
        return shape is not None and not self._version.names.inlined(shape, at).words.isdisjoint(functions)

    def stale(
        self, after_drift: set[Position], after_any: Callable[[], set[Position]]
    ) -> Iterator[tuple[Finding, set[Position]]]:
        """Each finding, with the cells that show a wrong value. What cannot be settled becomes unknown.

        The arguments give the cells that findings reach, and those that any edit reaches.
        """
        if not self._differing:
            return
        graph = self._version.graph
        differing = self._differing - graph.reach(self.unknown) - self._after_empty_zeros() - self._after_solvers()
        after_edits = after_any() | graph.reach(self.unsteady)
        roots = graph.roots(differing)
        stale = self.not_recalculated = self._surely_stale(roots, after_edits)
        for at in set(roots) - set(stale):
            if not self._earlier.is_ours(at):
                by_an_error = at in after_drift and self._has_an_error(at)
                (self.unknown_as_it_is if by_an_error else self.unknown)[at] = DISPUTED
        stale = [at for at in stale if at not in after_drift]
        not_recalculated = [at for at in stale if at in after_edits]
        tampered = in_neighbouring_groups(at for at in stale if at not in after_edits)
        for group in filter(None, [not_recalculated, *tampered]):
            cells = graph.reach(group) & differing
            yield self._finding(group, cells), cells

    def _has_an_error(self, at: Position) -> bool:
        return CellError in (type(self.computed[at]), type(self._version.stored(at)))

    def _after_empty_zeros(self) -> set[Position]:
        """By way of .ods, LibreOffice may store 0 for an empty text. The blanks after it then show values."""
        blanks = {at for at, value in self.computed.items() if value == ""}
        return blanks & self._version.graph.downstream(at for at in blanks if self._version.stored(at) == 0)

    def _after_solvers(self) -> set[Position]:
        """A rate that differs only in its last digits, and what follows from it."""
        solved = (at for at in self._differing if self._uses(at, _SOLVERS))
        return self._version.graph.reach(at for at in solved if self._gap(at) <= _SOLVED_TO)

    def _gap(self, at: Position) -> float:
        """How far the engine's number is from the stored one."""
        computed, stored = self.computed[at], self._version.stored(at)
        return abs(computed - stored) if type(computed) is float and type(stored) is float else math.inf

    def _is_noise(self, at: Position) -> bool:
        """Where large numbers cancel, programs differ on what is left."""
        version, shape = self._version, self._version.shape(at)
        links = version.names.inlined(shape, at).links if shape else ()
        read = (version.stored(cell) for link in links for cell in version.filled(link.at(at)))
        return any(self._gap(at) <= _NOISE * abs(value) for value in read if type(value) is float)

    def _surely_stale(self, cells: list[Position], after_edits: set[Position]) -> list[Position]:
        """Those at which the engine can be trusted over the stored value."""
        version, earlier = self._version, self._earlier
        if is_rounded(version.book.calculation):  # its own finding says so
            return []
        ours = [at for at in cells if earlier.is_ours(at) and not isinstance(self.computed[at], CellError)]
        # A value that was the same in the earlier copy, with no edit behind it, is nothing new.
        others = [
            at
            for at in cells
            if not (earlier.is_ours(at) or self._has_an_error(at))
            and (at in after_edits or not shows(earlier.stored_before(at), version.stored(at)))
        ]
        disputed = earlier.disputed_before(others)
        others = [at for at in others if at not in disputed and not self._is_noise(at)]
        samples = list({version.shape(at): at for at in others}.values())[:_MOST_TRIED]
        formulas = {at: content for at in samples if isinstance(content := version.content(at), Written)}
        answers = self._calculator.opinions(formulas, version.names)
        objected = {version.shape(at) for at, opinion in answers.items() if opinion.objection}
        return ours + [at for at in others if version.shape(at) not in objected]

    def _finding(self, group: list[Position], cells: set[Position]) -> Finding:
        first, label = group[0], self._earlier.label(group[0])
        area = around([at for at in group if at[0] == first[0]])
        return Finding(
            "stale-value",
            area,
            f"{label}{and_more(cells, 'cell')}: the stored value is not what the formula gives",
            label.name,
            label.subject if area.is_cell else "",
            spelled(self.computed[first]),
            spelled(self._version.stored(first)),
            first_cell=FirstCell(first, sound=self.computed[first], found=self._version.stored(first)),
        )
