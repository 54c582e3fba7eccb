"""Sets and removes values in an inventory's YAML text, and leaves every other character as it is.

A library that loads and dumps the whole document cannot do this. ruamel.yaml drops the comments inside `{ }` and those
that follow a removed key, and respells lines that were not edited.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ..formats.yaml_nodes import YamlNode, field_key, parse, scalar
from .records import Address

ValueMap = Mapping[str, str]  # `value` and the parts of its provenance
Edits = Mapping[Address, ValueMap | None]  # None removes the field
_COMMA = re.compile(r"(?:\s|#.*\n)*, *")


class _Splice(NamedTuple):
    start: int
    end: int
    text: str


def edit_yaml(text: str, edits: Edits) -> str:
    """Raises LookupError if a row cannot be found. The caller must read the result again to check it."""
    newline = "\r\n" if "\r\n" in text else "\n"
    text = re.sub(r"\r\n?", "\n", text)
    text += "" if text.endswith("\n") else "\n"
    text = _with_sections(text, {address.section for address in edits if not address.row})
    while (freed := _unshared(text, edits)) != text:
        text = freed
    rows = _rows(parse(text), edits)
    splices = [splice for row, changes in rows.items() for splice in _edit_row(text, row, changes)]
    return _spliced(text, splices).replace("\n", newline)


def add_rows(text: str, section: str, rows: Mapping[str, Sequence[str]]) -> str:
    """Add rows at the end of a table, in the table's own form. Each has its name, and its lines without a margin."""
    table = _table(parse(text), section)
    if table is None or not table.children:
        raise LookupError(section)
    if table.flow:
        entries = {scalar(name): [line for line in lines if not line.startswith("#")] for name, lines in rows.items()}
        added = [
            f"{{{', '.join([f'name: {name}', *own])}}}" if table.kind == "list" else f"{name}: {{{', '.join(own)}}}"
            for name, own in entries.items()
        ]
        return _spliced(text, [_Splice(table.children[-1].end, table.children[-1].end, ", ".join(["", *added]))])
    first = table.children[0].start
    margin = " " * _column(text, text.rindex("-", 0, first) if table.kind == "list" else first)
    opening = "- name: {}" if table.kind == "list" else "{}:"
    blocks = [f"\n{margin}" + f"\n{margin}  ".join([opening.format(scalar(name)), *own]) for name, own in rows.items()]
    end = _end_of_block(text, table.end, len(margin) + 1)
    return _spliced(text, [_Splice(end, end, "".join(blocks))])


def edit_comments(text: str, section: str, edits: Mapping[str, tuple[str, Sequence[str]]]) -> str:
    """In each named row, remove the lines of comment that fit a pattern, and add others at its end."""
    rows, splices = dict(_named_rows(parse(text), section)), []
    for name, (pattern, lines) in edits.items():
        row = rows[name]
        column = _column(text, row.children[0].start if row.children else row.start)
        end = _end_of_block(text, row.end, column)
        kept = re.sub(rf"\n *# (?:{pattern}).*", "", text[row.start : end])
        splices.append(_Splice(row.start, end, f"\n{' ' * column}".join([kept, *lines])))
    return _spliced(text, splices)


def replace_overlaps(text: str, rows: Sequence[str]) -> str:
    """Make these lines the list of overlaps, in place of any that the text has."""
    root = parse(text)
    holders = [root.get("schedule") or root, root]
    key, value = next((each for node in holders for each in node.entries if each[0].key == "overlaps"), (None, None))
    margin = " " * _column(text, (key or root.children[0]).start)
    block = "overlaps:" + "".join(f"\n{margin}  {row}" for row in rows)
    return _spliced(text, [_Splice(key.start, value.end, block)]) if key and value else f"{text}\n{margin}{block}\n"


def _end_of_block(text: str, position: int, column: int) -> int:
    """The end of a position's line, or of the comments below it that stand at least so far in."""
    rest = re.compile(rf".*(\n {{{column},}}#.*)*").match(text, position)
    return rest.end() if rest else position


def _spliced(text: str, splices: list[_Splice]) -> str:
    parts, position = [], 0
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        if start >= position:  # else it lies within text that has been replaced
            parts += [text[position:start], new]
            position = end
    return "".join([*parts, text[position:]])


def _with_sections(text: str, sections: set[str]) -> str:
    """The text, with an empty map for each of these sections that it lacks."""
    for section in sorted(sections):
        root = parse(text)
        node = root.get(section)
        if root.kind != "map":
            raise LookupError(section)
        if node is None and root.flow:
            text = _spliced(text, [_added_in_flow(root, [f"{section}: {{}}"])])
        elif node is None:
            end = text.index("\n", root.end)
            text = f"{text[:end]}\n\n{' ' * _column(text, root.children[0].start)}{section}: {{}}{text[end:]}"
        elif node.kind == "scalar":
            text = f"{text[: node.start].rstrip(' ')} {{}}{text[node.end :]}"
    return text


def _rows(root: YamlNode, edits: Edits) -> dict[YamlNode, dict[str, ValueMap | None]]:
    named = {section: dict(_named_rows(root, section)) for section in {edit.section for edit in edits if edit.row}}
    rows: dict[YamlNode, dict[str, ValueMap | None]] = defaultdict(dict)
    for address, value in edits.items():
        row = named[address.section].get(address.row) if address.row else root.get(address.section)
        if row is None or row.resolved.kind != "map":
            raise LookupError(str(address))
        rows[row][address.name] = value
    return rows


def _table(root: YamlNode, section: str) -> YamlNode | None:
    """A table is a list of rows, a map of them by name, or a single row; or one of those under `rows`."""
    table = root if root.kind == "list" else root.get(section)
    return table and (table.get("rows") or table).resolved


def _named_rows(root: YamlNode, section: str) -> Iterator[tuple[str, YamlNode]]:
    if (table := _table(root, section)) is None:
        return
    single = table.get("name")
    if table.kind == "list" or (single and single.resolved.kind == "scalar"):
        for row in table.children if table.kind == "list" else [table]:
            if name := row.get("name"):
                yield name.resolved.text.strip(), row
    else:
        yield from ((key.text.strip(), row) for key, row in table.entries)


def _unshared(text: str, edits: Edits) -> str:
    """Write out each alias or merge, where an edit would change another row or have no effect."""
    root = parse(text)
    changing: set[YamlNode] = set()
    merges: set[YamlNode] = set()  # maps whose `<<` is to be spelled out
    aliases: set[YamlNode] = set()
    for row, changes in _rows(root, edits).items():
        if row.kind == "alias":
            aliases.add(row)
            continue
        names = set(map(field_key, changes))
        changing.add(row)
        changing.update(node for key, value in row.entries if key.key in names for node in (key, *value.walk()))
        if any(key.key == field_key(name) for key, _ in row.inherited() for name in changes if changes[name] is None):
            merges.add(row)

    nodes = list(root.walk())
    merged_by = {
        source: node
        for node in nodes
        for key, value in node.entries
        if key.merges
        for source in (value.children if value.kind == "list" else [value])
    }
    while True:
        # An anchor that stands inside a `<<` goes with it.
        changing.update(inner for source, node in merged_by.items() if node in merges for inner in source.walk())
        users = [node for node in nodes if node.target in changing]
        aliases.update(user for user in users if user not in merged_by)
        if not (more := {merged_by[user] for user in users if user in merged_by} - merges):
            break
        merges |= more
    splices = [_Splice(alias.start, alias.end, alias.in_flow()) for alias in aliases]
    return _spliced(text, splices + [splice for node in merges for splice in _spelled_out(text, node)])


def _spelled_out(text: str, node: YamlNode) -> Iterator[_Splice]:
    own = {key for key, _ in node.entries}
    taken = [f"{key.in_flow()}: {value.in_flow()}" for key, value in node.all_entries() if key not in own]
    for key, value in node.entries:
        if key.merges and not taken:
            yield from _removed(text, node, [key])
        elif key.merges:
            margin = "\n" + " " * _column(text, key.start)
            comments = "".join(comment + margin for comment in _comments(text, key, value))
            yield _Splice(key.start, value.end, comments + (", " if node.flow else margin).join(taken))
            taken = []


def _edit_row(text: str, row: YamlNode, changes: Mapping[str, ValueMap | None]) -> Iterator[_Splice]:
    own = {key.key: (key, value) for key, value in row.entries}
    gone = [own[field_key(name)] for name, new in changes.items() if new is None and field_key(name) in own]
    yield from _removed(text, row, [key for key, _ in gone])
    indent = " " * _column(text, row.children[0].start) if row.children else ""
    added = []
    for name, new in changes.items():
        if new is not None and field_key(name) in own:
            yield _replaced(text, *own[field_key(name)], new, row.flow)
        elif new is not None:
            added.append(f"{name}: {flow_map(new)}" if row.flow else f"\n{indent}{name}:{_in_block(new, indent)}")
    if added and row.flow:
        yield _added_in_flow(row, added, len(gone))
    elif added:
        after = text.index("\n", max((value.end for _, value in gone), default=row.end))
        yield _Splice(after, after, "".join(added))


def _added_in_flow(row: YamlNode, entries: list[str], removed: int = 0) -> _Splice:
    at = row.children[-1].end if row.children else row.end - 1
    return _Splice(at, at, (", " if len(row.entries) > removed else "") + ", ".join(entries))


def _replaced(text: str, key: YamlNode, value: YamlNode, new: ValueMap, flow: bool) -> _Splice:
    indent = " " * _column(text, key.start)
    comments = _comments(text, key, value)
    name = text[key.start : key.end]
    if flow or value.flow:
        kept = "".join(f"{comment}\n{indent}" for comment in comments)
        return _Splice(key.start, value.end, f"{kept}{name}: {flow_map(new)}")
    end = text.index("\n", value.end)
    kept = "".join(f"\n{indent}  {comment}" for comment in comments)
    return _Splice(key.start, end, f"{name}:{text[value.end : end].rstrip()}{kept}{_in_block(new, indent)}")


def _removed(text: str, row: YamlNode, keys: list[YamlNode]) -> Iterator[_Splice]:
    """Lines that are removed stay as comments. An entry inside `{ }` is deleted, with one comma."""
    last_kept = max((key.start for key, _ in row.entries if key not in keys), default=0)
    previous_end = row.start
    for key, value in row.entries:
        column = _column(text, key.start)
        if key in keys and not row.flow:
            lines = re.sub(rf"\n( {{0,{column}}})", r"\n\1# ", text[key.start : value.end])
            yield _Splice(key.start, value.end, f"# {lines}")
        elif key in keys:
            start, end, comments = key.start, value.end, _comments(text, key, value)
            if key.start < last_kept and (after := _COMMA.match(text, end)):
                end, comments = after.end(), comments + re.findall("#.*", after[0])
            elif _COMMA.match(text, previous_end):
                start, comments = previous_end, re.findall("#.*", text[previous_end:start]) + comments
            yield _Splice(start, end, "".join(f" {comment}\n{' ' * column}" for comment in comments))
        previous_end = value.end


def _comments(text: str, key: YamlNode, value: YamlNode) -> list[str]:
    """The comments between a key and the end of its value."""
    found, position = [], key.end
    for leaf in value.walk():
        if leaf.kind in ("scalar", "alias"):
            found += re.findall("#.*", text[position : leaf.start])
            position = leaf.end
    return found + re.findall("#.*", text[position : value.end])


def _column(text: str, position: int) -> int:
    return position - text.rfind("\n", 0, position) - 1


def flow_map(new: ValueMap) -> str:
    return "{" + ", ".join(f"{part}: {scalar(typed)}" for part, typed in new.items()) + "}"


def _in_block(new: ValueMap, indent: str) -> str:
    return "".join(f"\n{indent}  {part}: {scalar(typed)}" for part, typed in new.items())
