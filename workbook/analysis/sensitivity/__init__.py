"""How far each assumption moves the requirements."""

from .study import Factor, Move, Study, study

__all__ = ["Factor", "Move", "Study", "study"]
