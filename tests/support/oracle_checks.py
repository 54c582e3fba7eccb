"""The checks in plain Python, on the oracle's figures. Each gives the worst result of its subjects."""

from math import isnan

from tests.support.oracle import TIERS, highest
from workbook.model.fields import ADJUSTABLE

BOUNDARIES = {"authoritative_source", "cache_tier", "read_endpoint"}
BOUNDARIES |= {"checkpoint_staging", "commit_boundary", "restore_boundary"}


def _fits(need, have, strictly=False):
    """True, False, or None if it cannot be told. Where nothing is needed, anything will do."""
    if need == 0:
        return True
    excess = round(need - have, 9)
    return None if isnan(excess) else excess < 0 if strictly else excess <= 0


def _staging(job, site):
    if job.staging == "shared":
        yield _fits(job.outstanding, 1)
    if job.staging == "host-memory":
        yield _fits(job.node_shard * job.outstanding, site["node_memory"] - site["node_memory_in_use"])
    if kept := highest([job.local_retained, job.outstanding if job.staging == "local-nvme" else 0]):
        yield _fits(job.node_shard * kept, site["node_nvme"])


def _cluster(oracle):
    for each in oracle.overlaps.values():
        if isnan(oracle.gpu_limit):
            yield _fits(each.gpu_nodes, oracle.given["site"]["cluster_nodes"])
        elif oracle.scheduled:
            yield sum(job.gpus * count for job, count in each.running) <= oracle.gpu_limit
        else:
            yield all(job.gpus <= oracle.gpu_limit for job in each.jobs)


def _survives(scenario):
    if scenario.source in TIERS:
        return all(job.generations[scenario.source] >= 1 for job in scenario.jobs)
    return scenario.source == "peer" and scenario.one_node


def check_results(oracle):
    given, site, figures = oracle.given, oracle.given["site"], oracle.site
    jobs, scenarios = oracle.active, oracle.recovery.values()
    savers, service = [job for job in jobs if job.saves], site["write_service"]
    node_rates = [rate for job in jobs for rate in (job.node_read, job.node_write)]
    node_rates += [each.node_restore for each in scenarios]
    verdicts = {
        "drain_before_next": [_fits(job.foreground_pause + job.window, job.durable) for job in jobs if job.drains],
        "drain_keeps_up": [_fits(figures.write_average, service, strictly=True)],
        "drain_deadline": [_fits(figures.write_drain, service)],
        "pause_met": [_fits(figures.write_burst, service)],
        "staging_fits": [verdict for job in savers for verdict in _staging(job, site)],
        "client_link_fits": [_fits(rate * oracle.line_factor, site["client_link"]) for rate in node_rates],
        "client_rate_fits": [_fits(rate, site["client_rate"]) for rate in node_rates],
        "uplinks_fit": [_fits(oracle.busier, site["uplinks"] * site["uplink_speed"])],
        "cut_fits": [_fits(oracle.busier, site["cut_capacity"])],
        "cluster_fits": list(_cluster(oracle)),
        "instances_scheduled": [
            any((job, job.instances) in each.running for each in oracle.overlaps.values()) for job in jobs
        ],
        "separate_fabric": [{"yes": False, "no": True}.get(site["shared_fabric"]) for _ in savers],
        "recovery_declared": [any(job in each.jobs and not each.one_node for each in scenarios) for job in savers],
        "rto_met": [None if isnan(each.recovery_slack) else each.recovery_slack >= 0 for each in scenarios]
        or [None for _ in savers],
        "restore_survives": [_survives(each) for each in scenarios],
        "local_copy_kept": [job.local_retained >= 1 for each in scenarios if each.one_node for job in each.jobs],
        "within_budget": [_fits(figures.total_cash, site["budget"])] if "budget" in site else [],
        "adjustments_hold": [
            _fits(getattr(figures, f"{name}_calculated"), given[name]["value"])
            for name in ADJUSTABLE
            if "value" in given[name]
        ],
        "schedule_enforced": ["enforced_by" in given["schedule"] for _ in given["overlaps"]],
        "boundaries_recorded": [set(given["boundaries"]) >= BOUNDARIES],
    }
    return {name: "fail" if False in each else "unknown" if None in each else "pass" for name, each in verdicts.items()}
