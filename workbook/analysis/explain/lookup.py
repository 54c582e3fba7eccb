"""Which values a name means."""

from collections.abc import Collection

from ...calculation.dependencies import ValueKey
from ...calculation.evaluation import Evaluation
from ...errors import Problem, WorkbookError
from ...formats.cells import key_of, quoted
from ...formats.suggest import did_you_mean, nearest
from ...inventory.settings import find_address
from ...model.declare import YEARS
from ...model.fields import ADJUSTABLE, SINGLES, TABLES
from ...model.ledgers import HEADLINES
from ...model.ledgers.adjustments import calculated_name
from ...model.model import Quantity
from ...model.names import ROW_NOUNS
from .steps import is_bookkeeping, is_outcome

_EXAMPLES = "Name a figure (read_warm), a path (jobs.NAME.read_warm), an input, a check or a finding's code"


def _names(evaluation: Evaluation, scope: str) -> dict[str, Quantity]:
    """What can be explained there: inputs, figures, and the working figures that an explanation passes through."""
    return {
        quantity.name: quantity
        for quantity in evaluation.model.in_scope(scope)
        if quantity.source
        and quantity.ledger != "checks"
        and not is_bookkeeping(quantity)
        and (quantity.field or quantity.kind.numeric or is_outcome(quantity))
    }


def find_value_keys(evaluation: Evaluation, name: str, others: Collection[str] = ()) -> list[ValueKey]:
    """One value, or one for each row if the name has no row. `others` are further names worth suggesting."""
    head, dot, rest = name.strip().partition(".")
    section = key_of(head)
    if not dot:
        return _bare(evaluation, name, others)
    if section in ("site", "figures") and key_of(rest) in _names(evaluation, "site"):
        return [ValueKey(f"site.{key_of(rest)}")]
    if section == YEARS:
        return _of_years(evaluation, name, rest)
    if section not in TABLES:
        if section in ("site", "figures"):
            raise _unknown(evaluation, name, did_you_mean(rest, _names(evaluation, "site"), _EXAMPLES))
        return [evaluation.key_at(find_address(evaluation.inventory, name))]
    row, _, last = rest.rpartition(".")
    known = _names(evaluation, section)
    quantity = known.get(key_of(last))
    if quantity and not row:
        return _each_row(evaluation, quantity, name)
    if quantity and quantity.figure:
        return [ValueKey(quantity.id, _row_number(evaluation, section, row, name))]
    if not quantity and section != "overlaps" and rest.casefold() in map(str.casefold, evaluation.names(section)):
        example = next(each.name for each in known.values() if each.public)
        raise _unknown(evaluation, name, f"Add a figure or an input of that row, as {name}.{example}")
    try:
        return [evaluation.key_at(find_address(evaluation.inventory, name))]
    except WorkbookError:
        if quantity:
            raise
        raise _unknown(evaluation, name, did_you_mean(last, known, _EXAMPLES)) from None


def _of_years(evaluation: Evaluation, name: str, rest: str) -> list[ValueKey]:
    """`year 2.support`, or `support` for each year."""
    row, _, last = rest.rpartition(".")
    known, year = _names(evaluation, YEARS), key_of(row).removeprefix("year_")
    if key_of(last) not in known:
        raise _unknown(evaluation, name, did_you_mean(last, known, _EXAMPLES))
    rows = [number for number in evaluation.dependencies.rows(YEARS) if year in ("", str(number))]
    if not rows:
        raise _unknown(evaluation, name, "`workbook show` lists the years, if the plan is costed by year")
    return [ValueKey(known[key_of(last)].id, number) for number in rows]


def _unknown(evaluation: Evaluation, name: str, mend: str) -> WorkbookError:
    return WorkbookError(Problem(evaluation.inventory.file, f"there is nothing called {quoted(name)}", mend))


def _bare(evaluation: Evaluation, name: str, others: Collection[str]) -> list[ValueKey]:
    key, scopes = key_of(name), ("site", *TABLES)
    found = [quantity for scope in scopes if (quantity := _names(evaluation, scope).get(key))]
    # A listed figure or an input wins over a working figure of the same name.
    if quantity := next((each for each in found if each.public or each.field), found[0] if found else None):
        return [ValueKey(quantity.id)] if quantity.scope == "site" else _each_row(evaluation, quantity, name)
    fields = [each for each in evaluation.model.in_scope("site") if each.section in SINGLES and each.field]
    if alike := [ValueKey(each.id) for each in fields if each.field and each.field.name == key]:
        return alike  # as `free_fraction`, which each tier has
    labels = {key_of(each.label): each.name for each in evaluation.model.listed("site")}
    if labelled := (labels | {key_of(label): figure for figure, label in HEADLINES.items()}).get(key):
        return [ValueKey(f"site.{labelled}")]
    listed = [each for scope in scopes for each in _names(evaluation, scope).values() if each.public or each.field]
    unused = ADJUSTABLE.keys() - set(evaluation.inventory.adjusted)
    listed = [each for each in listed if each.section not in unused and each.name not in map(calculated_name, unused)]
    raise _unknown(evaluation, name, _suggestions(name, listed, others))


def _suggestions(name: str, listed: list[Quantity], others: Collection[str]) -> str:
    names = [*(quantity.name for quantity in listed), *others]
    words = set(key_of(name).split("_"))
    labelled = [each.name for each in listed if key_of(each.label) == key_of(name)]
    holding = [each for each in names if words <= set(key_of(each).split("_"))]
    close = list(dict.fromkeys(filter(None, [*labelled, nearest(name, names, 0.8), *holding])))[:6]
    if len(close) > 1:
        return f"Did you mean {', '.join(close[:-1])} or {close[-1]}?"
    return did_you_mean(close[0] if close else name, names, _EXAMPLES)


def _each_row(evaluation: Evaluation, quantity: Quantity, name: str) -> list[ValueKey]:
    rows = (evaluation.inventory if quantity.field else evaluation).names(quantity.scope)
    if not rows:
        message = f"{quoted(name)} belongs to a {ROW_NOUNS[quantity.scope]} row, and there is none"
        raise WorkbookError(Problem(evaluation.inventory.file, message, f"Add one under {quantity.scope}"))
    return [ValueKey(quantity.id, number) for number in range(1, len(rows) + 1)]


def _row_number(evaluation: Evaluation, table: str, row: str, name: str) -> int:
    rows = evaluation.names(table)
    folded = [each.casefold() for each in rows]
    if row.strip().casefold() in folded:
        return folded.index(row.strip().casefold()) + 1
    mend = did_you_mean(row, rows) if rows else f"Add one under {table}"
    message = f"there is no row {quoted(row)} in {table}"
    if row.strip().casefold() in map(str.casefold, evaluation.inventory.names(table)):
        message = f"nothing enforces the schedule, so {quoted(row)} has no figures of its own"
        mend = f"Set schedule.enforced_by, or ask for {table}.{rows[0]}.{name.rpartition('.')[2]}"
    raise WorkbookError(Problem(evaluation.inventory.file, message, mend, field=name))
