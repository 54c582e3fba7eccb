"""A sound workbook in the reviewed one's shape, on which faults are tried one at a time."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import groupby

from ...formats.xlsx.addresses import GONE, parse_area
from ...formats.xlsx.book import Written
from ...formats.xlsx.engine import CellError, Engine, Value
from ...sheets.blueprint import Sheet, Target
from ...sheets.file_format import BODY, CHECK, PROVENANCE, RESULT, SUMMARY, VALUE
from ...sheets.placement import Placement
from ..compare.findings import Fault, Position, Reading
from ..inputs import Inputs
from ..inputs.changes import for_engine
from ..layout.workbook_map import Site, Survey, short_name
from .cell_graph import Dependencies, Node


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


def read_site(engine: Engine, placement: Placement) -> Reading:
    reading = Reading({}, {})
    for id, target in reported_cells(placement).items():
        area = placement.area(target)
        values = reading.checks if id.startswith(CHECK) else reading.figures
        values[short_name(id)] = engine.get(area.sheet, area.top, area.left)[0] if area else CellError(GONE)
    return reading


class Rig:
    def __init__(self, survey: Survey, inputs: Inputs) -> None:
        self._survey, self._placement = survey, survey.placement
        self._engine = Engine(page.title for page in survey.book.pages)
        self._typed: dict[Position, Value] = {
            position: for_engine(value)
            for entry in inputs.entries()
            for key, value in entry.values.items()
            if (position := entry.position(key))
        }
        for table in inputs.tables.values():  # as typed: what stands past an end marker, and spaces around a name
            self._typed |= {at: note for at, note in table.notes.items() if isinstance(note, float | str | bool)}
        # Where a name's cells are partly gone, the spreadsheet has shrunk it, and that is what the ledgers now read.
        for name, target in survey.blueprint.names.items():
            if not self._placement.area(target) and parse_area(definition := survey.book.names.get(("", name), ""), ""):
                self._placement.redefined["", name] = definition
        for sheet in survey.sheets():
            if sheet.key != PROVENANCE:
                self._load(sheet)
        for (title, column), cells in groupby(
            sorted(self._typed, key=lambda at: (at[0], at[2], at[1])), lambda at: (at[0], at[2])
        ):
            positions = list(cells)
            self._put_runs(
                title, column, [row for _, row, _ in positions], [self._typed[at] for at in positions], False
            )
        self._engine.calculate()
        self.sound = self.read()

    @cached_property
    def dependencies(self) -> Dependencies:
        return Dependencies(self._survey.blueprint)

    def _load(self, sheet: Sheet) -> None:
        place = self._survey.places[sheet.key]
        for site, cell in self._survey.fixed_sites(sheet):
            if cell.role != "input" and cell.content != "":
                self._put(self._survey.position(site), self._sound_content(site))
        for column, cell in self._survey.body_columns(sheet):
            if cell.role == "input":
                continue
            if sheet.across or sheet.part == "input":
                for site in (Site(sheet.key, BODY, column, n) for n, line in enumerate(place.body, 1) if line):
                    self._put(self._survey.position(site), self._sound_content(site))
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

    def _sound_content(self, site: Site) -> Value | Written:
        cell, position = self._survey.cell(site), self._survey.position(site)
        if cell.role == "formula":
            return Written(self._placement.formula(site.sheet, str(cell.content), site.number, with_names=False))
        if cell.role == "index" and self._survey.blueprint.sheets[site.sheet].part == "input":
            return self._survey.pages[site.sheet].values[position[2]].get(position[1])
        if cell.role == "input":
            return self._typed.get(position)
        return float(site.number) if cell.role == "index" else cell.content

    def _put(self, position: Position, content: Value | Written) -> None:
        if isinstance(content, Written | CellError):
            self._engine.put_formulas(*position, [content.text if isinstance(content, Written) else f"={content}"])
        else:
            self._engine.put_values(*position, [content])

    def value(self, position: Position) -> Value:
        return self._engine.get(*position)[0]

    def values(self, title: str, row: int, column: int, count: int) -> list[Value]:
        return self._engine.get(title, row, column, count)

    def read(self) -> Reading:
        return read_site(self._engine, self._placement)

    def body_values(self, key: str) -> dict[Position, Value]:
        place = self._survey.places.get(key)
        cells = (
            ((place.title, *place.at(line, at)) for at in place.columns.values() for line in place.body if line)
            if place
            else ()
        )
        return {position: self.value(position) for position in cells}

    def freeze(self, values: dict[Position, Value]) -> None:
        """Put values in place of formulas for good, so that trials no longer pay for them."""
        for position, value in values.items():
            self._put(position, value)

    def is_summed(self, position: Position) -> bool:
        site = self._survey.site_at(position)
        return site is not None and site[:3] in self.dependencies.in_sum_products

    def origins(self, fault: Fault) -> set[Node]:
        """The first of the blueprint's cells that a fault touches."""
        nodes = {user for _, name in fault.names for user in self.dependencies.users_of(name)}
        for position in fault.cells:
            if site := self._survey.site_at(position):
                nodes.add(site[:3])
            elif key := self._survey.keys.get(position[0]):  # slipped in among ours: any range there may take it in
                cells = self._survey.blueprint.sheets[key].cells
                nodes |= {(key, line, column) for line in cells for column in cells[line]}
        return nodes

    def _users(self, names: Iterable[str]) -> Iterator[Site]:
        for sheet, line, column in {user for name in names for user in self.dependencies.users_of(name)}:
            place = self._survey.places.get(sheet)
            if place and column in place.columns:
                if line == BODY:
                    yield from (Site(sheet, line, column, n) for n, at in enumerate(place.body, 1) if at)
                elif line in place.lines:
                    yield Site(sheet, line, column)

    @contextmanager
    def trying(self, faults: Sequence[Fault]) -> Iterator[None]:
        """Within it, values are those of the workbook with these faults. Afterwards they are out of date."""
        names = {key: definition for fault in faults for key, definition in fault.names.items()}
        standing = self._placement.redefined
        self._placement.redefined = standing | names
        cells = {
            self._survey.position(site): self._sound_content(site) for site in self._users(name for _, name in names)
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
                site = self._survey.site_at(position)
                self._put(
                    position,
                    self._sound_content(site) if site and site.sheet != PROVENANCE else self._typed.get(position),
                )
