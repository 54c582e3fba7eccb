"""INPUT, as the commands take it: an inventory, or a workbook that this tool built."""

import re
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import Problem, WorkbookError
from .inventory.records import Inventory
from .sheets.file_format import IDENTIFYING_NAMES, MANIFEST_MARKER

if TYPE_CHECKING:
    from .auditor.baseline import Baseline
    from .auditor.result import Audit, Effects
    from .formats.xlsx.book import Book

# What every built workbook holds and no inventory does, by part. Any one will do: the others may have been deleted.
_SIGNS = {
    "xl/workbook.xml": re.compile(rf"""definedName\b[^>]*\bname=["'](?:{"|".join(IDENTIFYING_NAMES)})["']""".encode()),
    "xl/sharedStrings.xml": re.compile(f">{MANIFEST_MARKER}<".encode()),
}
_LOOKED_AT = 20_000_000


def is_built_workbook(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as package:
            return any(sign.search(package.open(part).read(_LOOKED_AT)) for part, sign in _SIGNS.items())
    except Exception:  # whatever is wrong with it, the inventory reader says so in plain words
        return False


def audit_file(path: Path, against: Path | None = None, effects: "Effects" = "largest") -> "Audit":
    from .auditor.baseline import find_baseline
    from .auditor.examine import examine
    from .formats.xlsx.book import read_book
    from .inventory.read import read_inventory

    book, sources = read_book(path), [str(path)]
    if against is None:
        baseline = find_baseline(book, None, against_is_workbook=False)
    elif is_built_workbook(against):
        baseline = _as_sent(book, against)
        sources.append(str(against))
    else:
        inventory = read_inventory(against)
        baseline = _as_built_from(book, inventory)
        sources += inventory.sources
    audit = examine(book, baseline, effects)
    if audit.inventory:
        audit.inventory = replace(audit.inventory, sources=tuple(sources))
    return audit


def _as_built_from(book: "Book", inventory: Inventory) -> "Baseline":
    from .auditor.baseline import find_baseline
    from .calculation.evaluation import Evaluation
    from .sheets.build import BuiltWorkbook

    return find_baseline(book, BuiltWorkbook(Evaluation(inventory)).manifest, against_is_workbook=False)


def _as_sent(book: "Book", path: Path) -> "Baseline":
    """The buyer may have changed inputs in their copy before sending it, and then those are the issued ones."""
    from .auditor.baseline import find_baseline, manifest_page, read_manifest, reissued
    from .auditor.examine import examine
    from .formats.xlsx.book import read_book
    from .formats.xlsx.seal import is_untouched_workbook

    copy = read_book(path)
    page = manifest_page(copy)
    manifest = read_manifest(copy, page) if page else None
    if not (manifest and manifest.intact):
        raise WorkbookError(Problem(str(path), "its manifest is gone or altered", "Give the inventory instead"))
    baseline = find_baseline(book, manifest, against_is_workbook=True)
    if is_untouched_workbook(path):
        return baseline
    sent = examine(copy, find_baseline(copy, None, against_is_workbook=False), "of drift")
    inventory = refuse_drift(sent)
    if not sent.input_changes:
        return baseline
    return _as_built_from(book, inventory) if baseline.findings else reissued(baseline, inventory, sent.intended)


def refuse_drift(audit: "Audit", *, only_of_inputs: bool = False) -> Inventory:
    drift = [finding for finding in audit.drift if finding.of_inputs or not only_of_inputs]
    if drift or audit.inventory is None:
        first = (drift or audit.drift)[0]
        more = f", and {len(drift) - 1:,} more" if drift[1:] else ""
        message = f"the workbook has drifted ({first.code}: {first.message}{more})"
        mend = "Run `workbook audit` on it; --repair writes a sound copy"
        raise WorkbookError(Problem(audit.file, message, mend, first.area.address() if first.area else ""))
    return audit.inventory


def load_inventory(path: Path, settings: Sequence[str] = ()) -> Inventory:
    from .inventory.read import read_inventory
    from .inventory.settings import apply_settings

    if not is_built_workbook(path):
        return read_inventory(path, settings)
    audit = audit_file(path, effects="of drift")
    inventory = refuse_drift(audit)
    warnings = [
        Problem(audit.file, finding.message, place=finding.area.address() if finding.area else "")
        for finding in audit.findings
    ]
    if count := len(audit.input_changes):
        message = f"it has {count:,} input change{'s' * (count > 1)} since it was built"
        warnings.append(Problem(audit.file, message, "`workbook audit` has the list"))
    return apply_settings(replace(inventory, warnings=(*inventory.warnings, *warnings)), settings)
