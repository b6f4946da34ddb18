"""The smallest vertex set that meets every path of bounded length between two non-adjacent vertices.

Menger's theorem fails under a length bound, so one maximum flow does not answer this. Two flows bracket it:

- Above: a cut of *all* paths among the vertices that lie on a short walk.
- Below: give each vertex a level from 0 (the source) to `length` (the target) and keep the arcs that climb.
  Every climbing path is short, so a cut of the short paths is no smaller than a cut of the climbing ones.

When the lower cut happens to meet every short path it is optimal. Otherwise a short path escapes it, any
answer holds one of that path's inner vertices, and the search branches on which is the first.

Up to length 4 nothing escapes: with the common neighbours gone, the ends' neighbours have levels 1 and
`length` - 1, and every short path contains the vertices of a climbing one. The time is then polynomial.

The flows run on plain adjacency lists. NetworkX builds an auxiliary graph for every cut, which costs far more
than the cut of a small neighbourhood.
"""

from collections.abc import Collection, Iterable, Mapping

from exactpma.runtime.budget import poll

Adjacency = Mapping[int, Collection[int]]

Arcs = Mapping[int, Iterable[int]]


def distances(
    adjacency: Adjacency, sources: Iterable[int], radius: int, removed: Collection[int] = ()
) -> dict[int, int]:
    """How far each vertex within `radius` lies from the sources, by paths that avoid `removed`."""
    found = dict.fromkeys(sources, 0)
    frontier = list(found)
    for v in frontier:
        if (step := found[v] + 1) > radius:
            break
        for w in adjacency[v]:
            if w not in found and w not in removed:
                found[w] = step
                frontier.append(w)
    return found


def induced(adjacency: Adjacency, vertices: Collection[int]) -> dict[int, list[int]]:
    return {v: [w for w in adjacency[v] if w in vertices] for v in vertices}


def full_cut(adjacency: Adjacency, source: int, target: int) -> set[int]:
    """A smallest cut of the paths of every length."""
    neighbours = min(adjacency[source], adjacency[target], key=len)
    smaller = vertex_cut(adjacency, source, target, len(neighbours) - 1)
    return set(neighbours) if smaller is None else smaller


def short_cut(adjacency: Adjacency, source: int, target: int, length: int, enough: int = 0) -> set[int]:
    """A smallest cut of the paths with at most `length` edges; or any such cut of size `enough` or less."""
    if length < 2:
        return set()
    common = set(adjacency[source]).intersection(adjacency[target])
    levels = _levels(adjacency, source, target, length, common)
    if not levels:
        return common
    region = induced(adjacency, levels)
    enough -= len(common)
    best = full_cut(region, source, target)

    waiting: list[tuple[frozenset[int], frozenset[int]]] = [(frozenset(), frozenset())]
    while waiting and len(best) > enough:
        removed, kept = waiting.pop()
        if len(removed) >= len(best):
            continue
        levels = _levels(region, source, target, length, removed)
        if not levels:
            best = set(removed)
            continue
        climbing = {v: [w for w in region[v] if levels.get(w, 0) > level] for v, level in levels.items()}
        cut = vertex_cut(climbing, source, target, len(best) - len(removed) - 1, kept)
        if cut is None:
            continue
        cut |= removed
        if escaped := _inner_path(region, source, target, length, cut):
            free = [v for v in escaped if v not in kept]
            waiting.extend((removed | {v}, kept.union(free[:place])) for place, v in enumerate(free))
        else:
            best = cut
    return common | best


def _levels(
    adjacency: Adjacency, source: int, target: int, length: int, removed: Collection[int]
) -> dict[int, int]:
    """The level of each vertex on a short walk, counted from its nearer end; empty if there is no walk."""
    out = distances(adjacency, [source], length - 1, {target, *removed})
    back = distances(adjacency, [target], length - 1, {source, *removed})
    inner = {
        v: near if near <= back[v] else length - back[v]
        for v, near in out.items()
        if near + back.get(v, length + 1) <= length
    }
    return inner and inner | {source: 0, target: length}


def _inner_path(
    adjacency: Adjacency, source: int, target: int, length: int, removed: Collection[int]
) -> list[int]:
    """The inner vertices of a shortest path that avoids `removed`; empty if it is not short."""
    out = distances(adjacency, [source], length, removed)
    path = [target]
    for step in range(out.get(target, 0) - 1, 0, -1):
        path.append(next(v for v in adjacency[path[-1]] if out.get(v) == step))
    return path[1:]


def vertex_cut(
    arcs: Arcs, source: int, target: int, most: int, kept: Collection[int] = ()
) -> set[int] | None:
    """A smallest set outside `kept` that meets every source-target path, or None if it exceeds `most`."""
    # Vertex v is split into an entry 2v and an exit 2v + 1; only the arc between them has a capacity.
    plenty = most + 1
    room: dict[int, dict[int, int]] = {}
    for v in arcs:
        room[2 * v] = {2 * v + 1: plenty if v in kept else 1}
        room[2 * v + 1] = {2 * v: 0}
    for v, successors in arcs.items():
        for w in successors:
            room[2 * v + 1][2 * w] = plenty
            room[2 * w][2 * v + 1] = 0

    start, end = 2 * source + 1, 2 * target
    for _ in range(plenty):
        poll()
        parent = _reach(room, start, end)
        if end not in parent:
            return {v for v in arcs if 2 * v in parent and 2 * v + 1 not in parent}
        node = end
        while node != start:
            room[parent[node]][node] -= 1
            room[node][parent[node]] += 1
            node = parent[node]
    return None


def _reach(room: dict[int, dict[int, int]], start: int, end: int) -> dict[int, int]:
    parent = {start: start}
    waiting = [start]
    while waiting and end not in parent:
        node = waiting.pop()
        for following, free in room[node].items():
            if free and following not in parent:
                parent[following] = node
                waiting.append(following)
    return parent
