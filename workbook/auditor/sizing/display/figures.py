"""The cells that a reader relies on, what each truly holds, and whether a text says the same."""

import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal

from ....formats.cells import Unreadable
from ....formats.kinds import Kind
from ....formats.numbers import number
from ....formats.quantities import parse_quantity
from ....formats.xlsx.addresses import Area
from ....formats.xlsx.engine import Value
from ....sheets.blueprint import Sheet
from ....sheets.file_format import BASIS, LABEL, RESULT, STATUS, UNIT, VALUE, kind_in, shows_unit
from ...align.by_key.workbook_map import CellKey, WorkbookMap
from ...compare.findings import Finding, Position, and_more, around
from ...compare.values import spelled
from ...compare.words import same_words, words_of
from ..hidden_data import that_count

_NUMBER = re.compile(r"(.*?)((?:\d+(?:,\d{3})*(?:\.\d+)?|\.\d+)(?:E[-+]?\d+)?)(.*)", re.DOTALL)
_HEDGES = re.compile(r"\b(about|approx|approximately|est|ca)\b|[~≈+]", re.IGNORECASE)
_MULTIPLES = {"k": 1e3, "K": 1e3, "thousand": 1e3, "M": 1e6, "million": 1e6, "%": 0.01}
_OF_MONEY = {"": 1, "k": 1e3, "thousand": 1e3, "m": 1e6, "mm": 1e6, "mn": 1e6, "million": 1e6}
_OF_MONEY |= {"b": 1e9, "bn": 1e9, "billion": 1e9}
_CURRENCY_SIGNS = {"$": r"[A-Z]{2}D|MXN", "€": "EUR", "£": "GBP", "¥": "JPY|CNY", "₹": "INR", "₩": "KRW"}


class Figures:
    def __init__(self, book_map: WorkbookMap, calculated: Callable[[Position], Value], others: list[Finding]) -> None:
        """`calculated` gives a cell's value without drift. Cells that `others` report are not reported again."""
        self.book_map, self.calculated = book_map, calculated
        self.reported = {position for finding in others for position in finding.fault.cells}

    def value(self, position: Position) -> Value:
        """What the cell holds. A formula may have been saved without its value."""
        stored = self.book_map.stored(position)
        is_formula = position[1] in self.book_map.pages[self.book_map.keys[position[0]]].formulas[position[2]]
        return self.calculated(position) if stored is None and is_formula else stored

    def matters(self, position: Position) -> bool:
        """Whether it is a figure, a check or a stated input, or says what one is."""
        if (cell_key := self.book_map.key_at(position)) is None or self.value(position) in (None, ""):
            return False
        sheet = self.book_map.blueprint.sheets[cell_key.sheet]
        describes = cell_key.line in (LABEL, UNIT) or cell_key.column in (LABEL, VALUE, RESULT, UNIT, STATUS, BASIS)
        if describes and self.book_map.cell(cell_key).role != "input":
            return not self.book_map.is_prose(cell_key)
        return bool(that_count(sheet, self.book_map, [position[1:]]))

    def within(self, area: Area) -> Iterator[Position]:
        """The cells there that matter."""
        page = self.book_map.pages[self.book_map.keys[area.sheet]]
        for column in sorted(at for at in {*page.values, *page.formulas} if area.left <= at <= area.right):
            rows = sorted(page.values[column].keys() | page.formulas[column].keys())
            yield from filter(
                self.matters, ((area.sheet, row, column) for row in rows if area.top <= row <= area.bottom)
            )

    def kind(self, position: Position) -> Kind | None:
        cell_key = self.book_map.key_at(position)
        return Kind.__members__.get(kind_in(self.book_map.cell(cell_key).style)) if cell_key else None

    def unit(self, position: Position) -> str:
        """As the sheet gives it, beside the cell or above it."""
        cell_key = self.book_map.key_at(position)
        if cell_key is None or type(self.value(position)) is not float:
            return ""
        sheet, place = self.book_map.blueprint.sheets[cell_key.sheet], self.book_map.places[cell_key.sheet]
        line, column = place.at(*position[1:])
        if sheet.table:
            line = place.lines.get(UNIT, 0)
        else:
            line, column = place.lines.get(_line_with_unit(sheet, cell_key), line), place.columns.get(UNIT, 0)
        return spelled(self.value((place.title, *place.at(line, column))))

    def true_text(self, position: Position) -> str:
        value, unit = self.value(position), self.unit(position)
        if type(value) is not float:
            return spelled(value)
        if self.kind(position) is Kind.FRACTION:
            return f"{number(value * 100, 6)}%"
        return f"{number(value, 6)} {unit}".strip()

    def words(self, position: Position) -> str:
        cell_key = self.book_map.key_at(position)
        return self.book_map.words(cell_key) if cell_key else Area.cell(*position).address()

    def is_said_by(self, position: Position, shown: str, value: Value = None) -> bool:
        """Whether a reader would take the text for the cell's value, or for `value` if that is given.

        It may be rounded, and may have a unit if that is right.
        """
        value = self.value(position) if value is None else value
        if type(value) is not float:
            return same_words(shown, spelled(value))
        if not (found := _NUMBER.fullmatch(shown)):
            return abs(value) < 1 and shown.strip() in ("-", "–")  # as accountants write 0
        before, digits, after = found.groups()
        negative = bool(re.search("[-−]", before)) or after.endswith("-") or ("(" in before and ")" in after)
        scale = self._scale(position, _HEDGES.sub("", f"{before} {after}").strip(" ()-−.*"))
        if scale is None:
            return False
        said = Decimal(digits.replace(",", ""))
        error = abs(float(-said if negative else said) * scale - value)
        return error <= _last_digit(said) / 2 * scale + 1e-9 * abs(value)

    def _scale(self, position: Position, mark: str) -> float | None:
        """How many of the cell's own units the mark beside a number stands for; None if it is no such unit."""
        unit, kind = self.unit(position), self.kind(position)
        if not words_of(mark):
            return 1
        if kind and kind.money and (multiple := _of_money(mark, unit)):
            return multiple
        if mark in _MULTIPLES:
            return _MULTIPLES[mark] if mark != "%" or kind in (Kind.FRACTION, Kind.RATIO) else None
        counts_these = kind is Kind.COUNT and words_of(mark).removesuffix("s") in words_of(self.words(position))
        if counts_these or (mark, unit) == ("x", "×") or same_words(mark, unit):
            return 1
        try:
            return parse_quantity(f"1 {mark}", kind) if kind and kind.unit == unit else None
        except Unreadable:
            return None

    def finding(self, positions: Iterable[Position], what: str, shown: str, area: Area | None = None) -> Finding:
        """`shown` is what the reader sees in place of the first number among these cells, or else of the first cell."""
        cells = list(positions)
        first = self.first(cells)
        cell_key = self.book_map.key_at(first)
        return Finding(
            "display-changed",
            area or around(cells),
            f"{self.words(first)}{and_more(cells, 'cell')}: {what}",
            self.book_map.name(cell_key) if cell_key else "",
            self.book_map.subject(cell_key) if cell_key else "",
            expected=self.true_text(first) or "nothing",
            found=shown or "nothing",
        )

    def first(self, cells: list[Position]) -> Position:
        return next((cell for cell in cells if type(self.value(cell)) is float), cells[0])


def _line_with_unit(sheet: Sheet, cell_key: CellKey) -> str:
    """A year's payment has words in place of a unit. It takes that of the first cost on its sheet."""
    if kind_in(sheet.cells[cell_key.line][cell_key.column].style) != Kind.COST.name:
        return cell_key.line
    costs = (
        line
        for line in (cell_key.line, *sheet.lines)
        if (unit := sheet.cells[line].get(UNIT)) and shows_unit(unit.style)
        if (value := sheet.cells[line].get(cell_key.column)) and kind_in(value.style) == Kind.COST.name
    )
    return next(costs, cell_key.line)


def _last_digit(said: Decimal) -> float:
    """What the last digit that counts is worth. After two digits, the zeros of a whole number may be rounding."""
    exponent = int(said.as_tuple().exponent)
    if exponent == 0:
        exponent = max(0, min(int(said.normalize().as_tuple().exponent), said.adjusted() - 1))
    return 10.0**exponent


def _of_money(mark: str, unit: str) -> float | None:
    """What a mark such as `$ m` or `kEUR` multiplies by. None if it names another currency, or says more."""
    currency = unit.split("/")[0]
    signs = [sign for sign, currencies in _CURRENCY_SIGNS.items() if re.match(currencies, currency)]
    for word in (unit, currency, *signs):
        mark = mark.replace(word, "")
    return _OF_MONEY.get(mark.strip().casefold())
