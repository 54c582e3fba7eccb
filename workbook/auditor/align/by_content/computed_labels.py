"""Labels and headings that formulas take from typed cells. They tell lines apart as typed ones do."""

from functools import cache

from ...books.shapes import Shape
from ...books.version import Version
from ...compare.findings import Position

# fmt: off
_OF_LABELS = frozenset({
    "concat", "concatenate", "if", "isblank", "left", "lower", "mid", "proper", "right", "substitute", "trim", "upper",
})
# fmt: on
_MOST_STEPS = 4  # from a label to the typed cell


class ComputedLabels:
    """A text that a lookup or a test picks is no label: an input can move it to another row."""

    def __init__(self, version: Version) -> None:
        self._version = version
        self.on = cache(self._on)

    def _on(self, title: str) -> dict[tuple[int, int], str]:
        """The stored text of each one on a sheet, by row and column."""
        runs = (run for run in self._version.runs if run.sheet == title and _may_be_label(run.shape))
        texts = ((at, self._version.stored(at)) for run in runs for at in run.cells())
        return {at[1:]: text for at, text in texts if isinstance(text, str) and self._is_label(at, _MOST_STEPS)}

    def _is_label(self, at: Position, steps: int) -> bool:
        if at[0] not in self._version.pages:
            return False
        if (shape := self._version.shape(at)) is None:
            return True
        is_its_own_text = f'"{self._version.stored(at)}"' in shape.skeleton
        if not steps or is_its_own_text or not _may_be_label(shape):
            return False
        areas = [link.at(at) for link in shape.links]
        return all(area.is_cell and self._is_label(area[:3], steps - 1) for area in areas)


def _may_be_label(shape: Shape) -> bool:
    return shape.words <= _OF_LABELS and not {"<", ">"}.intersection(shape.skeleton.replace("<>", ""))
