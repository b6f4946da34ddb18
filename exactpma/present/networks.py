"""Pictures of graphs. Floats place the nodes and decide nothing."""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from exactpma.linalg.case_parts import node_name
from exactpma.linalg.kernel import Kernel
from exactpma.present.canvas import BLUE, GOLD, GREY, RED, Destination, canvas, caption
from exactpma.runtime.errors import InputError, LimitError

_MAX_LABELLED = 60
_MAX_NODES = 2_000
_FONT, _PAD, _RADIUS, _MARGIN = 9, 3, 9, 8  # in points


class _Edges(NamedTuple):
    label: str
    pairs: Sequence[tuple[Any, Any]]
    colour: str
    style: str = "solid"
    width: float = 1.6


class _Nodes(NamedTuple):
    label: str
    members: Sequence[Any]
    colour: str
    marker: str


def signed_graph(kernel: Kernel, path: Destination, cycle: Sequence[int] | None = None) -> None:
    """The graph of a signed kernel. `cycle` lists items in the order in which a cycle visits them."""
    import networkx as nx

    pairs = [(i, j) for i, j in combinations(range(kernel.n), 2) if kernel[i, j] or kernel[j, i]]
    for i, j in pairs:
        if kernel[i, j] not in (kernel[j, i], -kernel[j, i]):
            raise InputError(
                f"entries ({i + 1}, {j + 1}) and ({j + 1}, {i + 1}) differ in size, so there is no signed "
                "graph to draw; give a signed kernel"
            )
    network = nx.Graph()
    network.add_nodes_from((i, {"name": name}) for i, name in enumerate(kernel.names))
    network.add_edges_from(pairs)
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
    _draw(network, layers, [], "", path)


def graph(
    network: Any,
    path: Destination,
    pair: Sequence[Any] | None = None,
    separator: Iterable[Any] = (),
    truth: Any = None,
    title: str = "",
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
    _draw(whole, layers, marked, title, path)


def _draw(network: Any, layers: list[_Edges], marked: list[_Nodes], title: str, path: Destination) -> None:
    count = len(network)
    if count > _MAX_NODES:
        raise LimitError(
            f"{count:,} nodes are past the limit of {_MAX_NODES:,} for a picture; draw a subgraph"
        )
    import numpy as np

    from exactpma.present.layout import layout

    style = {node: group for group in marked for node in group.members}
    names = {
        node: caption(node_name(network, node), 24) for node in (network if count <= _MAX_LABELLED else style)
    }
    round_ = all(len(name) < 3 for name in names.values())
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
                half[:] = _RADIUS if round_ else texts[node].get_window_extent().size * 36 / figure.dpi + _PAD
        points = layout(network, halves, 58 * min(8.0, 2.0 + 0.6 * math.sqrt(count)))
        # One unit of the axes is one point, so the labels keep the room that they were given.
        low, high = (
            (points - halves).min(axis=0, initial=0) - _MARGIN,
            (points + halves).max(axis=0, initial=0) + _MARGIN,
        )
        figure.set_size_inches((high - low) / 72)
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), title=caption(title, 80))
        place, half_of = (dict(zip(network, values, strict=True)) for values in (points, halves))

        thinning = 1 if network.number_of_edges() < 150 else 0.5
        for layer in layers:
            if layer.pairs:
                segments = [(place[a], place[b]) for a, b in layer.pairs]
                lines = LineCollection(segments, colors=layer.colour, linestyles=layer.style, zorder=1)
                lines.set(linewidth=layer.width * thinning, label=layer.label)
                axes.add_collection(lines, autolim=False)
            for a, b in layer.pairs if network.is_directed() else ():
                _arrowhead(axes, place[a], place[b], half_of[b], round_, layer.colour)
        plain = _Nodes("", [node for node in network if node not in style], "white", "o")
        for label, members, colour, marker in [plain, *marked]:
            if members:
                xs, ys = zip(*(place[node] for node in members), strict=True)
                area = 14 if members[0] not in names else (2 * _RADIUS) ** 2 if round_ else 110
                axes.scatter(
                    xs, ys, area, colour, marker=marker, edgecolors="black", linewidths=0.8, label=label
                )
        for node, text in texts.items():
            text.set_position(place[node])
            if not round_:
                group = style.get(node, plain)
                shape = f"{'square' if group.marker == 's' else 'round'},pad={_PAD / _FONT}"
                text.set_bbox({"boxstyle": shape, "facecolor": group.colour, "linewidth": 0.8})
        axes.set_axis_off()
        if axes.get_legend_handles_labels()[1]:
            legend = {"ncols": 3, "fontsize": 9, "markerscale": 0.55, "columnspacing": 1.2}
            axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=1.5, **legend)


def _arrowhead(axes: Any, start: Any, end: Any, half: Any, round_: bool, colour: str) -> None:
    """Where the edge meets the outline of its last node."""
    if length := math.dist(start, end):
        back = (start - end) / length
        tip = end + back * max(2, half[0] if round_ else min(half / (abs(back) + 1e-9)))
        wing = back[::-1] * (3.5, -3.5)
        axes.fill(
            *zip(tip, tip + 9 * back + wing, tip + 9 * back - wing, strict=True), color=colour, linewidth=0
        )
