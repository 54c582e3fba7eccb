"""Inputs that are typed in another unit than the ledgers use, because nobody gives a sample's size in TB."""

from typing import NamedTuple

from ..formats.kinds import Kind
from ..model.declare import Constant
from ..model.fields import TIERS
from ..model.ledgers.constants import UNIT_FACTORS


class HandyUnit(NamedTuple):
    unit: str
    constant: Constant
    sign: str  # of the operation that converts a typed value with the constant

    @property
    def factor(self) -> float:
        return self.constant.value if self.sign == "*" else 1 / self.constant.value


NOISE = 0.000000001  # the share by which a value and its conversion may differ, and still be the same
_DAYS = HandyUnit("days", UNIT_FACTORS[86400.0], "*")
_HOURS = HandyUnit("hours", Constant("seconds_per_hour", "Seconds in an hour", Kind.COUNT, "3,600 s/h", 3600), "*")
HANDY_UNITS = {
    "jobs.sample_size": HandyUnit("kB", Constant("kb_per_tb", "kB in a TB", Kind.COUNT, "10^9 kB/TB", 1e9), "/"),
    "jobs.shard_size": HandyUnit("GB", UNIT_FACTORS[1000.0], "/"),
    **{f"jobs.{tier}_until": _DAYS for tier in TIERS},
    "jobs.run_length": _DAYS,
    "jobs.final_kept_for": _DAYS,
    "jobs.mtbi": _HOURS,
    "site.gpu_mtbi": _HOURS,
}
