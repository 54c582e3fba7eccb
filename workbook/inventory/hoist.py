"""Provenance stated once for many values, where reading it back gives each value exactly its own."""

from collections import Counter
from collections.abc import Iterable

from ..model.fields import FIELDS
from .records import Provenance, Row
from .spelling import spell
from .values import PROVENANCE_FIELDS

NOTHING = Provenance()


def provenances(section: str, row: Row) -> list[Provenance]:
    return [stated.provenance for name, stated in row.items() if FIELDS[section][name].traced]


def common(below: Iterable[Provenance], above: Provenance = NOTHING) -> Provenance:
    """The most usual of each part. A part that some value lacks stays below, since a blank overrides nothing."""
    columns = list(zip(*below, strict=True))
    if not columns:
        return above
    return Provenance._make(
        Counter(column).most_common(1)[0][0] if all(column) else inherited
        for column, inherited in zip(columns, above, strict=True)
    )


def differences(provenance: Provenance, above: Provenance = NOTHING) -> dict[str, str]:
    """The parts that must be written, spelled."""
    return {
        name: spell(part, PROVENANCE_FIELDS[name])
        for name, part, inherited in zip(Provenance._fields, provenance, above, strict=True)
        if part and part != inherited
    }
