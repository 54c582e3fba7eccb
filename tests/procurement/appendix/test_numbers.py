"""The appendix says what the workbook says."""

import re
from decimal import Decimal

import pytest

from tests.support.appendix import markdown_of, on_github, page_tables, page_texts
from tests.support.cells import Cells
from tests.support.examples import (
    ROOT,
    built,
    example_bytes,
    example_evaluation,
    random_evaluation,
    workbook_bytes,
)
from workbook.model.fields import STAGES
from workbook.procurement.requirements import TIER_OF, Direction, requirements
from workbook.procurement.requirements.capacity import phased_years
from workbook.procurement.requirements.requirement import safe_round
from workbook.procurement.tender import tender_fingerprint

# What one of each unit is worth in the unit of the workbook's cells.
WORTH = {"TB": 1, "GB": 1e-3, "MB": 1e-6, "kB": 1e-9, "days": 86400, "h": 3600, "ms": 1e-3, "%": 0.01}
WORTH |= {"billion": 1e9, "million": 1e6}
NUMBER = re.compile(r"(?<![\w.])(-?\d[\d,]*(?:\.\d+)?)(?: ?(%|[A-Za-z/]+))?")
# Digits that are no figure.
LABELS = re.compile(r"\b[RQ]\d+(?:[-.][\w.-]*\w)?|[Ss]ections? \d+(?: (?:to|and) \d+)?|iperf3|99th|p99|\d{4}-\d\d-\d\d")
COSTING = r"(?s)## How bids are costed.*?(?=\n## )"  # its terms are no figures of the plan


def printed_as(text, value):
    """Whether the value rounds to this number in its unit."""
    digits, unit = NUMBER.match(text).groups()
    number = Decimal(digits.replace(",", ""))
    places = max(-number.as_tuple().exponent, 3 - number.adjusted()) if number else 12
    return abs(value / WORTH.get(unit, 1) - float(number)) <= 0.5000001 * 10**-places


def stored(evaluation, cells, reading):
    """A figure as the built file holds it. An input at its default, and a figure that is left out, have no cell."""
    cell = None if reading.is_default else built(evaluation).cell(reading)
    value = cells[cell] if cell else reading.value
    return value if isinstance(value, int | float) else None


def left_out(evaluation):
    """The values of the figures that the appendix may print, and that have no cell."""
    readings = [evaluation.site(each.name) for each in evaluation.model.listed("site")]
    for table in ("jobs", "data", "overlaps", "recovery"):
        names = [each.name for each in evaluation.model.listed(table)]
        readings += [evaluation.row(table, row, name) for row in evaluation.names(table) for name in names]
    return {each.number for each in readings if each.number is not None and not built(evaluation).cell(each)}


def check_tables(evaluation, cells):
    """Each number in a table is found by its row and column, and compared with that one cell of the workbook."""
    labelled = {}
    for quantity in evaluation.model.quantities.values():
        labelled.setdefault((quantity.scope, quantity.label), []).append(quantity)
    scopes = {"Job": "jobs", "Data": "data", "Overlap": "overlaps"}
    scenarios, scenario, pairs = iter(evaluation.names("recovery")), None, []
    for header, *rows in page_tables(on_github(markdown_of(evaluation, internal=True))):
        if header[0] == "Stage":
            scenario = next(scenarios)
        for row in rows:
            if header[0] in scopes:
                scope = scopes[header[0]]
                pairs += [
                    (text, [evaluation.row(scope, row[0], each.name) for each in labelled.get((scope, label), [])])
                    for label, text in zip(header[1:], row[1:], strict=True)
                ]
            elif header[0] == "Stage":
                stage = next(name for name, label in STAGES.items() if label == row[0])
                names = (f"{stage}_start", "restore_read_time" if stage == "read" else stage, f"{stage}_end")
                pairs += zip(row[1:4], ([evaluation.row("recovery", scenario, name)] for name in names), strict=True)
            elif header[0] == "Flow":
                for step, text in zip(header[1:], row[1:], strict=True):
                    pairs.append((text, [evaluation.site(labelled["site", f"{row[0]}, {step.lower()}"][0].name)]))
            elif header[0] in ("Figure", "Input"):
                if scenario and ("recovery", row[0]) in labelled:
                    readings = [evaluation.row("recovery", scenario, q.name) for q in labelled["recovery", row[0]]]
                else:
                    readings = [evaluation.site(each.name) for each in labelled["site", row[0]]]
                pairs.append((row[1], readings))
    compared = 0
    for text, readings in pairs:
        values = [stored(evaluation, cells, each) for each in readings if each.quantity.kind.numeric]
        if values and NUMBER.match(text):
            assert any(value is not None and printed_as(text, value) for value in values), (text, values)
            compared += 1
        elif text.startswith("not computed"):
            assert None in values
    assert compared > 20


def check_everywhere(evaluation, cells):
    """Any number, in prose too, is a figure of the plan, a threshold rounded from one, or a count of clients."""
    derived = set()
    for each in requirements(evaluation):
        derived |= {part.threshold for part in each.parts}
        if each.topic in TIER_OF and (years := phased_years(evaluation)):
            needed = evaluation.calculation.column(f"years.{TIER_OF[each.topic]}_usable")[:years]
            derived |= {*needed, *range(years + 1), *(safe_round(size, Direction.AT_LEAST) for size in needed)}
        elif each.figure:
            exact = stored(evaluation, cells, each.figure)
            step = each.threshold - exact if each.direction is Direction.AT_LEAST else exact - each.threshold
            assert -1e-9 * exact <= step <= 0.01 * exact
            derived.add(each.threshold)
        if each.pause:
            exact = stored(evaluation, cells, evaluation.row("jobs", each.job, "foreground_pause"))
            assert -1e-9 * exact <= exact - each.pause <= 0.01 * exact
            derived.add(each.pause)
        derived |= {count.stated for count in (each.load.clients, each.load.readers, each.load.writers)}
        shares = [*each.mix.values(), *each.requests.values()]
        derived |= {round(share, 3) for share in shares} | ({0.001} if shares else set())
    inventory = evaluation.inventory
    typed = [stated.value for _, stated in inventory.values() if isinstance(stated.value, str)]
    declared = [part for each in evaluation.model.quantities.values() for part in (each.words[1:], each.label[1:])]
    texts = sorted({tender_fingerprint(inventory), *typed, *declared}, key=len, reverse=True)
    wordy = re.compile("|".join(re.escape(text) for text in texts if re.search(r"\d", text) and not text.isdigit()))
    values = {value for value in cells.values.values() if isinstance(value, int | float)}
    values |= derived | left_out(evaluation)
    values |= {float(text) for text in typed if text.isdigit()}
    for text in page_texts(on_github(re.sub(COSTING, "", markdown_of(evaluation, named=True)))):
        bare = wordy.sub("", LABELS.sub("", re.sub(r"^\d+\. ", "", text)))
        if size := re.search(r"A save of job “(.*)” \((\S+) (\w+) from", text):  # rounded up, as a threshold is
            exact = stored(evaluation, cells, evaluation.row("jobs", size[1], "generation_size"))
            assert 1 - 1e-9 <= float(size[2].replace(",", "")) * WORTH[size[3]] / exact <= 1.01
            bare = bare.replace(f"({size[2]} {size[3]}", "")
        for found in NUMBER.finditer(bare):
            assert any(printed_as(found[0], value) for value in values), (found[0], text)


@pytest.mark.parametrize("name", ["worked", "five-years"])
def test_every_number_of_an_example_is_the_workbooks(name):
    evaluation, cells = example_evaluation(name), Cells(example_bytes(name))
    check_tables(evaluation, cells)
    check_everywhere(evaluation, cells)
    assert any(evaluation.inventory.fingerprint in str(value) for value in cells.values.values())
    assert evaluation.inventory.fingerprint in markdown_of(evaluation, internal=True)


@pytest.mark.seeds(1)
def test_every_number_of_a_random_plan_is_the_workbooks(seed):
    evaluation = random_evaluation(seed)
    cells = Cells(workbook_bytes(evaluation))
    check_tables(evaluation, cells)
    check_everywhere(evaluation, cells)


@pytest.mark.parametrize("check", [check_tables, check_everywhere])
def test_a_workbook_that_differs_would_be_noticed(check):
    evaluation, cells = example_evaluation("worked"), Cells(example_bytes("worked"))
    for key, value in cells.values.items():
        if isinstance(value, float) and round(value, 6) == 270:
            cells.values[key] = 271.0
    with pytest.raises(AssertionError, match="270"):
        check(evaluation, cells)


def test_no_template_holds_a_figure():
    templates = list((ROOT / "templates" / "appendix").glob("*.j2"))
    assert templates
    for path in templates:
        prose = re.sub(r"\{%.*?%\}|^(## )?\d+\. ", "", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
        assert not re.findall(r".*\d.*", LABELS.sub("", prose)), path.name
