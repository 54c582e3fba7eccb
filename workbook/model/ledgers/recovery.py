"""Restart timelines against the RTO."""

from collections.abc import Iterator

from ...formats.kinds import Kind
from ..declare import Figure, Ledger, rounded, working
from ..fields import STAGES, stages_before
from .checks import SCENARIO_OUTCOMES
from .cluster import Room, if_limited, mix, per_gpu, whole_column
from .overlaps import by_schedule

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


def _in_sequence(formula: str, otherwise: str) -> str:
    """Stages that follow one another only add up, which the first formula does in fewer steps."""
    return f"IF(starts_early = 0, {formula}, {otherwise})"


def _of_tightest(name: str) -> str:
    return f"IF(COUNTIF(recovery.tightest, 1) > 0, PICK(recovery.{name}, recovery.tightest), recovery_slack)"


def _shown(name: str, label: str, kind: Kind, source: str) -> Figure:
    return working(name, label, kind, "That of the scenario with the least slack", _of_tightest(source))


def _restored_pair(name: str, label: str, kind: Kind, words: str, formula: str) -> Figure:
    return Figure(name, label, kind, words, formula, working=True, pair="overlap_restores")


def _if_sets_size(formula: str) -> str:
    """On a tie, several overlaps set a scenario's restore size."""
    return f"IF(restored = 0, 0, IF({rounded('needed - recovery.restore_needed')} < 0, 0, {formula}))"


_IN_TIME = "restore_size * 1000 / read_budget"
_NO_TIME = 'MISSING("the other stages leave no time to read")'

_RESTORED = Room("site.gpu_limit", "restored_instances", "restored_gpus", "site.gpus_wanted")
_ALL_PARTS = if_limited(
    "TOTAL(restores.part, restores.restore_mix)", "TOTAL(jobs.restore_bytes, restores.covers, jobs.planned_instances)"
)
_NEEDED = by_schedule(_ALL_PARTS, "HIGHEST(overlap_restores.needed)")
_OTHER_STAGES = " + ".join(stage for stage in STAGES if stage != "read")
_STARTS_EARLY = ", ".join(f"GIVEN({stage}_after)" for stage in STAGES if stages_before(stage))
_OF_A_NODE = by_schedule(
    "IF(restore_nodes = 0, 0, restore_demand / MAX(1, restore_nodes))", "HIGHEST(overlap_restores.node_demand)"
)
_TIME_LEFT = _in_sequence(
    rounded("rto - other_stages"), f"IF({rounded('instant_time - rto')} > 0, 0, {rounded('2 * rto - slow_time')})"
)
_WARM = by_schedule("site.read_warm", "HIGHEST(overlap_restores.warm_beside)")

# fmt: off
MEMBERS = Ledger("restores", "Scenario members", "What each scenario restores of each job.", "jobs", (
    working("restore_bytes", "Restored by an instance", Kind.SIZE, "A generation, + the weights if it holds adapters",
            """IF(AND(GIVEN(parameters), GIVEN(trainable_parameters)),
                  IF(trainable_parameters < parameters, generation_size + weights_size, generation_size),
                  generation_size)"""),
    per_gpu("restore_bytes", "Restore"),
    Figure("covers", "Restored", Kind.FLAG, "It saves, and the scenario covers it",
           """IF(AND(recovery.name <> "", saves = 1, instances > 0, OR(recovery.covers_all = 1, MARK() = "yes")),
                 1, 0)""",
           working=True, pair="restores"),
    Figure("part", "To read", Kind.SIZE, "What an instance restores; for one node, × imbalance ÷ nodes",
           'IF(covers = 0, 0, IF(recovery.scope = "node", restore_bytes * shard_imbalance / nodes, restore_bytes))',
           working=True, pair="restores"),
    Figure("restored_instances", "Instances to restore", Kind.COUNT, "Its instances, if the scenario covers it",
           "covers * planned_instances", working=True, pair="restores"),
    whole_column("restored_gpus", "GPUs to restore", Kind.COUNT, "GPUs × those instances", "covers * gpus_wanted",
                 pair="restores"),
    *mix("restore_mix", "restore_bytes", "Restore", _RESTORED, pair="restores"),
    Figure("outage", "Outage", Kind.DURATION, "The scenario's recovery time, if it covers the job",
           "IF(covers = 0, 0, recovery.recovery_time)", working=True, pair="restores"),
    working("full_scenarios", "Full scenarios", Kind.COUNT, "Scenarios of scope full that cover it",
            'SUM(EACH(IF(recovery.scope = "full", restores.covers, 0)))'),
    working("longest_recovery", "Longest recovery", Kind.DURATION, "The longest of its outages",
            """IF(SUM(EACH(restores.covers)) = 0, MISSING("in no recovery scenario"),
               IF(COUNT(EACH(restores.outage)) = COUNTA(EACH(restores.outage)), MAX(EACH(restores.outage)),
                  MISSING("needs the recovery time of its scenarios")))"""),
    Figure("weight", "Share", Kind.FRACTION, "The scenario's share of interruptions, if it covers the job",
           "IF(AND(covers = 1, GIVEN(recovery.share)), recovery.share, 0)", working=True, pair="restores"),
    Figure("weighted_outage", "Outage × share", Kind.DURATION, "The outage × that share",
           "IF(weight = 0, 0, weight * outage)", working=True, pair="restores"),
    working("without_share", "Scenarios without a share", Kind.COUNT, "Of those that cover it",
            "SUM(EACH(IF(recovery.has_share = 1, 0, restores.covers)))"),
    working("share_sum", "Sum of shares", Kind.FRACTION, "Over the scenarios that cover it",
            """IF(COUNT(EACH(restores.weight)) = COUNTA(EACH(restores.weight)), SUM(EACH(restores.weight)),
                  MISSING("needs share"))"""),
    working("expected_recovery", "Expected recovery", Kind.DURATION,
            "Its outages, weighted by their shares; the longest unless all of its scenarios have one",
            """IF(AND(site.share_scenarios > 0, without_share = 0, share_sum > 0, ISNUMBER(longest_recovery)),
                  SUM(EACH(restores.weighted_outage)) / share_sum, longest_recovery)"""),
))

BY_OVERLAP = Ledger("overlap_restores", "Restores by overlap", "What each scenario restores in each overlap.",
                    "overlaps", (
    _restored_pair("restored", "Instances restored", Kind.COUNT, "The instances here of the scenario's jobs",
                   "TOTAL(restores.covers, members.running)"),
    _restored_pair("needed", "Needed", Kind.SIZE, "Each job's part × its instances here, summed",
                   "TOTAL(restores.part, members.running)"),
    _restored_pair("restored_nodes", "Nodes restored", Kind.COUNT, "Nodes × instances here, over the scenario's jobs",
                   "TOTAL(jobs.nodes_taken, restores.covers, members.running)"),
    _restored_pair("demand", "Demand on shared storage", Kind.RATE, "The scenario's, if it restores a job here",
                   "IF(restored = 0, 0, recovery.shared_demand)"),
    _restored_pair("node_demand", "Restore of a node", Kind.RATE,
                   "Restore demand ÷ nodes restored, if this overlap needs the most",
                   _if_sets_size("recovery.restore_demand / MAX(1, restored_nodes)")),
    _restored_pair("warm_beside", "Warm reads beside it", Kind.RATE, "This overlap's warm reads, if it needs the most",
                   _if_sets_size("read_warm")),
))

BY_SCENARIO = Ledger("scenarios", "By scenario", "The restart timeline of each recovery scenario.", "recovery", (
    Figure("recovery_time", "Recovery time", Kind.DURATION,
           "The stages added up; if some start early, the last end of any",
           _in_sequence("other_stages + restore_read_time", _last_end())),
    Figure("recovery_slack", "Slack against the RTO", Kind.DURATION, "RTO − recovery time",
           rounded("rto - recovery_time")),
    Figure("restore_size", "Restore size", Kind.SIZE, "What is needed × read amplification",
           "restore_needed * read_amplification"),
    Figure("restore_read_time", "Restore read time", Kind.DURATION, "Restore size ÷ restore rate",
           "IF(restore_size = 0, 0, restore_size * 1000 / restore_rate)"),
    Figure("restore_rate_required", "Restore rate that the RTO needs", Kind.RATE, "Restore size ÷ time left to read",
           f"IF(restore_size = 0, 0, IF(read_budget > 0, {_IN_TIME}, IF(GIVEN(rto), {_NO_TIME}, rto)))"),
    Figure("restore_demand", "Restore demand", Kind.RATE,
           "The larger of the restore rate and the rate that the RTO needs, of those that there are",
           f"""IF(GIVEN(restore_rate), IF(read_budget > 0, MAX(restore_rate, {_IN_TIME}), restore_rate),
               IF(restore_size = 0, 0, IF(read_budget > 0, {_IN_TIME}, restore_rate)))"""),
    Figure("node_restore", "Restore of a node", Kind.RATE,
           "Restore demand ÷ nodes restored, in the overlap that sets the size; for one node, all of it",
           f'IF(scope = "node", restore_demand, {_OF_A_NODE})'),
    Figure("served_recovery_time", "Recovery time, as served", Kind.DURATION,
           "The same, with the read time as served", _in_sequence("other_stages + served_read_time", "served_time")),
    working("starts_early", "A stage starts early", Kind.FLAG, "It names the stage that it starts after",
            f"IF(OR({_STARTS_EARLY}), 1, 0)"),
    working("other_stages", "Stages other than the read", Kind.DURATION, "Their durations, added up", _OTHER_STAGES),
    *_timeline(),
    working("covers_all", "Covers all jobs", Kind.FLAG, "It says all, or no job is marked for it",
            'IF(OR(jobs = "all", AND(jobs = "", COUNTIF(MARKS(), "yes") = 0)), 1, 0)'),
    working("restore_needed", "Needed", Kind.SIZE,
            "Its jobs' parts × instances, summed, in the overlap where that is highest; for one node, the largest part",
            f'IF(scope = "node", HIGHEST(restores.part), {_NEEDED})'),
    working("restore_count", "Instances restored", Kind.COUNT, "Those of its jobs, in the overlap that has the most",
            by_schedule("TOTAL(restores.covers, jobs.planned_instances)", "HIGHEST(overlap_restores.restored)")),
    working("restore_nodes", "Nodes restored", Kind.COUNT, "Nodes × instances, over its jobs; used without a schedule",
            if_limited("TOTAL(jobs.nodes_taken, restores.restore_mix)",
                       "TOTAL(jobs.nodes_taken, jobs.planned_instances, restores.covers)")),
    *_trial("instant_", "0", "With an instant read"),
    *_trial("slow_", "rto", "With a read as long as the RTO"),
    # Without the first test, a stage that overruns the RTO beside the read would still yield a rate.
    working("read_budget", "Time left to read", Kind.DURATION,
            "RTO − the other stages; if some start early, 2 × RTO − recovery time with a read as long as the RTO",
            f"IF(GIVEN(rto), {_TIME_LEFT}, 0)"),
    working("warm_reads", "Warm reads beside it", Kind.RATE,
            "Those of the overlap that sets the restore size; for one node, the site's",
            f'IF(scope = "node", site.read_warm, {_WARM})'),
    working("served_read_time", "Read time, as served", Kind.DURATION, "Restore size ÷ (read service − warm reads)",
            f"""IF(GIVEN(site.read_service),
                   IF(restore_from <> "shared", MISSING("does not restore from shared storage"),
                   IF(restore_size = 0, 0,
                   IF({rounded("site.read_service - warm_reads")} > 0,
                      restore_size * 1000 / (site.read_service - warm_reads),
                      MISSING("warm reads leave no rate for a restore")))),
                   MISSING("needs read_service"))"""),
    *_trial("served_", "served_read_time", "As served"),
    working("has_share", "Has a share", Kind.FLAG, "Its share of interruptions is stated", "IF(GIVEN(share), 1, 0)"),
    working("shared_demand", "Demand on shared storage", Kind.RATE,
            "Restore demand, if it restores any job from shared storage",
            'IF(AND(restore_from = "shared", restore_count > 0), restore_demand, 0)'),
    working("burst_demand", "Demand in the synchronized start", Kind.RATE,
            "Its demand on shared storage, if it restores a job in that overlap",
            by_schedule("shared_demand", """IF(ISNUMBER(site.highest_burst),
                                               PICK(overlap_restores.demand, overlaps.leads_read_burst),
                                               shared_demand)""")),
    working("leads_demand", "Drives: restore demand", Kind.FLAG, "Its demand in the synchronized start is the highest",
            f"""IF(AND(ISNUMBER(burst_demand), ISNUMBER(site.restore_demand)),
                   IF(AND(burst_demand > 0, {rounded("burst_demand - site.restore_demand")} = 0), 1, 0), 0)"""),
    working("tightest", "Has the least slack", Kind.FLAG, "Its slack is the site's, or it is the only scenario",
            """IF(site.recovery_reached = 1, 1,
               IF(AND(ISNUMBER(recovery_slack), ISNUMBER(site.recovery_slack)),
                  IF(recovery_slack = site.recovery_slack, 1, 0), 0))"""),
    *SCENARIO_OUTCOMES,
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
