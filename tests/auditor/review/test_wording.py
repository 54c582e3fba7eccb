"""Harmless words raise no alarm, and an input may be worked out from other cells."""

import pytest

from tests.support.editions import stored_worked
from tests.support.reviewing import audited
from tests.support.xml_edit import edited
from workbook.auditor.compare.words import same_words
from workbook.auditor.json_report import audit_json


def test_harmless_words_and_worked_out_inputs(libreoffice):
    book = stored_worked()
    prose = book.cell("summary", "read_required", "words")
    built = book.blueprint.sheets["summary"].cells
    context = book.lines("reads", "by job")
    edits = [
        ("unprotect",),
        ("set_value", book.cell("summary", "write_required", "words"), built["write_required"]["words"].content + "."),
        ("set_value", book.cell("summary", "read_required", "label"), "READ  THROUGHPUT:"),
        ("set_value", book.cell("summary", "read_required", "unit"), "GB / s"),
        (
            "set_value",
            book.cell("checks", "rto_met", "label"),
            book.blueprint.sheets["checks"].cells["rto_met"]["label"].content.upper(),
        ),
        ("set_value", book.cell("jobs", "end", "name"), "END OF TABLE: add rows above"),
        ("set_value", prose, "The most that is ever read"),
        ("add_sheet", "Workings"),
        ("set_value", "Workings!A1", 1),
        ("set_formula", "Workings!A2", "=A1*1.4"),
        ("set_formula", book.job(1, "read_bytes"), "=Workings!A1+Workings!A2"),
        ("set_formula", book.job(2, "hit_rate"), same_rate := "=" + book.job(1, "hit_rate").partition("!")[2]),
        ("delete_rows", "Reads", *context),
        ("delete_rows", "Summary", *book.lines("summary", "How to read")),
    ]
    audit = audited(libreoffice.save(book.data, edits))
    assert [(finding.code, finding.area.sheet) for finding in audit.findings] == [
        ("wording-changed", sheet) for sheet in ("Summary", "Reads", "Summary")
    ]
    reworded = audit.findings[-1]
    assert (reworded.area.address(), reworded.found) == (prose, "The most that is ever read")
    assert reworded.expected.startswith("Peak: every job starts")
    changes = {each["path"]: (each["to"], each["formula"]) for each in audit_json(audit)["input_changes"]}
    assert changes == {"jobs.A.read_bytes": (2.4, "=Workings!A1+Workings!A2"), "jobs.B.hit_rate": (0.75, same_rate)}
    assert audit.verdict == "inputs-changed"
    assert audit.actual.figures["read_required"] == audit.intended.figures["read_required"] == pytest.approx(43)


def test_what_stays_an_error(libreoffice):
    book = stored_worked()
    texts = {
        book.cell("summary", "read_required", "unit"): "Gb/s",
        book.cell("summary", "shared_usable", "label"): "Shared capacity, raw or so",
        book.cell("reads", "read_cold", "status"): "policy",
        "Summary!A2": "Storage to buy, and how far the figures can be trusted. Inputs as built: 0000-0000-0000",
    }
    edits = [
        ("unprotect",),
        *(("set_value", place, text) for place, text in texts.items()),
        ("add_sheet", "Workings"),
        ("set_formula", "Workings!A1", "=write_required/100"),
        ("set_formula", book.job(1, "hit_rate"), "=Workings!A1"),
    ]
    audit = audited(libreoffice.save(book.data, edits))
    found = {finding.area.address(): finding.code for finding in audit.findings}
    assert found == dict.fromkeys(texts, "label-changed") | {book.job(1, "hit_rate"): "bad-input"}


def test_inputs_that_cannot_be_worked_out():
    book = stored_worked()
    own, name, chance = book.job(1, "read_bytes"), book.job(2, "read_bytes"), book.job(1, "read_window")
    formulas = {own: f"={own}*1", name: "=nowhere*2", chance: "=Jobs!A99+RAND()"}
    audit = audited(edited(book.data, *(("set_formula", *each) for each in formulas.items())))
    messages = {each.area.address(): each.message for each in audit.findings if each.code == "bad-input"}
    assert len(audit.findings) == len(messages) == 3
    assert "depends on itself" in messages[own] and "no cell" in messages[name] and "not fixed" in messages[chance]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Read throughput", " read-throughput. ", True),
        ("TB", "tb", True),
        ("GB/s", "Gb/s", False),
        ("TB", "TiB", False),
        ("1.5", "15", False),
        ("1 of 12", "11 of 2", False),
        ("5 s", "-5 s", False),
        ("a × (1 + b)", "a × 1 + b", False),
        ("a × b", "a ÷ b", False),
        ("%", "", False),
        ("–", "", False),
    ],
)
def test_which_texts_say_the_same(one, other, same):
    assert same_words(one, other) == same
