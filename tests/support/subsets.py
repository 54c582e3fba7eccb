"""Seeded inventories that each use a part of the fields, and seeded edits to them."""

import random
from dataclasses import replace
from functools import cache

from tests.support.generate import any_inventory
from workbook.calculation.evaluation import Evaluation
from workbook.inventory.options import carried_over
from workbook.inventory.read import inventory_from_data
from workbook.inventory.records import UNKNOWN_NUMBER, Address, Stated, job_list, marks_in, row_name
from workbook.inventory.rules import check_inventory
from workbook.model.fields import ADJUSTABLE, FIELDS


def is_valid(inventory):
    return not any(violation.severity == "error" for violation in check_inventory(inventory))


def without(inventory, section, name):
    def less(row):
        return {key: value for key, value in row.items() if key != name}

    if section in inventory.singles:
        return replace(inventory, singles={**inventory.singles, section: less(inventory.singles[section])})
    return replace(inventory, tables={**inventory.tables, section: list(map(less, inventory.tables[section]))})


@cache
def subset_evaluation(seed):
    """A random inventory, less each field that the dice pick and that it can do without."""
    dice, inventory = random.Random(f"subset {seed}"), inventory_from_data(any_inventory(seed))
    whole = inventory
    share = dice.choice((0.1, 0.4, 0.7, 0.9))
    for section, fields in (each for each in FIELDS.items() if each[0] not in ADJUSTABLE):
        for name in fields:
            if name != "name" and dice.random() < share and is_valid(fewer := without(inventory, section, name)):
                inventory = fewer
    return Evaluation(carried_over(whole, inventory, {key[:2]: key[1] for key in whole.rows()}))


def random_edit(inventory, dice):
    """An address and its new value: mostly a stated number scaled, but also a blank filled, cleared or chosen anew."""
    rows = [
        (section, name, row)
        for section, name, row in inventory.rows()
        if section not in ("plan", "environment", "overlaps", *ADJUSTABLE)
    ]
    section, name, row = dice.choice([each for each in rows for _ in range(1 + 3 * (each[0] == "jobs"))])
    stated = {key for other in inventory.tables.get(section, [row]) for key in other}
    fields = [each for each in FIELDS[section].values() if each.traced and each.name != "jobs"]
    likely = [each for each in fields if each.name in stated] if dice.random() < 0.9 else []
    field = dice.choice(likely or fields)
    address = Address(section, name, field.name)
    if field.name in row and dice.random() < 0.2:
        return address, None
    if not field.kind.numeric:
        return address, dice.choice(field.choices or ("8+2", "3x"))
    if dice.random() < 0.1:
        return address, UNKNOWN_NUMBER
    like = [other[field.name].value for other in inventory.tables.get(section, [row]) if field.name in other]
    like = [each for each in like if each != UNKNOWN_NUMBER]
    value = dice.choice(like or [0.5]) * dice.choice((0, 0.01, 0.5, 0.5, 0.9, 1.1, 2, 30))
    return address, float(round(value)) if field.kind.name == "COUNT" else float(f"{value:.6g}")


def random_marks(inventory, dice):
    """An overlap's address and its jobs with one mark changed; and that job's row, with what is typed there."""
    overlap, (row, job) = (
        dice.choice(inventory.tables["overlaps"]),
        dice.choice(list(enumerate(inventory.tables["jobs"], 1))),
    )
    instances = int(job["instances"].value) if "instances" in job else 1
    mark = dice.choice((None, "yes", 0.0, float(dice.randint(0, instances))))
    marks = marks_in(overlap["jobs"].value) | {row_name(job): mark}
    jobs = job_list((name, each) for name, each in marks.items() if each is not None)
    return Address("overlaps", row_name(overlap), "jobs"), jobs, row, mark


def with_copy(inventory, table, dice):
    """The inventory with one more row: another's values, or some of them."""
    like, share = dice.choice(inventory.tables[table] or [{}]), dice.choice((1, 1, 0.7))
    row = {key: value for key, value in like.items() if dice.random() < share} | {"name": Stated("One more")}
    assert "One more" not in map(row_name, inventory.tables[table])
    return replace(inventory, tables={**inventory.tables, table: [*inventory.tables[table], row]})
