"""The command's options, read as an inventory's values are."""

from typing import Any

from ..errors import Problem, WorkbookError
from ..formats.cells import Unreadable, is_blank, is_placeholder, quoted
from ..formats.dates import parse_date
from ..formats.kinds import Kind
from ..formats.quantities import parse_quantity
from .proposal import Context
from .source import SUSTAINED


def window_from(typed: str | None) -> float:
    try:
        seconds = SUSTAINED if typed is None else parse_quantity(typed, Kind.DURATION)
    except Unreadable as error:
        raise WorkbookError(Problem("--sustained", error.message, "Write it as 90s or 10min")) from None
    if seconds < 0.001:
        raise WorkbookError(Problem("--sustained", "the window has no length", "Write it as 90s or 10min"))
    return seconds


def context_from(owner: str, boundary: str, window: str | None, collected: str | None, **others: Any) -> Context:
    texts = {"owner": owner, "boundary": boundary, "window": window}
    problems = [
        Problem(f"--{name}", f"{quoted(text)} says nothing", "A measured value needs a real one")
        for name, text in texts.items()
        if text is not None and (is_blank(text.lstrip("'")) or is_placeholder(text))
    ]
    day = None
    try:
        day = None if collected is None else parse_date(collected)
    except Unreadable as error:
        problems.append(Problem("--collected", error.message, error.mend))
    if problems:
        raise WorkbookError(problems)
    return Context(owner.strip(), boundary.strip(), day, (window or "").strip(), **others)
