"""Whether two texts say the same, whatever their case, punctuation and spacing."""

import re
import unicodedata
from functools import lru_cache

_BITS = re.compile(r"(?<![^\W\d])([kKMGTP]i?)b(?=ps\b|\b)")  # Gb is not GB
_NUMBER = r"(?:(?<!\w)-)?(?:(?<!\w)\.)?\d+(?:[.,]\d+)*"
_TOKEN = re.compile(rf"{_NUMBER}|.", re.DOTALL)
# A number, a unit, a currency, a period or a denial.
_OF_AMOUNT = re.compile(
    r"[\d%/$€£¥×]|\b(?:[kKMGTP]i?[Bb](?:ps|it)?|USD|EUR|GBP|JPY|CNY|CHF|INR|[kKmMsh]|ms|bn)\b"
    r"|(?i:\b(?:per|each|not?|raw|\w*(?:byte|bit)s?|(?:thousand|million|billion|second|min|minute|hour|day)s?"
    r"|(?:week|month|year)(?:s|ly)?|daily|annual)\b)"
)
_ARITHMETIC = re.compile(r"[×÷+−*]")


@lru_cache(maxsize=4096)
def words_of(text: str) -> str:
    """Only what carries meaning: letters, whole numbers, signs, and the brackets of an equation."""
    kept = "%/*()" if _ARITHMETIC.search(text) else "%/*"
    tokens = _TOKEN.findall(_BITS.sub(r"\1bit", text).casefold())
    return "".join(
        f"<{token}>" if token[-1].isdigit() else token
        for token in tokens
        if token in kept or unicodedata.category(token[-1])[0] in "LMNS"
    )


def same_words(one: str, other: str) -> bool:
    """Texts that are nothing but punctuation, such as a dash, must match in that."""
    return one == other or (words_of(one) or one.strip()) == (words_of(other) or other.strip())


def added_to(text: str, found: str) -> str | None:
    """What stands before and after a text that is still there whole. None if it is not, or runs on in a word."""
    before, whole, after = re.split(f"({re.escape(text.strip())})|$", found, maxsplit=1, flags=re.IGNORECASE)
    if not whole or before[-1:].isalnum() or after[:1].isalnum():
        return None
    return f"{before} {after}".strip()


def changes_the_amount(remark: str) -> bool:
    """Whether these words beside a label would have a reader take its figure for another amount."""
    return bool(_OF_AMOUNT.search(remark))
