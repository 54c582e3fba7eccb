"""After any run of changes, the engine gives what plain arithmetic on the cells gives."""

import random

import pytest

from workbook.formats.xlsx.engine import Engine

FORMULA = "formula"


def totals(cells):
    numbers = [cell for cell in cells if isinstance(cell, float)]
    return [sum(numbers), max(numbers), len(numbers), cells.count(6.0), sum(n for n in numbers if n > 4)]


# The engine stores changes to a column in another way when they are under a fiftieth of it.
@pytest.mark.parametrize("rows", [12, 60, 1000])
@pytest.mark.parametrize("seed", range(3))
def test_values_and_formulas_replace_each_other(rows, seed):
    dice, engine, column = random.Random(seed), Engine(["s"]), f"B1:B{rows}"
    inputs, typed = [3.0] * rows, [FORMULA] * rows
    engine.put_values("s", 1, 1, inputs)
    engine.put_formulas("s", 1, 2, [f"=A{row}*2" for row in range(1, rows + 1)])
    over = ["SUM({})", "MAX({})", "COUNT({})", "COUNTIF({},6)", 'SUMIF({},">4")']
    engine.put_formulas("s", 1, 3, ["=" + formula.format(column) for formula in over])
    for _ in range(150):
        top = dice.choice([1, 2, dice.randrange(1, rows)])  # the first row keeps a number for MAX
        run = range(top, min(rows, top + dice.choice([1, 1, 3, 30])))
        match dice.randrange(3):
            case 0:
                inputs[run.start : run.stop] = values = [float(dice.randint(1, 5)) for _ in run]
                engine.put_values("s", top + 1, 1, values)
            case 1:
                typed[run.start : run.stop] = values = [dice.choice([1.0, 6.0, 50.0, "text", None]) for _ in run]
                engine.put_values("s", top + 1, 2, values)
            case 2:
                typed[run.start : run.stop] = [FORMULA] * len(run)
                engine.put_formulas("s", top + 1, 2, [f"=A{row + 1}*2" for row in run])
        if dice.random() < 0.6:
            engine.calculate()
            cells = [2 * given if cell == FORMULA else cell for given, cell in zip(inputs, typed, strict=True)]
            assert engine.get("s", 1, 2, rows) == cells
            assert engine.get("s", 1, 3, len(over)) == totals(cells)
