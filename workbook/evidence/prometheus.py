"""The JSON that Prometheus gives for a range of time, as series."""

import json
import re
from typing import Any, NoReturn

import numpy as np

from ..errors import Problem, WorkbookError
from ..formats.kinds import Kind
from ..formats.units import unit_worth
from .clock import Clock
from .exported_series import ExportedSeries
from .traffic import Samples

PROMETHEUS = r'"(resultType|errorType)"\s*:|"metric"\s*:\s*\{'
# A range selector gives the samples at their own times. The steps of `query_range` can make a steady counter swing.
QUERY = "curl -G PROMETHEUS/api/v1/query --data-urlencode 'query=COUNTER_OF_BYTES_READ[1d]' > traffic.json"
_RANGE = f"Save the whole reply, as: {QUERY}"
_PARTIAL = re.compile(r"(?i)truncat|partial|incomplete|limit")


def prometheus_series(file: str, text: str, notes: list[Problem]) -> list[ExportedSeries]:
    try:
        reply = json.loads(text)
        if isinstance(reply, list):  # as promtool prints it
            reply = {"data": {"resultType": "matrix", "result": reply}}
        if "error" in reply:
            raise WorkbookError(Problem(file, f"Prometheus reported an error: {reply['error']}", "Mend the query"))
        if reply["data"]["resultType"] != "matrix":
            raise WorkbookError(Problem(file, "this reply of Prometheus is for one moment, and gives no trace", _RANGE))
        if not reply["data"]["result"]:
            mend = "Check the query, and that start and end are within the time that Prometheus keeps"
            raise WorkbookError(Problem(file, "Prometheus found no series for this query", mend))
        cut = [warning for warning in reply.get("warnings", ()) if _PARTIAL.search(warning)]
        if cut or reply.get("isPartial"):
            message = (
                f"this reply says that it is not whole, so traffic may be missing: {cut[0] if cut else 'isPartial'}"
            )
            raise WorkbookError(Problem(file, message, "Query again without a limit, or for fewer series"))
        notes += [Problem(file, f"Prometheus warned: {warning}") for warning in reply.get("warnings", ())]
        return [_series(file, each) for each in reply["data"]["result"]]
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        message = f"this looks like a reply of Prometheus, but a part is missing or damaged ({error})"
        raise WorkbookError(Problem(file, message, _RANGE)) from None


def _series(file: str, result: dict[str, Any]) -> ExportedSeries:
    labels = {label: str(value) for label, value in result["metric"].items()}
    times, values = np.array(result["values"], dtype=np.float64).T
    if not ((times > 0) & (times < 1e10)).all():
        raise ValueError("its times are not Unix times in seconds")
    values[np.isinf(values)] = np.nan  # a query that divided by 0

    def refuse(at: int, message: str, mend: str) -> NoReturn:
        raise WorkbookError(Problem(file, message, mend, f"at {Clock.UTC.moment(times[at])}", series.title))

    def samples(kind: Kind, unit: str) -> Samples:
        if (wrong := (values < 0) | (values > 1e24)).any():
            refuse(int(np.argmax(wrong)), "it is negative or out of range", "Query a counter, or its rate()")
        return Samples(
            times, values * (1 if kind is Kind.COUNT else float(unit_worth(unit, kind))), refuse, resampled=True
        )

    series = ExportedSeries(labels.pop("__name__", ""), labels, Clock.UTC, samples)
    return series if series.title else ExportedSeries("{}", labels, Clock.UTC, samples)
