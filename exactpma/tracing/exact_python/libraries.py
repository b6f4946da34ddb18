"""The list of what is exact in other libraries, and what to write in place of the rest.

A function that is not listed is inexact as soon as a claim names it, even if it returns a whole number or a
truth value. What a listed function returns is still looked at.
"""

import math
import operator
import statistics
import sys
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from inspect import unwrap
from types import MethodType
from typing import Any

from exactpma.linalg.kernel import Matrix
from exactpma.runtime.libraries import np, sympy
from exactpma.tracing.exact_python.arithmetic import divide, is_object_array, power, whole_part
from exactpma.tracing.exact_python.run_state import notice
from exactpma.tracing.exact_python.source import blocks, home
from exactpma.tracing.exact_python.spellings import compared

_EXACT_PACKAGES = {"exactpma", "galois", "networkx", "sympy"}
_INEXACT_STANDARD_MODULES = {
    "_decimal",
    "_pydecimal",
    "array",
    "cmath",
    "ctypes",
    "decimal",
    "math",
    "statistics",
}
_EXACT_IN_MATH = {
    math.comb, math.factorial, math.gcd, math.isfinite, math.isinf, math.isnan,
    math.isqrt, math.lcm, math.perm, math.prod, math.trunc,
    statistics.median_high, statistics.median_low, statistics.mode, statistics.multimode,
}  # fmt: skip
_AVERAGES = (statistics.harmonic_mean, statistics.median, statistics.pvariance, statistics.variance)
_EXACT_IN_FLINT = ("fmpz", "fmpq", "nmod", "fq_")
# These parts of NetworkX decide in floats, even where they return nodes or whole numbers.
_INEXACT_IN_NETWORKX = {
    "approximation", "centrality", "community", "drawing", "geometric", "linalg", "link_analysis",
    "similarity", "threshold", "time_series",
}  # fmt: skip
_INEXACT_IN_SYMPY = {"lambdify", "nsimplify", "nsolve"}
_WHOLE_MATRICES_OF_GRAPHS = {"adjacency_matrix", "laplacian_matrix", "to_numpy_array"}

SYMPY_COULD_NOT_TELL = "SymPy could not tell, and answered None; compare values with ==, < or >"
_DEFAULT_MEND = "compute with integers, Fractions and exactpma.sqrt"
_MENDS = {
    "sqrt": "write exactpma.sqrt(x) or x ** (1/2)",
    "pow": "write x ** y",
    "fabs": "write abs(x)",
    "fsum": "write sum(values)",
    "isclose": "compare with ==",
    "allclose": "compare with ==",
    "log": "compare products in place of their logarithms",
    "log2": "compare products in place of their logarithms",
    "det": "write Kernel(rows).det()",
    "inv": "write Kernel(rows).inverse()",
    "solve": "write Kernel(rows).inverse()",
    "matrix_rank": "write Kernel(rows).rank()",
    "number_of_spanning_trees": "take a minor of Kernel(nx.laplacian_matrix(G).toarray())",
    "comb": "write math.comb",
    "Decimal": "use Fraction",
    **dict.fromkeys(("eig", "eigh", "eigvals", "eigvalsh"), "write Kernel(rows).eigenvalues()"),
    **dict.fromkeys(("svd", "svdvals"), "write Matrix(rows).singular_values()"),
    "cholesky": "write Kernel(rows).is_positive_definite",
    "laplacian_spectrum": "write exactpma.graphs.laplacian(G).eigenvalues()",
    "adjacency_spectrum": "write exactpma.graphs.adjacency(G).eigenvalues()",
}


def advice_for(thing: object) -> str:
    """Why a function, a class or an object is not taken as exact, and what to write."""
    if not hasattr(thing, "__name__"):
        thing = type(thing)
    library = home(thing).partition(".")[0].lstrip("_")
    return f"`{thing.__name__}` of {library} is not exact; {_MENDS.get(thing.__name__, _DEFAULT_MEND)}"


def is_exact_class(kind: type) -> bool:
    """Whether the objects of a library's class are exact. NumPy's are converted, and do not come here."""
    library = kind.__module__.partition(".")[0]
    if library == "flint":
        return kind.__name__.startswith(_EXACT_IN_FLINT)
    if library in sys.stdlib_module_names:
        return library not in _INEXACT_STANDARD_MODULES
    return library in _EXACT_PACKAGES


def exact_version(function: Any, returned: Callable[[Any], Any]) -> Any:
    """What stands for a library's function or class in an exact run. None if it is not known to be exact.

    `returned` looks at a result that the claim itself may never see, such as that of a `key`.
    """
    library = home(function).partition(".")[0]
    if library == "numpy":
        from exactpma.tracing.exact_python import numpy_calls

        return numpy_calls.exact_version(function)
    if function in _REPLACED:
        return partial(_then, returned, _REPLACED[function])
    if function is float:
        return _Float
    if isinstance(function, type):
        return function if is_exact_class(function) else None
    if library == "networkx":
        stand_in = _in_networkx(function)
        return stand_in and partial(_then, returned, stand_in)
    if library in sys.stdlib_module_names:
        return function if library not in _INEXACT_STANDARD_MODULES or function in _EXACT_IN_MATH else None
    name = getattr(function, "__name__", "")
    if library == "sympy" and name in _CHECKED_IN_SYMPY:
        return partial(_CHECKED_IN_SYMPY[name], function)
    return function if library in _EXACT_PACKAGES and name not in _INEXACT_IN_SYMPY else None


def exact_method(method: MethodType) -> Callable[..., Any] | None:
    """What stands for a method of a library's object. None if it stands for itself."""
    module, name = home(method), getattr(method, "__name__", "")
    if module.startswith("sympy.") and (name == "equals" or name.startswith("is_")):
        return partial(_answered, method)
    if module.startswith("networkx.classes.") and name == "size":
        return partial(_size_of_graph, method.__self__)
    if method.__func__ is Matrix.to_numpy:
        from exactpma.tracing.exact_python import numpy_calls

        return lambda dtype=object: numpy_calls.exact_version(np.array)(method.__self__, dtype=dtype)
    return None


def _answered(question: Callable[..., bool | None], /, *arguments: object, **keywords: object) -> bool | None:
    answer = question(*arguments, **keywords)
    if answer is None:
        notice(SYMPY_COULD_NOT_TELL)
    return answer


def _all_roots(roots: Callable[..., Any], /, *arguments: object, **keywords: object) -> Any:
    """SymPy leaves out the roots that it cannot write with radicals."""
    from sympy.polys.polyerrors import UnsolvableFactorError

    try:
        roots(*arguments, **keywords | {"strict": True, "filter": None, "predicate": None})
    except UnsolvableFactorError:
        notice("`roots` of sympy found only some of the roots; write Poly(...).all_roots()")
    return roots(*arguments, **keywords)


def _all_solutions(solve: Callable[..., Any], f: object, *unknowns: object, **flags: object) -> Any:
    """`solve` can be made to find every solution of one polynomial equation, or of linear ones. No more."""
    with suppress(NotImplementedError, AttributeError, sympy.BasePolynomialError):
        equations = sympy.flatten([f])
        sides = [sympy.sympify(x.lhs - x.rhs if isinstance(x, sympy.Eq) else x).as_expr() for x in equations]
        symbols = sympy.flatten(unknowns) or sympy.Tuple(*sides).free_symbols
        polynomials = [sympy.Poly(side.as_numer_denom()[0], *symbols) for side in sides]
        if len(sides) == len(symbols) == 1 or all(polynomial.is_linear for polynomial in polynomials):
            return solve(f, *unknowns, **flags | {"incomplete": False})
    notice("`solve` of sympy may find only some of the solutions; write Poly(...).all_roots() or solveset")
    return solve(f, *unknowns, **flags)


_CHECKED_IN_SYMPY: dict[str, Callable[..., Any]] = {
    "ask": _answered,
    "roots": _all_roots,
    "solve": _all_solutions,
}


def inexact_version(function: object) -> Any:
    """A function that is not listed, made to work as it would in plain Python, for `aim` or `floats=True`."""
    if home(function).startswith(("numpy", "scipy")) and not isinstance(function, type):
        from exactpma.tracing.exact_python import numpy_calls

        return partial(numpy_calls.on_machine_numbers, function)
    return function


def _then(returned: Callable[[Any], Any], function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    return returned(function(*arguments, **keywords))


def _in_networkx(function: Any) -> Any:
    name, module = function.__name__, function.__module__  # not `home`, which is that of its decorator
    if name in _WHOLE_MATRICES_OF_GRAPHS:
        return partial(_matrix_of_graph, name)
    if name == "incidence_matrix":
        return partial(_incidence_matrix, function)
    if name == "from_numpy_array":
        return graph_of_matrix
    if name in ("max_weight_matching", "min_weight_matching"):
        return partial(_matching, function)
    code = getattr(unwrap(function), "__code__", None)
    names = {name for block in blocks(code) for name in block.co_names} if code else set()
    if _INEXACT_IN_NETWORKX.intersection(module.split(".")) or names & {"numpy", "scipy"}:
        return None
    return function


def _matrix_of_graph(
    name: str, graph: Any, nodelist: Any = None, *, weight: str | None = "weight", dtype: Any = None
) -> Any:
    """NetworkX would store it as floats or as integers of 64 bits, whatever the weights are."""
    position = {node: k for k, node in enumerate(graph if nodelist is None else nodelist)}
    matrix = np.zeros((len(position), len(position)), dtype=object)
    for a, b, data in graph.edges(data=True):
        if a in position and b in position:
            matrix[position[a], position[b]] += data.get(weight, 1)
            if a != b and not graph.is_directed():
                matrix[position[b], position[a]] += data.get(weight, 1)
    if name == "laplacian_matrix":
        matrix = np.diag(matrix.sum(axis=1)) - matrix
    return _as_asked(matrix, dtype, is_sparse=name != "to_numpy_array")


def _incidence_matrix(function: Any, /, *arguments: Any, dtype: Any = None, **keywords: Any) -> Any:
    """Without weights, NetworkX's own has only the entries 0, 1 and -1."""
    if len(arguments) > 4 or keywords.get("weight") is not None:
        return function(*arguments, dtype=dtype, **keywords)
    matrix = function(*arguments, dtype=int, **keywords).toarray().astype(object)
    return _as_asked(matrix, dtype, is_sparse=True)


def _as_asked(matrix: Any, dtype: Any, is_sparse: bool) -> Any:
    """The exact array for a matrix of objects that NetworkX would give with this type."""
    from exactpma.tracing.exact_python import arrays

    exact = arrays.as_operand(matrix.view(arrays.ExactArray), dtype)
    exact.was_declared_integer = np.dtype(dtype).kind in "iu"
    exact.was_sparse = is_sparse
    return exact


def _size_of_graph(graph: Any, weight: str | None = None) -> Any:
    """NetworkX halves the sum of the weighted degrees in floats."""
    total = sum(degree for _, degree in graph.degree(weight=weight))
    return total // 2 if weight is None else divide(total, 2)


def graph_of_matrix(matrix: Any, *arguments: Any, **keywords: Any) -> Any:
    """`from_numpy_array`, which takes no array of objects. It is given their positions, counted from 1."""
    from networkx.convert_matrix import from_numpy_array

    if not is_object_array(matrix):
        return from_numpy_array(matrix, *arguments, **keywords)
    with suppress(OverflowError):
        if ((whole := np.array(matrix, dtype=int)) == matrix).all():
            return from_numpy_array(whole, *arguments, **keywords)
    if arguments or keywords.get("parallel_edges"):
        raise TypeError("parallel edges are counted in integers")
    positions = np.arange(1, matrix.size + 1).reshape(matrix.shape)
    graph = from_numpy_array(np.where(matrix != 0, positions, 0), **keywords)
    for *_, data in graph.edges(data=True):
        data.update({name: matrix.flat[position - 1] for name, position in data.items()})
    return graph


def _matching(function: Any, graph: Any, *arguments: Any, **keywords: Any) -> Any:
    if any(isinstance(x, Fraction) for *_, data in graph.edges(data=True) for x in data.values()):
        notice("NetworkX matches in floats unless the weights are of type int; scale them to integers")
    return function(graph, *arguments, **keywords)


class _FloatType(type):
    """`float` as a claim sees it. A conversion is noticed even where it is a `key`; `isinstance` is not."""

    def __call__(cls, *value: Any) -> float:
        number = float(*value)
        if not math.isinf(number):
            notice("`float` rounds; leave it out, since exact numbers compare and print as they are")
        return number

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, float)

    @property
    def dtype(cls) -> Any:
        """NumPy reads this from `dtype=float`."""
        return np.dtype(float)


class _Float(float, metaclass=_FloatType):
    pass


def _of_fractions(function: Callable[..., Any], values: Any, *arguments: Any, **keywords: Any) -> Any:
    """The statistics module gives floats for integers, and fractions for fractions."""
    return function([Fraction(x) if isinstance(x, int) else x for x in values], *arguments, **keywords)


def _mean(values: Any) -> Any:
    """That of the statistics module takes no roots."""
    values = list(values)
    return divide(sum(values), len(values)) if values else statistics.mean(values)


_REPLACED: dict[Any, Callable[..., Any]] = {
    pow: lambda base, exp, mod=None: power(base, exp) if mod is None else pow(base, exp, mod),
    math.floor: partial(whole_part, math.floor),
    math.ceil: partial(whole_part, math.ceil),
    statistics.mean: _mean,
    operator.eq: lambda a, b: compared(b, a) == b,
    operator.ne: lambda a, b: compared(b, a) != b,
    operator.pow: power,
    operator.truediv: divide,
    **{function: partial(_of_fractions, function) for function in _AVERAGES},
}
