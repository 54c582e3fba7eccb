"""The help and the limits that a spreadsheet program shows for an input cell."""

from typing import Any

from ..formats.kinds import Kind
from ..formats.xlsx.addresses import Area
from ..inventory.records import STATUSES, UNKNOWN_NUMBER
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


def _limits(field: Field, cell: str) -> dict[str, Any]:
    if field.choices or field.kind is Kind.NAMES:
        return _one_of(field.choices or SCENARIO_JOBS)
    if field.kind is Kind.DATE:
        return _DATES
    if not field.kind.numeric:
        return {"validate": "any"}
    bounds = field.bounds
    tests = [f"ISNUMBER({cell})", f"{cell}{'>' if bounds.low_open else '>='}{bounds.low:g}"]
    if bounds.high is not None:
        tests.append(f"{cell}{'<' if bounds.high_open else '<='}{bounds.high:g}")
    if field.kind is Kind.COUNT:
        tests.append(f"N({cell})=INT(N({cell}))")
    return {
        "validate": "custom",
        "value": f'=OR({cell}="{UNKNOWN_NUMBER}",AND({",".join(tests)}))',
        "error_message": f"Type a {field.kind.noun} that is {bounds.words(field.kind)}, without a unit, or unknown.",
    }


def validation_of(cell: BlueprintCell, words: str, area: Area) -> dict[str, Any]:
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
        title, rule = field.label, _limits(field, Area.cell(*area[:3]).local())
    return rule | {"input_title": title[:_TITLE_LIMIT], "input_message": words[:_MESSAGE_LIMIT]}
