"""What a cell's style does to its number: it may hide it, or show it as a date, a time or a percentage."""

import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from openpyxl.styles.numbers import BUILTIN_FORMATS

from .xml import Element, children

# Excel's own formats. openpyxl lacks the East Asian ones, and its 44 has lost a semicolon.
_BUILT_IN = {
    **BUILTIN_FORMATS,
    **dict.fromkeys((22, 27, 28, 29, 30, 31, 34, 35, 36, *range(50, 59)), "yyyy-mm-dd"),
    32: "h:mm",
    33: "h:mm:ss",
    44: '"$"#,##0.00',
}
_TEXT = re.compile(r'"([^"]*)"|\\(.)')
_DECORATION = re.compile(rf"{_TEXT.pattern}|_.|\*.|\[(?![hms]+\])[^\]]*\]", re.IGNORECASE)  # text, padding, colour
_SHOWS_DIGITS = re.compile(r"[0#?@dmyhs]|general", re.IGNORECASE)
_IN_THOUSANDS = re.compile(r"[0#?],+(?![0#?,])")  # shows 1,013 as 1
_TIME = re.compile(r"[hm]\]?:[ms]|\[[hms]+\]", re.IGNORECASE)
_WHITE = "FFFFFF"
_PLAIN_COLOURS = {("theme", "0"): _WHITE, ("theme", "1"): "000000", ("indexed", "9"): _WHITE, ("indexed", "1"): _WHITE}


def format_codes(styles: Element) -> dict[str, str]:
    """Each style's number format, by the style's number. Styles that show a plain number may be left out."""
    own = {int(each.get("numFmtId", "0")): each.get("formatCode", "") for each in _entries(styles, "numFmts")}
    codes = _BUILT_IN | own
    found = (codes.get(int(style.get("numFmtId", "0")), "") for style in _entries(styles, "cellXfs"))
    return {str(number): code for number, code in enumerate(found) if code and code.lower() != "general"}


def concealing_styles(styles: Element) -> dict[str, tuple[bool, bool]]:
    """By a style's number: whether it hides positive numbers, and whether negative ones. Others are left out."""
    codes = format_codes(styles)
    inks = dict(enumerate(_colour(font, "color") for font in _entries(styles, "fonts")))
    papers = dict(enumerate(map(_paper, _entries(styles, "fills"))))
    found = {}
    for number, style in enumerate(_entries(styles, "cellXfs")):
        ink, paper = inks.get(int(style.get("fontId", "0"))), papers.get(int(style.get("fillId", "0")))
        sections = _DECORATION.sub("", codes.get(str(number), "General")).split(";")
        positive, negative = (
            bool(ink and ink == paper) or not _SHOWS_DIGITS.search(part) or bool(_IN_THOUSANDS.search(part))
            for part in (sections[0], sections[:2][-1])
        )
        if positive or negative:
            found[str(number)] = positive, negative
    return found


def conditional_code(look: Element) -> str:
    """The number format of a conditional format's look. One that writes in the colour of its paper shows nothing."""
    ink = _colour(look, "font/color")
    if ink and ink == (_colour(look, "fill/patternFill/bgColor") if children(look, "fill") else _WHITE):
        return ";;;"
    return next((found.get("formatCode", "") for found in children(look, "numFmt")), "")


def _entries(styles: Element, name: str) -> list[Element]:
    """The entries of one list. Some programs write an entry in two forms, and the fallback is the standard one."""
    return [next(iter(children(entry, "Fallback/*")), entry) for entry in children(styles, f"{name}/*")]


def _colour(parent: Element, path: str) -> str:
    for colour in children(parent, path):
        if not float(colour.get("tint", "0")):
            key = next(((kind, value) for kind in ("theme", "indexed") if (value := colour.get(kind))), ("", ""))
            return _PLAIN_COLOURS.get(key) or colour.get("rgb", "")[-6:].upper() or "".join(key)
    return ""


def _paper(fill: Element) -> str:
    patterns = [pattern.get("patternType", "none") for pattern in children(fill, "patternFill")]
    if patterns == ["solid"]:
        return _colour(fill, "patternFill/fgColor")
    return _WHITE if patterns == ["none"] else ""


def shows_every_digit(code: str) -> bool:
    """Whether positive and negative numbers both show their digits, and not in thousands."""
    sections = _DECORATION.sub("", code or "General").split(";")[:2]
    return all(_SHOWS_DIGITS.search(part) and not _IN_THOUSANDS.search(part) for part in sections)


def shows_time(code: str) -> bool:
    return bool(_TIME.search(_DECORATION.sub("", code)))


def number_text(value: float, code: str, epoch: date) -> str:
    """The number as someone would type it, with all its digits and with the meaning that its format adds."""
    code = code.partition(";")[0]
    bare = _DECORATION.sub("", code).lower()
    if re.search("[dmyhs]", bare):
        return _date_or_time(value, bare, epoch)
    number = Decimal(f"{value:.15g}")  # a spreadsheet keeps 15 digits; the rest is float noise
    if "%" in bare:
        return f"{number.scaleb(2):f}%"
    if re.fullmatch("00+", code) and value == int(value):
        return f"{int(value):0{len(code)}}"
    # A format such as 0.0 "TB" shows a unit. If the format also divides by 1000, that unit is not the number's.
    shown = "".join(text or char for text, char in _TEXT.findall(code)).strip(" ()-")
    unit = "" if _IN_THOUSANDS.search(bare) else shown
    symbol = re.search(r"\[\$([^-\]]+)", code)
    return f"{symbol[1] if symbol else ''}{number:f} {unit}".strip()


def _date_or_time(days: float, code: str, epoch: date) -> str:
    """Raises `OverflowError` for a number that is no day in the calendar."""
    seconds, is_elapsed = round(days * 86_400, 3), "[" in code
    if not is_elapsed and not 0 <= days < 1:
        return (datetime.combine(epoch, time()) + timedelta(seconds=seconds)).isoformat().removesuffix("T00:00:00")
    # Excel takes a typed 1:30 for hours and minutes, whatever was meant, so it stays as unclear as it was typed.
    if not is_elapsed and "s" not in code and seconds % 60 == 0:
        return f"{seconds // 3600:.0f}:{seconds % 3600 // 60:02.0f}"
    return f"{seconds:.15g} s"
