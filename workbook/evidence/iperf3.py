"""iperf3's JSON. The rate is what arrived, named as the client sees it."""

from datetime import UTC, datetime
from typing import Any

from ..errors import Problem, WorkbookError
from .documents import JsonObject, json_documents
from .reading import EvidenceReading, FailedRun, over_runs


def read_iperf3(file: str, text: str) -> list[EvidenceReading]:
    readings = []
    for test in _tests(json_documents(file, text)[0]):
        # Before 3.14 iperf3 exits 0 on an error, so this key is the only sign of one.
        if test.get("error") or not test.get("end"):
            raise FailedRun(file, "iperf3", str(test.get("error") or "the test did not finish"))
        ways = _arrived(test["end"])
        operations = ("receive",) if test["start"]["test_start"].get("reverse") else ("send", "receive")
        if len(ways) > len(operations):
            raise ValueError("it has more totals than directions")
        for operation, arrived in zip(operations, ways, strict=False):
            readings.append(_reading(file, test, operation, arrived, both_ways=len(ways) > 1))
    return readings


def _tests(documents: list[JsonObject]) -> list[dict[str, Any]]:
    """One document is one test, but `--json-stream` spreads a test over a document for each event."""
    tests: list[dict[str, Any]] = []
    for document in documents:
        document.refuse_disputed("start", "end")
        if document.get("event", "start") == "start" or not tests:
            tests.append({})
        tests[-1] |= {document["event"]: document["data"]} if "event" in document else document
    return tests


def _arrived(end: JsonObject) -> list[JsonObject]:
    """What arrived each way. Under `--bidir`, older versions repeat a key where newer ones have a second."""
    ways = end.every("sum_received") + end.every("sum_received_bidir_reverse")
    if not ways:  # older versions report UDP as what was sent and the share that was lost
        ways = end.every("sum") + end.every("sum_bidir_reverse")
        for way in ways:
            kept = 1 - way["lost_percent"] / 100
            way.update(bits_per_second=way["bits_per_second"] * kept, bytes=way["bytes"] * kept)
    for way in ways:
        way.refuse_disputed("bits_per_second", "bytes", "seconds")
    return ways


def _reading(
    file: str, test: dict[str, Any], operation: str, arrived: dict[str, Any], both_ways: bool
) -> EvidenceReading:
    start = test["start"]
    if not arrived["bits_per_second"] > 0:
        if "accepted_connection" in start:
            message = "a server's report does not say what the client received"
            raise WorkbookError(Problem(file, message, "Give the client's output"))
        raise FailedRun(file, "iperf3", "nothing arrived")
    peer = start["connected"][0].get("remote_host", "") if start.get("connected") else ""
    warnings = []
    if peer.startswith("127.") or peer == "::1":
        warnings.append("This ran on loopback and crossed no network")
    if start["test_start"].get("target_bitrate"):
        warnings.append("The sender's rate was capped, so the link may carry more")
    began = start.get("timestamp", {}).get("timesecs")
    return EvidenceReading(
        file,
        "iperf3",
        operation,
        "Gb/s",
        **over_runs([arrived["bits_per_second"] / 1e9]),
        name=str(test.get("title") or start.get("title", "")),
        description=str(test.get("extra_data", "")),
        target=str(start.get("connecting_to", {}).get("host", "")),
        clients=1,
        processes=int(start["test_start"]["num_streams"]),
        duration=float(arrived["seconds"]),
        bytes_moved=float(arrived["bytes"]),
        started=datetime.fromtimestamp(began, UTC) if began else None,
        mixed=both_ways,
        warnings=tuple(warnings),
    )
