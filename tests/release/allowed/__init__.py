"""Every way in which today's results may differ from a release's, each with its reason. Added keys need no entry."""

from . import audits, plans, tenders
from .entry import Allowed

ALLOWED = [*plans.ALLOWED, *audits.ALLOWED, *tenders.ALLOWED]

__all__ = ["ALLOWED", "Allowed"]
