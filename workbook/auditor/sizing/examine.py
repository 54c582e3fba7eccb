"""The audit of a sizing workbook, from the file to its findings. It never writes to the file."""

from dataclasses import replace
from typing import Literal

from ...calculation.evaluation import read_outcome
from ...calculation.model_changes import moved_figures
from ...calculation.options import TOTAL_COSTS
from ...calculation.provenance import PROVENANCE_CHECK, provenance_outcome
from ...formats.kinds import Kind
from ...formats.xlsx.book import Book
from ...formats.xlsx.engine import Value
from ...inventory.changes import input_changes
from ...inventory.records import Inventory
from ...inventory.typed_over import with_typed_values_assumed
from ...model.ledgers import HEADLINES
from ...model.model import Model
from ...model.versions import current_model
from ...sheets.blueprint import Blueprint
from ...sheets.file_format import CHECK, NOTES
from ..align.by_key.workbook_map import short_name
from ..compare.codes import CODES
from ..compare.findings import NO_IMPACT, Results
from ..compare.impact import impact_between, in_order_of_weight
from ..compare.values import same
from ..copies.history import history_after
from ..result import Audit, Output
from .baseline import Baseline, model_in
from .display import display_findings
from .display.figures import Figures
from .drift_effects import DriftEffects
from .hidden_data import hidden_data_findings
from .input_effects import InputEffects, as_results
from .inputs.changes import changed_inputs, stale_provenance
from .inspection import inspect, read_inputs
from .remarks import read_remarks
from .unexplained import blanked_by_a_remark, unexplained_figures

# Which effects to work out. A command that only reads the inputs does not need the effects of their changes.
WantedEffects = Literal["of drift", "largest", "all"]
TOTALS = {"total_cash": "Total cost, in cash", "total_cost": "Total cost, present value"}


def examine(book: Book, baseline: Baseline, effects: WantedEffects = "largest") -> Audit:
    if (manifest := baseline.manifest) is None:
        baseline.findings[0].unverified = "there is nothing to compare the workbook with"
        return Audit(str(book.path), baseline.findings, notes=baseline.notes)
    inspection = book_map, inputs, found = inspect(read_inputs(book, manifest))
    model, changes, limited = model_in(manifest), changed_inputs(inputs), effects != "all"

    of_inputs = InputEffects(model, inputs, baseline.calculation)
    of_inputs.measure_missing_rows(found)
    if effects != "of drift":
        of_inputs.measure_changes(changes, limited=limited)
    issued = as_results(dict(manifest.issued))
    intended = _without_noise(of_inputs.intended, issued)
    of_drift = DriftEffects(inspection, inputs_changed=bool(changes))
    seen = list(display_findings(Figures(book_map, of_drift.value, found)))
    actual = _without_noise(of_drift.measure(intended, limited=limited), intended)

    found = [finding for finding in found if not (finding.only_if_it_matters and finding.impact == NO_IMPACT)]
    objections = baseline.findings
    if impact_between(intended, of_drift.sound).figures and not objections:
        objections = list(baseline.objections_to_formulas())
    withheld = of_drift.withheld or blanked_by_a_remark(inputs, intended, of_drift.sound)
    if not (withheld or objections or any(finding.severity == "error" for finding in found)):
        found += unexplained_figures(inputs, changes, intended, actual)
    found = [*objections, *found, *of_drift.stale_findings(), *seen]
    found += [*stale_provenance(changes, inputs), *hidden_data_findings(book_map)]
    as_typed = inputs.sound_inventory()
    inventory = with_typed_values_assumed(baseline.built_from or manifest.inventory, as_typed, lambda _: book.path.name)
    provenance = _provenance(inputs.inventory, model)
    audit = Audit(
        str(book.path),
        in_order_of_weight(found, HEADLINES),
        changes,
        _outputs(manifest.blueprint),
        issued=_with_checks(issued, _provenance(manifest.inventory, model)),
        intended=_with_checks(intended, provenance),
        actual=_with_checks(actual, provenance),
        notes=baseline.notes,
        remarks=read_remarks(book_map, inputs, found),
        baseline=manifest.inventory,
        inventory=inventory,
        model=model,
        full=manifest.is_full,
        withheld="" if any(finding.deleted for finding in found) else withheld,
        moved=moved_figures(inventory, model, current_model()),
        inputs_as_built=not _values_differ(baseline.built_from or manifest.inventory, as_typed),
        inspection=inspection._replace(findings=found),
    )
    _quote_comments(audit)
    history = history_after(audit)
    audit.as_typed, audit.inventory = (
        replace(as_typed, history=history),
        replace(inventory, history=history, origin=audit),
    )
    return audit


def _values_differ(built_from: Inventory, as_typed: Inventory) -> bool:
    """A note, or a value's provenance, changes no figure."""
    return any(each.kind != "provenance" and each.address.name != NOTES for each in input_changes(built_from, as_typed))


def _outputs(blueprint: Blueprint) -> dict[str, Output]:
    """The headlines come first. Line rates follow their flows, so listing them would say everything four times."""
    outputs, labels = {}, HEADLINES | TOTALS
    if "site.total_cost" not in blueprint.quantities:  # 0.2.0 gives a total for each way to buy
        labels |= {name: each.label for name in TOTAL_COSTS if (each := blueprint.quantities.get(f"site.{name}"))}
    for id in blueprint.reported:
        name, (label, kind, *_) = short_name(id), blueprint.quantities[id]
        if id.startswith(CHECK):
            outputs[name] = Output("Check", True, kind)
        elif name in labels:
            outputs[name] = Output(labels[name], False, kind, is_headline=True)
        else:
            label = f"{label} ({name})" if label in HEADLINES.values() else label
            outputs[name] = Output(label, False, kind, is_minor=name.startswith("network_"))
    headlines = {name: outputs[name] for name in labels if name in outputs}
    return headlines | outputs | {PROVENANCE_CHECK: Output("Check", True, Kind.TEXT.name)}


def _quote_comments(audit: Audit) -> None:
    """Whoever pastes a value often says why in a comment, which is then the reason for an adjustment."""
    for finding in audit.findings:
        if finding.code == "pasted-value" and (comments := audit.remarks.on(finding.area)):
            finding.mend = CODES[finding.code].mend + f' The cell\'s comment says: "{comments[0].text}"'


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
