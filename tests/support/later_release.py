"""A copy of the package with edits to its source, as a later release might make them, and commands run by it.

`run` starts this file in a child process, in which `workbook` is the copy.
"""

import gc
import json
import os
import shlex
import shutil
import subprocess
import sys
import warnings

from click.testing import CliRunner

import workbook
from workbook.cli import main
from workbook.model.versions import MODEL_VERSION, as_stored, current_model
from workbook.resources import data_folder


def patched_copy(folder, edits):
    """Each edit is a file in the package, a text that it holds once, and the text to put there."""
    package = shutil.copytree(workbook.__path__[0], folder / "workbook")
    shutil.copytree(data_folder("templates"), folder / "templates")
    (package / f"model/released/{MODEL_VERSION}.json").write_bytes(as_stored(current_model()).encode())
    for name, old, new in edits:
        source = (package / name).read_text(encoding="utf-8")
        assert source.count(old) == 1, (name, old)
        (package / name).write_text(source.replace(old, new), encoding="utf-8")
    return folder


def python(copy, *arguments, cwd):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(copy), str(data_folder("tests").parent)])}
    return subprocess.run([sys.executable, "-P", *arguments], cwd=cwd, env=environment, capture_output=True, text=True)


def run(copy, lines, cwd):
    """By line: the exit status, stdout and stderr of that command. `python F X` calls the function F on the file X."""
    done = python(copy, __file__, *lines, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return dict(zip(lines, json.loads(done.stdout), strict=True))


def _outcome(line):
    command, *arguments = shlex.split(line)
    if command != "python":
        done = CliRunner().invoke(main, [command, *arguments], catch_exceptions=False)
        return {"exit": done.exit_code, "out": done.stdout, "err": done.stderr}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        result = getattr(workbook, arguments[0])(arguments[1])
    return {"exit": 0, "out": repr(result), "err": "\n".join(str(each.message) for each in caught)}


if __name__ == "__main__":
    gc.disable()  # as the command does
    print(json.dumps(list(map(_outcome, sys.argv[1:]))))
