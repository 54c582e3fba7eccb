"""A returned response sheet, as xlsx, CSV or TSV."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...errors import Problem, WorkbookError
from ...formats.cells import problem_at, quoted, without_invisibles
from ...formats.conventions import Conventions
from ...formats.problem_log import ProblemLog
from ...formats.tables.grid import Grid
from ...formats.tables.headings import Headings
from ...formats.tables.layout import find_headings
from ...formats.tables.records import TABLE_SUFFIXES, WORKBOOK_SUFFIXES, Record, read_grids, read_table
from ...formats.xlsx.beside_cells import read_beside_cells
from ...inventory.limits import MAX_BYTES
from ..requirements import Topic, requirement_id
from ..tender import Tender
from .answers import Answer, AnswerReader, alteration
from .issued_sheets import IssuedSheet, IssuedSheets
from .plain_text import plain
from .questions import COLUMNS, Question, term_id
from .remarks import Remark, find_remarks, set_second_notes_aside

_HEADINGS = Headings(
    COLUMNS,
    {
        **dict.fromkeys(("offered value", "offer", "answer", "value"), "offered"),
        **dict.fromkeys(("client count", "number of clients"), "clients"),
        **dict.fromkeys(("note", "comment", "comments"), "notes"),
        "units": "unit",
        "quoted/measured": "status",
        "config date": "date",
    },
)
_NAME_THE_SHEET = "Name a filled-in copy of the response.xlsx that `workbook kit` writes, as .xlsx, .csv or .tsv"


@dataclass(frozen=True)
class Bid:
    file: str
    supplier: str
    product: str
    fingerprint: str
    answers: dict[str, Answer]  # by question; a row that was deleted has none
    is_of_an_earlier_model: bool  # its thresholds may then differ from today's without any edit
    warnings: list[Problem]
    notes: list[Problem]
    remarks: list[Remark]
    sheet_ids: dict[str, str] = field(default_factory=dict)  # by the plan's own id, where the sheet has another


def read_bid(path: Path, sheets: IssuedSheets) -> Bid:
    grids, findings = _grids(path), ProblemLog()
    set_second_notes_aside(grids[0], _HEADINGS)
    records = read_table(grids[0], _HEADINGS, "id", findings)
    findings.raise_errors()
    # What the reader of tables passes over is shown as a remark.
    findings.notes = [note for note in findings.notes if "is ignored" not in note.message]
    issued = _issued_as(records, sheets)
    bid, ids = _bid(path, grids, records, issued.asked, sheets.tender, findings), issued.named_ids
    return replace(
        bid,
        answers={ids.get(id, id): answer for id, answer in bid.answers.items()},
        remarks=[each._replace(id=ids.get(each.id, each.id)) for each in bid.remarks],
        sheet_ids={ours: theirs for theirs, ours in ids.items() if ours != theirs},
    )


def _issued_as(records: list[Record], sheets: IssuedSheets) -> IssuedSheet:
    """The form of the sheet that these rows fit best."""
    rows = {_id_of(record): record for record in records if _id_of(record)}
    best, fewest = sheets.named, None
    for sheet in sheets:
        asked = {each.id.casefold(): each for each in sheet.asked}
        unknown = len(rows.keys() - asked.keys())
        altered = sum(bool(alteration(asked[id], rows[id])) for id in rows.keys() & asked.keys())
        if fewest is None or (unknown, altered) < fewest:
            best, fewest = sheet, (unknown, altered)
        if fewest == (0, 0):
            break
    return best


def _id_of(record: Record) -> str:
    return without_invisibles(record["id"].text).strip().casefold() if "id" in record else ""


def _for_each_mixed_load(records: list[Record], asked: list[Question]) -> list[Record]:
    """The rows, with the one mixed load of a sheet up to release 0.2.0 repeated for each overlap."""
    single = requirement_id(Topic.MIXED)
    own_ids = defaultdict(list)
    for each in asked:
        if each.requirement and each.requirement.parts:
            own_ids[each.id.replace(each.requirement.id, single).casefold()].append(each.id)
    found = []
    for record in records:
        ids = own_ids.get(_id_of(record), [])
        found += [record | {"id": record["id"]._replace(text=id)} for id in ids] or [record]
    return found


def _bid(
    path: Path, grids: list[Grid], records: list[Record], asked: list[Question], tender: Tender, findings: ProblemLog
) -> Bid:
    grid, answered = grids[0], {_id_of(record) for record in records}
    records = _for_each_mixed_load(records, asked)
    shared_ids = [id.upper() for id in answered - {_id_of(record) for record in records}]
    rows = _by_question(records, asked, findings)
    findings.raise_errors()
    if not rows:
        raise WorkbookError(Problem(str(path), "no row has the ID of a question", _NAME_THE_SHEET))
    answers = _answers(rows, asked, Conventions(grid.point_by_default, settles_money=False), findings, str(path))

    def stated(id: str) -> str:
        return str(answers[id].value or "") if id in answers else ""

    for question in asked:
        if question.id in rows:
            answers[question.id].altered = alteration(question, rows[question.id])
    model = float(stated("model")) if stated("model").isdecimal() else 1  # the first model's sheets do not name it
    comments = read_beside_cells(path, MAX_BYTES) if path.suffix.lower() in WORKBOOK_SUFFIXES else []
    bid = Bid(
        str(path),
        stated("supplier") or plain(path.stem),
        stated("product"),
        stated("fingerprint").lower(),
        answers,
        model < tender.plan.model.version,
        findings.warnings,
        findings.notes,
        find_remarks(grid, grids[1:], comments, _HEADINGS, [*(each.id for each in asked), *shared_ids]),
    )
    if not stated("supplier"):
        bid.warnings.append(Problem(bid.file, f"no supplier is named, so the bid is called {quoted(bid.supplier)}"))
    if model > tender.plan.model.version:
        message = f"the sheet says that model {quoted(stated('model'))} made it, which is later than this release's"
        bid.warnings.append(Problem(bid.file, message, "Compare it with the release that wrote the kit"))
    bid.warnings.extend(_not_as_issued(bid, tender))
    return bid


def _grids(path: Path) -> list[Grid]:
    """The file's sheets: the one that holds the response, and then any others."""
    if path.suffix.lower() not in TABLE_SUFFIXES and not path.is_dir():
        raise WorkbookError(Problem(str(path), "this is not a spreadsheet or a text table", _NAME_THE_SHEET))
    every = read_grids(path, _HEADINGS, MAX_BYTES)
    grids = [grid for grid in every if find_headings(grid.rows, _HEADINGS, "id")[1]]
    grids = [grid for grid in grids if find_headings(grid.rows, _HEADINGS, "offered")[1]]
    if not grids:
        raise WorkbookError(Problem(str(path), "no row of headings has both ID and Offered", _NAME_THE_SHEET))
    if len(grids) > 1:
        sheets = " and ".join(quoted(grid.sheet) for grid in grids)
        raise WorkbookError(
            Problem(str(path), f"the sheets {sheets} each hold a response", "Save each as its own file")
        )
    return [grids[0], *(grid for grid in every if grid is not grids[0])]


def _by_question(records: list[Record], asked: list[Question], findings: ProblemLog) -> dict[str, Record]:
    ids = {question.id.casefold(): question.id for question in asked}
    rows: dict[str, Record] = {}
    for record in records:
        typed = record["id"].text if "id" in record else ""
        id = ids.get(_id_of(record))
        if id and _offer(record) and id in rows and _offer(rows[id]) not in (None, _offer(record)):
            message = f"answered twice, differently: here and at {rows[id]['id'].place}"
            findings.error(record["id"], message, "Keep one row. A second configuration needs a file of its own", id)
        elif id and (id not in rows or not _offer(rows[id])):
            rows[id] = record
        elif not id and _offer(record):
            row = f"{quoted(typed)} is not the ID of a question" if typed else "this row has no ID"
            message = f"{row}, so its answer {quoted(record['offered'].text)} is not judged"
            findings.warnings.append(problem_at(record["offered"], message, "If it answers one, give it that ID"))
    return rows


def _offer(record: Record) -> dict[str, str] | None:
    """What a row says, if it answers at all."""
    if "offered" not in record or record["offered"].blank:
        return None
    return {name: cell.text for name, cell in record.items() if name != "id"}


def _answers(
    rows: dict[str, Record], asked: list[Question], conventions: Conventions, findings: ProblemLog, file: str
) -> dict[str, Answer]:
    reader = AnswerReader(conventions, findings.warnings)
    present = [question for question in asked if question.id in rows]
    for question in present:
        reader.learn(question, rows[question.id])
    answers: dict[str, Answer] = {}
    # Prices come last, so that one marked with another currency than its tier's is refused.
    for question in sorted(present, key=lambda question: question.field.kind.money):
        currency = answers.get(term_id(question.requirement, "currency")) if question.requirement else None
        answers[question.id] = reader.read(question, rows[question.id], str((currency and currency.value) or ""))
    findings.notes += [Problem(file, note) for note in conventions.notes]
    return answers


def _not_as_issued(bid: Bid, tender: Tender) -> list[Problem]:
    judged = "It is judged by this inventory's thresholds"
    problems = []
    if not bid.fingerprint:
        problems.append(Problem(bid.file, "the sheet has no fingerprint, so it may answer other requirements", judged))
    elif not tender.is_known_by(bid.fingerprint):
        message = f"the sheet answers tender {quoted(bid.fingerprint)}, and this one is {quoted(tender.fingerprint)}"
        problems.append(Problem(bid.file, message, judged))
    if altered := [id for id, answer in bid.answers.items() if answer.altered]:
        sheet = "an earlier model made the sheet, and its" if bid.is_of_an_earlier_model else "the sheet's"
        problems.append(Problem(bid.file, f"{sheet} threshold or wording differs in {', '.join(altered)}", judged))
    return problems
