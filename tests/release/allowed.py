"""Every way in which today's results may differ from a release's, each with its reason. Added keys need no entry."""

from typing import NamedTuple


class Allowed(NamedTuple):
    releases: tuple
    cases: str  # a pattern for names in cases.json; * stands for any text
    key: str  # the same for a key as a failed test prints it
    reason: str
    today: str = ""  # a regular expression that today's value, as JSON, must contain


ALLOWED = [
    Allowed(("0.1.0",), "compare three bids", "*/R04/flags", "A supplier's note flags its verdict.", "Their note"),
    Allowed(("0.1.0",), "compare three bids", "*/#[23]/flagged", "The same notes count among the flags.", "^[12]$"),
    Allowed(("0.1.0",), "*", "*/added", "The check within_budget is new.", today='"name": "within_budget"'),
    Allowed(
        ("0.1.0",),
        "*",
        "*notes/added",
        "A command that reads an old workbook says that an earlier model built it.",
        today="(?i)earlier model",
    ),
    Allowed(("0.1.0",), "*", "*/added", "The check adjustments_hold is new.", today='"name": "adjustments_hold"'),
    Allowed(("0.1.0",), "audit mutated *", "*/impact/timeline_*/reason", "INT passes an error on as it is.", "#REF!"),
    Allowed(("0.1.0",), "*", "*/mend", "A pasted value may be meant as an adjustment.", today="approved adjustment"),
    Allowed(("0.1.0",), "*", "*/added", "The check cluster_fits is new.", today='"name": "cluster_fits"'),
    *(
        Allowed(("0.1.0",), cases, key, "provenance_complete asks less of an assumed value, and nothing of free text.")
        for cases, key in [("*", "*/provenance_complete/*message"), ("explain provenance_complete", "/json/meaning")]
    ),
    Allowed(("0.1.0",), "explain *", "/json/values/*/words", "Equations and help name counts, samples and shares."),
    *(
        Allowed(
            ("0.1.0",), "explain *", key, "A restore is summed by overlap, and a default of 1 instance goes unsaid."
        )
        for key in ("*.restore_needed/arithmetic", "*.restore_needed/operands/*", "/json/values/jobs.*.instances")
    ),
    *(
        Allowed(("0.1.0",), "explain goodput", key, "Goodput rests on the expected recovery, which may be the longest.")
        for key in ("*.goodput/operands/*.longest_recovery", "*.goodput/operands/added")
    ),
    *(
        Allowed(
            ("0.1.0",), "sensitivity cluster-512", key, "New figures rest on more inputs, and a new check can fail."
        )
        for key in ("/json/assumptions/added", "/json/assumptions/order")
    ),
]
