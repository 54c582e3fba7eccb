"""Makes the kit's files and writes them."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...calculation.evaluation import Evaluation
from ...errors import Problem, WorkbookError
from ...files import write_files
from ..bids.response_sheet import response_sheet_bytes
from ..requirements import requirements_and_gaps
from ..tender import for_suppliers, tender_fingerprint
from .budget import data_set_of
from .checksums import CHECKSUMS, checksums_bytes, untouched_files
from .forms import OBSERVATIONS, TIMINGS, observations_form, timings_form
from .plan import benchmarks
from .readme import crowding, readme
from .scripts import Scripts


class Kit(NamedTuple):
    files: dict[str, bytes]  # by path within the kit
    tests: list[str]
    warnings: list[str]


def make_kit(plan: Evaluation, scale: float, named: bool = False) -> Kit:
    """The kit's files. `named` gives suppliers the plan's own names and title."""
    if not 0 < scale <= 1:
        raise WorkbookError(Problem("--scale", "it must be above 0 and at most 1", "Try 0.00001 for a smoke test"))
    evaluation = for_suppliers(plan, named)
    requirements, gaps = requirements_and_gaps(evaluation)
    tests = benchmarks(evaluation, requirements)
    fingerprint, version = tender_fingerprint(plan.inventory), plan.model.version
    scripts = Scripts(list(tests.values()), fingerprint, version, data_set_of(evaluation, tests.values()), scale)
    files = {
        "README.md": readme(evaluation, requirements, gaps, scripts).encode(),
        "response.xlsx": response_sheet_bytes(evaluation, fingerprint),
        TIMINGS: timings_form(),
        OBSERVATIONS: observations_form(requirements, evaluation.inventory.requirements),
        **{name: text.encode() for name, text in scripts.files()},
    }
    warnings = [
        f"{gap.id} has no threshold, so nothing can pass in full: {gap.reason}"
        for gap in requirements_and_gaps(plan)[1]
        if gap.essential
    ]
    warnings.append(crowding(evaluation, scripts))
    if lacking := sorted({field for test in tests.values() for field, _ in test.assumed}):
        warnings.append(f"Some jobs do not give {', '.join(lacking)}. README.md says what the tests assume")
    if scripts.data_per_client is None and any(test.part("read") for test in tests.values()):
        warnings.append("The site does not give node_memory, so whoever runs the read tests must")
    return Kit({**files, CHECKSUMS: checksums_bytes(files)}, list(tests), list(filter(None, warnings)))


def write_kit(kit: Kit, folder: Path, *, inputs: Iterable[Path | str] = (), force: bool = False) -> None:
    """Replaces an earlier kit's untouched files, and removes those that this kit no longer has."""
    ours, outputs = untouched_files(folder), {folder / name: data for name, data in kit.files.items()}
    write_files(outputs, inputs=inputs, force=force, replaceable=ours.__contains__, executable=[folder / "run.sh"])
    for stale in ours - outputs.keys():
        with suppress(OSError):  # run.sh no longer names it, so it does no harm
            stale.unlink()
