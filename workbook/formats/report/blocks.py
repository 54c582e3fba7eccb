"""A report as plain blocks, so that text and Markdown say the same thing and users' text stays text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

Tone = Literal["plain", "good", "warning", "bad"]


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[int] = ()  # columns aligned right


@dataclass(frozen=True)
class Bullets:
    items: Sequence[tuple[int, str]]  # depth from 0, and text


@dataclass(frozen=True)
class Details:
    """Labelled lines, such as a finding's expected, found and mend."""

    items: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Verbatim:
    """Lines kept as they are, such as a diff."""

    text: str


Block = Heading | Paragraph | Table | Bullets | Details | Verbatim


def shortened(block: Table | Bullets, most: int) -> Table | Bullets:
    """The first rows or items, and a last one that counts the others."""
    count = len(block.rows if isinstance(block, Table) else block.items)
    if count <= most:
        return block
    others = f"and {count - most:,} more"
    if isinstance(block, Bullets):
        return Bullets([*block.items[:most], (0, others)])
    return replace(block, rows=[*block.rows[:most], [others, *("" for _ in block.header[1:])]])
