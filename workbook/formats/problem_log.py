"""The errors, warnings and notes about a file, gathered so that the user gets them all at once."""

from dataclasses import dataclass, field

from ..errors import Problem, WorkbookError
from .cells import Tree, problem_at

MAX_PROBLEMS = 200


@dataclass
class ProblemLog:
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)

    def error(self, node: Tree, message: str, mend: str, path: str = "") -> None:
        self.errors.append(problem_at(node, message, mend, path))
        if len(self.errors) > 2 * MAX_PROBLEMS:  # to find more would only make the user wait
            self.raise_errors()

    def raise_errors(self) -> None:
        """Stop if anything is wrong, with the problems in the order of the file."""
        if not self.errors:
            return
        problems = sorted(dict.fromkeys(self.errors), key=_position)
        if len(problems) > MAX_PROBLEMS:
            problems[MAX_PROBLEMS:] = [Problem(problems[0].file, "there are more problems", "Mend these first")]
        raise WorkbookError(problems)


def _position(problem: Problem) -> tuple[str, str, int]:
    sheet, _, place = problem.place.rpartition("!")
    digits = "".join(filter(str.isdecimal, place.partition(",")[0]))
    return problem.file, sheet, int(digits or 0)
