"""The Python interface. Each function imports what it needs, so that importing the package costs nothing."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any
from warnings import warn

if TYPE_CHECKING:
    from pandas import DataFrame

    from .auditor.result import Audit
    from .calculation.evaluation import Evaluation
    from .inventory import records


class Inventory:
    """A checked inventory, from `load`."""

    def __init__(self, _records: "records.Inventory") -> None:
        self._records = _records

    @property
    def warnings(self) -> list[str]:
        """The warnings, then the notes, that the commands would print."""
        return [str(problem) for problem in (*self._records.warnings, *self._records.notes)]

    def __repr__(self) -> str:
        return f"<Inventory {self._records.title!r}, inputs {self._records.fingerprint}>"


class Result:
    """An inventory's figures and checks, from `evaluate`."""

    def __init__(self, _evaluation: "Evaluation") -> None:
        self._evaluation = _evaluation

    @property
    def figures(self) -> dict[str, float | None]:
        """The site's figures by name; None where one is not computed."""
        return {
            quantity.name: self._evaluation.site(quantity.name).number
            for quantity in self._evaluation.model.listed("site")
        }

    @property
    def checks(self) -> dict[str, str]:
        """Each check's worst result: "pass", "fail" or "unknown"."""
        return {name: self._evaluation.check(name).result for name in self._evaluation.model.checks}

    def ledger(self, name: str) -> "DataFrame":
        """A ledger as a table.

        The site's figures: reads, checkpoints, network, capacity, ownership, recovery, queue.
        A row for each: jobs, data, overlaps, scenarios, years, timeline, checks.
        """
        from .analysis.show.frames import ledger_frame

        return ledger_frame(self._evaluation, name)

    def to_dict(self) -> dict[str, Any]:
        """What `workbook show --format json` prints."""
        from .analysis.show.json_report import figures_json
        from .sheets.build import BuiltWorkbook

        return figures_json(BuiltWorkbook(self._evaluation))

    def __repr__(self) -> str:
        return f"<Result of {Inventory(self._evaluation.inventory)!r}>"


class AuditResult:
    """What `audit` found."""

    def __init__(self, _audit: "Audit") -> None:
        self._audit = _audit

    @property
    def verdict(self) -> str:
        """One of "clean", "inputs-changed" and "drift"."""
        return self._audit.verdict

    def to_dict(self) -> dict[str, Any]:
        """What `workbook audit --format json` prints."""
        from .auditor.json_report import audit_json

        return audit_json(self._audit)

    def __repr__(self) -> str:
        return f"<AuditResult {self.verdict}, {len(self._audit.findings)} findings>"


def load(path: str | PathLike[str], *, settings: Iterable[str] = (), option: str | None = None) -> Inventory:
    """Read an inventory, or the inputs of a workbook that has not drifted.

    `option` is as `--option` takes it, and `settings` are as `--set` takes them.
    If an earlier model built the workbook, a `UserWarning` names each figure that today's model moves.
    """
    from .inventory.options import OptionName
    from .sources import load_input

    chosen = [] if option is None else [OptionName(option)]
    loaded = load_input(Path(path), [*chosen, *([settings] if isinstance(settings, str) else settings)])
    for problem in loaded.moved:
        warn(str(problem), stacklevel=2)
    return Inventory(loaded.inventory)


def evaluate(source: Inventory | str | PathLike[str]) -> Result:
    """Work out every figure and check."""
    from .calculation.evaluation import Evaluation

    return Result(Evaluation((source if isinstance(source, Inventory) else load(source))._records))


def build(
    source: Inventory | str | PathLike[str],
    output: str | PathLike[str] = "output",
    *,
    force: bool = False,
    full: bool = False,
) -> list[Path]:
    """Write the workbook and the RFP appendix to the folder `output`, and give their paths in that order."""
    from .outputs import write_build
    from .sheets.build import BuiltWorkbook

    written, lost = write_build(BuiltWorkbook(evaluate(source)._evaluation, full=full), Path(output), force=force)
    for line in lost:
        warn(f"not carried over: {line}", stacklevel=2)
    return written


def years(source: Inventory | str | PathLike[str]) -> "DataFrame":
    """A row for each planning year: each tier's capacity, what is bought and what is paid."""
    return evaluate(source).ledger("years")


def options(source: Inventory | str | PathLike[str]) -> "DataFrame":
    """A row for the plan itself, `Base`, and for each of its options."""
    from .analysis.decision_frames import options_frame
    from .calculation.options import OptionSet

    return options_frame(OptionSet(evaluate(source)._evaluation))


def tradeoff(source: Inventory | str | PathLike[str], write: Iterable[float] = ()) -> "DataFrame":
    """A row for each write service in GB/s: what its stalls and its throughput cost. By default, a useful span."""
    from .analysis.decision_frames import tradeoff_frame
    from .analysis.tradeoff.curve import tradeoff_of

    return tradeoff_frame(tradeoff_of(evaluate(source)._evaluation, write))


def uncertainty(source: Inventory | str | PathLike[str], *, draws: int = 2000, seed: int = 0) -> "DataFrame":
    """A row for each requirement and cost, over independent draws from the inputs' ranges.

    `attrs["chance_of_failing"]` has each check's.
    """
    from .analysis.decision_frames import uncertainty_frame
    from .analysis.uncertainty.simulation import simulate

    if draws < 10:
        raise ValueError("give at least 10 draws")
    return uncertainty_frame(simulate(evaluate(source)._evaluation, draws, seed))


def audit(
    path: str | PathLike[str],
    *,
    against: str | PathLike[str] | None = None,
    watch: Iterable[str] = (),
    option: str | None = None,
) -> AuditResult:
    """Compare a workbook with its manifest, or with `against`: an inventory, or any workbook's earlier copy.

    `watch` names the outputs of a workbook that is not ours, as `--watch` does.
    `option` is that of the inventory `against` with which the workbook was built.
    """
    from .sources import audit_any, moved_warnings

    cells = [watch] if isinstance(watch, str) else list(watch)
    found = audit_any(Path(path), None if against is None else Path(against), cells, options=[option] if option else [])
    for problem in moved_warnings(found):
        warn(str(problem), stacklevel=2)
    return AuditResult(found)
