from pytest import approx

from tests.support.drift import area, listed, only, site

SINGLE = "site_network_margin"


def test_a_name_re_pointed_costs_what_the_other_cell_holds(audited):
    efficiency = area("site", "value", "site_network_efficiency").address("$")
    finding = only(audited(("set_name", SINGLE, efficiency)), "name-changed", site("network_margin"))
    assert finding.impact.figures["network_write_burst_required"] == approx((200 / 0.7 * 1.25, 200 / 0.7 * 1.7))


def test_a_shadow_counts_only_on_its_own_sheet(audited):
    warm = area("reads", "value", "read_warm").address("$")
    finding = only(audited(("set_name", "read_cold", warm, "Reads")), "name-changed", site("read_cold"))
    assert finding.impact.figures["read_required"] == (33, 8 + 10)
    assert "network_read_cold_payload" not in finding.impact.figures


def test_a_deleted_name_is_one_finding(reviewed):
    finding = only(reviewed(("delete_name", SINGLE)), "name-changed", site("network_margin"))
    assert finding.impact.figures["network_write_sync_required"] == (approx(200 / 0.7 * 1.25), "– withheld")


def test_a_shortened_name_leaves_out_what_programs_differ_on(audited):
    whole = area("data", "size", "key..end")
    audit = audited(("set_name", "data_size", whole._replace(bottom=whole.top + 1).address("$")))
    finding = only(audit, "range-shortened", whole.address())
    assert {"shared_usable", "ledgers_cover_jobs"} <= set(finding.impact.left_out)
    assert "ledgers_cover_jobs" not in audit.actual.checks and "shared_usable" not in audit.actual.figures


def test_a_sorted_block_of_single_inputs_is_one_finding(reviewed):
    first, last = sorted(area("site", "value", name).top for name in ("site_network_efficiency", SINGLE))
    audit = reviewed(("sort", f"Site!A{first}:E{last}", 1, False))
    assert [code for code, _ in listed(audit)] == ["name-changed"]
    assert "as after a sort" in audit.findings[0].message
    assert audit.intended.figures == audit.issued.figures != audit.actual.figures
