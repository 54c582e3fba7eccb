"""The checks, and their outcome for each job and scenario."""

from dataclasses import replace

from ...formats.kinds import Kind
from ..declare import JOB_SETS, Check, Figure, Ledger, rounded, working
from ..fields import FIELDS, TIERS
from ..names import ROW_NOUNS
from . import adjustments
from .years import WITHIN_BUDGET

STALE_AFTER_DAYS = 180
# These judge what is typed in a workbook, which has its own formulas for them. A checked inventory passes both.
INPUT_CHECKS = ("ledgers_cover_jobs", "inputs_valid")


def _at_most(need: str, have: str, unit: str, what: str, test: str = "<=") -> str:
    excess = rounded(f"{need} - ({have})")
    return f'IF({excess} {test} 0, "pass", "fail: {what} by " & ROUNDUP({excess}, 3) & " {unit}")'


def _unless(irrelevant: str, outcome: str) -> str:
    return f'IF({irrelevant}, "n/a", {outcome})'


def _outcome(name: str, label: str, words: str, formula: str) -> Figure:
    return working(name, label, Kind.TEXT, words, formula)


def _of_running(outcomes: tuple[Figure, ...]) -> tuple[Figure, ...]:
    """A job with no instances is not judged."""
    return tuple(replace(each, formula=_unless("instances = 0", each.formula)) for each in outcomes)


def _client_outcomes(way: str) -> tuple[Figure, Figure]:
    node = f"node_{way}"
    line_rate = f"{node} * 8 / site.network_efficiency * (1 + site.link_margin)"
    link = _at_most(line_rate, "site.client_link", "Gb/s", f"a node's {way}s exceed its link")
    rate = _at_most(node, "site.client_rate", "GB/s", f"a node's {way}s exceed the client rate")
    return (
        _outcome(
            f"{way}_link_outcome",
            f"Link carries {way}s",
            f"A node's {way}s × 8 ÷ efficiency × (1 + margin) ≤ client link",
            _unless(f"{node} = 0", link),
        ),
        _outcome(
            f"{way}_rate_outcome",
            f"Client moves {way}s",
            f"A node's {way}s ≤ client rate",
            _unless(f"{node} = 0", rate),
        ),
    )


def _served(figure: str, what: str, test: str = "<=") -> str:
    return _unless(f"{figure} = 0", _at_most(figure, "write_service", "GB/s", f"{what} the write service", test))


def _jobs_without(count: str, what: str) -> str:
    lacking = f"COUNTIFS(restores.covers, 1, jobs.{count}, 0)"
    unknown = f'COUNTIFS(restores.covers, 1, jobs.{count}, "–*")'
    return f"""IF({lacking} > 0, "fail: jobs that keep {what}: " & {lacking},
                  IF({unknown} > 0, MISSING("needs the retention of its jobs"), "pass"))"""


def _source_survives() -> str:
    formula = """IF(AND(restore_from = "peer", scope = "node"), "pass",
                    "fail: " & restore_from & " does not outlive the failure")"""
    for tier in reversed(TIERS):
        kept = _jobs_without(f"{tier}_generations", f"no generation on {tier}")
        formula = f'IF(restore_from = "{tier}", {kept}, {formula})'
    return formula


_BOUNDARIES = [name for name, field in FIELDS["boundaries"].items() if field.traced]
_BLANK_BOUNDARIES = " + ".join(f"IF(GIVEN(boundaries_{name}), 0, 1)" for name in _BOUNDARIES)

# fmt: off
BY_JOB = Ledger("job_checks", "Checks by job", "The outcome of each check that is made job by job.", "jobs", (
    _outcome("drain_outcome", "Drain ends in time", "Time to commit ≤ interval, for a job that drains",
             _unless('OR(instances = 0, saves = 0, checkpoint_mode = "sync")',
                     _at_most("commit_time", "shared_interval", "s", "pause and drain overrun the interval"))),
    working("staged_in_memory", "Staged in a node's memory", Kind.SIZE, "Shard × generations outstanding",
            'IF(AND(instances > 0, saves = 1, staging = "host-memory"), node_shard * outstanding, 0)'),
    _outcome("staging_outcome", "Staging holds the backlog",
             "Shared: one generation outstanding. Host memory: shard × outstanding fits what is free",
             _unless('OR(instances = 0, saves = 0, staging = "local-nvme")', f"""IF(staging = "shared",
                 {_at_most("outstanding", "1", "generations", "the backlog exceeds shared staging")},
                 {_at_most("staged_in_memory", "site.free_memory", "TB",
                           "staged shards exceed free host memory")})""")),
    working("held_on_nvme", "Held on a node's NVMe", Kind.SIZE, "Shard × generations kept or outstanding there",
            """IF(OR(instances = 0, saves = 0), 0,
               IF(staging = "local-nvme", node_shard * MAX(local_retained, outstanding),
               IF(local_retained = 0, 0, node_shard * local_retained)))"""),
    _outcome("nvme_outcome", "NVMe holds its shards", "Shard × generations kept or outstanding there ≤ node NVMe",
             _unless("held_on_nvme = 0", _at_most("held_on_nvme", "site.node_nvme", "TB", "shards exceed node NVMe"))),
    *_of_running(_client_outcomes("read")),
    *_of_running(_client_outcomes("write")),
    _outcome("declared_outcome", "Recovery is declared", "A scenario of scope full covers it",
             _unless("OR(instances = 0, saves = 0)",
                     'IF(full_scenarios > 0, "pass", "fail: in no scenario of scope full")')),
    _outcome("scheduled_outcome", "All instances run", "Some overlap runs all of its instances",
             _unless("OR(site.schedule_counts = 0, instances = 0)",
                     """IF(most_running >= planned_instances, "pass",
                           "fail: instances that no overlap runs: " & (planned_instances - most_running))""")),
    working("gpu_nodes", "GPU nodes", Kind.RATIO, "The nodes that it takes, if it states GPUs",
            "IF(own_gpus > 0, nodes_taken, 0)"),
))

STEPS = Ledger("check_steps", "Steps of the checks", "Counts and flags that checks and figures test.", "site", (
    *(working(f"{table}_reached", f"Number of {ROW_NOUNS[table]}s", Kind.COUNT, "Rows that have a name",
              f'SUMPRODUCT(1 * ({table}.name <> ""))') for table in JOB_SETS),
    *adjustments.STEPS,
    working("schedule_counts", "The schedule counts", Kind.FLAG, "Overlaps are declared, and something enforces them",
            'IF(AND(overlaps_reached > 0, schedule_enforced_by <> ""), 1, 0)'),
    working("blank_boundaries", "Blank boundaries", Kind.COUNT, "Of the six", _BLANK_BOUNDARIES),
    working("free_memory", "Free host memory", Kind.SIZE, "A node's memory − what is in use",
            "node_memory - node_memory_in_use"),
    working("metadata_jobs", "Jobs that give an operation rate", Kind.COUNT, "Over all jobs",
            "TOTAL(jobs.gives_metadata)"),
    working("reading_jobs", "Jobs that give their reads", Kind.COUNT, "Over all jobs", "SUM(jobs.gives_reads)"),
    working("writing_jobs", "Jobs that give their writes", Kind.COUNT, "Over all jobs", "SUM(jobs.gives_writes)"),
    working("storing_rows", "Rows that give something to store", Kind.COUNT, "Data rows, and jobs that save",
            'SUMPRODUCT(1 * (data.name <> "")) + SUM(jobs.saves)'),
    working("saving_instances", "Instances that save", Kind.COUNT, "Over all jobs",
            "TOTAL(jobs.saves, jobs.instances)"),
    working("share_scenarios", "Scenarios that have a share", Kind.COUNT, "Over all scenarios",
            "SUM(recovery.has_share)"),
))

CLUSTER_OUTCOME = _outcome(
    "cluster_outcome", "The cluster holds it", "GPUs or GPU nodes needed ≤ the cluster's",
    f"""IF(site.cluster_limits = 1,
           {_at_most("site.largest_job", "site.gpu_limit", "GPUs", "a job exceeds the cluster")},
        IF(GIVEN(site.cluster_gpus), {_at_most("gpus_needed", "site.gpu_limit", "GPUs", "jobs exceed the cluster")},
        IF(nodes_needed = 0, "n/a",
           {_at_most("nodes_needed", "site.cluster_nodes", "nodes", "jobs exceed the cluster")})))""")

SCENARIO_OUTCOMES = (
    _outcome("rto_outcome", "RTO is met", "Recovery time ≤ RTO",
             _at_most("recovery_time", "rto", "s", "recovery overruns the RTO")),
    _outcome("survives_outcome", "The source survives",
             "A tier that keeps a generation of each of its jobs, or a peer for one node", _source_survives()),
    _outcome("local_outcome", "Local copies are kept", "For one node: each of its jobs keeps a generation on NVMe",
             _unless('scope <> "node"', _jobs_without("local_retained", "no local copy, so that every rank reloads"))),
    *_client_outcomes("restore"),
)

CHECKS = (
    Check("ledgers_cover_jobs", "Every input reaches the ledgers",
          "Every row of the input tables reaches the ledgers, and every number there is a number",
          '"pass"', "The audit names the cells, and its --repair makes room."),
    Check("inputs_valid", "Every input is valid", "Every number is in its range, and every choice is one of its list",
          '"pass"', "The audit names the cells."),
    Check("rto_met", "The RTO is met", "No scenario's recovery time is over its RTO",
          """IF(AND(recovery_reached = 0, saving_instances > 0), MISSING("needs a recovery scenario"),
                WORST(recovery.rto_outcome))""",
          "Restore faster, shorten or overlap other stages, or agree a longer RTO."),
    Check("pause_met", "Storage meets the write burst", "Write burst ≤ write service",
          _served("write_burst", "the burst exceeds"), "Buy more write service, allow a longer pause, or drain."),
    Check("drain_deadline", "Drains meet their deadlines", "Draining writes ≤ write service",
          _served("write_drain", "draining writes exceed"), "Buy more write service or allow a longer drain window."),
    Check("drain_keeps_up", "Storage keeps up in the long run", "Long-run writes < write service",
          _served("write_average", "long-run writes reach or exceed", "<"),
          "Buy more write service, or save less often: the backlog never clears."),
    Check("drain_before_next", "Each drain ends before the next save",
          "Foreground pause + drain window ≤ interval, for each job that drains",
          "WORST(jobs.drain_outcome)", "Shorten the drain window or lengthen the interval."),
    Check("staging_fits", "Staging holds the backlog",
          "Shared staging has one generation outstanding; free host memory and node NVMe hold a node's shards",
          "WORST(jobs.staging_outcome, jobs.nvme_outcome)", "Drain faster, stage elsewhere, or use more nodes."),
    Check("client_link_fits", "Client links carry each node",
          "Each node's reads, writes and restore fit its link, with efficiency and margin, each way alone",
          "WORST(jobs.read_link_outcome, jobs.write_link_outcome, recovery.restore_link_outcome)",
          "Fit faster links, or spread the traffic over more nodes or more time."),
    Check("client_rate_fits", "Clients can move their share",
          "Each node's reads, writes and restore fit the client rate",
          "WORST(jobs.read_rate_outcome, jobs.write_rate_outcome, recovery.restore_rate_outcome)",
          "Use a faster client, or spread the traffic over more nodes or more time."),
    Check("uplinks_fit", "Uplinks carry the bursts", "Uplinks × uplink speed ≥ each direction's burst requirement",
          _unless("network_busier = 0",
                  _at_most("network_busier", "uplinks * uplink_speed", "Gb/s", "the burst exceeds the uplinks")),
          "Add uplinks, or faster ones."),
    Check("cut_fits", "The narrowest cut carries the bursts", "Cut capacity ≥ each direction's burst requirement",
          _unless("network_busier = 0",
                  _at_most("network_busier", "cut_capacity", "Gb/s", "the burst exceeds the cut")),
          "Widen the fabric between the nodes and the storage."),
    Check("cluster_fits", "The jobs fit the cluster",
          "Each overlap's GPUs, or else its GPU nodes, fit the cluster; if that limits the mix, each job's do",
          "WORST(overlaps.cluster_outcome)",
          "State cluster_gpus, or declare the overlaps that can really occur and what enforces them."),
    Check("separate_fabric", "Checkpoints stay off the GPU fabric", "Checkpoint bursts do not share the GPUs' fabric",
          _unless("saving_instances = 0", """IF(shared_fabric = "no", "pass",
              IF(shared_fabric = "yes", "fail: checkpoint bursts share the fabric with collectives",
                 MISSING("needs shared_fabric")))"""),
          "Give storage its own fabric, or test training while checkpoints drain."),
    Check("recovery_declared", "Every job has a recovery scenario",
          "Every job that saves checkpoints is in a scenario of scope full",
          "WORST(jobs.declared_outcome)", "Add the job to a scenario of scope full."),
    Check("restore_survives", "The restore source survives",
          "The source outlives the failure and keeps a generation of each job: "
          "never local NVMe, and a peer only for one node",
          "WORST(recovery.survives_outcome)", "Restore from a tier that keeps a generation of each job."),
    Check("local_copy_kept", "Local copies serve a node's restart",
          "In a scenario of scope node, each job keeps a generation on local NVMe",
          "WORST(recovery.local_outcome)", "Set local_retained to 1 or more, or plan for scope full."),
    WITHIN_BUDGET,
    Check("schedule_enforced", "The schedule is enforced", "Overlaps are not declared without what enforces them",
          _unless("overlaps_reached = 0", """IF(GIVEN(schedule_enforced_by), "pass",
              "fail: nothing enforces the overlaps, so all jobs are sized together")"""),
          "Name the scheduler policy in schedule.enforced_by, or drop the overlaps."),
    Check("instances_scheduled", "Every instance is scheduled",
          "Under an enforced schedule, some overlap runs all the instances of each job",
          "WORST(jobs.scheduled_outcome)", "Raise the job's count in an overlap, or lower its instances."),
    adjustments.CHECK,
    Check("boundaries_recorded", "Boundaries are recorded", "All six boundaries are filled in",
          f"""IF(blank_boundaries = 0, "pass",
                 "fail: " & blank_boundaries & " of {len(_BOUNDARIES)} boundaries are blank")""",
          "Fill in the boundaries: suppliers need to know where each rate is measured."),
    Check("provenance_complete", "Provenance is complete (as built)",
          "Every stated value but free text has an owner and a date and, if quoted or measured, a window and a "
          f"boundary; none is over {STALE_AFTER_DAYS} days older than the as-of date",
          "", "Add a provenance map to the file, the row or the value, and collect old values again."),
)
# fmt: on
