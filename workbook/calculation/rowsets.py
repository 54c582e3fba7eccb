"""Sets of row numbers, as the bits of an integer: thousands of jobs are then traced as quickly as three."""

from collections.abc import Iterable

RowSet = int


def rows_where(flags: Iterable[object], first: int) -> RowSet:
    """The rows whose flag is true; the first flag is that of row `first`."""
    return int("0" + "".join(["1" if flag else "0" for flag in flags])[::-1], 2) << first


def row_numbers(rows: RowSet) -> list[int]:
    return [number for number, bit in enumerate(reversed(bin(rows))) if bit == "1"]


def only(row: int) -> RowSet:
    return 1 << row


def has(rows: RowSet, row: int) -> bool:
    return bool(rows >> row & 1)
