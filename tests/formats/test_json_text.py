import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbook.formats.report.json_text import as_json

NUMBERS = st.integers() | st.floats(allow_nan=False, allow_infinity=False)
VALUES = st.recursive(
    st.none() | st.booleans() | st.text() | NUMBERS | st.lists(NUMBERS),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(st.text(), inner),
    max_leaves=12,
)


@given(VALUES)
def test_the_text_is_that_of_the_standard_library(value):
    assert as_json(value) == json.dumps(value, indent=2)


@pytest.mark.parametrize("value", [math.nan, [1.0, math.inf], {"runs": ["a", -math.inf]}])
def test_numbers_that_json_lacks_are_refused(value):
    with pytest.raises(ValueError, match="not JSON compliant"):
        as_json(value)
