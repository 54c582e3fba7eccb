"""Other people's text, made fit for one line of a sheet or a report."""

_JOINERS = "\u200c\u200d"  # unseen, but part of the spelling in some scripts
_LONGEST_TEXT = 2000


def plain(text: str) -> str:
    """Someone's text on one line, without control characters, and short enough for a cell and a formula's result."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() or char in _JOINERS else " " for char in text)
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST_TEXT else f"{line[:_LONGEST_TEXT]}..."
