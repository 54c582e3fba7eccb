"""A reviewer at work on a built workbook. It keeps track of where cells move, and of what the inputs should then be."""

import copy
import tempfile
from functools import cache
from pathlib import Path

from tests.support.examples import ROOT, built, evaluate, workbook_bytes
from tests.support.figures import same
from workbook.auditor.result import Audit
from workbook.auditor.sizing.inputs.changes import changed_inputs
from workbook.auditor.sizing.inspection import inspect, read_inputs
from workbook.calculation.evaluation import Evaluation
from workbook.formats.xlsx.addresses import Area
from workbook.formats.xlsx.book import book_in
from workbook.inventory.records import Inventory, Provenance, Stated, row_name
from workbook.model.names import defined_name, input_id
from workbook.sources import audit_file

SHEETS = {"jobs": "jobs", "data": "data", "overlaps": "schedule", "recovery": "recovery_inputs"}
MEASURED = {"status": "measured", "owner": "Ops", "collected": "2026-11-02", "window": "a week", "boundary": "client"}


def _job(name, kind, size, window, hit, checkpoint, retained):
    reads = {"read_bytes": f"{size} TB", "read_window": f"{window} s", "hit_rate": f"{hit}%"}
    saves = {"checkpoint_size": f"{checkpoint} TB", "checkpoint_interval": "900 s", "checkpoint_pause": "120 s"}
    return {"name": name, "class": kind, **reads, **saves, "retained": retained}


def plan():
    """A small plan with every table, whose rows differ and are in no order: its evaluation and its workbook."""
    return _plan(), workbook_bytes(_plan())


@cache
def _plan():
    data = {
        "version": 1,
        "as_of": "2026-12-01",
        "provenance": {"owner": "Storage", "collected": "2026-10-29"},
        "jobs": [
            _job("delta", "training", 1.2, 120, 75, 2, 3),
            _job("alpha", "fine-tuning", 0.6, 100, 50, 1, 2) | {"provenance": MEASURED},
            _job("gamma", "training", 2.4, 300, 90, 4, 5),
            _job("beta", "other", 0.3, 60, 20, 0.5, 4),
            {"name": "eval", "class": "evaluation", "read_rate": "3 GB/s", "notes": "Nightly"},
        ],
        "schedule": {
            "enforced_by": "Partitions",
            "overlaps": {"night": ["gamma", "beta", "eval"], "day": ["delta", "alpha", "eval"]},
        },
        "data": [
            {"name": "logs", "kind": "other", "size": "18 TB", "annual_growth": "10%"},
            {"name": "corpus", "kind": "dataset", "size": "240 TB", "tier": "nearline"},
        ],
        "site": {"network_efficiency": "70%", "network_margin": "25%", "service_margin": "10%", "uplinks": 4},
        "tiers": {"shared": {"free_fraction": "20%", "protection": "8+2"}},
        "recovery": [
            {"name": "rack", "jobs": ["delta", "gamma"], "rto": "900 s", "restore_rate": "10 GB/s"},
            {"name": "site", "rto": "3600 s", "restore_rate": "5 GB/s", "detection": "60 s"},
        ],
    }
    return evaluate(data)


def audited(data, against=None):
    """The file stays until the run ends, because a repair reads it again."""
    path = Path(tempfile.mkdtemp(dir=_audited_files().name), "reviewed.xlsx")
    path.write_bytes(data)
    return audit_file(path, against and ROOT / against)


def inspected(data):
    """Those parts of an audit of `plan()` that need no calculation, in a third of the time."""
    inputs = read_inputs(book_in(data, Path("reviewed.xlsx")), built(_plan()).manifest)
    inspection, inventory = inspect(inputs), inputs.sound_inventory()
    audit = Audit("reviewed.xlsx", inspection.findings, changed_inputs(inputs), inspection=inspection)
    audit.inventory = audit.as_typed = inventory
    return audit


@cache
def _audited_files():
    return tempfile.TemporaryDirectory(prefix="workbook-audit-")


def found(audit):
    return [(finding.code, finding.area and finding.area.address()) for finding in audit.findings]


def changes(audit):
    return sorted((listed.change.kind, str(listed.change.address)) for listed in audit.input_changes)


def assert_figures(figures, inventory):
    """As a fresh build of that inventory gives them."""
    fresh = Evaluation(inventory)
    numbers = {name: value if isinstance(value, float) else None for name, value in figures.items()}
    expected = {name: fresh.site(name).number for name in figures}
    assert {name: (numbers[name], value) for name, value in expected.items() if not same(numbers[name], value)} == {}


class Layout:
    """What stands in each line and column of a sheet: a key, a row's name, a provenance's address, or None."""

    def __init__(self, place, body):
        self.title, self.across = place.title, place.across
        lines = {at: key for key, at in place.lines.items()} | dict(zip(place.body, body, strict=False))
        columns = {at: key for key, at in place.columns.items()}
        self.lines = [lines.get(at) for at in range(1, max(*lines, *place.body) + 1)]
        self.columns = [columns.get(at) for at in range(1, max(columns) + 1)]

    def line(self, key):
        return key if isinstance(key, int) else self.lines.index(key) + 1

    def column(self, key):
        return key if isinstance(key, int) else self.columns.index(key) + 1

    def cell(self, line, column, last_line=None, last_column=None):
        first = self.line(line), self.column(column)
        last = self.line(last_line or line), self.column(last_column or column)
        return Area(self.title, *(first[::-1] + last[::-1] if self.across else first + last)).address()

    @property
    def rows(self):
        """The lines that hold a table's rows."""
        return [at for at, key in enumerate(self.lines, 1) if isinstance(key, tuple)]

    @property
    def spare(self):
        return [at for at in range(self.line("key") + 1, self.end) if self.lines[at - 1] is None]

    @property
    def end(self):
        return self.line("end")


class Reviewer:
    """Each action adds to `edits`, for LibreOffice. `inventory` and `changes` are what an audit should then find."""

    def __init__(self, evaluation=None):
        self.evaluation = evaluation or plan()[0]
        issued, calculation = self.evaluation.inventory, built(self.evaluation)
        self.inventory = Inventory(copy.deepcopy(issued.singles), copy.deepcopy(issued.tables))
        self.edits, self.changes = [("unprotect",)], []
        self._singles = {
            cell.quantity: (key, line)
            for key, sheet in calculation.blueprint.sheets.items()
            for line, cells in sheet.cells.items()
            if sheet.part == "input" and (cell := cells.get("value")) and cell.quantity
        }
        bodies = {SHEETS[table]: [(name,) for name in issued.names(table)] for table in SHEETS}
        bodies["provenance"] = [tuple(address) for address, _ in issued.values() if address.field.traced]
        self.sheets = {key: Layout(place, bodies.get(key, [])) for key, place in calculation.placement.places.items()}
        self._numbers = {table: dict(enumerate(issued.names(table), 1)) for table in ("overlaps", "recovery")}

    def do(self, *edit):
        self.edits.append(edit)

    def row(self, section, name=""):
        if not name:
            return self.inventory.singles[section]
        return next(row for row in self.inventory.tables[section] if row_name(row) == name)

    def cell(self, section, name, field):
        """Where the input is in its own unit."""
        if name:
            return self.sheets[SHEETS[section]].cell((name,), field)
        sheet, line = self._singles[input_id(section, field)]
        return self.sheets[sheet].cell(line, "value")

    def mark_cell(self, table, owner, job):
        number = next(number for number, name in self._numbers[table].items() if name == owner)
        return self.sheets["jobs"].cell((job,), defined_name(table, str(number)))

    def _expect(self, kind, section, name, field):
        head = {"plan": "", "shared": "tiers.shared"}.get(section, section)
        self.changes.append((kind, ".".join(filter(None, (head, name, field)))))

    def insert(self, sheet, axis, before, count=1):
        """`axis` is "lines" or "columns"."""
        layout = self.sheets[sheet]
        getattr(layout, axis)[before - 1 : before - 1] = [None] * count
        self.do(f"insert_{self._way(layout, axis)}", layout.title, before, count)

    def delete(self, sheet, axis, first, count=1):
        layout = self.sheets[sheet]
        del getattr(layout, axis)[first - 1 : first - 1 + count]
        self.do(f"delete_{self._way(layout, axis)}", layout.title, first, count)

    @staticmethod
    def _way(layout, axis):
        return "rows" if (axis == "lines") != layout.across else "columns"

    def rename_sheet(self, sheet, title):
        self.do("rename_sheet", self.sheets[sheet].title, title)
        self.sheets[sheet].title = title

    def sort(self, sheet, dice):
        """Whole rows, by a column of ranks that is typed beside them."""
        layout = self.sheets[sheet]
        layout.columns.append(None)
        first, rows, ranks = layout.line("key") + 1, layout.rows, len(layout.columns)
        order = dice.sample(rows, len(rows))
        self.edits += [("set_value", layout.cell(line, ranks), rank) for rank, line in enumerate(order)]
        self.do("sort", layout.cell(first, 1, rows[-1], ranks), ranks)
        keys = [layout.lines[line - 1] for line in order]
        layout.lines[first - 1 : rows[-1]] = keys + [None] * (rows[-1] - first + 1 - len(keys))

    def type(self, section, name, field, value, formula=None):
        row, cell = self.row(section, name), self.cell(section, name, field)
        self.do("set_formula", cell, formula) if formula else self.do("set_value", cell, value)
        provenance = row.pop(field, Stated("")).provenance
        if value is not None:
            row[field] = Stated(value, provenance)
        self._expect("value", section, name, field)

    def add(self, table, line, name, **values):
        layout = self.sheets[SHEETS[table]]
        layout.lines[line - 1] = (name,)
        self.edits += [("set_value", layout.cell(line, key), value) for key, value in {"name": name, **values}.items()]
        row = {key: Stated(value) for key, value in {"name": name, **values}.items()}
        self.inventory.tables[table].append(row | ({"jobs": Stated(())} if table == "overlaps" else {}))
        if table in self._numbers:
            self._numbers[table][len(self._numbers[table]) + 1] = name
        self._expect("added", table, name, "name")

    def remove(self, table, name, *, clear=False):
        """By deleting its line, or by clearing its cells."""
        layout, row = self.sheets[SHEETS[table]], self.row(table, name)
        if table in self._numbers and "jobs" in row:
            self.edits += [("clear", self.mark_cell(table, name, job)) for job in row["jobs"].value]
        if clear:
            self.do("clear", layout.cell((name,), "name", last_column="notes"))
            layout.lines[layout.line((name,)) - 1] = None
        else:
            self.delete(SHEETS[table], "lines", layout.line((name,)))
        self.inventory.tables[table].remove(row)
        if table == "jobs":
            self._relist(lambda jobs: tuple(job for job in jobs if job != name))
        self._expect("removed", table, name, "name")

    def rename(self, table, old, new):
        layout = self.sheets[SHEETS[table]]
        self.do("set_value", layout.cell((old,), "name"), new)
        layout.lines[layout.line((old,)) - 1] = (new,)
        self.row(table, old)["name"] = Stated(new)
        if table == "jobs":
            self._relist(lambda jobs: tuple(new if job == old else job for job in jobs))
        elif table in self._numbers:
            self._numbers[table] = {n: new if name == old else name for n, name in self._numbers[table].items()}
        self._expect("renamed", table, new, "name")

    def _relist(self, change):
        for row in (*self.inventory.tables["overlaps"], *self.inventory.tables["recovery"]):
            if "jobs" in row:
                row["jobs"] = row["jobs"]._replace(value=change(row["jobs"].value))

    def mark(self, table, owner, job, mark="yes"):
        row = self.row(table, owner)
        self.do("set_value", self.mark_cell(table, owner, job), mark)
        others = tuple(name for name in row["jobs"].value if name != job)
        row["jobs"] = row["jobs"]._replace(value=others + (job,) * (str(mark).lower() == "yes"))
        if ("added", f"{table}.{owner}.name") not in self.changes:
            self._expect("value", table, owner, "jobs")

    def vouch(self, section, name, field, **parts):
        """Change parts of a value's provenance."""
        layout, row = self.sheets["provenance"], self.row(section, name)
        for key, part in parts.items():
            self.do("set_value", layout.cell((section, name, field), key), part if key != "collected" else str(part))
        row[field] = Stated(row[field].value, Provenance(**row[field].provenance._asdict() | parts))
        self._expect("provenance", section, name, field)

    @property
    def has_moved_cells(self):
        return any(edit[0].startswith(("insert", "delete", "move", "rename")) for edit in self.edits)

    def assert_found(self, audit, findings=()):
        """The audit finds these edits, those findings and nothing else, with the figures of a fresh build."""
        # LibreOffice leaves a chart's ranges behind when cells move, which is rightly a warning, and never more.
        stale = [each for each in audit.findings if each.code == "stale-chart"]
        assert all(each.severity == "warning" for each in stale) and (self.has_moved_cells or not stale)
        ours = [each for each in found(audit) if each[0] != "stale-chart"]
        assert sorted(ours) == sorted(findings), [finding.message for finding in audit.findings]
        assert changes(audit) == sorted(set(self.changes))
        assert audit.as_typed.fingerprint == self.inventory.fingerprint
        if self.changes and audit.outputs:
            assert_figures(audit.intended.figures, self.inventory)
        if audit.drift:
            return
        if audit.withheld:  # a workbook says so, where its formulas cannot take an edit
            assert audit.actual.figures["read_required"] == "– withheld"
        else:
            assert audit.actual == audit.intended
