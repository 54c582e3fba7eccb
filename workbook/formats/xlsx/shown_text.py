"""The text that a cell shows, given its value and its number format."""

import operator
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache
from typing import NamedTuple

from .engine import Value

A_DATE = "a date or a time"  # stands for whatever a date format shows
_COMPARE = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

_TOKEN = re.compile(r'"[^"]*"?|\\.|[_*].|\[[^\]]*\]|general|e[+-]|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<>|<=|>=|<|>|=)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\]", re.IGNORECASE)
_OF_DATES = re.compile(r"[dmyhs]|\[[hms]+\]", re.IGNORECASE)
_DIGITS = ("0", "#", "?")
_ROUNDING = Context(prec=1000, rounding=ROUND_HALF_UP)


class _Section(NamedTuple):
    tokens: list[str]
    condition: tuple[str, float] | None


def shown_text(value: Value, code: str) -> str:
    """It has no padding or thousands separators."""
    sections = _sections(code or "General")
    if isinstance(value, str):
        for_text = sections[3:4] or [section for section in sections[-1:] if "@" in section.tokens]
        tokens = for_text[0].tokens if for_text else ["@"]
        return "".join(value if token.lower() in ("@", "general") else _literal(token) for token in tokens).strip()
    if type(value) is not float:
        return "" if value is None else str(value).upper()
    tokens, signed = _choose(value, [section for section in sections[:3] if "@" not in section.tokens])
    sign = "-" if signed and value < 0 else ""
    return (sign + _number(abs(value), tokens)).strip()


@cache
def _sections(code: str) -> list[_Section]:
    sections = [_Section([], None)]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append(_Section([], None))
        elif found := _CONDITION.fullmatch(token):
            sections[-1] = sections[-1]._replace(condition=(found[1], float(found[2])))
        else:
            sections[-1].tokens.append(token)
    return sections


def _choose(value: float, sections: list[_Section]) -> tuple[list[str], bool]:
    """The section for this number, and whether the program adds a minus sign. One for negatives alone gets none."""
    if not any(section.condition for section in sections):
        place = 0
        if value < 0 and sections[1:]:
            place = 1
        elif value == 0 and sections[2:]:
            place = 2
        return sections[place].tokens if sections else ["General"], place == 0
    for place, (tokens, condition) in enumerate(sections):
        condition = condition or (("<", 0.0) if place == 1 and sections[2:] else None)
        if condition is None:
            return tokens, True
        sign, limit = condition
        if _COMPARE[sign](value, limit):
            return tokens, not ((sign == "<" and limit <= 0) or (sign in ("<=", "=") and limit < 0))
    return ["General"], True


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    return {'"': token.strip('"'), "\\": token[1:], "_": "", "*": "", "[": ""}.get(token[0], token)


def _number(value: float, tokens: list[str]) -> str:
    if any(map(_OF_DATES.fullmatch, tokens)):
        return A_DATE
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return "".join(f"{value:.10g}" if token.lower() == "general" else _literal(token) for token in tokens)
    first, last = places[0], places[-1]
    thousands = next((count for count, token in enumerate(tokens[last + 1 :]) if token != ","), len(tokens) - last - 1)
    number = Decimal(f"{value:.15g}").scaleb(2 * tokens.count("%") - 3 * thousands)
    first -= tokens[first - 1 : first] == ["."]
    before, after = ("".join(map(_literal, part)) for part in (tokens[:first], tokens[last + 1 + thousands :]))
    return before + _digits(number, [token for token in tokens[first : last + 1] if token != ","]) + after


def _digits(number: Decimal, tokens: list[str]) -> str:
    """The number in the format's digits, with any text that stands between them."""
    if "/" in tokens:  # a fraction is only another way to round
        return f"{number:.10g}"
    exponent = next((at for at, token in enumerate(tokens) if token.lower() in ("e+", "e-")), len(tokens))
    point = tokens.index(".") if "." in tokens[:exponent] else exponent
    decimals = sum(token in _DIGITS for token in tokens[point:exponent])
    if exponent < len(tokens):
        return f"{float(number):.{decimals}E}"
    whole, _, fraction = f"{number.quantize(Decimal(1).scaleb(-decimals), context=_ROUNDING):f}".partition(".")
    whole, fraction, left, right = whole.lstrip("0"), fraction.rstrip("0"), "", ""
    for token in reversed(tokens[:point]):
        if token in _DIGITS:
            left, whole = _digit(whole[-1:], token) + left, whole[:-1]
        else:
            left = _literal(token) + left
    for token in tokens[point + 1 :]:
        if token in _DIGITS:
            right, fraction = right + _digit(fraction[:1], token), fraction[1:]
        else:
            right += _literal(token)
    return f"{whole}{left}.{right}" if right else whole + left


def _digit(digit: str, token: str) -> str:
    """What a place shows. Where the number has no digit, only the token 0 shows one."""
    return "0" if token == "0" and not digit else digit
