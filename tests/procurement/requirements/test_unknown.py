"""An input that is unknown takes no requirement away, and lets no bid pass."""

import copy

import pytest

from tests.procurement.acceptance.simulated import EVERYTHING
from tests.support.examples import evaluate
from workbook.model.fields import FIELDS
from workbook.procurement.requirements import requirements_and_gaps

# No threshold that a supplier answers for rests on these.
HARMLESS = {"node_memory", "cluster_nodes", "readers", "sample_size", "shard_size", "snapshot_pause"}


def rows_of(plan):
    return [("site", plan["site"]), *((table, row) for table in ("jobs", "data", "recovery") for row in plan[table])]


@pytest.mark.parametrize("cluster", [{}, {"cluster_gpus": 16, "planned_gpus": 32, "cluster_nodes": 2}])
def test_each_requirement_keeps_its_threshold_or_stands_without_one(cluster):
    plan = copy.deepcopy(EVERYTHING)
    plan["site"] |= cluster
    for job in plan["jobs"] if cluster else ():
        job |= {"gpus": 8 * job["nodes"], "instances": 2}
    known = {each.id: each.threshold for each in requirements_and_gaps(evaluate(plan))[0]}
    for table, row in rows_of(plan):
        for name in [name for name in row if name in FIELDS[table] and FIELDS[table][name].kind.numeric]:
            row[name], value = "unknown", row[name]
            found, gaps = requirements_and_gaps(evaluate(plan))
            row[name] = value
            assert all(each.threshold == known[each.id] for each in found), name
            assert known.keys() <= {each.id for each in [*found, *gaps]}, name
            is_buyers = row.get("restore_from") == "peer"
            assert any(gap.essential for gap in gaps) or name in HARMLESS or is_buyers, name
