"""Random Gaussian and Ising models on a given graph, with rational parameters."""

import random
from fractions import Fraction

from exactpma.graphical.models.gaussian import GaussianModel
from exactpma.graphical.models.ising import IsingModel
from exactpma.graphs.separators import check_graph
from exactpma.linalg.definiteness import is_positive_definite
from exactpma.numbers.rationals import rational
from exactpma.runtime.arguments import NumberLike, one_of, seed_or_fresh
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.runtime.libraries import nx
from exactpma.runtime.limits import MAX_ITEMS

_STEPS = 1000


class TooStrong(InputError):
    """The couplings drawn give no Gaussian distribution."""


def random_gaussian(
    graph: "nx.Graph",
    j_min: NumberLike,
    j_max: NumberLike | None = None,
    *,
    attractive: bool = False,
    seed: int | None = None,
) -> GaussianModel:
    """The precision matrix I - R, where R has a partial correlation of size j_min to j_max on each edge.

    Signs are random, or all positive if `attractive`. Variable k is the graph's k-th node.

    Parameters
    ----------
    graph
        An undirected NetworkX graph.
    j_min, j_max
        The range of the sizes; `j_max` is `j_min` by default.
    attractive
        Whether all signs are positive.
    seed
        It fixes the model. Without one, every call draws afresh.

    Returns
    -------
    A `GaussianModel`.

    Raises
    ------
    InputError
        The graph is directed, or the couplings are out of range or too strong for any Gaussian law.

    Examples
    --------
    >>> import networkx as nx
    >>> print(random_gaussian(nx.path_graph(2), "0.25", attractive=True).precision)
       1  -1/4
    -1/4     1
    """
    strengths = _strengths(graph, j_min, j_max, attractive, seed)
    rows = [[(i == j) - entry for j, entry in enumerate(row)] for i, row in enumerate(strengths)]
    if not is_positive_definite(rows):
        raise TooStrong(
            "these partial correlations give a precision matrix that is not positive definite; weaken them "
            "(any below 1 / the largest degree will do)"
        )
    return GaussianModel.from_precision(rows, _names(graph))


def random_ising(
    graph: "nx.Graph",
    j_min: NumberLike,
    j_max: NumberLike | None = None,
    *,
    attractive: bool = False,
    scale: str = "coupling",
    seed: int | None = None,
) -> IsingModel:
    """A coupling of size j_min to j_max on each edge, and no fields.

    With `scale="tanh"` the sizes are those of tanh J, which makes every probability rational.

    Parameters
    ----------
    graph, j_min, j_max, attractive, seed
        As for `random_gaussian`.
    scale
        "coupling" or "tanh".

    Returns
    -------
    An `IsingModel`.

    Raises
    ------
    InputError
        The graph is directed, or the couplings are out of range.

    Examples
    --------
    >>> import networkx as nx
    >>> random_ising(nx.path_graph(2), "0.25", attractive=True, scale="tanh").tanh(0, 1)
    Fraction(1, 4)
    """
    one_of("scale", scale, ("coupling", "tanh"))
    build = IsingModel.from_couplings if scale == "coupling" else IsingModel.from_tanh
    return build(_strengths(graph, j_min, j_max, attractive, seed), names=_names(graph))


def _strengths(
    graph: "nx.Graph", j_min: NumberLike, j_max: NumberLike | None, attractive: bool, seed: int | None
) -> list[list[Fraction]]:
    check_graph(graph)
    if len(graph) > MAX_ITEMS:
        raise LimitError(f"the graph has {len(graph):,} nodes, past the limit of {MAX_ITEMS:,}; use fewer")
    least = rational("j_min", j_min)
    most = least if j_max is None else rational("j_max", j_max)
    if not 0 < least <= most:
        raise InputError(f"the couplings run from {quoted(least)} to {quoted(most)}; give 0 < j_min <= j_max")
    rng = random.Random(seed_or_fresh(seed))
    place = {node: i for i, node in enumerate(graph)}
    rows = [[Fraction(0)] * len(graph) for _ in graph]
    for i, j in sorted({tuple(sorted((place[v], place[w]))) for v, w in graph.edges() if v != w}):
        size = least + (most - least) * Fraction(rng.randint(0, _STEPS), _STEPS)
        rows[i][j] = rows[j][i] = size if attractive or rng.getrandbits(1) else -size
    return rows


def _names(graph: "nx.Graph") -> list[object] | None:
    """Nodes that are mere positions leave the variables their usual names, 1..p."""
    return None if list(graph) == list(range(len(graph))) else list(graph)
