"""The names by which suppliers know a plan's rows."""

import re
from collections.abc import Collection, Mapping

from .records import Inventory, Row, row_name

_NOUNS = {"jobs": "Job", "data": "Data", "overlaps": "Overlap", "recovery": "Scenario"}
_DATA_NOUNS = {"dataset": "Dataset", "prepared": "Prepared data"}


def aliases(inventory: Inventory) -> dict[tuple[str, str], str]:
    """Each row's name for suppliers, by its table and its own name: a class and a number, such as `Training 2`.

    A table's rows are numbered in the order of their names, so the order of rows changes nothing.
    """
    found: dict[tuple[str, str], str] = {}
    for table in _NOUNS:
        nouns = {row_name(row): _noun(table, row) for row in inventory.tables[table]}
        found |= {(table, name): alias for name, alias in numbered(nouns).items()}
    return found


def numbered(nouns: Mapping[str, str]) -> dict[str, str]:
    """Its noun and a number for each name."""
    unused = {noun: _unused(noun, nouns) for noun in set(nouns.values())}
    digits = len(str(len(nouns)))
    return {name: f"{unused[nouns[name]]} {number:0{digits}}" for number, name in enumerate(sorted(nouns), 1)}


def _unused(noun: str, names: Collection[str]) -> str:
    """A noun with which no alias can be mistaken for another row's own name."""
    while any(re.fullmatch(rf"{noun}[ _]\d+", name, re.IGNORECASE) for name in names):
        noun = f"Other {noun.lower()}"
    return noun


def _noun(table: str, row: Row) -> str:
    if table == "jobs" and "class" in row and row["class"].value != "other":
        return str(row["class"].value).capitalize()
    if table == "data" and "kind" in row:
        return _DATA_NOUNS.get(str(row["kind"].value), _NOUNS[table])
    return _NOUNS[table]
