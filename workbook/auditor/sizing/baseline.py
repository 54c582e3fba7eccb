"""Decides what a workbook is compared with: its own manifest, held to its digest, its model and the buyer's copy."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from ...calculation.evaluate import Calculation
from ...calculation.evaluation import Evaluation, read_outcome
from ...calculation.model_changes import moved_figures
from ...errors import Problem, WorkbookError
from ...formats.xlsx.addresses import Area
from ...formats.xlsx.book import Book, Page
from ...formats.xlsx.engine import Value
from ...inventory.changes import input_changes
from ...inventory.records import Inventory
from ...model.model import Model
from ...model.versions import current_model, model_of
from ...resources import release
from ...sheets.blueprint import Blueprint, BlueprintCell
from ...sheets.cell_values import CellValues
from ...sheets.file_format import BASIS, BODY, CHECK, MANIFEST_MARKER, STATUS, UNIT
from ...sheets.manifest import Damaged, LaterRelease, Locked, Manifest, issued_figures, key_of_inventory
from ...sheets.placement import Placement
from ..align.by_key.workbook_map import short_name
from ..compare.findings import Finding, and_more
from ..compare.values import same
from .private_cells import keys_in, without_cleared

_Key = tuple[str, str, str]  # sheet, line, column
_STATEMENTS = {UNIT, STATUS, BASIS}  # texts that a buyer relies on, and that no release merely rewords
_UNREADABLE = "The manifest has been altered, and cannot be read"
_CLEARED = "cannot audit: its prices or remarks as issued, at the foot of Checks, have been cleared or changed"
_GIVE_AS_SENT = "Audit it with --against the workbook as you sent it"
_NOT_VOUCHED = (
    "Another release built this workbook, so its formulas were held to the inventory's figures alone. "
    "To have them held letter for letter, give --against the workbook as you sent it."
)


@dataclass
class Baseline:
    manifest: Manifest | None  # None if there is one, but it cannot be read
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    calculation: Calculation | None = None  # of the inputs in the workbook's own manifest
    built_from: Inventory | None = None  # those inputs
    cell: Area | None = None  # where the workbook's own manifest starts

    def objections_to_formulas(self) -> Iterator[Finding]:
        """Holds the manifest's own formulas to its figures. That takes time, so it waits until a figure is wrong."""
        assert self.manifest
        blueprint = self.manifest.blueprint
        cells = CellValues(Placement(blueprint), self.manifest.inventory)
        for id, value in self.manifest.issued.items():
            area = cells.placement.area(blueprint.quantities[id].home)
            if not id.startswith(CHECK) and not (area and same(value, cells.engine.get(*area[:3])[0])):
                message = f"The manifest's formulas do not give {short_name(id)} as its model does"
                yield Finding("baseline-changed", self.cell, message, of_inputs=True)
                return


def manifest_page(book: Book) -> Page | None:
    def is_manifest(page: Page) -> bool:
        cells = (value for values in page.values.values() if len(page.values) < 9 for value in values.values())
        return any(isinstance(value, str) and value.startswith((MANIFEST_MARKER, "part 1: ")) for value in cells)

    return next(filter(is_manifest, reversed(book.pages)), None)


def read_manifest(book: Book, page: Page) -> Manifest | None:
    """None if it cannot be read."""
    try:
        return _open_manifest(book, page, keys_in(book))
    except Locked:
        return None


def _open_manifest(book: Book, page: Page, keys: Iterable[bytes]) -> Manifest | None:
    try:
        return Manifest.from_cells((text for *_, text in page.texts()), str(book.path), keys)
    except LaterRelease:
        upgrade = Problem(str(book.path), "a later release built this workbook", "Upgrade gpu-storage-workbook")
        raise WorkbookError(upgrade) from None
    except Damaged:
        return None


def model_in(manifest: Manifest) -> Model:
    """The model that built the workbook. A version that no release had counts as today's."""
    is_earlier = type(manifest.model_version) is int and 0 < manifest.model_version < current_model().version
    return model_of(manifest.model_version) if is_earlier else current_model()


def find_baseline(book: Book, against: Inventory | None = None, sent: Manifest | None = None) -> Baseline:
    """`against` holds the buyer's inputs. If they come from the workbook as it was sent, `sent` is its manifest."""
    page = manifest_page(book)
    if page is None and sent is None:
        mend = "Give --against its earlier copy: if this tool built it, the workbook as you sent it"
        raise WorkbookError(Problem(str(book.path), "cannot audit: the workbook has no manifest", mend))
    if page is None:
        note = "The workbook has lost its manifest, and was held to --against alone."
        return _less_cleared(_held_to(Baseline(sent, notes=[note]), [], against, sent), book)
    baseline = Baseline(sent, cell=Area.cell(page.title, 1, 1))
    try:
        return _by_own_manifest(baseline, _open_manifest(book, page, keys_in(book)), against, sent)
    except Locked:
        baseline.notes.append("The prices or remarks as issued have been cleared or changed, so --against gave them.")
    try:
        own = _open_manifest(book, page, [key_of_inventory(against)] if against else [])
        baseline = _by_own_manifest(baseline, own, against, sent)
    except Locked:
        if sent is None:
            raise WorkbookError(Problem(str(book.path), _CLEARED, _GIVE_AS_SENT)) from None
        baseline = _held_to(baseline, [], against, sent)
    return _less_cleared(baseline, book)


def _less_cleared(baseline: Baseline, book: Book) -> Baseline:
    if baseline.manifest:
        baseline.manifest = replace(baseline.manifest, blueprint=without_cleared(baseline.manifest.blueprint, book))
    return baseline


def _by_own_manifest(
    baseline: Baseline, own: Manifest | None, against: Inventory | None, sent: Manifest | None
) -> Baseline:
    objections: list[Finding] = []
    if own is None:
        objections.append(_objection(_UNREADABLE))
    else:
        baseline.calculation, baseline.built_from = Calculation(model_in(own), own.inventory), own.inventory
        baseline.manifest = replace(own, issued=issued_figures(baseline.calculation, own.blueprint))
        objections += _objections_to_itself(own, baseline.manifest)
        objections += _objections_of_buyer(baseline, own, against, sent) if against else ()
    return _held_to(baseline, objections, against, sent)


def _held_to(
    baseline: Baseline, objections: list[Finding], against: Inventory | None, sent: Manifest | None
) -> Baseline:
    """The baseline with its finding, and with the buyer's inputs as the issued ones."""
    if objections:  # the first says enough
        baseline.findings.append(replace(objections[0], area=baseline.cell, of_inputs=against is None))
    if baseline.manifest and against and input_changes(against, baseline.manifest.inventory):
        issued = issued_figures(Calculation(model_in(sent or baseline.manifest), against), baseline.manifest.blueprint)
        baseline.manifest = replace(baseline.manifest, inventory=against, issued=issued)
    if against and sent and input_changes(sent.inventory, against):
        baseline.notes.append(
            "The copy given as --against has changed inputs of its own. Issued means as they stand there."
        )
    return baseline


def _objection(message: str, expected: str = "", found: str = "") -> Finding:
    return Finding("baseline-changed", None, message, expected=expected, found=found)


def _objections_to_itself(own: Manifest, recalculated: Manifest) -> Iterator[Finding]:
    if not own.intact:
        yield _objection("The manifest does not match its digest")
    if wrong := [id for id, value in recalculated.issued.items() if not _same_outcome(id, value, own.issued.get(id))]:
        yield _objection(f"The manifest's {short_name(wrong[0])}{and_more(wrong)} is not what its model gives")


def _same_outcome(id: str, value: Value, stored: Value) -> bool:
    """A check's message may be reworded."""
    return read_outcome(value)[0] == read_outcome(str(stored))[0] if id.startswith(CHECK) else same(value, stored)


def _objections_of_buyer(baseline: Baseline, own: Manifest, against: Inventory, sent: Manifest | None) -> list[Finding]:
    """Where the manifest is not that of the buyer's copy, the baseline takes the buyer's in its place."""
    assert baseline.manifest
    objections = []
    same_origin = sent is not None and not input_changes(sent.inventory, own.inventory)
    if not same_origin and input_changes(against, own.inventory):
        message = "The workbook was not built from the inputs given as --against"
        objections.append(_objection(message, against.fingerprint, own.inventory.fingerprint))
    if sent and same_origin and not _unlike(own.blueprint, sent.blueprint):
        baseline.manifest = sent  # it vouches for every text too
        return objections
    if sent and moved_figures(against, model_in(sent), model_in(own)):
        message = "Another model built the workbook than the copy given as --against, and it gives other figures"
        baseline.manifest = replace(own, issued=own.issued | sent.issued)
        return [*objections, _objection(message, f"model {model_in(sent).version}", f"model {model_in(own).version}")]
    # A rebuilt or repaired workbook is not the one that was sent. It is held to what this release builds.
    if own.release == release():
        from ...sheets.build import BuiltWorkbook  # no other audit needs the layout

        vouched = BuiltWorkbook(Evaluation(own.inventory), full=own.is_full).manifest
    elif sent and same_origin and sent.release != release() and sent.is_full == own.is_full:
        vouched = sent
    else:
        baseline.notes.append(_NOT_VOUCHED)
        return objections
    if altered := _unlike(own.blueprint, vouched.blueprint):
        baseline.manifest = vouched
        objections.append(
            _objection(f"The manifest says something else of {altered[0]}{and_more(altered)} than --against")
        )
    return objections


def _cells(blueprint: Blueprint) -> Iterator[tuple[_Key, BlueprintCell]]:
    for key, sheet in blueprint.sheets.items():
        for line, cells in sheet.cells.items():
            yield from (((key, line, column), cell) for column, cell in cells.items())


def _statements(blueprint: Blueprint) -> dict[_Key, object]:
    """All that decides what is calculated, and the texts that a buyer relies on."""
    stated: dict[_Key, object] = {
        key: (cell.role, cell.content, cell.factor)
        for key, cell in _cells(blueprint)
        if cell.role != "text" or cell.quantity or (cell.content and _STATEMENTS.intersection(key[1:]))
    }
    stated |= {("", name, ""): target for name, target in blueprint.names.items()}
    return stated | {(key, sheet.title, ""): sheet.size for key, sheet in blueprint.sheets.items() if sheet.size}


def _unlike(one: Blueprint, other: Blueprint) -> list[str]:
    """The names of the figures whose cells differ."""
    first, second = _statements(one), _statements(other)
    keys = (key for key in second | first if first.get(key) != second.get(key))
    return list(dict.fromkeys(column if line in (BODY, UNIT) else line for _, line, column in keys))
