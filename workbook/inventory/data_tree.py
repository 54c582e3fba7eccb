"""JSON text, and plain Python data, as a tree of text."""

import json
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from ..errors import Problem, WorkbookError
from ..formats.cells import Cell, Items, Pairs, Tree
from .limits import MAX_DEPTH


class _JsonNumber(str):
    """A number as the file spells it."""


class _JsonObject(list[tuple[str, Any]]):
    """An object's members. Unlike a dict, it keeps a key that is given twice."""


def too_deep(file: str, place: str = "") -> WorkbookError:
    return WorkbookError(Problem(file, f"it is nested over {MAX_DEPTH} levels deep", "Flatten it", place))


def data_tree(data: Any, file: str, path: str = "", depth: int = 0) -> Tree:
    """The place of each value is the path of what holds it, such as `jobs[2]`."""
    if depth > MAX_DEPTH:
        raise too_deep(file)
    if isinstance(data, Mapping | _JsonObject):
        pairs = []
        for key, value in data.items() if isinstance(data, Mapping) else data:
            inner = f"{path}.{key}".removeprefix(".") if isinstance(value, Mapping | list | tuple) else path
            pairs.append((Cell(str(key), file, path), data_tree(value, file, inner, depth + 1)))
        return Pairs(pairs, file, path)
    if isinstance(data, list | tuple):
        return Items([data_tree(value, file, f"{path}[{n}]", depth + 1) for n, value in enumerate(data)], file, path)
    if isinstance(data, timedelta):
        return Cell(f"{data.total_seconds()} s", file, path, exact=True)
    return Cell("" if data is None else str(data), file, path, exact=isinstance(data, int | float | _JsonNumber))


def json_tree(text: str, file: str) -> Tree:
    try:
        data = json.loads(text, parse_int=_JsonNumber, parse_float=_JsonNumber, object_pairs_hook=_JsonObject)
    except json.JSONDecodeError as error:
        mend = "Check the commas, brackets and double quotes; JSON has no comments"
        message = f"this is not valid JSON: {error.msg}"
        raise WorkbookError(Problem(file, message, mend, f"line {error.lineno}")) from None
    except RecursionError:
        raise too_deep(file) from None
    return data_tree(data, file)
