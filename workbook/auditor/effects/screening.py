"""Prepares each fault for the engine, or says why its effect could not be trusted."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from ...formats.formula import Call, FormulaError, Node, Ref, map_refs, refs, unparse
from ...formats.xlsx.addresses import Area, error_in, links_out, parse_area
from ...formats.xlsx.book import Written
from ...formats.xlsx.engine import CellError
from ...sheets.file_format import PROVENANCE
from ..align.by_key.workbook_map import WorkbookMap
from ..compare.findings import Fault, Finding, Position
from ..compare.meaning import NAME_DEPTH, Meanings, read_formula
from ..price.tested_functions import untested
from ..price.trial import Operand, Opinion, opinions
from .sound_copy import SoundCopy

_TRIED = 20  # formulas of one finding, evenly spread; the rest are the same ones, filled down
_NUMBER = re.compile(r"\s*[-+]?[\d.]+(e[-+]?\d+)?\s*%?\s*", re.IGNORECASE)


class Untrusted(Exception):
    pass


@cache
def _area_of(reference: str) -> Area | None:
    return parse_area(reference, "")


class Screening:
    def __init__(self, book_map: WorkbookMap, meanings: Meanings, copy: SoundCopy) -> None:
        self._map, self._meanings, self._copy = book_map, meanings, copy
        self._pages = {page.title: page for page in book_map.book.pages}
        self._foreign: dict[Area, list[Position]] = {}
        self.names_read: set[str] = set()  # the names that edited formulas use

    def screen(self, findings: Iterable[Finding]) -> None:
        """Puts addresses for names in each fault and adds the reviewer's cells that it reads, or sets `unverified`."""
        trials: list[tuple[Finding, Node]] = []
        for finding in findings:
            try:
                trees = self._prepare(finding.fault)
            except Untrusted as reason:
                finding.unverified = str(reason)
            except (FormulaError, RecursionError):
                finding.unverified = "the formula cannot be read, or is beyond a spreadsheet's limits"
            else:
                trials += [(finding, tree) for tree in trees[:: len(trees) // _TRIED + 1]]
        for (finding, _), opinion in zip(trials, self._second_opinions(trials), strict=True):
            finding.unverified = finding.unverified or opinion.objection
            if finding.first_cell and finding.first_cell.found is None and not finding.unverified:
                finding.first_cell.found = opinion.value

    def _prepare(self, fault: Fault) -> list[Node]:
        trees = []
        for (scope, name), definition in fault.names.items():
            tree = self._inlined(definition, "")
            area = _area_of(tree.name) if isinstance(tree, Ref) else None
            own = self._map.placement.area(self._map.blueprint.names[name])
            if area and own and (own.top, own.left) == (own.bottom, own.right) and area != Area.cell(*area[:3]):
                raise Untrusted("a name for one value now stands for a range")
            if isinstance(tree, Call) or (area and untested(Call("SUMPRODUCT", (tree,)), _area_of)):
                raise Untrusted("the name now stands for a formula, or for too large a range")
            if area and definition.rpartition("!")[2].count("$") < 2:
                raise Untrusted("the name now moves with the cell that uses it")
            fault.names[scope, name] = unparse(tree)
            self._bring_in(tree, fault)
        done: set[Position] = set()
        while todo := [position for position in fault.cells if position not in done]:
            for position in todo:
                done.add(position)
                content = fault.cells[position]
                if isinstance(content, Written):
                    tree = self._inlined(content.text, position[0])
                    if reason := untested(tree, _area_of):
                        raise Untrusted(reason)
                    fault.cells[position] = Written(f"={unparse(tree)}")
                    self._bring_in(tree, fault)
                    trees += [] if error_in(content.text) else [tree]
                elif isinstance(content, str) and _NUMBER.fullmatch(content) and self._copy.is_summed(position):
                    raise Untrusted("spreadsheet programs differ on whether a total counts a number stored as text")
        return trees

    def _inlined(self, text: str, sheet: str) -> Node:
        if links_out(text):
            raise Untrusted("it reads another file")

        def inline(reference: str, depth: int = 0) -> Node:
            target = self._meanings.target(reference, sheet) if reference else Ref("")
            self.names_read.add(reference.casefold())
            if isinstance(target, Area):
                return Ref(target.address("$") if target.sheet in self._pages else "#REF!")
            if depth > NAME_DEPTH:
                raise Untrusted("its names refer to each other")
            if target == Ref(reference.casefold()):
                return target
            return map_refs(target, lambda inner: inline(inner, depth + 1))

        return _errors_as_errors(map_refs(read_formula(text), inline), text)

    def _bring_in(self, tree: Node, fault: Fault) -> None:
        """Cells that are not ours, such as a reviewer's scratch sheet, are part of the fault that reads them."""
        for area in filter(None, map(_area_of, refs(tree))):
            if area not in self._foreign:
                cell_keys = ((position, self._map.key_at(position)) for position in self._filled(area))
                self._foreign[area] = [
                    position for position, cell_key in cell_keys if not cell_key or cell_key.sheet == PROVENANCE
                ]
            for title, row, column in self._foreign[area]:
                content = self._pages[title].content(row, column)
                fault.cells.setdefault(
                    (title, row, column), Written(f"={content}") if isinstance(content, CellError) else content
                )

    def _filled(self, area: Area) -> Iterator[Position]:
        page = self._pages[area.sheet]
        for column in sorted(page.values.keys() | page.formulas.keys()):
            if area.left <= column <= area.right:
                rows = (
                    {area.top} if area.top == area.bottom else page.values[column].keys() | page.formulas[column].keys()
                )
                yield from ((area.sheet, row, column) for row in sorted(rows) if area.top <= row <= area.bottom)

    def _second_opinions(self, trials: list[tuple[Finding, Node]]) -> list[Opinion]:
        """Both engines get the same operands: the sound workbook's values, and the outside cells as stored."""
        plain = {title: f"sheet_{number}" for number, title in enumerate(self._pages)}
        operands: list[Operand] = []
        areas = {area for _, tree in trials for area in map(_area_of, refs(tree)) if area}
        for title, row, column in sorted({position for area in areas for position in self._filled(area)}):
            ours = self._map.key_at((title, row, column))
            value = self._copy.value((title, row, column)) if ours else self._pages[title].values[column].get(row)
            if isinstance(value, float | str | bool):
                operands.append((plain[title], row, column, value))

        def renamed(reference: str) -> Node:
            area = _area_of(reference)
            return Ref(area._replace(sheet=plain[area.sheet]).address("$") if area else reference)

        return opinions([map_refs(tree, renamed) for _, tree in trials], operands, list(plain.values()))


def _errors_as_errors(tree: Node, text: str) -> Node:
    """The parser gives an error value as text."""
    if isinstance(tree, Call):
        return Call(tree.name, tuple(_errors_as_errors(arg, text) for arg in tree.args))
    return (
        Ref(tree)
        if isinstance(tree, str) and error_in(tree) == tree.upper() != "" and f'"{tree}"' not in text
        else tree
    )
