"""Native charts, bound to the ledgers' cells."""

from dataclasses import dataclass
from typing import Any

from ..formats.xlsx.styles import BLUE, GREY, NAVY, RULE
from .blueprint import Blueprint, Sheet, Target
from .cell_values import CellValues
from .file_format import TIMELINE, VALUE, WHOLE

CHART_ROWS = 17  # that a chart covers
CHART_WIDTH, _HEIGHT = 780, 310  # pixels
_FONT = {"name": "Calibri", "size": 9, "color": "#333333"}


@dataclass(frozen=True)
class Chart:
    title: str
    unit: str
    values: Target
    labels: Target
    starts: Target | None = None  # bars float from here, as on a timeline
    along: str = ""  # the title of a numeric horizontal axis, which makes it a line
    strong: int = 0  # how many of the last bars stand out


def charts_on(sheet: Sheet, blueprint: Blueprint) -> list[Chart]:
    """Each chart whose figures stand on the sheet, with those of them that do."""

    def bars(lines: list[str], title: str, unit: str, strong: int = 1, starts: str = "") -> list[Chart]:
        if sheet.part != "ledger" or len(present := [line for line in lines if line in sheet.cells]) < 2:
            return []
        values, labels = (Target(sheet.key, column, f"{present[0]}..{present[-1]}") for column in (VALUE, "label"))
        return [Chart(title, unit, values, labels, Target(sheet.key, VALUE, starts) if starts else None, strong=strong)]

    stage_starts = "tightest_detection_start..tightest_validation_start"
    charts = [
        *bars(["read_warm", "read_cold", "read_burst", "read_required"], "Read envelopes", "GB/s"),
        *bars(["write_average", "write_burst", "write_required"], "Write envelopes", "GB/s"),
        *bars(["shared_live", "shared_usable", "shared_raw"], "Shared capacity", "TB", strong=0),
        *bars(
            ["tightest_detection", "tightest_rto"],
            "Recovery timeline against the RTO",
            "Seconds since the failure",
            2,
            stage_starts,
        ),
    ]
    if "timeline_peak" in sheet.cells and sheet.part == "ledger" and (timeline := blueprint.sheets.get(TIMELINE)):
        moments = Target(TIMELINE, "start" if "start" in timeline.columns else "finish", WHOLE)
        charts.append(Chart("Checkpoint backlog", "TB", Target(TIMELINE, "level", WHOLE), moments, along="Seconds"))
    return charts


def _bound(calculation: CellValues, role: str, target: Target) -> dict[str, Any]:
    """A series' cells, with their values for programs that show a chart without calculating."""
    area = calculation.placement.area(target)
    assert area
    values = calculation.engine.get(area.sheet, area.top, area.left, area.bottom - area.top + 1)
    if target.column != "label":
        values = [value if isinstance(value, float) else "" for value in values]
    return {role: f"={area.address('$')}", f"{role}_data": values}


def make_chart(book: Any, chart: Chart, calculation: CellValues, width: int) -> Any:
    kind = {"type": "scatter", "subtype": "straight"} if chart.along else {"type": "bar", "subtype": "stacked"}
    made = book.add_chart(kind if chart.along or chart.starts else {"type": "bar"})
    labels = _bound(calculation, "categories", chart.labels)
    series = labels | _bound(calculation, "values", chart.values) | {"name": chart.title}
    grid = {"visible": True, "line": {"color": RULE}}
    amounts: dict[str, Any] = {
        "name": chart.unit,
        "name_font": _FONT | {"bold": False},
        "num_font": _FONT,
        "major_gridlines": grid,
    }
    amounts |= {"num_format": "General", "min": 0, "line": {"none": True}}
    if chart.along:
        made.add_series(series | {"line": {"color": BLUE, "width": 1.75}})
        made.set_x_axis(amounts | {"name": chart.along, "major_gridlines": {"visible": False}, "line": {"color": GREY}})
        made.set_y_axis(amounts)
    else:
        if chart.starts:
            unseen = {"name": "Start", "fill": {"none": True}, "border": {"none": True}}
            made.add_series(labels | _bound(calculation, "values", chart.starts) | unseen)
        plain = len(series["values_data"]) - chart.strong
        points = [None] * plain + [{"fill": {"color": NAVY}}] * chart.strong
        # A figure that is not computed plots as 0, so a 0 gets no label.
        shown = {"value": True, "num_format": "#,##0.0#;;;", "font": _FONT}
        if chart.starts:
            shown = {"value": True, "num_format": "#,##0;;;", "font": _FONT | {"color": "#FFFFFF"}}
        made.add_series(series | {"fill": {"color": BLUE}, "gap": 45, "points": points, "data_labels": shown})
        made.set_x_axis(amounts | {"label_position": "high"})
        made.set_y_axis({"reverse": True, "num_font": _FONT, "line": {"color": GREY}, "interval_unit": 1})
    made.set_title({"name": chart.title, "name_font": _FONT | {"size": 12, "color": NAVY}})
    made.set_legend({"none": True})
    made.set_chartarea({"border": {"color": RULE}})
    made.set_size({"width": width, "height": _HEIGHT})
    return made
