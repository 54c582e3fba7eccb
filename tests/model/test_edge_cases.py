"""Inventories with parts left out, and the places where the equations need a reading."""

import pytest

from tests.support.cells import Cells
from tests.support.examples import evaluate, workbook_bytes

SAVER = {"name": "a", "checkpoint_size": "1 TB", "checkpoint_interval": "1000 s", "checkpoint_pause": "50 s"}
SAVER |= {"retained": 1}
READER = {"name": "a", "read_rate": "1 GB/s"}
DEGENERATE = {
    "a name alone": {"jobs": [{"name": "a"}]},
    "no reads, no scenario": {"jobs": [SAVER]},
    "no checkpoints, but a scenario": {"jobs": [READER], "recovery": [{"name": "r"}, {"name": "n", "scope": "node"}]},
    "sizes missing": {
        "jobs": [SAVER | {"checkpoint_size": None, "checkpoint_mode": "tiered", "read_bytes": "1 TB", "exports": 1}],
        "data": [{"name": "d"}],
        "recovery": [{"name": "r", "rto": "1 h"}],
    },
    "zeros": {
        "jobs": [
            SAVER | {"gpus": 0, "retained": 0, "checkpoint_mode": "async", "snapshot_pause": "0 s", "mtbi": "1 h"}
        ],
        "data": [{"name": "d", "size": "0 TB"}],
        "schedule": {"enforced_by": "Partitions", "overlaps": [{"name": "empty", "jobs": []}]},
        "site": {"gpu_mtbi": "1 h", "node_nvme": "0 TB", "gpu_hour_price": 0},
        "recovery": [{"name": "r", "jobs": [], "rto": "1 s", "detection": "1 s"}],
    },
    "no rate left": {"jobs": [SAVER | {"write_rate": "2 GB/s"}], "site": {"write_service": "1 GB/s"}},
}


@pytest.mark.parametrize("name", DEGENERATE)
def test_no_cell_shows_an_error(name):
    cells = Cells(workbook_bytes(evaluate(DEGENERATE[name])))
    assert cells.formulas and cells.errors() == {}


def test_what_does_not_apply_is_zero_and_what_is_missing_is_not():
    idle, gaps = evaluate(DEGENERATE["a name alone"]), evaluate(DEGENERATE["sizes missing"])
    for name in ("read_burst", "write_burst", "shared_live", "archive_usable", "timeline_peak"):
        assert idle.site(name).value == 0 and gaps.site(name).value is None, name
    assert gaps.site("write_required").reason == "needs checkpoint_size or parameters (a)"
    assert gaps.site("shared_data").reason == "needs size (d)"


def test_steady_writes_that_take_the_whole_service_leave_a_queue_that_never_drains():
    evaluation = evaluate(DEGENERATE["no rate left"])
    assert evaluation.site("backlog_drain_time").reason == "steady writes leave no rate for checkpoints"
    assert evaluation.site("timeline_peak").value == 4  # four saves; the steady writes' own excess is no checkpoint
    assert {evaluation.check(name).result for name in ("drain_keeps_up", "drain_deadline")} == {"fail"}


def test_the_rate_that_the_rto_needs_meets_it_exactly_or_is_not_computed():
    beside_read = {"allocation": "100 s", "validation": "50 s", "starts_after": {"loader_preparation": "allocation"}}
    scenarios = {
        "in turn": {"allocation": "100 s", "validation": "100 s"},
        "hidden loader": beside_read | {"loader_preparation": "800 s"},
        "loader too slow": beside_read | {"loader_preparation": "900 s"},  # late, even with an instant read
        "no time": {"allocation": "1000 s"},
    }

    def restoring(rates):
        rows = [
            row | {"name": name, "rto": "1000 s", "restore_rate": rates.get(name)} for name, row in scenarios.items()
        ]
        return evaluate({"jobs": [SAVER], "recovery": rows})

    without_rates = restoring({})
    needed = {name: without_rates.row("recovery", name, "restore_rate_required") for name in scenarios}
    rates = {name: reading.value for name, reading in needed.items() if reading.value}
    assert rates == pytest.approx({"in turn": 1000 / 800, "hidden loader": 1000 / 850})
    assert needed["loader too slow"].reason == needed["no time"].reason == "the other stages leave no time to read"
    at_those_rates = restoring({name: f"{rate!r} GB/s" for name, rate in rates.items()})
    assert [at_those_rates.row("recovery", name, "recovery_slack").value for name in rates] == [0, 0]


def test_a_lone_scenario_gives_the_sites_recovery_time_without_an_rto():
    scenario = {"name": "r", "restore_rate": "10 GB/s", "detection": "20 s"}
    lone = evaluate({"jobs": [SAVER], "recovery": [scenario]})
    assert (lone.site("recovery_time").value, lone.site("recovery_slack").value) == (120, None)
    pair = evaluate({"jobs": [SAVER], "recovery": [scenario, scenario | {"name": "s", "rto": "1 h"}]})
    assert pair.site("recovery_time").reason == "needs rto (r)"
