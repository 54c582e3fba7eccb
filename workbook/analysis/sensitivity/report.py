"""What `sensitivity` prints."""

from collections.abc import Iterator
from typing import Any

from ...formats.kinds import DASH
from ...formats.numbers import amount, as_typed, counted, percent, signed, some
from ...formats.report import JSON_VERSION
from ...formats.report.blocks import Block, Bullets, Heading, Paragraph, Table, shortened
from ...model.ledgers import HEADLINES
from .study import MOST_ALONE, CheckSubject, Factor, Move, Study

_MOST_RANKED = 15
_MOST_FOR_EACH = 5
_DIGITS = 4


def _method(study: Study) -> str:
    change = percent(study.change)
    text = (
        f"Each assumed number is moved down and up by {change} of itself, one at a time: a hit rate by {change} of its "
        f"miss rate, a count by at least 1, a stage budgeted at 0 by {change} of its scenario's longest budget, and "
        "another 0 by a small step. A move stops short where the inventory's rules would refuse it."
    )
    if study.evaluation.inventory.ranges:
        text += " A number that has a range, assumed or not, is moved to its low and its high instead."
    if study.grouped:
        text += (
            f" There are over {MOST_ALONE} of them, so a path with * moves that field in all rows where it is assumed, "
            "together. That moves a requirement further than one row would; `workbook explain` names its largest rows."
        )
    return text


def sensitivity_blocks(study: Study) -> Iterator[Block]:
    inventory = study.evaluation.inventory
    yield Heading(f"{inventory.heading}: what to measure first", 1)
    ranked = [factor for factor in study.factors if factor.matters]
    if study.factors:
        yield Paragraph(_method(study))
    if ranked:
        yield from _ranking(study, ranked)
        yield from _checks(study, ranked)
        yield from _by_requirement(study, ranked)
    elif study.factors:
        yield Paragraph("No such move changes a requirement or a check.")
    else:
        yield Paragraph("No requirement or check rests on an assumed number.", "good")
    if notes := list(_notes(study)):
        yield Heading("Notes")
        yield Bullets([(0, note) for note in notes])


def _ranking(study: Study, ranked: list[Factor]) -> Iterator[Block]:
    yield Heading("Ranking")
    rows = [
        [
            str(rank),
            factor.path,
            _now(study, factor),
            _span(study, factor),
            _largest_move(factor),
            some(list(dict.fromkeys(verdict.check for move in factor.moves for verdict in move.fails)), 2),
        ]
        for rank, factor in enumerate(ranked[:_MOST_RANKED], 1)
    ]
    header = ["No.", "Assumption", "Now", "Moved to", "Largest effect", "Can fail"]
    width = len(header) if any(row[-1] for row in rows) else -1
    yield Table(header[:width], [row[:width] for row in rows], numeric=[0])
    if rest := ranked[_MOST_RANKED:]:
        yield Paragraph(f"{len(rest):,} more have an effect; --format json ranks them all.")


def _now(study: Study, factor: Factor) -> str:
    if factor.assumptions[1:]:
        return counted(len(factor.assumptions), "row")
    reading = factor.assumptions[0].reading
    return _input(study, factor, reading.number) + (" (default)" if reading.is_default else "")


def _input(study: Study, factor: Factor, value: float | None) -> str:
    reading = factor.assumptions[0].reading
    return as_typed(value, reading.quantity.kind, study.evaluation.inventory.currency, _DIGITS, like=reading.number)


def _tried(study: Study, factor: Factor, move: Move) -> str:
    if factor.assumptions[1:]:
        return "lower" if move is factor.down else "higher"
    return _input(study, factor, move.values[0])


def _span(study: Study, factor: Factor) -> str:
    """The values tried, without the unit where it is that of the value as it stands."""
    unit = _input(study, factor, factor.assumptions[0].reading.number).partition(" ")[2]
    tried = [_tried(study, factor, move) for move in factor.moves]
    bare = all(text.endswith(f" {unit}") for text in tried)
    return " / ".join(text.removesuffix(f" {unit}") if bare else text for text in tried)


def _largest_move(factor: Factor) -> str:
    name = max(HEADLINES, key=factor.reach)
    if not factor.reach(name):
        return DASH
    shares = sorted(round(move.shares[name], 9) for move in factor.moves if name in move.shares)
    if shares[1:] and shares[0] == -shares[1]:
        moves = f"±{percent(shares[1])}"
    else:
        moves = "/".join(signed(share, percent(abs(share))) for share in shares)
    return f"{name} {moves} of RTO" if name == "recovery_slack" else f"{name} {moves}"


def _named(verdict: CheckSubject) -> str:
    return f"{verdict.check} ({verdict.subject})" if verdict.subject else verdict.check


def _checks(study: Study, ranked: list[Factor]) -> Iterator[Block]:
    failing, passing = [], []
    for factor in ranked:
        for move in factor.moves:
            at = f"{factor.path} {'' if factor.assumptions[1:] else 'at '}{_tried(study, factor, move)}"
            if move.fails:
                failing.append(f"{at} fails {some([f'{_named(v)}: {why}' for v, why in move.fails.items()], 2, '; ')}")
            if move.passes:
                passing.append(f"{at} passes {some([_named(verdict) for verdict in move.passes], 3)}")
    for title, lines in (("Checks that would fail", failing), ("Failed checks that would pass", passing)):
        if lines:
            yield Heading(title)
            yield shortened(Bullets([(0, line) for line in lines]), _MOST_RANKED)


def _by_requirement(study: Study, ranked: list[Factor]) -> Iterator[Block]:
    for name in study.requirements:
        movers = [factor for factor in ranked if any(name in move.figures for move in factor.moves)]
        movers.sort(key=lambda factor: -factor.reach(name))
        if movers:
            now = _figure(study, name, study.requirements[name])
            yield Heading(f"{HEADLINES[name]}: {now} ({name})")
            rows = [
                [factor.path, *(_effect(study, factor, move, name) for move in (factor.down, factor.up))]
                for factor in movers
            ]
            yield shortened(Table(["Assumption", "If lower", "If higher"], rows), _MOST_FOR_EACH)


def _figure(study: Study, name: str, value: float) -> str:
    kind = study.evaluation.model[f"site.{name}"].kind
    return amount(value, kind, study.evaluation.inventory.currency, _DIGITS)


def _effect(study: Study, factor: Factor, move: Move | None, name: str) -> str:
    if move is None:
        return "not moved"
    at = "" if factor.assumptions[1:] else f" at {_tried(study, factor, move)}"
    if name not in move.figures:
        return f"no change{at}"
    if (value := move.figures[name]) is None:
        return f"not computed{at}"
    if move.scenario and name.startswith("recovery_"):
        return f"{_figure(study, name, value)} (in {move.scenario}){at}"
    delta = value - study.requirements[name]
    by_share = name != "recovery_slack" and study.requirements[name]
    distance = percent(abs(move.shares[name])) if by_share else _figure(study, name, abs(delta))
    return f"{_figure(study, name, value)} ({signed(delta, distance)}){at}"


def _notes(study: Study) -> Iterator[str]:
    without_effect = [factor.path for factor in study.factors if not factor.matters]
    groups = {
        "Change no requirement or check when moved this far": without_effect,
        "Assumed, but not numbers; try others with --set": [str(each.address) for each in study.unmoved],
        "Requirements that are not computed": [name for name in HEADLINES if name not in study.requirements],
        "Checks that fail as things stand": [_named(verdict) for verdict in study.failing],
    }
    yield from (f"{title}: {some(names)}" for title, names in groups.items() if names)


def sensitivity_json(study: Study) -> dict[str, Any]:
    evaluation = study.evaluation
    return {
        "version": JSON_VERSION,
        "change": study.change,
        "method": _method(study),
        "requirements": {
            name: {"value": value, "unit": evaluation.site(name).unit} for name, value in study.requirements.items()
        },
        "failing": [_check_json(check) for check in study.failing],
        "assumptions": [_factor_json(factor) for factor in study.factors],
        "not_moved": [str(each.address) for each in study.unmoved],
    }


def _check_json(judged: CheckSubject) -> dict[str, Any]:
    return {"name": judged.check, "subject": judged.subject}


def _factor_json(factor: Factor) -> dict[str, Any]:
    paths = [str(each.address) for each in factor.assumptions]

    def outcome(move: Move | None) -> dict[str, Any] | None:
        if move is None:
            return None
        return {
            "inputs": dict(zip(paths, move.values, strict=True)),
            "requirements": move.figures,
            "scenario": move.scenario or None,
            "fails": [_check_json(check) | {"message": why} for check, why in move.fails.items()],
            "passes": [_check_json(check) for check in move.passes],
        }

    return {
        "path": factor.path,
        "unit": factor.assumptions[0].reading.unit,
        "inputs": {path: each.reading.number for path, each in zip(paths, factor.assumptions, strict=True)},
        "default": all(each.reading.is_default for each in factor.assumptions),
        "largest_effect": max(map(factor.reach, HEADLINES)),
        "lower": outcome(factor.down),
        "higher": outcome(factor.up),
    }
