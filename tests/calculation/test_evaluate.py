"""Evaluation with other inputs, and with another model."""

import random
from dataclasses import replace

import pytest

from tests.support.examples import example_evaluation, random_evaluation
from workbook.calculation.evaluate import evaluate
from workbook.calculation.model_changes import moved_figures
from workbook.inventory.records import Address
from workbook.model.declare import PAIRS
from workbook.model.versions import REASONS, current_model

WORKED = example_evaluation("worked").inventory


def with_reads_raised():
    """As if a later release asked for a fifth more."""
    model = current_model()
    reads, *others = model.main_ledgers
    entries = tuple(
        replace(entry, formula=entry.formula.replace("read_burst", "1.2 * read_burst"))
        if getattr(entry, "name", "") == "read_required"
        else entry
        for entry in reads.entries
    )
    return replace(model, version=model.version + 1, main_ledgers=(replace(reads, entries=entries), *others))


def test_a_change_gives_the_figure_by_hand_and_leaves_the_inventory_as_it_was():
    changed = evaluate(current_model(), WORKED, {Address("jobs", "A", "hit_rate"): 0.9}, ["site.read_warm"])
    assert changed.column("site.read_warm") == [pytest.approx(1 + 2.5 + 3)]
    assert evaluate(current_model(), WORKED).column("site.read_warm") == [8]


def test_clearing_a_name_removes_the_row():
    without = example_evaluation("worked").calculation.changed({Address("jobs", "B", "name"): None})
    assert without.column("site.read_cold") == [10 + 3]


@pytest.mark.seeds(13)
def test_working_out_only_what_a_change_reaches_equals_working_out_everything(seed):
    evaluation, dice = random_evaluation(seed), random.Random(seed)
    model, inventory = evaluation.model, evaluation.inventory
    stated = [(address, value) for address, (value, _) in inventory.values() if isinstance(value, float | tuple)]
    for _ in range(3):
        changes = {
            address: value[1:] if isinstance(value, tuple) else dice.choice([value * 0.5, None])
            for address, value in dice.sample(stated, min(2, len(stated)))
        }
        quick, whole = evaluation.calculation.changed(changes), evaluate(model, inventory, changes)
        for id, quantity in model.quantities.items():
            for slot in range(1, whole.count(PAIRS[quantity.scope]) + 1) if quantity.scope in PAIRS else [0]:
                assert quick.column(id, slot) == whole.column(id, slot), (id, changes)


def test_two_models_work_side_by_side_and_the_moved_figure_is_told(monkeypatch):
    old, new = current_model(), with_reads_raised()
    (moved,) = moved_figures(WORKED, old, new)
    assert (moved.name, moved.before, moved.after) == ("read_required", 33, pytest.approx(39.6))
    assert moved.why == f"model {new.version} changed read_required"
    monkeypatch.setitem(REASONS, new.version, {"site.read_required": "a fifth more", "site.write_burst": "other"})
    assert moved_figures(WORKED, old, new)[0].why == "a fifth more"
