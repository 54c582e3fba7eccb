"""A new inventory in which measurements replace assumptions."""

import difflib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from ..errors import Problem, WorkbookError
from ..files import read_bytes, write_files
from ..formats.text import decode, encode_like
from ..inventory.limits import MAX_BYTES
from ..inventory.read import inventory_from_yaml, read_inventory
from ..inventory.records import Address, Inventory, Stated
from ..inventory.rules import check_inventory
from ..inventory.settings import with_values
from ..inventory.spelling import spell
from ..inventory.write import YAML_SUFFIXES, inventory_bytes
from ..inventory.yaml_edit import ValueMap, edit_yaml
from .options import Context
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


def update_inventory(
    path: Path, output: Path, sources: Sequence[Source], context: Context, *, force: bool = False
) -> Update:
    inventory = read_inventory(path)
    proposal = _propose(inventory, sources, context)
    intended = with_values(inventory, proposal.values)
    before, after = set(check_inventory(inventory)), check_inventory(intended)
    if errors := [violation.problem(str(path)) for violation in after if violation.severity == "error"]:
        raise WorkbookError(replace(error, message=f"with the measurements in, {error.message}") for error in errors)

    diff = ""
    one_yaml_file = path.suffix.lower() in ("", *YAML_SUFFIXES) and len(inventory.sources) == 1
    if one_yaml_file and output.suffix.lower() in YAML_SUFFIXES:
        data, diff = _edited(path, output, proposal, intended)
    else:
        try:
            data = inventory_bytes(intended, output.suffix)
        except WorkbookError as error:
            raise WorkbookError(replace(problem, file=str(output)) for problem in error.problems) from None
    write_files({output: data}, inputs=[*inventory.sources, *(source.file for source in sources)], force=force)
    return Update(
        output,
        [(address, proposal.old(address), new) for address, new in proposal.values.items()],
        list(dict.fromkeys(proposal.notes)),
        [violation.problem(str(output)) for violation in after if violation not in before],
        diff,
    )


def _propose(inventory: Inventory, sources: Sequence[Source], context: Context) -> Proposal:
    proposal = Proposal(inventory, context)
    if benchmarks := [source for source in sources if source.readings[0].is_benchmark]:
        propose_supply(proposal, benchmarks)
    elif context.supply:
        proposal.problems.append(Problem("--as", "a trace shows demand, not supply", "Give a benchmark, or drop --as"))
    events = [each for source in sources for each in source.events]
    for source in sources:
        for demand in source.demands:
            propose_demand(proposal, source, demand, events)
        for each in source.events:
            propose_timings(proposal, source, each)
    if proposal.problems:
        raise WorkbookError(dict.fromkeys(proposal.problems))
    if not proposal.values:
        nothing = Problem(inventory.file, "the evidence measures none of its values, so nothing is written")
        raise WorkbookError([*dict.fromkeys(proposal.notes), nothing])
    return proposal


def _edited(path: Path, output: Path, proposal: Proposal, intended: Inventory) -> tuple[bytes, str]:
    """The inventory's own text with the changes in it, and the diff. The text is read back to check it."""
    original = read_bytes(path, MAX_BYTES)
    text = decode(original, str(path))
    # In a file of decimal commas, one decimal point can leave its other numbers with two readings.
    for mark in ".,":
        edits = {address: new and _value_map(address, new, mark) for address, new in proposal.values.items()}
        with suppress(LookupError, yaml.YAMLError, WorkbookError):
            edited = edit_yaml(text, edits)
            if inventory_from_yaml(edited, str(output)).fingerprint == intended.fingerprint:
                lines = difflib.unified_diff(
                    text.splitlines(), edited.splitlines(), str(path), str(output), lineterm=""
                )
                return encode_like(edited, original), "\n".join(lines)
    message = "its text cannot be edited so that only the measured values change, so nothing is written"
    raise WorkbookError(Problem(str(path), message, "Write a .json or .xlsx file instead, which keeps no comments"))


def _value_map(address: Address, stated: Stated, decimal_mark: str) -> ValueMap:
    value = spell(stated.value, address.field, in_table=True).replace(".", decimal_mark)
    return {"value": value, **{part: str(text) for part, text in stated.provenance._asdict().items() if text}}
