"""The audit of a workbook against its earlier copy. It never writes to either file."""

from collections.abc import Container, Sequence
from functools import partial

from ...errors import Problem, WorkbookError
from ...formats.numbers import some
from ...formats.xlsx.addresses import Area, parse_area, quoted, split_name, unquoted
from ...formats.xlsx.book import Book
from ...formats.xlsx.comments import read_comments
from ...formats.xlsx.engine import Value
from ..align.by_content.alignment import Alignment
from ..books.labels import Labels
from ..books.results import is_result
from ..books.spelling import with_plain_references
from ..books.version import Version
from ..compare.findings import CellChange, Edit, Finding, InputChange, Position
from ..compare.impact import in_order_of_weight
from ..compare.settings import setting_findings
from ..price.pricing import Pricing, is_structural
from ..result import Audit, Output
from .cells import CellComparison
from .earlier_results import EarlierResults
from .stored_effects import StoredEffects
from .targets import with_fixed_targets
from .typed_text import TypedText
from .whole_book import hidden_findings, macro_findings, name_edits, names_in_use, structure_notes

# The mends of these codes point to --repair, which only a sizing workbook has.
_MENDS = {
    "pasted-value": "Put the formula back. If the value is meant, change the inputs behind it.",
    "formula-cleared": "Put the formula back from the earlier copy.",
    "formula-changed": "Put the expected formula back, unless the change is meant.",
    "range-shortened": "Restore the range.",
    "name-changed": "Restore the name in the Name Manager.",
    "row-not-counted": "Extend the range to take it in.",
    "bad-input": "Type a number there, with no unit or other text.",
    "label-changed": "Restore it.",
    "stale-value": "Switch calculation to automatic and full precision, recalculate everything and save.",
    "broken-formula": "Put back what the formula read, or the formula itself, from the earlier copy.",
}


def examine_pair(
    new: Book,
    old: Book,
    *,
    watch: Sequence[str] = (),
    limited: bool = True,
    inputs: Container[Position] | None = None,
    only: Container[str] | None = None,
    as_built: Container[Position] = (),
) -> Audit:
    """`inputs` are the only constants of `old` that may change. `only` has the sheets of `new` to report on.

    `as_built` has the cells of `new` whose formulas this tool wrote.
    """
    version = Version(with_plain_references(new))
    alignment = Alignment(Version(with_plain_references(old)), version)
    watched = [at for text in watch for at in _watched(text, alignment)]
    typed_text = TypedText(alignment)
    labels = Labels(version, lambda at: alignment.was_number(at) or bool(typed_text.fault(at)))
    cells = CellComparison(alignment, labels, typed_text, inputs)
    edits = _edits(cells, alignment)
    places = watched or [at for at in _unread(alignment, cells) if only is None or at[0] in only]
    outputs = {Area.cell(*at).address(): at for at in places}

    if not any(edit.earlier.names for edit in edits):  # a changed name could move any target
        version.rewrite(with_fixed_targets(version, {at for edit in edits for at in edit.earlier.cells}))
    earlier = EarlierResults(alignment, labels, as_built)
    pricing = Pricing(version, earlier, edits, outputs, cells.touched)
    wanted = [edit for edit in edits if _is_on(only, edit.item, alignment)]
    earlier.price_removals(wanted, pricing, limited=limited)
    pricing.price(wanted, limited=limited)
    shown_before = earlier.issued(places)
    issued = {
        name: shown_before.get(at) for name, at in outputs.items() if at in shown_before or not alignment.to_old(at)
    }
    readings = issued, pricing.intended(), pricing.actual()
    if len(edits) == 1 and is_structural(edits[0].item):
        _blame_for_all(edits[0].item, issued, readings[2], pricing)
    shifted, errors = earlier.findings(pricing)
    stored = StoredEffects(
        alignment, pricing, edits, (at for each in shifted if each.area for at in version.filled(each.area))
    )
    for edit in wanted:
        stored.complete(edit, *readings[1:])

    others = setting_findings(old.calculation, new.calculation, pricing.stale_findings({}))
    others += [*shifted, *errors, *hidden_findings(alignment), *macro_findings(old, new)]
    findings = [edit.item for edit in wanted if isinstance(edit.item, Finding)]
    findings += [finding for finding in others if _is_on(only, finding, alignment)]
    for finding in findings:
        finding.mend = _MENDS.get(finding.code, "")
    changes = [edit.item for edit in wanted if isinstance(edit.item, InputChange)]
    by_place = partial(_place_of, titles=list(version.pages))
    audit = Audit(str(new.path), in_order_of_weight(sorted(findings, key=by_place)), sorted(changes, key=by_place))
    for name, at in outputs.items():
        values = [reading[name] for reading in readings if name in reading]
        is_check = bool(values) and float not in map(type, values)
        audit.outputs[name] = Output(str(labels.of(at)), is_check, is_headline=bool(watched))
        for results, reading in zip((audit.issued, audit.intended, audit.actual), readings, strict=True):
            if name in reading:
                results[is_check][name] = reading[name]
    audit.earlier, audit.notes = str(old.path), [*structure_notes(alignment), *cells.notes]
    with new.package() as package:
        audit.remarks.comments = read_comments(package)
    audit.remarks.sheets = [page for page in new.pages if page.title not in alignment.sheets_back]
    return audit


def _edits(cells: CellComparison, alignment: Alignment) -> list[Edit]:
    """Every edit. A finding's fault is what its cells and names hold now."""
    edits = [*cells.edits, *name_edits(alignment, cells.formulas)]
    changed = {at for item, earlier, _ in edits if isinstance(item, Finding) for at in earlier.cells}
    edited = [at for edit in edits for at in edit.earlier.cells]
    if names := frozenset(name for edit in edits for _, name in edit.earlier.names):
        edited += (at for run in alignment.new.runs if not names.isdisjoint(run.shape.words) for at in run.cells())
    edits += [*cells.unexplained_results(edited), *cells.added.not_counted(changed)]
    for item, earlier, _ in edits:
        if isinstance(item, Finding):
            item.fault.cells = {at: alignment.new.content(at) for at in earlier.cells}
            item.fault.names = {key: alignment.new.names.definitions.get(key, "") for key in earlier.names}
    return edits


def _is_on(sheets: Container[str] | None, item: Finding | InputChange[CellChange], alignment: Alignment) -> bool:
    if sheets is None:
        return True
    if isinstance(item, Finding) and item.fault.names:
        return not names_in_use(alignment.new, sheets).isdisjoint(name for _, name in item.fault.names)
    if isinstance(item, InputChange) and item.change.kind == "removed" and not item.area:  # its subject is its sheet
        return alignment.sheets[item.change.label.subject].new in sheets
    return item.area is not None and item.area.sheet in sheets


def _place_of(item: Finding | InputChange[CellChange], titles: list[str]) -> tuple[int, ...]:
    return (titles.index(item.area.sheet), *item.area[1:]) if item.area else (len(titles),)


def _blame_for_all(
    item: Finding | InputChange[CellChange], issued: dict[str, Value], actual: dict[str, Value], pricing: Pricing
) -> None:
    """The only edit cannot be tried alone, but all that moved is its doing."""
    compared = [name for name, value in issued.items() if name in actual and value is not None]
    left_out = tuple(name for name, at in pricing.outputs.items() if name not in actual and at in pricing.after_any)
    item.impact = pricing.impact({name: (issued[name], actual[name]) for name in compared})._replace(left_out=left_out)
    item.unverified = ""


def _unread(alignment: Alignment, cells: CellComparison) -> list[Position]:
    """The formulas that nothing read in the earlier copy, and their like in added rows. Drift cannot hide one."""
    old, new = alignment.old, alignment.new
    unread = set(old.graph.unread(old.runs)) - cells.removed.cells
    for run in (run for run in old.runs if is_result(run.shape) and run.shape.links):
        source = run.shape.links[0].at(run.start)[:3]  # the first cell of a spill is read by the others
        if (
            source[0] in old.pages
            and old.shape(source)
            and all(is_result(shape) for _, shape in old.graph.readers(source))
        ):
            unread.add(source)
    found = [*filter(None, map(alignment.to_new, unread))]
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
    if not sheet and len(titles) == 1:
        sheet = quoted(titles[0])
    title = version.titles.get(unquoted(sheet).casefold())
    area = parse_area(cells, title) if title else None
    if area and (filled := list(version.filled(area))):
        return sorted(filled)
    was = alignment.to_old(area[:3]) if area and area[1:3] == area[3:] else None
    if area and was and alignment.old.content(was) is not None:  # it was cleared
        return [area[:3]]
    wrong = "is empty, so no change could show in it" if area else "names no cell of this workbook"
    mend = f"Give a defined name, or a cell such as {Area.cell(titles[0], 5, 2).address()}. Sheets: {some(titles)}"
    raise WorkbookError(Problem(str(version.book.path), f"--watch {text} {wrong}", mend))
