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


def pytest_addoption(parser):
    parser.addoption("--campaign", type=int, default=1, help="run this many times as many seeded random inventories")


def pytest_generate_tests(metafunc):
    """`@pytest.mark.seeds(5)` runs a test with `seed` from 0 to 4, and further in a campaign."""
    if marker := metafunc.definition.get_closest_marker("seeds"):
        metafunc.parametrize("seed", range(marker.args[0] * metafunc.config.getoption("campaign")))


def pytest_configure(config):
    config.addinivalue_line("markers", "seeds(count): run with each `seed` below count × --campaign")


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
