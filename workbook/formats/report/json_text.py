"""JSON as `json.dumps(indent=2)` writes it, but quick for the million numbers of a trace."""

import json
from typing import Any

_NUMBERS = {int, float}


def as_json(value: Any, margin: str = "\n") -> str:
    """Infinity and NaN are refused, as JSON has neither."""
    inner = margin + "  "
    if value and isinstance(value, dict):
        members = (f"{json.dumps(str(key))}: {as_json(one, inner)}" for key, one in value.items())
        return "{" + inner + f",{inner}".join(members) + margin + "}"
    if value and isinstance(value, list | tuple):
        if set(map(type, value)) <= _NUMBERS:
            # With `indent`, json falls back from its C encoder to Python.
            items = json.dumps(value, separators=(f",{inner}", ": "), allow_nan=False)[1:-1]
        else:
            items = f",{inner}".join(as_json(one, inner) for one in value)
        return "[" + inner + items + margin + "]"
    return json.dumps(value, allow_nan=False)
