"""Reads `requirements:`, the buyer's own rows of the tender. They are no inputs of the model."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ..formats.cells import Cell, Items, Pairs, Tree, Unreadable, key_of, quoted
from ..formats.conventions import Conventions
from ..formats.kinds import Kind
from ..formats.problem_log import ProblemLog
from ..formats.quantities import number_and_unit, parse_quantity
from ..formats.suggest import did_you_mean
from ..formats.tables.records import needs_apostrophe
from ..model.fields import Field
from .limits import LARGEST
from .records import OwnRequirement
from .values import parse_choice

SECTION = "requirements"
# The requirements whose offered rate a should may be about.
_RATES = dict.fromkeys(("R01", "R02", "R05", "R06", "R07", "R08"), Kind.RATE) | {"R03": Kind.OPERATIONS}
# fmt: off
REQUIREMENT_FIELDS = {
    field.name: field
    for field in (
        Field("id", "ID", Kind.TEXT, "A short name that bids and the contract cite, such as B1", traced=False),
        Field("text", "Text", Kind.TEXT, "What is required, in the words that suppliers read", traced=False),
        Field("level", "Level", Kind.CHOICE, "A bid that misses a must fails. A should earns its weight", "must",
              choices=("must", "should"), traced=False),
        Field("weight", "Weight", Kind.RATIO, "Of a should, against the other shoulds", 1, traced=False),
        Field("threshold", "Threshold", Kind.RATIO, "A number to meet. Without it, the answer is yes or no",
              traced=False),
        Field("unit", "Unit", Kind.TEXT, "Of the threshold, such as %, GB/s or years", traced=False),
        Field("direction", "Direction", Kind.CHOICE, "Which side of the threshold passes",
              choices=("at least", "at most"), traced=False),
        Field("best", "Best", Kind.RATIO, "A should then earns its weight on a scale from the threshold to this",
              traced=False),
        Field("about", "About", Kind.CHOICE, "The rate, as measured by the supplier, that answers this should",
              choices=tuple(_RATES), traced=False),
    )
}
# fmt: on
_TypedRow = tuple[Pairs, dict[str, Cell]]
_MOST_ROWS, _LONGEST_TEXT = 500, 1500
_ID = re.compile(r"[A-Za-z][A-Za-z0-9._-]{0,39}")
_TAKEN = re.compile(r"R\d\d([-.].*)?|Q\d+|supplier|product|fingerprint|model|id", re.IGNORECASE)
_SYNONYMS = {
    **dict.fromkeys((">=", "≥", "min", "minimum"), "at least"),
    **dict.fromkeys(("<=", "≤", "max", "maximum"), "at most"),
    "shall": "must",
}


def requirement_rows(node: Tree, conventions: Mapping[str, Conventions], log: ProblemLog) -> list[_TypedRow]:
    """Each row's cells by field. `node` is a list of rows, or a map of them by id. The conventions learn from them."""
    rows = [(row, _cells(row, log)) for row in _rows(node, log)]
    if len(rows) > _MOST_ROWS:
        log.error(node, f"there are {len(rows):,} requirements, over the limit of {_MOST_ROWS}", "Merge some", SECTION)
        return []
    for _, cells in rows:
        for cell in (
            cells[name] for name in ("weight", "threshold", "best") if name in cells and not cells[name].exact
        ):
            conventions[cell.file].learn_number(cell.text)
    return rows


def read_requirements(
    rows: list[_TypedRow], conventions: Mapping[str, Conventions], log: ProblemLog
) -> tuple[OwnRequirement, ...]:
    found: dict[str, OwnRequirement] = {}
    for row, cells in rows:
        each = _requirement(row, cells, conventions[row.file], log)
        if each and found.setdefault(each.id.casefold(), each) is not each:
            log.error(cells["id"], f"two requirements have the id {each.id}", "Rename one", SECTION)
    return tuple(found.values())


def _rows(node: Tree, log: ProblemLog) -> Iterator[Pairs]:
    if isinstance(node, Pairs) and not any(key_of(key.text) == "id" for key, _ in node.pairs):
        for key, body in node.pairs:
            fields = body.pairs if isinstance(body, Pairs) else [(key._replace(text="text"), body)]
            yield Pairs([(key._replace(text="id"), key), *fields], key.file, key.place)
        return
    for row in node.nodes if isinstance(node, Items) else [node]:
        if isinstance(row, Pairs):
            yield row
        elif not (isinstance(row, Cell) and row.blank):
            log.error(row, "this is not a requirement", "Write it as {id: B1, text: ..., level: must}", SECTION)


def _cells(row: Pairs, log: ProblemLog) -> dict[str, Cell]:
    cells: dict[str, Cell] = {}
    for key, value in row.pairs:
        name = "id" if key_of(key.text) == "name" else key_of(key.text)  # a table calls its key the name
        if name not in REQUIREMENT_FIELDS:
            mend = did_you_mean(name, REQUIREMENT_FIELDS, "Inside { }, put quotes around text that holds a comma")
            log.error(key, f"a requirement has no field {quoted(key.text)}", mend, SECTION)
        elif name in cells:
            log.error(key, f"{name} is given twice", "Keep one", SECTION)
        elif not isinstance(value, Cell):
            log.error(value, "one value belongs here", "Put quotes around the text", f"{SECTION}.{name}")
        elif not value.blank:
            cells[name] = value
    return cells


def _requirement(row: Tree, cells: dict[str, Cell], conventions: Conventions, log: ProblemLog) -> OwnRequirement | None:
    path = f"{SECTION}.{cells['id'].text[:40]}" if "id" in cells else SECTION
    values: dict[str, Any] = {}
    errors = len(log.errors)
    for name, cell in cells.items():
        try:
            for key, value in _values(name, cell, conventions).items():
                if values.setdefault(key, value) != value:
                    raise Unreadable("`threshold`, `best` and `unit` have different units", "Use one")
        except Unreadable as error:
            log.error(cell, error.message, error.mend, f"{path}.{name}")
    needed = ["id", "text"]
    if cells.keys() & {"threshold", "unit", "direction", "best", "about"}:
        needed += ["threshold", "direction"]
    for field in (REQUIREMENT_FIELDS[name] for name in needed if name not in cells):
        mend = f"Add it: {' or '.join(field.choices) or field.about}"
        log.error(row, f"this requirement has no {field.name}", mend, path)
    if len(log.errors) > errors:
        return None
    try:
        return _with_its_scale(OwnRequirement(**values))
    except Unreadable as error:
        log.error(row, error.message, error.mend, path)
        return None


def _with_its_scale(own: OwnRequirement) -> OwnRequirement:
    """Checks `best` and `about`. A should that is about a rate takes that rate's unit."""
    if own.threshold is None or (own.best is None and not own.about):
        return own
    if own.level != "should":
        raise Unreadable("only a should can have `best` or `about`", "Add level: should")
    if own.best is not None:
        is_better = own.best > own.threshold if own.direction == "at least" else own.best < own.threshold
        if not is_better:
            raise Unreadable("`best` is no better than the threshold", "Check both, and the direction")
    if not own.about:
        return own
    if own.direction != "at least":
        raise Unreadable(f"{own.about} is a rate, of which more is better", "Write direction: at least")
    kind = _RATES[own.about]
    worth = parse_quantity("1", kind, unit=own.unit)
    best = None if own.best is None else own.best * worth
    return own._replace(threshold=own.threshold * worth, best=best, unit=kind.unit)


def _values(name: str, cell: Cell, conventions: Conventions) -> dict[str, float | str]:
    """What one cell states. A threshold may bring its unit."""
    if cell.fault:
        raise Unreadable(*cell.fault)
    field, text = REQUIREMENT_FIELDS[name], " ".join(cell.text.split())
    if field.choices:
        return {name: parse_choice(_SYNONYMS.get(text.casefold(), text), field.choices)}
    if field.kind.numeric:
        number, unit = number_and_unit(text, conventions, exact=cell.exact)
        if number > LARGEST or (name == "weight" and unit):
            raise Unreadable(f"{quoted(text)} is no {name}", "Give a plain number, such as 3")
        return {name: number} | ({"unit": unit} if unit else {})
    if name == "id" and not _ID.fullmatch(text):
        raise Unreadable(f"{quoted(text)} is no id", "Use a letter, then up to 39 letters, digits, . - or _")
    if name == "id" and (_TAKEN.fullmatch(text) or needs_apostrophe(text)):
        raise Unreadable(f"the response sheet has its own use for {quoted(text)}", "Use another id, such as B1")
    if len(text) > _LONGEST_TEXT:
        raise Unreadable(f"this has over {_LONGEST_TEXT:,} characters", "Split it into several requirements")
    return {name: text}
