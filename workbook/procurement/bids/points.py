"""What the comparison and the award both show of each bid: its verdicts, its answers in words, and what to take up."""

from collections.abc import Mapping, Sequence

from ...formats.kinds import DASH
from ...formats.numbers import some
from ...formats.report.blocks import Table
from ...model.declare import PASS
from .comparison import Comparison
from .judged_bid import JudgedBid
from .questions import Question
from .verdicts import NOT_JUDGED


def required_words(line: Question) -> str:
    return line.requirement.limit if line.requirement and line.is_numbered else line.required


def verdict_table(comparison: Comparison, bids: Sequence[JudgedBid]) -> Table:
    rows = [
        [line.id, line.title, required_words(line), *(each.results[line.id].text("verdict") for each in bids)]
        for line in comparison.lines
        if line.is_numbered
    ]
    return Table(["ID", "Requirement", "Required", *(each.bid.supplier for each in bids)], rows)


def statements_table(comparison: Comparison) -> Table | None:
    rows = [
        [question.id, question.title, each.bid.supplier, answer]
        for question in comparison.open_questions
        for each in comparison.judged
        if (answer := each.statement(question.id))
    ]
    return Table(["ID", "Subject", "Supplier", "Answer"], rows) if rows else None


def points_to_take_up(comparison: Comparison, judged: JudgedBid, names: Mapping[str, str] | None = None) -> list[str]:
    """The points to take up with a supplier: each row that did not pass, each flag, and the rest.

    Rows with one remark share a line. `names` has words to show in place of each id, on a line of up to three.
    """
    results, ids = judged.results.items(), dict[str, list[str]]()
    for id, remark in (
        *(
            (id, f"{row.text('result')}: {row.text('reason')}.")
            for id, row in results
            if row.text("result") not in (PASS, NOT_JUDGED)
        ),
        *((id, f"{row.text('result')}, flagged: {row.text('flags')}") for id, row in results if row.text("flags")),
    ):
        ids.setdefault(remark, []).append(id)
    points = []
    for remark, rows in ids.items():
        named = [_cited(judged, id, names if len(rows) <= 3 else None) for id in rows]
        points.append(f"{', '.join(named)} {DASH} {remark}")
    for each in comparison.remarks(judged.bid):
        flagged = ", flagged" if each.flags else ""
        points.append(f"The whole bid {DASH} {judged.summary.text('result')}{flagged}: {each}")
    if comparison.award:
        for tier, row in comparison.award.of(judged).prices.items():
            if row.text("obstacle"):
                points.append(f"{tier.title()} tier {DASH} no total: {row.text('obstacle')}.")
            if row.text("doubts"):
                points.append(f"{tier.title()} tier {DASH} {row.text('doubts')}")
    if silent := [each.id for each in comparison.open_questions if not judged.statement(each.id)]:
        points.append(f"{some(silent, 8)} {DASH} no answer in words.")
    return points


def _cited(judged: JudgedBid, id: str, names: Mapping[str, str] | None) -> str:
    """A row's id or name, with the id by which the supplier knows it."""
    words = names[id] if names else id
    return f"{words} (their {theirs})" if (theirs := judged.bid.sheet_ids.get(id)) else words
