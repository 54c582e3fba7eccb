"""A digest inside each appendix, by which an unedited one is known and may be replaced."""

import hashlib
import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

from ...errors import WorkbookError
from ...files import read_bytes
from ...formats.xlsx.package import DAMAGE, MAX_UNPACKED

_LIMIT = 100_000_000
_COMMENT = b"\n<!-- workbook appendix, sha256 "
_PROPERTIES = "docProps/core.xml"
_IDENTIFIER, _END = b"<dc:identifier>", b"</dc:identifier>"


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode()


def _with_comment(body: bytes) -> bytes:
    return body + _COMMENT + _digest(body) + b" -->\n"


def sealed_markdown(text: str) -> bytes:
    return _with_comment(text.encode())


def _with_identifier(parts: Mapping[str, bytes]) -> dict[str, bytes]:
    """The parts with the document's identifier set to the digest of everything else."""
    head, _, rest = parts[_PROPERTIES].partition(_IDENTIFIER)
    tail = rest.partition(_END)[2]
    others = {**parts, _PROPERTIES: head + tail}
    digest = _digest(b"".join(name.encode() + _digest(others[name]) for name in sorted(others)))
    return {**parts, _PROPERTIES: head + _IDENTIFIER + digest + _END + tail}


def _parts(package: zipfile.ZipFile) -> dict[str, bytes]:
    return {name: package.read(name) for name in package.namelist()}


def sealed_parts(data: bytes) -> dict[str, bytes]:
    """The parts of a docx that has an identifier, sealed."""
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        return _with_identifier(_parts(package))


def is_untouched_appendix(path: Path) -> bool:
    """Whether this tool wrote the file and nobody has edited it. Other line ends and a byte order mark are no edit."""
    try:
        data = read_bytes(path, _LIMIT)
        if data.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(io.BytesIO(data)) as package:
                parts = _parts(package) if sum(part.file_size for part in package.infolist()) <= MAX_UNPACKED else {}
            return _PROPERTIES in parts and parts == _with_identifier(parts)
    except (WorkbookError, RuntimeError, *DAMAGE):  # an encrypted part raises RuntimeError
        return False
    text = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").rstrip(b"\n") + b"\n"
    return text == _with_comment(text.rpartition(_COMMENT)[0])
