"""Writes reference.md from the model's declarations: `python docs/make_reference.py`."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from workbook.formats.kinds import Kind
from workbook.formats.report.escape import markdown
from workbook.model.declare import Constant, Figure, Ledger
from workbook.model.fields import FIELDS, Bounds, Field
from workbook.model.versions import current_model

PAGE = Path(__file__).with_name("reference.md")

INTRODUCTION = """\
# Fields, figures and checks

<!-- Written by docs/make_reference.py. Change the declarations in workbook/model/, then run it. -->

A name here is the same in an inventory, the workbook and the JSON. The units are those of results; an
[inventory](inventory.md) may use others. The [method](method.md) says how the figures fit together.

- [Fields](#fields): a default marked † is a judgement, and counts as an assumption.
- [Figures](#figures): under the workbook's sheet that works them out. A job's figures are for one instance.
- [Constants](#constants)
- [Checks](#checks)

An inventory may also state `version: 1`, and write a scenario's `STAGE_after` fields as one map:
`starts_after: {loader_preparation: allocation}`."""

SECTIONS = {
    "plan": "Top level",
    "boundaries": "`boundaries`",
    "environment": "`environment`",
    "jobs": "`jobs`",
    "schedule": "`schedule`",
    "overlaps": "`schedule.overlaps`",
    "data": "`data`",
    "site": "`site`",
    "shared": "`tiers.shared`",
    "nearline": "`tiers.nearline` and `tiers.archive`",
    "recovery": "`recovery`",
    "read_required": "`adjustments`, each beside its `figure`; a `value` is in that figure's unit",
}


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The first column holds names."""
    lines = [header, ["---"] * len(header), *([f"`{name}`", *map(markdown, rest)] for name, *rest in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def unit(kind: Kind) -> str:
    return kind.unit_in("currency") or kind.noun


def field_row(field: Field) -> tuple[str, ...]:
    takes = ", ".join(field.choices) or unit(field.kind)
    if field.bounds != Bounds():
        takes += f", {field.bounds.words(field.kind)}"
    return field.name, field.about, takes, field.default_words + " †" * field.judgement


def figure_tables(ledgers: Iterable[Ledger]) -> Iterator[str]:
    for ledger in ledgers:
        if figures := [entry for entry in ledger.entries if isinstance(entry, Figure) and not entry.working]:
            yield f"### {ledger.title}\n\n{markdown(ledger.about)}"
            rows = ((figure.name, figure.label, unit(figure.kind), figure.words) for figure in figures)
            yield table(("Name", "Figure", "Unit", "How it is worked out"), rows)


def blocks() -> Iterator[str]:
    model = current_model()
    yield INTRODUCTION
    yield "## Fields"
    for section, title in SECTIONS.items():
        yield f"### {title}"
        yield table(("Name", "Meaning", "Takes", "Default"), map(field_row, FIELDS[section].values()))
    yield "## Figures"
    yield from figure_tables(model.ledgers.values())
    yield "## Constants"
    constants = [each.source for each in model.quantities.values() if isinstance(each.source, Constant)]
    rows = ((each.name, each.label, f"{each.value:g}", unit(each.kind), each.words) for each in constants)
    yield table(("Name", "Constant", "Value", "Unit", "Note"), rows)
    yield "## Checks"
    yield table(("Name", "Passes when", "If it fails"), ((c.name, c.words, c.mend) for c in model.checks.values()))


def reference() -> str:
    return "\n\n".join(blocks()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
