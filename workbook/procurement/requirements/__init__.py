"""The numbered requirements, on which the appendix, the response sheet and the acceptance tests all stand."""

from .derive import RESTORE_SOURCES, requirements, requirements_and_gaps
from .load import Headcount, Load
from .requirement import Gap, Requirement, gap_blocks, requirement_id
from .topics import MIXED_PARTS, TIER_OF, Direction, Topic

__all__ = [
    "MIXED_PARTS",
    "RESTORE_SOURCES",
    "TIER_OF",
    "Direction",
    "Gap",
    "Headcount",
    "Load",
    "Requirement",
    "Topic",
    "gap_blocks",
    "requirement_id",
    "requirements",
    "requirements_and_gaps",
]
