import random
from pathlib import Path

import pytest
from pytest import approx

from tests.support.examples import ROOT
from tests.support.public import public
from workbook.evidence.draft.propose_cluster import _likely_counts

CASES = ROOT / "tests" / "cases" / "slurm"
RECORDS = CASES.with_name("records")
REAL = (CASES / "duplicates.txt").read_text()
HEADINGS = "JobID|JobName|Account|User|State|Start|End|ElapsedRaw|NNodes|AllocTRES\n"
START, HOUR = 1_767_225_600, 3600


def run(number, gpus, start, end, name="job", state="COMPLETED", account="lab"):
    nodes, start, end = -(-gpus // 8) or 1, START + round(start), START + round(end)
    tres = f"cpu=8,gres/gpu={gpus},node={nodes}" if gpus else "cpu=8,node=1"
    return f"{number}|{name}|{account}|kim|{state}|{start}|{end}|{end - start}|{nodes}|{tres}\n"


def size_of(job):
    return job["instances"], job["nodes"], job.get("gpus")


def figures(source):
    return [source[key] for key in ("gpu_runs", "gpu_hours", "peak_gpus", "node_failures")]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("duplicates.txt", [11, 0.2333, 21, 1]),
        ("default.txt", [10, 0.1756, 16, 0]),
        ("sacct.json", [11, 0.2344, 21, 1]),
    ],
)
def test_output_of_a_real_slurm(draft, name, expected):
    source = draft.source(CASES / name)
    assert (source["kind"], figures(source)) == ("slurm", approx(expected, abs=1e-4))
    assert ("without -D" in draft.said) is (name == "default.txt")


@pytest.mark.parametrize(
    ("name", "expected", "warning"),
    [
        ("gcm-multiline.txt", [2, 28_795.73, 1280, 0], "without -D"),
        ("mila-21.08.json", [1, 26.2119, 1, 0], "less than end − start"),
        ("mila-23.11.json", [1, 56_793.88, 2, 0], "runawayjobs"),
    ],
)
def test_public_records(draft, name, expected, warning):
    assert figures(draft.source(public("public/slurm") / name)) == approx(expected, rel=2e-6)
    assert warning in draft.said


@pytest.mark.parametrize(
    "text",
    [
        REAL.replace("\n", "|\n"),
        "$ sacct -D -P\n" + REAL + "\n" + REAL,
        REAL.replace("|", ";"),
        REAL.replace("|pretrain|", "|pre\ntrain|"),
        REAL.replace(",gres/gpu=16,node", ",gres/gpumem=80,node"),
        REAL + "13|13|waits|gpu|PENDING|2026-12-25T06:33:16|Unknown|Unknown|0|4|None assigned|gres/gpu=32|||\n",
    ],
    ids=["-p", "twice, after a prompt", "another delimiter", "line break", "types alone", "pending"],
)
def test_other_forms_of_the_same_history(draft, text):
    assert figures(draft.source(draft.file(text))) == approx([11, 0.2333, 21, 1], abs=1e-4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ((CASES / "fixed-width.txt").read_text(), "table for reading"),
        ("JobID|JobName|State\n1|a|COMPLETED\n", "has no Start, End and AllocTRES"),
        (run(1, 8, 0, 9), "without its headings"),
        (HEADINGS, "has no jobs"),
        (HEADINGS + run(1, 8, 0, 9) + run(2, 8, 0, 9)[:30], "line 3: this record does not fit"),
        (HEADINGS + run(1, 8, 0, 9).replace(str(START), "Ystday 10:00"), 'line 2: start: "Ystday 10:00" cannot be'),
        (HEADINGS + run(1, 8, 0, 9).replace(str(START), ""), "has no start"),
        (HEADINGS + run(1, 8, 9, 0).replace("|-9|", "|9|"), "before the job's start"),
        ((CASES / "sacct.json").read_text()[:5000], "missing or damaged"),
    ],
    ids=lambda each: each[:20],
)
def test_a_refusal_prints_the_command_to_run(draft, text, message):
    said = draft.refusal(draft.file(text))
    assert message in said
    assert "sacct -a -X -D -P" in said


def test_absent_gpu_accounting_is_unknown_and_not_zero(draft):
    file = draft.file(HEADINGS + run(1, 0, 0, HOUR, state="NODE_FAIL"))
    assert figures(draft.source(file)) == [None, None, None, 1]
    plan = draft.plan(file)
    assert (size_of(plan["nodes-1"]), plan["nodes-1"]["read_rate"], plan["site"]) == ((1, 1, None), "unknown", {})
    assert "GPUs are unknown" in draft.said


def test_a_run_across_a_change_of_clocks_takes_its_elapsed_time(draft):
    row = "1|a|lab|kim|COMPLETED|2026-03-29T01:00:00|2026-03-29T04:00:00|7200|1|gres/gpu=1\n"
    assert draft.source(draft.file(HEADINGS + row))["gpu_hours"] == 2


def test_a_run_that_starts_as_another_ends_does_not_overlap_it(draft):
    assert draft.plan(draft.file(HEADINGS + run(1, 8, 0, 60) + run(2, 8, 60, 90)))["gpu-8"]["instances"] == 1


def test_exports_that_overlap_count_each_run_once(draft):
    running = run(1, 8, 0, HOUR, state="RUNNING").replace(f"|{START + HOUR}|", "|Unknown|")
    files = draft.file(HEADINGS + running, "a"), draft.file(HEADINGS + run(1, 8, 0, 2 * HOUR, state="NODE_FAIL"), "b")
    assert draft.plan(*files)["gpu-8"]["instances"] == 1
    assert "if it had -D, it shows 16 h" in draft.said


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("zone", {"gpu_hours": 20, "peak_gpus": 12}),
        ("shared-node", {"node_failures": 25}),
        ("shards", {"gpu_runs": 6}),
        ("mig", {"gpu_hours": 90, "peak_gpus": 9}),
        ("suspended", {"gpu_hours": 80, "peak_gpus": 8}),
    ],
)
def test_records(draft, name, expected):
    source = draft.source(RECORDS / f"sacct-{name}.txt")
    assert {key: source[key] for key in expected} == approx(expected)


def test_parts_of_gpus_are_counted_in_whole_ones_and_shards_only_as_assumed(draft):
    assert size_of(draft.plan(RECORDS / "sacct-mig.txt")["gpu-part"]) == (1, 1, 1)
    assert draft.inventory.singles["site"]["cluster_gpus"].provenance.status == "measured"
    draft.plan(RECORDS / "sacct-shards.txt")
    assert draft.inventory.singles["site"]["cluster_gpus"].provenance.status == "assumed"


def test_times_with_a_space_or_with_unlike_zones(draft):
    rows = "1|a|b|c|COMPLETED|2026-03-29 01:00:00{}|2026-03-29 04:00:00{}||1|gres/gpu=1\n"
    assert draft.source(draft.file(HEADINGS + rows.format("", "")))["gpu_hours"] == 3
    assert draft.source(draft.file(HEADINGS + rows.format("+01:00", "+02:00")))["gpu_hours"] == 2
    assert "has no zone" in draft.refusal(draft.file(HEADINGS + rows.format("Z", "Z") + rows.format("", "")))


def test_an_export_without_requeued_runs_gives_no_failure_rate(draft):
    rows = [run(n, 8, 0, n * HOUR, state="NODE_FAIL") for n in range(1, 30)]
    assert draft.plan(draft.file(HEADINGS + "".join(rows)))["site"]["gpu_mtbi"] == "unknown"


def test_runs_a_year_count_a_requeued_job_once_and_only_the_exported_period(draft):
    days = [run(n, 8, 24 * n * HOUR, (24 * n + 1) * HOUR) for n in range(1, 74)]
    others = run(0, 8, -900 * HOUR, HOUR) + run(73, 8, 1740 * HOUR, 1741 * HOUR, state="NODE_FAIL")
    assert draft.plan(draft.file(HEADINGS + others + "".join(days)))["gpu-8"]["runs_per_year"] == 74 * 5


def test_serving_among_the_names_gets_advice(draft):
    file = draft.file(HEADINGS + run(1, 8, 0, HOUR, "vllm-chat") + run(2, 8, 0, 3 * HOUR, "observer"))
    draft.plan(file)
    assert "(vllm), 25% of the GPU-hours are serving or notebooks. To keep them apart" in draft.said
    assert "give --by name" in draft.said
    draft.plan(file, "--by", "name")
    assert "serving" not in draft.said


def test_classes_by_name_keep_their_text_and_their_gpus(draft):
    rows = [
        run(1, 64, 0, HOUR, "big: #1"),
        run(2, 1, 0, 9, "BIG: #1"),
        run(3, 1, 0, 9, "big: #1"),
        run(4, 2, 0, 9, "a|b"),
    ]
    plan = draft.plan(draft.file(HEADINGS + "".join(rows)), "--by", "name")
    assert sorted(name.lower() for name in draft.inventory.names("jobs")) == ["a|b", "big: #1"]
    assert size_of(plan[draft.inventory.names("jobs")[0]]) == (1, 8, 64)
    assert "differ in size" in draft.said


@pytest.mark.parametrize("name", ["value", "all", "null", "Total", "=1+1", "name", "- [x], y", "'q", "1e3", "<<"])
def test_any_name_of_a_job_can_be_a_class(draft, name):
    draft.plan(draft.file(HEADINGS + run(1, 8, 0, 9, name)), "--by", "name")
    assert len(draft.inventory.names("jobs")) == 1


def test_rare_names_are_classed_by_size(draft):
    rows = [run(n, 8, 0, 100 + n, f"job{n}") for n in range(40)]
    assert draft.plan(draft.file(HEADINGS + "".join(rows)), "--by", "name")["other-gpu-8"]["instances"] == 10


@pytest.mark.parametrize("by", ["gpus", "name", "account"])
def test_no_users_name_is_written(draft, by):
    draft.plan(draft.file(HEADINGS + run(1, 8, 0, 9, "Kim_test", account="kim")), "--by", by)
    assert "kim" not in (Path("new.yaml").read_text() + draft.said).lower()


def test_a_column_that_is_not_there(draft):
    assert "has no Account" in draft.refusal(CASES / "default.txt", "--by", "account")


def test_a_tied_export_is_one_class(draft):
    assert (
        draft.plan(f"all-work={draft.file(HEADINGS + run(1, 8, 0, 9) + run(2, 8, 0, 9))}")["all-work"]["instances"] == 2
    )


def simulated_year(mtbi):
    """Lanes of jobs, one after another, that fail at random and are requeued. Two large classes share one lane."""
    chance, rows, hours, failures = random.Random(7), [], 0, 0
    for sizes, lanes, usual in (((512, 256), 1, 72), ((64,), 4, 24), ((8,), 16, 12), ((1,), 40, 30)):
        for _ in range(lanes):
            now = 0
            while now < 365 * 24 * HOUR:
                number, gpus, left = len(rows) + 1, chance.choice(sizes), round(chance.uniform(0.5, 1.5) * usual * HOUR)
                while left:
                    ran = min(left, 1 + round(chance.expovariate(gpus / mtbi) * HOUR))
                    rows.append(run(number, gpus, now, now + ran, state="NODE_FAIL" if ran < left else "COMPLETED"))
                    hours, failures = hours + gpus * ran / HOUR, failures + (ran < left)
                    now, left = now + ran + chance.randrange(600), left - ran
    rows += [run(10**6 + n, 0, n * HOUR, n * HOUR + 60, state="NODE_FAIL") for n in range(500)]
    chance.shuffle(rows)
    return HEADINGS + "".join(rows), hours, failures


def test_a_simulated_year_is_drafted_back(draft):
    text, hours, failures = simulated_year(mtbi=20_000)
    assert figures(draft.source(draft.file(text)))[1:] == [approx(hours), 512 + 4 * 64 + 16 * 8 + 40, failures]
    plan = draft.plan("source.txt")
    sizes = {name: size_of(plan[name]) for name in draft.inventory.names("jobs")}
    assert sizes == {
        "gpu-512": (1, 64, 512),
        "gpu-256": (1, 32, 256),
        "gpu-64": (4, 8, 64),
        "gpu-8": (16, 1, 8),
        "gpu-1": (40, 1, 1),
    }
    assert plan["site"]["gpu_mtbi"] / HOUR == approx(20_000, rel=3 / failures**0.5)
    assert f"÷ {failures} node failures" in draft.inventory.singles["site"]["gpu_mtbi"].provenance.source
    assert (plan["site"]["cluster_gpus"], draft.inventory.names("overlaps")) == (936, [])
    assert plan["gpu-1"]["runs_per_year"] == approx(40 * 365 * 24 / 30, rel=0.03)


@pytest.mark.parametrize(("seen", "limits"), [(1, (0.0253, 5.572)), (10, (4.795, 18.39))])
def test_the_range_of_a_few_failures_is_that_of_the_published_poisson_table(seen, limits):
    assert _likely_counts(seen) == pytest.approx(limits, rel=1e-3)


@pytest.mark.parametrize(("end", "warned"), [("gres/gpu=51", True), ("gres/gpu=512,node=64", False)])
def test_an_export_that_stops_within_its_last_cell_gets_a_warning(draft, end, warned):
    draft.source(draft.file(f"JobID|State|Start|End|NNodes|AllocTRES\n1|COMPLETED|1772532000|1772535600|64|{end}"))
    assert ("cut short" in draft.said) == warned
