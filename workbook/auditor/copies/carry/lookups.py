"""Lookups over our sheets. They count rows and columns, so a new address alone may lead them to another cell."""

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from ....formats.formula import unparse
from ....formats.xlsx.addresses import LAST_ROW, Area, letters, quoted
from ...compare.findings import Position
from .calls import WrittenCall, as_call

if TYPE_CHECKING:
    from .formulas import Rewriting


class Lost(Exception):
    """A formula reads what the new workbook lacks."""


class _Index(NamedTuple):
    """Any lookup, as the INDEX that does the same. A row or a column that it searches for is a MATCH."""

    table: Area
    row: str
    column: str


class Lookups:
    def __init__(self, formula: "Rewriting") -> None:
        self._formula, self._to = formula, formula.to

    def rewritten(self, call: WrittenCall) -> str | None:
        """None if the call is no lookup over our sheets, or if it is not known which column it reads.

        The first of these that finds the right cell is taken: the lookup with new addresses; a search of the two
        columns that matter; and the cell itself.
        """
        if (index := self._as_index(call)) is None or not (column := self._count(index.column)):
            return None
        table, row, keys = index.table, self._count(index.row), self._keys(index.row)
        results = table._replace(left=table.left + column - 1, right=table.left + column - 1)
        if results.right > table.right or table.top + row - 1 > table.bottom:
            return None
        new_keys, new_results = keys and self._formula.moved(keys), self._formula.moved(results)
        if new_results and self._finds(index, keys, results, new_keys, new_results):
            with suppress(Lost):
                if self._formula.moved(table):
                    return self._formula.call(call)
            return self._narrowed(call, index, new_keys, new_results)
        if not row:
            raise Lost
        hit = _nth(results, row)
        if keys and self._is_exact(index.row) and (to := self._to.cell(hit)):
            new_keys = self._to.searched(keys, _nth(keys, row))
            new_results = new_keys and new_keys._replace(left=to[2], right=to[2])
            if new_results and self._finds(index, keys, results, new_keys, new_results):
                return self._narrowed(call, index, new_keys, new_results)
        return self._only_while([index.row, index.column], self._formula.cell(hit))

    def _as_index(self, call: WrittenCall) -> _Index | None:
        args = call.args
        match call.name, len(args):
            case "VLOOKUP" | "HLOOKUP", 3 | 4 if table := self._ours(args[1]):
                is_exact = len(args) == 4 and not (args[3] and self._formula.value(args[3]))
                down = call.name == "VLOOKUP"
                keys = table._replace(right=table.left) if down else table._replace(bottom=table.top)
                search = f"MATCH({args[0]},{_spelled(keys)},{0 if is_exact else 1})"
                return _Index(table, search, args[2]) if down else _Index(table, args[2], search)
            case "INDEX", 3 if table := self._ours(args[0]):
                return _Index(table, args[1], args[2])
            case "INDEX", 2 if table := self._ours(args[0]):
                return _along(table, args[1])
            case "XLOOKUP", 3 | 4 if table := self._ours(args[2]):
                return _along(table, f"MATCH({args[0]},{args[1]},0)")
            case "SUMIF", 3 if (table := self._ours(args[2])) and self._count(f"COUNTIF({args[0]},{args[1]})") == 1:
                search = f"MATCH({args[1]},{args[0]},0)"
                return _along(table, search) if self._count(search) else None
        return None

    def _ours(self, reference: str) -> Area | None:
        area = self._formula.area(reference)
        return area if area and self._formula.is_ours(area) else None

    def _count(self, text: str) -> int:
        """The row or column that it picks in the reviewed workbook; 0 if it picks none, or that is not known."""
        value = self._formula.value(text) if text else None
        return int(value) if type(value) is float and value >= 1 else 0

    def _keys(self, row: str) -> Area | None:
        """The column of ours that is searched for the row."""
        search = as_call(row, "MATCH")
        keys = self._ours(search.args[1]) if search and search.args[1:] else None
        return keys if keys and keys.left == keys.right else None

    def _is_exact(self, row: str) -> bool:
        search = as_call(row, "MATCH")
        return bool(search and search.args[2:] and not self._formula.value(search.args[2] or "0"))

    def _finds(self, index: _Index, keys: Area | None, results: Area, new_keys: Area | None, new: Area) -> bool:
        """Whether the lookup, over those new ranges, comes to the cell that it found before."""
        if keys and not new_keys:
            return False
        if not (row := self._count(index.row)):
            return True
        if keys and new_keys:
            found = self._to.cell(_nth(keys, row))
            if not (found and self._to.reads_alike(_nth(keys, row))):
                return False
            return self._to.cell(_nth(results, row)) == _nth(new, found[1] - new_keys.top + 1)
        # A row number that is worked out, as by a MATCH in another cell, follows the rows by itself.
        return not self._formula.is_typed(index.row) or self._to.cell(_nth(results, row)) == _nth(new, row)

    def _narrowed(self, call: WrittenCall, index: _Index, keys: Area | None, results: Area) -> str:
        """The lookup over only the columns that it needs."""
        text, search = self._formula.text, as_call(index.row, "MATCH")
        if not (keys and search):
            return self._only_while([index.column], f"INDEX({_spelled(results)},{text(index.row)})")
        key, rest = text(search.args[0]), [text(arg) for arg in call.args[3:]]
        is_beside = keys._replace(left=results.left, right=results.right) == results and keys.left <= results.left
        if call.name == "VLOOKUP" and is_beside:
            table = keys._replace(right=results.right)
            new = call.with_args(key, _spelled(table), str(table.right - table.left + 1), *rest)
        elif call.name == "XLOOKUP":
            new = call.with_args(key, _spelled(keys), _spelled(results), *rest)
        elif call.name == "SUMIF":
            new = call.with_args(_spelled(keys), key, _spelled(results))
        else:
            new = f"INDEX({_spelled(results)},{search.with_args(key, _spelled(keys), *map(text, search.args[2:]))})"
        return self._only_while([index.column], new)

    def _only_while(self, choices: list[str], text: str) -> str:
        """`text` has these choices of row or column built in. It gives #N/A once the formula asks for others."""
        for choice in choices:
            asked = search.args[0] if (search := as_call(choice, "MATCH")) else choice
            value = self._formula.value(asked)
            if not isinstance(value, float | str):
                raise Lost
            if asked != unparse(value):
                new = self._formula.text(asked)
                operand = new if self._formula.area(asked) else f"({new})"
                text = f"IF({operand}={unparse(value)},{text},NA())"
        return text


def _along(table: Area, choice: str) -> _Index | None:
    """A lookup in one column, or in one row."""
    if table.left == table.right:
        return _Index(table, choice, "1")
    return _Index(table, "1", choice) if table.top == table.bottom else None


def _nth(column: Area, row: int) -> Position:
    return column.sheet, column.top + row - 1, column.left


def _spelled(area: Area) -> str:
    if (area.top, area.bottom) == (1, LAST_ROW):
        return f"{quoted(area.sheet)}!${letters(area.left)}:${letters(area.right)}"
    return area.address("$")
