"""A new inventory in which measurements replace assumptions."""

import difflib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ruamel.yaml.error import YAMLError

from ..errors import Problem, WorkbookError
from ..files import read_bytes, write_files
from ..formats.numbers import amount
from ..formats.text import decode, encode_like
from ..inventory.limits import MAX_BYTES
from ..inventory.read import inventory_from_yaml, read_inventory
from ..inventory.records import UNKNOWN_NUMBER, Address, Inventory, Stated, is_unknown
from ..inventory.rules import check_inventory
from ..inventory.settings import with_values
from ..inventory.spelling import spell
from ..inventory.write import YAML_SUFFIXES, inventory_bytes
from ..inventory.yaml_edit import ValueMap, edit_yaml
from .options import EvidenceContext
from .proposal import Proposal
from .propose_demand import propose_demand
from .propose_supply import propose_supply
from .propose_timings import propose_timings
from .source import Source


@dataclass(frozen=True)
class Update:
    output: Path
    changes: list[tuple[Address, Stated | None, Stated | None]]  # the old value, then the new
    notes: list[Problem]  # what was removed, kept or left out, and why
    warnings: list[Problem]  # those that the new inventory has and the old had not
    diff: str  # empty if the file was written afresh


# Takes an inventory's text and the decimal mark to write, and gives the new text.
TextEdit = Callable[[str, str], str]


def update_inventory(
    path: Path, output: Path, sources: Sequence[Source], context: EvidenceContext, *, force: bool = False
) -> Update:
    proposal = Proposal(read_inventory(path), context)
    if benchmarks := [source for source in sources if source.readings[0].is_benchmark]:
        propose_supply(proposal, benchmarks)
    elif context.supply:
        proposal.problems.append(Problem("--as", "a trace shows demand, not supply", "Give a benchmark, or drop --as"))
    propose_traces(proposal, sources)
    if not proposal.values and not proposal.problems:
        nothing = Problem(str(path), "the evidence measures none of its values, so nothing is written")
        raise WorkbookError([*dict.fromkeys(proposal.notes), nothing])
    edit = partial(with_edits, proposal.values)
    return write_proposal(proposal, proposal.inventory, output, edit, [source.file for source in sources], force=force)


def propose_traces(proposal: Proposal, sources: Sequence[Source]) -> None:
    events = [each for source in sources for each in source.events]
    for source in sources:
        for demand in source.demands:
            propose_demand(proposal, source, demand, events)
        for each in source.events:
            propose_timings(proposal, source, each)


def write_proposal(
    proposal: Proposal, original: Inventory, output: Path, edit: TextEdit, inputs: Sequence[str], *, force: bool
) -> Update:
    """Write the inventory with the proposed values. `original` is as it was read, and has no file if it is new."""
    if proposal.problems:
        raise WorkbookError(dict.fromkeys(proposal.problems))
    intended = _without_old_ranges(with_values(proposal.inventory, proposal.values), proposal)
    before, after = set(check_inventory(original)), check_inventory(intended)
    if errors := [each.problem(original.file or str(output)) for each in after if each.severity == "error"]:
        raise WorkbookError(replace(error, message=f"with the measurements in, {error.message}") for error in errors)

    diff = ""
    one_yaml_file = Path(original.file).suffix.lower() in ("", *YAML_SUFFIXES) and len(original.sources) <= 1
    if one_yaml_file and output.suffix.lower() in YAML_SUFFIXES:
        data, diff = _edited(original.file, output, edit, intended)
    else:
        try:
            data = inventory_bytes(intended, output.suffix)
        except WorkbookError as error:
            raise WorkbookError(replace(problem, file=str(output)) for problem in error.problems) from None
    write_files({output: data}, inputs=[*original.sources, *inputs], force=force)
    return Update(
        output,
        [(address, proposal.old(address), new) for address, new in proposal.values.items()],
        list(dict.fromkeys(proposal.notes)),
        [violation.problem(str(output)) for violation in after if violation not in before],
        diff,
    )


def _without_old_ranges(intended: Inventory, proposal: Proposal) -> Inventory:
    """A low and a high said how far the old value might be off, so they go with it."""
    ranges = dict(intended.ranges)
    for address, ends in proposal.inventory.ranges.items():
        if address in proposal.values:
            ranges.pop(address, None)
            low, high = (amount(end, address.field.kind, digits=6) for end in ends)
            message = f"its range, {low} to {high}, is dropped with the old value"
            proposal.note(address, message, "Add a low and a high again if it is still uncertain")
    return replace(intended, ranges=ranges)


def _edited(file: str, output: Path, edit: TextEdit, intended: Inventory) -> tuple[bytes, str]:
    """The inventory's own text with the changes in it, and the diff. The text is read back to check it."""
    original = read_bytes(Path(file), MAX_BYTES) if file else b""
    text = decode(original, file)
    # In a file of decimal commas, one decimal point can leave its other numbers with two readings.
    for mark in ".,":
        with suppress(LookupError, YAMLError, WorkbookError):
            edited = edit(text, mark)
            if _contents(inventory_from_yaml(edited, str(output))) == _contents(intended):
                lines = difflib.unified_diff(text.splitlines(), edited.splitlines(), file, str(output), lineterm="")
                return encode_like(edited, original), "\n".join(lines) if file else ""
    message = "its text cannot be edited so that only the measured values change, so nothing is written"
    mend = "Write a .json or .xlsx file instead, which keeps no comments"
    raise WorkbookError(Problem(file or str(output), message, mend))


def _contents(inventory: Inventory) -> str:
    """Its fingerprint, but for the provenance of unknown values, which take that of the file around them."""
    gaps = [address for address, stated in inventory.values() if is_unknown(stated.value, address.field)]
    return with_values(inventory, dict.fromkeys(gaps, Stated(UNKNOWN_NUMBER))).fingerprint


def with_edits(values: Mapping[Address, Stated | None], text: str, decimal_mark: str) -> str:
    return edit_yaml(text, {address: new and value_map(address, new, decimal_mark) for address, new in values.items()})


def value_map(address: Address, stated: Stated, decimal_mark: str) -> ValueMap:
    value = spell(stated.value, address.field, in_table=True)
    provenance = stated.provenance._asdict() if address.field.traced else {}
    if is_unknown(stated.value, address.field):  # no status or owner, which a number typed over it would inherit
        provenance = {"source": stated.provenance.source}
    return {
        "value": value.replace(".", decimal_mark) if address.field.kind.numeric else value,
        **{part: str(text) for part, text in provenance.items() if text},
    }
