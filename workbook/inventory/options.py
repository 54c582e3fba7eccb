"""Options: named sets of what-ifs that an inventory keeps under `options:`."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from ..errors import Problem, WorkbookError
from ..formats.cells import Cell, Items, Pairs, Tree, Unreadable, key_of, problem_at, quoted
from ..formats.conventions import Conventions
from ..formats.kinds import Kind
from ..formats.problem_log import ProblemLog
from ..formats.suggest import did_you_mean
from ..model.fields import FIELDS
from .limits import MAX_OPTIONS
from .ranges import lost_ranges, ranges_that_hold
from .records import Address, Inventory, Option
from .rules.one_value import text_rule
from .settings import apply_settings, field_at, find_address
from .spelling import spell
from .values import parse_value

BASE = "Base"  # the plan itself, among its options
_FORM = "Write each as `NAME: {PATH: VALUE}`, such as `Slow saves: {jobs.*.checkpoint_pause: 5 min}`"


class OptionName(str):
    """Among a command's what-ifs, the name of an option in place of a PATH=VALUE."""


def learn_from_options(node: Tree, conventions: Mapping[str, Conventions]) -> None:
    """Shows each number and date to the conventions of its file."""
    log = ProblemLog()  # `with_options` reports the same problems
    kinds = {name: field.kind for fields in FIELDS.values() for name, field in fields.items()}
    for _, body in _pairs(node, "", log):
        for path, value in _pairs(body, "", log):
            kind, cell = kinds.get(key_of(path.text.rpartition(".")[2])), _with_unit(value)
            if kind and isinstance(cell, Cell) and not cell.exact:
                if kind.numeric:
                    conventions[cell.file].learn_number(cell.text)
                elif kind is Kind.DATE:
                    conventions[cell.file].learn_date(cell.text)


def with_options(inventory: Inventory, node: Tree, conventions: Mapping[str, Conventions]) -> Inventory:
    """The inventory with the options that stand in this node. Each is tried, so that none fails later."""
    log = ProblemLog()
    options: dict[str, Option] = {}
    for key, body in _pairs(node, "options", log):
        name, taken = key.text.strip(), [each.casefold() for each in (BASE, *options)]
        if not name or name.casefold() in taken or text_rule("name", name):
            mend = f"Give each a short name of its own; {BASE} is the plan itself"
            log.error(key, f"an option cannot be called {quoted(name)}", mend, "options")
        elif len(options) == MAX_OPTIONS:
            raise WorkbookError(problem_at(key, f"there are over {MAX_OPTIONS} options", "Remove some", "options"))
        else:
            options[name] = _read_option(inventory, key, body, conventions[key.file], log)
    log.raise_errors()
    return replace(inventory, options=options)


def _pairs(node: Tree, path: str, log: ProblemLog) -> list[tuple[Cell, Tree]]:
    if not isinstance(node, Pairs) and not (isinstance(node, Cell) and node.blank):
        log.error(node, "names with their values belong here", _FORM, path)
    return node.pairs if isinstance(node, Pairs) else []


def _read_option(inventory: Inventory, name: Cell, body: Tree, conventions: Conventions, log: ProblemLog) -> Option:
    within = f"options.{name.text.strip()}"
    texts: dict[str, str] = {}
    places: dict[str, str] = {}
    for key, value in _pairs(body, within, log):
        node = _with_unit(value)
        path, cells = key.text.strip(), list(_cells(node))
        if path in texts:
            log.error(key, f"{path} is given twice", "Keep one", within)
        elif isinstance(node, Cell) and node.fault:
            log.error(node, *node.fault, f"{within}.{path}")
        elif not all(isinstance(cell, Cell) for cell in cells) or (not isinstance(node, Cell) and not _is_list(path)):
            log.error(node, "one value belongs here", _FORM, f"{within}.{path}")
        else:
            try:
                texts[path], places[path] = _as_setting(inventory, path, node, conventions), key.place
            except Unreadable as error:
                log.error(key, error.message, error.mend, f"{within}.{path}")
    try:
        if _applied(inventory, name.text, tuple(texts.items())).currency != inventory.currency:
            log.error(name, "an option cannot change the currency", "Options are compared in the plan's own", within)
    except WorkbookError as error:
        for problem in error.problems:
            place = places.get(problem.field, name.place)
            log.errors.append(replace(problem, file=name.file, place=place, field=f"{within}.{problem.field}"))
    return tuple(texts.items())


def _with_unit(node: Tree) -> Tree:
    """`{value: 5, unit: min}` as one cell. Any other node stays as it is."""
    parts = {key_of(key.text): part for key, part in node.pairs} if isinstance(node, Pairs) else {}
    value, unit = parts.get("value"), parts.get("unit")
    if len(parts) == 2 and isinstance(value, Cell) and isinstance(unit, Cell):
        return value._replace(unit=unit.text)
    return node


def _as_setting(inventory: Inventory, path: str, node: Tree, conventions: Conventions) -> str:
    """The value, read as its file's other values are, in a text that means the same without that file."""
    if not isinstance(node, Cell):
        return _text(node)
    field = field_at(inventory, path, node)
    if not (field.kind.numeric or field.kind is Kind.DATE):
        return _text(node)
    value = parse_value(node, field, conventions, inventory.currency)
    if value is None:
        return _text(node)
    with suppress(Unreadable):
        if not node.unit and parse_value(Cell(node.text), field, currency=inventory.currency) == value:
            return _text(node)
    return spell(value, field, in_table=True)


def _is_list(path: str) -> bool:
    return path.casefold().endswith(".jobs") or "overlaps." in path.casefold()


def _cells(node: Tree) -> Iterator[Tree]:
    if isinstance(node, Pairs):
        yield from (value for _, value in node.pairs)
    else:
        yield from node.nodes if isinstance(node, Items) else [node]


def _text(node: Tree) -> str:
    """A value as --set takes it. A list of jobs, or a map of their counts, becomes JSON."""
    if isinstance(node, Items):
        return json.dumps([_text(each) for each in node.nodes], ensure_ascii=False)
    if isinstance(node, Pairs):
        return json.dumps({key.text: _text(each) for key, each in node.pairs}, ensure_ascii=False)
    return node.text.strip()


def _applied(inventory: Inventory, name: str, option: Option) -> Inventory:
    return apply_settings(inventory, [f"{path}={text}" for path, text in option], f"option {quoted(name)}")


def apply_option(inventory: Inventory, name: str) -> Inventory:
    """The inventory with one of its options, exactly as if each of the option's values came from --set."""
    options = {BASE: (), **inventory.options}
    for known, option in options.items():
        if known.casefold() == name.strip().casefold():
            return replace(
                _applied(inventory, known, option), what_ifs=(*inventory.what_ifs, f"option {quoted(known)}")
            )
    mend = did_you_mean(name, list(options)) if inventory.options else "The inventory has no `options:`"
    raise WorkbookError(Problem("--option", f"there is no option {quoted(name)}", mend))


def apply_what_ifs(inventory: Inventory, what_ifs: Sequence[str]) -> Inventory:
    """Any options first, then the settings."""
    for name in (each for each in what_ifs if isinstance(each, OptionName)):
        inventory = apply_option(inventory, name)
    settings = [each for each in what_ifs if not isinstance(each, OptionName)]
    changed = replace(apply_settings(inventory, settings), what_ifs=(*inventory.what_ifs, *settings))
    return _without_broken_options(changed) if what_ifs else changed


def _without_broken_options(inventory: Inventory) -> Inventory:
    """After a change to the plan, an option may no longer apply to it. That one is left out, with a warning."""
    kept, warnings = dict(inventory.options), list(inventory.warnings)
    for name, option in inventory.options.items():
        try:
            _applied(inventory, name, option)
        except WorkbookError as error:
            first = error.problems[0]
            message = f"the option {quoted(name)} no longer fits the plan, and is left out: {first.message}"
            warnings.append(Problem(inventory.file, message, "Correct it in the inventory", field=first.field))
            del kept[name]
    return replace(inventory, options=kept, warnings=tuple(warnings))


def carried_over(issued: Inventory, reviewed: Inventory, names: Mapping[tuple[str, str], str]) -> Inventory:
    """A workbook's inputs, with the ranges and options that it was built with.

    `names` gives today's name of each row, by its section and its name as issued.
    """
    if not (issued.ranges or issued.options):
        return reviewed

    def moved(address: Address) -> Address:
        return address._replace(row=names.get(address[:2], address.row))

    def moved_path(path: str) -> str:
        try:
            address = find_address(issued, path)
        except WorkbookError:  # it has a *
            return path
        return path if moved(address) == address else str(moved(address))

    ranges = {
        moved(address): ends for address, ends in issued.ranges.items() if not address.row or address[:2] in names
    }
    options = {name: tuple((moved_path(path), text) for path, text in each) for name, each in issued.options.items()}
    result = replace(reviewed, ranges=ranges_that_hold(reviewed, ranges), options=options)
    lost = [Problem(reviewed.file, message, field=path) for path, message in lost_ranges(ranges, result)]
    return _without_broken_options(replace(result, warnings=(*result.warnings, *lost)))
