"""Whether two texts say the same, whatever their case, punctuation and spacing."""

import re
import unicodedata
from functools import lru_cache

_BITS = re.compile(r"(?<![^\W\d])([kKMGTP]i?)b(?=ps\b|\b)")  # Gb is not GB
_NUMBER = r"(?:(?<!\w)-)?(?:(?<!\w)\.)?\d+(?:[.,]\d+)*"
_TOKEN = re.compile(rf"{_NUMBER}|.", re.DOTALL)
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
