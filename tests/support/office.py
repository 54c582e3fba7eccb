"""Real spreadsheet programs. Tests get them from the `libreoffice` and `gnumeric` fixtures."""

import json
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest

WORKER = Path(__file__).with_name("uno_worker.py")
JOB_SECONDS = 600


class OfficeError(Exception):
    """The program refused a file or an edit."""


def require(found, what):
    """Skip where a program is absent, but never in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return found


def find_soffice():
    return shutil.which("soffice") or shutil.which("libreoffice")


@cache
def find_uno_python():
    """Distributions give `uno` to the system's Python, and LibreOffice's own installers to one beside it."""
    beside = [str(Path(soffice).resolve().with_name("python"))] if (soffice := find_soffice()) else []
    for python in filter(shutil.which, ["/usr/bin/python3", *beside, sys.executable]):
        if subprocess.run([python, "-I", "-c", "import uno"], capture_output=True).returncode == 0:
            return python
    return None


class LibreOffice:
    """One headless LibreOffice on a private profile. It starts with its first job and lasts until it is closed."""

    def __init__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="workbook-office-"))
        self._worker = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stop()
        shutil.rmtree(self._folder, ignore_errors=True)

    def save(self, data, edits=(), *, to="xlsx", source="xlsx", recalculate=True):
        """Open the file, make the edits, work out every formula again, and save it as xlsx, xls, ods, csv or pdf.

        An edit is a tuple such as `("set_value", "Jobs!H7", 0.9)`: `Editor` in uno_worker.py has them all.
        A docx can be saved as pdf.
        """
        opened, saved = self._folder / f"opened.{source}", self._folder / f"saved.{to}"
        opened.write_bytes(data)
        saved.unlink(missing_ok=True)
        job = {"source": str(opened), "target": str(saved), "edits": list(edits), "recalculate": recalculate}
        if failure := self._ask(json.dumps(job)):
            raise OfficeError(failure)
        return saved.read_bytes()

    def _ask(self, line):
        if self._worker is None:
            command = [find_uno_python(), "-I", WORKER, find_soffice(), self._folder / "profile"]
            self._worker = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True
            )
        print(line, file=self._worker.stdin, flush=True)
        ready, _, _ = select.select([self._worker.stdout], [], [], JOB_SECONDS)
        answer = self._worker.stdout.readline() if ready else ""
        if not answer or "DisposedException" in answer:
            self._stop()  # the next job starts a fresh one
            return "LibreOffice stopped or stalled"
        return json.loads(answer)

    def _stop(self):
        if worker := self._worker:
            self._worker = None
            with suppress(subprocess.TimeoutExpired):
                worker.communicate(timeout=10)
            with suppress(ProcessLookupError):
                os.killpg(worker.pid, signal.SIGKILL)  # the worker's own group: it and its LibreOffice
            worker.wait()


class Gnumeric:
    def save(self, data, *, to="xlsx", recalculate=True):
        """The xlsx as Gnumeric's ssconvert saves it. As csv, it holds the texts that the first sheet displays."""
        as_displayed = ["--export-type=Gnumeric_stf:stf_assistant", "--export-options=format=preserve"]
        form = as_displayed if to == "csv" else ["--export-type=Gnumeric_Excel:xlsx2"]
        with tempfile.TemporaryDirectory(prefix="workbook-gnumeric-") as folder:
            opened, saved = Path(folder, "opened.xlsx"), Path(folder, "saved.xlsx")
            opened.write_bytes(data)
            command = ["ssconvert", *["--recalc"] * recalculate, *form, opened, saved]
            done = subprocess.run(command, capture_output=True, text=True, timeout=JOB_SECONDS)
            if done.returncode:
                raise OfficeError(done.stderr)
            return saved.read_bytes()
