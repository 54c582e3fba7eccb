"""Simplifies each formula for one plan.

An input that the plan does not use becomes its default. A branch that no row can take is dropped. So are the
branches that report a missing input, if no row of the plan takes one: see pruning.py.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from ...formats.formula import COMPARISONS, Call, Node, Ref, call, is_call, map_refs, refs, walk
from ...formats.kinds import DASH, Kind
from ...model.declare import PAIRS, is_column, rows_of, scope_of
from ...model.functions import OVER_COLUMNS, pair_of, typed_or
from ...model.guards import guards_of
from ...model.ledgers import years
from ...model.ledgers.constants import NAMED_NUMBERS
from ...model.model import Quantity
from ..evaluation import Evaluation
from .algebra import is_constant, simplified
from .columns import ColumnFolding
from .outcomes import Outcomes, Route, is_gap
from .pruning import failing_on_text, pruned
from .usage import Usage

_SHARES_A_NODE = f"{DASH} needs a rebuild, now that a job shares a node"


class _Branch(NamedTuple):
    """Where a part of a formula stands."""

    owner: Quantity
    scope: str
    route: Route = ()


class Folding:
    def __init__(self, evaluation: Evaluation, usage: Usage) -> None:
        self._model, self._calculation, self._usage = evaluation.model, evaluation.calculation, usage
        self.outcomes = Outcomes(self._model, usage, self.formula)
        self.columns = ColumnFolding(self._model, usage, self.outcomes, self.formula, self.operand)
        self._at_least = cache(self._is_at_least)
        self._formulas: dict[str, Node] = {f"site.{table}_reached": float(n) for table, n in usage.slots.items()}
        if usage.by_year:
            self._formulas["site.years_wanted"] = 1.0
        if not (usage.full or any(self._calculation.column("jobs.shares_node"))):
            self._formulas |= dict.fromkeys(("site.shared_node_read", "site.shared_node_write"), _SHARES_A_NODE)
        if self.formula("jobs.saves") == 0:  # nothing ever arrives
            self._formulas |= dict.fromkeys(("steps.level", "steps.remaining"), 0.0)

    def formula(self, id: str) -> Node:
        """The fitted formula. A number of the model, or a row's number, is its own name."""
        if id in self.columns.steps:
            return self.columns.steps[id][1]
        if id not in self._formulas:
            quantity = self._model[id]
            self._formulas[id] = Ref(id)  # the timeline reads its own row above
            if quantity.formula or quantity.field:
                formula = self._fold(self._declared(quantity), _Branch(quantity, quantity.scope))
                if self._is_always_computed(quantity) and not isinstance(formula, Ref):
                    formula = pruned(formula, self.outcomes, numeric=quantity.kind.numeric)
                self._formulas[id] = formula
            elif quantity.name == "index" and self._usage.count(quantity.scope) == 1:
                self._formulas[id] = 1.0
        return self._formulas[id]

    def _is_always_computed(self, quantity: Quantity) -> bool:
        """Whether the evaluator shows that no row lacks it. Inputs and checks may lack a value with reason."""
        if self._usage.full or quantity.field or (quantity.scope == "site" and not quantity.kind.numeric):
            return False
        if quantity.scope == "site" and (quantity.kind.money or quantity.ledger == years.SITE.key):
            return False  # a what-if often needs a price that the plan lacks, and must be told which
        slots = range(1, (self._usage.count(PAIRS[quantity.scope]) or 0) + 1) if quantity.scope in PAIRS else [0]
        values = [value for slot in slots for value in self._calculation.column(quantity.id, slot)]
        return bool(values) and not any(str(value).startswith(DASH) for value in values)

    def known(self) -> dict[str, Node]:
        """Every formula that has been fitted so far."""
        return self._formulas

    def _declared(self, quantity: Quantity) -> Node:
        blank = DASH if quantity.kind.numeric else ""
        body = guards_of(self._model).guarded(quantity.id) if quantity.formula else blank
        if quantity.id in self._usage.unknown:
            typed = call("TYPED", Ref(quantity.id))
            return call("IF", call("GIVEN", Ref(quantity.id)), call("IF", call("ISNUMBER", typed), typed, DASH), body)
        return typed_or(quantity.id, body) if quantity.field else body

    def operand(self, id: str) -> Node:
        """What stands for a name. A step that only passes another value on gives way to that value."""
        formula, quantity = self.formula(id), self._model.quantities.get(id)
        if quantity is None:
            return Ref(id)
        if is_constant(formula):
            return formula
        passes_on = isinstance(formula, Ref) and scope_of(formula.name) in (
            "site",
            quantity.scope,
            rows_of(quantity.scope),
        )
        return formula if passes_on and not quantity.public else Ref(id)

    def _fold(self, node: Node, at: _Branch) -> Node:
        if isinstance(node, Ref):
            return (
                self.columns.column(node.name) if is_column(scope_of(node.name), at.scope) else self._single(node, at)
            )
        if not isinstance(node, Call) or node.name in ("TYPED", "PREVIOUS") or node in NAMED_NUMBERS:
            return node
        name = node.name
        if name == "ALL":
            return node
        if name == "IF":
            return self._choice(node, at)
        if name in ("AND", "OR"):
            return self._logical(node, at)
        if name == "GIVEN":
            id = refs(node)[0]
            return id in self._usage.required or (id in self._usage.live and self._decided(node, at))
        if name in ("MARK", "MARKS"):
            return node if f"{PAIRS.get(at.scope, at.scope)}.jobs" in self._usage.live else ""
        if name in OVER_COLUMNS and name != "SUMPRODUCT" and self.columns.takes_column(node, at.scope):
            return self.columns.fold(
                node, at.owner, [self._fold(arg, at) for arg in node.args if is_call(arg, "MARKS")]
            )
        folded = Call(name, tuple(part for arg in node.args for part in self._arguments(arg, at)))
        if name in ("COUNT", "COUNTA"):
            return self._counted(folded, at)
        if name in ("-", "=") and folded.args[1:] and len(set(map(self._source, folded.args))) == 1:
            return 0.0 if name == "-" else True
        if name == "MAX" and folded.args[1:] and all(isinstance(arg, Ref) for arg in folded.args[1:]):
            folded = folded if is_constant(folded.args[0]) else Call(name, tuple(self._highest(folded.args)))
        if name == "+":  # a count of blank inputs reads better as a sum of tests
            folded = Call(name, tuple(map(_as_blank_test, folded.args)))
        result = simplified(folded)
        return self._decided(result, at) if name in (*COMPARISONS, "ISNUMBER", "ISTEXT") else result

    def _single(self, name: Ref, at: _Branch) -> Node:
        """One value, which may be the same number in every row that gets here."""
        operand = self.operand(name.name)
        only, *others = self.outcomes.of(operand, at.route) or [None]
        return only if at.route and isinstance(only, float) and not others else operand

    def _highest(self, candidates: Sequence[Node]) -> list[Node]:
        """Without those that another is sure to reach."""
        kept = list(dict.fromkeys(candidates))
        for each in list(kept):
            if any(other != each and self._at_least(other, each) for other in kept):
                kept.remove(each)
        return kept

    def _is_at_least(self, node: Node, other: Node) -> bool:
        """Whether it is sure to be, as a stage's end is beside an earlier one's."""
        if node == other:
            return True
        if isinstance(node, Ref):
            formula = self.formula(node.name)
            return other == 0 if formula == node else self._at_least(formula, other)
        if not isinstance(node, Call):
            return other == 0 and (isinstance(node, str) or node >= 0)  # a text is never compared
        name, args = node
        if name == "+":
            return self._at_least(args[0], other) and self._at_least(args[1], 0.0)
        if name == "MAX":
            return any(self._at_least(arg, other) for arg in args)
        if name == "/" and args[0] == other:  # room is added by dividing by 1 less a share
            return any(args[1] == call("-", 1.0, Ref(id)) and self._is_share(id) for id in refs(args[1]))
        parts = {"IF": args[1:], "ALIGNED": args[:1]}.get(name, args)
        never_negative = name in ("*", "/", "^", "IF", "ALIGNED", "SUM", "SUMPRODUCT")
        return other == 0 and (name == "TYPED" or (never_negative and all(self._at_least(each, 0.0) for each in parts)))

    def _is_share(self, id: str) -> bool:
        return id in self._model.quantities and self._model[id].kind is Kind.FRACTION

    def _source(self, node: Node) -> Node:
        """The cell whose value this is, behind any that only pass it on."""
        if isinstance(node, Call) and node.name == "INDEX" and node.args[1] == 1:
            return self._source(node.args[0])
        formula = self.formula(node.name) if isinstance(node, Ref) else node
        passed_on = isinstance(formula, Ref) or (
            isinstance(formula, Call) and formula[0] == "INDEX" and formula[1][1] == 1
        )
        return self._source(formula) if formula != node and passed_on else node

    def _arguments(self, node: Node, at: _Branch) -> list[Node]:
        if not (isinstance(node, Call) and node.name == "EACH"):
            return [self._fold(node, at)]
        pair = pair_of(node)
        if not (count := self._usage.count(PAIRS[pair])):
            return []
        each = self._fold(node.args[0], at._replace(scope=pair))
        if count == 1:
            return [map_refs(each, lambda id: call("INDEX", Ref(id), 1.0) if scope_of(id) == PAIRS[pair] else Ref(id))]
        varies = any(scope_of(id) in (pair, PAIRS[pair]) for id in refs(each))
        return [call("EACH", each)] if varies else [each] * count

    def _counted(self, node: Call, at: _Branch) -> Node:
        """COUNT and COUNTA of numbers that are never missing."""
        count = 0.0
        for arg in node.args:
            each = arg.args[0] if isinstance(arg, Call) and arg.name == "EACH" else None
            if node.name == "COUNT" and any(map(is_gap, self.outcomes.of(each or arg))):
                return node
            count += (self._usage.count(PAIRS[pair_of(each)]) or 0) if each else 1
        return count

    def _reaching(self, test: Node, answer: bool, at: _Branch) -> _Branch:
        return at._replace(route=self.outcomes.after(at.route, test, answer))

    def _decided(self, test: Node, at: _Branch) -> Node:
        """True or false if every row that reaches the test answers alike."""
        if is_constant(test):
            return test
        answers = self.outcomes.answers(test, at.route)
        return test if answers[1:] else answers == [True]

    def _logical(self, node: Call, at: _Branch) -> Node:
        """Each test counts only in the rows that those before it have not settled."""
        goes_on, tests, inner = node.name == "AND", [], at
        for arg in node.args:
            tests.append(test := self._fold(arg, inner))
            if test is (not goes_on):
                break
            inner = self._reaching(test, goes_on, inner)
        return self._decided(simplified(Call(node.name, tuple(tests))), at)

    def _choice(self, node: Call, at: _Branch) -> Node:
        test = self._fold(node.args[0], at)
        if test is True and node.args[0] == call("ISNUMBER", node.args[2]):
            # It passes a missing value on. That may come as an error, which the first branch need not meet.
            computed, value = (self._fold(arg, at) for arg in node.args[1:])
            is_met = set(refs(value)) <= set(refs(computed))
            return computed if is_met else call("IF", call("ISNUMBER", value), computed, value)
        if is_constant(test):
            return self._fold(node.args[1 if test else 2], at)
        then, otherwise = (self._reaching(test, answer, at) for answer in (True, False))
        first = self._fold(node.args[1], then)
        second = self._fold(node.args[2], otherwise)
        if is_call(test, "GIVEN") and first == Ref(refs(test)[0]) and at.owner.public and at.scope == "site":
            first = call("TYPED", first)  # an approved value
        if is_call(test, "GIVEN") and first == call("*", second, call("+", 1.0, Ref(refs(test)[0]))):
            return call("*", second, call("+", 1.0, call("TYPED", Ref(refs(test)[0]))))  # a blank reads as 0
        if isinstance(test, Call) and test.name == "ISTEXT" and self._is_stated_price(test.args[0], second, at):
            return failing_on_text(second, test.args[0])
        if test == call("ISTEXT", second) and first == DASH:
            return second
        if (
            isinstance(test, Call)
            and test.name == "ISTEXT"
            and test.args[0] not in walk(second)
            and not self._is_gap(second)
        ):
            return call("IF", call("ISNUMBER", test.args[0]), second, first)  # a gap may also come as an error
        for value, branch, other in ((first, then, second), (second, otherwise, first)):
            if is_constant(value) and isinstance(other, Ref) and self.outcomes.of(other, branch.route) == {value}:
                return other  # it has that value there anyway
        if (first, second) == (1, 0) and isinstance(flag := _flag_tested(test), Ref):
            return flag if self.outcomes.of(flag) <= {0.0, 1.0} else call("IF", test, first, second)
        return simplified(call("IF", test, first, second))

    def _is_stated_price(self, operand: Node, reader: Node, at: _Branch) -> bool:
        """Whether a row reads a price that the plan states. If that is cleared, an error there is enough."""
        if self._usage.full or at.scope != "jobs" or not isinstance(operand, Ref) or operand not in walk(reader):
            return False
        price = self._model.quantities.get(operand.name)
        is_input = price is not None and price.scope == "site" and price.kind.money and price.field is not None
        return is_input and isinstance(self._calculation.column(operand.name)[0], float)

    def _is_gap(self, node: Node) -> bool:
        return all(map(is_gap, self.outcomes.of(node)))


def _flag_tested(test: Node) -> Node | None:
    return test.args[0] if isinstance(test, Call) and test.name == "=" and test.args[1] == 1 else None


def _as_blank_test(node: Node) -> Node:
    if isinstance(node, Call) and node.name == "IF" and is_call(node.args[0], "GIVEN") and node.args[1:] == (0.0, 1.0):
        return call("=", call("TYPED", Ref(refs(node)[0])), "")
    return node
