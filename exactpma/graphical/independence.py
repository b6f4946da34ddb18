"""Conditional independence in a model: one statement with `ci`, or every statement with `structure`."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import cast

from exactpma.graphical.models.answers import Independence
from exactpma.graphical.models.gaussian import GaussianModel, as_model
from exactpma.graphical.models.ising import IsingModel
from exactpma.graphical.models.model import Model, ModelLike, exact_entries_mend, note_rounding
from exactpma.graphical.models.variables import (
    SHOWN,
    Pair,
    Statement,
    Variables,
    arrows_of,
    edge_text,
    edges_of,
    graph_of,
    is_directed,
    variables_text,
)
from exactpma.graphical.statement_sets import (
    Families,
    GaussoidViolation,
    d_separations,
    separations,
    statements_in,
    violations,
)
from exactpma.linalg.subsets import mask_of, subset_of
from exactpma.minors.engine import principal_minors
from exactpma.runtime.budget import poll, time_limit
from exactpma.runtime.errors import InputError, LimitError, as_typed, option
from exactpma.runtime.libraries import nx
from exactpma.runtime.progress import track
from exactpma.runtime.wording import abridged

MAX_GAUSSIAN = 18
MAX_DISCRETE = 12
_CINET_SHOWN = 700
_CINET_CHARACTERS = {"10": "0", "00": "1", "01": "*"}  # by the bits for "independent" and "undefined"


def ci(
    model: ModelLike,
    left: Variables,
    right: Variables,
    given: Variables = (),
    *,
    timeout: float | None = None,
) -> Independence:
    """Decide whether `left` is independent of `right` given `given`, in a model or a covariance matrix.

    Parameters
    ----------
    model
        A model, or a covariance matrix.
    left, right, given
        Each a variable or a list of them: names, or indices from 0.
    timeout
        In seconds.

    Returns
    -------
    An `Independence`: the exact answer and CMI and, for a sample, a p-value.

    Raises
    ------
    InputError
        The matrix is no covariance, or a variable is unknown, ambiguous or repeated.
    TimeoutError
        The time ran out.

    Examples
    --------
    >>> result = ci([[2, 1], [1, 2]], 0, 1)
    >>> result.status, result.rho_squared, result.cmi
    ('dependent', Fraction(1, 4), <exact 0.1438410362…>)
    """
    with time_limit(timeout):
        law = as_model(model)
        result = law._test(*law._question(left, right, given))
        if result.cmi is not None and law._is_rounding(result.cmi):
            sides = f"{variables_text(result.left, law.names)} and {variables_text(result.right, law.names)}"
            note_rounding(sides, exact_entries_mend())
    return result


@dataclass(frozen=True)
class Structure:
    """The independences of a model, and how they compare with separation in the graph of `edges`.

    `edges` is None for a singular covariance, which has no graph of its own. If `directed`, each is a pair
    (parent, child) of a DAG, and separation is d-separation.

    Examples
    --------
    >>> structure([[3, 2, 1], [2, 4, 2], [1, 2, 3]]).cinet
    '111011'
    """

    names: tuple[str, ...]
    edges: tuple[Pair, ...] | None
    _independent: Families
    _undefined: Families
    directed: bool = False

    @property
    def n(self) -> int:
        return len(self.names)

    @property
    def graph(self) -> "nx.Graph | None":
        """The NetworkX graph of `edges` on the nodes 0..n-1, each with its `name`; None if there is none."""
        return None if self.edges is None else graph_of(self.edges, self.names, directed=self.directed)

    @cached_property
    def statements(self) -> tuple[Statement, ...]:
        """The triples (i, j, K) with i independent of j given K, in the order of `cinet`."""
        return statements_in(self._independent)

    @cached_property
    def undefined(self) -> tuple[Statement, ...]:
        """The triples in which K determines the Gaussian variable i or j."""
        return statements_in(self._undefined)

    @cached_property
    def cinet(self) -> str:
        """One character a triple: 0 for independent, 1 for dependent, * for undefined."""
        masks = [mask_of(given) for size in range(self.n - 1) for given in combinations(range(self.n), size)]
        pieces = []
        for (i, j), family in self._independent.items():
            holds, open_ = (f"{bits:0{1 << self.n}b}"[::-1] for bits in (family, self._undefined[i, j]))
            avoiding = (mask for mask in masks if not mask & (1 << i | 1 << j))
            pieces.append("".join(_CINET_CHARACTERS[holds[m] + open_[m]] for m in avoiding))
        return "".join(pieces)

    @cached_property
    def _separated(self) -> Families:
        """The defined statements that the graph predicts. With no graph, it is those that hold."""
        if self.edges is None:
            return self._independent
        separated = (d_separations if self.directed else separations)(self.n, self.edges)
        return {pair: family & ~self._undefined[pair] for pair, family in separated.items()}

    @property
    def faithful(self) -> bool | None:
        """Whether the independences are exactly the graph's separations; None when there is no graph."""
        return None if self.edges is None else self._separated == self._independent

    @cached_property
    def unfaithful(self) -> tuple[Statement, ...]:
        """The independences that the graph does not show."""
        return statements_in(self._independent, outside=self._separated)

    @cached_property
    def non_markov(self) -> tuple[Statement, ...]:
        """The dependences that the graph denies."""
        return statements_in(self._separated, outside=self._independent)

    @cached_property
    def gaussoid_violation(self) -> GaussoidViolation | None:
        """The first broken axiom, among those that involve no undefined statement."""
        return next(violations(self.n, self._independent, self._undefined), None)

    @property
    def is_gaussoid(self) -> bool | None:
        """None when some statements are undefined and the others break no axiom."""
        if self.gaussoid_violation:
            return False
        return None if any(self._undefined.values()) else True

    def describe(self, statement: Statement) -> str:
        i, j, given = statement
        condition = f" | {variables_text(given, self.names)}" if given else ""
        return f"{self.names[i]} ⊥ {self.names[j]}{condition}"

    def _lines(self, most: int | None = SHOWN) -> Iterator[str]:
        def section(title: str, statements: tuple[Statement, ...]) -> Iterator[str]:
            if statements:
                yield f"{title}:"
                yield from abridged(statements, self.describe, most)

        graph, separated = ("DAG", "d-separated") if self.directed else ("graph", "separated")
        faithful = {True: f"faithful to the {graph}", False: f"not faithful to the {graph}", None: "no graph"}
        gaussoid = {True: "; a gaussoid", False: "; not a gaussoid", None: ""}
        total = len(self._independent) << self.n >> 2
        verdicts = faithful[self.faithful] + gaussoid[self.is_gaussoid]
        yield f"{len(self.statements):,} of {total:,} statements hold; {verdicts}"
        if self.edges is None:
            yield f"the covariance is singular, so it has no graph; give one with {option('graph', ...)}"
        else:
            links = (edge_text(edge, self.names, directed=self.directed) for edge in self.edges)
            yield f"{graph}: {', '.join(links) or 'no edges'}"
        yield from section("independent", self.statements)
        yield from section(f"independent, yet not {separated} in the {graph}", self.unfaithful)
        yield from section(f"{separated} in the {graph}, yet dependent", self.non_markov)
        yield from section("undefined, as the given variables determine one of the two", self.undefined)
        if broken := self.gaussoid_violation:
            denial = "neither" if broken.axiom == "weak transitivity" else "not both"
            yield from section(f"{broken.axiom} fails, for these hold", broken.premises)
            yield from section(f"but {denial} of", broken.conclusions)
        if most is None or total <= _CINET_SHOWN:
            yield f"CInet: {self.cinet}"

    def __str__(self) -> str:
        return "\n".join(self._lines())

    __repr__ = __str__


def structure(
    model: ModelLike,
    graph: "nx.Graph | Iterable[tuple[Hashable, Hashable]] | None" = None,
    *,
    jobs: int | None = None,
    timeout: float | None = None,
) -> Structure:
    """Every independence of two variables given a set of others.

    Parameters
    ----------
    model
        A model, or a covariance matrix.
    graph
        To compare with: a list of edges, a `networkx.Graph`, or a `DiGraph` for d-separation. By default it
        is the model's own, which for structural equations is their DAG.
    jobs, timeout
        Threads, and seconds.

    Returns
    -------
    A `Structure`.

    Raises
    ------
    InputError
        The graph does not fit the model, or the model uses pairwise deletion.
    LimitError
        There are more than 18 Gaussian variables, or 12 discrete ones.
    TimeoutError
        The time ran out.

    Examples
    --------
    >>> found = structure([[3, 2, 1, 2], [2, 4, 2, 1], [1, 2, 7, 1], [2, 1, 1, 6]])
    >>> found.statements, found.faithful
    (((0, 2, (1,)),), False)
    """
    law = as_model(model)
    if law._gaps:
        raise InputError(
            f"pairwise deletion gives no one law, so it has no structure; use {option('missing', 'drop')}"
        )
    graph = getattr(law, "dag", None) if graph is None else graph
    directed = is_directed(graph)
    read_edges = arrows_of if directed else edges_of
    edges = None if graph is None else read_edges(graph, law.names, law._numbered_labels)
    limit = MAX_GAUSSIAN if isinstance(law, GaussianModel) else MAX_DISCRETE
    if law.n > limit:
        mend = as_typed(command="choose some with --columns", python="use fewer")
        raise LimitError(
            f"the model has {law.n} variables, and listing every statement stops at {limit}; "
            f"{mend}, or test single statements with ci"
        )
    with time_limit(timeout):
        if isinstance(law, GaussianModel) and law._matrix.is_rational:
            independent, undefined = _from_minors(law, jobs, timeout)
        else:
            independent, undefined = one_by_one(law)
    if edges is None and isinstance(law, IsingModel):
        edges = law.edges
    elif edges is None and (not isinstance(law, GaussianModel) or law.is_regular):
        full = (1 << law.n) - 1
        edges = tuple(
            pair for pair, family in independent.items() if not family >> (full ^ mask_of(pair)) & 1
        )
    return Structure(law.names, edges, independent, undefined, directed)


def one_by_one(model: Model) -> tuple[Families, Families]:
    """The independent and the undefined families, by one test a statement."""
    independent = dict.fromkeys(combinations(range(model.n), 2), 0)
    undefined = dict(independent)
    with track("independences", 1 << model.n, "sets") as advance:
        for mask in range(1 << model.n):
            given = subset_of(mask)
            for i, j in combinations([k for k in range(model.n) if k not in given], 2):
                poll()
                answer = model._independent((i,), (j,), given)
                independent[i, j] |= bool(answer) << mask
                undefined[i, j] |= (answer is None) << mask
            advance(1)
    return independent, undefined


def _from_minors(model: GaussianModel, jobs: int | None, timeout: float | None) -> tuple[Families, Families]:
    """i and j are independent given K iff p(ijK) p(K) = p(iK) p(jK), once K is cut down to a basis."""
    n, inverted = model.n, model.source == "precision"
    kernel, level = model._matrix, model._rounding_level
    near: Statement | None = None  # a dependence that may be rounding: rho² is gap / product
    noise = level.denominator.bit_length()
    minors = [1] * (1 << n)
    # Scaling the rows multiplies both sides of the identity alike.
    for subset, value in principal_minors(kernel._integer_form[0], jobs=jobs, timeout=timeout).items():
        minors[mask_of(subset)] = cast(Fraction, value).numerator
    if inverted:  # by Jacobi's identity, the covariance has the complementary minors
        minors.reverse()
    bases = [0]
    for k in range(n):
        bases += [basis | 1 << k if minors[basis | 1 << k] else basis for basis in bases]
    independent, undefined = {}, {}
    with track("independences", n * (n - 1) // 2, "pairs") as advance:
        for i, j in combinations(range(n), 2):
            poll()
            first, second, masks = 1 << i, 1 << j, [0]
            for k in set(range(n)) - {i, j}:
                masks += [mask | 1 << k for mask in masks]
            holds, open_ = bytearray(b"0" * (1 << n)), bytearray(b"0" * (1 << n))
            for mask in masks:
                basis = bases[mask]
                product = minors[basis | first] * minors[basis | second]
                if not product:
                    open_[mask] = ord("1")
                elif not (gap := product - minors[basis] * minors[basis | first | second]):
                    holds[mask] = ord("1")
                elif level and not near and product.bit_length() - gap.bit_length() >= noise:
                    near = i, j, subset_of(mask)
            independent[i, j], undefined[i, j] = int(holds[::-1], 2), int(open_[::-1], 2)
            advance(1)
    if near:
        names, (i, j, given) = model.names, near
        note_rounding(f"{names[i]} and {names[j]} given {variables_text(given, names)}", exact_entries_mend())
    return independent, undefined
