"""A draft as YAML with comments: a new file, or the text of the inventory that it started from."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...formats.numbers import counted, number
from ...formats.yaml_nodes import scalar
from ...inventory.limits import VERSION
from ...inventory.records import Address, Stated, marks_in, row_name
from ...inventory.yaml_edit import add_rows, edit_comments, flow_map, replace_overlaps
from ...model.fields import FIELDS, TIERS
from ..propose_demand import saves_checkpoints
from ..update import Update, value_map, with_edits, write_proposal
from .gaps import ENFORCED_BY, MissingInput, gaps_of, waiting_for
from .propose import Draft

_OPENING = """\
# A draft by `workbook draft`. Each value says where it came from: its method, window, file and digest.
# What no source shows is marked GAP, and adds nothing to any figure until you fill it in and remove its #.
# A value that you type is assumed. Give each size, rate and time its unit, as 2 TB, 5 GB/s or 60 s."""
_WAITING = "These count once"
_EMPTY_SECTIONS = {
    "data": "[{name: NAME, size: SIZE}]",
    "recovery": "[{name: NAME, rto: TIME, restore_rate: RATE}]",
}


def write_draft(draft: Draft, output: Path, *, force: bool) -> Update:
    def edit(text: str, decimal_mark: str) -> str:
        writer = _DraftText(draft, decimal_mark)
        return writer.into(text) if draft.original.file else "\n".join(writer.afresh()) + "\n"

    inputs = [source.file for source in draft.sources]
    update = write_proposal(draft.proposal, draft.original, output, edit, inputs, force=force)
    # That a job has no traffic yet is told among the gaps.
    return replace(update, warnings=[each for each in update.warnings if not each.field.endswith(".name")])


def _comment(text: str) -> list[str]:
    return [f"# {line}" for line in textwrap.wrap(text, 112)]


def _indented(lines: list[str], depth: int = 1) -> list[str]:
    return ["  " * depth + line for line in lines]


class _DraftText:
    def __init__(self, draft: Draft, decimal_mark: str) -> None:
        self.draft, self.mark, self.inventory, self.gaps = draft, decimal_mark, draft.inventory, gaps_of(draft)
        self.jobs = {row_name(row): row for row in self.inventory.tables["jobs"]}
        self.classes = {each.name: each for each in draft.cluster.classes} if draft.cluster else {}

    def afresh(self) -> Iterator[str]:
        yield from (
            _OPENING,
            f"version: {VERSION}",
            *self._single("plan"),
            "",
            "# Values are for one instance.",
            "jobs:",
        )
        for name in self.jobs:
            yield from (f"  - name: {scalar(name)}", *_indented(self._job(name), 2), "")
        schedule = self._single("schedule")
        if self.draft.overlaps:
            if "enforced_by" not in self.inventory.singles["schedule"]:
                yield from _comment(f"{ENFORCED_BY}.")
                schedule.append("# enforced_by:")
            schedule += ["overlaps:", *_indented(self._overlaps())]
        tiers = [line for tier in TIERS if (own := self._single(tier)) for line in (f"{tier}:", *_indented(own))]
        sections = {"schedule": schedule, "boundaries": self._single("boundaries"), "site": self._single("site")}
        for section, lines in (sections | {"tiers": tiers}).items():
            if lines:
                yield from (f"{section}:", *_indented(lines), "")
        for gap in self.gaps:
            if not gap.field:
                yield from (*_comment(f"GAP: {gap.what}."), f"# {gap.section}: {_EMPTY_SECTIONS[gap.section]}")

    def into(self, text: str) -> str:
        old = set(self.draft.original.names("jobs"))
        edits = {
            address: value
            for address, value in self.draft.proposal.values.items()
            if not (address.section == "jobs" and address.row not in old)
            and not (address.section == "overlaps" and self.draft.overlaps)
        }
        newline = "\r\n" if "\r\n" in text else "\n"
        text = with_edits(edits, text.replace("\r\n", "\n"), self.mark)
        touched = {address.row for address in edits if address.section == "jobs"} | self.draft.waiting.keys()
        text = edit_comments(text, "jobs", {job: (self._outdated(job), self._waiting(job)) for job in touched & old})
        for name in (address.name for address in edits if address.section == "site"):
            text = re.sub(rf"\n *# {name}: +# GAP: .*", "", text)
        if added := {name: self._job(name) for name in self.jobs if name not in old}:
            text = add_rows(text, "jobs", added)
        if self.draft.overlaps:
            text = replace_overlaps(text, self._overlaps())
        return text.replace("\n", newline)

    def _line(self, address: Address, stated: Stated) -> str:
        parts = value_map(address, stated, self.mark)
        return f"{address.name}: {flow_map(parts) if len(parts) > 1 else scalar(parts['value'])}"

    def _single(self, section: str) -> list[str]:
        row = self.inventory.singles[section]
        lines = [self._line(Address(section, "", name), stated) for name, stated in row.items()]
        return lines + [_gap_line(gap) for gap in self.gaps if gap.section == section]

    def _job(self, job: str) -> list[str]:
        row, lines = self.jobs[job], []
        if own := self.classes.get(job):
            lines.append(f"# {counted(own.runs, 'run')}, {number(own.hours)} {'GPU' if own.gpus else 'node'}-hours")
        stated = [name for name in FIELDS["jobs"] if name in row and name != "name"]
        lines += [self._line(Address("jobs", job, name), row[name]) for name in stated]
        needs = self.draft.waiting[job].needs if job in self.draft.waiting else []
        lines += [_gap_line(gap) for gap in self.gaps if job in gap.jobs and gap.field not in needs]
        return lines + self._waiting(job)

    def _outdated(self, job: str) -> str:
        """A pattern for the comments of an earlier draft that this one replaces."""
        values, needs = self.draft.waiting.get(job, ({}, []))
        names = "|".join([*self.jobs[job], *(address.name for address in values), *needs])
        heading = f"|{_WAITING}" if needs or saves_checkpoints(self.jobs[job]) else ""
        return rf"({names}): +(# GAP: |\{{value: .*sha256:){heading}"

    def _waiting(self, job: str) -> list[str]:
        if job not in self.draft.waiting:
            return []
        values, needs = self.draft.waiting[job]
        return [
            f"# {_WAITING} {waiting_for(needs)}. Fill that in, and remove the # before each:",
            *(_gap_line(gap) for gap in self.gaps if job in gap.jobs and gap.field in needs),
            *(f"# {self._line(address, stated)}" for address, stated in values.items()),
        ]

    def _overlaps(self) -> list[str]:
        lines = []
        for row in self.inventory.tables["overlaps"]:
            address = Address("overlaps", row_name(row), "jobs")
            parts = dict(value_map(address, row["jobs"], self.mark))
            del parts["value"]
            marks = ", ".join(f"{scalar(job)}: {mark:.0f}" for job, mark in marks_in(row["jobs"].value).items())
            lines += [f"- name: {scalar(address.row)}", f"  jobs: {{value: {{{marks}}}, {flow_map(parts)[1:]}"]
        return lines


def _gap_line(gap: MissingInput) -> str:
    return f"# {gap.field + ':':<22}# GAP: {gap.what}"
