"""Other people's files, which are kept in a folder `shared` beside the checkout and never committed."""

import pytest

from tests.support.examples import ROOT
from tests.support.office import require

SHARED = ROOT.parent / "shared"


def public(name):
    """A file or folder in there. Without `shared` the test skips. If only `name` is missing, it fails in CI."""
    if not SHARED.is_dir():
        pytest.skip("needs the public files in ../shared")
    require((SHARED / name).exists(), f"../shared/{name}")
    return SHARED / name
