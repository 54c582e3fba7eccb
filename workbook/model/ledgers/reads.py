"""Reads and metadata."""

from ...formats.kinds import Kind
from ..declare import Figure, Ledger, Used, working
from ..fields import OPERATIONS
from .overlaps import highest_overlap


def _dataset(hit_rate: str, rate: str) -> str:
    return f"""IF(read_basis = "bytes", read_bytes * 1000 / expansion * (1 - {hit_rate}) / read_window,
               IF(read_basis = "rate", {rate},
               IF(read_basis = "none", 0, MISSING("needs a read rate or bytes with hit rates, not both"))))"""


def _at_shared(dataset: str) -> str:
    return f'IF(read_from = "remote", read_tiering, {dataset} + read_tiering)'


_BY_BYTES = "GIVEN(read_bytes), GIVEN(hit_rate), GIVEN(cold_hit_rate)"

# fmt: off
BY_JOB = Ledger("job_reads", "Reads by job", "What one instance of each job reads.", "jobs", (
    working("read_basis", "Reads given as", Kind.TEXT, "Bytes in a window, a rate, or none",
            f"""IF(OR(GIVEN(read_rate), GIVEN(cold_read_rate)), IF(OR({_BY_BYTES}), "both", "rate"),
                   IF(OR({_BY_BYTES}, GIVEN(read_window)), "bytes", "none"))"""),
    working("dataset_warm", "Dataset reads, warm", Kind.RATE,
            "Bytes ÷ expansion × (1 − warm hit rate) ÷ window, or the read rate", _dataset("hit_rate", "read_rate")),
    working("dataset_cold", "Dataset reads, cold", Kind.RATE,
            "Bytes ÷ expansion × (1 − cold hit rate) ÷ window, or the cold rate",
            _dataset("cold_hit_rate", "cold_read_rate")),
    Figure("read_warm", "Warm reads", Kind.RATE, "Warm dataset reads at shared storage + tiering reads",
           _at_shared("dataset_warm")),
    Figure("read_cold", "Cold reads", Kind.RATE, "Cold dataset reads at shared storage + tiering reads",
           _at_shared("dataset_cold")),
    Figure("read_remote", "Remote reads", Kind.RATE, "Cold dataset reads of a job that reads from elsewhere",
           'IF(read_from = "remote", dataset_cold, 0)'),
    Figure("node_read", "Reads of a node", Kind.RATE, "Cold dataset reads, remote ones too, ÷ nodes",
           "IF(dataset_cold = 0, 0, dataset_cold / nodes)"),
    working("gives_metadata", "Gives an operation rate", Kind.FLAG, "Any of the five rates is stated",
            f"IF(OR({', '.join(f'GIVEN({op}_rate)' for op in OPERATIONS)}), 1, 0)"),
    Figure("metadata_rate", "Metadata operations", Kind.OPERATIONS, "Opens + stats + creates + renames + deletes",
           " + ".join(f"{op}_rate" for op in OPERATIONS)),
))

SITE = Ledger("reads", "Reads", "What shared storage must deliver, after the caches have had their share.", "site", (
    "Read envelopes",
    highest_overlap("read_warm", "Warm reads", Kind.RATE, "Sustained reads with warm caches"),
    highest_overlap("read_cold", "Cold reads", Kind.RATE, "Reads with cold caches"),
    Figure("read_burst", "Synchronized start", Kind.RATE, "Cold reads + the highest restore from shared storage",
           "read_cold + restore_demand", driver="read_cold_driver"),
    Figure("read_required", "Reads required", Kind.RATE, "Synchronized start × (1 + service margin)",
           "read_burst * (1 + service_margin)", driver="read_cold_driver"),
    "Parts of the requirement",
    Figure("restore_demand", "Restore from shared storage", Kind.RATE,
           "The highest restore demand of the scenarios that read from shared storage",
           "HIGHEST(recovery.shared_demand)", driver_is="scenario",
           driver='IF(COUNTIF(recovery.leads_demand, 1) > 0, PICK(recovery.name, recovery.leads_demand), "")'),
    Used("service_margin"),
    "Metadata",
    highest_overlap("metadata_rate", "Metadata operations", Kind.OPERATIONS, "File operations"),
    Figure("metadata_required", "Metadata required", Kind.OPERATIONS, "Metadata operations × (1 + service margin)",
           "metadata_rate * (1 + service_margin)", driver="metadata_rate_driver"),
    "Context, not a requirement: NVIDIA's B200 SuperPOD guidance",
    Used("cluster_nodes"),
    *(Figure(f"reference_{level}_{way}", f"{level.title()} {way}s", Kind.RATE,
             f"NVIDIA's {level.title()} {way} rate for a scalable unit × cluster nodes ÷ systems in a unit",
             f"unit_{level}_{way} * cluster_nodes / unit_systems")
      for level in ("standard", "enhanced") for way in ("read", "write")),
))
# fmt: on
