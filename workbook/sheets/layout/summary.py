"""The first sheet. Its one printed page is what gets approved; contents, help and unknown checks come after."""

from dataclasses import replace

from ...calculation.cautions import cautions
from ...calculation.fit.fitted_model import with_labels
from ...calculation.sampling import chance_of_failing
from ...formats.kinds import DASH, Kind
from ...model.declare import FAIL, PASS, UNKNOWN, YEARS
from ...model.fields import TIERS
from ...model.ledgers import HEADLINES
from ...model.ledgers.adjustments import calculated_name
from ..blueprint import BlueprintCell, Sheet, Target, formula, named, text
from ..compiler import DRIVER
from ..file_format import (
    ALL_CHECKS,
    BASIS,
    CHANGED,
    CHECKS,
    INPUT_FAULT,
    INPUT_PROBLEM,
    SIGN_OFF,
    STATUS,
    SUMMARY,
    VALUE,
    WITHHELD,
)
from .checks import FIRST_UNKNOWN, INPUT_NOTE
from .drawing import Drawing, as_built_heading, header, heading, void_if_changed
from .guide import draw_guide

ISSUED = "issued"  # the column that shows each figure as issued, once an input has changed
_COLUMNS = {"label": 31, VALUE: 15, "unit": 11, ISSUED: 12, STATUS: 10, "words": 42, DRIVER: 21, BASIS: 15, "key": 24}
_TITLES = {"label": "What to buy", VALUE: "Value", "unit": "Unit", ISSUED: "As issued", STATUS: "Status"}
_TITLES |= {"words": "What it is", DRIVER: "Driven by", BASIS: "Inputs assumed", "key": "Name"}
_CHECK_LINES = 6
_LONGEST_APPROVAL = 300  # characters; Site has all of it
_EXPECTED = ("recovery_time", "recovery_slack")
_COSTS = {
    "monthly_cost": "Monthly charges",
    "total_cash": "Cash, all years",
    "total_cost": "Present value",
    "budget": "Budget",
    "budget_headroom": "Headroom in the budget",
}
_SIGN_OFF = {"Reviewed by": Kind.TEXT, "Reviewed on": Kind.DATE, "Approved by": Kind.TEXT, "Approved on": Kind.DATE}
_WITH_A_RESTORE = ("read_required", "network_read_burst_required")
# The ledgers have each step; the buyer gets the whole equation at once.
_IN_PLAIN_WORDS = {
    "read_required": "Peak: {jobs} with cold caches{restore}, plus margin",
    "write_required": "Peak: {saves}, plus margin",
    "metadata_required": "Peak of file operations, plus margin",
    "read_warm": "What jobs read, less what caches serve",
    "write_average": "Checkpoint size ÷ interval, plus other writes",
    "network_read_burst_required": "Peak reads in bits ÷ efficiency, plus margin",
    "network_write_burst_required": "Peak writes in bits ÷ efficiency, plus margin",
    "uplinks_required": "The busier direction ÷ the speed of one uplink",
    "shared_usable": "Data and checkpoints, with room kept free",
    "shared_raw": "Usable, plus protection, spares and formatting",
    "nearline_usable": "What is kept there, with room kept free",
    "archive_usable": "What is kept there, with room kept free",
    "recovery_time": "From a failure to a validated training step",
    "recovery_slack": "The recovery time objective − recovery time",
    "monthly_cost": "The last year's capacity × its monthly price",
    "total_cash": "The payments below, added up",
    "total_cost": "The same payments, discounted to today",
    "budget": "Cash for all the years together",
    "budget_headroom": "Budget − cash. Below 0, the plan is over budget",
}


def issued_line(name: str) -> Target:
    """Where a figure of the summary stands as it was issued."""
    return Target(CHECKS, "words", f"issued {name}")


def draw_summary(drawing: Drawing) -> dict[str, BlueprintCell]:
    """Gives the cell that holds each of its figures as issued, for the Checks sheet."""
    page = _ApprovalPage(drawing)
    page.draw_purchase()
    page.draw_cost()
    page.draw_failed_checks()
    page.draw_cautions()
    page.draw_sign_off()
    sheet = page.sheet
    heading(sheet, "Checks that lack an input")
    drawing.add(replace(sheet, unprinted=sheet.lines[-1]))
    _draw_check_lines(sheet, UNKNOWN)
    draw_guide(drawing, sheet)
    return page.issued


class _ApprovalPage:
    def __init__(self, drawing: Drawing) -> None:
        self._drawing, self._evaluation, inventory = drawing, drawing.evaluation, drawing.evaluation.inventory
        self.issued: dict[str, BlueprintCell] = {}
        self._shown = [name for name in HEADLINES if f"site.{name}" in drawing.quantities]
        is_driven = any(_driver(drawing, name).role == "formula" for name in self._shown)
        columns = {key: width for key, width in _COLUMNS.items() if key != DRIVER or is_driven}
        about = f"What is to be approved. Inputs as built: {inventory.fingerprint}"
        banner = " ".join(inventory.title.split()) + (" (what-if)" if inventory.is_what_if else "")
        unprinted = DRIVER if is_driven else BASIS
        self.sheet = Sheet(SUMMARY, "Summary", about, "summary", columns, banner=banner, unprinted_column=unprinted)
        self.sheet.add("inputs", label=formula(_notice(), "wide-notice"), key=text("inputs", "key"))
        self.sheet.add("input note", label=formula(_input_note(), "wide-words"), key=text("input note", "key"))
        header(self.sheet, **{key: _TITLES[key] for key in columns})
        self.sheet.cells["header"][ISSUED] = formula(_if_changed(f'"{_TITLES[ISSUED]}"'), "header-right")
        self.sheet.cells["header"][STATUS] = void_if_changed(_TITLES[STATUS], "header")

    def _add(self, line: str, **cells: BlueprintCell) -> None:
        cells["key"] = text(line, "key")
        self.sheet.add(line, **{key: cells.get(key, text("")) for key in self.sheet.columns})

    def _add_figure(self, name: str, label: str, words: str, role: str = "headline") -> None:
        drawing, reading = self._drawing, self._evaluation.site(name)
        quantity, style = reading.quantity, f"operand-right:{reading.quantity.kind.name}"
        self.issued[name] = text(DASH, "issued")
        if reading.number is not None:
            self.issued[name] = BlueprintCell("number", float(f"{reading.number:.12g}"), style)
        assumed, inputs = (0, 0) if reading.value is None else self._evaluation.assumed_share(reading)
        value = drawing.compiler.single(quantity.id)
        about = text(words, "words")
        is_adjusted = name in self._evaluation.inventory.adjusted  # then the words are a user's, and stay a text
        if quantity.figure and (reading.value is None or name in _COSTS) and not is_adjusted:
            # A reason why it is not computed is too long for the column of values.
            said = _about_cash(words) if name == "total_cash" else f'"{words}"'
            about = formula(f"IF(ISNUMBER({value}),{said},MID({value},3,999))", "words")
            value = f'IF(OR(ISNUMBER({value}),{named(INPUT_FAULT)}),{value},"{DASH}")'
        home = drawing.quantities[quantity.id].home if quantity.id in drawing.quantities else None
        self._add(
            name,
            label=text(label, "label-link" if home else "label")._replace(link=home),
            value=formula(value, f"{role}:{quantity.kind.name}", quantity.id if quantity.figure else ""),
            unit=drawing.unit(quantity.kind, "unit"),
            issued=formula(_if_changed(str(issued_line(name))), style),
            status=drawing.status(quantity.id),
            words=about,
            driver=_driver(drawing, name) if name in HEADLINES else text(""),
            basis=text(f"{assumed:,} of {inputs:,}" if inputs else ""),
        )

    def _add_headline(self, name: str) -> None:
        """Under a figure that is adjusted stands what the model gives."""
        inventory, words = self._evaluation.inventory, self._plain_words(name)
        if name not in inventory.adjusted:
            self._add_figure(name, HEADLINES[name], words)
            return
        stated = {key: value for key, (value, _) in inventory.singles[name].items()}
        approval = f"Approved by {stated.get('approved_by')} on {stated.get('date')}: {stated.get('reason')}"
        self._add_figure(name, HEADLINES[name], approval[:_LONGEST_APPROVAL])
        calculated = calculated_name(name)
        if f"site.{calculated}" in self._drawing.quantities:
            self._add_figure(calculated, "Before adjustment", words, "operand")
        else:
            self._add(calculated, label=text("Before adjustment"), words=text("The plan has no such demand", "words"))

    def _plain_words(self, name: str) -> str:
        evaluation, jobs = self._evaluation, "all jobs"
        if evaluation.is_limited:
            jobs = "the worst mix"
        elif self._drawing.compiler.fitted.usage.scheduled:
            jobs = "the busiest overlap"
        is_replayed = "replay_burst_share" in evaluation.inventory.singles["site"]
        saves = "the saves that met in a replay" if is_replayed else f"the saves of {jobs} at once"
        restore = " and a restore" if evaluation.site("restore_demand").number else ""
        return _IN_PLAIN_WORDS[name].format(jobs=jobs, saves=saves, restore=restore)

    def draw_purchase(self) -> None:
        years = self._drawing.compiler.single("site.planning_years")
        delivery = '"up front"'
        if self._drawing.compiler.fitted.usage.by_year:
            delivery = f'IF({self._drawing.compiler.single("site.delivery")}="phased","year by year",{delivery})'
        later = f'"For the end of year "&{years}&", delivered "&{delivery}'
        sized_for = f'IF({years}=0,"For the data of today",{later})'
        stated = self._evaluation.inventory.singles["site"]
        if gpus := [named(f"site_{name}") for name in ("planned_gpus", "cluster_gpus") if name in stated]:
            sized_for += f'&IF(ISNUMBER({gpus[0]}),", and for "&{gpus[0]}&" GPUs","")'
        self.sheet.add(
            "sized for", label=formula(_unless_withheld(sized_for), "wide-strong"), key=text("sized for", "key")
        )
        for name in self._shown:
            if name not in (*_EXPECTED, *_COSTS):
                self._add_headline(name)
        if expected := [name for name in _EXPECTED if name in self._shown]:
            heading(self.sheet, "What to expect")
        for name in expected:
            self._add_headline(name)
        self._draw_not_computed()

    def _draw_not_computed(self) -> None:
        readings = {name: self._evaluation.site(name) for name in HEADLINES if name not in self._shown}
        if lacking := {name: reading.reason for name, reading in readings.items() if reading.value is None}:
            heading(self.sheet, "Not computed for this plan")
        for name, reason in lacking.items():
            why = with_labels(f"{DASH} {reason}", self._evaluation.model)
            self.sheet.add(f"lacks {name}", label=text(HEADLINES[name], "plain"), value=text(why, "wide-words"))

    def draw_cost(self) -> None:
        heading(self.sheet, "What it costs")
        evaluation = self._evaluation
        for name, label in _COSTS.items():
            if name == "monthly_cost" and evaluation.needs_no_monthly_price:
                continue
            if name == "budget" or f"site.{name}" in self._drawing.quantities:
                self._add_figure(name, label, _IN_PLAIN_WORDS[name])
        if evaluation.inventory.ranges and evaluation.site("budget_headroom").number is not None:
            chance = f"{chance_of_failing(evaluation, 'within_budget'):.4g}"
            self._add(
                "chance over budget",
                label=text("Chance of going over budget"),
                value=formula(f'IF({named(CHANGED)}>0,"void",{chance})', "headline:FRACTION"),
                words=text("As built, from the ranges of the inputs", "words"),
            )
        if "site.total_cash" not in self._drawing.quantities:
            return
        if self._drawing.compiler.fitted.usage.by_year:
            self._draw_each_year()
        else:
            self._draw_first_and_later_years()

    def _add_payment(self, line: str, label: str, is_due: str, paid: str, words: BlueprintCell) -> None:
        is_shown = f"IF(ISNUMBER({named('total_cash')}),{is_due},FALSE)"
        label_cell = formula(f'IF({is_shown},"{label}","")', "plain")
        value = formula(f'IF({is_shown},{paid},"")', "payment:COST")
        self.sheet.add(line, label=label_cell, value=value, unit=words, key=text(line, "key"))

    def _draw_each_year(self) -> None:
        compiler = self._drawing.compiler
        tiers = [tier for tier in TIERS if self._evaluation.site(f"{tier}_usable").number]
        for year in range(1, compiler.fitted.usage.years + 1):
            line, paid = f"cash in year {year}", Target(YEARS, "paid", str(year))
            needs = '&", "&'.join(f'"{tier} "&ROUND({Target(YEARS, f"{tier}_usable", str(year))},0)' for tier in tiers)
            words = f'IF({Target(SUMMARY, VALUE, line)}="","","Usable TB needed by its end: "&{needs})'
            words_cell = formula(words, "wide-words") if tiers else text("", "plain")
            self._add_payment(line, f"Cash in year {year}", f'{paid}<>""', str(paid), words_cell)

    def _draw_first_and_later_years(self) -> None:
        """What is bought up front costs the same in every year but the first."""
        years, purchase, yearly = (
            self._drawing.compiler.single(f"site.{name}")
            for name in ("planning_years", "upfront_purchase", "upfront_yearly")
        )
        self._add_payment("cash in year 1", "Cash in year 1", f"{years}>0", f"{purchase}+{yearly}", text("", "plain"))
        self._add_payment("cash later", "Cash in each later year", f"{years}>1", yearly, text("", "plain"))

    def draw_failed_checks(self) -> None:
        heading(self.sheet, "Checks that fail")
        results = named("checks_result")
        failed, unknown, passed = (f'COUNTIF({results},"{result}")' for result in (FAIL, UNKNOWN, PASS))
        verdict = f'IF({failed}>0,"{FAIL}",IF({passed}=COUNTA({results}),"{PASS}","{UNKNOWN}"))'
        counts = f'{failed}&" failed, and "&{unknown}&" lack an input. Checks has them all."'
        self.sheet.add(
            ALL_CHECKS,
            label=text("All checks", "strong"),
            value=formula(verdict, "strong-right"),
            unit=formula(counts, "wide"),
            key=text(ALL_CHECKS, "key"),
        )
        _draw_check_lines(self.sheet, FAIL)

    def draw_cautions(self) -> None:
        if found := cautions(self._evaluation):
            as_built_heading(self.sheet, "Cautions, as built")
        for caution in found:
            words = text(f"{caution.message} {caution.instead}", "wide-words")
            self.sheet.add(f"caution {caution.name}", label=text(caution.label, "plain"), value=words)

    def draw_sign_off(self) -> None:
        """Its cells are no inputs, so signing leaves the fingerprint as it is."""
        as_built_heading(self.sheet, "Sign-off")
        void = formula(_if_changed('"Void: changed since issue"'), "wide-void")
        for label, kind in _SIGN_OFF.items():
            line, cell = SIGN_OFF + label.lower().replace(" ", "_"), text("", f"signature:{kind.name}")
            self.sheet.add(line, label=text(label), value=cell, status=void, key=text(line, "key"))


def _about_cash(words: str) -> str:
    """A formula for the words on the cash. Throughput with no price is taken to come with the capacity."""
    prices = ",".join(named(f"site_{way}_price") for way in ("read", "write"))
    return f'"{words}"&IF(COUNT({prices})<2,". Reads or writes have no price","")'


def _notice() -> str:
    changed = "Changed since issue: the sign-off and all that is as built are void."
    fine = f'IF({named(CHANGED)}>0,"{changed}","As issued. All inputs are valid.")'
    return f'IF({named(INPUT_FAULT)}>0,"Figures withheld. "&{named(INPUT_PROBLEM)},{fine})'


def _input_note() -> str:
    how = '"Changed since issue. The foot of Checks shows where. To issue it again, run workbook build on this file."'
    return f'IF({named(INPUT_NOTE)}<>"","Note: "&{named(INPUT_NOTE)},{_if_changed(how)})'


def _if_changed(template: str) -> str:
    return f'IF({named(CHANGED)}>0,{template},"")'


def _unless_withheld(template: str) -> str:
    return f'IF({named(INPUT_FAULT)},"{WITHHELD}",{template})'


def _driver(drawing: Drawing, name: str) -> BlueprintCell:
    """With one scenario and no schedule, nothing else could drive a figure."""
    ids = [f"site.{name}_driver"]
    if name in _WITH_A_RESTORE:
        ids.append("site.restore_demand_driver")
    ids = [id for id in ids if id in drawing.quantities]
    if not ids:
        return text("")
    first, *others = (named(id.removeprefix("site.")) for id in ids)
    return formula(first + "".join(f'&IF({other}="",""," + "&{other})' for other in others), "label", ids[0])


def _draw_check_lines(sheet: Sheet, result: str) -> None:
    """Lines that list the checks with that result, and are blank where there are fewer."""
    places = named("checks_place")
    before = "" if result == FAIL else f'COUNTIF({places},"<{FIRST_UNKNOWN}")+'
    for number in range(1, _CHECK_LINES + 1):
        row = Target(SUMMARY, "key", f"{result}_{number}")
        label, detail = (f'IF({row}=0,"",INDEX({named(f"checks_{column}")},{row}))' for column in ("label", "detail"))
        count = f'COUNTIF({named("checks_result")},"{result}")'
        found = f"IF({count}<{number},0,MATCH(SMALL({places},{before}{number}),{places},0))"
        cells = {"label": formula(label, f"{result}-check"), VALUE: formula(detail, "wide-words")}
        sheet.add(row.line, **cells, key=formula(found, "key"))
