"""Which field a column's heading means, and the unit that it gives."""

import re
from collections.abc import Mapping
from typing import NamedTuple, Protocol

from ..cells import Unreadable, key_of, quoted, without_invisibles
from ..kinds import Kind
from ..quantities import check_unit
from ..suggest import nearest

_BRACKETED = re.compile(r"(.+?) ?[(\[]([^()\[\]]*)[)\]][ *:]*")
_BREAK = re.compile(r"[ ,:_-]+(?:in[ _])?|(?=[%/])")
_PUNCTUATION = re.compile(r"[_.,:*?()\[\]]")
_NUMBER_OF = re.compile(r"^# ?of ", re.IGNORECASE)
_TO_IGNORE = "To have the column ignored, start its heading with #"
_MAX_LENGTH = 120


class NamedField(Protocol):
    """What a table needs to know of the field that a column holds."""

    @property
    def name(self) -> str: ...
    @property
    def label(self) -> str: ...
    @property
    def kind(self) -> Kind: ...


class MatchedHeading(NamedTuple):
    """The field that a heading names, and the unit that it gives."""

    name: str
    unit: str = ""


def _squashed(text: str) -> str:
    return _PUNCTUATION.sub("", key_of(text))


class Headings:
    """The columns that a table may have. A heading may be a field's name, its label, or one of `aliases`."""

    def __init__(self, fields: Mapping[str, NamedField], aliases: Mapping[str, str] | None = None) -> None:
        self.fields = fields
        labels = {field.label: name for name, field in fields.items() if name == field.name}
        self._spellings = {**labels, **(aliases or {}), **{name: name for name in fields}}
        self._names = {_squashed(spelling): name for spelling, name in self._spellings.items()}

    def knows(self, text: str) -> bool:
        try:
            return self.match(text) is not None
        except Unreadable:
            return False

    def match(self, text: str) -> MatchedHeading | None:
        """None if the heading is no field's. `Unreadable` if it is a field's with a unit that does not fit."""
        text = " ".join(without_invisibles(text).split())
        if len(text) > _MAX_LENGTH:
            return None
        if text.startswith("#"):
            return MatchedHeading(name) if (name := self._counted(text)) and _NUMBER_OF.match(text) else None
        if name := self._names.get(_squashed(text)):
            return MatchedHeading(name)
        if (found := _BRACKETED.fullmatch(text)) and (name := self._names.get(_squashed(found[1]))):
            return self._with_unit(name, found[2].removeprefix("in "))
        for gap in reversed(list(_BREAK.finditer(text))):
            name = self._names.get(_squashed(text[: gap.start()]))
            if name and self.fields[name].kind.numeric:
                unit = re.sub("(^|_)per_|_", "/", text[gap.end() :])
                return self._with_unit(name, unit)
        return None

    def _counted(self, text: str) -> str | None:
        """The count that a heading such as `# nodes` or `# of nodes` may mean."""
        name = self._names.get(_squashed(_NUMBER_OF.sub("", text).removeprefix("#")))
        return name if name and self.fields[name].kind is Kind.COUNT else None

    def _with_unit(self, name: str, unit: str) -> MatchedHeading:
        kind = self.fields[name].kind
        if unit.lower() in ("optional", "required") or not (kind.numeric or kind is Kind.DATE):
            return MatchedHeading(name)
        if kind.numeric:
            try:
                check_unit(unit, kind)
            except Unreadable as error:
                raise Unreadable(f"in the heading of {name}, {error.message}", f"{error.mend}. {_TO_IGNORE}") from None
        return MatchedHeading(name, unit)

    def refuse_near_miss(self, text: str, first_value: str) -> None:
        """Raise `Unreadable` if an unknown heading may be a misspelled field.

        `first_value` is the first value in its column, for kinds of table that judge by that too.
        """
        if text.startswith("#"):
            if name := self._counted(text):
                mend = f"Write {name} or, to have the column ignored, start its heading with ##"
                raise Unreadable(f"{quoted(text)} may mean the number of {name}, or a column to ignore", mend)
            return
        bracketed = _BRACKETED.fullmatch(text := " ".join(text[:_MAX_LENGTH].split()))
        typed = key_of(bracketed[1] if bracketed else text)
        close = nearest(typed, self.fields, 0.8) or nearest(typed, self._spellings, 0.9)
        for name, field in self.fields.items():
            counts = name == field.name and (field.kind.numeric or field.kind is Kind.CHOICE)
            shortened = name.endswith(f"_{typed}") or ("_" in typed and key_of(field.label).endswith(f"_{typed}"))
            if not close and counts and (shortened or ("_" in name and f"_{name}_" in f"_{typed}_")):
                close = name
        if close:
            mend = f"Did you mean {self._spellings[close]}? {_TO_IGNORE}"
            raise Unreadable(f"there is no field {quoted(text)}, and its values would be lost", mend)
