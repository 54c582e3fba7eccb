"""What the workbook is held to: its own manifest, or the buyer's copy."""

from dataclasses import dataclass, field, replace

from ..calculation.evaluation import Evaluation
from ..errors import Problem, WorkbookError
from ..formats.xlsx.addresses import Area
from ..formats.xlsx.book import Book, Page
from ..inventory.changes import input_changes
from ..inventory.records import Inventory
from ..model.versions import MODEL_VERSION
from ..sheets.blueprint import Blueprint, BlueprintCell
from ..sheets.file_format import BASIS, BODY, CHECK, LABEL, MANIFEST_MARKER, SITE, STATUS, UNIT
from ..sheets.layout import lay_out
from ..sheets.manifest import Damaged, LaterRelease, Manifest
from .compare.findings import Finding, Results, and_more

_Key = tuple[str, str, str]  # sheet, line, column
_Content = tuple[str, str | float]  # a cell's role, and its template, number or text
_STATEMENTS = (UNIT, STATUS, BASIS)  # texts that a buyer relies on, and that no release merely rewords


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
    try:
        return Manifest.from_cells((text for *_, text in page.texts()), str(book.path))
    except LaterRelease:
        upgrade = Problem(str(book.path), "a later release built this workbook", "Upgrade gpu-storage-workbook")
        raise WorkbookError(upgrade) from None
    except Damaged:
        return None


def find_baseline(book: Book, against: Manifest | None, *, against_is_workbook: bool) -> Baseline:
    page = manifest_page(book)
    if page is None and against is None:
        mend = "If this tool built it, give --against the inventory or the workbook as it was sent"
        raise WorkbookError(Problem(str(book.path), "cannot audit: the workbook has no manifest", mend))
    if page is None:
        return Baseline(against, notes=["The workbook has lost its manifest, and was held to --against alone."])
    own = read_manifest(book, page)
    baseline = Baseline(own or against)
    objections = ["The manifest has been altered, and cannot be read"] if own is None else []
    if own and not own.intact:
        objections.append("The manifest does not match its digest")
    other_inputs = own and against and input_changes(against.inventory, own.inventory)
    if own and against and against_is_workbook and not other_inputs:
        baseline.manifest = against
        objections += _unlike_the_original(own, against)
    elif own:
        objections += _hold_to_this_release(own, baseline.notes)
        if against and other_inputs:
            objections.append("The workbook was not built from the inputs given as --against")
        elif against and own.model_version == MODEL_VERSION:
            objections += _hold_to_fresh_build(own, against, book, baseline.notes)
        if against and (objections or own.model_version == MODEL_VERSION):
            own.issued = own.issued | against.issued
        inventory = against.inventory if against else own.inventory
        baseline.manifest = replace(own, inventory=inventory)
    if objections:  # the first says enough
        finding = Finding("baseline-changed", Area.cell(page.title, 1, 1), objections[0], of_inputs=against is None)
        if own and against and other_inputs:
            finding.expected, finding.found = against.inventory.fingerprint, own.inventory.fingerprint
        baseline.findings.append(finding)
    return baseline


def reissued(baseline: Baseline, inventory: Inventory, figures: Results) -> Baseline:
    """The same formulas, issued with other inputs."""
    assert baseline.manifest
    values = {SITE + name: value for name, value in figures.figures.items()}
    values |= {CHECK + name: result for name, result in figures.checks.items()}
    issued = {id: value if isinstance(value, float) else str(value) for id, value in values.items()}
    note = "The copy given as --against has changed inputs of its own. Issued means as they stand there."
    return Baseline(replace(baseline.manifest, inventory=inventory, issued=issued), notes=[*baseline.notes, note])


def _unlike_the_original(own: Manifest, original: Manifest) -> list[str]:
    """Wording may differ between two builds of the same inputs; formulas and names may not."""
    if (_formulas(own.blueprint), own.blueprint.names) == (_formulas(original.blueprint), original.blueprint.names):
        return []
    return ["The manifest's formulas are not those of the workbook given as --against"]


def _hold_to_this_release(own: Manifest, notes: list[str]) -> list[str]:
    """Put this release's formulas and names where the manifest has others. It may lack those of later figures."""
    if own.model_version in range(1, MODEL_VERSION):
        notes.append(
            f"An earlier model (version {own.model_version}) built this workbook. It is held to the formulas in its "
            "manifest, which only --against the workbook as it was sent can vouch for. --repair brings it up to date."
        )
        return []
    blueprint, altered = own.blueprint, []
    current = lay_out(Evaluation(own.inventory))
    for key, formula in _formulas(current).items():
        if _restore(own, key, current, formula):
            altered.append(_named(key))
    for name, target in current.names.items():
        if blueprint.names.get(name, target) != target:
            own.blueprint = replace(own.blueprint, names={**own.blueprint.names, name: target})
            altered.append(name)
    return [f"The manifest's formula for {altered[0]}{and_more(altered)} is not this release's"] if altered else []


def _hold_to_fresh_build(own: Manifest, fresh: Manifest, book: Book, notes: list[str]) -> list[str]:
    """What a careful forger could still do: restate a unit or a status, or strike a figure from the manifest."""
    blueprint, altered = own.blueprint, []
    for key, cell in _cells(fresh.blueprint).items():
        stated = key[2] in _STATEMENTS or key[1] in _STATEMENTS
        if stated and _restore(own, key, fresh.blueprint, (cell.role, cell.content)):
            altered.append(f"The manifest says something else of {_named(key)} than a build from --against does")
    held, built = _formulas(blueprint), _cells(fresh.blueprint)
    lacking = [key for key in _formulas(fresh.blueprint) if key not in held]
    texts = {page.title: {text for *_, text in page.texts()} for page in book.pages} if lacking else {}
    for key in lacking:
        title = fresh.blueprint.sheets[key[0]].title
        label = built.get((key[0], LABEL, key[2])) or built.get((key[0], key[1], LABEL))
        if label and label.content in texts.get(title, ()):
            own.blueprint = fresh.blueprint
            return [f"The workbook shows {_named(key)}, but its manifest lacks the formula"]
    if names := list(dict.fromkeys(map(_named, lacking))):
        notes.append(f"This release works out {names[0]}{and_more(names)}, which the workbook lacks until --repair.")
    return altered


def _cells(blueprint: Blueprint) -> dict[_Key, BlueprintCell]:
    return {
        (key, line, column): cell
        for key, sheet in blueprint.sheets.items()
        for line, cells in sheet.cells.items()
        for column, cell in cells.items()
    }


def _formulas(blueprint: Blueprint) -> dict[_Key, _Content]:
    cells = _cells(blueprint).items()
    return {key: (cell.role, cell.content) for key, cell in cells if cell.role in ("formula", "number")}


def _restore(own: Manifest, key: _Key, source: Blueprint, content: _Content) -> bool:
    """Take the source's cell if the blueprint has one there that holds something else, and say whether it did."""
    blueprint, (sheet, line, column) = own.blueprint, key
    cells = blueprint.sheets[sheet].cells.get(line, {}) if sheet in blueprint.sheets else {}
    if column not in cells or (cells[column].role, cells[column].content) == content:
        return False
    lines = blueprint.sheets[sheet].cells | {line: cells | {column: source.sheets[sheet].cells[line][column]}}
    own.blueprint = replace(
        blueprint, sheets={**blueprint.sheets, sheet: replace(blueprint.sheets[sheet], cells=lines)}
    )
    return True


def _named(key: _Key) -> str:
    _, line, column = key
    return column if line in (BODY, UNIT) else line
