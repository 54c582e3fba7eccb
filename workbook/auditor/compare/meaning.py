"""What a formula means, whichever way it is spelled."""

from collections.abc import Hashable, Iterator, Mapping
from functools import cache

from ...formats.formula import Call, FormulaError, Node, Ref, parse
from ...formats.xlsx.addresses import GONE, Area, parse_area, split_name
from ...formats.xlsx.book import Book
from ...formats.xlsx.references import nesting

LONGEST, DEEPEST = 8192, 64  # Excel's own limits; the parser is not safe far beyond them
NAME_DEPTH = 8  # of a reviewer's names that stand for one another
UNCHANGED = Ref("…")
_NO_EFFECT = ("+", "@", "SINGLE")  # with one argument
_OF_PLACE = ("ROW", "ROWS", "COLUMN", "COLUMNS")  # they take where a cell is, not its value
_ANY_ORDER = ("=", "<>", "SUM", "PRODUCT", "MIN", "MAX", "AVERAGE", "COUNT", "COUNTA")
_MIRRORED = {">": "<", ">=": "<="}
_INVERSES = {"+": "-", "-": "-", "*": "/", "/": "/"}


def read_formula(text: str) -> Node:
    """The formula's tree, without the marks that spreadsheet programs add. Raises `FormulaError`."""
    if len(text) > LONGEST or nesting(text) > DEEPEST:
        raise FormulaError("it is longer or more deeply nested than a spreadsheet allows")
    try:
        return _plain(parse(text))
    except RecursionError:
        raise FormulaError("it has too many terms") from None


def _plain(node: Node) -> Node:
    if not isinstance(node, Call):
        return node
    name, args = node.name.removeprefix("_XLFN."), tuple(map(_plain, node.args))
    if name in ("TRUE", "FALSE") and not args:
        return name == "TRUE"
    if name == "%" and type(args[0]) is float:
        return args[0] / 100
    picks_a_cell = name != "+" and any(isinstance(arg, Ref) and ":" in arg.name for arg in args)
    return args[0] if name in _NO_EFFECT and len(args) == 1 and not picks_a_cell else Call(name, args)


class Meanings:
    """Compares the formulas of one workbook by what they mean."""

    def __init__(self, book: Book, intended: Mapping[str, Area | None]) -> None:
        """`intended` holds the cells that each defined name should point at, or None if they are gone.

        Formulas are read with those cells, so that a wrong name is one finding and not one for each formula.
        """
        self._names, self._intended = book.names, intended
        self.titles = {page.title.casefold(): page.title for page in book.pages}
        self.target = cache(self._target)

    def _target(self, reference: str, sheet: str) -> Area | Node:
        """The cells that a reference means. A reviewer's own name gives its formula, and an unknown name itself."""
        if area := parse_area(reference, sheet):
            return area._replace(sheet=self.titles.get(area.sheet.casefold(), area.sheet))
        scope, name = split_name(reference)
        name, names = name.casefold(), self._names
        scope = self.titles.get(scope.casefold(), sheet)
        if name in self._intended and (scope == sheet or (scope, name) not in names):
            return self._intended[name] or GONE
        definition = names.get((scope, name)) or names.get(("", name))
        return read_formula(definition) if definition else Ref(name)

    def of(self, node: Node, sheet: str, depth: int = 0) -> Hashable:
        """A value that is equal for two formulas if they mean the same."""
        if isinstance(node, Ref):
            target = self.target(node.name, sheet)
            if isinstance(target, Area) or target == Ref(node.name.casefold()) or depth > NAME_DEPTH:
                return target
            return self.of(target, sheet, depth + 1)
        if type(node) is float:
            return float(f"{node:.15g}")
        if not isinstance(node, Call):
            return ("literal", repr(node))
        if node.name in _INVERSES and len(node.args) == 2:
            inverse = _INVERSES[node.name]
            terms = ((flipped, self.of(term, sheet, depth)) for flipped, term in _terms(node, inverse, False))
            return inverse, tuple(sorted(terms, key=repr))
        name, args = node.name, [self.of(arg, sheet, depth) for arg in node.args]
        if name in _MIRRORED:
            name, args = _MIRRORED[name], args[::-1]
        return name, tuple(sorted(args, key=repr) if name in _ANY_ORDER else args)

    def differences(self, expected: Node, found: Node, sheet: str) -> list[tuple[Node, Node]]:
        """The smallest parts in which two formulas differ; none if they mean the same."""
        if self.of(expected, sheet) == self.of(found, sheet):
            return []
        if isinstance(expected, Call) and isinstance(found, Call):
            if (expected.name, len(expected.args)) == (found.name, len(found.args)):
                pairs = zip(expected.args, found.args, strict=True)
                return [part for pair in pairs for part in self.differences(*pair, sheet)]
            if expected.args == found.args and expected.name.isalnum() and found.name.isalnum():
                return [(Ref(expected.name), Ref(found.name))]
        # Where the whole formula has been wrapped in something, the wrapping is what differs.
        if isinstance(found, Call) and isinstance(expected, Call):
            whole = self.of(expected, sheet)
            args = tuple(UNCHANGED if self.of(arg, sheet) == whole else arg for arg in found.args)
            if args != found.args:
                return [(UNCHANGED, Call(found.name, args))]
        return [(expected, found)]

    def reads_itself(self, node: Node, cell: Area) -> bool:
        if isinstance(node, Call):
            read = node.args[1:] if node.name == "OFFSET" else node.args  # that only starts from its first
            return node.name not in _OF_PLACE and any(self.reads_itself(arg, cell) for arg in read)
        target = self.target(node.name, cell.sheet) if isinstance(node, Ref) else None
        return isinstance(target, Area) and within(cell, target)

    def is_shortened(self, expected: Node, found: Node, sheet: str) -> bool:
        whole, part = (self.of(node, sheet) for node in (expected, found))
        return isinstance(whole, Area) and isinstance(part, Area) and within(part, whole)


def within(part: Area, whole: Area) -> bool:
    rows = whole.top <= part.top and part.bottom <= whole.bottom
    return part.sheet == whole.sheet and rows and whole.left <= part.left and part.right <= whole.right


def _terms(node: Node, inverse: str, flipped: bool) -> Iterator[tuple[bool, Node]]:
    """The terms of a sum or the factors of a product, in any order; those subtracted or divided by are flipped."""
    if isinstance(node, Call) and len(node.args) == 2 and _INVERSES.get(node.name) == inverse:
        yield from _terms(node.args[0], inverse, flipped)
        yield from _terms(node.args[1], inverse, flipped != (node.name == inverse))
    else:
        yield flipped, node
