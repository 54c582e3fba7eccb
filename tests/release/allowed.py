"""Every way in which today's results may differ from a release's, each with its reason. Added keys need no entry."""

from typing import NamedTuple


class Allowed(NamedTuple):
    releases: tuple
    cases: str  # a pattern for names in cases.json; * stands for any text
    key: str  # the same for a key as a failed test prints it
    reason: str
    today: str = ""  # a regular expression that today's value, as JSON, must contain


ALLOWED = [
    Allowed(("0.1.0",), "compare three bids", "*/R04/flags", "A supplier's note flags its verdict.", "Their note"),
    Allowed(("0.1.0",), "compare three bids", "*/#[23]/flagged", "The same notes count among the flags.", "^[12]$"),
    Allowed(
        ("0.1.0",),
        "*",
        "*notes/added",
        "A command that reads an old workbook says that an earlier model built it.",
        today="(?i)earlier model",
    ),
]
