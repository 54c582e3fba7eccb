from tests.support.examples import built, evaluate
from tests.support.generate import large_inventory, random_inventory
from workbook.analysis.show.json_report import figures_json
from workbook.inventory.read import inventory_from_data
from workbook.model.fields import ADJUSTABLE, FIELDS


def test_random_inventories_are_valid_and_between_them_use_every_field():
    used = set()
    for seed in range(24):
        used |= {(address.section, address.name) for address, _ in inventory_from_data(random_inventory(seed)).values()}
    unused = {(section, name) for section, fields in FIELDS.items() for name in fields} - used
    assert {section for section, _ in unused} == set(ADJUSTABLE)  # test_adjustments.py has those


def test_a_seed_gives_one_inventory():
    assert random_inventory(7) == random_inventory(7) != random_inventory(8)


def test_the_large_inventory_gives_every_site_figure():
    plan = large_inventory(12)
    plan["site"]["planning_years"] = 3
    results = figures_json(built(evaluate(plan)))
    assert [len(results[table]) for table in ("jobs", "overlaps", "recovery")] == [12, 3, 3]
    lacking = {name for name, figure in results["figures"].items() if figure["value"] is None}
    assert lacking == {f"{figure}_calculated" for figure in ADJUSTABLE}  # it adjusts nothing
