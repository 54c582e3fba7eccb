"""Values and their provenance as a person would write them, such that reading them gives exactly the same."""

import json
import re
from collections import Counter
from collections.abc import Iterable

from ..formats.cells import is_blank
from ..formats.kinds import Kind
from ..formats.numbers import natural
from ..model.fields import FIELDS, Field
from .records import Provenance, Row, Scalar
from .values import PROVENANCE_FIELDS, kept_as_text

NO_PROVENANCE = Provenance()


def spell(value: Scalar, field: Field, *, in_table: bool = False) -> str:
    """`in_table` writes 1.125 as 1.1250, which cannot be taken for 1125 where decimal commas are usual."""
    if isinstance(value, float | int):
        number, unit = natural(float(value), field.kind)
        if in_table and re.fullmatch(r"[1-9][0-9]{0,2}\.[0-9]{3}", number):
            number += "0"
        return f"{number}{unit}" if field.kind in (Kind.FRACTION, Kind.PARAMETERS) else f"{number} {unit}".strip()
    if isinstance(value, tuple):
        return _names(value)
    return str(value) if field.name == "name" else kept_as_text(str(value))


def _names(names: tuple[str, ...]) -> str:
    plain = ", ".join(names)
    if is_blank(plain) or plain.casefold() in ("all", "none") or re.search(r"[,;\r\n\[\]]", "".join(names)):
        return json.dumps(names, ensure_ascii=False)
    return plain


def provenances(section: str, row: Row) -> list[Provenance]:
    return [stated.provenance for name, stated in row.items() if FIELDS[section][name].traced]


def shared_provenance(below: Iterable[Provenance], above: Provenance = NO_PROVENANCE) -> Provenance:
    """The provenance to write once for all these values: the most usual of each part.

    A part that some value lacks is not shared, since a blank could not override it.
    """
    columns = list(zip(*below, strict=True))
    if not columns:
        return above
    return Provenance._make(
        Counter(column).most_common(1)[0][0] if all(column) else inherited
        for column, inherited in zip(columns, above, strict=True)
    )


def differences(provenance: Provenance, above: Provenance = NO_PROVENANCE) -> dict[str, str]:
    """The text of each part that differs from the shared provenance."""
    return {
        name: spell(part, PROVENANCE_FIELDS[name])
        for name, part, inherited in zip(Provenance._fields, provenance, above, strict=True)
        if part and part != inherited
    }
