"""Reading and writing files so that nothing is lost and every failure is told in plain words."""

import errno
import os
import shutil
import signal
import stat
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from .errors import Problem, WorkbookError

_IN_USE = "Close it in Excel or LibreOffice, or write elsewhere"
_UNCHANGED = "earlier outputs are as they were"
_STOP_SIGNALS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def read_bytes(path: Path, limit: int) -> bytes:
    """The whole file, if it has at most `limit` bytes."""
    try:
        if path.is_dir():
            raise WorkbookError(Problem(str(path), "this is a folder", "Name a file in it"))
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            data = b"" if size > limit else file.read(limit + 1)  # a pipe has no size
    except (FileNotFoundError, NotADirectoryError):
        raise WorkbookError(Problem(str(path), "there is no such file", "Check the name and the folder")) from None
    except PermissionError:
        mend = "Check its permissions, and close it if another program has it open"
        raise WorkbookError(Problem(str(path), "the file may not be read", mend)) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise WorkbookError(Problem(str(path), f"the file cannot be read: {reason}", "Check the path")) from None
    if max(size, len(data)) > limit:
        message = f"the file is over the limit of {limit / 1e6:g} MB"
        mend = "Check that it is the right file, and remove what is not needed"
        raise WorkbookError(Problem(str(path), message, mend))
    return data


def write_files(
    outputs: Mapping[Path, bytes],
    *,
    inputs: Iterable[Path | str] = (),
    force: bool = False,
    replaceable: Callable[[Path], bool] | None = None,
    executable: Collection[Path] = (),
) -> None:
    """Write all of the files or none.

    An existing file is replaced only with `force`, or if `replaceable` says so. A file in `inputs` is never replaced.
    """
    protected = [Path(source) for source in inputs]
    writes: list[_Write] = []
    problems: list[Problem] = []
    for path, data in outputs.items():
        try:
            write = _Write(path, Path(os.path.realpath(path)), data, path in executable)
            if any(write.target == other.target for other in writes):
                problems.append(Problem(str(path), "two outputs would go to this one file", "Give each its own name"))
            problems += _refusals(write, protected, force, replaceable)
            writes.append(write)
        except OSError as error:
            problems.append(_failure(path, error))
    if problems:
        raise WorkbookError(problems)
    with _stop_signals_held() as signals:
        _write_all(writes, signals)


@contextmanager
def _stop_signals_held() -> Iterator[list[int]]:
    """Ctrl-C, SIGTERM and SIGHUP wait until the block has cleaned up. The list gains each one that comes."""
    held: list[int] = []

    def hold(number: int, _frame: object) -> None:
        held.append(number)

    def deliver() -> None:
        for number in held:
            signal.raise_signal(number)

    with ExitStack() as afterwards:
        afterwards.callback(deliver)
        if threading.current_thread() is threading.main_thread():  # no other may set a handler
            for number in _STOP_SIGNALS:
                if signal.getsignal(number) not in (signal.SIG_IGN, None):  # nohup ignores SIGHUP
                    afterwards.callback(signal.signal, number, signal.signal(number, hold))
        yield held


@dataclass
class _Write:
    """One output. It is staged beside its target, and the old file is kept as a backup until all are in place."""

    path: Path  # as the user named it
    target: Path  # with links followed, so that a link stays a link
    data: bytes
    executable: bool
    staged: Path | None = None
    backup: Path | None = None
    started: bool = False

    def is_up_to_date(self) -> bool:
        target = self.target
        return target.is_file() and target.stat().st_size == len(self.data) and target.read_bytes() == self.data

    def _beside(self, ending: str) -> Path:
        return self.target.with_name(f".{self.target.name[:40]}.{os.urandom(6).hex()}.{ending}")

    def stage(self) -> None:
        self.staged = self._beside("new")
        with self.staged.open("xb") as file:
            file.write(self.data)
            file.flush()
            os.fsync(file.fileno())  # a full disk may show only now
        if self.target.exists():
            with suppress(OSError):  # some filesystems keep no permissions
                shutil.copymode(self.target, self.staged)
            self.backup = self._beside("old")
            try:
                os.link(self.target, self.backup)
            except OSError:
                shutil.copy2(self.target, self.backup)
        if self.executable:
            mode = self.staged.stat().st_mode
            self.staged.chmod(mode | (mode & 0o444) >> 2)

    def commit(self) -> None:
        assert self.staged
        self.started = True
        os.replace(self.staged, self.target)

    def roll_back(self) -> None:
        if not self.started or (self.staged and self.staged.exists()):
            return
        backup, self.backup = self.backup, None  # if it cannot be put back, it must not be cleaned away
        if backup:
            os.replace(backup, self.target)
        else:
            self.target.unlink()

    def clean(self) -> None:
        for temporary in (self.staged, self.backup):
            if temporary:
                with suppress(OSError):
                    temporary.unlink()


def _refusals(
    write: _Write, inputs: list[Path], force: bool, replaceable: Callable[[Path], bool] | None
) -> Iterator[Problem]:
    name, target = str(write.path), write.target
    if not target.exists():
        return
    if any(source.exists() and source.samefile(target) for source in inputs):
        yield Problem(name, "this is an input, and an input is never written over", "Choose another name or folder")
    elif not target.is_file():
        yield Problem(name, f"this is a {'folder' if target.is_dir() else 'device'}, not a file", "Choose another name")
    elif write.is_up_to_date():
        return
    elif lock := _lock_file(target):
        yield Problem(name, "the file is open in another program", f"{_IN_USE}. If it is closed, delete {lock.name}")
    elif not target.stat().st_mode & stat.S_IWUSR:
        yield Problem(name, "the file is read-only", "Make it writable, or write elsewhere")
    elif not (force or (replaceable and replaceable(write.path))):
        message = "the file exists, and was edited or not made by this tool" if replaceable else "the file exists"
        yield Problem(name, message, "Move it, write elsewhere, or give --force to replace it")


def _lock_file(target: Path) -> Path | None:
    names = [f"~${target.name}", f".~lock.{target.name}#"]
    if target.suffix == ".docx":  # Word drops up to two letters of a long name
        names += [f"~${target.name[1:]}", f"~${target.name[2:]}"]
    return next((lock for name in names if os.path.exists(lock := target.with_name(name))), None)


def _write_all(writes: list[_Write], signals: list[int]) -> None:
    """Write each beside its target, then rename them all. A failure, or a signal before the renaming, undoes it."""
    made: list[Path] = []
    current = None
    try:
        pending = []
        for current in writes:
            if not current.is_up_to_date() or (current.executable and not os.access(current.target, os.X_OK)):
                for folder in reversed([parent for parent in current.target.parents if not parent.exists()]):
                    made.append(folder)
                    folder.mkdir(exist_ok=True)
                current.stage()
                pending.append(current)
            if signals:
                raise InterruptedError("the program was told to stop")
        for current in pending:
            current.commit()
    except BaseException as error:
        for write in writes:
            with suppress(OSError):
                write.roll_back()
            write.clean()
        for folder in reversed(made):
            with suppress(OSError):
                folder.rmdir()
        if current and isinstance(error, OSError):
            raise WorkbookError(_failure(current.path, error, replacing=current.started)) from None
        raise
    for write in writes:
        write.clean()


def _failure(path: Path, error: OSError, *, replacing: bool = False) -> Problem:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        reason, mend = "the disk is full", "Free some space, or write elsewhere"
    elif isinstance(error, PermissionError) and replacing:
        reason, mend = "the file is open in another program, or protected", _IN_USE
    elif isinstance(error, PermissionError) or error.errno == errno.EROFS:
        reason, mend = "the folder is read-only", "Write to another folder, or change its permissions"
    elif isinstance(error, NotADirectoryError | FileExistsError):
        reason, mend = "a file stands where a folder is needed", "Choose another folder"
    else:
        reason, mend = f"the file cannot be written: {error.strerror or error}", "Check the path, or write elsewhere"
    return Problem(str(path), f"{reason}; {_UNCHANGED}", mend)
