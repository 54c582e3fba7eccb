"""INPUT, as the commands take it: an inventory, or a workbook that this tool built."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .errors import Problem, WorkbookError
from .formats.numbers import counted
from .inventory.records import Inventory
from .sheets.file_format import IDENTIFYING_NAMES, MANIFEST_MARKER

if TYPE_CHECKING:
    from .auditor.result import Audit
    from .auditor.sizing.examine import WantedEffects
    from .formats.xlsx.book import Book
    from .model.model import Model
    from .sheets.manifest import Manifest

# What every built workbook holds and no inventory does. Either will do, as the other may have been deleted.
_DEFINED_NAME = re.compile(rf"""definedName\b[^>]*\bname=["'](?:{"|".join(IDENTIFYING_NAMES)})["']""".encode())
_MARKER = f">{MANIFEST_MARKER}<".encode()
_REMARKS_SHOWN = 20
_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")


class LoadedInput(NamedTuple):
    inventory: Inventory
    model: "Model | None" = None  # the one that built a workbook
    moved: Sequence[Problem] = ()  # those of the inventory's warnings that tell of figures which today's model moves


class _Sent(NamedTuple):
    """What the buyer sent out for review."""

    inventory: Inventory  # with any inputs that they changed in the workbook before they sent it
    manifest: "Manifest | None" = None  # None if they gave the inventory
    rebuilt: Inventory | None = None  # as a rebuild takes those inputs: the changed ones are assumed
    book: "Book | None" = None


def is_built_workbook(path: Path) -> bool:
    try:
        if not zipfile.is_zipfile(path):
            return False
        from .formats.xlsx.book import MAX_BYTES
        from .formats.xlsx.package import open_package

        with open_package(path, MAX_BYTES) as package:
            if _DEFINED_NAME.search(package.read(package.book_part)):
                return True
            strings = package.part_of_kind("sharedStrings")
            return strings is not None and _MARKER in package.read(strings)
    except (WorkbookError, ValueError):  # whatever is wrong with it, the inventory reader says so in plain words
        return False


def audit_file(
    path: Path, against: Path | None = None, effects: "WantedEffects" = "largest", options: Sequence[str] = ()
) -> "Audit":
    """`options` are those of the inventory `against` that the workbook was built with."""
    from .formats.xlsx.book import read_book

    return _audit_book(read_book(path), _read_sent(against, options), effects)


def _audit_book(book: "Book", sent: _Sent | None, effects: "WantedEffects") -> "Audit":
    from .auditor.sizing.baseline import find_baseline
    from .auditor.sizing.examine import examine

    if sent and sent.rebuilt and (own := _intact_manifest(book)) and own.inventory == sent.rebuilt:
        sent = sent._replace(inventory=sent.rebuilt)
    with _engine_failures_told(book.path):
        audit = examine(book, find_baseline(book, *(sent or ())[:2]), effects)
    if audit.inventory:
        audit.inventory = replace(audit.inventory, sources=(str(book.path), *(sent.inventory.sources if sent else ())))
    return audit


@contextmanager
def _engine_failures_told(path: Path) -> Iterator[None]:
    from .formats.xlsx.engine import EngineFailure

    try:
        yield
    except EngineFailure as failure:
        mend = "Audit a copy without its largest formulas, such as those over whole sheets"
        raise WorkbookError(Problem(str(path), f"cannot audit: {failure}", mend)) from None


def audit_copies(
    base: Path, copies: Sequence[Path], options: Sequence[str] = ()
) -> tuple[Inventory, Inventory, dict[str, "Audit"]]:
    """The base's inputs as sent and as built, and each copy's audit against it. A copy that has drifted is refused."""
    from .formats.xlsx.book import read_book

    sent = _read_sent(base, options)
    assert sent
    audits, problems = {}, []
    for copy in copies:
        book = read_book(copy)
        held_to = _rebuilt_from(sent, book) or sent
        audit = audits[str(copy)] = _audit_book(book, held_to, "of drift")
        # An edit in a later round may restore a value of the base, which would then look like no change.
        is_later_round = audit.input_changes and held_to.inventory.fingerprint != sent.inventory.fingerprint
        if is_later_round or any(finding.code == "baseline-changed" for finding in audit.findings):
            message = f"it was not built from the inputs of {base}, and may be from another round"
            mend = "Have its changes typed into a copy of this round's workbook"
            if sent.inventory.options and not options:
                mend += ". If it was built with --option, give that too"
            problems.append(Problem(str(copy), message, mend))
            continue
        try:
            refuse_drift(audit)
        except WorkbookError as error:
            problems += error.problems
    if problems:
        raise WorkbookError(problems)
    if sent.manifest:
        _refuse_sibling(base, sent.manifest.inventory, sent.inventory, audits)
    as_sent = replace(sent.inventory, file=str(base), sources=(str(base), *sent.inventory.sources))
    return as_sent, sent.manifest.inventory if sent.manifest else as_sent, audits


def _rebuilt_from(sent: _Sent, book: "Book") -> _Sent | None:
    """A copy that was repaired or rebuilt is held to its own inputs, if it has or once had those that were sent."""
    own = _intact_manifest(book)
    if own is None or own.inventory.history in ((), sent.manifest and sent.manifest.inventory.history):
        return None
    had = {own.inventory.fingerprint, *(each.fingerprint for each in own.inventory.history)}
    as_built = sent.manifest.inventory if sent.manifest else sent.inventory
    return (
        _Sent(own.inventory)
        if had & {each.fingerprint for each in (sent.inventory, sent.rebuilt, as_built) if each}
        else None
    )


def _refuse_sibling(base: Path, as_built: Inventory, as_sent: Inventory, audits: dict[str, "Audit"]) -> None:
    """A copy that holds none of the edits in the base may not be made from it, and would seem to undo them."""
    built, base_values = dict(as_built.values()), dict(as_sent.values())
    edited = [address for address in built | base_values if built.get(address) != base_values.get(address)]
    for name, audit in audits.items():
        values = dict(audit.as_typed.values()) if audit.as_typed else {}
        if edited and all(values.get(address) != base_values.get(address) for address in edited):
            message = f"its inputs were edited after it was built, and {name} holds none of those edits"
            mend = "Give the inventory or the workbook as built first, and this file as one of the copies"
            raise WorkbookError(Problem(str(base), message, mend))


def audit_any(
    path: Path,
    against: Path | None = None,
    watch: Sequence[str] = (),
    *,
    all_effects: bool = False,
    options: Sequence[str] = (),
) -> "Audit":
    """A sizing workbook is held to its manifest. Any other is held to `against`, or to the copy that it carries."""
    from .auditor.pair.whole_book import macros_digest
    from .formats.xlsx.book import read_book

    book, limited = read_book(path), not all_effects
    if not (options or is_built_workbook(path) or (against and is_built_workbook(against))):
        from .auditor.pair.files import audit_against, audit_by_own_copy

        with _engine_failures_told(path):
            if against and against.suffix.lower() in _SPREADSHEETS:
                return audit_against(book, against, watch, limited=limited)
            if not against and (pair := audit_by_own_copy(book, watch, limited=limited)):
                return pair
    sent = _read_sent(against, options)
    audit = _audit_book(book, sent, "largest" if limited else "all")
    if sent and sent.book:
        from .auditor.pair.files import add_audit_of_added_sheets

        with _engine_failures_told(path):
            add_audit_of_added_sheets(audit, book, sent.book, watch, limited=limited)
    elif watch:
        raise WorkbookError(Problem(str(path), "--watch needs an earlier copy", "Give --against the workbook as sent"))
    elif macros_digest(book):
        audit.notes.append("The workbook holds macros, which it was not built with. They were not run.")
    return audit


def _read_sent(path: Path | None, options: Sequence[str]) -> _Sent | None:
    from .formats.xlsx.book import read_book
    from .formats.xlsx.seal import is_untouched_workbook

    if path and not is_built_workbook(path):
        from .inventory.options import OptionName, apply_what_ifs
        from .inventory.read import read_inventory

        return _Sent(apply_what_ifs(read_inventory(path), list(map(OptionName, options))))
    if options:
        message = "it applies only to the inventory that a workbook was built from"
        raise WorkbookError(Problem("--option", message, "Give that inventory to compare with, or leave --option out"))
    if path is None:
        return None
    book = read_book(path)
    if (manifest := _intact_manifest(book)) is None:
        raise WorkbookError(Problem(str(path), "its manifest is gone or altered", "Give the inventory instead"))
    if is_untouched_workbook(path):
        return _Sent(replace(manifest.inventory, sources=(str(path),)), manifest, book=book)
    audit = _audit_book(book, None, "of drift")
    rebuilt = refuse_drift(audit)
    assert audit.as_typed
    return _Sent(audit.as_typed, manifest, rebuilt, book)


def _intact_manifest(book: "Book") -> "Manifest | None":
    from .auditor.sizing.baseline import manifest_page, read_manifest

    page = manifest_page(book)
    manifest = read_manifest(book, page) if page else None
    return manifest if manifest and manifest.intact else None


def refuse_drift(audit: "Audit", *, only_of_inputs: bool = False) -> Inventory:
    drift = [finding for finding in audit.drift if finding.of_inputs or not only_of_inputs]
    if drift or audit.inventory is None:
        first = (drift or audit.drift)[0]
        more = f", and {len(drift) - 1:,} more" if drift[1:] else ""
        message = f"the workbook has drifted ({first.code}: {first.message}{more})"
        mend = "Run `workbook audit` on it; --repair writes a sound copy"
        raise WorkbookError(Problem(audit.file, message, mend, first.area.address() if first.area else ""))
    return audit.inventory


def moved_warnings(audit: "Audit") -> list[Problem]:
    """A warning for the figures that today's model gives otherwise than the one that built the workbook."""
    built = f"model {audit.model.version} built this workbook"
    return [Problem(audit.file, f"{built}, and today's {sentence}") for sentence in audit.moved_sentences]


def review_warnings(audit: "Audit") -> list[Problem]:
    """The audit's warnings, and any open comment or note. It may be an objection, which must not pass in silence."""
    warnings = [
        Problem(audit.file, each.message, place=each.area.address() if each.area else "") for each in audit.findings
    ]
    said = [
        (cell, f'{author or "someone"} comments: "{text}"')
        for cell, author, text, resolved in audit.remarks.comments
        if not resolved
    ]
    said += [(cell, f'a note says "{text}"') for cell, text in audit.remarks.notes]
    warnings += [Problem(audit.file, words, place=cell.address()) for cell, words in said[:_REMARKS_SHOWN]]
    if more := len(said[_REMARKS_SHOWN:]):
        warnings.append(
            Problem(audit.file, f"it has {more:,} more comments and notes", "`workbook audit` has the list")
        )
    return warnings


def load_input(path: Path, settings: Sequence[str] = ()) -> LoadedInput:
    from .inventory.options import apply_what_ifs
    from .inventory.read import read_inventory

    if not is_built_workbook(path):
        return LoadedInput(apply_what_ifs(read_inventory(path), settings))
    from .auditor.copies.history import with_sign_offs_voided

    audit = audit_file(path, effects="of drift")
    inventory, moved = refuse_drift(audit), moved_warnings(audit)
    warnings = review_warnings(audit)
    if count := len(audit.input_changes):
        message = f"it has {counted(count, 'input change')} since it was built"
        warnings.append(Problem(audit.file, message, "`workbook audit` has the list"))
    inventory = replace(inventory, warnings=(*inventory.warnings, *warnings, *moved))
    inventory = apply_what_ifs(inventory, settings)
    history = with_sign_offs_voided(inventory.history, inventory.fingerprint)
    return LoadedInput(replace(inventory, history=history), audit.model, moved)
