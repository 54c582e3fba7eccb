"""Whatever a reviewer does, the audit ends in a report or a one-line reason."""

import random
import re

import pytest

from tests.support.reviewing import Reviewer, audited, plan
from tests.support.xml_edit import Package
from workbook.auditor.copies.annotation import annotated_bytes
from workbook.auditor.copies.not_carried import not_carried
from workbook.auditor.json_report import audit_json
from workbook.auditor.report import audit_blocks
from workbook.errors import WorkbookError
from workbook.inventory.rules import check_inventory
from workbook.sources import audit_file

VALUES = [None, 0, -1, 2, 0.5, 1e300, 1e-300, 46000, "", " ", "yes", "all", "marked", "delta", "End", "5 TB", "#N/A"]
FORMULAS = ["=1/0", "=TRUE()", '=""', "=A1", "=job_name", "=SUM(", "={1,2}", "=NOW()", "=[1]Other!A1", "=2^9999"]
INPUT_SHEETS = ["jobs", "jobs", "jobs", "data", "site", "schedule", "recovery_inputs", "boundaries", "provenance"]


def assert_reported(path):
    audit = audit_file(path)
    assert list(audit_blocks(audit)) and audit_json(audit)["verdict"] == audit.verdict
    assert all(list(not_carried(audit))) and annotated_bytes(audit)
    errors = [violation for violation in check_inventory(audit.inventory) if violation.severity == "error"]
    assert [error for error in errors if error.address.row] == []
    if audit.verdict == "clean":
        assert audit.inventory.fingerprint == audit.baseline.fingerprint


def any_sheet(reviewer, dice, keys=INPUT_SHEETS):
    return reviewer.sheets[dice.choice([key for key in keys if key in reviewer.sheets])]


def somewhere(layout, dice):
    return dice.randint(1, min(len(layout.lines) + 2, 16)), dice.randint(1, len(layout.columns))


@pytest.mark.seeds(1)
def test_anything_typed_anywhere(tmp_path, seed):
    dice, reviewer, package = random.Random(seed), Reviewer(), Package(plan()[1])
    for _ in range(dice.choice((3, 20, 80))):
        layout = any_sheet(reviewer, dice)
        line, column = somewhere(layout, dice)
        cell = layout.cell(line, column) if layout.rows else layout.cell(dice.randint(4, len(layout.lines)), "value")
        if dice.random() < 0.2:
            package.set_formula(cell, dice.choice(FORMULAS))
        else:
            package.set_value(cell, dice.choice(VALUES))
    (path := tmp_path / "typed.xlsx").write_bytes(package.save())
    assert_reported(path)


@pytest.mark.seeds(1)
def test_anything_deleted_moved_or_sorted(tmp_path, libreoffice, seed):
    dice, reviewer = random.Random(seed), Reviewer()
    for _ in range(dice.randint(1, 6)):
        layout = any_sheet(reviewer, dice, INPUT_SHEETS if dice.random() < 0.8 else list(reviewer.sheets)[:8])
        line, column = somewhere(layout, dice)
        size = dice.choice((1, 1, 3, 40))
        block, first = layout.cell(line, column, line + size, column + dice.choice((0, 2, 70))), (column, line)
        edits = [
            *((verb, layout.title, dice.choice((line, column)), size) for verb in ("delete_rows", "delete_columns")),
            *((verb, block, layout.cell(*somewhere(layout, dice))) for verb in ("move_cells", "copy_cells")),
            ("clear", block),
            ("sort", block, first[layout.across]),
        ]
        reviewer.do(*dice.choice(edits))
    (path := tmp_path / "mangled.xlsx").write_bytes(libreoffice.save(plan()[1], reviewer.edits))
    assert_reported(path)


@pytest.mark.seeds(3)
def test_a_damaged_part_gives_a_reason_or_a_report(seed):
    dice, package = random.Random(seed), Package(plan()[1])
    name = dice.choice(["xl/workbook.xml", "xl/styles.xml", "xl/_rels/workbook.xml.rels", package.sheets["Jobs"]])
    part = package.parts[name]
    spots = [found.span() for found in re.finditer(rb'(?<==")[^"]+|(?<=>)[^<]+', part)]
    for start, end in sorted(dice.sample(spots, 3), reverse=True):
        part = part[:start] + dice.choice((b"", b"-1", b"99999999", b"nan", b"x", b"<")) + part[end:]
    package.parts[name] = part
    try:
        audit = audited(package.save())
    except WorkbookError as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert list(audit_blocks(audit))
