"""Renders the templates: in a sandbox, with every value escaped, and with a user's own in place of the shipped ones."""

import re
import traceback
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from ...errors import Problem, WorkbookError
from ...files import read_bytes
from ...formats.report.blocks import Table
from ...formats.report.escape import markdown
from ...formats.report.render import as_markdown
from ...formats.suggest import did_you_mean
from ...formats.text import decode
from ...resources import data_folder
from ..documents.chart import Chart

_ROOT = "appendix.md.j2"
_SHIPPED = "default/"  # an override reaches the template that it replaces under this prefix
_LIMIT = 1_000_000


def render(context: Mapping[str, object], overrides: Path | None) -> str:
    own = _overrides(overrides, _shipped()) if overrides is not None else {}
    environment = _environment(own) if own else _shipped_environment()
    try:
        text = environment.get_template(_ROOT).render(context)
    except WorkbookError:
        raise
    except Exception as error:  # a template can raise anything: 1 / 0, or a call with the wrong arguments
        if not own:
            raise
        raise WorkbookError(_problem(error, str(overrides), {str(path) for path in own.values()})) from None
    return re.sub(r"\n{3,}", "\n\n", text.replace("\r\n", "\n")).strip("\n") + "\n"


def _shipped() -> dict[str, Path]:
    return {path.name: path for path in (data_folder("templates") / "appendix").glob("*.j2")}


@cache
def _shipped_environment() -> jinja2.Environment:
    """The environment of the shipped templates, which compiles each once."""
    return _environment({})


def _environment(own: dict[str, Path]) -> jinja2.Environment:
    paths = {prefix + name: path for name, path in _shipped().items() for prefix in ("", _SHIPPED)} | own

    def load(name: str) -> tuple[str, str, None] | None:
        return (_source(paths[name]), str(paths[name]), None) if name in paths else None

    return ImmutableSandboxedEnvironment(
        loader=jinja2.FunctionLoader(load),
        undefined=jinja2.StrictUndefined,
        finalize=_as_markdown,
        autoescape=True,  # so that what a macro or block has rendered is Markup, and is not escaped twice
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def _as_markdown(value: object) -> Markup:
    """A value as Markdown. Whatever a template prints passes through here."""
    if isinstance(value, Markup):
        return value
    if isinstance(value, Chart):
        return Markup(str(value))
    return Markup(as_markdown([value]) if isinstance(value, Table) else markdown(str(value)))


def _source(path: Path) -> str:
    return decode(read_bytes(path, _LIMIT), str(path))


def _overrides(folder: Path, shipped: Mapping[str, Path]) -> dict[str, Path]:
    """A user's templates by name. One that nothing would use is refused, so that no text is lost."""
    mend = f"Name a folder with edited copies of files from {shipped[_ROOT].parent}"
    if not folder.is_dir():
        raise WorkbookError(Problem(str(folder), "there is no such folder", mend))
    found = [*folder.glob("*.j2"), *folder.glob("*.j2.txt")]  # Notepad adds .txt unasked
    own = {path.name: path for path in sorted(found) if not path.name.startswith(".")}
    if not own:
        raise WorkbookError(Problem(str(folder), "the folder holds no template, such as questions.md.j2", mend))
    sources = "".join(map(_source, own.values()))
    problems = [
        Problem(str(path), "no section has this name, and no template includes it", did_you_mean(name, sorted(shipped)))
        for name, path in own.items()
        if name not in shipped and not re.search(f"[\"']{re.escape(name)}[\"']", sources)
    ]
    if problems:
        raise WorkbookError(problems)
    return own


def _problem(error: Exception, folder: str, files: set[str]) -> Problem:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]
    file, place = (frames[-1].filename, f"line {frames[-1].lineno}") if frames else (folder, "")
    message, mend = str(error).rstrip("."), "Correct the template"
    if isinstance(error, jinja2.TemplateSyntaxError):
        file, place, message = error.filename or file, f"line {error.lineno}", (error.message or "").rstrip(".")
    elif isinstance(error, jinja2.TemplateNotFound):
        message = f"there is no template {error.name}"
    elif isinstance(error, jinja2.UndefinedError):
        mend = "Check the spelling. Prices, costs, owners, sources and notes are there only with --internal"
    elif isinstance(error, RecursionError):
        message, mend = "the template includes itself", f"To include the shipped one, put {_SHIPPED} before its name"
    return Problem(file, message, mend, place)
