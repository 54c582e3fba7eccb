"""The names by which suppliers know a plan's rows."""

import re
from collections import defaultdict

from .records import Inventory, Row, row_name

_NOUNS = {"jobs": "Job", "data": "Data", "overlaps": "Overlap", "recovery": "Scenario"}
_DATA_NOUNS = {"dataset": "Dataset", "prepared": "Prepared data"}


def aliases(inventory: Inventory) -> dict[tuple[str, str], str]:
    """Each row's name for suppliers, by its table and its own name: a class and a number, such as `Training 2`.

    Rows of one class are numbered in the order of their names, so the order of rows changes nothing.
    """
    found = {}
    for table in _NOUNS:
        by_noun = defaultdict(list)
        for row in inventory.tables[table]:
            by_noun[_noun(table, row)].append(row_name(row))
        taken = inventory.names(table)
        for noun, names in by_noun.items():
            found |= {(table, name): alias for name, alias in numbered(names, noun, taken).items()}
    return found


def numbered(names: list[str], noun: str, taken: list[str]) -> dict[str, str]:
    """The noun and a number for each name. None of them can be mistaken for a name that is `taken`."""
    while any(re.fullmatch(rf"{noun}[ _]\d+", name, re.IGNORECASE) for name in taken):
        noun = f"Other {noun.lower()}"
    digits = len(str(len(names)))
    return {name: f"{noun} {number:0{digits}}" for number, name in enumerate(sorted(names), 1)}


def _noun(table: str, row: Row) -> str:
    if table == "jobs" and "class" in row and row["class"].value != "other":
        return str(row["class"].value).capitalize()
    if table == "data" and "kind" in row:
        return _DATA_NOUNS.get(str(row["kind"].value), _NOUNS[table])
    return _NOUNS[table]
