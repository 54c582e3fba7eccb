"""A test runs on the fitted layout, and in a campaign on the full one too. `@pytest.mark.layouts` names others."""

import json

import pytest

from tests.support import layouts
from workbook.auditor import baseline
from workbook.inventory.records import to_plain

_fresh_builds = {}


def pytest_generate_tests(metafunc):
    marker, campaign = metafunc.definition.get_closest_marker("layouts"), metafunc.config.getoption("campaign") > 1
    names = marker.args if marker else layouts.LAYOUTS if campaign else layouts.LAYOUTS[:1]
    metafunc.parametrize("layout", names, indirect=True)


@pytest.fixture(autouse=True)
def layout(request, monkeypatch):
    monkeypatch.setattr(layouts.layout, "name", request.param)
    return request.param


@pytest.fixture(autouse=True)
def each_plan_laid_out_once(monkeypatch):
    """Every audit lays its plan out again to check the manifest, and most tests audit one of two plans."""
    build = baseline._built

    def remembered(inventory, like):
        key = json.dumps([to_plain(inventory), like.model_version, like.fit is None])
        if key not in _fresh_builds:
            _fresh_builds[key] = build(inventory, like)
        return _fresh_builds[key]

    monkeypatch.setattr(baseline, "_built", remembered)
