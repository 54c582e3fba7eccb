"""How bids will be costed and ranked, for the templates. `compare` works from the same terms."""

from collections.abc import Sequence

from ...calculation.evaluation import Evaluation
from ...formats.numbers import number
from ...formats.report.blocks import Table
from ..bids.award_terms import AwardTerms
from ..bids.costing_rules import score_words, total_words
from ..requirements import TIER_OF, Requirement
from ..requirements.capacity import needed_by_year


def costing(evaluation: Evaluation, requirements: Sequence[Requirement], terms: AwardTerms) -> dict[str, object] | None:
    """The section on costs and ranks. None if no capacity is required, since prices are asked for tiers."""
    tiers = [TIER_OF[each.topic] for each in requirements if each.topic in TIER_OF]
    if not tiers:
        return None
    has_shoulds = any(each.level == "should" and each.weight for each in evaluation.inventory.requirements)
    needed = needed_by_year(evaluation, tiers, terms.years or 0)
    rows = [[str(year), *map(number, sizes)] for year, sizes in enumerate(zip(*needed.values(), strict=True), 1)]
    header = ["Year", *(f"{tier.title()} tier, usable TB" for tier in tiers)]
    grows = any(len(set(sizes)) > 1 for sizes in needed.values())
    return {
        "total": total_words(terms, evaluation.inventory.currency),
        "score": score_words(terms.cost_weight if has_shoulds else 1),
        "counts_power": bool(terms.power_price),
        "by_year": Table(header, rows, range(len(header))) if grows else None,
    }
