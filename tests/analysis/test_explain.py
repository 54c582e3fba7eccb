import json
import math
import re

import pytest

from tests.support.examples import EXAMPLES, built, evaluate, example_evaluation
from tests.support.generate import random_inventory
from workbook.analysis.explain.lookup import find_value_keys
from workbook.analysis.explain.report import check_blocks, check_json, explanation_blocks, explanation_json
from workbook.analysis.explain.steps import Explainer
from workbook.calculation.dependencies import ValueKey
from workbook.errors import WorkbookError
from workbook.formats.report.render import as_markdown, as_text

SOME_EXAMPLES = ["cluster-512", "five-years"]  # between them they use overlaps, recovery, tiers and years
UNIT = r" (?:GB/TB|bits/byte|h/day|s/day|bytes/TB|"
UNIT += r"G[Bb]/s|ops/s|TB/day|TB/year|TB|s|bytes|years|per day|[A-Z]{3}/\(GB/s\)|[A-Z]{3}[\w/-]*)(?!\w)"
SPELLINGS = {
    "×": "*",
    "÷": "/",
    "−": "-",
    "^": "**",
    "≤": "<=",
    "≥": ">=",
    "√": "sqrt",
    "round up ": "up",
    "round down ": "down",
    "highest of ": "max",
    "lowest of ": "min",
    "binomial quantile of ": "quantile",
    ";": ",",
}


def quantile(trials, chance, confidence):
    chances = [math.comb(trials, n) * chance**n * (1 - chance) ** (trials - n) for n in range(trials + 1)]
    return next(n for n in range(trials + 1) if sum(chances[: n + 1]) >= confidence - 1e-9)


def worked_out(arithmetic):
    """What a reader with a calculator gets. Anything but numbers, units, [labels] and these signs is an error."""
    text = re.sub(UNIT, "", re.sub(r" \[[^\]]*\]", "", arithmetic)).replace(",", "")
    text = re.sub(r"([\d.]+)%", r"(\1/100)", text)
    for sign, python in SPELLINGS.items():
        text = text.replace(sign, python)
    functions = {"sqrt": math.sqrt, "max": max, "min": min, "quantile": quantile}
    functions |= {"up": lambda x: math.ceil(round(x, 5)), "down": lambda x: math.floor(round(x, 5))}
    return eval(text, {"__builtins__": {}}, functions)


def gives(arithmetic, result):
    # Six digits are printed, so a difference of near equals is only as exact as they are large.
    largest = max(abs(float(n.replace(",", ""))) for n in re.findall(r"\d[\d,.]*", re.sub(r"\[.*?\]", "", arithmetic)))
    slack = largest * 2e-5 if "−" in arithmetic else 1e-12
    divides_by_a_difference = re.search(r"÷ \([^)]*−", arithmetic)
    return worked_out(arithmetic) == pytest.approx(result, rel=5e-4 if divides_by_a_difference else 5e-5, abs=slack)


def listed_value_keys(evaluation):
    for quantity in evaluation.model.quantities.values():
        if quantity.public:
            rows = [0] if quantity.scope == "site" else evaluation.dependencies.rows(quantity.scope)
            yield from (ValueKey(quantity.id, row) for row in rows)


def text_of(evaluation, name, depth=None):
    return as_text(explanation_blocks(Explainer(evaluation), find_value_keys(evaluation, name), depth), 10_000)


def check_text(evaluation, name):
    return as_text(check_blocks(evaluation.model.checks[name], Explainer(evaluation), None), 10_000)


def printed_sums(text):
    """Each line of arithmetic, with the result printed above it."""
    for item in re.split(r"\n *- ", text)[1:]:
        head, *lines = item.split("\n\n")[0].splitlines()
        for line in lines:
            if line.strip().startswith("= "):
                yield line.strip()[2:], worked_out(re.search(r" = (-?[\d,.]*\d%?)", head)[1])


def assert_all_explained(evaluation):
    explainer, keys = Explainer(evaluation), list(listed_value_keys(evaluation))
    values = explanation_json(explainer, "", keys)["values"]
    for name, check in evaluation.model.checks.items():
        values |= check_json(check, explainer).get("values", {})
        assert name in as_text(check_blocks(check, explainer, None))
    json.dumps(values, allow_nan=False)
    for path, entry in values.items():
        assert all(operand in values for operand in entry["operands"])
        if isinstance(entry["value"], float) and entry["arithmetic"]:
            assert gives(entry["arithmetic"], entry["value"]), (path, entry)
        elif entry["arithmetic"]:  # a check's comparison, as it turned out
            left, sign, right = re.split(" ([≤≥<>]) ", entry["arithmetic"])
            assert worked_out(entry["arithmetic"]) or worked_out(left) == pytest.approx(worked_out(right), rel=1e-4)
            assert (sign in "≤<") == (entry["value"] == "pass")
    return explainer, keys


@pytest.mark.parametrize("example", SOME_EXAMPLES)
def test_every_figure_of_every_example_adds_up_as_printed(example):
    evaluation = example_evaluation(example)
    explainer, keys = assert_all_explained(evaluation)
    sums = set()
    for key in keys:
        assert find_value_keys(evaluation, explainer.step(key).path) == [key]
        text = as_text(explanation_blocks(explainer, [key], None), 10_000)
        assert not re.search(r"[A-Z]{2,}\(|leads_|tightest|\.(saves|member|position|covers)\b", text), text
        sums.update(printed_sums(text))
    assert len(sums) > 10
    assert [pair for pair in sums if not gives(*pair)] == []


@pytest.mark.seeds(2)
def test_random_inventories_add_up(seed):
    assert_all_explained(evaluate(random_inventory(seed)))


@pytest.mark.parametrize("example", SOME_EXAMPLES)
def test_every_path_that_is_printed_can_be_explained(example):
    evaluation = example_evaluation(example)
    explainer = Explainer(evaluation)
    for step in explainer.everything(listed_value_keys(evaluation)):
        if step.reading.quantity.scope != "steps":  # shown by cell alone
            assert find_value_keys(evaluation, step.path) == [step.reading.key]


@pytest.mark.parametrize("example", EXAMPLES)
def test_a_figure_that_is_not_computed_leads_to_an_input_that_is_not_given(example):
    evaluation = example_evaluation(example)
    explainer = Explainer(evaluation)
    for key in listed_value_keys(evaluation):
        needed = re.match(r"needs (\w+_\w+|nodes|gpus|mtbi)", evaluation.read(key).reason)
        if needed:
            missing = [step.path for step in explainer.everything([key]) if step.reading.reason == "not given"]
            assert any(path.endswith(needed[1]) for path in missing), (key, missing)


def test_a_sum_goes_down_to_inputs_with_their_provenance_and_cells():
    evaluation = example_evaluation("worked")
    text = text_of(evaluation, "read_warm")
    assert "= 3 GB/s [C] + 2.5 GB/s [A] + 2.5 GB/s [B]" in text
    assert "= 1.2 TB × 1,000 GB/TB ÷ 1 × (1 − 75%) ÷ 120 s" in text
    cell = built(evaluation).cell(evaluation.row("jobs", "A", "hit_rate"))
    assert f"hit rate = 75%, assumed (source 1)  [jobs.A.hit_rate, {cell}]" in text
    assert "Expansion = 1, default" in text
    assert re.search(r"1 +assumed +Storage architecture +2026-10-29 +planning estimate", text)


def test_a_highest_of_names_the_winner_and_opens_only_that():
    text = text_of(example_evaluation("cluster-512"), "write_burst")
    assert re.search(r"highest of \([\d.]+ GB/s \[weekends\]; [\d.]+ GB/s \[weekdays\]\)", text)
    assert "jobs.multimodal-8b.checkpoint_pause" in text
    assert "jobs.adapters" not in text
    assert "since checkpoint_mode is async" in text


def test_recovery_time_is_the_longest_chain_of_stages():
    text = text_of(example_evaluation("cluster-512"), "recovery.Rack lost.recovery_time")
    assert "45 s [redistribution] + 60 s [validation]" in text
    assert "= 510 s, beside these stages" in text


def test_a_value_is_explained_once():
    text = text_of(example_evaluation("worked"), "shared_live")
    assert text.count("[jobs.A.checkpoint_size,") == 1
    assert "See above: Generation size" in text


def test_depth_stops_the_tree():
    evaluation = example_evaluation("worked")
    assert "[read_burst," not in text_of(evaluation, "read_required", 0)
    assert "[read_burst," in text_of(evaluation, "read_required", 1)
    assert "[read_cold," not in text_of(evaluation, "read_required", 1)


def test_many_jobs_show_the_largest_and_gather_the_rest_but_json_is_whole():
    evaluation = evaluate({"jobs": [{"name": f"j{n}", "read_rate": f"{n} GB/s"} for n in range(1, 101)]})
    text = text_of(evaluation, "read_warm")
    assert "= 100 GB/s [j100] + 99 GB/s [j99]" in text
    assert "93 GB/s [j93] + 4,278 GB/s [92 more]" in text  # 92 × 93 ÷ 2
    assert len(text.splitlines()) < 80
    values = explanation_json(Explainer(evaluation), "read_warm", find_value_keys(evaluation, "read_warm"))["values"]
    assert values["jobs.j1.read_rate"]["value"] == 1
    assert "and 70 more" in text_of(evaluation, "jobs.read_warm")


def test_a_check_shows_each_subject_with_its_numbers():
    assert "690 s ≤ 900 s" in check_text(example_evaluation("worked"), "rto_met")
    job = {"checkpoint_size": "1 TB", "checkpoint_interval": "1 h", "checkpoint_pause": "100 s", "retained": 2}
    jobs = [{"name": "wide", "nodes": 10, **job}, {"name": "narrow", "nodes": 1, **job}]
    text = check_text(evaluate({"jobs": jobs, "site": {"client_rate": "5 GB/s"}}), "client_rate_fits")
    assert text.index("10 GB/s > 5 GB/s") < text.index("1 GB/s ≤ 5 GB/s")


@pytest.mark.parametrize(
    ("name", "paths"),
    [
        ("Read Warm", ["read_warm"]),
        ("site.read_warm", ["read_warm"]),
        ("network_margin", ["site.network_margin"]),
        ("tiers.shared.free_fraction", ["tiers.shared.free_fraction"]),
        ("jobs.LLAMA-3.1.read_warm", ["jobs.llama-3.1.read_warm"]),
        ("jobs.llama-3.1.read_rate", ["jobs.llama-3.1.read_rate"]),
        ("node_read", ["jobs.llama-3.1.node_read", "jobs.*b*.node_read"]),
        ("jobs.read_warm", ["jobs.llama-3.1.read_warm", "jobs.*b*.read_warm"]),
    ],
)
def test_names(name, paths):
    evaluation = evaluate({"jobs": [{"name": "llama-3.1", "read_rate": "1 GB/s"}, {"name": "*b*"}]})
    explainer, keys = Explainer(evaluation), find_value_keys(evaluation, name)
    assert [explainer.step(key).path for key in keys] == paths
    assert "*b*" not in as_markdown(explanation_blocks(explainer, keys, None))


@pytest.mark.parametrize(
    ("name", "mend"),
    [
        ("read_wram", "read_warm"),
        ("usable", "shared_usable, nearline_usable or archive_usable"),
        ("jobs.AA.read_warm", "Did you mean A?"),
        ("jobs.A.goodpit", "goodput"),
        ("jobs.A", "jobs.A.read_warm"),
        ("site.network_margn", "network_margin"),
        ("recovery.Full restrat.rto", "Full restart"),
    ],
)
def test_unknown_names_get_a_suggestion(name, mend):
    with pytest.raises(WorkbookError) as raised:
        find_value_keys(example_evaluation("worked"), name)
    assert mend in raised.value.problems[0].mend


def test_an_overlap_that_is_not_enforced_says_so():
    evaluation = evaluate({"jobs": [{"name": "A"}], "schedule": {"overlaps": {"day": ["A"]}}})
    with pytest.raises(WorkbookError, match="nothing enforces the schedule"):
        find_value_keys(evaluation, "overlaps.day.read_warm")
