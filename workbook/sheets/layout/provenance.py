"""The sheet that says where each stated value came from."""

from ...inventory.records import Provenance
from ..blueprint import BlueprintCell, Sheet, text
from ..file_format import PROVENANCE, PROVENANCE_KEYS
from .drawing import Drawing

_PROVENANCE_COLUMNS = {
    "section": (11, "Which part of the inventory"),
    "row": (20, "The job, data row, overlap or scenario"),
    "field": (26, "The input's name"),
    "status": (11, "assumed, quoted, measured or policy"),
    "owner": (24, "Who stands behind the value"),
    "collected": (12, "When it was collected"),
    "window": (22, "The time that it was observed over"),
    "boundary": (30, "Where it was measured"),
    "source": (30, "Free text or a link"),
}


def draw_provenance(drawing: Drawing, size: int) -> None:
    about = "Where each stated value came from. Change a value's row here when you change the value."
    sheet = drawing.add(Sheet(PROVENANCE, "Provenance", about, "input", {}, table=PROVENANCE, size=size))
    for key in (*PROVENANCE_KEYS, *Provenance._fields):
        width, words = _PROVENANCE_COLUMNS[key]
        cell = BlueprintCell("input", key, "input:DATE" if key == "collected" else "input:TEXT")
        drawing.column(sheet, key, width, cell, text(key.title()), text(""), words)
