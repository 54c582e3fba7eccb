"""The sources of a draft, each recognised by its content."""

from collections.abc import Iterable
from pathlib import Path

from ...errors import Problem, WorkbookError
from ..options import TraceOptions
from ..reading import UnknownContent
from ..source import FIRST_PART, Source, read_each, read_text, source_in
from .checkpoints import Checkpoints, is_listing, read_folder, read_listing
from .model_size import CONFIG, INDEX, ModelSize, is_model, read_model
from .sacct import SlurmHistory, is_sacct, read_sacct

DraftSource = SlurmHistory | Checkpoints | ModelSize | Source


def read_draft_sources(arguments: Iterable[str], options: TraceOptions) -> list[DraftSource]:
    return read_each(arguments, options, _read)


def _read(path: Path, options: TraceOptions) -> DraftSource:
    if path.is_dir():
        return _folder(path, options.job)
    content = read_text(path)
    start = content.text[:FIRST_PART]
    for recognises, read in ((is_sacct, read_sacct), (is_model, read_model), (is_listing, read_listing)):
        if recognises(start):
            return read(content, options.job)
    try:
        source = source_in(content, options)
    except UnknownContent:
        message = "this is not output of sacct, a listing of checkpoints, a model's config.json or index, or a trace"
        mend = "`workbook draft --help` gives the commands that make them"
        raise WorkbookError(Problem(content.file, message if start.strip() else "the file is empty", mend)) from None
    if source.readings[0].is_benchmark:
        message = "a benchmark shows what storage supplies, and says nothing of the jobs"
        raise WorkbookError(Problem(content.file, message, "Give it to `workbook evidence`"))
    return source


def _folder(path: Path, job: str) -> Checkpoints | ModelSize:
    """A folder without checkpoints may be a model's."""
    try:
        return read_folder(path, job)
    except UnknownContent:
        files = [file for file in (path / CONFIG, path / INDEX) if file.is_file()]
        if not files:
            raise
    try:
        return read_model(read_text(files[0]), job)
    except WorkbookError:
        return read_model(read_text(files[-1]), job)  # the index serves an architecture that is not known
