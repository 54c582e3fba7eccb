"""Users' text, made safe to show."""

import re
from functools import lru_cache

# Control characters, and marks that change the direction of text. Either could falsify what a report shows.
_UNSEEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_BREAKS = re.compile("\r\n|[\r\n\u2028\u2029]")
# An underscore inside a word, and an ampersand that starts no entity, mean nothing in Markdown.
_MARKUP = re.compile(r"[\\`*\[\]<>|~$#]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
# GitHub makes a link of a bare address, and would show the backslashes that escape the rest of it.
_STARTS_LINK = re.compile(r":(?<=[A-Za-z]:)(?=//)|\.(?<=www\.)")
_LIST_MARK = re.compile(r"^(\d*)([-+=.)])(?=\s|$|[-=])")


def visible(text: str) -> str:
    """The text with each control character spelled out. Line breaks stay."""
    spelled = _UNSEEN.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    return _BREAKS.sub("\n", spelled).replace("\t", " ")


@lru_cache(maxsize=4096)  # a long table repeats its units and statuses
def markdown(text: str) -> str:
    """The text as one line of Markdown that shows exactly that text, in a paragraph or a table cell."""
    escaped = _STARTS_LINK.sub(r"\\\g<0>", _MARKUP.sub(r"\\\g<0>", visible(text).strip()))
    return _LIST_MARK.sub(r"\1\\\2", escaped).replace("\n", "<br>")
