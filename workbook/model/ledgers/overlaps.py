"""Which jobs run together, and the envelope of each such overlap."""

from ...formats.kinds import Kind
from ..declare import Figure, Ledger, rounded, working

EVERY_JOB = "All jobs"  # the one overlap there is when no schedule is enforced

_SUMMED = {
    "read_warm": "Warm reads",
    "read_cold": "Cold reads",
    "write_average": "Long-run writes",
    "write_drain": "Draining writes",
    "write_sync": "Synchronous writes",
    "write_burst": "Write burst",
    "nearline_write": "Writes to nearline",
    "archive_write": "Writes to archive",
}
_COMPARED = {
    **_SUMMED,
    "metadata_rate": "Metadata operations",
    "backlog_peak": "Peak backlog",
    "backlog_drain_time": "Time to drain the backlog",
}


def highest_overlap(name: str, label: str, kind: Kind, what: str, *, summed: bool = True) -> Figure:
    """A site figure that is the highest of the overlaps' own."""
    return Figure(
        name,
        label,
        kind,
        f"{what}, summed over the jobs of the overlap where they are highest"
        if summed
        else f"{what}, in the overlap where that is highest",
        f"HIGHEST(overlaps.{name})",
        driver=f'IF(COUNTIF(overlaps.leads_{name}, 1) > 0, PICK(overlaps.envelope, overlaps.leads_{name}), "")',
    )


def slot_position(prefix: str) -> Figure:
    """Overlaps and scenarios are found by their number, which the job table's columns carry too."""
    formula = f"IF(COUNTIF(raw.{prefix}_number, index) = 0, 0, MATCH(index, raw.{prefix}_number, 0))"
    words = "Where this number stands in the input table"
    return Figure("position", "Position", Kind.COUNT, words, formula, working=True, unused_row="same")


def odd_marks() -> Figure:
    formula = 'COUNTA(MARKS()) - 1 - COUNTIF(MARKS(), "yes") - COUNTIF(MARKS(), "no")'
    words = "Cells of its column in the job table that say neither yes nor no"
    return Figure("odd_marks", "Unclear marks", Kind.COUNT, words, formula, working=True, unused_row="same")


def _over_members(figure: str) -> str:
    return f"TOTAL(jobs.{figure}, jobs.instances, members.member)"


# fmt: off
MEMBERS = Ledger("members", "Overlap members", "Which jobs count in which overlap, beside what they add.", "jobs", (
    Figure("marked", "Marked", Kind.FLAG, "The job table says yes",
           'IF(AND(overlaps.name <> "", MARK() = "yes"), 1, 0)', working=True, pair="members"),
    working("overlaps_named", "Overlaps that name it", Kind.COUNT, "Its marks, summed", "SUM(EACH(members.marked))"),
    Figure("member", "Counts", Kind.FLAG, "Marked here or nowhere, or no schedule is enforced",
           """IF(overlaps.envelope = "", 0,
              IF(site.schedule_counts = 0, 1, IF(OR(marked = 1, overlaps_named = 0), 1, 0)))""",
           working=True, pair="members"),
))

ENVELOPES = Ledger("envelopes", "By overlap", "The envelope of each set of jobs that may run together.", "overlaps", (
    Figure("envelope", "Envelope of", Kind.TEXT, "The overlap, or all jobs where no schedule is enforced",
           f'IF(site.schedule_counts = 1, name, IF(index = 1, "{EVERY_JOB}", ""))', working=True, unused_row="same"),
    *(Figure(name, label, Kind.RATE, "Each of its jobs' figure × instances, summed", _over_members(name))
      for name, label in _SUMMED.items()),
    Figure("metadata_rate", _COMPARED["metadata_rate"], Kind.OPERATIONS, "Each of its jobs' figure × instances, summed",
           f"""IF(site.metadata_jobs = 0, MISSING("needs operation rates"),
                  {_over_members("metadata_rate")})"""),
    working("steady_writes", "Steady writes", Kind.RATE, "Each of its jobs' steady writes × instances, summed",
            _over_members("write_rate")),
    Figure("checkpoint_service", "Rate left for checkpoints", Kind.RATE, "Write rate served − steady writes",
           "site.write_served - steady_writes"),
    Figure("backlog_peak", _COMPARED["backlog_peak"], Kind.SIZE, "One generation of each instance, arriving together",
           _over_members("generation_size")),
    Figure("backlog_drain_time", _COMPARED["backlog_drain_time"], Kind.DURATION,
           "Peak backlog ÷ rate left for checkpoints",
           f"""IF(backlog_peak = 0, 0, IF({rounded("checkpoint_service")} > 0, backlog_peak * 1000 / checkpoint_service,
                  MISSING("steady writes leave no rate for checkpoints")))"""),
    *(working(f"leads_{name}", f"Drives: {label.lower()}", Kind.FLAG, "Its figure is the site's",
              f"IF(AND(ISNUMBER({name}), ISNUMBER(site.{name})), IF({rounded(f'{name} - site.{name}')} = 0, 1, 0), 0)")
      for name, label in _COMPARED.items()),
    slot_position("overlap"),
    odd_marks(),
    Figure("stray_marks", "Marks without an overlap", Kind.COUNT, "Jobs marked yes while the overlap has no name",
           'IF(name = "", COUNTIF(MARKS(), "yes"), 0)', working=True, unused_row="same"),
))
# fmt: on
