"""Native charts, bound to the ledgers' cells."""

from dataclasses import dataclass, replace
from typing import Any

from ..formats.xlsx.styles import BLUE, GREY, NAVY, RULE, SERIES_COLOURS
from ..model.declare import YEARS
from ..model.fields import TIERS
from .blueprint import Blueprint, Sheet, Target
from .cell_values import CellValues
from .file_format import CHART, INDEX, TIMELINE, VALUE, WHOLE
from .layout.decision import FIRST_POINT

CHART_ROWS = 15  # that a chart covers
CHART_WIDTH, CHART_HEIGHT = 780, 270  # pixels
_FONT = {"name": "Calibri", "size": 9, "color": "#333333"}


@dataclass(frozen=True)
class SheetChart:
    title: str
    unit: str
    values: Target
    labels: Target
    starts: Target | None = None  # bars float from here, as on a timeline
    along: str = ""  # the title of a numeric horizontal axis, which makes it a line
    strong: int = 0  # how many of the last bars stand out


@dataclass(frozen=True)
class SeriesChart:
    """Several series, as columns for each label or as lines along a numeric axis."""

    title: str
    unit: str
    along: str
    labels: Target
    series: dict[str, Target]
    lines: bool = False


def series_charts_on(sheet: Sheet, blueprint: Blueprint, years: int = 1, currency: str = "") -> list[SeriesChart]:
    """Each with every series that it may have. Those of the years plot that many of them."""
    if FIRST_POINT in sheet.cells:
        points = f"{FIRST_POINT}..{sheet.lines[-1]}"
        columns = {"Stalls": "stall_cost", "Throughput": "throughput_cost", "Sum": VALUE}
        series = {name: Target(sheet.key, column, points) for name, column in columns.items()}
        services = Target(sheet.key, "write_service", points)
        return [SeriesChart("Cost against write throughput, as built", currency, "GB/s", services, series, lines=True)]
    # In the workbooks of 0.2.0, the charts of the years stand on the sheet of total costs.
    if YEARS not in blueprint.sheets or sheet.key != ("ownership" if "ownership" in blueprint.sheets else YEARS):
        return []
    rows, present = f"1..{min(max(1, years), blueprint.sheets[YEARS].size)}", blueprint.sheets[YEARS].columns

    def by_year(title: str, unit: str, columns: dict[str, str]) -> SeriesChart:
        series = {name: Target(YEARS, key, rows) for name, key in columns.items() if key in present}
        return SeriesChart(title, unit, "Year", Target(YEARS, INDEX, rows), series)

    return [
        by_year("Usable capacity by year", "TB", {tier.title(): f"{tier}_usable" for tier in TIERS}),
        by_year("Payments by year", currency, {"Phased": "paid_phased", "Up front": "paid_upfront"}),
    ]


def charts_to_draw(sheet: Sheet, calculation: CellValues) -> list[SheetChart | SeriesChart]:
    """A series that holds nothing but 0 is left out, and so is a chart with no other."""
    blueprint, horizon = calculation.blueprint, calculation.inventory.singles["site"].get("planning_years")
    years = int(horizon.value) if horizon and isinstance(horizon.value, float) else 0
    charts: list[SheetChart | SeriesChart] = [*charts_on(sheet, blueprint)]
    for chart in series_charts_on(sheet, blueprint, years, calculation.inventory.currency):
        filled = {name: each for name, each in chart.series.items() if any(_bound(calculation, "y", each)["y_data"])}
        charts += [replace(chart, series=filled)] if filled else []
    return charts


def charts_on(sheet: Sheet, blueprint: Blueprint) -> list[SheetChart]:
    """Each chart whose figures stand on the sheet, with those of them that do."""

    printed = sheet.lines[: sheet.lines.index(CHART)] if CHART in sheet.cells else sheet.lines

    def bars(lines: list[str], title: str, unit: str, strong: int = 1, starts: str = "") -> list[SheetChart]:
        if sheet.part != "ledger" or len(present := [line for line in lines if line in printed]) < 2:
            return []
        values, labels = (Target(sheet.key, column, f"{present[0]}..{present[-1]}") for column in (VALUE, "label"))
        return [
            SheetChart(title, unit, values, labels, Target(sheet.key, VALUE, starts) if starts else None, strong=strong)
        ]

    stage_starts = "tightest_detection_start..tightest_validation_start" if "tightest_read_start" in sheet.cells else ""
    # The audit knows a chart by its title, so this one keeps the title that workbooks in circulation have.
    capacity = "Shared capacity, from live to raw" if "shared_raw" in printed else "Shared capacity"
    charts = [
        *bars(["read_warm", "read_cold", "read_burst", "read_required"], "Reads", "GB/s"),
        *bars(["write_average", "write_burst", "write_required"], "Writes", "GB/s"),
        *bars(["shared_live", "shared_usable", "shared_raw"], capacity, "TB", strong=0),
        *bars(
            ["tightest_detection", "tightest_rto"],
            "Recovery timeline against the RTO",
            "Seconds since the failure" if stage_starts else "Seconds",
            2,
            stage_starts,
        ),
    ]
    if "timeline_peak" in printed and sheet.part == "ledger" and (timeline := blueprint.sheets.get(TIMELINE)):
        along = next(column for column in ("start", "finish", INDEX) if column in timeline.columns)
        level, moments = Target(TIMELINE, "level", WHOLE), Target(TIMELINE, along, WHOLE)
        charts.append(
            SheetChart("Checkpoint backlog", "TB", level, moments, along="Steps" if along == INDEX else "Seconds")
        )
    return charts


def _bound(calculation: CellValues, role: str, target: Target) -> dict[str, Any]:
    """A series' cells, with their values for programs that show a chart without calculating."""
    area = calculation.placement.area(target)
    assert area
    values = calculation.engine.get(area.sheet, area.top, area.left, area.bottom - area.top + 1)
    if target.column != "label":
        values = [value if isinstance(value, float) else "" for value in values]
    return {role: f"={area.address('$')}", f"{role}_data": values}


def _axis(title: str) -> dict[str, Any]:
    return {"name": title, "name_font": _FONT | {"bold": False}, "num_font": _FONT}


def _finished(made: Any, title: str, width: int) -> Any:
    made.set_title({"name": title, "name_font": _FONT | {"size": 12, "color": NAVY}})
    made.set_chartarea({"border": {"color": RULE}})
    made.set_size({"width": width, "height": CHART_HEIGHT})
    return made


def _make_series_chart(book: Any, chart: SeriesChart, calculation: CellValues, width: int) -> Any:
    made = book.add_chart(
        {"type": "scatter", "subtype": "straight_with_markers"} if chart.lines else {"type": "column"}
    )
    for (name, target), colour in zip(chart.series.items(), SERIES_COLOURS, strict=False):
        fill = {"fill": {"color": colour}, "border": {"none": True}}
        marked = {"line": {"color": colour, "width": 1.75}, "marker": fill | {"type": "circle", "size": 5}}
        cells = _bound(calculation, "categories", chart.labels) | _bound(calculation, "values", target)
        made.add_series(cells | {"name": name} | (marked if chart.lines else fill | {"gap": 70}))
    made.set_x_axis(_axis(chart.along) | {"num_format": "General", "line": {"color": GREY}})
    grid = {"major_gridlines": {"visible": True, "line": {"color": RULE}}, "line": {"none": True}}
    made.set_y_axis(_axis(chart.unit) | grid | {"num_format": "#,##0", "min": 0})
    made.set_legend({"position": "bottom", "font": _FONT})
    return _finished(made, chart.title, width)


def make_chart(book: Any, chart: SheetChart | SeriesChart, calculation: CellValues, width: int) -> Any:
    if isinstance(chart, SeriesChart):
        return _make_series_chart(book, chart, calculation, width)
    kind = {"type": "scatter", "subtype": "straight"} if chart.along else {"type": "bar", "subtype": "stacked"}
    made = book.add_chart(kind if chart.along or chart.starts else {"type": "bar"})
    labels = _bound(calculation, "categories", chart.labels)
    series = labels | _bound(calculation, "values", chart.values) | {"name": chart.title}
    grid = {"visible": True, "line": {"color": RULE}}
    amounts = _axis(chart.unit) | {"major_gridlines": grid}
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
        shown = {"value": True, "num_format": "#,##0.0#;-#,##0.0#;", "font": _FONT}
        if chart.starts:
            shown = {"value": True, "num_format": "#,##0;-#,##0;", "font": _FONT | {"color": "#FFFFFF"}}
        made.add_series(series | {"fill": {"color": BLUE}, "gap": 45, "points": points, "data_labels": shown})
        made.set_x_axis(amounts | {"label_position": "high"})
        made.set_y_axis({"reverse": True, "num_font": _FONT, "line": {"color": GREY}, "interval_unit": 1})
    made.set_legend({"none": True})
    return _finished(made, chart.title, width)


def titles_of(title: str) -> tuple[str, ...]:
    """A chart is known by its title. This gives today's, and any that workbooks in circulation have in its place."""
    released = {
        "Reads": "Read envelopes",
        "Writes": "Write envelopes",
        "Cost against write throughput, as built": "Cost against write service, as built",
    }
    return title, released.get(title, title)
