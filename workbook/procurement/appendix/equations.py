"""Keeps each equation to the first place where the appendix gives it."""

from collections.abc import Sequence
from dataclasses import replace

from ...calculation.evaluation import Evaluation
from ...formats.report.blocks import Table
from .tables import EQUATION, lowered

_SHORTEST = 20  # characters; fewer may be part of another equation by chance


class Equations:
    """The equations that are given so far. Ask in the order of the document."""

    def __init__(self, evaluation: Evaluation) -> None:
        self._model = evaluation.model
        self._given: set[str] = set()

    def is_given(self, words: str) -> bool:
        """Whether an equation is given above, alone or as the start of a site's longer one."""
        words = words.casefold()
        return words in self._given or (len(words) >= _SHORTEST and any(each.startswith(words) for each in self._given))

    def _is_new(self, words: str) -> bool:
        new = not self.is_given(words)
        self._given.add(words.casefold())
        return new

    def once(self, table: Table) -> Table:
        """The table without the equations that are given above, and without their column if all are."""
        at = table.header.index(EQUATION)
        new = [self._is_new(row[at]) for row in table.rows]
        if any(new):
            rows = zip(table.rows, new, strict=True)
            return replace(
                table, rows=[row if is_new else [*row[:at], "As above", *row[at + 1 :]] for row, is_new in rows]
            )
        header, *body = ([*row[:at], *row[at + 1 :]] for row in (table.header, *table.rows))
        return replace(table, header=header, rows=body)

    def under(self, table: Table | None, names: Sequence[str]) -> list[dict[str, str]]:
        """The equation of each of these figures that a table of jobs shows."""
        quantities = [self._model[f"jobs.{name}"] for name in names]
        return [
            {"label": quantity.label, "words": lowered(quantity.words)}
            for quantity in quantities
            if table and quantity.figure and quantity.label in table.header and self._is_new(quantity.words)
        ]
