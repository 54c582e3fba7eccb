"""An inventory to start from: a shipped example, or a small one that lists every field."""

from dataclasses import replace
from pathlib import Path

from ..errors import Problem, WorkbookError
from ..formats.cells import key_of, quoted
from ..formats.kinds import Kind
from ..formats.units import example_of
from ..model.fields import FIELDS, Field
from ..resources import data_folder
from .read import inventory_from_yaml, read_inventory
from .records import Inventory
from .spelling import help_text
from .values import PROVENANCE_FIELDS
from .write import DELIMITERS, YAML_SUFFIXES, inventory_bytes, job_table_bytes

_WITH_UNITS = (Kind.SIZE, Kind.DURATION, Kind.RATE, Kind.LINK, Kind.FRACTION, Kind.OPERATIONS, Kind.PARAMETERS)
_COMMENT_COLUMN = 36


def examples() -> dict[str, Path]:
    paths = sorted(data_folder("inventories").glob("example-*.yaml"))
    return {path.stem.removeprefix("example-"): path for path in paths}


def find_example(name: str) -> Path:
    known = examples()
    typed = key_of(name.removesuffix(".yaml")).replace("_", "-").removeprefix("example-").removesuffix("-example")
    if typed not in known:
        mend = f"Use one of: {', '.join(known)}"
        raise WorkbookError(Problem("--example", f"there is no example {quoted(name)}", mend))
    return known[typed]


def starter_bytes(target: Path, example: Path | None = None) -> bytes:
    """The file's bytes, in the format that its name asks for."""
    suffix = target.suffix.lower()
    if suffix in YAML_SUFFIXES:
        return example.read_bytes() if example else _starter_yaml().encode()
    if example:
        return inventory_bytes(replace(read_inventory(example), file=str(target)), suffix)
    inventory = inventory_from_yaml(_starter_yaml(), str(target))
    if suffix in DELIMITERS:
        jobs_alone = Inventory(tables={**Inventory().tables, "jobs": inventory.tables["jobs"]})
        return job_table_bytes(jobs_alone, DELIMITERS[suffix], every_field=True)
    return inventory_bytes(inventory, suffix)


def _starter_yaml() -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(data_folder("templates") / "inventory"),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
    )
    return environment.get_template("starter.yaml.j2").render(fields=_field_lines)


def _field_lines(section: str, indent: int, **values: str) -> str:
    """A line for each field of a section, but a row's name. Those without a value here are comments."""
    fields = PROVENANCE_FIELDS if section == "provenance" else FIELDS[section]
    lines = []
    for name, field in fields.items():
        if name != "name":
            entry = f"{name}: {values[name]}" if name in values else f"# {name}:"
            lines.append(f"{' ' * indent + entry:<{_COMMENT_COLUMN - 2}}  # {_comment(field)}")
    return "\n".join(lines)


def _comment(field: Field) -> str:
    words = help_text(field, with_choices=not field.name.endswith("_after"))
    if field.kind in _WITH_UNITS or field.kind.money:
        words += f" Written as {example_of(field.kind).split(', ')[0].split(' or ')[0]}."
    return words
