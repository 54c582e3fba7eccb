"""What a fitted workbook says beside its figures."""

from workbook.calculation.evaluation import Evaluation
from workbook.inventory.read import inventory_from_yaml
from workbook.sheets.build import BuiltWorkbook

IDLE = "jobs: [{name: A, nodes: 2, gpus: 16}]"


def sheets(text):
    return BuiltWorkbook(Evaluation(inventory_from_yaml(text, "plan.yaml"))).blueprint.sheets


def test_the_summary_says_why_it_asks_for_no_throughput():
    said = {key: cells["value"].content for key, cells in sheets(IDLE)["summary"].cells.items() if "lacks" in key}
    assert "no job states any reads" in said["lacks read_required"]
    assert "no job states any writes" in said["lacks write_required"]
    assert "lacks read_required" not in sheets("jobs: [{name: A, read_rate: 2 GB/s}]")["summary"].cells


def test_with_nothing_landing_usable_capacity_is_a_plain_division():
    usable = sheets(f"{IDLE}\ndata: [{{name: Corpus, size: 80 TB}}]")["capacity"].cells["shared_usable"]
    assert usable["words"].content == "Shared live ÷ (1 − shared free fraction)"
    assert "MAX" not in usable["value"].content
