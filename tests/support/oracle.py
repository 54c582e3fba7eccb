"""The model's equations in plain Python, as a second opinion. It uses none of the product's formulas or defaults.

NaN stands for *not computed*. Sizes are in TB and rates in GB/s, hence the factors of 1,000.
"""

from collections import defaultdict
from fractions import Fraction
from itertools import accumulate
from math import ceil, comb, floor, inf, isnan, nan, sqrt
from operator import attrgetter
from types import SimpleNamespace

TIERS = ("shared", "nearline", "archive")
OPERATIONS = ("open_rate", "stat_rate", "create_rate", "rename_rate", "delete_rate")
STAGES = ("detection", "scheduling", "allocation", "selection", "read")
STAGES += ("deserialization", "redistribution", "loader_preparation", "validation")
WRITES = ("write_average", "write_drain", "write_sync", "write_burst")
SUMMED = ("read_warm", "read_cold", *WRITES, "read_iops", "metadata_rate", "nearline_write", "archive_write")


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


def over(running, figure):
    """The sum of a figure of each job × its instances."""
    return sum(times(count, figure(job)) for job, count in running)


def worst_mix(wanting, figure, room):
    """Fills the room one job after another, those with the most per GPU first. A missing figure always counts."""
    mix = [(job, count) for job, count in wanting if not job.gpus or isnan(figure(job))]
    ranked = [(job, count) for job, count in wanting if job.gpus and not isnan(figure(job))]
    for job, count in sorted(ranked, key=lambda each: -round(figure(each[0]) / each[0].gpus, 9)):
        mix.append((job, min(count, room / job.gpus)))
        room = max(0, room - count * job.gpus)
    return [(job, count) for job, count in mix if count]


def _grown(row, years):
    return row["size"] * (1 + row.get("annual_growth", 0)) ** years + row.get("annual_growth_amount", 0) * years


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
        self.active = [job for job in self.jobs.values() if job.instances]
        site = given["site"]
        self.scheduled = bool(given["overlaps"]) and "enforced_by" in given["schedule"]
        self.gpu_limit = site.get("planned_gpus", site["cluster_gpus"])
        self.planned_nodes = whole(ceil, site["cluster_nodes"] * _growth(site))
        self._shared_nodes()
        self._envelopes()
        self.recovery = {row["name"]: _scenario(row, self) for row in given["recovery"]}
        self._restarts()
        self._requirements()
        self._capacity()
        self._ownership()
        for job in self.jobs.values():
            self._consequences(job)
            self._as_served(job)
        for envelope in self.overlaps.values():
            cost = self.total(envelope.running, attrgetter("served_stall_cost"))
            envelope.served_stall_cost = cost if "write_service" in given["site"] else nan
        self._highest_overlap("served_stall_cost")

    def mix(self, running, figure):
        return running if self.scheduled or isnan(self.gpu_limit) else worst_mix(running, figure, self.gpu_limit)

    def total(self, running, figure):
        return over(self.mix(running, figure), figure)

    def _shared_nodes(self):
        site, placed = self.given["site"], [job for job in self.active if job.gpus and "nodes" in job.given]
        size = max((job.gpus / job.given["nodes"] for job in placed), default=0)
        if "cluster_nodes" in site and "cluster_gpus" in site:
            size = round(site["cluster_gpus"] / site["cluster_nodes"], 9)
        elif "cluster_nodes" in site and all(job.given["nodes"] == 1 for job in placed):
            size = max(size, min(8, ceil(sum(job.gpus * job.instances for job in self.active) / site["cluster_nodes"])))
        small = [job for job in placed if job.given["nodes"] == 1 and job.gpus + 1 <= size]
        wanting = [(job, job.instances) for job in small if job.instances]
        reads, writes = (over(worst_mix(wanting, attrgetter(f), size), attrgetter(f)) for f in ("cold", "write_burst"))
        for job in small:
            job.nodes_taken = job.gpus / size
            job.node_read, job.node_write = times(job.cold != 0, reads), times(job.write_burst != 0, writes)

    def _burst(self, envelope):
        site, running = self.given["site"], envelope.running
        if not {"replay_burst_share", "replay_average_multiple"} & set(site):
            return self.total([(job, job.at_once(count)) for job, count in running], attrgetter("write_burst"))
        together = self.total(running, lambda job: job.write_burst - job.steady)
        long_run = self.total(running, lambda job: job.write_average - job.steady)
        largest = highest(job.write_burst - job.steady for job, _ in running)
        replayed = highest([largest, site["replay_burst_share"] * together, site["replay_average_multiple"] * long_run])
        burst = self.total(running, attrgetter("steady")) - highest([-together, -replayed])
        envelope.write_drain = -highest([-envelope.write_drain, -burst])
        return burst

    def _envelopes(self):
        listed = {row["name"]: row["jobs"] for row in self.given["overlaps"]}
        if not (listed and "enforced_by" in self.given["schedule"]):
            listed = {"All jobs": ()}
        named = {name for names in listed.values() for name in names}
        gives_metadata = any(name in job.given for job in self.active for name in OPERATIONS)
        self.overlaps = {}
        for overlap, names in listed.items():
            counts = getattr(names, "counts", {})
            running = [
                (job, count)
                for name, job in self.jobs.items()
                if (name in names or name not in named)
                and (count := min(job.grown(counts.get(name, 1e9)), job.instances))
            ]
            sums = {name: self.total(running, attrgetter(name)) for name in SUMMED}
            self.overlaps[overlap] = envelope = SimpleNamespace(**sums, running=running, jobs=[j for j, _ in running])
            envelope.write_burst = self._burst(envelope)
            envelope.gpu_nodes = over(running, lambda job: job.nodes_taken if job.gpus else 0)
            envelope.metadata_rate = envelope.metadata_rate if gives_metadata else nan
            envelope.backlog_peak = self.total(running, attrgetter("generation_size"))
        for name in (*SUMMED, "backlog_peak"):
            self._highest_overlap(name)
        self.served = self.given["site"].get("write_service", self.site.write_drain)
        for envelope in self.overlaps.values():
            rate = self.served - self.total(envelope.running, attrgetter("steady"))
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
        for envelope in self.overlaps.values():
            here = [each for each in scenarios if any(job in envelope.jobs for job in each.jobs)]
            envelope.restore = highest(each.restore_demand for each in here if each.source == "shared")
            envelope.read_burst = envelope.read_cold + envelope.restore
        self._highest_overlap("read_burst")
        driving = self.overlaps.get(self.drivers["read_burst"])
        site.restore_demand = highest(each.restore for each in ([driving] if driving else self.overlaps.values()))
        if len(self.overlaps) == 1:  # it is named even where only the restore is not known
            del self.drivers["read_burst"]
        site.recovery_slack = -highest((-each.recovery_slack for each in scenarios), nan)
        tightest = [each for each in scenarios if len(scenarios) == 1 or each.recovery_slack == site.recovery_slack]
        site.recovery_time = tightest[0].recovery_time if tightest else nan
        self.drivers["recovery_time"] = "" if isnan(site.recovery_time) else tightest[0].given["name"]

    def _adjusted(self, figure, calculated, is_stated=True):
        """The figure after any approved adjustment. The calculated one is then kept beside it."""
        given = self.given[figure]
        setattr(self.site, f"{figure}_calculated", calculated if given.keys() & {"value", "uplift"} else nan)
        calculated = calculated if calculated or is_stated else nan
        return given.get("value", calculated * (1 + given.get("uplift", 0)))

    def _requirements(self):
        site, given, figures = self.site, self.given["site"], vars(self.site)
        margin = given.get("service_margin", 0)
        for way, demand in (("read", site.read_burst), ("write", site.write_burst), ("metadata", site.metadata_rate)):
            is_stated = way == "metadata" or any(way in job.states for job in self.jobs.values())
            figures[f"{way}_required"] = self._adjusted(f"{way}_required", demand * (1 + margin), is_stated)
        efficiency, link_margin = given.get("network_efficiency", 0.7), max(given.get("network_margin", 0.25), margin)
        self.line_factor = 8 / efficiency * (1 + link_margin)
        for flow in ("read_warm", "read_cold", "read_burst", *WRITES):
            rate, required = figures[flow], flow.replace("burst", "required")
            if flow.endswith("_burst") and self.given[required]:  # the network carries what was approved
                rate = figures[required] / (1 + margin)
            figures[f"network_{flow}_payload"] = rate * 8
            figures[f"network_{flow}_nominal"] = rate * 8 / efficiency
            figures[f"network_{flow}_required"] = rate * self.line_factor
        self.busier = highest([site.network_read_burst_required, site.network_write_burst_required])
        site.uplinks_required = whole(ceil, self.busier / given["uplink_speed"])
        for name, rate in {
            "standard_read": 40,
            "standard_write": 20,
            "enhanced_read": 125,
            "enhanced_write": 62,
        }.items():
            figures[f"reference_{name}"] = rate * self.planned_nodes / 32

    def _capacity(self):
        site, figures, years = self.site, vars(self.site), self.given["site"].get("planning_years", 0)
        self.data, stored = {}, defaultdict(float)
        for row in self.given["data"]:
            size = _grown(row, years)
            self.data[row["name"]] = SimpleNamespace(planned_size=size)
            stored[row.get("tier", "shared")] += size
        for name in (
            *(f"{tier}_checkpoints" for tier in TIERS),
            "shared_inflight",
            "shared_landing",
            "replication_cost",
        ):
            figures[name] = sum(getattr(job, name) * job.instances for job in self.active)
        site.shared_checkpoints += sum(job.finished for job in self.active)
        is_stored = self.given["data"] or any(job.saves for job in self.jobs.values())
        site.monthly_cost = site.replication_cost
        for tier in TIERS:
            given, shared = self.given[tier], tier == "shared"
            live = stored[tier] + figures[f"{tier}_checkpoints"] + (site.shared_inflight if shared else 0)
            usable = live / (1 - given.get("free_fraction", 0.2 if shared else 0))
            usable = highest([usable, live + site.shared_landing]) if shared else usable
            usable = self._adjusted(f"{tier}_usable", usable, is_stored or not shared)
            kept = (1 - given.get("spare_fraction", 0)) * (1 - given.get("format_overhead", 0))
            raw = times(usable, _protection(given.get("protection")) / kept)
            cost = times(raw if given.get("price_basis") == "raw" else usable, given["price"])
            parts = {"data": stored[tier], "live": live, "usable": usable, "raw": raw, "cost": cost}
            figures |= {f"{tier}_{name}": value for name, value in parts.items()}
            site.monthly_cost += cost

    def _priced_capacity(self, tier, year):
        given, figures = self.given[tier], vars(self.site)
        data = sum(_grown(row, year) for row in self.given["data"] if row.get("tier", "shared") == tier)
        live = data + figures[f"{tier}_checkpoints"] + (self.site.shared_inflight if tier == "shared" else 0)
        usable = live / (1 - given.get("free_fraction", 0.2 if tier == "shared" else 0))
        usable = highest([usable, live + self.site.shared_landing]) if tier == "shared" else usable
        adjustment, calculated = self.given[f"{tier}_usable"], figures[f"{tier}_usable_calculated"]
        if "value" in adjustment:  # every year is raised as the last one is
            usable = usable * adjustment["value"] / calculated if calculated else adjustment["value"]
        usable *= 1 + adjustment.get("uplift", 0)
        kept = (1 - given.get("spare_fraction", 0)) * (1 - given.get("format_overhead", 0))
        return times(usable, _protection(given.get("protection")) / kept) if given["price_basis"] == "raw" else usable

    def _payments(self, years, upfront):
        """What is paid at the start of each year."""
        site, paid = self.given["site"], [12 * self.site.replication_cost] * years
        for tier in TIERS:
            given, held, spent = self.given[tier], 0, 0
            for year in range(1, years + 1):
                needed = self._priced_capacity(tier, years if upfront else year)
                price = given.get("purchase_price", 0) * (1 - given.get("price_decline", 0)) ** (year - 1)
                purchase, held = (needed - held) * price, needed
                for way in ("read", "write") if (tier, year) == ("shared", 1) else ():
                    purchase += times(site.get(f"{way}_price", 0), getattr(self.site, f"{way}_required"))
                spent += purchase
                monthly = given.get("price", 0 if "purchase_price" in given else nan)
                paid[year - 1] += purchase + spent * given.get("support", 0) + 12 * times(needed, monthly)
        return paid

    def _ownership(self):
        site, years = self.given["site"], self.given["site"].get("planning_years", 0)
        priced = any(name in site for name in ("read_price", "write_price", "discount_rate", "budget"))
        terms = ("price", "purchase_price", "support", "price_decline")
        priced |= any(name in self.given[tier] for tier in TIERS for name in terms)
        priced |= any(row["annual_growth_amount"] > 0 for row in self.given["data"])
        known = years >= 1 and not years % 1 and priced and not isnan(self.site.shared_usable)
        for plan in ("upfront", "phased"):
            paid = self._payments(int(years), plan == "upfront") if known else [nan]
            discounted = (each / (1 + site.get("discount_rate", 0)) ** before for before, each in enumerate(paid))
            vars(self.site).update({f"cash_{plan}": sum(paid), f"cost_{plan}": sum(discounted)})
        delivery, figures = site.get("delivery", "upfront"), vars(self.site)
        self.site.total_cash, self.site.total_cost = figures[f"cash_{delivery}"], figures[f"cost_{delivery}"]
        self.site.budget_headroom = site["budget"] - self.site.total_cash

    def _consequences(self, job):
        """What a job's figures take from the site's."""
        service, job.foreground_delay, job.goodput = self.given["site"]["write_service"], 0, nan
        if job.drains:
            drained = job.foreground_pause + job.window * self.site.write_drain / service
            job.foreground_delay = highest([0, drained - job.durable])
        job.outstanding = 1 if isnan(service) else 1 + whole(ceil, job.foreground_delay / job.durable)
        if job.saves:
            own = [each for each in self.recovery.values() if job in each.jobs]
            outage, shares = (
                highest((each.recovery_time for each in own), nan),
                sum(each.given["share"] for each in own),
            )
            if shares > 0:
                outage = sum(each.given["share"] * each.recovery_time for each in own) / shares
            job.goodput = highest([0, 1 - job.stall_fraction - (job.lost_work_mean + outage) / job.mtbi])

    def _as_served(self, job):
        site, row = self.given["site"], job.given
        service = site["write_service"]
        if isnan(service) or not job.saves:
            job.served_pause = job.served_stall_cost = service * 0
            return
        if job.drains:
            job.served_pause = job.foreground_pause + job.foreground_delay
            share = job.stall_fraction + job.foreground_delay / job.durable
        else:
            own = [each for each in self.overlaps.values() if job in each.jobs or "All jobs" in self.overlaps]
            overhead = row.get("pause_overhead", 0)
            writing = (row["checkpoint_pause"] - overhead) * highest(each.write_burst for each in own) / service
            mean = writing
            if row.get("save_timing") == "independent":
                left = service - (self.site.write_average - job.generation_size * 1000 / job.durable)
                by_size = service * job.generation_size / highest([job.generation_size, self.site.backlog_peak, 1e-99])
                mean = times(job.generation_size, 1000 / highest([left, by_size, 1e-99]))
            limits = [site["client_rate"], site["client_link"] * site.get("network_efficiency", 0.7) / 8]
            floors = [job.node_shard * 1000 / limit for limit in limits if not isnan(limit) and "nodes" in row]
            job.served_pause = overhead + highest([writing, *floors])
            share = (overhead + highest([mean, *floors])) / job.interval
        job.served_stall_cost = -highest([-1, -share]) * row["gpus"] * site["gpu_hour_price"] * 24


def _concurrent(instances, duty, risk):
    """1 + the binomial quantile of the other instances, in exact fractions."""
    if isnan(duty) or duty >= 1:
        return duty if isnan(duty) else instances
    others, duty = int(instances) - 1, Fraction(f"{duty:.12g}")
    chances = (comb(others, n) * duty**n * (1 - duty) ** (others - n) for n in range(others + 1))
    return 1 + sum(at_most < 1 - Fraction(f"{risk:.12g}") for at_most in accumulate(chances))


def _protection(scheme):
    if scheme is None:
        return nan
    data, _, parity = scheme.partition("+")
    return (int(data) + int(parity)) / int(data) if parity else int(scheme.removesuffix("x"))


def _growth(site):
    return site["planned_gpus"] / site["cluster_gpus"] if "planned_gpus" in site else 1


def _job(row, site):
    job = SimpleNamespace(given=row, gpus=row.get("gpus", 0), interval=row["checkpoint_interval"], states=set())
    job.runs = row["runs_per_year"] * (_growth(site) if job.gpus else 1)
    job.grown = lambda count: whole(ceil, count * _growth(site)) if job.gpus else count
    job.instances, job.nodes_taken = job.grown(row.get("instances", 1)), row["nodes"]
    signs = {"checkpoint_size", "gpu_checkpoint_size", "parameters", "trainable_parameters", "checkpoint_interval"}
    job.saves = bool(signs & set(row))
    job.states |= {"write"} if job.saves or "write_rate" in row else set()
    writing_nodes = -highest([-row["nodes"], -max(1, row.get("writers", inf))])
    job.mode, job.imbalance = row.get("checkpoint_mode", "sync"), row.get("shard_imbalance", 1)
    job.durable, job.steady = row.get("durable_interval", job.interval), row.get("write_rate", 0)
    job.drains = job.saves and job.mode != "sync"
    job.staging = row.get("staging", {"sync": "shared", "async": "host-memory", "tiered": "local-nvme"}[job.mode])
    job.local_retained = row.get("local_retained", int(job.staging == "local-nvme"))
    job.weights = row.get("weights_size", row["parameters"] * 2 / 1e12)
    estimate = row.get("trainable_parameters", row["parameters"]) * row.get("bytes_per_parameter", 16) / 1e12
    estimate = row["gpu_checkpoint_size"] * row["gpus"] if "gpu_checkpoint_size" in row else estimate
    job.generation_size = row.get("checkpoint_size", estimate) if job.saves else 0
    job.node_share = -highest([-1, -job.imbalance / writing_nodes])
    job.node_shard = job.generation_size * job.node_share if job.saves else 0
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
    left = job.durable
    if job.drains:
        left = job.durable / 2 if isnan(pause) else min(job.durable / 2, job.durable - pause)
    job.window = row.get("drain_window", left if left > 0 else nan)
    job.write_average = steady + times(gigabytes, 1 / job.durable)
    job.write_drain = job.write_sync = steady + times(gigabytes, 1 / job.window)
    if "checkpoint_pause" in row:
        job.write_sync = steady + gigabytes / (row["checkpoint_pause"] - row.get("pause_overhead", 0))
    job.write_burst = job.write_drain if job.drains else job.write_sync
    job.concurrent_saves = job.instances
    if job.saves and job.instances > 1 and row.get("save_timing") == "independent":
        writing = job.window if job.drains else row["checkpoint_pause"] - row.get("pause_overhead", 0)
        job.concurrent_saves = _concurrent(job.instances, writing / job.durable, site.get("coincidence_risk", 0.001))
    job.node_write = times(job.write_burst, job.node_share)

    def at_once(count):
        """Instances that write as much as these do in the burst."""
        saving = -highest([-count, -job.concurrent_saves])
        return count if saving == count or not job.write_burst else saving + (count - saving) * steady / job.write_burst

    job.at_once = at_once


def _advice(job, row, site):
    pause = job.foreground_pause if job.saves else nan
    job.mtbi = row.get("mtbi", site["gpu_mtbi"] / (row["gpus"] or nan))
    job.stall_fraction = times(job.saves, pause / job.interval)
    job.stall_cost = times(job.saves, job.stall_fraction * row["gpus"] * site["gpu_hour_price"] * 24)
    x = pause / (2 * job.mtbi)
    job.young_interval = sqrt(2 * pause * job.mtbi)
    job.daly_interval = job.mtbi if x >= 1 else job.young_interval * (1 + sqrt(x) / 3 + x / 9) - pause
    commit = pause + job.window if job.drains else pause
    job.lost_work_mean, job.lost_work_worst = job.durable / 2 + commit, job.durable + commit


def _retention(job, row, site):
    size = job.generation_size

    def younger(age):
        return whole(floor, min(age, row.get("run_length", inf)) / job.durable) if job.saves else 0

    job.daily_growth = times(size, 86400 / job.durable)
    job.unpruned_size = times(job.saves, size * whole(floor, row["run_length"] / job.durable))
    hot = max(row["retained"], younger(row.get("shared_until", 0))) if job.saves else 0
    near = max(0, younger(row.get("nearline_until", 0)) - hot)
    cold = max(0, younger(row.get("archive_until", 0)) - hot - near)
    job.generations = {"shared": hot + row.get("best", 0), "nearline": near, "archive": cold}
    job.generations[row.get("milestone_tier", "archive")] += row.get("milestones", 0)
    for tier, count in job.generations.items():
        exports = row.get("exports", 0) if row.get("export_tier", "archive") == tier else 0
        setattr(job, f"{tier}_checkpoints", times(count, size) + times(exports, job.weights))
    job.finished = times(job.saves * row.get("final_kept_for", 0) / 86400 / 365, job.runs * size)
    flow = size * 1000 / job.durable
    job.nearline_write, job.archive_write = times(near > 0, flow), times(cold > 0, flow)
    job.read_tiering = times(near + cold > 0, flow)
    apart = row.get("retained_includes_inflight", "no") == "no"
    job.shared_inflight = times(apart and job.staging == "shared", size)
    job.shared_landing = times(apart and job.staging != "shared", size)
    replicas, copy = row.get("replicas_per_day", 0), job.weights if row.get("replicate") == "weights" else size
    job.replica_cost = times(replicas > 0, copy * site["egress_price"] if job.saves or copy else 0)
    job.replication_cost = job.replica_cost * replicas * 30


def _reads(job, row):
    warm = cold = 0
    of_bytes = {"read_bytes", "read_window", "samples_per_second", "hit_rate", "cold_hit_rate"} & set(row)
    job.states |= {"read"} if of_bytes or {"read_rate", "cold_read_rate", "gpu_read_rate"} & set(row) else set()
    if {"read_rate", "cold_read_rate"} & set(row) or ("gpu_read_rate" in row and not of_bytes):
        warm = row.get("read_rate", row["gpu_read_rate"] * row["gpus"])
        cold = row.get("cold_read_rate", warm)
    elif of_bytes:
        asked = row["read_bytes"] * 1000 / row.get("expansion", 1) / row["read_window"]
        if "samples_per_second" in row:
            asked = row["samples_per_second"] * row["sample_size"] * 1000
        warm, cold = asked * (1 - row.get("hit_rate", 0)), asked * (1 - row.get("cold_hit_rate", 0))
    remote, job.cold = row.get("read_from") == "remote", cold
    job.read_warm, job.read_cold = (times(not remote, rate) + job.read_tiering for rate in (warm, cold))
    job.read_remote, job.node_read = times(remote, cold), times(cold, 1 / row["nodes"])
    single = "sample_size" in row and "shard_size" not in row and not remote
    job.read_iops = times(single, cold / (row["sample_size"] * 1000))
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


def _scenario(row, oracle):
    jobs = [job for job in oracle.active if job.saves and job.given["name"] in row.get("jobs", oracle.jobs)]
    each = SimpleNamespace(given=row, jobs=jobs, one_node=row.get("scope") == "node")
    each.source = row.get("restore_from", "shared")

    def restored(job):
        adapters = job.given["trainable_parameters"] < job.given["parameters"]
        share = job.imbalance / job.given["nodes"] if each.one_node else 1
        return (job.generation_size + times(adapters, job.weights)) * share

    overlaps = [
        (oracle.mix([(job, count) for job, count in envelope.running if job in jobs], restored), envelope.read_warm)
        for envelope in oracle.overlaps.values()
    ]
    needed = highest(map(restored, jobs) if each.one_node else (over(here, restored) for here, _ in overlaps))
    setting = [(here, warm) for here, warm in overlaps if here and not over(here, restored) < needed - 5e-10]
    each.restore_size = needed * row.get("read_amplification", 1)
    each.restore_read_time = times(each.restore_size, 1000 / row["restore_rate"])
    for stage, (start, end) in timeline(row, each.restore_read_time).items():
        vars(each).update({f"{stage}_start": start, f"{stage}_end": end})
    rto, each.recovery_time = row["rto"], _last_end(row, each.restore_read_time)
    each.recovery_slack = round(rto - each.recovery_time, 9)
    budget = 2 * rto - _last_end(row, rto)
    reachable = round(budget, 9) > 0 and round(_last_end(row, 0) - rto, 9) <= 0
    each.restore_rate_required = times(each.restore_size, 1000 / budget if reachable else nan)
    each.restore_demand = each.restore_rate_required
    if "restore_rate" in row:
        each.restore_demand = highest([row["restore_rate"], each.restore_rate_required if reachable else 0])
    nodes = (highest([1, over(here, attrgetter("nodes_taken"))]) for here, _ in setting)
    by_node = highest(each.restore_demand / count for count in nodes)
    unknown_overlap = isnan(needed) and "All jobs" not in oracle.overlaps
    each.node_restore = each.restore_demand if each.one_node else nan if unknown_overlap else by_node
    service = oracle.given["site"]["read_service"]
    left = service - (oracle.site.read_warm if each.one_node else highest(warm for _, warm in setting))
    served = times(each.restore_size, 1000 / left if round(left, 9) > 0 else nan)
    each.served_recovery_time = _last_end(row, served) if each.source == "shared" and not isnan(service) else nan
    return each
