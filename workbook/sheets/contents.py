"""What goes in each cell of a workbook as it is built."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..formats.cells import CellConstant
from ..inventory.records import Inventory, Provenance, Row, marks_in, row_name
from ..model.versions import current_model
from .blueprint import BlueprintCell, Sheet
from .file_format import BODY, PROVENANCE, PROVENANCE_KEYS
from .placement import Placement


class Strip(NamedTuple):
    """Cells of one kind, from a row downwards."""

    row: int
    column: int
    cell: BlueprintCell
    items: Sequence[CellConstant]


def strips(placement: Placement, sheet: Sheet, inventory: Inventory, *, with_names: bool) -> Iterator[Strip]:
    place = placement.places[sheet.key]
    provenance = _provenance_columns(inventory) if sheet.table == PROVENANCE else {}
    for line, cells in sheet.cells.items():
        for key, cell in cells.items():
            column, template = place.columns[key], str(cell.content)
            items: Sequence[CellConstant]
            if line != BODY:
                content: CellConstant = cell.content
                if cell.role == "formula":
                    content = placement.formula(sheet.key, template, with_names=with_names)
                elif cell.role == "input":
                    row = inventory.singles[current_model()[cell.quantity].section]
                    content = in_unit(typed_value(row, template), cell.factor)
                yield Strip(*place.at(place.lines[line], column), cell, [content])
                continue
            if cell.role == "formula":
                items = placement.column(sheet.key, template, with_names=with_names)
            elif cell.role == "index":
                items = range(1, sheet.size + 1)
            else:
                stated = provenance[key] if provenance else _input_column(inventory, sheet.table, cell)
                items = [*stated, *[None] * (sheet.size - len(stated))]
            if sheet.across:
                yield from (Strip(column, number, cell, [item]) for number, item in zip(place.body, items, strict=True))
            else:
                yield Strip(place.body[0], column, cell, items)


def typed_value(row: Row, field: str) -> CellConstant:
    if field not in row:
        return None
    value = row[field].value
    return "marked" if isinstance(value, tuple) else value


def in_unit(value: CellConstant, factor: float) -> CellConstant:
    return float(f"{value / factor:.15g}") if factor != 1 and isinstance(value, float) else value


def marks_of(cell: BlueprintCell) -> tuple[str, int] | None:
    """The table and number of the overlap or scenario whose jobs an input column marks."""
    table, colon, number = str(cell.content).partition(":")
    return (table, int(number)) if colon and cell.role == "input" else None


def _input_column(inventory: Inventory, table: str, cell: BlueprintCell) -> list[CellConstant]:
    marks = marks_of(cell)
    if marks is None:
        return [in_unit(typed_value(row, str(cell.content)), cell.factor) for row in inventory.tables[table]]
    owners, number = inventory.tables[marks[0]], marks[1]
    listed = owners[number - 1].get("jobs") if number <= len(owners) else None
    by_name = marks_in(listed and listed.value)
    return [by_name.get(row_name(job)) for job in inventory.tables[table]]


def _provenance_columns(inventory: Inventory) -> dict[str, Sequence[CellConstant]]:
    rows = [(*address, *provenance) for address, provenance in inventory.provenances()]
    keys = (*PROVENANCE_KEYS, *Provenance._fields)
    return {key: [row[n] or None for row in rows] for n, key in enumerate(keys)}
