"""Effects that the two files show by themselves.

Where one edit alone lies upstream of an output, the difference between its two stored values is that edit's effect.
This holds whatever the functions, so it fills in what the formula engine cannot be trusted with.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from ...formats.xlsx.engine import Value
from ..align.by_content.alignment import Alignment
from ..books.results import is_result
from ..books.shapes import Shape
from ..books.version import OF_PLACE, SELF_CHANGING, Version
from ..compare.findings import NO_IMPACT, Edit, Finding, Impact, Position
from ..compare.values import shows, spelled
from ..price.cell_formulas import CellFormulas, NotWorkedOut
from ..price.pricing import WORK_LIMIT, Pricing

_MOST_READERS = 500  # each is worked out by itself


class StoredEffects:
    """`unexplained` has the formulas that give something else with no edit behind them."""

    def __init__(
        self, alignment: Alignment, pricing: Pricing, edits: Sequence[Edit], unexplained: Iterable[Position]
    ) -> None:
        self._alignment, self._pricing = alignment, pricing
        self._reached: dict[int, set[str]] = {}  # the outputs that each edit reaches
        self._own: set[str] = set()  # those that one edit alone reaches, and that both files store
        if edits and self._was_recalculated(edits):
            self._share_out(edits, unexplained)

    def _was_recalculated(self, edits: Sequence[Edit]) -> bool:
        """A script may change a cell and keep every stored value.

        That is ruled out if a formula stores a new value, or if all that read an edited cell store the right one.
        """
        old, new = self._alignment.old, self._alignment.new
        if not all(side.has_results and side.book.calculation.get("calcMode") != "manual" for side in (old, new)):
            return False
        if any(self._has_moved(at) for at in self._pricing.after_any | self._after_blind() if new.shape(at)):
            return True
        edited = [at for edit in edits for at in self._pricing.cells_of(edit)]
        readers = {reader for at in edited for reader, _ in new.graph.readers(at)}.union(filter(new.shape, edited))
        if len(readers) > _MOST_READERS or (self._pricing.stored.blind and not readers):
            return False
        cells = CellFormulas(new.book)
        try:
            return all(shows(cells.formula(spelled(new.content(at)), at[0]), new.stored(at)) for at in readers)
        except NotWorkedOut:
            return False

    def _after_blind(self) -> set[Position]:
        return self._alignment.new.graph.reach(self._pricing.stored.blind)

    def _values(self, at: Position) -> tuple[Value, Value] | None:
        """What the earlier copy and the workbook store in the cell. None if either leaves that open."""
        was = self._alignment.to_old(at)
        if was is None or _is_uncalculated(self._alignment.old, was) or _is_uncalculated(self._alignment.new, at):
            return None
        return self._alignment.old.stored(was), self._alignment.new.stored(at)

    def _has_moved(self, at: Position) -> bool:
        values = self._values(at)
        return values is not None and not shows(*values)

    def _share_out(self, edits: Sequence[Edit], unexplained: Iterable[Position]) -> None:
        new, pricing = self._alignment.new, self._pricing
        names = {at: name for name, at in pricing.outputs.items()}
        after_blind = {names[at] for at in self._after_blind() & names.keys()}
        work = 0
        for edit in edits:
            reach = new.graph.reach(pricing.cells_of(edit))
            self._reached[id(edit)] = after_blind | {names[at] for at in reach & names.keys()}
            work += len(reach)
            if work > WORK_LIMIT:  # the edits that are left could reach any output
                return
        uncalculated = [(title, *cell) for title, page in new.pages.items() for cell in page.uncalculated]
        displaced = [at for at in new.cells_using(OF_PLACE) if (self._alignment.to_old(at) or at)[1:] != at[1:]]
        moved_alone = filter(self._has_moved, [*new.cells_using(SELF_CHANGING - OF_PLACE), *displaced])
        behind = [*pricing.stored.not_recalculated, *uncalculated, *self._unmoved_pivot_tables()]
        in_doubt = new.graph.reach([*unexplained, *behind, *moved_alone])
        counts = Counter(name for reached in self._reached.values() for name in reached)
        sole = (name for name, count in counts.items() if count == 1 and pricing.outputs[name] not in in_doubt)
        self._own = {name for name in sole if self._values(pricing.outputs[name])}

    def _unmoved_pivot_tables(self) -> list[Position]:
        """The cells of those that show what they did. A pivot table follows its data only when it is refreshed."""
        tables: dict[Shape, list[Position]] = defaultdict(list)
        for run in self._alignment.new.runs:
            if is_result(run.shape) and not any(link.at(run.start).is_cell for link in run.shape.links):
                tables[run.shape] += run.cells()
        return [at for cells in tables.values() if not any(map(self._has_moved, cells)) for at in cells]

    def _own_values(self, edit: Edit) -> dict[str, tuple[Value, Value]]:
        own = self._own & self._reached.get(id(edit), set())
        return {name: pair for name, at in self._pricing.outputs.items() if name in own and (pair := self._values(at))}

    def complete(self, edit: Edit, intended: dict[str, Value], actual: dict[str, Value]) -> None:
        """Adds to the edit's effect, and to both readings, the outputs that were not worked out."""
        item, values = edit.item, self._own_values(edit) if self._own else {}
        for name, (before, after) in values.items():
            intended.setdefault(name, before if isinstance(item, Finding) else after)
            actual.setdefault(name, after)
        if not values:
            return
        known = item.impact or Impact({}, {}, tuple(sorted(self._reached[id(edit)])))
        shown = self._pricing.impact({name: values[name] for name in known.left_out if name in values})
        left_out = tuple(name for name in known.left_out if name not in values)
        if item.impact is None and shown == NO_IMPACT and left_out:
            return
        item.impact, item.unverified = Impact(known.figures | shown.figures, known.checks | shown.checks, left_out), ""


def _is_uncalculated(version: Version, at: Position) -> bool:
    return at[1:] in version.pages[at[0]].uncalculated
