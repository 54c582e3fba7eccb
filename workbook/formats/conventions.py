"""How one file writes numbers and dates. This is learnt from those of its values that can be read in only one way."""

import re
from dataclasses import dataclass, field
from fractions import Fraction

from .cells import Unreadable, quoted

# Digits with any separators, then an exponent. A space belongs to a number only before a group of three digits.
NUMBER = re.compile(r"(?:[0-9]+(?: [0-9]{3}(?![0-9])|[.,'’_][0-9]+)*\.?|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?")
NUMERIC_DATE = re.compile(r"([0-9]{1,2}) ?([-/. ]) ?([0-9]{1,2}) ?\2 ?([0-9]{4}|[0-9]{2})(?![0-9])")
_TWO_READINGS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([.,'’_ ])[0-9]{3}(?:\1[0-9]{3})*")
_OTHER = {".": ",", ",": "."}
_MAX_LENGTH = 100
_MAX_EXPONENT = 99


def _decimal_mark(digits: str) -> str:
    """The decimal mark that these digits imply: empty if they show none."""
    last = max(digits.rfind("."), digits.rfind(","))
    if last < 0:
        return ""
    mark = digits[last]
    return _OTHER[mark] if digits.count(mark) > 1 else mark


@dataclass
class Conventions:
    """Show it every number and date of a file with `learn_number` and `learn_date`, then parse them."""

    point_by_default: bool = True  # False where decimal commas are as likely, as in a table with semicolons
    settles_money: bool = True  # False for a bid, where a price may be pasted in from anywhere
    notes: dict[str, None] = field(default_factory=dict)  # readings that the user should be told of
    _marks: dict[str, str] = field(default_factory=dict)  # each decimal mark seen, with an example
    _day_first: dict[str, set[bool]] = field(default_factory=dict)  # by separator

    def learn_number(self, text: str) -> None:
        if "." in text or "," in text:
            for number in NUMBER.findall(" ".join(text.split())):
                mark = _decimal_mark(number.rstrip("."))
                if mark and not _TWO_READINGS.fullmatch(number):
                    self._marks.setdefault(mark, number)

    def learn_date(self, text: str) -> None:
        if found := NUMERIC_DATE.search(text):
            first, second = int(found[1]), int(found[3])
            if (first > 12) != (second > 12) and not text[: found.start()][-1:].isdigit():
                self._day_first.setdefault(found[2], set()).add(first > 12)

    def day_first(self, separator: str) -> bool | None:
        """Whether dates with this separator start with the day; None if the file does not settle it."""
        seen = self._day_first.get(separator, {True} if separator == "." else set())
        return next(iter(seen)) if len(seen) == 1 else None

    def number(
        self, text: str, *, exact: bool = False, bare: bool = False, whole: bool = False, money: bool = False
    ) -> Fraction:
        """The value of a match of NUMBER. A `bare` one has no unit beside it; a `whole` one is a count."""
        digits, _, exponent = text.lower().partition("e")
        if len(text) > _MAX_LENGTH or abs(int(exponent or 0)) > _MAX_EXPONENT:
            raise Unreadable(f"{quoted(text)} is out of range", "Check the number")
        digits = digits.rstrip(".")
        if exact or not _TWO_READINGS.fullmatch(digits) or exponent:
            mark = _decimal_mark(digits)
        elif money:
            mark = self._settle_money(digits, bare)
        else:
            mark = self._settle(digits, bare, whole)
        integer, _, decimals = digits.partition(mark or ".")
        if _GROUPED.fullmatch(integer):
            integer = re.sub("[^0-9]", "", integer)
        if not (integer + decimals).isdigit():
            raise Unreadable(f"{quoted(text)} is not a number", "Write it without thousands separators, as 1200.5")
        return int(integer + decimals) * Fraction(10) ** (int(exponent or 0) - len(decimals))

    def _settle(self, digits: str, bare: bool, whole: bool) -> str:
        separator = digits[-4]
        large = digits.replace(separator, "")
        # YAML and its like define a bare 1.125 as a decimal, so someone's decimal comma does not make it 1125.
        native = bare and separator == "." and self.point_by_default
        if len(self._marks) == 1 and not (native and "," in self._marks):
            ((mark, example),) = self._marks.items()
            if (mark, separator) != (".", "."):
                reading = digits.replace(",", ".") if mark == separator else large
                self.notes[f"{digits} is read as {reading}, since the file also has {example}"] = None
            return mark
        round_count = whole and bare and digits.endswith("000")
        if separator == "." and self.point_by_default and not self._marks and not round_count:
            if digits.endswith("0"):  # more often a thousand than a decimal, where points group digits
                self.notes[f"the point in {digits} is read as a decimal point"] = None
            return "."
        if whole and bare and not round_count:
            return _OTHER[separator]
        why = "the file has both decimal points and decimal commas" if self._marks else "nothing in the file settles it"
        raise _two_readings(digits, why)

    def _settle_money(self, digits: str, bare: bool) -> str:
        """Nobody writes 250 as 250.000, so the file's other decimals never settle that it is."""
        why = "a price with three digits after its only separator has both readings"
        if not self.settles_money:
            raise _two_readings(digits, why)
        mark = self._settle(digits, bare, whole=False)
        if mark in digits and digits.endswith("0"):
            raise _two_readings(digits, why)
        return mark


def _two_readings(digits: str, why: str) -> Unreadable:
    large = digits.replace(digits[-4], "")
    small = digits.replace(",", ".").rstrip("0").rstrip(".")
    clear = f"{small}0" if _TWO_READINGS.fullmatch(small) else small
    return Unreadable(f"{digits} could be {large} or {small}, and {why}", f"Write {large} or {clear}")
