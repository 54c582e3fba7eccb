"""Bids against the requirements. This puts the answers in tables, whose formulas give the verdicts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...calculation.evaluation import Evaluation
from ...errors import Problem, WorkbookError
from ...formats.xlsx.engine import Value
from ..requirements import Editions, Topic, requirement_id
from .answers import Answer
from .bid_tables import BidRow, BidTable
from .capacity import CAPACITY, UNCLEAR
from .plain_text import plain
from .questions import MEASURED, TIER_OF, TIER_TERMS, Question, questions, term_id
from .read import Bid, read_bid
from .verdicts import BIDS, CAPACITY_ROW, DRAIN, FIGURE, MIXED, OFFERS, PART, REQUIRED, RESULTS, SAVE

_WRITE_BURST = requirement_id(Topic.WRITE_BURST)


@dataclass
class JudgedBid:
    """One bid's rows in the tables."""

    bid: Bid
    summary: BidRow = field(init=False)
    offers: dict[str, BidRow] = field(default_factory=dict)  # by question
    results: dict[str, BidRow] = field(default_factory=dict)
    tiers: dict[str, BidRow] = field(default_factory=dict)  # by tier


class Comparison:
    def __init__(self, evaluation: Evaluation, paths: Sequence[Path]) -> None:
        self.inventory = evaluation.inventory
        self.fingerprint = self.inventory.fingerprint
        editions = Editions(evaluation)
        requirements, self.gaps = editions.today.requirements, editions.gaps
        if not requirements:
            message = "the inventory gives no requirement to compare bids with"
            raise WorkbookError(Problem(self.inventory.file, message, "See what it lacks with `workbook show`"))
        asked = questions(requirements)
        bids = _read_all(paths, asked, editions, self.fingerprint)
        self.lines = [question for question in asked if question.required]
        self._bids = BidTable("Bids", "Who answered, on which sheet, and with what result.", BIDS, across=True)
        self._results = BidTable("Results", "Each offer against its requirement.", RESULTS)
        self._capacity = BidTable("Capacity", "Each tier, by its supplier's own protection.", CAPACITY, across=True)
        self._offers = BidTable("Offers", "What each supplier answered, in the requirement's unit.", OFFERS)
        self._required = BidTable("Requirements", "The inventory's thresholds, by which every bid is judged.", REQUIRED)
        self.tables = (self._capacity, self._offers, self._required, self._results, self._bids)
        self.required: dict[str, BidRow] = {}
        for line in self.lines:
            self._require(line)
        self.judged = [self._judge(bid) for bid in bids]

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
        assert line.requirement
        clients = line.requirement.load.clients
        # 1 stands for a single client, which "1 or more" is not.
        count = 0 if clients.silent and clients.stated == 1 else clients.stated
        values: dict[str, Value] = {
            "id": line.id,
            "title": plain(line.field.label),
            "unit": line.unit,
            "clients": float(count) or None,
            "under_load": "yes" if line.under_load else "no",
            "size": line.limit.size if line.limit else None,
        }
        variant, links = _variant(line), {}
        if line.limit:
            values["direction"] = line.limit.direction.value
            if variant == PART:
                links["alone"] = self.required[line.limit.id]
            else:
                values["threshold"] = line.limit.threshold
        self.required[line.id] = self._required.add(values, variant, **links)

    def _judge(self, bid: Bid) -> JudgedBid:
        judged = JudgedBid(bid)
        for line in self.lines:
            names: dict[str, Value] = {"supplier": bid.supplier, "id": line.id, "unit": line.unit}
            variant = _variant(line)
            offer = judged.offers[line.id] = self._offers.add(names | _offer(bid, line), variant)
            judged.results[line.id] = self._results.add(
                names | {"numbered": float(line.is_numbered)},
                variant,
                offer=offer,
                required=self.required[line.id],
            )
            self._link(judged, line)
        about = {"supplier": bid.supplier, "product": bid.product, "file": plain(Path(bid.file).name)}
        gaps = {"gaps": float(len(self.gaps)), "essential": float(sum(gap.essential for gap in self.gaps))}
        judged.summary = self._bids.add(
            {**about, **gaps, "fingerprint": bid.fingerprint, "ours": self.fingerprint, "moved": float(len(bid.moved))},
            offers=list(judged.offers.values()),
            results=list(judged.results.values()),
        )
        return judged

    def _link(self, judged: JudgedBid, line: Question) -> None:
        """Tie a capacity to its tier's terms, a save to the write rate, and a part of a requirement to the whole."""
        requirement, result = line.requirement, judged.results[line.id]
        assert requirement
        if tier := TIER_OF.get(requirement.topic):
            terms = {name: _term(judged.bid.answers.get(term_id(requirement, name))) for name in TIER_TERMS}
            row = self._capacity.add(
                {"supplier": judged.bid.supplier, "tier": tier, **terms}, offer=judged.offers[line.id]
            )
            result.links["tier"] = judged.tiers[tier] = row
        elif result.variant in (SAVE, DRAIN):
            result.links["writes"] = judged.results.get(_WRITE_BURST)
        elif requirement.pause:
            judged.results[requirement.id].links["pause"] = result
        elif line.limit and result.variant == PART:
            result.links |= {"whole": judged.offers[requirement.id], "alone": judged.results[line.limit.id]}
            parts = [row for row in judged.results.values() if row.variant == PART]
            judged.results[requirement.id].links["parts"] = parts


def _variant(line: Question) -> str:
    if not line.limit:
        return MIXED
    if line.requirement and line.requirement.parts:
        return PART
    if line.limit.size:
        return DRAIN if line.limit.pause else SAVE
    return CAPACITY_ROW if line.limit.topic in TIER_OF else FIGURE


def _read_all(paths: Sequence[Path], asked: list[Question], editions: Editions, fingerprint: str) -> list[Bid]:
    bids, problems = [], []
    for path in dict.fromkeys(paths):
        try:
            bids.append(read_bid(path, asked, editions, fingerprint))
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
    evidence = _evidence(bid, line) | {"moved": plain(str(bid.moved.get(line.id, "")))}
    status = evidence.pop("status", None)
    if not answer:
        return {**evidence, "unread": "the row is missing from their sheet"}
    column = "together" if not line.limit else "claimed" if status == MEASURED else "quoted"
    return {
        **evidence,
        column: answer.value,
        "unread": answer.unread,
        "notes": answer.notes,
        "altered": answer.altered,
        "place": plain(answer.place),
    }


def _evidence(bid: Bid, line: Question) -> dict[str, float | str]:
    """A row's own evidence. A part of a requirement also has the whole's, and the whole has its first part's."""
    own, other = (bid.answers.get(id) for id in (line.id, line.shares_evidence_with))
    return (other.evidence if other else {}) | (own.evidence if own else {})


def _term(answer: Answer | None) -> Value:
    """What cannot be read stays in its cell as text, so that no formula takes it for a blank."""
    if answer and answer.unread:
        return f"{UNCLEAR}: {answer.unread}"
    return answer.value if answer else None
