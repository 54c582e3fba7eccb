"""A fitted workbook gives the whole model's figures, as built and after edits, or else withholds them."""

import random
from collections import Counter

import pytest

from tests.support.cells import Cells
from tests.support.examples import EXAMPLES, built, example_evaluation, workbook_bytes
from tests.support.figures import figure_readings, same
from tests.support.subsets import random_edit, random_marks, subset_evaluation, with_copy
from workbook.calculation.dependencies import ValueKey
from workbook.calculation.evaluate import evaluate
from workbook.calculation.evaluation import Evaluation, Reading, read_outcome
from workbook.formats.xlsx.addresses import parse_area
from workbook.inventory.read import inventory_from_data
from workbook.inventory.records import Address
from workbook.model.ledgers import HEADLINES
from workbook.model.names import marks_column
from workbook.sheets.blueprint import Target
from workbook.sheets.cell_values import CellValues


def plain(value):
    """Any reason why a figure is not computed is as good as another."""
    return None if isinstance(value, str) and value.startswith("–") else value


def shown(workbook, read):
    """Every listed figure and every check, by `read`, which takes an area. None if the summary withholds them."""
    summary = workbook.blueprint.sheets["summary"]
    headlines = {
        name: read(workbook.placement.area(Target("summary", "value", name)))
        for name in HEADLINES
        if name in summary.cells
    }
    if "– withheld" in headlines.values():
        assert set(headlines.values()) == {"– withheld"}
        assert read(workbook.placement.area(Target("checks", "result", "ledgers_cover_jobs"))) == "fail"
        return None
    assert headlines == {name: read(workbook.area(f"site.{name}")) for name in headlines}
    return lambda id, row: read(workbook.area(id, row))


def differences(found, calculation):
    model, wrong = calculation.model, {}
    for id, quantity in model.quantities.items():
        if quantity.public or id.startswith("site.check_"):
            for row, value in enumerate(calculation.column(id), 1):
                if value != "":  # an overlap that nothing enforces has no figures
                    pair = value, found(id, row * (quantity.scope != "site"))
                    pair = map(plain, pair) if quantity.public else (read_outcome(each)[0] for each in pair)
                    wrong |= {} if same(*(pair := tuple(pair))) else {(id, row): pair}
    return wrong


def typed(workbook, address, value, row=None):
    """The cell and the value that a reviewer would type."""
    evaluation = workbook.evaluation
    key = evaluation.key_at(address) if row is None else ValueKey(f"{address.section}.{address.name}", row)
    return workbook.cell(Reading(evaluation.model[key.id], key, value, "")), value


def edited(workbook, dice):
    """Cells with their new values, and the whole model's calculation with the same edits."""
    evaluation, edits = workbook.evaluation, []
    inventory = evaluation.inventory
    if dice.random() < 0.3:
        table = dice.choice(("jobs", "jobs", "data"))
        inventory = with_copy(inventory, table, dice)
        row = len(inventory.tables[table])
        edits += [
            typed(workbook, Address(table, "", key), value, row)
            for key, (value, _) in inventory.tables[table][-1].items()
        ]
    changes = dict(random_edit(evaluation.inventory, dice) for _ in range(dice.choice((1, 1, 2, 3))))
    edits += [typed(workbook, address, value) for address, value in changes.items()]
    if inventory.tables["overlaps"] and dice.random() < 0.3:
        address, changes[address], row, mark = random_marks(evaluation.inventory, dice)
        column = marks_column("overlaps", evaluation.key_at(address).row)
        edits.append((workbook.placement.area(Target("jobs", column, str(row))).address(), mark))
    return edits, evaluate(evaluation.model, inventory, changes)


def assert_right_as_built(evaluation):
    workbook = built(evaluation, full=False)
    cells = Cells(workbook_bytes(evaluation, full=False))
    assert cells.errors() == {}
    assert differences(shown(workbook, lambda area: cells[area.address()]), evaluation.calculation) == {}
    for reading in figure_readings(evaluation).values():
        assert same(plain(cells[workbook.cell(reading)]), reading.value)
    for address, stated in evaluation.inventory.values():
        if isinstance(stated.value, float):
            assert same(cells[typed(workbook, address, None)[0]], stated.value), address


@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.in_campaign(but=["worked", "cluster-512", "cluster-1024", "five-years"])
def test_an_example_holds_each_figure_and_input_in_the_cell_that_the_json_names(name):
    assert_right_as_built(example_evaluation(name))


def test_so_does_a_schedule_whose_overlaps_drive_nothing():
    overlaps = [{"name": name, "jobs": [name]} for name in "AB"]
    plan = {"jobs": [{"name": name, "create_rate": 10} for name in "AB"], "site": {"uplinks": 2}}
    plan["schedule"] = {"enforced_by": "Scheduler partitions", "overlaps": overlaps}
    assert_right_as_built(Evaluation(inventory_from_data(plan)))


def test_so_does_a_schedule_with_a_restore_that_lacks_its_rate_and_its_nodes():
    saves = {"checkpoint_size": "1 TB", "checkpoint_interval": "600 s", "checkpoint_pause": "60 s", "retained": 1}
    plan = {"jobs": [{"name": "A", **saves}], "recovery": [{"name": "Restart"}]}
    plan["schedule"] = {"enforced_by": "Scheduler partitions", "overlaps": {"day": ["A"], "night": ["A"]}}
    assert_right_as_built(Evaluation(inventory_from_data(plan)))


def test_so_does_data_that_grows_by_an_amount_with_no_horizon():
    data = [{"name": "Corpus", "size": "100 TB", "annual_growth": "20 TB/year"}]
    assert_right_as_built(
        Evaluation(inventory_from_data({"jobs": [{"name": "A", "read_rate": "1 GB/s"}], "data": data}))
    )


def test_so_does_a_pause_of_just_twice_the_time_between_interruptions():
    """Daly's interval jumps there, and the workbook takes that time in hours."""
    job = {"name": "A", "checkpoint_size": "1 TB", "checkpoint_interval": "600 s", "checkpoint_pause": "200 s"}
    evaluation = Evaluation(inventory_from_data({"jobs": [job | {"retained": 1, "mtbi": "100 s"}]}))
    assert evaluation.row("jobs", "A", "daly_interval").number == 100
    assert_right_as_built(evaluation)


@pytest.mark.seeds(5)
def test_so_does_a_plan_that_uses_a_part_of_the_fields(seed):
    assert_right_as_built(subset_evaluation(seed))


@pytest.mark.seeds(5)
def test_after_edits_it_is_right_or_withheld(seed):
    workbook, dice = built(subset_evaluation(seed), full=False), random.Random(seed)
    engine, outcomes = CellValues(workbook.placement, workbook.evaluation.inventory).engine, Counter()
    for _ in range(25):
        edits, whole = edited(workbook, dice)
        areas = [parse_area(cell, "") for cell, _ in edits]
        before = [engine.get(*area[:3]) for area in areas]
        for area, (_, value) in zip(areas, edits, strict=True):
            engine.put_values(*area[:3], [value])
        engine.calculate()
        found = shown(workbook, lambda area: engine.get(*area[:3])[0])
        outcomes[found is not None] += 1
        if found:
            assert differences(found, whole) == {}, edits
        for area, value in reversed(list(zip(areas, before, strict=True))):
            engine.put_values(*area[:3], [value[0] if value[0] != "" else None])
    assert outcomes[True] > 2, "nearly every edit was withheld"


@pytest.mark.seeds(1)
def test_libreoffice_agrees_as_built_and_after_edits(seed, libreoffice):
    workbook, dice = built(subset_evaluation(seed), full=False), random.Random(-seed)
    data = workbook_bytes(workbook.evaluation, full=False)
    stored, recalculated = Cells(data), Cells(libreoffice.save(data))
    assert {
        key: (stored.values[key], recalculated.values[key])
        for key in stored.formulas
        if not same(stored.values[key], recalculated.values[key])
    } == {}
    for _ in range(2):
        edits, whole = edited(workbook, dice)
        cells = Cells(
            libreoffice.save(
                data, [("clear", cell) if value is None else ("set_value", cell, value) for cell, value in edits]
            )
        )
        if found := shown(workbook, lambda area, cells=cells: cells[area.address()]):
            assert differences(found, whole) == {}, edits
