import pytest

from tests.support.bids import compared
from workbook.report.bids import comparison_json


@pytest.fixture
def judge(tmp_path):
    """One bid, as the JSON gives it."""
    return lambda answers, **plan: comparison_json(compared(tmp_path, answers, **plan))["bids"][0]
