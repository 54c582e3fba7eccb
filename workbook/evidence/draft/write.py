"""A draft as a file: a new inventory, or a copy of the one that it started from."""

from pathlib import Path

from ...inventory.limits import VERSION
from ...inventory.records import Address, Stated
from ..update import Update, with_edits, write_proposal
from .propose import Draft

_OPENING = f"""\
# A draft by `workbook draft`. Each value names its entry in x-sources, which says where it came from.
# A job's values are for one instance. What no source shows is `unknown`, and what rests on it is not computed.
# Type over it with a unit, as 2 TB, 5 GB/s or 60 s. If a job saves nothing, delete its lines about checkpoints.
version: {VERSION}
"""


def write_draft(draft: Draft, output: Path, *, force: bool) -> Update:
    proposed = draft.proposal.values
    old = {address for address, _ in draft.original.values()}
    # In the inventory's own order. A new row's name is an edit too.
    values: dict[Address, Stated | None] = {
        address: stated for address, stated in draft.inventory.values() if address in proposed or address not in old
    }
    values |= proposed

    def edit(text: str, decimal_mark: str) -> str:
        return with_edits(values, text or _OPENING, decimal_mark)

    inputs = [source.file for source in draft.sources]
    return write_proposal(draft.proposal, draft.original, output, edit, inputs, force=force)
