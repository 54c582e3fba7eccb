"""Reads and metadata."""

from ...formats.kinds import Kind
from ..declare import Figure, Ledger, Used, working
from ..fields import OPERATIONS
from .adjustments import Unstated, adjustable
from .overlaps import by_schedule, highest_overlap, leading_overlap


def _dataset(hit_rate: str, rate: str) -> str:
    return f"""IF(read_basis = "bytes", read_bytes * 1000 / expansion * (1 - {hit_rate}) / read_window,
               IF(read_basis = "samples", samples_per_second * sample_size * 1000 * (1 - {hit_rate}),
               IF(read_basis = "rate", {rate},
               IF(read_basis = "none", 0, MISSING("needs a read rate or bytes with hit rates, not both")))))"""


def _at_shared(dataset: str) -> str:
    return f'IF(read_from = "remote", read_tiering, {dataset} + read_tiering)'


_BY_BYTES = "GIVEN(read_bytes), GIVEN(hit_rate), GIVEN(cold_hit_rate)"

# fmt: off
BY_JOB = Ledger("job_reads", "Reads by job", "What one instance of each job reads.", "jobs", (
    working("read_basis", "Reads given as", Kind.TEXT, "Bytes in a window, samples a second, a rate, or none",
            f"""IF(OR(GIVEN(read_rate), GIVEN(cold_read_rate)),
                   IF(OR({_BY_BYTES}, GIVEN(samples_per_second)), "both", "rate"),
                IF(GIVEN(samples_per_second), IF(GIVEN(read_bytes), "both", "samples"),
                IF(OR({_BY_BYTES}, GIVEN(read_window)), "bytes", IF(GIVEN(gpu_read_rate), "rate", "none"))))"""),
    Figure("own_read_rate", "Read rate", Kind.RATE, "The read rate, or else that of a GPU × GPUs",
           "IF(GIVEN(gpu_read_rate), IF(ISNUMBER(read_rate), read_rate, gpu_read_rate * gpus), read_rate)",
           working=True, stands_for="jobs.read_rate"),
    working("gives_reads", "Gives its reads", Kind.FLAG, "In any form, even as 0", 'IF(read_basis = "none", 0, 1)'),
    working("dataset_warm", "Dataset reads, warm", Kind.RATE,
            "Requests (bytes ÷ expansion ÷ window, or samples × size) × (1 − warm hit rate), or the read rate",
            _dataset("hit_rate", "own_read_rate")),
    working("dataset_cold", "Dataset reads, cold", Kind.RATE,
            "Requests (bytes ÷ expansion ÷ window, or samples × size) × (1 − cold hit rate), or the cold rate",
            _dataset("cold_hit_rate", "cold_read_rate")),
    Figure("read_warm", "Warm reads", Kind.RATE, "Warm dataset reads at shared storage + tiering reads",
           _at_shared("dataset_warm")),
    Figure("read_cold", "Cold reads", Kind.RATE, "Cold dataset reads at shared storage + tiering reads",
           _at_shared("dataset_cold")),
    Figure("read_remote", "Remote reads", Kind.RATE, "Cold dataset reads of a job that reads from elsewhere",
           'IF(read_from = "remote", dataset_cold, 0)'),
    Figure("node_read", "Reads of a node", Kind.RATE,
           "Cold dataset reads, remote ones too, ÷ nodes; on a shared node, those of its jobs together",
           "IF(dataset_cold = 0, 0, IF(shares_node = 1, site.shared_node_read, dataset_cold / nodes))"),
    Figure("read_iops", "Reads of single samples", Kind.OPERATIONS,
           "Cold dataset reads at shared storage ÷ sample size, unless samples are packed in shards",
           """IF(AND(GIVEN(sample_size), read_from = "shared"),
                 IF(GIVEN(shard_size), 0, dataset_cold / 1000 / sample_size), 0)"""),
    working("gives_metadata", "Gives an operation rate", Kind.FLAG, "Any of the five rates is stated",
            f"IF(AND(instances > 0, OR({', '.join(f'GIVEN({op}_rate)' for op in OPERATIONS)})), 1, 0)"),
    Figure("metadata_rate", "Metadata operations", Kind.OPERATIONS, "Opens + stats + creates + renames + deletes",
           " + ".join(f"{op}_rate" for op in OPERATIONS)),
))

SITE = Ledger("reads", "Reads", "What shared storage must deliver, after the caches have had their share.", "site", (
    "Reads of the jobs that run together",
    highest_overlap("read_warm", "Warm reads", Kind.RATE, "Sustained reads with warm caches"),
    highest_overlap("read_cold", "Cold reads", Kind.RATE, "Reads with cold caches"),
    Figure("read_burst", "Synchronized start", Kind.RATE,
           "Cold reads + the highest restore from shared storage, in the overlap where their sum is highest",
           by_schedule("read_cold + restore_demand", "highest_burst"),
           driver=by_schedule("read_cold_driver", leading_overlap("read_burst"))),
    *adjustable(Figure("read_required", "Reads required", Kind.RATE, "Synchronized start × (1 + service margin)",
                       "read_burst * (1 + service_margin)", driver="read_burst_driver"),
                Unstated("read_burst", "reading_jobs", "a job's reads")),
    "Parts of the requirement",
    working("highest_burst", "Highest synchronized start", Kind.RATE,
            "Cold reads + restore, in the overlap where that is highest", "HIGHEST(overlaps.read_burst)"),
    working("highest_restore", "Highest restore, in any overlap", Kind.RATE,
            "The highest restore demand of the scenarios that read from shared storage",
            "HIGHEST(recovery.shared_demand)"),
    Figure("restore_demand", "Restore from shared storage", Kind.RATE,
           "The highest restore demand on shared storage, in the overlap of the synchronized start",
           "HIGHEST(recovery.burst_demand)", driver_is="scenario",
           driver='IF(COUNTIF(recovery.leads_demand, 1) > 0, PICK(recovery.name, recovery.leads_demand), "")'),
    highest_overlap("read_iops", "Reads of single samples", Kind.OPERATIONS, "Cold reads ÷ sample size"),
    Used("service_margin"),
    "Metadata",
    highest_overlap("metadata_rate", "Metadata operations", Kind.OPERATIONS, "File operations"),
    *adjustable(Figure("metadata_required", "Metadata required", Kind.OPERATIONS,
                       "Metadata operations × (1 + service margin)",
                       "metadata_rate * (1 + service_margin)", driver="metadata_rate_driver")),
    "Context, not a requirement: NVIDIA's B200 SuperPOD guidance",
    Used("cluster_nodes"),
    *(Figure(f"reference_{level}_{way}", f"{level.title()} {way}s", Kind.RATE,
             f"NVIDIA's {level.title()} {way} rate for a scalable unit × nodes ÷ systems in a unit",
             f"unit_{level}_{way} * planned_nodes / unit_systems")
      for level in ("standard", "enhanced") for way in ("read", "write")),
))
# fmt: on
