"""The audit, from a workbook to its findings. It never writes to the file."""

from typing import NamedTuple

from ..calculation.evaluation import read_outcome
from ..calculation.provenance import PROVENANCE_CHECK, provenance_outcome
from ..formats.xlsx.book import Book
from ..inventory.records import Inventory
from ..sheets.file_format import CHECK, SITE
from ..sheets.manifest import Issued, Manifest
from .baseline import Baseline
from .compare.causes import without_moved_markers
from .compare.findings import NO_IMPACT, Audit, Effects, Finding, Reading
from .compare.meaning import Meanings
from .drift.cells import cell_findings
from .drift.defined_names import name_findings
from .drift.hidden_data import hidden_findings
from .drift.stored_values import StoredValues
from .drift.structure import deletions, plugs
from .drift.unmoved_references import gather_left_behind
from .effects.impact import weight
from .effects.of_drift import Measurement
from .effects.sound_copy import Rig
from .inputs import Inputs
from .inputs.changes import Changes
from .layout.workbook_map import Survey
from .not_carried import leftovers


class Comparison(NamedTuple):
    """All that can be told without calculating."""

    survey: Survey
    inputs: Inputs
    meanings: Meanings
    findings: list[Finding]


def compare(book: Book, manifest: Manifest) -> Comparison:
    survey = Survey(book, manifest.blueprint)
    inputs, meanings = Inputs(survey, manifest.inventory), Meanings(survey)
    of_cells = without_moved_markers(cell_findings(survey, meanings), inputs.findings)
    findings = [*deletions(survey), *inputs.findings, *of_cells, *plugs(survey)]
    findings += list(name_findings(survey, meanings, findings))
    return Comparison(survey, inputs, meanings, gather_left_behind(findings, survey))


def examine(book: Book, baseline: Baseline, effects: Effects = "largest") -> Audit:
    if (manifest := baseline.manifest) is None:
        baseline.findings[0].unverified = "there is nothing to compare the workbook with"
        return Audit(str(book.path), baseline.findings, notes=baseline.notes)
    survey, inputs, meanings, found = compare(book, manifest)
    changes, rig = Changes(inputs), Rig(survey, inputs)
    stored = StoredValues(survey, rig)  # before any fault is tried on the rig
    measurement = Measurement(survey, inputs, meanings, rig, limited=effects != "all")
    intended, actual = measurement.run(found, [] if effects == "of drift" else changes.listed)

    found = [finding for finding in found if not (finding.only_if_it_matters and finding.impact == NO_IMPACT)]
    found += stored.findings(found, inputs_changed=bool(changes.listed))
    found = [*baseline.findings, *found, *changes.stale_provenance(), *hidden_findings(survey)]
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
        not_carried=lambda: list(leftovers(survey, inputs, found)),
        notes=baseline.notes,
    )


def _issued(values: Issued) -> Reading:
    checks = {id.removeprefix(CHECK): read_outcome(value)[0] for id, value in values.items() if id.startswith(CHECK)}
    figures = {id.removeprefix(SITE): value for id, value in values.items() if not id.startswith(CHECK)}
    return Reading(dict(figures), dict(checks))


def _with_provenance(reading: Reading, inventory: Inventory) -> Reading:
    """That check has no formula: it is judged when the tool runs."""
    return reading._replace(checks=reading.checks | {PROVENANCE_CHECK: read_outcome(provenance_outcome(inventory))[0]})
