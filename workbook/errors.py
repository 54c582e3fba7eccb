"""What a user is told when something cannot be done."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """One thing wrong, where it is, and how to mend it."""

    file: str
    message: str
    mend: str = ""
    place: str = ""  # "line 12", or "Jobs!C7"
    field: str = ""  # "jobs.A.hit_rate"

    def __str__(self) -> str:
        where = ", ".join(part for part in (self.file, self.place) if part)
        head = ": ".join(part for part in (where, self.field, self.message) if part)
        return f"{head}. {self.mend}" if self.mend else head


class WorkbookError(Exception):
    """The input is bad or the output cannot be written. `problems` lists every cause."""

    def __init__(self, problems: Problem | Iterable[Problem]) -> None:
        self.problems = [problems] if isinstance(problems, Problem) else list(problems)
        super().__init__("\n".join(map(str, self.problems)))
