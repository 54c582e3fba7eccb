"""Figures from outside this code: the cases' expected values, and published ones."""

import pytest
import yaml

from tests.support.examples import EXAMPLES, ROOT, evaluate, example_evaluation, example_path

CASES = sorted(ROOT.glob("tests/cases/*.expected.yaml"))
GIB_IN_TB = 2**30 / 1e12


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.name.split(".")[0])
def test_a_case_gives_its_expected_figures_and_checks(path):
    evaluation, case = example_evaluation(path.name.split(".")[0]), yaml.safe_load(path.read_text())
    tolerances = case.pop("tolerance")
    for name, value in case.pop("figures").items():
        assert evaluation.site(name).value == pytest.approx(value, rel=1e-6, abs=tolerances.get(name, 0)), name
    for table in ("jobs", "recovery"):
        for row, figures in case.pop(table, {}).items():
            assert {name: evaluation.row(table, row, name).value for name in figures} == pytest.approx(
                figures, rel=1e-6
            )
    for name in case.pop("not_computed"):
        assert evaluation.site(name).value is None and evaluation.site(name).reason.startswith("needs"), name
    for name, status in case.pop("status", {}).items():
        assert evaluation.status(evaluation.site(name)) == status, name
    for name, result in case.pop("checks").items():
        assert evaluation.check(name).result == result, name
    assert case == {}


def test_every_example_is_hypothetical_and_all_but_the_smallest_have_expected_values():
    assert {path.name.split(".")[0] for path in CASES} == set(EXAMPLES) - {"minimal"}
    assert all(example_path(name).read_text().startswith("# Hypothetical") for name in EXAMPLES)


def saving(name, **values):
    return {"name": name, "checkpoint_interval": "1 h", "checkpoint_pause": "120 s", "retained": 1} | values


def test_fourteen_bytes_a_parameter_give_the_checkpoints_that_mlperf_storage_measured():
    measured = {8_030_261_248: 104.7045, 69_882_617_856: 911.2121, 405_853_388_800: 5292.2487}  # v2.0, closed/ANL; GiB
    evaluation = evaluate({"jobs": [saving(str(n), parameters=n, bytes_per_parameter=14) for n in measured]})
    for parameters, gibibytes in measured.items():
        size = evaluation.row("jobs", str(parameters), "generation_size").value
        assert size == pytest.approx(gibibytes * GIB_IN_TB, rel=0.0002)


def test_young_and_daly_intervals_as_in_llnl_scr():
    jobs = [
        saving("rare", checkpoint_size="1 TB", mtbi="24 h"),
        saving("frequent", checkpoint_size="1 TB", checkpoint_pause="300 s", mtbi="900 s"),
        saving("hopeless", checkpoint_size="1 TB", checkpoint_pause="300 s", mtbi="100 s"),
    ]
    evaluation = evaluate({"jobs": jobs})
    found = [evaluation.row("jobs", job["name"], f"{who}_interval").value for job in jobs for who in ("young", "daly")]
    assert found == pytest.approx([4553.680, 4474.031, 734.847, 548.455, 244.949, 100], abs=0.0005)


@pytest.mark.parametrize(
    "ratios", [{"8+8": 2, "10+6": 1.6, "14+2": 1.143}, {"4+2": 1.5, "8+3": 1.375, "3x": 3}], ids=["minio", "ceph"]
)
def test_raw_over_usable_as_in_the_erasure_code_docs(ratios):
    tiers = dict(zip(("shared", "nearline", "archive"), ratios, strict=True))
    data = [{"name": tier, "size": "100 TB", "tier": tier} for tier in tiers]
    protections = {tier: {"protection": scheme} for tier, scheme in tiers.items()}
    evaluation = evaluate({"jobs": [{"name": "idle"}], "data": data, "tiers": protections})
    for tier, scheme in tiers.items():
        ratio = evaluation.site(f"{tier}_raw").value / evaluation.site(f"{tier}_usable").value
        assert ratio == pytest.approx(ratios[scheme], abs=0.0005)
