from tests.support.examples import built, evaluate
from tests.support.generate import any_inventory, large_inventory, random_inventory
from workbook.analysis.show.json_report import figures_json
from workbook.inventory.read import inventory_from_data
from workbook.model.fields import ADJUSTABLE, FIELDS


def test_random_inventories_are_valid_and_between_them_use_every_field_and_section():
    plans = [inventory_from_data(any_inventory(seed)) for seed in range(70)]
    used = {(address.section, address.name) for plan in plans for address, _ in plan.values()}
    assert {(section, name) for section, fields in FIELDS.items() for name in fields} - used == set()
    for section in ("requirements", "options", "ranges"):
        assert {bool(getattr(plan, section)) for plan in plans} == {True, False}


def test_a_seed_gives_one_inventory():
    assert random_inventory(7) == random_inventory(7) != random_inventory(8)


def test_the_large_inventory_gives_every_site_figure():
    plan = large_inventory(12)
    plan["site"] |= {"planning_years": 3, "budget": 10**7}
    results = figures_json(built(evaluate(plan)))
    assert [len(results[table]) for table in ("jobs", "overlaps", "recovery")] == [12, 3, 3]
    lacking = {name for name, figure in results["figures"].items() if figure["value"] is None}
    assert lacking == {f"{figure}_calculated" for figure in ADJUSTABLE}  # it adjusts nothing
