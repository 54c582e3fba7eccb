import re

import pytest

from tests.support.appendix import markdown_of, on_github, page_tables, page_texts, word_parts, word_texts
from tests.support.examples import EXAMPLES, ROOT, evaluate, example_evaluation, random_evaluation
from tests.support.generate import large_inventory
from workbook.calculation.evaluation import Evaluation
from workbook.inventory.records import Inventory
from workbook.procurement.appendix import appendix_bytes
from workbook.procurement.appendix.context import template_context
from workbook.procurement.requirements import Topic, requirements_and_gaps

SAVES = {"checkpoint_size": "1 TB", "checkpoint_interval": "1000 s", "checkpoint_pause": "100 s", "retained": 2}
HOSTILE = [
    "a|b \\| c",
    "*x* _y_ ~~z~~ `c` **",
    "<b>bold</b> <!-- x",
    "[red](u) ![i](u) [^1]",
    "{{ 7 * 7 }} {% raw %}",
    "# 1. - + > $x$",
    "=SUM(A1) @all 'q' \"q\"",
    "&amp; &#65; <w:p/>",
    "ends in \\",
    "学习 עברית",
    "1) first",
    "www.example.com/_a_",
    "https://example.com/a*b",
]


def test_the_example_in_output_is_current():
    """Renew it with: workbook rfp inventories/example-worked.yaml -o output/example-worked-rfp.md"""
    kept = (ROOT / "output" / "example-worked-rfp.md").read_text(encoding="utf-8")
    assert kept == markdown_of(example_evaluation("worked"))


def test_the_worked_example_has_its_figures_in_their_rows():
    rows = [row for table in page_tables(on_github(markdown_of(example_evaluation("worked")))) for row in table]
    starts = {tuple(row[:length]) for row in rows for length in (2, 4)}
    assert starts >= {
        ("Warm reads", "8 GB/s"),
        ("Cold reads", "23 GB/s"),
        ("Synchronous writes", "25 GB/s"),
        ("Draining writes", "5 GB/s"),
        ("Warm reads", "64 Gb/s", "91.43 Gb/s", "114.3 Gb/s"),
        ("Synchronous writes", "200 Gb/s", "285.7 Gb/s", "357.1 Gb/s"),
        ("Shared live", "270 TB"),
        ("Shared usable", "337.5 TB"),
        ("Checkpoint read", "180 s", "300 s", "480 s"),
        ("Recovery time", "690 s"),
        ("Slack against the RTO", "210 s"),
    }


def check_whole(evaluation):
    markdown = markdown_of(evaluation, internal=True)
    page = on_github(markdown)
    texts = page_texts(page)
    titles = [heading.text for heading in page.iter("h2")]
    asked = [titles.index(title) for title in ("Summary", "Requirements", "Questions for suppliers")]
    assert asked == sorted(asked) and not any(title.startswith("Annex") for title in titles[: asked[-1]])
    assert "not computed" not in markdown_of(evaluation)
    assert len(page_tables(page)) == markdown.count("\n| ---")
    assert all(len(table) > 1 for table in page_tables(page))
    assert not re.search(r"\*\*|\bNone\b(?![.,:])|\bnan\b|\{\{|\| ---", "\n".join(texts))
    for heading in page.iter("h2", "h3"):
        following = heading.getnext()
        assert following is not None
        assert str(following.tag) not in ("h2", heading.tag), f"{heading.text} is empty"
    found, gaps = requirements_and_gaps(evaluation)
    assert {each.shall for each in found} | {gap.id for gap in gaps} <= set(texts)
    assert all(any(each.topic.test in text for text in texts) for each in found)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_is_whole_on_github(name):
    check_whole(example_evaluation(name))


@pytest.mark.seeds(3)
def test_a_random_plan_is_whole_on_github(seed):
    check_whole(random_evaluation(seed))


@pytest.mark.parametrize(
    "job", [None, {"name": "idle"}, {"name": "unsized", **{key: SAVES[key] for key in SAVES if "size" not in key}}]
)
def test_a_section_with_nothing_to_say_is_left_out(job):
    evaluation = evaluate({"jobs": [job]}) if job else Evaluation(Inventory())  # a reviewer can delete every job
    check_whole(evaluation)
    titles = re.findall("^## (.*)", markdown_of(evaluation), re.MULTILINE)
    assert [title for title in titles if title != "Annex: workload" and "capacity" not in title] == [
        *("Summary", "Requirements", "Questions for suppliers", "Acceptance sequence")
    ]


def test_the_environment_comes_before_the_requirements():
    evaluation = evaluate({"jobs": [{"name": "j"}], "environment": {"fabric": "RoCE"}, "site": {"cluster_nodes": 8}})
    assert "| Fabric | RoCE |\n| Cluster nodes | 8 |" in markdown_of(evaluation).partition("## Requirements")[0]


def test_a_read_that_the_rto_sets_has_its_time():
    scenario = {"name": "s", "rto": "900 s", "detection": "100 s"}
    assert "| at most 800 s |" in markdown_of(evaluate({"jobs": [{"name": "j", **SAVES}], "recovery": [scenario]}))


def test_an_internal_copy_opens_with_a_page_for_the_board():
    evaluation = example_evaluation("five-years")
    page = markdown_of(evaluation, internal=True).partition("<!-- new page -->")[0]
    assert re.findall("^### (.*)", page, re.MULTILINE) == ["What to buy", "What it costs", "The options", "The risk"]
    cash = evaluation.site("cash_phased").number
    assert f"{cash:,.0f} USD in cash over 5 years. That leaves {3e6 - cash:,.0f} of the budget of 3,000,000" in page
    assert "1,210 TB of fast shared storage now" in page  # (650 + 300 + 12) ÷ 0.8
    assert "with no more GPU time lost to saves: “Async saves”." in page
    assert re.search(r"exceeding the budget is 5\d%", page) and "_" not in page


def test_a_phased_tier_shows_its_last_year_in_the_summary():
    summary = markdown_of(example_evaluation("five-years")).partition("## Requirements")[0]
    assert "at least 1,210 TB, expanded to 3,720 TB by year 5" in summary  # (500 × 1.3^5 + 1,100 + 12) ÷ 0.8


def test_a_replayed_cluster_that_grows_shows_its_mixes_and_what_it_is_sized_for():
    jobs = [
        {"name": "big", "nodes": 2, "gpus": 16, "read_rate": "1 GB/s", **SAVES},
        {"name": "small", "instances": 3, "nodes": 1, "gpus": 4, "read_rate": "1 GB/s"},
    ]
    site = {"cluster_nodes": 2, "cluster_gpus": 16, "planned_gpus": 32, "replay_burst_share": "60%"}
    markdown = markdown_of(evaluate({"jobs": jobs, "site": site | {"replay_average_multiple": 1}}))
    assert "| Sized for | The planned cluster, of 4 nodes." in markdown
    # Six small jobs take 24 of the 32 GPUs, and leave room for half of a big one. Two big ones write the most.
    assert "| Job 1 | 2 | 0.5 | 2 |\n| Job 2 | 6 | 6 | 0 |" in markdown
    assert "at least 6.5 GB/s of reads at the read endpoint to 4 clients" in markdown
    assert "| Write burst | 12 GB/s | Steady writes + the saves that meet in a replay" in markdown


def test_every_topic_is_tested_in_one_step_of_the_sequence():
    assert {topic.step for topic in Topic} == {"materials", "bulk", "metadata", "mixed", "windows", "restore"}


@pytest.mark.parametrize(
    ("scenario", "said"),
    [
        ({"rto": "900 s", "restore_rate": "10 GB/s"}, []),
        ({"rto": "50 s", "restore_rate": "10 GB/s"}, ["overruns the RTO"]),
        ({"rto": "50 s", "restore_rate": "10 GB/s", "allocation": "60 s"}, ["No storage can meet"]),
        ({"rto": "900 s", "restore_rate": "10 GB/s", "restore_from": "local-nvme"}, ["would not hold"]),
    ],
)
def test_a_timeline_that_cannot_work_says_so(scenario, said):
    markdown = markdown_of(evaluate({"jobs": [{"name": "j", **SAVES}], "recovery": [{"name": "s", **scenario}]}))
    assert re.findall("overruns the RTO|No storage can meet|would not hold", markdown) == said


def test_assumptions_list_defaults_and_leave_out_what_is_measured():
    tables = page_tables(on_github(markdown_of(example_evaluation("cluster-512"), internal=True)))
    assumed = dict(next(table for table in tables if table[0] == ["Where", "Assumed values"]))
    assert "bytes per parameter: 16 bytes (default)" in assumed["Job “multimodal-8b”"]
    assert "warm hit rate" not in assumed["Job “multimodal-8b”"]
    assert "warm hit rate: 50%" in assumed["Job “adapters”"]
    assert "margin" not in assumed["Site"]


def test_a_gap_is_told_without_the_names_of_fields_and_rows():
    tables = page_tables(on_github(markdown_of(evaluate({"jobs": [{"name": "my_job", "read_bytes": "1 TB"}]}))))
    gaps = {row[0]: row[3] for table in tables if table[0][-1] == "Why no threshold is set" for row in table}
    assert gaps["R01"] == gaps["R07"] == "The buyer has not yet fixed the read window"


def test_many_jobs_leave_the_summary_short():
    summary, *others = page_tables(on_github(markdown_of(evaluate(large_inventory(60)))))
    assert len(summary) < 45
    assert sum(row[0].startswith(("R19-", "R20-")) for table in others for row in table) > 30


def test_users_text_stays_text_in_both_forms():
    event = "two\nlines\x07 | *x*"
    evaluation = evaluate(
        {
            "title": HOSTILE[1] + " #",
            "boundaries": {"cache_tier": event},
            "jobs": [{"name": name, "read_rate": "1 GB/s", "notes": name, **SAVES} for name in HOSTILE],
            "data": [{"name": name, "size": "1 TB"} for name in HOSTILE],
            "schedule": {"enforced_by": HOSTILE[5], "overlaps": [{"name": name, "jobs": [name]} for name in HOSTILE]},
            "recovery": [{"name": name, "event": name, "jobs": [name], "rto": "1 h"} for name in HOSTILE],
        }
    )
    page = on_github(markdown_of(evaluation, internal=True))
    texts = page_texts(page)
    assert not page.xpath("//b|//img|//del|//code|//pre|//sup|//a[not(starts-with(@href, '#'))]")
    assert texts[0] == f"For the board: {HOSTILE[1]} #"
    assert "two\nlines\\x07 | *x*" in texts
    for name in HOSTILE:
        assert {name, f"Scenario “{name}”", f"Event: {name}", f"Job “{name}”"} <= set(texts)
    in_word = word_texts(appendix_bytes(evaluation, ".docx", internal=True))
    assert [text.split() for text in in_word] == [text.split() for text in texts]


def test_only_an_internal_copy_has_prices_costs_owners_sources_and_notes():
    provenance = {"owner": "SECRET-owner", "source": "SECRET-source"}
    evaluation = evaluate(
        {
            "currency": "XAU",
            "notes": "SECRET-plan",
            "provenance": provenance,
            "boundaries": {"cache_tier": "NVMe", "notes": "SECRET-boundaries"},
            "jobs": [{"name": "j", "gpus": 10, "replicas_per_day": 1, "notes": "SECRET-job", **SAVES}],
            "data": [{"name": "d", "size": "97 TB", "notes": "SECRET-data"}],
            "site": {"gpu_hour_price": 7.319, "egress_price": "61.73 /TB", "notes": "SECRET-site"},
            "tiers": {"shared": {"price": "43.21 /TB-month", "notes": "SECRET-tier"}},
            "recovery": [{"name": "s", "rto": "1 h", "notes": "SECRET-scenario"}],
        }
    )
    # 125 TB × 43.21 a month; 10% × 10 GPUs × 7.319 × 24 a day; 61.73 × 30 a month.
    money = ["7.319", "61.73", "43.21", "5,401", "175.7", "1,852"]
    places = ("owner", "source", "plan", "boundaries", "job", "data", "site", "tier", "scenario")
    secrets = money + [f"SECRET-{place}" for place in places]
    for internal in (False, True):
        package = b"".join(word_parts(appendix_bytes(evaluation, ".docx", internal=internal)).values()).decode(
            errors="replace"
        )
        context = repr(template_context(evaluation, internal))
        for text in (markdown_of(evaluation, internal=internal), package, context):
            assert [secret for secret in secrets if secret in text] == (secrets if internal else [])
