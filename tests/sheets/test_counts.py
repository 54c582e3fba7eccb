"""Counts in the overlaps' columns, and the binomial quantile, in each program that works a workbook out."""

import pytest
import yaml

from tests.support.cells import Cells
from tests.support.examples import ROOT, built, evaluate, example_evaluation
from tests.support.fitted import fitted_bytes
from workbook.formats.xlsx.addresses import parse_area
from workbook.inventory.records import Address
from workbook.sheets.blueprint import Target
from workbook.sheets.cell_values import CellValues

PLAN = {
    "jobs": [{"name": "many", "instances": 4, "read_rate": "1 GB/s"}, {"name": "one", "read_rate": "10 GB/s"}],
    "schedule": {"enforced_by": "Partitions", "overlaps": {"mix": ["many", "one"]}},
}
# A job's row, its mark, and the cold reads that follow; None where an input check must fail.
MARKS = [(1, 2, 12), (1, 0, 10), (2, 0, 4), (2, 1, 14), (1, 5, None), (2, 2, None), (1, -1, None), (1, "2", None)]


def test_the_large_example_gives_its_expected_figures_when_recalculated(libreoffice):
    evaluation, case = example_evaluation("cluster-1024"), ROOT / "tests/cases/cluster-1024.expected.yaml"
    cells, workbook = (
        Cells(libreoffice.save(fitted_bytes("cluster-1024"))),
        built(evaluation, False),
    )
    expected = yaml.safe_load(case.read_text())
    readings = [(evaluation.site(name), value) for name, value in expected["figures"].items()]
    for table in ("jobs", "recovery"):
        rows = expected[table].items()
        readings += [(evaluation.row(table, row, name), value) for row, each in rows for name, value in each.items()]
    readings = [(reading, value) for reading, value in readings if workbook.cell(reading)]
    assert len(readings) > 15
    assert {reading.key: cells[workbook.cell(reading)] for reading, _ in readings} == pytest.approx(
        {reading.key: value for reading, value in readings}, rel=1e-6
    )


def test_a_typed_count_is_used_or_else_fails_an_input_check():
    workbook = built(evaluate(PLAN))
    engine = CellValues(workbook.placement, workbook.evaluation.inventory).engine

    def outcome(*edits):
        for area, value in edits:
            engine.put_values(*area[:3], [float(value) if isinstance(value, int) else value])
        engine.calculate()
        valid, reads = (
            engine.get(*workbook.area(f"site.{name}")[:3])[0] for name in ("check_inputs_valid", "read_cold")
        )
        return reads if valid == "pass" else None

    cells = {row: workbook.placement.area(Target("jobs", "overlap_1", str(row))) for row in (1, 2)}
    for row, mark, reads in MARKS:
        assert outcome((cells[3 - row], "yes"), (cells[row], mark)) == reads, (row, mark)
    evaluation = workbook.evaluation
    instances = parse_area(workbook.cell(evaluation.read(evaluation.key_at(Address("jobs", "many", "instances")))), "")
    assert [outcome((cells[1], 3), (instances, count)) for count in (3, 2, 0)] == [13, None, 10]


def test_libreoffice_refuses_a_count_above_the_instances(libreoffice):
    workbook = built(evaluate(PLAN))
    edit = ("set_value", workbook.placement.area(Target("jobs", "overlap_1", "1")).address(), 5)
    cells = Cells(libreoffice.save(workbook.bytes(), [edit]))
    assert cells[workbook.area("site.check_inputs_valid").address()].startswith("fail")


@pytest.mark.parametrize("program", ["libreoffice", "gnumeric"])
def test_the_programs_agree_on_concurrent_saves(request, program):
    saves = {"checkpoint_size": "1 GB", "checkpoint_interval": "1000 s", "retained": 1, "save_timing": "independent"}
    # The first has a chance of exactly the risk that the other instance is writing.
    cases = [(2, 1), (2, 1.01), (3, 999), (40, 0.001), (700, 333), (5000, 20), (100_000, 500)]
    jobs = [saves | {"name": f"{n} {pause}", "instances": n, "checkpoint_pause": f"{pause} s"} for n, pause in cases]
    workbook = built(evaluate({"jobs": jobs}), False)
    column = workbook.evaluation.calculation.column("jobs.concurrent_saves")
    assert column[:4] == [1, 2, 3, 1]
    data = workbook.bytes()
    for cells in (Cells(data), Cells(request.getfixturevalue(program).save(data))):
        assert [cells[workbook.area("jobs.concurrent_saves", row).address()] for row in range(1, 8)] == column
