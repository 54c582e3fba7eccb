"""What the workbook is held to: its own manifest, or the buyer's copy."""

from dataclasses import dataclass, field

from ..errors import Problem, WorkbookError
from ..excel.blueprint import BODY, Blueprint
from ..excel.manifest import MANIFEST_MARKER, MANIFEST_TITLE, Damaged, Manifest, NewerFormat
from ..excel.placement import Area
from ..excel.sheets import lay_out
from ..model.ledgers import MODEL_VERSION
from ..results.changes import input_changes
from .book import Book, Page
from .findings import Finding


@dataclass
class Baseline:
    manifest: Manifest | None  # None if there is one, but it cannot be read
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def manifest_page(book: Book) -> Page | None:
    def is_manifest(page: Page) -> bool:
        cells = (value for values in page.values.values() if len(page.values) < 9 for value in values.values())
        return any(isinstance(value, str) and value.startswith((MANIFEST_MARKER, "part 1: eJ")) for value in cells)

    return next(filter(is_manifest, reversed(book.pages)), None)


def read_manifest(book: Book, page: Page) -> Manifest | None:
    upgrade = Problem(str(book.path), "a later release built this workbook", "Upgrade gpu-storage-workbook")
    try:
        manifest = Manifest.from_cells((text for *_, text in page.texts()), str(book.path))
    except NewerFormat:
        raise WorkbookError(upgrade) from None
    except Damaged:
        return None
    if manifest.intact and manifest.model_version > MODEL_VERSION:
        raise WorkbookError(upgrade)
    return manifest


def find_baseline(book: Book, against: Manifest | None, *, against_is_workbook: bool) -> Baseline:
    page = manifest_page(book)
    if page is None and against is None:
        mend = "If this tool built it, give --against the inventory or the workbook as it was sent"
        raise WorkbookError(Problem(str(book.path), "cannot audit: the workbook has no manifest", mend))
    if page is None:
        return Baseline(against, notes=["The workbook has lost its manifest, and was held to --against alone."])

    def changed(message: str, expected: str = "", found: str = "") -> Finding:
        area = Area.cell(page.title or MANIFEST_TITLE, 1, 1)
        return Finding("baseline-changed", area, message, expected=expected, found=found, of_inputs=against is None)

    own = read_manifest(book, page)
    if own is None:
        return Baseline(against, [changed("The manifest has been altered, and cannot be read")])
    baseline = Baseline(own, [] if own.intact else [changed("The manifest does not match its digest")])
    if against is not None and against_is_workbook:
        baseline.manifest = against
        if _formulas(own.blueprint) != _formulas(against.blueprint) and not input_changes(
            against.inventory, own.inventory
        ):
            baseline.findings.append(
                changed("The manifest's formulas are not those of the workbook given as --against")
            )
    elif own.model_version != MODEL_VERSION:
        baseline.notes.append(
            f"An earlier model (version {own.model_version}) built this workbook. It is held to that model's formulas, "
            "which its manifest holds; --repair brings it up to date."
        )
    elif altered := _restore_formulas(own.blueprint):
        more = f" and {len(altered) - 1:,} more" if altered[1:] else ""
        baseline.findings.append(changed(f"The manifest's formula for {altered[0]}{more} is not this release's"))
    if against is not None and input_changes(against.inventory, own.inventory):
        message = "The workbook was not built from the inputs given as --against"
        baseline.findings.append(changed(message, against.inventory.fingerprint, own.inventory.fingerprint))
    if against is not None and not against_is_workbook:
        baseline.manifest = Manifest(own.model_version, own.blueprint, against.inventory, against.issued)
        if not baseline.findings and own.model_version != MODEL_VERSION:
            baseline.manifest.issued = own.issued
    del baseline.findings[1:]
    return baseline


def _formulas(blueprint: Blueprint) -> dict[tuple[str, str, str], str | float]:
    return {
        (key, line, column): cell.content
        for key, sheet in blueprint.sheets.items()
        for line, cells in sheet.cells.items()
        for column, cell in cells.items()
        if cell.role in ("formula", "number")
    }


def _restore_formulas(blueprint: Blueprint) -> list[str]:
    """Put this release's formulas and names where the blueprint has others, and say which. It may lack some."""
    sizes = {sheet.table: sheet.size for sheet in blueprint.sheets.values() if sheet.table and sheet.part == "input"}
    current, altered = lay_out(sizes, ""), []
    for (key, line, column), content in _formulas(current).items():
        cells = blueprint.sheets[key].cells.get(line, {}) if key in blueprint.sheets else {}
        if column in cells and cells[column].content != content:
            cells[column] = current.sheets[key].cells[line][column]
            altered.append(column if line == BODY else line)
    for name, target in current.names.items():
        if blueprint.names.get(name, target) != target:
            blueprint.names[name] = target
            altered.append(name)
    return altered
