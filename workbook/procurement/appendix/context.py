"""What templates may print: text and tables alone, so that nothing leads from them back to prices or owners."""

from ...calculation.evaluation import Evaluation
from ..requirements import requirements_and_gaps
from . import ledgers, provenance, recovery, requirement_lists, workload
from .tables import shown


def template_context(evaluation: Evaluation, internal: bool) -> dict[str, object]:
    inventory = evaluation.inventory
    requirements, gaps = requirements_and_gaps(evaluation)
    as_of = inventory.singles["plan"].get("as_of")
    figures = [each for each in evaluation.model.listed("site") if internal or not each.kind.money]
    return {
        "title": inventory.title + " (what-if)" * inventory.is_what_if,
        "fingerprint": inventory.fingerprint,
        "as_of": str(as_of.value) if as_of else "",
        "figures": {each.name: shown(evaluation.site(each.name), inventory.currency) for each in figures},
        "summary": requirement_lists.summary(requirements),
        "topics": requirement_lists.topics(requirements, gaps),
        "uncounted": requirement_lists.uncounted(requirements),
        "gaps": requirement_lists.gap_table(gaps),
        "tested": requirement_lists.by_test_step(requirements),
        "boundaries": workload.boundaries(evaluation),
        "workload": workload.jobs(evaluation),
        "schedule": workload.schedule(evaluation),
        "envelopes": ledgers.envelopes(evaluation),
        "capacity": ledgers.capacity(evaluation),
        "recovery": recovery.timelines(evaluation),
        "assumptions": provenance.assumptions(evaluation, requirements),
        "internal": provenance.internal(evaluation) if internal else None,
    }
