"""A fitted formula in words. The declared words would name terms that the plan has no use for."""

from ...calculation.fit import FittedModel
from ...calculation.fit.fitted_model import PART
from ...calculation.fit.outcomes import NO_VALUE
from ...formats.formula import COMPARISONS, Call, Node, Ref, call, is_call, refs
from ...formats.kinds import DASH, Kind
from ...formats.numbers import number
from ...model.declare import JOB_SETS, PAIRS, Constant, rows_of, scope_of
from ...model.ledgers.constants import NAMED_NUMBERS
from ...model.model import Quantity
from ...model.names import ROW_NOUNS

_SIGNS = {"+": "+", "-": "−", "*": "×", "/": "÷", "^": "^"}
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}
_COMPARED = {"=": "is", "<>": "is not", "<": "is below", "<=": "is at most", ">": "is above", ">=": "is at least"}
_ROWS = {"jobs": "jobs", "data": "data rows", "overlaps": "overlaps", "recovery": "scenarios", "steps": "steps"}
_ROWS |= {"years": "years"}
_SAVES = {call("=", Ref("jobs.saves"), 0.0): "it saves none", call("=", Ref("jobs.saves"), 1.0): "it saves"}
_ADVICE = "Advice only: "
_SHORT, _LEEWAY = 50, 35  # characters
FACTORS = {f"site.{constant.name}" for constant in NAMED_NUMBERS.values()}


class _NoWords(Exception):
    """The formula holds something that reads worse spelled out than as declared."""


def equation(fitted: FittedModel, quantity: Quantity) -> str:
    """The fitted formula spelled out, where the fit has changed it and that is not much longer than as declared."""
    formula, whole = fitted.formulas.get(quantity.id), fitted.whole
    if isinstance(formula, float):
        return f"Always {number(formula)} in this plan"
    if formula is None or isinstance(formula, str) or quantity.scope in ("steps", "years") or not quantity.kind.numeric:
        return quantity.words
    if _is_of_the_only_row(formula, quantity):
        source = fitted.quantities[refs(formula)[0]]
        return f"An input of the {ROW_NOUNS[source.scope]}" if source.field else equation(fitted, source)
    declared = whole.operands(quantity.id) if quantity.id in whole.quantities else []
    if set(declared) == set(refs(formula)) - FACTORS:
        return quantity.words
    try:
        words = _Wording(fitted, quantity).of(formula)
    except _NoWords:
        return quantity.words
    if isinstance(formula, Ref):
        words = f"the same as {words}"
    took_over = quantity.public and any(fitted.same_as.get(id) == quantity.id for id in declared)
    if len(words) > max(len(quantity.words), _SHORT) + _LEEWAY and not took_over:
        return quantity.words
    return f"{_ADVICE}{words}" if quantity.words.startswith(_ADVICE) else words[:1].upper() + words[1:]


def _is_of_the_only_row(formula: Node, owner: Quantity) -> bool:
    """Whether the formula passes on a figure of the only overlap or scenario."""
    match formula:
        case Call("*", (1, operand)):
            return _is_of_the_only_row(operand, owner)
        case Call("INDEX", (_, 1)):
            return True
        case Ref(id):
            return owner.scope == "site" and scope_of(id) in JOB_SETS
    return False


def default_in_words(fitted: FittedModel, quantity: Quantity) -> str:
    """What an input is where it is blank."""
    formula = fitted.formulas.get(quantity.id)
    default = formula.args[2] if isinstance(formula, Call) and is_call(formula.args[0], "GIVEN") else formula
    assert quantity.field
    if quantity.field.derived and isinstance(default, Ref):
        return _Wording(fitted, quantity).of(default)
    return "" if default == DASH else quantity.field.default_words


class _Wording:
    def __init__(self, fitted: FittedModel, owner: Quantity) -> None:
        self._fitted, self._owner = fitted, owner

    def of(self, node: Node, binding: int = 0) -> str:
        if isinstance(node, Ref):
            return self._label(node.name, binding)
        if isinstance(node, str) and node.startswith(DASH):
            raise _NoWords
        if not isinstance(node, Call):
            return number(node) if isinstance(node, float) else str(node)
        name, args = node
        if name == "*" and args[0] == 1:  # it only makes a missing value fail
            return self.of(args[1], binding)
        if name in _SIGNS and args[1:]:
            own = _BINDING[name]
            words = f"{self.of(args[0], own)} {_SIGNS[name]} {self.of(args[1], own + 1)}"
            return f"({words})" if own < binding else words
        if name in ("ALIGNED", "ROUND", "EACH") or (name == "INDEX" and args[1] == 1):
            return self.of(args[0], binding)
        if name == "SQRT":
            return f"√({self.of(args[0])})"
        words = self._choice(node) if name == "IF" else self._function(node)
        return f"({words})" if binding else words

    def _label(self, id: str, binding: int) -> str:
        quantity = self._fitted.quantities[id]
        if id in FACTORS and isinstance(quantity.source, Constant):
            return quantity.source.words
        if quantity.name.startswith(PART):
            return self.of(self._fitted.formulas[id], binding)
        label = quantity.label.partition(" (")[0].rpartition(": ")[2]
        label = label if label[:2].isupper() or label.startswith(("Young", "Daly")) else label[:1].lower() + label[1:]
        if quantity.scope in PAIRS and quantity.kind is Kind.FLAG and self._owner.scope in JOB_SETS:
            return "1 if it counts"
        return f"the site's {label}" if quantity.public and scope_of(id) == "site" != self._owner.scope else label

    def _function(self, node: Call) -> str:
        name, args = node
        tables = [
            rows_of(scope_of(id))
            for id in refs(node)
            if rows_of(scope_of(id)) not in ("site", rows_of(self._owner.scope))
        ]
        if name in ("SUM", "SUMPRODUCT") and tables and all(isinstance(arg, Ref) for arg in args):
            counted = [arg for arg in args if self.of(arg) != "1 if it counts"]
            which = "all" if len(counted) == len(args) else "its"
            terms, rows = " × ".join(map(self.of, counted)), f"{which} {_ROWS[tables[0]]}"
            return f"the sum of {rows}" if terms == self._owner.label.lower() else f"{terms}, summed over {rows}"
        if name in ("MAX", "MIN") and not args[1:] and tables:
            return f"{self.of(args[0])}, the {'highest' if name == 'MAX' else 'lowest'} of the {_ROWS[tables[0]]}"
        if name == "MAX" and args[0] == 0 and len(args) == 2:
            return f"{self.of(args[1])}, not below 0"
        if name in ("MAX", "MIN") and args[1:]:
            *others, last = (self.of(arg, 1) for arg in args)
            most = ("large" if name == "MAX" else "smalle") + ("st" if others[1:] else "r")
            return f"the {most} of {', '.join(others)} and {last}"
        if name in ("ROUNDUP", "ROUNDDOWN"):
            return f"{self.of(args[0])}, rounded {name.removeprefix('ROUND').lower()}"
        raise _NoWords

    def _choice(self, node: Call) -> str:
        """Where there is no number, the cell itself says why. So those branches go unsaid."""
        test, then, otherwise = node.args
        only_avoids_zero = then == 0 and any(test == call("=", Ref(id), 0.0) for id in refs(otherwise))
        if is_call(test, "ISTEXT") or _is_no_number(then) or only_avoids_zero:
            return self.of(otherwise)
        if _is_no_number(otherwise) or test == call("ISNUMBER", otherwise):
            return self.of(then)
        if isinstance(then, float) and not isinstance(otherwise, float):
            return f"{self.of(otherwise)}; {self.of(then)} if {self._test(test)}"
        return f"{self.of(then, is_call(then, 'IF'))} if {self._test(test)}; else {self.of(otherwise)}"

    def _test(self, node: Node) -> str:
        if not isinstance(node, Call):
            raise _NoWords
        name, args = node
        if name in ("AND", "OR"):
            tests = (f"({self._test(arg)})" if is_call(arg, "AND", "OR") else self._test(arg) for arg in args)
            return f" {name.lower()} ".join(tests)
        if name in ("GIVEN", "ISNUMBER") and (quantity := self._fitted.quantities.get(refs(node)[0])):
            return f"{self.of(args[0])} is {'given' if quantity.field else 'computed'}"
        if name == "=" and args[0] == Ref("jobs.read_basis"):
            return f"given as {args[1]}"
        match args:
            case (Call("ROUND", (Call("-", (left, right)), _)), 0):  # two figures, compared without float noise
                args = left, right
        if name in COMPARISONS:
            return _SAVES.get(node) or f"{self.of(args[0])} {_COMPARED[name]} {self.of(args[1])}"
        raise _NoWords


def _is_no_number(branch: Node) -> bool:
    return isinstance(branch, str) or branch == NO_VALUE
