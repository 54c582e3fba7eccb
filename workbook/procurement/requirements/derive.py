"""Which requirements an inventory gives rise to. Every threshold is a figure or an input of its evaluation."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...calculation.evaluation import Evaluation, Reading
from ...formats.kinds import Kind
from ...formats.numbers import EVERY_DIGIT, amount, listed, number, scaled
from ...inventory.records import STATUSES, is_unknown
from ...model.fields import OPERATIONS, TIERS
from .capacity import expansions, on_delivery
from .load import Load, in_tender_order, load_of, mixed_load
from .mixed import Together, loads_that_meet
from .request_sizes import request_shares
from .requirement import Gap, Requirement, safe_round
from .topics import MIXED_PARTS, TIER_OF, Direction, Topic

Found = Iterator[Requirement | Gap]
Running = Mapping[str, float]  # each job's instances

RESTORE_SOURCES = {"peer": "a peer node", "local-nvme": "local NVMe", **{tier: f"the {tier} tier" for tier in TIERS}}
# Many sound plans leave these fields out. Bids can pass without the requirement, unless a field is stated as unknown.
_OPTIONAL = {
    Topic.METADATA: [f"{operation}_rate" for operation in OPERATIONS],
    Topic.CLIENT_READ: ["nodes"],
    Topic.CLIENT_WRITE: ["nodes", "writers", "shard_imbalance"],
    Topic.UPLINKS: ["uplink_speed"],
}


def requirements(evaluation: Evaluation) -> list[Requirement]:
    """The requirements that have a threshold, in the order of their ids."""
    return requirements_and_gaps(evaluation)[0]


def requirements_and_gaps(evaluation: Evaluation) -> tuple[list[Requirement], list[Gap]]:
    """The requirements with a threshold, and those that apply but have none. What does not apply is in neither."""
    found = sorted(_Deriver(evaluation).everything(), key=lambda each: each.id)
    return [each for each in found if isinstance(each, Requirement)], [each for each in found if isinstance(each, Gap)]


class _Deriver:
    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation, self.site = evaluation, evaluation.site
        self.jobs, self.scenarios = in_tender_order(evaluation, evaluation.jobs), sorted(evaluation.names("recovery"))
        stated = evaluation.inventory.values()
        self.unknown = {address.name for address, (value, _) in stated if is_unknown(value, address.field)}

    def everything(self) -> Found:
        yield from self._throughput()
        yield from self._one_client()
        yield from self._tiers()
        for scenario in self.scenarios:
            yield from self._of_scenario(scenario)
        for job in self.jobs:
            yield from self._of_job(job)

    def _job(self, job: str, name: str) -> Reading:
        return self.evaluation.row("jobs", job, name)

    def _scenario(self, scenario: str, name: str) -> Reading:
        return self.evaluation.row("recovery", scenario, name)

    def _require(
        self, topic: Topic, figure: Reading, load: Load, *, subject: str = "", scenario: str = "", **others: Any
    ) -> Found:
        """A figure's requirement or gap. A figure of 0 has neither. `others` are further fields of the requirement."""
        if figure.number is None:
            reason = f"needs {figure.quantity.name}" if figure.quantity.field else figure.reason
            yield Gap(topic, subject, reason, figure, self._is_essential(topic) and not others.get("is_buyers"))
        elif figure.number > 0:
            status = self.evaluation.status(figure) or "assumed"
            # Where a restore is all that is read, the overlaps tie at 0 and none of them drives anything.
            overlap = "" if scenario and self.site("read_cold").number == 0 else figure.driver
            yield Requirement(topic, subject, figure, status, load, overlap, scenario, **others)

    def _is_essential(self, topic: Topic) -> bool:
        return topic not in _OPTIONAL or not self.unknown.isdisjoint(_OPTIONAL[topic])

    def _running(self, total: str, figure: str = "") -> Running:
        """Each job's instances in the overlap, or the mix, that drives a site total. `figure` is the job's own."""
        overlap = self.site(total).driver
        return self.evaluation.running(overlap, figure or total) if overlap else {}

    def _adding_to(self, running: Running, figure: str) -> list[str]:
        return [job for job in running if self._job(job, figure).number != 0]

    def _restarting(self, scenario: str) -> Mapping[str, float]:
        """Each job's instances in the overlap that sets a scenario's size. On a tie, the one with the fewest nodes."""
        if self.evaluation.is_limited:
            return self.evaluation.by_job("restores.restore_mix", scenario)
        slot, overlaps = self.evaluation.names("recovery").index(scenario) + 1, self.evaluation.names("overlaps")
        sizes, nodes = (
            [each if isinstance(each, float) else math.inf for each in self.evaluation.calculation.column(id, slot)]
            for id in ("overlap_restores.needed", "overlap_restores.restored_nodes")
        )
        place = min(range(len(overlaps)), key=lambda place: (-round(sizes[place], 9), nodes[place]))
        return self.evaluation.running(overlaps[place])

    def _at_shared(self, jobs: Sequence[str]) -> list[str]:
        return [job for job in jobs if self._job(job, "read_from").value == "shared"]

    def _reading(self, running: Running, figure: str) -> list[str]:
        """The jobs that read data sets, warm or cold; failing those, the ones whose checkpoints are read to age."""
        return self._at_shared(self._adding_to(running, figure)) or self._adding_to(running, "read_tiering")

    def _request_mix(self, running: Running, figure: str, whole: float | None) -> dict[str, Any]:
        """A read requirement's request sizes and their sentence. It has none if no job reads single samples."""
        rates: dict[int, float] = {}
        for job, count in running.items():
            iops, rate, sample = (self._job(job, name).number for name in ("read_iops", figure, "sample_size"))
            if iops and rate and sample:
                size = max(1, round(sample * 1e12))
                rates[size] = rates.get(size, 0) + rate * count
        if not (rates and whole):
            return {"requests": {}, "rider": ""}
        shares = request_shares(rates, whole)
        sizes = [
            f"{_percent(share)} in " + (f"requests of {scaled(size / 1e12, Kind.SIZE)}" if size else "bulk requests")
            for size, share in shares.items()
        ]
        return {"requests": shares, "rider": f"Of the bytes, it shall deliver {listed(sizes)}."}

    def _restored(self, scenario: str, running: Mapping[str, float] | None = None) -> tuple[list[str], str]:
        """The jobs that read in a scenario. If it restores one node, also whose it is: the job with most to read.

        `running` says which jobs run. By default, a full scenario's are those of the overlap that sets its size.
        """
        jobs = in_tender_order(self.evaluation, self.evaluation.members("recovery", scenario)) if scenario else []
        if running is None and jobs and self._scenario(scenario, "scope").value != "node":
            running = self._restarting(scenario)
        jobs = [job for job in jobs if running is None or job in running]
        if not jobs or self._scenario(scenario, "scope").value != "node":
            return jobs, ""
        slot = self.evaluation.names("recovery").index(scenario) + 1
        column = self.evaluation.calculation.column("restores.part", slot)
        parts = {
            job: part if isinstance(part, int | float) else math.inf
            for job, part in zip(self.evaluation.names("jobs"), column, strict=False)
        }
        largest = max(jobs, key=parts.__getitem__)
        return [largest], largest

    def _reads(self, running: Running, scenario: str, whole: float | None) -> dict[str, Any]:
        """The fields of a read burst: these jobs start with cold caches, beside the scenario's restore."""
        restored, one_node = self._restored(scenario, running)
        cold = self._reading(running, "dataset_cold")
        load = load_of(
            self.evaluation, running, reading=cold + restored, one_node_of="" if one_node in cold else one_node
        )
        return {"load": load, "scenario": scenario, **self._request_mix(running, "dataset_cold", whole)}

    def _writes(self, running: Running, figure: str = "write_burst") -> Load:
        return load_of(self.evaluation, running, writing=self._adding_to(running, figure))

    def _operations(self, running: Running) -> dict[str, Any]:
        """The fields of a metadata requirement."""
        jobs, rates = self._adding_to(running, "metadata_rate"), dict.fromkeys(OPERATIONS, 0.0)
        for job in jobs:
            for operation in OPERATIONS:
                rate = self._job(job, f"{operation}_rate").number or 0
                rates[operation] += rate * running[job]
        mix = {operation: rate / sum(rates.values()) for operation, rate in rates.items() if rate}
        detail = listed([f"{_percent(share)} {operation}" for operation, share in mix.items()])
        return {"load": load_of(self.evaluation, running, others=jobs), "mix": mix, "detail": detail}

    def _throughput(self) -> Found:
        site = self.site
        scenario = site("restore_demand").driver if site("restore_demand").number else ""
        reads = self._reads(self._running("read_burst", "read_cold"), scenario, site("read_burst").number)
        writes = self._writes(self._running("write_burst"))
        bursts = [
            *self._require(Topic.READ_BURST, site("read_required"), **reads),
            *self._require(Topic.WRITE_BURST, site("write_required"), writes),
            *self._require(
                Topic.METADATA, site("metadata_required"), **self._operations(self._running("metadata_rate"))
            ),
        ]
        yield from bursts
        yield from self._mixed(bursts)

        running = self._running("read_warm")
        warm = load_of(self.evaluation, running, reading=self._reading(running, "dataset_warm"))
        requests = self._request_mix(running, "dataset_warm", site("read_warm").number)
        yield from self._require(Topic.READ_SUSTAINED, site("read_warm"), warm, **requests)
        steady = self._writes(self._running("write_average"), "write_average")
        yield from self._require(Topic.WRITE_SUSTAINED, site("write_average"), steady)
        yield from self._network(reads["load"], writes, scenario)

    def _network(self, reads: Load, writes: Load, scenario: str) -> Found:
        site = self.site
        yield from self._require(Topic.NETWORK_READ, site("network_read_burst_required"), reads, scenario=scenario)
        yield from self._require(Topic.NETWORK_WRITE, site("network_write_burst_required"), writes)
        busier = site("network_busier").number
        if busier != 0:
            uplinks = site("uplinks_required")
            speed = amount(site("uplink_speed").number or 0, Kind.LINK, digits=EVERY_DIGIT)
            detail = f"uplink of {speed}" if uplinks.number == 1 else f"uplinks of {speed}"
            by_reads = busier == site("network_read_burst_required").number
            yield from self._require(
                Topic.UPLINKS, uplinks, Load(), scenario=scenario if by_reads else "", detail=detail
            )

    def _mixed(self, bursts: Sequence[Requirement | Gap]) -> Found:
        """A mixed load for each set of jobs whose loads meet. They have names only if there are several."""
        wholes = [each for each in bursts if isinstance(each, Requirement)]
        if len(wholes) < 2:
            gaps = [each for each in bursts if isinstance(each, Gap)]
            if len(bursts) > 1:  # it lacks only what its parts lack
                yield Gap(Topic.MIXED, "", f"needs {listed([each.id for each in gaps])}", gaps[0].figure, False)
            return
        found = loads_that_meet(self.evaluation, [each.topic for each in wholes])
        for together in found:
            parts = tuple(self._part(whole, together) for whole in wholes if together.shares[whole.topic])
            status = min((part.status for part in parts), key=STATUSES.index)
            detail = listed([f"{part.limit} of {MIXED_PARTS[part.topic]}" for part in parts])
            subject, load = together.name if found[1:] else "", mixed_load([part.load for part in parts])
            yield Requirement(Topic.MIXED, subject, None, status, load, detail=detail, parts=parts)

    def _part(self, whole: Requirement, together: Together) -> Requirement:
        """A burst, as these jobs make it."""
        assert whole.figure and whole.exact
        share, running = together.shares[whole.topic], together.running
        if share == 1 and together.overlap == whole.figure.driver:
            return whole
        part = replace(whole, figure=whole.figure._replace(value=whole.exact * share), overlap=together.overlap)
        if whole.topic is Topic.WRITE_BURST:
            return replace(part, load=self._writes(running))
        if whole.topic is Topic.METADATA:
            return replace(part, **self._operations(running))
        highest = self.site("read_burst").number
        return replace(part, **self._reads(running, self._restored_in(together.overlap), highest and highest * share))

    def _restored_in(self, overlap: str) -> str:
        """The scenario that asks the most of the shared storage in an overlap; empty if none asks anything."""
        place, demands = self.evaluation.names("overlaps").index(overlap), {}
        for slot, scenario in enumerate(self.evaluation.names("recovery"), 1):
            demand = self.evaluation.calculation.column("overlap_restores.demand", slot)[place]
            if isinstance(demand, float) and demand:
                demands[scenario] = demand
        return max(demands, key=demands.__getitem__, default="")

    def _one_client(self) -> Found:
        reads = [("job", job, self._job(job, "node_read")) for job in self._at_shared(self.jobs)]
        reads += [
            ("scenario", scenario, self._scenario(scenario, "node_restore"))
            for scenario in self.scenarios
            if self._scenario(scenario, "restore_from").value == "shared" and self._restored(scenario)[0]
        ]
        writes = [("job", job, self._job(job, "node_write")) for job in self.jobs]
        for topic, rates in ((Topic.CLIENT_READ, reads), (Topic.CLIENT_WRITE, writes)):
            if unknown := sorted((each for each in rates if each[2].number is None), key=lambda each: each[:2]):
                what, name, rate = unknown[0]
                others = ", and others lack inputs too" if unknown[1:] else ""
                yield Gap(topic, "", f"{what} “{name}” {rate.reason}{others}", rate, self._is_essential(topic))
            elif rates:
                what, name, rate = max(rates, key=lambda each: each[2].number or 0)
                job = name if what == "job" else self._restored(name)[0][0]
                reading, writing = ([job], []) if topic is Topic.CLIENT_READ else ([], [job])
                load = load_of(self.evaluation, {}, reading=reading, writing=writing, one_node_of=job)
                yield from self._require(
                    topic, rate, load, job=name if what == "job" else "", scenario=name if what == "scenario" else ""
                )

    def _tiers(self) -> Found:
        for topic, tier in TIER_OF.items():
            yield from self._require(topic, on_delivery(self.evaluation, tier), Load(), rider=self._expansions(tier))
        for tier in TIERS[1:]:
            yield from self._require(Topic[f"{tier.upper()}_WRITE"], self.site(f"{tier}_write"), Load())

    def _expansions(self, tier: str) -> str:
        """The sentence on a phased tier's later years."""
        later = expansions(self.evaluation, tier)
        steps = [f"{amount(size, Kind.SIZE, digits=EVERY_DIGIT)} for year {year}" for year, size in later.items()]
        return f"It shall be expanded in service, at the bid's expansion price, to {listed(steps)}." if steps else ""

    def _of_scenario(self, scenario: str) -> Found:
        jobs, one_node = self._restored(scenario)
        if not jobs and self._scenario(scenario, "restore_needed").number is not None:  # else its jobs are unknown
            return
        load = load_of(self.evaluation, self._restarting(scenario), reading=jobs, one_node_of=one_node)
        source = str(self._scenario(scenario, "restore_from").value)
        demand, rto, budget = (self._scenario(scenario, name) for name in ("restore_demand", "rto", "read_budget"))
        about: dict[str, Any] = {"subject": scenario, "scenario": scenario}
        rider = ""
        if budget.number is not None and budget.number <= 0:
            reason = "no rate can meet the RTO, since the other stages leave no time to read"
            yield Gap(Topic.RESTORE_RATE, scenario, reason, budget, source in TIERS)
            rider = "As the buyer's plan stands, no storage can meet this: the other stages leave no time to read."
        else:
            detail, is_buyers = RESTORE_SOURCES[source], source not in TIERS
            yield from self._require(Topic.RESTORE_RATE, demand, load, detail=detail, is_buyers=is_buyers, **about)
        yield from self._require(Topic.RTO, rto, load, rider=rider, is_buyers=True, **about)

    def _of_job(self, job: str) -> Found:
        if self._job(job, "saves").number:
            yield from self._of_saves(job)
        if (latency := self._job(job, "batch_latency_p99")).provenance:
            most = max(self.evaluation.running(overlap).get(job, 1) for overlap in self.evaluation.names("overlaps"))
            load, is_remote = load_of(self.evaluation, {job: most}, reading=[job]), not self._at_shared([job])
            yield from self._require(Topic.BATCH_LATENCY, latency, load, subject=job, job=job, is_buyers=is_remote)
        if (files := self._job(job, "file_count")).provenance:
            yield from self._require(Topic.FILE_COUNT, files, Load((job,)), subject=job, job=job)

    def _of_saves(self, job: str) -> Found:
        waits = self._job(job, "checkpoint_mode").value == "sync"
        topic, name = (Topic.CHECKPOINT_PAUSE, "checkpoint_pause") if waits else (Topic.DRAIN_DEADLINE, "drain_window")
        size = self._job(job, "generation_size")
        if size.number is None:
            yield Gap(topic, job, size.reason, size)
            return
        pause = self._job(job, "foreground_pause")
        yield from self._require(
            topic,
            self._job(job, name),
            load_of(self.evaluation, {job: 1}, writing=[job]),
            subject=job,
            job=job,
            detail=_size(safe_round(size.number, Direction.AT_LEAST)),
            size=size.number,
            snapshot=pause if pause.number and not waits else None,
        )


def _size(terabytes: float) -> str:
    return f"{number(terabytes)} TB" if terabytes >= 1 else f"{number(terabytes * 1000)} GB"


def _percent(share: float) -> str:
    return f"{share:.1%}".replace(".0%", "%") if share >= 0.001 else "under 0.1%"
