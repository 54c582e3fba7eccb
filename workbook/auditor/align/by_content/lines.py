"""Matches the rows, or the columns, of one sheet with those of its earlier copy.

Lines that share something found nowhere else, such as a label, are matched first, in any order. Those of them that
kept their order are anchors. The lines between two anchors are then matched by position and likeness.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

Token = tuple[Hashable, Hashable]  # where in the line, and what
MatchedLines = list[tuple[int, int]]

_LABEL_WEIGHT, _FORMULA_WEIGHT = 3, 2
_ALIKE = 0.3
_MOST_COMPARISONS = 10_000  # of lines, in one gap


class LineContents(NamedTuple):
    typed: Mapping[int, frozenset[Token]]  # the constants and the formulas' skeletons of each line in use
    details: Callable[[int], frozenset[Token]]  # those of a line, with its stored values and its kinds of cell


class Lines:
    """Where each line of the old sheet is in the new one."""

    def __init__(self, old: LineContents, new: LineContents) -> None:
        self._old, self._new = (side._replace(details=cache(side.details)) for side in (old, new))
        self.old_used, self.new_used = sorted(old.typed), sorted(new.typed)
        # One number in common may be chance.
        self.to = dict(pair for pair, weight in _by_rare_tokens(old.typed, new.typed) if weight > 1)
        self._undo_false_shifts()
        anchors = _in_order(list(self.to.items()))
        self.moved = sorted(self.to.keys() - dict(anchors).keys())
        self._slack: dict[int, range] = {}
        self._match_gaps(anchors)
        self._steady = [(0, 0), *sorted(pair for pair in self.to.items() if not _has(self.moved, pair[0]))]
        self.back = {match: line for line, match in self.to.items()}
        self._kept = sorted(self.to), sorted(self.back)  # in use in both
        self._match_blanks()
        self.added = {line for line in self.new_used if not _has(self._kept[1], line)}
        self.removed = {line for line in self.old_used if not _has(self._kept[0], line)}
        self.covers_the_same = cache(self._covers_the_same)

    def _undo_false_shifts(self) -> None:
        """An edit can give a line the formula that its neighbour had. Neither was then deleted, nor added."""
        firm = {old: new for old, new in self.to.items() if self._share_a_constant(old, new)}
        if len(firm) == len(self.to):
            return
        taken = set(firm.values())
        old = [line for line in self.old_used if line not in firm]
        new = [line for line in self.new_used if line not in taken]
        end = self.old_used[-1] + 1, self.new_used[-1] + 1
        for before, after in pairwise([(0, 0), *_in_order(list(firm.items())), end]):
            olds, news = _between(old, before[0], after[0]), _between(new, before[1], after[1])
            matches = [self.to[line] for line in olds if line in self.to]
            if len(olds) == len(news) and 0 < len(matches) < len(olds) and all(_has(news, each) for each in matches):
                side_by_side = dict(zip(olds, news, strict=True))
                is_shifted = any(self.to.get(line, match) != match for line, match in side_by_side.items())
                if is_shifted and all(self._are_placed_alike(*pair) for pair in side_by_side.items()):
                    self.to.update(side_by_side)

    def _share_a_constant(self, old: int, new: int) -> bool:
        return any(_weight(token) != _FORMULA_WEIGHT for token in self._old.typed[old] & self._new.typed[new])

    def _are_placed_alike(self, old: int, new: int) -> bool:
        """Whether both lines hold formulas, and in the same places."""
        one, other = (
            {token[0] for token in tokens if _weight(token) == _FORMULA_WEIGHT}
            for tokens in (self._old.typed[old], self._new.typed[new])
        )
        return bool(one) and one == other

    def _match_gaps(self, anchors: MatchedLines) -> None:
        taken = set(self.to.values())
        old = [line for line in self.old_used if line not in self.to]
        new = [line for line in self.new_used if line not in taken]
        end = max(self.old_used, default=0) + 1, max(self.new_used, default=0) + 1
        for before, after in pairwise([(0, 0), *anchors, end]) if old else ():
            olds, news = _between(old, before[0], after[0]), _between(new, before[1], after[1])
            pairs = self._within_gap(olds, news)
            self.to.update(pairs)
            if len(olds) != len(news):  # among lines that look the same, nobody can tell which is the new one
                least, most = sorted((before[1] - before[0], after[1] - after[0]))
                twins = Counter(self._old.typed[line] for line in olds)
                for line in (line for line in olds if twins[self._old.typed[line]] > 1):
                    self._slack[line] = range(line + least, line + most + 1)

    def _within_gap(self, old: Sequence[int], new: Sequence[int]) -> MatchedLines:
        if not old or not new:
            return []
        if len(old) == len(new):
            side_by_side = list(zip(old, new, strict=True))
            if all(self._old.typed[a] == self._new.typed[b] or self._likeness(a, b) for a, b in side_by_side):
                return side_by_side
        if len(old) * len(new) <= _MOST_COMPARISONS:
            return self._most_alike(old, new)
        details = {line: self._old.details(line) for line in old}, {line: self._new.details(line) for line in new}
        anchors = _in_order([pair for pair, _ in _by_rare_tokens(*details)])
        pairs = list(anchors)
        for before, after in pairwise([(0, 0), *anchors, (old[-1] + 1, new[-1] + 1)]):
            olds, news = _between(old, before[0], after[0]), _between(new, before[1], after[1])
            is_small = len(olds) * len(news) <= _MOST_COMPARISONS
            pairs += self._most_alike(olds, news) if is_small else zip(olds, news, strict=False)
        return pairs

    def _likeness(self, old: int, new: int) -> float:
        one, other = self._old.details(old), self._new.details(new)
        share = 2 * len(one & other) / (len(one) + len(other) or 1)
        return share if share >= _ALIKE else 0

    def _most_alike(self, old: Sequence[int], new: Sequence[int]) -> MatchedLines:
        """The pairs, in order, with the greatest sum of likeness."""
        best = [[0.0] * (len(new) + 1) for _ in range(len(old) + 1)]
        for i in reversed(range(len(old))):
            for j in reversed(range(len(new))):
                best[i][j] = max(best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + self._likeness(old[i], new[j]))
        pairs, i, j = [], 0, 0
        while i < len(old) and j < len(new):
            if (likeness := self._likeness(old[i], new[j])) and best[i][j] == best[i + 1][j + 1] + likeness:
                pairs.append((old[i], new[j]))
                i, j = i + 1, j + 1
            else:
                i, j = (i + 1, j) if best[i][j] == best[i + 1][j] else (i, j + 1)
        return pairs

    def _match_blanks(self) -> None:
        """Where nothing was inserted or deleted, a line that was cleared, rewritten or filled keeps its place."""
        for side, used, matched in ((0, self.old_used, self.to), (1, self.new_used, self.back)):
            for line in [line for line in used if line not in matched]:
                before, after = self._shifts(line, side)
                old, new = (line - before, line) if side else (line, line + before)
                if after in (before, None) and old not in self.to and new not in self.back:
                    self.to[old], self.back[new] = new, old
                    if old in self._old.typed and new in self._new.typed:
                        self._kept[0].insert(bisect_left(self._kept[0], old), old)
                        self._kept[1].insert(bisect_left(self._kept[1], new), new)

    def _shifts(self, line: int, side: int = 0) -> tuple[int, int | None]:
        """How far the matched lines before and after this one have shifted. None if there is none after."""
        at = bisect_left(self._steady, line, key=lambda pair: pair[side])
        before, *after = (new - old for old, new in self._steady[max(at, 1) - 1 : at + 1])
        return before, after[0] if after else None

    def place(self, line: int) -> int | None:
        """Where an old line is now. None if it was deleted."""
        if line in self.to:
            return self.to[line]
        return None if line in self._old.typed else self.near(line)

    def may_be(self, old: int, new: int) -> bool:
        """Whether the old line may be this new one. Of blank lines, nobody can tell which were inserted."""
        if self.to.get(old) == new or new in self._slack.get(old, ()):
            return True
        if old in self._old.typed or _has(self._kept[1], new):
            return False
        before, after = self._shifts(old)
        if after is None:
            return new > self._steady[-1][1] and (new == old + before or new not in self._new.typed)
        return min(before, after) <= new - old <= max(before, after)

    def _covers_the_same(self, old: tuple[int, int], new: tuple[int, int]) -> bool:
        """Whether a reference to the new lines is the one to the old lines, with those added and removed since."""
        follows = self.may_be(old[0], new[0]), self.may_be(old[1], new[1])
        if all(follows) and (not self.moved or old[0] == old[1]):
            return True
        olds, news = _between(self._kept[0], old[0] - 1, old[1] + 1), _between(self._kept[1], new[0] - 1, new[1] + 1)
        if len(olds) != len(news) or sorted(self.to[line] for line in olds) != news:
            return False
        if not olds or (old[0] == old[1] and new[0] != new[1] and not self.added.intersection(new)):
            return all(follows)
        takes_in_blanks = (self.place(old[0] - 1) or 0) < new[0] < news[0] and old[0] == olds[0]
        lost_its_first = old[0] in self.removed and new[0] <= news[0]
        starts_well = follows[0] or new[0] in self.added or takes_in_blanks or lost_its_first
        ends_well = follows[1] or old[1] in self._old.typed or new[1] > (self.place(old[1]) or 0)
        return (starts_well or (old[0], new[0]) == (olds[0], news[0])) and ends_well

    def place_span(self, first: int, last: int) -> tuple[int, int] | None:
        """The lines that take in all of these old ones. None if all were deleted."""
        inner = _between(self._kept[0], first - 1, last + 1)
        found = list(
            filter(None, map(self.place, (first, last, *(inner if self.moved else (*inner[:1], *inner[-1:])))))
        )
        return (min(found), max(found)) if found else None

    def near(self, line: int) -> int:
        """The new line that stands where a deleted one was."""
        return line + self._shifts(line)[0]

    def neighbours(self, line: int) -> list[int]:
        """The nearest lines before and after a new one that were there already."""
        kept = self._kept[1]
        at = bisect_left(kept, line)
        return kept[max(at - 1, 0) : at + 1]


def _has(lines: Sequence[int], line: int) -> bool:
    at = bisect_left(lines, line)
    return at < len(lines) and lines[at] == line


def _between(lines: Sequence[int], before: int, after: int) -> Sequence[int]:
    return lines[bisect_right(lines, before) : bisect_left(lines, after)]


def _only_holders(items: Iterable[tuple[Hashable, int]]) -> dict[Hashable, int]:
    """The line that holds each token; 0 where several do."""
    holders: dict[Hashable, int] = {}
    for token, line in items:
        holders[token] = 0 if token in holders else line
    return holders


def _weight(token: Token) -> int:
    what = token[1]
    if not isinstance(what, str):
        return 1
    return _FORMULA_WEIGHT if what.startswith("=") else _LABEL_WEIGHT


def _once_if_formula(token: Token) -> Token:
    return (None, token[1]) if _weight(token) == _FORMULA_WEIGHT else token


def _with_labels(tokens: frozenset[Token]) -> list[Token]:
    """A row may be known only by several labels together, such as a region and a product."""
    labels = frozenset(token for token in tokens if _weight(token) == _LABEL_WEIGHT)
    return [*tokens, (labels, "labels")] if len(labels) > 1 else list(tokens)


def _by_rare_tokens(
    old: Mapping[int, frozenset[Token]], new: Mapping[int, frozenset[Token]]
) -> list[tuple[tuple[int, int], int]]:
    """Pairs of lines that share what no other line has, each with the weight of that evidence."""
    whole, whole_now = (_only_holders((tokens, line) for line, tokens in side.items()) for side in (old, new))
    found = {}
    for line, tokens in old.items():
        if whole[tokens] and (match := whole_now.get(tokens)):
            found[line, match] = len(tokens) if len(tokens) != 1 else _weight(*tokens)
    taken = {line for line, _ in found}, {match for _, match in found}
    if len(taken[0]) == len(old) or len(taken[1]) == len(new):
        return list(found.items())
    left = {line: _with_labels(tokens) for line, tokens in old.items() if line not in taken[0]}
    wanted = {token for tokens in left.values() for token in tokens}
    by_labels = any(token[1] == "labels" for token in wanted)
    holder, holder_now = (
        _only_holders(
            (token, line)
            for line, tokens in side.items()
            for token in wanted.intersection(_with_labels(tokens) if by_labels else tokens)
        )
        for side in (old, new)
    )
    votes: dict[tuple[int, int], int] = defaultdict(int)
    for line, held in left.items():
        shared = ((match, token) for token in held if holder[token] and (match := holder_now.get(token)))
        # A formula that is filled along the line counts once.
        for match, token in {(match, _once_if_formula(token)) for match, token in shared}:
            votes[line, match] += _weight(token)
    for line, match in sorted(votes, key=lambda pair: (-votes[pair], abs(pair[0] - pair[1]), pair)):
        if line not in taken[0] and match not in taken[1]:
            found[line, match] = votes[line, match]
            taken[0].add(line)
            taken[1].add(match)
    return list(found.items())


def _in_order(pairs: MatchedLines) -> MatchedLines:
    """The longest chain of pairs that rises on both sides."""
    pairs, tails, previous = sorted(pairs), list[int](), []
    for number, (_, new) in enumerate(pairs):
        at = bisect_left(tails, new, key=lambda index: pairs[index][1])
        previous.append(tails[at - 1] if at else -1)
        tails[at : at + 1] = [number]
    chain, number = [], tails[-1] if tails else -1
    while number >= 0:
        chain.append(pairs[number])
        number = previous[number]
    return chain[::-1]
