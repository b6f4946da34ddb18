"""Facts about a graphical model (independences, learned graphs, regimes) or a graph (separators, girth)."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import combinations, pairwise

from .fields import Caveat, Fields, number_text
from .limits import Rejected, in_budget, require, require_sweep
from .matrices import Forest, is_definite, is_semidefinite
from .models import Gaussian, Items, Table, read_matrix, read_model
from .radicals import Number, compare, sign, total

_CINET = {"independent": "0", "dependent": "1", "undefined": "*"}
_SHORT_PATHS = {
    "shorter": "all paths shorter than {}",
    "at-most": "all paths of length at most {}",
    "ball": "all paths inside the ball of radius {} round the first",
}
Adjacency = Mapping[int, Collection[int]]


def check_independence(fields: Fields) -> Iterator[str]:
    left, right, given = (fields.subset(key) for key in ("left", "right", "given"))
    items = left + right + given
    require(left and right and len(set(items)) == len(items), "the sets must be disjoint, and no side empty")
    status = read_model(fields, items, only_independence=True).status(left, right, given)
    sides, condition = f"{fields.braced(left)} and {fields.braced(right)}", f"given {fields.braced(given)}"
    statement = f"{sides} are {status} {condition}"
    if status == "undefined":
        statement = f"the test of {sides} is undefined: {condition}, one of these variables has no variance"
    require(fields.choice("status", _CINET) == status, statement)
    yield statement


def check_structure(fields: Fields) -> Iterator[str]:
    require_sweep(fields.n)
    items, stated = range(fields.n), fields.get("cinet", str)
    require(len(stated) == fields.n * (fields.n - 1) << fields.n >> 3, "cinet has the wrong length")
    model, letters = read_model(fields, items, only_independence=True), iter(stated)
    for i, j in combinations(items, 2):
        for given in conditions(fields.n, i, j, fields.n):
            status = model.status([i], [j], given)
            if _CINET[status] != next(letters):
                raise Rejected(
                    f"the test of {fields.braced([i, j])} given {fields.braced(given)} is {status}"
                )
    shown = f" {stated}" if len(stated) <= 80 else ""
    yield f"the CInet string{shown} is right: {stated.count('0'):,} of {len(stated):,} independences hold"


def check_cmit(fields: Fields) -> Iterator[str]:
    model, edges = read_model(fields, range(fields.n)), fields.pairs("edges")
    eta, threshold = fields.count("eta"), fields.rational("threshold")
    test = fields.choice("test", ("cmi", "covariance" if isinstance(model, Gaussian) else "variation"))
    require(threshold >= 0, "the threshold is negative")
    separated = set()
    for entry in fields.objects("separators"):
        i, j = sorted(entry.to_subset(entry.get("pair", list), entry.place("pair"), 2))
        given = entry.subset("given")
        require(len(given) <= eta and not {i, j} & set(given), f"{entry.place('given')} is not allowed")
        if not _separates(model, test, i, j, [given], threshold):
            raise Rejected(f"{fields.braced(given)} does not separate {fields.braced([i, j])}")
        separated.add((i, j))
    every_pair = len(separated) + len(edges) == fields.n * (fields.n - 1) // 2 and not separated & edges
    require(every_pair, "each pair must be either an edge or have a separator")
    for i, j in sorted(edges):
        if _separates(model, test, i, j, conditions(fields.n, i, j, eta), threshold):
            raise Rejected(f"some set separates the edge {fields.braced([i, j])}")
    yield (
        f"the {test} test with eta = {eta} and threshold {number_text(threshold)} "
        f"keeps exactly {_edges_text(fields, edges)}"
    )
    yield Caveat("the margin of the threshold, or that this is the graph of the law behind any data")


def check_chow_liu(fields: Fields) -> Iterator[str]:
    """A tree is heaviest iff each edge outweighs, or ties with, every other pair that could replace it."""
    model, edges = read_model(fields, range(fields.n)), fields.pairs("edges")
    forest = Forest()
    spanning = len(edges) == fields.n - 1 and all(forest.join(*edge) for edge in edges)
    require(spanning, "the edges are not a spanning tree")
    # For a Gaussian, rho² orders the pairs as their mutual information does.
    weight_of = model.information if isinstance(model, Table) else model.rho_squared
    weights = {(i, j): weight_of(i, j, ()) for i, j in combinations(range(fields.n), 2)}
    unique = True
    for edge in edges:
        rest = Forest()
        for other in edges - {edge}:
            rest.join(*other)
        for pair, weight in weights.items():
            if pair != edge and not rest.connects(*pair):
                order = _order(weights[edge], weight)
                if order < 0:
                    raise Rejected(f"{fields.braced(pair)} in place of {fields.braced(edge)} is heavier")
                unique = unique and order > 0
    rivals = "no other is as heavy" if unique else "another is as heavy"
    require(fields.get("unique", bool) == unique, f"the tree is heaviest, but {rivals}")
    yield f"{_edges_text(fields, edges)} form a spanning tree of greatest mutual information, and {rivals}"


def check_walk_summable(fields: Fields) -> Iterator[str]:
    """The norm is at most α iff α diag(J) - |offdiag(J)| is semidefinite, and below α iff it is definite."""
    _, precision = read_matrix(fields, ["precision"])
    require(all(row[i] > 0 for i, row in enumerate(precision)), "the diagonal must be positive")
    strict, holds = not fields.has("alpha"), fields.get("holds", bool)
    bound = 1 if strict else fields.rational("alpha")
    require(strict or 0 <= bound < 1, "alpha must be at least 0 and below 1")
    slack = [
        [bound * x if i == j else -abs(x) for j, x in enumerate(row) if in_budget()]
        for i, row in enumerate(precision)
    ]
    if fields.has("weights"):
        weights = fields.numbers("weights")
        usable = len(weights) == fields.n and all(isinstance(x, Fraction) for x in weights) and any(weights)
        require(usable, "weights must hold a rational number for each item, not all zero")
        sums = [total(x * w for x, w in zip(row, weights, strict=True) if x) for row in slack]
        if holds:  # scaled by the weights, the matrix is strictly diagonally dominant
            shown = min(weights) > 0 and min(sums) > 0
        else:
            shown = total(x * w for x, w in zip(sums, weights, strict=True)) < 0
        require(shown, "the weights do not show it")
    else:
        actual = is_definite(slack) if strict else is_semidefinite(slack)
        require(holds == actual, f"the model is {'' if actual else 'not '}walk-summable")
    within, beyond = ("below", "at least") if strict else ("at most", "above")
    relation = within if holds else beyond
    yield (
        f"the model is {'' if holds else 'not '}{'' if strict else 'alpha-'}walk-summable: the norm of the "
        f"absolute partial correlations is {relation} {number_text(bound)}"
    )


def check_ising_regime(fields: Fields) -> Iterator[str]:
    kind, matrix = read_matrix(fields, ["ising-weights", "ising-couplings"])
    degree = fields.rational("degree")
    require(degree >= 0, "the degree is negative")
    values = [x for i, row in enumerate(matrix) for x in row[:i]]
    if degree <= 1:
        actual = True
    else:
        critical = (degree + 1) / (degree - 1)  # e^(2J*)
        if kind == "ising-weights":
            actual = all(1 / critical < x < critical for x in values if in_budget())
        else:
            strongest = max((abs(x) for x in values if in_budget()), default=0)
            actual = compare([(1, critical.numerator), (-1, critical.denominator)], 2 * strongest) > 0
    statement = f"{number_text(degree)} · tanh(Jmax) is {'' if actual else 'not '}below 1"
    require(fields.get("holds", bool) == actual, statement)
    yield statement
    yield Caveat(f"that {number_text(degree)} is the degree to use for this graph")


def conditions(n: int, i: int, j: int, largest: int) -> Iterator[Items]:
    """The sets of at most so many other items, in CInet's order."""
    others = [k for k in range(n) if k not in (i, j)]
    return (given for size in range(min(largest, n) + 1) for given in combinations(others, size))


def _separates(
    model: Gaussian | Table, test: str, i: int, j: int, candidates: Iterable[Items], threshold: Number
) -> bool:
    """Whether one of these sets brings the statistic down to the threshold. An undefined one does not."""
    if isinstance(model, Table) and test == "cmi":
        return any(compare(model.information(i, j, given), threshold) <= 0 for given in candidates)
    if isinstance(model, Table):
        gaps = (_variation(model, i, j, given) for given in candidates)
        return any(gap is not None and gap <= threshold for gap in gaps)
    if test == "covariance":
        return any(abs(model.conditional([i, j], given)[0][1]) <= threshold for given in candidates)
    squares = (model.rho_squared(i, j, given) for given in candidates)
    rest = 1 - min((square for square in squares if square is not None), default=Fraction(1))
    return rest > 0 and compare([(1, rest.denominator), (-1, rest.numerator)], 2 * threshold) <= 0


def _variation(model: Table, i: int, j: int, given: Items) -> Number:
    """The larger of the two directions that are defined."""
    gaps = model.variation(i, j, given), model.variation(j, i, given)
    return max((gap for gap in gaps if gap is not None), default=None if given else 0)


def _order(first: Number, second: Number) -> int:
    if isinstance(first, list):
        return compare(first + [(-c, k) for c, k in second])
    return sign(first - second)


def _edges_text(fields: Fields, edges: set[tuple[int, int]]) -> str:
    if not 0 < len(edges) <= 20:
        return f"the {len(edges):,} edges listed"
    return "the edges " + " ".join(map(fields.braced, sorted(edges)))


def check_local_separation(fields: Fields) -> Iterator[str]:
    graph, convention = read_graph(fields), fields.choice("convention", _SHORT_PATHS)
    gamma = fields.count("gamma") if fields.has("gamma") else None
    paths = "all paths" if gamma is None else _SHORT_PATHS[convention].format(gamma)
    radius = fields.n if gamma is None else gamma - (convention == "shorter")
    longest = None if gamma is None or convention == "ball" else radius

    def near(i: int) -> Adjacency:
        ball = _tree(graph, i, radius)
        return {v: [w for w in graph[v] if w in ball] for v in ball if in_budget()}

    size = 0
    if fields.has("pair"):
        i, j = fields.to_subset(fields.get("pair", list), "pair", 2)
        separator = fields.subset("separator")
        require(
            j not in graph[i] and not {i, j} & set(separator), "the pair is adjacent, or in its separator"
        )
        require(j not in _tree(near(i), i, longest, separator), "the separator leaves a path uncut")
        size = len(separator)
        require(not (size and _can_cut(near(i), i, j, longest, size - 1)), "a smaller set cuts those paths")
        yield (
            f"{fields.braced(separator)} is a smallest set that cuts, between {fields.braced([i])} and "
            f"{fields.braced([j])}, {paths}"
        )
    if fields.has("eta") or not fields.has("pair"):
        require(fields.count("eta") == size, "eta is not the size of the separator")
        for i in graph:
            if len(graph[i]) > size:  # otherwise its neighbours would do
                region = near(i)
                for j in region.keys() - graph[i] - {i}:
                    if len(region[j]) > size and not _can_cut(region, i, j, longest, size):
                        raise Rejected(f"the pair {fields.braced([i, j])} needs more than {size}")
        yield f"eta = {size}: no non-adjacent pair needs a larger set to cut {paths}"


def check_girth(fields: Fields) -> Iterator[str]:
    graph, lengths = read_graph(fields), []
    for root in graph:
        parents, depth = _tree(graph, root, None), dict[int, int]()
        for v, parent in parents.items():
            depth[v] = 0 if v == root else depth[parent] + 1
        closing = ((v, w) for v in parents for w in graph[v] if parents[v] != w and parents[w] != v)
        lengths.append(min((depth[v] + depth[w] + 1 for v, w in closing if in_budget()), default=0))
    girth = min(filter(None, lengths), default=0)
    statement = f"the shortest cycle has length {girth}" if girth else "the graph has no cycle"
    require(fields.count("length") == girth, statement)
    yield statement


def read_graph(fields: Fields) -> dict[int, set[int]]:
    graph: dict[int, set[int]] = {i: set() for i in range(fields.n)}
    edges = sorted(fields.pairs("graph"))
    for i, j in edges:
        graph[i].add(j)
        graph[j].add(i)
    shown = " ".join(map(fields.braced, edges)) if len(edges) <= 20 else "as in the file"
    fields.show("graph", f"a graph of {fields.n:,} nodes and {len(edges):,} edges {shown}".strip())
    return graph


def _tree(graph: Adjacency, root: int, depth: int | None, removed: Collection[int] = ()) -> dict[int, int]:
    """The parent of each node within `depth` steps of the root, in breadth-first order."""
    parents, level, steps = {root: root}, [root], 0
    while level and (depth is None or steps < depth):
        found = {
            w: v for v in level if in_budget() for w in graph[v] if w not in parents and w not in removed
        }
        parents |= found
        level, steps = list(found), steps + 1
    return parents


def _path(parents: Mapping[int, int], end: int) -> list[int]:
    path = [end]
    while parents[path[-1]] != path[-1]:
        path.append(parents[path[-1]])
    return path[::-1]


def _can_cut(graph: Adjacency, i: int, j: int, longest: int | None, size: int) -> bool:
    if j not in graph:
        return True
    if longest is None:
        return not _has_disjoint_paths(graph, i, j, size + 1)
    # Menger's theorem fails under a bound on the length. But some inner node of each short path must go.
    pending: list[frozenset[int]] = [frozenset()]
    tried = set(pending)
    while pending:
        removed = pending.pop()
        parents = _tree(graph, i, longest, removed)
        if j not in parents:
            return True
        if len(removed) < size:
            larger = {removed | {v} for v in _path(parents, j)[1:-1]} - tried
            tried |= larger
            pending += larger
    return False


def _has_disjoint_paths(graph: Adjacency, i: int, j: int, count: int) -> bool:
    """By augmenting paths, where each node v is an arc from 2v to 2v + 1."""
    residual = {2 * v: {2 * v + 1} for v in graph} | {2 * v + 1: {2 * w for w in graph[v]} for v in graph}
    for _ in range(count):
        parents = _tree(residual, 2 * i + 1, None)
        if 2 * j not in parents:
            return False
        for v, w in pairwise(_path(parents, 2 * j)):
            residual[v].remove(w)
            residual[w].add(v)
    return True
