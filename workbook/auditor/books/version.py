"""One of the two workbooks, ready to be compared."""

from collections.abc import Iterator, Mapping
from functools import cache, cached_property

from ...formats.xlsx.addresses import Area, split_name
from ...formats.xlsx.book import Book, Page, Written
from ...formats.xlsx.engine import Value
from ...formats.xlsx.references import error_in, map_references
from ...formats.xlsx.xml import children
from ..compare.findings import Content, NameKey, Position
from ..compare.meaning import LONGEST, NAME_DEPTH
from .graph import Graph, Run
from .shapes import LAST_LINES, Shape, shape_of, with_ends

# Functions that can give something else with no edit, and those that could read any cell.
OF_PLACE = frozenset({"row", "column"})
SELF_CHANGING = OF_PLACE | {"rand", "randbetween", "randarray", "now", "today", "cell", "info"}
READS_ANYWHERE = frozenset({"indirect", "offset", "table"})

_TRUTHS = {"=TRUE()": True, "=FALSE()": False}  # how LibreOffice saves these constants
_EMPTY: Mapping[int, None] = {}


class Names:
    """A set of defined names, which can be written into the formulas that use them."""

    def __init__(self, definitions: Mapping[NameKey, str], titles: Mapping[str, str]) -> None:
        self.definitions, self._titles = definitions, titles
        self.known = frozenset(name for _, name in definitions)
        self._inlined: dict[tuple[Shape, str], Shape] = {}
        self._fixed_definition = cache(self._look_up)

    def inlined(self, shape: Shape, position: Position) -> Shape:
        if self.known.isdisjoint(shape.words):
            return shape
        if (key := (shape, position[0])) not in self._inlined:
            text = self._written_in(shape.text(*position[1:]), position[0], 0)
            self._inlined[key] = shape_of(text, position, self._titles)
        return self._inlined[key]

    def is_left_in(self, shape: Shape) -> bool:
        """Whether an inlined formula still has a name: one that moves with its user, or names without end."""
        return not self.known.isdisjoint(shape.words)

    def with_definitions(self, definitions: Mapping[NameKey, str]) -> "Names":
        """These names, with some defined otherwise. An empty definition deletes a name."""
        if not definitions:
            return self
        merged = {**self.definitions, **definitions}
        return Names({key: text for key, text in merged.items() if text}, self._titles)

    def _written_in(self, text: str, sheet: str, depth: int) -> str:
        room = LONGEST  # names that repeat each other could grow without limit

        def definition_of(reference: str) -> str:
            nonlocal room
            definition, is_formula = self._fixed_definition(reference, sheet)
            if not definition or depth > NAME_DEPTH or room < 0:
                return reference
            if is_formula:
                definition = f"({self._written_in(definition, sheet, depth + 1)})"
            room -= len(definition)
            return definition

        return map_references(text, definition_of)

    def _look_up(self, reference: str, sheet: str) -> tuple[str, bool]:
        """A name's definition, and whether that is more than one reference. Empty if it moves with its user."""
        scope, name = split_name(reference)
        name = name.casefold()
        definition = self.definitions.get((scope or sheet, name)) or self.definitions.get(("", name))
        if not definition or "[" in scope:
            return "", False
        shape = shape_of(definition, ("", 1, 1), self._titles)
        if not all(span.is_fixed for link in shape.links for span in link.spans):
            return "", False
        return definition, shape.pieces != ("", "") and definition != error_in(definition)


class Version:
    """A workbook with its formulas as shapes. It rewrites the book, so give it a copy."""

    def __init__(self, book: Book) -> None:
        self.book = book
        self.pages = {page.title: page for page in book.pages}
        self.titles = {title.casefold(): title for title in self.pages}
        self.names = Names(book.names, self.titles)
        self.shapes = {title: self._shapes_on(page) for title, page in self.pages.items()}
        # A library that cannot calculate stores nothing for a formula, or else 0.
        self.has_results = any(self.stored(position) for run in self.runs for position in run.cells())
        if not self.has_results:
            for title, row, column in (position for run in self.runs for position in run.cells()):
                self.pages[title].values[column].pop(row, None)

    def _shapes_on(self, page: Page) -> dict[int, dict[int, Shape]]:
        """Most formulas repeat the one above or to the left, which is much quicker to check than to read."""
        shapes: dict[int, dict[int, Shape]] = {}
        for column in sorted(page.formulas):
            formulas, to_the_left, shape = page.formulas[column], shapes.get(column - 1, {}), None
            shapes[column] = found = {}
            for row, text in sorted(formulas.items()):
                if text in _TRUTHS:
                    page.values[column][row] = _TRUTHS[formulas.pop(row)]
                    continue
                if shape is None or shape.text(row, column) != text:
                    shape = to_the_left.get(row)
                    if shape is None or shape.text(row, column) != text:
                        shape = shape_of(text, (page.title, row, column), self.titles)
                found[row] = shape
        return shapes

    @cached_property
    def name_spellings(self) -> dict[str, str]:
        """Each defined name as the file spells it, by its lower case."""
        with self.book.package() as package:
            spellings = [name.get("name", "") for name in children(package.book, "definedNames/definedName")]
        return {name.casefold(): name for name in spellings}

    @cached_property
    def runs(self) -> list[Run]:
        runs = []
        for title, columns in self.shapes.items():
            for column, shapes in columns.items():
                tops = [row for row, shape in shapes.items() if shapes.get(row - 1) is not shape]
                bottoms = [row for row, shape in shapes.items() if shapes.get(row + 1) is not shape]
                runs += [Run(title, column, *rows, shapes[rows[0]]) for rows in zip(tops, bottoms, strict=True)]
        return runs

    @cached_property
    def graph(self) -> Graph:
        graph = Graph({title: page.extent()[1] for title, page in self.pages.items()})
        for run in self.runs:
            graph.add(run._replace(shape=self.names.inlined(run.shape, run.start)))
        return graph

    def cells_using(self, words: frozenset[str]) -> list[Position]:
        """The formulas that use any of these functions, by themselves or through a name."""
        runs = (run for run in self.runs if not words.isdisjoint(self.names.inlined(run.shape, run.start).words))
        return [at for run in runs for at in run.cells()]

    def rewrite(self, formulas: Mapping[Position, str]) -> None:
        """Puts other formulas in these cells."""
        for at, text in formulas.items():
            self.pages[at[0]].formulas[at[2]][at[1]] = text
            self.shapes[at[0]][at[2]][at[1]] = shape_of(text, at, self.titles)
        for stale in ("runs", "graph") if formulas else ():
            vars(self).pop(stale, None)

    def shape(self, position: Position) -> Shape | None:
        return self.shapes[position[0]].get(position[2], _EMPTY).get(position[1])

    def shape_of(self, formula: Written, position: Position) -> Shape:
        """The shape of any formula at that place. It is most often the cell's own."""
        own = self.shape(position)
        return own if own and self.content(position) == formula else shape_of(formula.text, position, self.titles)

    def stored(self, position: Position) -> Value:
        return self.pages[position[0]].values.get(position[2], _EMPTY).get(position[1])

    def content(self, position: Position) -> Content:
        formula = self.pages[position[0]].formulas.get(position[2], _EMPTY).get(position[1])
        return Written(formula) if formula else self.stored(position)

    def line(self, sheet: str, axis: int, line: int) -> list[Position]:
        """The filled cells of a row or a column."""
        return list(self.filled(with_ends(Area(sheet, 1, 1, *LAST_LINES), axis, line, line)))

    def filled(self, area: Area) -> Iterator[Position]:
        if (page := self.pages.get(area.sheet)) is None:
            return
        used = range(area.left, area.right + 1)
        for column in used if len(used) == 1 else sorted(at for at in {*page.values, *page.formulas} if at in used):
            values, formulas = page.values.get(column, _EMPTY), page.formulas.get(column, _EMPTY)
            rows = range(area.top, area.bottom + 1)
            for row in rows if len(rows) < len(values) + len(formulas) else sorted({*values, *formulas}):
                if row in rows and (row in values or row in formulas):
                    yield area.sheet, row, column
