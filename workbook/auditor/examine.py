"""The audit, from a workbook to its findings. It never writes to the file."""

from collections.abc import Iterator

from ..excel.blueprint import CHECK
from ..excel.manifest import Issued
from ..excel.placement import Area
from ..results.evaluation import read_outcome
from ..results.provenance import PROVENANCE_CHECK, provenance_outcome
from .baseline import Baseline
from .book import Book
from .cells import cell_findings
from .findings import Audit, Finding, Reading
from .hidden import hidden_findings
from .impact.effects import (
    NO_IMPACT,
    as_built,
    compare_in_place,
    impact_between,
    measure,
    measure_change,
    measure_missing,
    weight,
)
from .impact.rig import Rig
from .impact.screening import Screening
from .inputs import Inputs
from .inputs.changes import Changes
from .leftovers import leftovers
from .meaning import Meanings, within
from .names import name_findings
from .stale import calculation_settings, stale_values
from .structure import deletions, plugs
from .survey import Survey

_MASKED = "parts of the workbook are deleted, and their effects cannot be told apart"


def examine(book: Book, baseline: Baseline) -> Audit:
    audit = Audit(str(book.path), list(baseline.findings), notes=baseline.notes)
    if (manifest := baseline.manifest) is None:
        audit.findings[0].unverified = "there is nothing to compare the workbook with"
        return audit
    survey = Survey(book, manifest.blueprint)
    inputs, meanings = Inputs(survey, manifest.inventory), Meanings(survey)
    changes = Changes(inputs)
    found = audit.findings
    found += [*deletions(survey), *inputs.findings, *cell_findings(survey, meanings), *plugs(survey)]
    found += _unexplained(name_findings(survey, meanings), inputs.findings)
    audit.input_changes = changes.listed
    audit.not_carried = lambda: list(leftovers(survey, inputs, found))

    rig = Rig(survey, inputs)
    settings = list(calculation_settings(survey))
    stale = list(stale_values(survey, rig, found, one_cause=bool(settings or changes.listed)))
    if stale and settings:  # the setting is the cause, and these are its effects
        settings[0].area, settings[0].impact = stale[0].area, settings[0].impact and stale[0].impact
        stale = []
    for finding in found:
        compare_in_place(finding, rig)
    Screening(survey, meanings, rig).screen(finding for finding in found if not finding.latent)
    audit.intended = _measure_all(audit, rig, survey, inputs)
    found[:] = [finding for finding in found if not (finding.only_if_it_matters and finding.impact == NO_IMPACT)]
    found += [*settings, *stale, *changes.stale_provenance(), *hidden_findings(survey)]
    for finding in found:
        if finding.impact is None and not finding.unverified:
            finding.impact = NO_IMPACT
    found.sort(key=weight, reverse=True)

    audit.baseline, audit.inventory = manifest.inventory, inputs.sound_inventory()
    audit.issued = _issued(manifest.issued)
    audit.figures = {name: manifest.blueprint.quantities[f"site.{name}"] for name in audit.intended.figures}
    for reading, inventory in (
        (audit.issued, manifest.inventory),
        (audit.intended, inputs.inventory),
        (audit.actual, inputs.inventory),
    ):
        if reading:
            reading.checks[PROVENANCE_CHECK] = read_outcome(provenance_outcome(inventory))[0]
    return audit


def _unexplained(names: Iterator[Finding], of_inputs: list[Finding]) -> Iterator[Finding]:
    """Shifting cells in a column stretches or shrinks its name too, which is the same cause."""
    shifted = [finding for finding in of_inputs if finding.code == "rows-misaligned" and finding.area]
    for finding in names:
        column = finding.area or Area("", 0, 0, 0, 0)
        cause = next(
            (
                other
                for other in shifted
                if other.area and within(column, other.area._replace(top=1, bottom=column.bottom))
            ),
            None,
        )
        if cause:
            cause.fault.names |= finding.fault.names
        else:
            yield finding


def _measure_all(audit: Audit, rig: Rig, survey: Survey, inputs: Inputs) -> Reading:
    """Sets each impact and the actual figures, and gives the intended ones."""
    found = audit.findings
    deleted = [finding for finding in found if finding.deleted]
    missing = [finding for finding in found if finding.missing_rows]
    intended = Reading(dict(rig.sound.figures), dict(rig.sound.checks))
    if deleted or missing:
        intended = measure_missing(missing, as_built(survey.blueprint, inputs.inventory))
    damage = impact_between(intended, rig.sound) if deleted else NO_IMPACT
    masked = bool(damage.figures)
    for finding in deleted:
        alone = len(deleted) + len(missing) == 1 or damage == NO_IMPACT
        finding.impact, finding.unverified = (damage, "") if alone else (None, _MASKED)
    faulty = [finding for finding in found if finding.fault.cells or finding.fault.names]
    for finding in faulty:
        if finding.impact is None and not finding.unverified:
            measure(finding, rig)
            if masked:
                finding.impact, finding.unverified = None, _MASKED
    for change in audit.input_changes:
        if masked or (
            missing and change.change.address[:2] in {row for finding in missing for row in finding.missing_rows}
        ):
            change.unverified = _MASKED if masked else "the ledgers do not reach the row"
        else:
            measure_change(change, rig)
    if not any(finding.unverified not in ("", _MASKED) for finding in faulty):
        with rig.trying([finding.fault for finding in faulty]):
            audit.actual = rig.read()
    return intended


def _issued(values: Issued) -> Reading:
    checks = {id.removeprefix(CHECK): read_outcome(value)[0] for id, value in values.items() if id.startswith(CHECK)}
    figures = {id.removeprefix("site."): value for id, value in values.items() if not id.startswith(CHECK)}
    return Reading(dict(figures), dict(checks))
