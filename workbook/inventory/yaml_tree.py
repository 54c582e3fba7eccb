"""YAML as a tree of text. Scalars are never typed by YAML's rules, which take `no` for false and `1:30` for 90."""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from ..errors import Problem, WorkbookError
from ..formats.cells import Cell, Items, Pairs, Tree, key_of, problem_at
from .data_tree import too_deep
from .limits import MAX_DEPTH, MAX_NODES
from .rules import too_many

Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # it leaves every scalar as text
_CORE_TAGS = re.compile(r"!|tag:yaml\.org,2002:(str|int|float|bool|null|timestamp|map|seq|merge)")
_MENDS = {
    "cannot start any token": "Use no tabs and no line of ```, and put quotes around text that starts with @, % or `",
    "nesting depth": f"It may be nested {MAX_DEPTH} levels deep at most",
    "tab character": "Indent with spaces, not tabs",
    "mapping values are not allowed": "Check the indentation, and put quotes around text that holds a colon",
    "block sequence entries": 'Put quotes around a dash, as "-", or leave the value empty',
}


@dataclass
class _Open:
    """A list or map whose end has not come yet."""

    start: Any
    size_before: int
    children: list[Tree] = field(default_factory=list)


def yaml_tree(text: str, file: str) -> Tree:
    if "\u00a0" in text:  # from a web page; YAML takes it for a letter, which changes what is indented under what
        text = re.sub(r"(?m)^[ \u00a0-]*([\w -]+:\u00a0)?", lambda found: found[0].replace("\u00a0", " "), text)
    try:
        return _Composer(file).compose(text)
    except yaml.MarkedYAMLError as error:
        mend = next((mend for sign, mend in _MENDS.items() if sign in str(error.problem)), "")
        if not mend:
            begun = f" from line {error.context_mark.line + 1} on" if error.context_mark else ""
            mend = f"Check the indentation, brackets and quotes{begun}"
        place = f"line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise WorkbookError(Problem(file, f"this is not valid YAML: {error.problem}", mend, place)) from None
    except yaml.YAMLError:
        found = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, found.start() if found else 0) + 1
        mend = 'Remove it, or write it in double quotes as an escape, such as "\\x07"'
        raise WorkbookError(Problem(file, "YAML cannot hold a control character", mend, f"line {line}")) from None


class _Composer:
    """Builds the tree from the parser's events, so that a file over a limit is refused before it is all read."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.anchors: dict[str, tuple[Tree, int, str]] = {}  # each one's node, size and top-level key
        self.anchor_holders: set[str] = set()
        self.size = 0
        self.stack = [_Open(None, 0)]

    def compose(self, text: str) -> Tree:
        children = self.stack[0].children
        for event in iter(Loader(text).get_event, None):
            kind = type(event)
            if kind is yaml.ScalarEvent:
                cell = Cell(event.value, self.file, f"line {event.start_mark.line + 1}")
                children.append(cell)
                self.size += 1
                if event.anchor or event.tag:
                    self._marked(event, cell, 1)
            elif kind in (yaml.MappingStartEvent, yaml.SequenceStartEvent):
                self.stack.append(_Open(event, self.size))
                children = self.stack[-1].children
                self.size += 1
                if len(self.stack) > MAX_DEPTH:
                    raise too_deep(self.file, f"line {event.start_mark.line + 1}")
            elif kind in (yaml.MappingEndEvent, yaml.SequenceEndEvent):
                node = self._close(self.stack.pop())
                children = self.stack[-1].children
                children.append(node)
                self._stop_at_too_many_jobs()
            elif kind is yaml.AliasEvent:
                children.append(self._alias(event))
            if self.size > MAX_NODES:
                message = f"with its aliases expanded, it has over {MAX_NODES:,} values"
                raise self._refusal(event, message, "Use fewer values, or fewer aliases")
        return self._document()

    def _document(self) -> Tree:
        documents = [node for node in self.stack[0].children if not (isinstance(node, Cell) and node.blank)]
        if len(documents) > 1:
            raise WorkbookError(problem_at(documents[1], "a second document starts here", "Remove the --- before it"))
        if documents and isinstance(documents[0], Pairs):
            documents[0].anchor_holders = self.anchor_holders
        return documents[0] if documents else Cell("", self.file)

    def _refusal(self, event: Any, message: str, mend: str) -> WorkbookError:
        return WorkbookError(Problem(self.file, message, mend, f"line {event.start_mark.line + 1}"))

    def _marked(self, event: Any, node: Tree, size: int) -> None:
        if event.tag and not _CORE_TAGS.fullmatch(event.tag):
            raise self._refusal(event, f"the tag {event.tag} is not read", "Put quotes around text that starts with !")
        if event.anchor:
            self.anchors[event.anchor] = node, size, self._top_key()

    def _top_key(self) -> str:
        top = self.stack[1].children if len(self.stack) > 1 else []
        key = top[(len(top) - 1) // 2 * 2] if top else None
        return key.text if isinstance(key, Cell) else ""

    def _stop_at_too_many_jobs(self) -> None:
        """Refuse a list of too many jobs at once, as the rest of the file may be very long."""
        opened = self.stack[-1]
        listed = len(self.stack) == 3 and isinstance(opened.start, yaml.SequenceStartEvent)
        if listed and key_of(self._top_key()) == "jobs" and (excess := too_many("jobs", len(opened.children))):
            raise WorkbookError(excess.problem(self.file, opened.children[-1].place))

    def _alias(self, event: Any) -> Tree:
        if event.anchor not in self.anchors:
            mend = f"Define &{event.anchor} above it, or put quotes around text that starts with *"
            raise self._refusal(event, f"*{event.anchor} refers to no finished anchor", mend)
        node, size, holder = self.anchors[event.anchor]
        self.anchor_holders.add(holder)
        self.size += size
        return node

    def _close(self, opened: _Open) -> Tree:
        place = f"line {opened.start.start_mark.line + 1}"
        node: Tree
        if isinstance(opened.start, yaml.SequenceStartEvent):
            node = Items(opened.children, self.file, place)
        else:
            node = Pairs(_merged(opened.children), self.file, place)
        self._marked(opened.start, node, self.size - opened.size_before)
        return node


def _merged(children: list[Tree]) -> list[tuple[Cell, Tree]]:
    """A map's pairs with each `<<` resolved: its own keys win, then the earlier of the merged maps."""
    pairs: list[tuple[Cell, Tree]] = []
    merged: list[Tree] = []
    for key, value in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key, Cell):
            raise WorkbookError(problem_at(key, "a key here is not plain text", "Put quotes around text with { or ["))
        if key.text == "<<":
            merged += value.nodes if isinstance(value, Items) else [value]
        else:
            pairs.append((key, value))
    for source in merged:
        if not isinstance(source, Pairs):
            mend = "Point it at an anchor of `field: value` lines"
            raise WorkbookError(problem_at(source, "<< can merge only maps", mend))
        taken = {key_of(key.text) for key, _ in pairs}
        pairs += [pair for pair in source.pairs if key_of(pair[0].text) not in taken]
    return pairs
