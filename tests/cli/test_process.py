"""The real process, when it is stopped by a signal or its output cannot be delivered."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support.examples import ROOT, example_path

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")
pty = pytest.importorskip("pty")

RELEASED = ROOT / "tests/release/0.1.0/files"
MINIMAL, WORKED = example_path("minimal"), example_path("worked")
INTERRUPTED = b"Interrupted. No file was left half written.\n"

# The engine calls Python for INT. There a signal can be lost, and a call that outlasts the command can abort it.
SIGNAL_IN_CALCULATION = """
import time
from workbook.formats.xlsx import engine
floor, signals = engine._floor, [signal.SIGINT]
def interrupted(operand):
    if signals:
        os.kill(os.getpid(), signals.pop())
        for _ in range(500):
            time.sleep(0.001)
    return floor(operand)
engine._floor = interrupted
"""


def signal_from(call, count, number):
    """Code that sends the signal at that call of an `os` function, and at each later one."""
    return f"""
def signalled(*arguments, real=os.{call}, calls=[], **options):
    calls.append(arguments)
    if len(calls) >= {count}:
        os.kill(os.getpid(), {int(number)})
    return real(*arguments, **options)
os.{call} = signalled
"""


def process(*arguments, first="", env=None, **options):
    """Run `workbook`, after the code in `first`."""
    usual = "signal.signal(signal.SIGINT, signal.default_int_handler); signal.signal(signal.SIGHUP, signal.SIG_DFL)"
    code = f"import os, signal\n{usual}\n{first}\nfrom workbook.cli import run\nrun()"
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": os.environ | (env or {}), **options}
    return subprocess.run([sys.executable, "-c", code, *map(str, arguments)], timeout=120, **options)


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def size_limit(size):
    return f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"


@pytest.fixture
def unread():
    """A pipe whose reader has left."""
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize(
    "arguments",
    [("build", example_path("blackwell-300b")), ("audit", RELEASED / "reviewed.xlsx")],
    ids=["build", "audit"],
)
def test_ctrl_c_during_a_calculation_stops_the_command(tmp_path, arguments):
    done = process(*arguments, first=SIGNAL_IN_CALCULATION, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr, contents(tmp_path)) == (2, b"", INTERRUPTED, {})


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name)
def test_a_signal_while_writing_leaves_the_folder_as_it_was(tmp_path, number):
    (tmp_path / "plan.yaml").write_bytes(b"old")
    # It comes again during the cleaning up.
    twice = signal_from("fsync", 1, number) + signal_from("unlink", 1, number)
    done = process("init", tmp_path / "plan.yaml", "--force", first=twice)
    assert (done.returncode, done.stderr) == ((2, INTERRUPTED) if number == signal.SIGINT else (-number, b""))
    assert contents(tmp_path) == {"plan.yaml": b"old"}


def test_sigterm_leaves_nothing_of_a_kit(tmp_path):
    done = process("kit", MINIMAL, "-o", tmp_path / "kit", first=signal_from("fsync", 12, signal.SIGTERM))
    assert (done.returncode, contents(tmp_path)) == (-signal.SIGTERM, {})


@pytest.mark.parametrize("call", ["replace", "unlink"])
def test_a_signal_that_comes_too_late_leaves_the_new_file_alone(tmp_path, call):
    (tmp_path / "plan.yaml").write_bytes(b"old")
    late = signal_from(call, 1, signal.SIGTERM)
    done = process("init", tmp_path / "plan.yaml", "--example", "worked", "--force", first=late)
    assert (done.returncode, contents(tmp_path)) == (-signal.SIGTERM, {"plan.yaml": WORKED.read_bytes()})


def test_under_nohup_a_hang_up_stops_nothing(tmp_path):
    nohup = "signal.signal(signal.SIGHUP, signal.SIG_IGN)" + signal_from("fsync", 1, signal.SIGHUP)
    done = process("init", tmp_path / "plan.yaml", "--example", "worked", first=nohup)
    assert (done.returncode, contents(tmp_path)) == (0, {"plan.yaml": WORKED.read_bytes()})


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (("audit", RELEASED / "minimal.xlsx"), 0),
        (("audit", RELEASED / "drifted.xlsx", "--format", "json"), 1),
        (("show", "absent.yaml"), 2),
        (("show", "--no-such-option"), 2),
        (("--help",), 0),
    ],
    ids=["clean", "drift", "bad input", "bad usage", "help"],
)
def test_a_reader_that_leaves_does_not_change_the_exit_status(unread, arguments, status):
    assert process(*arguments, stdout=unread, stderr=unread).returncode == status


@pytest.mark.parametrize("closed", [1, 2], ids=["stdout", "stderr"])
def test_a_closed_stream_is_like_one_that_nobody_reads(closed):
    command = [sys.executable, "-m", "workbook", "show", MINIMAL, "--set", "site.service_margin=1%"]
    done = subprocess.run(["sh", "-c", f'exec "$@" {closed}>&-', "sh", *command], capture_output=True)
    assert done.returncode == 0 and b"Traceback" not in done.stderr
    assert (b"GB/s" in done.stdout) == (closed == 2)


@pytest.mark.parametrize(
    ("arguments", "unbuffered"),
    [(("rfp", MINIMAL), "1"), (("explain", "pasted-value", "--format", "json"), ""), (("--help",), "1")],
    ids=["rfp", "json", "help"],
)
def test_output_that_is_cut_short_is_an_error(tmp_path, arguments, unbuffered):
    settings = {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"}
    with (tmp_path / "cut").open("wb") as file:
        done = process(*arguments, first=size_limit(100), env=settings, stdout=file)
    assert (done.returncode, (tmp_path / "cut").stat().st_size) == (2, 100)
    assert done.stderr.endswith(b"the output is cut short: File too large. Free some space, or write elsewhere\n")


@pytest.mark.parametrize("arguments", [("show", "absent.yaml"), ("show", "--no-such-option")], ids=["input", "usage"])
def test_an_error_that_cannot_be_told_still_exits_2(tmp_path, arguments):
    with (tmp_path / "cut").open("wb") as file:
        done = process(*arguments, first=size_limit(0), env={"PYTHONDONTWRITEBYTECODE": "1"}, stderr=file)
    assert done.returncode == 2


@pytest.mark.parametrize("error", ["ZeroDivisionError", "EOFError", "BrokenPipeError(32, '')"])
def test_a_crash_never_passes_for_drift(error):
    crash = f"import workbook.cli.plan\ndef crash(**_): raise {error}\nworkbook.cli.plan.init.callback = crash"
    done = process("init", first=crash)
    assert done.returncode == 2 and b"Traceback" in done.stderr and b"a fault in workbook itself" in done.stderr


def test_redirected_output_is_utf8_whatever_the_code_page():
    """Windows gives a redirected stream its code page, as this variable does."""
    windows = {"PYTHONIOENCODING": "cp1252"}
    assert "→" in process("diff", MINIMAL, WORKED, env=windows).stdout.decode()
    assert "計画.yaml" in process("show", "計画.yaml", env=windows).stderr.decode()


def test_a_terminal_gets_its_own_encoding():
    screen, terminal = pty.openpty()
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb") as stream:
        process("show", "é→.yaml", env={"PYTHONIOENCODING": "latin-1"}, stderr=stream)
        assert b"error: \xe9\\u2192.yaml" in shown.read(1000)
