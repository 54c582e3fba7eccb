"""The conditional formats that change what a cell says. One that only colours it is left out."""

from collections.abc import Iterator
from typing import NamedTuple

from .addresses import Area, letters, parse_area
from .number_formats import conditional_code
from .xml import Element, children

_SIGNS = {
    "equal": "=",
    "notEqual": "<>",
    "lessThan": "<",
    "lessThanOrEqual": "<=",
    "greaterThan": ">",
    "greaterThanOrEqual": ">=",
}


class ConditionalFormat(NamedTuple):
    areas: list[Area]
    condition: str  # a formula, as it stands for the first cell; empty for a rule that has none, such as "top ten"
    code: str  # the number format


def read_conditional_formats(settings: Element, title: str, styles: Element) -> Iterator[ConditionalFormat]:
    """`settings` is the sheet's XML. Newer rules stand in an extension, and hold their own look."""
    looks = {str(number): look for number, look in enumerate(children(styles, "dxfs/dxf"))}
    for group in settings.iter("{*}conditionalFormatting"):
        ranges = group.get("sqref") or " ".join(found.text or "" for found in children(group, "sqref"))
        areas = [area for text in ranges.split() if (area := parse_area(text, title))]
        for rule in children(group, "cfRule") if areas else ():
            look = next(iter(children(rule, "dxf")), looks.get(rule.get("dxfId", "")))
            if look is not None and (code := conditional_code(look)):
                yield ConditionalFormat(areas, _condition(rule, f"{letters(areas[0].left)}{areas[0].top}"), code)


def _condition(rule: Element, cell: str) -> str:
    operands = [found.text or "" for tag in ("formula", "f") for found in children(rule, tag)]
    if rule.get("type") != "cellIs" or not operands:
        return f"={operands[0]}" if operands else ""
    if sign := _SIGNS.get(rule.get("operator", "")):
        return f"={cell}{sign}({operands[0]})"
    limits = ",".join(operands)
    between = f"AND({cell}>=MIN({limits}),{cell}<=MAX({limits}))"
    return f"={between}" if rule.get("operator") == "between" else f"=NOT({between})"
