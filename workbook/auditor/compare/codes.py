"""Every kind of finding. Codes are stable."""

from typing import Literal, NamedTuple


class Code(NamedTuple):
    severity: Literal["error", "warning"]  # an error is drift
    meaning: str
    mend: str


_REPAIR = "`workbook audit --repair` writes a copy with the formula back."

CODES = {
    "pasted-value": Code(
        "error",
        "A value stands where a formula was. Even the right value is drift: it will not follow the inputs.",
        "If the value is meant, change the inputs behind it. A required rate or a usable capacity can instead take an "
        "approved adjustment: at the foot of Site, or under `adjustments` in the inventory. "
        f"{_REPAIR}",
    ),
    "formula-cleared": Code("error", "A formula is gone, or its row, column or sheet is.", _REPAIR),
    "formula-changed": Code(
        "error",
        "A formula no longer means what it did: an operator, function, constant, sign or reference differs, "
        "or something was typed among the cells that a total reads.",
        f"If the change is meant, express it as an input. {_REPAIR}",
    ),
    "range-shortened": Code(
        "error", "A total or a defined name no longer covers every row.", "Restore the range, or use --repair."
    ),
    "name-changed": Code(
        "error",
        "A defined name was re-pointed, deleted or shadowed on a sheet, or is no longer beside its label.",
        "Restore it in the Name Manager or undo the sort, or use --repair.",
    ),
    "row-not-counted": Code(
        "error",
        "A row does not reach the ledgers as a row of its own: it is past the end marker or the ledgers' last row, "
        "has no name, or has another row's name.",
        "Give it a name of its own and a spare row, or use --repair, which makes room.",
    ),
    "rows-misaligned": Code(
        "error",
        "Part of a table was sorted or shifted: the issued values are all there, but in other rows.",
        "Undo it and sort whole rows, or use --repair, which puts the values back.",
    ),
    "bad-input": Code(
        "error",
        "An input is text where a number belongs, is blank though required, is out of range, "
        "or takes its value from a result.",
        "Type a plain value, in the unit that the heading gives.",
    ),
    "label-changed": Code(
        "error", "A unit, label, heading or status now says something else.", "Restore the text, or use --repair."
    ),
    "display-changed": Code(
        "error",
        "What a reader would take for a figure is not that figure: a number format, a merged cell, a shape, "
        "the print area, a chart, an added row or a copy of the summary shows something else.",
        "Remove what misleads, or use --repair.",
    ),
    "stale-value": Code(
        "error",
        "A stored value is not what its formula gives, or the workbook is set not to calculate as it should.",
        "Switch calculation to automatic and full precision, recalculate everything and save, or use --repair.",
    ),
    "broken-formula": Code(
        "error", "A formula holds or gives an error, depends on itself, or links to another file.", _REPAIR
    ),
    "macros-changed": Code(
        "error",
        "Macros were added, removed or changed since the earlier copy. The audit never runs them.",
        "Read the macros of both copies in the Visual Basic editor before anyone enables them.",
    ),
    "baseline-changed": Code(
        "error",
        "The manifest does not match its digest, its model's figures, or the copy given with --against.",
        "Audit with --against your own inventory or the workbook as you sent it, and build again from that.",
    ),
    "stale-provenance": Code(
        "warning",
        "An input has changed, but its provenance still says measured or quoted, with the same date.",
        "If the new value was measured or quoted too, give its date and source on the Provenance sheet.",
    ),
    "stale-chart": Code(
        "warning",
        "A chart did not follow its cells when rows or columns were inserted. LibreOffice does that on a moved sheet.",
        "Do not rely on the chart. Rebuilding the workbook draws it again.",
    ),
    "wording-changed": Code(
        "warning",
        "An explanation says something else, or a help block or a context table is gone. No figure depends on it.",
        "Read both texts. Rebuilding the workbook restores the original.",
    ),
    "hidden-data": Code(
        "warning",
        "Rows, columns or sheets that count are hidden or filtered out, or a format hides a number.",
        "Show them again before anyone signs.",
    ),
}
