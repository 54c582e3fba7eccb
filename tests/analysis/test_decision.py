"""The years, the options and the trade-off, against arithmetic done here."""

import io
import json
import zipfile

import pytest
from click.testing import CliRunner
from pytest import approx

import workbook
from tests.support.examples import evaluate, example_evaluation, example_path
from workbook.analysis.options.report import option_changes
from workbook.analysis.show.report import ledger_blocks
from workbook.calculation.evaluation import Evaluation
from workbook.calculation.options import OptionSet
from workbook.calculation.tradeoff import Tradeoff
from workbook.cli import main
from workbook.formats.report.render import as_text
from workbook.inventory.options import apply_option
from workbook.inventory.records import Address
from workbook.procurement.appendix import appendix_bytes
from workbook.sheets.build import BuiltWorkbook

PLAN = example_path("five-years")
DISCOUNTED_YEARS = sum(1.08**-k for k in range(5))


def run(*words, exits=0):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == exits, result.output
    return result


def as_json(*words):
    return json.loads(run(*words, "--format", "json").stdout)


def changed(*settings, plan=PLAN):
    return workbook.evaluate(workbook.load(plan, settings=settings))


def test_the_ledger_of_years():
    years = workbook.years(PLAN)
    usable = [(500 * 1.3**k + 100 + 200 * k + 12) / 0.8 for k in range(1, 6)]
    assert list(years["shared_usable"]) == approx(usable)
    assert years.loc[3, "shared_purchase"] == approx((usable[2] - usable[1]) * 450 * 0.9**2)
    assert years.loc[1, "support"] == approx(0.15 * (usable[0] * 450 + 10 * 2000 + 50 * 4000))
    assert (years["paid_phased"] * years["discount"]).sum() == approx(2618203.39)


@pytest.mark.parametrize("years", ["0", "2.5", ""])
def test_totals_need_whole_years(years):
    figure = changed(f"site.planning_years={years}").to_dict()["figures"]["cost_phased"]
    assert (figure["value"], figure["reason"]) == (None, "needs whole planning_years, at least 1")


def test_a_changed_horizon_is_worked_out_like_a_fresh_one():
    calculation = example_evaluation("five-years").calculation
    for years in (0, 2, 9):
        found = calculation.changed({Address("site", "", "planning_years"): float(years)}).column("site.cost_phased")[0]
        assert (found if years else None) == changed(f"site.planning_years={years}").figures["cost_phased"]


def test_monthly_prices_alone_give_the_totals_that_the_years_would():
    plan = example_path("cluster-512")
    mean, by_year = changed(plan=plan).figures, changed("site.discount_rate=0", plan=plan).figures
    assert by_year["cost_phased"] < by_year["cost_upfront"] == approx(24 * mean["monthly_cost"])
    assert mean == approx(by_year)
    assert workbook.years(plan)["paid_phased"].sum() == approx(mean["cost_phased"])


@pytest.mark.parametrize(
    ("delivery", "budget", "result"),
    [
        ("phased", 2_984_000, "fail"),
        ("phased", 2_985_000, "pass"),
        ("upfront", 3_886_000, "fail"),
        ("upfront", 3_887_000, "pass"),
    ],
)
def test_the_budget_is_held_to_the_cash_of_the_plan_as_delivered(delivery, budget, result):
    assert changed(f"site.budget={budget}", f"site.delivery={delivery}").checks["within_budget"] == result


@pytest.fixture(scope="module")
def options():
    return as_json("options", PLAN)["options"]


@pytest.mark.parametrize(
    "name",
    [*(each for each in ("Base", "Five-minute pause")), "Async saves"],
)
def test_an_option_has_the_figures_of_show_with_the_same_settings(name, options):
    settings = [word for path, value in options[name]["changes"].items() for word in ("--set", f"{path}={value}")]
    assert options[name]["figures"] == as_json("show", PLAN, *settings)["figures"]


def test_the_options_stand_side_by_side(options):
    assert list(options) == ["Base", "Five-minute pause", "Async saves"]
    assert as_json("show", PLAN, "--option", "Async saves")["figures"] == options["Async saves"]["figures"]
    summaries = [option["summary"] for option in options.values()]
    assert [each["write_required"] for each in summaries] == [50, 10, 5]
    assert [each["stall_cost"] for each in summaries] == approx([s / 1800 * 512 * 2.5 * 24 for s in (60, 300, 10)])
    assert [each["lost_work_mean"] for each in summaries] == [960, 1200, 1510]


def test_an_option_says_what_an_approved_value_hides():
    approved = {"figure": "read_required", "value": "30 GB/s", "reason": "r", "approved_by": "F", "date": "2026-12-01"}
    options = {"Less": {"jobs.A.read_rate": "5 GB/s"}, "Same": {"jobs.A.nodes": 2}}
    plan = evaluate({"jobs": [{"name": "A", "read_rate": "20 GB/s"}], "adjustments": [approved], "options": options})
    assert option_changes(OptionSet(plan)) == [
        "Less: jobs.A.read_rate = 5 GB/s. Read throughput is held at its approved value, and is calculated as 5 GB/s",
        "Same: jobs.A.nodes = 2",
    ]
    on_the_sheet = BuiltWorkbook(plan).blueprint.sheets["options"].cells["changes"]
    *_, less, same = (cell.content for cell in on_the_sheet.values())
    assert less.endswith("is calculated as 5 GB/s")
    assert same == "jobs.A.nodes: 2"


def test_options_share_one_currency():
    with pytest.raises(workbook.WorkbookError, match="cannot change the currency"):
        evaluate({"jobs": [{"name": "A"}], "options": {"Euro": {"currency": "EUR"}}})


def test_an_option_comes_before_the_settings_and_diff_takes_one():
    words = ("--set", "jobs.pretrain.checkpoint_pause=30s", "--option", "Five-minute pause")
    assert as_json("show", PLAN, *words)["figures"]["write_required"]["value"] == 100
    assert "checkpoint_pause" in run("diff", PLAN, PLAN, "--option", "Five-minute pause").stdout
    assert 'there is no option "Cheap"' in run("rfp", PLAN, "--option", "Cheap", exits=2).stderr


@pytest.mark.parametrize(
    "command",
    [
        "uncertainty --draws 10",
        "tradeoff --write 5",
        "options",
        "show",
        "sensitivity",
        "explain read_warm",
        "explain rto_met",
    ],
)
def test_the_heading_names_the_option_and_the_settings(command, tmp_path):
    job = "{name: A, checkpoint_size: 1 TB, checkpoint_interval: 1 h, checkpoint_pause: 60 s, retained: 1}"
    (plan := tmp_path / "plan.yaml").write_text(f"jobs: [{job}]\noptions: {{Slow: {{jobs.A.checkpoint_pause: 5 min}}}}")
    name, *others = command.split()
    heading = run(name, plan, *others, "--option", "slow", "--set", "jobs.A.retained=2").stdout.partition("\n\n")[0]
    assert 'with option "Slow" and jobs.A.retained=2' in " ".join(heading.split())


def test_the_tradeoff_of_synchronous_saves():
    report = as_json("tradeoff", PLAN, "--write", "160,40,80")
    for point, service in zip(report["points"], (40, 80, 160), strict=True):
        hours_a_year = 3000 / service / 1800 * 512 * 24 * 365
        stalls, throughput = hours_a_year * 2.5 * DISCOUNTED_YEARS, service * 4000 * (1 + 0.15 * DISCOUNTED_YEARS)
        assert point["pauses"] == approx({"pretrain": 3000 / service})
        found = [point[key] for key in ("gpu_hours_lost", "stall_cost", "throughput_cost", "total_cost")]
        assert found == approx([5 * hours_a_year, stalls, throughput, stalls + throughput])
    assert (report["cheapest"], report["fails_below"]) == (80, {"pause_met": 50})
    assert [point["failed_checks"] for point in report["points"]] == [["pause_met"], [], []]


def test_the_tradeoff_says_where_lost_hours_are_capped():
    # 3 TB every 1,800 s needs 1.67 GB/s.
    report = as_json("tradeoff", PLAN, "--write", "0.5,1,2")
    assert [point["gpu_hours_lost"] for point in report["points"][:2]] == approx([512 * 24 * 365 * 5] * 2)
    assert "At 1 GB/s or less, a job is always stalled" in report["conclusions"][-1]


def test_show_says_why_synchronous_writes_exceed_those_required():
    words = "Synchronous writes are for comparison"
    plans = (apply_option(example_evaluation("five-years").inventory, name) for name in ("Base", "Async saves"))
    assert [words in as_text(ledger_blocks(Evaluation(plan))) for plan in plans] == [False, True]


@pytest.mark.parametrize("price", [100, 4000, 400_000])
def test_its_own_span_holds_the_burst_and_the_optimum(price):
    frame = workbook.tradeoff(workbook.load(PLAN, settings=f"site.write_price={price} /GB/s"))
    stalls = 3000 / 1800 * 512 * 24 * 365 * 2.5 * DISCOUNTED_YEARS
    optimum = (stalls / (price * (1 + 0.15 * DISCOUNTED_YEARS))) ** 0.5
    assert frame.index[0] < optimum < frame.index[-1] and 50 in frame.index
    assert frame.index[frame["cheapest"]][0] == approx(optimum, rel=0.25)


def test_without_prices_or_years_it_gives_the_hours_of_one_year_and_says_what_to_state():
    bare = ("--set", "site.gpu_hour_price=", "--set", "site.planning_years=", "--write", "50")
    report = as_json("tradeoff", PLAN, *bare)
    assert (report["points"][0]["gpu_hours_lost"], report["cheapest"]) == (approx(512 * 24 * 365 / 30), None)
    assert "state site.gpu_hour_price" in report["conclusions"][-1]
    assert Tradeoff(evaluate({"jobs": [{"name": "A", "read_rate": "1 GB/s"}]})).points == []
    for wrong in ("0", "fast", "40,,80"):
        run("tradeoff", PLAN, "--write", wrong, exits=2)


def test_a_total_is_explained_down_to_the_prices():
    text = run("explain", PLAN, "cost_phased").stdout
    assert "year 5" in text and "450" in text


def test_the_decision_reaches_the_board_and_no_supplier():
    evaluation = example_evaluation("five-years")
    public, internal = (appendix_bytes(evaluation, ".md", internal=each).decode() for each in (False, True))
    secrets = ("2,618,203", "3,000,000", "Async saves", "GPU-hours lost", "P90", " 700 TB", "USD/")
    assert [each for each in secrets if each in internal] == list(secrets)
    assert [each for each in secrets if each in public] == []
    assert "2,270 TB for year 3" in public
    assert "The decision" not in appendix_bytes(example_evaluation("worked"), ".md", internal=True).decode()


def test_the_boards_docx_has_a_chart_for_each_answer():
    with zipfile.ZipFile(io.BytesIO(appendix_bytes(example_evaluation("five-years"), ".docx", internal=True))) as docx:
        charts = b"".join(docx.read(name) for name in docx.namelist() if name.startswith("word/charts/chart")).decode()
    titles = ("Payments by year", "Total cost, phased", "Cost at each write speed", "over the draws")
    assert [title for title in titles if title not in charts] == []
