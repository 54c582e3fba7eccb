"""Reads the text of one value as the kind of value that its field holds."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence

from ..formats.cells import Cell, Unreadable, is_blank, key_of, quoted
from ..formats.conventions import Conventions
from ..formats.dates import parse_date
from ..formats.kinds import Kind
from ..formats.quantities import parse_quantity
from ..formats.suggest import did_you_mean
from ..model.fields import Field
from .records import STATUSES, Scalar

# The parts of a provenance are read like any other field.
PROVENANCE_FIELDS = {
    field.name: field
    for field in (
        Field("status", "Status", Kind.CHOICE, "How far the value can be trusted", "assumed", choices=STATUSES),
        Field("owner", "Owner", Kind.TEXT, "Who answers for the value"),
        Field("collected", "Collected", Kind.DATE, "The day on which it was collected"),
        Field("window", "Observation window", Kind.TEXT, "Over what time it was observed"),
        Field("boundary", "Boundary", Kind.TEXT, "Where it was measured"),
        Field("source", "Source", Kind.TEXT, "A document or a link"),
    )
}

_SYNONYMS = {
    **dict.fromkeys(("true", "y", "on", "1", "ja", "oui", "wahr", "vrai"), "yes"),
    **dict.fromkeys(("false", "n", "off", "0", "nein", "non", "falsch", "faux"), "no"),
    "synchronous": "sync",
    "asynchronous": "async",
}
_ERASURE = re.compile(r"(?:ec|rs)?[-:]?\(?([0-9]{1,4})d?\+([0-9]{1,4})p?\)?")
_COPIES = re.compile(r"([0-9]{1,2})(?:[x×]|-?way|cop(?:y|ies)|replicas?)(?:replication|mirror)?|[x×]([0-9]{1,2})")


def parse_value(cell: Cell, field: Field, conventions: Conventions | None = None, currency: str = "") -> Scalar | None:
    """The cell's value, None if it states none, or `Unreadable`. Lists of jobs are read by `parse_names`."""
    if cell.fault:
        raise Unreadable(*cell.fault)
    text = cell.text.strip()
    if field.name == "name":
        return text or None  # a job may be called null or n/a
    if is_blank(text) or text.casefold() == field.derived_words == "unlimited":
        return None
    if field.kind.numeric:
        return parse_quantity(
            text, field.kind, unit=cell.unit, conventions=conventions, exact=cell.exact, currency=currency
        )
    if field.kind is Kind.DATE:
        return parse_date(text, conventions, pattern=cell.unit)
    if field.kind is Kind.CHOICE:
        return parse_choice(text, field.choices)
    if field.kind is Kind.PROTECTION:
        return parse_protection(text)
    return text[1:] if is_blank(text.lstrip("'")) and text.strip("'") else text


def kept_as_text(text: str) -> str:
    """Text such as `n/a` would be read as a blank, so it is written with an apostrophe in front."""
    return f"'{text}" if is_blank(text.lstrip("'")) and text.strip("'") else text


def parse_choice(text: str, choices: Sequence[str]) -> str:
    typed = key_of(text).replace("_", "")
    for choice in choices:
        if key_of(choice).replace("_", "") in (typed, _SYNONYMS.get(typed)):
            return choice
    listed = f"Use one of: {', '.join(choices)}"
    raise Unreadable(
        f"{quoted(text)} is not one of the choices", f"{did_you_mean(text, choices, ' ')} {listed}".strip()
    )


def parse_protection(text: str) -> str:
    """`8+2` or `3x`."""
    typed = "".join(text.lower().split())
    if (found := _ERASURE.fullmatch(typed)) and int(found[1]):
        return f"{int(found[1])}+{int(found[2])}"
    if (found := _COPIES.fullmatch(typed)) and int(found[1] or found[2]):
        return f"{int(found[1] or found[2])}x"
    raise Unreadable(f"{quoted(text)} is not a protection scheme", "Write data + parity, as 8+2, or copies, as 3x")


def spellings(names: Iterable[str]) -> dict[str, str]:
    return {name.casefold(): name for name in names}


def own_spelling(names: Iterable[str], jobs: Mapping[str, str]) -> tuple[str, ...]:
    """Each name as the job itself spells it. `jobs` is from `spellings`; an unknown name stays as it is."""
    typed = [name.strip() for name in names if name.strip()]
    if any(name.casefold() not in jobs for name in typed):  # perhaps a no-break space, which looks like any other
        loose = {" ".join(key.split()): name for key, name in jobs.items()}
        typed = [
            name if name.casefold() in jobs else loose.get(" ".join(name.casefold().split()), name) for name in typed
        ]
    return tuple(jobs.get(name.casefold(), name) for name in typed)


def parse_names(text: str, field: Field, jobs: Mapping[str, str]) -> tuple[str, ...] | None:
    """A list of jobs in one cell: `A, B`, or `["A, the first", "B"]` where a name holds a separator."""
    text = text.strip()
    if text.casefold() in jobs:
        return own_spelling([text], jobs)
    if is_blank(text):
        return None
    if text.casefold() == "all":
        return None if field.derived_words == "all" else tuple(jobs.values())
    if text.casefold() == "none":
        return ()
    if text.startswith("[") and text.endswith("]"):
        try:
            return own_spelling(map(str, json.loads(text, parse_int=str, parse_float=str)), jobs)
        except (ValueError, RecursionError):
            text = text[1:-1]
    return own_spelling(re.split(r"[,;\r\n]", text), jobs)
