"""One bid's rows in the tables of a comparison."""

from dataclasses import dataclass, field

from ...formats.xlsx.engine import Value
from .bid_tables import BidRow
from .capacity import UNCLEAR
from .questions import CAPACITY_IDS
from .read import Bid


@dataclass
class JudgedBid:
    bid: Bid
    summary: BidRow = field(init=False)
    offers: dict[str, BidRow] = field(default_factory=dict)  # by question
    results: dict[str, BidRow] = field(default_factory=dict)
    tiers: dict[str, BidRow] = field(default_factory=dict)  # by tier

    def term(self, tier: str, name: str) -> Value:
        """One of a tier's terms. What cannot be read stays as text, so that no formula takes it for a blank."""
        answer = self.bid.answers.get(f"{CAPACITY_IDS[tier]}.{name}")
        if answer and answer.unread:
            return f"{UNCLEAR}: {answer.unread}"
        return answer.value if answer else None

    def statement(self, id: str) -> str | None:
        """The answer to an open question, with any source that it names."""
        answer = self.bid.answers.get(id)
        if not (answer and answer.value):
            return None
        return f"{answer.value} (source: {source})" if (source := answer.evidence.get("source")) else str(answer.value)

    def offered(self, id: str) -> float | None:
        """The figure that counts, quoted or measured."""
        row = self.results.get(id)
        if row is None:
            return None
        return row.number("quoted") if row["measured"] == "" else row.number("measured")
