"""The figures that an approved decision may adjust. Each is a section of the inventory, named after its figure."""

from ...formats.kinds import Kind
from .field import TIERS, Field

ADJUSTABLE = {
    "read_required": ("Reads required", Kind.RATE),
    "write_required": ("Writes required", Kind.RATE),
    "metadata_required": ("Metadata required", Kind.OPERATIONS),
    **{f"{tier}_usable": (f"{tier.title()} usable", Kind.SIZE) for tier in TIERS},
}
AMOUNTS = ("value", "uplift")  # an adjustment has one of these
APPROVAL = ("reason", "approved_by", "date")  # and all of these, in place of provenance


def adjustment_fields(figure: str) -> tuple[Field, ...]:
    label, kind = ADJUSTABLE[figure]
    return tuple(
        Field(name, f"{label}, {words}", of_kind, about, traced=False)
        for name, words, of_kind, about in (
            ("value", "approved value", kind, "Takes the place of the calculated figure"),
            ("uplift", "approved uplift", Kind.FRACTION, "Added to the calculated figure, in place of a value"),
            ("reason", "reason", Kind.TEXT, "Why it is adjusted, such as a minute's number"),
            ("approved_by", "approved by", Kind.TEXT, "Who approved the adjustment"),
            ("date", "approved on", Kind.DATE, "When they did"),
        )
    )
