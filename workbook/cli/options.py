"""Arguments and options that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

PATH = click.Path(path_type=Path, readable=False)  # the library names what is wrong with a path, and the mend

input_argument = click.argument("source", metavar="INPUT", type=PATH)
format_option = click.option(
    "--format", "form", type=click.Choice(["text", "json", "markdown", "html"]), default="text", help="How to print."
)
_set_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="PATH=VALUE",
    help="A what-if, such as jobs.A.hit_rate=90% or site.network_margin=30%. May be repeated.",
)
named_option = click.option(
    "--option", "options", multiple=True, metavar="NAME", help="Use one of the inventory's options, before any --set."
)
strict_option = click.option("--strict", is_flag=True, help="Exit 1 on any warning, failed check or input change.")
named_tender_option = click.option(
    "--named", is_flag=True, help="Give suppliers the plan's title, and its own names of jobs and data."
)
anonymous_option = click.option(
    "--anonymous", is_flag=True, help="Withhold the names, as by default, and print the key to them."
)
force_option = click.option("--force", is_flag=True, help="Replace files that someone has edited.")


def set_option(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --option and --set. The command gets both as its `settings`."""

    @wraps(command)
    def with_what_ifs(*, options: tuple[str, ...], settings: tuple[str, ...], **others: Any) -> None:
        from ..inventory.options import OptionName

        command(settings=(*map(OptionName, options), *settings), **others)

    return named_option(_set_option(with_what_ifs))


def costing_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the terms on which bids are costed and scored, as `read_award_terms` takes them."""
    for option in reversed(
        (
            click.option(
                "--years", metavar="N", type=click.IntRange(1, 50), help="Add up the costs of N years [planning_years]."
            ),
            click.option("--discount", metavar="RATE", help="The yearly discount rate, such as 8% [discount_rate]."),
            click.option(
                "--rate", "rates", metavar="EUR=1.08", multiple=True, help="A currency's worth in the inventory's."
            ),
            click.option(
                "--power-price",
                metavar="PRICE",
                help="Of a kWh, in the inventory's currency. Without it power is free.",
            ),
            click.option(
                "--cost-weight", metavar="SHARE", help="Of cost in the score; the shoulds have the rest [70%]."
            ),
        )
    ):
        command = option(command)
    return command
