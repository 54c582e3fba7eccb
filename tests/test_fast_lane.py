from tests.conftest import FAST
from tests.release.test_releases import CASES
from tests.release.test_releases import test_today_gives_what_the_release_gave as replayed
from tests.support.examples import ROOT


def test_the_fast_lane_names_only_what_exists():
    test = f"tests/release/test_releases.py::{replayed.__name__}"
    cases = {f"{test}[{release}-{case}]" for release in CASES for case in CASES[release]}
    assert [start for start in FAST if start not in cases and not (ROOT / start).is_dir()] == []
