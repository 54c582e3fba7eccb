"""Bids side by side. Every verdict and figure is read from the comparison's formulas."""

from collections.abc import Callable, Iterator
from typing import Any

from ...formats.kinds import DASH
from ...formats.numbers import number
from ...formats.report import JSON_VERSION
from ...formats.report.blocks import Block, Bullets, Heading, Paragraph, Table
from ..requirements import gap_blocks
from .award_report import award_json, award_sections, bid_award_json
from .bid_tables import BidRow
from .comparison import Comparison
from .judged_bid import JudgedBid
from .points import points_to_take_up, statements_table, verdict_table
from .questions import FURTHER_PRICES, TIER_TERMS, Question
from .served import served_blocks, served_by

_SIDE_BY_SIDE = 3  # bids in one table of figures, which has two columns for each
_DIGITS = 6  # enough that an offer just short of its threshold does not look equal to it


def comparison_blocks(comparison: Comparison) -> Iterator[Block]:
    what_ifs = comparison.inventory.what_if_words
    yield Heading(f"Bids against the requirements of inventory {comparison.fingerprint}{what_ifs}", 1)
    yield Table(
        ["Supplier", "Result", "Requirements", "Sheet"],
        [
            [each.summary.text(name) for name in ("supplier", "result", "tally", "standing")]
            for each in comparison.judged
        ],
    )
    yield from award_sections(comparison)
    yield from served_blocks(comparison.evaluation, comparison.judged, comparison.terms.years)
    yield Heading("Requirements")
    yield verdict_table(comparison, comparison.judged)
    yield from gap_blocks(comparison.gaps, "compared", "no bid can pass")
    yield Heading("Figures")
    yield Paragraph("Measured means that the supplier gives a source, a date and a window. Capacity is as usable.")
    for start in range(0, len(comparison.judged), _SIDE_BY_SIDE):
        yield _figures(comparison, comparison.judged[start : start + _SIDE_BY_SIDE])
    for tier in comparison.tiers:
        yield Heading(f"{tier.title()} tier")
        yield _tier(comparison, tier)
    if statements := statements_table(comparison):
        yield Heading("Answers in words")
        yield statements
    for each in comparison.judged:
        if remarks := points_to_take_up(comparison, each):
            yield Heading(f"To take up with {each.bid.supplier}")
            yield Bullets([(0, remark) for remark in remarks])


def _figures(comparison: Comparison, judged: list[JudgedBid]) -> Table:
    columns = [(each, name) for each in judged for name in ("quoted", "measured")]
    header = ["ID", "Required", *(f"{each.bid.supplier}\n{name}" for each, name in columns)]
    rows = [
        [
            line.id,
            _threshold(comparison.required[line.id]),
            *(_shown(each.results[line.id].number(name)) for each, name in columns),
        ]
        for line in comparison.lines
        if line.field.kind.numeric
    ]
    return Table(header, rows, numeric=range(1, len(header)))


def _threshold(row: BidRow) -> str:
    return f"{_shown(row.number('threshold'))} {row.text('unit')}".strip().replace(" %", "%")


def _shown(value: float | None) -> str:
    return DASH if value is None else number(value, _DIGITS)


def _tier(comparison: Comparison, tier: str) -> Table:
    def usable(row: BidRow) -> str:
        return row.text("obstacle") if row.number("usable") is None else f"{_shown(row.number('usable'))} TB"

    def priced(name: str) -> Callable[[BidRow], str]:
        return lambda row: "" if row.number(name) is None else f"{row.number(name):,.2f} {row.text('terms')}"

    lines: dict[str, Callable[[BidRow], str]] = {
        "Stated as": lambda row: row.text("stated_as"),
        "Usable before reduction": usable,
        "Price per usable TB": priced("unit_price"),
        "Price of all that is offered": priced("tier_price"),
        "Rank by price per TB": lambda row: row.text("ranking"),
    }
    rows = [[label, *(show(each.tiers[tier]) or DASH for each in comparison.judged)] for label, show in lines.items()]
    return Table(["", *(each.bid.supplier for each in comparison.judged)], rows)


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    return {
        "version": JSON_VERSION,
        "fingerprint": comparison.fingerprint,
        "tender": comparison.tender.fingerprint,
        "requirements": {line.id: _requirement(comparison.required[line.id], line) for line in comparison.lines},
        "not_compared": {gap.id: gap.reason for gap in comparison.gaps},
        "bids": [_bid(comparison, each) for each in comparison.judged],
        "award": award_json(comparison),
    }


def _picked(row: BidRow, *names: str) -> dict[str, Any]:
    return {name: None if row[name] == "" else row[name] for name in names}


def _count(row: BidRow, name: str) -> int | None:
    value = row.number(name)
    return None if value is None else int(value)


def _requirement(row: BidRow, line: Question) -> dict[str, Any]:
    return {
        **_picked(row, "title", "direction", "threshold", "unit", "level", "weight", "best"),
        "clients": _count(row, "clients"),
        "part_of": line.requirement.id if line.requirement and not line.is_numbered else None,
    }


def _bid(comparison: Comparison, judged: JudgedBid) -> dict[str, Any]:
    summary, served = judged.summary, served_by(comparison.evaluation, judged)
    return {
        **_picked(summary, "supplier", "product", "fingerprint", "result"),
        "file": judged.bid.file,
        "sheet": summary.text("standing"),
        **{name: _count(summary, name) for name in ("passed", "failed", "not_answered", "flagged")},
        "answers": {
            id: {
                **_picked(row, "result", "reason", "flags", "quoted", "measured", "margin", "earned"),
                **_picked(judged.offers[id], "source", "date", "window"),
                "notes": (answer.notes or None) if (answer := judged.bid.answers.get(id)) else None,
                "clients": _count(judged.offers[id], "clients"),
            }
            for id, row in judged.results.items()
        },
        "tiers": {
            tier: {
                **_picked(row, "stated", *TIER_TERMS, "usable", "unit_price", "tier_price", "terms", "ranking"),
                **{name: judged.term(tier, name) for name in FURTHER_PRICES},
                "rank": _count(row, "rank"),
            }
            for tier, row in judged.tiers.items()
        },
        "statements": {each.id: judged.statement(each.id) for each in comparison.open_questions},
        "remarks": [each._asdict() | {"id": each.id or None} for each in judged.bid.remarks],
        "award": bid_award_json(comparison, judged),
        "served": served._asdict() | {"recoveries": {name: each._asdict() for name, each in served.recoveries.items()}},
        "warnings": [str(warning) for warning in judged.bid.warnings],
    }
