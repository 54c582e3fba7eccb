"""The list of a kit's files, by which a later kit knows those that nobody has touched."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

CHECKSUMS = "kit.sha256"
_LINE = re.compile(r"^([0-9a-f]{64})  ((?:tests/)?\w[\w.-]*)$", re.MULTILINE)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _sealed(lines: str) -> bytes:
    return f"# Check with: sha256sum -c {CHECKSUMS}\n# This list: {_digest(lines.encode())}\n{lines}".encode()


def checksums_bytes(files: Mapping[str, bytes]) -> bytes:
    return _sealed("".join(f"{_digest(data)}  {name}\n" for name, data in sorted(files.items())))


def untouched_files(folder: Path) -> set[Path]:
    """What an earlier kit wrote here and still stands as it was written."""
    checksums = _contents(folder / CHECKSUMS) or b""
    listed = _LINE.findall(checksums.decode(errors="replace"))
    if checksums != _sealed("".join(f"{digest}  {name}\n" for digest, name in listed)):
        return set()
    kept = {folder / name for digest, name in listed if (data := _contents(folder / name)) and _digest(data) == digest}
    return kept | {folder / CHECKSUMS}


def _contents(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.is_file() else None
    except OSError:
        return None
