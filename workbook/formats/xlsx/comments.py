"""A workbook's comments: the yellow notes, and threaded comments with their replies."""

from collections.abc import Iterator
from typing import NamedTuple

from .addresses import Area, parse_area
from .package import Package
from .texts import unescaped
from .xml import TRUE, Element, children, plain_text

RESOLVED = "[resolved] "  # starts a note that stands for a resolved thread


class Comment(NamedTuple):
    cell: Area
    author: str
    text: str
    resolved: bool = False


def read_comments(package: Package) -> list[Comment]:
    """Sheet by sheet. Each reply is a comment of its own, and is resolved with its thread."""
    persons = children(package.xml(part), "person") if (part := package.part_of_kind("person")) else []
    people = {person.get("id", ""): person.get("displayName", "") for person in persons}
    comments: list[Comment] = []
    for title, (_, _, sheet_part) in package.sheets().items():
        parts = dict(package.relations(sheet_part).values()) if sheet_part else {}
        threads = list(_threads(package.xml(part), title, people)) if (part := parts.get("threadedComment")) else []
        notes = _notes(package.xml(part), title) if (part := parts.get("comments")) else ()
        # Excel repeats each thread as a note, for older programs.
        threaded = {comment.cell for comment in threads}
        comments += sorted([*threads, *(note for note in notes if note.cell not in threaded)], key=lambda c: c.cell)
    return comments


def _notes(root: Element, title: str) -> Iterator[Comment]:
    authors = {str(number): author.text or "" for number, author in enumerate(children(root, "authors/author"))}
    for note in children(root, "commentList/comment"):
        text = unescaped("".join(map(plain_text, children(note, "text")))).strip()
        author = authors.get(note.get("authorId", ""), "")
        if cell := parse_area(note.get("ref", ""), title):
            yield Comment(cell, author.strip(), text.removeprefix(RESOLVED), text.startswith(RESOLVED))


def _threads(root: Element, title: str, people: dict[str, str]) -> Iterator[Comment]:
    entries = children(root, "threadedComment")
    done = {entry.get("id", "") for entry in entries if entry.get("done") in TRUE}
    for entry in entries:
        text = unescaped("".join(part.text or "" for part in children(entry, "text"))).strip()
        if cell := parse_area(entry.get("ref", ""), title):
            resolved = (entry.get("parentId") or entry.get("id")) in done
            yield Comment(cell, people.get(entry.get("personId", ""), ""), text, resolved)
