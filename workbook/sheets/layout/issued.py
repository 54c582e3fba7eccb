"""The inputs as issued, at the foot of Checks, each beside what its cell holds now."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from openpyxl.utils.datetime import to_excel

from ...formats.kinds import Kind
from ...inventory.aliases import aliases
from ...inventory.records import Address, marks_in
from ...model.names import defined_name, marks_column
from ..blueprint import BlueprintCell, Sheet, Target, formula, named, text
from ..contents import in_unit, typed_value
from ..file_format import CHANGED, CHECKS, INPUT_FAULT, NAME, NOTES, PRIVATE, VALUE
from ..handy_units import HANDY_UNITS
from ..private_values import is_private, private_values
from .checks import INPUT_NOTE, add_step, titled
from .drawing import Drawing, as_built_heading, heading
from .inputs import INPUT_SHEETS, LiveInput
from .summary import issued_line

_NOW, _ISSUED = "detail", "words"  # the columns
_GONE = "(gone)"
_LONGEST_COUNT = 170  # characters of the names that one formula counts


def draw_issued(drawing: Drawing, live_inputs: Sequence[LiveInput], headlines: Mapping[str, BlueprintCell]) -> None:
    sheet, inventory = drawing.sheets[CHECKS], drawing.evaluation.inventory
    titled(sheet, "issued header", "Input, as issued", "Unit", "Now", "Issued", "Line", "Row of its table", "")
    listing = _Listing(drawing, sheet)
    for address, _ in inventory.values():
        if not is_private(address):
            listing.add_input(address)
    for number, (names, count) in enumerate(listing.counts(live_inputs), 1):
        listing.add(f"Cells that are filled in, part {number}", count, now=f"COUNTA({names})")
    private = list(private_values(inventory))
    heading(sheet, "Prices and remarks, as issued. To keep them to yourself, clear them here too")
    for number, (what, _) in enumerate(private, 1):
        if isinstance(what, Address) and what.name != NOTES:
            listing.add_input(what, f"{PRIVATE}{number}")
    now, issued = (Target(CHECKS, column, f"issued 1..{sheet.lines[-1]}") for column in (_NOW, _ISSUED))
    for number, (what, value) in enumerate(private, 1):
        if not isinstance(what, Address) or what.name == NOTES:
            listing.add(str(what), value, key=f"{PRIVATE}{number}")
    _draw_what_is_not_compared(drawing, sheet, listing, headlines)
    differing = f'IFERROR(SUMPRODUCT(({now}<>"")*({now}<>{issued})),1)'
    others = f'{named(INPUT_FAULT)}+({named(INPUT_NOTE)}<>"")'
    add_step(drawing, sheet, CHANGED, "Above 0 if an input is not as issued", f"{differing}+{others}")


def _draw_what_is_not_compared(
    drawing: Drawing, sheet: Sheet, listing: "_Listing", headlines: Mapping[str, BlueprintCell]
) -> None:
    inventory = drawing.evaluation.inventory
    if ranges := {address: ends for address, ends in sorted(inventory.ranges.items()) if not is_private(address)}:
        as_built_heading(sheet, "Ranges, as built")
    for address, ends in ranges.items():
        for end, value in ends._asdict().items():
            listing.add(f"{address}, {end}", value, kind=address.field.kind)
    as_built_heading(sheet, "Names that suppliers see")
    for (table, name), alias in aliases(inventory).items():
        listing.add(f"{table}.{name}", alias)
    heading(sheet, "Figures, as issued")
    for name, cell in headlines.items():
        line = issued_line(name).line
        sheet.add(line, label=text(drawing.model[f"site.{name}"].label), words=cell, key=text(line, "key"))


class _Listing:
    def __init__(self, drawing: Drawing, sheet: Sheet) -> None:
        self._drawing, self._sheet, self._count = drawing, sheet, 0
        self._rows = {(section, name): row for section, name, row in drawing.evaluation.inventory.rows()}
        self._positions: dict[tuple[str, str], Target] = {}  # the cell that finds each row in its table
        self._filled: dict[str, int] = {}  # by defined name

    def add(self, label: str, issued: object, *, now: str = "", kind: Kind = Kind.TEXT, key: str = "") -> str:
        """Gives the line's key."""
        self._count += 1
        line = key or f"issued {self._count}"
        if isinstance(issued, date):
            issued = to_excel(issued)
        if isinstance(issued, float | int):
            cell = BlueprintCell("number", float(issued), "issued" if kind is Kind.TEXT else f"issued:{kind.name}")
        else:
            cell = text(str(issued), "issued")
        cells = {"label": text(label), _ISSUED: cell, "key": text(line, "key")}
        if kind.numeric:
            cells["result"] = self._drawing.unit_as_built(kind)._replace(style="key")
        if now:
            cells[_NOW] = formula(now, cell.style)
        self._sheet.add(line, **cells)
        return line

    def add_input(self, address: Address, key: str = "") -> None:
        section, row, name = address
        if name == NAME:
            self._add_row(section, row)
            return
        if name == "jobs":
            self._add_marks(address)
            if section == "overlaps":
                return
        column, value = defined_name(section, name), typed_value(self._rows[section, row], name)
        handy = HANDY_UNITS.get(f"{section}.{name}")
        if handy:
            column, value = f"{column}_{handy.unit.lower()}", in_unit(value, handy.factor)
        self._filled[column] = self._filled.get(column, 0) + 1
        now = self._in_row(column, section, row) if row else named(column)
        line = self.add(str(address), value, now=f'IF({now}="","{_GONE}",{now})', kind=address.field.kind, key=key)
        if handy:
            self._sheet.cells[line]["result"] = text(handy.unit, "key")

    def _add_row(self, table: str, name: str) -> None:
        """A row is found by its name, so that a sort changes nothing. Its other lines read that position."""
        names = defined_name(table, NAME)
        self._filled[names] = self._filled.get(names, 0) + 1
        line = self.add(f"{table}.{name}", name)
        position = self._positions[table, name] = Target(CHECKS, VALUE, line)
        pattern = str(Target(CHECKS, _ISSUED, line))
        if re.search("[~*?]", name):  # MATCH takes these for wildcards
            for sign in "~*?":
                pattern = f'SUBSTITUTE({pattern},"{sign}","~{sign}")'
        found = f'IF({position}=1,"{_GONE}",{self._in_row(names, table, name)})'
        self._sheet.cells[line][VALUE] = formula(f"IFERROR(MATCH({pattern},{named(names)},0),1)", "key")
        self._sheet.cells[line][_NOW] = formula(found, "issued")

    def _in_row(self, column: str, table: str, row: str) -> str:
        return f"INDEX({named(column)},{'1,' if table == 'recovery' else ''}{self._positions[table, row]})"

    def _add_marks(self, address: Address) -> None:
        number = self._drawing.evaluation.key_at(address).row
        column = marks_column(address.section, number)
        for job, mark in marks_in(self._rows[address[:2]]["jobs"].value).items():
            self._filled[column] = self._filled.get(column, 0) + 1
            now = self._in_row(column, "jobs", job)
            self.add(f"{address}.{job}", mark, now=f'IF({now}="","{_GONE}",{now})')

    def counts(self, live_inputs: Sequence[LiveInput]) -> Iterator[tuple[str, float]]:
        """Some inputs' names, and how many of their cells are filled as issued. A value that is added shows here."""
        inventory, converted = self._drawing.evaluation.inventory, {each.converted for each in live_inputs}
        for address, _ in inventory.values():
            if is_private(address) and address.name != NOTES:
                self._filled[defined_name(address.section, address.name)] = 1
        names, count = list[str](), 0
        for each in live_inputs:
            if each.name in converted or each.name.endswith(NOTES):
                continue
            if len(",".join([*names, each.name])) > _LONGEST_COUNT:
                yield ",".join(map(named, names)), count
                names, count = [], 0
            names.append(each.name)
            count += self._filled.get(each.name, 0)
            if each.section in INPUT_SHEETS:  # its heading, and with the names the end marker
                count += 2 if each.name == defined_name(each.section, NAME) else 1
        yield ",".join(map(named, names)), count
