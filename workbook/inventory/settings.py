"""A copy of an inventory with other values, such as the what-ifs of `--set PATH=VALUE`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..errors import Problem, WorkbookError
from ..formats.cells import Cell, Unreadable, key_of, quoted
from ..formats.kinds import Kind
from ..formats.suggest import did_you_mean
from ..model.fields import ADJUSTABLE, FIELDS, SINGLES, TABLES, TIERS, Field
from .applicability import applies_to
from .ranges import lost_ranges, ranges_that_hold
from .records import WHAT_IF, Address, Inventory, Provenance, Row, Scalar, Stated, row_name
from .rules import check_inventory
from .values import field_meant, parse_names, parse_value, spellings

EVERY_ROW = "*"
_EXAMPLE = "Write it as jobs.NAME.hit_rate or site.network_margin"


def find_address(inventory: Inventory, path: str) -> Address:
    """The value that a path means, stated or not. Raises `WorkbookError`, with a suggestion, if there is none."""
    try:
        address = _address(inventory, path)
        if _is_every_row(inventory, address):
            raise Unreadable("this path must mean one value", "Name the row in place of *")
        return address
    except Unreadable as error:
        raise WorkbookError(Problem(inventory.file, error.message, error.mend, field=path)) from None


def field_at(inventory: Inventory, path: str, value: Cell) -> Field:
    """The field that this value would set at that path, or `Unreadable`."""
    address = _address(inventory, path)
    return FIELDS[address.section][field_meant(address.name, value)]


def with_values(inventory: Inventory, values: Mapping[Address, Stated | None]) -> Inventory:
    """A copy with these values, not yet checked. None removes a value, and removing a row's name removes the row.

    Rows that do not change are shared with the original, so that trying many changes stays quick.
    """
    by_row: dict[tuple[str, str], dict[str, Stated | None]] = {}
    for (section, name, key), stated in values.items():
        by_row.setdefault((section, name), {})[key] = stated

    def changed(section: str, name: str, row: Row) -> Row:
        if (section, name) not in by_row:
            return row
        return {key: stated for key, stated in (row | by_row[section, name]).items() if stated is not None}

    singles = {section: changed(section, "", row) for section, row in inventory.singles.items()}
    tables = dict(inventory.tables)
    for section in tables.keys() & {address.section for address in values}:
        rows = (changed(section, row_name(row), row) for row in tables[section])
        tables[section] = [row for row in rows if "name" in row]
    result = replace(inventory, singles=singles, tables=tables)
    return replace(result, ranges=ranges_that_hold(result, inventory.ranges)) if inventory.ranges else result


def apply_settings(inventory: Inventory, settings: Sequence[str], origin: str = "--set") -> Inventory:
    """A copy of the inventory with these values, checked again. `origin` is where messages say that they stand."""
    if not settings:
        return inventory
    changed, problems = inventory, []
    for setting in settings:
        path = setting.partition("=")[0]
        try:
            address, text = _split(changed, setting)
            path = path if address.row == EVERY_ROW else str(address)
            changed = with_values(changed, _new_values(changed, address, text))
        except Unreadable as error:
            problems.append(Problem(origin, error.message, error.mend, field=path))
    before, after = set(check_inventory(inventory)), check_inventory(changed)
    problems += [violation.problem(origin) for violation in after if violation.severity == "error"]
    if problems:
        raise WorkbookError(problems)
    mended = {(str(violation.address), violation.message) for violation in before.difference(after)}
    kept = [warning for warning in inventory.warnings if (warning.field, warning.message) not in mended]
    new = [violation.problem(origin) for violation in after if violation not in before]
    lost = [Problem(origin, message, field=path) for path, message in lost_ranges(inventory.ranges, changed)]
    return replace(changed, warnings=(*kept, *new), notes=(*changed.notes, *lost))


def _new_values(inventory: Inventory, address: Address, text: str) -> dict[Address, Stated | None]:
    meant = address._replace(name=field_meant(address.name, Cell(text)))
    value, rows = _value(inventory, meant, text), {(section, name): row for section, name, row in inventory.rows()}
    values: dict[Address, Stated | None] = {}
    for at in _each_row(inventory, meant):
        if address.name == "annual_growth":  # a share replaces an amount, and an amount a share
            values |= {at._replace(name=name): None for name in ("annual_growth", "annual_growth_amount")}
        values[at] = _what_if(rows[at[:2]], at, value)
    return values


def _is_every_row(inventory: Inventory, address: Address) -> bool:
    """A row that is called * is that row alone."""
    return address.row == EVERY_ROW and (address.section in TIERS or EVERY_ROW not in inventory.names(address.section))


def _each_row(inventory: Inventory, address: Address) -> list[Address]:
    """The addresses that a path stands for: with *, one in each row that the field applies to."""
    if not _is_every_row(inventory, address):
        return [address]
    if address.section in TIERS:
        return [Address(tier, "", address.name) for tier in TIERS]
    rows = [row for row in inventory.tables[address.section] if applies_to(address.section, row, address.name)]
    if not rows:
        raise Unreadable(f"{address.name} applies to no row of {address.section}", "Name the row in place of *")
    return [address._replace(row=row_name(row)) for row in rows]


def setting_addresses(inventory: Inventory, setting: str) -> list[Address]:
    """The values that a setting, which has been applied, is about."""
    return list(_new_values(inventory, *_split(inventory, setting)))


def parse_setting(inventory: Inventory, setting: str) -> dict[Address, Scalar | None]:
    """What `PATH=VALUE` means in this inventory. None removes a value."""
    try:
        return {at: new and new.value for at, new in _new_values(inventory, *_split(inventory, setting)).items()}
    except Unreadable as error:
        raise WorkbookError(Problem("--set", error.message, error.mend, field=setting.partition("=")[0])) from None


def _split(inventory: Inventory, setting: str) -> tuple[Address, str]:
    """A row's name and a value may both hold `=`, so the path ends at the first one that leaves a known path."""
    errors = []
    for at in (index for index, char in enumerate(setting) if char == "="):
        try:
            return _address(inventory, setting[:at]), setting[at + 1 :]
        except Unreadable as error:
            errors.append(error)
    raise errors[0] if errors else Unreadable("there is no value", "Write PATH=VALUE, as jobs.A.hit_rate=90%")


def _address(inventory: Inventory, path: str) -> Address:
    head, _, rest = path.strip().partition(".")
    section = key_of(head)
    if not rest and section in FIELDS["plan"]:
        return Address("plan", "", section)
    if section == "tiers":
        tier, _, rest = rest.partition(".")
        if tier.strip() == EVERY_ROW:
            return Address(TIERS[0], EVERY_ROW, _field(TIERS[0], rest))
        if (section := key_of(tier)) not in TIERS:
            raise Unreadable(f"there is no tier {quoted(tier)}", did_you_mean(tier, TIERS))
    elif section == "adjustments":
        figure, _, rest = rest.partition(".")
        if (section := key_of(figure)) not in ADJUSTABLE:
            raise Unreadable(f"{quoted(figure)} cannot be adjusted", did_you_mean(figure, ADJUSTABLE))
    elif section == "schedule" and key_of(rest.partition(".")[0]) == "overlaps":
        section, rest = "overlaps", rest.partition(".")[2]
    if section in SINGLES:
        return Address(section, "", _field(section, rest))
    if section not in TABLES:
        sections = [*TABLES, "site", "tiers", "boundaries", "environment", "schedule"]
        raise Unreadable(f"there is no section {quoted(head)}", did_you_mean(head, sections, _EXAMPLE))
    rows = spellings(inventory.names(section))
    row, _, name = rest.rpartition(".")
    if section == "overlaps" and rest.casefold() in rows and row.casefold() not in rows:
        row, name = rest, "jobs"
    elif section == "recovery" and key_of(row.rpartition(".")[2]) == "starts_after" and row.casefold() not in rows:
        row, name = row.rpartition(".")[0], f"{name}_after"
    if not row:
        raise Unreadable("the path needs a row's name and a field", f"Write it as {section}.NAME.FIELD")
    if row.strip() == EVERY_ROW:
        return Address(section, EVERY_ROW, _field(section, name))
    if row.strip().casefold() not in rows:
        mend = did_you_mean(row, list(rows.values())) if rows else "Add the row to the inventory"
        raise Unreadable(f"there is no row {quoted(row)} in {section}", mend)
    return Address(section, rows[row.strip().casefold()], _field(section, name))


def _field(section: str, typed: str) -> str:
    if key_of(typed) not in FIELDS[section]:
        raise Unreadable(f"there is no field {quoted(typed)} in {section}", did_you_mean(typed, FIELDS[section]))
    return key_of(typed)


def _value(inventory: Inventory, address: Address, text: str) -> Scalar | None:
    if address.name == "name":
        raise Unreadable("a what-if cannot rename a row", "Rename it in the inventory")
    if address.field.kind is Kind.NAMES:
        return parse_names(text, address.field, spellings(inventory.names("jobs")))
    return parse_value(Cell(text), address.field, currency=inventory.currency)


def _what_if(row: Row, address: Address, value: Scalar | None) -> Stated | None:
    """The value as an assumption, with the rest of the old value's provenance."""
    if value is None:
        return None
    if not address.field.traced:
        return Stated(value)
    old = row[address.name].provenance if address.name in row else Provenance()
    return Stated(value, old._replace(status="assumed", source=WHAT_IF))
