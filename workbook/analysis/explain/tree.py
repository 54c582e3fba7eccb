"""An explanation's steps in words, and as a tree."""

from collections.abc import Iterator, Sequence

from ...calculation.dependencies import ValueKey
from ...calculation.evaluation import Reading, read_outcome
from ...formats.kinds import Kind
from ...formats.numbers import amount, as_typed, some
from ...formats.report.blocks import Block, Paragraph, Table
from ...inventory.records import Provenance, with_counts
from ...model.declare import Constant
from .expression import DIGITS, SIGNS, Arithmetic, Operation
from .steps import Explainer, Step, is_outcome

MOST_ROWS = 8  # jobs or other rows that one value spells out
_HOUR = 3600  # shorter times need no second spelling
_FLAG_WORDS = {"jobs.saves": "it saves no checkpoints", "jobs.read_basis": "it states no reads"}


class Sentences:
    """The parts of a step, in words."""

    def __init__(self, explainer: Explainer, most: int | None) -> None:
        self._evaluation = explainer.evaluation
        self._arithmetic = Arithmetic(lambda key: self.value(self._evaluation.read(key)), most)

    def value(self, reading: Reading) -> str:
        if isinstance(reading.value, tuple):
            return some(with_counts(reading.value)) or "none"
        return self._amount(reading.value, reading.quantity.kind)

    def _amount(self, value: object, kind: Kind) -> str:
        return amount(value, kind, self._evaluation.inventory.currency, DIGITS)

    def arithmetic(self, step: Step) -> str | None:
        if step.expression is None or isinstance(step.expression, float):
            return None
        return self._arithmetic.write(step.expression, lambda value: self._amount(value, step.reading.quantity.kind))

    def comparison(self, step: Step) -> str:
        """A check's two sides and, where one is a calculation, what they come to."""
        text, expression = self.arithmetic(step) or "", step.expression
        if isinstance(expression, Operation) and any(isinstance(side, Operation) for side in expression.args):
            need, have = (self._amount(side, Kind.RATIO) for side in step.sides)
            return f"{text}, that is {need} {SIGNS[expression.name]} {have}"
        return text

    def since(self, step: Step) -> str | None:
        return " and ".join(map(self._fact, step.since)) or None

    def _fact(self, key: ValueKey) -> str:
        if key.id in _FLAG_WORDS:
            return _FLAG_WORDS[key.id]
        reading = self._evaluation.read(key)
        return f"{reading.quantity.name} is {'not given' if reading.value is None else self.value(reading)}"

    def result(self, step: Step) -> str:
        """What follows the label."""
        reading = step.reading
        if is_outcome(reading.quantity):
            return ": " + ": ".join(filter(None, read_outcome(str(reading.value))))
        if reading.value is None:
            return ": not given" if reading.quantity.field else f": not computed: {reading.reason}"
        value = self.value(reading)
        if isinstance(reading.value, tuple):
            return f" = {value}"
        typed = as_typed(reading.value, reading.quantity.kind, self._evaluation.inventory.currency)
        clear = typed == value or (reading.quantity.kind is Kind.DURATION and 1 <= (reading.number or 0) < _HOUR)
        return f" = {value} ({typed})" if reading.provenance and not clear else f" = {value}"


class Tree:
    """Steps as nested bullets. Each value is explained once, and each equation put in words once."""

    def __init__(self, explainer: Explainer, depth: int | None) -> None:
        self._explainer, self._evaluation, self._depth = explainer, explainer.evaluation, depth
        self._sentences = Sentences(explainer, MOST_ROWS)
        self._explained: set[ValueKey] = set()
        self.worded: set[str] = set()
        self.sources: dict[Provenance, int] = {}
        self.cut_short = False

    def items(self, keys: Sequence[ValueKey], level: int = 0, parent: Step | None = None) -> Iterator[tuple[int, str]]:
        steps = [self._explainer.step(key) for key in keys]
        own = ("", parent.subject if parent else "")
        rows = list(dict.fromkeys(step.subject for step in steps if step.subject not in own))
        hidden = set(rows[MOST_ROWS:])
        above = []
        for step in (step for step in steps if step.subject not in hidden):
            if parent and step.reading.key in self._explained:
                above.append(self._label(step, parent))
            else:
                yield from self._item(step, level, parent)
        if hidden:
            self.cut_short = True
            yield level, f"and {len(hidden):,} more: {some(rows[MOST_ROWS:], 3)}"
        if above:
            yield level, f"See above: {'; '.join(above)}"

    def _item(self, step: Step, level: int, parent: Step | None) -> Iterator[tuple[int, str]]:
        reading, key = step.reading, step.reading.key
        head = f"{self._label(step, parent)}{self._sentences.result(step)}{self._origin(step)}"
        if parent is not None and key in parent.beside:
            head += ", beside these stages"
        path = "" if reading.quantity.scope == "steps" else step.path
        head += f"  [{', '.join(filter(None, [path, self._explainer.workbook.cell(reading)]))}]"
        idle = reading.value == 0 and not self._evaluation.dependencies.inputs(key)
        lost = parent is not None and key in parent.rivals
        if parent and step.operands and (idle or lost):
            self.cut_short |= not idle
            yield level, head
            return
        self._explained.add(key)
        yield level, "\n".join([head, *self._working(step)])
        # The way to a missing input is short, and is the whole answer.
        if self._depth is not None and level >= self._depth and reading.value is not None:
            self.cut_short |= bool(step.operands)
        else:
            yield from self.items(step.operands, level + 1, step)

    def _working(self, step: Step) -> Iterator[str]:
        quantity = step.reading.quantity
        if not quantity.field and quantity.id not in self.worded and (step.operands or step.expression is None):
            self.worded.add(quantity.id)
            yield quantity.words
        arithmetic, since = self._sentences.arithmetic(step), self._sentences.since(step)
        if arithmetic and is_outcome(quantity):
            yield self._sentences.comparison(step)
        elif arithmetic and arithmetic != self._sentences.value(step.reading):
            yield f"= {arithmetic}"
        if since:
            yield f"since {since}"

    @staticmethod
    def _label(step: Step, parent: Step | None) -> str:
        label, said_above = step.reading.quantity.label, parent and parent.subject == step.subject
        return f"{label} ({step.subject})" if step.subject and not said_above else label

    def _origin(self, step: Step) -> str:
        reading, field = step.reading, step.reading.quantity.field
        if isinstance(reading.quantity.source, Constant):
            return ", a constant"
        if field is None or not field.traced:
            return ""
        if reading.value is None:
            return f"; its default is {field.derived_words}" if field.derived else ""
        if (stated := reading.provenance) is None:
            how = f" ({field.derived_words})" if field.derived else ""
            return f", default{how}" + (", counts as assumed" if field.judgement else "")
        status = stated.status if stated.status == stated.counts_as else f"marked {stated.status}, counts as assumed"
        if not any(stated[1:]):
            return f", {status}"
        return f", {status} (source {self.sources.setdefault(stated, len(self.sources) + 1)})"

    def closing(self) -> Iterator[Block]:
        if self.sources:
            rows = [[str(n), *(str(part or "") for part in stated)] for stated, n in self.sources.items()]
            header = ["Source", "Status", "Owner", "Collected", "Window", "Boundary", "Reference"]
            used = [column for column in range(len(header)) if any(row[column] for row in rows)]
            yield Table([header[column] for column in used], [[row[column] for column in used] for row in rows])
        if self.cut_short:
            yield Paragraph("Some values are not opened. Explain one by its path, or see all with --format json.")
