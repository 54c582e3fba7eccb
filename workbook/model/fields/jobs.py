"""The fields of a job. Values are for one instance."""

from ...formats.kinds import Kind
from .field import AT_LEAST_ONE, NOTES, POSITIVE, SHARE, TIERS, YES_NO, Field, name_field

CLASSES = (
    "training",
    "fine-tuning",
    "evaluation",
    "inference",
    "interactive",
    "preparation",
    "ingestion",
    "restore",
    "other",
)
OPERATIONS = ("open", "stat", "create", "rename", "delete")

# fmt: off
_CLIENTS = (
    name_field("Job"),
    Field("class", "Class", Kind.CHOICE, "What sort of work this is", choices=CLASSES),
    Field("instances", "Instances", Kind.COUNT, "How many run at once; 0 leaves the job out", 1),
    Field("nodes", "Nodes", Kind.COUNT, "Storage clients of one instance", bounds=AT_LEAST_ONE),
    Field("gpus", "GPUs", Kind.COUNT, "GPUs of one instance"),
    Field("readers", "Readers", Kind.COUNT, "Processes that read at once"),
    Field("writers", "Writers", Kind.COUNT, "Processes that write at once"),
    Field("queue_depth", "Queue depth", Kind.COUNT, "Requests that each process has in flight", bounds=AT_LEAST_ONE),
)

_TRAFFIC = (
    Field("read_bytes", "Bytes requested", Kind.SIZE, "What the job asks for in one read window"),
    Field("read_window", "Read window", Kind.DURATION, "The time in which it asks for those bytes", bounds=POSITIVE),
    Field("samples_per_second", "Samples a second", Kind.OPERATIONS,
          "With a sample size, in place of bytes and a window"),
    Field("hit_rate", "Warm hit rate", Kind.FRACTION, "Share of bytes that warm caches serve", 0, bounds=SHARE),
    Field("cold_hit_rate", "Cold hit rate", Kind.FRACTION, "Share of bytes that cold caches serve", 0, bounds=SHARE),
    Field("expansion", "Expansion", Kind.RATIO, "Expanded ÷ stored bytes, if counted after decompression", 1,
          bounds=POSITIVE),
    Field("read_rate", "Read rate", Kind.RATE, "Reads seen at shared storage, in place of bytes and hit rates"),
    Field("gpu_read_rate", "Read rate of a GPU", Kind.RATE, "The read rate for each GPU, if no other reads are given"),
    Field("cold_read_rate", "Cold read rate", Kind.RATE, "Reads seen at shared storage with cold caches",
          derived="own_read_rate", derived_words="the read rate", judgement=True,
          instead="a known read_rate or gpu_read_rate"),
    Field("read_from", "Reads from", Kind.CHOICE, "Remote reads stay out of the shared totals", "shared",
          choices=("shared", "remote")),
    Field("write_rate", "Steady writes", Kind.RATE, "Writes other than checkpoints", 0),
    *(Field(f"{op}_rate", f"{op.title()} rate", Kind.OPERATIONS, f"File {op}s a second", 0) for op in OPERATIONS),
    Field("sample_size", "Sample size", Kind.SIZE, "Size of one training sample", bounds=POSITIVE),
    Field("shard_size", "Shard size", Kind.SIZE, "Size of one large file, of data or a checkpoint", bounds=POSITIVE),
    Field("file_count", "Files", Kind.COUNT, "Files in the job's data set"),
    Field("batch_latency_p99", "Batch latency, p99", Kind.DURATION, "The time that 99% of batch reads must beat",
          bounds=POSITIVE),
)

_CHECKPOINTS = (
    Field("checkpoint_size", "Checkpoint size", Kind.SIZE, "One complete generation; wins over the estimate",
          bounds=POSITIVE),
    Field("gpu_checkpoint_size", "Checkpoint size of a GPU", Kind.SIZE,
          "The checkpoint size for each GPU, if no checkpoint size is given", bounds=POSITIVE),
    Field("parameters", "Parameters", Kind.PARAMETERS, "Parameters of the model", bounds=POSITIVE),
    Field("trainable_parameters", "Trainable parameters", Kind.PARAMETERS, "Fewer than all, for adapters",
          derived="parameters", derived_words="all parameters", bounds=POSITIVE),
    Field("bytes_per_parameter", "Bytes per parameter", Kind.BYTES, "Mixed-precision Adam saves 14", 16,
          judgement=True, bounds=POSITIVE),
    Field("weights_size", "Weights size", Kind.SIZE, "A weights-only export",
          derived="parameters * site.weight_bytes / 10^12", derived_words="2 bytes a parameter",
          instead="parameters", bounds=POSITIVE),
    Field("checkpoint_mode", "Save mode", Kind.CHOICE, "Sync waits for storage; async and tiered drain later", "sync",
          choices=("sync", "async", "tiered")),
    Field("checkpoint_interval", "Save interval", Kind.DURATION, "Start to start; required with a checkpoint",
          bounds=POSITIVE),
    Field("durable_interval", "Durable interval", Kind.DURATION,
          "How often a tiered save goes on to shared storage; a whole multiple of the save interval",
          derived="checkpoint_interval", derived_words="the save interval", bounds=POSITIVE),
    Field("save_timing", "Save timing", Kind.CHOICE, "Whether the instances save at once, or each on its own clock",
          "together", choices=("together", "independent")),
    Field("checkpoint_offset", "First save", Kind.DURATION, "Start of the first save; below the interval", 0),
    Field("checkpoint_pause", "Permitted pause", Kind.DURATION, "How long a save may stop the job; required for sync",
          bounds=POSITIVE),
    Field("pause_overhead", "Pause overhead", Kind.DURATION, "The part of the pause that storage cannot use", 0),
    Field("drain_window", "Drain window", Kind.DURATION, "Time allowed for a background drain",
          derived="""IF(checkpoint_mode = "sync", shared_interval,
                     IF(OR(GIVEN(snapshot_pause), ISNUMBER(snapshot_pause)),
                        IF(snapshot_pause < shared_interval, MIN(shared_interval / 2, shared_interval - snapshot_pause),
                           MISSING()),
                        shared_interval / 2))""",
          derived_words="half the interval, or the interval less the snapshot pause if that is shorter", judgement=True,
          instead="an interval above the snapshot pause", bounds=POSITIVE),
    Field("snapshot_pause", "Snapshot pause", Kind.DURATION, "How long an async or tiered save stops the job",
          derived="""IF(checkpoint_mode = "tiered", node_shard * 1000 / site.node_nvme_write_rate,
                        MISSING())""",
          derived_words="if tiered, node shard ÷ NVMe write rate"),
    Field("shard_imbalance", "Shard imbalance", Kind.RATIO, "Largest node's share ÷ an even share", 1,
          bounds=AT_LEAST_ONE),
    Field("staging", "Staging", Kind.CHOICE, "Where a save lands first",
          derived="""IF(checkpoint_mode = "async", "host-memory",
                        IF(checkpoint_mode = "tiered", "local-nvme", "shared"))""",
          derived_words="by mode", choices=("shared", "host-memory", "local-nvme")),
)

_RETENTION = (
    Field("retained", "Last K kept", Kind.COUNT, "Newest generations on shared storage; required with a checkpoint"),
    Field("best", "Best kept", Kind.COUNT, "Best generations kept beside the last K", 0),
    Field("local_retained", "Kept on NVMe", Kind.COUNT, "Generations kept on each node's NVMe",
          derived='IF(staging = "local-nvme", 1, 0)', derived_words="1 if staged there, else 0"),
    Field("retained_includes_inflight", "K counts the one in flight", Kind.CHOICE,
          "Whether K counts the generation being written", "no", choices=YES_NO),
    Field("milestones", "Milestones", Kind.COUNT, "Full generations kept for good", 0),
    Field("milestone_tier", "Milestone tier", Kind.CHOICE, "Where milestones are kept", "archive", choices=TIERS),
    Field("exports", "Exports", Kind.COUNT, "Weights-only exports kept for good", 0),
    Field("export_tier", "Export tier", Kind.CHOICE, "Where exports are kept", "archive", choices=TIERS),
    *(Field(f"{tier}_until", f"On {tier} until", Kind.DURATION, f"Keep every generation on {tier} up to this age", 0)
      for tier in TIERS),
    Field("run_length", "Run length", Kind.DURATION, "How long the run lasts", derived_words="unlimited",
          bounds=POSITIVE),
    Field("runs_per_year", "Runs a year", Kind.RATIO, "Runs of all its instances that finish in a year"),
    Field("final_kept_for", "Final save kept for", Kind.DURATION,
          "How long a finished run's last generation stays on the shared tier", 0, judgement=True),
    Field("replicas_per_day", "Replicas a day", Kind.DAILY, "Copies sent to another region", 0),
    Field("replicate", "Replica holds", Kind.CHOICE, "A full generation, or weights only", "full",
          choices=("full", "weights")),
    Field("mtbi", "Time between interruptions", Kind.DURATION, "Mean time between interruptions of one instance",
          derived='IF(gpus > 0, site.gpu_mtbi / gpus, MISSING())',
          derived_words="that of one GPU ÷ GPUs", instead="gpus and gpu_mtbi", bounds=POSITIVE),
)
# fmt: on

JOB_FIELDS = (*_CLIENTS, *_TRAFFIC, *_CHECKPOINTS, *_RETENTION, NOTES)

# A job that states any of these saves checkpoints.
CHECKPOINT_SIGNS = (
    "checkpoint_size",
    "gpu_checkpoint_size",
    "parameters",
    "trainable_parameters",
    "checkpoint_interval",
)
