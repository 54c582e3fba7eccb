"""What suppliers handed in, under the ids and names of the plan itself."""

from dataclasses import replace

from ...evidence.kit_tag import Tag
from ..requirements import Requirement
from ..tender import Tender
from .handed_in import HandedIn


def under_every_name(tender: Tender) -> list[Requirement]:
    """Each requirement with each id that a form may give it."""
    renamings = tender.released_anonymous, tender.anonymous
    aliased = [replace(each, subject=names.subject(each)) for names in renamings for each in tender.requirements]
    return [*aliased, *tender.requirements]


def restore_names(found: HandedIn, tender: Tender) -> None:
    ids: dict[str, str] = {}
    names: dict[str, str] = {}
    for renaming in (tender.released_anonymous, tender.anonymous):
        ids |= renaming.named_ids(tender.requirements)
        for (table, name), alias in renaming.aliases.items():
            if table in ("jobs", "recovery"):
                names[alias.casefold()] = name

    def tag(label: Tag | None) -> Tag | None:
        return label._replace(test=ids.get(label.test, label.test)) if label else None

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
