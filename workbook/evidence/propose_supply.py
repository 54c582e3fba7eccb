"""A benchmark, as what the site's storage supplies. It never becomes a job's demand."""

from collections.abc import Iterator, Sequence

from ..errors import Problem
from ..formats.numbers import counted
from ..inventory.settings import find_address
from .clock import spoken
from .kit_tag import find_tag
from .proposal import Proposal
from .reading import EvidenceReading
from .source import Source

# Each field, and the operations that show it.
_SUPPLY = {"write_service": ("write",), "client_rate": ("read", "write"), "node_nvme_write_rate": ("write",)}
_CHOICES = ", ".join(f"site.{name}" for name in _SUPPLY)


def propose_supply(proposal: Proposal, sources: Sequence[Source]) -> None:
    """Propose the lowest run of all, never the best."""
    path = proposal.context.supply
    address = find_address(proposal.inventory, path) if path else None
    if address is None or address.section != "site" or address.name not in _SUPPLY:
        message = "a benchmark shows what storage supplies, and never becomes a job's demand"
        mend = f"Give a trace, or --as with one of {_CHOICES}"
        proposal.problems += [Problem(source.file, message, mend, field=path or "") for source in sources]
        return
    found = [
        (reading, source)
        for source in sources
        for reading in source.readings
        if reading.operation in _SUPPLY[address.name]
    ]
    if not found:
        message = f"no benchmark here has a rate for {' or '.join(_SUPPLY[address.name])}s"
        proposal.problems.append(Problem(sources[0].file, message, "Give output of fio or IOR", field=str(address)))
        return
    for reading, _ in found:
        proposal.problems += [
            Problem(reading.file, f"{reading.test} {flaw}", mend, field=str(address))
            for flaw, mend in _flaws(reading, one_client=address.name != "write_service")
        ]
    reading, source = min(found, key=lambda pair: pair[0].lowest)
    runs = sum(each.run_count or 1 for each, _ in found)
    durations = [each.duration for each, _ in found if each.duration]
    window = counted(runs, "run") + (f" of at least {spoken(min(durations))}" if durations else "")
    method = f"Lowest {reading.tool} {reading.operation}"
    proposal.measure(address, reading.lowest, source, method=method, window=window, when=reading.started)


def _flaws(reading: EvidenceReading, *, one_client: bool) -> Iterator[tuple[str, str]]:
    if reading.operation == "write" and not reading.durable:
        yield "does not show that its writes were synced", "Run it with end_fsync=1 (fio) or -e (IOR)"
    if reading.operation == "read" and reading.cached is not False:
        yield "may have read from a cache", "Run it with direct=1 (fio) or --posix.odirect (IOR)"
    if (tag := find_tag(f"{reading.description} {reading.target}")) and tag.scale != 1:
        yield "is a smoke test", "Run a kit that was made without --scale"
    if reading.stonewalled:
        yield "leaves stragglers out", "Run it with -O stoneWallingWearOut=1"
    if one_client and reading.clients != 1:
        yield "does not show a single client", "Run it on one node"
