"""SymPy's `==` compares spellings, so that `(x + 1)**2 != x**2 + 2*x + 1`. In a claim it compares values.

One number in the types of two libraries has two spellings too: FLINT's 1/2 is not equal to Python's, and
SymPy's has another hash, so that a set or a dictionary does not find it.

Equal spellings have equal values. So only an answer of "different" is checked, and only once a run has met
an expression that is not an integer. What cannot be settled is noticed, and so is a "different" that was
given without a look at the values, as for two graphs, or for a list and a tuple.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from contextlib import suppress
from fractions import Fraction
from functools import partial
from numbers import Number
from typing import Any

from exactpma.linalg.finite_fields import FieldElement
from exactpma.linalg.kernel import Matrix
from exactpma.numbers.rationals import to_flint, to_fraction
from exactpma.runtime.libraries import sympy
from exactpma.tracing.exact_python.arithmetic import is_object_array, is_sympy
from exactpma.tracing.exact_python.field_keys import hold_keys
from exactpma.tracing.exact_python.run_state import RUN, log_comparison, notice
from exactpma.tracing.exact_python.source import is_library

_ADVICE = (
    "SymPy compares spellings, and these may spell one value; "
    "expand or simplify both sides first, or compute with Fraction and exactpma.sqrt"
)
_READING_TERMS = ("coeff", "free_symbols", "has", "nnz", "values")
# SymPy's `is_...` for these is right or None, whatever the spelling. The first three ask for the spelling.
_SURE_OR_NONE = """
    Add Mul Pow Matrix algebraic complex composite constant diagonal even finite hermitian imaginary integer
    irrational negative negative_definite negative_semidefinite nonnegative nonpositive nonzero odd positive
    positive_definite positive_semidefinite prime rational real square transcendental zero zero_matrix
""".split()  # noqa: SIM905
_SPELLED_BY_PARTS = ("BooleanFalse", "BooleanTrue", "EmptySet", "FiniteSet", "Tuple")
_DIGITS = 30
_PLAIN = frozenset([int, bool, Fraction, str, type(None)])


def compared(right: object, left: object) -> Any:
    """The left side of `==`, or the right side in its place if they are two spellings of one value."""
    if type(left) in _PLAIN and type(right) in _PLAIN and RUN.comparisons is None:
        return left
    log_comparison(right, left)
    if isinstance(left, Matrix) and isinstance(right, Matrix) and left.rows != right.rows:
        RUN.unequal_matrices += 1
    if advice := blind_equality(left, right):
        notice(advice)
    return right if RUN.met_spellings and _are_respelled(left, right) else left


def blind_equality(a: Any, b: Any) -> str | None:
    """What to write instead, if `==` says that these differ whatever they hold."""
    kind: Any = type(a)
    if kind is type(b) and kind in (list, tuple) and a and b:
        return blind_equality(a[0], b[0])  # the first members stand for all, to keep this quick
    if a is b or (kind is type(b) and kind.__eq__ is not object.__eq__):  # type: ignore[comparison-overlap]
        return None
    if "NaN" in (kind.__name__, type(b).__name__):
        return "SymPy went on with nan, as after oo - oo; treat the infinite case apart"
    others = [x for x in (a, b) if not _is_sympy_matrix(x)]
    if len(others) == 1 and not isinstance(others[0], Matrix | str | None):
        return "a SymPy matrix equals only a matrix; write M.is_zero_matrix, M[0] or sympy.Matrix(rows)"
    if _is_collection(a) and _is_collection(b) and a.__eq__(b) is NotImplemented is b.__eq__(a):
        mend = "nx.utils.graphs_equal(G, H)" if hasattr(a, "adj") else "list(...) or set(...) on both sides"
        return f"`==` does not compare what a {type(a).__name__} and a {type(b).__name__} hold; write {mend}"
    return None


def _is_sympy_matrix(value: object) -> bool:
    return is_sympy(value) and hasattr(type(value), "row_join")


def _is_collection(value: object) -> bool:
    """A library's. What equality means for a class of the user's is theirs to say."""
    return hasattr(type(value), "__iter__") and type(value) is not str and is_library(type(value).__module__)


def searched(container: object, item: object) -> Any:
    """The item, in the spelling that it has in the container."""
    if isinstance(item, FieldElement):  # it is equal to -1 in its field, but has another hash
        return as_key(container, item)
    if RUN.finite_field and isinstance(container, Set | Mapping):
        hold_keys([item, *container] if type(container) is frozenset else [item])  # it may be a constant
    if type(item) not in _PLAIN and type(container) in (list, tuple):
        _notice_blind_search(container, item)
    if RUN.met_spellings and isinstance(container, Iterable) and hasattr(container, "__len__"):
        return next((member for member in container if _are_respelled(item, member)), item)
    return item


def _notice_blind_search(members: Any, item: object) -> None:
    """The first member stands for all, since a look at each would make every search slow."""
    if members and (advice := blind_equality(item, members[0])) and not any(x is item for x in members):
        notice(advice)


def as_key(container: object, item: object) -> Any:
    """The member of a set or a dictionary that is equal to the item, even if their hashes differ."""
    if isinstance(container, set | frozenset | dict) and (
        isinstance(item, FieldElement) or has_spellings([item, container])
    ):
        return next((member for member in container if member == item), item)
    return item


def keyed(container: object) -> Any:
    """Notice two spellings of one value, which sets, dictionaries and `count` take for two values.

    A set is given Fractions for the rationals of other libraries. Each key is held against all those of the
    run, since two sets may later be joined or compared.
    """
    if RUN.finite_field and isinstance(container, set | dict):
        hold_keys(container)
    if RUN.met_spellings and type(container) is set:
        container = set(map(with_python_rationals, container))
    if RUN.met_spellings and isinstance(container, set | frozenset | dict | list):
        if isinstance(container, Counter | defaultdict) and has_spellings(list(container)):
            notice(_ADVICE)  # these answer for a key that they do not find
        for key in map(_frozen, container):
            if isinstance(key, Hashable) and key not in RUN.keys:
                if any(_are_respelled(key, other) for other in RUN.keys):
                    notice(_ADVICE)
                RUN.keys.add(key)
    return container


def new_key(container: object, key: object) -> Any:
    """The same for a key that is about to be stored."""
    if RUN.finite_field and isinstance(container, set | dict):
        hold_keys([key])
    if RUN.met_spellings and isinstance(container, set | dict):
        key = with_python_rationals(key) if isinstance(container, set) else key
        keyed(Counter([key]) if isinstance(container, Counter | defaultdict) else [key])
    return key


def of_a_set(method: Callable[..., Any], /, *arguments: Any) -> Any:
    """Call a method of a set, which takes either one member or collections of them."""
    if not RUN.met_spellings:
        return method(*arguments)
    if method.__name__ in ("add", "discard", "remove", "__contains__"):
        arguments = tuple(map(with_python_rationals, arguments))
        members = list(arguments)
    else:
        arguments = tuple(list(map(with_python_rationals, collection)) for collection in arguments)
        members = [member for collection in arguments for member in collection]
    keyed([*members, *method.__self__])  # type: ignore[attr-defined]
    return method(*arguments)


def compare_by_value() -> None:
    """Until the run ends, SymPy's expressions are equal, or false, by their values, except to SymPy itself.

    This reaches the comparisons that no edited code makes: those of `any`, `filter`, tuples and NumPy.
    """
    RUN.met_spellings = True
    if vars(sympy.Expr).get("__bool__") is _is_nonzero:
        return
    _replace(sympy.MatrixBase, "__bool__", _has_entries)
    _replace(sympy.Expr, "__bool__", _is_nonzero)
    for kind in (sympy.Add, sympy.Mul, sympy.Pow, sympy.Integer, sympy.Rational, sympy.Poly):
        _replace(kind, "__eq__", _by_value(kind.__eq__, if_equal=True))
        _replace(kind, "__ne__", _by_value(kind.__ne__, if_equal=False))


def _replace(kind: type, name: str, method: object) -> None:
    original = vars(kind).get(name)
    RUN.undo.append(partial(setattr, kind, name, original) if original else partial(delattr, kind, name))
    setattr(kind, name, method)


def _caller_wants_values() -> bool:
    return not sys._getframe(2).f_globals.get("__name__", "").startswith(("sympy.", __name__))


def _is_nonzero(value: object) -> bool:
    return not (_caller_wants_values() and _is_zero(value))


def _has_entries(matrix: Any) -> bool:
    if len(matrix) and _caller_wants_values() and matrix.is_zero_matrix is not False:
        notice("a SymPy matrix of zeros is true, like any that has entries; write is_zero_matrix")
    return len(matrix) > 0


def _by_value(comparison: Callable[[Any, Any], Any], if_equal: bool) -> Callable[[Any, Any], Any]:
    def compare(a: object, b: object) -> Any:
        answer = comparison(a, b)
        if answer is not if_equal and _caller_wants_values() and _are_respelled(a, b):
            return if_equal
        return answer

    return compare


def with_python_rationals(value: Any) -> Any:
    """A number, or a tuple or frozen set of them, with Fractions for the rationals of SymPy and FLINT."""
    if type(value) in (tuple, frozenset):
        return type(value)(map(with_python_rationals, value)) if has_spellings(value) else value
    return to_fraction(value) if _is_foreign_rational(value) else value


def _is_foreign_rational(value: object) -> bool:
    """One that a set would not take for the Fraction of the same value."""
    names = ("Rational", "Half") if is_sympy(value) else ("fmpz", "fmpq")
    return type(value).__name__ in names


def is_flint(value: object) -> bool:
    return type(value).__module__.startswith("flint.")


def may_ask_about_spelling(attribute: str) -> bool:
    return attribute.startswith("is_") or attribute in _READING_TERMS


def asked_about_spelling(attribute: str, owner: object) -> Any:
    """The owner of such an attribute. Unless it is expanded, SymPy may not answer for its value."""
    is_matrix = _is_sympy_matrix(owner)
    if is_matrix and attribute == "is_zero":
        notice("`is_zero` is false for every SymPy matrix; write is_zero_matrix")
    elif is_matrix or (is_sympy(owner) and _is_scalar(owner)):
        is_sure = attribute.removeprefix("is_") in _SURE_OR_NONE
        if not is_sure and not has_one_spelling(owner, may_be_factored=False):
            notice(f"SymPy reads `{attribute}` from the spelling; expand first, or compare values with ==")
    return owner


def has_one_spelling(value: Any, may_be_factored: bool = True) -> bool:
    """Whether values like this one are equal only if they are spelled alike, so that they can be counted."""
    if isinstance(value, tuple | frozenset) or _is_sympy_matrix(value):
        return all(has_one_spelling(member, may_be_factored) for member in value)
    if not has_spellings(value) or is_flint(value):
        return True
    if (members := _as_collection(value)) is not value:
        return has_one_spelling(members, may_be_factored)
    if isinstance(value, sympy.Poly):
        return all(map(has_one_spelling, value.coeffs()))
    if not _is_scalar(value):
        return False
    powers = value.atoms(sympy.Pow)
    roots = [power for power in powers if not power.exp.is_Integer or power.exp < 0]
    if value.atoms(sympy.Function, sympy.RootOf):
        return False
    if not all(root.base.is_Integer and root.exp == sympy.S.Half for root in roots):
        return False
    return bool(
        value == sympy.expand(value) or (may_be_factored and not roots and value == sympy.factor(value))
    )


def has_spellings(value: Any) -> bool:
    """Whether it holds something that `==` or a hash may tell apart from an equal value."""
    if isinstance(value, list | tuple | set | frozenset):
        return any(map(has_spellings, value))
    if isinstance(value, dict):
        return has_spellings(list(value.items()))
    if is_object_array(value):
        return any(has_spellings(x) and not getattr(x, "is_Rational", False) for x in value.flat)
    if is_flint(value) or _is_foreign_rational(value):
        return True
    if not is_sympy(value) or isinstance(value, type):
        return False
    if getattr(value, "is_Matrix", False) is True:
        return any(has_spellings(entry) and not entry.is_Rational for entry in value)
    if _is_scalar(value):
        return not value.is_Number
    if type(value).__name__ in _SPELLED_BY_PARTS:
        return has_spellings(value.args)
    return hasattr(value, "atoms")  # one line, set or group can be given in many ways


def _are_respelled(a: Any, b: Any) -> bool:
    """Whether they have one value, though `==` or their hashes say otherwise."""
    if not (has_spellings(a) or has_spellings(b)):
        return False
    if is_object_array(a) or is_object_array(b):
        notice(_ADVICE)
        return False
    if a == b:
        return type(a) is not type(b) or (isinstance(a, tuple) and any(map(_are_respelled, a, b)))
    return _are_equal(a, b)


def _are_equal(a: Any, b: Any) -> bool:
    if a == b:
        return True
    if is_flint(a) or is_flint(b):
        return _is_equal_in_flint(a, b) if is_flint(a) else _is_equal_in_flint(b, a)
    a, b = _as_collection(a), _as_collection(b)
    if isinstance(a, dict) and isinstance(b, dict):
        a, b = set(map(_frozen, a.items())), set(map(_frozen, b.items()))
    if isinstance(a, set | frozenset) and isinstance(b, set | frozenset):
        return len(a) == len(b) and all(any(_are_equal(x, y) for y in b) for x in a)
    if type(a) is type(b) and isinstance(a, list | tuple):
        return len(a) == len(b) and all(map(_are_equal, a, b))
    if not is_sympy(a) and not is_sympy(b):
        return False
    if isinstance(a, sympy.MatrixBase) and isinstance(b, sympy.MatrixBase):
        return a.shape == b.shape and all(map(_are_equal, a, b))
    if _is_scalar(a) and _is_scalar(b):
        return _is_zero(sympy.sympify(a).as_expr() - sympy.sympify(b).as_expr())
    if any(is_sympy(x) and not _is_scalar(x) and not _is_sympy_matrix(x) for x in (a, b)):
        notice(_ADVICE)
    return False


def _as_collection(value: Any) -> Any:
    """Python's set or tuple for SymPy's. Any other value is returned as it is."""
    kind = {"FiniteSet": frozenset, "Tuple": tuple}.get(type(value).__name__) if is_sympy(value) else None
    return kind(value.args) if kind else value


def _is_equal_in_flint(value: object, other: object) -> bool:
    """FLINT's objects say that they differ from every Fraction."""
    if isinstance(other, FieldElement):
        notice("FLINT does not know the elements of exactpma's fields; compare int() of each")
    if isinstance(other, Fraction) or getattr(other, "is_Rational", False) is True:
        other = to_fraction(other)
        return bool(value == (other.numerator if other.denominator == 1 else to_flint(other)))
    return False


def _frozen(value: object) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value


def _is_scalar(value: Any) -> bool:
    """A number, an expression or a `Poly`, whose own `==` also compares the ring that SymPy chose for it."""
    if is_sympy(value):
        is_expression = hasattr(value, "as_coeff_Mul") and not value.is_Matrix
        return is_expression or getattr(value, "is_Poly", False) is True
    return isinstance(value, Number) or hasattr(value, "_sympy_")


def _is_surely_nonzero(number: Any) -> bool:
    """SymPy tracks the error of its evaluation, and `strict` refuses when no digit is sure."""
    with suppress(ArithmeticError):
        parts = number.evalf(_DIGITS, strict=True).as_real_imag()
        return all(part.is_Number for part in parts) and any(parts)  # it returns what it cannot evaluate
    return False


def _is_of_polynomials(part: Any) -> bool:
    if part.is_Pow:
        return bool(part.exp.is_Integer)
    return type(part).__name__ in ("Add", "Mul", "Symbol", "Dummy", "ImaginaryUnit", "Pi") or part.is_Rational


def _is_zero(gap: Any) -> bool:
    if gap.is_number and _is_surely_nonzero(gap):
        return False
    gap = sympy.cancel(sympy.expand(gap))
    if gap.is_Number:
        return bool(gap == 0)
    if gap.is_number:
        with suppress(sympy.polys.polyerrors.BasePolynomialError, NotImplementedError):
            return bool(sympy.minimal_polynomial(gap).is_Symbol)
    elif all(map(_is_of_polynomials, sympy.preorder_traversal(gap))):
        return False  # a quotient of polynomials, which `cancel` would have made 0
    notice(_ADVICE)
    return False
