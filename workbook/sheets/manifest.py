"""What a workbook carries so that it can be audited: its blueprint, its inputs and its figures as issued.

It is cell text on a hidden sheet, because only that survives every spreadsheet program.

Nothing private may stand on a hidden sheet. So the manifest is locked with the private values as issued, which stand
in sight. Whoever clears one of those makes the manifest unreadable.
"""

import base64
import hashlib
import json
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ..calculation.evaluate import Calculation
from ..inventory.records import Inventory, from_plain, to_plain
from ..model.versions import MODEL_VERSION
from .blueprint import Blueprint
from .file_format import MANIFEST_MARKER
from .private_values import private_values

FORMAT_VERSION = 3  # formats 1 and 2 are not locked, and format 1 has no fit
_FIRST_LOCKED = 3
MANIFEST_TITLE = "Manifest"

_CHUNK = 30_000  # a cell holds 32,767 characters
_SALT = 32  # characters
_LARGEST = 500_000_000
_HEAD = re.compile(r"format (\d+), sha256 ([0-9a-f]{64})")
_PART = re.compile(r"part (\d+): (\S+)")

Issued = dict[str, float | str]  # site figures and checks by id; text where there is no number


def issued_figures(calculation: Calculation, blueprint: Blueprint) -> Issued:
    """The figures and checks that an audit reports on, as the model gives them."""
    values = {id: calculation.column(id)[0] for id in blueprint.reported if id in calculation.model.quantities}
    return {id: value if isinstance(value, float) else str(value) for id, value in values.items()}


class LaterRelease(Exception):
    """A later release built the workbook."""


class Damaged(Exception):
    """The manifest cannot be read."""


class Locked(Exception):
    """The manifest is whole, but the private values that unlock it are no longer as issued."""


def key_of(values: Iterable[object]) -> bytes:
    """A key from some cells' values. It ignores their order, and all that saving a file can change in them."""
    spelled = (f"{value:.10g}" if isinstance(value, float) else re.sub(r"[\W_]", "", str(value)) for value in values)
    return "\n".join(sorted(spelled)).encode("utf-8", "replace")


def key_of_inventory(inventory: Inventory) -> bytes:
    return key_of(value for _, value in private_values(inventory))


def _ciphered(data: bytes, key: bytes, salt: str) -> bytes:
    """Locks the data, or unlocks it: each byte is combined with one of a stream that the key gives."""
    stream = hashlib.shake_256(salt.encode() + key).digest(len(data))
    return (int.from_bytes(data) ^ int.from_bytes(stream)).to_bytes(len(data))


@dataclass
class Manifest:
    model_version: int
    blueprint: Blueprint
    inventory: Inventory
    issued: Issued
    fit: dict[str, Any] | None = None  # what the workbook was fitted for; None if it holds the whole model
    intact: bool = True  # it matches its digest
    release: str = ""  # the version that built it; 0.1.0 and 0.2.0 did not say

    @property
    def is_full(self) -> bool:
        return self.fit is None or bool(self.fit.get("full"))

    def cells(self) -> list[str]:
        data = {
            "model": self.model_version,
            "blueprint": self.blueprint.to_plain(),
            "inventory": to_plain(self.inventory),
            "issued": self.issued,
            "fit": self.fit,
            "release": self.release,
        }
        plain = zlib.compress(json.dumps(data, separators=(",", ":"), default=dict).encode())
        salt = hashlib.sha256(plain).hexdigest()[:_SALT]  # so that no two manifests share a stream
        packed = salt + base64.b64encode(_ciphered(plain, key_of_inventory(self.inventory), salt)).decode()
        parts = (packed[start : start + _CHUNK] for start in range(0, len(packed), _CHUNK))
        return [
            "Keep this sheet as it is: `workbook audit` compares the workbook with it.",
            MANIFEST_MARKER,
            f"format {FORMAT_VERSION}, sha256 {hashlib.sha256(packed.encode()).hexdigest()}",
            *(f"part {number}: {part}" for number, part in enumerate(parts, 1)),
        ]

    @classmethod
    def from_cells(cls, texts: Iterable[str], file: str, keys: Iterable[bytes] = ()) -> "Manifest":
        """One of the `keys` must unlock it."""
        texts = list(texts)
        head = next(filter(None, map(_HEAD.fullmatch, texts)), None)
        if head and int(head[1]) > FORMAT_VERSION:
            raise LaterRelease
        parts = sorted((int(found[1]), found[2]) for found in map(_PART.fullmatch, texts) if found)
        packed = "".join(part for _, part in parts)
        intact = head is not None and head[2] == hashlib.sha256(packed.encode()).hexdigest()
        try:
            is_locked = not packed.startswith("eJ") if head is None else int(head[1]) >= _FIRST_LOCKED
            plain = _unlocked(packed, keys, intact=intact) if is_locked else base64.b64decode(packed)
            data: dict[str, Any] = json.loads(zlib.decompressobj().decompress(plain, _LARGEST))
            if intact and data["model"] > MODEL_VERSION:  # it may have fields that this release does not know
                raise LaterRelease
            blueprint, inventory = Blueprint.from_plain(data["blueprint"]), from_plain(data["inventory"], file)
            issued, built_by = dict(data["issued"]), str(data.get("release", ""))
            return cls(data["model"], blueprint, inventory, issued, data.get("fit"), intact, built_by)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, zlib.error) as error:
            raise Damaged from error


def _unlocked(packed: str, keys: Iterable[bytes], *, intact: bool) -> bytes:
    salt, locked = packed[:_SALT], base64.b64decode(packed[_SALT:])
    for key in (*keys, b""):
        if hashlib.sha256(plain := _ciphered(locked, key, salt)).hexdigest().startswith(salt):
            return plain
    raise Locked if intact else Damaged
