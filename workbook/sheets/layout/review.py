"""The Review sheet: who signed the workbook off, and the history of its inputs."""

from ...inventory.records import Inventory
from ..blueprint import Sheet, text
from ..file_format import REVIEW, SIGN_OFF, VALUE
from .drawing import Drawing, header, heading

_SIGN_OFF = {
    "Reviewed by": ("TEXT", "Who has checked the inputs and the figures"),
    "Reviewed on": ("DATE", "The day of that check"),
    "Approved by": ("TEXT", "Who accepts these figures for the purchase"),
    "Approved on": ("DATE", "The day of that approval. A rebuild moves the sign-off into the history"),
}
_LONGEST = 1000  # characters of a change that the history shows


def needs_review_sheet(inventory: Inventory) -> bool:
    """Until it has something to show, a fitted workbook offers its cells on Site, collapsed."""
    return bool(inventory.history or inventory.adjusted)


def add_review(drawing: Drawing) -> Sheet:
    about = "Approved adjustments, the sign-off, and how the inputs came to be as they are."
    columns = {"label": 40, VALUE: 34, "unit": 10, "words": 58, "key": 28}
    sheet = drawing.add(Sheet(REVIEW, "Review", about, "input", columns))
    header(sheet, label="Input", value="Value", unit="Unit", words="What it means", key="Name")
    return sheet


def finish_review(drawing: Drawing, sheet: Sheet) -> None:
    heading(sheet, "Sign-off")
    add_sign_off(sheet)
    heading(sheet, "History: the fingerprint of the inputs, and what was then done")
    inventory = drawing.evaluation.inventory
    events = [(fingerprint, f"{by}: {what}") for fingerprint, by, what in inventory.history]
    for number, (fingerprint, event) in enumerate([*events, (inventory.fingerprint, "This workbook was built")], 1):
        line = f"history {number}"
        sheet.add(line, label=text(fingerprint), value=text(event[:_LONGEST], "wide"), key=text(line, "key"))


def add_sign_off(sheet: Sheet) -> list[str]:
    """Gives the lines' keys. Their cells are no inputs, so signing leaves the fingerprint as it is."""
    lines = []
    for label, (kind, words) in _SIGN_OFF.items():
        lines.append(line := SIGN_OFF + label.lower().replace(" ", "_"))
        cells = {"label": text(label), VALUE: text("", f"input:{kind}"), "unit": text("")}
        sheet.add(line, **cells, words=text(words, "words"), key=text(line, "key"))
    return lines
