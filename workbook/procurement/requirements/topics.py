"""What can be required, in the words that suppliers read."""

from enum import Enum

_OBSERVED = "observed"
_USABLE = (
    "shall provide {limit} of usable capacity: after protection, spares and formatting, and before any data reduction."
)
_CAPACITY_TEST = "Read the capacity that clients see, with protection as offered and compression and deduplication off."
_NETWORK_TEST = (
    "Add up the links of the narrowest cut in the bill of materials, then load it in this direction with all clients "
    "at once. The payload must reach the threshold × the network efficiency that the annex states."
)
_AGEING_TEST = (
    "Move generations by the offered lifecycle rule during the mixed load. The queue of waiting generations must not "
    "grow."
)


class Direction(Enum):
    AT_LEAST = "at least"
    AT_MOST = "at most"


class Topic(Enum):
    """A kind of requirement. Contracts cite its number, so a number is never changed or used again.

    `step` is the step of the acceptance sequence that tests it. `record` is what people write down of it: an
    observation, or an event that the application times.

    In `shall`, {limit} is the threshold with its direction and unit, {load} is who generates the load, {subject} is
    the job, overlap or scenario, and {detail} is the topic's own.
    """

    # fmt: off
    READ_BURST = (
        1, "Read burst", "bulk", "",
        "The shared storage shall deliver {limit} of reads at the read endpoint to {load}, with every cache cold.",
        "Empty every cache, start all readers together, and read a data set of at least five times the clients' "
        "memory or, with direct I/O, of as much as the required capacity has room for. The lowest run counts.",
    )
    WRITE_BURST = (
        2, "Write burst", "bulk", "",
        "The shared storage shall accept {limit} of writes from {load}, timed to the commit boundary.",
        "Start all writers together and write checkpoint-sized files of random bytes ten times. The clock stops when "
        "the last writer's data is synced. The lowest run counts.",
    )
    METADATA = (
        3, "Metadata operations", "metadata", "",
        "The shared storage shall serve {limit} of metadata operations to {load}, in this mix: {detail}.",
        "Run the operations apart from bulk transfers, at the stated file counts, with no client served from "
        "its own cache. Report each operation's rate. The lowest run counts.",
    )
    MIXED = (
        4, "Mixed load", "mixed", "",
        "The shared storage shall serve {detail} at the same time, with {load}. Maxima from separate runs do not "
        "meet this requirement.",
        "Run these loads in one window on one configuration, with writes synced. Each must hold its own threshold "
        "in every run.",
    )
    READ_SUSTAINED = (
        5, "Sustained reads", "windows", "",
        "The shared storage shall sustain {limit} of reads to {load} for as long as the jobs run.",
        "Read from the shared storage, past the clients' caches, over whole read windows. The lowest window counts.",
    )
    WRITE_SUSTAINED = (
        6, "Long-run writes", "windows", "",
        "The shared storage shall sustain {limit} of committed writes from {load} for as long as the jobs run.",
        "Write through consecutive checkpoint intervals, past the point where the storage's write buffers are full, "
        "and delete old generations meanwhile. The lowest interval counts.",
    )
    CLIENT_READ = (
        7, "Reads of one client", "bulk", "",
        "The shared storage shall deliver {limit} of reads to a single client.",
        "Read from one client with nothing cached, through the mount that the jobs will use. The lowest run counts.",
    )
    CLIENT_WRITE = (
        8, "Writes of one client", "bulk", "",
        "The shared storage shall accept {limit} of writes from a single client, timed to the commit boundary.",
        "Write and sync from one client, through the mount that the jobs will use. The lowest run counts.",
    )
    NETWORK_READ = (
        9, "Network, storage to clients", "bulk", _OBSERVED,
        "The network shall provide {limit} of line rate from the storage to the clients, at its narrowest cut.",
        _NETWORK_TEST,
    )
    NETWORK_WRITE = (
        10, "Network, clients to storage", "bulk", _OBSERVED,
        "The network shall provide {limit} of line rate from the clients to the storage, at its narrowest cut.",
        _NETWORK_TEST,
    )
    UPLINKS = (
        11, "Uplinks", "materials", _OBSERVED,
        "The storage shall connect through {limit} {detail}, with none on standby counted.",
        "Count the active links in the bill of materials, and show that each carries traffic under load.",
    )
    SHARED_CAPACITY = (
        12, "Shared capacity", "materials", _OBSERVED,
        f"The shared tier {_USABLE}",
        _CAPACITY_TEST,
    )
    NEARLINE_CAPACITY = (
        13, "Nearline capacity", "materials", _OBSERVED,
        f"The nearline tier {_USABLE}",
        _CAPACITY_TEST,
    )
    ARCHIVE_CAPACITY = (
        14, "Archive capacity", "materials", _OBSERVED,
        f"The archive tier {_USABLE}",
        _CAPACITY_TEST,
    )
    NEARLINE_WRITE = (
        15, "Ageing into nearline", "mixed", _OBSERVED,
        "The nearline tier shall take in {limit} of ageing checkpoints for as long as the jobs run.",
        _AGEING_TEST,
    )
    ARCHIVE_WRITE = (
        16, "Ageing into archive", "mixed", _OBSERVED,
        "The archive tier shall take in {limit} of ageing checkpoints for as long as the jobs run.",
        _AGEING_TEST,
    )
    RESTORE_RATE = (
        17, "Restore rate", "restore", "restore",
        "In scenario “{subject}”, {detail} shall deliver {limit} of checkpoint reads to {load}.",
        "Read a complete generation ten times with nothing cached, each shard on a client that did not write it. "
        "The lowest run counts.",
    )
    RTO = (
        18, "Recovery time", "restore", "recovery",
        "In scenario “{subject}”, the buyer plans for {limit} from the failure to a validated training step.",
        "Cause the failure and restart the application under the recovery conditions, timing each stage. The longest "
        "run counts.",
    )
    CHECKPOINT_PAUSE = (
        19, "Checkpoint pause", "windows", "pause",
        "A save of job “{subject}” ({detail} from {load}) shall stop the job for {limit}, up to the commit boundary.",
        "Time ten consecutive saves in the application, while the jobs that overlap it run. The longest counts.",
    )
    DRAIN_DEADLINE = (
        20, "Drain deadline", "windows", "drain",
        "A save of job “{subject}” ({detail} from {load}) shall drain from staging to the commit boundary in {limit}.",
        "Time the drains of ten consecutive saves in the application, while the jobs that overlap it run. The longest "
        "counts.",
    )
    BATCH_LATENCY = (
        21, "Batch latency", "windows", _OBSERVED,
        "The 99th percentile of the batch read time of job “{subject}”, with {load}, shall be {limit}.",
        "Keep a latency histogram of the job's batch reads over whole windows of the mixed load, saves included. The "
        "highest run counts.",
    )
    FILE_COUNT = (
        22, "File count", "metadata", _OBSERVED,
        "The storage shall hold {limit} files for job “{subject}”, beside those of other jobs, and meet every other "
        "requirement while it does.",
        "Fill the namespace to this count before the metadata and mixed tests.",
    )
    # fmt: on

    def __init__(self, number: int, title: str, step: str, record: str, shall: str, test: str) -> None:
        self.number, self.title, self.step, self.shall, self.test = number, title, step, shall, test
        self.observed = record == _OBSERVED
        self.event = "" if self.observed else record

    @property
    def event_in_form(self) -> str:
        """What the kit's form of timings calls the event."""
        return "checkpoint" if self.event == "pause" else self.event

    @property
    def table(self) -> str:
        """The table whose rows can each have a requirement of this topic."""
        if self is Topic.MIXED:
            return "overlaps"
        return "recovery" if self in (Topic.RESTORE_RATE, Topic.RTO) else "jobs"

    @property
    def direction(self) -> Direction:
        deadlines = (Topic.RTO, Topic.CHECKPOINT_PAUSE, Topic.DRAIN_DEADLINE, Topic.BATCH_LATENCY)
        return Direction.AT_MOST if self in deadlines else Direction.AT_LEAST


TIER_OF = {Topic.SHARED_CAPACITY: "shared", Topic.NEARLINE_CAPACITY: "nearline", Topic.ARCHIVE_CAPACITY: "archive"}
MIXED_PARTS = {Topic.READ_BURST: "reads", Topic.WRITE_BURST: "committed writes", Topic.METADATA: "metadata operations"}
