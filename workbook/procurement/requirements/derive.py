"""Which requirements an inventory gives rise to. Every threshold is a figure or an input of its evaluation."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...calculation.evaluation import Evaluation, Reading
from ...formats.kinds import Kind
from ...formats.numbers import EVERY_DIGIT, amount, listed, number, scaled
from ...inventory.records import STATUSES
from ...model.fields import OPERATIONS, TIERS
from .load import Load, load_of, mixed_load
from .requirement import Gap, Requirement, safe_round
from .topics import Direction, Topic

Found = Iterator[Requirement | Gap]

RESTORE_SOURCES = {"peer": "a peer node", "local-nvme": "local NVMe", **{tier: f"the {tier} tier" for tier in TIERS}}
MIXED_PARTS = {Topic.READ_BURST: "reads", Topic.WRITE_BURST: "committed writes", Topic.METADATA: "metadata operations"}
_MOST_SIZES = 6  # of requests in one requirement


def requirements(evaluation: Evaluation) -> list[Requirement]:
    """The requirements that have a threshold, in the order of their ids."""
    return requirements_and_gaps(evaluation)[0]


def requirements_and_gaps(evaluation: Evaluation) -> tuple[list[Requirement], list[Gap]]:
    """Those, and the ones that apply but are not computed. What does not apply is in neither list."""
    found = sorted(_Deriver(evaluation).everything(), key=lambda each: each.id)
    return [each for each in found if isinstance(each, Requirement)], [each for each in found if isinstance(each, Gap)]


class _Deriver:
    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation, self.site = evaluation, evaluation.site
        self.jobs, self.scenarios = sorted(evaluation.jobs), sorted(evaluation.names("recovery"))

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
        """Nothing for a figure of 0, which asks for nothing. `others` are further fields of the requirement."""
        if figure.number is None:
            reason = f"needs {figure.quantity.name}" if figure.quantity.field else figure.reason
            yield Gap(topic, subject, reason, figure)
        elif figure.number > 0:
            status = self.evaluation.status(figure) or "assumed"
            # Where a restore is all that is read, the overlaps tie at 0 and none of them drives anything.
            overlap = "" if scenario and self.site("read_cold").number == 0 else figure.driver
            yield Requirement(topic, subject, figure, status, load, overlap, scenario, **others)

    def _in_overlap(self, overlap: str) -> Mapping[str, float]:
        return self.evaluation.running(overlap)

    def _running(self, total: str) -> Mapping[str, float]:
        """Each job's instances in the overlap that drives a site total."""
        overlap = self.site(total).driver
        return self._in_overlap(overlap) if overlap else {}

    def _adding_to(self, total: str, figure: str) -> list[str]:
        """The jobs that have this figure, in the overlap that drives a site total."""
        return [job for job in self._running(total) if self._job(job, figure).number != 0]

    def _starting(self) -> Mapping[str, float]:
        """The instances that read or are restored in the synchronized start."""
        return self._running("read_burst")

    def _together(self, bursts: Sequence[Load], one_node: str) -> Load:
        """The load of the mixed requirement."""
        return mixed_load(bursts)

    def _restarting(self, scenario: str) -> Mapping[str, float]:
        """Each job's instances in the overlap that sets a scenario's size. On a tie, the one with the fewest nodes."""
        slot, overlaps = self.evaluation.names("recovery").index(scenario) + 1, self.evaluation.names("overlaps")
        sizes, nodes = (
            [each if isinstance(each, float) else math.inf for each in self.evaluation.calculation.column(id, slot)]
            for id in ("overlap_restores.needed", "overlap_restores.restored_nodes")
        )
        place = min(range(len(overlaps)), key=lambda place: (-round(sizes[place], 9), nodes[place]))
        return self.evaluation.running(overlaps[place])

    def _at_shared(self, jobs: Sequence[str]) -> list[str]:
        return [job for job in jobs if self._job(job, "read_from").value == "shared"]

    def _reading(self, total: str, figure: str) -> list[str]:
        """The jobs that read data sets, warm or cold; failing those, the ones whose checkpoints are read to age."""
        return self._at_shared(self._adding_to(total, figure)) or self._adding_to(total, "read_tiering")

    def _request_mix(self, total: str, figure: str) -> dict[str, Any]:
        """A read requirement's request sizes and their sentence; nothing if no job reads single samples."""
        rates: dict[int, float] = {}
        for job, count in self._running(total).items():
            if self._job(job, "read_iops").number and (rate := self._job(job, figure).number):
                size = max(1, round((self._job(job, "sample_size").number or 0) * 1e12))
                rates[size] = rates.get(size, 0) + rate * count
        if not (rates and (whole := self.site(total).number)):
            return {}
        shares = _request_shares(rates, whole)
        sizes = [
            f"{_percent(share)} in " + (f"requests of {scaled(size / 1e12, Kind.SIZE)}" if size else "bulk requests")
            for size, share in shares.items()
        ]
        return {"requests": shares, "rider": f"Of the bytes, it shall deliver {listed(sizes)}."}

    def _restored(self, scenario: str, running: Mapping[str, float] | None = None) -> tuple[list[str], str]:
        """The jobs that read in a scenario. If it restores one node, also whose it is: the job with most to read.

        `running` says which jobs run. By default, a full scenario's are those of the overlap that sets its size.
        """
        jobs = sorted(self.evaluation.members("recovery", scenario)) if scenario else []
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

    def _throughput(self) -> Found:
        evaluation, site = self.evaluation, self.site
        restore = site("restore_demand")
        scenario = restore.driver if restore.number else ""
        starting = self._starting()
        restored, one_node = self._restored(scenario, starting)
        cold = self._reading("read_burst", "dataset_cold")
        writing = self._adding_to("write_burst", "write_burst")
        operating = self._adding_to("metadata_rate", "metadata_rate")
        reads = load_of(evaluation, starting, reading=cold + restored, one_node_of="" if one_node in cold else one_node)
        writes = load_of(evaluation, self._running("write_burst"), writing=writing)
        operations = load_of(evaluation, self._running("metadata_rate"), others=operating)
        requests = self._request_mix("read_burst", "dataset_cold")
        mix = self._mix(operating)
        shares = listed([f"{_percent(share)} {operation}" for operation, share in mix.items()])
        bursts = [
            *self._require(Topic.READ_BURST, site("read_required"), reads, scenario=scenario, **requests),
            *self._require(Topic.WRITE_BURST, site("write_required"), writes),
            *self._require(Topic.METADATA, site("metadata_required"), operations, detail=shares, mix=mix),
        ]
        yield from bursts
        alone = "" if one_node in cold else one_node
        yield from _mixed(bursts, self._together([reads, writes, operations], alone))

        warm = load_of(evaluation, self._running("read_warm"), reading=self._reading("read_warm", "dataset_warm"))
        requests = self._request_mix("read_warm", "dataset_warm")
        yield from self._require(Topic.READ_SUSTAINED, site("read_warm"), warm, **requests)
        steady = load_of(
            evaluation, self._running("write_average"), writing=self._adding_to("write_average", "write_average")
        )
        yield from self._require(Topic.WRITE_SUSTAINED, site("write_average"), steady)

        yield from self._require(Topic.NETWORK_READ, site("network_read_burst_required"), reads, scenario=scenario)
        yield from self._require(Topic.NETWORK_WRITE, site("network_write_burst_required"), writes)
        busier = site("network_busier").number
        if busier != 0:
            uplinks = site("uplinks_required")
            speed = amount(site("uplink_speed").number or 0, Kind.LINK, digits=EVERY_DIGIT)
            detail = f"uplink{'s' * (uplinks.number != 1)} of {speed}"
            by_reads = busier == site("network_read_burst_required").number
            yield from self._require(Topic.UPLINKS, uplinks, Load(), scenario=scenario * by_reads, detail=detail)

    def _mix(self, jobs: Sequence[str]) -> Mapping[str, float]:
        running = self._running("metadata_rate")
        rates = {
            operation: math.fsum((self._job(job, f"{operation}_rate").number or 0) * running[job] for job in jobs)
            for operation in OPERATIONS
        }
        return {operation: rate / sum(rates.values()) for operation, rate in rates.items() if rate}

    def _one_client(self) -> Found:
        reads = [("job", job, self._job(job, "node_read")) for job in self._at_shared(self.jobs)]
        reads += [
            ("scenario", scenario, self._scenario(scenario, "node_restore"))
            for scenario in self.scenarios
            if self._scenario(scenario, "restore_from").value == "shared" and self._restored(scenario)[0]
        ]
        writes = [("job", job, self._job(job, "node_write")) for job in self.jobs]
        for topic, rates in ((Topic.CLIENT_READ, reads), (Topic.CLIENT_WRITE, writes)):
            if unknown := [each for each in rates if each[2].number is None]:
                what, name, rate = unknown[0]
                others = ", and others lack inputs too" if unknown[1:] else ""
                yield Gap(topic, "", f"{what} “{name}” {rate.reason}{others}", rate)
            elif rates:
                what, name, rate = max(rates, key=lambda each: each[2].number or 0)
                job = name if what == "job" else self._restored(name)[0][0]
                reading, writing = ([job], []) if topic is Topic.CLIENT_READ else ([], [job])
                load = load_of(self.evaluation, {}, reading=reading, writing=writing, one_node_of=job)
                yield from self._require(
                    topic, rate, load, job=name * (what == "job"), scenario=name * (what == "scenario")
                )

    def _tiers(self) -> Found:
        for tier in TIERS:
            yield from self._require(Topic[f"{tier.upper()}_CAPACITY"], self.site(f"{tier}_usable"), Load())
        for tier in TIERS[1:]:
            yield from self._require(Topic[f"{tier.upper()}_WRITE"], self.site(f"{tier}_write"), Load())

    def _of_scenario(self, scenario: str) -> Found:
        jobs, one_node = self._restored(scenario)
        if not jobs:
            return
        load = load_of(self.evaluation, self._restarting(scenario), reading=jobs, one_node_of=one_node)
        source = RESTORE_SOURCES[str(self._scenario(scenario, "restore_from").value)]
        demand, rto, instant, budget = (
            self._scenario(scenario, name) for name in ("restore_demand", "rto", "instant_time", "read_budget")
        )
        rider = ""
        if budget.number is None and None not in (rto.number, instant.number):
            yield Gap(Topic.RESTORE_RATE, scenario, f"no rate can meet the RTO, since {budget.reason}", budget)
            rider = "As the buyer's plan stands, no storage can meet this: the other stages leave no time to read."
        else:
            yield from self._require(
                Topic.RESTORE_RATE, demand, load, subject=scenario, scenario=scenario, detail=source
            )
        yield from self._require(Topic.RTO, rto, load, subject=scenario, scenario=scenario, rider=rider)

    def _of_job(self, job: str) -> Found:
        if self._job(job, "saves").number:
            yield from self._of_saves(job)
        if (latency := self._job(job, "batch_latency_p99")).number:
            most = max(self._in_overlap(overlap).get(job, 1) for overlap in self.evaluation.names("overlaps"))
            load = load_of(self.evaluation, {job: most}, reading=[job])
            yield from self._require(Topic.BATCH_LATENCY, latency, load, subject=job, job=job)
        if (files := self._job(job, "file_count")).number:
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


def _request_shares(rates: Mapping[int, float], whole: float) -> dict[int, float]:
    """Each size's share of the whole rate; the rest is in bulk. Many sizes are each rounded down to a power of 4."""
    shares: dict[int, float] = {}
    for size, rate in sorted(rates.items()):
        key = size if len(rates) <= _MOST_SIZES else 4 ** ((size.bit_length() - 1) // 2)
        shares[key] = shares.get(key, 0) + rate / whole
    bulk = 1 - sum(shares.values())
    return shares | ({0: bulk} if round(bulk, 9) > 0 else {})


def _mixed(bursts: Sequence[Requirement | Gap], load: Load) -> Found:
    parts = tuple(each for each in bursts if isinstance(each, Requirement))
    if len(parts) > 1:
        status = min((part.status for part in parts), key=STATUSES.index)
        detail = listed([f"{part.limit} of {MIXED_PARTS[part.topic]}" for part in parts])
        yield Requirement(Topic.MIXED, "", None, status, load, detail=detail, parts=parts)
    elif len(bursts) > 1:
        gaps = [each for each in bursts if isinstance(each, Gap)]
        yield Gap(Topic.MIXED, "", f"needs {listed([each.id for each in gaps])}", gaps[0].figure)
