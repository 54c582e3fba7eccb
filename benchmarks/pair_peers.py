"""Give workbooks that we did not build to `workbook audit --against` and to two general tools, and tabulate.

    uv venv /tmp/peers && uv pip install -p /tmp/peers sheetdelta==0.6.0 "spreadsheet-auditor[all]==0.4.0"
    python -m benchmarks.pair_peers /tmp/peers/bin

LibreOffice saves each workbook three times: as it is, with structural edits, and with drifts among those edits.
"""

import argparse
import json
import resource
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.peers import run
from tests.support import office
from tests.support.foreign import FOREIGN, drift_edits, drifted_cells, orders, seeded_drifts
from workbook.auditor.compare.meaning import within
from workbook.formats.xlsx.addresses import Area, parse_area, quoted

LARGE = 10_000  # rows of ten formulas
Alarm = tuple[str, Area | None]  # its kind and its cells


def area_of(place: str | None) -> Area | None:
    """The peers do not quote a sheet's title."""
    title, _, cells = (place or "").rpartition("!")
    return parse_area(f"{title if title.startswith(chr(39)) else quoted(title)}!{cells}", "")


def ours(old: Path, new: Path) -> list[Alarm]:
    report = json.loads(
        run(sys.executable, "-m", "workbook", "audit", new, "--against", old, "--format", "json").stdout
    )
    return [(each.get("code", "input"), area_of(each["cell"])) for each in report["findings"] + report["input_changes"]]


def sheetdelta(peers: Path, old: Path, new: Path) -> list[Alarm]:
    report = json.loads(run(peers / "sheetdelta", "diff", old, new, "--json").stdout)
    return [(change["severity"], area_of(change["cell"])) for sheet in report["sheets"] for change in sheet["changes"]]


def auditor(peers: Path, path: Path) -> list[list[Alarm]]:
    """Each finding, with all the cells that it stands for."""
    findings = json.loads(run(peers / "spreadsheet-auditor", path, "--json", "-").stdout)["findings"]
    return [
        [(each["rule_id"], area_of(place)) for place in (*each["location"].split(", "), *each.get("members", ()))]
        for each in findings
    ]


def caught(alarms: list[Alarm], cells: list[Area]) -> list[bool]:
    return [any(area and within(cell, area) for _, area in alarms) for cell in cells]


def compare_catches(peers: Path, folder: Path, libreoffice: office.LibreOffice) -> None:
    print("| Workbook | Drifts | Caught: ours | sheetdelta | auditor | False alarms: ours | sheetdelta | auditor |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |")
    rows, missed = [], [Counter[str]() for _ in range(3)]
    for name, (build, _, harmless) in FOREIGN.items():
        old, moved, drifted = (folder / f"{name}-{state}.xlsx" for state in ("old", "moved", "drifted"))
        old.write_bytes(libreoffice.save(build()))
        drifts = seeded_drifts(name, old.read_bytes(), seed=0)
        moved.write_bytes(libreoffice.save(build(), harmless))
        drifted.write_bytes(libreoffice.save(build(), [*drift_edits(drifts), *harmless]))
        cells = drifted_cells(drifted.read_bytes(), drifts)
        of_auditor = [alarm for finding in auditor(peers, drifted) for alarm in finding]
        hits = [caught(alarms, cells) for alarms in (ours(old, drifted), sheetdelta(peers, old, drifted), of_auditor)]
        for counts, of_tool in zip(missed, hits, strict=True):
            counts.update(drift.kind for drift, hit in zip(drifts, of_tool, strict=True) if not hit)
        before, after = (Counter(finding[0][0] for finding in auditor(peers, path)) for path in (old, moved))
        breaking = [alarm for alarm in sheetdelta(peers, old, moved) if alarm[0] == "breaking"]
        rows.append([len(drifts), *map(sum, hits), len(ours(old, moved)), len(breaking), (after - before).total()])
        print(f"| {name} | {' | '.join(f'{count:,}' for count in rows[-1])} |", flush=True)
    print(f"| **All** | {' | '.join(f'**{sum(column):,}**' for column in zip(*rows, strict=True))} |")
    for tool, counts in zip(("ours", "sheetdelta", "spreadsheet-auditor"), missed, strict=True):
        print(f"Missed by {tool}: {dict(counts)}")


def processor_seconds() -> float:
    """Of the child processes that have ended."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def compare_times(peers: Path, folder: Path, libreoffice: office.LibreOffice) -> None:
    old, new, large = folder / "large-old.xlsx", folder / "large-drifted.xlsx", orders(LARGE)
    drifts = seeded_drifts("orders", libreoffice.save(orders()), seed=0)
    old.write_bytes(libreoffice.save(large))
    for words, edits in (("alone", []), ("among structural edits", FOREIGN["orders"].harmless)):
        new.write_bytes(libreoffice.save(large, [*drift_edits(drifts), *edits]))
        print(f"{LARGE * 10:,} formulas, {len(drifts)} drifts {words}:")
        for tool, compare in (("ours", lambda: ours(old, new)), ("sheetdelta", lambda: sheetdelta(peers, old, new))):
            start = processor_seconds()
            alarms = compare()
            print(f"{tool}: {processor_seconds() - start:.1f} processor seconds, {len(alarms):,} reported", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, help="the folder that holds both commands")
    parser.add_argument("--only", choices=("catches", "times"))
    parser.add_argument("--keep", type=Path, help="a folder for the workbooks")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, office.LibreOffice() as libreoffice:
        if options.only != "times":
            compare_catches(options.peers, options.keep or Path(folder), libreoffice)
        if options.only != "catches":
            compare_times(options.peers, options.keep or Path(folder), libreoffice)


if __name__ == "__main__":
    main()
