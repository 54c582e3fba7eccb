"""Writes what `build`, `audit` and `merge` make: all of the files, or none."""

from pathlib import Path
from typing import TYPE_CHECKING, cast

from .calculation.evaluation import Evaluation
from .errors import Problem, WorkbookError
from .files import write_files
from .formats.report.escape import visible
from .formats.xlsx.seal import is_untouched_workbook
from .inventory.records import Inventory
from .inventory.rules import check_inventory
from .procurement.appendix import appendix_bytes, is_untouched_appendix
from .sheets.build import BuiltWorkbook

if TYPE_CHECKING:
    from .auditor.copies.merging import MergedCopies
    from .auditor.result import Audit


def is_untouched(path: Path) -> bool:
    """Whether this tool wrote the file, and nobody has edited it since."""
    return is_untouched_workbook(path) if path.suffix.lower() == ".xlsx" else is_untouched_appendix(path)


def write_build(
    workbook: BuiltWorkbook,
    folder: Path,
    *,
    force: bool,
    internal: bool = False,
    named: bool = False,
    templates: Path | None = None,
) -> tuple[list[Path], list[str]]:
    """Gives the files, and what could not be carried over from a reviewed workbook."""
    evaluation, inventory = workbook.evaluation, workbook.evaluation.inventory
    stem = Path(inventory.file).stem
    workbook.start_calculating()
    appendix = appendix_bytes(evaluation, ".md", internal=internal, named=named, templates=templates)
    data, lost = _with_reviewers_work(workbook, inventory.origin)
    outputs = {folder / f"{stem}.xlsx": data, folder / f"{stem}-rfp.md": appendix}
    write_files(outputs, inputs=inventory.sources, force=force, replaceable=is_untouched)
    return list(outputs), lost


def _with_reviewers_work(workbook: BuiltWorkbook, audit: object) -> tuple[bytes, list[str]]:
    if audit is None:
        return workbook.bytes(), []
    from .auditor.copies.carry import Reviewed, rebuilt_bytes

    return rebuilt_bytes(workbook, [Reviewed(cast("Audit", audit), {})])


def write_merge(merged: "MergedCopies", output: Path, *, full: bool, force: bool) -> list[str]:
    """An .xlsx file is a workbook, and any other an inventory. Gives what could not be carried over."""
    from .auditor.copies.carry import rebuilt_bytes
    from .auditor.copies.not_carried import not_carried
    from .formats.xlsx.book import read_book
    from .inventory.write import YAML_SUFFIXES, inventory_bytes
    from .sources import is_built_workbook

    inventory, suffix = merged.inventory, output.suffix.lower()
    if suffix == ".xlsx":
        sent = read_book(merged.base_file) if is_built_workbook(merged.base_file) else None
        data, lost = rebuilt_bytes(BuiltWorkbook(Evaluation(inventory), full=full), merged.reviewed, sent)
    else:
        data = inventory_bytes(inventory, suffix)
        lost = [f"{Path(audit.file).name}: {line}" for audit, _ in merged.reviewed for line in not_carried(audit)]
        if suffix in YAML_SUFFIXES:
            lines = (" ".join(visible(f"{at}, {by}: {what}").split()) for at, by, what in inventory.history)
            data = "".join(f"# Inputs {line}\n" for line in lines).encode() + data
        else:
            lost.append("Who changed what, which only YAML and a workbook can say")
    write_files({output: data}, inputs=inventory.sources, force=force)
    return lost


def write_copies(
    audit: "Audit", annotated: Path | None, repaired: Path | None, *, inputs: list[Path], force: bool
) -> tuple[dict[str, float | None], list[str]]:
    """A repair has today's model and the workbook's own layout. Gives its site figures, and what it lacks."""
    from .auditor.copies.annotation import annotated_bytes

    outputs = {annotated: annotated_bytes(audit, annotated.suffix)} if annotated else {}
    figures, lost = {}, list[str]()
    if repaired:
        evaluation = Evaluation(_repairable(audit))
        outputs[repaired], lost = _with_reviewers_work(BuiltWorkbook(evaluation, full=audit.full), audit)
        figures = {each.name: evaluation.site(each.name).number for each in evaluation.model.listed("site")}
    sources = audit.inventory.sources if audit.inventory else ()
    write_files(outputs, inputs=[*inputs, *sources], force=force)
    return figures, lost


def _repairable(audit: "Audit") -> Inventory:
    from .auditor.copies.ambiguous_inputs import ambiguous_inputs

    if audit.earlier:
        mend = "Use --annotate, which gives each cell's earlier formula"
        raise WorkbookError(Problem(audit.file, "--repair rebuilds only a sizing workbook", mend))
    if problems := list(ambiguous_inputs(audit)):
        raise WorkbookError(problems)
    if audit.inventory is None:
        raise WorkbookError(
            Problem(audit.file, "cannot repair without a manifest", "Give --against the workbook as you sent it")
        )
    if errors := [violation for violation in check_inventory(audit.inventory) if violation.severity == "error"]:
        raise WorkbookError(violation.problem(audit.file) for violation in errors)
    return audit.inventory
