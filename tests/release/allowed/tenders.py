"""Differences in kits, comparisons and acceptance."""

from .entry import BOTH, FIRST, Allowed

ALLOWED = [
    Allowed(FIRST, "compare three bids", "*/R04/flags", "A supplier's note flags its verdict."),
    Allowed(FIRST, "compare three bids", "*/#[23]/flagged", "A supplier's note counts among the flags.", "^[12]$"),
    *(
        Allowed(BOTH, cases, "*/moved", "One warning now says that an earlier model made a sheet or a kit.")
        for cases in ("compare *", "accept *")
    ),
    *(
        Allowed(BOTH, "compare *", key, "The whole recovery time is the buyer's, so it is neither judged nor counted.")
        for key in ("*/R18-*/result", "/json/bids/*/passed", "/json/bids/*/not_answered")
    ),
    Allowed(BOTH, "compare a blank sheet", "*/flagged", "What is left unanswered counts among the flags.", "^11$"),
    *(
        Allowed(BOTH, "compare for an award", key, "Each bid leaves a cost unstated, so none has a total or wins.")
        for key in ("/json/bids/*/award/*", "/json/award/winner", "/json/award/weights/*")
    ),
    Allowed(BOTH, "accept *", "*/R20-small/runs/#2", "The snapshot pause is the buyer's, and is not judged.", "absent"),
    Allowed(BOTH, "accept *", "/json/notes/added", "One note says that an earlier model made the kit."),
]
