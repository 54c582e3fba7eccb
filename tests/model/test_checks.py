"""Each check passes, fails and says by how much, and names the input that it lacks."""

from copy import deepcopy
from functools import cache

import pytest

from tests.support.examples import built, evaluate
from tests.support.figures import check_results
from workbook.calculation.evaluation import Evaluation
from workbook.formats.xlsx.addresses import parse_area
from workbook.inventory.records import Address
from workbook.model.versions import current_model, model_of
from workbook.sheets.cell_values import CellValues

# Every check applies to this plan, and most pass with nothing to spare.
# Writes: 2 + 1 GB/s in the long run, 4 + 2 draining, 20 + 2 in a burst. The burst is 176 Gb/s.
SOUND = {
    "provenance": {"owner": "Storage", "collected": "2026-11-01", "window": "a week", "boundary": "the mount"},
    "as_of": "2027-04-30",
    "boundaries": dict.fromkeys(("authoritative_source", "cache_tier", "read_endpoint"), "Here")
    | dict.fromkeys(("checkpoint_staging", "commit_boundary", "restore_boundary"), "There"),
    "jobs": [
        {"name": "sync", "nodes": 2, "checkpoint_size": "2 TB", "checkpoint_pause": "100 s", "read_rate": "1 GB/s"}
        | {"checkpoint_interval": "1000 s", "drain_window": "500 s", "retained": 2, "gpus": 16},
        {"name": "async", "nodes": 2, "checkpoint_size": "1 TB", "checkpoint_mode": "async", "local_retained": 2}
        | {"checkpoint_interval": "1000 s", "drain_window": "500 s", "retained": 2, "snapshot_pause": "500 s"},
    ],
    "schedule": {"enforced_by": "Partitions", "overlaps": {"both": ["sync", "async"]}},
    "site": {"write_service": "22 GB/s", "network_efficiency": "100%", "network_margin": "0%", "shared_fabric": "no"}
    | {"client_link": "80 Gb/s", "client_rate": "10 GB/s", "uplinks": 2, "uplink_speed": "88 Gb/s"}
    | {"cut_capacity": "176 Gb/s", "node_memory": "1.5 TB", "node_memory_in_use": "1 TB", "node_nvme": "1 TB"}
    | {"cluster_nodes": 2, "planning_years": 1, "budget": 1000},
    "tiers": {"shared": {"purchase_price": "100 /TB"}},  # 8 TB live, so 10 TB usable
    "recovery": [
        {"name": "full", "rto": "400 s", "restore_rate": "10 GB/s", "detection": "100 s"},
        {"name": "node", "rto": "400 s", "restore_rate": "5 GB/s", "scope": "node", "jobs": ["async"]}
        | {"restore_from": "peer"},
    ],
    "adjustments": {
        "write_required": {"value": "22 GB/s", "reason": "Kept", "approved_by": "Board", "date": "2027-01-01"}
    },
}

SLOW = "site.write_service=3 GB/s"  # the async job's next save waits 500 s, so two generations are outstanding
FAILING = [
    ("drain_keeps_up", SLOW, "by 0 GB/s"),
    ("drain_deadline", SLOW, "by 3 GB/s"),
    ("pause_met", SLOW, "by 19 GB/s"),
    ("staging_fits", SLOW, "free host memory by 0.5 TB (async)"),
    ("staging_fits", f"{SLOW}; jobs.async.staging=shared", "shared staging by 1 generations"),
    ("staging_fits", f"{SLOW}; jobs.async.staging=local-nvme; jobs.async.local_retained=3", "NVMe by 0.5 TB"),
    (
        "staging_fits",
        f"{SLOW}; jobs.async.staging=local-nvme; jobs.async.local_retained=0; site.node_nvme=0.75 TB",
        "NVMe by 0.25 TB",
    ),
    ("staging_fits", "jobs.async.local_retained=3", "NVMe by 0.5 TB"),
    ("drain_before_next", "jobs.async.snapshot_pause=501 s", "by 1 s (async)"),
    ("client_link_fits", "site.service_margin=10%", "writes exceed its link by 8 Gb/s (sync)"),
    ("client_rate_fits", "jobs.sync.read_rate=24 GB/s", "reads exceed the client rate by 2 GB/s (sync)"),
    ("client_rate_fits", "recovery.node.restore_rate=11 GB/s", "restores exceed the client rate by 1 GB/s (node)"),
    ("adjustments_hold", "site.service_margin=10%", "2.2 GB/s below the calculated figure"),
    ("uplinks_fit", "site.service_margin=10%; adjustments=", "by 17.6 Gb/s"),
    ("cut_fits", "jobs.sync.read_rate=24 GB/s", "by 96 Gb/s"),
    ("separate_fabric", "site.shared_fabric=yes", "share the fabric"),
    ("recovery_declared", "recovery.full.scope=node", "no scenario of scope full (sync)"),
    ("local_copy_kept", "recovery.full.scope=node", "every rank reloads: 1 (full)"),
    ("rto_met", "recovery.full.rto=399.5 s", "by 0.5 s (full)"),
    ("restore_survives", "recovery.full.restore_from=peer", "peer does not outlive the failure (full)"),
    ("restore_survives", "recovery.node.restore_from=local-nvme", "local-nvme does not outlive the failure (node)"),
    ("restore_survives", "recovery.full.restore_from=archive", "no generation on archive: 2 (full)"),
    ("within_budget", "site.budget=999", "the upfront purchase exceeds the budget by 1"),
    ("schedule_enforced", "schedule.enforced_by=", "all jobs are sized together"),
    ("boundaries_recorded", "boundaries.cache_tier=", "1 of 6"),
    ("provenance_complete", "as_of=2027-05-01", "181 days old, 1 over the limit"),
    ("provenance_complete", "provenance.owner=", "has no owner"),
    ("provenance_complete", "provenance.status=quoted; provenance.window=", "has no window"),
    ("provenance_complete", "provenance.status=measured; provenance.boundary=", "has no boundary"),
    ("instances_scheduled", "jobs.sync.instances=3; schedule.overlaps.both={sync: 1, async: 1}", "runs: 2 (sync)"),
    ("cluster_fits", "site.cluster_gpus=4", "exceed the cluster by"),
    ("cluster_fits", "jobs.async.gpus=16", "exceed the cluster by 2 nodes (both)"),
    ("cluster_fits", "jobs.sync.instances=3; schedule.enforced_by=", "by 4 nodes (All jobs)"),
]
UNKNOWN = [
    *((check, "site.write_service=", "write_service") for check in ("drain_keeps_up", "drain_deadline", "pause_met")),
    ("drain_before_next", "jobs.async.snapshot_pause=", "snapshot_pause"),
    ("staging_fits", "site.node_memory_in_use=", "node_memory_in_use"),
    ("client_link_fits", "jobs.sync.nodes=", "nodes (sync)"),
    ("client_rate_fits", "site.client_rate=", "client_rate"),
    ("uplinks_fit", "site.uplinks=; site.cut_capacity=", "uplinks"),
    ("cut_fits", "site.uplinks=; site.cut_capacity=", "cut_capacity"),
    ("cluster_fits", "site.cluster_nodes=", "cluster_nodes"),
    ("cluster_fits", "jobs.sync.nodes=", "nodes (sync)"),
    ("separate_fabric", "site.shared_fabric=", "shared_fabric"),
    ("within_budget", "tiers.shared.purchase_price=", "shared price or shared purchase_price"),
    ("rto_met", "recovery.full.rto=", "rto (full)"),
    ("rto_met", "recovery=", "a recovery scenario"),
]


@cache
def changed(changes):
    """The sound plan with each `path=value`; no value removes the input."""
    data = deepcopy(SOUND)
    for change in filter(None, changes.split("; ")):
        path, _, value = change.partition("=")
        *steps, last = path.split(".")
        node = data
        for step in steps:
            node = node[step] if isinstance(node, dict) else next(row for row in node if row["name"] == step)
        node.pop(last, None)
        if value:
            node[last] = value
    return evaluate(data)


def test_every_check_passes_on_the_sound_plan_and_none_for_lack_of_anything_to_judge():
    assert {changed("").check(name)[2:] for name in current_model().checks} == {("pass", "")}


@pytest.mark.parametrize(("check", "changes", "message"), FAILING)
def test_a_failed_check_says_by_how_much(check, changes, message):
    found = changed(changes).check(check)
    assert found.result == "fail" and message in found.message


@pytest.mark.parametrize(("check", "changes", "needed"), UNKNOWN)
def test_an_unknown_check_names_the_missing_input(check, changes, needed):
    found = changed(changes).check(check)
    assert found.result == "unknown" and found.message.startswith(f"needs {needed}")


def test_what_no_reader_lets_through_fails_once_it_is_typed_in_the_workbook():
    evaluation = evaluate(SOUND)
    workbook = built(evaluation, full=True)
    engine = CellValues(workbook.placement, evaluation.inventory).engine
    for address, typed, check in [
        (Address("jobs", "sync", "nodes"), "2", "ledgers_cover_jobs"),
        (Address("site", "", "uplinks"), "two", "ledgers_cover_jobs"),
        (Address("jobs", "sync", "hit_rate"), 75, "inputs_valid"),
        (Address("jobs", "sync", "checkpoint_mode"), "later", "inputs_valid"),
        *((Address("schedule", "", "enforced_by"), text, "inputs_valid") for text in ("No", " ", "n/a")),
        *((Address("archive", "", "protection"), text, "inputs_valid") for text in ("0x", "8/2", 46236, "0+2")),
    ]:
        stated = evaluation.dependencies.stated(evaluation.key_at(address))
        for value, outcome in ((typed, "fail"), (stated and stated.value, "pass")):
            cell = parse_area(workbook.cell(evaluation.read(evaluation.key_at(address))), "")
            engine.put_values(*cell[:3], [value])
            engine.calculate()
            assert engine.get(*workbook.area(f"site.check_{check}")[:3])[0].startswith(outcome), (address, value)


def test_provenance_asks_a_guess_for_an_owner_and_a_date_and_free_text_for_nothing():
    guessed = {"value": "1 GB/s", "owner": "Storage", "collected": "2026-11-01"}
    old_text = {"value": "NVMe", "status": "quoted", "collected": "2020-01-01"}
    plan = {
        "jobs": [{"name": "a", "read_rate": guessed}],
        "boundaries": {"cache_tier": old_text, "read_endpoint": "NFS"},
    }
    evaluation = evaluate(plan)
    assert evaluation.check("provenance_complete").result == "pass"
    assert Evaluation(evaluation.inventory, model_of(1)).check("provenance_complete").result == "fail"


def test_every_check_has_a_failing_case():
    assert {check for check, _, _ in FAILING} | {"ledgers_cover_jobs", "inputs_valid"} == set(current_model().checks)


def test_a_check_with_nothing_to_judge_passes_and_says_so():
    evaluation = evaluate({"jobs": [{"name": "idle"}]})
    assert {name for name, result in check_results(evaluation).items() if result != "pass"} == {"boundaries_recorded"}
    assert evaluation.check("rto_met").message == evaluation.check("pause_met").message == "does not apply"


def test_each_subject_is_listed_with_its_own_result():
    listed = {check[:2]: check.result for check in changed("recovery.full.rto=399.5 s").checks}
    assert (listed["rto_met", "full"], listed["rto_met", "node"], listed["pause_met", None]) == ("fail", "pass", "pass")


def test_float_noise_decides_nothing():
    jobs = [{"name": "a", "write_rate": "0.1 GB/s"}, {"name": "b", "write_rate": "0.2 GB/s"}]
    site = {"write_service": "0.3 GB/s", "network_efficiency": "100%", "network_margin": 0, "uplink_speed": "0.8 Gb/s"}
    evaluation = evaluate({"jobs": jobs, "site": site})
    assert (evaluation.check("pause_met").result, evaluation.check("drain_keeps_up").result) == ("pass", "fail")
    assert evaluation.site("uplinks_required").value == 3
