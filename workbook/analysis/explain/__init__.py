"""How a value came about: its arithmetic as it really went, down to the inputs."""

from .lookup import find_value_keys
from .steps import Explainer, Step

__all__ = ["Explainer", "Step", "find_value_keys"]
