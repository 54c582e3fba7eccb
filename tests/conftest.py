import gc
import os
import shutil

import pytest
from hypothesis import is_hypothesis_test, settings

pytest.register_assert_rewrite("tests.support")  # a failure there shows its values too

from tests.support import office  # noqa: E402

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

gc.set_threshold(200_000)  # a workbook is millions of objects and next to no cycles
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each process that a test starts would compile every module again
os.environ.setdefault("MALLOC_TOP_PAD_", "67108864")  # asking for memory in large steps saves LibreOffice a tenth

# `-m fast` runs the tests whose ids start with one of these, but none that uses a spreadsheet program or Hypothesis.
FAST = (
    "tests/calculation/",
    "tests/evidence/",
    "tests/formats/",
    "tests/inventory/",
    "tests/model/",
    "tests/procurement/requirements/",
    # The main commands, from end to end.
    *(
        f"tests/release/test_releases.py::test_today_gives_what_the_release_gave[0.1.0-{case}]"
        for case in (
            *("build cluster-512", "audit worked", "audit drift and input changes", "explain rto_met"),
            *("sensitivity worked", "diff two plans", "compare three bids", "accept a pass"),
        )
    ),
)


def pytest_addoption(parser):
    parser.addoption("--campaign", type=int, default=1, help="Runs seeded tests with that many times the seeds")


def pytest_generate_tests(metafunc):
    """`@pytest.mark.seeds(5)` runs a test with `seed` from 0 to 4, and further in a campaign."""
    if marker := metafunc.definition.get_closest_marker("seeds"):
        metafunc.parametrize("seed", range(marker.args[0] * metafunc.config.getoption("campaign")))


def pytest_itemcollected(item):
    is_slow = is_hypothesis_test(item.obj) or {"libreoffice", "gnumeric"}.intersection(item.fixturenames)
    if item.nodeid.startswith(FAST) and not is_slow:
        item.add_marker(pytest.mark.fast)


def pytest_runtest_logfinish():
    """What outlives a test is a shared workbook, so Python need not search it for cycles again."""
    gc.collect()
    gc.freeze()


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
