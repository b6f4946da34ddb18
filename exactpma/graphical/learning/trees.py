"""The Chow-Liu tree: the spanning tree of greatest total mutual information."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, groupby

from exactpma.graphical.learning.statistics import Key, statistic_for
from exactpma.graphical.learning.thresholding import require_few_variables
from exactpma.graphical.models.gaussian import as_model
from exactpma.graphical.models.model import ModelLike, note_rounding
from exactpma.graphical.models.variables import SHOWN, Pair, edge_text, graph_of, named_pairs
from exactpma.numbers.reals import Real
from exactpma.runtime.budget import poll, time_limit
from exactpma.runtime.libraries import nx
from exactpma.runtime.progress import track
from exactpma.runtime.wording import abridged


@dataclass(frozen=True)
class ChowLiuTree:
    """`information[k]` belongs to `edges[k]`. Among equal trees, this one prefers the earlier pairs.

    Each of `ties` is (an edge of the tree, another pair that can replace it with no loss). Every pair that
    lies in some other best tree appears once.

    Examples
    --------
    >>> chow_liu([[3, 2, 1], [2, 4, 2], [1, 2, 3]]).named_edges
    (('1', '2'), ('2', '3'))
    """

    names: tuple[str, ...]
    edges: tuple[Pair, ...]
    information: tuple[Real | Fraction, ...]
    ties: tuple[tuple[Pair, Pair], ...]

    @property
    def unique(self) -> bool:
        return not self.ties

    @property
    def named_edges(self) -> tuple[tuple[str, str], ...]:
        """The edges as pairs of names."""
        return named_pairs(self.edges, self.names)

    @property
    def weights(self) -> dict[Pair, Real | Fraction]:
        """Each edge's mutual information."""
        return dict(zip(self.edges, self.information, strict=True))

    @property
    def graph(self) -> "nx.Graph":
        """A `networkx.Graph` on the nodes 0..n-1, each with its `name`. An edge's `weight` is a float."""
        return graph_of(self.edges, self.names, weights=self.weights)

    def __str__(self) -> str:
        names, weighted = self.names, zip(self.edges, self.information, strict=True)
        lines = ["the only best tree" if self.unique else "one of several best trees"]
        lines += [f"  {edge_text(edge, names)}: {nats} nats" for edge, nats in weighted]
        if self.ties:
            lines.append("ties:")
            lines += abridged(
                self.ties,
                lambda tie: f"{edge_text(tie[1], names)} can replace {edge_text(tie[0], names)}",
                SHOWN,
            )
        return "\n".join(lines)

    __repr__ = __str__


def chow_liu(model: ModelLike, *, timeout: float | None = None) -> ChowLiuTree:
    """The maximum-likelihood tree of a model or a covariance matrix, by Kruskal's method on exact values.

    Parameters
    ----------
    model
        A model, or a covariance matrix.
    timeout
        In seconds.

    Returns
    -------
    A `ChowLiuTree`, which names any ties.

    Raises
    ------
    InputError
        The matrix is no covariance, or some pair has too few rows for a test.
    TimeoutError
        The time ran out.

    References
    ----------
    Chow and Liu (1968).

    Examples
    --------
    >>> tree = chow_liu([[2, 1, 1], [1, 2, 1], [1, 1, 2]])
    >>> tree.edges, tree.unique
    (((0, 1), (0, 2)), False)
    """
    law = as_model(model)
    require_few_variables(law)
    statistic, keys = statistic_for(law, "cmi"), dict[Pair, Key]()

    def key_of(pair: Pair) -> Key:
        poll()
        return keys[pair]

    with time_limit(timeout), track("mutual informations", law.n * (law.n - 1) // 2, "pairs") as advance:
        for pair in combinations(range(law.n), 2):
            poll()
            keys[pair] = statistic.key(*pair, ())
            advance(1)
        ranked = sorted(keys, key=key_of, reverse=True)
    part, edges, ties = list(range(law.n)), list[Pair](), list[tuple[Pair, Pair]]()
    for _, equal in groupby(ranked, key=keys.__getitem__):
        if len(edges) == law.n - 1:
            break
        usable = [(i, j) for i, j in equal if part[i] != part[j]]
        joined = list[tuple[Pair, list[int]]]()  # each edge of this weight, with the parts before it came
        for i, j in usable:
            if part[i] == part[j]:  # the edge that joined i to j lies on the tree's path between them
                ties.append((next(edge for edge, was in reversed(joined) if was[i] != was[j]), (i, j)))
            else:
                joined.append(((i, j), part))
                part = [part[i] if label == part[j] else label for label in part]
        edges += [edge for edge, _ in joined]
    statistic.warn()
    edges.sort()
    information = {edge: statistic.value(keys[edge]) for edge in edges}
    if doubtful := [edge for edge in edges if law._is_rounding(information[edge])]:
        note_rounding(edge_text(doubtful[0], law.names), "the tree had to span the variables")
    return ChowLiuTree(law.names, tuple(edges), tuple(information.values()), tuple(ties))
