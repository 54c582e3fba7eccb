"""Size storage for a GPU cluster from a job inventory, and audit the workbook when it comes back.

The names in `__all__` are the whole public interface; every submodule is private.
"""

from .api import AuditResult, Inventory, Result, audit, build, evaluate, load, options, tradeoff, uncertainty, years
from .errors import WorkbookError

__all__ = [
    "AuditResult",
    "Inventory",
    "Result",
    "WorkbookError",
    "audit",
    "build",
    "evaluate",
    "load",
    "options",
    "tradeoff",
    "uncertainty",
    "years",
]
