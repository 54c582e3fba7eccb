"""What `explain` prints."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from ...calculation.dependencies import ValueKey
from ...calculation.evaluation import Evaluation, Reading, read_outcome
from ...calculation.provenance import provenance_gaps
from ...formats.numbers import counted, some
from ...formats.report import JSON_VERSION
from ...formats.report.blocks import Block, Bullets, Details, Heading, Paragraph, Table, shortened
from ...model.declare import PASS, Check
from ...model.ledgers import HEADLINES
from ..show.json_report import reading_json
from .steps import Explainer, is_outcome
from .tree import MOST_ROWS, Sentences, Tree

_MOST_LISTED = 30


def explanation_blocks(explainer: Explainer, keys: Sequence[ValueKey], depth: int | None) -> Iterator[Block]:
    evaluation, tree = explainer.evaluation, Tree(explainer, depth)
    sentences, steps = Sentences(explainer, MOST_ROWS), [explainer.step(key) for key in keys]
    first = steps[0]
    quantity = first.reading.quantity
    tree.worded.update(key.id for key in keys)
    what_ifs = evaluation.inventory.what_if_words
    if len(steps) == 1:
        label = f"{quantity.label} ({first.subject})" if first.subject else quantity.label
        yield Heading(f"{label}{sentences.result(first)}{what_ifs}", 1)
        yield Details([("Meaning", quantity.words), *_about(evaluation, first.reading)])
    else:
        if len(steps) > MOST_ROWS:
            steps.sort(key=lambda step: (step.reading.value is not None, -(step.reading.number or 0)))
        quantities = list(dict.fromkeys(step.reading.quantity for step in steps))
        if quantity.field or len(quantities) == 1:
            yield Heading((quantity if first.subject else quantity.field or quantity).label + what_ifs, 1)
            yield Paragraph(quantity.words)
        else:
            tree.worded.clear()
            yield Heading("; ".join(each.label for each in quantities) + what_ifs, 1)
        rows = [
            [step.path, sentences.result(step).lstrip(" =:"), evaluation.status(step.reading) or ""] for step in steps
        ]
        yield shortened(Table(["Path", "Value", "Status"], rows), _MOST_LISTED)
    yield Bullets(list(tree.items([step.reading.key for step in steps])))
    yield from tree.closing()


def _about(evaluation: Evaluation, reading: Reading) -> Iterator[tuple[str, str]]:
    figure = reading.quantity.figure
    if figure and reading.driver:
        yield "Set by", f"the {figure.driver_is} {reading.driver}"
    if figure and (status := evaluation.status(reading)):
        assumed, total = evaluation.assumed_share(reading)
        yield "Status", f"{status}: it rests on {counted(total, 'input')}, {assumed:,} of them assumed"
    if reading.quantity.field and evaluation.dependencies.inputs(reading.key):
        figures = [evaluation.site(each.name) for each in evaluation.model.in_scope("site") if each.public]
        computed = (each for each in figures if each.value is not None)
        fed = [each.quantity.name for each in computed if reading.key in evaluation.dependencies.inputs(each.key)]
        required = [name for name in HEADLINES if name in fed]
        yield (
            "Feeds",
            ", ".join(required) or (f"no headline requirement, but {some(fed, 3)}" if fed else "no site figure"),
        )


def explanation_json(explainer: Explainer, name: str, keys: Sequence[ValueKey]) -> dict[str, Any]:
    return {"version": JSON_VERSION, "name": name, "kind": "value"} | _values_json(explainer, keys)


def _values_json(explainer: Explainer, keys: Sequence[ValueKey]) -> dict[str, Any]:
    sentences, values = Sentences(explainer, None), {}
    for step in explainer.everything(keys):
        quantity = step.reading.quantity
        values[step.path] = {
            "label": quantity.label,
            "subject": step.subject or None,
            **reading_json(explainer.workbook, step.reading),
            "words": quantity.words,
            "arithmetic": sentences.arithmetic(step),
            "since": sentences.since(step),
            "operands": [explainer.step(operand).path for operand in step.operands],
        }
    return {"paths": [explainer.step(key).path for key in keys], "values": values}


def check_blocks(check: Check, explainer: Explainer | None, depth: int | None) -> Iterator[Block]:
    """Without an explainer, only what the check means."""
    yield Heading(f"{check.name}: {check.label}{explainer.evaluation.inventory.what_if_words if explainer else ''}", 1)
    facts = [("Passes when", check.words), ("If it fails", check.mend)]
    if explainer is None:
        yield Details(facts)
        return
    outcome = explainer.evaluation.check(check.name)
    yield Details([("Result", ": ".join(filter(None, (outcome.result, outcome.message)))), *facts])
    if not check.formula:
        gaps = [
            (0, f"{address} {why}")
            for address, why in provenance_gaps(explainer.evaluation.inventory, explainer.evaluation.model)
        ]
        if gaps:
            yield shortened(Bullets(gaps), _MOST_LISTED)
        return
    step = explainer.step(ValueKey(f"site.check_{check.name}"))
    by_row = bool(step.operands) and is_outcome(explainer.evaluation.model[step.operands[0].id])
    tree = Tree(explainer, 1 if depth is None else depth)
    tree.worded.add(step.reading.key.id)
    opened = list(step.operands) if by_row else [step.reading.key]
    if opened[1:]:
        yield _subjects(explainer, opened)
        if depth is None:
            opened = [key for key in opened if explainer.evaluation.dependencies.value(key) != PASS]
    if opened:
        yield Bullets(list(tree.items(opened)))
    yield from tree.closing()


def _subjects(explainer: Explainer, outcomes: Sequence[ValueKey]) -> Table:
    sentences, rows = Sentences(explainer, MOST_ROWS), []
    for step in map(explainer.step, outcomes[:_MOST_LISTED]):
        result, message = read_outcome(str(step.reading.value))
        rows.append([step.subject, step.reading.quantity.label, result, sentences.comparison(step) or message])
    if rest := outcomes[_MOST_LISTED:]:
        results = Counter(read_outcome(explainer.evaluation.dependencies.value(key))[0] for key in rest)
        rows.append([f"and {len(rest):,} more", "", "", ", ".join(f"{n:,} {each}" for each, n in results.items())])
    return Table(["Of", "Test", "Result", "Detail"], rows)


def check_json(check: Check, explainer: Explainer | None) -> dict[str, Any]:
    data = {"version": JSON_VERSION, "name": check.name, "kind": "check", "meaning": check.words, "mend": check.mend}
    if explainer is None:
        return data
    evaluation = explainer.evaluation
    data["result"] = evaluation.check(check.name).result
    data["subjects"] = [each._asdict() for each in evaluation.checks if each.name == check.name]
    if not check.formula:
        return data | {
            "gaps": {str(address): why for address, why in provenance_gaps(evaluation.inventory, evaluation.model)}
        }
    return data | _values_json(explainer, [ValueKey(f"site.check_{check.name}")])


def finding_blocks(code: str, severity: str, meaning: str, mend: str) -> list[Block]:
    facts = [("Severity", severity), ("Meaning", meaning), ("Mend", mend)]
    return [Heading(f"{code}: a finding of the audit", 1), Details(facts)]


def finding_json(code: str, severity: str, meaning: str, mend: str) -> dict[str, Any]:
    facts = {"severity": severity, "meaning": meaning, "mend": mend}
    return {"version": JSON_VERSION, "name": code, "kind": "finding", **facts}
