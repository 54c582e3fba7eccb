"""What `diff` prints."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Final

from ...calculation.evaluation import CheckResult, Evaluation, Reading
from ...formats.kinds import Kind
from ...formats.numbers import amount, as_typed, counted, number, percent, signed, some, unit_size
from ...formats.report import JSON_VERSION
from ...formats.report.blocks import Block, Bullets, Heading, Paragraph, Table
from ...inventory.changes import Change
from ...inventory.records import Address, Mark, Provenance, Range, marks_in, with_counts
from ...model.fields import TABLES
from ...model.ledgers import HEADLINES
from ...model.names import ROW_NOUNS
from ..explain.working import is_moment
from ..show.json_report import change_json
from .difference import CheckChange, Difference, FigureChange, Side
from .moved_figures import digits_to_tell_apart, moved_json, moved_sentences

_MOST_ROWS = 20  # of one table, whose figures are listed; every changed input always is
_NETWORK_STEPS = ("_payload", "_nominal")  # they move with the rate before them and the requirement after
_ROW_KINDS: Final = ("added", "removed", "renamed")


def difference_blocks(difference: Difference) -> Iterator[Block]:
    old, new = difference.old.inventory, difference.new.inventory
    yield Heading(f"{old.file} → {new.file}{new.what_if_words}", 1)
    if not (difference.changed or difference.figures):
        yield Paragraph(f"No change: the inputs and their provenance are the same ({new.fingerprint}).", "good")
        return
    yield Paragraph(_summary(difference))
    for sentence in moved_sentences(difference.moved, difference.later_model, new.currency):
        yield Paragraph(f"Each side is judged by its own model. On the new inputs, {sentence}.", "warning")
    sections: dict[str, Block | None] = {
        "Inputs": _inputs(difference),
        "Rows": _bullets(_rows(difference.inputs)),
        "Your own requirements": _bullets(_own_requirements(difference)),
        "Options": _bullets(_options(difference)),
        "Ranges": _bullets(_ranges(difference)),
        "Provenance": _bullets(_provenance(difference)),
        "Requirements": _site(difference, headline=True),
        "Other site figures": _site(difference, headline=False),
        **{f"Figures by {_row_noun(table)}": _table(difference, table) for table in TABLES},
        "Status of figures": _bullets(_statuses(difference.figures)),
        "Checks": _checks(difference.checks),
    }
    for title, block in sections.items():
        if block:
            yield Heading(title)
            yield block


def _bullets(lines: Iterator[str]) -> Bullets | None:
    return Bullets(items) if (items := [(0, line) for line in lines]) else None


def _summary(difference: Difference) -> str:
    kinds = Counter(change.kind for change in difference.inputs)
    counts = [
        (kinds["value"], f"{counted(kinds['value'], 'value')} changed"),
        *((kinds[kind], f"{counted(kinds[kind], 'row')} {kind}") for kind in _ROW_KINDS),
        (kinds["provenance"], f"provenance of {counted(kinds['provenance'], 'value')} changed"),
        (len(difference.requirements), f"{len(difference.requirements):,} of your own requirements changed"),
        (len(difference.options), f"{counted(len({each.option for each in difference.options}), 'option')} changed"),
        (len(difference.ranges), f"{counted(len(difference.ranges), 'range')} changed"),
    ]
    causes = [words for count, words in counts if count]
    moved = [change for change in difference.figures if change.moved]
    required = sum(map(_is_headline, moved))
    effect = f"{counted(required, 'requirement')} moved" if required else "No requirement moved, but other figures did"
    failing = sum(_fails(change.after) and not _fails(change.before) for change in difference.checks)
    verb = "fails" if failing == 1 else "fail"
    newly = f"; {counted(failing, 'check')} newly {verb}" if failing else ""
    cause = ", ".join(causes) or "no input changed"
    return f"{cause[0].upper()}{cause[1:]}. {effect if moved else 'No figure moved'}{newly}."


def _fails(result: CheckResult | None) -> bool:
    return result is not None and result.result == "fail"


def _is_headline(change: FigureChange) -> bool:
    return not change.row and change.after.reading.quantity.name in HEADLINES


def _inputs(difference: Difference) -> Table | None:
    changes = [change for change in difference.inputs if change.kind == "value"]
    rows = [[str(change.address), _input_change(difference, change)] for change in changes]
    return Table(["Input", "Change"], rows) if rows else None


def _count(mark: Mark) -> str:
    return "all" if isinstance(mark, str) else f"{mark:.15g}"


def _input_change(difference: Difference, change: Change) -> str:
    before, after = difference.readings(change.address)
    if isinstance(before.value, tuple) and isinstance(after.value, tuple):
        had, has = marks_in(before.value), {job: difference.old_names["jobs"].get(job) for job in after.value}
        marks = marks_in(after.value)
        staying = set(has.values())
        joined = [f"+{shown}" for job, shown in zip(has, with_counts(after.value), strict=True) if has[job] not in had]
        recounted = [
            f"{job}: {_count(had[earlier])} → {_count(marks[job])}"
            for job, earlier in has.items()
            if earlier in had and had[earlier] != marks[job]
        ]
        return ", ".join([*joined, *(f"-{job}" for job in before.value if job not in staying), *recounted])
    kind, currencies = after.quantity.kind, (difference.old.inventory.currency, difference.new.inventory.currency)
    both = before.number is not None and after.number is not None and before.number != after.number
    digits = digits_to_tell_apart(before.number or 0, after.number or 0, 6) if both else 6
    # Both sides in one unit: the smaller of those that they would be typed in.
    like = min(filter(None, (before.number, after.number)), key=lambda value: unit_size(value, kind), default=None)

    def side(reading: Reading, currency: str) -> str:
        if reading.value is None:
            field = reading.quantity.field
            return field.derived_words if field and kind is Kind.NAMES else "not given"
        value = as_typed(reading.value, kind, currency, digits, like)
        return f"{value} by default" if reading.is_default else value

    sides = f"{side(before, currencies[0])} → {side(after, currencies[1])}"
    if not both or before.unit != after.unit:
        return sides
    delta = (after.number or 0) - (before.number or 0)
    size = _points(abs(delta)) if kind is Kind.FRACTION else as_typed(abs(delta), kind, currencies[1], like=like)
    return f"{signed(delta, size)} ({sides})"


def _points(fraction: float) -> str:
    count = number(fraction * 100)
    return "1 point" if count == "1" else f"{count} points"


def _row_noun(table: str) -> str:
    return "data row" if table == "data" else ROW_NOUNS[table]


def _rows(changes: Sequence[Change]) -> Iterator[str]:
    for kind, (section, row, _), before, _ in changes:
        if kind in _ROW_KINDS:
            name = f"{before} → {row}" if kind == "renamed" else row
            yield f"{kind.title()} {_row_noun(section)}: {name}"


def _options(difference: Difference) -> Iterator[str]:
    for name, path, before, after in difference.options:
        if path:
            was, now = ("not set" if text is None else text or "cleared" for text in (before, after))
            yield f"{name}, {path}: {was} → {now}"
        else:
            yield f"{'Added' if after else 'Removed'} option: {name}"


def _ranges(difference: Difference) -> Iterator[str]:
    def words(ends: Range | None, kind: Kind) -> str:
        if ends is None:
            return "none"
        return " to ".join(as_typed(end, kind, difference.new.inventory.currency, 12) for end in ends)

    for address, before, after in difference.ranges:
        yield f"{address}: {words(before, address.field.kind)} → {words(after, address.field.kind)}"


def _own_requirements(difference: Difference) -> Iterator[str]:
    for before, after in difference.requirements:
        if before and after:
            parts = zip(after._fields, map(_own_value, before), map(_own_value, after), strict=True)
            yield f"{after.id}: " + "; ".join(f"{name} {was} → {now}" for name, was, now in parts if was != now)
        elif each := before or after:
            yield f"{'Added' if after else 'Removed'} {each.id} ({each.level}, {each.limit}): {each.text}"


def _own_value(value: object) -> str:
    return number(value, 15) if isinstance(value, float) else str(value or "not given")


def _provenance(difference: Difference) -> Iterator[str]:
    """One line for each part that changed in the same way, however many values it covers."""
    alike: dict[tuple[str, str, str], list[Address]] = defaultdict(list)
    for _, address, before, after in difference.inputs:
        if isinstance(before, Provenance) and isinstance(after, Provenance):
            for part, old, new in zip(Provenance._fields, before, after, strict=True):
                if old != new:
                    alike[part, str(old or "blank"), str(new or "blank")].append(address)
    lines: dict[tuple[Address, ...], list[str]] = defaultdict(list)
    for (part, was, now), addresses in alike.items():
        lines[tuple(addresses)].append(f"{part} {was} → {now}")
    for covered, parts in lines.items():
        paths = some([str(address) for address in covered], 2)
        where = f"{counted(len(covered), 'value')} ({paths})" if covered[3:] else paths
        yield f"{where}: {'; '.join(parts)}"


def _figure_change(difference: Difference, change: FigureChange) -> list[str]:
    """The change, and the same as a share."""
    before, after = change.before.reading, change.after.reading
    kind, old, new = after.quantity.kind, before.number, after.number
    digits = digits_to_tell_apart(old, new, 4) if change.moved and old is not None and new is not None else 4

    def side(reading: Reading, evaluation: Evaluation) -> str:
        if reading.value is None:
            return f"not computed ({reading.reason})"
        return amount(reading.value, kind, evaluation.inventory.currency, digits)

    text, share = f"{side(before, difference.old)} → {side(after, difference.new)}", ""
    if not change.moved:
        text = f"stays {side(after, difference.new)}"
    elif old is not None and new is not None and before.unit == after.unit:
        delta = abs(new - old)
        size = _points(delta) if kind is Kind.FRACTION else amount(delta, kind, difference.new.inventory.currency)
        text = f"{signed(new - old, size)} ({text})"
        share = signed(new - old, percent(delta / old)) if old > 0 and new >= 0 and kind is not Kind.FRACTION else ""
    if change.redriven:
        text += f"; set by {before.driver or 'none'} → {after.driver or 'none'}"
    return [text, share]


def _site(difference: Difference, *, headline: bool) -> Table | None:
    rows = [
        [change.after.reading.quantity.name, *_figure_change(difference, change)]
        for change in difference.figures
        if not change.row and (change.moved or change.redriven) and _is_headline(change) == headline
        if not change.after.reading.quantity.name.endswith(_NETWORK_STEPS)
    ]
    return Table(["Figure", "Change", "By"], rows, numeric=[2]) if rows else None


def _table(difference: Difference, table: str) -> Table | None:
    by_row: dict[str, list[FigureChange]] = defaultdict(list)
    for change in difference.figures:
        quantity = change.after.reading.quantity
        # When each stage starts and ends follows from the recovery time; the one overlap of all jobs is the site.
        if change.moved and quantity.scope == table and not is_moment(quantity):
            by_row[change.row].append(change)
    if not by_row or (table == "overlaps" and len(difference.new.names(table)) == 1):
        return None
    rows = [
        ["" if place else row, change.after.reading.quantity.name, *_figure_change(difference, change)]
        for row in list(by_row)[:_MOST_ROWS]
        for place, change in enumerate(by_row[row])
    ]
    if len(by_row) > _MOST_ROWS:
        rows.append([f"and {len(by_row) - _MOST_ROWS:,} more", "", "--format json lists them all", ""])
    return Table([ROW_NOUNS[table].title(), "Figure", "Change", "By"], rows, numeric=[3])


def _path(change: FigureChange) -> str:
    quantity = change.after.reading.quantity
    return f"{quantity.scope}.{change.row}.{quantity.name}" if change.row else quantity.name


def _statuses(figures: Sequence[FigureChange]) -> Iterator[str]:
    alike: dict[tuple[str, str], list[str]] = defaultdict(list)
    for change in figures:
        before, after = change.before.status, change.after.status
        if before and after and before != after:
            alike[before, after].append(_path(change))
    yield from (f"{before} → {after}: {some(paths)}" for (before, after), paths in alike.items())


def _checks(changes: Sequence[CheckChange]) -> Table | None:
    rows = []
    for name, subject, before, after in sorted(changes, key=lambda change: not _fails(change.after)):
        detail = after.message if after else ""
        if before and _fails(before):
            detail = "; ".join(filter(None, [detail, f"before: {before.message}"]))
        rows.append([name, subject or "", *(side.result if side else "n/a" for side in (before, after)), detail])
    return Table(["Check", "Of", "Before", "After", "Detail"], rows) if rows else None


def difference_json(difference: Difference) -> dict[str, Any]:
    sides = {"old": difference.old, "new": difference.new}
    tables: dict[str, dict[str, Any]] = {table: defaultdict(dict) for table in TABLES}
    own = [
        {"from": before and before.stated(), "to": after and after.stated()}
        for before, after in difference.requirements
    ]
    figures: dict[str, Any] = {}
    for change in difference.figures:
        quantity = change.after.reading.quantity
        holder = tables[quantity.scope][change.row] if change.row else figures
        holder[quantity.name] = {"from": _side_json(change.before), "to": _side_json(change.after)}
    return {
        "version": JSON_VERSION,
        **{
            key: {"file": side.inventory.file, "fingerprint": side.inventory.fingerprint, "model": side.model.version}
            for key, side in sides.items()
        },
        "changed": difference.changed,
        **({"requirement_changes": own} if own else {}),
        "option_changes": [
            {"option": name, "path": path or None, "from": before, "to": after}
            for name, path, before, after in difference.options
        ],
        "range_changes": [
            {"path": str(address), "from": before and before._asdict(), "to": after and after._asdict()}
            for address, before, after in difference.ranges
        ],
        "input_changes": [change_json(change, difference.new.inventory.currency) for change in difference.inputs],
        "moved_figures": moved_json(difference.moved),
        "figures": figures,
        **tables,
        "checks": [
            {"name": name, "subject": subject, "from": _result_json(before), "to": _result_json(after)}
            for name, subject, before, after in difference.checks
        ],
    }


def _side_json(side: Side) -> dict[str, Any]:
    reading, figure = side.reading, side.reading.quantity.figure
    entry = {"value": reading.value, "unit": reading.unit, "status": side.status}
    if reading.value is None:
        entry["reason"] = reading.reason
    if figure and figure.driver:
        entry[figure.driver_is] = reading.driver or None
    return entry


def _result_json(result: CheckResult | None) -> dict[str, str] | None:
    return {"result": result.result, "message": result.message} if result else None
