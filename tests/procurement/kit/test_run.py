"""run.sh itself: its refusals, and scaled runs of the real fio and iperf3 on this machine alone."""

import json
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.procurement.acceptance.simulated import STAND_IN, after_the_trial, kit_of, needs_linux, run_simulated
from tests.support.examples import evaluate, example_evaluation
from tests.support.office import require
from workbook.procurement.acceptance.handed_in import gather
from workbook.procurement.acceptance.judge import judge
from workbook.procurement.kit.package import write_kit

SCALE = 1e-6


@pytest.fixture
def run(tmp_path):
    """Starts the worked example's smoke test on a directory that already holds something."""
    needs_linux()
    write_kit(kit_of(example_evaluation("worked"), SCALE), tmp_path / "kit")
    (tmp_path / "storage").mkdir()
    (tmp_path / "storage/precious").write_text("kept")

    def start(*arguments):
        command = ["kit/run.sh", "--dir", "storage", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)

    yield start
    assert {path.name: path.read_text() for path in (tmp_path / "storage").iterdir()} == {"precious": "kept"}


def free_port(address):
    with socket.create_server((address, 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(command, port, folder):
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(300):  # a trial connection would count as a client
                with open("/proc/net/tcp") as sockets:
                    if f":{port:04X} 00000000:0000 0A" in sockets.read():
                        break
                time.sleep(0.05)
            yield
        finally:
            server.terminate()


def verdicts(folder):
    acceptance = judge(example_evaluation("worked"), [folder / "results"])
    return acceptance, {each.requirement.id: each for each in acceptance.verdicts}


def test_the_real_iperf3_runs_and_is_read_back(run, tmp_path):
    require(shutil.which("iperf3"), "iperf3")
    port = free_port("127.0.0.1")
    with serving(["iperf3", "--server", "--bind", "127.0.0.1", "--port", str(port)], port, tmp_path):
        done = run("--local", "--server", f"127.0.0.1,{port}", "R09")
    assert done.returncode == 0, done.stderr

    acceptance, found = verdicts(tmp_path)
    assert not (acceptance.failures or acceptance.notes or acceptance.others)
    assert (found["R09"].result, found["R09"].reasons) == ("not comparable", ("a smoke test, at scale 1e-06",))
    labels = [(trial.tag.run, trial.tag.fingerprint) for trial in found["R09"].trials]
    assert labels == [(number, acceptance.tender) for number in (1, 2)]
    assert all(measure.worst > 0 for trial in found["R09"].trials for measure in trial.measures)


def test_fio_runs_on_two_clients_and_shows_all_that_a_verdict_needs(run, tmp_path):
    require(shutil.which("fio"), "fio")
    with ExitStack() as servers:
        hosts = []
        for address in ("127.0.0.1", "127.0.0.2"):
            port = free_port(address)
            servers.enter_context(serving(["fio", f"--server={address},{port}"], port, tmp_path))
            hosts += ["--host", f"{address},{port}"]
        done = run(*hosts, "R04", "R17-full_restart")
    assert done.returncode == 0, done.stderr

    found = {(each.tag.test[:3], each.reading.operation): each for each in gather([tmp_path / "results"], []).results}
    reads, writes, restore = (found[key].reading for key in (("R04", "read"), ("R04", "write"), ("R17", "read")))
    assert {(each.clients, each.processes) for each in (reads, writes, restore)} == {(2, 4)}
    assert (reads.mixed, writes.mixed, writes.durable, reads.cached, restore.cached) == (True, True, True, False, False)
    assert found["R04", "read"].data_set == pytest.approx(2 * 5e12 * SCALE, rel=0.05)
    assert restore.bytes_moved == found["R17", "read"].data_set == pytest.approx(3e12 * SCALE, rel=0.1)


def test_the_real_fio_can_pass_at_full_scale(run, tmp_path):
    require(shutil.which("fio"), "fio")
    saves = {"checkpoint_size": "8 MB", "checkpoint_interval": "1 d", "checkpoint_pause": "1 h", "retained": 1}
    evaluation = evaluate({"jobs": [{"name": "tiny", "nodes": 1, "writers": 2, **saves}]})
    write_kit(kit_of(evaluation), tmp_path / "kit")
    assert run("--local", "R02").returncode == 0
    writes = next(each for each in judge(evaluation, [tmp_path / "results"]).verdicts if each.requirement.id == "R02")
    assert (writes.result, len(writes.trials)) == ("pass", 10)
    (first,) = tmp_path.glob("results/*/R02.1.json")
    assert json.loads(first.read_text())["jobs"][0]["write"]["lat_ns"]["bins"]


def test_a_restore_is_read_on_a_client_that_did_not_write_it(tmp_path):
    record = {"fio": after_the_trial(f'echo "$@" >>calls; exec {STAND_IN} fio "$@"')}
    storage = {"read": 1e9, "write": 1e9}
    run_simulated(example_evaluation("cluster-512"), tmp_path, storage, 2, "R17-node_replaced", programs=record)
    hosts = [line.split()[2] for line in (tmp_path / "calls").read_text().splitlines()]
    assert hosts == ["--client=client1.invalid"] + ["--client=client0.invalid"] * 10


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["R02"], "name the clients"),
        (["--local"], "name the tests"),
        (["--local", "R99"], "there is no test R99"),
        (["--local", "R09"], "R09 needs a --server"),
        (["--local", "--dir", "storage/precious", "R02"], "is not a directory"),
        (["--local", "--dir", "absent", "R02"], "is not a directory"),
        (["--local", "--dir", "a:b", "R02"], "may hold only letters"),
        (["--host", "two words", "R02"], "not a host's name"),
        (["--host", "a.invalid,1", "--host", "a.invalid,2", "R02"], "named twice"),
        (["--hosts", "absent", "R02"], "cannot read absent"),
        (["--local", "--memory-gb", "8", "R01"], "already sized"),
        (["--local", "R02", "--results"], "--results needs a value"),
    ],
)
def test_bad_arguments_are_refused_before_anything_runs(run, tmp_path, arguments, message):
    (tmp_path / "a:b").mkdir()
    done = run(*arguments)
    assert (done.returncode, (tmp_path / "results").exists()) == (2, False)
    assert message in done.stderr


def test_a_full_scale_run_says_all_that_it_lacks(tmp_path):
    done = run_simulated(example_evaluation("worked"), tmp_path, {}, 2, "R01")
    assert done.returncode == 2
    assert "give --memory-gb" in done.stderr and "R01 needs 3 clients, and 2 are named" in done.stderr


def test_too_little_free_space_stops_a_test(tmp_path):
    full = {"df": "printf 'heading\\nstorage 0 0 1000 0%% /\\n'"}
    done = run_simulated(example_evaluation("worked"), tmp_path, {}, 2, "R02", programs=full)
    assert done.returncode == 2 and "the session needs 3000 GB free" in done.stderr


def test_a_signal_stops_the_tool_and_cleans_up(tmp_path):
    interrupt = {"fio": after_the_trial(f"echo $$ >pid; kill -{signal.SIGTERM.value} $PPID; exec /bin/sleep 300")}
    evaluation = evaluate({"jobs": [{"name": "a", "nodes": 1, "write_rate": "1 GB/s"}]})
    done = run_simulated(evaluation, tmp_path, {}, 1, "R02", programs=interrupt)
    assert done.returncode == 130
    assert list((tmp_path / "storage").iterdir()) == []
    assert not Path("/proc", (tmp_path / "pid").read_text().strip()).exists()


def test_the_real_fio_writes_every_byte_of_the_data_set_in_passes(run, tmp_path):
    require(shutil.which("fio"), "fio")
    plan = {"jobs": [{"name": "a", "nodes": 1, "read_rate": "1 GB/s"}], "site": {"node_memory": "1 GB"}}
    write_kit(kit_of(evaluate(plan), 0.001), tmp_path / "kit")
    done = run("--local", "--keep", "R01")
    assert (done.returncode, done.stderr.count(", pass ")) == (0, 8), done.stderr
    (work,) = tmp_path.glob("storage/workbook-kit.*")
    data = b"".join(path.read_bytes() for path in work.glob("data/file.*"))
    shutil.rmtree(work)
    assert len(data) == pytest.approx(5e6, rel=0.05) and bytes(4096) not in data
