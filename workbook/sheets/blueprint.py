"""A workbook's layout and formulas, free of addresses. The manifest stores it, so any later release can audit it.

A sheet is a grid of keyed lines and columns; a table's body is one line, repeated. A formula is a template, in which

    {@name}              is a defined name
    {sheet|column|line}  is an address; `#` in a name or a key is the number of the body line that holds the formula

and `line` is a line's key, a body line's number, `first..last`, or one of OWN, ABOVE, WHOLE and BELOW.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

from .file_format import BODY, CHECK

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")

Role = Literal["text", "number", "formula", "input", "index"]


class Target(NamedTuple):
    """Cells by key. `column` may be `first..last`."""

    sheet: str
    column: str
    line: str

    def __str__(self) -> str:
        return f"{{{self.sheet}|{self.column}|{self.line}}}"


class BlueprintCell(NamedTuple):
    role: Role
    content: str | float  # text, number, template, or an input's field name
    style: str
    quantity: str = ""  # id of what a number, formula or input is
    link: Target | None = None  # where a click on it leads
    factor: float = 1  # an input that is typed in a handier unit is multiplied by this, in the cell that converts it


@dataclass(frozen=True)
class Sheet:
    """It can be added to until it is part of a blueprint."""

    key: str
    title: str
    about: str
    part: Literal["summary", "ledger", "input", "working"]
    columns: dict[str, int]  # key and width
    lines: list[str] = field(default_factory=list)
    cells: dict[str, dict[str, BlueprintCell]] = field(default_factory=dict)  # by line, then column
    table: str = ""  # whose rows the body holds
    size: int = 0  # body lines
    across: bool = False  # lines run down the page and columns across it, unless this is set
    banner: str = ""  # the heading, where it is not the title
    collapsed: Sequence[str] = ()  # a table's columns, or a list's lines, that are built grouped and hidden
    unprinted: str = ""  # the first line that does not print; if that is the first of all, nothing does
    unprinted_column: str = ""  # the first column that does not print

    def add(self, line: str, **cells: BlueprintCell) -> None:
        self.lines.append(line)
        self.cells[line] = cells

    @property
    def body(self) -> dict[str, BlueprintCell]:
        return self.cells.get(BODY, {})


class Described(NamedTuple):
    """What reports need to know of a figure, whichever release declared it."""

    label: str
    kind: str  # name of a Kind
    home: Target
    listed: bool  # results list it


@dataclass(frozen=True)
class Blueprint:
    """It cannot be changed. Make another with `dataclasses.replace`."""

    sheets: Mapping[str, Sheet]
    names: Mapping[str, Target]
    quantities: Mapping[str, Described]

    def __post_init__(self) -> None:
        sheets = {key: replace(sheet, **_read_only(vars(sheet))) for key, sheet in self.sheets.items()}
        for name, value in (vars(self) | {"sheets": sheets}).items():
            object.__setattr__(self, name, _read_only(value))

    @property
    def reported(self) -> list[str]:
        """The ids of the site's listed figures and of its checks: what an audit reports on."""
        site = {id: described for id, described in self.quantities.items() if id.startswith("site.")}
        return [id for id, described in site.items() if described.listed or id.startswith(CHECK)]

    def read_by(self, cell: BlueprintCell) -> list[Target]:
        """The cells that a formula refers to, by address or by a name that is the same in every row."""
        placeholders = PLACEHOLDER.findall(str(cell.content)) if cell.role == "formula" else []
        by_name = [self.names[each[1:]] for each in placeholders if each[1:] in self.names]
        return by_name + [Target(*each.split("|")) for each in placeholders if "|" in each]

    def to_plain(self) -> dict[str, Any]:
        """For JSON, which must take any mapping as a dict."""
        return vars(self) | {"sheets": {key: vars(sheet) for key, sheet in self.sheets.items()}}

    @classmethod
    def from_plain(cls, data: dict[str, Any]) -> "Blueprint":
        def cells(plain: dict[str, Any]) -> dict[str, dict[str, BlueprintCell]]:
            return {line: {key: _cell_from_plain(*cell) for key, cell in each.items()} for line, each in plain.items()}

        sheets = {key: Sheet(**plain | {"cells": cells(plain["cells"])}) for key, plain in data["sheets"].items()}
        quantities = {
            id: Described(label, kind, Target(*home), listed)
            for id, (label, kind, home, listed) in data["quantities"].items()
        }
        return cls(sheets, {name: Target(*target) for name, target in data["names"].items()}, quantities)


def _cell_from_plain(*plain: Any) -> BlueprintCell:
    cell = BlueprintCell(*plain)
    return cell._replace(link=Target(*cell.link)) if cell.link else cell


def _read_only(value: Any) -> Any:
    if isinstance(value, Mapping):
        return MappingProxyType({key: _read_only(part) for key, part in value.items()})
    return tuple(value) if isinstance(value, list) else value


def text(content: str, style: str = "label") -> BlueprintCell:
    return BlueprintCell("text", content, style)


def formula(template: str, style: str, quantity: str = "") -> BlueprintCell:
    return BlueprintCell("formula", template, style, quantity)


def named(name: str) -> str:
    return f"{{@{name}}}"
