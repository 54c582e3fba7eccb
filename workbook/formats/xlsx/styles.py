"""How cells look, by role. A style is a role, then `-right` to align it so, then `:KIND` for its number format."""

from collections.abc import Iterable
from typing import Any

from ..kinds import Kind

NAVY, BLUE, GREY, RULE = "#1F3864", "#2F6DB5", "#666666", "#D9DEE7"
GOOD, WARNING, BAD = "#1E6B34", "#8A5A00", "#B3261E"
SERIES_COLOURS = (BLUE, "#E08A1E", NAVY)  # of a chart

BASE: dict[str, Any] = {"font_name": "Calibri", "font_size": 10, "valign": "vcenter"}
_RULED = {"bottom": 1, "bottom_color": RULE, "text_wrap": True}
_SMALL = {"font_size": 9, "font_color": GREY}
_HEADER = {"bold": True, "font_color": "#FFFFFF", "bg_color": NAVY, "text_wrap": True}
_INPUT = {"font_color": "#0B3FBF", "border": 1, "text_wrap": True, "locked": False}

_ROLES: dict[str, dict[str, Any]] = {
    "title": {"font_size": 16, "bold": True, "font_color": NAVY},
    "about": {"font_color": GREY},
    "marker": {"font_size": 7, "font_color": "#9AA0A6"},
    "header": _HEADER,
    "heading": {"bold": True, "font_color": NAVY, "bg_color": "#E4EAF4"},
    "label": _RULED,
    "strong": {**_RULED, "bold": True},
    "plain": {"text_wrap": True},
    "note": {**_SMALL, "italic": True, "valign": "top"},
    "unit": {**_RULED, "indent": 1, "align": "left"},
    "header-unit": {**_HEADER, "indent": 1, "align": "left"},
    "words": {**_RULED, **_SMALL},
    "key": {**_RULED, "font_size": 8, "font_color": GREY, "align": "left"},
    "wide": {**_RULED, "indent": 1, "align": "left"},
    "wide-words": {**_SMALL, "text_wrap": True, "indent": 1, "align": "left"},
    "missing": {"italic": True, "font_color": GREY},
    "link": {"font_color": BLUE, "underline": 1, "indent": 1, "align": "left"},
    "label-link": {**_RULED, "font_color": BLUE},
    "operand-link": {**_RULED, **_SMALL, "font_color": BLUE, "text_wrap": False},
    "key-link": {**_RULED, "font_size": 8, "font_color": BLUE, "align": "left"},
    "column-link": {"font_size": 8, "font_color": BLUE, "bg_color": "#E4EAF4"},
    # Workbooks of release 0.2.0 name these two.
    "one-line": {**_RULED, "text_wrap": False},
    "verdict": {"bold": True, "align": "right"},
    "heading-words": {**_SMALL, "bg_color": "#E4EAF4", "text_wrap": True},
    "wide-strong": {"bold": True, "font_size": 11, "text_wrap": True},
    "wide-void": {"bold": True, "font_color": BAD, "indent": 1, "align": "left"},
    "fail-check": {"font_color": BAD, "text_wrap": True},
    "unknown-check": {"font_color": WARNING, "text_wrap": True},
    "payment": {},
    "issued": {**_RULED, "align": "left", "indent": 1},
    "signature": {**_INPUT, "bg_color": "#FFF9E0", "border_color": "#A6A08A"},
    "wide-notice": {"font_color": GOOD, "text_wrap": True},
    "converted": {"font_color": GREY, "locked": False},
    "column-words": {"font_size": 8, "font_color": GREY, "text_wrap": True, "valign": "bottom"},
    "column-label": {**_HEADER, "valign": "bottom", "right": 1, "right_color": "#8FA3C8"},
    "column-unit": {**_HEADER, "bold": False, "font_size": 9, "right": 1, "right_color": "#8FA3C8"},
    "column-key": {"font_size": 8, "font_color": GREY, "bg_color": "#E4EAF4"},
    "index": {"font_color": GREY, "font_size": 8, "align": "center"},
    "end": {**_SMALL, "italic": True},
    "headline": {**_RULED, "bold": True, "font_size": 11},
    "figure": {**_RULED, "bold": True},
    "operand": {**_RULED, "font_color": "#444444"},
    "input": {**_INPUT, "bg_color": "#FFF9E0", "border_color": "#A6A08A"},
    "spare": {**_INPUT, "bg_color": "#FFFEF8", "border_color": "#E3DFD0"},
}

# No format has a condition, such as [<1]. Programs differ on whether a negative number then keeps its sign.
AMOUNT = MONEY = "#,##0.00"
_WHOLE = "#,##0"
_SMALL_AMOUNT, _SMALL_SHARE = "#,##0.00###", "0.0#####%"
FINER_FORMATS = (_SMALL_AMOUNT, _SMALL_SHARE)
_NOISE = 1e-12  # what is left where floats should cancel
_RESULT_FORMATS = {
    **dict.fromkeys((Kind.SIZE, Kind.RATE, Kind.DAILY_SIZE, Kind.YEARLY_SIZE), AMOUNT),
    **dict.fromkeys((Kind.OPERATIONS, Kind.COUNT, Kind.PARAMETERS, Kind.FLAG), _WHOLE),
    **dict.fromkeys((Kind.DAILY_COST, Kind.MONTHLY_COST), _WHOLE),
    **dict.fromkeys((Kind.COST, Kind.GPU_PRICE, Kind.TRANSFER_PRICE, Kind.STORAGE_PRICE), MONEY),
    **dict.fromkeys((Kind.PURCHASE_PRICE, Kind.RATE_PRICE), MONEY),
    **dict.fromkeys((Kind.LINK, Kind.DURATION), "#,##0.0"),
    Kind.FRACTION: "0.0%",
    Kind.RATIO: "0.0####",
}
# An input shows its digits as they were typed.
_INPUT_FORMATS = {
    **dict.fromkeys((Kind.COUNT, Kind.PARAMETERS, Kind.COST), _WHOLE),
    **dict.fromkeys((Kind.TEXT, Kind.PROTECTION), "@"),
    Kind.FRACTION: "0.0#####%",
    Kind.DATE: "yyyy-mm-dd",
}


def format_for(style: str, values: Iterable[object]) -> dict[str, str]:
    """A number format with more decimals, if the style's own would round one of these values away."""
    kind = Kind.__members__.get(style.partition(":")[2])
    sizes = [abs(value) for value in values if type(value) is float and abs(value) > _NOISE]
    if kind not in _RESULT_FORMATS or not sizes:
        return {}
    if kind is Kind.FRACTION:
        return {"num_format": _SMALL_SHARE} if min(sizes) < 0.001 else {}
    if min(sizes) < 0.0001:
        return {"num_format": "General"}
    enough_digits_from = 0.1 if _RESULT_FORMATS[kind] == AMOUNT else 1
    return {"num_format": _SMALL_AMOUNT} if min(sizes) < enough_digits_from else {}


def cell_format(style: str) -> dict[str, Any]:
    """The style as XlsxWriter's format properties."""
    role, _, kind_name = style.partition(":")
    on_the_right, role = role.endswith("-right"), role.removesuffix("-right")
    properties = BASE | _ROLES[role]
    if kind_name:
        kind = Kind[kind_name]
        formats = _INPUT_FORMATS if role in ("input", "spare", "signature", "issued") else _RESULT_FORMATS
        properties |= {"num_format": formats.get(kind, "General"), "align": "right" if kind.numeric else "left"}
        if not kind.numeric:
            properties["indent"] = 1
        if kind is Kind.COST and role in ("headline", "payment"):  # a purchase is not approved to the cent
            properties["num_format"] = _WHOLE
        if role == "issued":
            properties["align"] = "left"
    return properties | ({"align": "right", "indent": 0} if on_the_right else {})
