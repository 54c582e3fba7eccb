"""Finds the blueprint's sheets, lines and columns in a workbook that people have rearranged."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import TypeVar

from ....formats.xlsx.addresses import LAST_ROW, Area, parse_area
from ....formats.xlsx.book import Book, Page
from ....sheets.blueprint import Blueprint, Sheet, Target
from ....sheets.file_format import BODY, END, HEADING, INDEX, MARKER, SPAN
from ....sheets.placement import Place, as_built
from ...compare.values import folded
from ...compare.words import words_of

Key = TypeVar("Key", bound=Hashable)
_ENOUGH = 0.5  # votes that a position needs; a text that stands in n positions gives each of them 1/n
_TOO_COMMON = 50  # positions; a text that stands in more, such as a unit, tells nothing
_MARKER_ROWS = set(range(1, 200))


def find_pages(book: Book, blueprint: Blueprint) -> dict[str, Page]:
    """Each of our sheets, by key. A sheet is known by its marker; its title matters only if that is gone or doubled."""
    marked: dict[str, list[Page]] = defaultdict(list)
    for page in book.pages:
        for _, key in _markers(page):
            marked[key].append(page)
    ours = [page for copies in marked.values() for page in copies]
    pages = {key: _original(marked[key], sheet, ours, book) for key, sheet in blueprint.sheets.items() if marked[key]}
    unmarked = [page for page in book.pages if not any(page is other for other in ours)]
    for key, sheet in blueprint.sheets.items():
        if key not in pages and unmarked:
            wanted = set().union(*_texts_by(sheet, lines=True).values())
            shares = [len(wanted & {folded(text) for *_, text in page.texts()}) / len(wanted) for page in unmarked]
            shares = [share + (page.title == sheet.title) for page, share in zip(unmarked, shares, strict=True)]
            if max(shares) > 0.7:
                pages[key] = unmarked.pop(shares.index(max(shares)))
    return pages


def _markers(page: Page) -> list[tuple[int, str]]:
    """The row and key of the topmost marker. Any lower one is a reviewer's text."""
    found = [
        (row, value.removeprefix(MARKER).strip())
        for values in page.values.values()
        for row in values.keys() & _MARKER_ROWS
        if type(value := values[row]) is str and value.startswith(MARKER)
    ]
    return sorted(found)[:1]


def _original(copies: list[Page], sheet: Sheet, ours: list[Page], book: Book) -> Page:
    """Among copies of a sheet, the one that our sheets and names read, or else that has lost fewest formulas."""
    if len(copies) == 1:
        return copies[0]
    texts = [definition for (scope, _), definition in book.names.items() if not scope]
    texts += [" ".join(column.values()) for page in ours for column in page.formulas.values()]

    def uses(page: Page) -> tuple[int, int, bool]:
        # Programs differ on which names need quotes.
        doubled = re.escape(page.title.replace("'", "''"))
        prefix = re.compile(rf"(?:(?<![\w.]){re.escape(page.title)}|'{doubled}')!")
        readers = sum(bool(prefix.search(text)) for text in texts)
        return readers, sum(map(len, page.formulas.values())), page.title == sheet.title

    return max(copies, key=uses)


def _texts_by(sheet: Sheet, *, lines: bool) -> dict[str, set[str]]:
    texts: dict[str, set[str]] = {key: set() for key in (sheet.lines if lines else sheet.columns) if key != BODY}
    for line in sheet.lines:
        for column, cell in sheet.cells[line].items():
            if cell.role == "text" and cell.content:
                texts[line if lines else column].add(folded(str(cell.content)))
    return texts


def find_place(sheet: Sheet, page: Page, book: Book, names: Mapping[str, Target]) -> Place:
    """Recognises lines and columns by their fixed texts. `names` are the defined names of the sheet's cells."""
    place = Place(page.title, sheet.across, {}, {}, [])
    line_texts, column_texts = _texts_by(sheet, lines=True), _texts_by(sheet, lines=False)
    seen = [(*place.at(row, column), text) for row, column, text in _fixed_texts(sheet, page, line_texts)]
    areas = ((target, parse_area(book.names.get(("", name), ""), "")) for name, target in names.items())
    named = [(target, area) for target, area in areas if area and area.sheet == page.title]
    starts = [(target, *place.at(area.top, area.left)) for target, area in named]
    named_lines = {(target.line.partition("..")[0], line) for target, line, _ in starts}
    named_columns = {(target.column, column) for target, _, column in starts}
    place.lines = _vote(line_texts, ((text, line) for line, _, text in seen), named_lines)
    # What reviewers type below the headings may well repeat a heading's text.
    headings = set(place.lines.values())
    place.columns = _vote(column_texts, ((text, at) for line, at, text in seen if line in headings), named_columns)
    lines = [key for key in sheet.lines if key != BODY]
    if len(place.columns) < len(column_texts) or any(sheet.cells[key] and key not in place.lines for key in lines):
        filled = [place.at(row, column) for row, column in page.filled()]
        _fill_gaps(list(column_texts), place.columns, {column for _, column in filled})
        _fill_gaps(lines, place.lines, {line for line, _ in filled})
        # Some lines hold only formulas, and a reviewer may have inserted a note between them.
        calculating = {place.at(row, column)[0] for column, rows in page.formulas.items() for row in rows}
        _fill_gaps(lines, place.lines, calculating)
        # Or a block of texts beside them may have been deleted.
        _fill_gaps([key for key in lines if key in place.lines or not line_texts[key]], place.lines, calculating)
    if sheet.table and sheet.part == "input":
        _find_input_body(sheet, page, place, [area for target, area in named if target.line == SPAN])
    elif sheet.table:
        _find_ledger_body(sheet, page, place)
    return place


def _fixed_texts(sheet: Sheet, page: Page, by_line: Mapping[str, set[str]]) -> Iterator[tuple[int, int, str]]:
    """Row, column and text, wherever one of the sheet's fixed texts is typed."""
    wanted = set().union(*by_line.values())
    banner = next((row for row, _ in _markers(page)), 0)  # the title there may repeat a heading
    folds = cache(folded)
    texts = [(row, column, folds(text)) for row, column, text in page.texts() if row > banner or text != sheet.title]
    # A text that is not there as built may be there in another case, or with other punctuation.
    lost = {words_of(text): text for text in sorted(wanted - {text for *_, text in texts})}
    for row, column, text in texts:
        if known := text if text in wanted else lost and lost.get(words_of(text)):
            yield row, column, known


def _vote(
    texts: Mapping[str, set[str]], seen: Iterable[tuple[str, int]], named: set[tuple[str, int]]
) -> dict[str, int]:
    """The position of each key. Between a line and a copy of it, the one that a defined name points at wins."""
    where: dict[str, set[int]] = defaultdict(set)
    for text, position in seen:
        where[text].add(position)
    votes: dict[tuple[str, int], float] = defaultdict(float)
    for key, wanted in texts.items():
        for text in (text for text in wanted if len(where[text]) <= _TOO_COMMON):
            vote = 1 / (len(where[text]) or 1)
            for position in where[text]:
                votes[key, position] += vote
    found: dict[str, int] = {}
    taken = set()
    enough = [pair for pair, count in votes.items() if count >= _ENOUGH]
    for key, position in sorted(enough, key=lambda pair: (-round(votes[pair], 6), pair not in named, pair[1])):
        if key not in found and position not in taken:
            found[key] = position
            taken.add(position)
    return found


def _fill_gaps(keys: Sequence[Key], found: dict[Key, int], filled: set[int]) -> None:
    """Places the keys whose texts were overwritten, if the right number of lines stands between their neighbours."""
    free = sorted(filled - set(found.values()))
    gap: list[Key] = []
    before = 0
    for key in (*keys, None):
        if key is not None and key not in found:
            gap.append(key)
            continue
        after = before + len(gap) + 1 if key is None else found[key]
        if gap and (before or key is not None):
            start = before or after - len(gap) - 1
            between = [position for position in free if start < position < after]
            if before and key is not None and after - before - 1 == len(gap):
                between = list(range(before + 1, after))  # cleared, but not deleted
            if len(between) == len(gap):
                found.update(zip(gap, between, strict=True))
        gap, before = [], after


def _last_heading(sheet: Sheet, place: Place) -> int:
    above = [place.lines[line] for line in sheet.lines[: sheet.lines.index(BODY)] if line in place.lines]
    return max(above, default=as_built(sheet).lines[HEADING])


def _find_input_body(sheet: Sheet, page: Page, place: Place, spans: list[Area]) -> None:
    start = place.lines.get(HEADING) or _last_heading(sheet, place)
    ends = Counter(place.at(area.bottom, area.right)[0] for area in spans)
    # Where the marker has been overwritten or sorted in, the table ends where its defined names do.
    named_end, agreeing = next(iter(ends.most_common(1)), (0, 0))
    if 2 * agreeing > ends.total() and place.lines.get(END, 0) < named_end < LAST_ROW:
        place.lines[END] = named_end
    if not sheet.cells[END]:
        place.lines.pop(END, None)
    end = place.lines.get(END) or 1 + place.at(*page.extent())[0]
    place.body = list(range(start + 1, end))


def _find_ledger_body(sheet: Sheet, page: Page, place: Place) -> None:
    start, index = _last_heading(sheet, place), place.columns.get(INDEX, 0)
    place.lines.pop(END, None)
    if sheet.across:
        numbers = {column: values.get(index) for column, values in page.values.items()}
        calculating = {column for column, formulas in page.formulas.items() if formulas}
    else:
        numbers = dict(page.values[index])
        calculating = set().union(*page.formulas.values())
    lines = sorted(line for line in calculating if line > start)
    wanted = range(1, sheet.size + 1)
    found: dict[int, int] = {}
    for line, number in sorted(numbers.items()):
        if line > start and type(number) is float and number.is_integer() and int(number) in wanted:
            found.setdefault(int(number), line)
    if len(found) < sheet.size:
        if len(lines) == sheet.size:  # every line is there; some numbers were typed over
            found = dict(zip(wanted, lines, strict=True))
        else:
            known = {0: start} | found
            _fill_gaps(range(sheet.size + 1), known, set(lines))
            found = known
    place.body = [found.get(number, 0) for number in wanted]
