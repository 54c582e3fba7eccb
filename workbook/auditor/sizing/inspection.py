"""Compares a workbook with a manifest, cell by cell."""

from typing import NamedTuple

from ...formats.xlsx.book import Book
from ...sheets.manifest import Manifest
from ..align.by_key.workbook_map import WorkbookMap
from ..compare.findings import Finding
from ..compare.meaning import Meanings
from .cells import cell_findings, without_moved_markers
from .defined_names import name_findings
from .inputs import Inputs
from .structure import deletions, inserted_values
from .unmoved_references import merge_unmoved_references


class Inspection(NamedTuple):
    """All that can be found without calculating."""

    book_map: WorkbookMap
    inputs: Inputs
    findings: list[Finding]


def read_inputs(book: Book, manifest: Manifest) -> Inputs:
    book_map = WorkbookMap(book, manifest.blueprint)
    return Inputs(book_map, manifest.inventory, takes_counts=manifest.model_version != 1)


def inspect(inputs: Inputs) -> Inspection:
    book_map = inputs.book_map
    areas = {name: book_map.placement.area(target) for name, target in book_map.blueprint.names.items()}
    meanings = Meanings(book_map.book, areas)
    of_cells = without_moved_markers(cell_findings(book_map, meanings, inputs.contents), inputs.findings)
    findings = [*deletions(book_map), *inputs.findings, *of_cells, *inserted_values(book_map, inputs.contents)]
    findings += list(name_findings(book_map, findings))
    return Inspection(book_map, inputs, merge_unmoved_references(findings, book_map))
