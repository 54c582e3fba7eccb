"""The formula engine. Only this module and the parser know which one it is."""

import atexit
import math
import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

import formualizer

_NUMBERS = "row and column numbers of the engine"  # too long a title for any sheet of a file
_ROWS_OR_COLUMNS = re.compile(r"(?<=[(*])(ROW|COLUMN)\(((?:'(?:[^']|'')+'!|\w+!)?\$[A-Z]+\$\d+:\$[A-Z]+\$\d+)\)")
_ERROR_CODES = {"Div": "#DIV/0!", "Ref": "#REF!", "Name": "#NAME?", "Value": "#VALUE!", "Num": "#NUM!", "Na": "#N/A"}
_DAY_0 = datetime(1899, 12, 30)

SHORTENED = "SHORTENED"  # a function of this engine alone: a number with 15 digits, and any other value as it is
STALLED_AFTER = 300  # seconds; the largest plan takes a tenth of that
_LONGEST_STOP = 2  # seconds to wait for a calculation that is cancelled
# Each running calculation, by the event of its end. After Ctrl-C in a `join`, a thread would seem to have ended.
_running: dict[threading.Event, formualizer.Workbook] = {}


@atexit.register
def _stop_calculations() -> None:
    """A calculation that calls our INT while Python shuts down would abort the process."""
    for ended, book in list(_running.items()):
        book.cancel()
        ended.wait(_LONGEST_STOP)


class EngineFailure(Exception):
    """The engine stalled or crashed."""


class CellError(NamedTuple):
    code: str

    def __str__(self) -> str:
        return self.code


Value = float | str | bool | CellError | None


def _value(raw: Any) -> Value:
    if type(raw) is float:
        return raw + 0.0 if math.isfinite(raw) else CellError("#NUM!")
    if isinstance(raw, (str, bool)) or raw is None:
        return raw
    if isinstance(raw, dict):
        return CellError(_ERROR_CODES.get(raw.get("kind", ""), f"#{str(raw.get('kind')).upper()}!"))
    if isinstance(raw, date):
        moment = raw if isinstance(raw, datetime) else datetime.combine(raw, time())
        return (moment - _DAY_0) / timedelta(days=1)
    return float(raw) if isinstance(raw, int) else CellError("#VALUE!")


def _has_numbers(formula: str) -> bool:
    return "ROW(" in formula or "COLUMN(" in formula


def _raw(value: Value | date) -> Any:
    """A value as the engine takes it. A date is its number, as in a file."""
    if isinstance(value, date):
        return _value(value)
    return str(value) if isinstance(value, CellError) else value


def _floor(operand: Any) -> Any:
    """INT, which the engine's own cannot do over a range. A text or an error in the range stays as it is."""
    if isinstance(operand, list):
        try:
            return [[value // 1] for (value,) in operand]  # a column of numbers, as in our own formulas
        except (TypeError, ValueError):
            return [[each if isinstance(each, str | dict) else (each or 0) // 1 for each in row] for row in operand]
    return float(operand or 0) // 1


def _shortened(operand: Any) -> Any:
    if isinstance(operand, list):
        return [list(map(_shortened, row)) for row in operand]
    value = _value(operand)
    return float(f"{value:.15g}") if type(value) is float else operand


class Engine:
    """Sheets of values and formulas. After a change, only what depends on it is worked out again."""

    def __init__(self, titles: Iterable[str]) -> None:
        settings = formualizer.EvaluationConfig()
        settings.enable_parallel = False
        settings.cycle_detection = "runtime"  # a cycle behind an IF that is not taken is none, as in Excel
        config = formualizer.WorkbookConfig(eval_config=settings, enable_changelog=False)
        self._idle_book = formualizer.Workbook(config=config)
        self._ended: threading.Event | None = None  # of the last calculation
        self._failure: BaseException | None = None
        self._book.register_function("INT", _floor, min_args=1, max_args=1, allow_override_builtin=True)
        self._book.register_function(SHORTENED, _shortened, min_args=1, max_args=1)
        self._value_rows: dict[tuple[str, int], set[int]] = defaultdict(set)
        self._numbered: dict[bool, int] = {}  # how far the sheet of numbers counts, downwards and across
        for title in titles:
            self._book.add_sheet(title)

    @property
    def _book(self) -> formualizer.Workbook:
        """The engine's workbook, once the last calculation has ended."""
        if self._ended and not self._ended.wait(STALLED_AFTER):
            raise EngineFailure("a formula stalled the formula engine")
        self._ended = None
        if self._failure:
            raise EngineFailure("a formula crashed the formula engine") from self._failure
        return self._idle_book

    def put_values(self, sheet: str, row: int, column: int, values: Sequence[Value | date]) -> None:
        """Set cells from that one downwards."""
        plain = [[_raw(value)] for value in values]
        if len(plain) == 1:  # a fifth of a batch's time
            self._book.set_value(sheet, row, column, plain[0][0])
        else:
            self._book.set_values_batch(sheet, row, column, plain)
        self._value_rows[sheet, column].update(range(row, row + len(plain)))

    def put_formulas(self, sheet: str, row: int, column: int, formulas: Sequence[object]) -> None:
        # The engine counts one row in an error value, where a spreadsheet passes the error on.
        texts = [str(text).replace("ROWS(#", "(#") for text in formulas]
        texts = [_ROWS_OR_COLUMNS.sub(self._numbers_of, text) if _has_numbers(text) else text for text in texts]
        self._book.set_formulas_batch(sheet, row, column, [[text] for text in texts])
        # A batch can leave a cell's earlier value standing in front of its formula's. Setting the one cell clears it.
        value_rows = self._value_rows[sheet, column]
        for at in sorted(value_rows.intersection(range(row, row + len(texts)))):
            self._book.set_formula(sheet, at, column, texts[at - row])
            value_rows.remove(at)

    def _numbers_of(self, found: re.Match[str]) -> str:
        """ROW and COLUMN of a range, as a range of numbers. The engine's own give only the first."""
        from .addresses import Area, parse_area  # the child process of a trial starts sooner without it

        area, down = parse_area(found[2], ""), found[1] == "ROW"
        assert area
        if not self._numbered:
            self._book.add_sheet(_NUMBERS)
        last = area.bottom if down else area.right
        if last > self._numbered.get(down, 0):
            self._numbered[down], numbers = last, [float(number) for number in range(1, last + 1)]
            self._book.set_values_batch(_NUMBERS, 1, 1, [[number] for number in numbers] if down else [numbers])
        cells = Area(_NUMBERS, area.top, 1, last, 1) if down else Area(_NUMBERS, 1, area.left, 1, last)
        return cells.address("$")

    def calculate(self) -> None:
        """Starts a calculation. The caller can do other work until it next uses the engine."""
        # The other thread also keeps Ctrl-C out of `_floor`, where the engine would turn it into #VALUE!.
        book, self._ended = self._book, threading.Event()
        _running[self._ended] = book
        threading.Thread(target=self._evaluate, args=[book, self._ended], daemon=True).start()

    def _evaluate(self, book: formualizer.Workbook, ended: threading.Event) -> None:
        try:
            book.evaluate_all()
        except BaseException as failure:  # a panic of the engine is no Exception
            self._failure = failure
        del _running[ended]
        ended.set()

    def get(self, sheet: str, row: int, column: int, count: int = 1) -> list[Value]:
        """The values from that cell downwards."""
        area = formualizer.RangeAddress(sheet, row, column, row + count - 1, column)
        return [_value(line[0]) for line in self._book.sheet(sheet).get_values(area)]
