import math
from fractions import Fraction
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import networkx as nx
import pytest
from matplotlib.figure import Figure

from exactpma import InputError, Kernel
from exactpma.present import canvas, charts, networks
from tests.present.examples import GRAPH, NAMED, NAMES


@pytest.fixture
def words(tmp_path):
    """Draw as SVG, and give back the text in the picture. Markup would come out glyph by glyph."""

    def draw(picture):
        with matplotlib.rc_context({"svg.fonttype": "none", "text.usetex": True}):
            picture(tmp_path / "a.svg")
        return {node.text for node in ElementTree.parse(tmp_path / "a.svg").iterfind(".//{*}text")}

    return draw


def test_signed_graph(words):
    found = words(lambda path: networks.draw_signed_graph(NAMED, path, [0, 1, 2]))
    assert {*NAMES, "ε = +1", "ε = −1", "negative cycle <script>–a_b & c%–$x$"} <= found


def test_what_is_not_there_is_not_drawn(tmp_path):
    with pytest.raises(InputError, match="signed"):
        networks.draw_signed_graph(Kernel([[1, 2], [3, 4]]), tmp_path / "a.png")
    with pytest.raises(InputError, match="not a cycle"):
        networks.draw_signed_graph(Kernel([[0, 1, 0], [1, 0, 1], [0, 1, 0]]), tmp_path / "a.png", [0, 1, 2])


def test_separator_and_truth(words):
    found = words(
        lambda path: networks.draw_graph(GRAPH, path, NAMES[:3:2], NAMES[1:2], nx.cycle_graph(NAMES))
    )
    assert found == {*NAMES, "the pair", "separator", "found", "missed"}


@pytest.mark.parametrize(
    "graph", [nx.empty_graph(0), nx.empty_graph(5), nx.star_graph(6), nx.Graph([(0, 1), (2, 3)])]
)
def test_degenerate_graphs(words, graph):
    assert words(lambda path: networks.draw_graph(graph, path)) == set(map(str, graph))


def test_threshold(words):
    found = words(
        lambda path: charts.draw_threshold([0.5, math.inf], [0, Fraction(1, 10**5)], Fraction(1, 100), path)
    )
    assert {"0", "∞", "10⁻⁵", "threshold 0.01", "edges (2)", "non-edges (2)"} <= found
    assert "edges (0)" in words(lambda path: charts.draw_threshold([], [], 0, path))


def test_curves(words):
    panel = charts.Panel("$x$", "n", "share", {"_a": ([100, 1000], [0, 1])}, {"a_b & c%": 150})
    assert {"$x$", "_a", "a_b & c%", "100", "1000"} <= words(lambda path: charts.draw_curves([panel], path))


@pytest.mark.parametrize(("suffix", "start"), [("PNG", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_the_same_picture_gives_the_same_file(tmp_path, suffix, start):
    for name in "ab":
        networks.draw_graph(GRAPH, tmp_path / f"{name}.{suffix}")
    first, second = (path.read_bytes() for path in tmp_path.iterdir())
    assert first == second
    assert first.startswith(start)


def test_a_failure_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(self, file, **options):
        file.write(b"half")
        raise KeyboardInterrupt

    monkeypatch.setattr(Figure, "savefig", fail)
    (tmp_path / "a.png").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        networks.draw_graph(GRAPH, tmp_path / "a.png")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_refusals_name_the_mend(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"\.png, \.pdf or \.svg"):
        networks.draw_graph(GRAPH, tmp_path / "a.bmp")
    monkeypatch.setattr(canvas, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"exactpma\[plot\]"):
        networks.draw_graph(GRAPH, tmp_path / "a.png")


@pytest.mark.parametrize(
    "graph",
    [nx.gnm_random_graph(37, 46, 1, True), nx.star_graph(36), nx.complete_graph(37), nx.empty_graph(37)],
    ids=["sparse", "star", "complete", "empty"],
)
@pytest.mark.parametrize("name", [str, lambda k: f"VENTILATION{k}"[k % 9 :]], ids=["numbers", "words"])
def test_no_two_of_37_labels_overlap(tmp_path, monkeypatch, graph, name):
    boxes = []

    def measure(figure, file, **options):
        figure.draw_without_rendering()
        boxes.extend((text.get_bbox_patch() or text).get_window_extent() for text in figure.axes[0].texts)
        assert max(figure.get_size_inches()) < 14

    monkeypatch.setattr(Figure, "savefig", measure)
    networks.draw_graph(nx.relabel_nodes(graph, name), tmp_path / "a.png")
    assert len(boxes) == 37
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
