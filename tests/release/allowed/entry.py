"""One way in which today's results may differ from a release's."""

from typing import NamedTuple


class Allowed(NamedTuple):
    releases: tuple
    cases: str  # a pattern for names in cases.json; * stands for any text
    key: str  # the same for a key as a failed test prints it
    reason: str
    today: str = ""  # a regular expression that today's value, as JSON, must contain
    released: str = ""  # the same for the release's value


FIRST, BOTH = ("0.1.0",), ("0.1.0", "0.2.0")
