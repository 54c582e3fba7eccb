"""Drift in cells. In the worked example reads are 8 GB/s warm and 23 cold, and a restore adds 10."""

import re

import pytest
from pytest import approx

from tests.support.drift import area, formula_at, job, listed, only, site
from workbook.auditor.compare.findings import NO_IMPACT
from workbook.formats.xlsx.addresses import parse_area


def test_a_pasted_value_is_one_finding_though_cells_downstream_follow_it(reviewed):
    audit = reviewed(("set_value", job("B", "read_warm"), 1))
    finding = only(audit, "pasted-value", job("B", "read_warm"))
    assert (finding.name, finding.subject, finding.found) == ("read_warm", "B", "1")
    assert finding.impact.figures["read_warm"] == approx((8, 8 - finding.first_cell.sound + 1))
    assert audit.actual.figures["read_warm"] == finding.impact.figures["read_warm"][1]


def test_the_same_value_pasted_is_latent(audited):
    audit = audited(("paste_values", site("read_burst")))
    finding = only(audit, "pasted-value", site("read_burst"))
    assert (finding.latent, finding.impact, audit.verdict) == (True, NO_IMPACT, "drift")


def test_a_latent_paste_bites_once_an_input_changes(audited):
    audit = audited(
        ("paste_values", site("read_required")), ("set_value", site("service_margin"), 0.5), ("drop_stored_values",)
    )
    finding = only(audit, "pasted-value", site("read_required"))
    assert not finding.latent
    assert finding.impact.figures == {"read_required": (49.5, 33)}
    assert [each.figures["read_required"] for each in (audit.issued, audit.intended, audit.actual)] == [33, 49.5, 33]


def test_each_impact_is_that_finding_s_alone_and_the_largest_comes_first(audited):
    summary = area("summary", "value", "shared_usable").address()
    audit = audited(
        ("paste_values", site("read_warm")),
        ("set_formula", site("read_burst"), "=read_cold+restore_demand/2"),
        ("clear", site("write_required")),
        ("set_value", summary, 330),
        ("set_value", site("restore_demand"), 20),
    )
    assert listed(audit) == [
        ("formula-cleared", site("write_required")),
        ("pasted-value", site("restore_demand")),
        ("formula-changed", site("read_burst")),
        ("pasted-value", summary),
        ("pasted-value", site("read_warm")),
    ]
    _, restore, burst, capacity, _ = (finding.impact.figures for finding in audit.findings)
    assert (restore["read_required"], burst["read_required"]) == ((33, 43), (33, 28))
    assert capacity == {"shared_usable": (337.5, 330)}
    assert audit.actual.figures["read_required"] == 33  # together they cancel


def test_a_pass_pasted_over_a_check_s_result(audited):
    place = area("checks", "result", "uplinks_fit").address()
    finding = only(audited(("set_value", place, "pass")), "pasted-value", place)
    assert finding.impact.checks == {"uplinks_fit": ("unknown", "pass")}


def test_a_changed_constant_of_the_model(audited):
    place = site("default_site_network_margin")
    finding = only(audited(("set_value", place, 1)), "formula-changed", place)
    assert "the model's number was changed" in finding.message


def test_a_wrong_formula_filled_down_is_one_finding(reviewed):
    column, first = area("job_reads", "read_cold", "*"), job("A", "read_cold")
    audit = reviewed(("set_formula", first, f"=N({job('A', 'read_warm')})"), ("fill_down", column.address()))
    finding = only(audit, "formula-changed", column.address())
    assert finding.impact.figures["read_cold"] == approx((23, 8))


def test_a_pasted_block_and_a_pasted_sheet_are_one_finding_each(reviewed):
    left, right = area("job_reads", "read_warm", number=1), area("job_reads", "read_cold", number=3)
    block = left._replace(bottom=right.bottom, right=right.right).address()
    audit = reviewed(("paste_values", block), ("paste_values", "Capacity!A1:Z200"))
    assert sorted((each.code, each.area.sheet, each.latent) for each in audit.findings) == [
        ("pasted-value", "Capacity", True),
        ("pasted-value", "Reads by job", True),
    ]
    assert ("pasted-value", block) in listed(audit)


def test_a_shortened_total_says_what_it_leaves_out(audited):
    place, columns = site("read_cold"), [area("job_reads", key, "*") for key in ("read_cold", "instances")]
    formula = formula_at(place)
    for whole in columns:
        formula = formula.replace(whole.local("$"), whole._replace(top=whole.top + 1).local("$"))
    finding = only(audited(("set_formula", place, formula)), "range-shortened", place)
    assert finding.differs.startswith("read_cold[all] became read_cold[B to ")
    assert finding.impact.figures["read_required"] == (33, 33 - 10)


def test_a_reference_to_another_row_is_told_in_the_model_s_words(audited):
    place, own, other = (
        area("job_reads", "dataset_cold", number=2).address(),
        *(area("job_reads", "read_bytes", number=n).local() for n in (2, 1)),
    )
    finding = only(audited(("set_formula", place, formula_at(place).replace(own, other))), "formula-changed", place)
    assert finding.differs == "read_bytes became read_bytes[A]"


@pytest.mark.parametrize(
    ("formula", "said", "reason"),
    [
        ("=read_required+1", "depends on itself", "depends on itself"),
        ("=read_cold/0", "#DIV/0!", ""),
        ("=read_cold+#REF!", "#REF!", ""),
        ("='[prices.xlsx]Sheet 1'!A1", "another file", "another file"),
    ],
)
def test_broken_formulas(audited, formula, said, reason):
    audit = audited(("set_formula", site("read_burst"), formula))
    finding = only(audit, "broken-formula", site("read_burst"))
    assert said in finding.message + finding.differs
    if reason:
        assert reason in finding.unverified
        assert (finding.impact, "read_required" in audit.actual.figures) == (None, False)
    else:
        assert str(finding.impact.figures["read_burst"][1]) == said
        assert finding.impact.figures["read_required"] == (33, "– not computed")  # as the summary shows an error


def test_a_formula_that_reads_a_reviewer_s_own_cells_is_followed_there(audited):
    audit = audited(
        ("set_value", "Reads!K2", 0.5),
        ("set_formula", "Reads!K3", "=K2*restore_demand"),
        ("set_name", "my_share", "Reads!$K$3"),
        ("set_formula", site("read_burst"), "=IFERROR(read_cold+my_share,0)"),
    )
    assert only(audit, "formula-changed", site("read_burst")).impact.figures["read_required"] == (33, 28)


def test_changed_labels(audited):
    unit = area("reads", "unit", "read_cold").address()
    audit = audited(("set_value", unit, "Gb/s"), ("set_value", "Summary!A2", "Final"))
    assert sorted(listed(audit)) == sorted(("label-changed", place) for place in (unit, "Summary!A2"))


def test_a_plug_in_an_inserted_ledger_row_counts_but_a_note_there_does_not(reviewed):
    sizes = formula_at(site("shared_data")).partition("SUM(")[2].partition(":")[0]
    cell = parse_area(sizes, "Capacity")
    cell = cell._replace(top=cell.top + 1, bottom=cell.top + 1)
    note = cell._replace(top=cell.top + 1, bottom=cell.top + 1).address()
    audit = reviewed(
        ("insert_rows", cell.sheet, cell.top, 2), ("set_value", cell.address(), -40), ("set_value", note, "ok")
    )
    finding = only(audit, "formula-changed", cell.address())
    assert finding.impact.figures["shared_usable"] == approx((337.5, 337.5 - 40 / 0.8))


def test_a_deleted_sheet_is_one_finding(reviewed):
    audit = reviewed(("delete_sheet", "Network"))
    assert "network_read_burst_required" in only(audit, "formula-cleared", "Network!A1").impact.figures
    assert audit.intended.figures == audit.issued.figures


def test_a_formula_cut_and_pasted_elsewhere_is_one_finding_that_costs_nothing(reviewed):
    audit = reviewed(("move_cells", site("read_burst"), "Reads!J9"))
    assert only(audit, "formula-cleared", site("read_burst")).impact.figures == {"read_burst": (33, None)}
    assert audit.actual.figures["read_required"] == 33


def test_a_result_slipped_in_among_the_checks(reviewed):
    cell = area("checks", "result", "rto_met")
    only(
        reviewed(("insert_rows", "Checks", cell.top, 1), ("set_value", cell.address(), "pass")),
        "formula-changed",
        cell.address(),
    )


def test_the_fingerprint_cleared_from_the_summary(audited):
    assert "Inputs as built" in only(audited(("clear", "Summary!A2")), "label-changed", "Summary!A2").expected


def test_changes_that_look_like_respellings(audited):
    total = site("shared_data")
    audit = audited(
        ("set_value", "Manifest!B1", 5),
        ("set_name", "read_cold", "Manifest!$B$1", "Manifest"),
        ("set_formula", site("read_burst"), formula_at(site("read_burst")).replace("read_cold", "Manifest!read_cold")),
        ("set_formula", total, re.sub(r"SUM\((.*?)\)", r"SUM(_xlfn.SINGLE(\1))", formula_at(total))),
    )
    assert listed(audit) == [("formula-changed", total), ("formula-changed", site("read_burst"))]
    assert audit.findings[1].impact.figures["read_required"] == (33, 5 + 10)
