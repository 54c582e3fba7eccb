"""Cell styles under which a number cannot be seen, or is shown as a time."""

import re

from .xml import Element, children

_LITERAL = re.compile(r'"[^"]*"|\\.|_.|\*.|\[(?![hms]+\])[^\]]*\]')
_SHOWS_DIGITS = re.compile(r"[0#?@dmyhs]|general", re.IGNORECASE)
_IN_THOUSANDS = re.compile(r"[0#?],+(?![0#?,])")  # shows 1,013 as 1
_TIME = re.compile(r"[hm]\]?:[ms]|\[[hms]+\]", re.IGNORECASE)
_BUILT_IN_TIMES = ("18", "19", "20", "21", "45", "46", "47")
_WHITE = "FFFFFF"
_PLAIN_COLOURS = {("theme", "0"): _WHITE, ("theme", "1"): "000000", ("indexed", "9"): _WHITE, ("indexed", "1"): _WHITE}


def concealing_styles(styles: Element) -> dict[str, tuple[bool, bool]]:
    """By a style's number: whether it hides positive numbers, and whether negative ones. Others are left out."""
    codes = _format_codes(styles)
    inks = [_colour(font, "color") for font in children(styles, "fonts/font")]
    papers = [_paper(fill) for fill in children(styles, "fills/fill")]
    found = {}
    for number, style in enumerate(children(styles, "cellXfs/xf")):
        ink, paper = (
            colours[index] if (index := int(style.get(attribute, "0"))) < len(colours) else ""
            for colours, attribute in ((inks, "fontId"), (papers, "fillId"))
        )
        sections = _LITERAL.sub("", codes.get(style.get("numFmtId")) or "General").split(";")
        positive, negative = (
            not _SHOWS_DIGITS.search(part) or bool(_IN_THOUSANDS.search(part))
            for part in (sections[0], sections[:2][-1])
        )
        if ink and ink == paper:
            positive = negative = True
        if positive or negative:
            found[str(number)] = positive, negative
    return found


def time_styles(styles: Element) -> set[str]:
    """The numbers of the styles that show hours, minutes or seconds."""
    own = (id for id, code in _format_codes(styles).items() if _TIME.search(_LITERAL.sub("", code)))
    formats = {*_BUILT_IN_TIMES, *own}
    numbered = enumerate(children(styles, "cellXfs/xf"))
    return {str(number) for number, style in numbered if style.get("numFmtId") in formats}


def _format_codes(styles: Element) -> dict[str | None, str]:
    return {code.get("numFmtId"): code.get("formatCode", "") for code in children(styles, "numFmts/numFmt")}


def _colour(parent: Element, path: str) -> str:
    for colour in children(parent, path):
        if not float(colour.get("tint", "0")):
            key = next(((kind, value) for kind in ("theme", "indexed") if (value := colour.get(kind))), ("", ""))
            return _PLAIN_COLOURS.get(key) or colour.get("rgb", "")[-6:].upper() or "".join(key)
    return ""


def _paper(fill: Element) -> str:
    patterns = [pattern.get("patternType", "none") for pattern in children(fill, "patternFill")]
    return _colour(fill, "patternFill/fgColor") if patterns == ["solid"] else _WHITE if patterns == ["none"] else ""
