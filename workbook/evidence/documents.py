"""The JSON documents in a tool's output, whatever text stands before or between them."""

import json
import re
from typing import Any

from ..errors import Problem, WorkbookError

_OPENING = re.compile(r'\{\s*"')
_NO_NUMBER = re.compile(r'("\s*:\s*)-?(?:nan|inf)\b', re.IGNORECASE)  # as C prints them, which is no JSON


class JsonObject(dict[str, Any]):
    """An object that remembers which keys it gave twice with different values. The last one stands."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self._pairs = pairs
        self.disputed = {key for key, value in pairs if self[key] != value} if len(self) < len(pairs) else set()

    def every(self, key: str) -> list[Any]:
        """Each value that the key was given, in order."""
        return [value for each, value in self._pairs if each == key]

    def refuse_disputed(self, *keys: str) -> None:
        if disputed := self.disputed.intersection(keys):
            raise ValueError(f"{min(disputed)} stands twice, with different values")


def json_documents(file: str, text: str) -> tuple[list[JsonObject], str]:
    """Each document, and the text around them."""
    decoder = json.JSONDecoder(object_pairs_hook=JsonObject, strict=False)
    text = _NO_NUMBER.sub(r"\1null", text)
    documents, around, position = [], [], 0
    while opening := _OPENING.search(text, position):
        around.append(text[position : opening.start()])
        try:
            document, position = decoder.raw_decode(text, opening.start())
        except json.JSONDecodeError as error:
            mend = "Save the whole output of a finished run, with nothing else writing to the file"
            raise WorkbookError(
                Problem(file, "the JSON is cut short or broken", mend, f"line {error.lineno}")
            ) from None
        documents.append(document)
    return documents, "\n".join([*around, text[position:]])
