"""What a kit holds, and how it reaches the disk."""

import re
import shutil
import subprocess

import cmarkgfm
import pytest

from tests.procurement.acceptance.simulated import EVERYTHING, kit_of
from tests.support.examples import EXAMPLES, ROOT, evaluate, example_evaluation, random_evaluation
from tests.support.office import require
from workbook.errors import WorkbookError
from workbook.procurement.kit.package import write_kit
from workbook.procurement.kit.plan import benchmarks
from workbook.procurement.requirements import requirements

AWKWARD = ['it\'s "x"', "$(touch made) `id`", "two\nlines", "{{ 7 * 7 }} ${HOME}", "../up", "=1+1 | <b>", "[global]"]


def test_sizes_follow_the_inventory():
    evaluation = example_evaluation("cluster-512")
    plan = benchmarks(evaluation, requirements(evaluation))
    # At weekends: 48 + 8 + 8 + 2 nodes; 5292.25 GiB + 70B × 14 + 8B × 16 bytes, and a minute of 2 GB/s.
    writes = plan["R02"]
    assert (writes.clients, writes.processes.total, writes.runs, writes.shard) == (66, 384, 10, 14_800_000_000)
    assert writes.volume == pytest.approx(5292.25 * 2**30 + 980e9 + 128e9 + 120e9)
    assert (plan["R01"].sample, plan["R05"].seconds, plan["R06"].seconds) == (400_000, 900, 1800)
    assert (plan["R17-node_replaced"].clients, plan["R17-rack_lost"].clients) == (1, 56)
    assert b"DATA_PER_CLIENT=10000000000000\n" in kit_of(evaluation).files["run.sh"]


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_readme_names_every_requirement_and_test(example):
    evaluation = example_evaluation(example)
    kit = kit_of(evaluation)
    readme = kit.files["README.md"].decode()
    assert [each.id for each in requirements(evaluation) if f"| `{each.id}` |" not in readme] == []
    assert {f"tests/{id}.sh" for id in re.findall("test `(.+?)`", readme)} == {
        name for name in kit.files if re.fullmatch(r"tests/.*\.sh", name)
    }


@pytest.mark.seeds(3)
def test_any_inventory_gives_whole_numbers(seed):
    for scale in (1, 1e-6):
        for name, data in kit_of(random_evaluation(seed), scale).files.items():
            if name.startswith("tests/"):
                assert not re.search(r"None|[ =]\d+\.\d|\de[-+]\d|(bs|runtime)=0", data.decode()), name


def test_what_is_assumed_is_said():
    kit = kit_of(example_evaluation("worked"))
    readme = kit.files["README.md"].decode()
    assert "| `nodes` | A, B, C |" in readme and "| `writers` | A, B |" in readme
    assert "You must give the memory of one client" in readme
    assert any("node_memory" in warning for warning in kit.warnings)


def test_the_data_set_is_fitted_to_the_required_capacity():
    # 80% of 36 TB, less 4.806 TB for the largest test of writes, over 8 clients.
    kit = kit_of(example_evaluation("blackwell-300b"))
    assert b"DATA_PER_CLIENT=2999250000000\n" in kit.files["run.sh"]
    assert not [each for each in kit.warnings if "capacity" in each]


def test_a_data_set_smaller_than_the_clients_memory_is_a_warning():
    job = {"name": "a", "nodes": 10, "read_rate": "1 GB/s", "write_rate": 0}
    kit = kit_of(evaluate({"jobs": [job], "data": [{"name": "d", "size": "8 TB"}], "site": {"node_memory": "1 TB"}}))
    assert "leaves 8 TB for the read tests" in kit.warnings[0]
    assert b"leaves 8 TB" in kit.files["README.md"]


def test_steady_writes_keep_within_the_required_capacity():
    evaluation = evaluate({"jobs": [{"name": "a", "write_rate": "50 GB/s"}], "data": [{"name": "d", "size": "4 TB"}]})
    plan = benchmarks(evaluation, requirements(evaluation))
    assert (plan["R02"].volume, plan["R06"].volume, plan["R06"].seconds) == (2e12, 2e12, 600)  # 5 TB × 80% ÷ 2


def test_the_readme_states_time_and_space():
    readme = kit_of(example_evaluation("cluster-512")).files["README.md"].decode()
    assert "| 66 | 10 | 54 min | 6.911 TB |" in readme  # 10 × 6.911 TB ÷ 21.5 GB/s
    assert "660 TB, which takes 8.5 h to write" in readme


def test_users_text_stays_out_of_scripts_and_stays_text_in_the_readme():
    jobs = [EVERYTHING["jobs"][0] | {"name": name} for name in AWKWARD]
    kit = kit_of(evaluate({"title": AWKWARD[1], "jobs": jobs}))
    assert all(re.fullmatch(r"(tests/)?\w[\w.-]*", name) for name in kit.files)
    code = "".join(data.decode() for name, data in kit.files.items() if name.endswith((".sh", ".fio")))
    assert [name for name in (*AWKWARD[:-1], "touch made", "HOME") if name in code] == []
    page = cmarkgfm.github_flavored_markdown_to_html(kit.files["README.md"].decode())
    assert "<td>Checkpoint pause: {{ 7 * 7 }} ${HOME}</td>" in page
    assert "<td>Checkpoint pause: =1+1 | &lt;b&gt;</td>" in page


def test_scripts_pass_shellcheck(tmp_path):
    write_kit(kit_of(evaluate(EVERYTHING)), tmp_path)
    command = [require(shutil.which("shellcheck"), "shellcheck"), "-x", *tmp_path.rglob("*.sh")]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_ior_and_mdtest_get_only_the_flags_that_the_docs_list():
    scripts = "".join(data.decode() for name, data in kit_of(evaluate(EVERYTHING)).files.items() if "/" in name)
    docs = (ROOT / "docs/acceptance.md").read_text(encoding="utf-8")
    for tool, lines in (("IOR", r"^ *ior .*|options\+?=\(.*"), ("mdtest", r"^ *mdtest .*")):
        used = set(re.findall(r"(?<=[ (])--?[a-zA-Z][\w.]*", " ".join(re.findall(lines, scripts, re.MULTILINE))))
        assert used == set(re.findall(r"`(--?[\w.]+)", re.search(rf"^\| {tool} \|.*", docs, re.MULTILINE)[0]))


def test_the_same_inventory_gives_the_same_bytes():
    assert kit_of(evaluate(EVERYTHING)).files == kit_of(evaluate(EVERYTHING)).files


def test_a_rerun_replaces_and_removes_only_its_own_untouched_files(tmp_path):
    write_kit(kit_of(example_evaluation("worked")), tmp_path)
    (tmp_path / "tests/R19-b.sh").write_text("# tuned\n")
    (tmp_path / "tests/mine.sh").write_text("# mine\n")
    newer = kit_of(example_evaluation("minimal"))
    write_kit(newer, tmp_path)
    found = {path.relative_to(tmp_path).as_posix(): path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert found == newer.files | {"tests/R19-b.sh": b"# tuned\n", "tests/mine.sh": b"# mine\n"}


def test_an_edited_file_stops_a_rerun_unless_forced(tmp_path):
    older, newer = (kit_of(example_evaluation(name)) for name in ("worked", "minimal"))
    write_kit(older, tmp_path)
    (tmp_path / "response.xlsx").write_bytes(b"a bid")
    with pytest.raises(WorkbookError, match=r"response\.xlsx: the file exists, and was edited"):
        write_kit(newer, tmp_path)
    assert (tmp_path / "run.sh").read_bytes() == older.files["run.sh"]
    write_kit(newer, tmp_path, force=True)
    assert (tmp_path / "response.xlsx").read_bytes() == newer.files["response.xlsx"]


@pytest.mark.parametrize("scale", [0, -1, 1.5, float("nan")])
def test_a_scale_only_shrinks(scale):
    with pytest.raises(WorkbookError, match="above 0 and at most 1"):
        kit_of(example_evaluation("minimal"), scale)
