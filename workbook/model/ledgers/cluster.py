"""The cluster as a limit: how far it grows, and the worst mix of jobs that fits it or one of its nodes.

Jobs that state GPUs fill the room in falling order of a figure per GPU, each up to its instances and the last in part.
Each figure has a mix of its own. Other jobs always count.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ...formats.kinds import Kind
from ..declare import Figure, Ledger, rounded, working

# The figures of a job that are summed over the worst mix, with their labels.
MIXED = {
    "read_warm": "Warm reads",
    "read_cold": "Cold reads",
    "read_iops": "Reads of single samples",
    "metadata_rate": "Metadata operations",
    "write_average": "Long-run writes",
    "write_drain": "Draining writes",
    "write_sync": "Synchronous writes",
    "write_rate": "Steady writes",
    "save_rate": "Saves together",
    "save_average": "Long-run saves",
    "nearline_write": "Writes to nearline",
    "archive_write": "Writes to archive",
    "generation_size": "Backlog",
    "stall_cost": "Cost of permitted stalls",
    "served_stall_cost": "Cost of stalls",
}


class Room(NamedTuple):
    """What a mix fills. Each part is the name of a figure."""

    gpus: str  # how many GPUs there are
    instances: str  # how many of a job want a place
    wanted: str  # the GPUs that those take
    all_wanted: str  # the same over all jobs


_CLUSTER = Room("site.gpu_limit", "planned_instances", "gpus_wanted", "site.gpus_wanted")
_BURST = Room("site.gpu_limit", "burst_instances", "burst_gpus", "site.burst_gpus")
_NODE = Room("site.node_gpus", "sharing_instances", "sharing_gpus", "site.sharing_gpus")


def whole_column(name: str, label: str, kind: Kind, words: str, formula: str, pair: str = "") -> Figure:
    """A step that a formula ranks or multiplies as a whole column, so that spare rows must hold 0."""
    return Figure(name, label, kind, words, formula, working=True, unused_row="zero", pair=pair)


def per_gpu(figure: str, label: str) -> Figure:
    formula = f"IF(AND(own_gpus > 0, ISNUMBER({figure})), {rounded(f'{figure} / own_gpus')}, 0)"
    return whole_column(f"{figure}_per_gpu", f"{label}, per GPU", Kind.RATIO, "Its figure ÷ its GPUs", formula)


def mix(name: str, figure: str, label: str, room: Room, pair: str = "") -> Iterator[Figure]:
    """How many instances of each job are in the worst mix for a figure. The last step is called `name`."""
    rank, ahead = f"{figure}_per_gpu", f"{name}_ahead"
    comes_first = f"(ALL({rank}) > {rank}) + (ALL({rank}) = {rank}) * (ALL(index) < index)"
    yield Figure(
        ahead,
        f"{label}: GPUs taken first",
        Kind.COUNT,
        "The GPUs of the jobs with more per GPU, or as much in an earlier row; 0 if all jobs fit",
        f"IF({room.all_wanted} <= {room.gpus}, 0, SUMPRODUCT(ALL({room.wanted}) * ({comes_first})))",
        working=True,
        pair=pair,
    )
    # A job whose figure is not computed always counts, so that the total is not computed either.
    fitting = f"MAX(0, MIN({room.instances}, ({room.gpus} - {ahead}) / own_gpus))"
    yield Figure(
        name,
        f"{label}: instances in the mix",
        Kind.RATIO,
        "As many as fit the GPUs that are left; all of a job without GPUs",
        f"IF(AND(own_gpus > 0, ISNUMBER({figure})), {fitting}, {room.instances})",
        working=True,
        pair=pair,
    )


def if_limited(limited: str, otherwise: str) -> str:
    return f"IF(site.cluster_limits = 1, {limited}, {otherwise})"


def grown(count: str) -> str:
    """A count of a job's instances, on the planned cluster."""
    more = f"ROUNDUP({rounded(f'{count} * site.cluster_growth')}, 0)"
    return f"IF(GIVEN(site.planned_gpus), IF(own_gpus > 0, {more}, {count}), {count})"


def in_the_burst(count: str) -> str:
    """Of so many instances, those that save at once. The others count for their steady writes alone."""
    saving = f"MIN({count}, concurrent_saves)"
    return f"""IF(AND(save_timing = "independent", saves = 1, {count} > 1),
                  IF(write_burst = 0, {count}, {saving} + ({count} - {saving}) * write_rate / write_burst), {count})"""


def _mixes() -> Iterator[Figure]:
    for figure, label in MIXED.items():
        yield per_gpu(figure, label)
        yield from mix(f"{figure}_mix", figure, label, _CLUSTER)
    yield per_gpu("write_burst", "Write burst")
    yield from mix("write_burst_mix", "write_burst", "Write burst", _BURST)


# fmt: off
BY_JOB = Ledger("job_mix", "Mix by job", "How many instances of each job fill the cluster, or one node.", "jobs", (
    working("own_gpus", "GPUs", Kind.COUNT, "Its GPUs; 0 if it states none", "IF(GIVEN(gpus), gpus, 0)"),
    working("planned_instances", "Instances, as planned", Kind.COUNT,
            "Instances × the cluster's growth, rounded up, for a job with GPUs", grown("instances")),
    whole_column("gpus_wanted", "GPUs wanted", Kind.COUNT, "GPUs × instances", "own_gpus * planned_instances"),
    working("burst_instances", "Instances that save at once", Kind.RATIO,
            "Up to its concurrent saves; any others count for their steady writes alone",
            in_the_burst("planned_instances")),
    whole_column("burst_gpus", "GPUs that save at once", Kind.RATIO, "GPUs × those instances",
                 "IF(own_gpus = 0, 0, own_gpus * burst_instances)"),
    working("running_gpus", "GPUs, if it runs", Kind.COUNT, "Its GPUs, unless it has no instances",
            "IF(instances > 0, own_gpus, 0)"),
    *_mixes(),
    working("node_gpus", "GPUs on a node", Kind.RATIO, "GPUs ÷ nodes",
            "IF(AND(GIVEN(gpus), GIVEN(nodes)), running_gpus / nodes, 0)"),
    working("spans_nodes", "Spans GPU nodes", Kind.FLAG, "It has GPUs on more than one node",
            "IF(node_gpus > 0, IF(nodes > 1, 1, 0), 0)"),
    working("shares_node", "Shares a node", Kind.FLAG, "It runs on one node, and leaves a GPU of it free",
            "IF(node_gpus > 0, IF(nodes = 1, IF(gpus + 1 <= site.node_gpus, 1, 0), 0), 0)"),
    working("nodes_taken", "Nodes taken", Kind.RATIO, "Its nodes; for a job that shares one, its part of it",
            "IF(shares_node = 1, gpus / site.node_gpus, nodes)"),
    working("sharing_instances", "Instances that share", Kind.COUNT, "Its instances, if it shares a node",
            "shares_node * planned_instances"),
    whole_column("sharing_gpus", "GPUs that share", Kind.COUNT, "GPUs × those instances",
                 "IF(shares_node = 1, gpus * planned_instances, 0)"),
    per_gpu("dataset_cold", "Reads of a shared node"),
    *mix("node_read_mix", "dataset_cold", "Reads of a shared node", _NODE),
    *mix("node_write_mix", "write_burst", "Writes of a shared node", _NODE),
))

SITE = Ledger("cluster", "Cluster", "The cluster that the storage is bought for.", "site", (
    working("cluster_limits", "The cluster limits the mix", Kind.FLAG, "It states its GPUs, and no schedule counts",
            "IF(AND(GIVEN(cluster_gpus), schedule_counts = 0), 1, 0)"),
    working("cluster_growth", "Growth of the cluster", Kind.RATIO, "Planned GPUs ÷ cluster GPUs",
            "IF(GIVEN(planned_gpus), planned_gpus / cluster_gpus, 1)"),
    working("gpu_limit", "GPUs, as planned", Kind.COUNT, "Planned GPUs, or else the cluster's",
            "IF(GIVEN(planned_gpus), planned_gpus, cluster_gpus)"),
    Figure("planned_nodes", "Nodes, as planned", Kind.COUNT, "Cluster nodes × that growth, rounded up",
           f"IF(GIVEN(planned_gpus), ROUNDUP({rounded('cluster_nodes * cluster_growth')}, 0), cluster_nodes)",
           working=True, stands_for="site.cluster_nodes"),
    working("gpus_wanted", "GPUs wanted", Kind.COUNT, "Over all jobs", "TOTAL(jobs.gpus_wanted)"),
    working("burst_gpus", "GPUs that save at once", Kind.RATIO, "Over all jobs", "TOTAL(jobs.burst_gpus)"),
    working("largest_job", "GPUs of the largest job", Kind.COUNT, "Of one instance", "HIGHEST(jobs.running_gpus)"),
    working("spanning_jobs", "Jobs that span GPU nodes", Kind.COUNT, "Over all jobs", "TOTAL(jobs.spans_nodes)"),
    working("fullest_node", "Most GPUs on a node", Kind.RATIO, "Of any one job", "HIGHEST(jobs.node_gpus)"),
    working("node_gpus", "GPUs of a node", Kind.RATIO,
            "Cluster GPUs ÷ nodes. Else the most that a job has on a node or, if none spans nodes, what all need",
            f"""IF(AND(GIVEN(cluster_gpus), GIVEN(cluster_nodes)), {rounded("cluster_gpus / cluster_nodes")},
                IF(AND(GIVEN(cluster_nodes), spanning_jobs = 0),
                   MAX(fullest_node, MIN(usual_node_gpus, ROUNDUP(gpus_wanted / planned_nodes, 0))), fullest_node))"""),
    working("sharing_gpus", "GPUs of jobs that share nodes", Kind.COUNT, "Over all jobs", "TOTAL(jobs.sharing_gpus)"),
    working("shared_node_read", "Reads of a shared node", Kind.RATE, "Cold dataset reads of the worst mix on one node",
            "TOTAL(jobs.dataset_cold, jobs.node_read_mix)"),
    working("shared_node_write", "Writes of a shared node", Kind.RATE, "Write burst of the worst mix on one node",
            "TOTAL(jobs.write_burst, jobs.node_write_mix)"),
))
# fmt: on
