"""What templates may print: text and tables alone, so that nothing leads from them back to prices or owners."""

from datetime import date
from typing import NamedTuple

from ...calculation.evaluation import Evaluation
from ...formats.report.blocks import Table
from ...inventory.records import Inventory
from ...model.fields import ADJUSTABLE
from ...model.ledgers.adjustments import calculated_name
from ..bids.award_terms import AwardTerms, read_award_terms
from ..requirements import requirements_and_gaps
from ..tender import for_suppliers, sets_the_tender, tender_fingerprint
from . import board, costing, decision, ledgers, provenance, recovery, requirement_lists, workload
from .equations import Equations
from .tables import shown

# The figures that would give away the rate on offer, or what stands behind an adjustment.
_INTERNAL_FIGURES = ("backlog_drain_time", *map(calculated_name, ADJUSTABLE))


class Issue(NamedTuple):
    """How the buyer files this issue of the appendix."""

    reference: str | None = None
    number: str | None = None
    day: date | None = None


def template_context(
    plan: Evaluation,
    internal: bool,
    issue: Issue | None = None,
    *,
    named: bool = False,
    terms: AwardTerms | None = None,
) -> dict[str, object]:
    evaluation, fingerprint = for_suppliers(plan, named or internal), tender_fingerprint(plan.inventory)
    inventory, equations, studies = evaluation.inventory, Equations(evaluation), decision.Studies(evaluation)
    requirements, gaps = requirements_and_gaps(evaluation)
    as_of = inventory.singles["plan"].get("as_of")
    figures = evaluation.model.listed("site")
    if not internal:
        figures = [each for each in figures if not each.kind.money and each.name not in _INTERNAL_FIGURES]
    return {
        "title": f"{inventory.title} (what-if)" if inventory.is_what_if else inventory.title,
        "fingerprint": fingerprint,
        "as_of": str(as_of.value) if as_of else "",
        "issue": _issue_table(inventory, fingerprint, issue or Issue()),
        "figures": {each.name: shown(evaluation.site(each.name), inventory.currency) for each in figures},
        "summary": requirement_lists.summary(evaluation, requirements),
        "own": requirement_lists.own_table(evaluation),
        "uncounted": requirement_lists.uncounted(requirements),
        "gaps": requirement_lists.gap_table(gaps),
        "tested": requirement_lists.by_test_step(requirements),
        "boundaries": workload.boundaries(evaluation),
        "workload": workload.jobs(evaluation, equations, internal),
        "schedule": workload.schedule(evaluation, internal),
        "envelopes": ledgers.envelopes(evaluation, equations, internal),
        "capacity": ledgers.capacity(evaluation, equations, internal),
        "recovery": recovery.timelines(evaluation, equations, internal),
        "topics": requirement_lists.topics(evaluation, requirements, gaps, equations, internal),  # after the ledgers
        "environment": workload.environment(evaluation),
        "costing": costing.costing(evaluation, requirements, terms or read_award_terms(plan)),
        "questions": requirement_lists.question_table(),
        "assumptions": provenance.assumptions(evaluation, requirements, internal),
        "internal": provenance.internal(evaluation) if internal else None,
        "decision": decision.decision(studies) if internal else None,
        "board": board.board(studies, requirements, gaps) if internal else None,
    }


def _issue_table(inventory: Inventory, fingerprint: str, issue: Issue) -> Table:
    """The block under the title. Its date is never today's, so the same input gives the same file."""
    as_of = inventory.singles["plan"].get("as_of")
    collected = (stated.provenance.collected for address, stated in inventory.values() if sets_the_tender(address))
    day = issue.day or (as_of.value if as_of else max(filter(None, collected), default="Not dated"))
    row = [issue.reference or f"RFP-{fingerprint}", issue.number or "1", str(day)]
    return Table(["Reference", "Issue", "Date", "Fingerprint"], [[*row, fingerprint]])
