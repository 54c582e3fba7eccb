"""Which lines of a table are rows of the plan. An inventory's tables and a workbook's follow these same rules."""

import re
from collections.abc import Collection, Sequence

_LIKE_A_SUM = re.compile(r"(grand |sub-?)?totals?[ (]|all (jobs|data)$|average$", re.IGNORECASE)
MAY_BE_A_SUM = "counts like any other, but may be a sum of them"
RENAME_A_SUM = "If it is, call it Total; if not, rename it"


def may_be_a_sum(name: str) -> bool:
    """Whether a name such as `Total storage` leaves it in doubt."""
    return bool(_LIKE_A_SUM.match(name))


def has_only_words(filled: Collection[str]) -> bool:
    """Whether a line with these columns filled in states no value."""
    return set(filled) <= {"name", "notes"}


def first_remark(lines: Sequence[Collection[str]]) -> int:
    """The index from which the lines are remarks: they follow the last row that states a value.

    Each line is given as the names of its filled columns.
    """
    with_values = [index for index, filled in enumerate(lines) if not has_only_words(filled)]
    return with_values[-1] + 1 if with_values else len(lines)
