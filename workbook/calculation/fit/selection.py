"""Which figures a plan's workbook holds. The steps that they read come with them."""

from collections.abc import Iterator

from ...model.declare import PAIRS, YEAR_COUNT, YEARS
from ...model.fields import STAGES, TIERS
from ...model.ledgers import HEADLINES
from ...model.ledgers.checks import INPUT_CHECKS
from ...model.model import Quantity
from ..evaluation import Evaluation
from .usage import Usage

_ADVICE = ("young_interval", "daly_interval", "lost_work_mean", "lost_work_worst", "goodput")
_STARTS = tuple(f"{prefix}{stage}_start" for stage in STAGES for prefix in ("", "tightest_"))
_ENDS = tuple(f"{stage}_end" for stage in STAGES)
# Any other figure of a row is there only if a site figure or a check reads it.
_READ_BY_PEOPLE = (*_ADVICE, "planned_size", "read_warm", "stall_cost")
_OF_STALLS = ("stall_cost", "served_stall_cost")
_OF_THE_QUEUE = ("timeline_peak", "queue_resolution")
_OF_DEADLINES = ("timeline_overdue", "timeline_late")  # each would take 240 formulas more
_PHASED = ("cost_phased", "cash_phased")
_BY_YEAR = (YEAR_COUNT, *(f"{YEARS}.{name}" for name in ("paid", *(f"{tier}_usable" for tier in TIERS))))


def wanted(evaluation: Evaluation, usage: Usage) -> Iterator[str]:
    """The listed figures, the checks, and the lines of the main ledgers that are there only to be read."""
    model = evaluation.model
    unused = () if usage.full else set(_of_unused_features(evaluation, usage))
    main = {ledger.key for ledger in model.main_ledgers}
    for id, quantity in model.quantities.items():
        if quantity.name.removesuffix("_driver") in unused or not _has_rows(quantity, usage):
            continue
        if quantity.name.endswith("_driver"):
            is_minor = quantity.ledger == "network" and quantity.name.removesuffix("_driver") not in HEADLINES
            is_wanted = _has_rivals(model[id.removesuffix("_driver")], usage) and not is_minor
        elif quantity.ledger == "checks":
            is_wanted = quantity.name.removeprefix("check_") not in INPUT_CHECKS
        elif id in _BY_YEAR:
            is_wanted = usage.by_year
        elif quantity.public:
            is_wanted = usage.full or quantity.scope == "site" or quantity.name in _READ_BY_PEOPLE
        else:
            is_wanted = quantity.ledger in main and id not in model.operands_of_any
        if is_wanted:
            yield id


def _of_unused_features(evaluation: Evaluation, usage: Usage) -> Iterator[str]:
    """The names of figures that a live input could bring in, but that no headline or check rests on."""
    column = evaluation.calculation.column
    yield from _OF_DEADLINES
    modes = zip(column("jobs.saves"), column("jobs.checkpoint_mode"), strict=True)
    if not any(saves and mode != "sync" for saves, mode in modes):
        yield from _OF_THE_QUEUE
    if not any(isinstance(each, float) for each in column("jobs.mtbi")):
        yield from _ADVICE
    if not any(column("recovery.starts_early")):
        yield from (*_STARTS, *_ENDS)
    if "site.gpu_hour_price" not in usage.live:
        yield from _OF_STALLS
    if not usage.by_year:
        yield from _PHASED


def _has_rows(quantity: Quantity, usage: Usage) -> bool:
    return usage.count(PAIRS.get(quantity.scope, quantity.scope)) != 0


def _has_rivals(figure: Quantity, usage: Usage) -> bool:
    """With one overlap or scenario, nothing else could drive the figure."""
    table = "recovery" if figure.figure and figure.figure.driver_is == "scenario" else "overlaps"
    return (usage.count(table) or 0) > 1
