"""Decides what a workbook is compared with: its own manifest, checked against its own model and the buyer's copy."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ...calculation.evaluate import Calculation
from ...calculation.evaluation import Evaluation
from ...calculation.model_changes import moved_figures
from ...errors import Problem, WorkbookError
from ...formats.xlsx.addresses import Area
from ...formats.xlsx.book import Book, Page, Written
from ...inventory.changes import input_changes
from ...inventory.records import Inventory
from ...model.model import Model
from ...model.names import input_id
from ...model.versions import current_model, earlier_models, model_of
from ...sheets.blueprint import Blueprint, BlueprintCell
from ...sheets.build import BuiltWorkbook
from ...sheets.cell_values import CellValues
from ...sheets.file_format import BASIS, BODY, CHECK, MANIFEST_MARKER, STATUS, UNIT
from ...sheets.manifest import Damaged, LaterRelease, Manifest
from ...sheets.placement import Placement
from ..compare.findings import Finding, and_more
from ..compare.values import same
from .inspection import Inspection, inspect, read_inputs

_Key = tuple[str, str, str]  # sheet, line, column
_STATEMENTS = {UNIT, STATUS, BASIS}  # texts that a buyer relies on, and that no release merely rewords
_MOST_UNLIKE = (
    0.1  # the share of distinct formulas that may differ in a workbook which is recognised without a manifest
)


@dataclass
class Baseline:
    manifest: Manifest | None  # None if there is one, but it cannot be read
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    calculation: Calculation | None = None  # of the inputs in the workbook's own manifest
    built_from: Inventory | None = None  # those inputs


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


def model_in(manifest: Manifest) -> Model:
    """The model that built the workbook. A version that no release had counts as today's."""
    is_earlier = type(manifest.model_version) is int and 0 < manifest.model_version < current_model().version
    return model_of(manifest.model_version) if is_earlier else current_model()


def find_baseline(book: Book, against: Inventory | None = None, sent: Manifest | None = None) -> Baseline:
    """`against` holds the buyer's inputs. If they come from the workbook as it was sent, `sent` is its manifest."""
    page = manifest_page(book)
    if page and (own := read_manifest(book, page)):
        fresh = _built(own.inventory, own)
        manifest, objections = _checked(own, fresh.manifest, against, sent)
        baseline = Baseline(manifest, calculation=fresh.evaluation.calculation, built_from=own.inventory)
    elif against:
        baseline = Baseline(_recognised(book, against, sent))
        objections = [_objection("The manifest has been altered, and cannot be read")]
    elif page:
        baseline, objections = Baseline(None), [_objection("The manifest has been altered, and cannot be read")]
    else:
        mend = "Give --against its earlier copy or, if this tool built it, the inventory"
        raise WorkbookError(Problem(str(book.path), "cannot audit: the workbook has no manifest", mend))
    if page is None:
        baseline.notes.append("The workbook has lost its manifest, and was held to --against alone.")
    elif objections:  # the first says enough
        baseline.findings.append(replace(objections[0], area=Area.cell(page.title, 1, 1), of_inputs=against is None))
    if baseline.manifest and against and input_changes(against, baseline.manifest.inventory):
        issued = _built(against, sent or baseline.manifest).manifest.issued
        baseline.manifest = replace(baseline.manifest, inventory=against, issued=issued)
    if against and sent and input_changes(sent.inventory, against):
        note = "The copy given as --against has changed inputs of its own. Issued means as they stand there."
        baseline.notes.append(note)
    return baseline


def _objection(message: str, expected: str = "", found: str = "") -> Finding:
    return Finding("baseline-changed", None, message, expected=expected, found=found)


def _built(inventory: Inventory, like: Manifest) -> BuiltWorkbook:
    """A fresh build, with the other's model and layout."""
    return BuiltWorkbook(Evaluation(inventory, model_in(like)), full=like.fit is None)


def _checked(
    own: Manifest, fresh: Manifest, against: Inventory | None, sent: Manifest | None
) -> tuple[Manifest, list[Finding]]:
    """The workbook's manifest with whatever was altered in it put right, and what was altered."""
    model = model_in(own)
    objections = [] if own.intact else [_objection("The manifest does not match its digest")]
    altered = _unlike(_formulas(own.blueprint), _formulas(fresh.blueprint))
    if altered and model is not current_model() and own.fit is not None and _gives_figures(own, fresh):
        # An earlier release fitted its model in its own way, so only the results can be held to the model.
        fresh = replace(fresh, blueprint=own.blueprint)
        if sent and model_in(sent) is model and _formulas(sent.blueprint) != _formulas(own.blueprint):
            objections.append(_objection("The manifest's formulas are not those of the workbook given as --against"))
    elif altered:
        message = f"The manifest's formula for {altered[0]}{and_more(altered)} is not that of model {model.version}"
        own, objections = fresh, [*objections, _objection(message)]
    if against is None:
        return own, objections
    same_origin = sent is not None and not input_changes(sent.inventory, own.inventory)
    if not same_origin and input_changes(against, own.inventory):
        message = "The workbook was not built from the inputs given as --against"
        objections.append(_objection(message, against.fingerprint, own.inventory.fingerprint))
    if sent and same_origin and _formulas(sent.blueprint) == _formulas(own.blueprint):
        return sent, objections  # it vouches for every text too
    if restated := _unlike(_statements(own.blueprint), _statements(fresh.blueprint)):
        message = f"The manifest says something else of {restated[0]} than a build from --against does"
        own, objections = fresh, [*objections, _objection(message)]
    if sent and moved_figures(against, model_in(sent), model):
        message = "Another model built the workbook than the copy given as --against, and it gives other figures"
        objections.append(_objection(message, f"model {model_in(sent).version}", f"model {model.version}"))
        return replace(own, issued=sent.issued), objections
    return replace(own, issued=fresh.issued), objections


def _gives_figures(own: Manifest, fresh: Manifest) -> bool:
    """Whether the manifest's formulas give the figures of a fresh build."""
    cells = CellValues(Placement(own.blueprint), own.inventory)
    for id, value in fresh.issued.items():
        if not id.startswith(CHECK):
            area = cells.placement.area(own.blueprint.quantities[id].home) if id in own.blueprint.quantities else None
            if not (area and same(value, cells.engine.get(*area[:3])[0])):
                return False
    return True


def _cells(blueprint: Blueprint) -> Iterator[tuple[_Key, BlueprintCell]]:
    for key, sheet in blueprint.sheets.items():
        for line, cells in sheet.cells.items():
            yield from (((key, line, column), cell) for column, cell in cells.items())


def _formulas(blueprint: Blueprint) -> dict[_Key, object]:
    """All that decides what is calculated: every cell but the fixed texts, the defined names and the tables' sizes."""
    calculating = ((key, cell) for key, cell in _cells(blueprint) if cell.role != "text")
    cells: dict[_Key, object] = {key: (cell.role, cell.content, cell.factor) for key, cell in calculating}
    cells |= {("", name, ""): target for name, target in blueprint.names.items()}
    return cells | {(key, sheet.title, ""): sheet.size for key, sheet in blueprint.sheets.items() if sheet.size}


def _statements(blueprint: Blueprint) -> dict[_Key, object]:
    return {key: cell.content for key, cell in _cells(blueprint) if cell.quantity or _STATEMENTS.intersection(key[1:])}


def _unlike(one: dict[_Key, object], other: dict[_Key, object]) -> list[str]:
    """The names of the figures whose cells differ."""
    keys = (key for key in other | one if one.get(key) != other.get(key))
    return list(dict.fromkeys(column if line in (BODY, UNIT) else line for _, line, column in keys))


def _recognised(book: Book, against: Inventory, sent: Manifest | None) -> Manifest:
    """For a workbook without a manifest: that of the build which it resembles most, by any model and layout."""
    tried: list[tuple[float, int, int, Manifest]] = []
    for manifest in _possible_builds(against, sent):
        inspection = inspect(read_inputs(book, manifest))
        if not inspection.findings:
            return manifest
        tried.append((_share_unlike(inspection), len(inspection.findings), len(tried), manifest))
    share, *_, manifest = min(tried)
    if share > _MOST_UNLIKE:
        message = f"cannot audit: it has no manifest, and is unlike any workbook that is built from {against.file}"
        mend = "Give --against the inventory that it was built from. If a later release built it, upgrade"
        raise WorkbookError(Problem(str(book.path), message, mend))
    return manifest


def _possible_builds(against: Inventory, sent: Manifest | None) -> Iterator[Manifest]:
    yield from filter(None, [sent])
    stated = {input_id(address.section, address.name) for address, _ in against.values()}
    for model in (current_model(), *earlier_models()):
        if stated <= model.quantities.keys():
            evaluation = Evaluation(against, model)
            yield from (BuiltWorkbook(evaluation, full=full).manifest for full in (False, True))


def _share_unlike(inspection: Inspection) -> float:
    """Of the blueprint's distinct formulas, those that are other formulas in the workbook or have no place in it."""
    book_map = inspection.book_map
    formulas = {key for key, cell in _cells(book_map.blueprint) if cell.role == "formula"}
    present = {key[:3] for sheet in book_map.sheets() for key, _ in book_map.fixed_cells(sheet)}
    for sheet in book_map.sheets():
        if all(book_map.places[sheet.key].body):
            present |= {(sheet.key, BODY, column) for column, _ in book_map.body_columns(sheet)}
    cells = (cell for finding in inspection.findings for cell in finding.fault.cells.items())
    changed = {key[:3] for at, content in cells if isinstance(content, Written) and (key := book_map.key_at(at))}
    return len(formulas - (present - changed)) / len(formulas)
