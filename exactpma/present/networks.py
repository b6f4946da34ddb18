"""Pictures of graphs. Floats place the nodes and decide nothing."""

import math
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from exactpma.graphical.models.variables import graph_of
from exactpma.linalg.kernel import Kernel
from exactpma.pma.properties import check_signed
from exactpma.present.canvas import BLUE, GOLD, GREY, RED, canvas, caption
from exactpma.runtime.atomic import FilePath
from exactpma.runtime.errors import InputError, LimitError
from exactpma.spaces.showing import node_name

_MAX_LABELLED = 60
_MAX_NODES = 2_000
_FONT, _PAD, _RADIUS, _MARGIN = 9, 3, 9, 8  # in points
_GAP = 3.0  # between two labels
_EDGE = 42.0  # shorter edges hide behind their labels
_ROUNDS = 150


class _Edges(NamedTuple):
    label: str
    pairs: Sequence[tuple[Hashable, Hashable]]
    colour: str
    style: str = "solid"
    width: float = 1.6


class _Nodes(NamedTuple):
    label: str
    members: Sequence[Hashable]
    colour: str
    marker: str


def draw_signed_graph(kernel: Kernel, path: FilePath, cycle: Sequence[int] | None = None) -> None:
    """The graph of a signed kernel. `cycle` lists items in the order in which a cycle visits them."""
    if not (signed := check_signed(kernel)):
        raise InputError(f"{signed.reason}, so there is no signed graph to draw; give a signed kernel")
    pairs = [pair for pair in combinations(range(kernel.n), 2) if kernel[pair]]
    network = graph_of(pairs, kernel.names)
    layers = [
        _Edges("ε = +1", [(i, j) for i, j in pairs if kernel[i, j] == kernel[j, i]], BLUE),
        _Edges("ε = −1", [(i, j) for i, j in pairs if kernel[i, j] != kernel[j, i]], RED, "dashed"),
    ]
    if cycle is not None and len(cycle) > 2:
        steps = list(zip(cycle, [*cycle[1:], cycle[0]], strict=True))
        if not all(network.has_edge(*step) for step in steps):
            raise InputError(f"{list(cycle)} is not a cycle of the graph; list its items in cycle order")
        negative = sum(kernel[i, j] != kernel[j, i] for i, j in steps) % 2
        route = caption("–".join(kernel.names[i] for i in cycle), 40)
        layers.insert(
            0, _Edges(f"{'negative' if negative else 'positive'} cycle {route}", steps, GOLD, width=7)
        )
    _draw(network, layers, [], path)


def draw_graph(
    network: nx.Graph,
    path: FilePath,
    pair: Sequence[Hashable] | None = None,
    separator: Iterable[Hashable] = (),
    truth: nx.Graph | None = None,
) -> None:
    """A NetworkX graph or DAG, with a pair and its separator marked, or compared with `truth`."""
    edges = list(network.edges())
    if truth is None:
        whole, layers = network, [_Edges("", edges, GREY)]
    else:
        whole = network.copy()
        whole.add_nodes_from(truth)
        whole.add_edges_from(truth.edges())
        layers = [
            _Edges("found", [edge for edge in edges if truth.has_edge(*edge)], GREY),
            _Edges("missed", [edge for edge in truth.edges() if not network.has_edge(*edge)], BLUE, "dotted"),
            _Edges("spurious", [edge for edge in edges if not truth.has_edge(*edge)], RED, "dashed"),
        ]
    marked = [
        _Nodes("the pair", list(pair or ()), "#9ccbe8", "o"),
        _Nodes("separator", list(separator), GOLD, "s"),
    ]
    _draw(whole, layers, marked, path)


def _draw(network: nx.Graph, layers: list[_Edges], marked: list[_Nodes], path: FilePath) -> None:
    count = len(network)
    if count > _MAX_NODES:
        raise LimitError(
            f"{count:,} nodes are past the limit of {_MAX_NODES:,} for a picture; draw a subgraph"
        )

    style = {node: group for group in marked for node in group.members}
    names = {
        node: caption(node_name(network, node), 24) for node in (network if count <= _MAX_LABELLED else style)
    }
    in_circles = all(len(name) < 3 for name in names.values())
    with canvas(path, 1, 1) as figure:
        from matplotlib.collections import LineCollection

        figure.set_layout_engine("none")  # a wide legend must not shrink the graph
        axes = figure.add_axes((0, 0, 1, 1))
        texts = {
            node: axes.text(0, 0, name, ha="center", va="center", size=_FONT, zorder=3)
            for node, name in names.items()
        }
        halves = np.zeros((count, 2))
        for half, node in zip(halves, network, strict=True):
            if node in texts:
                half[:] = (
                    _RADIUS if in_circles else texts[node].get_window_extent().size * 36 / figure.dpi + _PAD
                )
        points = _place_nodes(network, halves, 58 * min(8.0, 2.0 + 0.6 * math.sqrt(count)))
        # One unit of the axes is one point, so the labels keep the room that they were given.
        low = (points - halves).min(axis=0, initial=0) - _MARGIN
        high = (points + halves).max(axis=0, initial=0) + _MARGIN
        figure.set_size_inches((high - low) / 72)
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        point_of, half_of = (dict(zip(network, values, strict=True)) for values in (points, halves))

        thinning = 1 if network.number_of_edges() < 150 else 0.5
        for layer in layers:
            if layer.pairs:
                segments = [(point_of[a], point_of[b]) for a, b in layer.pairs]
                lines = LineCollection(segments, colors=layer.colour, linestyles=layer.style, zorder=1)
                lines.set(linewidth=layer.width * thinning, label=layer.label)
                axes.add_collection(lines, autolim=False)
            for a, b in layer.pairs if network.is_directed() else ():
                _arrowhead(axes, point_of[a], point_of[b], half_of[b], in_circles, layer.colour)
        plain = _Nodes("", [node for node in network if node not in style], "white", "o")
        labelled_area = (2 * _RADIUS) ** 2 if in_circles else 110
        for label, members, colour, marker in [plain, *marked]:
            if members:
                xs, ys = zip(*(point_of[node] for node in members), strict=True)
                area = labelled_area if members[0] in names else 14
                axes.scatter(
                    xs, ys, area, colour, marker=marker, edgecolors="black", linewidths=0.8, label=label
                )
        for node, text in texts.items():
            text.set_position(point_of[node])
            if not in_circles:
                group = style.get(node, plain)
                shape = f"{'square' if group.marker == 's' else 'round'},pad={_PAD / _FONT}"
                text.set_bbox({"boxstyle": shape, "facecolor": group.colour, "linewidth": 0.8})
        axes.set_axis_off()
        if axes.get_legend_handles_labels()[1]:
            legend = {"ncols": 3, "fontsize": 9, "markerscale": 0.55, "columnspacing": 1.2}
            axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=1.5, **legend)


def _arrowhead(
    axes: Any, start: np.ndarray, end: np.ndarray, half: np.ndarray, in_circles: bool, colour: str
) -> None:
    """Where the edge meets the outline of its last node."""
    if length := math.dist(start, end):
        back = (start - end) / length
        tip = end + back * max(2, half[0] if in_circles else min(half / (abs(back) + 1e-9)))
        wing = back[::-1] * (3.5, -3.5)
        axes.fill(
            *zip(tip, tip + 9 * back + wing, tip + 9 * back - wing, strict=True), color=colour, linewidth=0
        )


def _place_nodes(network: nx.Graph, halves: np.ndarray, side: float) -> np.ndarray:
    """A row (x, y) for each node. `halves` holds half the width and height of its label, or zeros.

    The graph fills a square of this side, or more where the labels need it.
    """
    index = {node: k for k, node in enumerate(network)}
    edges = np.array([(index[a], index[b]) for a, b in network.edges() if a != b], dtype=int).reshape(-1, 2)
    points = _shape(network, edges)
    if len(points) < 2:
        return points
    points *= side / np.ptp(points, axis=0).max()
    labelled = halves.any(axis=1)
    if labelled.all() and len(edges) <= 2 * len(points):
        if len(edges):
            points *= np.clip(
                _EDGE / np.median(np.hypot(*(points[edges[:, 0]] - points[edges[:, 1]]).T)), 1, 1.5
            )
        points[:, 0] *= min(max(halves[:, 0].mean() / 20, 1), 1.3)  # words are wide
        for _ in range(_ROUNDS):
            points += _off_edges(points, halves, edges) + _apart(points, halves)
    for _ in range(_ROUNDS):
        points[labelled] += _apart(points[labelled], halves[labelled])
    offsets, room = _offsets(points[labelled], halves[labelled])
    # Whatever pushing has left, spreading the whole picture ends.
    points *= max(1, (room / np.maximum(abs(offsets), 1e-9)).min(axis=2, initial=np.inf).max(initial=0))
    return points


def _offsets(points: np.ndarray, halves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each two labels, the step from the second to the first, and the step that would part them."""
    room = halves[:, None] + halves + _GAP
    room[np.diag_indices(len(points))] = 0
    return points[:, None] - points, room


def _apart(points: np.ndarray, halves: np.ndarray) -> Any:
    """Push labels that come close, along the axis on which they overlap less."""
    offsets, room = _offsets(points, halves)
    overlap = np.where(room > 0, room + 2 * _GAP - abs(offsets), 0).clip(0)
    shorter = overlap.argmin(axis=2)[..., None] == (0, 1)
    order = np.sign(np.subtract.outer(*[np.arange(len(points))] * 2))[..., None]
    return (overlap * shorter * np.where(offsets, np.sign(offsets), order)).sum(axis=1) / 3


def _off_edges(points: np.ndarray, halves: np.ndarray, edges: np.ndarray) -> Any:
    """Push a label and an edge that runs under it away from each other."""
    starts, steps = points[edges[:, 0]], points[edges[:, 1]] - points[edges[:, 0]]
    lengths = np.maximum(np.hypot(*steps.T), 1e-9)
    normals, offsets = steps[:, ::-1] * (1, -1) / lengths[:, None], points[:, None] - starts
    along, across = (offsets * steps).sum(axis=2) / lengths**2, (offsets * normals).sum(axis=2)
    overlap = (halves @ abs(normals).T + _GAP - abs(across)).clip(0) * (abs(along - 0.5) < 0.45)
    pushes = (overlap * np.where(across < 0, -1, 1))[..., None] * normals / 6
    moves = pushes.sum(axis=1)
    for end in edges.T:
        np.add.at(moves, end, -pushes.sum(axis=0) / 2)
    return moves


def _shape(network: nx.Graph, edges: np.ndarray) -> np.ndarray:
    """By graph distance; but on a circle if the graph is dense, or if an edge would run through a node."""
    count = len(network)
    if count > 3 and 0 < len(edges) <= count * (count - 1) / 3:
        points: np.ndarray = _by_distance(network)
        if count > 16 or not any(_runs_through(points, *edge) for edge in edges):
            return points
    angles = math.tau * (np.arange(count) - 0.5) / max(count, 1)
    return np.column_stack([np.sin(angles), np.cos(angles)])


def _runs_through(points: np.ndarray, start: int, end: int) -> bool:
    from_start, from_end = (np.hypot(*(points - points[k]).T) for k in (start, end))
    return bool(np.delete(from_start + from_end, [start, end]).min() < 1.01 * from_start[end])


def _by_distance(network: nx.Graph) -> Any:
    """Stress majorisation from a classical scaling."""
    count = len(network)
    undirected = network.to_undirected()
    lengths = (nx.single_source_shortest_path_length(undirected, node) for node in network)
    distance = np.array([[row.get(node, np.inf) for node in network] for row in lengths], dtype=float)
    distance[np.isinf(distance)] = distance[np.isfinite(distance)].max() * 0.6 + 1
    squares = distance**2
    values, vectors = np.linalg.eigh(squares.mean(0) + squares.mean(1)[:, None] - squares - squares.mean())
    points = vectors[:, :-3:-1] * np.sqrt(np.abs(values[:-3:-1]) / 2)
    points += np.random.default_rng(0).normal(0, 0.05, points.shape)  # twins would coincide
    weights = 1 / (squares + np.diag(np.full(count, np.inf)))
    inverse = np.linalg.inv(np.diag(weights.sum(1)) - weights + 1 / count)
    for _ in range(200 if count <= 300 else 20):
        gaps = np.hypot(points[:, :1] - points[:, 0], points[:, 1:] - points[:, 1])
        pull = weights * distance / np.maximum(gaps, 1e-9)
        points = inverse @ (pull.sum(1)[:, None] * points - pull @ points)
    return points
