"""What the report of every audit says in the same way."""

from collections.abc import Callable, Iterator, Sequence

from ...formats.numbers import counted
from ...formats.report.blocks import Block, Details, Heading, Paragraph, Table
from ...formats.xlsx.addresses import Area
from ...formats.xlsx.engine import Value
from .finding_json import UNVERIFIED, HasEffect
from .findings import LEFT_OUT, NO_IMPACT, Finding, Impact, and_more
from .values import same, spelled

Labelled = list[tuple[str, str]]
ChangeRow = tuple[Area | None, str, str, str, str]  # where, what, from, to, and the effect

_LONGEST = 200
# The effect of findings that move no figure by themselves.
_OF_TRUST = {
    "label-changed": "no figure moves, but a reader may take one for something else",
    "display-changed": "no figure moves, but a reader would take away another one",
    "baseline-changed": "the workbook's own record of how it was built cannot be trusted",
}


def clipped(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"


def tally(drift: int, changes: int, warnings: int, open_comments: int = 0) -> str:
    """The sentence that follows a verdict, with a space before it; empty if there is nothing to count."""
    totals = (drift, "finding"), (changes, "input change"), (warnings, "warning"), (open_comments, "open comment")
    counts = [counted(count, noun) for count, noun in totals if count]
    return f" {', '.join(counts)}." if counts else ""


def told_apart(values: Sequence[Value], shown: Callable[[Value, int], str], digits: int) -> list[str]:
    """The values as text, with at least that many digits, and enough to show where they differ."""
    distinct = sum(not any(same(value, other) for other in values[:n]) for n, value in enumerate(values))
    spellings = ([shown(value, each) for value in values] for each in (digits, 6, 9, 12))
    exact = [spelled(value) or "nothing" for value in values]
    return next((texts for texts in spellings if len(set(texts)) >= distinct), exact)


def effect_sentence(item: HasEffect, moves: Callable[[Impact], list[str]]) -> str:
    """`moves` words what an impact moves, or that it moves nothing."""
    if (impact := item.impact) is None:
        return item.unverified if item.unverified == LEFT_OUT else f"{UNVERIFIED}: {item.unverified}"
    if isinstance(item, Finding) and item.latent:
        return "latent: none today, but the cell will not follow the inputs"
    left_out = [f"{UNVERIFIED}: {name}{and_more(impact.left_out)}" for name in impact.left_out[:1]]
    return "; ".join([*moves(impact), *left_out])


def labelled_details(finding: Finding, expected: str, found: str, effect: str, mend: str) -> Labelled:
    moves_figures = finding.severity == "error" and (finding.code not in _OF_TRUST or finding.impact != NO_IMPACT)
    true, shown = ("True", "Shown") if finding.code == "display-changed" else ("Expected", "Found")
    details = [
        ("What", finding.message),
        (true, expected),
        (shown, found),
        ("Differs", clipped(finding.differs)),
        ("Taken as", finding.mended_as),
        ("Effect", effect if moves_figures else _OF_TRUST.get(finding.code, "")),
        ("Mend", mend),
    ]
    return [(label, text) for label, text in details if text]


def finding_blocks(
    findings: Sequence[Finding], details: Callable[[Finding], Labelled], first_number: int = 1
) -> Iterator[Block]:
    for number, finding in enumerate(findings, first_number):
        where = f" at {finding.area.address()}" if finding.area else ""
        yield Heading(f"{number}. {finding.code}{where}{' (warning)' * (finding.severity == 'warning')}", 3)
        yield Details(details(finding))


def change_blocks(rows: Sequence[ChangeRow], count: int) -> Iterator[Block]:
    """`count` is that of the changes, as one row may stand for several."""
    if rows:
        yield Heading("Input changes")
        cells = [[area.address() if area else "", *words] for area, *words in rows]
        yield Table(("Cell", "Input", "From", "To", "Effect"), cells)
    if count > 1:
        yield Paragraph("Each effect runs from today's inputs with that one change taken back, to today's.")
