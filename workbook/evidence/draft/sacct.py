"""The output of Slurm's `sacct`, as a row for each run of a job. Steps repeat their job, and are left out."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from ...errors import Problem, WorkbookError
from ...formats.cells import quoted
from ...formats.numbers import counted, listed
from ..clock import Clock
from ..source import TextFile
from ..trace_times import HOUR

COMMAND = (
    "SLURM_TIME_FORMAT=%s sacct -a -X -D -P -S now-52weeks "
    "-o JobID,JobName,Account,Partition,State,Start,End,ElapsedRaw,NNodes,AllocTRES > sacct.txt"
)
_RUN_IT = f"Run: {COMMAND}"
_HEADINGS = re.compile(r"(?im)^[ \t]*(?=.*\bJobID(?:Raw)?\b)[a-z]\w*([^\w\n]+)\w+(?:\1\w+| +\w+)*\1? *$")
_JSON = re.compile(r'(?i)"(slurm|allocation_nodes|derived_exit_code)"\s*:|"tres"\s*:\s*\{')
_NO_HEADINGS = re.compile(r"(?m)^\d[\d_+]*\|.*\bnode=\d")
_GPUS = re.compile(r"(?:^|,)gres/gpu(:[^=,]*)?=(\d+)(K?)")
_MIG = re.compile(r"(?<![a-z\d])(\d)g\.\d+gb")  # a slice with so many of a GPU's seven parts; an A30 has four
SHARDS_PER_GPU = 8  # assumed: the number is in gres.conf, and in no record
_ZONE = r"(?:Z|[-+]\d\d:?\d\d)"
_ELAPSED = re.compile(r"(?:(\d+)-)?(?:(?:(\d+):)?(\d+):)?(\d+)")
_RUNAWAY = 90 * 86_400


# The parts of a record, each with the headings that may hold it. `line` is the last; in JSON it is the job's number.
_COLUMNS = {
    "id": ("jobid", "jobidraw"),
    "cluster": ("cluster",),
    "name": ("jobname",),
    "account": ("account",),
    "partition": ("partition",),
    "user": ("user",),
    "state": ("state",),
    "start": ("start",),
    "end": ("end",),
    "elapsed": ("elapsedraw", "elapsed"),
    "suspended": ("suspended",),
    "nodes": ("nnodes", "allocnodes"),
    "tres": ("alloctres",),
}
_Record = tuple[str, ...]
_REPEATING = ("cluster", "name", "account", "partition", "user", "state", "suspended", "nodes", "tres")
# sacct escapes nothing, so these may hold the delimiter or a line break.
_FREE_TEXT = ("jobname", "comment", "admincomment", "systemcomment", "constraints", "submitline", "workdir", "extra")
_SHAPES = {
    **dict.fromkeys(("jobid", "jobidraw"), r"\d[\w+.\[\]%,-]*?"),
    **dict.fromkeys(("start", "end", "submit", "eligible"), r"[\dTZ:+ -]*|Unknown|None"),
    **dict.fromkeys(("alloctres", "reqtres"), r"(?:[\w/:.-]+=[\w.]+,?)*?"),
    "state": r"[A-Z_]+(?: by \d+)?\+?",
    "elapsedraw": r"\d*",
}


@dataclass(frozen=True)
class SlurmHistory:
    file: str
    digest: str
    runs: pd.DataFrame  # id, name, account, partition, start, end, held (seconds), nodes, gpus, sharded, failed
    clock: Clock
    users: frozenset[str]  # so that no class is named after one
    has_requeues: bool  # some job has several runs, which shows that sacct had -D
    job: str
    notes: tuple[Problem, ...]
    warnings: tuple[Problem, ...]


def is_sacct(start: str) -> bool:
    """`start` is the first part of a file."""
    if start.lstrip().startswith("{"):
        return bool(_JSON.search(start))
    headings = _HEADINGS.search(start[:20_000])
    is_trace = headings and re.search(r"(?i)\b(time|timestamp|event)\b", headings[0])
    return bool(headings and not is_trace) or bool(_NO_HEADINGS.search(start[:20_000]))


def read_sacct(content: TextFile, job: str = "") -> SlurmHistory:
    file, digest, text, notes = content
    in_json = text[:1000].lstrip().startswith("{")
    table = _table(iter(_json_records(file, text)) if in_json else _text_records(file, text))
    if table.empty:
        raise WorkbookError(Problem(file, "this output of sacct has no jobs", _RUN_IT))

    def refuse(wrong: "pd.Series[bool]", column: str, message: str) -> None:
        if wrong.any():
            first = table.loc[wrong.index[wrong]].iloc[0]
            place = f"{'job' if in_json else 'line'} {first['line']}"
            raise WorkbookError(Problem(file, f"{quoted(first[column])} {message}", _RUN_IT, place, column))

    dated = "-" in "".join(table["start"].to_numpy())
    zones = len(re.findall(rf":\d\d ?{_ZONE}\n", "\n".join(table["start"].to_numpy()) + "\n")) if dated else 0
    clock = Clock.LOCAL if dated and not zones else Clock.UTC
    start, end = (_moments(table[column], dated) for column in ("start", "end"))
    if zones and zones < start.notna().sum():
        refuse(start.notna() & ~table["start"].str.contains(rf"{_ZONE}$"), "start", "has no zone, and others have")
    elapsed, nodes = _each(table["elapsed"], _seconds), _each(table["nodes"], _count)
    for column, values in (("start", start), ("end", end), ("elapsed", elapsed), ("nodes", nodes)):
        refuse(~table[column][values.isna()].isin(("", "Unknown", "None", "0", "INVALID")), column, "cannot be read")
    refuse(start.isna() & (elapsed > 0), "id", "ran for some time, but has no start")
    nodes = nodes.fillna(_each(table["tres"], _nodes_in))
    ran = start.notna() & (nodes != 0) & (table["state"] != "PENDING")
    refuse(ran & nodes.isna() & (end != start), "id", "does not say how many nodes it had")
    if not ran.any():
        raise WorkbookError(Problem(file, "no job in it has started", _RUN_IT))

    # Between local times on either side of a change of clocks, the elapsed time is the true one.
    shifted = ((end - start - elapsed).abs() == HOUR) & (clock is Clock.LOCAL)
    running = end.isna()
    end = end.mask(shifted | running, start + elapsed).fillna(max(start.max(), end.max(), key=np.nan_to_num))
    refuse(ran & (end < start), "end", "is before the job's start")
    words = table[["id", "name", "account", "partition"]].astype(object)
    # Slurm leaves the time suspended out of the elapsed time. An export that has that time says so itself.
    suspended = _each(table["suspended"], _seconds).fillna(end - start - elapsed)
    suspended = suspended.where(suspended > 1, 0).clip(upper=end - start)
    runs = words.assign(
        start=start,
        end=end,
        held=end - start - suspended,
        nodes=nodes,
        gpus=_each(table["tres"], _gpus_in),
        sharded=_each(table["tres"], _shards_in) > 0,
        failed=table["state"] == "NODE_FAIL",
    )[ran]
    if len(clusters := list(table["cluster"][ran].unique())) > 1:
        message = f"it holds the jobs of {listed(clusters)}"
        raise WorkbookError(Problem(file, message, "Export one cluster, with sacct -M NAME"))
    # Numbers are quicker to compare than texts.
    runs = distinct(runs.assign(job=pd.factorize(runs["id"])[0]), "job")

    warnings = []
    if paused := int((suspended > 0)[runs.index].sum()):
        message = f"time suspended holds no GPUs, and is taken out of the middle of {counted(paused, 'run')}"
        notes.append(Problem(file, message))
    if odd := int((end - start - elapsed - suspended > 1)[runs.index].sum()):
        message = f"in {counted(odd, 'run')}, the elapsed time is less than end − start, with no suspension"
        warnings.append(Problem(file, message, "The whole time from start to end is counted"))
    if sharded := int(runs["sharded"].sum()):
        message = f"{counted(sharded, 'run')} had shards of a GPU, and Slurm does not record how many a GPU has"
        warnings.append(Problem(file, message, f"{SHARDS_PER_GPU} are assumed: check the instances of their class"))
    if stale := int((running & (end - start > _RUNAWAY))[runs.index].sum()):
        message = f"{counted(stale, 'job')} may have ended unrecorded, after running for over 90 days"
        warnings.append(Problem(file, message, "They are counted. `sacctmgr show runawayjobs` lists such jobs"))
    if not in_json and not text.endswith("\n") and "node=" not in (table["tres"].iloc[-1] or "node="):
        warnings.append(Problem(file, "its last record looks cut short, so jobs may be missing", _RUN_IT))
    if changed := int(shifted[runs.index].sum()):
        notes.append(Problem(file, f"the clocks changed during {counted(changed, 'run')}, whose elapsed time is used"))
    has_requeues = bool(runs.pop("job").duplicated().any())
    users = frozenset(table["user"].unique()) - {""}
    return SlurmHistory(file, digest, runs, clock, users, has_requeues, job, tuple(notes), tuple(warnings))


def distinct(runs: pd.DataFrame, job: str = "id") -> pd.DataFrame:
    """Each run once. Exports may overlap, and the later one has the end of a job that was still running."""
    return runs.sort_values("end", kind="stable").drop_duplicates([job, "start"], keep="last")


def _table(records: Iterator[_Record]) -> pd.DataFrame:
    """Columns whose texts repeat are categorical, which saves memory and time."""
    names = [*_COLUMNS, "line"]
    columns: dict[str, list[Any]] = {name: [] for name in names}
    while len(batch := np.fromiter(chain.from_iterable(islice(records, 2000)), object)):
        for name, cells in zip(names, batch.reshape(-1, len(names)).T, strict=True):
            columns[name].append(pd.factorize(cells) if name in _REPEATING else cells.copy())
    if not columns["id"]:
        return pd.DataFrame()
    return pd.DataFrame({name: _joined(name, parts) for name, parts in columns.items()}, copy=False)


def _joined(name: str, parts: list[Any]) -> "pd.Series[Any]":
    """A column from its batches. Those of a repeating column are each a code for every row, and the codes' texts."""
    if name not in _REPEATING:
        return pd.Series(np.concatenate(parts), dtype=object)
    final, texts = pd.factorize(np.concatenate([texts for _, texts in parts]))
    of_each = np.split(final, np.cumsum([len(texts) for _, texts in parts[:-1]], dtype=int))
    codes = np.concatenate([own[codes] for own, (codes, _) in zip(of_each, parts, strict=True)])
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(texts, dtype=object)))


def _text_records(file: str, text: str) -> Iterator[_Record]:
    header = _HEADINGS.search(text[:20_000])
    if not header:
        raise WorkbookError(Problem(file, "this looks like output of sacct without its headings", _RUN_IT))
    delimiter = header[1]
    if " " in delimiter:
        raise WorkbookError(Problem(file, "this is sacct's table for reading, which cuts values short", _RUN_IT))
    headings = header[0].strip().lower().split(delimiter)
    needed = {"Start": ("start",), "End": ("end", "elapsedraw", "elapsed"), "State": ("state",)}
    needed["AllocTRES"] = ("alloctres", "nnodes", "allocnodes")
    if lacking := [name for name, any_of in needed.items() if set(headings).isdisjoint(any_of)]:
        raise WorkbookError(Problem(file, f"this output of sacct has no {listed(lacking)}", _RUN_IT))
    # Each row gains an empty cell, for the columns that are absent, and its line.
    places = [next((headings.index(name) for name in names if name in headings), -2) for names in _COLUMNS.values()]
    pick = itemgetter(*places, -1)
    for line, cells in _rows(file, text, header, headings):
        if "." not in cells[places[0]]:
            cells += ("", line)
            yield pick(cells)


def _rows(file: str, text: str, header: re.Match[str], headings: list[str]) -> Iterator[tuple[int, list[Any]]]:
    """Each record's first line and its cells. One with more or fewer cells than headings is split by their shapes."""
    delimiter, width, first = header[1], len(headings), text.count("\n", 0, header.start()) + 1
    plain = rf"(?:(?!{re.escape(delimiter)})[^\n])*"
    shapes = [".*?" if heading in _FREE_TEXT else _SHAPES.get(heading, plain) for heading in headings]
    record = re.compile(re.escape(delimiter).join(f"({shape})" for shape in shapes), re.DOTALL)
    begun, pending, repeated = 0, list[str](), header[0].strip()

    def give_up() -> None:
        # If the last column is free text, what is left over is the rest of the record before.
        if headings[-1] not in _FREE_TEXT or delimiter in "".join(pending):
            message = f"this record does not fit the {width} headings, or is cut short"
            raise WorkbookError(Problem(file, message, _RUN_IT, f"line {begun}"))
        pending.clear()

    for number, line in enumerate(text.split("\n")[first:], first + 1):
        cells = line.split(delimiter)
        if not pending and (line == repeated or not any(cells) or line.isspace()):
            continue
        if len(cells) == width and not pending:
            yield number, cells
            continue
        if pending and len(cells) >= width and record.fullmatch(line):
            give_up()
        begun = begun if pending else number
        pending.append(line)
        whole = "\n".join(pending)
        if whole.count(delimiter) >= width - 1 and (found := record.fullmatch(whole)):
            pending.clear()
            yield begun, list(found.groups())
        elif len(pending) > 1000:
            give_up()
    if pending:
        give_up()


def _json_records(file: str, text: str) -> list[_Record]:
    records: list[_Record] = []

    def take_job(item: dict[str, Any]) -> Any:
        """Keep only the record of each job as it is parsed, since the whole document would fill the memory."""
        if "job_id" not in item or "tres" not in item:
            return item.get("number") if item.keys() == {"set", "infinite", "number"} else item
        state, times = item["state"]["current"], item["time"]
        states = [state] if isinstance(state, str) else state
        tres = ",".join(
            f"{'/'.join(filter(None, (each['type'], each.get('name'))))}={each['count']}"
            for each in item["tres"]["allocated"]
        )
        words = (item.get(key) for key in ("job_id", "cluster", "name", "account", "partition", "user"))
        suspended = str(times.get("suspended", ""))
        numbers = (times["start"], times["end"], times["elapsed"], suspended, item.get("allocation_nodes"))
        cells = (*words, states[0], *numbers, tres, len(records) + 1)
        records.append(tuple(str(cell or "") for cell in cells))
        return None

    try:
        if errors := json.loads(text, object_hook=take_job, strict=False).get("errors"):
            raise WorkbookError(Problem(file, f"sacct reported an error: {quoted(str(errors[0]))}", _RUN_IT))
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        message = f"this looks like `sacct --json`, but a part is missing or damaged ({error})"
        raise WorkbookError(Problem(file, message, _RUN_IT)) from None
    return records


def _each(cells: "pd.Series[Any]", read: Callable[[str], float]) -> "pd.Series[float]":
    """Read each distinct text once."""
    codes, texts = pd.factorize(cells)
    return pd.Series(np.array([read(text) for text in texts], dtype=np.float64)[codes], cells.index)


def _moments(cells: "pd.Series[Any]", dated: bool) -> "pd.Series[float]":
    """Seconds since 1970, from Unix times or from dates. One without a zone is read as if it were in UTC."""
    if not dated:
        seconds = pd.Series([float(cell) if cell.isdecimal() else np.nan for cell in cells.to_numpy()], cells.index)
    else:
        moments = pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True)
        seconds = (moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    return seconds.where((seconds > 1e8) & (seconds < 4e9))


def _seconds(text: str) -> float:
    """From `90` or `[days-][hours:]minutes:seconds`."""
    if not (found := _ELAPSED.fullmatch(text)):
        return np.nan
    days, hours, minutes, seconds = map(float, found.groups("0"))
    return days * 86_400 + hours * HOUR + minutes * 60 + seconds


def _count(text: str) -> float:
    """sacct writes 2048 as 2K."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?)(K?)", text)
    if not found:
        return np.nan
    return round(float(found[1]) * (1024 if found[2] else 1))


def _amount_in(tres: str, name: str) -> float:
    """The count of `name`, or else those of its types together; NaN if there is neither."""
    counts = {kind: _count(count) for kind, count in re.findall(rf"(?:^|,){name}(:[^=,]*)?=([^,]*)", tres)}
    return counts.get("", sum(counts.values())) if counts else np.nan


def _nodes_in(tres: str) -> float:
    return _amount_in(tres, "node")


def _shards_in(tres: str) -> float:
    return _amount_in(tres, "gres/shard") if "gres/gpu" not in tres else np.nan


def _gpus_in(tres: str) -> float:
    """In whole GPUs. `gres/gpu=16` and `gres/gpu:h100=16` are the same GPUs, and a MIG slice is listed as one."""
    counts = {kind: _count(count + suffix) for kind, count, suffix in _GPUS.findall(tres)}
    if not counts:  # MPS counts hundredths of a GPU
        return float(np.nansum([_shards_in(tres) / SHARDS_PER_GPU, _amount_in(tres, "gres/mps") / 100]))
    gpus = counts.get("", sum(counts.values()))
    for kind, count in counts.items():
        if sliced := _MIG.search(kind.lower()):
            parts = 4 if "a30" in kind.lower() else 7
            gpus -= count * (1 - int(sliced[1]) / parts)
    return gpus
