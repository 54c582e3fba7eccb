import gc
import inspect
import os
import shutil
from itertools import filterfalse

import pytest
from hypothesis import settings

from tests.support import office
from tests.support.fresh_builds import laid_out_once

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
    parser.addoption("--campaign", type=int, default=1, help="2 or more runs every case, and that many times the seeds")


def pytest_generate_tests(metafunc):
    """`@pytest.mark.seeds(5)` runs a test with `seed` from 0 to 4, and further in a campaign."""
    if marker := metafunc.definition.get_closest_marker("seeds"):
        metafunc.parametrize("seed", range(marker.args[0] * metafunc.config.getoption("campaign")))


def waits_for_a_campaign(item):
    """`@pytest.mark.in_campaign(but=["worked"])` leaves out each case whose id holds none of those texts."""
    marker = item.get_closest_marker("in_campaign")
    return marker and not any(text in item.callspec.id for text in marker.kwargs.get("but", ()))


@pytest.hookimpl(wrapper=True)
def pytest_pycollect_makeitem(obj):
    """A case that is renamed must not slip out of the usual run."""
    cases = yield
    for marker in obj.pytestmark if inspect.isfunction(obj) and cases and hasattr(obj, "pytestmark") else ():
        for text in marker.kwargs.get("but", ()):
            assert any(text in case.callspec.id for case in cases), f"{obj.__name__} has no case {text!r}"
    return cases


def pytest_collection_modifyitems(config, items):
    if config.getoption("campaign") < 2:
        config.hook.pytest_deselected(items=list(filter(waits_for_a_campaign, items)))
        items[:] = filterfalse(waits_for_a_campaign, items)


def pytest_itemcollected(item):
    slow = item.nodeid.startswith(SLOW) or {"libreoffice", "gnumeric"}.intersection(item.fixturenames)
    if not slow or item.nodeid in FAST:
        item.add_marker(pytest.mark.fast)


@pytest.fixture(scope="session", autouse=True)
def each_plan_laid_out_once():
    with laid_out_once():
        yield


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
