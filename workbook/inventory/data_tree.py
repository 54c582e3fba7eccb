"""JSON text, and plain Python data, as a tree of text."""

import json
import re
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from ..errors import Problem, WorkbookError
from ..formats.cells import Cell, Items, Node, Pairs
from .limits import MAX_DEPTH
from .rules import too_many

_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[][{}\n]|[^\s,:\][{}"]+')


def too_deep(file: str, place: str = "") -> WorkbookError:
    return WorkbookError(Problem(file, f"it is nested over {MAX_DEPTH} levels deep", "Flatten it", place))


def data_tree(data: Any, file: str, depth: int = 0) -> Node:
    if depth > MAX_DEPTH:
        raise too_deep(file)
    if isinstance(data, Mapping):
        return Pairs([(Cell(str(key), file), data_tree(value, file, depth + 1)) for key, value in data.items()], file)
    if isinstance(data, list | tuple):
        return Items([data_tree(value, file, depth + 1) for value in data], file)
    if isinstance(data, timedelta):
        return Cell(f"{data.total_seconds()} s", file, exact=True)
    return Cell("" if data is None else str(data), file, exact=isinstance(data, int | float))


def json_tree(text: str, file: str) -> Node:
    """The json module checks the syntax. It keeps no lines, so the tree is built from the tokens."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        data = json.loads(text, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        mend = "Check the commas, brackets and double quotes; JSON has no comments"
        message = f"this is not valid JSON: {error.msg}"
        raise WorkbookError(Problem(file, message, mend, f"line {error.lineno}")) from None
    except RecursionError:
        raise too_deep(file) from None
    jobs = data.get("jobs") if isinstance(data, dict) else data
    if isinstance(jobs, list) and (excess := too_many("jobs", len(jobs))):
        raise WorkbookError(excess.problem(file))
    line, place = 1, "line 1"
    stack: list[Items] = [Items([])]
    for token in _TOKEN.findall(text):
        if token == "\n":
            line += 1
            place = f"line {line}"
        elif token in "[{":
            stack.append(Items([], file, place))
            if len(stack) > MAX_DEPTH:
                raise too_deep(file, place)
        elif token in "]}":
            items = stack.pop()
            stack[-1].nodes.append(items if token == "]" else _paired(items))
        elif token.startswith('"'):
            stack[-1].nodes.append(Cell(json.loads(token) if "\\" in token else token[1:-1], file, place))
        else:
            stack[-1].nodes.append(Cell("" if token == "null" else token, file, place, exact=True))
    return stack[0].nodes[0]


def _paired(items: Items) -> Pairs:
    keys = [key for key in items.nodes[::2] if isinstance(key, Cell)]
    return Pairs(list(zip(keys, items.nodes[1::2], strict=True)), items.file, items.place)
