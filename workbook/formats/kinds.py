"""What a value measures, and the one unit that it has once read."""

from enum import Enum

DASH = "–"  # starts the text of whatever is not computed


class Kind(Enum):
    """`noun` names the kind in messages. `unit` is the unit that every value of the kind is converted to."""

    SIZE = ("size", "TB")
    DURATION = ("duration", "s")
    RATE = ("data rate", "GB/s")
    LINK = ("link speed", "Gb/s")
    OPERATIONS = ("operation rate", "ops/s")
    FRACTION = ("percentage", "fraction")
    COUNT = ("whole number", "count")
    RATIO = ("number", "ratio")
    PARAMETERS = ("parameter count", "parameters")
    BYTES = ("number of bytes", "bytes")
    YEARS = ("number of years", "years")
    DAILY = ("number a day", "per day")
    GPU_PRICE = ("price for a GPU-hour", "¤/GPU-hour")
    TRANSFER_PRICE = ("price for an amount moved", "¤/TB")
    STORAGE_PRICE = ("price for an amount stored", "¤/TB-month")
    PURCHASE_PRICE = ("purchase price", "¤/TB")
    RATE_PRICE = ("price for throughput", "¤/(GB/s)")
    COST = ("cost", "¤")
    DAILY_COST = ("cost a day", "¤/day")
    MONTHLY_COST = ("cost a month", "¤/month")
    DAILY_SIZE = ("size a day", "TB/day")
    YEARLY_SIZE = ("size a year", "TB/year")
    FLAG = ("1 for yes or 0 for no", "1 or 0")
    TEXT = ("text", "")
    CHOICE = ("choice", "")
    DATE = ("date", "")
    PROTECTION = ("protection scheme", "")
    NAMES = ("list of job names", "")

    def __init__(self, noun: str, unit: str) -> None:
        self.noun = noun
        self.unit = unit  # ¤ stands for the inventory's currency
        self.numeric = bool(unit)

    @property
    def money(self) -> bool:
        return "¤" in self.unit

    def unit_in(self, currency: str) -> str:
        return self.unit.replace("¤", currency)
