"""The numbered requirements, on which the appendix, the response sheet and the acceptance tests all stand."""

from .derive import requirements, requirements_and_gaps
from .load import Headcount, Load
from .requirement import Gap, Requirement
from .topics import Direction, Topic

__all__ = ["Direction", "Gap", "Headcount", "Load", "Requirement", "Topic", "requirements", "requirements_and_gaps"]
