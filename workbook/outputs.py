"""Writes what `build` and `audit` make: all of the files, or none."""

from pathlib import Path
from typing import TYPE_CHECKING

from .calculation.evaluation import Evaluation
from .errors import Problem, WorkbookError
from .files import write_files
from .formats.xlsx.seal import is_untouched_workbook
from .inventory.records import Inventory
from .inventory.rules import check_inventory
from .procurement.appendix import appendix_bytes, is_untouched_appendix
from .sheets.build import BuiltWorkbook

if TYPE_CHECKING:
    from .auditor.result import Audit


def is_untouched(path: Path) -> bool:
    """Whether this tool wrote the file, and nobody has edited it since."""
    return is_untouched_workbook(path) if path.suffix.lower() == ".xlsx" else is_untouched_appendix(path)


def write_build(
    workbook: BuiltWorkbook, folder: Path, *, force: bool, internal: bool = False, templates: Path | None = None
) -> list[Path]:
    evaluation, inventory = workbook.evaluation, workbook.evaluation.inventory
    stem = Path(inventory.file).stem
    appendix = appendix_bytes(evaluation, ".md", internal=internal, templates=templates)
    outputs = {folder / f"{stem}.xlsx": workbook.bytes(), folder / f"{stem}-rfp.md": appendix}
    write_files(outputs, inputs=inventory.sources, force=force, replaceable=is_untouched)
    return list(outputs)


def write_copies(
    audit: "Audit", annotated: Path | None, repaired: Path | None, *, inputs: list[Path], force: bool
) -> dict[str, float | None]:
    """A repair has today's model and the workbook's own layout. Gives its site figures."""
    from .auditor.annotation import annotated_bytes

    outputs = {annotated: annotated_bytes(audit)} if annotated else {}
    figures = {}
    if repaired:
        evaluation = Evaluation(_repairable(audit))
        outputs[repaired] = BuiltWorkbook(evaluation, full=audit.full).bytes()
        figures = {each.name: evaluation.site(each.name).number for each in evaluation.model.listed("site")}
    sources = audit.inventory.sources if audit.inventory else ()
    write_files(outputs, inputs=[*inputs, *sources], force=force)
    return figures


def _repairable(audit: "Audit") -> Inventory:
    from .auditor.ambiguous_inputs import ambiguous_inputs

    if problems := list(ambiguous_inputs(audit)):
        raise WorkbookError(problems)
    if audit.inventory is None:
        raise WorkbookError(Problem(audit.file, "cannot repair without a manifest", "Give --against the inventory"))
    if errors := [violation for violation in check_inventory(audit.inventory) if violation.severity == "error"]:
        raise WorkbookError(violation.problem(audit.file) for violation in errors)
    return audit.inventory
