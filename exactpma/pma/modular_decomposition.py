"""The modular decomposition of a colouring of the ordered pairs of items, in O(N²) steps.

A *module* is a set whose items look alike from each item outside it. The modules that overlap no other nest
as a tree, and every other module is a union of children of one node. The method is that of Ehrenfeucht,
Gabow, McConnell and Sullivan: split off the largest modules that avoid one item, then stack them round it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations, pairwise
from typing import Literal

from exactpma.linalg.subsets import Subset, bits
from exactpma.runtime.budget import poll

Colours = Sequence[Sequence[int]]


@dataclass(frozen=True)
class ModuleNode:
    """Which unions of children are modules: none if prime, the runs if linear, and all if complete."""

    kind: Literal["prime", "linear", "complete"]
    children: tuple[Subset, ...]
    directed_pair: tuple[int, int] | None
    """Two items of different children whose colour differs from its reverse, if there are any."""

    @property
    def items(self) -> Subset:
        return union_of(self.children)

    def modules(self) -> Iterator[Subset]:
        """The node and, unless it is prime, each two neighbours among its children."""
        yield self.items
        if self.kind != "prime" and len(self.children) > 2:
            yield from map(union_of, pairwise(self.children))


def union_of(parts: Sequence[Subset]) -> Subset:
    return tuple(sorted(chain.from_iterable(parts)))


def modular_decomposition(colours: Colours, items: Subset) -> list[ModuleNode]:
    """The nodes of two or more items, each before those inside it."""
    found: list[ModuleNode] = []
    waiting = [items]
    while waiting:
        if len(module := waiting.pop()) > 1:
            parts = _largest_avoiding_first(colours, module)
            found += _stacked(colours, module[0], parts)
            waiting += parts
    nodes: dict[Subset, ModuleNode] = {}
    for node in sorted(found, key=lambda node: len(node.items)):
        children: list[Subset] = []
        for child in node.children:  # a linear or complete node absorbs a child of its own colour
            inner = nodes.get(child)
            alike = inner and inner.kind == node.kind != "prime" and _same_colour(colours, inner, node)
            children += nodes.pop(child).children if alike else [child]
        if node.kind == "linear":
            children = in_line(colours, children)
        nodes[node.items] = replace(node, children=tuple(children))
    return list(reversed(nodes.values()))


def in_line(colours: Colours, children: Sequence[Subset]) -> list[Subset]:
    """The children of a linear node, so that each pair has the lower of its two colours forwards."""
    firsts = [child[0] for child in children]
    return sorted(children, key=lambda c: sum(colours[c[0]][j] > colours[j][c[0]] for j in firsts))


def _same_colour(colours: Colours, one: ModuleNode, other: ModuleNode) -> bool:
    (a, b), (c, d) = ((node.children[0][0], node.children[1][0]) for node in (one, other))
    return {colours[a][b], colours[b][a]} == {colours[c][d], colours[d][c]}


def _largest_avoiding_first(colours: Colours, items: Subset) -> list[Subset]:
    parts = []
    waiting: list[tuple[Sequence[int], Sequence[int]]] = [(items[1:], items[:1])]
    while waiting:
        poll()
        part, viewers = waiting.pop()
        groups: dict[tuple[tuple[int, int], ...], list[int]] = {}
        for j in part:
            groups.setdefault(tuple((colours[i][j], colours[j][i]) for i in viewers), []).append(j)
        for group in groups.values():
            if len(group) in (1, len(part)):
                parts.append(tuple(group))
            else:
                waiting.append((group, sorted(set(part) - set(group))))
    return sorted(parts)


def _stacked(colours: Colours, centre: int, parts: list[Subset]) -> Iterator[ModuleNode]:
    """The nodes that hold the centre, from the inside. A module with it and part k has all of needs[k]."""
    firsts = [part[0] for part in parts]
    needs = [
        sum(
            1 << place
            for place, i in enumerate(firsts)
            if i == j or colours[i][j] != colours[i][centre] or colours[j][i] != colours[centre][i]
        )
        for j in firsts
    ]
    for k in range(len(parts)):
        poll()
        needs = [mask | needs[k] if mask >> k & 1 else mask for mask in needs]
    left = (1 << len(parts)) - 1
    inner: Subset = (centre,)
    while left:
        alone = sum(1 << k for k in bits(left) if needs[k] & left == 1 << k)
        level = alone or min((needs[k] & left for k in bits(left)), key=int.bit_count)
        children = (inner, *(parts[k] for k in bits(level)))
        pairs = combinations([child[0] for child in children], 2)
        directed = next(((i, j) for i, j in pairs if colours[i][j] != colours[j][i]), None)
        if alone:
            yield ModuleNode("linear" if directed else "complete", children, directed)
        else:
            yield ModuleNode("prime", children, directed)
        left, inner = left & ~level, union_of(children)
