"""Checkpoint writes, and what saving costs a job."""

from ...formats.kinds import Kind
from ..declare import Figure, Ledger, Used, rounded, working
from ..fields import CHECKPOINT_SIGNS
from .adjustments import Unstated, adjustable
from .overlaps import given_write_service, highest_overlap


def if_saves(formula: str, otherwise: str = "0") -> str:
    return f"IF(saves = 0, {otherwise}, {formula})"


def _advice(formula: str) -> str:
    return if_saves(formula, 'MISSING("saves none")')


def _writes(seconds: str) -> str:
    return f"write_rate + generation_size * 1000 / ({seconds})"


def _of_a_node(figure: str) -> str:
    """One node never has more than the whole."""
    return f"{figure} * MIN(shard_imbalance, writing_nodes) / writing_nodes"


def _paused_for(writing: str) -> str:
    """The overhead and the time to write, which is at least what a client needs for its shard."""
    return f"""IF(AND(OR(GIVEN(site.client_link), GIVEN(site.client_rate)), GIVEN(nodes)),
                  pause_overhead + MAX({writing}, node_shard * 1000 / site.client_limit), pause_overhead + {writing})"""


_X = "(foreground_pause / (2 * mtbi))"
_STRETCHED = "(checkpoint_pause - pause_overhead) * busiest_burst / site.write_service"
_LEFT_FOR_IT = "site.write_service - (site.write_average - save_average)"
# Storage that cannot keep up has every save waiting, and each then gets its share by size.
_EVEN_SHARE = "site.write_service * generation_size / MAX(generation_size, site.backlog_peak)"
_MEAN_WRITE = f"generation_size * 1000 / MAX({_LEFT_FOR_IT}, {_EVEN_SHARE})"
_LINK_RATE = "client_link * network_efficiency / 8"

# fmt: off
BY_JOB = Ledger("job_saves", "Saves by job", "What one instance of each job writes.", "jobs", (
    working("saves", "Saves checkpoints", Kind.FLAG, "A size, a parameter count or an interval is stated",
            f"IF(OR({', '.join(f'GIVEN({sign})' for sign in CHECKPOINT_SIGNS)}), 1, 0)"),
    Figure("generation_size", "Generation size", Kind.SIZE,
           "Checkpoint size, or that of a GPU × GPUs, or trainable parameters × bytes per parameter",
           if_saves("""IF(ISNUMBER(checkpoint_size), checkpoint_size,
                       IF(ISNUMBER(gpu_checkpoint_size), gpu_checkpoint_size * gpus,
                       IF(ISNUMBER(trainable_parameters), trainable_parameters * bytes_per_parameter / 10^12,
                          MISSING("needs checkpoint_size or parameters"))))""")),
    Figure("writing_nodes", "Nodes that write", Kind.COUNT, "Its nodes, or its writers if they are fewer",
           "IF(GIVEN(writers), MIN(nodes, MAX(1, writers)), nodes)", working=True, stands_for="jobs.nodes"),
    Figure("node_shard", "Shard of a node", Kind.SIZE, "Generation size × imbalance ÷ nodes that write",
           if_saves(_of_a_node("generation_size"))),
    Figure("shared_interval", "Interval at shared storage", Kind.DURATION,
           "The durable interval of a tiered job, else the save interval",
           'IF(AND(GIVEN(durable_interval), checkpoint_mode = "tiered"), durable_interval, checkpoint_interval)',
           working=True, stands_for="jobs.checkpoint_interval"),
    Figure("write_average", "Long-run writes", Kind.RATE, "Steady writes + generation size ÷ interval",
           if_saves(_writes("shared_interval"), "write_rate")),
    Figure("write_drain", "Draining writes", Kind.RATE, "Steady writes + generation size ÷ drain window",
           if_saves(_writes("drain_window"), "write_rate")),
    Figure("write_sync", "Synchronous writes (draining, if no pause)", Kind.RATE,
           "Steady writes + generation size ÷ (pause − overhead); draining writes if no pause is given",
           if_saves(f"""IF(GIVEN(checkpoint_pause),
                           IF(checkpoint_pause > pause_overhead, {_writes("checkpoint_pause - pause_overhead")},
                              MISSING("needs a pause above its overhead")),
                           write_drain)""", "write_rate")),
    Figure("write_burst", "Write burst", Kind.RATE, "Synchronous writes in sync mode, else draining writes",
           if_saves("""IF(checkpoint_mode = "sync",
                          IF(GIVEN(checkpoint_pause), write_sync, MISSING("needs checkpoint_pause")),
                          write_drain)""", "write_rate")),
    working("save_rate", "Rate of a save", Kind.RATE, "Write burst − steady writes", "write_burst - write_rate"),
    working("save_average", "Long-run saves", Kind.RATE, "Generation size ÷ interval",
            if_saves("generation_size * 1000 / shared_interval")),
    working("gives_writes", "Gives its writes", Kind.FLAG, "It saves, or states steady writes, even as 0",
            "IF(OR(saves = 1, GIVEN(write_rate)), 1, 0)"),
    working("save_duty", "Share of time writing", Kind.FRACTION,
            "Pause − overhead in sync mode, else the drain window, ÷ interval",
            if_saves("""IF(checkpoint_mode = "sync",
                           IF(checkpoint_pause > pause_overhead, (checkpoint_pause - pause_overhead) / shared_interval,
                              MISSING("needs a pause above its overhead")),
                           drain_window / shared_interval)""")),
    # The nudge keeps float noise from deciding a case in which the chance equals the risk.
    Figure("concurrent_saves", "Concurrent saves", Kind.COUNT,
           "Every instance; if they save independently, 1 + the most others that write then, but for the risk",
           """IF(AND(save_timing = "independent", saves = 1, planned_instances > 1),
                 IF(save_duty >= 1, planned_instances,
                    1 + CRITBINOM(planned_instances - 1, save_duty, 1 - (site.coincidence_risk + 10^-9))),
                 planned_instances)"""),
    Figure("node_write", "Writes of a node", Kind.RATE,
           "Write burst × imbalance ÷ nodes that write; on a shared node, those of its jobs together",
           f"IF(write_burst = 0, 0, IF(shares_node = 1, site.shared_node_write, {_of_a_node('write_burst')}))"),
    Figure("foreground_pause", "Foreground pause", Kind.DURATION, "The pause in sync mode, else the snapshot pause",
           if_saves('IF(checkpoint_mode = "sync", checkpoint_pause, snapshot_pause)')),
    working("commit_time", "Time to commit", Kind.DURATION, "Foreground pause, + drain window for a job that drains",
            if_saves('IF(checkpoint_mode = "sync", foreground_pause, foreground_pause + drain_window)')),
    Figure("foreground_delay", "Wait of the next save", Kind.DURATION,
           "Pause + drain window × site's draining writes ÷ write service − interval, if above 0",
           if_saves("""IF(checkpoint_mode = "sync", 0,
                          MAX(0, foreground_pause + drain_window * site.write_drain / site.write_service
                                 - shared_interval))""")),
    working("outstanding", "Generations outstanding", Kind.COUNT,
            "1 + wait ÷ interval, rounded up; 1 without a write service",
            if_saves(f"""IF(GIVEN(site.write_service),
                            1 + ROUNDUP({rounded("foreground_delay / shared_interval")}, 0), 1)""")),
))

GOODPUT = Ledger("job_goodput", "Goodput by job", "What saving and failing cost one instance of each job.", "jobs", (
    Figure("stall_fraction", "Share of time stalled", Kind.FRACTION, "Foreground pause ÷ interval",
           if_saves("foreground_pause / checkpoint_interval")),
    Figure("stall_cost", "Cost of stalls", Kind.DAILY_COST, "Share stalled × GPUs × GPU-hour price × 24",
           if_saves("stall_fraction * gpus * site.gpu_hour_price * 24")),
    Figure("served_pause", "Pause, as served", Kind.DURATION,
           "Sync: overhead + (pause − overhead) × highest burst met ÷ write service, or the time that a client needs "
           "for its shard, if longer. Else pause + wait",
           given_write_service(if_saves(f"""IF(checkpoint_mode = "sync", {_paused_for(_STRETCHED)},
                                                foreground_pause + foreground_delay)"""))),
    working("mean_pause", "Mean pause, as served", Kind.DURATION,
            "Independent sync saves: overhead + size ÷ (write service − the others' long-run writes). "
            "Else the pause as served, which the mean does not exceed",
            given_write_service(f"""IF(AND(save_timing = "independent", checkpoint_mode = "sync", saves = 1),
                                       IF(generation_size = 0, pause_overhead, {_paused_for(_MEAN_WRITE)}),
                                       served_pause)""")),
    working("served_stall_fraction", "Share stalled, as served", Kind.FRACTION,
            "Sync: mean pause ÷ interval. Else share stalled + wait ÷ interval at shared storage",
            if_saves("""IF(checkpoint_mode = "sync", mean_pause / checkpoint_interval,
                           stall_fraction + foreground_delay / shared_interval)""")),
    Figure("served_stall_cost", "Cost of stalls, as served", Kind.DAILY_COST,
           "Share stalled as served, at most 1, × GPUs × GPU-hour price × 24",
           given_write_service(if_saves("MIN(1, served_stall_fraction) * gpus * site.gpu_hour_price * 24"))),
    Figure("young_interval", "Young's interval", Kind.DURATION,
           "Advice only: √(2 × pause × time between interruptions)", _advice("SQRT(2 * foreground_pause * mtbi)")),
    Figure("daly_interval", "Daly's interval", Kind.DURATION,
           "Advice only: Young's × (1 + √x ÷ 3 + x ÷ 9) − pause, with x = pause ÷ (2 × MTBI); MTBI if x ≥ 1",
           _advice(f"""IF({rounded("foreground_pause - 2 * mtbi")} >= 0, mtbi,
                          young_interval * (1 + SQRT({_X}) / 3 + {_X} / 9) - foreground_pause)""")),
    Figure("lost_work_mean", "Work lost, mean", Kind.DURATION, "Half the interval + time to commit",
           _advice("shared_interval / 2 + commit_time")),
    Figure("lost_work_worst", "Work lost, worst", Kind.DURATION, "The interval + time to commit",
           _advice("shared_interval + commit_time")),
    Figure("goodput", "Goodput, first-order", Kind.FRACTION,
           "1 − share stalled − (mean work lost + expected recovery) ÷ MTBI, not below 0",
           _advice("MAX(0, 1 - stall_fraction - (lost_work_mean + expected_recovery) / mtbi)")),
))

SITE = Ledger("checkpoints", "Checkpoints", "What shared storage must absorb, at the commit boundary.", "site", (
    "Writes of the jobs that run together",
    highest_overlap("write_average", "Long-run writes", Kind.RATE, "Steady writes + generation size ÷ interval"),
    highest_overlap("write_drain", "Draining writes", Kind.RATE, "Steady writes + generation size ÷ drain window"),
    highest_overlap("write_sync", "Synchronous writes", Kind.RATE,
                    "Steady writes + generation size ÷ usable pause (draining writes where no pause is given)"),
    highest_overlap("write_burst", "Write burst", Kind.RATE, "Each job's synchronous or draining writes, by its mode"),
    *adjustable(Figure("write_required", "Writes required", Kind.RATE, "Write burst × (1 + service margin)",
                       "write_burst * (1 + service_margin)", driver="write_burst_driver"),
                Unstated("write_burst", "writing_jobs", "a job's writes or checkpoints")),
    "Traffic of ageing checkpoints",
    highest_overlap("nearline_write", "Writes to nearline", Kind.RATE, "Generations that age onto nearline"),
    highest_overlap("archive_write", "Writes to archive", Kind.RATE, "Generations that age onto archive"),
    "Backlog, if all saves arrive together",
    Used("write_service"),
    working("write_served", "Write rate served", Kind.RATE, "The write service if it is given, else draining writes",
            "IF(GIVEN(write_service), write_service, write_drain)"),
    highest_overlap("backlog_peak", "Peak backlog", Kind.SIZE, "Generation sizes"),
    highest_overlap("backlog_drain_time", "Time to drain the backlog", Kind.DURATION,
                    "Peak backlog ÷ the rate left for checkpoints", summed=False),
    "What stalls cost at that write service",
    working("client_limit", "Fastest writes of a client", Kind.RATE,
            "The lower of the client rate and client link × efficiency ÷ 8, of those that are stated",
            f"""IF(GIVEN(client_link), IF(GIVEN(client_rate), MIN(client_rate, {_LINK_RATE}), {_LINK_RATE}),
                   client_rate)"""),
    highest_overlap("served_stall_cost", "Cost of stalls, as served", Kind.DAILY_COST,
                    "Each job's cost as served, which is an upper bound unless it saves independently"),
))
# fmt: on
