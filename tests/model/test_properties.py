"""What must hold for any inventory."""

import random
import re
from copy import deepcopy

import pytest

from tests.support.examples import evaluate, random_evaluation
from tests.support.figures import check_results, differences, figure_values
from tests.support.generate import random_inventory
from workbook.procurement.requirements import requirements

OTHER_UNITS = {
    "TB": ("GiB", 1e12 / 2**30),
    "s": ("ms", 1000),
    "GB/s": ("Gb/s", 8),
    "Gb/s": ("MB/s", 125),
    "/TB": ("/GB", 0.001),
    "/TB-month": ("/GB-month", 0.001),
}


def site_figures(evaluation):
    return {name: value for (table, _, name), value in figure_values(evaluation).items() if table == "site"}


def assert_same(one, other, but=""):
    assert [key for key in differences(figure_values(one), figure_values(other)) if key[2] != but] == []
    assert check_results(one) == check_results(other)


def in_other_units(data):
    if isinstance(data, dict):
        return {key: in_other_units(value) for key, value in data.items()}
    if isinstance(data, list):
        return list(map(in_other_units, data))
    found = re.fullmatch(r"([\d.e+-]+) (\S+)", str(data))
    if not found or found[2] not in OTHER_UNITS:
        return data
    unit, factor = OTHER_UNITS[found[2]]
    return f"{float(found[1]) * factor!r} {unit}"


@pytest.mark.seeds(2)
def test_job_order_changes_nothing(seed):
    data = random_inventory(seed, jobs=6)
    shuffled = data | {"jobs": random.Random(seed).sample(data["jobs"], 6)}
    assert shuffled != data
    assert_same(evaluate(data), evaluate(shuffled))


@pytest.mark.seeds(3)
def test_the_same_quantity_in_another_unit_changes_nothing(seed):
    data = random_inventory(seed)
    assert in_other_units(data) != data
    assert_same(random_evaluation(seed), evaluate(in_other_units(data)))


@pytest.mark.seeds(2)
def test_two_instances_equal_two_rows(seed):
    doubled = random_inventory(seed, cluster=False)  # growth rounds each row up
    for job in doubled["jobs"]:
        job |= {"instances": 2, "save_timing": None}
    for row in doubled.get("schedule", {}).get("overlaps", ()):
        row["jobs"] = list(row["jobs"])
    twinned = deepcopy(doubled)
    twinned["jobs"] = [
        job | {"instances": 1, "name": job["name"] + end} for job in twinned["jobs"] for end in ("", "2")
    ]
    for row in (*twinned.get("schedule", {}).get("overlaps", ()), *twinned.get("recovery", ())):
        if "jobs" in row:
            row["jobs"] += [name + "2" for name in row["jobs"]]
    assert_same(evaluate(doubled), evaluate(twinned), but="concurrent_saves")


@pytest.mark.seeds(4)
def test_no_instances_equal_no_row(seed):
    data = random_inventory(seed, jobs=3)
    extra = random_inventory(seed + 1, jobs=1, gaps=0.5)["jobs"][0] | {"name": "left out", "instances": 0}
    extra = {
        name: value["value"] if isinstance(value, dict) else value
        for name, value in extra.items()
        if name != "provenance"
    }
    without, with_row = evaluate(data), evaluate(data | {"jobs": [extra, *data["jobs"]]})
    assert_same(without, with_row)
    assert [check for check in with_row.checks if check.subject == "left out"] == []
    assert [each.shall for each in requirements(with_row)] == [each.shall for each in requirements(without)]


@pytest.mark.seeds(2)
def test_a_better_hit_rate_lowers_reads_and_changes_no_write_figure(seed):
    def with_hit_rate(rate):
        data = random_inventory(seed, gaps=0)
        for job in data["jobs"]:
            job |= {
                "instances": 1,
                "read_bytes": "1 TB",
                "read_window": "100 s",
                "hit_rate": rate,
                "cold_hit_rate": rate,
            }
            job |= {"read_from": "shared", "read_rate": None, "cold_read_rate": None, "samples_per_second": None}
        data["site"]["read_service"] = None
        data.pop("schedule", None)
        return figure_values(evaluate(data))

    changed = differences(with_hit_rate("50%"), with_hit_rate("90%"))
    before, after = changed.pop(("site", "", "budget_headroom"), (0, 0))
    assert after >= before
    assert ("site", "", "read_warm") in changed and all(after < before for before, after in changed.values())
    of_reads = re.compile(
        r"(network_)?read_(warm|cold|burst|required|iops)|node_read$|uplinks_required|cost_|cash_|total|budget"
    )
    assert [name for _, _, name in changed if not of_reads.match(name)] == []


@pytest.mark.seeds(2)
def test_an_enforced_schedule_never_raises_a_rate_or_changes_capacity(seed):
    data = random_inventory(seed, jobs=6, gaps=0, cluster=False)
    data["jobs"] = [job | {"instances": job.get("instances") or 1, "write_rate": "1 GB/s"} for job in data["jobs"]]
    names = [job["name"] for job in data["jobs"]]
    overlaps = {"day": names[:3], "night": names[2:5]}
    free = evaluate(data | {"schedule": {"overlaps": overlaps}})
    enforced = evaluate(data | {"schedule": {"overlaps": overlaps, "enforced_by": "Partitions"}})
    changed = differences(site_figures(free), site_figures(enforced))
    rates = {name: pair for name, pair in changed.items() if free.site(name).unit in ("GB/s", "Gb/s", "ops/s")}
    of_overlaps = "backlog", "timeline", "uplinks", "served", "recovery", "cost_", "cash_", "total_", "budget"
    assert rates and all(after < before for before, after in rates.values())
    assert [name for name in changed.keys() - rates if not name.startswith(of_overlaps)] == []
