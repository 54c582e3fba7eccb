"""Differences in what is said of a plan."""

from .entry import BOTH, FIRST, Allowed

ALLOWED = [
    *(
        Allowed(BOTH, cases, key, "A value that was typed in a workbook now has that workbook as its source.")
        for cases in ("show input changes*", "diff a repair*", "diff reviewed in LibreOffice")
        for key in ("*/fingerprint", "*/provenance/source", "/json/input_changes/added")
    ),
    *(
        Allowed(FIRST, "*", "*/added", f"The check {name} is new.", today=f'"name": "{name}"')
        for name in ("within_budget", "adjustments_hold", "cluster_fits")
    ),
    *(
        Allowed(FIRST, "explain *", key, "A restore is summed by overlap, and a default of 1 instance goes unsaid.")
        for key in ("*.restore_needed/operands/*", "/json/values/jobs.*.instances")
    ),
    *(
        Allowed(FIRST, "explain goodput", key, "Goodput rests on the expected recovery, which may be the longest.")
        for key in ("*.goodput/operands/*.longest_recovery", "*.goodput/operands/added")
    ),
    *(
        Allowed(FIRST, "sensitivity cluster-512", key, "New figures rest on more inputs, and a new check can fail.")
        for key in ("/json/assumptions/added", "/json/assumptions/order")
    ),
]
