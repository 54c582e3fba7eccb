"""The ledgers, in the order of the workbook's sheets."""

from . import capacity, checkpoints, checks, cluster, constants, network, overlaps, queue, reads, recovery, years

MAIN_LEDGERS = (reads.SITE, checkpoints.SITE, network.SITE, capacity.SITE, years.SITE, recovery.SITE, queue.SITE)
WORKING_LEDGERS = (
    reads.BY_JOB,
    checkpoints.BY_JOB,
    checkpoints.GOODPUT,
    capacity.BY_JOB,
    cluster.BY_JOB,
    cluster.SITE,
    capacity.BY_DATA,
    years.BY_YEAR,
    overlaps.ENVELOPES,
    overlaps.MEMBERS,
    recovery.BY_SCENARIO,
    recovery.MEMBERS,
    recovery.BY_OVERLAP,
    queue.BY_JOB,
    queue.TIMELINE,
    checks.BY_JOB,
    checks.STEPS,
    constants.SITE,
)
CHECKS = checks.CHECKS

# What a buyer asks for: the summary, `build` and `sensitivity` show these.
HEADLINES = {
    "read_required": "Read throughput",
    "write_required": "Write throughput",
    "metadata_required": "Metadata operations",
    "read_warm": "Sustained reads, with warm caches",
    "write_average": "Sustained writes, in the long run",
    "network_read_burst_required": "Network, from storage to nodes",
    "network_write_burst_required": "Network, from nodes to storage",
    "uplinks_required": "Uplinks",
    "shared_usable": "Shared capacity, usable",
    "shared_raw": "Shared capacity, raw",
    "nearline_usable": "Nearline capacity, usable",
    "archive_usable": "Archive capacity, usable",
    "monthly_cost": "Cost of capacity and replication",
    "recovery_time": "Recovery time",
    "recovery_slack": "Time to spare against the RTO",
}
