"""Where the shipped templates and example inventories are, and which release they belong to."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def data_folder(name: str) -> Path:
    """`templates` or `inventories`: inside an installed package, or beside it in a checkout."""
    installed = _PACKAGE / "_data" / name
    return installed if installed.is_dir() else _PACKAGE.parent / name


def release() -> str:
    """The version of this package."""
    from importlib.metadata import version  # slow to import, and few commands need it

    return version("gpu-storage-workbook")
