"""One row of a returned sheet, read as its question declares."""

import re
from dataclasses import dataclass, field

from ...errors import Problem
from ...formats.cells import Cell, Unreadable, is_placeholder, key_of, problem_at, quoted
from ...formats.conventions import Conventions
from ...formats.kinds import Kind
from ...formats.tables.records import Record
from ...inventory.limits import LARGEST, SMALLEST
from ...inventory.values import parse_value
from ...model.fields import Field
from ..unit_column import check_units_agree, number_in
from .plain_text import plain
from .questions import (
    COLUMNS,
    EVIDENCE,
    FURTHER_PRICES,
    MONTH,
    ONE_OFF,
    PER_EFFECTIVE,
    PER_RAW,
    PER_USABLE,
    WHOLE_TIER,
    YEAR,
    Question,
)

_SPELLINGS = {
    name: {spelling: meant for spellings, meant in table.items() for spelling in spellings.split()}
    for name, table in {
        "period": {"once one_time oneoff purchase": ONE_OFF, "month monthly": MONTH, "year yearly annual": YEAR},
        "price_basis": {
            "total whole": WHOLE_TIER,
            "usable per_tb_usable": PER_USABLE,
            "raw per_tb_raw": PER_RAW,
            "effective per_tb_effective": PER_EFFECTIVE,
        },
        "basis": {"useable net": "usable", "gross": "raw"},
        "own": {"comply complies compliant supported": "yes", "not_supported non_compliant": "no"},
        **{name: {"none included": "0"} for name in ("price", *FURTHER_PRICES)},
        "reduction": {"none": "1"},
        "spare_fraction": {"none": "0"},
        "format_overhead": {"none": "0"},
        "currency": {"€ euro euros": "EUR", "£": "GBP", "us$": "USD"},
    }.items()
}
_WORDS = re.compile("[A-Za-z0-9]+")


@dataclass
class Answer:
    """One row's answer. `value` is None if the cell is empty or cannot be read: then `unread` says why."""

    value: float | str | None = None
    unread: str = ""
    place: str = ""
    evidence: dict[str, float | str] = field(default_factory=dict)
    notes: str = ""
    altered: str = ""  # what the sheet now says is required, if the supplier has changed that


@dataclass
class AnswerReader:
    """Reads one sheet's answers. A cell that cannot be read costs that answer alone."""

    conventions: Conventions
    warnings: list[Problem]
    # Most rows repeat their evidence, so each text is read once.
    _known: dict[tuple[object, ...], float | str | None] = field(default_factory=dict)

    def learn(self, question: Question, record: Record) -> None:
        for name in ("offered", "clients")[not question.field.kind.numeric :]:
            if name in record and not record[name].exact:
                self.conventions.learn_number(record[name].text)
        if "date" in record:
            self.conventions.learn_date(record["date"].text)

    def read(self, question: Question, record: Record, currency: str = "") -> Answer:
        answer = Answer(place=record.get("offered", record["id"]).place)
        if "notes" in record and not record["notes"].blank:
            answer.notes = plain(record["notes"].text)
        if (cell := record.get("offered")) and not question.answered_by:
            if "unit" in record and not record["unit"].blank:
                cell = cell._replace(unit=record["unit"].text)
            try:
                answer.value = self._offered(cell, question, currency)
            except Unreadable as error:
                named = not cell.text or cell.text in error.message
                answer.unread = plain(error.message if named else f"{quoted(cell.text)}: {error.message}")
                self._warn(cell, error, question.id)
        for name in EVIDENCE:
            if name in record and (value := self._evidence(record[name], name, question)) is not None:
                answer.evidence[name] = value
        return answer

    def _offered(self, cell: Cell, question: Question, currency: str) -> float | str | None:
        if question.is_open:
            return None if cell.blank else plain(f"{cell.text} {cell.unit}")
        cell = _respelled(cell, question.field)
        if question.field.name in ("own", "power") and question.field.kind.numeric and not cell.blank:
            value = number_in(question.unit, cell, self.conventions)
            _check_number(value, cell, question.field)
            return value
        check_units_agree(cell.text, cell.unit, question.field.kind)
        return self._value(cell, question.field, currency)

    def _evidence(self, cell: Cell, name: str, question: Question) -> float | str | None:
        key = name, cell.text, cell.unit, cell.exact, cell.fault
        try:
            if key not in self._known:
                empty = not cell.fault and is_placeholder(cell.text)
                self._known[key] = None if empty else self._value(cell, COLUMNS[name])
            return self._known[key]
        except Unreadable as error:
            self._warn(cell, error, f"{question.id}, {COLUMNS[name].label.lower()}")
        # No figure rests on the day, and "March 2026" still dates a configuration.
        return plain(cell.text) if name == "date" and not cell.fault and re.search("[0-9]{2}", cell.text) else None

    def _value(self, cell: Cell, declared: Field, currency: str = "") -> float | str | None:
        cell = _respelled(cell, declared)
        value = parse_value(cell, declared, self.conventions, currency)
        if value is None:
            return None
        if isinstance(value, float):
            _check_number(value, cell, declared)
            return value
        if declared.name == "currency":
            if not re.fullmatch("[A-Za-z]{3}", cell.text):
                raise Unreadable(f"{quoted(cell.text)} is not the code of one currency", "Write it as USD or EUR")
            return cell.text.upper()
        return plain(str(value))

    def _warn(self, cell: Cell, error: Unreadable, where: str) -> None:
        self.warnings.append(problem_at(cell, error.message, error.mend, where))


def _respelled(cell: Cell, declared: Field) -> Cell:
    """The cell with our own word or number in place of a supplier's, such as 0 for "included"."""
    typed = cell.text.removesuffix(".") if declared.choices else cell.text
    return cell._replace(text=_SPELLINGS.get(declared.name, {}).get(key_of(typed), typed))


def _check_number(value: float, cell: Cell, declared: Field) -> None:
    if value not in declared.bounds:
        raise Unreadable(f"{quoted(cell.text)} must be {declared.bounds.words(declared.kind)}", "Check the number")
    if value and not SMALLEST <= value <= LARGEST:
        raise Unreadable(f"{quoted(cell.text)} is out of range", "Check the number and its unit")
    if declared.kind is Kind.COUNT and not value.is_integer():
        raise Unreadable(f"{quoted(cell.text)} is not a whole number", "Check the number")


def alteration(question: Question, record: Record) -> str:
    """What the row says is required, if that is not what the question asks.

    Punctuation does not count: saving in another locale or encoding changes it.
    """
    if question.required and not question.is_buyers:
        for name, ours in (("required", question.required), ("question", " ".join(question.wording))):
            theirs = record[name].text.replace("\n", " ") if name in record else ours
            if theirs != ours and _WORDS.findall(theirs) != _WORDS.findall(ours):
                return f'"{plain(theirs)}"'
    return ""
