"""A fitted workbook gives the whole model's figures, as built and after edits. It withholds only with cause."""

import random

import pytest

from tests.excel.formula_rules import objections
from tests.support.cells import Cells, ErrorValue
from tests.support.examples import EXAMPLES, built, example_evaluation, workbook_bytes
from tests.support.figures import figure_readings, same
from tests.support.subsets import is_valid, random_edit, random_marks, subset_evaluation, with_copy
from workbook.calculation.dependencies import ValueKey
from workbook.calculation.evaluate import evaluate
from workbook.calculation.evaluation import Evaluation, Reading, read_outcome
from workbook.formats.xlsx.addresses import parse_area
from workbook.formats.xlsx.engine import CellError
from workbook.inventory.read import inventory_from_data
from workbook.inventory.records import Address, Stated
from workbook.inventory.settings import with_values
from workbook.model.declare import PAIRS, scope_of
from workbook.model.ledgers import HEADLINES
from workbook.model.names import input_id, marks_column
from workbook.sheets.blueprint import Target
from workbook.sheets.cell_values import CellValues
from workbook.sheets.handy_units import HANDY_UNITS

LEFT_OUT = object()  # stands for a figure that has no cell


def is_full(seed):
    return seed % 5 == 4


def is_error(value):
    return isinstance(value, CellError | ErrorValue)


def plain(value):
    """Any reason why a figure is not computed is as good as another."""
    return None if is_error(value) or str(value).startswith("–") else value


def shown(workbook, read):
    """A reader of each listed figure and check, by `read`, which takes an area. None if the figures are withheld."""
    summary = workbook.blueprint.sheets["summary"]
    headlines = {
        name: read(workbook.placement.area(Target("summary", "value", name)))
        for name in HEADLINES
        if name in summary.cells and name != "budget" and workbook.area(f"site.{name}")
    }
    if read(workbook.placement.area(workbook.blueprint.names["input_fault"])) != 0:
        assert set(headlines.values()) == {"– withheld"}
        assert read(workbook.placement.area(Target("checks", "result", "ledgers_cover_jobs"))) == "fail"
        assert numbers_shown(workbook, read) == {}
        return None
    assert all(plain(value) == plain(read(workbook.area(f"site.{name}"))) for name, value in headlines.items())

    def found(id, row):
        area = workbook.area(id, row)
        if area is None:
            return LEFT_OUT
        if id.startswith("site.check_") and area.sheet == "Checks":
            return read(workbook.placement.area(Target("checks", "result", id.removeprefix("site.check_"))))
        return read(area)

    return found


def numbers_shown(workbook, read):
    """The figures whose own cell holds a number."""
    readings = figure_readings(workbook.evaluation).values()
    areas = {each.key: workbook.area(each.key.id, each.key.row) for each in readings}
    return {key: read(area) for key, area in areas.items() if area and isinstance(read(area), float)}


def gaps(calculation):
    """Each figure that is not computed, and each input that is stated as unknown."""
    quantities = calculation.model.quantities
    figures = (id for id, quantity in quantities.items() if quantity.formula and not quantity.field)
    inputs = (id for id, quantity in quantities.items() if quantity.field)
    unknown = {(id, 0, row) for id in inputs for row, value in enumerate(calculation.typed(id)) if value == "–"}
    return unknown | {
        (id, slot, row)
        for id in figures
        for slot in (range(1, calculation.count(PAIRS[scope_of(id)]) + 1) if scope_of(id) in PAIRS else [0])
        for row, value in enumerate(calculation.column(id, slot))
        if plain(value) is None
    }


def _compared(is_check, value, held):
    if is_check:
        return read_outcome(value)[0], held if held in ("fail", "unknown") else read_outcome(held)[0]
    return plain(value), held if is_error(held) else plain(held)


def differences(found, calculation, guessed, as_built):
    """Where an edit has left a figure without its input, others may show an error, and checks be unknown.

    `guessed` is the calculation with a number in place of each `unknown` that was typed.
    """
    wrong, has_new_gap = {}, calculation is not as_built and bool(gaps(calculation) - gaps(as_built))
    has_new_gap |= any(calculation.column("jobs.shares_node")) and not any(as_built.column("jobs.shares_node"))
    for id, quantity in calculation.model.quantities.items():
        is_check = id.startswith("site.check_")
        for row, value in enumerate(calculation.column(id) if quantity.public or is_check else [], 1):
            if value == "":  # an overlap that nothing enforces has no figures
                continue
            held = found(id, 0 if quantity.scope == "site" else row)
            if held is LEFT_OUT:
                is_missed = (
                    read_outcome(value)[0] == "fail" if is_check else quantity.name in HEADLINES and plain(value)
                )
                if is_missed and quantity.scope == "site":
                    wrong[id, row] = value, "left out"
                continue
            if has_new_gap and (plain(held) is None or held == "unknown"):
                continue
            if plain(value) is None and same(*_compared(is_check, guessed.column(id)[row - 1], held)):
                continue  # it is the same whatever the unknown number is, as a count of jobs that read nothing
            if (value, held) == ("n/a", "unknown"):  # a check that can never be judged stays as it was built
                continue
            if not same(*(pair := _compared(is_check, value, held))):
                wrong[id, row] = pair
    return wrong


def typed(workbook, address, value, row=None):
    """The cell and the value that a reviewer would type."""
    evaluation = workbook.evaluation
    key = evaluation.key_at(address) if row is None else ValueKey(f"{address.section}.{address.name}", row)
    return workbook.cell(Reading(evaluation.model[key.id], key, value, "")), value


def edited(workbook, dice):
    """Cells with their new values, the model's two calculations of them, and whether it may withhold."""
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
    # An unused input in a handy unit has no cell in the ledgers' unit.
    changes = {address: value for address, value in changes.items() if typed(workbook, address, value)[0]}
    edits += [typed(workbook, address, value) for address, value in changes.items()]
    if inventory.tables["overlaps"] and dice.random() < 0.3:
        address, changes[address], row, mark = random_marks(evaluation.inventory, dice)
        column = marks_column("overlaps", evaluation.key_at(address).row)
        edits.append((workbook.placement.area(Target("jobs", column, str(row))).address(), mark))
    after = with_values(inventory, {at: None if value is None else Stated(value) for at, value in changes.items()})
    may_withhold = not is_valid(after) or not all(takes(workbook.fitted.usage, *each) for each in changes.items())
    horizon = changes.get(Address("site", "", "planning_years"))
    may_withhold |= isinstance(horizon, float) and horizon > 10  # the ledger of years has no more
    guesses = {address: 7.0 if value == "unknown" else value for address, value in changes.items()}
    return edits, [evaluate(evaluation.model, inventory, each) for each in (changes, guesses)], may_withhold


def takes(usage, address, value):
    """Whether the workbook was built to take this value."""
    id = input_id(address.section, address.name)
    if value is None:
        return id not in usage.required and id not in HANDY_UNITS  # the cell that is cleared here is the converted one
    return id in usage.live and (id not in usage.choices or value in usage.choices[id] or isinstance(value, tuple))


def assert_right(workbook, read, whole, may_withhold):
    found = shown(workbook, read)
    if found is None:
        assert may_withhold, read(workbook.placement.area(Target("summary", "label", "inputs")))
    else:
        assert differences(found, *whole, workbook.evaluation.calculation) == {}


def assert_right_as_built(evaluation, full=False):
    workbook = built(evaluation, full)
    cells = Cells(workbook_bytes(evaluation, full))
    assert cells.errors() == {}
    assert objections(workbook_bytes(evaluation, full)) == []
    found = shown(workbook, lambda area: cells[area.address()])
    assert differences(found, *[evaluation.calculation] * 3) == {}
    for reading in figure_readings(evaluation).values():
        if cell := workbook.cell(reading):
            assert same(plain(cells[cell]), reading.value), reading.key
    assert cells[workbook.placement.area(workbook.blueprint.names["changed_since_issue"]).address()] == 0
    for address, stated in evaluation.inventory.values():
        if isinstance(stated.value, float):
            assert same(cells[typed(workbook, address, None)[0]], stated.value), address


@pytest.mark.parametrize("name", EXAMPLES)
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


def test_a_spare_row_saves_nothing_where_the_queue_reads_the_intervals():
    assert_right_as_built(subset_evaluation(223))


SAVES = {"checkpoint_size": "1 TB", "checkpoint_interval": "600 s", "checkpoint_pause": "60 s", "retained": 3}
# By check: a plan, its result as built, and the job's input that the check rests on.
RESTING_ON = {
    "restore_survives": (
        {"jobs": [{"name": "A", **SAVES}], "recovery": [{"name": "Restart", "restore_from": "nearline"}]},
        "fail",
        "checkpoint_interval",
    ),
    "separate_fabric": ({"jobs": [{"name": "A", **SAVES}], "site": {"shared_fabric": "no"}}, "pass", "instances"),
}


@pytest.mark.parametrize("check", RESTING_ON)
def test_a_check_is_unknown_once_an_input_that_it_rests_on_is(check):
    plan, as_built, field = RESTING_ON[check]
    workbook = built(Evaluation(inventory_from_data(plan)))
    engine = CellValues(workbook.placement, workbook.evaluation.inventory).engine
    result = workbook.placement.area(Target("checks", "result", check))[:3]
    assert engine.get(*result) == [as_built]
    cell, value = typed(workbook, Address("jobs", "A", field), "unknown")
    engine.put_values(*parse_area(cell, "")[:3], [value])
    engine.calculate()
    assert engine.get(*result) == ["unknown"]


@pytest.mark.seeds(5)
def test_so_does_a_plan_that_uses_a_part_of_the_fields(seed):
    assert_right_as_built(subset_evaluation(seed), full=is_full(seed))


def test_a_full_workbook_has_every_figure():
    evaluation = example_evaluation("worked")
    assert_right_as_built(evaluation, full=True)
    assert [key for key, each in figure_readings(evaluation).items() if not built(evaluation, True).cell(each)] == []


@pytest.mark.seeds(5)
def test_after_edits_it_is_right_and_withholds_only_what_it_cannot_take(seed):
    workbook, dice = built(subset_evaluation(seed), is_full(seed)), random.Random(seed)
    engine = CellValues(workbook.placement, workbook.evaluation.inventory).engine
    for _ in range(25):
        edits, whole, may_withhold = edited(workbook, dice)
        areas = [parse_area(cell, "") for cell, _ in edits]
        before = [engine.get(*area[:3]) for area in areas]
        for area, (_, value) in zip(areas, edits, strict=True):
            engine.put_values(*area[:3], [value])
        engine.calculate()
        print(edits)
        assert_right(workbook, lambda area: engine.get(*area[:3])[0], whole, may_withhold)
        for area, value in reversed(list(zip(areas, before, strict=True))):
            engine.put_values(*area[:3], [value[0] if value[0] != "" else None])


@pytest.mark.seeds(1)
def test_libreoffice_agrees_as_built_and_after_edits(seed, libreoffice):
    workbook, dice = built(subset_evaluation(seed)), random.Random(-seed)
    data = workbook_bytes(workbook.evaluation)
    stored, recalculated = Cells(data), Cells(libreoffice.save(data))
    assert {
        key: (stored.values[key], recalculated.values[key])
        for key in stored.formulas
        if not same(stored.values[key], recalculated.values[key])
    } == {}
    for _ in range(2):
        edits, whole, may_withhold = edited(workbook, dice)
        cells = Cells(
            libreoffice.save(
                data, [("clear", cell) if value is None else ("set_value", cell, value) for cell, value in edits]
            )
        )
        assert_right(workbook, lambda area, cells=cells: cells[area.address()], whole, may_withhold)
