"""Bids against the requirements. This puts the answers in tables, whose formulas give the verdicts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...calculation.evaluation import Evaluation
from ...errors import Problem, WorkbookError
from ...formats.xlsx.engine import Value
from ..requirements import TIER_OF, Topic, requirement_id
from ..tender import Tender
from .award import Award
from .award_terms import AwardTerms, read_award_terms
from .bid_tables import BidRow, BidTable
from .capacity import CAPACITY
from .issued_sheets import IssuedSheets
from .judged_bid import JudgedBid
from .plain_text import plain
from .questions import MEASURED, TIER_TERMS, Question
from .read import Bid, read_bid
from .remarks import Remark
from .verdicts import (
    BIDS,
    BUYERS,
    CAPACITY_ROW,
    FIGURE,
    MIXED,
    OFFERS,
    OWN_NUMBER,
    OWN_RATE,
    OWN_YES,
    PART,
    REQUIRED,
    RESULTS,
    SAVE,
)

_WRITE_BURST = requirement_id(Topic.WRITE_BURST)


class Comparison:
    def __init__(self, evaluation: Evaluation, paths: Sequence[Path], terms: AwardTerms | None = None) -> None:
        self.evaluation, self.inventory = evaluation, evaluation.inventory
        self.tender = Tender(evaluation)
        sheets = IssuedSheets(self.tender)
        self.fingerprint, self.gaps, asked = self.inventory.fingerprint, self.tender.gaps, sheets.named.asked
        if not any(question.required for question in asked):
            message = "the inventory gives no requirement to compare bids with"
            raise WorkbookError(Problem(self.inventory.file, message, "See what it lacks with `workbook show`"))
        bids = _read_all(paths, sheets)
        self.open_questions = [question for question in asked if question.is_open]
        self.lines = [question for question in asked if question.required]
        self._bids = BidTable("Bids", "Who answered, on which sheet, and with what result.", BIDS, across=True)
        self._results = BidTable("Results", "Each offer against its requirement.", RESULTS)
        self._capacity = BidTable("Capacity", "Each tier, by its supplier's own protection.", CAPACITY, across=True)
        self._offers = BidTable("Offers", "What each supplier answered, in the requirement's unit.", OFFERS)
        self._required = BidTable("Requirements", "The inventory's thresholds, by which every bid is judged.", REQUIRED)
        self.required: dict[str, BidRow] = {}
        for line in self.lines:
            self._require(line)
        self._judged_in = {each.id: _row_for(each) for each in asked}
        self.judged = [self._judge(bid) for bid in bids]
        self.terms = terms = terms or read_award_terms(evaluation)
        self.award = Award(evaluation, terms, self.judged, self._required.rows) if terms.years and self.tiers else None
        of_award = self.award.tables if self.award else ()
        self.tables = (*of_award, self._capacity, self._offers, self._required, self._results, self._bids)

    def remarks(self, bid: Bid, id: str = "") -> list[Remark]:
        """The remarks on one requirement and its terms. Without an id, those that are on no requirement."""
        found = [each for each in bid.remarks if self._judged_in.get(each.id, "") == id]
        return [each if each.id in ("", id) else each._replace(what=f"{each.what}, at {each.id}") for each in found]

    @property
    def tiers(self) -> list[str]:
        return list(self.judged[0].tiers)

    @property
    def failed(self) -> bool:
        return any(each.summary.number("failed") for each in self.judged)

    @property
    def in_doubt(self) -> bool:
        """Whether a bid has a warning, a flag or a requirement that is not answered, or cannot be judged in full."""
        return any(gap.essential for gap in self.gaps) or any(
            each.bid.warnings or each.summary.number("flagged") or each.summary.number("not_answered")
            for each in self.judged
        )

    def _require(self, line: Question) -> None:
        if own := line.own:
            stated = own.stated() | {"title": plain(line.title), "weight": own.weight if line.is_should else None}
            values = {name: value for name, value in stated.items() if name in self._required.columns}
            self.required[line.id] = self._required.add(values | {"under_load": "no"}, _variant(line))
            self.required[line.id].every_digit = True
            return
        assert line.requirement
        clients = line.requirement.load.clients
        # 1 stands for a single client, which "1 or more" is not.
        count = 0 if clients.silent and clients.stated == 1 else clients.stated
        values = {
            "level": (line.limit or line.requirement).level,
            "id": line.id,
            "title": plain(line.field.label),
            "unit": line.unit,
            "clients": float(count) or None,
            "under_load": "yes" if line.under_load else "no",
            "size": line.limit.size if line.limit else None,
        }
        if line.limit:
            values |= {"direction": line.limit.direction.value, "threshold": line.limit.threshold}
        self.required[line.id] = self._required.add(values, _variant(line))

    def _judge(self, bid: Bid) -> JudgedBid:
        judged, remarked = JudgedBid(bid), {self._judged_in.get(each.id) for each in bid.remarks}
        for line in self.lines:
            names: dict[str, Value] = {"supplier": bid.supplier, "id": line.id, "unit": line.unit}
            variant, is_must = _variant(line), line.is_numbered and self.required[line.id]["level"] == "must"
            said = _flagging(self.remarks(bid, line.id)) if line.id in remarked else ""
            offer = judged.offers[line.id] = self._offers.add(names | _offer(bid, line) | {"remarks": said}, variant)
            judged.results[line.id] = self._results.add(
                names | {"numbered": float(line.is_numbered), "binding": float(is_must)},
                variant,
                offer=offer,
                required=self.required[line.id],
            )
            if line.own:
                offer.every_digit = judged.results[line.id].every_digit = True
                judged.results[line.id].links["rate"] = judged.results.get(line.answered_by)
            else:
                self._link(judged, line)
        about = {"supplier": bid.supplier, "product": bid.product, "file": plain(Path(bid.file).name)}
        about["remarks"] = _flagging(self.remarks(bid))
        gaps = {"gaps": float(len(self.gaps)), "essential": float(sum(gap.essential for gap in self.gaps))}
        judged.summary = self._bids.add(
            {
                **about,
                **gaps,
                "fingerprint": bid.fingerprint,
                "ours": bid.fingerprint if self.tender.is_known_by(bid.fingerprint) else self.tender.fingerprint,
                "earlier": float(bid.is_of_an_earlier_model),
            },
            offers=list(judged.offers.values()),
            results=list(judged.results.values()),
        )
        return judged

    def _link(self, judged: JudgedBid, line: Question) -> None:
        """Tie a capacity to its tier's terms, a save to the write rate, and a part of a requirement to the whole."""
        requirement, result = line.requirement, judged.results[line.id]
        assert requirement
        if tier := TIER_OF.get(requirement.topic):
            stated = {name: judged.term(tier, name) for name in TIER_TERMS}
            row = self._capacity.add(
                {"supplier": judged.bid.supplier, "tier": tier, **stated}, offer=judged.offers[line.id]
            )
            result.links["tier"] = judged.tiers[tier] = row
        elif result.variant == SAVE:
            result.links["writes"] = judged.results.get(_WRITE_BURST)
        elif line.limit and result.variant == PART:
            result.links |= {"whole": judged.offers[requirement.id], "alone": judged.results[line.limit.id]}
            parts = [row for row in judged.results.values() if row.links.get("whole") is result.links["whole"]]
            judged.results[requirement.id].links["parts"] = parts


def _row_for(question: Question) -> str:
    """The id of the verdict that a remark on this question flags. A tier's terms go with its capacity."""
    if question.required:
        return question.id
    return question.requirement.id if question.requirement else ""


def _flagging(remarks: Sequence[Remark]) -> str:
    return plain(" ".join(str(each) for each in remarks if each.flags))


def _variant(line: Question) -> str:
    if line.answered_by:
        return OWN_RATE
    if line.is_buyers:
        return BUYERS
    if line.own:
        return OWN_YES if line.own.threshold is None else OWN_NUMBER
    if not line.limit:
        return MIXED
    if line.requirement and line.requirement.parts:
        return PART
    if line.limit.size:
        return SAVE
    return CAPACITY_ROW if line.limit.topic in TIER_OF else FIGURE


def _read_all(paths: Sequence[Path], sheets: IssuedSheets) -> list[Bid]:
    bids, problems = [], []
    for path in dict.fromkeys(paths):
        try:
            bids.append(read_bid(path, sheets))
        except WorkbookError as error:
            problems += error.problems
    if problems:
        raise WorkbookError(problems)
    named = Counter(bid.supplier for bid in bids)
    files = Counter(Path(bid.file).name for bid in bids)

    def told_apart(bid: Bid) -> Bid:
        name = Path(bid.file).name
        return replace(bid, supplier=plain(f"{bid.supplier} ({name if files[name] == 1 else bid.file})"))

    return [bid if named[bid.supplier] == 1 else told_apart(bid) for bid in bids]


def _offer(bid: Bid, line: Question) -> dict[str, Value]:
    answer = bid.answers.get(line.id)
    evidence = _evidence(bid, line)
    if not answer:
        is_asked = not (line.is_buyers or line.answered_by)
        return {**evidence, "unread": "the row is missing from their sheet" if is_asked else ""}
    column = "claimed" if evidence.get("status") == MEASURED else "quoted"
    if line.field.choices:
        column = "together"
    return {
        **evidence,
        column: answer.value,
        "unread": answer.unread,
        "altered": answer.altered,
        "place": plain(answer.place),
    }


def _evidence(bid: Bid, line: Question) -> dict[str, float | str]:
    """A row's own evidence. A part of a requirement also has the whole's, and the whole has its first part's."""
    own, other = (bid.answers.get(id) for id in (line.id, line.shares_evidence_with))
    return (other.evidence if other else {}) | (own.evidence if own else {})
