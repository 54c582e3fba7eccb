"""The sheet that a supplier fills in. It is made from the requirements alone, so it holds no price and no owner."""

from itertools import groupby
from typing import Any

from ...model.fields import Field, Kind
from ...results.evaluation import Evaluation
from ..requirements import Direction, requirements
from .pages import Book, plain, put_text
from .questions import COLUMNS, TIER_OF, Question, questions

_INSTRUCTIONS = (
    "Fill in the boxed cells, for one configuration, and return this file. For a second configuration, return a "
    "second file.",
    "Give one number under Offered, and change the unit if yours is another. Leave empty what you cannot answer.",
    "A figure counts as measured only with its source, configuration date and window. Keep the IDs and thresholds as "
    "they are.",
)
_HEADING_ROW = len(_INSTRUCTIONS) + 2
_WIDTHS = dict(zip(COLUMNS, (21, 54, 19, 17, 8, 11, 20, 13, 11, 8, 20), strict=True))
_PLACES = {name: place for place, name in enumerate(COLUMNS)}
_UNITS = {
    Kind.RATE: ("GB/s", "GiB/s", "MB/s", "MiB/s", "TB/s", "Gb/s"),
    Kind.LINK: ("Gb/s", "Tb/s", "GB/s"),
    Kind.SIZE: ("TB", "TiB", "PB", "PiB"),
    Kind.DURATION: ("ms", "s", "min", "h"),
    Kind.OPERATIONS: ("ops/s", "kops/s"),
}
_TOGETHER = "Yes only if the rates in the next rows are held at the same time"
_CURRENCIES = ("USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD")
_SECTIONS = ("Your bid", "Rates", "Times and counts", *(f"{tier.title()} tier" for tier in TIER_OF.values()))


def response_sheet_bytes(evaluation: Evaluation) -> bytes:
    book = Book("Supplier's response")
    sheet = book.page("Response", "Supplier's response to the storage requirements")
    for row, line in enumerate(_INSTRUCTIONS, 1):
        put_text(sheet, row, 0, line, book.look("about"))
    for name, place in _PLACES.items():
        sheet.set_column(place, place, _WIDTHS[name])
        put_text(sheet, _HEADING_ROW, place, COLUMNS[name].label, book.look("header"))
    sheet.set_row(_HEADING_ROW - 1, 6)
    sheet.set_row(_HEADING_ROW, 30)
    row = _HEADING_ROW
    for section, asked in groupby(sorted(questions(requirements(evaluation)), key=_section), _section):
        row += 1
        for name, place in _PLACES.items():
            put_text(sheet, row, place, _SECTIONS[section] * (name == "question"), book.look("heading"))
        for question in asked:
            row += 1
            _write_question(book, sheet, row, question)
            if question.id == "fingerprint":
                put_text(sheet, row, _PLACES["offered"], evaluation.inventory.fingerprint, book.look("label"))
    sheet.freeze_panes(_HEADING_ROW + 1, 0)
    sheet.repeat_rows(_HEADING_ROW)
    sheet.set_selection(_HEADING_ROW + 2, _PLACES["offered"], _HEADING_ROW + 2, _PLACES["offered"])
    sheet.set_footer(f"&L&8Requirements {evaluation.inventory.fingerprint}&R&8Page &P of &N")
    return book.close()


def _section(question: Question) -> int:
    requirement = question.requirement
    if not requirement:
        return 0
    if tier := TIER_OF.get(requirement.topic):
        return _SECTIONS.index(f"{tier.title()} tier")
    return 2 if requirement.direction is Direction.AT_MOST or requirement.kind is Kind.COUNT else 1


def _write_question(book: Book, sheet: Any, row: int, question: Question) -> None:
    for place in _PLACES.values():
        sheet.write_blank(row, place, None, book.look("label"))
    put_text(sheet, row, _PLACES["id"], question.id, book.look("strong" if question.is_numbered else "words"))
    label, about = map(plain, (question.field.label, question.wording.removeprefix(question.field.label)))
    fragments = (book.look("strong"), f"{label}\n", book.look("words"), about)
    sheet.write_rich_string(row, _PLACES["question"], *fragments, book.look("label"))
    put_text(sheet, row, _PLACES["required"], question.required, book.look("label"))
    if question.id == "fingerprint":
        return
    field = question.field
    about = COLUMNS["offered"].about if question.limit else _TOGETHER if question.is_numbered else field.about
    _box(book, sheet, row, "offered", field, about, _CURRENCIES if field.name == "currency" else ())
    if field.kind in _UNITS:
        look = _box(book, sheet, row, "unit", COLUMNS["unit"], COLUMNS["unit"].about, _UNITS[field.kind])
    else:
        look = book.look("label")
    put_text(sheet, row, _PLACES["unit"], question.unit, look)
    for name in (*question.asks, "notes"):
        _box(book, sheet, row, name, COLUMNS[name], COLUMNS[name].about)


def _box(
    book: Book, sheet: Any, row: int, column: str, field: Field, about: str, suggestions: tuple[str, ...] = ()
) -> Any:
    """An empty input cell with its help and its list. Gives the cell's format."""
    # As text, 2:1 does not turn into a time of day, nor 8+2 or =x into anything else.
    as_typed = field.kind in (Kind.TEXT, Kind.PROTECTION, Kind.RATIO)
    digits = "@" if as_typed else "yyyy-mm-dd" if field.kind is Kind.DATE else "General"
    look = book.look("input", num_format=digits, align="left", indent=1)
    sheet.write_blank(row, _PLACES[column], None, look)
    listed = list(field.choices or suggestions)
    rule = {"validate": "list", "source": listed, "show_error": bool(field.choices)} if listed else {"validate": "any"}
    prompt = {"input_title": COLUMNS[column].label, "input_message": about}
    sheet.data_validation(row, _PLACES[column], row, _PLACES[column], rule | prompt)
    return look
