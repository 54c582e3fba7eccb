"""Constants that changed, as input changes. A block that was cleared, filled or refreshed is one change."""

from collections.abc import Iterator, Mapping

from ...formats.numbers import counted
from ...formats.xlsx.addresses import Area
from ...formats.xlsx.book import Written
from ..books.labels import Labels
from ..compare.causes import in_neighbouring_groups
from ..compare.findings import CellChange, Content, Edit, Fault, InputChange, Label, Position, and_more, around
from ..compare.values import spelled

_MOST_LISTED = 10  # cells of a block that are listed one by one

BeforeAndAfter = Mapping[Position, tuple[Content, Content]]


def single_changes(cells: BeforeAndAfter, labels: Labels) -> Iterator[Edit]:
    for at, (before, after) in cells.items():
        change = InputChange(CellChange("value", labels.of(at), before, after), Area.cell(*at))
        change.formula = after.text if isinstance(after, Written) else ""
        yield Edit(change, Fault({at: before}))


def changes_by_block(cells: BeforeAndAfter, labels: Labels) -> Iterator[Edit]:
    """A value that replaces another is always listed by itself."""
    single = dict(cells)
    cleared = [at for at, (_, after) in cells.items() if after is None]
    filled = [at for at, (before, _) in cells.items() if before is None]
    for block in (*in_neighbouring_groups(cleared), *in_neighbouring_groups(filled)):
        if len(block) > _MOST_LISTED:
            before, after = cells[block[0]]
            if after is None:
                change = CellChange("removed", Label("cells cleared"), spelled(before) + and_more(block, "cell"), None)
            else:
                change = CellChange("added", Label("cells filled"), None, spelled(after) + and_more(block, "cell"))
            yield Edit(InputChange(change, around(block)), Fault({at: single.pop(at)[0] for at in block}))
    yield from single_changes(single, labels)


def refreshed_results(cells: BeforeAndAfter, labels: Labels) -> Iterator[Edit]:
    """Results that changed with no edit behind them, as when data come from outside."""
    for block in in_neighbouring_groups(cells):
        label = labels.of(block[0])
        if block[1:]:
            label = label._replace(words=f"{label}, the first of {counted(len(block), 'result')}")
        change = CellChange("value", label, *cells[block[0]])
        yield Edit(InputChange(change, around(block)), Fault({at: cells[at][0] for at in block}))
