"""Several changes in one workbook: no effect takes in any of the others."""

import random

import pytest

from tests.support.cells import Cells
from tests.support.examples import built, evaluate, workbook_bytes
from tests.support.generate import large_inventory
from tests.support.mutations import agree
from tests.support.xml_edit import edited, split
from workbook.auditor.align.by_key.workbook_map import short_name
from workbook.auditor.sizing.drift_effects import reported_cells
from workbook.sources import audit_file

JOBS = 16


def planted(evaluation, cells, dice):
    """Drifts and input changes, each by its cell. No two are in one job's row or in the next."""
    jobs = dice.sample(evaluation.names("jobs")[::2], JOBS // 2)

    def place(name):
        for job in jobs:
            at = built(evaluation).cell(evaluation.row("jobs", job, name))
            if isinstance(cells[at], float) and cells[at]:
                jobs.remove(job)
                return at
        raise LookupError(name)

    pasted, saved, cleared, plugged = map(place, ("read_warm", "generation_size", "metadata_rate", "read_cold"))
    drifts = {
        pasted: ("set_value", pasted, 500),
        saved: ("set_value", saved, 40),
        cleared: ("clear", cleared),
        plugged: ("set_formula", plugged, f"{cells.formulas[split(plugged)]}+700"),
    }
    return drifts, {at: ("set_value", at, cells[at] * 3) for at in map(place, ("retained", "checkpoint_interval"))}


@pytest.mark.seeds(1)
def test_each_effect_is_what_libreoffice_makes_of_that_change_alone(seed, saved, libreoffice):
    """Each seed checks the actual figures, one input change and two of the four drifts."""
    evaluation = evaluate(large_inventory(JOBS))
    data, placement = workbook_bytes(evaluation), built(evaluation).placement
    drifts, inputs = planted(evaluation, Cells(data), random.Random(seed))
    path = saved(*drifts.values(), *inputs.values(), data=edited(data, ("drop_stored_values",)))
    audit = audit_file(path, effects="all")

    def assert_recalculates_to(ours, edits, left_out=()):
        theirs = Cells(libreoffice.save(edited(data, *edits)))
        pairs = {
            short_name(id): (ours[short_name(id)], theirs[placement.area(target).address()])
            for id, target in reported_cells(placement).items()
            if short_name(id) not in left_out
        }
        assert {name: pair for name, pair in pairs.items() if not agree(*pair)} == {}

    def moved(impact, side):
        changed = {name: pair[side] for name, pair in (impact.figures | impact.checks).items()}
        return audit.intended.figures | audit.intended.checks | changed

    assert {finding.area.address() for finding in audit.drift} == set(drifts)
    assert {change.area.address() for change in audit.input_changes} == set(inputs)
    assert_recalculates_to(audit.actual.figures | audit.actual.checks, [*drifts.values(), *inputs.values()])
    for finding in audit.drift[1 - seed % 2 :: 2]:
        edits = [drifts[finding.area.address()], *inputs.values()]
        assert_recalculates_to(moved(finding.impact, 1), edits, finding.impact.left_out)
    for change in audit.input_changes[seed % 2 :: 2]:
        others = [edit for at, edit in inputs.items() if at != change.area.address()]
        assert_recalculates_to(moved(change.impact, 0), others, change.impact.left_out)
