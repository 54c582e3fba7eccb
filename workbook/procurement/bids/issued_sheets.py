"""The forms in which one tender's response sheet may have gone out: under the suppliers' names, or the plan's own."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ..anonymous import Anonymous
from ..requirements import requirements_and_gaps
from ..tender import Tender
from .questions import Question, questions


class IssuedSheet(NamedTuple):
    asked: list[Question]
    named_ids: dict[str, str]  # the plan's own id for each question that has another here


class IssuedSheets:
    """A tender's forms of the response sheet. Each is worked out when it is first needed."""

    def __init__(self, tender: Tender) -> None:
        self.tender = tender
        self.named = IssuedSheet(questions(tender.plan, tender.requirements, tender.gaps), {})

    def __iter__(self) -> Iterator[IssuedSheet]:
        yield self.named
        yield self._anonymous
        yield self._released_anonymous

    @cached_property
    def _anonymous(self) -> IssuedSheet:
        return self._renamed(self.tender.anonymous)

    @cached_property
    def _released_anonymous(self) -> IssuedSheet:
        return self._renamed(self.tender.released_anonymous)

    def _renamed(self, renaming: Anonymous) -> IssuedSheet:
        asked = questions(renaming.evaluation, *requirements_and_gaps(renaming.evaluation))
        ids = renaming.named_ids([*self.tender.requirements, *self.tender.gaps])
        for each in asked:
            if each.requirement:
                ids[each.id] = ids[each.requirement.id] + each.id.removeprefix(each.requirement.id)
        return IssuedSheet(asked, ids)
