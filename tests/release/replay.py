"""Runs one case. The same code records a release and tests today's code against the record.

A case is a dict:

    run       the arguments of `workbook`, or "python" and a file for the functions of `workbook.__all__`
    before    optional: commands that must succeed first
    edit      optional: a workbook and edits to its XML; the result is saved as edited.xlsx
"""

import json
import shlex
import shutil
import tempfile
from contextlib import chdir
from itertools import pairwise
from pathlib import Path

from click.testing import CliRunner

import workbook
from tests.support.cells import Cells
from tests.support.xml_edit import edited
from workbook.cli import main

LEDGERS = ("reads", "checkpoints", "network", "capacity", "recovery", "queue")
LEDGERS += ("jobs", "data", "overlaps", "scenarios", "timeline", "checks")
_built = {}


def command(line):
    return CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)


def replay(case, files):
    """The exit status and the JSON, or what the Python functions give. It works in a copy of the folder `files`."""
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        shutil.copytree(files, ".", dirs_exist_ok=True)
        if " results" in case["run"]:
            shutil.unpack_archive("results.tar.xz")
        return _run(case)


def _run(case):
    if "edit" in case:
        name, *edits = case["edit"]
        Path("edited.xlsx").write_bytes(edited(Path(name).read_bytes(), *edits))
    for line in case.get("before", ()):
        done = command(line)
        assert done.exit_code in (0, 1), f"{line}: {done.stderr}"
    program, source, *options = shlex.split(case["run"])
    if program == "python":
        return _from_python(source)
    done = command(case["run"])
    printed = json.loads(done.stdout) if "--format json" in case["run"] and done.stdout else None
    if program in ("show", "build", "explain") and '"cell"' in done.stdout:
        settings = [value for option, value in pairwise(options) if option == "--set"]
        book = Path(printed["files"][0]) if program == "build" else None
        _look_up_cells(printed, _cells(source, settings, book, printed.get("fingerprint")))
    return {"exit": done.exit_code, "json": printed}


def _from_python(source):
    result = workbook.evaluate(workbook.load(source))
    ledgers = {name: result.ledger(name) for name in LEDGERS}
    found = {
        "figures": result.figures,
        "checks": result.checks,
        "ledgers": {name: _rows(frame) for name, frame in ledgers.items()},
        "units": {name: frame.attrs.get("units") for name, frame in ledgers.items()},
    }
    if source.endswith(".xlsx"):
        audit = workbook.audit(source)
        found |= {"verdict": audit.verdict, "audit": audit.to_dict()}
    return json.loads(json.dumps(found))


def _rows(frame):
    """By label, or as a list if the rows are only numbered."""
    return json.loads(
        frame.to_json(orient="records" if frame.index.dtype.kind == "i" else "index", double_precision=15)
    )


def _cells(source, settings, book, fingerprint):
    """The workbook that `build` writes for this input. Inputs with one fingerprint share it."""
    key = fingerprint or (Path(source).read_bytes(), *settings)
    if book or key not in _built:
        with tempfile.TemporaryDirectory() as folder:
            book = book or workbook.build(workbook.load(source, settings=settings), folder)[0]
            _built[key] = Cells(book.read_bytes())
    return _built[key]


def _look_up_cells(printed, cells):
    """A layout may move a cell, so each address gives way to the value there. Any text after a dash is one value."""
    if isinstance(printed, dict) and isinstance(printed.get("cell"), str):
        value = cells[printed.pop("cell")]
        printed["cell holds"] = (
            "–" if isinstance(value, str) and value.startswith("–") else None if value == "" else value
        )
    if isinstance(printed, dict | list):
        for part in printed.values() if isinstance(printed, dict) else printed:
            _look_up_cells(part, cells)
