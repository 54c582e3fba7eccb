"""The function calls in a formula's text. Their arguments stay text, so a rewritten formula keeps its spelling."""

from collections.abc import Iterator
from typing import NamedTuple

from openpyxl.formula.tokenizer import Token, Tokenizer


class WrittenCall(NamedTuple):
    spelling: str  # the function's name, as the file has it
    args: list[str]

    @property
    def name(self) -> str:
        return self.spelling.upper().removeprefix("_XLFN.")

    def with_args(self, *args: str) -> str:
        return f"{self.spelling}({','.join(args)})"


class Reference(NamedTuple):
    text: str


def pieces(text: str) -> Iterator[WrittenCall | Reference | str]:
    """The outermost calls, the references between them, and all else as text."""
    call, depth = None, 0
    for token in Tokenizer(f"={text}").items:
        if call:
            depth += {Token.OPEN: 1, Token.CLOSE: -1}.get(token.subtype, 0)
            if depth == 0:
                yield call._replace(args=[arg.strip() for arg in call.args])
                call = None
            elif depth == 1 and token.subtype == Token.ARG:
                call.args.append("")
            else:
                call.args[-1] += token.value
        elif token.type == Token.FUNC:
            start, colon, name = token.value.removesuffix("(").rpartition(":")  # as in A1:INDEX(
            yield from pieces(start) if start else ()
            yield colon
            call, depth = WrittenCall(name.strip(), [""]), 1
        elif token.subtype == Token.RANGE:
            reference = token.value.strip().removeprefix(":")  # as in INDEX(...):A9
            before, _, after = token.value.partition(reference or ":")
            yield from (before, Reference(reference), after) if reference else (token.value,)
        else:
            yield token.value


def as_call(text: str, name: str) -> WrittenCall | None:
    """The call, if the text is nothing but one call of that function."""
    found = [piece for piece in pieces(text) if piece != ""] if text else []
    return found[0] if len(found) == 1 and isinstance(found[0], WrittenCall) and found[0].name == name else None
