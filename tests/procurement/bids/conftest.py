import pytest

from tests.support.bids import compared
from workbook.procurement.bids.report import comparison_json


@pytest.fixture
def judge(tmp_path):
    """One bid, as the JSON gives it."""
    return lambda answers, **plan: comparison_json(compared(tmp_path, answers, **plan))["bids"][0]
