"""An audit's outputs, findings, effects and input changes, in words."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from ..formats.kinds import Kind
from ..formats.numbers import amount, counted, number
from ..formats.xlsx.engine import Value
from ..inventory.records import Provenance
from ..sheets.file_format import WITHHELD
from .compare.codes import CODES
from .compare.findings import CIRCULAR, LEFT_OUT, NO_IMPACT, CellChange, Finding, Impact, InputChange, and_more
from .compare.values import is_not_computed, relative_change, same, spelled
from .result import Audit

UNVERIFIED = "unverified"
_EFFECTS_SHOWN = 4
_PREFIX = re.compile(r"\b_xl(?:fn|ws|pm)\.")
_LONGEST, _SHORT_FORMULA = 200, 60  # characters
# The effect of findings that move no figure by themselves.
_OF_TRUST = {
    "label-changed": "no figure moves, but a reader may take one for something else",
    "display-changed": "no figure moves, but a reader would take away another one",
    "baseline-changed": "the workbook's own record of how it was built cannot be trusted",
}


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"


def _as_typed(formula: str) -> str:
    """Without the prefixes that only the file gives to newer functions."""
    return _clipped(_PREFIX.sub("", formula))


def _shown(audit: Audit, kind: str, value: Value, digits: int) -> str:
    if kind and is_not_computed(value):
        return "withheld" if value == WITHHELD else "not computed"
    if type(value) is not float:
        return _clipped(spelled(value)) or "nothing"
    return amount(value, Kind[kind], audit.currency, digits) if kind in Kind.__members__ else number(value, digits + 1)


def told_apart(audit: Audit, kind: str, values: Collection[Value]) -> list[str]:
    """The values as text, with enough digits to show where they differ. `kind` is the name of their Kind, if any."""
    distinct: list[Value] = []
    for value in values:
        if not any(same(value, other) for other in distinct):
            distinct.append(value)
    for digits in (4, 6, 9, 12):
        texts = [_shown(audit, kind, value, digits) for value in values]
        if len(set(texts)) >= len(distinct):
            return texts
    return [spelled(value) or "nothing" for value in values]


def worth_listing(audit: Audit, sizes: Mapping[str, float]) -> list[str]:
    """The outputs that moved by these shares: the headlines first, then the others from the largest change down."""
    headlines = [name for name, output in audit.outputs.items() if output.is_headline and name in sizes]
    others = sorted((name for name in sizes if name not in headlines), key=lambda name: -round(min(sizes[name], 9), 6))
    return headlines + [name for name in others if not audit.outputs[name].is_minor] or others


def effect_words(audit: Audit, item: Finding | InputChange[Any]) -> str:
    if (impact := item.impact) is None:
        return item.unverified if item.unverified == LEFT_OUT else f"{UNVERIFIED}: {item.unverified}"
    if isinstance(item, Finding) and item.latent:
        return "latent: none today, but the cell will not follow the inputs"
    parts = _moves(audit, impact)
    if not parts:
        cell = item.first_cell if isinstance(item, Finding) else None
        nothing = "no other output moves today" if impact.left_out else "no output moves today"
        is_wrong = cell and cell.found is not None and not same(cell.sound, cell.found)
        parts.append(f"the cell is wrong, but {nothing}" if is_wrong else nothing)
    if impact.left_out:
        parts.append(f"{UNVERIFIED}: {impact.left_out[0]}{and_more(impact.left_out)}")
    return "; ".join(parts)


def _moves(audit: Audit, impact: Impact) -> list[str]:
    """The first few outputs that move. Each of a plan's own checks is named."""
    of_plan = {name: pair for name, pair in impact.checks.items() if audit.outputs[name].kind}
    pairs = {name: pair for name, pair in (impact.checks | impact.figures).items() if name not in of_plan}
    names = worth_listing(audit, {name: relative_change(*pair) for name, pair in pairs.items()})
    parts = []
    for name in names[:_EFFECTS_SHOWN]:
        label, _, kind, *_ = audit.outputs[name]
        called = label if kind or label == name else f"{label} ({name})"
        parts.append(f"{called} {' → '.join(told_apart(audit, kind, pairs[name]))}")
    if more := len(names[_EFFECTS_SHOWN:]):
        parts.append(counted(more, "more output"))
    return parts + [f"check {name} {spelled(old)} → {spelled(new)}" for name, (old, new) in of_plan.items()]


def mend_of(finding: Finding) -> str:
    return finding.mend or CODES[finding.code].mend


def finding_details(audit: Audit, finding: Finding) -> list[tuple[str, str]]:
    """Each part of a finding, after its label."""
    expected, found = _expected_and_found(audit, finding)
    moves_figures = finding.severity == "error" and (finding.code not in _OF_TRUST or finding.impact != NO_IMPACT)
    true, shown = ("True", "Shown") if finding.code == "display-changed" else ("Expected", "Found")
    details = [
        ("What", finding.message),
        (true, expected),
        (shown, found),
        ("Differs", _as_typed(finding.differs)),
        ("Taken as", finding.mended_as),
        ("Effect", effect_words(audit, finding) if moves_figures else _OF_TRUST.get(finding.code, "")),
        ("Mend", mend_of(finding)),
    ]
    return [(label, text) for label, text in details if text]


def _expected_and_found(audit: Audit, finding: Finding) -> tuple[str, str]:
    """A formula comes with its value. One that we built can be long, so its equation in words stands for it."""
    expected, found, cell = _as_typed(finding.expected), _as_typed(finding.found), finding.first_cell
    if cell is None:
        return expected, found or ("an empty cell" if expected else "")
    sound, shown = told_apart(audit, cell.kind, [cell.sound, cell.found])
    if cell.equation is not None:
        expected = f"a formula that gives {sound}" if expected.startswith("=") else sound
        if cell.equation:
            expected += f" ({cell.equation})"
    elif expected.startswith("=") and cell.sound is not None:
        expected += f", which gives {sound}"
    if found.startswith("=") and cell.found != finding.found:
        if cell.equation is not None and finding.differs and len(found) > _SHORT_FORMULA:
            found = "a formula"
        if cell.found is not None and finding.unverified != CIRCULAR:
            found += f", which gives {shown}"
    elif found:
        found = shown
    return expected or "an empty cell", found or "an empty cell"


def change_words(audit: Audit, listed: InputChange[Any]) -> tuple[str, str, str]:
    """What changed, from what, and to what."""
    if isinstance(change := listed.change, CellChange):
        nothing = "blank" if change.kind == "value" else ""
        return (
            str(change.label),
            _clipped(spelled(change.before)) or nothing,
            _clipped(spelled(change.after)) or nothing,
        )
    kind, address, before, after = change
    if isinstance(before, Provenance) and isinstance(after, Provenance):
        keys = [key for key, old, new in zip(Provenance._fields, before, after, strict=True) if old != new]
        old, new = ("; ".join(f"{key} {getattr(side, key) or 'blank'}" for key in keys) for side in (before, after))
        return f"provenance of {address}", old, new
    if kind != "value":
        return f"{address.section}: row {kind}", str(before or ""), str(after or "")
    old, new = (
        "blank" if side is None else amount(side, address.field.kind, audit.currency, 12) for side in (before, after)
    )
    return str(address), old, f"{new} ({listed.formula})" if listed.formula else new
