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
from .records import ALL_INSTANCES, STATUSES, UNKNOWN_NUMBER, Mark, Scalar, is_unknown, job_list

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

RANGE_ENDS = ("low", "high")  # they stand beside a number's `value`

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
    if is_unknown(text.casefold(), field):
        return UNKNOWN_NUMBER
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


def field_meant(name: str, cell: Cell) -> str:
    """A data row's `annual_growth` may be an amount, as 200 TB/year. The model has a field of its own for that."""
    own_unit = cell.text.strip().lstrip("0123456789.,' ")
    is_amount = name == "annual_growth" and re.search(r"(?i)(b|bytes?) ?(/|per |a |$)", own_unit or cell.unit)
    return "annual_growth_amount" if is_amount else name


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


def parse_marks(typed: Sequence[tuple[str, str]], jobs: Mapping[str, str]) -> tuple[str, ...]:
    """A list of jobs from each one's name and mark, as typed."""
    named = [(name, mark) for name, mark in typed if name.strip()]
    names = own_spelling((name for name, _ in named), jobs)
    return job_list(zip(names, (_parse_mark(*each) for each in named), strict=True))


def _parse_mark(job: str, text: str) -> Mark:
    if text.strip().casefold() in (ALL_INSTANCES, "all", "true"):
        return ALL_INSTANCES
    if not re.fullmatch(r"[0-9]{1,15}(\.0+)?", text.strip()):
        message = f"{quoted(text.strip())} is no count of the instances of {quoted(job.strip())}"
        raise Unreadable(message, "Give a whole number from 0 to its instances, or yes for them all")
    return float(text)


def _name_and_mark(text: str, jobs: Mapping[str, str]) -> tuple[str, str]:
    """`eval: 8` has a count, unless a job is called that."""
    name, colon, mark = text.rpartition(":")
    has_mark = colon and own_spelling([text], jobs)[0].casefold() not in jobs
    return (name, mark) if has_mark else (text, ALL_INSTANCES)


def parse_names(text: str, field: Field, jobs: Mapping[str, str]) -> tuple[str, ...] | None:
    """A list of jobs in one cell: `A, B` or `A: 2, B`. Where a name holds a separator, it is written as JSON."""
    text = text.strip()
    if text.casefold() in jobs:
        return own_spelling([text], jobs)
    if is_blank(text):
        return None
    if text.casefold() == "all":
        return None if field.derived_words == "all" else tuple(jobs.values())
    if text.casefold() == "none":
        return ()
    if text[0] + text[-1] in ("[]", "{}"):
        try:
            data = json.loads(text, parse_int=str, parse_float=str)
        except (ValueError, RecursionError):
            text = text[1:-1]
        else:
            return parse_marks([(str(n), str(data[n]) if text[0] == "{" else ALL_INSTANCES) for n in data], jobs)
    return parse_marks([_name_and_mark(part, jobs) for part in re.split(r"[,;\r\n]", text) if part.strip()], jobs)
