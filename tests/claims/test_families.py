"""Graphs, finite fields, complex entries and rectangles: each compiled path against the Python engine."""

import json
import shutil
from itertools import combinations

import networkx as nx
import pytest
from hypothesis import given, settings, strategies as st

from exactpma import InputError, Kernel, assume, claim, maximise, search, spaces, tally, verify
from exactpma.cli.main import main
from exactpma.engines.compiled.integers import OUTER
from exactpma.engines.compiled.lowering import Unknown
from exactpma.engines.compiled.program import Program
from exactpma.formula import nodes
from exactpma.graphs import adjacency, laplacian
from tests.claims.generated_families import FAMILIES, compare

needs_nauty = pytest.mark.skipif(
    not (shutil.which("nauty-geng") or shutil.which("geng")), reason="needs nauty"
)
SIMILAR = ("relabelling", "switching", "transposition")
UNITS = [1, -1, "i", "-i"]


@pytest.mark.parametrize("family", FAMILIES)
def test_generated_statistics_have_the_same_tally_on_both_engines(family):
    engines = [compare(family, seed) for seed in range(8)]
    assert engines.count("compiled") >= 4


@pytest.mark.parametrize(
    ("space", "invariant", "function"),
    [
        (spaces.graphs(5, connected=True), SIMILAR[:1], lambda G: max(d for _, d in G.degree)),
        (spaces.graphs(4), SIMILAR[:1], lambda G: nx.is_connected(nx.complement(G))),
        (spaces.graphs(4), SIMILAR[:1], lambda G: sum(G.degree[u] * G.degree[v] for u, v in G.edges)),
        (spaces.signed_graphs(4), SIMILAR[:2], lambda G: (laplacian(G).det(), (adjacency(G) ** 3).trace())),
        (spaces.matrices(3, field=2), SIMILAR[::2], lambda K: K.rank()),
        (spaces.matrices(3, "symmetric", field=3), SIMILAR, lambda K: (K.rank(), K.det())),
        (spaces.matrices(2, "symmetric", field=9), SIMILAR, lambda K: (K.rank(), K.det())),
        (
            spaces.matrices(3, "hermitian", UNITS, [0, 1]),
            SIMILAR,
            lambda K: (K.det(), K.is_positive_semidefinite),
        ),
        (spaces.matrices(3, "signed", ["1+i", "-1-i"], [0, "i"]), SIMILAR, lambda K: (K.det(), K.rank())),
        (spaces.matrices(shape=(2, 3), entries=[-1, 0, 1]), ("row-negation",), lambda A: (A @ A.T).det()),
    ],
)
def test_a_symmetry_is_proved_and_its_orbits_give_the_whole_tally(space, invariant, function):
    fast = tally(function, space, invariant=invariant, jobs=1)
    (coverage,) = fast.coverage
    assert (fast.engine, coverage.symmetry_check, coverage.symmetries) == ("compiled", "proved", invariant)
    assert coverage.evaluated < coverage.size
    assert fast.counts == tally(function, space, jobs=1, engine="python").counts


@pytest.mark.parametrize(
    ("space", "symmetry", "function"),
    [
        (spaces.graphs(4), "relabelling", lambda G: G.degree[0]),
        (spaces.signed_graphs(3), "switching", lambda G: sum(s for _, _, s in G.edges(data="sign"))),
        (spaces.matrices(2, field=3), "row-negation", lambda K: K.det() == 1),
        (spaces.matrices(2, "symmetric", field=9), "switching", lambda K: K[0, 1] == 3),
        (spaces.matrices(3, "hermitian", UNITS, [0]), "transposition", lambda K: K[0, 1] * K[1, 2] * K[2, 0]),
    ],
)
def test_a_false_symmetry_is_not_proved(space, symmetry, function):
    fast = tally(function, space, invariant=symmetry, jobs=1)
    assert (fast.engine, fast.coverage[0].unproved) == ("compiled", (symmetry,))
    assert fast.counts == tally(function, space, jobs=1, engine="python").counts


@pytest.mark.parametrize(("q", "n"), [(2, 4), (3, 3), (4, 2), (8, 2), (11, 2)])
def test_the_invertible_matrices_are_the_general_linear_group(q, n):
    result, order = tally(lambda K: K.rank(), spaces.matrices(n, field=q), jobs=1), 1
    for k in range(n):
        order *= q**n - q**k
    assert (result.engine, result.counts[n]) == ("compiled", order)


@settings(max_examples=40)
@given(st.integers(-(2**27), 2**27), st.integers(0, 300), st.integers(1, 2_000))
def test_a_remainder_by_a_constant_is_pythons(low, width, divisor):
    import numpy as np

    values = [nodes.const(x).value for x in (*range(low, low + width + 1), -low)]
    program = Program([], [nodes.mod(nodes.var("x"), nodes.const(divisor))], {"x": Unknown(values, OUTER)})
    _, words = program.run({"x": np.arange(len(values))}, len(values), False)
    assert [program.numbers(column)[0] for column in words.T] == [x % divisor for x in values]


def test_what_is_not_modelled_runs_in_python():
    cube_roots = spaces.matrices(2, entries=[1, "-1/2+sqrt(3)/2*i"])
    for function, space in [
        (lambda G: nx.triangles(G, 0), spaces.graphs(3)),
        (lambda K: K.rank(), cube_roots),
    ]:
        assert tally(function, space, jobs=1).engine == "python"
    # Tracing these would take far longer than running them.
    for space in spaces.graphs(60, connected=True).sample(2), spaces.matrices(8, field=2).sample(2):
        assert verify(claim(space)(lambda case: len(case) > 0), jobs=1).engine == "python"


def test_a_formula_names_the_parts_of_a_complex_entry():
    result = verify(claim(spaces.matrices(2, "hermitian", UNITS, [1]))(lambda K: K[0, 1].imag < 1), jobs=1)
    assert (result.verdict, result.counterexample[0, 1].imag) == ("refuted", 1)
    assert result.formula == "ImK12 < 1"


def test_the_unlabelled_graphs_are_the_same_on_both_engines():
    space = spaces.graphs(6, connected=True).up_to("relabelling")
    fast, plain = (tally(lambda G: G.degree[0], space, jobs=1, engine=e) for e in ("auto", "python"))
    assert (fast.engine, fast.counts, sum(fast.counts.values())) == ("compiled", plain.counts, 112)


def edges(G):
    return G.number_of_edges()


@needs_nauty
def test_nautys_stream_is_counted_in_shards_and_merged(tmp_path):
    space, folders = spaces.graphs(8, connected=True).up_to("relabelling"), [tmp_path / "0", tmp_path / "1"]
    for k, folder in enumerate(folders):
        tally(edges, space, shard=(k, 2), checkpoint=folder, jobs=1 + k)
    merged = tally(edges, space, merge=folders, jobs=1)
    # There are 11,117 connected graphs on 8 nodes: 23 are trees, and 89 have one cycle.
    assert (merged.engine, sum(merged.counts.values())) == ("compiled", 11_117)
    assert (merged.counts[7], merged.counts[8], merged.counts[28]) == (23, 89, 1)
    assert all(edges(G) == value for value, G in merged.witnesses.items())


@needs_nauty
def test_nautys_stream_gives_the_python_engines_counterexample_and_an_extreme():
    space = spaces.graphs(8).up_to("relabelling")
    sparse = claim(space)(lambda G: G.number_of_edges() < 12 or (adjacency(G) ** 3).trace() > 0)
    fast, plain = (verify(sparse, jobs=1, engine=engine) for engine in ("auto", "python"))
    assert (fast.engine, fast.verdict, fast.examined) == ("compiled", "refuted", plain.examined)
    assert adjacency(fast.counterexample) == adjacency(plain.counterexample)
    trees = maximise(lambda G: laplacian(G)[1:, 1:].det(), space, jobs=1)
    assert (trees.engine, trees.value, trees.count) == ("compiled", 8**6, 1)


def is_totally_nonnegative(A):
    rows, columns = map(range, A.shape)
    return all(
        A.minor(R, C) >= 0 for k in (1, 2) for R in combinations(rows, k) for C in combinations(columns, k)
    )


@pytest.mark.parametrize(("shape", "count"), [((2, 3), 38), ((2, 4), 104), ((4, 2), 104)])
def test_totally_nonnegative_rectangles_of_zeros_and_ones(shape, count):
    space = spaces.matrices(shape=shape, entries=[0, 1])
    result = tally(is_totally_nonnegative, space, jobs=1)
    assert (result.engine, result.counts[True]) == ("compiled", count)
    assert sum(map(is_totally_nonnegative, space)) == count


def test_a_pair_of_sizes_is_no_shape():
    sizes, shape = spaces.matrices((2, 4), entries=[0, 1]), spaces.matrices(shape=(2, 4), entries=[0, 1])
    assert [part.description[:11] for part in sizes.parts] == ["general 2×2", "general 4×4"]
    assert {A.shape for A in shape} == {(2, 4)}
    assert all(type(K) is Kernel for K in spaces.matrices(shape=(2, 2), kind="skew", entries=[1]))
    assert [A.shape for A in spaces.symbolic(shape=(3, 1))] == [(3, 1)]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (spaces.matrices, "give either n"),
        (lambda: spaces.symbolic(2, shape=(2, 3)), "give either n"),
        (lambda: spaces.matrices(shape=3), "numbers of rows and columns"),
        (lambda: spaces.matrices(shape=(0, 3)), "each number in shape"),
        (lambda: spaces.symbolic(kind="symmetric", shape=(2, 3)), "symmetric matrices are square"),
        (lambda: spaces.symbolic(shape=(2, 3), signs={(0, 1): 1}), "needs a square shape"),
        (lambda: spaces.matrices(shape=(2, 3), entries=[1, -1]).up_to("switching"), "cannot use switching"),
        (lambda: spaces.positive_semidefinite([2, 4], rank=3), "no 2×2 matrix has it"),
        (lambda: spaces.positive_semidefinite(3, diagonal=[1], rank=2), "a diagonal needs entries"),
    ],
)
def test_bad_arguments_are_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_cauchy_binet_and_sylvester_are_proved_and_certified():
    @claim(spaces.product(spaces.symbolic(shape=(2, 3)), spaces.symbolic(shape=(3, 2))))
    def products(A, B):
        minors = (A[:, list(S)].det() * B[list(S), :].det() for S in combinations(range(3), 2))
        joined = Kernel.block([[Kernel.identity(2), -A], [B, Kernel.identity(3)]])
        return (A @ B).det() == sum(minors) and joined.det() == (Kernel.identity(3) + B @ A).det()

    result = verify(products, jobs=1)
    assert (result.verdict, result.certified) == ("proved", True)


RECTANGLES = """
from exactpma import claim, spaces

@claim(spaces.matrices(shape=(2, 3), entries=[0, 1, 7]), expected="refuted")
def small(A):
    return A[0, 2] * A[1, 0] < 7 or (A @ A.T).is_positive_semidefinite != True
"""


def test_a_rectangular_counterexample_is_shrunk_shown_and_certified(tmp_path, capsys):
    path, page, certificate = (str(tmp_path / name) for name in ("small.py", "page.html", "proof.json"))
    (tmp_path / "small.py").write_text(RECTANGLES)

    def output(*words):
        assert main(words) == 0
        return capsys.readouterr().out

    text = output("verify", path, "--jobs", "1", "--report", page, "--certificate", certificate)
    assert "A = [ 0  0  1 ]\n      [ 7  0  0 ]" in text
    assert "case = Matrix([[0, 0, 1], [7, 0, 0]])" in text
    assert "<tr><td>7</td><td>0</td><td>0</td></tr>" in (tmp_path / "page.html").read_text()
    assert "A21 = 7" in output("recheck", certificate)
    assert "{rrr}\n0 & 0 & 1 \\\\\n7 & 0 & 0" in output("verify", path, "--jobs", "1", "--latex")
    data = json.loads(output("verify", path, "--jobs", "1", "--json"))
    assert '[["0", "0", "1"], ["7", "0", "0"]]' in json.dumps(data)


@pytest.mark.parametrize("is_complex", [False, True])
def test_semidefinite_matrices_have_the_rank_that_is_asked_for(is_complex):
    drawn = list(spaces.positive_semidefinite([2, 4], rank=2, complex=is_complex).explore(30))
    assert {(K.rank(), K.is_positive_semidefinite) for K in drawn} == {(2, True)}
    assert any(not K.is_rational for K in drawn) == is_complex
    # Those of rank 1 with a unit diagonal are v·v* for the vectors v of units that begin with 1.
    units = UNITS if is_complex else [1, -1]
    finite = spaces.positive_semidefinite(3, [0, *units], [1], rank=1, complex=is_complex)
    assert len(list(finite)) == len(units) ** 2


def test_a_search_on_gram_matrices_is_led_by_the_formula():
    @claim(spaces.positive_semidefinite(3, rank=2, complex=True))
    def real_triangles(K):
        assume(K[0, 0] > 0)
        return (K[0, 1] * K[1, 2] * K[2, 0]).imag == 0

    result = search(real_triangles, jobs=1)
    assert (result.verdict, result.engine, result.counterexample.rank()) == ("refuted", "compiled", 2)
