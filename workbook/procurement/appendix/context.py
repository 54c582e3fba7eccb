"""What templates may print: text and tables alone, so that nothing leads from them back to prices or owners."""

from datetime import date
from typing import NamedTuple

from ...calculation.evaluation import Evaluation
from ...formats.report.blocks import Table
from ...inventory.records import Inventory
from ..requirements import requirements_and_gaps
from . import decision, ledgers, provenance, recovery, requirement_lists, workload
from .equations import Equations
from .tables import shown

# Those that tell the size of a model, and the one with which a generation's size would.
_OF_THE_MODEL = ("parameters", "trainable_parameters", "bytes_per_parameter", "weights_size")


class Issue(NamedTuple):
    """How the buyer files this issue of the appendix."""

    reference: str | None = None
    number: str | None = None
    day: date | None = None


def template_context(
    evaluation: Evaluation, internal: bool, issue: Issue | None = None, anonymous: bool = False
) -> dict[str, object]:
    inventory, equations = evaluation.inventory, Equations(evaluation)
    fingerprint = inventory.fingerprint
    requirements, gaps = requirements_and_gaps(evaluation)
    as_of = inventory.singles["plan"].get("as_of")
    figures = [each for each in evaluation.model.listed("site") if internal or not each.kind.money]
    withheld = _OF_THE_MODEL if anonymous else ()
    return {
        "title": inventory.title + " (what-if)" * inventory.is_what_if,
        "fingerprint": fingerprint,
        "as_of": str(as_of.value) if as_of else "",
        "issue": _issue_table(inventory, fingerprint, issue or Issue()),
        "figures": {each.name: shown(evaluation.site(each.name), inventory.currency) for each in figures},
        "summary": requirement_lists.summary(requirements),
        "own": requirement_lists.own_table(evaluation),
        "uncounted": requirement_lists.uncounted(requirements),
        "gaps": requirement_lists.gap_table(gaps),
        "tested": requirement_lists.by_test_step(requirements),
        "boundaries": workload.boundaries(evaluation),
        "workload": workload.jobs(evaluation, equations, withheld),
        "schedule": workload.schedule(evaluation),
        "envelopes": ledgers.envelopes(evaluation, equations),
        "capacity": ledgers.capacity(evaluation, equations),
        "recovery": recovery.timelines(evaluation, equations),
        # After the ledgers, since a requirement points to the equation that they give.
        "topics": requirement_lists.topics(evaluation, requirements, gaps, equations),
        "questions": requirement_lists.question_table(),
        "assumptions": provenance.assumptions(evaluation, requirements, withheld),
        "internal": provenance.internal(evaluation) if internal else None,
        "decision": decision.decision(evaluation) if internal else None,
    }


def _issue_table(inventory: Inventory, fingerprint: str, issue: Issue) -> Table:
    """The date is never today's, so that the same input gives the same file."""
    as_of = inventory.singles["plan"].get("as_of")
    collected = (stated.provenance.collected for _, stated in inventory.values())
    day = issue.day or (as_of.value if as_of else max(filter(None, collected), default="Not dated"))
    row = [issue.reference or f"RFP-{fingerprint}", issue.number or "1", str(day)]
    return Table(["Reference", "Issue", "Date", "Fingerprint"], [[*row, fingerprint]])
