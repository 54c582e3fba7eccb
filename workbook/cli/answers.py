"""The commands that answer why, what matters, and what changed."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..errors import Problem, WorkbookError
from ..formats.cells import Unreadable, key_of
from ..formats.suggest import nearest
from .options import PATH, format_option, input_argument, named_option, set_option
from .output import emit, progress, say

if TYPE_CHECKING:
    from ..calculation.dependencies import ValueKey
    from ..calculation.evaluation import Evaluation


@click.command()
@click.argument("arguments", metavar="[INPUT] NAME", nargs=-1, required=True)
@click.option(
    "--depth", type=click.IntRange(min=0), metavar="N", help="Show N levels below NAME. JSON is always whole."
)
@set_option
@format_option
def explain(arguments: tuple[str, ...], depth: int | None, settings: tuple[str, ...], form: str) -> None:
    """Show how a figure comes about, down to its inputs.

    NAME is a figure, an input, a check, or the code of an audit finding. A check's or a code's meaning needs no INPUT.

    \b
      workbook explain plan.yaml read_required
      workbook explain plan.yaml jobs.A.write_burst --set jobs.A.checkpoint_pause=60s
      workbook explain plan.yaml "recovery.Full restart.recovery_time" --depth 1
      workbook explain plan.yaml goodput
      workbook explain plan.yaml rto_met
      workbook explain pasted-value
    """
    from ..analysis.explain import report
    from ..analysis.explain.lookup import find_value_keys
    from ..analysis.explain.steps import Explainer
    from ..auditor.compare.codes import CODES
    from ..model.versions import current_model
    from .steps import evaluate_input

    if len(arguments) > 2:
        raise click.UsageError(
            'Give one INPUT and one NAME. Put a name with spaces in quotes: "recovery.Rack lost.rto"'
        )
    source, name = Path(arguments[0]) if arguments[1:] else None, arguments[-1]
    checks = current_model().checks
    other_names = [*checks, *CODES]
    if code := {key_of(code): code for code in CODES}.get(key_of(name)):
        facts = code, CODES[code].severity, CODES[code].meaning, CODES[code].mend
        emit(form, lambda: report.finding_blocks(*facts), lambda: report.finding_json(*facts))
    elif check := checks.get(key_of(name.removeprefix("checks."))):
        evaluation = _unless_drifted(source, settings) if source else None
        judged = Explainer(evaluation) if evaluation else None
        emit(form, lambda: report.check_blocks(check, judged, depth), lambda: report.check_json(check, judged))
    elif source is None:
        raise click.UsageError(_needs_input(name, other_names))
    else:
        explainer = Explainer(evaluate_input(source, settings))
        keys = _required_by(explainer.evaluation, name) or find_value_keys(explainer.evaluation, name, other_names)
        emit(
            form,
            lambda: report.explanation_blocks(explainer, keys, depth),
            lambda: report.explanation_json(explainer, name, keys),
        )


def _required_by(evaluation: "Evaluation", id: str) -> "list[ValueKey]":
    """The figures behind a requirement of the appendix, such as R01."""
    if not re.match(r"R\d\d\b", id, re.IGNORECASE):
        return []
    from ..procurement.tender import Tender

    tender = Tender(evaluation)
    required, gaps = tender.requirements, tender.gaps
    wanted = tender.anonymous.named_ids([*required, *gaps]).get(id.capitalize(), id).casefold()
    figures = [(each.id, part.figure) for each in required for part in each.parts or [each]]
    figures += [(gap.id, gap.figure) for gap in gaps]
    return [figure.key for own, figure in figures if figure and wanted in (own.casefold(), own[:3].casefold())]


def _unless_drifted(source: Path, settings: tuple[str, ...]) -> "Evaluation | None":
    """None for a workbook that has drifted. Its figures cannot be trusted, but a check's meaning still can."""
    from .steps import evaluate_input

    try:
        return evaluate_input(source, settings)
    except WorkbookError as error:
        if settings or source.suffix.lower() != ".xlsx" or not source.is_file():
            raise
        for problem in error.problems:
            say(f"warning: {problem}")
        say("warning: only the check's meaning is shown, without a result")
        return None


def _needs_input(name: str, known: list[str]) -> str:
    if Path(name).is_file():
        return "NAME is missing. Add a figure, an input or a check, such as read_required."
    close = nearest(name, known, 0.75)
    hint = f"Did you mean {close}?" if close else "A figure or an input needs INPUT first."
    return f"{name!r} is neither a check nor a finding's code. {hint}"


def _share(context: click.Context, parameter: click.Parameter, text: str) -> float:
    from ..formats.kinds import Kind
    from ..formats.quantities import parse_quantity

    try:
        share = parse_quantity(text, Kind.FRACTION)
    except Unreadable as error:
        raise click.BadParameter(f"{error.message}. {error.mend}") from None
    if not 0.001 <= share < 1:
        raise click.BadParameter("give at least 0.1% and less than 100%, such as 10%")
    return share


@click.command()
@input_argument
@click.option(
    "--change", default="20%", show_default=True, callback=_share, metavar="PERCENT", help="How far to move each input."
)
@set_option
@format_option
def sensitivity(source: Path, change: float, settings: tuple[str, ...], form: str) -> None:
    """Rank the assumed inputs by how far they move the requirements.

    Each is moved down and up, one at a time. Those that fail a check come first: measure them first.

    \b
      workbook sensitivity plan.yaml
      workbook sensitivity plan.yaml --change 10% --format markdown
      workbook sensitivity plan.yaml --set site.write_service=30GB/s
    """
    from ..analysis.sensitivity.report import sensitivity_blocks, sensitivity_json
    from ..analysis.sensitivity.study import study
    from .steps import evaluate_input

    evaluation = evaluate_input(source, settings)
    with progress("Moving each assumption"):
        found = study(evaluation, change)
    emit(form, lambda: sensitivity_blocks(found), lambda: sensitivity_json(found))


@click.command()
@click.argument("old", type=PATH)
@click.argument("new", type=PATH)
@click.option(
    "--strict", is_flag=True, help="Exit 1 if an input, its provenance, a range, an option or a requirement changed."
)
@named_option
@format_option
def diff(old: Path, new: Path, options: tuple[str, ...], strict: bool, form: str) -> None:
    """Show which inputs changed, and what that did to the figures.

    OLD and NEW are inventories in any format, or workbooks that this tool built. Each workbook is judged by the
    model that built it. --option applies to NEW.

    \b
      workbook diff plan.yaml plan-v2.yaml
      workbook diff plan.yaml reviewed.xlsx --format markdown
      workbook diff approved.yaml plan.yaml --strict
    """
    from ..analysis.diff.difference import difference
    from ..analysis.diff.report import difference_blocks, difference_json
    from ..inventory.options import OptionName
    from .steps import evaluate_input

    sides: list[Evaluation] = []
    problems: list[Problem] = []
    for source, settings in ((old, []), (new, list(map(OptionName, options)))):
        try:
            sides.append(evaluate_input(source, settings, own_model=True))
        except WorkbookError as error:
            problems += error.problems
    if problems:
        raise WorkbookError(dict.fromkeys(problems))
    with progress("Comparing"):
        found = difference(*sides)
    emit(form, lambda: difference_blocks(found), lambda: difference_json(found))
    if strict and found.changed:
        sys.exit(1)


COMMANDS: list[click.Command] = [explain, sensitivity, diff]
