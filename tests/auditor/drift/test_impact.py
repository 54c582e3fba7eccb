"""An impact is a number only if it can be trusted, and a great many cost a fixed amount of work."""

import json
import sys
import threading
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from pytest import approx

from tests.support.drift import area, job, listed, only, site
from tests.support.mutations import disagreements
from workbook.auditor.compare.findings import LEFT_OUT
from workbook.auditor.price import pricing
from workbook.cli import main
from workbook.formats.xlsx import engine, engine_process
from workbook.sources import audit_file

STAND_IN = """
import json, os, sys, time
for formula, *probes in json.load(sys.stdin)["groups"]:
    if "666" in formula:
        os._exit(1)
    if "777" in formula:
        time.sleep(600)
    print(json.dumps([1.0] * (1 + len(probes))), flush=True)
"""


def test_a_crash_or_a_stall_costs_only_that_finding_s_impact(audited, monkeypatch):
    monkeypatch.setattr(engine_process, "child_command", lambda: [sys.executable, "-c", STAND_IN])
    monkeypatch.setattr(engine_process, "TIMEOUT_SECONDS", 1.5)
    formulas = {"read_warm": "=666", "read_required": "=777", "write_required": "=write_burst*2"}
    audit = audited(*(("set_formula", site(name), formula) for name, formula in formulas.items()))
    found = {finding.name: finding for finding in audit.findings}
    assert "crashed" in found["read_warm"].unverified
    assert "stalled" in found["read_required"].unverified
    assert found["write_required"].impact.figures == {"write_required": (25, 50)}
    assert ("read_required" in audit.actual.figures, audit.actual.figures["write_required"]) == (False, 50)


def test_formulas_that_cannot_be_trusted_are_still_drift(audited):
    reasons = {
        "read_warm": ("=CEILING(read_cold,5)", "CEILING"),
        "read_required": ("=" + "(" * 3000 + "1" + ")" * 3000, "cannot be read"),
        "write_required": ("=" + "+".join(["1"] * 3000), "cannot be read"),
        "shared_usable": ('=IF("a"<"B",1,2)', "the order of two texts"),
        "recovery_time": ("=IF(0.1+0.2=0.3,1,2)", "differ in their last digit"),
    }
    audit = audited(*(("set_formula", site(name), formula) for name, (formula, _) in reasons.items()))
    assert {(finding.code, finding.impact) for finding in audit.findings} == {("formula-changed", None)}
    assert {each.name for each in audit.findings if reasons[each.name][1] in each.unverified} == set(reasons)


@pytest.fixture
def two_pastes(audited):
    """A's 2 TB saves become 2.2 TB, and C's cold reads 100 GB/s."""
    return lambda: audited(
        ("set_value", job("C", "read_cold"), 100),
        ("set_value", area("job_saves", "generation_size", number=1).address(), 2.2),
    )


@pytest.mark.parametrize("failure", ["stalled", "crashed"])
def test_a_failure_of_the_audits_own_engine_is_a_clear_error(failure, saved, monkeypatch):
    path, ended = saved(), threading.Event()

    def evaluate_all():
        if failure == "crashed":
            raise BaseException("a panic")
        ended.wait()

    evaluate = engine.Engine._evaluate
    monkeypatch.setattr(engine, "STALLED_AFTER", 0.1)
    monkeypatch.setattr(
        engine.Engine, "_evaluate", lambda self, _, end: evaluate(self, SimpleNamespace(evaluate_all=evaluate_all), end)
    )
    result = CliRunner().invoke(main, ["audit", str(path)])
    ended.set()
    assert (result.exit_code, f"a formula {failure} the formula engine" in result.stderr) == (2, True)


def test_beyond_the_limit_the_largest_is_kept_and_every_finding_stands(two_pastes, monkeypatch):
    whole = two_pastes()
    monkeypatch.setattr(pricing, "WORK_LIMIT", 0)
    audit = two_pastes()
    assert (listed(audit), audit.actual) == (listed(whole), whole.actual)
    assert audit.findings[0].impact == whole.findings[0].impact
    assert [each.unverified for each in audit.findings[1:]] == [LEFT_OUT]


def test_all_effects_lifts_the_limit(saved, monkeypatch):
    monkeypatch.setattr(pricing, "WORK_LIMIT", 0)
    path = saved(
        ("set_value", job("C", "read_cold"), 100),
        ("set_value", job("A", "write_burst"), 20),
        ("set_value", job("B", "generation_size"), 1.001),
    )
    result = CliRunner().invoke(main, ["audit", str(path), "--all-effects", "--format", "json"])
    impacts = {finding["name"]: finding["impact"] for finding in json.loads(result.stdout)["findings"]}
    assert impacts["read_cold"]["read_cold"] == {"from": 23, "to": 10 + 10 + 100}
    assert impacts["write_burst"]["write_burst"] == approx({"from": 25, "to": 20 + 1000 / 120})
    assert impacts["generation_size"]["shared_checkpoints"] == approx({"from": 9, "to": 9.003})
    assert [each.unverified for each in audit_file(path).findings].count(LEFT_OUT) == 2


def test_what_an_error_reaches_is_as_in_libreoffice_or_left_out(saved, libreoffice):
    place = job("A", "read_cold")
    path = saved(("set_formula", place, '="Ten"+7'))
    audit = audit_file(path)
    only(audit, "broken-formula", place)
    assert disagreements("worked", audit, libreoffice.save(path.read_bytes())) == {}
    assert audit.actual.figures["shared_usable"] == 337.5
