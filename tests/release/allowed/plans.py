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
    Allowed(BOTH, "*", "*/cell holds", "A figure that is not in the workbook has no cell.", today="absent"),
    Allowed(BOTH, "options", "*/cell", "Cells move with the layout."),
    Allowed(BOTH, "*", "*/model", "The model has a new version.", today="3"),
    Allowed(BOTH, "*", "*/added", "The check instances_scheduled is new.", today='"name": "instances_scheduled"'),
    Allowed(BOTH, "sensitivity cluster-512", "/json/assumptions/added", "Writers now set a node's writes.", "writers"),
    *(
        Allowed(BOTH, "* blackwell-300b*", key, "A drain window's default is half the interval.")
        for key in (
            *("/json/figures/*write_drain*", "/json/figures/backlog_drain_time/*", "/json/jobs/pretrain-async/*"),
            *("/json/overlaps/*/write_*", "/json/overlaps/*/backlog_drain_time/*", "*/default_drain_window"),
            "/json/overlaps/*/checkpoint_service/*",
        )
    ),
    *(
        Allowed(BOTH, cases, key, "A plan that does not say `phased` is bought up front.")
        for cases in ("* five-years*", "options", "uncertainty")
        for key in ("*/checks/within_budget/*", "*/budget_needs_phasing", "*/failed_checks/added")
    ),
    Allowed(BOTH, "* cluster-1024*", "*/served_stall_cost/*", "Stalls are priced at the mean pause."),
    Allowed(BOTH, "* cluster-512*", "/json/years/added", "Any plan with a horizon has its years."),
    *(
        Allowed(BOTH, "explain read_required", f"*.{name}", "A restore's demand no longer goes by way of it.")
        for name in ("restore_rate_required", "slow_time")
    ),
]
