"""Audit other people's workbooks against themselves, and with planted edits.

    python -m benchmarks.public_workbooks FOLDER

LibreOffice saves each workbook once as it is, and once for each edit. Its values are what an effect must agree with.
"""

import argparse
import gc
import math
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

import workbook
from tests.support import office
from tests.support.cells import Cells, ErrorValue
from tests.support.xml_edit import Package
from workbook.auditor.books.spelling import with_plain_references
from workbook.auditor.books.version import Version
from workbook.auditor.compare.meaning import within
from workbook.auditor.compare.values import shows
from workbook.auditor.price.calculator import Calculator
from workbook.formats.xlsx.addresses import Area, parse_area
from workbook.formats.xlsx.book import read_book

COLUMNS = ("Formulas", "Worked out", "Disputed", "Clean", "Planted", "Found", "With an effect", "In full", "Wrong")


def against_stored_values(path: Path) -> Counter[str]:
    """How many formulas the engine is trusted with, and at how many it first departs from the stored values."""
    version = Version(with_plain_references(read_book(path)))
    calculator = Calculator(version)
    calculator.calculate()
    cells = [at for run in version.runs for at in run.cells()]
    values = calculator.values(at for at in cells if at not in calculator.frozen)
    disputed = version.graph.roots({at for at, value in values.items() if not shows(value, version.stored(at))})
    return Counter({"Formulas": len(cells), "Worked out": len(values), "Disputed": len(disputed)})


def unlocked(data: bytes) -> bytes:
    """A copy whose sheets take edits."""
    package = Package(data)
    for title in package.sheets:
        etree.strip_elements(package.sheet(title), "{*}sheetProtection")
    return bytes(package.save())


def edits(path: Path, dice: random.Random) -> Iterator[tuple[str, str, Any]]:
    """An input changed, a value pasted over a formula, and a number added to one. Each cell holds a number."""
    version = Version(read_book(path))
    arrays = [area for page in version.pages.values() for area in page.arrays]
    cells = sorted((title, *cell) for title, page in version.pages.items() for cell in page.filled())
    numbers = {at: value for at in cells if type(value := version.stored(at)) is float}
    plain = [at for at in numbers if not any(within(Area.cell(*at), area) for area in arrays)]
    inputs = [at for at in plain if not version.shape(at) and version.graph.is_read(at)]
    formulas = [at for at in plain if (shape := version.shape(at)) and shape.links]
    for at in dice.sample(inputs, min(1, len(inputs))):
        yield "set_value", Area.cell(*at).address(), numbers[at] * 1.1 + 1
    for number, at in enumerate(dice.sample(formulas, min(2, len(formulas)))):
        if number:
            yield "set_formula", Area.cell(*at).address(), f"{version.pages[at[0]].formulas[at[2]][at[1]]}+7"
        else:
            yield "set_value", Area.cell(*at).address(), numbers[at] * 1.1 + 1


def wrong_outputs(report: dict[str, Any], item: dict[str, Any], before: Cells, after: Cells) -> list[str]:
    """The numbers for which the effect, or its silence, is not what LibreOffice gives."""

    def agree(ours: object, theirs: object) -> bool:
        if isinstance(ours, float) and isinstance(theirs, float):
            return math.isclose(ours, theirs, rel_tol=1e-6, abs_tol=1e-6)
        return not isinstance(ours, float) and not isinstance(theirs, float)

    wrong = []
    for cell in report["figures"].keys() - set(item.get("left_out", ())):
        if before[cell] == ErrorValue("#NAME?"):  # it rests on a function that LibreOffice lacks
            continue
        moved = item["impact"].get(cell, {"from": before[cell], "to": before[cell]})
        if not (agree(moved["from"], before[cell]) and agree(moved["to"], after[cell])):
            wrong.append(f"{cell}: {moved} for {before[cell]} → {after[cell]}")
    return wrong


def measure(path: Path, folder: Path, libreoffice: office.LibreOffice, seed: int) -> Counter[str]:
    counts = against_stored_values(path)
    itself = workbook.audit(path, against=path).to_dict()
    counts["Clean"] = itself["verdict"] == "clean" and not itself["findings"]
    old, new = folder / "old.xlsx", folder / "new.xlsx"
    data = unlocked(path.read_bytes())
    old.write_bytes(libreoffice.save(data))
    for edit in edits(old, random.Random(f"{seed} {path.name}")):
        new.write_bytes(libreoffice.save(data, [edit]))
        report, cell = workbook.audit(new, against=old).to_dict(), parse_area(edit[1], "")
        listed = [*report["findings"], *report["input_changes"]]
        found = [each for each in listed if parse_area(each["cell"] or "", "") == cell]
        counts.update({"Planted": 1, "Found": len(found[:1])})
        remarks = [f"also {each.get('code', 'input')} at {each['cell']}" for each in listed if each not in found]
        if not found:
            remarks.append("NOT FOUND")
        elif found[0]["impact"] == "unverified":
            remarks.append(f"unverified: {found[0]['reason']}")
        else:
            wrong = wrong_outputs(report, found[0], Cells(old.read_bytes()), Cells(new.read_bytes()))
            counts.update({"With an effect": 1, "In full": "left_out" not in found[0], "Wrong": bool(wrong)})
            remarks += wrong
        if remarks:
            print(f"{path.name}, {str(edit)[:150]}: {'; '.join(remarks[:4])}", file=sys.stderr)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it holds the .xlsx files")
    parser.add_argument("--seed", type=int, default=0)
    options, total = parser.parse_args(), Counter[str]()
    gc.disable()  # as the command does
    paths = sorted(options.folder.glob("*.xlsx"))
    print(f"| Workbook | {' | '.join(COLUMNS)} |\n| --- |{' ---: |' * len(COLUMNS)}")
    with tempfile.TemporaryDirectory() as folder, office.LibreOffice() as libreoffice:
        for path in paths:
            total.update(counts := measure(path, Path(folder), libreoffice, options.seed))
            print(f"| {path.stem} | {' | '.join(f'{counts[key]:,d}' for key in COLUMNS)} |", flush=True)
    print(f"| **All {len(paths)}** | {' | '.join(f'{total[key]:,d}' for key in COLUMNS)} |")
    sys.exit(total["Clean"] < len(paths) or total["Found"] < total["Planted"] or total["Wrong"] > 0)


if __name__ == "__main__":
    main()
