"""IO500's summary. Each phase of IOR, and each phase of mdtest that creates, stats or deletes, gives a reading."""

import re

from .reading import EvidenceReading, FailedRun, cautions, over_runs

_FAILURE = re.compile(r"^ERROR (?!INVALID).*|^.*DRY RUN MODE.*", re.MULTILINE)
_PHASE = re.compile(r"^\s*\[(?:RESULT| +).*?\b((ior|mdtest)[-_]\S*[-_]([a-z]+)) (.*)", re.MULTILINE)
_SCORE = re.compile(r"([\d.]+) +(GiB/s|GB/s|kiops) +: +time +([\d.]+) seconds", re.IGNORECASE)
_OPERATIONS = {
    ("ior", "write"): "write",
    ("ior", "read"): "read",
    ("mdtest", "write"): "create",
    ("mdtest", "stat"): "stat",
    ("mdtest", "delete"): "delete",
}
_UNITS = {"gib/s": ("GB/s", 2**30 / 1e9), "gb/s": ("GB/s", 1), "kiops": ("ops/s", 1000)}


def read_io500(file: str, text: str) -> list[EvidenceReading]:
    if failed := _FAILURE.search(text):
        raise FailedRun(file, "IO500", failed[0])
    readings = []
    for phase in _PHASE.finditer(text):
        if not (operation := _OPERATIONS.get((phase[2], phase[3]))):
            continue
        [(score, printed_unit, seconds)] = _SCORE.findall(phase[4])
        if not float(score):
            raise FailedRun(file, "IO500", f"{phase[1]} has no rate")
        unit, worth = _UNITS[printed_unit.lower()]
        warnings = cautions(writes=operation == "write", durable=None, cached=None)
        if "invalid" in phase[0].lower():
            warnings.append("IO500 marks this phase as invalid, as it does a run that is too short")
        reading = EvidenceReading(
            file,
            "io500",
            operation,
            unit,
            **over_runs([float(score) * worth]),
            name=phase[1],
            duration=float(seconds),
            mixed=False,
            warnings=tuple(warnings),
        )
        readings.append(reading)
    return readings
