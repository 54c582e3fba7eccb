"""Compares a workbook's defined names with what they should stand for."""

from collections.abc import Callable, Iterator, Mapping

from ...formats.xlsx.addresses import parse_area
from ...formats.xlsx.references import error_in, links_out
from ..books.shapes import shape_of
from .findings import Fault, Finding, NameKey
from .formulas import formula_difference
from .meaning import Meanings


def changed_names(
    expected: Mapping[NameKey, str],
    found: Mapping[NameKey, str],
    meanings: Meanings,
    spelled: Callable[[str], str] = str,
) -> Iterator[Finding]:
    """One finding for each name that was deleted, re-pointed or shadowed. `spelled` gives a name's letter case."""
    shadows = {key: expected["", key[1]] for key in found if key not in expected and ("", key[1]) in expected}
    for key, definition in {**expected, **shadows}.items():
        now = found.get(key, "")
        if now != definition and (change := _what_happened(definition, now, key[0], meanings)):
            code, happened = change
            if key in shadows:
                code, happened = "name-changed", f"is shadowed by another of that name on {key[0]}"
            name = spelled(key[1])
            area, fault = parse_area(definition, ""), Fault(names={key: now})
            yield Finding(
                code, area, f"The name {name} {happened}", name, "", definition, now or "nothing", fault=fault
            )


def _what_happened(expected: str, found: str, sheet: str, meanings: Meanings) -> tuple[str, str] | None:
    """The finding's code and its words; None if the name means what it did."""
    if not found:
        return "name-changed", "was deleted"
    if (error := error_in(found)) and not error_in(expected):
        return "name-changed", f"points at {error}"
    code, differs = formula_difference(f"={expected}", f"={found}", (sheet, 0, 0), meanings)
    if code == "range-shortened":
        return code, "no longer covers every row"
    if code == "broken-formula" and links_out(found):
        return code, differs.removeprefix("it ") or "links to another file"
    if code:
        return "name-changed", "points elsewhere"
    if is_fixed(expected) and not is_fixed(found):
        return "name-changed", "has lost its dollar signs, and moves with the cell that uses it"
    return None


def is_fixed(definition: str) -> bool:
    return all(span.is_fixed for link in shape_of(definition, ("", 1, 1), {}).links for span in link.spans)
