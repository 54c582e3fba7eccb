"""Restart timelines against the RTO."""

from collections.abc import Iterator

from ...formats.kinds import Kind
from ..declare import Figure, Ledger, rounded, working
from ..fields import STAGES, stages_before
from .checks import SCENARIO_OUTCOMES
from .overlaps import odd_marks, slot_position

_BEFORE_READ = stages_before("read")


def _end(stage: str, trial: str = "") -> str:
    """Trial timelines share the stages that come before the read."""
    return f"{stage}_end" if stage in _BEFORE_READ else f"{trial}{stage}_end"


def _start(stage: str, trial: str = "") -> str:
    earlier = stages_before(stage)
    if len(earlier) < 2:
        return _end(earlier[0]) if earlier else "0"
    formula = f"MAX({', '.join(_end(other, trial) for other in earlier)})"
    for other in reversed(earlier):
        formula = f'IF({stage}_after = "{other}", {_end(other, trial)}, {formula})'
    return formula


def _last_end(trial: str = "") -> str:
    return f"MAX({', '.join(_end(stage, trial) for stage in STAGES)})"


def duration_of(stage: str) -> str:
    return "restore_read_time" if stage == "read" else stage


def _timeline() -> Iterator[Figure]:
    for stage, label in STAGES.items():
        when = "When all earlier stages have ended, or the one that it starts after" if stages_before(stage) else "At 0"
        yield Figure(f"{stage}_start", f"{label} starts", Kind.DURATION, when, _start(stage))
        formula = f"{stage}_start + {duration_of(stage)}"
        yield Figure(_end(stage), f"{label} ends", Kind.DURATION, "Its start + its duration", formula)


def _trial(trial: str, read_time: str, title: str) -> Iterator[Figure]:
    """The timeline again, with another duration for the read."""
    for stage in (stage for stage in STAGES if stage not in _BEFORE_READ):
        formula = f"read_start + {read_time}" if stage == "read" else f"{_start(stage, trial)} + {stage}"
        label = f"{title}: {STAGES[stage].lower()} ends"
        yield working(_end(stage, trial), label, Kind.DURATION, "Its start on that timeline + its duration", formula)
    yield working(f"{trial}time", f"{title}: recovery time", Kind.DURATION, "The last end", _last_end(trial))


def _of_tightest(name: str) -> str:
    return f"IF(COUNTIF(recovery.tightest, 1) > 0, PICK(recovery.{name}, recovery.tightest), recovery_slack)"


def _shown(name: str, label: str, kind: Kind, source: str) -> Figure:
    return working(name, label, kind, "That of the scenario with the least slack", _of_tightest(source))


_NO_TIME = 'MISSING("the other stages leave no time to read")'

# fmt: off
MEMBERS = Ledger("restores", "Scenario members", "What each scenario restores of each job.", "jobs", (
    working("restore_bytes", "Restored by an instance", Kind.SIZE, "A generation, + the weights if it holds adapters",
            """IF(AND(ISNUMBER(parameters), ISNUMBER(trainable_parameters), trainable_parameters < parameters),
                  generation_size + weights_size, generation_size)"""),
    Figure("covers", "Restored", Kind.FLAG, "It saves, and the scenario covers it",
           'IF(AND(recovery.name <> "", saves = 1, OR(recovery.covers_all = 1, MARK() = "yes")), 1, 0)',
           working=True, pair="restores"),
    Figure("part", "To read", Kind.SIZE, "Restored × instances; for one node, × imbalance ÷ nodes",
           """IF(covers = 0, 0,
                 IF(recovery.scope = "node", restore_bytes * shard_imbalance / nodes, restore_bytes * instances))""",
           working=True, pair="restores"),
    Figure("outage", "Outage", Kind.DURATION, "The scenario's recovery time, if it covers the job",
           "IF(covers = 0, 0, recovery.recovery_time)", working=True, pair="restores"),
    working("full_scenarios", "Full scenarios", Kind.COUNT, "Scenarios of scope full that cover it",
            'SUM(EACH(IF(recovery.scope = "full", restores.covers, 0)))'),
    working("longest_recovery", "Longest recovery", Kind.DURATION, "The longest of its outages",
            """IF(SUM(EACH(restores.covers)) = 0, MISSING("in no recovery scenario"),
               IF(COUNT(EACH(restores.outage)) = COUNTA(EACH(restores.outage)), MAX(EACH(restores.outage)),
                  MISSING("needs the recovery time of its scenarios")))"""),
))

BY_SCENARIO = Ledger("scenarios", "By scenario", "The restart timeline of each recovery scenario.", "recovery", (
    Figure("recovery_time", "Recovery time", Kind.DURATION, "The last end of any stage", _last_end()),
    Figure("recovery_slack", "Slack against the RTO", Kind.DURATION, "RTO − recovery time",
           rounded("rto - recovery_time")),
    Figure("restore_size", "Restore size", Kind.SIZE, "What is needed × read amplification",
           "restore_needed * read_amplification"),
    Figure("restore_read_time", "Restore read time", Kind.DURATION, "Restore size ÷ restore rate",
           "IF(restore_size = 0, 0, restore_size * 1000 / restore_rate)"),
    Figure("restore_rate_required", "Restore rate that the RTO needs", Kind.RATE, "Restore size ÷ time left to read",
           "IF(restore_size = 0, 0, restore_size * 1000 / read_budget)"),
    Figure("restore_demand", "Restore demand", Kind.RATE,
           "The larger of the restore rate and the rate that the RTO needs, of those that are known",
           """IF(ISNUMBER(restore_rate_required),
                 IF(ISNUMBER(restore_rate), MAX(restore_rate, restore_rate_required), restore_rate_required),
                 restore_rate)"""),
    Figure("node_restore", "Restore of a node", Kind.RATE, "Restore demand ÷ nodes restored; for one node, all of it",
           'IF(scope = "node", restore_demand, IF(restore_nodes = 0, 0, restore_demand / restore_nodes))'),
    *_timeline(),
    working("covers_all", "Covers all jobs", Kind.FLAG, "It says all, or no job is marked for it",
            'IF(OR(jobs = "all", AND(jobs = "", COUNTIF(MARKS(), "yes") = 0)), 1, 0)'),
    working("restore_needed", "Needed", Kind.SIZE, "Its jobs' parts, summed; for one node, the largest",
            'IF(scope = "node", HIGHEST(restores.part), TOTAL(restores.part))'),
    working("restore_nodes", "Nodes restored", Kind.COUNT, "Nodes × instances, over its jobs",
            "TOTAL(jobs.nodes, jobs.instances, restores.covers)"),
    *_trial("instant_", "0", "With an instant read"),
    *_trial("slow_", "rto", "With a read as long as the RTO"),
    # Without the first test, a stage that overruns the RTO beside the read would still yield a rate.
    working("read_budget", "Time left to read", Kind.DURATION,
            "2 × RTO − recovery time with a read as long as the RTO; none if even an instant read is too late",
            f"""IF({rounded("instant_time - rto")} > 0, {_NO_TIME},
                IF({rounded("2 * rto - slow_time")} > 0, 2 * rto - slow_time, {_NO_TIME}))"""),
    working("shared_demand", "Demand on shared storage", Kind.RATE, "Restore demand, if it reads from shared storage",
            'IF(restore_from = "shared", restore_demand, 0)'),
    working("leads_demand", "Drives: restore demand", Kind.FLAG, "Its demand on shared storage is the highest",
            f"""IF(AND(restore_from = "shared", ISNUMBER(shared_demand), ISNUMBER(site.restore_demand)),
                   IF({rounded("shared_demand - site.restore_demand")} = 0, 1, 0), 0)"""),
    working("tightest", "Has the least slack", Kind.FLAG, "Its slack is the site's, or it is the only scenario",
            """IF(site.recovery_reached = 1, 1,
               IF(AND(ISNUMBER(recovery_slack), ISNUMBER(site.recovery_slack)),
                  IF(recovery_slack = site.recovery_slack, 1, 0), 0))"""),
    *SCENARIO_OUTCOMES,
    slot_position("recovery"),
    odd_marks(),
))

SITE = Ledger("recovery", "Recovery", "The scenario with the least slack. By scenario has them all.", "site", (
    "Against the RTO",
    Figure("recovery_slack", "Slack against the RTO", Kind.DURATION, "The least of any scenario's RTO − recovery time",
           'IF(recovery_reached = 0, MISSING("needs a recovery scenario"), LOWEST(recovery.recovery_slack))',
           driver='IF(COUNTIF(recovery.tightest, 1) > 0, PICK(recovery.name, recovery.tightest), "")',
           driver_is="scenario"),
    _shown("tightest_size", "Restore size", Kind.SIZE, "restore_size"),
    _shown("tightest_rate", "Restore rate that the RTO needs", Kind.RATE, "restore_rate_required"),
    "How long each stage takes",
    *(_shown(f"tightest_{stage}", label, Kind.DURATION, duration_of(stage)) for stage, label in STAGES.items()),
    Figure("recovery_time", "Recovery time", Kind.DURATION,
           "The last end of any stage, in the scenario with the least slack", _of_tightest("recovery_time"),
           driver="recovery_slack_driver", driver_is="scenario"),
    _shown("tightest_rto", "RTO", Kind.DURATION, "rto"),
    "When each stage starts",
    *(_shown(f"tightest_{stage}_start", f"{label} starts", Kind.DURATION, f"{stage}_start")
      for stage, label in STAGES.items()),
))
# fmt: on
