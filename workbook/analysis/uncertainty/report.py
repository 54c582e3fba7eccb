"""What `uncertainty` prints."""

from collections.abc import Iterator
from typing import Any

from ...calculation.adjustments import held_figures
from ...formats.kinds import DASH
from ...formats.numbers import amount, as_typed, counted, percent, some
from ...formats.report import JSON_VERSION
from ...formats.report.blocks import Block, Bullets, Heading, Paragraph, Table, shortened
from ...model.ledgers import HEADLINES
from .simulation import FIGURES, Simulation, Spread

_MOST_DRIVERS = 3
_MOST_RANGES = 30


def method(simulation: Simulation) -> str:
    return (
        f"{counted(simulation.draws, 'draw')} with seed {simulation.seed}, of "
        f"{counted(len(simulation.inputs), 'input')} with a range. "
        "Each is drawn from a triangular distribution that peaks at its value, independently of the "
        "others. Inputs that really move together would spread the figures otherwise, and an input without a range "
        "counts as certain. One draw in ten is below P10, and one in ten above P90. "
        "Covered is the share of draws that today's figure is enough for."
    )


def label_of(simulation: Simulation, name: str) -> str:
    return HEADLINES.get(name) or simulation.evaluation.model[f"site.{name}"].label


def moving(simulation: Simulation) -> dict[str, Spread]:
    """The figures that the draws do not all give alike."""
    return {
        name: spread
        for name, spread in simulation.figures.items()
        if spread.drivers or spread.computed < 1 or spread.p10 != spread.p90 or (spread.covered or 0) < 1
    }


def figures_table(simulation: Simulation) -> Table | None:
    def row(name: str, spread: Spread) -> list[str]:
        kind, currency = simulation.evaluation.model[f"site.{name}"].kind, simulation.evaluation.inventory.currency
        amounts = (amount(each, kind, currency) for each in (spread.value, spread.p10, spread.p50, spread.p90))
        return [label_of(simulation, name), *amounts, DASH if spread.covered is None else percent(spread.covered)]

    rows = [row(name, spread) for name, spread in moving(simulation).items()]
    return Table(["Requirement or cost", "Today", "P10", "P50", "P90", "Covered"], rows, range(1, 6)) if rows else None


def drivers_table(simulation: Simulation) -> Table | None:
    rows = [
        [label_of(simulation, name), some([f"{path} {share:.0%}" for path, share in drivers.items()], _MOST_DRIVERS)]
        for name, spread in simulation.figures.items()
        if (drivers := spread.drivers)
    ]
    return (
        Table(["Requirement or cost", "Inputs, and the share of its variance that each explains alone"], rows)
        if rows
        else None
    )


def checks_table(simulation: Simulation) -> Table | None:
    chances = sorted(simulation.checks.items(), key=lambda each: -each[1].fail)
    rows = [[name, chance.result, percent(chance.fail)] for name, chance in chances if chance.fail]
    return Table(["Check", "Today", "Chance of failing"], rows, [2]) if rows else None


def ranges_table(simulation: Simulation) -> Block:
    inventory = simulation.evaluation.inventory
    rows = [
        [str(at), *(as_typed(each, at.field.kind, inventory.currency) for each in (ends.low, stated.value, ends.high))]
        for at, stated in inventory.values()
        if (ends := inventory.ranges.get(at))
    ]
    return shortened(Table(["Path", "Low", "Value", "High"], rows, [1, 2, 3]), _MOST_RANGES)


def doubts(simulation: Simulation) -> Iterator[str]:
    for name, spread in simulation.figures.items():
        if spread.computed < 1:
            yield f"{name} is computed in only {percent(spread.computed)} of the draws; its percentiles are of those."
    for name in (name for name in held_figures(simulation.evaluation) if name in moving(simulation)):
        yield (
            f"{name} has an approved value. Its own line takes the calculated figure in draws where that is higher, "
            "but the figures and costs that follow from it stay at the approved value."
        )
    if simulation.conflicts:
        ends = some(simulation.conflicts)
        yield f"Some draws break a rule between two fields, and count all the same. Check these ends: {ends}."


def notes(simulation: Simulation) -> Iterator[str]:
    figures, moved = simulation.figures, moving(simulation)
    yield from doubts(simulation)
    if steady := [name for name, spread in figures.items() if name not in moved and spread.value]:
        yield f"No range moves {some(steady)}."
    if lacking := [name for name in FIGURES if name not in figures]:
        yield f"Not computed: {some(lacking)}."


def uncertainty_blocks(simulation: Simulation) -> Iterator[Block]:
    inventory = simulation.evaluation.inventory
    yield Heading(f"{inventory.heading}: how sure the figures are", 1)
    if not simulation.inputs:
        example = "size: {value: 500 TB, low: 400 TB, high: 900 TB}"
        yield Paragraph(f"No input has a range, so every draw is the plan itself. Give some one, as `{example}`.")
        return
    yield Paragraph(method(simulation))
    yield figures_table(simulation) or Paragraph("No range moves a requirement or a cost.")
    if drivers := drivers_table(simulation):
        yield from (Heading("What causes the spread"), drivers)
    yield from (Heading("Checks"), checks_table(simulation) or Paragraph("No check fails in any draw.", "good"))
    yield from (Heading("Ranges"), ranges_table(simulation))
    if lines := list(notes(simulation)):
        yield from (Heading("Notes"), Bullets([(0, line) for line in lines]))


def uncertainty_json(simulation: Simulation) -> dict[str, Any]:
    evaluation = simulation.evaluation

    def figure(name: str) -> dict[str, Any]:
        reading, spread = evaluation.site(name), simulation.figures.get(name)
        if spread is None:
            lacking = {"computed": 0.0, "drivers": [], "unit": reading.unit, "reason": reading.reason}
            return dict.fromkeys(Spread._fields) | lacking
        drivers = [{"path": path, "share": share} for path, share in spread.drivers.items()]
        return spread._asdict() | {"drivers": drivers, "unit": reading.unit}

    return {
        "version": JSON_VERSION,
        "draws": simulation.draws,
        "seed": simulation.seed,
        "method": method(simulation),
        "figures": {name: figure(name) for name in FIGURES},
        "checks": {name: chance._asdict() for name, chance in simulation.checks.items()},
        "ranges": {
            str(at): {
                "value": stated.value,
                **ends._asdict(),
                "unit": at.field.kind.unit_in(evaluation.inventory.currency),
            }
            for at, stated in evaluation.inventory.values()
            if (ends := evaluation.inventory.ranges.get(at))
        },
        "notes": list(notes(simulation)),
    }
