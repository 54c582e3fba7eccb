"""What `options` prints."""

from collections.abc import Iterator
from typing import Any

from ...calculation.options import TOTAL_COSTS, OptionSet
from ...formats.numbers import amount
from ...formats.report import JSON_VERSION
from ...formats.report.blocks import Block, Bullets, Heading, Paragraph, Table
from ...sheets.build import BuiltWorkbook
from ..show.json_report import figures_json

_WHAT_IT_MEANS = (
    "Stalls are at the pauses that each plan permits, in the costliest overlap, and are no part of the total cost. "
    "Work lost is that of the job which loses most."
)


def options_table(options: OptionSet) -> Table:
    names, currency = list(options.evaluations), options.base.inventory.currency
    rows = [
        [measure.label, *(amount(value, measure.kind, currency) for value in measure.values)]
        for measure in options.telling_measures()
    ]
    rows.append(["Failed checks", *(", ".join(options.failed_checks(name)) or "none" for name in names)])
    return Table(["Option", *names], rows, range(1, len(names) + 1))


def option_changes(options: OptionSet) -> list[str]:
    changes = {
        name: [f"{path} = {text}" for path, text in options.changes(name).items()] for name in options.evaluations
    }
    return [". ".join([f"{name}: {'; '.join(each)}", *options.held(name)]) for name, each in changes.items() if each]


def options_blocks(options: OptionSet) -> Iterator[Block]:
    inventory = options.base.inventory
    yield Heading(f"{inventory.heading}: options", 1)
    yield options_table(options)
    yield Paragraph(_WHAT_IT_MEANS)
    if reason := options.base.site(TOTAL_COSTS[0]).reason:
        yield Paragraph(f"The plan's total cost is not computed: it {reason}.")
    if changes := option_changes(options):
        yield Heading("What each option changes")
        yield Bullets([(0, line) for line in changes])
    else:
        yield Paragraph("The inventory has no options. Add some under `options:`, each as `NAME: {PATH: VALUE}`.")


def options_json(options: OptionSet) -> dict[str, Any]:
    """Each option is what `show --option NAME` gives, with what it changes and the lines of the comparison."""
    inventory, measures = options.base.inventory, options.measures()
    return {
        "version": JSON_VERSION,
        "title": inventory.title,
        "currency": inventory.currency,
        "options": {
            name: {
                "changes": options.changes(name),
                "summary": {measure.name: measure.values[place] for measure in measures},
                "failed_checks": options.failed_checks(name),
                **{key: part for key, part in figures_json(BuiltWorkbook(evaluation)).items() if key != "version"},
            }
            for place, (name, evaluation) in enumerate(options.evaluations.items())
        },
    }
