"""An evaluation's figures as one flat mapping, for comparing."""

from math import isclose

from workbook.model.fields import TABLES


def figure_readings(evaluation):
    """Every figure that results list, by (table, row, name). The site's table is "site", and its row is ""."""
    found = {}
    for table in ("site", *TABLES):
        for name in [quantity.name for quantity in evaluation.model.in_scope(table) if quantity.public]:
            if table == "site":
                found[table, "", name] = evaluation.site(name)
            else:
                found |= {(table, row, name): evaluation.row(table, row, name) for row in evaluation.names(table)}
    return found


def figure_values(evaluation):
    return {key: reading.value for key, reading in figure_readings(evaluation).items()}


def check_results(evaluation):
    return {name: evaluation.check(name).result for name in evaluation.model.checks}


def same(one, other):
    if isinstance(one, int | float) and isinstance(other, int | float):
        return isclose(one, other, rel_tol=1e-9, abs_tol=1e-9)
    return one == other


def differences(expected, found):
    """Of the expected keys, those whose values differ, each with both values."""
    return {key: (value, found[key]) for key, value in expected.items() if not same(value, found[key])}
