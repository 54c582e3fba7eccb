"""What each spelling of a unit is worth, in the one unit that its kind has."""

import re
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

from .cells import Unreadable, quoted
from .kinds import Kind


def _table(spellings: dict[str, int | Fraction]) -> dict[str, Fraction]:
    return {word: Fraction(worth) for words, worth in spellings.items() for word in words.split(" ")}


_DAY = 86_400
_YEAR = 365 * _DAY
_SECONDS = _table(
    {
        "us μs usec microsecond microseconds": Fraction(1, 10**6),
        "ms msec millisecond milliseconds": Fraction(1, 1000),
        "s sec secs second seconds": 1,
        "m min mins minute minutes": 60,
        "h hr hrs hour hours": 3600,
        "d day days": _DAY,
        "w wk wks week weeks": 7 * _DAY,
        "y yr yrs year years": _YEAR,
    }
)
_MONTHS = _table({"month months mo mon mth": 1, "y yr yrs year years": 12})
_PREFIXES = _table(
    {
        "": 1,
        **{words: 1000**n for n, words in enumerate(["k kilo", "m mega", "g giga", "t tera", "p peta", "e exa"], 1)},
        **{words: 1024**n for n, words in enumerate(["ki kibi", "mi mebi", "gi gibi", "ti tebi", "pi pebi"], 1)},
    }
)
_MULTIPLES = _table(
    {
        "": 1,
        "k thousand thousands": 10**3,
        "m mn mio million millions": 10**6,
        "b bn g billion billions": 10**9,
        "t tn trillion trillions": 10**12,
    }
)
_DATA = re.compile(rf"({'|'.join(_PREFIXES)}) ?(bytes?|bits?|octets?|b|o)", re.IGNORECASE)
_COUNTED = re.compile(
    r" ?(count|number|#|cop(y|ies)|(param|parameter|node|gpu|file|instance|reader|writer|link|generation)s?)$"
)
_OPERATIONS = re.compile(r" ?(ops?|operations?|samples?|files?|opens?|stats?|creates?|renames?|deletes?)$")


def _data_bytes(unit: str, *, moving: bool = False) -> Fraction | None:
    """Bytes in a unit of data. A size in lower case is in bytes, but a rate in lower case could be either."""
    if re.fullmatch("[KMGTP]i", unit):
        return _PREFIXES[unit.lower()]
    found = _DATA.fullmatch(unit)
    if not found:
        return None
    prefix, base = found.groups()
    if base == "b" and moving != prefix[:1].isupper():
        per, large = "/s" if moving else "", prefix.capitalize()
        raise Unreadable(
            f"{unit}{per} could be bits or bytes", f"Write {large}B{per} for bytes or {large}bit{per} for bits"
        )
    bits = base.lower().startswith("bit") or (base == "b" and moving)
    return _PREFIXES[prefix.lower()] / (8 if bits else 1)


def _size(unit: str) -> Fraction | None:
    worth = _data_bytes(unit)
    return worth and worth / 10**12


def _duration(unit: str) -> Fraction | None:
    if unit == "M":
        raise Unreadable("M could be minutes or months", "Write min, or give the time in days")
    return _SECONDS.get(unit.lower().rstrip("."))


def _rate(unit: str) -> Fraction | None:
    if re.fullmatch("[KMGT]i?(BPS|b/[A-Z].*)", unit):  # all capitals, or title case, has lost the difference
        raise Unreadable(f"{unit} could be bits or bytes", f"Write {unit[0]}B/s for bytes or {unit[0]}bit/s for bits")
    amount, _, time = re.sub("(?i)ps$", "/s", unit).partition("/")
    seconds = _SECONDS.get(time.lower())
    worth = seconds and _data_bytes(amount, moving=True)
    return worth / seconds / 10**9 if worth and seconds else None


def _link(unit: str) -> Fraction | None:
    if unit.lower() in ("g", "ge", "gbe", "gbit"):
        return Fraction(1)
    if re.fullmatch("[KMGT]B/S", unit):
        raise Unreadable(f"{unit} could be bits or bytes", f"Write {unit[0]}B/s for bytes or {unit[0]}bit/s for bits")
    worth = _rate(unit)
    return worth and worth * 8


def _operations(unit: str) -> Fraction | None:
    amount, _, time = unit.lower().replace("iops", "/s").partition("/")
    multiple = _MULTIPLES.get(_OPERATIONS.sub("", amount).strip().removesuffix("1"))
    seconds = _SECONDS.get(time or "s")
    return multiple / seconds if multiple and seconds else None


def _count(unit: str) -> Fraction | None:
    return _MULTIPLES.get(_COUNTED.sub("", unit.lower()))


def _daily(unit: str) -> Fraction | None:
    amount, _, time = unit.lower().partition("/")
    seconds = _SECONDS.get(time or "day")
    return _DAY / seconds if seconds and _count(amount) == 1 else None


def _transfer_price(unit: str) -> Fraction | None:
    size = _size(unit[1:]) if unit.startswith("/") else None
    return size and 1 / size


def _storage_price(unit: str) -> Fraction | None:
    found = re.fullmatch(r"(/\w+)[-/ ·*](\w+)", unit)
    price, months = (_transfer_price(found[1]), _MONTHS.get(found[2].lower())) if found else (None, None)
    return price / months if price and months else None


def _rate_price(unit: str) -> Fraction | None:
    rate = _rate(unit[1:].strip("()")) if unit.startswith("/") else None
    return rate and 1 / rate


def _yearly_size(unit: str) -> Fraction | None:
    amount, _, time = unit.partition("/")
    time = time.lower()
    if time in _MONTHS:
        in_a_year = 12 / _MONTHS[time]
    elif time in ("day", "week"):
        in_a_year = _YEAR / _SECONDS[time]
    else:
        return None
    size = _size(amount)
    return size * in_a_year if size else None


def _gpu_price(unit: str) -> Fraction | None:
    return Fraction(1) if re.fullmatch(r"(?i)(/gpu[-/ ]?|/)(h|hr|hour)|", unit) else None


def _words(spellings: dict[str, int | Fraction]) -> Callable[[str], Fraction | None]:
    table = _table(spellings)
    return lambda unit: table.get(unit.lower())


# Each kind's reader of units, and an example for messages. An empty unit is taken only where it can mean one thing.
_KINDS: dict[Kind, tuple[Callable[[str], Fraction | None], str]] = {
    Kind.SIZE: (_size, "1.2 TB or 500 GiB"),
    Kind.DURATION: (_duration, "90 s, 15 min or 1h30m"),
    Kind.RATE: (_rate, "3 GB/s or 24 Gbit/s"),
    Kind.LINK: (_link, "400 Gb/s"),
    Kind.FRACTION: (_words({" fraction 0-1 0–1": 1, "% percent pct %/year %/yr": Fraction(1, 100)}), "75% or 0.75"),
    Kind.COUNT: (_count, "8 or 40k"),
    Kind.PARAMETERS: (_count, "70B or 200M"),
    Kind.OPERATIONS: (_operations, "5000 /s"),
    Kind.RATIO: (_words({" x × ratio times :1": 1}), "1.5"),
    Kind.BYTES: (_words({" b byte bytes bytes/parameter bytes/param b/param": 1}), "16"),
    Kind.YEARS: (_words({" y yr yrs year years": 1, "mo month months": Fraction(1, 12)}), "3 years"),
    Kind.DAILY: (_daily, "2 /day"),
    Kind.GPU_PRICE: (_gpu_price, "2.5 /GPU-hour"),
    Kind.TRANSFER_PRICE: (_transfer_price, "0.02 /GB"),
    Kind.STORAGE_PRICE: (_storage_price, "45 /TB-month or 0.023 /GB-month"),
    Kind.PURCHASE_PRICE: (_transfer_price, "450 /TB"),
    Kind.RATE_PRICE: (_rate_price, "4000 /GB/s"),
    Kind.YEARLY_SIZE: (_yearly_size, "200 TB/year"),
    Kind.COST: (_count, "250000"),
}


def example_of(kind: Kind) -> str:
    return _KINDS[kind][1]


@lru_cache(maxsize=1024)
def unit_worth(unit: str, kind: Kind) -> Fraction:
    """What one `unit` is in the kind's own unit."""
    spelled = re.sub(r"(?i) ?(/|\bper\b|\ban?\b) ?", "/", unit).strip()
    read, example = _KINDS[kind]
    if worth := read(spelled):
        return worth
    if not spelled:
        mend = f"Write it as {example}, or put the unit in the column's heading"
        raise Unreadable(f"a {kind.noun} needs a unit", mend)
    article = "an" if kind.noun[0] in "aeiou" else "a"
    raise Unreadable(f"{quoted(unit)} is not a unit for {article} {kind.noun}", f"Write it as {example}")
