"""The parts of a formula in the model's words: `read_warm[B]`, not `'Reads by job'!S9`."""

from ...formats.formula import Node, Ref, map_refs, unparse
from ...formats.xlsx.addresses import Area, parse_area
from ...sheets.file_format import VALUE, WORDS
from ..compare.meaning import UNCHANGED
from .workbook_map import Site, Survey

_MOST_PARTS = 3  # with more, it is another formula


def differences_in_words(
    parts: list[tuple[Node, Node]], expected: Node, found: Node, here: Site, survey: Survey
) -> str:
    def reference(text: str) -> Node:
        area = parse_area(text, survey.places[here.sheet].title)
        return Ref((area and _area_words(area, here, survey)) or text)

    def sentence(before: Node, after: Node) -> str:
        old, new = (unparse(map_refs(node, reference)) for node in (before, after))
        if before == UNCHANGED:
            return f"{new}, where {old} is as built"
        if old == new:  # the same figure, on another sheet
            old, new = unparse(before), unparse(after)
        return f"{'the whole formula' if before is expected and not isinstance(before, Ref) else old} became {new}"

    sentences = dict.fromkeys(sentence(*part) for part in parts)
    return "; ".join(sentences) if len(sentences) <= _MOST_PARTS else sentence(expected, found)


def equation(site: Site, survey: Survey) -> str:
    """How the sheet itself says that the cell is worked out."""
    sheet = survey.blueprint.sheets[site.sheet]
    words = sheet.cells.get(WORDS, {}).get(site.column) if site.number else None
    if site.column == VALUE and not sheet.table:
        words = sheet.cells[site.line].get(WORDS)
    return str(words.content) if words else ""


def _area_words(area: Area, here: Site, survey: Survey) -> str:
    """Empty if the cells are not one figure's."""
    first, last = survey.site_at(area[:3]), survey.site_at((area.sheet, area.bottom, area.right))
    if not (first and last and first[:3] == last[:3] and survey.cell(first).quantity):
        return ""
    sheet = survey.blueprint.sheets[first.sheet]
    if not first.number:
        return survey.name(first)
    if first != last:
        whole = (first.number, last.number) == (1, sheet.size)
        return f"{first.column}[{'all' if whole else f'{_row(first, survey)} to {_row(last, survey)}'}]"
    own_row = (sheet.table, first.number) == (survey.blueprint.sheets[here.sheet].table, here.number)
    return first.column if own_row else f"{first.column}[{_row(first, survey)}]"


def _row(site: Site, survey: Survey) -> str:
    return survey.subject(site) or f"no. {site.number}"
