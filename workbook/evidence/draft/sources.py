"""The sources of a draft, each recognised by its content."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...errors import Problem, WorkbookError
from ..options import TraceOptions, job_and_path
from ..reading import UnknownContent
from ..source import FIRST_PART, Source, read_text, source_in
from .checkpoints import Checkpoints, is_listing, read_folder, read_listing
from .disk_usage import DiskUsage, is_disk_usage, read_disk_usage
from .model_size import ModelSize, is_model, is_model_folder, read_model, read_model_folder
from .sacct import SlurmHistory, is_sacct, read_sacct

DraftSource = SlurmHistory | Checkpoints | ModelSize | DiskUsage | Source


def read_draft_sources(arguments: Iterable[str], options: TraceOptions) -> tuple[list[DraftSource], list[Problem]]:
    """What each PATH or JOB=PATH shows, and the problems of those that cannot be read."""
    sources: list[DraftSource] = []
    problems = []
    for job, path in dict.fromkeys(map(job_and_path, arguments)):
        try:
            sources += _folder(path, job) if path.is_dir() else _file(path, replace(options, job=job))
        except WorkbookError as error:
            problems += error.problems
    return sources, problems


def _file(path: Path, options: TraceOptions) -> Sequence[DraftSource]:
    if path.suffix == ".safetensors" and path.is_file():
        return [read_model_folder(path.parent, options.job)]
    content = read_text(path)
    start = content.text[:FIRST_PART]
    if is_sacct(start):
        return [read_sacct(content, options.job)]
    if is_model(start):
        return [read_model(content, options.job)]
    if is_listing(start):
        return read_listing(content, options.job)
    if is_disk_usage(start):
        if options.job:
            raise WorkbookError(Problem(content.file, "sizes of data are not of a job", f"Drop {options.job}="))
        return [read_disk_usage(content)]
    try:
        source = source_in(content, options)
    except UnknownContent:
        message = "this is not output of sacct, du or lfs quota, a listing of checkpoints, a model's file, or a trace"
        mend = "`workbook draft --help` gives the commands that make them"
        raise WorkbookError(Problem(content.file, message if start.strip() else "the file is empty", mend)) from None
    if source.readings[0].is_benchmark:
        message = "a benchmark shows what storage supplies, and says nothing of the jobs"
        raise WorkbookError(Problem(content.file, message, "Give it to `workbook evidence`"))
    return [source]


def _folder(path: Path, job: str) -> Sequence[DraftSource]:
    """A folder with a model's files is a model's, unless it also holds the saves of a run."""
    if not is_model_folder(path):
        return read_folder(path, job)
    with suppress(UnknownContent):
        kinds = read_folder(path, job)
        if kinds[0].runs[0].framework or len(kinds[0].complete) > 1:
            return kinds
    return [read_model_folder(path, job)]
