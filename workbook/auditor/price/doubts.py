"""Where spreadsheet programs may differ, although every function is a tested one."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache, partial

from ...formats.formula import Call, Ref
from ...formats.xlsx.addresses import Area, parse_area
from ...formats.xlsx.engine import CellError, Value
from ...formats.xlsx.references import error_in, links_out
from ...sheets.file_format import WITHHELD
from ..books.version import Version
from ..compare.findings import Content, Edit, Finding, NameKey, Position
from ..compare.names import is_fixed
from .tested_functions import SOLVERS, untested

_SEARCHES = frozenset({"countif", "countifs", "sumif", "sumifs", "match", "vlookup", "hlookup", "lookup", "xlookup"})
_NUMBER = re.compile(r"\s*[-+]?[\d.]+(e[-+]?\d+)?\s*%?\s*", re.IGNORECASE)

Doubts = dict[Position, str]  # cells whose value cannot be trusted, each with the reason


def spread(doubts: Mapping[Position, str], version: Version) -> Doubts:
    """These cells, and each one that rests on them."""
    by_reason: dict[str, list[Position]] = defaultdict(list)
    for at, reason in sorted(doubts.items()):
        by_reason[reason].append(at)
    found: Doubts = {}
    for reason, cells in by_reason.items():
        if fresh := [at for at in cells if at not in found]:
            words = f"it passes through {Area.cell(*fresh[0]).address()}: {reason}"
            found = dict.fromkeys(version.graph.reach(fresh), words) | found
    return found


def searches_after(errors: Collection[Position], version: Version) -> Doubts:
    """The engine's conditional sums, counts and lookups pass over an error value that other programs pass on.

    Its search for a rate may give an error where theirs does not.
    """
    rows: dict[tuple[str, int], list[int]] = defaultdict(list)
    for sheet, row, column in sorted(errors):
        rows[sheet, column].append(row)

    @cache
    def has_an_error(area: Area) -> bool:
        columns = (
            found for (sheet, at), found in rows.items() if sheet == area.sheet and area.left <= at <= area.right
        )
        return any(bisect_left(found, area.top) < bisect_right(found, area.bottom) for found in columns)

    shapes = ((at, version.shape(at)) for at in (version.graph.downstream(errors) if errors else ()))
    searches = (
        at
        for at, shape in shapes
        if shape
        and shape.words & _SEARCHES
        and any(has_an_error(link.at(at)) for link in version.names.inlined(shape, at).links)
    )
    unsolved = (
        at for at in errors if (shape := version.shape(at)) and any(name.lower() in shape.words for name in SOLVERS)
    )
    doubts = dict.fromkeys(unsolved, "spreadsheet programs differ on when the search for a rate fails")
    return doubts | dict.fromkeys(searches, "spreadsheet programs differ on what it makes of an error value")


def despite_errors(results: Mapping[str, Value], checks: Collection[str]) -> set[str]:
    """The outputs that are the same however a program searches among errors."""
    certain = {name for name, value in results.items() if isinstance(value, CellError) or value == WITHHELD}
    if WITHHELD in results.values():  # the input checks of a sizing workbook then settle its other checks
        certain.update(checks)
    return certain


def products_of_resized_names(edit: Edit, users: Iterable[Position], version: Version) -> Doubts:
    """Arithmetic over ranges of unequal size gives an error in some programs, and a number in others."""
    found = edit.item.fault.names if isinstance(edit.item, Finding) else {}
    if all(len(_sizes(definition, edit.earlier.names[key])) < 2 for key, definition in found.items()):
        return {}
    products = (at for at in users if (shape := version.shape(at)) and "sumproduct" in shape.words)
    return dict.fromkeys(products, "its ranges now differ in size")


def _sizes(*definitions: str) -> set[tuple[int, int]]:
    areas = (parse_area(definition, "") for definition in definitions)
    return {(area.bottom - area.top, area.right - area.left) for area in areas if area}


def objection_to_names(found: Mapping[NameKey, str], version: Version) -> str:
    """Why our own formulas cannot be trusted with these definitions; empty if they can."""
    for (_, name), definition in found.items():
        area, own = parse_area(definition, ""), parse_area(version.names.definitions.get(("", name), ""), "")
        if links_out(definition):
            return "it reads another file"
        if area is None and definition and not (error_in(definition) or _NUMBER.fullmatch(definition)):
            return "the name now stands for a formula"
        if area and own and own.is_cell and not area.is_cell:
            return "a name for one value now stands for a range"
        if area and untested(Call("SUMPRODUCT", (Ref(definition),)), partial(parse_area, sheet="")):
            return "the name now stands for too large a range"
        if area and not is_fixed(definition):
            return "the name now moves with the cell that uses it"
    return ""


def objection_to_texts(cells: Mapping[Position, Content], version: Version) -> str:
    """Why a total of these cells cannot be trusted; empty if it can."""
    for at, content in cells.items():
        is_number_as_text = isinstance(content, str) and _NUMBER.fullmatch(content)
        if is_number_as_text and any("sumproduct" in shape.words for _, shape in version.graph.readers(at)):
            return "spreadsheet programs differ on whether a total counts a number stored as text"
    return ""
