"""Ledgers as pandas DataFrames. What is not computed is NaN."""

from pandas import DataFrame, Index

from ...calculation.evaluation import CheckResult, Evaluation
from ..decision_frames import years_frame

_TABLES = {"jobs": "jobs", "data": "data", "overlaps": "overlaps", "scenarios": "recovery"}
_TIMELINE = ("finish", "level", "remaining", "overdue")


def ledger_frame(evaluation: Evaluation, name: str) -> DataFrame:
    ledgers = [ledger.key for ledger in evaluation.model.main_ledgers]
    if name in ledgers:
        return _site_frame(evaluation, name)
    if name in _TABLES:
        return _table_frame(evaluation, _TABLES[name])
    if name == "timeline":
        return _timeline_frame(evaluation)
    if name == "years":
        return years_frame(evaluation)
    if name == "checks":
        return DataFrame(evaluation.checks, columns=list(CheckResult._fields))
    raise KeyError(
        f"no ledger is called {name!r}; there are {', '.join([*ledgers, *_TABLES])}, years, timeline and checks"
    )


def _timeline_frame(evaluation: Evaluation) -> DataFrame:
    columns = {key: evaluation.calculation.column(f"steps.{key}") for key in _TIMELINE}
    numbers = {key: [each if isinstance(each, float) else None for each in values] for key, values in columns.items()}
    frame = DataFrame(numbers, dtype=float)
    finish = frame.pop("finish")
    frame.insert(0, "start", finish - finish[0])
    return frame


def _site_frame(evaluation: Evaluation, ledger: str) -> DataFrame:
    readings = [evaluation.site(figure.name) for figure in evaluation.model.listed("site") if figure.ledger == ledger]
    rows = [
        (each.quantity.label, each.number, each.unit, evaluation.status(each), each.driver or None, each.reason or None)
        for each in readings
    ]
    names = Index([each.quantity.name for each in readings], name="name")
    return DataFrame(rows, names, ["label", "value", "unit", "status", "driven_by", "reason"]).astype({"value": float})


def _table_frame(evaluation: Evaluation, table: str) -> DataFrame:
    names, figures = evaluation.names(table), evaluation.model.listed(table)
    columns = {figure.name: [evaluation.row(table, row, figure.name).number for row in names] for figure in figures}
    frame = DataFrame(columns, Index(names, name="name"), dtype=float)
    frame.attrs["units"] = {figure.name: figure.kind.unit_in(evaluation.inventory.currency) for figure in figures}
    return frame
