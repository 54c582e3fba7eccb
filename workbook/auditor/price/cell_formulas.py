"""Works out a few formulas of a workbook, one at a time, from the cells that they read."""

from collections.abc import Callable, Iterator

from ...formats.formula import FormulaError, Node, Ref, map_refs, refs, unparse
from ...formats.xlsx.addresses import Area
from ...formats.xlsx.book import Book, Written
from ...formats.xlsx.engine import Engine, Value
from ..compare.findings import Position
from ..compare.meaning import NAME_DEPTH, Meanings, read_formula
from .tested_functions import is_volatile, untested

_SCRATCH = "the sheet on which a formula is worked out"  # too long a title for any sheet of a file


class NotWorkedOut(Exception):
    """The message says why, and follows the name of the cell."""


class CellFormulas:
    """`follows` says whether a cell's formula is worked out too. If not, its stored value is taken.

    It may raise `NotWorkedOut` for a cell that must not be read.
    """

    def __init__(self, book: Book, follows: Callable[[Position], bool] = lambda _: False) -> None:
        self._pages, self._follows = {page.title: page for page in book.pages}, follows
        self._meanings, self._engine = Meanings(book, {}), Engine([*self._pages, _SCRATCH])
        self._values: dict[Position, Value] = {}
        self._begun: set[Position] = set()

    def cell(self, position: Position) -> Value:
        if position not in self._values:
            if position in self._begun:
                raise NotWorkedOut("depends on itself")
            title, row, column = position
            content, value = self._pages[title].content(row, column), self._pages[title].values[column].get(row)
            self._begun.add(position)
            try:
                if self._follows(position) and isinstance(content, Written):
                    value = self.formula(content.text, title, value)
            finally:
                self._begun.remove(position)
            self._values[position] = value
            self._engine.put_values(*position, [value])
        return self._values[position]

    def formula(self, text: str, sheet: str, stored: Value = None) -> Value:
        """Where the engine cannot be trusted with the formula, `stored` stands in."""
        try:
            tree = self._with_addresses(read_formula(text), sheet, 0)
            for reference in refs(tree):
                for position in self._filled(reference, sheet):
                    self.cell(position)
        except (FormulaError, RecursionError):
            raise NotWorkedOut("is a formula that cannot be read") from None
        if is_volatile(tree):
            raise NotWorkedOut("is a formula whose value is not fixed")
        if untested(tree, lambda reference: self._area(reference, sheet)):
            if stored is None:
                raise NotWorkedOut("is a formula that has no stored value, and cannot be worked out here")
            return stored
        self._engine.put_formulas(_SCRATCH, 1, 1, [f"={unparse(tree)}"])
        self._engine.calculate()
        value = self._engine.get(_SCRATCH, 1, 1)[0]
        return 0.0 if value is None else value  # as a spreadsheet reads a blank

    def _area(self, reference: str, sheet: str) -> Area | None:
        target = self._meanings.target(reference, sheet)
        return target if isinstance(target, Area) and target.sheet in self._pages else None

    def _with_addresses(self, tree: Node, sheet: str, depth: int) -> Node:
        def address(reference: str) -> Node:
            if area := self._area(reference, sheet):
                return Ref(area.address("$"))
            target = self._meanings.target(reference, sheet)
            if isinstance(target, Area) or target == Ref(reference.casefold()) or depth > NAME_DEPTH:
                raise NotWorkedOut(f"reads {reference}, which is no cell of this workbook")
            return self._with_addresses(target, sheet, depth + 1)

        return map_refs(tree, lambda reference: address(reference) if reference else Ref(""))

    def _filled(self, reference: str, sheet: str) -> Iterator[Position]:
        if area := self._area(reference, sheet):
            page = self._pages[area.sheet]
            for column in sorted(at for at in {*page.values, *page.formulas} if area.left <= at <= area.right):
                rows = page.values[column].keys() | page.formulas[column].keys()
                yield from ((area.sheet, row, column) for row in sorted(rows) if area.top <= row <= area.bottom)
