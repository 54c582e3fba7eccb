"""Approved adjustments. Unadjusted, the worked example reads at 33 GB/s and needs 337.5 TB."""

import pytest

from tests.support.editions import edition_of
from tests.support.examples import evaluate, example_evaluation
from tests.support.reviewing import audited
from tests.support.xml_edit import edited
from workbook.errors import WorkbookError
from workbook.inventory.read import read_inventory
from workbook.inventory.write import inventory_bytes, to_data
from workbook.procurement.appendix import appendix_bytes
from workbook.procurement.requirements import requirements_and_gaps

APPROVAL = {"reason": "Board minute 14", "approved_by": "Finance", "date": "2026-12-01"}
READS = {"figure": "read_required", "value": "40 GB/s", **APPROVAL}
CAPACITY = {"figure": "shared_usable", "uplift": "15%", **APPROVAL}


def adjusted(*adjustments, **changes):
    return evaluate(to_data(example_evaluation("worked").inventory) | changes | {"adjustments": list(adjustments)})


def test_everything_downstream_follows():
    site = {"network_efficiency": "80%", "network_margin": "25%", "service_margin": "10%"}
    tiers = {"shared": {"free_fraction": "20%", "protection": "8+2", "price": "10 USD/TB-month"}}
    writes = {"figure": "write_required", "uplift": "20%", **APPROVAL}
    plan = adjusted(READS | {"value": "44 GB/s"}, writes, CAPACITY, site=site, tiers=tiers)
    expected = {
        "read_required": 44,
        "read_required_calculated": 36.3,
        "network_read_burst_required": 40 * 8 / 0.8 * 1.25,
        "write_required": 25 * 1.1 * 1.2,
        "network_write_burst_required": 30 * 8 / 0.8 * 1.25,
        "shared_usable": 388.125,
        "shared_usable_calculated": 337.5,
        "shared_raw": 388.125 * 1.25,
        "shared_cost": 3881.25,
    }
    assert {name: plan.site(name).number for name in expected} == pytest.approx(expected)
    assert (plan.check("adjustments_hold").result, plan.status(plan.site("read_required"))) == ("pass", "policy")
    thresholds = {each.id: each.threshold for each in requirements_and_gaps(plan)[0]}
    assert (thresholds["R01"], thresholds["R02"], thresholds["R12"]) == (44, 33, 389)
    public, internal = (appendix_bytes(plan, ".md", internal=each).decode() for each in (False, True))
    assert all(each in internal and each not in public for each in ("the calculated one is 36.3 GB/s", "Board minute"))


def test_a_value_below_the_calculated_one_fails_a_check():
    check = adjusted(READS | {"value": "30 GB/s"}).check("adjustments_hold")
    assert (check.result, check.message) == ("fail", "reads required is set 3 GB/s below the calculated figure")


@pytest.mark.parametrize(
    ("adjustments", "words"),
    [
        *(([{key: value for key, value in READS.items() if key != name}], name) for name in (*APPROVAL, "value")),
        ([READS | {"approved_by": "TBD"}], "approved_by"),
        ([READS | {"uplift": "5%"}], "both a value and an uplift"),
        ([READS | {"value": "40 TB"}], "adjustments.read_required.value"),
        ([READS | {"figure": "read_warm"}], "no figure that can be adjusted"),
        ([READS, READS], "given twice"),
    ],
)
def test_what_is_refused(adjustments, words):
    with pytest.raises(WorkbookError, match=words):
        adjusted(*adjustments)


@pytest.mark.parametrize("suffix", [".yaml", ".json", ".xlsx"])
def test_an_inventory_keeps_its_adjustments(suffix, tmp_path):
    inventory = adjusted(READS, CAPACITY).inventory
    (path := tmp_path / f"plan{suffix}").write_bytes(inventory_bytes(inventory, suffix))
    assert read_inventory(path) == inventory


def test_an_adjustment_that_is_typed_in_a_workbook_is_live():
    book, typed = edition_of("fitted"), {"read_required": {"value": 30}, "shared_usable": {"uplift": 0.2}}
    cells = {f"{name}_{key}": value for name, each in typed.items() for key, value in (each | APPROVAL).items()}
    edits = [("set_value", book.find(line), value) for line, value in cells.items()]
    audit = audited(edited(book.data, *edits, ("drop_stored_values",)))
    assert (audit.verdict, audit.findings, audit.actual) == ("inputs-changed", [], audit.intended)
    assert [audit.actual.figures[name] for name in typed] == pytest.approx([30, 405])
    assert audit.actual.checks["adjustments_hold"] == "fail"


@pytest.mark.parametrize("rate", [{}, {"discount_rate": "5%"}])
@pytest.mark.parametrize("amount", [{"uplift": "20%"}, {"value": "405 TB"}])
def test_the_total_costs_follow(amount, rate):
    priced = {"site": {"planning_years": 2} | rate, "tiers": {"shared": {"price": "10 USD/TB-month"}}}
    plain, raised = adjusted(**priced), adjusted({"figure": "shared_usable"} | amount | APPROVAL, **priced)
    for name in ("cost_upfront", "cost_phased"):
        assert raised.site(name).number == pytest.approx(1.2 * plain.site(name).number)
