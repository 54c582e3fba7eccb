"""The help and the limits that a spreadsheet program shows for an input cell."""

from typing import Any

from ..formats.kinds import Kind
from ..inventory.limits import LARGEST
from ..inventory.records import STATUSES
from ..model.fields import ADJUSTABLE, FIELDS, Field
from ..model.fields.field import YES_NO
from ..model.names import SCENARIO_JOBS
from ..model.versions import current_model
from .blueprint import BlueprintCell
from .contents import marks_of

_TITLE_LIMIT, _MESSAGE_LIMIT = 32, 255  # beyond these, Excel offers to repair the file
_DATES = {"validate": "date", "criteria": ">=", "value": 1, "error_message": "Type a date."}
_PROVENANCE_LISTS = {"status": STATUSES, "section": tuple(section for section in FIELDS if section not in ADJUSTABLE)}


def _one_of(choices: tuple[str, ...]) -> dict[str, Any]:
    return {"validate": "list", "source": list(choices), "error_message": f"Choose one of: {', '.join(choices)}."}


def _limits(field: Field) -> dict[str, Any]:
    if field.choices or field.kind is Kind.NAMES:
        return _one_of(field.choices or SCENARIO_JOBS)
    if field.kind is Kind.DATE:
        return _DATES
    if not field.kind.numeric:
        return {"validate": "any"}
    bounds, nudge = field.bounds, 1e-12
    return {
        "validate": "integer" if field.kind is Kind.COUNT else "decimal",
        "criteria": "between",
        "minimum": bounds.low + nudge * bounds.low_open,
        "maximum": LARGEST if bounds.high is None else bounds.high - nudge * bounds.high_open,
        "error_message": f"Type a {field.kind.noun} that is {bounds.words(field.kind)}, without a unit.",
    }


def validation_of(cell: BlueprintCell, words: str) -> dict[str, Any]:
    """XlsxWriter's options for an input; `words` is the help beside it on the sheet."""
    title = str(cell.content)
    if marks := marks_of(cell):  # an overlap takes a count too, which the input checks judge
        title, rule = "Membership", _one_of(YES_NO) | {"show_error": marks[0] != "overlaps"}
    elif not cell.quantity and title in _PROVENANCE_LISTS:
        rule = _one_of(_PROVENANCE_LISTS[title])
    elif not cell.quantity:
        rule = _DATES if title == "collected" else {"validate": "any"}
    else:
        field = current_model()[cell.quantity].field
        assert field
        title, rule = field.label, _limits(field)
    return rule | {"input_title": title[:_TITLE_LIMIT], "input_message": words[:_MESSAGE_LIMIT]}
