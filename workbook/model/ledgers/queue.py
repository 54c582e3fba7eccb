"""The drain queue: the saves of the busiest overlap as they really arrive."""

from ...formats.kinds import Kind
from ..declare import Figure, Ledger, rounded, working
from .cluster import if_limited


def _column(name: str, label: str, kind: Kind, words: str, formula: str, *needs: str) -> Figure:
    """The timeline calculates over whole columns, so they hold a number in every row."""
    known = "".join(f", ISNUMBER({need})" for need in needs)
    return Figure(name, label, kind, words, f"IF(AND(queued = 1{known}), {formula}, 0)", True, "zero")


# A save that starts just as a step ends belongs to the next step, whatever the float noise.
_NUDGE = "10^-9"
_RUNNING = "queue_instances"
_DRIVER = "write_average_driver"

# fmt: off
BY_JOB = Ledger("job_queue", "Queue by job", "The saves that enter the drain queue.", "jobs", (
    working("queue_instances", "Instances in the queue", Kind.RATIO, "Those behind the highest long-run writes",
            if_limited("write_average_mix", "CHOOSE(site.queue_overlap, EACH(members.running))")),
    working("queued", "In the queue", Kind.FLAG, "It saves, in the overlap with the highest long-run writes",
            f"IF(ISNUMBER({_RUNNING}), IF({_RUNNING} > 0, saves, 0), 0)"),
    _column("queue_size", "Size of a save", Kind.SIZE, "Generation size × its instances in that overlap",
            f"generation_size * {_RUNNING}", "generation_size", _RUNNING),
    _column("queue_interval", "Interval", Kind.DURATION, "From one save to the next",
            "shared_interval", "shared_interval"),
    _column("queue_frequency", "Saves a second", Kind.RATIO, "1 ÷ interval",
            "1 / shared_interval", "shared_interval"),
    _column("queue_first", "First save", Kind.DURATION, "When its first save arrives", "checkpoint_offset",
            "checkpoint_offset"),
    _column("queue_due", "First deadline", Kind.DURATION, "First save + drain window",
            "checkpoint_offset + drain_window", "checkpoint_offset", "drain_window"),
    working("queue_offset", "First save, if it saves", Kind.DURATION, "The timeline needs it of every such job",
            "IF(saves = 0, 0, checkpoint_offset)"),
    # The timeline credits all that has drained to what is due, even what drained before an urgent save arrived.
    _column("queue_excess", "Late even alone", Kind.SIZE, "Generation size − drain rate × drain window, if above 0",
            "MAX(0, ROUND(generation_size - site.queue_rate * drain_window / 1000, 6))",
            "generation_size", "drain_window", "site.queue_rate"),
))

TIMELINE = Ledger("timeline", "Queue timeline", "The drain queue, step by step, from empty.", "steps", (
    working("finish", "Step ends", Kind.DURATION, "Its number × step length", "index * site.queue_step"),
    working("arrived", "Arrived so far", Kind.SIZE, "Size × saves begun before the step ends, over all jobs",
            f"""SUMPRODUCT(jobs.queue_size * (jobs.queue_first < finish)
                           * -INT((jobs.queue_first - finish) * jobs.queue_frequency + {_NUDGE}))"""),
    working("level", "Backlog", Kind.SIZE, "What the last step left + what arrives in this one",
            "MAX(0, PREVIOUS(level) - site.queue_drained) + arrived - PREVIOUS(arrived)"),
    working("remaining", "Left at its end", Kind.SIZE, "Backlog − rate × step length, not below 0",
            "MAX(0, level - site.queue_drained)"),
    working("due", "Due so far", Kind.SIZE, "Size × drain windows that have closed, over all jobs",
            f"""SUMPRODUCT(jobs.queue_size * (jobs.queue_due < finish)
                           * -INT((jobs.queue_due - finish) * jobs.queue_frequency + {_NUDGE}))"""),
    working("overdue", "Past its deadline", Kind.SIZE, "Due so far − drained so far, if above 0",
            "MAX(0, ROUND(due - (arrived - remaining), 6))"),
))

SITE = Ledger("queue", "Drain queue", "What staggered saves gain, and how a queue that lags grows.", "site", (
    "Result",
    Figure("timeline_peak", "Highest backlog", Kind.SIZE,
           "The highest level of the timeline; at most the peak backlog while the queue keeps up",
           f"""IF({rounded("write_average - write_served")} <= 0, MIN(queue_highest, backlog_peak), queue_highest)""",
           driver=_DRIVER),
    Figure("timeline_overdue", "Past its deadline, at least", Kind.SIZE,
           "Data that no order of service drains in time: the most overdue in any step, or of any one save alone",
           "IF(ISNUMBER(write_drain), MAX(queue_overdue, MAX(jobs.queue_excess)), write_drain)", driver=_DRIVER),
    Figure("timeline_late", "Time with a missed deadline", Kind.DURATION,
           "Steps that end with data overdue × step length, or the time that one save alone overruns, if longer",
           """IF(timeline_overdue = 0, 0, MAX(COUNTIF(steps.overdue, ">0") * queue_step,
                                              IF(queue_rate > 0, MAX(jobs.queue_excess) * 1000 / queue_rate, 0)))""",
           driver=_DRIVER),
    working("queue_resolution", "Detail", Kind.TEXT, "Coarse if a step is longer than the shortest interval",
            f"""IF({rounded("queue_step * MAX(jobs.queue_frequency)")} > 1,
                   "coarse: a step is longer than the shortest interval", "fine")"""),
    "How the timeline is set up",
    working("queue_overlap", "Overlap number", Kind.COUNT, "The overlap with the highest long-run writes",
            "IF(ISNUMBER(write_average), PICK(overlaps.index, overlaps.leads_write_average), write_average)"),
    working("queue_service", "Rate left for checkpoints", Kind.RATE, "Write rate served − that overlap's steady writes",
            """IF(ISNUMBER(write_average), PICK(overlaps.checkpoint_service, overlaps.leads_write_average),
                  write_average)"""),
    working("queue_rate", "Drain rate", Kind.RATE, "That rate, not below 0", "MAX(0, queue_service)"),
    working("queue_step", "Step length", Kind.DURATION, "Intervals shown × the longest interval ÷ steps",
            """IF(ISNUMBER(queue_rate),
                  IF(ISNUMBER(queue_latest), queue_intervals * MAX(jobs.queue_interval) / MAX(steps.index),
                     queue_latest),
                  queue_rate)"""),
    working("queue_drained", "Drained in a step", Kind.SIZE, "Drain rate × step length",
            "queue_rate * queue_step / 1000"),
    working("queue_latest", "Latest first save", Kind.DURATION, "Of any job", "HIGHEST(jobs.queue_offset)"),
    working("queue_highest", "Highest level", Kind.SIZE, "The highest backlog of any step", "HIGHEST(steps.level)"),
    working("queue_overdue", "Most overdue", Kind.SIZE, "The most past its deadline in any step",
            "HIGHEST(steps.overdue)"),
))
# fmt: on
