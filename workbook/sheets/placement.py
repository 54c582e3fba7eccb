"""Where a blueprint's cells are, as built or as found after edits, and its formulas with those addresses."""

import re
from dataclasses import dataclass
from functools import cache

from ..formats.xlsx.addresses import GONE, Area
from .blueprint import PLACEHOLDER, Blueprint, Sheet, Target
from .file_format import ABOVE, BANNER_ROWS, BELOW, BODY, END, HEADING, OWN, WATCHED_BELOW, WHOLE


@dataclass
class Place:
    """The row or column number of each of a sheet's keys. What has been deleted is absent, or 0 in the body."""

    title: str
    across: bool
    lines: dict[str, int]
    columns: dict[str, int]
    body: list[int]

    def at(self, line: int, column: int) -> tuple[int, int]:
        """Row and column on the sheet. It is its own inverse."""
        return (column, line) if self.across else (line, column)

    def area(self, first: int, last: int, left: int, right: int) -> Area:
        return Area(self.title, *self.at(first, left), *self.at(last, right))


def as_built(sheet: Sheet) -> Place:
    next_line, first_column = (1, BANNER_ROWS + 1) if sheet.across else (BANNER_ROWS + 1, 1)
    lines, body = {}, []
    for line in sheet.lines:
        if line == BODY:
            body = list(range(next_line, next_line + sheet.size))
        else:
            lines[line] = next_line
        next_line += sheet.size if line == BODY else 1
    return Place(sheet.title, sheet.across, lines, {key: n for n, key in enumerate(sheet.columns, first_column)}, body)


class Placement:
    def __init__(self, blueprint: Blueprint, places: dict[str, Place] | None = None) -> None:
        self.blueprint = blueprint
        self.places = {key: as_built(sheet) for key, sheet in blueprint.sheets.items()} if places is None else places
        self._reference = cache(self._spell_reference)

    def area(self, target: Target, number: int = 0) -> Area | None:
        """The target's cells, seen from the body line of that number; None if they are gone."""
        place = self.places.get(target.sheet)
        if place is None:
            return None
        left, _, right = target.column.replace("#", str(number)).partition("..")
        columns = place.columns.get(left), place.columns.get(right or left)
        first, last = self._lines(place, target.line.replace("#", str(number)), number)
        if not (first and last and columns[0] and columns[1]):
            return None
        return place.area(min(first, last), max(first, last), columns[0], columns[1])

    @staticmethod
    def _lines(place: Place, line: str, number: int) -> tuple[int | None, int | None]:
        if line == WHOLE:
            present = [found for found in place.body if found]
            return min(present, default=None), max(present, default=None)
        if line == BELOW:
            end = place.lines.get(END)
            return (end + 1, end + WATCHED_BELOW) if end else (None, None)
        if line in (OWN, ABOVE) or line.isdigit():
            index = int({OWN: number, ABOVE: number - 1}.get(line, line)) - 1
            found = place.body[index] if index >= 0 else place.lines.get(HEADING)
            return found, found
        first, _, last = line.partition("..")
        if first.isdigit():
            return place.body[int(first) - 1], place.body[int(last) - 1]
        return place.lines.get(first), place.lines.get(last or first)

    def formula(self, sheet: str, template: str, number: int = 0, *, with_names: bool = True) -> str:
        """A template as one cell's formula. The engine takes addresses in place of defined names."""
        return "=" + PLACEHOLDER.sub(lambda found: self._reference(sheet, found[1], number, with_names), template)

    def column(self, sheet: str, template: str, *, with_names: bool = True) -> list[str]:
        """A template as the formula of each body line."""
        place = self.places[sheet]
        numbers = range(1, len(place.body) + 1)
        if place.across or "#" in template or f"|{ABOVE}}}" in template or not all(place.body):
            return [self.formula(sheet, template, number, with_names=with_names) for number in numbers]
        # Thousands of rows differ only in their row numbers, so resolve the rest once.
        bodies = [place.body]

        def slot(found: re.Match[str]) -> str:
            other, _, rest = found[1].partition("|")
            reference = self._reference(sheet, found[1], 1, with_names).replace("{", "{{").replace("}", "}}")
            if not rest.endswith(f"|{OWN}") or reference == GONE:
                return reference
            if (body := self.places[other].body) not in bodies:
                bodies.append(body)
            return f"{reference.rstrip('0123456789')}{{{bodies.index(body)}}}"

        pattern = "=" + PLACEHOLDER.sub(slot, template)
        if not all(map(all, bodies)):
            return [self.formula(sheet, template, number, with_names=with_names) for number in numbers]
        if bodies[1:]:
            return list(map(pattern.format, *bodies))
        pieces = pattern.format("\0").split("\0")  # several times quicker
        return [str(row).join(pieces) for row in place.body]

    def _spell_reference(self, sheet: str, placeholder: str, number: int, with_names: bool) -> str:
        if placeholder.startswith("@"):
            name = placeholder[1:].replace("#", str(number))
            if with_names:
                return name
            target = self.blueprint.names[name]
        else:
            target = Target(*placeholder.split("|"))
        area = self.area(target, number)
        if area is None:
            return GONE
        fixed = "" if target.line in (OWN, ABOVE) else "$"
        return area.local(fixed) if target.sheet == sheet else area.address(fixed)
