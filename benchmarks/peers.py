"""Give the same drifts and harmless edits to `workbook audit` and to two general tools, and tabulate what each says.

    uv venv /tmp/peers && uv pip install -p /tmp/peers sheetdelta==0.6.0 "spreadsheet-auditor[all]==0.4.0"
    python -m benchmarks.peers /tmp/peers/bin

LibreOffice makes each edit and saves the file. The peers compare it with the workbook as LibreOffice saved it before
the edit, so that the program's own respellings are not held against them.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from tests.support import office
from tests.support.cells import Cells
from tests.support.examples import built, example_bytes, example_evaluation
from tests.support.xml_edit import split

EXAMPLE = "worked"
Edits = dict[str, list[tuple[Any, ...]]]


def cases() -> tuple[Edits, Edits]:
    evaluation, formulas = example_evaluation(EXAMPLE), Cells(example_bytes(EXAMPLE)).formulas
    cold, burst, usable = (
        built(evaluation).cell(evaluation.site(name)) for name in ("read_cold", "read_burst", "shared_usable")
    )
    of_a, of_b = (built(evaluation).cell(evaluation.row("jobs", job, "read_warm")) for job in "AB")
    hit_rate = built(evaluation).cell(evaluation.row("jobs", "A", "hit_rate"))
    placement, names = built(evaluation).placement, built(evaluation).blueprint.names
    read_bytes, job_names = placement.area(names["job_read_bytes"]), placement.area(names["job_name"])
    assert read_bytes and job_names
    jobs = job_names._replace(top=job_names.top + 1, bottom=job_names.top + len(evaluation.names("jobs")))
    unit = read_bytes._replace(top=read_bytes.top - 1, bottom=read_bytes.top - 1).address()

    def rewritten(place: str, old: str, new: str) -> tuple[str, str, str]:
        assert old in formulas[split(place)]
        return "set_formula", place, "=" + formulas[split(place)].replace(old, new)

    drifts: Edits = {
        "A value pasted over a job's formula": [("set_value", of_b, 1)],
        "A value pasted over a site figure": [("set_value", cold, 20)],
        "The same value pasted": [("paste_values", burst)],
        "A formula cleared": [("clear", of_a)],
        "An operator changed": [rewritten(burst, "read_cold+", "read_cold-")],
        "A plug added": [("set_formula", usable, f"={formulas[split(usable)]}-40")],
        "A reference to another row": [("set_formula", of_b, f"={formulas[split(of_a)]}")],
        "A name shortened": [("set_name", "job_read_bytes", read_bytes._replace(bottom=jobs.top).address("$"))],
        "A name re-pointed": [("set_name", "site_network_margin", "Site!$B$60")],
        "The name column sorted alone": [("sort", jobs.address(), 1, False)],
        "A number typed as text": [("set_value", hit_rate, "0.75")],
        "A unit relabelled": [("set_value", unit, "GB")],
    }
    harmless: Edits = {
        "A cell highlighted and a column widened": [("highlight", cold), ("column_width", cold, 60)],
        "A sheet of notes added": [("add_sheet", "Notes"), ("set_value", "Notes!A1", "Ask about egress")],
        "A sheet renamed": [("rename_sheet", "Reads by job", "Job reads")],
        "A sheet moved": [("move_sheet", "Capacity", 2)],
        "A blank row inserted in a ledger": [("insert_rows", "Reads", 7, 1)],
        "A blank column inserted in the job table": [("insert_columns", "Jobs", 5, 1)],
        "The job table sorted whole": [("sort", jobs._replace(right=80).address(), 1, False)],
        "An input changed": [("set_value", hit_rate, 0.9)],
    }
    return drifts, harmless


def run(*command: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)


def alarm(*command: object) -> bool:
    done = run(*command)
    if done.returncode not in (0, 1):
        sys.exit(f"{command} could not run: {done.stderr}")
    return bool(done.returncode)


def auditor_findings(peers: Path, path: Path) -> Counter[tuple[str, str]]:
    """By rule and severity, which an edit that only moves cells leaves alone."""
    report = json.loads(run(peers / "spreadsheet-auditor", path, "--json", "-").stdout)
    if not report["coverage"]["complete"]:
        sys.exit(f"spreadsheet-auditor did not finish: {report['coverage']['incomplete']}")
    return Counter((finding["rule_id"], finding["severity"]) for finding in report["findings"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, help="the folder that holds both commands")
    peers = parser.parse_args().peers
    with tempfile.TemporaryDirectory() as folder, office.LibreOffice() as libreoffice:
        before, after = Path(folder, "before.xlsx"), Path(folder, "after.xlsx")
        before.write_bytes(libreoffice.save(example_bytes(EXAMPLE)))
        known = auditor_findings(peers, before)
        print("| Edit | `workbook audit` | sheetdelta | sheetdelta, any change | spreadsheet-auditor |")
        print("| --- | --- | --- | --- | --- |")
        for edits, words, total in zip(
            cases(), (("missed", "caught"), ("quiet", "alarm")), ("Drifts caught", "False alarms"), strict=True
        ):
            rows = []
            for label, steps in edits.items():
                after.write_bytes(libreoffice.save(example_bytes(EXAMPLE), [("unprotect",), *steps]))
                rows.append(
                    [
                        alarm(sys.executable, "-m", "workbook", "audit", after),
                        alarm(peers / "sheetdelta", "diff", before, after),
                        alarm(peers / "sheetdelta", "diff", before, after, "--fail-on", "any"),
                        bool(auditor_findings(peers, after) - known),
                    ]
                )
                print(f"| {label} | {' | '.join(words[said] for said in rows[-1])} |", flush=True)
            counts = (f"**{sum(column)} of {len(rows)}**" for column in zip(*rows, strict=True))
            print(f"| **{total}** | {' | '.join(counts)} |")


if __name__ == "__main__":
    main()
