"""The references in the text of a formula: addresses, names, and tables' columns."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate, pairwise

from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError
from openpyxl.formula.translate import Translator, TranslatorError

from .addresses import GONE, parse_area

STRING = re.compile(r'"(?:[^"]|"")*"')
_ERROR = re.compile(r"#(?:REF!|NAME\?|DIV/0!|VALUE!|N/A|NUM!|NULL!)", re.IGNORECASE)
_DIGITS_AS_ONES = str.maketrans("23456789", "11111111")
_EXTERNAL = re.compile(r"\[[^\]]*\][^!\[\](),+*/&]*!|file:/", re.IGNORECASE)


@lru_cache(maxsize=20_000)
def split_references(formula: str) -> tuple[str, ...] | None:
    """The formula as text, reference, text and so on. None if it cannot be read. Its `=` may be left out."""
    # Formulas that differ only in their digits split alike, so one of them is read for all.
    pattern = formula.translate(_DIGITS_AS_ONES)
    parts = _split(pattern)
    if parts is None or "".join(parts) != pattern:  # the reader joins spaces
        return _split(formula)
    return tuple(formula[start:end] for start, end in pairwise(accumulate(map(len, parts), initial=0)))


@lru_cache(maxsize=20_000)
def _split(formula: str) -> tuple[str, ...] | None:
    try:
        tokens = Tokenizer("=" + formula.removeprefix("=")).items
    except (TokenizerError, IndexError):
        return None
    parts = ["=" if formula.startswith("=") else ""]
    for token in tokens:
        before, reference, after = _around_reference(token)
        parts[-1] += before
        if reference:
            parts += [reference, after]
    return tuple(parts)


def _around_reference(token: Token) -> tuple[str, str, str]:
    """A token as the text before its reference, the reference, and the text after it."""
    text = token.value
    if token.type == Token.FUNC and ":" in text:  # as in A1:INDEX(
        reference, colon, function = text.rpartition(":")
        return ("", reference, colon + function) if reference else (text, "", "")
    reference = text.strip().removeprefix(":")  # as in INDEX(...):A9
    if token.subtype != Token.RANGE or not reference:
        return text, "", ""
    return str(text).partition(reference)


def map_references(formula: str, change: Callable[[str], str]) -> str:
    """The formula with each reference replaced. One that cannot be read stays as it is."""
    parts = list(split_references(formula) or [formula])
    parts[1::2] = map(change, parts[1::2])
    return "".join(parts)


def shifted(formula: str, rows: int, columns: int) -> str:
    """The formula as it would be if copied so far down and to the right."""

    def moved(reference: str) -> str:
        if not parse_area(reference, ""):
            return reference
        try:
            return str(Translator.translate_range(reference, rows, columns))
        except TranslatorError:
            return GONE

    return map_references(formula, moved)


def error_in(formula: str) -> str:
    """The error value that stands in a formula in place of a reference, if one does."""
    found = _ERROR.search(STRING.sub("", formula))
    return found[0].upper() if found else ""


def links_out(formula: str) -> bool:
    """Whether the formula reads another file."""
    return bool(_EXTERNAL.search(STRING.sub("", formula).replace("[0]!", "")))


def nesting(formula: str) -> int:
    """How deep its brackets go."""
    depth = deepest = 0
    for bracket in re.findall(r"[(){}]", STRING.sub("", formula)):
        depth += 1 if bracket in "({" else -1
        deepest = max(deepest, depth)
    return deepest
