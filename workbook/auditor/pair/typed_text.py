"""Text that was typed where formulas need a number."""

import re
from functools import cache, cached_property

from ...formats.xlsx.addresses import Area
from ...formats.xlsx.engine import CellError
from ..align.by_content.alignment import Alignment
from ..books.shapes import COLUMNS, ROWS, line_of, on_line
from ..compare.findings import Position
from ..price.calculator import Calculator

_DIGITS = r"[-+−(\s$€£¥]*[.,]?\d[\d.,'’\s]*(?:[eE][-+]?\d+)?[-)%\s$€£¥]*"
_NUMBER = re.compile(_DIGITS)  # such as 1 200, $5 or (40)
_AMOUNT = re.compile(rf"\s*(?:[A-Z]{{3}}\s|[~≈])?{_DIGITS}(?:[A-Za-z/]{{1,6}}\s*)?")  # also 12 TB or USD 5
_NOT_A_NUMBER = CellError("#VALUE!")


class TypedText:
    def __init__(self, alignment: Alignment) -> None:
        self._alignment, self._new = alignment, alignment.new

    def fault(self, at: Position) -> str:
        """What is wrong with the cell, in words; empty if it is no such text."""
        text = self._new.content(at)
        if not (isinstance(text, str) and self._new.graph.is_read(at)):
            return ""
        was_number = self._alignment.was_number(at)
        if not (was_number or self._is_new_among_numbers(at)):
            return ""
        if (_AMOUNT if was_number else _NUMBER).fullmatch(text):
            return "a number was typed as text"
        return "text was typed where formulas need a number" if at in self._read_by_failing_formulas else ""

    def _is_new_among_numbers(self, at: Position) -> bool:
        was = self._alignment.to_old(at)
        if at[0] not in self._alignment.sheets_back or (was and self._alignment.old.content(was) is not None):
            return False
        axis = COLUMNS if at[2] in self._alignment.sheets_back[at[0]].lines[COLUMNS].added else ROWS
        return any(type(self._new.content(on_line(at, axis, line_of(at, axis) + step))) is float for step in (-1, 1))

    @cached_property
    def _read_by_failing_formulas(self) -> set[Position]:
        """The texts that reach a formula in which #VALUE! starts, directly or through formulas that pass them on."""
        new, calculator = self._new, Calculator(self._new)
        calculator.calculate()
        values = calculator.values(at for run in new.runs for at in run.cells())
        errors = {at for at, value in values.items() if value == _NOT_A_NUMBER != self._alignment.stored_before(at)}

        @cache
        def texts_in(area: Area) -> frozenset[Position]:
            return frozenset(at for at in new.filled(area) if isinstance(values.get(at, new.content(at)), str))

        found, edge = set[Position](), list(errors - new.graph.downstream(errors))
        while edge:
            if shape := new.shape(at := edge.pop()):
                for link in new.names.inlined(shape, at).links:
                    edge += (fresh := texts_in(link.at(at)) - found)
                    found |= fresh
        return found
