"""Differences in kits, comparisons and acceptance."""

from .entry import BOTH, FIRST, Allowed

ALLOWED = [
    Allowed(FIRST, "compare three bids", "*/R04/flags", "A supplier's note flags its verdict."),
    Allowed(FIRST, "compare three bids", "*/#[23]/flagged", "A supplier's note counts among the flags.", "^[12]$"),
    *(
        Allowed(BOTH, cases, "*/moved", "One warning now says that an earlier model made a sheet or a kit.")
        for cases in ("compare *", "accept *")
    ),
]
