"""What IOR and mdtest 4.0.0 really printed, two files of it for the kit's own commands."""

import json
from pathlib import Path

from pytest import approx

from tests.support.evidence import read_evidence
from workbook.procurement.acceptance.benchmark_runs import results_of

OUTPUT = Path(__file__).with_name("output")
MIB = 2**20 / 1e9


def test_the_kits_checkpoint_run_is_synced_uncached_and_labelled():
    path = OUTPUT / "ior-kit.txt"
    write, read = results_of(path.read_text(), read_evidence(path))
    assert (write.reading.runs, write.reading.durable) == (approx((265.49 * MIB, 252.00 * MIB)), True)
    assert (read.reading.runs, read.reading.cached) == (approx((882.12 * MIB, 737.08 * MIB)), False)
    assert (write.tag.test, write.tag.scale, write.reading.processes) == ("R19-a", 0.0001, 2)


def test_json_of_reads_on_the_node_that_wrote():
    write, read = read_evidence(OUTPUT / "ior.json")
    assert (write.runs, write.durable) == (approx((461.3466 * MIB, 469.4897 * MIB, 468.0539 * MIB)), True)
    assert (read.lowest, read.cached) == (approx(11428.6213 * MIB), True)


def test_json_on_one_line(tmp_path):
    (path := tmp_path / "ior.json").write_text(json.dumps(json.loads((OUTPUT / "ior.json").read_text())))
    assert [each.lowest for each in read_evidence(path)] == approx([461.3466 * MIB, 11428.6213 * MIB])


def test_the_kits_renames_are_those_of_directories_and_the_rest_those_of_files():
    path = OUTPUT / "mdtest-kit-renames.txt"
    results = results_of(path.read_text(), read_evidence(path))
    assert {each.reading.operation: each.reading.lowest for each in results} == {
        "create": 75729.963,
        "stat": 701975.565,
        "open": 356506.927,
        "delete": 193777.039,
        "rename": 110857.777,
    }
    assert {each.tag.test for each in results} == {"R03"}
