"""A copy of the reviewed workbook with the original formulas. A fault is applied to it alone, to measure its effect."""

from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from itertools import groupby

from ...formats.xlsx.addresses import GONE, parse_area
from ...formats.xlsx.book import Written
from ...formats.xlsx.engine import CellError, Engine, Value
from ...sheets.blueprint import Sheet, Target
from ...sheets.file_format import BODY, CHECK, INPUT_PROBLEM, PROVENANCE, RESULT, SUMMARY, VALUE
from ...sheets.placement import Placement
from ..align.by_key.cell_graph import GraphNode
from ..align.by_key.workbook_map import CellKey, WorkbookMap, short_name
from ..compare.findings import Fault, Position, Results
from ..compare.values import spelled
from ..sizing.inputs import Inputs


def reported_cells(placement: Placement) -> dict[str, Target]:
    """By id, where a reader sees each figure and check: on the summary, where that has them."""
    cells = {}
    for id in placement.blueprint.reported:
        home, headline = placement.blueprint.quantities[id].home, Target(SUMMARY, VALUE, short_name(id))
        if id.startswith(CHECK):
            cells[id] = home._replace(column=RESULT)
        else:
            cells[id] = headline if placement.area(headline) else home
    return cells


class SoundCopy:
    def __init__(self, book_map: WorkbookMap, inputs: Inputs) -> None:
        self._map, self._placement = book_map, book_map.placement
        self._cells = {
            id: cell
            for id, cell in reported_cells(self._placement).items()
            if self._placement.area(cell) or cell.line not in book_map.asides[cell.sheet]  # context may be deleted
        }
        self._reported = {(cell.sheet, cell.line, cell.column): short_name(id) for id, cell in self._cells.items()}
        self._engine = Engine(page.title for page in book_map.book.pages)
        self._typed = inputs.contents
        # Where a name's cells are partly gone, the spreadsheet has shrunk it, and that is what the ledgers now read.
        for name, target in book_map.blueprint.names.items():
            definition = book_map.book.names.get(("", name), "")
            if not self._placement.area(target) and parse_area(definition, ""):
                self._placement.redefined["", name] = definition
        for sheet in book_map.sheets():
            if sheet.key != PROVENANCE:
                self._load(sheet)
        by_column = sorted((title, column, row) for title, row, column in self._typed)
        for (title, column), run in groupby(by_column, lambda at: at[:2]):
            rows = [row for *_, row in run]
            self._put_runs(title, column, rows, [self._typed[title, row, column] for row in rows], False)
        self._engine.calculate()

    def wait(self) -> None:
        """Waits for the first calculation, and keeps its results. Call this before anything else."""
        self.results = self.read()
        # Why a fitted workbook withholds its figures even with no drift; empty if it does not.
        names = self._map.blueprint.names
        self.withheld = spelled(self._value_of(names[INPUT_PROBLEM])) if self._map.is_fitted else ""

    def _load(self, sheet: Sheet) -> None:
        place = self._map.places[sheet.key]
        for cell_key, cell in self._map.fixed_cells(sheet):
            if cell.role != "input" and cell.content != "":
                self._put(self._map.position(cell_key), self._sound_content(cell_key))
        for column, cell in self._map.body_columns(sheet):
            if sheet.part == "input" and cell.role != "formula":
                continue
            if sheet.across:
                for cell_key in (CellKey(sheet.key, BODY, column, n) for n, line in enumerate(place.body, 1) if line):
                    self._put(self._map.position(cell_key), self._sound_content(cell_key))
                continue
            items: Sequence[Value] = [float(number) for number in range(1, len(place.body) + 1)]
            if cell.role == "formula":
                items = self._placement.column(sheet.key, str(cell.content), with_names=False)
            self._put_runs(place.title, place.columns[column], place.body, items, cell.role == "formula")

    def _put_runs(self, title: str, column: int, rows: Sequence[int], items: Sequence[Value], formulas: bool) -> None:
        put = self._engine.put_formulas if formulas else self._engine.put_values
        starts = [n for n, row in enumerate(rows) if not n or row != rows[n - 1] + 1 or not rows[n - 1]]
        for start, end in zip(starts, [*starts[1:], len(rows)], strict=True):
            if rows[start]:
                put(title, rows[start], column, items[start:end])

    def _sound_content(self, cell_key: CellKey) -> Value | Written:
        cell, position = self._map.cell(cell_key), self._map.position(cell_key)
        if position in self._typed or cell.role == "input":
            return self._typed.get(position)
        if cell.role == "formula":
            return Written(
                self._placement.formula(cell_key.sheet, str(cell.content), cell_key.number, with_names=False)
            )
        return float(cell_key.number) if cell.role == "index" else cell.content

    def _put(self, position: Position, content: Value | Written) -> None:
        if isinstance(content, Written | CellError):
            self._engine.put_formulas(*position, [content.text if isinstance(content, Written) else f"={content}"])
        else:
            self._engine.put_values(*position, [content])

    def value(self, position: Position) -> Value:
        return self._engine.get(*position)[0]

    def values(self, title: str, row: int, column: int, count: int) -> list[Value]:
        return self._engine.get(title, row, column, count)

    def read(self) -> Results:
        results = Results({}, {})
        for id, target in self._cells.items():
            values = results.checks if id.startswith(CHECK) else results.figures
            values[short_name(id)] = self._value_of(target)
        return results

    def _value_of(self, target: Target) -> Value:
        area = self._placement.area(target)
        return self.value(area[:3]) if area else CellError(GONE)

    def body_values(self, key: str) -> dict[Position, Value]:
        place = self._map.places.get(key)
        cells = (
            ((place.title, *place.at(line, at)) for at in place.columns.values() for line in place.body if line)
            if place
            else ()
        )
        return {position: self.value(position) for position in cells}

    def freeze(self, values: dict[Position, Value]) -> None:
        """Put values in place of formulas for good, so that they are not calculated again."""
        for position, value in values.items():
            self._put(position, value)

    def is_summed(self, position: Position) -> bool:
        cell_key = self._map.key_at(position)
        return cell_key is not None and cell_key[:3] in self._map.graph.in_range_products

    def origins(self, fault: Fault) -> set[GraphNode]:
        """The first of the blueprint's cells that a fault touches."""
        nodes = {user for _, name in fault.names for user in self._map.graph.users_of(name)}
        for position in fault.cells:
            if cell_key := self._map.key_at(position):
                nodes.add(cell_key[:3])
            elif key := self._map.keys.get(position[0]):  # an inserted cell: any range there may take it in
                cells = self._map.blueprint.sheets[key].cells
                nodes |= {(key, line, column) for line in cells for column in cells[line]}
        return nodes

    def fed_by(self, nodes: Set[GraphNode]) -> tuple[str, ...]:
        """The names of the figures and checks that are among these cells, or rest on them."""
        fed = nodes | self._map.graph.downstream(nodes)
        return tuple(name for node, name in self._reported.items() if node in fed)

    def _users(self, names: Iterable[str]) -> Iterator[CellKey]:
        for sheet, line, column in {user for name in names for user in self._map.graph.users_of(name)}:
            place = self._map.places.get(sheet)
            if place and column in place.columns:
                if line == BODY:
                    yield from (CellKey(sheet, line, column, n) for n, at in enumerate(place.body, 1) if at)
                elif line in place.lines:
                    yield CellKey(sheet, line, column)

    @contextmanager
    def trying(self, faults: Sequence[Fault]) -> Iterator[None]:
        """Inside the block, the copy has these faults. After it, values are out of date until the next calculation."""
        names = {key: definition for fault in faults for key, definition in fault.names.items()}
        standing = self._placement.redefined
        self._placement.redefined = standing | names
        cells = {
            self._map.position(cell_key): self._sound_content(cell_key)
            for cell_key in self._users(name for _, name in names)
        }
        self._placement.redefined = standing
        for fault in faults:
            cells |= fault.cells
        try:
            for position, content in cells.items():
                self._put(position, content)
            self._engine.calculate()
            yield
        finally:
            for position in cells:
                cell_key = self._map.key_at(position)
                self._put(
                    position,
                    self._sound_content(cell_key)
                    if cell_key and cell_key.sheet != PROVENANCE
                    else self._typed.get(position),
                )
