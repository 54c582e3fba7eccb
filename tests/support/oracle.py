"""The model's equations in plain Python, as a second opinion. It uses none of the product's formulas or defaults.

NaN stands for *not computed*. Sizes are in TB and rates in GB/s, hence the factors of 1,000.
"""

from collections import defaultdict
from math import ceil, floor, inf, isnan, nan, sqrt
from types import SimpleNamespace

TIERS = ("shared", "nearline", "archive")
OPERATIONS = ("open_rate", "stat_rate", "create_rate", "rename_rate", "delete_rate")
STAGES = ("detection", "scheduling", "allocation", "selection", "read")
STAGES += ("deserialization", "redistribution", "loader_preparation", "validation")
WRITES = ("write_average", "write_drain", "write_sync", "write_burst")
SUMMED = ("read_warm", "read_cold", *WRITES, "metadata_rate", "nearline_write", "archive_write")


class Given(dict):
    """A row's stated values. One that is absent is NaN."""

    def __missing__(self, name):
        return nan


def highest(values, default=0):
    values = list(values)
    return nan if any(map(isnan, values)) else max(values, default=default)


def times(count, value):
    """None of something is nothing, even if its size is unknown."""
    return count and count * value


def whole(rounding, value):
    return value if isnan(value) else rounding(round(value, 9))


def stated_values(inventory):
    def plain(row):
        return Given({name: stated.value for name, stated in row.items()})

    singles = {section: plain(row) for section, row in inventory.singles.items()}
    return singles | {table: list(map(plain, rows)) for table, rows in inventory.tables.items()}


class Oracle:
    """`site` holds the site's figures, and `jobs`, `data`, `overlaps` and `recovery` those of each row, by name."""

    def __init__(self, given):
        self.given, self.site, self.drivers = given, SimpleNamespace(), {}
        self.jobs = {row["name"]: _job(row, given["site"]) for row in given["jobs"]}
        self.recovery = {row["name"]: _scenario(row, self.jobs) for row in given["recovery"]}
        self._envelopes()
        self._restarts()
        self._requirements()
        self._capacity()
        for job in self.jobs.values():
            self._consequences(job)

    def _envelopes(self):
        listed = {row["name"]: row["jobs"] for row in self.given["overlaps"]}
        if not (listed and "enforced_by" in self.given["schedule"]):
            listed = {"All jobs": ()}
        named = {name for names in listed.values() for name in names}
        gives_metadata = any(name in row for row in self.given["jobs"] for name in OPERATIONS)
        self.overlaps = {}
        for overlap, names in listed.items():
            jobs = [job for name, job in self.jobs.items() if name in names or name not in named]
            sums = {name: sum(getattr(job, name) * job.instances for job in jobs) for name in SUMMED}
            self.overlaps[overlap] = envelope = SimpleNamespace(**sums, jobs=jobs)
            envelope.metadata_rate = envelope.metadata_rate if gives_metadata else nan
            envelope.backlog_peak = sum(job.generation_size * job.instances for job in jobs)
        for name in (*SUMMED, "backlog_peak"):
            self._highest_overlap(name)
        self.served = self.given["site"].get("write_service", self.site.write_drain)
        for envelope in self.overlaps.values():
            rate = self.served - sum(job.given.get("write_rate", 0) * job.instances for job in envelope.jobs)
            envelope.checkpoint_service = rate
            envelope.backlog_drain_time = times(envelope.backlog_peak, 1000 / rate if round(rate, 9) > 0 else nan)
        self._highest_overlap("backlog_drain_time")

    def _highest_overlap(self, name):
        values = {overlap: getattr(envelope, name) for overlap, envelope in self.overlaps.items()}
        top = highest(values.values())
        setattr(self.site, name, top)
        self.drivers[name] = next((overlap for overlap, value in values.items() if top - value < 5e-10), "")

    def _restarts(self):
        site, scenarios = self.site, list(self.recovery.values())
        site.restore_demand = highest(each.restore_demand for each in scenarios if each.source == "shared")
        site.recovery_slack = -highest((-each.recovery_slack for each in scenarios), nan)
        tightest = [each for each in scenarios if len(scenarios) == 1 or each.recovery_slack == site.recovery_slack]
        site.recovery_time = tightest[0].recovery_time if tightest else nan
        self.drivers["recovery_time"] = "" if isnan(site.recovery_time) else tightest[0].given["name"]

    def _requirements(self):
        site, given, figures = self.site, self.given["site"], vars(self.site)
        margin = given.get("service_margin", 0)
        site.read_burst = site.read_cold + site.restore_demand
        site.read_required, site.write_required = site.read_burst * (1 + margin), site.write_burst * (1 + margin)
        site.metadata_required = site.metadata_rate * (1 + margin)
        efficiency, link_margin = given.get("network_efficiency", 0.7), max(given.get("network_margin", 0.25), margin)
        self.line_factor = 8 / efficiency * (1 + link_margin)
        for flow in ("read_warm", "read_cold", "read_burst", *WRITES):
            figures[f"network_{flow}_payload"] = figures[flow] * 8
            figures[f"network_{flow}_nominal"] = figures[flow] * 8 / efficiency
            figures[f"network_{flow}_required"] = figures[flow] * self.line_factor
        self.busier = highest([site.network_read_burst_required, site.network_write_burst_required])
        site.uplinks_required = whole(ceil, self.busier / given["uplink_speed"])
        for name, rate in {
            "standard_read": 40,
            "standard_write": 20,
            "enhanced_read": 125,
            "enhanced_write": 62,
        }.items():
            figures[f"reference_{name}"] = rate * given["cluster_nodes"] / 32

    def _capacity(self):
        site, figures, years = self.site, vars(self.site), self.given["site"].get("planning_years", 0)
        self.data, stored = {}, defaultdict(float)
        for row in self.given["data"]:
            size = row["size"] * (1 + row.get("annual_growth", 0)) ** years
            self.data[row["name"]] = SimpleNamespace(planned_size=size)
            stored[row.get("tier", "shared")] += size
        for name in (
            *(f"{tier}_checkpoints" for tier in TIERS),
            "shared_inflight",
            "shared_landing",
            "replication_cost",
        ):
            figures[name] = sum(getattr(job, name) * job.instances for job in self.jobs.values())
        site.monthly_cost = site.replication_cost
        for tier in TIERS:
            given, shared = self.given[tier], tier == "shared"
            live = stored[tier] + figures[f"{tier}_checkpoints"] + (site.shared_inflight if shared else 0)
            usable = live / (1 - given.get("free_fraction", 0.2 if shared else 0))
            usable = highest([usable, live + site.shared_landing]) if shared else usable
            kept = (1 - given.get("spare_fraction", 0)) * (1 - given.get("format_overhead", 0))
            raw = times(usable, _protection(given.get("protection")) / kept)
            cost = times(raw if given.get("price_basis") == "raw" else usable, given["price"])
            parts = {"data": stored[tier], "live": live, "usable": usable, "raw": raw, "cost": cost}
            figures |= {f"{tier}_{name}": value for name, value in parts.items()}
            site.monthly_cost += cost

    def _consequences(self, job):
        """What a job's figures take from the site's."""
        service, job.foreground_delay, job.goodput = self.given["site"]["write_service"], 0, nan
        if job.drains:
            drained = job.foreground_pause + job.window * self.site.write_drain / service
            job.foreground_delay = highest([0, drained - job.interval])
        job.outstanding = 1 if isnan(service) else 1 + whole(ceil, job.foreground_delay / job.interval)
        if job.saves:
            outage = highest((each.recovery_time for each in self.recovery.values() if job in each.jobs), nan)
            job.goodput = highest([0, 1 - job.stall_fraction - (job.lost_work_mean + outage) / job.mtbi])


def _protection(scheme):
    if scheme is None:
        return nan
    data, _, parity = scheme.partition("+")
    return (int(data) + int(parity)) / int(data) if parity else int(scheme.removesuffix("x"))


def _job(row, site):
    job = SimpleNamespace(given=row, instances=row.get("instances", 1), interval=row["checkpoint_interval"])
    job.saves = bool({"checkpoint_size", "parameters", "trainable_parameters", "checkpoint_interval"} & set(row))
    job.mode, job.imbalance = row.get("checkpoint_mode", "sync"), row.get("shard_imbalance", 1)
    job.drains = job.saves and job.mode != "sync"
    job.staging = row.get("staging", {"sync": "shared", "async": "host-memory", "tiered": "local-nvme"}[job.mode])
    job.local_retained = row.get("local_retained", int(job.staging == "local-nvme"))
    job.weights = row.get("weights_size", row["parameters"] * 2 / 1e12)
    estimate = row.get("trainable_parameters", row["parameters"]) * row.get("bytes_per_parameter", 16) / 1e12
    job.generation_size = row.get("checkpoint_size", estimate) if job.saves else 0
    job.node_shard = times(job.generation_size, job.imbalance / row["nodes"])
    _writes(job, row, site)
    _advice(job, row, site)
    _retention(job, row, site)
    _reads(job, row)
    return job


def _writes(job, row, site):
    steady, gigabytes = row.get("write_rate", 0), job.generation_size * 1000
    to_nvme = job.node_shard * 1000 / site["node_nvme_write_rate"] if job.mode == "tiered" else nan
    pause = row.get("snapshot_pause", to_nvme) if job.drains else row["checkpoint_pause"]
    job.foreground_pause = times(job.saves, pause)
    left = job.interval - pause if job.drains and not isnan(pause) else job.interval
    job.window = row.get("drain_window", left if left > 0 else nan)
    job.write_average = steady + times(gigabytes, 1 / job.interval)
    job.write_drain = job.write_sync = steady + times(gigabytes, 1 / job.window)
    if "checkpoint_pause" in row:
        job.write_sync = steady + gigabytes / (row["checkpoint_pause"] - row.get("pause_overhead", 0))
    job.write_burst = job.write_drain if job.drains else job.write_sync
    job.node_write = times(job.write_burst, job.imbalance / row["nodes"])


def _advice(job, row, site):
    pause = job.foreground_pause if job.saves else nan
    job.mtbi = row.get("mtbi", site["gpu_mtbi"] / (row["gpus"] or nan))
    job.stall_fraction = times(job.saves, pause / job.interval)
    job.stall_cost = times(job.saves, job.stall_fraction * row["gpus"] * site["gpu_hour_price"] * 24)
    x = pause / (2 * job.mtbi)
    job.young_interval = sqrt(2 * pause * job.mtbi)
    job.daly_interval = job.mtbi if x >= 1 else job.young_interval * (1 + sqrt(x) / 3 + x / 9) - pause
    commit = pause + job.window if job.drains else pause
    job.lost_work_mean, job.lost_work_worst = job.interval / 2 + commit, job.interval + commit


def _retention(job, row, site):
    size = job.generation_size

    def younger(age):
        return whole(floor, min(age, row.get("run_length", inf)) / job.interval) if job.saves else 0

    job.daily_growth = times(size, 86400 / job.interval)
    job.unpruned_size = times(size, whole(floor, row["run_length"] / job.interval))
    hot = max(row["retained"], younger(row.get("shared_until", 0))) if job.saves else 0
    near = max(0, younger(row.get("nearline_until", 0)) - hot)
    cold = max(0, younger(row.get("archive_until", 0)) - hot - near)
    job.generations = {"shared": hot + row.get("best", 0), "nearline": near, "archive": cold}
    job.generations[row.get("milestone_tier", "archive")] += row.get("milestones", 0)
    for tier, count in job.generations.items():
        exports = row.get("exports", 0) if row.get("export_tier", "archive") == tier else 0
        setattr(job, f"{tier}_checkpoints", times(count, size) + times(exports, job.weights))
    flow = size * 1000 / job.interval
    job.nearline_write, job.archive_write = times(near > 0, flow), times(cold > 0, flow)
    job.read_tiering = times(near + cold > 0, flow)
    apart = row.get("retained_includes_inflight", "no") == "no"
    job.shared_inflight = times(apart and job.staging == "shared", size)
    job.shared_landing = times(apart and job.staging != "shared", size)
    replicas, copy = row.get("replicas_per_day", 0), job.weights if row.get("replicate") == "weights" else size
    job.replica_cost = times(replicas > 0, times(copy, site["egress_price"]))
    job.replication_cost = job.replica_cost * replicas * 30


def _reads(job, row):
    warm = cold = 0
    if {"read_rate", "cold_read_rate"} & set(row):
        warm, cold = row["read_rate"], row.get("cold_read_rate", row["read_rate"])
    elif {"read_bytes", "read_window", "hit_rate", "cold_hit_rate"} & set(row):
        asked = row["read_bytes"] * 1000 / row.get("expansion", 1) / row["read_window"]
        warm, cold = asked * (1 - row.get("hit_rate", 0)), asked * (1 - row.get("cold_hit_rate", 0))
    remote = row.get("read_from") == "remote"
    job.read_warm, job.read_cold = (times(not remote, rate) + job.read_tiering for rate in (warm, cold))
    job.read_remote, job.node_read = times(remote, cold), times(cold, 1 / row["nodes"])
    job.metadata_rate = sum(row.get(name, 0) for name in OPERATIONS)


def timeline(row, read_time):
    """Each stage's start and end."""
    spans = {}
    for stage in STAGES:
        after = row.get(f"{stage}_after")
        start = spans[after][1] if after else highest(end for _, end in spans.values())
        spans[stage] = start, start + (read_time if stage == "read" else row.get(stage, 0))
    return spans


def _last_end(row, read_time):
    return highest(end for _, end in timeline(row, read_time).values())


def _scenario(row, all_jobs):
    jobs = [job for name, job in all_jobs.items() if job.saves and name in row.get("jobs", all_jobs)]
    each = SimpleNamespace(given=row, jobs=jobs, one_node=row.get("scope") == "node")
    each.source = row.get("restore_from", "shared")

    def restored(job):
        adapters = job.given["trainable_parameters"] < job.given["parameters"]
        share = job.imbalance / job.given["nodes"] if each.one_node else job.instances
        return (job.generation_size + times(adapters, job.weights)) * share

    each.restore_size = (highest if each.one_node else sum)(map(restored, jobs)) * row.get("read_amplification", 1)
    each.restore_read_time = times(each.restore_size, 1000 / row["restore_rate"])
    for stage, (start, end) in timeline(row, each.restore_read_time).items():
        vars(each).update({f"{stage}_start": start, f"{stage}_end": end})
    rto, each.recovery_time = row["rto"], _last_end(row, each.restore_read_time)
    each.recovery_slack = round(rto - each.recovery_time, 9)
    budget = 2 * rto - _last_end(row, rto)
    reachable = round(budget, 9) > 0 and round(_last_end(row, 0) - rto, 9) <= 0
    each.restore_rate_required = times(each.restore_size, 1000 / budget if reachable else nan)
    known = [rate for rate in (row["restore_rate"], each.restore_rate_required) if not isnan(rate)]
    each.restore_demand = max(known, default=nan)
    nodes = 1 if each.one_node else sum(job.given["nodes"] * job.instances for job in jobs)
    each.node_restore = nodes and each.restore_demand / nodes
    return each
