"""What structure learning returns: a graph, and intervals of thresholds."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from exactpma.graphical.learning.search import LeastTest, LeastTests
from exactpma.graphical.models.variables import SHOWN, Pair, Statement, edge_text, graph_of, named_pairs
from exactpma.linalg.subsets import Subset
from exactpma.minors.table import braced
from exactpma.numbers.rationals import rational
from exactpma.numbers.reals import Real, approximately, enclose
from exactpma.runtime.arguments import NumberLike
from exactpma.runtime.libraries import nx
from exactpma.runtime.wording import abridged, count_text


def value_text(value: Real | Fraction, test: str) -> str:
    return approximately(value) + " nats" * (test == "cmi")


@dataclass(frozen=True)
class Thresholds:
    """The thresholds t that return one graph: `lower <= t < upper`.

    `lower` is the statistic of the test `non_edge`, the largest minimum among the graph's non-edges, and 0 if
    there are none. `upper` is that of the test `edge`, the smallest among its edges, and infinite if there
    are none. Where tests tie, these are any of them.

    Examples
    --------
    >>> from exactpma.graphical import cmit
    >>> margin = cmit([[3, 2, 1], [2, 4, 2], [1, 2, 3]], eta=1, threshold=0).margin
    >>> "0.1" in margin, "0.2" in margin
    (True, False)
    """

    lower: Real | Fraction
    upper: Real | Fraction
    non_edge: Statement | None = field(compare=False)
    edge: Statement | None = field(compare=False)

    @property
    def exists(self) -> bool:
        return self.lower < self.upper

    def __bool__(self) -> bool:
        return self.exists

    def __contains__(self, threshold: NumberLike) -> bool:
        exact = threshold if isinstance(threshold, Real) else rational("threshold", threshold)
        return self.lower <= exact < self.upper

    @property
    def example(self) -> Fraction | None:
        """A short decimal strictly inside the interval; None if it is empty."""
        if not self.exists:
            return None
        digits = 10
        while (low := enclose(self.lower, digits).upper) >= (high := enclose(self.upper, digits).lower):
            digits *= 2
        low, high = Fraction(low), Fraction(high) if high < math.inf else 2 * Fraction(low) + 2
        middle, half = (low + high) / 2, (high - low) / 2
        decimals = (half.denominator.bit_length() - half.numerator.bit_length()) * 3 // 10 - 2
        while 2 * abs(round(middle, decimals) - middle) > half:
            decimals += 1
        return round(middle, decimals)

    def __str__(self) -> str:
        lower, upper = approximately(self.lower), approximately(self.upper)
        if self.exists:
            return f"{lower} <= threshold < {upper}"
        return f"no threshold at least {lower} and below {upper}"

    __repr__ = __str__

    def _limits(self, names: Sequence[str]) -> Iterator[str]:
        for title, test in (("hardest non-edge", self.non_edge), ("weakest edge", self.edge)):
            if test:
                yield f"  {title}: {edge_text(test[:2], names)}, given {braced(test[2], names)}"


@dataclass(frozen=True)
class LearnedGraph:
    """`separators` has, for each non-edge, the first set, by size and then order, that meets the threshold.

    `margin` holds the thresholds that return this same graph, and `recovery` those that return `truth`.
    `alpha` is the level that the threshold came from, if it came from one. `weights` and `path` are worked
    out when first used.

    Examples
    --------
    >>> from exactpma.graphical import cmit
    >>> cmit([[3, 2, 1], [2, 4, 2], [1, 2, 3]], eta=1, threshold=0).weights
    {(0, 1): <exact 0.1438410362…>, (1, 2): <exact 0.1438410362…>}
    """

    names: tuple[str, ...]
    test: str
    eta: int
    threshold: Real | Fraction
    edges: tuple[Pair, ...]
    separators: Mapping[Pair, Subset]
    margin: Thresholds
    truth: tuple[Pair, ...] | None = None
    recovery: Thresholds | None = None
    alpha: Fraction | None = None
    _least: LeastTests = field(compare=False, kw_only=True)

    @property
    def named_edges(self) -> tuple[tuple[str, str], ...]:
        """The edges as pairs of names."""
        return named_pairs(self.edges, self.names)

    @cached_property
    def weights(self) -> dict[Pair, Real | Fraction]:
        """Each edge's least statistic: the threshold at which it would go."""
        return {least.pair: least.value for least in self._least(self.edges)}

    @cached_property
    def path(self) -> tuple[LeastTest, ...]:
        """Every `pair` with its least statistic, `value`, and the set `given`; the largest first.

        The graph at any threshold is the pairs whose value exceeds it.
        """
        return self._least.path()

    @property
    def graph(self) -> "nx.Graph":
        """A `networkx.Graph` on the nodes 0..n-1, each with its `name`. An edge's `weight` is a float."""
        return graph_of(self.edges, self.names, weights=self.weights)

    def _lines(self, most: int | None = SHOWN) -> Iterator[str]:
        names = self.names
        yield f"{count_text(len(self.edges), 'edge')} among {count_text(len(names), 'variable')}"
        weights = {least.pair: value_text(least.value, self.test) for least in self._least(self.edges[:most])}
        yield from abridged(self.edges, lambda edge: f"{edge_text(edge, names)}: {weights[edge]}", most)
        if self.alpha is not None:
            level, threshold = approximately(self.alpha), approximately(self.threshold)
            yield f"threshold {threshold}, from the level {level}: a statistic, found in floats"
        yield f"the same graph for {self.margin}"
        yield from self.margin._limits(names)
        if self.truth == self.edges:
            yield "this is the true graph"
        elif self.truth is not None and self.recovery is not None:
            true, found = set(self.truth), set(self.edges)
            for title, wrong in (("missed", true - found), ("false", found - true)):
                if wrong:
                    yield f"{title} edges:"
                    yield from abridged(sorted(wrong), lambda edge: edge_text(edge, names), most)
            if example := self.recovery.example:
                yield f"the true graph for {self.recovery}, such as {approximately(example, 200)}"
            else:
                yield f"the true graph is out of reach, as there is {self.recovery}"
            yield from self.recovery._limits(names)
        if self.separators:
            yield "separators of the non-edges:"
            yield from abridged(
                self.separators,
                lambda pair: f"{names[pair[0]]}, {names[pair[1]]} | {braced(self.separators[pair], names)}",
                most,
            )

    def __str__(self) -> str:
        return "\n".join(self._lines())

    __repr__ = __str__
