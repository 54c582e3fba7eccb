"""The inputs that a reviewed workbook holds, and the inventory that they are meant to be."""

from .reading import Inputs

__all__ = ["Inputs"]
