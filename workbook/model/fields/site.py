"""The fields that an inventory has one of: the plan, its boundaries, the site and the tiers."""

from ...formats.kinds import Kind
from ..declare import MOST_YEARS
from .field import AT_LEAST_ONE, BELOW_WHOLE, NOTES, POSITIVE, YES_NO, Bounds, Field

# fmt: off
PLAN_FIELDS = (
    Field("title", "Title", Kind.TEXT, "Heads the workbook and the appendix", "Storage plan", traced=False),
    Field("currency", "Currency", Kind.TEXT, "Of every price; nothing is converted", "USD", traced=False),
    Field("as_of", "As of", Kind.DATE, "The day against which the age of values is judged",
          derived_words="the newest collection date", traced=False),
    NOTES,
)

BOUNDARY_FIELDS = (
    Field("authoritative_source", "Authoritative source", Kind.TEXT, "Where the master copy of the data is"),
    Field("cache_tier", "Cache tier", Kind.TEXT, "What stands between the jobs and shared storage"),
    Field("read_endpoint", "Read endpoint", Kind.TEXT, "Where read rates are to be met"),
    Field("checkpoint_staging", "Checkpoint staging", Kind.TEXT, "Where a save lands first"),
    Field("commit_boundary", "Commit boundary", Kind.TEXT, "When a checkpoint counts as safe, and from what"),
    Field("restore_boundary", "Restore boundary", Kind.TEXT, "Where a restore reads from"),
    NOTES,
)

ENVIRONMENT_FIELDS = (
    Field("fabric", "Fabric", Kind.TEXT, "The network that the storage joins, and its ports", traced=False),
    Field("client_systems", "Client systems", Kind.TEXT, "The clients' hardware and operating systems", traced=False),
    Field("rack_limit", "Rack limit", Kind.TEXT, "The rack space that the storage may take", traced=False),
    Field("power_limit", "Power limit", Kind.TEXT, "The power and cooling that it may take", traced=False),
    Field("migration", "Migration", Kind.TEXT, "What data must be moved, and from where", traced=False),
    Field("delivery_date", "Delivery date", Kind.DATE, "The day by which it must be delivered", traced=False),
    NOTES,
)

SCHEDULE_FIELDS = (
    Field("enforced_by", "Enforced by", Kind.TEXT, "The scheduler policy that keeps the overlaps apart"),
    NOTES,
)

SITE_FIELDS = (
    Field("network_efficiency", "Network efficiency", Kind.FRACTION, "Payload ÷ line rate", 0.7, judgement=True,
          bounds=Bounds(high=1, low_open=True)),
    Field("network_margin", "Network margin", Kind.FRACTION, "Headroom on links", 0.25, judgement=True),
    Field("service_margin", "Service margin", Kind.FRACTION, "Headroom on the rates asked of suppliers", 0),
    Field("coincidence_risk", "Coincidence risk", Kind.FRACTION,
          "Accepted chance that an independent save starts among more than were sized for", 0.001, judgement=True,
          bounds=Bounds(high=1, low_open=True, high_open=True)),
    Field("planning_years", "Planning horizon", Kind.YEARS, "How long the data grows before the next purchase", 0,
          bounds=Bounds(high=MOST_YEARS)),
    Field("cluster_nodes", "Cluster nodes", Kind.COUNT, "GPU nodes in the cluster", bounds=AT_LEAST_ONE),
    Field("cluster_gpus", "Cluster GPUs", Kind.COUNT, "GPUs in the cluster; no mix of jobs takes more",
          bounds=AT_LEAST_ONE),
    Field("planned_gpus", "Planned GPUs", Kind.COUNT, "GPUs of the cluster that the storage is bought for",
          bounds=AT_LEAST_ONE),
    Field("replay_burst_share", "Replay: share of all saves together", Kind.FRACTION,
          "The write demand in a replay of the history ÷ the burst of all saves together"),
    Field("replay_average_multiple", "Replay: multiple of long-run saves", Kind.RATIO,
          "The write demand in a replay of the history ÷ the long-run saves"),
    Field("client_link", "Client link", Kind.LINK, "A node's storage link, each way", bounds=POSITIVE),
    Field("client_rate", "Client rate", Kind.RATE, "What one client can move", bounds=POSITIVE),
    Field("uplink_speed", "Uplink speed", Kind.LINK, "One link into the storage", bounds=POSITIVE),
    Field("uplinks", "Uplinks installed", Kind.COUNT, "How many such links there are", bounds=AT_LEAST_ONE),
    Field("cut_capacity", "Cut capacity", Kind.LINK, "The narrowest cut between nodes and storage, each way",
          bounds=POSITIVE),
    Field("shared_fabric", "Shared fabric", Kind.CHOICE, "Whether storage traffic shares the GPUs' fabric",
          choices=YES_NO),
    Field("node_memory", "Node memory", Kind.SIZE, "Host memory of one node", bounds=POSITIVE),
    Field("node_memory_in_use", "Node memory in use", Kind.SIZE, "The part that a snapshot cannot have"),
    Field("node_nvme", "Node NVMe", Kind.SIZE, "Local NVMe of one node"),
    Field("node_nvme_write_rate", "Node NVMe write rate", Kind.RATE, "Sustained writes to it", bounds=POSITIVE),
    Field("write_service", "Write service", Kind.RATE, "Sustained writes that the storage is taken to serve",
          bounds=POSITIVE),
    Field("read_service", "Read service", Kind.RATE,
          "Sustained reads that the storage is taken to serve; it raises no requirement", bounds=POSITIVE),
    Field("gpu_hour_price", "GPU-hour price", Kind.GPU_PRICE, "What an hour of one GPU costs"),
    Field("gpu_mtbi", "Time between interruptions, one GPU", Kind.DURATION,
          "Mean time between interruptions, for one GPU", bounds=POSITIVE),
    Field("egress_price", "Egress price", Kind.TRANSFER_PRICE, "Price of sending data to another region"),
    Field("read_price", "Read price", Kind.RATE_PRICE, "One-off price of each GB/s of reads required"),
    Field("write_price", "Write price", Kind.RATE_PRICE, "One-off price of each GB/s of writes required"),
    Field("discount_rate", "Discount rate", Kind.FRACTION, "Yearly rate at which later payments count for less", 0),
    Field("budget", "Budget", Kind.COST, "Cash for all the planning years together"),
    Field("delivery", "Delivery", Kind.CHOICE, "The last year's capacity at once, or each year's in that year",
          "upfront", choices=("upfront", "phased")),
    NOTES,
)


def tier_fields(tier: str) -> tuple[Field, ...]:
    shared = tier == "shared"
    return (
        Field("free_fraction", "Free fraction", Kind.FRACTION, "Share of usable capacity kept empty",
              0.2 if shared else 0, judgement=shared, bounds=BELOW_WHOLE),
        Field("protection", "Protection", Kind.PROTECTION, "Data + parity, as 8+2, or copies, as 3x"),
        Field("spare_fraction", "Spare fraction", Kind.FRACTION, "Share of raw capacity held for rebuilds", 0,
              bounds=BELOW_WHOLE),
        Field("format_overhead", "Format overhead", Kind.FRACTION, "Share that the filesystem itself takes", 0,
              bounds=BELOW_WHOLE),
        Field("price", "Price", Kind.STORAGE_PRICE, "Price of capacity for a month"),
        Field("purchase_price", "Purchase price", Kind.PURCHASE_PRICE, "One-off price of capacity that is bought"),
        Field("support", "Support", Kind.FRACTION, "Paid each year, as a share of all purchases so far", 0),
        Field("price_decline", "Price decline", Kind.FRACTION, "Yearly fall of the purchase price", 0,
              bounds=BELOW_WHOLE),
        Field("price_basis", "Price basis", Kind.CHOICE, "Which capacity the prices are for", "usable",
              choices=("usable", "raw")),
        NOTES,
    )
# fmt: on
