"""The audit, from a workbook to its findings. It never writes to the file."""

from typing import NamedTuple

from ..calculation.evaluation import read_outcome
from ..calculation.provenance import PROVENANCE_CHECK, provenance_outcome
from ..formats.xlsx.book import Book
from ..inventory.records import Inventory
from ..sheets.file_format import CHECK, SITE
from ..sheets.manifest import Issued, Manifest
from .baseline import Baseline
from .compare.findings import NO_IMPACT, Finding, Results
from .compare.meaning import Meanings
from .drift.cells import cell_findings, without_moved_markers
from .drift.defined_names import name_findings
from .drift.hidden_data import hidden_data_findings
from .drift.stored_values import StoredValues
from .drift.structure import deletions, inserted_values
from .drift.unmoved_references import merge_unmoved_references
from .effects.impact import weight
from .effects.of_drift import DriftEffects
from .effects.sound_copy import SoundCopy
from .inputs import Inputs
from .inputs.changes import Changes
from .layout.workbook_map import WorkbookMap
from .not_carried import not_carried
from .result import Audit, Effects


class Inspection(NamedTuple):
    """All that can be found without calculating."""

    book_map: WorkbookMap
    inputs: Inputs
    meanings: Meanings
    findings: list[Finding]


def inspect(book: Book, manifest: Manifest) -> Inspection:
    book_map = WorkbookMap(book, manifest.blueprint)
    inputs = Inputs(book_map, manifest.inventory)
    meanings = Meanings(book, {name: book_map.placement.area(to) for name, to in manifest.blueprint.names.items()})
    of_cells = without_moved_markers(cell_findings(book_map, meanings), inputs.findings)
    findings = [*deletions(book_map), *inputs.findings, *of_cells, *inserted_values(book_map)]
    findings += list(name_findings(book_map, meanings, findings))
    return Inspection(book_map, inputs, meanings, merge_unmoved_references(findings, book_map))


def examine(book: Book, baseline: Baseline, effects: Effects = "largest") -> Audit:
    if (manifest := baseline.manifest) is None:
        baseline.findings[0].unverified = "there is nothing to compare the workbook with"
        return Audit(str(book.path), baseline.findings, notes=baseline.notes)
    book_map, inputs, meanings, found = inspect(book, manifest)
    changes, copy = Changes(inputs), SoundCopy(book_map, inputs)
    stored = StoredValues(book_map, copy)  # before any fault is tried on the copy
    measurement = DriftEffects(book_map, inputs, meanings, copy, limited=effects != "all")
    intended, actual = measurement.run(found, [] if effects == "of drift" else changes.listed)

    found = [finding for finding in found if not (finding.only_if_it_matters and finding.impact == NO_IMPACT)]
    found += stored.findings(found, inputs_changed=bool(changes.listed))
    found = [*baseline.findings, *found, *changes.stale_provenance(), *hidden_data_findings(book_map)]
    for finding in found:
        if finding.impact is None and not finding.unverified:
            finding.impact = NO_IMPACT
    return Audit(
        str(book.path),
        sorted(found, key=weight, reverse=True),
        changes.listed,
        figures={name: manifest.blueprint.quantities[SITE + name] for name in intended.figures},
        issued=_with_provenance(_issued(manifest.issued), manifest.inventory),
        intended=_with_provenance(intended, inputs.inventory),
        actual=actual and _with_provenance(actual, inputs.inventory),
        baseline=manifest.inventory,
        inventory=inputs.sound_inventory(),
        not_carried=lambda: list(not_carried(book_map, inputs, found)),
        notes=baseline.notes,
    )


def _issued(values: Issued) -> Results:
    checks = {id.removeprefix(CHECK): read_outcome(value)[0] for id, value in values.items() if id.startswith(CHECK)}
    figures = {id.removeprefix(SITE): value for id, value in values.items() if not id.startswith(CHECK)}
    return Results(dict(figures), dict(checks))


def _with_provenance(reading: Results, inventory: Inventory) -> Results:
    """That check has no formula: it is judged when the tool runs."""
    return reading._replace(checks=reading.checks | {PROVENANCE_CHECK: read_outcome(provenance_outcome(inventory))[0]})
