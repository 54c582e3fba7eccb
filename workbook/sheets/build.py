"""The workbook, with the few texts that are worked out when the tool runs and are not live formulas."""

from ..calculation.dependencies import ValueKey
from ..calculation.evaluation import Evaluation
from ..model.ledgers import MODEL_VERSION
from .blueprint import Sheet, text
from .file_format import SUMMARY, VALUE
from .layout.inputs import DEFAULTS
from .manifest import Manifest
from .placement import as_built
from .writer import write_workbook

_NAMES_SHOWN = 4


def workbook_bytes(evaluation: Evaluation) -> bytes:
    return write_workbook(evaluation.calculation, manifest_of(evaluation))


def manifest_of(evaluation: Evaluation) -> Manifest:
    calculation, inventory = evaluation.calculation, evaluation.inventory
    sheets = calculation.blueprint.sheets
    sheets[SUMMARY].banner = " ".join(inventory.title.split()) + " (what-if)" * inventory.is_what_if
    sheets[
        SUMMARY
    ].about = f"Storage to buy, and how far the figures can be trusted. Inputs as built: {inventory.fingerprint}"
    for sheet in sheets.values():
        _stamp_statuses(sheet, evaluation)
    _stamp_defaults(sheets[DEFAULTS], evaluation)
    return Manifest(MODEL_VERSION, calculation.blueprint, inventory, calculation.site_values())


def _stamp_statuses(sheet: Sheet, evaluation: Evaluation) -> None:
    for cells in sheet.cells.values():
        if "status" in cells and VALUE in cells and cells[VALUE].quantity:
            reading = evaluation.read(ValueKey(cells[VALUE].quantity))
            cells["status"] = text(evaluation.status(reading) or "")
            if "basis" in cells and reading.value is not None:
                assumed, inputs = evaluation.assumed_share(reading)
                cells["basis"] = text(f"{assumed:,} of {inputs:,}" if inputs else "")


def _stamp_defaults(sheet: Sheet, evaluation: Evaluation) -> None:
    """The judgements that stand in for inputs which nobody gave."""
    rows: dict[str, list[str]] = {}
    for address, reading in evaluation.assumptions():
        if reading.is_default:
            rows.setdefault(reading.quantity.id, []).append(address.row)
    sheet.lines[1:] = []
    for id, names in rows.items():
        quantity = evaluation.model[id]
        assert quantity.field
        more = f" and {len(names) - _NAMES_SHOWN:,} more" if names[_NAMES_SHOWN:] else ""
        default = "0: not budgeted" if quantity.field.default == 0 else quantity.field.default_words
        where = ", ".join(name[:60] for name in names[:_NAMES_SHOWN]) + more
        sheet.add(
            id, label=text(quantity.label), default=text(default), rows=text(where or "the site"), key=text(id, "key")
        )
    if not rows:
        sheet.add("none", label=text("None: every judgement was stated."))
    evaluation.calculation.placement.places[sheet.key] = as_built(sheet)
