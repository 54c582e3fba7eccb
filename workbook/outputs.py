"""Writes a build: the workbook and its appendix, both or neither."""

from pathlib import Path

from .excel.writer import is_untouched_workbook
from .files import write_files
from .report.appendix import appendix_bytes, is_untouched_appendix
from .report.spreadsheet import workbook_bytes
from .results.evaluation import Evaluation


def is_untouched(path: Path) -> bool:
    """Whether this tool wrote the file, and nobody has edited it since."""
    return is_untouched_workbook(path) if path.suffix.lower() == ".xlsx" else is_untouched_appendix(path)


def write_build(
    evaluation: Evaluation, folder: Path, *, force: bool, internal: bool = False, templates: Path | None = None
) -> list[Path]:
    inventory = evaluation.inventory
    stem = Path(inventory.file).stem
    appendix = appendix_bytes(evaluation, ".md", internal=internal, templates=templates)
    outputs = {folder / f"{stem}.xlsx": workbook_bytes(evaluation), folder / f"{stem}-rfp.md": appendix}
    write_files(outputs, inputs=inventory.sources, force=force, replaceable=is_untouched)
    return list(outputs)
