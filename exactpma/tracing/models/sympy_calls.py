"""SymPy inside a traced function.

SymPy answers questions about a symbol as if it were generic, so it is allowed only the operations whose
result, with numbers put for the symbols, is their result on those numbers.
"""

import math
import operator
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

from exactpma.formula import nodes
from exactpma.formula.nodes import Node
from exactpma.linalg.kernel import Kernel, Matrix
from exactpma.runtime.libraries import sympy
from exactpma.tracing.exact_python.arithmetic import is_sympy
from exactpma.tracing.exact_python.spellings import blind_equality
from exactpma.tracing.merging import settle
from exactpma.tracing.run import Untraceable, current, members
from exactpma.tracing.values import Condition, Real, Traced, condition, holds, number, real

_CANCELLING = {"expand", "simplify", "factor", "cancel"}
_REWRITES = {*_CANCELLING, "together", "sympify", "doit", "nsimplify", "S"}
_FUNCTIONS = {
    "Matrix", "MutableDenseMatrix", "ImmutableDenseMatrix", "diag", "prod", "Add", "Mul", "det", "trace",
    "Trace", "transpose", "hadamard_product", "matrix_multiply_elementwise",
}  # fmt: skip
METHODS = {
    "T", "shape", "rows", "cols", "det", "inv", "trace", "transpose", "adjugate", "cofactor", "minor", "per",
    "minor_submatrix", "extract", "row", "col", "row_join", "col_join", "dot", "tolist", "charpoly",
    "as_expr", "multiply_elementwise", "subs", "diff", "coeff", "all_coeffs",
}  # fmt: skip


def _symbols() -> dict[Any, Any]:
    """Each node's SymPy symbol, and each such symbol's node."""
    table: dict[Any, Any] = current().memo.setdefault(_symbols, {})
    return table


def uses_sympy() -> bool:
    return _symbols in current().memo


def _inward(value: object) -> Any:
    value = settle(value)
    if isinstance(value, Real):
        table = _symbols()
        if value.node not in table:
            table[value.node] = sympy.Dummy()
            table[table[value.node]] = value.node
        return table[value.node]
    if isinstance(value, list | tuple | Matrix):
        return (tuple if isinstance(value, tuple) else list)(map(_inward, value))
    if isinstance(value, Traced) and not isinstance(value, Expression):
        raise Untraceable("it gives SymPy a value that is no number")
    return value.inner if isinstance(value, Expression) else value


def _outward(value: Any) -> Any:
    """A traced number where the value is one; else a matrix or a polynomial that is kept wrapped."""
    if isinstance(value, list | tuple):
        return type(value)(map(_outward, value))
    if not hasattr(value, "free_symbols") or isinstance(value, type):
        return value
    if value.is_Matrix or value.is_Poly or value.free_symbols - _symbols().keys():
        return Expression(value)
    return _traced_number(value)


def guarded_constant(value: Any, symbols_too: bool = False) -> Any:
    """Wrap a SymPy expression that holds no entry, if it has several spellings, which `==` would compare."""
    if type(value) in (list, tuple, dict, set):
        if all(guarded_constant(member, symbols_too) is member for member in members(value)):
            return value
        if isinstance(value, dict | set):
            raise Untraceable("it keeps SymPy expressions in a set or a dictionary")
        return type(value)(guarded_constant(member, symbols_too) for member in value)
    if not is_sympy(value) or isinstance(value, type) or not hasattr(value, "free_symbols"):
        return value
    entries = value if value.is_Matrix else [value]
    if all(entry.is_Rational or entry.is_Boolean for entry in entries) and not value.free_symbols:
        return value
    return value if getattr(value, "is_Symbol", False) and not symbols_too else _outward(value)


def _traced_number(expression: Any) -> Any:
    if expression.is_Symbol:
        return real(_symbols()[expression])
    if expression.is_Rational:
        return Fraction(expression.p, expression.q)
    if expression.is_Add or expression.is_Mul:
        return (sum if expression.is_Add else math.prod)(map(_traced_number, expression.args))
    if expression.is_Pow and expression.exp.is_Integer:
        return _traced_number(expression.base) ** int(expression.exp)
    raise Untraceable("a SymPy expression is not a quotient of polynomials")


def _vanishes(value: Any) -> Node:
    """Where a matrix, or an expression in the user's own symbols, is identically zero."""
    if getattr(value, "is_Matrix", False):
        return nodes.every(map(_vanishes, value))
    value = sympy.sympify(value, strict=True).as_expr()
    variables = sorted(value.free_symbols - _symbols().keys(), key=str)
    terms = sympy.Poly(sympy.numer(sympy.together(value)), *variables).coeffs() if variables else [value]
    return nodes.every(holds(_traced_number(term) == 0) for term in terms)


def _equal(a: object, b: object) -> Any:
    sides = _inward(a), _inward(b)
    if len({x.gens for x in sides if getattr(x, "is_Poly", False)}) > 1:
        raise Untraceable("it compares polynomials in different symbols")  # which `charpoly` ignores
    a, b = (x.as_expr() if getattr(x, "is_Poly", False) else x for x in sides)
    if blind_equality(a, b):
        raise Untraceable("it compares a SymPy matrix with what is no matrix")
    return getattr(a, "shape", None) == getattr(b, "shape", None) and condition(_vanishes(a - b))


def _sympy_operators(operation: Callable[[Any, Any], Any]) -> tuple[Callable[..., Any], Callable[..., Any]]:
    def apply(a: object, b: object) -> Any:
        if operation is operator.truediv:
            current().require(nodes.negation(_vanishes(_inward(b))), division=True)
        return _outward(operation(_inward(a), _inward(b)))

    return apply, lambda a, b: apply(b, a)


class Expression(Traced):
    def __init__(self, inner: Any) -> None:
        self.inner = inner
        self._expanded = False  # whether it is sure to be, whatever numbers the entries are

    __add__, __radd__ = _sympy_operators(operator.add)
    __sub__, __rsub__ = _sympy_operators(operator.sub)
    __mul__, __rmul__ = _sympy_operators(operator.mul)
    __matmul__, __rmatmul__ = _sympy_operators(operator.matmul)
    __truediv__, __rtruediv__ = _sympy_operators(operator.truediv)

    def __pow__(self, exponent: Any) -> Any:
        if not isinstance(exponent, int | Fraction) or exponent.denominator != 1:
            raise Untraceable("it takes this power of a SymPy expression")
        if (exponent := int(exponent)) >= 0:
            return _outward(self.inner**exponent)
        if self.inner.is_Matrix:
            return _outward(_inward(_call_method(self, "inv")) ** -exponent)
        return 1 / Expression(self.inner**-exponent)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return attribute(self, name)

    def __neg__(self) -> Any:
        return _outward(-self.inner)

    def __getitem__(self, index: Any) -> Any:
        return _outward(self.inner[index])

    def __iter__(self) -> Iterator[Any]:
        return map(_outward, self.inner)

    def __eq__(self, other: object) -> Any:
        if self.inner.free_symbols - _symbols().keys() and not self.inner.is_Poly:
            raise Untraceable("`==` compares the form of SymPy expressions; use sympy.Eq")
        if isinstance(other, Matrix):
            raise Untraceable("it compares a SymPy matrix with a Kernel; compare two of one kind")
        return _equal(self, other)

    def where_true(self) -> Node:
        raise Untraceable("it takes a SymPy object for a condition")


def operand(value: object, other: object) -> Any:
    """A SymPy object that meets a traced one, in a form whose operators are checked."""
    return _outward(value) if isinstance(other, Traced) and is_sympy(value) else value


def _call_method(owner: Any, name: str, *arguments: Any, **keywords: Any) -> Any:
    inner = _inward(owner)
    if name in ("det", "inv") and all(number(entry) for entry in owner):
        kernel = Kernel(_outward(inner.tolist()))
        return kernel.det() if name == "det" else _outward(sympy.Matrix(_inward(kernel.inverse())))
    if not _specialises(owner, name, _inward(arguments)):
        raise Untraceable(f"SymPy's `{name}` may answer otherwise for special entries")
    if name == "det":
        keywords = {"method": "berkowitz"}  # it divides by nothing
    result = _outward(getattr(inner, name)(*_inward(arguments), **keywords))
    return _marked_expanded(result) if name == "as_expr" and inner.is_Poly else result


def _specialises(owner: Any, name: str, arguments: tuple[Any, ...]) -> bool:
    """Whether the method may come before numbers are put for the entries."""
    if name == "all_coeffs":  # else the degree may fall
        return bool(owner.inner.LC().is_number)
    if name not in ("subs", "diff", "coeff"):
        return name != "inv"
    variables = list(dict(arguments[0])) if name == "subs" and len(arguments) == 1 else arguments[:1]
    if not variables or not all(getattr(x, "is_Symbol", False) and x not in _symbols() for x in variables):
        return False
    terms = owner.inner if owner.inner.is_Matrix else [owner.inner.as_expr()]
    polynomial = all(term.is_polynomial(*variables) for term in terms)  # else a pole may move onto the point
    return name == "diff" or (polynomial and (name == "subs" or owner._expanded))


def _marked_expanded(value: object) -> Any:
    if isinstance(value, Expression):
        value._expanded = True
    return value


def attribute(owner: object, name: str) -> Any:
    """An attribute that a traced value lacks, but may have as a SymPy object."""
    if isinstance(owner, Real | Expression) and name in _REWRITES:
        return partial(_rewritten, owner, name)
    if isinstance(owner, Real | Expression) and name == "equals":
        return partial(_equal, owner)
    if isinstance(owner, Expression) and name == "is_zero_matrix":
        return condition(_vanishes(owner.inner))
    if isinstance(owner, Expression) and name in METHODS:
        found = getattr(owner.inner, name)
        return partial(_call_method, owner, name) if callable(found) and name != "T" else _outward(found)
    raise Untraceable(f"it reads `{name}` of a value that depends on the case")


def matrix(rows: object) -> Expression:
    return Expression(sympy.Matrix(_inward(rows)))


def _rewritten(value: Any, name: str) -> Any:
    """It has the same value. Only after `expand` is its form known too."""
    if not isinstance(value, Expression) or value.inner.is_Matrix:
        return value
    result = _outward(value.inner.expand() if name in _CANCELLING else value.inner)
    return _marked_expanded(result) if name == "expand" else result


def call(function: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    name = "S" if function is sympy.S else getattr(function, "__name__", type(function).__name__)
    if name == "Equality":
        return _equal(*arguments)
    if name in ("And", "Or") and all(isinstance(part, bool | Condition) for part in arguments):
        return condition((nodes.every if name == "And" else nodes.some)(map(holds, arguments)))
    if name in _REWRITES and len(arguments) == 1 and isinstance(arguments[0], Real | Expression):
        return _rewritten(arguments[0], name)
    if name in _FUNCTIONS and not keywords:
        return _call_method(arguments[0], "det") if name == "det" else _outward(function(*_inward(arguments)))
    raise Untraceable(f"it calls SymPy's `{name}` on a value that depends on the case")
