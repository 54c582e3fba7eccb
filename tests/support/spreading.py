"""A workbook with blank rows and columns inserted all over it, worked out by the formula engine."""

from itertools import accumulate

from tests.support.figures import same
from workbook.formats.xlsx.engine import Engine
from workbook.sheets.file_format import BODY, PROVENANCE
from workbook.sheets.placement import Place, Placement


def spread(placement, dice):
    """Each line and column has up to two blank ones before it. Input tables keep their rows together."""
    places = {}
    for key, place in placement.places.items():
        is_input = placement.blueprint.sheets[key].part == "input"
        typed = {*place.body, *(line + 1 for line in place.body)} if is_input else ()
        last_line, last_column = max([*place.lines.values(), *place.body]), max(place.columns.values())
        lines = list(accumulate(1 if line in typed else dice.randint(1, 3) for line in range(last_line + 1)))
        columns = list(accumulate(dice.randint(1, 3) for _ in range(last_column + 1)))
        places[key] = Place(
            place.title,
            place.across,
            {name: lines[at] for name, at in place.lines.items()},
            {name: columns[at] for name, at in place.columns.items()},
            [lines[at] for at in place.body],
        )
    return Placement(placement.blueprint, places)


def _cells(placement):
    """Each cell's key, its position and its declaration."""
    for key, sheet in placement.blueprint.sheets.items():
        place = placement.places[key]
        for line, cells in sheet.cells.items() if key != PROVENANCE else ():
            for number, at in enumerate(place.body, 1) if line == BODY else [(0, place.lines[line])]:
                for column, cell in cells.items():
                    yield (key, line, column, number), (place.title, *place.at(at, place.columns[column])), cell


def _holds_a_place(cell):
    return cell.style.endswith("key") or cell.quantity.endswith("_row")


def moved_by_blanks(workbook, dice):
    """The cells whose values the blanks change, with both values. A grey step that holds a row's place may change."""
    as_built, apart = workbook.start_calculating().engine, spread(workbook.placement, dice)
    before = {key: as_built.get(*position)[0] for key, position, _ in _cells(workbook.placement)}
    engine = Engine(place.title for place in apart.places.values())
    for key, position, cell in _cells(apart):
        if cell.role == "formula":
            engine.put_formulas(*position, [apart.formula(key[0], cell.content, key[3], with_names=False)])
        elif before[key] is not None:
            engine.put_values(*position, [before[key]])
    engine.calculate()
    after = {
        key: engine.get(*position)[0]
        for key, position, cell in _cells(apart)
        if not (isinstance(before[key], float) and _holds_a_place(cell))
    }
    return {key: (before[key], after[key]) for key in after if not same(before[key], after[key])}
