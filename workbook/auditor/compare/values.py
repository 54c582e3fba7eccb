"""How the contents of cells are shown and compared."""

import math
import re

from ...formats.kinds import DASH
from ...formats.xlsx.book import Written
from ...formats.xlsx.engine import CellError, Value

RESULT_OF = "=RESULT_OF("  # starts the formula that stands for a cell which a spill or a pivot table fills
_LONG_DECIMAL = re.compile(r"\d+\.\d{12,}")


def spelled(content: Value | Written) -> str:
    """A cell's content as a report shows it."""
    if isinstance(content, Written) and content.text.startswith(RESULT_OF):
        return f"a result of {content.text[len(RESULT_OF) : -1].replace('$', '') or 'a pivot table'}"
    if isinstance(content, Written):
        return content.text
    if isinstance(content, bool):
        return str(content).upper()
    if isinstance(content, float):
        return f"{content:.15g}"
    return "" if content is None else str(content)


def folded(text: str) -> str:
    """The text without what saving a file may alter: extra white space and control characters."""
    if not text.isprintable():
        text = "".join(char for char in text if char.isprintable() or char.isspace())
    return " ".join(text.split())


def is_not_computed(value: Value) -> bool:
    return isinstance(value, str) and value.startswith(DASH)


def same(one: Value, other: Value) -> bool:
    if type(one) is float and type(other) is float:
        return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-12)
    if is_not_computed(one):
        return is_not_computed(other)  # whichever input each names as missing
    return one == other


def agrees(computed: Value, stored: Value) -> bool:
    """Whether a file's stored value is what its formula gives."""
    if stored is None or isinstance(computed, CellError):  # nothing is stored, so whoever opens it calculates
        return True
    if type(computed) is float and type(stored) is float:
        return math.isclose(computed, stored, rel_tol=1e-9, abs_tol=1e-9)
    return _with_plain_numbers(computed) == _with_plain_numbers(stored)


def shows(computed: Value, stored: Value) -> bool:
    """The same, where any error is as good as another, and a formula that reads a blank shows 0 or nothing."""
    if isinstance(computed, CellError) or isinstance(stored, CellError):
        return type(computed) is type(stored)
    return computed == stored or not (computed or stored) or (stored is not None and agrees(computed, stored))


def _with_plain_numbers(value: Value) -> str:
    """A number inside a text takes the decimal sign of whoever saved the file, and in Gnumeric up to 20 digits."""
    return _LONG_DECIMAL.sub(lambda found: spelled(float(found[0])), folded(spelled(value)).replace(",", "."))


def relative_change(before: Value, after: Value) -> float:
    """The change as a share of the first value. It is infinite where a number is lost or gained."""
    if type(before) is float and type(after) is float:
        return abs(after - before) / (abs(before) or abs(after) or 1)
    return math.inf
