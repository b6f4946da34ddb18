import math
import pickle
import random
from fractions import Fraction
from itertools import combinations, islice

import networkx as nx
import pytest

from exactpma import InputError, Kernel, principal_minors, read_matrix, read_minors, root, solve_pma
from exactpma.graphs import positive_cycle_basis
from exactpma.numbers.conversion import sqrt
from exactpma.pma import check_identifiable, equivalent
from exactpma.pma.signed import solutions as sign_system
from tests.pma.brute_force import random_kernel, switching_key, tournament
from tests.pma.planted import pair_with_cuts


def same_minors(a, b):
    return dict(principal_minors(a)) == dict(principal_minors(b))


def generic(graph, negative=0.5, seed=1):
    graph = nx.convert_node_labels_to_integers(graph)
    entries = range(1, 10**6)
    return Kernel(random_kernel(random.Random(seed), len(graph), entries, 1, negative, entries, graph.edges))


@pytest.mark.parametrize(
    ("file", "count", "identifiable"),
    [
        ("one-attracting-pair.csv", 16, True),
        ("square.csv", 8, True),
        ("bowtie.csv", 64, False),
        ("negative-triangles.csv", 128, True),
        ("tournament.csv", 384, False),
        ("twins-a.csv", 32, True),
        ("twins-b.csv", 32, True),
    ],
)
def test_known_kernels(cases, file, count, identifiable):
    kernel = read_matrix(cases / file)
    for result in (solve_pma(principal_minors(kernel)), solve_pma(kernel.minor, n=kernel.n)):
        assert (result.status, result.solution_count) == ("solved", count)
        assert same_minors(result.kernel, kernel)
        assert (result.sign_system is None) == (file == "tournament.csv")
    assert check_identifiable(kernel).holds is identifiable


@pytest.mark.parametrize(("file", "count"), [("irrational", 4), ("cancelling-roots", 32)])
def test_irrational_magnitudes(cases, file, count):
    minors = read_minors(cases / f"{file}.minors.txt")
    result = solve_pma(minors)
    assert not result.kernel.is_rational
    assert result.solution_count == count
    assert all(dict(principal_minors(kernel)) == dict(minors) for kernel in result.kernels())


def test_the_magnitudes_of_the_irrational_triangle(cases):
    kernel = solve_pma(read_minors(cases / "irrational.minors.txt")).kernel
    assert [abs(kernel[pair]) for pair in combinations(range(3), 2)] == [sqrt(2), sqrt(3), sqrt(6)]


def test_a_larger_kernel_with_roots_and_rational_minors():
    rows = random_kernel(random.Random(2), 8, range(1, 9), 0.7, diagonal=range(5))
    scales = [sqrt(k) for k in (1, 2, 3, 5, 6, 7, 10, 11)]
    for i, j in combinations(range(8), 2):
        factor = scales[i] * scales[j] * (sqrt(13) if rows[i][j] != rows[j][i] else 1)
        rows[i][j], rows[j][i] = rows[i][j] * factor, rows[j][i] * factor
    minors = principal_minors(rows)
    assert all(type(value) is Fraction for value in minors.values())
    assert dict(principal_minors(solve_pma(minors).kernel)) == dict(minors)


def test_a_negative_triangle_with_a_cycle_sum_has_no_solution(cases):
    result = solve_pma(read_minors(cases / "no-signed-solution.minors.txt"))
    assert (result.status, result.kernel, result.solution_count) == ("no-solution", None, 0)
    assert (result.witness.subsets, result.witness.minors) == (((0, 1, 2),), (28,))
    assert list(result.kernels()) == []


def test_a_matrix_that_is_not_signed(cases):
    kernel = read_matrix(cases / "zero-pivots.csv")
    assert solve_pma(principal_minors(kernel)).status == "no-solution"
    assert check_identifiable(kernel).holds is None


def test_symmetric(cases):
    square = solve_pma(principal_minors(read_matrix(cases / "square.csv")), symmetric=True)
    assert (square.kernel.is_symmetric, square.solution_count) == (True, 8)
    bowtie = solve_pma(principal_minors(read_matrix(cases / "bowtie.csv")), symmetric=True)
    assert (bowtie.status, bowtie.witness.items) == ("no-solution", (0, 1))


@pytest.mark.parametrize(
    "rows",
    [tournament(12), *(random_kernel(random.Random(1), 12, negative=share) for share in (0.5, 0.95, 1))],
)
def test_twelve_items_with_entries_of_size_one(rows):
    assert same_minors(solve_pma(principal_minors(rows)).kernel, rows)


def test_a_vast_count_comes_from_the_cuts_and_the_classes_come_lazily():
    result = solve_pma(principal_minors(tournament(9)))
    first = list(islice(result.kernels(), 6))
    assert first[0] == result.kernel
    assert len(set(map(switching_key, first))) == 6
    assert result.solution_count == math.factorial(8) << 8
    assert result.count_solutions(timeout=0) is None


def test_a_fault_among_few_items_is_found_without_varying_the_rest():
    minors = dict(principal_minors(tournament(12)))
    minors[6, 7, 8, 9, 10, 11] = 9
    assert solve_pma(minors, timeout=60).witness.items == (6, 7, 8, 9, 10, 11)


def test_a_full_list_is_compared_to_the_last_minor():
    minors = dict(principal_minors(generic(nx.complete_graph(7))))
    minors[tuple(range(7))] += 1
    assert solve_pma(minors).status == "no-solution"


@pytest.mark.parametrize("negative", [0, 0.5, 1])
@pytest.mark.parametrize(
    "graph",
    [
        nx.complete_graph(20),
        nx.cycle_graph(40),
        nx.grid_2d_graph(6, 7),
        nx.gnm_random_graph(40, 60, seed=1),
        nx.ring_of_cliques(6, 4),
        nx.windmill_graph(4, 5),
    ],
    ids=["dense", "cycle", "grid", "random", "ring of cliques", "blocks"],
)
def test_an_oracle_is_asked_once_a_sign_at_most(graph, negative):
    kernel, asked = generic(graph, negative), []
    result = solve_pma(lambda subset: asked.append(subset) or kernel.minor(subset), n=kernel.n)
    basis = positive_cycle_basis(kernel)
    assert len(set(asked)) == len(asked) == result.queries <= kernel.n * (kernel.n + 1) // 2 + len(basis)
    assert max(map(len, asked)) == basis.order_needed
    assert equivalent(result.kernel, kernel)
    assert (result.scope, set(result.compared)) == ("oracle", set(asked))
    assert "assuming" in result.reason


def test_a_degenerate_oracle_past_the_budget_is_undecided_rather_than_guessed(cases):
    kernel = read_matrix(cases / "twins-a.csv")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("exactpma.pma.signed_solver.MAX_ASKED_IN_FULL", 4)
        patch.setattr("exactpma.pma.result.MODEST_STEPS", 1)
        result = solve_pma(kernel.minor, n=5)
    assert (result.status, result.kernel, result.solution_count) == ("undecided", None, None)
    assert all(result.candidate.minor(subset) == value for subset, value in result.compared.items())


def test_an_oracle_of_the_transitive_tournament_of_27():
    kernel = Kernel(tournament(27))
    result = solve_pma(kernel.minor, n=27)
    assert equivalent(result.kernel, kernel)
    assert (result.solution_count, result.unique) == (math.factorial(26) << 26, False)


@pytest.mark.parametrize(("sizes", "density"), [([21, 21], 1), ([5] * 10, 1), ([6] * 8, 0.6)])
def test_an_oracle_with_cuts(sizes, density):
    rng = random.Random(3)

    def make(n):
        return random_kernel(rng, n, range(1, 100), density, 0.5, range(1, 100))

    kernel = Kernel(pair_with_cuts(sizes, rng, make)[0])
    assert equivalent(solve_pma(kernel.minor, n=kernel.n).kernel, kernel)


def test_a_result_is_true_only_when_solved(cases):
    assert solve_pma([1, 2, 1])
    refused = solve_pma(read_minors(cases / "no-signed-solution.minors.txt"))
    assert not refused
    assert "kind='general'" in refused.reason
    with pytest.raises(TimeoutError, match="lacks"):
        bool(solve_pma({(0,): 1, (1,): 1}))


def test_skew():
    kernel = Kernel(random_kernel(random.Random(1), 7, range(1, 9), 0.8, negative=1))
    for result in (solve_pma(principal_minors(kernel), kind="skew"), solve_pma(kernel.minor, 7, kind="skew")):
        assert result.kernel == -result.kernel.transpose()
        assert same_minors(result.kernel, kernel)
    assert solve_pma([1, 0, 1], kind="skew").witness.items == (0,)
    assert solve_pma([0, 0, -1], kind="skew").witness.items == (0, 1)
    assert solve_pma([0, 0, "i"]).witness.items == (0, 1)


def test_galois_solves_the_sign_system(cases, monkeypatch):
    minors = principal_minors(read_matrix(cases / "bowtie.csv"))
    by_xor = sign_system.solve
    monkeypatch.setattr(sign_system, "solve", None)
    classes = list(solve_pma(minors).kernels())
    for kernel in (generic(nx.complete_graph(6)), generic(nx.petersen_graph())):
        system = solve_pma(kernel.minor, kernel.n).sign_system
        signs = type(system.matrix)([int(kernel[edge] < 0) for edge in system.edges])
        assert ((system.matrix * signs).sum(axis=1) == system.parities).all()
        assert system.solution_count == 2 ** len(system.matrix.null_space())
    monkeypatch.setattr(sign_system, "solve", by_xor)
    monkeypatch.setattr(sign_system, "MAX_GALOIS_SIGNS", 0)
    assert list(solve_pma(minors).kernels()) == classes
    assert len(set(map(switching_key, classes))) == len(classes) == 4


def test_partial_lists_say_what_they_lack(cases):
    square, twin = read_matrix(cases / "square.csv"), read_matrix(cases / "twins-a.csv")
    result = solve_pma(principal_minors(square, 3))
    assert (result.status, result.missing) == ("undecided", (0, 1, 2, 3))
    assert solve_pma(principal_minors(square, 1)).missing == (0, 1)
    result = solve_pma(principal_minors(twin, 4))
    assert (result.status, result.missing, result.solution_count) == ("solved", (0, 1, 2, 3, 4), None)
    kernel = generic(nx.complete_graph(7))
    result = solve_pma(principal_minors(kernel, 4))
    assert (result.scope, result.missing, result.solution_count) == ("partial-list", None, 128)
    assert same_minors(result.kernel, kernel)


def test_a_spent_budget_is_undecided():
    assert solve_pma(principal_minors(tournament(5)), timeout=0).status == "undecided"
    assert check_identifiable(tournament(5), timeout=0).undecided


def test_the_smallest_lists_names_and_pickling():
    assert solve_pma(["1/2"]).kernel == Kernel([["1/2"]])
    assert solve_pma([0] * 7).solution_count == 1
    result = pickle.loads(pickle.dumps(solve_pma(principal_minors(Kernel(tournament(4), "abcd")))))
    assert (result.kernel.names, result.solution_count) == (tuple("abcd"), 48)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2],), "2 values"),
        ((lambda subset: 1,), "give n"),
        ((lambda subset: 1, -1), "whole number"),
        ((lambda subset: float("nan"), 2), r"indices '\(0,\)'"),
        (([1, 2, 3], 5), "n is 5"),
        ((Kernel([[1]]),), "principal_minors"),
        (("minors.txt",), "read_minors"),
        (({(0, 1): 1, (1, 0): 2},), "two values"),
        (({(): 2, (0,): 1},), "not 1"),
        (([1, 1, "sqrt(2)"],), "irrational square"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(InputError, match=message):
        solve_pma(*arguments)


@pytest.mark.parametrize("entry", [root(2, 3), Kernel([[0, 1, 0], [0, 0, 1], [1, 1, 0]]).eigenvalues()[-1]])
def test_a_signed_kernel_may_hold_any_real_algebraic_number(entry):
    kernel = Kernel([[entry, 1, 1], [1, 0, -1], [1, -1, 0]])
    assert solve_pma(principal_minors(kernel)).kernel == kernel
