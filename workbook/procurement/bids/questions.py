"""What the response sheet asks. It is one flat table with an id on each row, so that it survives a sort or a CSV."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...calculation.evaluation import Evaluation
from ...formats.kinds import Kind
from ...inventory.records import OwnRequirement
from ...model.fields import FIELDS, Bounds, Field
from ...model.fields.field import AT_LEAST_ONE, BELOW_WHOLE, POSITIVE, YES_NO
from ..requirements import TIER_OF, Direction, Gap, Requirement, Topic, requirement_id
from ..requirements.open_questions import OPEN_QUESTIONS

QUOTED, MEASURED = "quoted", "measured"
WHOLE_TIER, PER_USABLE, PER_RAW, PER_EFFECTIVE = "whole tier", "per usable TB", "per raw TB", "per effective TB"
ONE_OFF, MONTH, YEAR = "one-off", "per month", "per year"
CAPACITY_IDS = {tier: requirement_id(topic) for topic, tier in TIER_OF.items()}

_PARTS = {Topic.READ_BURST: "read", Topic.WRITE_BURST: "write", Topic.METADATA: "metadata"}
_TIER = FIELDS["shared"]
_STATE_IT = "Write 0 or included if there is none"


def _by_name(*fields: Field) -> dict[str, Field]:
    return {field.name: field for field in fields}


# fmt: off
COLUMNS = _by_name(
    Field("id", "ID", Kind.TEXT, "Keep it as it is: answers are matched by it"),
    Field("question", "Question", Kind.TEXT, "What is asked"),
    Field("required", "Required", Kind.TEXT, "The buyer's threshold"),
    Field("offered", "Offered", Kind.TEXT, "One number, with no range and no 'up to'. Put conditions under Notes"),
    Field("unit", "Unit", Kind.TEXT, "Of your number; change it if yours is another. GB is 10^9 bytes, GiB is 2^30"),
    Field("status", "Quoted or measured", Kind.CHOICE,
          "Measured: you ran it on the configuration offered, and say where and when. Quoted: anything else",
          choices=(QUOTED, MEASURED)),
    Field("source", "Source", Kind.TEXT, "The test report or datasheet that shows it"),
    Field("date", "Configuration date", Kind.DATE, "The date of the configuration that it holds for, as 2026-10-29"),
    Field("window", "Window", Kind.TEXT, "For how long it was held or observed, such as 30 min or 10 saves"),
    Field("clients", "Clients", Kind.COUNT, "How many client hosts made the load", bounds=AT_LEAST_ONE),
    Field("notes", "Notes", Kind.TEXT, "Conditions, and anything else that the buyer should know"),
)
EVIDENCE = ("status", "source", "date", "window", "clients")

ABOUT_THE_BID = _by_name(
    Field("supplier", "Supplier", Kind.TEXT, "Your company's name"),
    Field("product", "Product", Kind.TEXT, "The system and configuration that every answer below holds for"),
    Field("fingerprint", "Fingerprint", Kind.TEXT, "Tells which issue of the requirements this is. Leave it as it is"),
    Field("model", "Model", Kind.TEXT, "The version of the method that worked the thresholds out. Leave it as it is"),
)

TIER_TERMS = _by_name(
    Field("basis", "Usable or raw", Kind.CHOICE,
          "Usable is what files can fill. Raw is the sum of the drives, and is converted with the next three answers",
          choices=("usable", "raw")),
    replace(_TIER["protection"], about=f"{_TIER['protection'].about}. Needed for a raw capacity or a price per raw TB"),
    *(replace(_TIER[name], about=f"{_TIER[name].about}. Needed with the protection, even if it is 0")
      for name in ("spare_fraction", "format_overhead")),
    Field("reduction", "Assumed data reduction", Kind.RATIO,
          "By compression and deduplication: 2 for 2:1, and 1 for none", bounds=AT_LEAST_ONE),
    Field("includes_reduction", "Capacity includes reduction", Kind.CHOICE,
          "Yes if the capacity that you gave counts on that reduction", choices=YES_NO),
    Field("price", "Price", Kind.COST, "A number alone, or 0 if another covers it. The next three say what it is for"),
    Field("price_basis", "Price basis", Kind.CHOICE,
          "All the capacity offered on this tier, or one TB: usable is before data reduction, effective is after it",
          choices=(WHOLE_TIER, PER_USABLE, PER_RAW, PER_EFFECTIVE)),
    Field("period", "Price period", Kind.CHOICE, "Paid once, or each month or year", choices=(ONE_OFF, MONTH, YEAR)),
    Field("currency", "Currency", Kind.TEXT, "Its three-letter code, such as USD or EUR"),
)

FURTHER_PRICES = _by_name(
    Field("subscription", "Subscription", Kind.COST,
          f"For a year, for the whole tier, on top of the price: licences or a service. {_STATE_IT}"),
    Field("support", "Support", Kind.COST, f"For a year, for the whole tier, from the first year on. {_STATE_IT}"),
    Field("support_share", "Support as a share", Kind.FRACTION,
          f"For a year, as a percentage of all purchases so far, on top of any amount. {_STATE_IT}",
          bounds=BELOW_WHOLE),
    Field("fees", "One-off fees", Kind.COST, f"Delivery, installation, training and migration together. {_STATE_IT}"),
    Field("power", "Power", Kind.RATIO,
          f"What the tier draws at the buyer's site under the required load. {_STATE_IT}"),
    Field("expansion_price", "Expansion price", Kind.COST,
          "For each further usable TB, with its licences, for the same period as the price. It holds in every year"),
)
# fmt: on


@dataclass(frozen=True)
class Question:
    """One row. Its field says how the answer is read."""

    id: str
    field: Field
    requirement: Requirement | None = None  # the one that it belongs to
    limit: Requirement | None = None  # the one whose threshold its answer must meet
    shares_evidence_with: str = ""  # the id of a row that is about the same run
    own: OwnRequirement | None = None  # the buyer's own requirement that it asks
    is_open: bool = False  # it is answered in words, and not judged
    answered_by: str = ""  # of a should that is about a rate: that rate's id

    @cached_property
    def is_numbered(self) -> bool:
        """Whether it is a requirement's own row, and no part or term of one."""
        return self.own is not None or (self.requirement is not None and self.id == self.requirement.id)

    @cached_property
    def required(self) -> str:
        if self.own:
            return self.own.limit
        if self.limit:
            return self.limit.limit
        return "yes" if self.is_numbered else ""

    @property
    def is_buyers(self) -> bool:
        """Whether it is asked for information alone."""
        return self.limit is not None and self.limit.is_buyers

    @property
    def title(self) -> str:
        return f"{self.field.label}: {self.own.text}" if self.own else self.field.label

    @property
    def is_should(self) -> bool:
        return self.own is not None and self.own.level == "should"

    @property
    def wording(self) -> tuple[str, str]:
        about = self.field.about
        return self.field.label, about if about.endswith((".", "?")) else f"{about}."

    @property
    def unit(self) -> str:
        if self.own or self.field.name == "power":
            return self.own.unit if self.own else "kW"
        if self.field.kind is Kind.FRACTION:
            return "%"
        return self.field.kind.unit if self.limit and self.field.kind is not Kind.COUNT else ""

    @property
    def under_load(self) -> bool:
        """Whether the answer holds for a window and a number of clients, as a rate does and a capacity does not."""
        return not self.own and self.field.kind not in (Kind.SIZE, Kind.COUNT)

    @property
    def asks(self) -> tuple[str, ...]:
        """The columns of evidence to fill in. A requirement's parts share those of its own row: it is one run."""
        if not self.is_numbered:
            return ("source",) if self.is_open else ()
        return EVIDENCE if self.under_load else EVIDENCE[:3]


def questions(evaluation: Evaluation, requirements: Sequence[Requirement], gaps: Sequence[Gap] = ()) -> list[Question]:
    """A row for everything that the appendix asks."""
    asked = [Question(name, field) for name, field in ABOUT_THE_BID.items()]
    for requirement in requirements:
        asked += _asked_of(requirement)
    ids = {each.id for each in requirements}
    asked += [_own(each, each.about if each.about in ids else "") for each in evaluation.inventory.requirements]
    in_words = {gap.id: (gap.title, "No threshold is set. State what you achieve, with its unit") for gap in gaps}
    for id, (label, about) in (in_words | OPEN_QUESTIONS).items():
        asked.append(Question(id, Field("statement", label, Kind.TEXT, about), is_open=True))
    return asked


def _own(own: OwnRequirement, answered_by: str) -> Question:
    kind, choices = (Kind.CHOICE, YES_NO) if own.threshold is None else (Kind.RATIO, ())
    return Question(
        own.id, Field("own", own.level.title(), kind, own.text, choices=choices), own=own, answered_by=answered_by
    )


def term_id(requirement: Requirement, name: str) -> str:
    return f"{requirement.id}.{name}"


def _asked_of(requirement: Requirement) -> Iterator[Question]:
    if requirement.parts:
        about = f"{requirement.shall} Answer yes if the rates in the next rows are held together, in one run."
        together = Field("together", requirement.title, Kind.CHOICE, about, choices=YES_NO)
        first_part = term_id(requirement, _PARTS[requirement.parts[0].topic])
        yield Question(requirement.id, together, requirement, None, first_part)
        for part in requirement.parts:
            name = _PARTS[part.topic]
            about = f"While the other rates are held. Its evidence is that of row {requirement.id}"
            rate = Field("offered", f"Mixed load: {name} rate", part.kind, about)
            yield Question(term_id(requirement, name), rate, requirement, part, requirement.id)
        return
    # A time of 0 is a placeholder, and would pass.
    bounds = POSITIVE if requirement.direction is Direction.AT_MOST else Bounds()
    pause = requirement.of_pause
    offer = Field("offered", requirement.title, requirement.kind, requirement.shall, bounds=bounds)
    yield Question(requirement.id, offer, requirement, requirement)
    if pause:
        about = "How long the save stops the job. The buyer answers for this: state it only if your software sets it"
        offer = Field("offered", f"Pause: {requirement.subject}", pause.kind, about, bounds=bounds)
        yield Question(term_id(requirement, "pause"), offer, requirement, pause, requirement.id)
    if requirement.topic in TIER_OF:
        for name, field in (TIER_TERMS | FURTHER_PRICES).items():
            yield Question(term_id(requirement, name), field, requirement)
