"""The audit, from a workbook to its findings. It never writes to the file."""

from dataclasses import replace

from ...calculation.evaluation import read_outcome
from ...calculation.model_changes import moved_figures
from ...calculation.provenance import PROVENANCE_CHECK, provenance_outcome
from ...formats.xlsx.book import Book
from ...formats.xlsx.engine import Value
from ...inventory.records import Inventory
from ...inventory.typed_over import with_typed_values_assumed
from ...model.model import Model
from ...model.versions import current_model
from ...sheets.file_format import SITE
from ..compare.findings import NO_IMPACT, Results
from ..compare.values import same
from ..copies.history import history_after
from ..copies.not_carried import not_carried
from ..effects.impact import weight
from ..effects.of_drift import DriftEffects
from ..effects.sound_copy import SoundCopy
from ..result import Audit, Effects
from .baseline import Baseline, model_in
from .display import display_findings
from .display.figures import Figures
from .hidden_data import hidden_data_findings
from .input_effects import InputEffects, as_results
from .inputs.changes import changed_inputs, stale_provenance
from .inspection import Inspection, inspect, read_inputs
from .remarks import read_remarks
from .stored_values import StoredValues
from .unexplained import unexplained_figures


def examine(book: Book, baseline: Baseline, effects: Effects = "largest") -> Audit:
    if (manifest := baseline.manifest) is None:
        baseline.findings[0].unverified = "there is nothing to compare the workbook with"
        return Audit(str(book.path), baseline.findings, notes=baseline.notes)
    inputs = read_inputs(book, manifest)
    copy = SoundCopy(inputs.book_map, inputs)  # it calculates beside the next steps
    book_map, _, meanings, found = inspect(inputs)
    model, changes, limited = model_in(manifest), changed_inputs(inputs), effects != "all"

    of_inputs = InputEffects(model, inputs, baseline.calculation)
    of_inputs.measure_missing_rows(found)
    if effects != "of drift":
        of_inputs.measure_changes(changes, limited=limited)
    issued = as_results(dict(manifest.issued))
    intended = _without_noise(of_inputs.intended, issued)
    issued_provenance, provenance = (_provenance(each, model) for each in (manifest.inventory, inputs.inventory))
    as_typed = inputs.sound_inventory()
    inventory = with_typed_values_assumed(baseline.built_from or manifest.inventory, as_typed, lambda _: book.path.name)
    moved = moved_figures(inventory, model, current_model())
    hidden = list(hidden_data_findings(book_map))

    copy.wait()
    stored = StoredValues(book_map, copy)
    seen = list(display_findings(Figures(book_map, copy.value, found)))
    actual = DriftEffects(book_map, meanings, copy).measure(found, intended, limited=limited)

    found = [finding for finding in found if not (finding.only_if_it_matters and finding.impact == NO_IMPACT)]
    if actual and not copy.withheld and not any(finding.severity == "error" for finding in found):
        found += unexplained_figures(inputs, intended, actual)
    found += stored.findings(found, inputs_changed=bool(changes))
    found = [*baseline.findings, *found, *seen, *stale_provenance(changes, inputs), *hidden]
    for finding in found:
        if finding.impact is None and not finding.unverified:
            finding.impact = NO_IMPACT
    audit = Audit(
        str(book.path),
        sorted(found, key=weight, reverse=True),
        changes,
        figures={name: manifest.blueprint.quantities[SITE + name] for name in intended.figures},
        issued=_with_checks(issued, issued_provenance),
        intended=_with_checks(intended, provenance),
        actual=actual and _with_checks(_without_noise(actual, intended), provenance),
        baseline=manifest.inventory,
        inventory=inventory,
        as_typed=as_typed,
        not_carried=lambda: list(not_carried(audit)),
        model=model,
        full=manifest.fit is None,
        withheld="" if any(finding.deleted for finding in found) else copy.withheld,
        moved=moved,
        notes=baseline.notes,
        remarks=read_remarks(book_map, inputs, found),
        inspection=Inspection(book_map, inputs, meanings, found),
    )
    audit.as_typed = replace(as_typed, history=history_after(audit))
    audit.inventory = replace(inventory, history=audit.as_typed.history, origin=audit)
    return audit


def _without_noise(results: Results, like: Results) -> Results:
    """The model and a workbook's formulas may round differently. Figures that agree are given as the same number."""
    agreeing = {name: like.figures[name] for name in results.figures.keys() & like.figures.keys()}
    agreeing = {name: value for name, value in agreeing.items() if same(value, results.figures[name])}
    return results._replace(figures=results.figures | agreeing)


def _provenance(inventory: Inventory, model: Model) -> dict[str, Value]:
    """That check has no formula: it is judged when the tool runs."""
    return {PROVENANCE_CHECK: read_outcome(provenance_outcome(inventory, model))[0]}


def _with_checks(results: Results, checks: dict[str, Value]) -> Results:
    return results._replace(checks=results.checks | checks)
