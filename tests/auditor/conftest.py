"""A test runs on the fitted layout, and in a campaign on the full one too. `@pytest.mark.layouts` names others."""

import pytest

from tests.support import layouts


def pytest_generate_tests(metafunc):
    marker, campaign = metafunc.definition.get_closest_marker("layouts"), metafunc.config.getoption("campaign") > 1
    names = marker.args if marker else layouts.LAYOUTS if campaign else layouts.LAYOUTS[:1]
    metafunc.parametrize("layout", names, indirect=True)


@pytest.fixture(autouse=True)
def layout(request, monkeypatch):
    monkeypatch.setattr(layouts.layout, "name", request.param)
    return request.param
