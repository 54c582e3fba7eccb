"""Merges audited copies of a workbook: what was taken from whom, and which conflicts are left."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ...calculation.evaluation import Evaluation
from ...errors import Problem, WorkbookError
from ...formats.numbers import amount, counted
from ...formats.report import JSON_VERSION
from ...formats.report.blocks import Block, Bullets, Heading, Paragraph, Table
from ...inventory.merge import Merge
from ...inventory.options import apply_what_ifs
from ...inventory.records import WHAT_IF, Address, Inventory, Provenance, Round, Stated, plain_value, with_counts
from ...inventory.rules import check_inventory
from ...inventory.settings import setting_addresses, with_values
from ...inventory.typed_over import with_typed_values_assumed
from ...model.ledgers import HEADLINES
from ..compare.values import same
from ..result import Audit
from ..sizing.examine import TOTALS
from .carry import Reviewed
from .history import signed_rounds, with_sign_offs_voided

_SET = "--set"


class Taken(NamedTuple):
    address: Address
    before: Stated | None
    after: Stated | None
    by: tuple[str, ...]


class MergedCopies:
    """`audits` are by each copy's name, as the user gave it. Their inputs are sound.

    `as_built` differs from the base if that is a workbook whose inputs were edited before it was sent.
    """

    def __init__(
        self,
        base: Inventory,
        as_built: Inventory,
        audits: Mapping[str, Audit],
        takes: Sequence[str],
        settings: Sequence[str],
    ):
        self._audits, self.base_file = audits, Path(base.file)
        self._merge = merge = Merge(base, {name: audit.as_typed for name, audit in audits.items() if audit.as_typed})
        chosen = dict(map(self._take, takes))
        self._settled = {address: stated for address, (stated, _) in chosen.items()}
        merged = merge.inventory(self._settled)
        self._names = {(key.section, key.row): self._name_in(merged, key) for key in (*merge.before, *merge.proposals)}
        if settings:
            merged = self._set(merged, settings, chosen)
        self.conflicts = [address for address in merge.conflicts if address not in chosen and self._names[address[:2]]]
        agreed = {address: only[0] for address, only in merge.proposals.items() if not only[1:]}
        self.taken = list(self._taken({**agreed, **chosen}))
        sources = (*base.sources, *(audit.file for audit in audits.values()))
        merged = with_typed_values_assumed(as_built, merged, self._typed_in)
        self.inventory = replace(merged, history=self._history(merged.fingerprint), sources=sources)
        known = (*base.notes, *base.warnings)
        self.warnings = [each for each in (*merged.notes, *merged.warnings) if each not in known]  # a lost range, say
        errors = [each for each in check_inventory(merged) if each.severity == "error"]
        if errors and not self.conflicts:
            mend = "Each copy is sound alone, so settle it with --take or --set"
            raise WorkbookError(
                Problem("the merged inputs", each.message, mend, field=str(each.address)) for each in errors
            )

    def _history(self, fingerprint: str) -> tuple[Round, ...]:
        """An inventory has none of its own, and a repaired copy has more than the base."""
        base, audits = self._merge.base, self._audits
        signed_for = "" if any(audit.moved for audit in audits.values()) else fingerprint
        history = list(with_sign_offs_voided(base.history, signed_for))
        for audit in audits.values():
            own = with_sign_offs_voided((audit.baseline or base).history, signed_for)
            history += [each for each in own if each not in history]
        signed = (each for name, audit in audits.items() for each in signed_rounds(audit, Path(name).name))
        changes = (Round(base.fingerprint, self._who(each.by), ": ".join(self._words(each))) for each in self.taken)
        return (*history, *with_sign_offs_voided(signed, signed_for), *changes)

    def _typed_in(self, address: Address) -> str:
        """The copies from which a merged value was taken, or else the base."""
        for each in self.taken:
            row = self._names.get(each.address[:2]) if each.address.row else ""
            if (each.address.section, row, each.address.name) == address:
                return self._who(each.by)
        return self.base_file.name

    def _name_in(self, merged: Inventory, address: Address) -> str:
        """What the row is called now; empty if it is removed. A section without rows goes by its own name."""
        key = address._replace(name="name")
        proposals = self._merge.proposals.get(key, [])
        agreed = proposals[0].stated if len(proposals) == 1 else self._merge.before.get(key)
        name = self._settled.get(key, agreed)
        if name:
            return str(name.value)
        return "" if address.row else address.section

    def _take(self, take: str) -> tuple[Address, tuple[Stated | None, tuple[str, ...]]]:
        path, _, copy = take.rpartition("=")
        merge, files = self._merge, [*self._audits, self._merge.base.file]
        paths = {spelled.casefold(): each for each in merge.proposals for spelled in (str(each), _path(each))}
        if (address := paths.get(path.strip().casefold())) is None:
            listed = ", ".join(map(_path, merge.conflicts)) or "none"
            message = f"no copy changed {path or take}"
            raise WorkbookError(Problem("--take", message, f"Write PATH=COPY. The conflicts are: {listed}"))
        named = [file for file in files if Path(copy) == Path(file)]
        named = named or [file for file in files if copy in (Path(file).name, Path(file).stem)]
        if len(named) != 1:
            raise WorkbookError(Problem("--take", f"{copy} does not name one copy", f"Name one of {', '.join(files)}"))
        stated = merge.said_by(named[0], address) if named[0] in self._audits else merge.before.get(address)
        return address, (stated, (named[0],))

    def _set(self, merged: Inventory, settings: Sequence[str], chosen: dict[Address, Any]) -> Inventory:
        """A value that is set here is a decision, and no what-if."""
        changed = apply_what_ifs(merged, settings)
        base_names = {(section, new): old for (section, old), new in self._names.items()}
        values: dict[Address, Stated | None] = {}
        for address in (each for setting in settings for each in setting_addresses(changed, setting)):
            stated = dict(changed.values()).get(address)
            if stated and stated.provenance.source == WHAT_IF:
                stated = stated._replace(provenance=stated.provenance._replace(source="set when copies were merged"))
            key = address._replace(row=base_names.get(address[:2], address.row))
            values[address], self._settled[key], chosen[key] = stated, stated, (stated, (_SET,))
        return with_values(changed, values)

    def _taken(self, chosen: Mapping[Address, tuple[Stated | None, tuple[str, ...]]]) -> Iterator[Taken]:
        for address, (after, by) in chosen.items():
            before = self._merge.before.get(address)
            if after != before and (address.name == "name" or self._names.get(address[:2], address.section)):
                yield Taken(address, before, after, by)

    @property
    def reviewed(self) -> list[Reviewed]:
        def renamed(name: str, inventory: Inventory) -> dict[tuple[str, str], str]:
            rows = ((section, row) for section, row, _ in inventory.rows() if row)
            return {key: self._names.get((key[0], self._merge.base_names[name].get(key, key[1])), "") for key in rows}

        return [
            Reviewed(audit, renamed(name, audit.inventory)) for name, audit in self._audits.items() if audit.inventory
        ]

    def _who(self, copies: Sequence[str]) -> str:
        """By file name, unless two copies share one."""
        distinct = len({Path(name).name for name in self._audits}) == len(self._audits)
        return ", ".join(Path(name).name if distinct else name for name in copies)

    def _shown(self, address: Address, stated: Stated | None, *, with_provenance: bool = False) -> str:
        if stated is None:
            return "no such row" if address.name == "name" else "blank"
        value = with_counts(stated.value) if isinstance(stated.value, tuple) else stated.value
        text = amount(value, address.field.kind, self._merge.base.currency, 12)
        return f"{text} ({', '.join(map(str, filter(None, stated.provenance)))})" if with_provenance else text

    def _words(self, taken: Taken) -> tuple[str, str]:
        address, before, after, _ = taken
        vouched = bool(after and after.provenance != (before.provenance if before else Provenance()))
        change = f"{self._shown(address, before)} → {self._shown(address, after, with_provenance=vouched)}"
        return _path(address), change

    def _options(self, address: Address) -> Iterator[tuple[tuple[str, ...], Stated | None, dict[str, Any]]]:
        """Each side of a conflict, with what it does to the figures that the other changes give."""
        before = Evaluation(self._merge.inventory(self._settled))
        for stated, copies in self._merge.proposals[address]:
            yield copies, stated, _moved(before, Evaluation(self._merge.inventory({**self._settled, address: stated})))

    def _effect(self, moved: Mapping[str, Any], evaluation: Evaluation) -> str:
        """The headlines and checks that move, and the total cost whether it moves or not."""

        def shown(name: str, value: float | None) -> str:
            kind = evaluation.model[f"site.{name}"].kind
            return "not computed" if value is None else amount(value, kind, evaluation.inventory.currency)

        parts = [
            f"{label} {shown(name, each['from'])} → {shown(name, each['to'])}"
            for name, label in (HEADLINES | TOTALS).items()
            if (each := moved["impact"].get(name))
        ]
        parts += [f"check {name} {each['from']} → {each['to']}" for name, each in moved["checks"].items()]
        steady = [
            f"{label} stays {shown(name, total)}"
            for name, label in TOTALS.items()
            if name not in moved["impact"] and (total := evaluation.site(name).number)
        ]
        return "; ".join([*(parts or ["no headline figure or check moves"]), *steady])

    def blocks(self) -> Iterator[Block]:
        base, merged = Evaluation(self._merge.base), Evaluation(self.inventory)
        changes = counted(len(self.taken), "change")
        if self.conflicts:
            yield Paragraph(
                f"CONFLICT: the copies disagree on {counted(len(self.conflicts), 'input')}. Nothing is written.", "bad"
            )
            rows = []
            for address in self.conflicts:
                options = list(self._options(address))
                alike = len({self._shown(address, stated) for _, stated, _ in options}) < len(options)
                for copies, stated, moved in options:
                    before, after = (
                        self._shown(address, each, with_provenance=alike)
                        for each in (self._merge.before.get(address), stated)
                    )
                    rows.append([_path(address), before, self._who(copies), after, self._effect(moved, merged)])
            yield Table(("Input", "Base", "Copy", "Says", "Effect"), rows)
            yield Paragraph("Settle each with --take PATH=COPY or --set PATH=VALUE.")
        else:
            yield Paragraph(
                f"MERGED: {changes}. Inputs were {base.inventory.fingerprint}; now {self.inventory.fingerprint}.",
                "good",
            )
            yield Paragraph(f"Together: {self._effect(_moved(base, merged), merged)}.")
        if self.taken:
            yield Heading("Changes that nobody disputes" if self.conflicts else "Who changed what")
            yield Table(("Input", "Change", "By"), [[*self._words(each), self._who(each.by)] for each in self.taken])
        if overruled := self._merge.overruled:
            yield Heading("Provenance that is not taken, as another copy changed the value")
            yield Bullets([(0, f"{address}, by {self._who([copy])}") for address, copy in overruled])

    def json(self) -> dict[str, Any]:
        def plain(stated: Stated | None) -> Any:
            return stated and plain_value(stated.value)

        return {
            "version": JSON_VERSION,
            "fingerprint": self._merge.base.fingerprint,
            "fingerprint_now": None if self.conflicts else self.inventory.fingerprint,
            "changes": [
                {"path": _path(address), "from": plain(before), "to": plain(after), "by": list(by)}
                for address, before, after, by in self.taken
            ],
            "conflicts": [
                {
                    "path": _path(address),
                    "base": plain(self._merge.before.get(address)),
                    "values": [
                        {"by": list(by), "value": plain(stated), **moved}
                        for by, stated, moved in self._options(address)
                    ],
                }
                for address in self.conflicts
            ],
            "provenance_not_taken": [{"path": str(address), "by": copy} for address, copy in self._merge.overruled],
        }


def _path(address: Address) -> str:
    """A whole row goes by its own path."""
    return str(address._replace(name="") if address.name == "name" else address)


def _moved(before: Evaluation, after: Evaluation) -> dict[str, Any]:
    """An effect, as the audit's JSON gives it."""
    model, sides = after.model, (before, after)
    figures = {each.name: [side.site(each.name).number for side in sides] for each in model.listed("site")}
    checks = {name: [side.check(name).result for side in sides] for name in model.checks}
    return {
        key: {name: {"from": old, "to": new} for name, (old, new) in pairs.items() if not same(old, new)}
        for key, pairs in (("impact", figures), ("checks", checks))
    }
