"""The walk-through of docs/review.md, run as it is written."""

import re
import shlex
from pathlib import Path

import openpyxl
from click.testing import CliRunner

from tests.support.editions import read_edition
from tests.support.examples import ROOT
from tests.support.xml_edit import edited
from workbook.cli import main


def finance(book):
    price = f"={book.cell('summary', 'read_required')}*1000"
    cell = book.job(1, "read_bytes")
    return [
        ("set_value", cell, 2.4),
        ("comment", cell, "Doubled?"),
        ("add_sheet", "Budget"),
        ("set_formula", "Budget!A1", price),
    ]


def board(book):
    typed = {"value": 40, "reason": "Board minute 14", "approved_by": "Finance", "date": "2026-12-01"}
    edits = [("set_value", book.find(f"read_required_{name}"), value) for name, value in typed.items()]
    return [*edits, ("set_value", book.find("sign_off_approved_by"), "The board")]


REVIEWERS = {
    "finance.xlsx": ("sent/plan.xlsx", finance),
    "ops.xlsx": (
        "sent/plan.xlsx",
        lambda book: [("set_value", book.job(1, "read_bytes"), 1.8), ("set_value", book.job(2, "hit_rate"), 0.5)],
    ),
    "board.xlsx": ("round-2.xlsx", board),
    "ops-2.xlsx": ("round-2.xlsx", lambda book: [("set_value", book.cell("site", "site_network_margin"), 0.3)]),
}


def squeezed(text):
    return " ".join(text.split())


def test_every_command_runs_and_prints_what_the_page_shows(libreoffice, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/review.md").read_text(encoding="utf-8")
    for kind, block in re.findall(r"```(sh|text)\n(.*?)```", page, re.DOTALL):
        for line in block.splitlines():
            if kind == "sh":
                words = shlex.split(line.partition(">")[0], comments=True)[1:]
                for name in (word for word in words if word in REVIEWERS and not Path(word).exists()):
                    book = read_edition(Path(REVIEWERS[name][0]))
                    edits = REVIEWERS[name][1](book)
                    if name == "finance.xlsx":
                        Path(name).write_bytes(libreoffice.save(book.data, edits))
                    else:
                        Path(name).write_bytes(edited(book.data, *edits, ("drop_stored_values",)))
                result = CliRunner().invoke(main, words, catch_exceptions=False)
                assert result.exit_code == line.endswith("# exits 1"), (line, result.output)
            else:
                assert squeezed(line) in squeezed(result.stdout)
    assert "Doubled?" in result.stderr
    final = openpyxl.load_workbook("final.xlsx", data_only=True)
    assert final["Budget"]["A1"].value == 40_000 and "Budget (2)" not in final
    history = " ".join(str(row[3]) for row in final["Checks"].values)
    assert all(
        said in history for said in ("ops.xlsx: jobs.A", "board.xlsx: Approved by The board", "ops-2.xlsx: site")
    )
