"""Differences in audits and merges."""

from .entry import BOTH, Allowed

ALLOWED = [
    Allowed(BOTH, "audit mutated *", "/json/findings/order", "Findings with equal effects may come in another order."),
]
