"""The label that a kit gives each run, in something that the tool repeats in its output."""

import re
from typing import NamedTuple

# run.sh adds the session and the run. A plus sign is safe in a path, in a job file and in a shell word.
_TAG = re.compile(
    r"kit\+(R\d\d[a-z0-9._-]*)\+([0-9a-f-]{14})\+scale-(\d+(?:\.\d+)?(?:e-\d+)?)"
    r"\+memory-(\d+)(?:\+model-(\d{1,6}))?\+(\w+)\+run-(\d+)-of-(\d{1,3})(?!\d)"
)


class Tag(NamedTuple):
    test: str  # the id of its requirement
    fingerprint: str
    scale: float
    memory: int  # bytes in one client, by which the data set was sized; 0 if none was given
    session: str  # one start of run.sh
    run: int
    runs: int
    model: int = 1  # the version that sized the kit; a label of version 1 does not say so


def find_tag(text: str) -> Tag | None:
    if not (found := _TAG.search(text)):
        return None
    test, fingerprint, scale, memory, model, session, run, runs = found.groups()
    return Tag(test, fingerprint, float(scale), int(memory), session, int(run), int(runs), int(model or 1))
