"""What a fitted workbook says beside its figures."""

from tests.support.cells import Cells
from workbook.calculation.evaluation import Evaluation
from workbook.inventory.read import inventory_from_yaml
from workbook.sheets.blueprint import Target
from workbook.sheets.build import BuiltWorkbook

IDLE = "jobs: [{name: A, nodes: 2, gpus: 16}]"


def sheets(text):
    return BuiltWorkbook(Evaluation(inventory_from_yaml(text, "plan.yaml"))).blueprint.sheets


def test_the_summary_says_why_it_asks_for_no_throughput():
    def said(text, column):
        workbook = BuiltWorkbook(Evaluation(inventory_from_yaml(text, "plan.yaml")))
        return Cells(workbook.bytes())[workbook.placement.area(Target("summary", column, "read_required")).address()]

    assert (said(IDLE, "value"), said(IDLE, "words")[:5]) == ("–", "needs")
    assert said("jobs: [{name: A, read_rate: 0 GB/s}]", "value") == 0


def test_with_nothing_landing_usable_capacity_is_a_plain_division():
    usable = sheets(f"{IDLE}\ndata: [{{name: Corpus, size: 80 TB}}]")["capacity"].cells["shared_usable"]
    assert "MAX" not in usable["value"].content
