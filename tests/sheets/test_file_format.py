"""Workbooks in circulation hold these values. A change to one must fail here, and not in someone's audit."""

import ast

from tests.support.examples import ROOT
from workbook.sheets import file_format

RELEASED = {
    "MARKER": "gpu-storage-workbook: ",
    "MANIFEST_MARKER": "gpu-storage-workbook: manifest",
    "BANNER_ROWS": 3,
    "IDENTIFYING_NAMES": ("read_required", "checks_result"),
    "SUMMARY": "summary",
    "CHECKS": "checks",
    "PROVENANCE": "provenance",
    "TIMELINE": "timeline",
    "SIGN_OFF": "sign_off_",
    "BODY": "body",
    "HEADING": "key",
    "END": "end",
    "LABEL": "label",
    "UNIT": "unit",
    "WORDS": "words",
    "BAND": "heading",
    "ALL_CHECKS": "checks",
    "VALUE": "value",
    "RESULT": "result",
    "STATUS": "status",
    "BASIS": "basis",
    "INDEX": "index",
    "NUMBER": "number",
    "NAME": "name",
    "NOTES": "notes",
    "PROVENANCE_KEYS": ("section", "row", "field"),
    "STEPS": "steps",
    "MARKED": "yes",
    "OWN": "=",
    "ABOVE": "^",
    "WHOLE": "*",
    "BELOW": "+",
    "SPAN": "key..end",
    "WATCHED_BELOW": 50,
    "SITE": "site.",
    "CHECK": "site.check_",
    "DRIVER_SUFFIX": "_driver",
    "ARRAY": "array-",
    "NOT_COMPUTED": "– not computed",
    "CHANGED": "changed_since_issue",
    "PRIVATE": "private ",
    "CHART": "chart",
    "WITHHELD": "– withheld",
    "INPUT_FAULT": "input_fault",
    "INPUT_PROBLEM": "input_problem",
}


def test_the_values_are_those_that_were_released():
    assert {name: value for name, value in vars(file_format).items() if name.isupper()} == RELEASED


def test_marks_and_styles_are_read_as_they_were_released():
    assert file_format.mark_key("overlaps", 2) == "overlaps:2"
    assert [file_format.is_mark(content) for content in ("recovery:1", "hit_rate")] == [True, False]
    assert [file_format.kind_in(style) for style in ("figure-right:RATE", "label")] == ["RATE", ""]
    assert [file_format.shows_unit(style) for style in ("unit", "column-unit", "words")] == [True, True, False]


def test_the_audit_imports_nothing_of_todays_layout():
    imported = {
        node.module
        for path in (ROOT / "workbook/auditor").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module
    }
    assert "sheets.file_format" in imported
    assert {module for module in imported if module.startswith(("sheets.compiler", "sheets.layout."))} == set()
