"""Retention, capacity from live to raw, and cost."""

from collections.abc import Iterator

from ...formats.kinds import Kind
from ..declare import Figure, Ledger, Used, rounded, working
from ..fields import TIERS
from .adjustments import Unstated, adjustable
from .checkpoints import if_saves
from .years import DATA_COLUMNS

_FLOW = "generation_size * 1000 / shared_interval"
_COMPOUNDED = "IF(annual_growth = 0, size, size * (1 + annual_growth) ^ site.planning_years)"
_INFLIGHT_APART = 'retained_includes_inflight = "no"'


def _whole_intervals(seconds: str) -> str:
    return f"ROUNDDOWN({rounded(f'{seconds} / shared_interval')}, 0)"


def _by_age(tier: str, formula: str, without_limit: str) -> str:
    """The formula, with {} for the generations that are younger than the tier's age limit and than the run."""
    age = f"{tier}_until"
    in_the_run, in_any = (formula.format(_whole_intervals(each)) for each in (f"MIN({age}, run_length)", age))
    return if_saves(f"IF({age} = 0, {without_limit}, IF(GIVEN(run_length), {in_the_run}, {in_any}))")


def _aged_onto(tier: str, *earlier: str) -> Figure:
    kept = "".join(f" - {other}_recent" for other in earlier)
    formula = _by_age(tier, f"MAX(0, {{}}{kept})", "0")
    words = "Whole intervals in its age limit − those on faster tiers"
    return working(f"{tier}_recent", f"Kept by age, {tier}", Kind.COUNT, words, formula)


def _kept_on(tier: str) -> Iterator[Figure]:
    count = f"{tier}_generations"
    best = " + best" if tier == "shared" else ""
    yield working(
        count,
        f"Generations, {tier}",
        Kind.COUNT,
        f"Kept by age{best} + milestones on this tier",
        if_saves(f'{tier}_recent{best} + IF(milestone_tier = "{tier}", milestones, 0)'),
    )
    yield Figure(
        f"{tier}_checkpoints",
        f"Checkpoints, {tier}",
        Kind.SIZE,
        "Generations × generation size + exports on this tier",
        f"""IF(export_tier = "{tier}", IF({count} = 0, export_size, {count} * generation_size + export_size),
               IF({count} = 0, 0, {count} * generation_size))""",
    )


# fmt: off
BY_JOB = Ledger("job_retention", "Retention by job", "What one instance of each job keeps, and where.", "jobs", (
    Figure("daily_growth", "Saved in a day", Kind.DAILY_SIZE, "Generation size × a day ÷ interval",
           if_saves("generation_size * 86400 / shared_interval")),
    Figure("unpruned_size", "If nothing were pruned", Kind.SIZE, "Generation size × whole intervals in the run",
           if_saves(f"generation_size * {_whole_intervals('run_length')}")),
    working("shared_recent", "Kept by age, shared", Kind.COUNT, "Last K, or whole intervals in its age limit if more",
            _by_age("shared", "MAX(retained, {})", "retained")),
    _aged_onto("nearline", "shared"),
    _aged_onto("archive", "shared", "nearline"),
    working("export_size", "Size of exports", Kind.SIZE, "Exports × weights size",
            "IF(exports = 0, 0, exports * weights_size)"),
    *(figure for tier in TIERS for figure in _kept_on(tier)),
    Figure("planned_runs", "Runs a year, as planned", Kind.RATIO, "They grow with the cluster, for a job with GPUs",
            """IF(GIVEN(site.planned_gpus), IF(own_gpus > 0, runs_per_year * site.cluster_growth, runs_per_year),
                  runs_per_year)""", working=True, stands_for="jobs.runs_per_year"),
    working("finished_size", "Left by finished runs", Kind.SIZE,
            "Runs a year × years that the final save is kept × generation size",
            """IF(OR(GIVEN(runs_per_year), GIVEN(final_kept_for)),
                  IF(OR(saves = 0, instances = 0, final_kept_for = 0), 0,
                     planned_runs * final_kept_for / (86400 * site.year_days) * generation_size), 0)"""),
    Figure("shared_inflight", "In flight on shared", Kind.SIZE,
           "A generation, if staged on shared storage and K does not count it",
           if_saves(f'IF(AND(staging = "shared", {_INFLIGHT_APART}), generation_size, 0)')),
    working("shared_landing", "Arriving on shared", Kind.SIZE,
            "A generation, if staged on clients and K does not count it",
            if_saves(f'IF(AND(staging <> "shared", {_INFLIGHT_APART}), generation_size, 0)')),
    *(Figure(f"{tier}_write", f"Writes to {tier}", Kind.RATE, "Generation size ÷ interval, if any age onto it",
             f"IF({tier}_recent > 0, {_FLOW}, 0)") for tier in TIERS[1:]),
    Figure("read_tiering", "Tiering reads", Kind.RATE, "Generation size ÷ interval, if any age off shared storage",
           f"IF(OR(nearline_recent > 0, archive_recent > 0), {_FLOW}, 0)"),
    Figure("replica_cost", "Cost of a replica", Kind.COST, "A generation or the weights × egress price",
           """IF(replicas_per_day = 0, 0,
                 IF(replicate = "weights", weights_size * site.egress_price,
                    IF(saves = 0, 0, generation_size * site.egress_price)))"""),
    Figure("replication_cost", "Cost of replication", Kind.MONTHLY_COST,
           "Cost of a replica × replicas a day × days in a month", "replica_cost * replicas_per_day * site.month_days"),
))

BY_DATA = Ledger("data_sizes", "Data by row", "Each data row at the end of the planning horizon.", "data", (
    Figure("planned_size", "Planned size", Kind.SIZE,
           "Size × (1 + annual growth) ^ planning years, + any growth amount for each year",
           f"""IF(annual_growth_amount = 0, {_COMPOUNDED},
                  {_COMPOUNDED} + annual_growth_amount * site.planning_years)"""),
    *(working(f"on_{tier}", f"On {tier}", Kind.SIZE, "The planned size, if it is on this tier",
              f'IF(tier = "{tier}", planned_size, 0)') for tier in TIERS),
    *DATA_COLUMNS,
))


def protection_factor(scheme: str) -> str:
    """Raw ÷ usable, from a text such as 8+2 or 3x."""
    plus = f'FIND("+", {scheme})'
    return f"""IF(ISNUMBER({plus}), 1 + VALUE(MID({scheme}, {plus} + 1, 9)) / VALUE(LEFT({scheme}, {plus} - 1)),
                  VALUE(SUBSTITUTE(LOWER({scheme}), "x", "")))"""


def _factor_of(tier: str) -> str:
    scheme = f"{tier}_protection"
    return f'IF({scheme} = "", MISSING("needs {tier} protection"), {protection_factor(scheme)})'


def _tier(tier: str) -> Iterator[Figure | Used | str]:
    title, live, usable, raw = tier.title(), f"{tier}_live", f"{tier}_usable", f"{tier}_raw"
    yield f"{title} tier"
    yield Figure(f"{tier}_data", f"{title} data", Kind.SIZE, "Its data rows, grown over the planning horizon",
                 f"TOTAL(data.on_{tier})")
    kept_words = "Generations and exports that each job keeps there × instances, over all jobs"
    kept = f"TOTAL(jobs.{tier}_checkpoints, jobs.planned_instances)"
    if tier == "shared":
        yield working("shared_running", "Checkpoints of running jobs", Kind.SIZE, kept_words, kept)
        yield working("shared_finished", "Checkpoints of finished runs", Kind.SIZE,
                      "The final saves that are still kept, over all jobs", "TOTAL(jobs.finished_size)")
        kept_words, kept = f"{kept_words}, + those of finished runs", "shared_running + shared_finished"
    yield Figure(f"{tier}_checkpoints", f"{title} checkpoints", Kind.SIZE, kept_words, kept)
    live_words, live_formula = "Data + checkpoints", f"{tier}_data + {tier}_checkpoints"
    usable_words, usable_formula = "Live ÷ (1 − free fraction)", f"{live} / (1 - {tier}_free_fraction)"
    if tier == "shared":
        yield Figure("shared_inflight", "Checkpoints in flight", Kind.SIZE,
                     "Generations being written on shared storage, over all jobs",
                     "TOTAL(jobs.shared_inflight, jobs.planned_instances)")
        yield Figure("shared_landing", "Checkpoints arriving", Kind.SIZE,
                     "Generations arriving from client staging, over all jobs; free space must hold them",
                     "TOTAL(jobs.shared_landing, jobs.planned_instances)")
        live_words, live_formula = f"{live_words} + checkpoints in flight", f"{live_formula} + shared_inflight"
        usable_words += ", and at least live + checkpoints arriving"
        usable_formula = f"MAX({usable_formula}, shared_live + shared_landing)"
    yield Used(f"{tier}_free_fraction")
    yield working(f"{tier}_protection_factor", f"{title} protection factor", Kind.RATIO,
                  "(Data + parity) ÷ data, or the number of copies", _factor_of(tier))
    yield Figure(live, f"{title} live", Kind.SIZE, live_words, live_formula)
    unstated = Unstated(live, "storing_rows", "data or checkpoints") if tier == "shared" else None
    figure = Figure(usable, f"{title} usable", Kind.SIZE, usable_words, usable_formula)
    adjusted, calculated = adjustable(figure, unstated)
    yield adjusted
    yield Figure(raw, f"{title} raw", Kind.SIZE,
                 "Usable × protection factor ÷ (1 − spare fraction) ÷ (1 − format overhead)",
                 f"""IF({usable} = 0, 0, {usable} * {tier}_protection_factor
                                         / (1 - {tier}_spare_fraction) / (1 - {tier}_format_overhead))""")
    yield calculated  # after the lines that the chart plots
    yield Figure(f"{tier}_cost", f"{title} cost", Kind.MONTHLY_COST, "Usable or raw, by the price basis, × price",
                 f"""IF({usable} = 0, 0,
                        IF({tier}_price_basis = "raw", {raw} * {tier}_price, {usable} * {tier}_price))""")


SITE = Ledger("capacity", "Capacity", "From live data to usable and raw capacity. Every job counts.", "site", (
    *(entry for tier in TIERS for entry in _tier(tier)),
    "Cost",
    Figure("replication_cost", "Replication cost", Kind.MONTHLY_COST,
           "Each job's cost of replication × instances, over all jobs",
           "TOTAL(jobs.replication_cost, jobs.planned_instances)"),
    Figure("monthly_cost", "Monthly cost", Kind.MONTHLY_COST, "The three tiers + replication",
           " + ".join([*(f"{tier}_cost" for tier in TIERS), "replication_cost"])),
))
# fmt: on
