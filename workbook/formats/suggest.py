"""Suggestions for a misspelled name."""

import difflib
from collections.abc import Collection

from .cells import key_of


def nearest(typed: str, known: Collection[str], cutoff: float = 0.6) -> str | None:
    spellings = {key_of(name): name for name in known}
    close = difflib.get_close_matches(key_of(typed[:100]), spellings, n=1, cutoff=cutoff)
    return spellings[close[0]] if close else None


def did_you_mean(typed: str, known: Collection[str], otherwise: str = "") -> str:
    """A mend that names the nearest known name or, if none is near, the first few."""
    if close := nearest(typed, known):
        return f"Did you mean {close}?"
    return otherwise or f"Use one of: {', '.join(list(known)[:12])}{', ...' if len(known) > 12 else ''}"
