"""Today's model, and those of earlier releases, by which their workbooks are judged.

released/N.json holds the declarations of version N. `python -m workbook.model.versions` writes today's.
"""

import json
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ..formats.kinds import Kind
from .declare import Check, Constant, Figure, Ledger, Used
from .fields import FIELDS, Bounds, Field
from .ledgers import CHECKS, MAIN_LEDGERS, WORKING_LEDGERS
from .model import Model

# Raise this for a new field or figure, or a changed formula, once this version has been released.
MODEL_VERSION = 3
# By version: why each quantity's formula changed. Commands quote this when a figure of an older workbook moves.
REASONS: dict[int, dict[str, str]] = {
    2: dict.fromkeys(
        ("site.read_burst", "site.restore_demand", "recovery.restore_needed", "recovery.node_restore"),
        "a restore now counts only in the overlaps where its jobs run",
    ),
    3: {
        **dict.fromkeys(
            ("jobs.node_read", "jobs.node_write", "jobs.node_shard", "recovery.node_restore"),
            "jobs smaller than a node now share one, and a job writes from no more nodes than it has writers",
        ),
        "jobs.drain_window": "a draining job's default window is now half the interval",
        "jobs.served_stall_fraction": "independent saves are now priced at their mean pause",
        **dict.fromkeys(
            ("site.read_required", "site.write_required", "site.shared_usable"),
            "a requirement of 0 that nobody stated is now not computed",
        ),
    },
}

RELEASED = Path(__file__).with_name("released")
_DECLARATIONS = {kind.__name__: kind for kind in (Model, Field, Bounds, Ledger, Figure, Constant, Used, Check)}


@cache
def current_model() -> Model:
    sections = {section: tuple(declared.values()) for section, declared in FIELDS.items()}
    return Model(MODEL_VERSION, sections, MAIN_LEDGERS, WORKING_LEDGERS, CHECKS)


@cache
def model_of(version: int) -> Model:
    if version == MODEL_VERSION:
        return current_model()
    return from_stored((RELEASED / f"{version}.json").read_bytes())


def as_stored(model: Model) -> str:
    """JSON, with a line for each declaration."""
    return json.dumps(_plain(model), ensure_ascii=False).replace('{"is":', '\n{"is":') + "\n"


def from_stored(stored: str | bytes) -> Model:
    model: Model = _restored(json.loads(stored))
    return model


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        stated = {each.name: getattr(value, each.name) for each in fields(value)}
        stated = {each.name: stated[each.name] for each in fields(value) if stated[each.name] != each.default}
        return {"is": type(value).__name__} | _plain(stated)
    if isinstance(value, dict):
        return {key: _plain(part) for key, part in value.items()}
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return {"Kind": value.name} if isinstance(value, Kind) else value


def _restored(value: Any) -> Any:
    if not isinstance(value, dict):
        return tuple(map(_restored, value)) if isinstance(value, list) else value
    parts = {key: _restored(part) for key, part in value.items() if key != "is"}
    if "raw." in str(parts.get("formula")):  # models 1 and 2 counted slips in a workbook's cells; an inventory has none
        parts["formula"] = "0"
    if "Kind" in value:
        return Kind[value["Kind"]]
    return _DECLARATIONS[value["is"]](**parts) if "is" in value else parts


if __name__ == "__main__":
    (RELEASED / f"{MODEL_VERSION}.json").write_bytes(as_stored(current_model()).encode())
