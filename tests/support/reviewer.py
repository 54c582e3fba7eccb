"""Types changes into a built workbook and into its inventory, so that the two can be compared."""

from tests.support.cells import Cells
from tests.support.examples import built, evaluate
from tests.support.figures import check_results, differences, figure_values
from workbook.formats.xlsx.addresses import Area
from workbook.inventory.write import to_data
from workbook.model.names import defined_name

NAME_COLUMNS = {"jobs": "jobs.name", "data": "data.name", "overlaps": "overlaps.envelope", "recovery": "recovery.name"}


class Review:
    """Places in the workbook as built. Rows, or a scenario's column, count from 1 below the heading."""

    def __init__(self, evaluation):
        self.workbook = built(evaluation, full=True)
        self.data = to_data(evaluation.inventory)
        schedule = self.data.get("schedule", {})
        if isinstance(schedule.get("overlaps"), dict):  # as rows, like the other tables
            schedule["overlaps"] = [{"name": name, "jobs": jobs} for name, jobs in schedule["overlaps"].items()]

    def area(self, section, field, number=0):
        """A field's cell. A whole number for the field is that overlap's or scenario's column of marks."""
        whole = self.workbook.placement.area(self.workbook.blueprint.names[defined_name(section, str(field))])
        if whole.top == whole.bottom:
            return Area.cell(whole.sheet, whole.top, whole.left + number)
        return Area.cell(whole.sheet, whole.top + number, whole.left)

    def type(self, section, number=0, /, **values):
        return [("set_value", self.area(section, field, number).address(), value) for field, value in values.items()]

    def mark(self, table, slot, job, value="yes"):
        return [("set_value", self.area(table, slot, job).address(), value)]

    def insert(self, table, before, count=1):
        return self._lines("insert", table, before, count)

    def delete(self, table, first, count=1):
        return self._lines("delete", table, first, count)

    def _lines(self, verb, table, number, count):
        cell = self.area(table, "name", number)
        way, position = ("columns", cell.left) if table == "recovery" else ("rows", cell.top)
        return [(f"{verb}_{way}", cell.sheet, position, count)]

    def size(self, table):
        """Rows between heading and end marker."""
        return self.workbook.blueprint.sheets[self.workbook.blueprint.names[defined_name(table, "name")].sheet].size

    def sort_jobs(self, field):
        first, last = self.area("jobs", "name", 1), self.area("jobs", "name", self.size("jobs"))
        cells = first._replace(bottom=last.bottom, right=self.workbook.placement.places["jobs"].columns["notes"])
        return [("sort", cells.address(), self.area("jobs", field).left)]

    def figures(self, cells, keys):
        """The edited workbook's values, with each row found by its name. A dash is None."""
        numbers = {("site", ""): 0}
        for table, id in NAME_COLUMNS.items():
            count = self.workbook.fitted.usage.slots.get(table, self.size(table) + 1)
            for number in range(1, count + 1):
                if name := self.shown(cells, id, number):
                    numbers[table, name] = number
        assert set(numbers) == {key[:2] for key in keys}
        values = {key: self.shown(cells, f"{key[0]}.{key[2]}", numbers[key[:2]]) for key in keys}
        return {key: None if str(value).startswith("–") else value for key, value in values.items()}

    def shown(self, cells, id, number=0):
        return cells[self.workbook.area(id, number).address()]

    def check(self, cells, name):
        """A check's result, from the row of the Checks sheet that names it."""
        place = self.workbook.placement.places["checks"]
        return cells[Area.cell(place.title, place.lines[name], place.columns["result"]).address()]

    def assert_like_a_fresh_build(self, saved, data):
        cells, fresh = Cells(saved), evaluate(data)
        expected, checks = figure_values(fresh), check_results(fresh)
        del checks["provenance_complete"]  # not live
        assert cells.errors() == {}
        assert differences(expected, self.figures(cells, expected)) == {}
        assert {name: self.check(cells, name) for name in checks} == checks
