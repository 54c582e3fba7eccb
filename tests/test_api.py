import inspect
import math

import pytest

import workbook
from tests.support.examples import example_path
from tests.support.xml_edit import edited

WORKED = example_path("worked")


def test_the_public_surface_is_what_programs_rely_on():
    def members(name):
        return sorted(member for member in vars(getattr(workbook, name)) if not member.startswith("_"))

    assert {name: list(inspect.signature(getattr(workbook, name)).parameters) for name in workbook.__all__[4:]} == {
        "audit": ["path", "against", "watch", "option"],
        "build": ["source", "output", "force", "full"],
        "evaluate": ["source"],
        "load": ["path", "settings", "option"],
        "options": ["source"],
        "tradeoff": ["source", "write"],
        "uncertainty": ["source", "draws", "seed"],
        "years": ["source"],
    }
    assert {name: members(name) for name in workbook.__all__[:4]} == {
        "AuditResult": ["to_dict", "verdict"],
        "Inventory": ["warnings"],
        "Result": ["checks", "figures", "ledger", "to_dict"],
        "WorkbookError": [],
    }


def test_evaluate_gives_figures_checks_and_a_frame_for_each_ledger():
    result = workbook.evaluate(WORKED)
    assert (result.figures["read_warm"], result.figures["shared_raw"]) == (8, None)
    assert (result.checks["rto_met"], result.checks["pause_met"]) == ("pass", "unknown")
    for ledger, figure, value in (
        ("reads", "read_cold", 23),
        ("checkpoints", "write_sync", 25),
        ("network", "network_write_sync_payload", 200),
        ("capacity", "shared_usable", 337.5),
        ("recovery", "recovery_slack", 210),
        ("queue", "timeline_peak", 3),
    ):
        assert result.ledger(ledger).loc[figure, "value"] == pytest.approx(value)
    raw = result.ledger("capacity").loc["shared_raw"]
    assert math.isnan(raw["value"]) and raw["reason"] == "needs shared protection"
    assert list(result.ledger("jobs")["read_warm"]) == [2.5, 2.5, 3]
    assert result.ledger("jobs").attrs["units"]["read_warm"] == "GB/s"
    assert result.ledger("data").loc["Training corpus", "planned_size"] == 240
    assert result.ledger("overlaps").loc["All jobs", "read_cold"] == 23
    assert result.ledger("scenarios").loc["Full restart", "recovery_time"] == 690
    assert result.ledger("timeline")["level"].max() == 3
    assert result.ledger("checks").query("name == 'rto_met'")["subject"].tolist() == ["Full restart"]
    assert result.to_dict()["figures"]["write_drain"]["value"] == pytest.approx(5)
    with pytest.raises(KeyError, match="reads, checkpoints"):
        result.ledger("read")


def test_load_takes_what_ifs_and_raises_with_every_problem():
    assert workbook.evaluate(workbook.load(WORKED, settings=["jobs.C.read_rate=5 GB/s"])).figures["read_warm"] == 10
    with pytest.raises(workbook.WorkbookError) as raised:
        workbook.load(str(WORKED), settings=["jobs.Z.nodes=1", "jobs.A.nodes=many"])
    assert len(raised.value.problems) == 2


def test_build_then_audit_again_and_again(tmp_path):
    book, appendix = workbook.build(WORKED, tmp_path)
    assert appendix.name == "example-worked-rfp.md"
    assert workbook.audit(book).verdict == workbook.audit(book, against=WORKED).verdict == "clean"
    cell = workbook.evaluate(book).to_dict()["jobs"]["B"]["read_warm"]["cell"]
    book.write_bytes(edited(book.read_bytes(), ("set_value", cell, 1)))
    (finding,) = workbook.audit(book).to_dict()["findings"]
    assert (finding["cell"], finding["impact"]["read_warm"]) == (cell, {"from": 8, "to": 6.5})
    with pytest.raises(workbook.WorkbookError, match="workbook audit"):
        workbook.load(book)
