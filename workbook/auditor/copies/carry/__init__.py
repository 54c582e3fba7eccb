"""Carries reviewers' sheets, names and comments into a workbook that is built from theirs."""

from .rebuilding import Reviewed, rebuilt_bytes

__all__ = ["Reviewed", "rebuilt_bytes"]
