import pytest

from tests.support.drift import area, job, listed, only, site
from workbook.auditor.compare.values import agrees


def test_a_stored_value_that_its_formula_does_not_give(audited):
    summary = area("summary", "value", "read_required").address()
    audit = audited(
        ("set_stored", site("read_required"), 20), ("set_stored", summary, 20), ("set_stored", job("A", "read_cold"), 9)
    )
    assert listed(audit) == [("stale-value", job("A", "read_cold"))]
    assert audit.findings[0].impact.figures == {"read_required": (33, 20)}


def test_unrelated_stale_values_are_a_finding_each(audited):
    audit = audited(("set_stored", site("shared_usable"), 300), ("set_stored", site("recovery_time"), 100))
    assert listed(audit) == [("stale-value", site("recovery_time")), ("stale-value", site("shared_usable"))]


def test_an_input_changed_without_recalculating_is_one_finding(audited):
    audit = audited(("set_value", site("service_margin"), 0.5))
    (finding,) = audit.findings
    assert (finding.code, finding.impact.figures["read_required"]) == ("stale-value", (49.5, 33))
    assert len(audit.input_changes) == 1


def test_a_formula_edited_in_the_xml_is_not_also_stale(audited):
    audit = audited(("set_formula", site("read_burst"), "=read_cold"), ("set_stored", site("read_burst"), 33))
    assert only(audit, "formula-changed", site("read_burst")).impact.figures["read_required"] == (33, 23)


def test_a_latent_paste_does_not_excuse_a_stale_value_downstream(audited):
    audit = audited(("paste_values", site("read_cold")), ("set_stored", site("read_required"), 20))
    assert listed(audit) == [("stale-value", site("read_required")), ("pasted-value", site("read_cold"))]


def test_manual_calculation_is_the_one_cause_of_what_it_left_stale(audited):
    (finding,) = audited(("manual_calculation",), ("set_value", site("service_margin"), 0.5)).findings
    assert (finding.code, finding.found, finding.impact.figures["read_required"]) == (
        "stale-value",
        "manual",
        (49.5, 33),
    )


def test_settings_are_drift_before_any_value_is_stale(audited):
    audit = audited(("manual_calculation",), ("calculation", "fullPrecision", "0"))
    assert [(each.code, each.found) for each in audit.findings] == [
        ("stale-value", "as displayed"),
        ("stale-value", "manual"),
    ]


def test_an_empty_text_stored_as_0_is_not_stale_but_any_other_number_is(audited):
    spare = area("job_reads", "read_warm", number=9).address()
    assert listed(audited(("set_stored", spare, 0))) == []
    assert listed(audited(("set_stored", spare, 5))) == [("stale-value", spare)]


@pytest.mark.parametrize(("number", "same"), [("75.778999999999999998", True), ("75,779", True), ("75.7789", False)])
def test_a_number_inside_a_text_may_be_spelled_as_another_program_does(number, same):
    assert agrees("short by 75.779 GB/s", f"short by {number} GB/s") == same
