"""How far each assumption moves the requirements."""

from .study import Factor, Study, Trial, study

__all__ = ["Factor", "Study", "Trial", "study"]
