"""The sheet that a supplier fills in. It is made from the requirements alone, so it holds no price and no owner."""

from dataclasses import replace
from itertools import groupby

from ...calculation.evaluation import Evaluation
from ...formats.kinds import Kind
from ...formats.xlsx.own_copy import packed_with_own_copy
from ...formats.xlsx.texts import TitledText, escaped
from ...formats.xlsx.writer import LEFT, BookWriter, SheetWriter
from ...model.fields import Field
from ..requirements import TIER_OF, Direction, requirements_and_gaps
from ..requirements.open_questions import OPEN_QUESTIONS
from .plain_text import plain
from .questions import COLUMNS, Question, questions

_INSTRUCTIONS = (
    "Fill in the boxed cells, for one configuration, and return this file. For a second configuration, return a "
    "second file.",
    "Give one number under Offered, and change the unit if yours is another. Answer every requirement and every cost: "
    "a blank is never taken as 0.",
    "A figure counts as measured only with its source, configuration date and window. Keep the IDs and thresholds as "
    "they are.",
)
_RELEASED_INSTRUCTION = (
    "Give one number under Offered, and change the unit if yours is another. Leave empty what you cannot answer."
)
_HEADING_ROW = len(_INSTRUCTIONS) + 3
_WIDTHS = dict(zip(COLUMNS, (21, 56, 20, 19, 8, 12, 20, 14, 11, 8, 20), strict=True))
_PLACES = {name: place for place, name in enumerate(COLUMNS, 1)}
_UNITS = {
    Kind.RATE: ("GB/s", "GiB/s", "MB/s", "MiB/s", "TB/s", "Gb/s"),
    Kind.LINK: ("Gb/s", "Tb/s", "GB/s"),
    Kind.SIZE: ("TB", "TiB", "PB", "PiB"),
    Kind.DURATION: ("ms", "s", "min", "h"),
    Kind.OPERATIONS: ("ops/s", "kops/s"),
}
_SEE_ROW = "As measured in {}"
_TOGETHER = "Yes only if the rates in the next rows are held at the same time"
# As text, 2:1 does not turn into a time of day, nor 8+2 or =x into anything else.
_FORMATS = dict.fromkeys((Kind.TEXT, Kind.PROTECTION, Kind.RATIO), "@") | {Kind.DATE: "yyyy-mm-dd"}
_CURRENCIES = ("USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD")
_TITLE = "Supplier's response to the storage requirements"
_FURTHER, _UNSET, _OPEN = "Further requirements", "Requirements without a threshold", "Questions"
_TIERS = tuple(f"{tier.title()} tier" for tier in TIER_OF.values())
_BID, _RATES, _TIMES, _BUYERS = "Your bid", "Rates", "Times and counts", "For information: you may leave these empty"
_SECTIONS = (_BID, _RATES, _TIMES, _BUYERS, _FURTHER, *_TIERS, _UNSET, _OPEN)
# On a returned sheet, these are no remarks of the supplier.
OWN_WORDS = (_TITLE, *_INSTRUCTIONS, _RELEASED_INSTRUCTION, *_SECTIONS)


def response_sheet_bytes(evaluation: Evaluation, fingerprint: str) -> bytes:
    """The blank sheet. `evaluation` has the names that suppliers see, and `fingerprint` is the tender's."""
    book = BookWriter(evaluation.inventory.file, "Supplier's response")
    page = book.add_page("Response", _TITLE, list(_WIDTHS.values()))
    page.constants(2, 1, "about", _INSTRUCTIONS)
    for name, place in _PLACES.items():
        page.put(_HEADING_ROW, place, COLUMNS[name].label, "header", **(LEFT if place > 2 else {}))
    given = {"fingerprint": fingerprint, "model": str(evaluation.model.version)}
    row, page_breaks = _HEADING_ROW, []
    everything = questions(evaluation, *requirements_and_gaps(evaluation))
    for section, asked in groupby(sorted(everything, key=lambda each: _SECTIONS.index(_section(each))), _section):
        row += 1
        if section in (_FURTHER, *_TIERS, _OPEN):
            page_breaks.append(row - 1)
        for name, place in _PLACES.items():
            page.put(row, place, section if name == "question" else "", "heading")
        for question in asked:
            row += 1
            _ask(page, row, question)
            if question.id in given:
                page.put(row, _PLACES["offered"], given[question.id], "label", **LEFT)
            elif question.answered_by:
                page.put(row, _PLACES["offered"], _SEE_ROW.format(question.answered_by), "words", **LEFT)
            else:
                _boxes(page, row, question)
    first_box = _HEADING_ROW + 1, _PLACES["offered"] - 1
    page.worksheet.set_selection(*first_box, *first_box)
    page.set_height(_HEADING_ROW - 1, 6)
    page.worksheet.freeze_panes(_HEADING_ROW, 0)
    page.worksheet.set_h_pagebreaks(page_breaks)  # a tier's capacity and its terms stay on one page
    page.worksheet.repeat_rows(_HEADING_ROW - 1)
    page.worksheet.set_footer(f"&L&8Requirements {fingerprint}&R&8Page &P of &N")
    return packed_with_own_copy(book.close())


def _section(question: Question) -> str:
    requirement = question.requirement
    if question.own:
        return _FURTHER
    if question.is_open:
        return _OPEN if question.id in OPEN_QUESTIONS else _UNSET
    if not requirement:
        return _BID
    if question.is_buyers:
        return _BUYERS
    if tier := TIER_OF.get(requirement.topic):
        return f"{tier.title()} tier"
    return _TIMES if requirement.direction is Direction.AT_MOST or requirement.kind is Kind.COUNT else _RATES


def _ask(page: SheetWriter, row: int, question: Question) -> None:
    label, about = question.wording
    for place in _PLACES.values():
        page.put(row, place, "", "label")
    page.put(row, _PLACES["id"], question.id, "strong" if question.is_numbered else "words")
    text = TitledText(plain(label), plain(about))
    is_escaped = escaped(str(text)) != str(text)  # XlsxWriter would escape it twice in a text of two fonts
    page.put(row, _PLACES["question"], str(text) if is_escaped else text, "label")
    page.put(row, _PLACES["required"], question.required, "label", **LEFT)


def _help(question: Question) -> str:
    if question.own and question.field.choices:
        return "Yes only if it is met in full"
    if question.own or question.limit:
        return COLUMNS["offered"].about
    return _TOGETHER if question.is_numbered else question.field.about


def _boxes(page: SheetWriter, row: int, question: Question) -> None:
    field = question.field
    _box(page, row, "offered", replace(field, about=_help(question)), _CURRENCIES if field.name == "currency" else ())
    if field.kind in _UNITS or (question.own and question.unit):
        _box(page, row, "unit", COLUMNS["unit"], _UNITS.get(field.kind, ()), question.unit)
    else:
        page.put(row, _PLACES["unit"], question.unit, "label", **LEFT)
    for name in (*question.asks, "notes"):
        _box(page, row, name, COLUMNS[name])


def _box(
    page: SheetWriter, row: int, column: str, field: Field, suggestions: tuple[str, ...] = (), text: str = ""
) -> None:
    """An input cell with its help and its list."""
    place = _PLACES[column]
    page.put(
        row,
        place,
        text,
        "input",
        num_format=_FORMATS.get(field.kind, "General"),
        text_wrap=field.kind is Kind.TEXT,
        **LEFT,
    )
    listed = list(field.choices or suggestions)
    rule = {"validate": "list", "source": listed, "show_error": bool(field.choices)} if listed else {"validate": "any"}
    page.validate(row, row, place, rule, COLUMNS[column].label, field.about)
