"""The changes to an inventory that evidence supports, with the notes and problems that come with them."""

import os
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from ..errors import Problem
from ..formats.kinds import Kind
from ..formats.suggest import did_you_mean
from ..inventory.records import UNKNOWN_NUMBER, Address, Inventory, Provenance, Row, Scalar, Stated, row_name
from ..inventory.values import spellings
from .options import EvidenceContext

if TYPE_CHECKING:
    from ..calculation.evaluation import Evaluation


class Origin(Protocol):
    """A file that a value comes from."""

    @property
    def file(self) -> str: ...
    @property
    def digest(self) -> str: ...


@dataclass
class Proposal:
    inventory: Inventory
    context: EvidenceContext
    values: dict[Address, Stated | None] = field(default_factory=dict)  # None removes a value
    notes: list[Problem] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    _measured_in: dict[Address, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._rows = {(section, name.casefold()): row for section, name, row in self.inventory.rows()}

    def row(self, section: str, name: str = "") -> Row | None:
        return self._rows.get((section, name.casefold()))

    def old(self, address: Address) -> Stated | None:
        return (self.row(address.section, address.row) or {}).get(address.name)

    @cached_property
    def evaluation(self) -> "Evaluation":
        """The figures of the inventory as it stands. Few changes need them, and the engine is slow to load."""
        from ..calculation.evaluation import Evaluation

        return Evaluation(self.inventory)

    def named(self, section: str, name: str, file: str) -> Row | None:
        """The job or scenario that a trace names, or None with a note."""
        row = self.row(section, name)
        if row is None:
            known = spellings(self.inventory.names(section)).values()
            message = f"{name} is not written: the inventory has no such {'job' if section == 'jobs' else 'scenario'}"
            mend = did_you_mean(name, known) if known and len(self.notes) < 20 else "Add it to the inventory"
            self.notes.append(Problem(file, message, mend))
        return row

    def note(self, address: Address, message: str, mend: str = "") -> None:
        self.notes.append(Problem(self.inventory.file, message, mend, field=str(address)))

    def unknown(self, address: Address, reason: str, *, noted: bool = True) -> None:
        """The records cannot settle this value. One that the inventory states is kept."""
        old = self.old(address)
        is_stated = old is not None and old.value != UNKNOWN_NUMBER
        if not is_stated:
            self.values[address] = Stated(UNKNOWN_NUMBER, Provenance(source=reason))
        if noted:
            self.note(address, f"{'not changed' if is_stated else UNKNOWN_NUMBER}: {reason}")

    def measure(
        self,
        address: Address,
        value: Scalar,
        source: Origin,
        *,
        method: str,
        window: str,
        when: datetime | None,
        boundary: str = "",
        status: str = "measured",
    ) -> None:
        """`boundary` is for a source that shows where it was measured. For any other, the user says so."""
        collected = self.context.collected or (when and when.date())
        if not collected:
            self.problems.append(Problem(source.file, "it does not say when it was collected", "Give --collected"))
        other = self._measured_in.setdefault(address, source.file)
        if other != source.file and address.name != "checkpoint_size":  # of sizes, the largest stands
            message = f"{other} measures it too"
            self.problems.append(Problem(source.file, message, "Join the two files, or give one", field=str(address)))
        context = self.context
        window, boundary = context.window or window, boundary or context.boundary
        provenance = Provenance(status, context.owner, collected, window, boundary, f"{method}; {cited(source)}")
        if isinstance(value, float | int):
            value = float(value if address.field.kind in (Kind.COUNT, Kind.PARAMETERS) else f"{value:.6g}")
        self.values[address] = Stated(value, provenance)


def cited(source: Origin) -> str:
    return f"{Path(os.path.abspath(source.file)).name}, sha256:{source.digest}"


def address_in(section: str, row: Row, name: str) -> Address:
    return Address(section, row_name(row), name)
