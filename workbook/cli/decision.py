"""The commands that help to decide: between options, on write throughput, and with how much confidence."""

import re
from pathlib import Path

import click

from ..formats.cells import Unreadable
from .options import format_option, input_argument, set_option
from .output import emit, progress


@click.command("options")
@input_argument
@set_option
@format_option
def compare_options(source: Path, settings: tuple[str, ...], form: str) -> None:
    """Put the plan and each of its options side by side.

    An inventory names them under `options:`, each as NAME: {PATH: VALUE}. The plan itself is Base.

    \b
      workbook options plan.yaml
      workbook build plan.yaml --option "Async saves"
    """
    from ..analysis.options.report import options_blocks, options_json
    from ..calculation.options import OptionSet
    from .steps import evaluate_input

    evaluation = evaluate_input(source, settings)
    with progress("Calculating each option"):
        found = OptionSet(evaluation)
    emit(form, lambda: options_blocks(found), lambda: options_json(found))


def _rates(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> list[float]:
    from ..formats.kinds import Kind
    from ..formats.quantities import parse_quantity

    try:
        parts = (part for text in texts for part in re.split("[,;]", text))
        return [parse_quantity(part, Kind.RATE, unit="GB/s", exact=True) for part in parts]
    except Unreadable as error:
        raise click.BadParameter(f"{error.message}. Write rates in GB/s with commas between, as 40,80,160") from None


@click.command()
@input_argument
@click.option(
    "--write",
    "services",
    multiple=True,
    callback=_rates,
    metavar="RATES",
    help="Write services in GB/s, as 40,80,160. Without it, a span around the plan's own.",
)
@set_option
@format_option
def tradeoff(source: Path, services: list[float], settings: tuple[str, ...], form: str) -> None:
    """Weigh the cost of write throughput against the stalls that it saves.

    The costs need site.write_price, site.gpu_hour_price and the jobs' gpus.

    \b
      workbook tradeoff plan.yaml
      workbook tradeoff plan.yaml --write 40,80,160
    """
    from ..analysis.tradeoff.curve import tradeoff_of
    from ..analysis.tradeoff.report import tradeoff_blocks, tradeoff_json
    from .steps import evaluate_input

    evaluation = evaluate_input(source, settings)
    with progress("Trying each write service"):
        found = tradeoff_of(evaluation, services)
    emit(form, lambda: tradeoff_blocks(found), lambda: tradeoff_json(found))


@click.command()
@input_argument
@click.option("--draws", type=click.IntRange(10, 1_000_000), default=2000, metavar="N", help="How many (2,000).")
@click.option("--seed", type=int, default=0, metavar="N", help="The same seed gives the same draws (0).")
@set_option
@format_option
def uncertainty(source: Path, draws: int, seed: int, settings: tuple[str, ...], form: str) -> None:
    """Show how far the requirements and costs may move, given the inputs' ranges.

    Each number with a low and a high is drawn from a triangular distribution, independently of the others.

    \b
      workbook uncertainty plan.yaml
      workbook uncertainty plan.yaml --option "Async saves" --draws 10000
    """
    from ..analysis.uncertainty.report import uncertainty_blocks, uncertainty_json
    from ..analysis.uncertainty.simulation import simulate
    from .steps import evaluate_input

    evaluation, done = evaluate_input(source, settings), [0]
    with progress(lambda: f"Drawing, {done[-1]:,} of {draws:,} done"):
        found = simulate(evaluation, draws, seed, done.append)
    emit(form, lambda: uncertainty_blocks(found), lambda: uncertainty_json(found))


COMMANDS: list[click.Command] = [compare_options, tradeoff, uncertainty]
