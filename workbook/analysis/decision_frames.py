"""The years, the options, the trade-off and the uncertainty as pandas DataFrames. What is not computed is NaN."""

from pandas import DataFrame, Index, Series

from ..calculation.evaluation import Evaluation
from ..calculation.options import OptionSet
from ..calculation.tradeoff import Tradeoff
from ..inventory.records import Address, Stated
from ..inventory.settings import with_values
from ..model.declare import YEARS
from .show.years import year_columns
from .uncertainty.simulation import FIGURES, Simulation, Spread


def years_frame(evaluation: Evaluation) -> DataFrame:
    if not evaluation.site("years_wanted").number:  # stating the default rate brings the years in
        rate = {Address("site", "", "discount_rate"): Stated(0.0)}
        evaluation = Evaluation(with_values(evaluation.inventory, rate))
    columns = year_columns(evaluation)
    years = Index(range(1, evaluation.calculation.count(YEARS) + 1), name="year")
    frame = DataFrame({quantity.name: values for quantity, values in columns}, years, dtype=float)
    frame.attrs["units"] = {each.name: each.kind.unit_in(evaluation.inventory.currency) for each, _ in columns}
    return frame


def options_frame(options: OptionSet) -> DataFrame:
    measures, names = options.measures(), Index(list(options.evaluations), name="option")
    frame = DataFrame({measure.name: measure.values for measure in measures}, names, dtype=float)
    frame["failed_checks"] = [tuple(options.failed_checks(name)) for name in names]
    frame.attrs["units"] = {each.name: each.kind.unit_in(options.base.inventory.currency) for each in measures}
    return frame


def tradeoff_frame(tradeoff: Tradeoff) -> DataFrame:
    points = tradeoff.points
    names = ("longest_pause", "gpu_hours_lost", "stall_cost", "purchase", "throughput_cost", "total_cost")
    services = Index([point.write_service for point in points], name="write_service")
    frame = DataFrame({name: [getattr(point, name) for point in points] for name in names}, services, dtype=float)
    frame["cheapest"] = [point is tradeoff.cheapest for point in points]
    frame["failed_checks"] = [tuple(point.failed_checks) for point in points]
    return frame


def uncertainty_frame(simulation: Simulation) -> DataFrame:
    numbers = [name for name in Spread._fields if name != "drivers"]
    spreads = [simulation.figures.get(name) for name in FIGURES]
    rows = [[getattr(spread, name, None) for name in numbers] for spread in spreads]
    frame = DataFrame(rows, Index(FIGURES, name="name"), numbers, dtype=float).fillna({"computed": 0.0})
    frame["unit"] = [simulation.evaluation.site(name).unit for name in FIGURES]
    frame["drivers"] = Series([spread.drivers if spread else {} for spread in spreads], frame.index, dtype=object)
    frame.attrs["chance_of_failing"] = {name: chance.fail for name, chance in simulation.checks.items()}
    return frame
