"""Sorts a file's tree into sections, rows and fields. Each value is still text, with the provenance that covers it."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from ..errors import WorkbookError
from ..formats.cells import Cell, Items, Pairs, Tree, key_of, problem_at, quoted
from ..formats.kinds import Kind
from ..formats.problem_log import ProblemLog
from ..formats.suggest import did_you_mean, nearest
from ..model.fields import ADJUSTABLE, FIELDS, STAGES, TABLES, TIERS
from .limits import VERSION
from .records import Address
from .rules import too_many
from .values import PROVENANCE_FIELDS, RANGE_ENDS, field_meant

RawProvenance = tuple[tuple[str, Cell], ...]  # parts of a provenance, the nearest last
TableLoader = Callable[[Cell, str], Tree]  # reads the file that a cell names, as rows of that section

_PLAIN_SECTIONS = ("boundaries", "environment", "schedule", "site")
_SECTIONS = (*_PLAIN_SECTIONS, "tiers", *TABLES, "requirements", "options", "adjustments")
_TOP = ("version", "provenance", *PROVENANCE_FIELDS, *FIELDS["plan"], *_SECTIONS)
_EXTRA_KEYS = {"recovery": ("starts_after",), "schedule": ("overlaps",)}
_KEYS = {
    section: dict.fromkeys([*fields, "provenance", *PROVENANCE_FIELDS, *_EXTRA_KEYS.get(section, ())])
    for section, fields in FIELDS.items()
}
_cached_key = lru_cache(maxsize=4096)(key_of)


@dataclass
class RawRow:
    """A row, or a section without rows, whose values are still text."""

    section: str
    node: Tree
    name: str = ""
    cover: RawProvenance = ()
    values: dict[str, tuple[Cell | Items, RawProvenance]] = field(default_factory=dict)
    ends: dict[str, dict[str, Tree]] = field(default_factory=dict)  # by field, its `low` and `high`
    reported: set[str] = field(default_factory=set)  # fields with a problem, which must not be called missing too

    def path(self, name: str = "") -> str:
        return str(Address(self.section, self.name, name))


class Outline:
    def __init__(self, root: Tree, log: ProblemLog, load_table: TableLoader) -> None:
        self.raw_rows: list[RawRow] = []
        self.requirements: Tree = Items([])
        self.options: Tree | None = None
        self._log = log
        self._load_table = load_table
        self._top(root)

    def _top(self, root: Tree) -> None:
        if isinstance(root, Items):
            self._table("jobs", root, ())
            return
        if isinstance(root, Cell):
            message = "the file is empty" if root.blank else "this is not an inventory"
            mend = "List at least one job under `jobs:`; `workbook init` shows how"
            raise WorkbookError(problem_at(root, message, mend))
        for key, value in root.pairs:
            if key_of(key.text) == "version":
                _check_version(value)
        plan = RawRow("plan", root)
        kept = [pair for pair in root.pairs if not _is_scratch(pair[0].text, root.anchor_holders)]
        entries = self._entries(Pairs(kept, root.file, root.place), _TOP, plan)
        plan.cover = self._cover(entries, plan)
        self.raw_rows.append(plan)
        if "overlaps" in entries and _has_key(entries.get("schedule"), "overlaps"):
            self._log.error(entries["overlaps"], "overlaps are given twice", "Keep those under `schedule:`")
        for name, node in entries.items():
            if name in FIELDS["plan"]:
                self._value(plan, name, node)
            elif name in TABLES:
                self._table(name, node, plan.cover)
            elif name in _PLAIN_SECTIONS:
                self._fill(RawRow(name, node), plan.cover)
            elif name == "tiers":
                self._tiers(node, plan.cover)
            elif name == "requirements":
                self.requirements = self._load_table(node, name) if isinstance(node, Cell) and not node.blank else node
            elif name == "options":
                self.options = node
            elif name == "adjustments":
                self._adjustments(node)

    def _entries(self, node: Tree, known: Collection[str], raw: RawRow, within: str = "") -> dict[str, Tree]:
        """A map's values by key. Unknown and repeated keys are reported."""
        if not isinstance(node, Pairs):
            if not (isinstance(node, Cell) and node.blank):
                mend = "Write one `field: value` on each line, with a space after the colon"
                self._log.error(node, "fields with their values belong here", mend, raw.path(within))
            return {}
        entries: dict[str, Tree] = {}
        for key, value in node.pairs:
            name = _cached_key(key.text)
            if name not in known:
                name = next((other for other in known if other.replace("_", "") == name.replace("_", "")), name)
            if name in known and name not in entries:
                entries[name] = value
                continue
            path = raw.path(f"{within}.{key.text[:60]}" if within else key.text[:60])
            if name in entries:
                self._log.error(key, f"{name} is given twice, first on {entries[name].place}", "Keep one", path)
            else:
                self._log.error(key, f"there is no field {quoted(key.text)} here", _mend_key(name, known), path)
                raw.reported.add(nearest(name, known) or name)
        return entries

    def _cover(self, entries: dict[str, Tree], raw: RawRow, within: str = "") -> RawProvenance:
        """Take the provenance out of `entries`. It is a `provenance:` map, or keys such as `owner:`."""
        parts = [(name, entries.pop(name)) for name in PROVENANCE_FIELDS if name in entries]
        if "provenance" in entries:
            nested = self._entries(entries.pop("provenance"), PROVENANCE_FIELDS, raw, within or "provenance")
            for name, node in parts:
                if name in nested:
                    self._log.error(node, f"{name} is also given under provenance", "Keep one", raw.path(name))
            parts += nested.items()
        for name, node in parts:
            if not isinstance(node, Cell):
                self._log.error(node, "one value belongs here", "Put quotes around the text", raw.path(name))
        return tuple((name, node) for name, node in parts if isinstance(node, Cell))

    def _fill(self, raw: RawRow, cover: RawProvenance) -> None:
        entries = self._entries(raw.node, _KEYS[raw.section], raw)
        raw.cover = cover + self._cover(entries, raw)
        self.raw_rows.append(raw)
        for name, node in entries.items():
            if name == "overlaps":
                self._table("overlaps", node, raw.cover)
            elif name == "starts_after":
                self._starts_after(raw, node)
            else:
                self._value(raw, name, node)

    def _value(self, raw: RawRow, name: str, node: Tree, cover: RawProvenance = ()) -> None:
        lists_jobs = FIELDS[raw.section][name].kind is Kind.NAMES
        ends: dict[str, Tree] = {}
        if isinstance(node, Pairs) and (_has_key(node, "value") or not lists_jobs):
            entries = self._entries(node, ("value", "unit", *RANGE_ENDS, "provenance", *PROVENANCE_FIELDS), raw, name)
            cover += self._cover(entries, raw, name)
            if "value" not in entries:
                mend = "Write it as {value: ..., status: ...}, or put quotes around text with braces"
                if entries.keys() & set(RANGE_ENDS):
                    mend = "Give the value beside its low and high, or leave them out"
                self._log.error(node, "there is no value here", mend, raw.path(name))
                raw.reported.add(name)
                return
            node, unit = entries["value"], entries.get("unit")
            if isinstance(node, Cell) and isinstance(unit, Cell):
                node = node._replace(unit=unit.text)
            ends = {end: entries[end] for end in RANGE_ENDS if end in entries}
        name = field_meant(name, node) if isinstance(node, Cell) else name
        if ends:
            raw.ends[name] = ends
        if isinstance(node, Pairs) and lists_jobs:
            node = Items([node], node.file, node.place)
        if name in raw.values:
            self._log.error(node, f"{name} is given twice", "Keep one", raw.path(name))
        elif isinstance(node, Cell) or (isinstance(node, Items) and lists_jobs):
            raw.values[name] = node, cover
        else:
            mend = "Give one value, and put quotes around text with brackets"
            self._log.error(node, "one value belongs here, not a list", mend, raw.path(name))
            raw.reported.add(name)

    def _starts_after(self, raw: RawRow, node: Tree) -> None:
        stages = [stage for stage in STAGES if f"{stage}_after" in FIELDS["recovery"]]
        entries = self._entries(node, [*stages, "value", "provenance", *PROVENANCE_FIELDS], raw, "starts_after")
        cover = self._cover(entries, raw, "starts_after")
        if "value" in entries:
            entries |= self._entries(entries.pop("value"), stages, raw, "starts_after")
        for stage, earlier in entries.items():
            self._value(raw, f"{stage}_after", earlier, cover)

    def _tiers(self, node: Tree, cover: RawProvenance) -> None:
        holder = RawRow("plan", node)
        entries = self._entries(node, (*TIERS, "provenance"), holder, "tiers")
        cover += self._cover(entries, holder, "tiers.provenance")
        for tier, fields in entries.items():
            self._fill(RawRow(tier, fields), cover)

    def _adjustments(self, node: Tree) -> None:
        """A list of maps that each name their `figure`, or a map of them by figure."""
        if _has_key(node, "figure"):  # one whose dash was left out
            node = Items([node], node.file, node.place)
        if isinstance(node, Items):
            named: list[tuple[Cell, Tree]] = []
            for item in node.nodes:
                pairs = item.pairs if isinstance(item, Pairs) else []
                figure = next((value for key, value in pairs if key_of(key.text) == "figure"), None)
                if isinstance(figure, Cell) and key_of(figure.text) in ADJUSTABLE:
                    named.append(
                        (figure, Pairs([pair for pair in pairs if pair[1] is not figure], item.file, item.place))
                    )
                else:
                    mend = f"Give `figure` as one of {', '.join(ADJUSTABLE)}"
                    self._log.error(figure or item, "this names no figure that can be adjusted", mend, "adjustments")
            node = Pairs(named, node.file, node.place)
        for name, fields in self._entries(node, ADJUSTABLE, RawRow("plan", node), "adjustments").items():
            if isinstance(fields, Pairs) and not fields.pairs:
                self._log.error(fields, "the adjustment has no value and no uplift", "Give one", f"adjustments.{name}")
            self._fill(RawRow(name, fields), ())

    def _table(self, section: str, node: Tree, cover: RawProvenance) -> None:
        """A table is a list of rows, a map of them by name, or a file's name. Any of these may stand under `rows:`."""
        if isinstance(node, Pairs):
            own = [pair for pair in node.pairs if key_of(pair[0].text) == "provenance" and isinstance(pair[1], Pairs)]
            rest = [pair for pair in node.pairs if pair not in own]
            holder = RawRow(section, node)
            cover += self._cover(self._entries(Pairs(own), ("provenance",), holder), holder)
            wrapped = len(rest) == 1 and key_of(rest[0][0].text) == "rows" and section != "overlaps"
            node = rest[0][1] if wrapped else Pairs(rest, node.file, node.place)
        if isinstance(node, Cell) and not node.blank:
            node = self._load_table(node, section)
        rows = list(self._rows(section, node))
        if excess := too_many(section, len(rows)):
            raise WorkbookError(excess.problem(node.file, node.place))
        for number, row in enumerate(rows, 1):
            self._fill(RawRow(section, row, _name_of(row) or f"(row {number})"), cover)

    def _rows(self, section: str, node: Tree) -> Iterator[Tree]:
        if isinstance(node, Items):
            yield from (row for row in node.nodes if not (isinstance(row, Cell) and row.blank))
        elif isinstance(node, Pairs):
            if any(key_of(key.text) == "name" and isinstance(value, Cell) for key, value in node.pairs):
                yield node  # one row whose dash was left out
                return
            for key, body in node.pairs:
                named: list[tuple[Cell, Tree]] = [(key._replace(text="name"), key)]
                if section == "overlaps" and _is_list_of_jobs(body):
                    named.append((key._replace(text="jobs"), body))
                elif isinstance(body, Pairs):
                    named += body.pairs
                elif not (isinstance(body, Cell) and body.blank):
                    mend = "Start each row with `- name: ...`"
                    self._log.error(key, f"{quoted(key.text)} is not a row", mend, section)
                yield Pairs(named, key.file, key.place)


def _has_key(node: Tree | None, name: str) -> bool:
    return isinstance(node, Pairs) and any(key_of(key.text) == name for key, _ in node.pairs)


def _is_list_of_jobs(body: Tree) -> bool:
    """Whether what stands under an overlap's name is its jobs, and not a row with fields."""
    if not isinstance(body, Pairs) or _has_key(body, "value"):
        return True
    only_fields = all(key_of(key.text) in _KEYS["overlaps"] for key, _ in body.pairs)
    return not only_fields and not _has_key(body, "jobs") and all(isinstance(value, Cell) for _, value in body.pairs)


def _name_of(row: Tree) -> str:
    for key, value in row.pairs if isinstance(row, Pairs) else ():
        if _cached_key(key.text) == "name" and isinstance(value, Cell):
            return value.text.strip()
    return ""


def _is_scratch(key: str, anchor_holders: set[str]) -> bool:
    """Whether a top-level key is there only to hold anchors or a user's own remarks."""
    if key_of(key) in _TOP:
        return False
    return key.startswith(("x-", "_", ".", "$")) or (key in anchor_holders and not nearest(key, _TOP, 0.75))


def _mend_key(name: str, known: Collection[str]) -> str:
    if name[:1].isdigit():
        return "Inside { }, a comma ends a value: put quotes around a value that holds one"
    homes = ["tiers.shared" if section == "shared" else section for section in FIELDS if name in FIELDS[section]]
    if homes and homes[0] not in ADJUSTABLE:
        return f"It belongs under {homes[0].replace('plan', 'the top level')}: check the indentation"
    return did_you_mean(name, known, "Remove it, or put the remark under `notes`")


def _check_version(node: Tree) -> None:
    typed = node.text.strip() if isinstance(node, Cell) else "?"
    if typed in ("", str(VERSION), f"{VERSION}.0"):
        return
    if typed.replace(".", "", 1).isdecimal() and float(typed) > VERSION:
        message = f"this inventory is of version {typed}, and this release reads version {VERSION}"
        raise WorkbookError(problem_at(node, message, "Upgrade gpu-storage-workbook", "version"))
    raise WorkbookError(problem_at(node, f"{quoted(typed)} is not a version", f"Write `version: {VERSION}`", "version"))
