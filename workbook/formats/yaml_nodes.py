"""YAML as it is written: where each node stands in the text, with aliases and merges left as they are."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import yaml

from .cells import key_of

Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # it leaves every scalar as text
_PLAIN = re.compile(r"\w[\w .%/+()-]*(?<! )")


@dataclass(eq=False)
class YamlNode:
    kind: Literal["scalar", "list", "map", "alias"]
    start: int  # of its anchor or tag, if it has one
    end: int
    text: str = ""
    plain: bool = True  # a scalar without quotes
    flow: bool = False
    children: list["YamlNode"] = field(default_factory=list)  # of a map: key, value, key, value
    target: "YamlNode | None" = None

    @property
    def resolved(self) -> "YamlNode":
        return self.target or self

    @property
    def entries(self) -> list[tuple["YamlNode", "YamlNode"]]:
        return list(zip(self.children[::2], self.children[1::2], strict=True)) if self.kind == "map" else []

    @property
    def key(self) -> str:
        """This scalar as a field's name, with every difference of spelling removed."""
        return field_key(self.resolved.text)

    @property
    def merges(self) -> bool:
        return self.text == "<<"

    def get(self, name: str) -> "YamlNode | None":
        return next((value for key, value in self.resolved.all_entries() if key.key == field_key(name)), None)

    def walk(self) -> Iterator["YamlNode"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def inherited(self) -> list[tuple["YamlNode", "YamlNode"]]:
        """The entries that a map takes through `<<`, the ones that win first."""
        taken = []
        for key, value in self.entries:
            if key.merges:
                for source in value.resolved.children if value.resolved.kind == "list" else [value]:
                    taken += source.resolved.all_entries()
        return taken

    def all_entries(self) -> list[tuple["YamlNode", "YamlNode"]]:
        found: dict[str, tuple[YamlNode, YamlNode]] = {}
        for key, value in [*self.entries, *self.inherited()]:
            if not key.merges:
                found.setdefault(key_of(key.resolved.text), (key, value))
        return list(found.values())

    def in_flow(self) -> str:
        """The same data on one line, with no anchor or alias."""
        node = self.resolved
        if node.kind == "map":
            return "{" + ", ".join(f"{key.in_flow()}: {value.in_flow()}" for key, value in node.all_entries()) + "}"
        if node.kind == "list":
            return "[" + ", ".join(child.in_flow() for child in node.children) + "]"
        if node.plain and node.text in ("", "~"):
            return "null"
        return node.text if node.plain and _PLAIN.fullmatch(node.text) else _quoted(node.text)


def field_key(name: str) -> str:
    return key_of(name).replace("_", "")


def _quoted(text: str) -> str:
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in json.dumps(text, ensure_ascii=False))


def scalar(text: str) -> str:
    """Text as a scalar that reads back as that text, in a block or a flow."""
    return text if _PLAIN.fullmatch(text) else _quoted(text)


def parse(text: str) -> YamlNode:
    """The tree of a document that is known to be valid YAML."""
    top = YamlNode("list", 0, 0)
    parents = [top]
    anchors: dict[str, YamlNode] = {}
    event: Any
    for event in yaml.parse(text, Loader):
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, yaml.CollectionEndEvent):
            done = parents.pop()
            # A block's own end mark lies past the comments that follow it.
            done.end = end if done.flow else done.children[-1].end
        elif isinstance(event, yaml.AliasEvent):
            parents[-1].children.append(YamlNode("alias", start, end, target=anchors[str(event.anchor)]))
        elif isinstance(event, yaml.NodeEvent):
            if isinstance(event, yaml.ScalarEvent):
                node = YamlNode("scalar", start, start + len(text[start:end].rstrip()), event.value, not event.style)
            else:
                is_map = isinstance(event, yaml.MappingStartEvent)
                node = YamlNode("map" if is_map else "list", start, end, flow=bool(getattr(event, "flow_style", False)))
            parents[-1].children.append(node)
            if node.kind != "scalar":
                parents.append(node)
            if event.anchor:
                anchors[event.anchor] = node
    return next(document for document in top.children if document.kind != "scalar")
