"""Learn a signed DPP by the method of moments.

The counts are exact. The tests of significance and the fit are statistics, and use floats. The kernel that
comes out is rational, and what is said of its admissibility is exact.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

from exactpma import pma
from exactpma.dpp.admissibility import decide_admissible
from exactpma.dpp.baskets import pack_baskets
from exactpma.dpp.moments import CountedMoments, GivenMoments
from exactpma.dpp.repairing import Repair, move_to_contraction
from exactpma.dpp.significance import significant_shape, unsigned_triple
from exactpma.dpp.signs import SignFitter, ranked_cycles
from exactpma.graphs.signed import Cycle, Edge, SignedGraph
from exactpma.linalg.gf2 import Span
from exactpma.linalg.kernel import Kernel
from exactpma.minors.engine import first_difference
from exactpma.minors.table import Minors, braced
from exactpma.numbers.rationals import to_fraction
from exactpma.pma.admissibility import NegativeMass
from exactpma.pma.finding import Finding
from exactpma.pma.signed.shape import read_shape
from exactpma.runtime.arguments import BasketsLike, NumberLike, whole
from exactpma.runtime.budget import Deadline
from exactpma.runtime.errors import InputError, StatisticalWarning, option, quoted, warn

_MAX_BASKETS = 10**12


@dataclass(frozen=True)
class Estimate:
    """A learnt kernel. `edges` maps each significant pair to +1 (it repels) or -1 (it attracts).

    `undetermined` lists independent positive cycles whose signs are guesses: the data fix the kernel's
    minors up to these signs. `higher_moments` counts those of order 3 and more that were needed. `repair`
    says how far the kernel moved, if it was made admissible.

    Examples
    --------
    >>> learn([[0, 1], []] * 41 + [[0], [1]] * 9).edges
    {(0, 1): -1}
    """

    kernel: Kernel
    edges: Mapping[Edge, int]
    undetermined: tuple[Cycle, ...]
    admissible: Finding[NegativeMass]
    basket_count: int | None
    higher_moments: int
    repair: Repair | None
    _settled: tuple[int, ...] = field(repr=False)

    def is_determined(self, cycle: Sequence[int]) -> bool:
        """Whether the data settle the sign of the product along a positive cycle of `edges`."""
        graph, span = self._equations
        if graph.cycle_sign(cycle) < 0:
            raise InputError(
                f"the cycle {tuple(cycle)} is negative, so no moment has its sign; give a positive one"
            )
        return not self.undetermined or graph.vector(cycle) in span

    @cached_property
    def _equations(self) -> tuple[SignedGraph, Span]:
        return SignedGraph(self.kernel.n, self.edges), Span(self._settled)

    def __str__(self) -> str:
        attracting = sum(sign < 0 for sign in self.edges.values())
        source = "exact moments" if self.basket_count is None else f"{self.basket_count:,} baskets"
        verdict = {True: "yes", False: "no", None: "undecided"}[self.admissible.holds]
        return (
            f"a kernel on {self.kernel.n} items, from {source}\n"
            f"edges: {attracting} attracting, {len(self.edges) - attracting} repelling\n"
            f"undetermined signs: {len(self.undetermined)}\n"
            f"admissible: {verdict}" + (f" ({self.repair})" if self.repair else "")
        )


def learn(
    baskets: BasketsLike,
    *,
    items: int | Iterable[object] | None = None,
    level: NumberLike = "0.01",
    symmetric: bool = False,
    admissible: bool = False,
    dropped_empty: int = 0,
    jobs: int | None = None,
    timeout: float | None = None,
) -> Estimate:
    """Estimate a signed kernel from baskets, which are read once, or from a table of exact moments.

    It warns when some three items fit no signed kernel.

    Parameters
    ----------
    baskets
        Lists of indices from 0, or of names; a Boolean table; DPPy's FiniteDPP; or the result of `sample`,
        `io.read_baskets` or `principal_minors`.
    items
        Their number or their names.
    level
        A bound on the chance of keeping any false edge.
    symmetric
        Keep only the pairs that repel.
    admissible
        Move the estimate, if need be, to a kernel that is proved admissible.
    dropped_empty
        Put back this many empty baskets.
    jobs, timeout
        Cores and seconds.

    Returns
    -------
    Estimate

    Raises
    ------
    InputError
        The baskets are malformed or hold no item, or no signed kernel has the exact moments.
    TimeoutError
        The time ran out.

    References
    ----------
    Brunel, *Learning Signed Determinantal Point Processes through the Principal Minor Assignment
    Problem*, NeurIPS 2018.

    Examples
    --------
    >>> learn([[0, 1], []] * 41 + [[0], [1]] * 9).kernel
    Kernel([["1/2", "2/5"], ["-2/5", "1/2"]])
    """
    deadline, chance = Deadline(timeout), to_fraction(level)
    if not Fraction(1, 10**100) <= chance < 1:
        raise InputError(f"the level is {quoted(level)}; give a number between 1e-100 and 1, such as 0.01")
    with deadline.polled():
        if not isinstance(baskets, Minors):
            moments = _counted(baskets, items, whole("dropped_empty", dropped_empty))
            estimate = _from_counts(moments, float(chance), symmetric, jobs, deadline)
        elif items is not None or dropped_empty or symmetric:
            raise InputError("items, symmetric and dropped_empty are for baskets; leave them out for moments")
        else:
            estimate = _from_exact(baskets, jobs, deadline)
        if not admissible or estimate.admissible.holds:
            return estimate
        moved = move_to_contraction(estimate.kernel)
    proved = Finding[NegativeMass](True, "the norm of 2K - I is at most 1")
    return replace(estimate, kernel=moved.kernel, admissible=proved, repair=moved)


def _from_counts(
    moments: CountedMoments, level: float, symmetric: bool, jobs: int | None, deadline: Deadline
) -> Estimate:
    count, shape = moments.count, significant_shape(moments, level)
    if triple := unsigned_triple(moments, level):
        warn(
            f"no signed kernel fits the triples: the items {braced(triple, moments.names)} are tied in a "
            "way that their pairs rule out. The estimate misses that tie",
            StatisticalWarning,
        )
    if symmetric:
        repelling = {edge: sign for edge, sign in shape.graph.signs.items() if sign > 0}
        shape = replace(shape, graph=SignedGraph(moments.n, repelling))
    signs = SignFitter(shape, moments).fit(ranked_cycles(shape, count), level)
    kernel, higher = shape.kernel(signs.negative), len(moments.higher)
    finding = decide_admissible(kernel, jobs=jobs, deadline=deadline)
    return Estimate(kernel, shape.graph.signs, signs.guessed, finding, count, higher, None, signs.settled)


def _counted(
    baskets: BasketsLike, items: int | Iterable[object] | None, dropped_empty: int
) -> CountedMoments:
    packed = pack_baskets(baskets, items)
    if not packed.count or not packed.names:
        raise InputError("there is nothing to learn from; give at least one basket that holds an item")
    if packed.count + dropped_empty > _MAX_BASKETS:
        raise InputError(f"that makes more than {_MAX_BASKETS:,} baskets; put back fewer empty ones")
    moments = CountedMoments(packed.columns, packed.count + dropped_empty, packed.names)
    if not moments.empty_count:
        expected = moments.count * math.prod(1 - moments.moment((i,)) for i in range(moments.n))
        context = (
            f"where independent items would leave about {expected:,.0f} empty"
            if expected >= 1
            else "though independent items as common as these might leave none either"
        )
        warn(
            f"no basket is empty, {context}. If empty "
            "baskets were dropped, items seem commoner, and to repel more, than they do; put them back "
            f"with {option('dropped_empty', ...)}",
            StatisticalWarning,
        )
    return moments


def _from_exact(minors: Minors, jobs: int | None, deadline: Deadline) -> Estimate:
    """The same fit with no error allowed, in exact arithmetic. Ties and long cycles go to the solver."""
    moments = GivenMoments(minors)
    shape = read_shape(moments.moment, moments.names)
    ranked = [(cycle, math.inf) for cycle in shape.cycle_basis]
    signs = SignFitter(shape, moments).fit(ranked, level=0.5)
    kernel = shape.kernel(signs.negative)
    if signs.guessed or first_difference(kernel, minors, jobs=jobs, timeout=deadline.remaining) is not None:
        result = pma.solve_pma(minors, jobs=jobs, timeout=deadline.remaining)
        if result.kernel is None:
            deadline.check()
            raise InputError(f"no signed kernel was found with these moments: {result.reason}")
        kernel = result.kernel
    finding = decide_admissible(kernel, jobs=jobs, deadline=deadline)
    return Estimate(kernel, shape.graph.signs, (), finding, None, len(moments.higher), None, ())
