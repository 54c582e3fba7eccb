"""The recommendation, as a document for those who sign."""

from collections.abc import Iterator

from ...formats.kinds import DASH, Kind
from ...formats.numbers import amount, counted, listed, money, some
from ...formats.report.blocks import Block, Bullets, Details, Heading, Paragraph, Table
from ...formats.report.render import as_markdown
from ...model.declare import FAIL, PASS
from ..documents import CONTENTS, NEW_PAGE, document_bytes
from ..documents.chart import Chart
from ..requirements import Topic, requirement_id
from . import award_report as report
from .award import Award, RankedBid
from .comparison import Comparison
from .costing_rules import score_words
from .points import points_to_take_up, required_words, statements_table, verdict_table
from .questions import Question
from .served import served_blocks, served_by

_SIGNERS = ("Recommended by", "Approved by")
_LINE = "." * 30  # to write on

Part = Block | Chart | str  # a string is Markdown


def award_bytes(comparison: Comparison, suffix: str) -> bytes:
    title = f"Recommendation for award: {comparison.inventory.title}"
    parts = [Heading(title, 1), *_parts(comparison)]
    text = "\n".join(f"{part}\n" if isinstance(part, Chart | str) else as_markdown([part]) for part in parts)
    footer = "Confidential: it holds the suppliers' prices. "
    return document_bytes(text, suffix, title=title, footer=footer, fingerprint=comparison.fingerprint)


def _parts(comparison: Comparison) -> Iterator[Part]:
    award = comparison.award
    bids = [each.judged for each in award.ranked] if award else comparison.judged
    yield Details([("Tender", comparison.tender.fingerprint), ("Inventory", comparison.fingerprint)])
    yield Heading("Recommendation")
    yield report.recommendation(comparison)
    if award:
        yield from _reasons(comparison, award)
    yield Paragraph(_caveats(comparison))
    if award and award.winner:
        yield from (f"<br>{each} {_LINE} Signature {_LINE} Date {_LINE}" for each in _SIGNERS)
        yield NEW_PAGE
    yield CONTENTS
    if award:
        yield from _costs(award)
        yield from _score(award)
    yield from served_blocks(comparison.evaluation, bids, comparison.terms.years)
    yield Heading("Points to take up")
    names = {line.id: _named(line) for line in comparison.lines}
    for each in bids:
        yield Heading(each.bid.supplier + (f": {each.bid.product}" if each.bid.product else ""), 3)
        points = points_to_take_up(comparison, each, names)
        points += [f"Their file {DASH} {warning.message}." for warning in each.bid.warnings]
        yield Bullets([(0, point) for point in points]) if points else Paragraph("None.")
    yield Heading("Verdicts")
    table = verdict_table(comparison, bids)
    # A page is narrower than a terminal, so the requirement has one column.
    yield Table(["Requirement", *table.header[3:]], [[names[id], *verdicts] for id, _, _, *verdicts in table.rows])
    if statements := statements_table(comparison):
        yield Heading("Answers in words")
        yield statements


def _caveats(comparison: Comparison) -> str:
    words = "Every figure is a supplier's own claim. The acceptance tests check the system that is delivered."
    if gaps := [f"{gap.id} {gap.title}" for gap in comparison.gaps]:
        words += f" Not judged, since the tender sets no threshold: {some(gaps, 4, '; ')}."
    return words


def _named(line: Question) -> str:
    """A requirement in full, for a reader who does not know the ids."""
    if line.own:
        return f"{line.id}, a {line.own.level}: {line.own.text.rstrip('.')} ({line.required})"
    return f"{line.id} {line.title} ({required_words(line)})"


def _short_name(line: Question) -> str:
    return f"“{line.own.text.rstrip('.')}”" if line.own else f"{line.id} {line.title}"


def _reasons(comparison: Comparison, award: Award) -> Iterator[Part]:
    if holds := list(report.conditions(award)):
        yield Bullets([(0, each) for each in holds])
    yield from report.budget_blocks(award)
    if award.winner:
        yield Paragraph(_purchase(award, award.winner))
    yield report.ranking_table(award)
    yield Heading("Reasons", 3)
    if award.shoulds:
        yield Paragraph("A bid has to meet every must. A should only adds to its score.")
    yield Bullets([(0, _reason(comparison, award, each)) for each in award.ranked])


def _purchase(award: Award, winner: RankedBid) -> str:
    """What the recommended bid delivers, and what is paid first."""
    judged = winner.judged
    parts = [f"{amount(row.number('usable'), Kind.SIZE)} on the {tier} tier" for tier, row in judged.tiers.items()]
    for topic, way in ((Topic.READ_BURST, "reads"), (Topic.WRITE_BURST, "writes")):
        if rate := judged.offered(requirement_id(topic)):
            parts.append(f"{way} of {amount(rate, Kind.RATE)}")
    product = f"“{judged.bid.product}”, with " if judged.bid.product else ""
    first_year = f"{money(winner.paid_by_year()[0])} {award.currency}"
    words = f"{winner.supplier} offers {product}{listed(parts)}. The first year takes {first_year}."
    if winner.row.number("expansion"):
        words += " The total includes the expansions of later years."
    return words


def _reason(comparison: Comparison, award: Award, bid: RankedBid) -> str:
    results, winner = bid.judged.results, award.winner
    judged = [line for line in comparison.lines if line.is_numbered and not line.is_buyers]
    lines = [line for line in judged if results[line.id].text("result") != PASS]
    if not bid.is_eligible:
        worst = bid.row.text("result")
        musts = [line for line in lines if not line.is_should and results[line.id].text("result") == worst]
        named = some([f"{_short_name(line)} ({results[line.id].text('reason')})" for line in musts], 3, separator="; ")
        return f"{bid.supplier} {'fails' if worst == FAIL else 'does not answer'} {named}. No price makes up for that."
    shoulds = " and every should" if award.shoulds else ""
    if lines:
        shoulds = f", but misses {counted(len(lines), 'should')} ({some(list(map(_short_name, lines)), 2, '; ')})"
    flags = [f"{id} is flagged. {row.text('flags')}" for id, row in results.items() if row.text("flags")]
    flags += [f"The whole bid is flagged. {said}" for said in [bid.judged.summary.text("remarks")] if said]
    words = f"{bid.supplier} meets every must{shoulds}. {_cost_words(award, bid, winner)}"
    words += "" if flags else _stall_words(comparison, award, bid)  # a flag may take the rate back
    return f"{words} {some(flags, 2, ' ')}".strip()


def _cost_words(award: Award, bid: RankedBid, winner: RankedBid | None) -> str:
    total = bid.row.number("total")
    if total is None:
        return f"It has no total ({bid.row.text('obstacle')})."
    if not winner:
        return f"It costs {money(total)} {award.currency}."
    if bid is winner:
        lowest = bid.row.number("cost_score") == 1
        return "It costs the least of the bids that can win." if lowest else "Its shoulds outweigh its higher cost."
    gaps = {name: (bid.row.number(name) or 0) - (winner.row.number(name) or 0) for name in report.costs_in_use(award)}
    more = total - (winner.row.number("total") or 0)
    if not more:
        return f"It costs the same as {winner.supplier}."
    largest = max(gaps, key=lambda name: gaps[name] * more)
    return (
        f"It costs {money(abs(more))} {award.currency} {'more' if more > 0 else 'less'} than {winner.supplier}, "
        f"chiefly in {report.costs_in_use(award)[largest].lower()}."
    )


def _stall_words(comparison: Comparison, award: Award, bid: RankedBid) -> str:
    """A sentence on the GPU time that a rival saves, if that is worth more than its higher cost."""
    winner, total = award.winner, bid.row.number("cash")
    if not winner or bid is winner or total is None:
        return ""
    own, winners = (served_by(comparison.evaluation, each.judged).stall_cost for each in (bid, winner))
    if own is None or winners is None or award.terms.years is None:
        return ""
    saved = (winners - own) * 365 * award.terms.years
    if saved <= max(0, total - (winner.row.number("cash") or 0)):
        return ""
    return f" But its write rate would save {money(saved)} {award.currency} of GPU time, which the score leaves out."


def _costs(award: Award) -> Iterator[Part]:
    yield Heading("Total cost")
    yield Paragraph(report.terms_words(award))
    yield report.costs_table(award)
    priced = [each for each in award.ranked if each.row.number("total")]
    if not priced:
        return
    series = {
        label: [round(each.row.number(name) or 0) for each in priced]
        for name, label in report.costs_in_use(award).items()
    }
    names = [each.supplier + ("" if each.is_eligible else " (not compliant)") for each in priced]
    yield Chart("Total cost, in the order of rank", award.currency, names, series)
    yield Paragraph("What is paid in each year, before any discount:")
    years = enumerate(zip(*(each.paid_by_year() for each in priced), strict=True), 1)
    rows = [[str(year), *map(money, paid)] for year, paid in years]
    yield Table(["Year", *(each.supplier for each in priced)], rows, numeric=range(1, len(priced) + 1))


def _score(award: Award) -> Iterator[Part]:
    yield Heading("The score, and how firm it is")
    share = award.terms_row.number("cost_share") or 0
    yield Paragraph(score_words(share))
    yield from report.weight_blocks(award)
