"""Every input and figure under one id, `scope.name`, with its formula's names resolved."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from ..formats.formula import Node, Ref, map_refs, parse, refs
from ..formats.kinds import Kind
from .declare import Check, Constant, Figure, Ledger, rows_of
from .fields import TIERS, Field
from .names import defined_name, input_id


@dataclass(frozen=True)
class Quantity:
    """An input, a figure, a constant or a check's outcome."""

    scope: str
    name: str
    label: str
    kind: Kind
    words: str
    formula: str = ""  # of a figure, or of an input's default
    ledger: str = ""  # the sheet that computes it; inputs have none
    source: Field | Figure | Constant | Check | None = None
    section: str = ""  # of an input

    @cached_property
    def id(self) -> str:
        return f"{self.scope}.{self.name}"

    @cached_property
    def field(self) -> Field | None:
        return self.source if isinstance(self.source, Field) else None

    @cached_property
    def figure(self) -> Figure | None:
        return self.source if isinstance(self.source, Figure) else None

    @cached_property
    def public(self) -> bool:
        """A figure that results list."""
        return self.figure is not None and not self.figure.working


@dataclass(frozen=True, eq=False)
class Model:
    """One version's declarations. Whatever works with a model is handed one, so that two can be used side by side."""

    version: int
    fields: Mapping[str, tuple[Field, ...]]  # by section
    main_ledgers: tuple[Ledger, ...]  # the site's figures, as `show` prints them
    working_ledgers: tuple[Ledger, ...]
    declared_checks: tuple[Check, ...]

    @cached_property
    def ledgers(self) -> dict[str, Ledger]:
        return {ledger.key: ledger for ledger in (*self.main_ledgers, *self.working_ledgers)}

    @cached_property
    def checks(self) -> dict[str, Check]:
        return {check.name: check for check in self.declared_checks}

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        quantities: dict[str, Quantity] = {}
        declared = {quantity.id: quantity for quantity in self._declared()}
        for quantity in (*self._inputs(declared), *self._declared()):
            if quantities.setdefault(quantity.id, quantity) is not quantity:
                raise ValueError(f"{quantity.id} is declared twice")
        return quantities

    @cached_property
    def _trees(self) -> dict[str, Node]:
        return {}

    def __getitem__(self, id: str) -> Quantity:
        return self.quantities[id]

    def in_scope(self, scope: str) -> list[Quantity]:
        return [quantity for quantity in self.quantities.values() if quantity.scope == scope]

    def listed(self, scope: str) -> list[Quantity]:
        """The figures of a scope that results list."""
        return [quantity for quantity in self.in_scope(scope) if quantity.public]

    def tree(self, id: str) -> Node:
        """The quantity's formula, each name in it a full id."""
        if id not in self._trees:
            quantity = self[id]
            self._trees[id] = map_refs(parse(quantity.formula), lambda name: self._resolve(name, quantity))
        return self._trees[id]

    def operands(self, id: str) -> list[str]:
        return refs(self.tree(id)) if self[id].formula else []

    @cached_property
    def operands_of_any(self) -> frozenset[str]:
        """Every quantity that a formula reads."""
        return frozenset(operand for id in self.quantities for operand in self.operands(id))

    def _resolve(self, name: str, within: Quantity) -> Ref:
        for id in (name, f"{within.scope}.{name}", f"{rows_of(within.scope)}.{name}"):
            if id in self.quantities:
                return Ref(id)
        raise ValueError(f"the formula of {within.id} names {name}, which is not declared")

    def _declared(self) -> Iterator[Quantity]:
        for scope in sorted({ledger.scope for ledger in self.ledgers.values()} - {"site"}):
            yield Quantity(scope, "index", "No.", Kind.COUNT, "")
        for key, ledger in self.ledgers.items():
            for entry in ledger.entries:
                if isinstance(entry, Constant):
                    yield Quantity("site", entry.name, entry.label, entry.kind, entry.words, "", key, entry)
                elif isinstance(entry, Figure):
                    scope = entry.pair or ledger.scope
                    yield Quantity(scope, entry.name, entry.label, entry.kind, entry.words, entry.formula, key, entry)
                    if entry.driver:
                        label, words = f"What drives {entry.label.lower()}", f"The {entry.driver_is} that sets it"
                        yield Quantity(scope, f"{entry.name}_driver", label, Kind.TEXT, words, entry.driver, key)
        for name, check in self.checks.items():
            if check.formula:
                yield Quantity(
                    "site", f"check_{name}", check.label, Kind.TEXT, check.words, check.formula, "checks", check
                )

    def _inputs(self, declared: Container[str]) -> Iterator[Quantity]:
        for section, fields in self.fields.items():
            for field in fields:
                scope, name = input_id(section, field.name).split(".")
                default, constant = field.derived, f"site.default_{defined_name(section, field.name)}"
                if constant in declared:
                    default = constant
                elif field.default is not None:
                    default = f'"{field.default}"' if isinstance(field.default, str) else str(field.default)
                label = f"{section.title()} {field.label.lower()}" if section in TIERS else field.label
                yield Quantity(scope, name, label, field.kind, field.about, default, source=field, section=section)
