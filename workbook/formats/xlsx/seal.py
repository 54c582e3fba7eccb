"""Tells an untouched .xlsx output from an edited one, by a digest of the file that is kept in its zip comment."""

import hashlib
import struct
from pathlib import Path

_PREFIX = b"gpu-storage-workbook sha256 "
_LENGTH = len(_PREFIX) + 64


def sealed(archive: bytes) -> bytes:
    """The archive must have no comment yet: its last two bytes are that comment's length."""
    unsealed = archive[:-2] + struct.pack("<H", _LENGTH)
    return unsealed + _seal(unsealed)


def _seal(unsealed: bytes) -> bytes:
    return _PREFIX + hashlib.sha256(unsealed).hexdigest().encode()


def is_untouched_workbook(path: Path) -> bool:
    """Whether the file is byte for byte as this tool wrote it."""
    data = path.read_bytes()
    return data[-_LENGTH:] == _seal(data[:-_LENGTH])
