"""How a formula differs from the one that should stand in its cell."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ...formats.formula import Call, FormulaError, Node, Ref, map_refs, unparse
from ...formats.xlsx.addresses import GONE, Area
from ...formats.xlsx.references import error_in, links_out
from ..books.shapes import shape_of
from .findings import Position
from .meaning import UNCHANGED, Meanings, read_formula

READS_ITSELF = "it reads its own cell"
HAPPENED = {
    "pasted-value": "a value was pasted over the formula",
    "formula-cleared": "the formula was cleared",
    "formula-changed": "the formula was changed",
    "range-shortened": "the formula leaves cells out",
    "broken-formula": "the formula is broken",
    "label-changed": "a label, unit, heading or status says something else",
    "wording-changed": "its explanation was changed",
}
_MOST_PARTS = 3  # with more, it is another formula
# Programs spell a lost reference in several ways: #REF!, Data!#REF!, #REF!A1 and #REF!:#REF!.
_LOST = r"(?:(?:'(?:[^']|'')+'|[\w.]+)!)?\$?#REF!(?:#REF!|[$A-Z\d]+(?::[$A-Z\d]+)?)?"


class FormulaDifference(NamedTuple):
    code: str = ""  # of the finding; empty if the formulas mean the same
    differs: str = ""  # the part that does, in words


def formula_difference(
    expected: str, found: str, at: Position, meanings: Meanings, called: Callable[[str], str] = str
) -> FormulaDifference:
    """`called` gives what a message calls a reference."""
    if (error := error_in(found)) and not error_in(expected):
        return FormulaDifference("broken-formula", f"it holds {error}")
    links_anew = bool(_files(found) - _files(expected))
    expected, found = _with_plain_losses(expected), _with_plain_losses(found)
    try:
        built, edited = read_formula(expected), read_formula(found)
        parts = meanings.differences(built, edited, at[0])
        if not parts:
            return FormulaDifference()
        if links_anew:
            return FormulaDifference("broken-formula", "it links to another file")
        if lost := _missing_sheets(found, at, meanings) - _missing_sheets(expected, at, meanings):
            return FormulaDifference("broken-formula", f"it reads the sheet {min(lost)}, which is not there")
        if meanings.reads_itself(edited, Area.cell(*at)):
            return FormulaDifference("broken-formula", READS_ITSELF)
        shortened = all(meanings.is_shortened(*part, at[0]) for part in parts)
        words = _in_words(parts, built, edited, called)
    except (FormulaError, RecursionError):
        if shape_of(expected, at, meanings.titles).form == shape_of(found, at, meanings.titles).form:
            return FormulaDifference()
        return FormulaDifference("broken-formula" if links_anew else "formula-changed")
    return FormulaDifference("range-shortened" if shortened else "formula-changed", words)


def _in_words(parts: list[tuple[Node, Node]], expected: Node, found: Node, called: Callable[[str], str]) -> str:
    def sentence(before: Node, after: Node) -> str:
        old, new = (unparse(map_refs(node, lambda reference: Ref(called(reference)))) for node in (before, after))
        if before == UNCHANGED:
            return f"{new}, where {old} is as built"
        if old == new:  # the same figure, on another sheet
            old, new = unparse(before), unparse(after)
        if before is expected and isinstance(before, Call):
            old = "the whole formula"
        return f"{old} became {new}".replace(f'"{GONE}"', GONE)

    sentences = dict.fromkeys(sentence(*part) for part in parts)
    return "; ".join(sentences) if len(sentences) <= _MOST_PARTS else sentence(expected, found)


def _missing_sheets(text: str, at: Position, meanings: Meanings) -> set[str]:
    sheets = {link.sheet for link in shape_of(text, at, meanings.titles).links}
    return {sheet for sheet in sheets if sheet and "[" not in sheet and sheet.casefold() not in meanings.titles}


def _files(text: str) -> set[str]:
    if not links_out(text):
        return set()
    return {name.casefold() for name in re.findall(r"\[([^\]]*)\]", text)} or {text}


def _with_plain_losses(text: str) -> str:
    return re.sub(rf"{_LOST}(?::{_LOST})?", GONE, text, flags=re.IGNORECASE) if "#" in text else text
