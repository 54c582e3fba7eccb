"""The Provenance sheet, read back."""

from collections.abc import Iterator
from functools import cache

from ....formats.cells import key_of
from ....formats.xlsx.addresses import Area
from ....formats.xlsx.book import Written
from ....formats.xlsx.engine import Value
from ....inventory.records import Address, Inventory, Provenance
from ....inventory.values import PROVENANCE_FIELDS
from ....sheets.file_format import PROVENANCE, PROVENANCE_KEYS
from ...align.by_key.workbook_map import WorkbookMap
from ...compare.findings import Finding
from ...compare.values import folded, spelled
from .cell_value import BadValue, as_issued, typed

_NONE = Provenance()
_plain = cache(key_of)


def _loosely(address: Address) -> Address:
    """As someone might type it, or a program might save it."""
    return address._replace(row=folded(address.row).casefold())


class ProvenanceSheet:
    def __init__(self, book_map: WorkbookMap, baseline: Inventory) -> None:
        self.findings: list[Finding] = []
        self._map = book_map
        self._issued = dict(baseline.provenances())
        self._found: dict[Address, tuple[Provenance, int]] = {}  # with the row that says so
        self._respelled: dict[Address, Address] = {}  # of the rows that name no issued value exactly
        self._used: set[Address] = set()
        self._columns: dict[str, int] = {}
        self.rows: set[int] = set()  # those that have been read as a value's provenance
        place = book_map.places.get(PROVENANCE)
        if place and all(key in place.columns for key in PROVENANCE_KEYS):
            self._columns = {key: place.columns[key] for key in PROVENANCE_FIELDS if key in place.columns}
            self._read_rows(place.body, [place.columns[key] for key in PROVENANCE_KEYS])
        else:  # reported as deleted
            self._found = {address: (provenance, 0) for address, provenance in self._issued.items()}

    def _read_rows(self, rows: list[int], key_columns: list[int]) -> None:
        page = self._map.pages[PROVENANCE]
        keys = zip(*([spelled(page.values[column].get(row)) for row in rows] for column in key_columns), strict=True)
        columns = [[page.content(row, column) for row in rows] for column in self._columns.values()]
        known: dict[object, Provenance] = {}  # thousands of rows say the same
        addresses = [Address(_plain(section), name, _plain(field)) for section, name, field in keys]
        exact = set(addresses)
        loosely_issued = {_loosely(address): said for address, said in self._issued.items() if address not in exact}
        for row, address, *contents in zip(rows, addresses, *columns, strict=True):
            if not (address.section and address.name):
                continue
            if (issued := self._issued.get(address)) is None:
                issued = loosely_issued.get(_loosely(address), _NONE)
                self._respelled[_loosely(address)] = address
            if (provenance := known.get(said := (issued, *contents))) is None:
                provenance, sound = self._read(row, address, contents, issued)
                if sound:
                    known[said] = provenance
            # Where someone has added a second row for a value, the one that says something new is meant.
            if (earlier := self._found.get(address)) and earlier[0] != issued and provenance != issued:
                self.rows.discard(earlier[1])
            if not earlier or provenance != issued:
                self._found[address] = provenance, row
            self.rows.add(row)

    def _read(
        self, row: int, address: Address, contents: list[Value | Written], issued: Provenance
    ) -> tuple[Provenance, bool]:
        """Also says whether every part could be read. One that cannot stays as issued."""
        page, parts, sound = self._map.pages[PROVENANCE], issued._asdict(), True
        for (key, column), content in zip(self._columns.items(), contents, strict=True):
            stored, field = page.values[column].get(row), PROVENANCE_FIELDS[key]
            value = None if content is None else typed(content, stored, field, self._map.book.epoch)
            if isinstance(value, BadValue) and not value.readable:
                sound, was = False, str(parts[key] or "")
                area, message = Area.cell(page.title, row, column), f"The {key} of {address} {value.why}"
                message += f" ({', '.join(field.choices)})" if field.choices else ""
                finding = Finding("bad-input", area, message, key, address.row, was, spelled(content), of_inputs=True)
                finding.mended_as = f"it is {was or 'blank'}"
                self.findings.append(finding)
                continue
            meant = value.meant if isinstance(value, BadValue) else value
            parts[key] = getattr(_NONE, key) if meant is None else as_issued(meant, parts[key])
        return Provenance(**parts), sound

    def _address(self, address: Address, issued_name: str) -> Address | None:
        """As the sheet has it. A renamed row's provenance may still be under its old name."""
        for wanted in (address, address._replace(row=issued_name)) if issued_name != address.row else (address,):
            if wanted in self._found:
                return wanted
            if typed_as := self._respelled.get(_loosely(wanted)):
                return typed_as
        return None

    def of(self, address: Address, issued_name: str) -> Provenance:
        """A value that has no row has no provenance."""
        if (found := self._address(address, issued_name)) is None:
            return _NONE
        self._used.add(found)
        return self._found[found][0]

    def area(self, address: Address, issued_name: str) -> Area | None:
        found, columns = self._address(address, issued_name), self._columns.values()
        if found is None or not columns:
            return None
        row = self._found[found][1]
        return Area(self._map.pages[PROVENANCE].title, row, min(columns), row, max(columns))

    def unused(self) -> Iterator[str]:
        """Rows that were typed for a value which the workbook does not state."""
        for address, (provenance, row) in self._found.items():
            if address not in self._used and provenance != self._issued.get(address):
                title = self._map.pages[PROVENANCE].title
                yield f"Row {row} of {title}: it is the provenance of {address}, for which no value is stated"
