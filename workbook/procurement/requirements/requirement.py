"""One requirement: its id, its threshold and where that comes from."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from ...calculation.evaluation import Reading
from ...formats.kinds import Kind
from ...formats.numbers import EVERY_DIGIT, amount, listed
from ...formats.report.blocks import Block, Bullets, Paragraph
from ...model.fields import TIERS
from ...model.ledgers.overlaps import EVERY_JOB
from .load import Load
from .topics import MIXED_PARTS, Direction, Topic

_SIGNIFICANT = 3
_WITHOUT_NOISE = Context(prec=12)
_LONGEST_SLUG = 24
# The fields whose names would not read as words in a sentence.
_FIELD_WORDS = {
    "rto": "RTO",
    "nodes": "number of nodes",
    "instances": "number of instances",
    "gpus": "number of GPUs",
    "cluster_gpus": "cluster's GPUs",
    "planned_gpus": "planned GPUs",
    "retained": "number of checkpoints kept",
    **{f"{tier}_until": f"time on the {tier} tier" for tier in TIERS},
}
_FOR_INFORMATION = "The buyer answers for this, so it fails no bid and no delivery."


def safe_round(value: float, direction: Direction) -> float:
    """The value to three significant digits, rounded so that whatever meets the result meets it."""
    rounding = ROUND_CEILING if direction is Direction.AT_LEAST else ROUND_FLOOR
    return float(Context(prec=_SIGNIFICANT, rounding=rounding).plus(_WITHOUT_NOISE.create_decimal(repr(value))))


def requirement_id(topic: Topic, subject: str = "") -> str:
    """An id such as `R02` or `R18-rack_lost`. A name that it cannot spell adds a digest, so no two rows share one."""
    number = f"R{topic.number:02}"
    if not subject:
        return number
    name = subject.lower()
    if len(name) <= _LONGEST_SLUG and subject.isascii() and re.fullmatch("[a-z0-9]+([ -][a-z0-9]+)*", name):
        return f"{number}-{name.replace(' ', '_')}"
    slug = "-".join(re.findall("[a-z0-9]+", name))[:_LONGEST_SLUG].rstrip("-")
    digest = hashlib.sha256(subject.encode("utf-8", "backslashreplace")).hexdigest()[:8]
    return f"{number}-{slug}.{digest}" if slug else f"{number}.{digest}"


@dataclass(frozen=True)
class _Numbered:
    topic: Topic
    subject: str  # the job, overlap or scenario that it is about; empty for the site

    @property
    def id(self) -> str:
        return requirement_id(self.topic, self.subject)

    @property
    def title(self) -> str:
        return f"{self.topic.title}: {self.subject}" if self.subject else self.topic.title


@dataclass(frozen=True)
class Gap(_Numbered):
    """A requirement that applies, but has no threshold because the inventory lacks an input or contradicts itself."""

    reason: str
    figure: Reading | None  # the first that is not computed
    essential: bool = True  # no bid and no delivery passes without it

    @property
    def for_suppliers(self) -> str:
        """The reason, without the names of the inventory's fields and rows."""
        if self.topic is Topic.MIXED:
            return f"It follows from {self.reason.removeprefix('needs ')}"
        if self.reason.startswith("no rate"):
            return "The other stages leave no time to read, so no rate can meet the RTO"
        lacking = re.search(r"needs (?:an? |the )?([\w ,']+?)(?: \(|, and others|$)", self.reason)
        if not lacking:
            return "The buyer has not yet fixed all that it rests on"
        words = re.sub(r"\w+", lambda word: _FIELD_WORDS.get(word[0], word[0]), lacking[1]).replace("_", " ")
        return f"The buyer has not yet fixed the {words}".replace("a job's", "jobs'")


@dataclass(frozen=True)
class Requirement(_Numbered):
    """A requirement with a threshold. Its texts hold users' names: escape them where they are shown."""

    figure: Reading | None  # None for the mixed requirement, which has `parts`
    status: str
    load: Load
    overlap: str = ""  # the overlap that drives it
    scenario: str = ""  # the recovery scenario that drives it, alone or beside the overlap
    job: str = ""  # the one job that drives it
    detail: str = ""
    parts: tuple["Requirement", ...] = ()  # what the mixed requirement holds at the same time
    mix: Mapping[str, float] = field(default_factory=dict, hash=False)  # each metadata operation's share
    # Of reads: the share of the bytes for each request size in bytes. 0 stands for bulk requests.
    requests: Mapping[int, float] = field(default_factory=dict, hash=False)
    size: float | None = None  # TB that one save writes
    snapshot: Reading | None = None  # of a save that drains: how long it stops its job, if that is known
    rider: str = ""  # a sentence after the "shall"
    is_buyers: bool = False  # it rests on the buyer's own nodes or software, and is stated for information

    @property
    def direction(self) -> Direction:
        return self.topic.direction

    @property
    def level(self) -> str:
        return "information" if self.is_buyers else "must"

    @property
    def exact(self) -> float | None:
        return self.figure.number if self.figure else None

    @property
    def threshold(self) -> float | None:
        return None if self.exact is None else safe_round(self.exact, self.direction)

    @property
    def of_pause(self) -> "Requirement | None":
        """The snapshot pause of a save that drains, as a requirement of its own. The GPUs' nodes set it."""
        if not self.snapshot:
            return None
        return replace(self, figure=self.snapshot, snapshot=None, size=None, is_buyers=True)

    @property
    def pause(self) -> float | None:
        return self.of_pause.threshold if self.of_pause else None

    @property
    def kind(self) -> Kind:
        return self.figure.quantity.kind if self.figure else Kind.TEXT

    @property
    def unit(self) -> str:
        return self.kind.unit

    @property
    def amount(self) -> str:
        """The threshold with its unit: `25 GB/s`."""
        return amount(self.threshold, self.kind, digits=EVERY_DIGIT)

    @property
    def limit(self) -> str:
        """The threshold with its direction: `at least 25 GB/s`."""
        if self.threshold is None:
            return listed([f"{part.amount} of {MIXED_PARTS[part.topic]}" for part in self.parts]) + " at once"
        return f"{self.direction.value} {self.amount}"

    @property
    def shall(self) -> str:
        main = self.topic.shall.format(limit=self.limit, load=self.load.words, subject=self.subject, detail=self.detail)
        sentences = [main, self.rider, _FOR_INFORMATION if self.is_buyers else ""]
        return " ".join(filter(None, sentences))

    @property
    def driver(self) -> str:
        """What drives it, in words: `overlap “weekends” and scenario “Rack lost”`."""
        drivers = [
            "the jobs that run together" if (what, name) == ("overlap", EVERY_JOB) else f"{what} “{name}”"
            for what in ("overlap", "scenario", "job")
            for each in self.parts or (self,)
            if (name := getattr(each, what))
        ]
        return listed(list(dict.fromkeys(drivers))) or "all jobs and data"


def gap_blocks(gaps: Sequence[Gap], left_undone: str, consequence: str) -> Iterator[Block]:
    """What a report says of the requirements that have no threshold."""
    if gaps:
        yield Paragraph(f"Not {left_undone}, since the inventory gives them no threshold:")
        yield Bullets([(0, f"{gap.id} {gap.title}: {gap.reason}") for gap in gaps])
    if essential := [gap.id for gap in gaps if gap.essential]:
        yield Paragraph(f"Without {listed(essential)} {consequence}. Mend the inventory.")
