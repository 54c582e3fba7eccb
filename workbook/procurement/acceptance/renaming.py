"""Results of an anonymous kit, under the ids and names of the plan itself."""

from dataclasses import replace

from ...calculation.evaluation import Evaluation
from ...evidence.kit_tag import Tag
from ..anonymous import Anonymous
from .handed_in import HandedIn


def restore_names(found: HandedIn, anonymous: Anonymous, evaluation: Evaluation) -> None:
    ids, theirs, ours = anonymous.named_ids, anonymous.inventory.fingerprint, evaluation.inventory.fingerprint
    names = {alias.casefold(): name for name, alias in anonymous.aliases["jobs"].items()}
    names |= {anonymous.scrub(name).casefold(): name for name in evaluation.names("recovery")}

    def tag(label: Tag | None) -> Tag | None:
        if label is None or label.fingerprint != theirs:
            return label
        return label._replace(test=ids.get(label.test, label.test), fingerprint=ours)

    def named(name: str) -> str:
        return names.get(name.casefold(), name)

    found.results = [replace(each, tag=tag(each.tag)) for each in found.results]
    found.failures = [each._replace(tag=tag(each.tag)) for each in found.failures]
    found.observations = [
        each._replace(requirement=ids.get(each.requirement, each.requirement)) for each in found.observations
    ]
    for place, events in enumerate(found.events):
        jobs = events.jobs.astype(object)
        jobs[:] = [named(job) for job in jobs]
        found.events[place] = replace(events, name=named(events.name), jobs=jobs)
