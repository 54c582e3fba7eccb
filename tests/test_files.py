import errno
import os
import stat

import pytest

from workbook.errors import WorkbookError
from workbook.files import read_bytes, write_files


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "plan.xlsx"
    path.write_bytes(b"old")
    return path


def test_writes_into_new_folders_with_normal_permissions(tmp_path, old):
    plain, script = tmp_path / "a" / "b" / "plain", tmp_path / "run.sh"
    write_files({plain: b"1", script: b"2"}, executable=[script])
    assert contents(tmp_path) == {"plan.xlsx": b"old", "a": False, "a/b": False, "a/b/plain": b"1", "run.sh": b"2"}
    assert plain.stat().st_mode == old.stat().st_mode
    assert script.stat().st_mode & stat.S_IXUSR


def test_one_refusal_stops_every_write(tmp_path, old):
    with pytest.raises(WorkbookError, match="--force"):
        write_files({tmp_path / "other": b"new", old: b"new"}, replaceable=lambda path: False)
    assert contents(tmp_path) == {"plan.xlsx": b"old"}


@pytest.mark.parametrize(
    ("data", "options"), [(b"old", {}), (b"new", {"force": True}), (b"new", {"replaceable": lambda path: True})]
)
def test_when_a_file_may_be_replaced(tmp_path, old, data, options):
    old.chmod(0o640)
    write_files({old: data}, **options)
    assert contents(tmp_path) == {"plan.xlsx": data}
    assert stat.S_IMODE(old.stat().st_mode) == 0o640


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_never_written_over_by_any_name(tmp_path, old, link):
    link(old, tmp_path / "alias")
    with pytest.raises(WorkbookError, match="input"):
        write_files({tmp_path / "alias": b"new"}, inputs=[str(old)], force=True)
    assert old.read_bytes() == b"old"


@pytest.mark.parametrize("lock", ["~$plan.xlsx", ".~lock.plan.xlsx#"])
def test_a_workbook_that_is_open_is_left_alone(tmp_path, old, lock):
    (tmp_path / lock).touch()
    with pytest.raises(WorkbookError, match="open in another program"):
        write_files({old: b"new"}, force=True)
    assert old.read_bytes() == b"old"


def test_paths_that_cannot_be_files(tmp_path, old):
    for outputs, says in [
        ({tmp_path: b""}, "is a folder"),
        ({old / "x": b""}, "where a folder is needed"),
        ({tmp_path / "x": b"1", tmp_path / "a" / ".." / "x": b"2"}, "two outputs"),
    ]:
        with pytest.raises(WorkbookError, match=says):
            write_files(outputs, force=True)
    assert contents(tmp_path) == {"plan.xlsx": b"old"}


@pytest.mark.parametrize(
    ("step", "error", "says"),
    [
        ("fsync", OSError(errno.ENOSPC, "No space left"), "the disk is full"),
        ("fsync", OSError(errno.EROFS, "Read-only"), "the folder is read-only"),
        ("replace", PermissionError(errno.EACCES, "In use"), "open in another program"),
        ("fsync", KeyboardInterrupt(), None),
        ("replace", KeyboardInterrupt(), None),
    ],
)
def test_a_failure_at_the_last_file_leaves_everything_as_it_was(tmp_path, old, monkeypatch, step, error, says):
    real, calls = getattr(os, step), []

    def fail_third(*arguments):
        calls.append(arguments)
        if len(calls) == 3:
            raise error
        return real(*arguments)

    monkeypatch.setattr(os, step, fail_third)
    with pytest.raises(WorkbookError if says else KeyboardInterrupt, match=says):
        write_files({old: b"new", tmp_path / "made" / "a": b"new", tmp_path / "b": b"new"}, force=True)
    assert contents(tmp_path) == {"plan.xlsx": b"old"}


def test_reading(tmp_path, old):
    assert read_bytes(old, 3) == b"old"
    for path, says in [(old, "over the limit"), (tmp_path, "is a folder"), (tmp_path / "gone", "no such file")]:
        with pytest.raises(WorkbookError, match=says):
            read_bytes(path, 2)
