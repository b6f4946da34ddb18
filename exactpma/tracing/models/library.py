"""exactpma's own functions on traced kernels. A check is its definition, and seeks no witness."""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any

from exactpma import pma
from exactpma.formula import nodes
from exactpma.formula.nodes import Node
from exactpma.linalg.domains import domain_of
from exactpma.linalg.finite_fields import FiniteField
from exactpma.linalg.kernel import Kernel, as_kernel
from exactpma.linalg.spectra import majorisation
from exactpma.linalg.subsets import Subset
from exactpma.linalg.unpacking import as_entry
from exactpma.minors.table import ListedMinors, subsets_to_order
from exactpma.runtime.arguments import MatrixLike
from exactpma.tracing.exact_python.source import home
from exactpma.tracing.merging import Selection, is_traced, merge, settle
from exactpma.tracing.models import graphical, networks
from exactpma.tracing.models.builtin_calls import REDUCTIONS
from exactpma.tracing.models.irrationals import logarithm
from exactpma.tracing.run import Untraceable, current
from exactpma.tracing.values import Traced, condition, holds

_MOST_ITEMS = 14  # for what reads every subset
# These use only sums, products and the methods of a Kernel.
_GENERIC = {"Kernel", "Matrix", "determinant", "cycle_sum", "covariances", "root", "sqrt"}


class Check(Traced):
    """Stands for a `Finding`."""

    attributes = ("holds",)

    def __init__(self, test: Node, applies: Node = nodes.TRUE) -> None:
        self._test, self._applies = test, applies
        self.holds = merge(applies, condition(test), None)

    def where_true(self) -> Node:
        current().require(self._applies)
        return self._test


class _Term(Traced):
    attributes = ("parts", "sign", "cycle_sums", "value")

    def __init__(self, term: object) -> None:
        self.__dict__.update(vars(term))


def _subsets(n: int, order: int | None = None) -> Iterator[Subset]:
    if n > _MOST_ITEMS:
        raise Untraceable(f"it reads the subsets of more than {_MOST_ITEMS} items")
    return subsets_to_order(n, min(n, order or n))


def _principal_minors(matrix: MatrixLike, max_order: int | None = None, **_: object) -> ListedMinors:
    K = as_kernel(matrix)
    current().require(nodes.truth(max_order is None or max_order >= 1))
    return ListedMinors(K.n, {subset: K.minor(subset) for subset in _subsets(K.n, max_order)}, K.names)


def _mass(K: Kernel, present: Any, absent: Any) -> Any:
    items = sorted({*present, *absent})
    block = Kernel([[K[i, j] - (i == j and i in absent) for j in items] for i in items])
    return (-1) ** len(absent) * block.det()


def _masses(K: Kernel) -> dict[Subset, Any]:
    return {J: _mass(K, J, set(range(K.n)) - set(J)) for J in [(), *_subsets(K.n)]}


def _admissible(K: Kernel) -> Node:
    return nodes.every(nodes.conjunction(holds(m.imag == 0), holds(m.real >= 0)) for m in _masses(K).values())


def _probability(
    kernel: Any, present: Any = (), absent: Any = (), *, given: Any = (), given_absent: Any = ()
) -> Any:
    from exactpma.dpp.probabilities import checked_event

    K = as_kernel(kernel)
    inside, outside = checked_event(K, present, absent)
    held, missed = checked_event(K, given, given_absent)
    current().require(holds(known := _mass(K, held, missed)))
    inside, outside = (*inside, *held), tuple({*outside, *missed})
    return 0 if set(inside) & set(outside) else _mass(K, inside, outside) / known


def _ensemble(matrix: MatrixLike, sign: int) -> Kernel:
    """K (I + sign·K)⁻¹, as a matrix of cofactors over one determinant."""
    K = as_kernel(matrix)
    identity = Kernel.identity(K.n)
    current().require(holds((shifted := identity + K if sign > 0 else identity - K).det()))
    return Kernel((identity - shifted.inverse()) * sign, K.names)


def _signed(K: Kernel) -> Node:
    pairs = combinations(range(K.n), 2)
    return nodes.every(holds((K[j, i] == K[i, j]) | (K[j, i] == -K[i, j])) for i, j in pairs)


def _dense(K: Kernel) -> Node:
    return nodes.every(holds(K[i, j]) for i in range(K.n) for j in range(K.n) if i != j)


def _condition3(K: Kernel) -> Node:
    from exactpma.pma.properties import COMBINATIONS, tour_products

    if not K.domain.ordered:
        raise Untraceable("it asks for Condition 3 of a kernel that may not be real")
    products = (tour_products(K, items) for items in combinations(range(K.n), 4))
    return nodes.every(holds(a * x + b * y + c * z) for x, y, z in products for a, b, c in COMBINATIONS)


def _assume(hypothesis: object) -> None:
    if isinstance(hypothesis, Iterator) or callable(hypothesis):
        raise Untraceable("`assume` is given no condition")
    current().assume(holds(hypothesis))


def _decomposition(matrix: Any, subset: Any) -> Any:
    return Selection((holds(term.value), _Term(term)) for term in pma.decomposition(matrix, subset))


def _equivalent(first: MatrixLike, second: MatrixLike, **_: object) -> Any:
    A, B = as_kernel(first), as_kernel(second)
    if A.names != B.names:
        raise Untraceable("it compares kernels on different items")
    if isinstance(A.domain, FiniteField) != isinstance(B.domain, FiniteField):
        raise Untraceable("it compares a kernel over a finite field with one of numbers")
    return _Equivalence(nodes.every(holds(A.minor(J) == B.minor(J)) for J in _subsets(A.n)))


class _Equivalence(Check):
    attributes = ("equivalent",)

    @property
    def equivalent(self) -> Any:
        return self.holds


def _majorises(x: Any, y: Any) -> Any:
    first, second = ([as_entry(value) for value in side] for side in (x, y))
    if not all(domain.ordered for domain in map(domain_of, first + second) if domain):
        raise Untraceable("it gives majorises numbers that may have no order")
    ascending = map(REDUCTIONS[sorted], (first, second))
    return condition(nodes.every(map(holds, majorisation(*ascending))))


_MODELLED: dict[str, Callable[..., Any]] = {
    "principal_minors": _principal_minors,
    "point_masses": lambda kernel, **_: _masses(as_kernel(kernel)),
    "probability": _probability,
    "to_ensemble": lambda kernel: _ensemble(kernel, -1),
    "from_ensemble": lambda ensemble: _ensemble(ensemble, 1),
    "check_admissible": lambda matrix, **_: Check(_admissible(as_kernel(matrix))),
    "check_signed": lambda matrix: Check(_signed(as_kernel(matrix))),
    "check_dense": lambda matrix: Check(_dense(as_kernel(matrix))),
    "check_condition3": lambda matrix, **_: Check(_condition3(as_kernel(matrix)), _signed(as_kernel(matrix))),
    "decomposition": _decomposition,
    "equivalent": _equivalent,
    "log": logarithm,
    **graphical.MODELLED,
}


def name_of(function: object) -> str:
    """Its name, if it is exactpma's."""
    return getattr(function, "__qualname__", "") if home(function).startswith("exactpma.") else ""


def modelled(
    function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> Callable[..., Any] | None:
    """What to run in place of a function of exactpma's. None where it is not one, or is to run as it is."""
    if arguments and (model := networks.modelled(function, arguments[0])):
        return model
    name = name_of(function)
    if name in ("assume", "note", "aim"):
        return _assume if name == "assume" else lambda *_, **__: None
    if name == "majorises":  # a generator hides whether its numbers are traced
        return _majorises
    if name in _GENERIC:
        return lambda *given, **words: function(*map(settle, given), **words)
    return _MODELLED.get(name) if name and is_traced((arguments, keywords)) else None
