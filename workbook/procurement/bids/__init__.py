"""The sheet that suppliers fill in, and the comparison of those that come back."""

from .response_sheet import response_sheet_bytes

__all__ = ["response_sheet_bytes"]
