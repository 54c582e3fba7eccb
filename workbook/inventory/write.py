"""An inventory as the bytes of a file. Reading them gives an equal inventory."""

from ..errors import Problem, WorkbookError
from .records import Inventory
from .write_data import json_bytes, yaml_bytes
from .write_table import job_table_bytes

YAML_SUFFIXES = (".yaml", ".yml")
DELIMITERS = {".csv": ",", ".tsv": "\t"}


def inventory_bytes(inventory: Inventory, suffix: str) -> bytes:
    """`suffix` picks the format. One that cannot hold all of this inventory raises `WorkbookError`."""
    suffix = suffix.lower()
    if suffix in YAML_SUFFIXES:
        return yaml_bytes(inventory)
    if suffix == ".json":
        return json_bytes(inventory)
    if suffix in DELIMITERS:
        return job_table_bytes(inventory, DELIMITERS[suffix])
    if suffix == ".xlsx":
        from .form import form_bytes

        return form_bytes(inventory)
    message = f"an inventory cannot be written as {suffix}" if suffix else "the file's name does not say its format"
    raise WorkbookError(Problem("", message, "End the name in .yaml, .json, .xlsx, .csv or .tsv"))
