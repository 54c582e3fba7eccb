"""The settings of a run that can flatter a storage, as the run's own file shows them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ...evidence.fio import Job

_SIZE = re.compile(r"(\d+)(?:([kmgtp])(i?)b?|b)?", re.IGNORECASE)
_FIO_REQUEST = "4096"  # its default
_ONE_AT_A_TIME = ("sync", "psync", "vsync", "pvsync", "pvsync2", "mmap")  # fio's engines that keep no queue
# Each makes what fio writes compressible or alike, unless it is 0.
_EASY_DATA = ("zero_buffers", "buffer_compress_percentage", "dedupe_percentage")
_PATTERNS = ("buffer_pattern", "verify_pattern")
_IOR_RANDOM_DATA = re.compile(r"""(?:\s'?-l'?\s*|data ?packet ?type["=: ]+)['"]?[ri]""", re.IGNORECASE)


class RunSettings(NamedTuple):
    request: float | None = None  # the mean bytes of a read; None if the file does not say
    sequential: bool = False
    depth: int = 1  # requests that a process has in flight
    advantages: tuple[str, ...] = ()  # what favours the storage in any test


def fio_settings(jobs: Sequence[Job], direction: str) -> RunSettings:
    """The settings of the jobs that went in this direction, each as the most favoured job has it."""
    options = [job.options if job.pattern in (None, direction) else job.inherited for job in jobs]
    requests = [_mean_request(each) for each in options]
    is_known = bool(jobs) and all(requests) and all(job.options_listed for job in jobs)
    advantages = (found for each in options for found in _advantages(each, direction))
    return RunSettings(
        max(requests) if is_known else None,
        any(map(_is_sequential, options)),
        max(map(_depth, options), default=1),
        tuple(dict.fromkeys(advantages)),
    )


def ior_settings(text: str, direction: str) -> RunSettings:
    sizes = re.findall(r'xfersize"?\s*:\s*"?([\d.]+) (bytes|[KMG]iB)', text)
    request = max((float(number) * 1024 ** "bKMG".index(unit[0]) for number, unit in sizes), default=None)
    sequential = bool(re.search(r'ordering in a file"?\s*:\s*"?sequential', text))
    if direction == "write" and not _IOR_RANDOM_DATA.search(text):
        return RunSettings(request, sequential, advantages=("IOR wrote compressible data: it needs -l random",))
    return RunSettings(request, sequential)


def fio_bytes(size: str) -> int:
    """One of fio's sizes in bytes; 0 for a share, a range or a sum. To fio, k is 1024 and ki is 1000."""
    if not (found := _SIZE.fullmatch(size)):
        return 0
    power = "kmgtp".index(found[2].lower()) + 1 if found[2] else 0
    return int(int(found[1]) * (1000 if found[3] else 1024) ** power)


def _mean_request(options: Mapping[str, str]) -> float:
    """The mean bytes of a read, or 0. Reads come first where an option has a value for each direction."""
    if split := options.get("bssplit", "").split(",")[0]:
        return _mean_of_split(split)
    if span := options.get("bsrange", "").split(",")[0]:
        return sum(map(fio_bytes, re.split("[-:]", span))) / 2
    return fio_bytes(options.get("bs", "").split(",")[0] or _FIO_REQUEST)


def _mean_of_split(split: str) -> float:
    """The mean of a split such as `4k/50:64k/`. The sizes without a percentage share what the others leave."""
    parts = [part.partition("/")[::2] for part in split.split(":")]
    if not all(fio_bytes(size) for size, _ in parts):
        return 0
    stated = [int(percent) for _, percent in parts if percent.isdecimal()]
    rest = (100 - sum(stated)) / max(1, len(parts) - len(stated))
    return sum(fio_bytes(size) * (int(percent) if percent.isdecimal() else rest) for size, percent in parts) / 100


def _is_sequential(options: Mapping[str, str]) -> bool:
    """Whether any reads follow one another: `randread:8` reads eight in a row."""
    pattern, _, in_a_row = options.get("rw", "").partition(":")
    random_share = options.get("percentage_random", "").split(",")[0] or "100"
    return not pattern.startswith("rand") or in_a_row not in ("", "1") or random_share != "100"


def _depth(options: Mapping[str, str]) -> int:
    depth = options.get("iodepth", "1")
    if options.get("ioengine", "psync") in _ONE_AT_A_TIME or not depth.isdecimal():
        return 1
    return int(depth)


def _advantages(options: Mapping[str, str], direction: str) -> Iterator[str]:
    def is_on(name: str, default: str = "0") -> bool:
        return options.get(name, default) != "0"

    if direction == "write":
        easy = [*filter(is_on, _EASY_DATA), *(name for name in _PATTERNS if name in options)]
        if not is_on("scramble_buffers", "1") and not is_on("refill_buffers"):
            easy.append("scramble_buffers=0")
        yield from (f"the data can be compressed or deduplicated ({name})" for name in easy)
    if options.get("random_distribution", "random") != "random":
        yield "it favoured a part of the data (random_distribution)"
    if re.search("[1-9]", options.get("ramp_time", "")):
        yield "its start is left out of the rate (ramp_time)"
