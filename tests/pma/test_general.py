import random
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings, strategies as st

from exactpma import InputError, Kernel, certificates, equivalent, principal_minors, read_matrix, solve_pma
from exactpma.minors.table import ListedMinors
from exactpma.numbers.conversion import sqrt, to_number
from exactpma.pma import Contradiction
from exactpma.pma.cuts import irreducible_blocks
from exactpma.pma.general.orientation import square_root
from tests.certificates.samples import accepted, solved
from tests.pma.planted import pair_with_cuts, piece, scaled, sizes_for

I = to_number("i")  # noqa: E741
ENTRIES = {
    "general": [
        [1],
        [1, -1],
        [1, 2, 3],
        range(1, 100),
        [1, Fraction(-2, 3), 10**20],
        [1, I, 1 - I, 2 + 3 * I],
    ],
    "hermitian": [[1, -1], [1, I, -I], [1, I, 1 - I, 2 + 3 * I, Fraction(1, 2) - I]],
}
CUT = [[0, 2, 1, 1], [3, 0, 1, 1], [1, 1, 0, 1], [1, 1, 1, 0]]


def minors_of(matrix):
    return dict(principal_minors(matrix))


def seeded(kind, n, rng):
    """Of mixed density; half have planted cuts, and the others may be reducible."""
    entries, density, hermitian = rng.choice(ENTRIES[kind]), rng.choice([0, 0.3, 0.6, 1]), kind == "hermitian"
    if rng.random() < 0.5:
        return pair_with_cuts(sizes_for(n, rng), rng, lambda k: piece(k, rng, entries, density, hermitian))[0]
    rows = piece(n, rng, entries, density, hermitian)
    for i, j in product(range(n), repeat=2):
        if i != j and rng.random() < (1 - density) / 4:
            rows[i][j], rows[j][i] = 0, 0 if hermitian else rows[j][i]
    return rows


def similar(a, b):
    """By trying every product of ratios along the entries, which shares nothing with the solver."""
    for rows in (a, a.transpose()):
        scales = {}
        for start in range(a.n):
            scales.setdefault(start, Fraction(1))
            for _, i, j in product(range(a.n), repeat=3):
                if i in scales and j not in scales and rows[i, j] and b[i, j]:
                    scales[j] = scales[i] * rows[i, j] / b[i, j]
                if j in scales and i not in scales and rows[i, j] and b[i, j]:
                    scales[i] = scales[j] * b[i, j] / rows[i, j]
        if all(scales[i] * rows[i, j] == b[i, j] * scales[j] for i, j in product(range(a.n), repeat=2)):
            return True
    return False


def assert_solves(result, minors, kind):
    assert result.status == "solved", result
    for kernel in (found for found in (result.kernel, result.second) if found is not None):
        assert minors_of(kernel) == minors
        if kind == "hermitian":
            assert all(
                kernel[i, j] == kernel[j, i].conjugate() for i, j in product(range(kernel.n), repeat=2)
            )


def recovers(kind, n, rng):
    hidden = Kernel(seeded(kind, n, rng))
    minors = minors_of(hidden)
    result = solve_pma(minors, kind=kind)
    assert_solves(result, minors, kind)
    assert similar(result.kernel, hidden) if result.unique else not similar(result.kernel, result.second)
    assert equivalent(solve_pma(hidden.minor, n, kind=kind).kernel, hidden)
    minors[rng.choice(list(minors))] += rng.choice([1, -1, 2])
    changed = solve_pma(minors, kind=kind)
    if changed:
        assert_solves(changed, minors, kind)
    else:
        items = changed.witness.items
        inside = {tuple(map(items.index, s)): x for s, x in minors.items() if set(s) <= set(items)}
        assert not solve_pma(inside, kind=kind)
    if n <= 6 and all(isinstance(value, Fraction) for value in minors.values()):
        assert accepted(solved(ListedMinors(n, minors), kind))
        if (
            hidden.is_rational and len(irreducible_blocks(hidden)) == 1
        ):  # the checker must find a solution too
            everything = Contradiction(tuple(range(n)), (), ())
            assert not accepted(certificates.no_solution(principal_minors(hidden), everything, kind))


@settings(max_examples=80)
@given(st.sampled_from(list(ENTRIES)), st.integers(1, 6), st.randoms(use_true_random=True))
def test_seeded_matrices_are_recovered(kind, n, rng):
    recovers(kind, n, rng)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ENTRIES)
def test_thousands_of_seeded_matrices(kind):
    for seed in range(1500):
        rng = random.Random(seed)
        recovers(kind, rng.randint(3, 8), rng)


@pytest.mark.parametrize("n", [3, pytest.param(4, marks=pytest.mark.slow)])
def test_every_matrix_of_zeros_and_ones(n):
    lists = {}
    for entries in product((0, 1), repeat=n * n):
        kernel = Kernel([entries[i : i + n] for i in range(0, n * n, n)])
        lists.setdefault(tuple(principal_minors(kernel).values()), []).append(kernel)
    for kernels in lists.values():
        result = solve_pma(principal_minors(kernels[0]), kind="general")
        assert_solves(result, minors_of(kernels[0]), "general")
        assert not result.unique or all(similar(result.kernel, kernel) for kernel in kernels)


@given(st.lists(st.integers(-3, 3), min_size=7, max_size=7))
def test_any_list_of_three_items_has_a_matrix(values):
    assert list(principal_minors(solve_pma(values, kind="general").kernel).values()) == values


def test_a_cut_need_not_give_a_second_solution():
    assert solve_pma(principal_minors(CUT), kind="general").unique
    other = [*CUT[:2], [1, 1, 0, 5], [1, 1, 7, 0]]
    result = solve_pma(principal_minors(other), kind="general")
    assert (result.unique, result.solution_count, len(list(result.kernels()))) == (False, 4, 4)


def test_the_solutions_of_a_cycle_are_its_orders():
    cycle = [[3 * (j == (i + 1) % 5) for j in range(5)] for i in range(5)]
    result = solve_pma(principal_minors(cycle), kind="general")
    assert result.solution_count == len(set(result.kernels())) == 24
    assert all(minors_of(kernel) == minors_of(cycle) for kernel in result.kernels())


def test_order_four_does_not_tell_the_twins_apart(cases):
    for name in "ab":
        kernel = read_matrix(cases / f"twins-{name}.csv")
        assert_solves(solve_pma(principal_minors(kernel), kind="general"), minors_of(kernel), "general")
        assert_solves(solve_pma(kernel.minor, 5, kind="general"), minors_of(kernel), "general")
        partial = solve_pma(principal_minors(kernel, 4), kind="general")
        assert (partial.status, partial.unique) == ("solved", None)
        assert "may differ" in partial.reason


def test_partial_lists():
    kernel = Kernel(piece(7, random.Random(0), range(1, 1000), 1))
    assert equivalent(solve_pma(principal_minors(kernel, 3), kind="general").kernel, kernel)
    assert solve_pma(principal_minors(kernel, 2), kind="general").missing == (0, 1, 2)
    minors = dict(principal_minors(kernel, 4))
    minors[2, 3, 5, 6] += 1
    assert solve_pma(minors, kind="general").witness.items == (2, 3, 5, 6)


@pytest.mark.parametrize("kind", ENTRIES)
@pytest.mark.parametrize("sizes", [[20], [8, 8, 8]])
def test_a_dense_oracle_is_asked_at_most_2n2_times(kind, sizes):
    rng, asked = random.Random(1), []
    entries = [a + b * I * (kind == "hermitian") for a in range(1, 9) for b in range(-3, 4)]
    hidden = Kernel(pair_with_cuts(sizes, rng, lambda k: piece(k, rng, entries, 1, kind == "hermitian"))[0])
    result = solve_pma(lambda subset: asked.append(subset) or hidden.minor(subset), 20, kind=kind)
    assert len(asked) == len(set(asked)) == result.queries <= 2 * 20**2
    assert set(result.compared) == set(asked)
    assert "assuming" in result.reason
    assert equivalent(result.kernel, hidden)


def test_a_large_sparse_oracle_is_undecided():
    assert solve_pma(lambda subset: 1, 17, kind="general").status == "undecided"


def test_a_general_solution_need_not_be_hermitian():
    for rows in (
        [[1, 1], [-1, 1]],
        [[0, 1, 1], [1, 0, 2], [1, 3, 0]],
        [["i"]],
        [[0, 1, 0], [0, 0, 1], [1, 0, 0]],
    ):
        result = solve_pma(principal_minors(rows), kind="hermitian")
        assert not result
        assert "kind='general'" in result.reason


def test_entries_with_roots_are_denested_and_other_roots_refute_nothing():
    rng = random.Random(0)
    rows = scaled(piece(4, rng, [1, sqrt(2), 1 + sqrt(3), I], 1), rng)
    assert_solves(solve_pma(principal_minors(rows), kind="general"), minors_of(rows), "general")
    for root in (
        1 + sqrt(2),
        sqrt(2) + sqrt(3) + sqrt(7),
        sqrt(5) * (sqrt(6) - 1),
        1 + I * sqrt(2) + sqrt(3),
    ):
        assert square_root(root * root) in (root, -root)
    result = solve_pma([0, 0, -1, 0, -1, -1, 2 + sqrt(2)], kind="general")
    assert result.status == "undecided"
    assert "square root" in result.reason


def test_bad_kinds():
    with pytest.raises(InputError, match="choose from signed"):
        solve_pma([1], kind="real")
    with pytest.raises(InputError, match="only the kind"):
        solve_pma([1], kind="general", symmetric=True)
