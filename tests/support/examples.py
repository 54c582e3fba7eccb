"""The shipped examples, each worked out and built once for a test process. Do not change what these return."""

from functools import cache, lru_cache
from pathlib import Path

from tests.support.generate import random_inventory
from workbook.calculation.evaluation import Evaluation
from workbook.inventory.read import inventory_from_data, read_inventory
from workbook.sheets.build import BuiltWorkbook

ROOT = Path(__file__).parents[2]
EXAMPLES = tuple(sorted(path.stem.removeprefix("example-") for path in ROOT.glob("inventories/example-*.yaml")))


def example_path(name):
    return ROOT / "inventories" / f"example-{name}.yaml"


@cache
def example_evaluation(name):
    return Evaluation(read_inventory(example_path(name)))


_built = lru_cache(maxsize=48)(BuiltWorkbook)
_bytes = lru_cache(maxsize=48)(BuiltWorkbook.bytes)


def built(evaluation, full=False):
    return _built(evaluation, full=full)


def workbook_bytes(evaluation, full=False):
    return _bytes(built(evaluation, full))


def example_bytes(name):
    return workbook_bytes(example_evaluation(name))


def evaluate(data):
    """An inventory given as plain dicts, shaped like the YAML."""
    return Evaluation(inventory_from_data(data))


@cache
def random_evaluation(seed):
    return evaluate(random_inventory(seed))
