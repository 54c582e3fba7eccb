"""Simplifies each formula for one plan.

An input that the plan does not use becomes its default. A branch that no row can take is dropped. So is a branch
that reports a missing input, if no row of the plan takes it: the input checks then refuse any row that would.
"""

from functools import cache
from itertools import combinations
from typing import NamedTuple

from ...formats.formula import COMPARISONS, Call, Node, Ref, call, is_call, map_refs, refs
from ...formats.kinds import DASH, Kind
from ...model.declare import PAIRS, is_column, rows_of, scope_of
from ...model.functions import OVER_COLUMNS, pair_of, typed_or
from ...model.guards import guards_of
from ...model.ledgers import years
from ...model.ledgers.constants import NAMED_NUMBERS
from ...model.model import Quantity
from ..evaluation import Evaluation
from .algebra import is_constant, simplified
from .cases import NUMBER, Cases, Outcome, is_gap, starts
from .columns import Columns
from .conditions import ALWAYS, Condition
from .usage import Usage

_NEEDS = f"{DASH} needs"


class Refusal(NamedTuple):
    """A dropped branch that depends on a result, and not on the inputs alone. Its formula is 1 where it is taken."""

    owner: Quantity
    scope: str
    formula: Node
    reason: str


class _Branch(NamedTuple):
    """Where a part of a formula stands."""

    owner: Quantity
    scope: str
    rows: Condition = ALWAYS  # those that reach it
    tests: tuple[tuple[Node, bool], ...] = ()  # on the way to it, each with its answer

    @property
    def table(self) -> str:
        return rows_of(self.scope)


class Folding:
    def __init__(self, evaluation: Evaluation, usage: Usage) -> None:
        self._model, self._calculation, self._usage = evaluation.model, evaluation.calculation, usage
        self.cases = Cases(self._model, usage, self._calculation, self.formula)
        self.columns = Columns(self._model, usage, self.cases, self.formula, self.operand)
        self._at_least = cache(self._is_at_least)
        self.refusals: list[Refusal] = []
        self._formulas: dict[str, Node] = {f"site.{table}_reached": float(n) for table, n in usage.slots.items()}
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
                self._formulas[id] = self._fold(self._declared(quantity), _Branch(quantity, quantity.scope))
            elif quantity.name == "index" and self._usage.count(quantity.scope) == 1:
                self._formulas[id] = 1.0
        return self._formulas[id]

    def again(self, id: str) -> Node:
        """The formula without the branches that later formulas have left to the input checks."""
        formula, quantity = self._formulas[id], self._model[id]
        if (
            quantity.kind is Kind.TEXT
            and not quantity.field
            and len(self.cases.outcomes(Ref(id))) < len(self.cases.of(Ref(id), quantity.scope))
        ):
            return self._fold(formula, _Branch(quantity, quantity.scope))
        return formula

    def known(self) -> dict[str, Node]:
        """Every formula that has been fitted so far."""
        return self._formulas

    def _declared(self, quantity: Quantity) -> Node:
        blank = DASH if quantity.kind.numeric else ""
        body = guards_of(self._model).guarded(quantity.id) if quantity.formula else blank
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
        if name == "MAX" and all(isinstance(arg, Ref) for arg in folded.args):
            lower = {a for a, b in combinations(folded.args, 2) if a != b and self._at_least(b, a)}
            folded = Call(name, tuple(arg for arg in folded.args if arg not in lower))
        if name == "MAX" and len(folded.args) == 2 and self._adds_room(*folded.args):
            return folded.args[0]
        if name == "+":  # a count of blank inputs reads better as a sum of tests
            folded = Call(name, tuple(map(_as_blank_test, folded.args)))
        result = simplified(folded)
        return self._decided(result, at) if name in (*COMPARISONS, "ISNUMBER", "ISTEXT") else result

    def _single(self, name: Ref, at: _Branch) -> Node:
        """One value, which may be the same in every row that gets here."""
        operand = self.operand(name.name)
        if isinstance(operand, Ref) and at.tests and NUMBER not in self.cases.of(operand, at.table):
            only, *others = self._outcomes(operand, at) or [None]
            return only if isinstance(only, float) and not others else operand
        return operand

    def _outcomes(self, name: Ref, at: _Branch) -> set[Outcome]:
        known_number = (call("ISTEXT", name), False) in at.tests
        cases = self.cases.of(name, at.table).items()
        return {
            each for each, rows in cases if self.cases.allowed(rows, at.rows) and not (known_number and is_gap(each))
        }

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
        parts = args[1:] if name == "IF" else args[:1] if name == "ALIGNED" else args
        never_negative = name in ("*", "/", "^", "IF", "ALIGNED", "SUM", "SUMPRODUCT")
        return other == 0 and (name == "TYPED" or (never_negative and all(self._at_least(each, 0.0) for each in parts)))

    def _adds_room(self, node: Node, other: Node) -> bool:
        """Whether it is the other ÷ (1 − a share), and so at least as large."""
        shares = (
            Ref(id) for id in refs(node) if id in self._model.quantities and self._model[id].kind is Kind.FRACTION
        )
        return any(node == call("/", other, call("-", 1.0, share)) for share in shares)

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
            if node.name == "COUNT" and any(map(is_gap, self.cases.outcomes(each or arg, at.scope))):
                return node
            count += (self._usage.count(PAIRS[pair_of(each)]) or 0) if each else 1
        return count

    def _reaching(self, test: Node, truth: bool, at: _Branch) -> _Branch:
        rows = self.cases.allowed(at.rows, self.cases.when(test, truth, at.table))
        return at._replace(rows=rows, tests=(*at.tests, (test, truth)))

    def _decided(self, test: Node, at: _Branch) -> Node:
        """True or false if every row that reaches the test answers alike."""
        if is_constant(test):
            return test
        return next((not truth for truth in (True, False) if not self._reaching(test, truth, at).rows), test)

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
        if is_constant(test):
            return self._fold(node.args[1 if test else 2], at)
        then, otherwise = (self._reaching(test, truth, at) for truth in (True, False))
        if not (then.rows and otherwise.rows):
            return self._fold(node.args[1 if then.rows else 2], at)
        first = self._fold(node.args[1], then)
        if self._refused(first, then):
            return self._fold(node.args[2], at)
        second = self._fold(node.args[2], otherwise)
        if self._refused(second, otherwise):
            return self._fold(node.args[1], at)
        if test == call("ISTEXT", second) and first == DASH:
            return second
        for value, rows, other in ((first, then, second), (second, otherwise, first)):
            if is_constant(value) and isinstance(other, Ref) and self._outcomes(other, rows) == {value}:
                return other  # it has that value there anyway
        if (first, second) == (1, 0) and isinstance(flag := _flag_tested(test), Ref):
            return flag if set(self.cases.outcomes(flag)) <= {0.0, 1.0} else call("IF", test, first, second)
        return simplified(call("IF", test, first, second))

    def _refused(self, result: Node, at: _Branch) -> bool:
        """Whether this branch only reports a missing input, and has been left to the input checks."""
        test, truth = at.tests[-1]
        of_inputs = self.cases.when(test, truth, at.table) != ALWAYS
        if at.owner.field:  # an input may be blank for good reason, but its default must not fail
            return (
                result == DASH
                and not of_inputs
                and self._refused_by_result(at, "needs a value where its default has none")
            )
        if not (starts(result, _NEEDS) if isinstance(result, str) else test == call("ISTEXT", result) and truth):
            return False
        if of_inputs and self.cases.refuse(at.rows):
            return True
        return isinstance(result, str) and self._refused_by_result(at, result.removeprefix(DASH).strip())

    def _refused_by_result(self, at: _Branch, reason: str) -> bool:
        formula: Node = 1.0
        for test, truth in reversed(at.tests):
            formula = call("IF", test, formula, 0.0) if truth else call("IF", test, 0.0, formula)
        scopes = set(map(scope_of, refs(formula)))
        scope = "site" if scopes <= {"site"} else at.owner.scope
        if not scopes <= {"site", "jobs", "data", "recovery"} or scope not in scopes or at.owner.kind is Kind.TEXT:
            return False
        if at.owner.ledger == years.SITE.key:  # a total cost that has no value must not withhold the requirements
            return False
        if any(self._calculation.values(formula, scope)):
            return False
        if formula not in [refusal.formula for refusal in self.refusals]:
            self.refusals.append(Refusal(at.owner, scope, formula, reason))
        return True


def _flag_tested(test: Node) -> Node | None:
    return test.args[0] if isinstance(test, Call) and test.name == "=" and test.args[1] == 1 else None


def _as_blank_test(node: Node) -> Node:
    if isinstance(node, Call) and node.name == "IF" and is_call(node.args[0], "GIVEN") and node.args[1:] == (0.0, 1.0):
        return call("=", call("TYPED", Ref(refs(node)[0])), "")
    return node
