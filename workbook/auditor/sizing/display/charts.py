"""Our charts, where they now plot other cells. A chart that is gone, or that a reviewer added, is no drift."""

from collections.abc import Iterator
from itertools import islice, product

from ....formats.numbers import number
from ....formats.xlsx.addresses import Area, parse_area
from ....formats.xlsx.drawings import ChartSeries, Drawn
from ....formats.xlsx.engine import Value
from ....sheets.blueprint import Sheet
from ....sheets.charts import SheetChart, charts_on, series_charts_on, titles_of
from ....sheets.placement import Placement
from ...compare.findings import Finding
from ...compare.values import same, spelled
from ...compare.words import same_words
from .figures import Figures

_SHOWN = 6


def chart_findings(figures: Figures, sheet: Sheet, drawn: list[Drawn]) -> Iterator[Finding]:
    placement = figures.book_map.placement
    for chart in charts_on(sheet, figures.book_map.blueprint):
        values, labels = placement.area(chart.values), placement.area(chart.labels)
        if not (values and labels):  # reported as deleted
            continue
        ours = (series for each in drawn if _is_titled(each.text, chart.title) for series in each.series)
        yield from islice(filter(None, (_finding(figures, chart, series, values, labels) for series in ours)), 1)
    yield from _of_several_series(figures, sheet, drawn)


def _is_titled(found: str, title: str) -> bool:
    return any(same_words(found, each) for each in titles_of(title))


def _of_several_series(figures: Figures, sheet: Sheet, drawn: list[Drawn]) -> Iterator[Finding]:
    """Each series must plot one of the chart's own columns, for as many years as it has."""
    blueprint, placement = figures.book_map.blueprint, figures.book_map.placement
    for title, series in ((each.text, series) for each in drawn for series in each.series):
        plotted = parse_area(series.values.strip("()"), "")
        length = plotted.bottom - plotted.top + 1 if plotted else len(series.numbers)
        for chart in (each for each in series_charts_on(sheet, blueprint, length) if _is_titled(title, each.title)):
            found = []
            for target in chart.series.values():
                values, labels = placement.area(target), placement.area(chart.labels)
                single = SheetChart(chart.title, chart.unit, target, chart.labels)
                found.append(_finding(figures, single, series, values, labels) if values and labels else None)
            if all(found):
                yield from filter(None, found[:1])


def _finding(figures: Figures, chart: SheetChart, series: ChartSeries, values: Area, labels: Area) -> Finding | None:
    if not (difference := _difference(figures, chart, series, values, labels)):
        return None
    reference, true, shown = difference
    message = f'The chart "{chart.title}" plots {reference.replace("$", "") or "numbers of its own"}'
    plotted, named = (parse_area(each.strip("()"), "") for each in (series.values, series.labels))
    keeps_labels = plotted and named and (plotted.top, plotted.bottom) == (named.top, named.bottom)
    is_stale = plotted and keeps_labels and _is_left_behind(figures, chart, plotted)
    code = "stale-chart" if is_stale else "display-changed"
    return Finding(code, values, message, expected=_listed(true), found=_listed(shown))


def _is_left_behind(figures: Figures, chart: SheetChart, plotted: Area) -> bool:
    """Whether the chart's cells have moved, and it still plots where they were as built or on the way since."""
    now, built = figures.book_map.placement, Placement(figures.book_map.blueprint)
    for target in filter(None, (chart.values, chart.starts)):
        was, at = built.area(target), now.area(target)
        if was and at and plotted != at and plotted.sheet == at.sheet:
            edges = zip(was[1:], plotted[1:], at[1:], strict=True)
            if all(min(first, last) <= edge <= max(first, last) for first, edge, last in edges):
                return not _has_reviewers_numbers(figures, plotted)
    return False


def _has_reviewers_numbers(figures: Figures, area: Area) -> bool:
    """Whether someone typed numbers into these cells. A chart that plots those misleads, left behind or not."""
    cells = product([area.sheet], range(area.top, area.bottom + 1), range(area.left, area.right + 1))
    return any(type(figures.value(cell)) is float and not figures.book_map.is_ours(cell) for cell in cells)


def _difference(
    figures: Figures, chart: SheetChart, series: ChartSeries, values: Area, labels: Area
) -> tuple[str, list[Value], list[Value]] | None:
    """The reference that is wrong, what it should give and what it gives. Programs respell, so contents count."""
    starts = chart.starts and figures.book_map.placement.area(chart.starts)
    titles = {page.title for page in figures.book_map.book.pages}
    for reference, areas in ((series.values, (values, starts)), (series.labels, (labels,))):
        # One whose sheet a script has renamed plots nothing, and that cause has its own finding.
        if (area := parse_area(reference.strip("()"), values.sheet)) and area.sheet in titles:
            shown = _contents(figures, area)
        elif series.numbers and areas[0] == values:
            shown = list(series.numbers)
        else:
            continue
        true = [_contents(figures, each) for each in areas if each]
        if not any(len(each) == len(shown) and all(map(same, each, shown)) for each in true):
            return reference, true[0], shown
    return None


def _contents(figures: Figures, area: Area) -> list[Value]:
    page = next(page for page in figures.book_map.book.pages if page.title == area.sheet)
    cells = [
        at for at in sorted(page.filled()) if area.top <= at[0] <= area.bottom and area.left <= at[1] <= area.right
    ]
    if page.title in figures.book_map.keys:
        return [figures.value((page.title, *at)) for at in cells]
    return [page.values[column].get(row) for row, column in cells]


def _listed(values: list[Value]) -> str:
    shown = [number(value, 6) if type(value) is float else spelled(value) for value in values[:_SHOWN]]
    if values[_SHOWN:]:
        shown.append("…")
    return ", ".join(shown) or "nothing"
