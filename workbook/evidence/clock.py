"""What a trace's times count from, and a span of time in words."""

from datetime import UTC, datetime
from enum import Enum


class Clock(Enum):
    UTC = "times with a zone"
    LOCAL = "times without a zone"
    ELAPSED = "elapsed time"

    def moment(self, seconds: float) -> datetime | None:
        if self is Clock.ELAPSED:
            return None
        return datetime.fromtimestamp(round(seconds, 3), UTC).replace(tzinfo=UTC if self is Clock.UTC else None)

    def span(self, start: float, end: float) -> str:
        """`10 min from 2026-03-03 10:00:00 UTC`."""
        moment = self.moment(start)
        since = f"{moment:%Y-%m-%d %H:%M:%S %Z}".strip() if moment else f"{start + 0:.10g} s"
        return f"{spoken(end - start)} from {since}"


def spoken(seconds: float) -> str:
    seconds = round(seconds, 4)
    units = (("d", 86_400), ("h", 3600), ("min", 60))
    unit, worth = next((each for each in units if seconds >= 2 * each[1]), ("s", 1))
    return f"{seconds / worth:.4g} {unit}"
