"""What `audit` prints and writes for a workbook that is not a sizing workbook."""

from pathlib import Path

from ..auditor.copies.annotation import annotated_bytes
from ..auditor.json_report import audit_json
from ..auditor.pair.report import audit_blocks
from ..auditor.pair.result import PairAudit
from ..errors import Problem, WorkbookError
from ..files import write_files
from .output import emit, progress, say


def report_pair(
    audit: PairAudit,
    against: Path | None,
    annotate: Path | None,
    repair: Path | None,
    form: str,
    *,
    strict: bool,
    force: bool,
) -> int:
    """Gives the exit status."""
    if repair:
        mend = "Use --annotate, which gives each cell's earlier formula"
        raise WorkbookError(Problem(audit.file, "--repair rebuilds only a sizing workbook", mend))
    if annotate:
        with progress("Writing"):
            inputs = [Path(audit.file), *filter(None, [against])]
            write_files({annotate: annotated_bytes(audit, annotate.suffix)}, inputs=inputs, force=force)
    emit(form, lambda: audit_blocks(audit), lambda: audit_json(audit))
    if annotate:
        say(f"Wrote {annotate}")
    return int(bool(audit.drift or (strict and (audit.findings or audit.input_changes))))
