"""Sets and removes values in an inventory's YAML text, and keeps its comments.

It edits ruamel.yaml's tree of nodes, in which scalars keep their spelling and an alias is the node that it names.
"""

import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.anchor import Anchor
from ruamel.yaml.error import CommentMark
from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.tokens import CommentToken

from ..formats.cells import key_of
from ..model.fields import ADJUSTABLE, TIERS
from .records import Address

ValueMap = Mapping[str, str]  # `value` and the parts of its provenance
Edits = Mapping[Address, ValueMap | None]  # None removes the field; for a name, the row
_Node = Any  # ruamel.yaml's nodes have no useful types
_Parts = tuple[tuple[str, str], ...]  # of a provenance

_SOURCES = "x-sources"  # lists each provenance that several values share
_PLAIN = re.compile(r"\w[\w .%/+()÷-]*")
_MAP, _LIST = "tag:yaml.org,2002:map", "tag:yaml.org,2002:seq"


def edit_yaml(text: str, edits: Edits) -> str:
    """The text with these edits. Rows and sections that it lacks are added. The caller must read the result back."""
    newline = "\r\n" if "\r\n" in text else "\n"
    text = re.sub(r"\r\n?", "\n", text).removesuffix("\n") + "\n"
    yaml = YAML()
    yaml.width = 1_000_000
    dash = 0 if re.search(r"(?m)^- ", text) else 2
    yaml.indent(mapping=2, sequence=dash + 2, offset=dash)
    root = yaml.compose(text)
    if isinstance(root, SequenceNode):  # a bare list of jobs
        root = MappingNode(_MAP, [(_scalar("jobs"), root)])
    for node in _walk(root):
        if isinstance(node.anchor, str):
            node.anchor = _anchor(node.anchor)

    shared = _shared_sources(root, edits, text)
    rows = {place: _own_row(root, *place) for place in dict.fromkeys(address[:2] for address in edits)}
    for address, new in edits.items():
        row = rows[address[:2]]
        if new is None and address.name == "name":
            _remove_row(root, address.section, row)
        elif new is None:
            _remove(row, address.name)
        elif address.name != "name":
            _set(row, address.name, _value(new, shared))
    for (_, before), (key, section) in pairwise(root.value):
        if not (key.start_mark or root.flow_style or isinstance(section, ScalarNode)):  # a blank line above a new one
            _add_below(before, "\n")
    _drop_unused_sources(root)

    stream = io.StringIO()
    yaml.serialize(root, stream)
    return _with_lost_comments(stream.getvalue(), text).replace("\n", newline)


def _with_lost_comments(edited: str, original: str) -> str:
    """A comment that has no place any more, such as one inside a replaced `{ }`, goes to the end."""
    comments = re.findall(r"(?m)(?:^|\s)(#.*?)\s*$", original)
    return edited + "".join(f"{comment}\n" for comment in comments if comment not in edited)


# Finding rows


def _own_row(root: _Node, section: str, name: str) -> _Node:
    """The map that holds a row's fields. No alias refers to it, so an edit changes this row alone."""
    holder = root
    if section == "plan":
        return root
    if section in TIERS:
        holder = _section(root, "tiers")
    elif section in ADJUSTABLE:
        holder = _section(root, "adjustments")
    elif section == "overlaps" and _get(root, section) is None:
        holder = _section(root, "schedule")
    if not name:
        return _unshared(holder, section, _section(holder, section))
    table = _section(holder, section, SequenceNode)
    table = _get(table, "rows") or table
    if isinstance(table, SequenceNode):
        found = [row for row in table.value if _name(row) == name]
        return _unshared(table, name, found[0]) if found else _new_row(table, name)
    if _name(table):  # one row, without its dash
        if _name(table) != name:
            raise LookupError(name)
        return table
    return _unshared(table, name, _section(table, name))


def _section(holder: _Node, key: str, kind: type[_Node] = MappingNode) -> _Node:
    """What stands under a key. If nothing does, an empty map or list is put there."""
    node = _get(holder, key)
    if node is None or isinstance(node, ScalarNode):
        node = kind(_MAP if kind is MappingNode else _LIST, [], flow_style=holder.flow_style)
        _set(holder, key, node)
    return node


def _new_row(table: _Node, name: str) -> _Node:
    row = MappingNode(_MAP, [(_scalar("name"), _scalar(name))], flow_style=table.flow_style)
    if table.value and not table.flow_style:
        _add_below(row, _take_below(table))
        _add_below(table, "\n")
    table.value.append(row)
    return row


def _remove_row(root: _Node, section: str, row: _Node) -> None:
    table = _get(root, section)
    table = _get(table, "rows") or table
    table.value = [each for each in table.value if each is not row]


def _name(row: _Node) -> str:
    node = _get(row, "name")
    return str(node.value).strip() if isinstance(node, ScalarNode) else ""


def _key(text: str) -> str:
    return key_of(text).replace("_", "") or text


def _get(node: _Node, key: str) -> _Node:
    place = _place(entries := _entries(node), key)
    return None if place is None else entries[place][1]


def _place(entries: list[tuple[_Node, _Node]], key: str) -> int | None:
    """Which entry has this key: as it is spelled, or else in any spelling."""
    keys = [own.value.strip() for own, _ in entries]
    if key in keys:
        return keys.index(key)
    return next((place for place, own in enumerate(keys) if _key(own) == _key(key)), None)


def _entries(node: _Node) -> list[tuple[_Node, _Node]]:
    """A map's own entries, then those that it takes through `<<`."""
    if not isinstance(node, MappingNode):
        return []
    entries = [(key, value) for key, value in node.value if key.value != "<<"]
    for merged in (value for key, value in node.value if key.value == "<<"):
        for source in merged.value if isinstance(merged, SequenceNode) else [merged]:
            taken = {_key(key.value) for key, _ in entries}
            entries += [(key, value) for key, value in _entries(source) if _key(key.value) not in taken]
    return entries


def _walk(node: _Node) -> Iterator[_Node]:
    """The node and all below it, once for each time that they are used."""
    yield node
    if isinstance(node, SequenceNode):
        for item in node.value:
            yield from _walk(item)
    elif isinstance(node, MappingNode):
        for key, value in node.value:
            yield key
            yield from _walk(value)


def _unshared(holder: _Node, name: str, row: _Node) -> _Node:
    """The row, or a copy in its place if it has an anchor. What refers to the anchor keeps the old values."""
    if not row.anchor:
        return row
    copy = _copy(row)
    copy.flow_style = row.flow_style
    if isinstance(holder, SequenceNode):
        holder.value = [copy if item is row else item for item in holder.value]
    else:
        _set(holder, name, copy)
    return copy


def _copy(node: _Node) -> _Node:
    """The same data, with no anchor, merge or comment."""
    if isinstance(node, MappingNode):
        return MappingNode(_MAP, [(_copy(key), _copy(value)) for key, value in _entries(node)], flow_style=True)
    if isinstance(node, SequenceNode):
        return SequenceNode(_LIST, [_copy(item) for item in node.value], flow_style=True)
    return _scalar(node.value)


# Changing fields


def _set(row: _Node, name: str, value: _Node) -> None:
    place = _place(row.value, name)
    if place is None:
        below = _take_below(row) if row.value and not row.flow_style else ""
        row.value.append((_scalar(name), value))
    else:
        key, old = row.value[place]
        below = "" if row.flow_style else _comments_in(key, old)
        row.value[place] = (_scalar(key.value), value)
    _add_below(value, below)


def _remove(row: _Node, name: str) -> None:
    """A plain line that is removed stays as a comment."""
    place = _place(row.value, name)
    if place is not None:
        key, old = row.value.pop(place)
        if place and not row.flow_style and key.start_mark:
            plain = isinstance(old, ScalarNode) and old.value.isprintable()
            line = f"{' ' * key.start_mark.column}# {key.value}: {old.value}\n" if plain else ""
            _add_below(row.value[place - 1][1], line + _comments_in(key, old))
    if _get(row, name) is not None:  # it comes through `<<`, which is spelled out without it
        own = [entry for entry in row.value if entry[0].value != "<<"]
        merged = _entries(row)[len(own) :]
        row.value = own + [(_copy(key), _copy(value)) for key, value in merged if _key(key.value) != _key(name)]


def _scalar(text: str) -> _Node:
    if _PLAIN.fullmatch(text) or not text:
        return ScalarNode(VersionedResolver().resolve(ScalarNode, text, (True, False)), text)
    return ScalarNode("tag:yaml.org,2002:str", text, style='"')


def _map(parts: _Parts) -> _Node:
    return MappingNode(_MAP, [(_scalar(part), _scalar(text)) for part, text in parts])


def _anchor(name: str) -> Any:
    anchor: Any = Anchor()
    anchor.value, anchor.always_dump = name, True
    return anchor


def _provenance(new: ValueMap) -> _Parts:
    return tuple((part, text) for part, text in new.items() if part != "value")


def _value(new: ValueMap, shared: Mapping[_Parts, _Node]) -> _Node:
    provenance = _provenance(new)
    if not provenance:
        return _scalar(new["value"])
    if provenance not in shared:
        return _map(tuple(new.items()))
    entries = [(_scalar("value"), _scalar(new["value"])), (_scalar("provenance"), shared[provenance])]
    return MappingNode(_MAP, entries, flow_style=True)


# Provenance that is stated once


def _shared_sources(root: _Node, edits: Edits, text: str) -> dict[_Parts, _Node]:
    """The entries of `x-sources`, which gains each provenance that several of the new values have."""
    listed = _get(root, _SOURCES)
    sources = listed.value if isinstance(listed, SequenceNode) else []
    shared = {tuple((key.value, str(value.value)) for key, value in _entries(each)): each for each in sources}
    anchors = set(re.findall(r"&([\w-]+)", text))
    for parts, uses in Counter(_provenance(new) for new in edits.values() if new).items():
        if parts and uses > 1 and parts not in shared:
            shared[parts] = _map(parts)
            shared[parts].anchor = _anchor(_new_anchor(dict(parts), anchors))
            sources.append(shared[parts])
    if sources and listed is None:
        # An anchor must stand before its aliases, so the list goes above the first section.
        place = next(
            (at for at, (_, node) in enumerate(root.value) if not isinstance(node, ScalarNode)), len(root.value)
        )
        listed = SequenceNode(_LIST, sources, flow_style=root.flow_style)
        if place and not root.flow_style:
            _add_below(listed, _take_below(root.value[place - 1][1]))
        root.value.insert(place, (_scalar(_SOURCES), listed))
    return shared


def _new_anchor(provenance: ValueMap, taken: set[str]) -> str:
    """A name such as `slurm-accounting` or `assumed-2`. It is added to those taken."""
    status = provenance.get("status", "unknown")
    words = provenance.get("boundary", "") if status == "measured" else status
    stem = "-".join(re.findall("[a-z0-9]+", words.lower())[:3]) or status
    names = [stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 3))]
    name = next(name for name in names if name not in taken)
    taken.add(name)
    return name


def _drop_unused_sources(root: _Node) -> None:
    listed = _get(root, _SOURCES)
    if isinstance(listed, SequenceNode):
        uses = Counter(map(id, _walk(root)))
        listed.value = [each for each in listed.value if uses[id(each)] > 1 or not each.anchor]


# Comments. ruamel.yaml hangs each on the last value before it, with all the lines of comment that follow.


def _last_value(node: _Node) -> _Node:
    while not isinstance(node, ScalarNode) and node.value and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
    return node


def _holds_comments(node: _Node) -> bool:
    """An anchored node is also used elsewhere, and a comment below `|` or `>` could become part of the text."""
    if node.anchor:
        return False
    return node.style not in ("|", ">") if isinstance(node, ScalarNode) else bool(node.flow_style)


def _take_below(node: _Node) -> str:
    """Remove the lines of comment below a node, and give them. A comment on its own last line stays."""
    last = _last_value(node)
    if not (_holds_comments(last) and last.comment and last.comment[0]):
        return ""
    on_line, _, below = last.comment[0].value.partition("\n")
    last.comment[0].value = f"{on_line}\n"
    if not on_line:
        last.comment[0] = None
    return str(below)


def _add_below(node: _Node, lines: str) -> None:
    last = _last_value(node)
    if not (lines and _holds_comments(last)):
        return
    if last.comment and last.comment[0]:
        last.comment[0].value += lines
    else:
        last.comment = [CommentToken(f"\n{lines}", CommentMark(0)), None]


def _comments_in(key: _Node, value: _Node) -> str:
    """The comments of an entry and those below it, each on a line of its own."""
    if value.anchor or not key.start_mark:
        return ""
    nodes = [value] if _holds_comments(value) else _walk(value)
    texts = [node.comment[0].value for node in nodes if node.comment and node.comment[0]]
    margin = " " * key.start_mark.column
    return "".join(margin + text if text.startswith("#") else text.removeprefix("\n") for text in texts)
