"""What suppliers were asked for one inventory."""

from functools import cached_property

from ...calculation.evaluation import Evaluation
from ..anonymous import Anonymous
from ..requirements import requirements_and_gaps
from .questions import questions


class Tender:
    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation, self.fingerprint = evaluation, evaluation.inventory.fingerprint
        self.requirements, self.gaps = requirements_and_gaps(evaluation)
        self.asked = questions(evaluation, self.requirements, self.gaps)

    @cached_property
    def anonymous(self) -> Anonymous:
        return Anonymous(self.evaluation)

    @cached_property
    def as_anonymous(self) -> "Tender":
        """The same, as `kit --anonymous` asks it."""
        return Tender(self.anonymous.evaluation)
