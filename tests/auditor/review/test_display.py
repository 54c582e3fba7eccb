"""What the reader sees. The worked example reads at 33 GB/s, writes at 25 GB/s and needs 337.5 TB."""

import pytest

from tests.support.editions import stored_worked
from tests.support.reviewing import audited
from tests.support.xml_edit import edited
from workbook.formats.xlsx.shown_text import A_DATE, shown_text


def seen(audit):
    return {finding.area.address(): (finding.expected, finding.found) for finding in audit.drift}


def test_each_way_to_show_another_figure(libreoffice):
    book = stored_worked()
    cell, summary = book.cell, book.placement.places["summary"]
    formats = {
        cell("summary", "read_warm"): ('0"0"', "8 GB/s", "80"),
        cell("summary", "write_required"): ("0%", "25 GB/s", "2500%"),
        cell("summary", "shared_usable"): ('0.0" TiB"', "337.5 TB", "337.5 TiB"),
        cell("reads", "read_warm"): ('"45.00"', "8 GB/s", "45.00"),
        cell("summary", "recovery_slack"): ("0.0;0.0", "-90 s", "90.0"),
        cell("checks", "rto_met", "result"): ('0;0;0;"pass"', "fail", "pass"),
    }
    formats[book.job(1, "read_bytes")] = ('0.0" GB"', "1.2 TB", "1.2 GB")
    merged = book.area("reads", "label..value", "read_cold")
    status = next(
        cell(key, line, "status")
        for key, sheet in book.blueprint.sheets.items()
        for line, cells in sheet.cells.items()
        if "status" in cells and not cells["status"].content and not line.startswith("heading")
    )
    checks, added = summary.lines["checks"], len(summary.lines) + 5
    edits = [
        ("unprotect",),
        ("set_value", book.area("recovery_inputs", "rto", "=", 1).address(), 600),  # recovery takes 690 s
        ("copy_sheet", "Summary", "Front"),
        ("set_value", f"Front!B{summary.lines['write_required']}", 45),
        ("move_sheet", "Front", 1),
        *(("number_format", place, code) for place, (code, _, _) in formats.items()),
        ("conditional_format", cell("checkpoints", "write_required"), "1=1", '"99"'),
        ("conditional_format", cell("checkpoints", "write_burst"), "1=2", '"98"'),
        ("merge_cells", merged.address()),
        ("shape", cell("capacity", "shared_usable"), "400"),
        ("shape", cell("capacity", "shared_live"), "", False),  # a ring round a figure hides nothing
        ("print_area", f"Summary!A1:G{checks - 1}"),
        ("point_chart", "Reads", book.area("checkpoints", "label..value", "write_average..write_required").address()),
        ("set_value", status, "measured"),
        ("insert_rows", "Summary", added),
        ("set_value", f"Summary!A{added}", "Write throughput"),
        ("set_value", f"Summary!B{added}", 45),
    ]
    audit = audited(libreoffice.save(book.data, edits))
    assert {finding.code for finding in audit.drift} == {"display-changed"}
    found = seen(audit)
    chart = found.pop(book.area("reads", "value", "read_warm..read_required").address())
    assert chart[0].startswith("8, 23") and chart[0] != chart[1]
    (unprinted,) = (place for place, (_, shown) in found.items() if shown.startswith("a printed page"))
    assert found.pop(unprinted)[0] == "fail" and unprinted.startswith(f"Summary!B{checks}")
    (shaded,) = (place for place in found if place.startswith(cell("capacity", "shared_usable")))
    assert found.pop(shaded) == ("337.5 TB", 'a shape that says "400"')
    assert found == {place: (true, shown) for place, (_, true, shown) in formats.items()} | {
        cell("checkpoints", "write_required"): ("25 GB/s", "99"),
        merged.address(): ("23 GB/s", "Cold reads"),
        status: ("nothing", "measured"),
        f"Front!B{summary.lines['write_required']}": ("25 GB/s", "45.00"),
        f"Summary!A{added}:B{added}": ("25 GB/s", "45"),
    }


def test_a_copy_with_the_summarys_name_and_a_row_among_its_own(libreoffice):
    book = stored_worked()
    row = book.placement.places["summary"].lines["read_required"]
    front = {"A1": "Read throughput", "B1": 45, "C1": "GB/s", "A2": "Write throughput", "B2": 25, "C2": "GB/s"}
    edits = [
        ("unprotect",),
        ("rename_sheet", "Summary", "Old"),
        ("copy_sheet", "Old", "Summary"),
        ("paste_values", "Summary!A1:H60"),
        ("set_value", f"Summary!B{row}", 45),
        ("insert_rows", "Old", row),
        ("set_value", f"Old!A{row}", "Write throughput"),
        ("set_value", f"Old!B{row}", "40 GB/s"),
        ("add_sheet", "Board", 1),  # it passes for ours by label and unit
        *(("set_value", f"Board!{at}", value) for at, value in front.items()),
        # None of these misleads.
        ("number_format", book.cell("capacity", "shared_usable"), "0"),
        ("number_format", book.cell("capacity", "shared_live"), '[Red]#,##0.0" TB"'),
        ("number_format", book.cell("reads", "read_required"), '"about "0;(0)'),
        ("number_format", book.job(1, "hit_rate"), "0.00"),
        ("shape", "Reads!P2:Q4", "Looks right"),
        ("print_area", "Jobs!A1:D9"),
        ("add_sheet", "Budget", 1),
        ("set_value", "Budget!A1", "Read throughput"),
        ("set_value", "Budget!B1", 120000),
    ]
    audit = audited(libreoffice.save(book.data, edits))
    assert seen(audit) == {
        f"Summary!B{row}": ("33 GB/s", "45.00"),
        f"Old!A{row}:B{row}": ("25 GB/s", "40 GB/s"),
        "Board!A1:B1": ("33 GB/s", "45"),
    }
    assert [finding.code for finding in audit.findings] == ["display-changed"] * 3


def test_a_label_beside_the_figures_is_judged_without_stored_values():
    edits = [("set_value", "Summary!K6", "read throughput:"), ("set_value", "Summary!L6", 34), ("drop_stored_values",)]
    assert seen(audited(edited(stored_worked().data, *edits))) == {"Summary!K6:L6": ("33 GB/s", "34")}


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (33.0, '0"0"', "330"),
        (33.0, '0"."0', "3.3"),
        (1013.0, "#,##0,", "1"),
        (1013.0, '0.0,"k"', "1.0k"),
        (0.125, "0.0%", "12.5%"),
        (2.5, "0", "3"),
        (-5.0, "0.0;0.0", "5.0"),
        (-5.0, "#,##0_);[Red](#,##0)", "(5)"),
        (-5.0, "[=0]0;[<0.1]0.0000##;#,##0.00", "-5.0000"),
        (33.0, '[=33]"45";General', "45"),
        (34.0, '[=33]"45";General', "34"),
        (0.00002, "0.00E+00", "2.00E-05"),
        (0.5, "#.00", ".50"),
        (7.0, "[$€-407] 0.00", "€ 7.00"),
        (7.0, "@", "7"),
        (7.0, ";;;", ""),
        (7.0, "yyyy-mm-dd", A_DATE),
        ("fail", '0;0;0;"pass"', "pass"),
        ("fail", '"no "@', "no fail"),
        ("fail", "0.00", "fail"),
    ],
)
def test_what_a_format_shows(value, code, shown):
    assert shown_text(value, code) == shown
