"""The Provenance sheet, read back."""

from collections.abc import Iterator, Mapping

from ...excel.placement import Area
from ...excel.sheets.inputs import PROVENANCE, PROVENANCE_KEYS
from ...inventory.cells import key_of
from ...inventory.records import STATUSES, Address, Inventory, Provenance, Scalar
from ...model.fields import Field, Kind
from ..alignment import folded
from ..findings import Finding, spelled
from ..survey import Survey
from .typing import Bad, as_issued, typed

_FIELDS = {
    key: Field(
        key, key.title(), {"status": Kind.CHOICE, "collected": Kind.DATE}.get(key, Kind.TEXT), "", choices=STATUSES
    )
    for key in Provenance._fields
}
_Key = tuple[str, str, str]


def _key(section: str, row: str, name: str) -> _Key:
    return key_of(section), folded(row).casefold(), key_of(name)


class ProvenanceSheet:
    def __init__(self, survey: Survey, baseline: Inventory) -> None:
        self.findings: list[Finding] = []
        self._survey = survey
        self._issued = {
            _key(*address): stated.provenance for address, stated in baseline.values() if address.field.traced
        }
        self._found: dict[_Key, tuple[Provenance, int]] = {}
        self._used: set[_Key] = set()
        place = survey.places.get(PROVENANCE)
        if place is None or not all(key in place.columns for key in PROVENANCE_KEYS):  # reported as deleted
            self._found = {key: (provenance, 0) for key, provenance in self._issued.items()}
            return
        page = survey.pages[PROVENANCE]
        columns = {key: place.columns[key] for key in _FIELDS if key in place.columns}
        keys = ([spelled(page.values[place.columns[key]].get(row)) for row in place.body] for key in PROVENANCE_KEYS)
        contents = ([page.content(row, column) for row in place.body] for column in columns.values())
        known: dict[object, Provenance] = {}
        for row, address, content in zip(
            place.body, zip(*keys, strict=True), zip(*contents, strict=True), strict=False
        ):
            if not (address[0] and address[2]):
                continue
            key = _key(*address)
            issued = self._issued.get(key)
            if (content, issued) not in known:
                problems = len(self.findings)
                provenance = self._read(row, Address(*address), columns, issued or Provenance())
                if problems == len(self.findings):
                    known[content, issued] = provenance
            else:
                provenance = known[content, issued]
            # Where someone has added a second row for a value, the one that says something new is meant.
            if key not in self._found or provenance != issued:
                self._found[key] = provenance, row

    def _read(self, row: int, address: Address, columns: Mapping[str, int], issued: Provenance) -> Provenance:
        page, parts = self._survey.pages[PROVENANCE], issued._asdict()
        for key, column in columns.items():
            content, value = page.content(row, column), None
            if content is not None:
                value = typed(content, page.values[column].get(row), _FIELDS[key], self._survey.book.epoch)
            if isinstance(value, Bad) and not value.readable:
                message = f"The {key} of {address.name} {value.why}"
                area, expected = Area.cell(page.title, row, column), str(parts[key] or "")
                self.findings.append(
                    Finding("bad-input", area, message, key, address.row, expected, spelled(content), of_inputs=True)
                )
                continue
            meant: Scalar | None = value.meant if isinstance(value, Bad) else value
            parts[key] = Provenance._field_defaults[key] if meant is None else as_issued(meant, parts[key])
        return Provenance(**parts)

    def of(self, address: Address, issued_name: str) -> Provenance:
        """A value that has no row has no provenance. A renamed row's is still under its old name."""
        for name in (address.row, issued_name):
            if (key := _key(address.section, name, address.name)) in self._found:
                self._used.add(key)
                return self._found[key][0]
        return Provenance()

    def area(self, address: Address, issued_name: str) -> Area | None:
        keys = (_key(address.section, name, address.name) for name in (address.row, issued_name))
        row = next((self._found[key][1] for key in keys if key in self._found), 0)
        if not row:
            return None
        place = self._survey.places[PROVENANCE]
        columns = [place.columns[key] for key in _FIELDS if key in place.columns]
        return Area(place.title, row, min(columns, default=1), row, max(columns, default=1))

    def unused(self) -> Iterator[str]:
        """Rows that were typed for a value which the workbook does not state."""
        for key, (provenance, row) in self._found.items():
            if key not in self._used and provenance != self._issued.get(key):
                path = ".".join(filter(None, key))
                yield f"Row {row} of {self._survey.pages[PROVENANCE].title}: no value is stated for {path}"
