import gc
import os
import shutil

import pytest
from hypothesis import settings

from tests.support import office

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

gc.set_threshold(200_000)  # as the command does: a workbook is millions of objects and next to no cycles
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each process that a test starts would compile every module again

# `-m fast` leaves out each test that needs a spreadsheet program, or whose id starts with one of these.
SLOW = (
    "tests/auditor/",
    "tests/cli/test_answers.py",
    "tests/cli/test_build.py",
    "tests/cli/test_process.py",
    "tests/cli/test_review.py",
    "tests/excel/test_written_files.py",
    "tests/procurement/acceptance/test_full_scale.py",
    "tests/procurement/appendix/test_numbers.py",
    "tests/procurement/kit/",
    "tests/procurement/test_model_versions.py",
    "tests/procurement/test_tender.py",
    "tests/release/",
    "tests/sheets/",
    "tests/test_api.py",
    "tests/test_walkthrough.py",
)
# It takes these all the same, so that it builds a workbook and audits some.
FAST = tuple(
    f"tests/release/test_releases.py::test_today_gives_what_the_release_gave[0.1.0-{case}]"
    for case in ("build cluster-512", "audit worked", "audit drift and input changes", "compare three bids")
)


def pytest_addoption(parser):
    parser.addoption("--campaign", type=int, default=1, help="run this many times as many seeded random inventories")


def pytest_generate_tests(metafunc):
    """`@pytest.mark.seeds(5)` runs a test with `seed` from 0 to 4, and further in a campaign."""
    if marker := metafunc.definition.get_closest_marker("seeds"):
        metafunc.parametrize("seed", range(marker.args[0] * metafunc.config.getoption("campaign")))


def pytest_collection_modifyitems(config, items):
    """A test that is marked `in_campaign` runs only with `--campaign 2` or more."""
    if config.getoption("campaign") < 2:
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("in_campaign")])
        items[:] = [item for item in items if not item.get_closest_marker("in_campaign")]


def pytest_itemcollected(item):
    slow = item.nodeid.startswith(SLOW) or {"libreoffice", "gnumeric"}.intersection(item.fixturenames)
    if not slow or item.nodeid in FAST:
        item.add_marker(pytest.mark.fast)


@pytest.fixture(scope="session")
def libreoffice():
    office.require(office.find_soffice(), "LibreOffice Calc (libreoffice-calc)")
    office.require(office.find_uno_python(), "LibreOffice's Python bridge (python3-uno)")
    with office.LibreOffice() as running:
        yield running


@pytest.fixture(scope="session")
def gnumeric():
    office.require(shutil.which("ssconvert"), "Gnumeric's ssconvert (gnumeric)")
    return office.Gnumeric()
