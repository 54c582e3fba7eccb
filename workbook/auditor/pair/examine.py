"""The audit of a workbook against its earlier copy. It never writes to either file."""

import math
from collections.abc import Callable, Container, Sequence

from ...errors import Problem, WorkbookError
from ...formats.numbers import some
from ...formats.xlsx.addresses import Area, parse_area, split_name
from ...formats.xlsx.book import Book
from ...formats.xlsx.comments import read_comments
from ..align.by_content.alignment import Alignment
from ..books.labels import Labels
from ..books.shapes import unquoted
from ..books.version import Version
from ..compare.findings import LEFT_OUT, NO_IMPACT, Finding, Position
from ..compare.values import relative_change
from ..price.calculator import Calculator
from ..price.pricing import Effects
from .cells import CellComparison
from .result import CellChange, Edit, PairAudit
from .typed_text import TypedText
from .whole_book import hidden_findings, macro_findings, name_edits, setting_findings, structure_notes


def examine_pair(
    new: Book,
    old: Book,
    *,
    watch: Sequence[str] = (),
    limited: bool = True,
    inputs: Container[Position] | None = None,
    only: Callable[[str], bool] | None = None,
) -> PairAudit:
    """`inputs` are the only constants of `old` that may change. `only` picks the sheets of `new` to report on."""
    version = Version(new)
    alignment = Alignment(Version(old), version)
    watched = [at for text in watch for at in _watched(text, alignment)]
    calculator = Calculator(version)
    typed_text = TypedText(alignment, calculator)
    labels = Labels(version, lambda at: alignment.was_number(at) or bool(typed_text.fault(at)))
    cells = CellComparison(alignment, labels, typed_text, inputs)
    edits = [*cells.edits, *name_edits(alignment, cells.formulas)]
    changed = {at for item, earlier, _ in edits if isinstance(item, Finding) for at in earlier.cells}
    edits += cells.added.not_counted(changed)

    def is_wanted(item: Finding | CellChange) -> bool:
        if only and isinstance(item, CellChange) and item.kind == "removed":  # its subject is the sheet that it was on
            return only(alignment.sheets[item.label.subject].new)
        return only is None or (item.area is not None and only(item.area.sheet))

    outputs = watched or [at for at in _unread(alignment, cells) if only is None or only(at[0])]
    effects = Effects(alignment, labels, calculator, edits, cells.touched)
    wanted: list[Edit] = [edit for edit in edits if is_wanted(edit.item)]
    figures = effects.measure(list(dict.fromkeys(outputs)), wanted, limited=limited)
    others = _one_cause([*setting_findings(alignment), *effects.findings, *hidden_findings(alignment)])
    others += macro_findings(old.path, new.path)
    findings = [item for item, *_ in wanted if isinstance(item, Finding)] + list(filter(is_wanted, others))
    for finding in findings:
        if finding.impact is None and not finding.unverified:
            finding.impact = NO_IMPACT
    order = {title: number for number, title in enumerate(version.pages)}
    changes = [item for item, *_ in wanted if isinstance(item, CellChange)]
    changes.sort(key=lambda change: (order[change.area.sheet], *change.area[1:]) if change.area else (len(order),))
    findings.sort(key=lambda finding: (order[finding.area.sheet], *finding.area[1:]) if finding.area else ())
    notes = [] if only else [*structure_notes(alignment), *cells.notes]
    findings.sort(key=_weight, reverse=True)
    with new.package() as package:
        comments = [] if only else read_comments(package)
    added = [] if only else [title for title in version.pages if title not in alignment.sheets_back]
    return PairAudit(str(new.path), str(old.path), findings, changes, figures, bool(watched), notes, comments, added)


def _unread(alignment: Alignment, cells: CellComparison) -> list[Position]:
    """The formulas that nothing read in the earlier copy, and their like in added rows. Drift cannot hide one."""
    old, new = alignment.old, alignment.new
    found = [*filter(None, map(alignment.to_new, old.graph.unread(old.runs)))]
    found += [at for at in cells.added.cells if new.shape(at) and not new.graph.is_read(at)]
    order = {title: number for number, title in enumerate(new.pages)}
    return sorted(found, key=lambda at: (order[at[0]], at))


def _watched(text: str, alignment: Alignment) -> list[Position]:
    """A cell, a range or a defined name. A workbook of one sheet needs no sheet's title."""
    version = alignment.new
    titles, (scope, name) = list(version.pages), split_name(text.lstrip("="))
    names = version.names.definitions
    local = [definition for (_, each), definition in names.items() if each == name.casefold()]
    definition = names.get((version.titles.get(scope.casefold(), ""), name.casefold())) or "".join(local[:1])
    sheet, _, cells = (definition or text.lstrip("=")).rpartition("!")
    title = version.titles.get(unquoted(sheet).casefold()) if sheet else titles[0] if len(titles) == 1 else None
    area = parse_area(cells, title) if title else None
    if area and (filled := list(version.filled(area))):
        return sorted(filled)
    was = alignment.to_old(area[:3]) if area and area[1:3] == area[3:] else None
    if area and was and alignment.old.content(was) is not None:  # it was cleared
        return [area[:3]]
    wrong = "is empty, so no change could show in it" if area else "names no cell of this workbook"
    mend = f"Give a defined name, or a cell such as {Area.cell(titles[0], 5, 2).address()}. Sheets: {some(titles)}"
    raise WorkbookError(Problem(str(version.book.path), f"--watch {text} {wrong}", mend))


def _one_cause(findings: list[Finding]) -> list[Finding]:
    """Manual calculation and the values that it left stale are one finding."""
    stale = [finding for finding in findings if finding.code == "stale-value"]
    if stale[1:] and stale[0].found == "manual":
        stale[0].area, stale[0].impact, stale[0].unverified = stale[1].area, stale[1].impact, stale[1].unverified
        return [finding for finding in findings if finding is not stale[1]]
    return findings


def _weight(finding: Finding) -> tuple[bool, float, int, bool]:
    """Drift comes first, then the largest change of any output. An effect that is not known could be anything."""
    is_drift, impact = finding.severity == "error", finding.impact
    if impact is None:
        return is_drift, 0 if finding.unverified == LEFT_OUT else math.inf, 0, True
    largest = max((relative_change(*pair) for pair in impact.figures.values()), default=0)
    return is_drift, math.inf if impact.checks else largest, len(impact.figures), not finding.latent
