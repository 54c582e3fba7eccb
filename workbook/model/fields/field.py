"""What an input is."""

from dataclasses import dataclass

from ...formats.kinds import Kind


@dataclass(frozen=True)
class Bounds:
    """The numbers that have a meaning for a field."""

    low: float = 0
    high: float | None = None
    low_open: bool = False
    high_open: bool = False

    def __contains__(self, number: float) -> bool:
        above = number > self.low if self.low_open else number >= self.low
        below = self.high is None or (number < self.high if self.high_open else number <= self.high)
        return above and below

    def words(self, kind: Kind) -> str:
        def show(limit: float) -> str:
            return f"{limit:.0%}" if kind is Kind.FRACTION else f"{limit:g}"

        low = f"{'above' if self.low_open else 'at least'} {show(self.low)}"
        if self.high is None:
            return low
        return f"{low} and {'below' if self.high_open else 'at most'} {show(self.high)}"


POSITIVE = Bounds(low_open=True)
AT_LEAST_ONE = Bounds(low=1)
SHARE = Bounds(high=1)
BELOW_WHOLE = Bounds(high=1, high_open=True)
YES_NO = ("yes", "no")


@dataclass(frozen=True)
class Field:
    """One input, declared once for the readers, the workbook, the reports and the docs."""

    name: str
    label: str
    kind: Kind
    about: str
    default: float | str | None = None
    derived: str = ""  # a default that is a formula over other names
    derived_words: str = ""
    instead: str = ""  # what else would do, told to whoever has left the field out
    judgement: bool = False  # the default counts as an assumption
    bounds: Bounds = Bounds()
    choices: tuple[str, ...] = ()
    traced: bool = True  # False for names and notes, which have no provenance

    @property
    def default_words(self) -> str:
        if self.derived or self.default is None:
            return self.derived_words
        if isinstance(self.default, str):
            return self.default
        return f"{self.default * 100:g}%" if self.kind is Kind.FRACTION else f"{self.default:g}"


def name_field(label: str) -> Field:
    return Field("name", label, Kind.TEXT, "A unique name", traced=False)


NOTES = Field("notes", "Notes", Kind.TEXT, "Free text", traced=False)
TIERS = ("shared", "nearline", "archive")
