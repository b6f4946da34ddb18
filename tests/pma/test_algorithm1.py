import random

import pytest

from exactpma import InputError, Kernel, principal_minors, read_matrix, read_minors, solve_pma
from exactpma.pma import solve_dense
from exactpma.pma.signed import algorithm1
from tests.pma.brute_force import random_kernel


def generic(seed, n, negative):
    return Kernel(random_kernel(random.Random(seed), n, range(1, 10**6), 1, negative, range(9)))


@pytest.mark.parametrize("negative", [0, 0.5, 0.9, 1])
@pytest.mark.parametrize("n", range(1, 7))
def test_it_finds_the_same_solutions_as_the_complete_solver(n, negative):
    kernel = generic(n, n, negative)
    system, minors = solve_dense(principal_minors(kernel, 4)), principal_minors(kernel)
    solutions = set(system.kernels())
    assert kernel in solutions
    assert dict(principal_minors(system.kernel)) == dict(minors)
    assert solutions == set(solve_pma(minors).sign_system.kernels())
    assert len(solutions) == system.solution_count == 2 ** len(system.null_space)


def test_figure_1_has_16_solutions(cases):
    assert solve_dense(principal_minors(read_matrix(cases / "one-attracting-pair.csv"))).solution_count == 16


def test_the_four_cycle_equations_are_needed(monkeypatch):
    minors = principal_minors(generic(1, 5, negative=1))
    monkeypatch.setattr(algorithm1, "four_cycle_equations", lambda shape, sums: ())
    assert dict(principal_minors(solve_dense(minors).kernel)) != dict(minors)


def test_lists_without_a_solution(cases):
    assert solve_dense(read_minors(cases / "no-signed-solution.minors.txt")) is None
    # Each triangle and the 4-set fit some signs, but the four triangles of K4 cannot have an odd sum.
    kernel = Kernel([[0, 2, 3, 5], [2, 0, 7, 11], [3, 7, 0, 13], [5, 11, 13, 0]])
    assert solve_dense(dict(principal_minors(kernel)) | {(0, 1, 2): -kernel.minor([0, 1, 2])}) is None


@pytest.mark.parametrize(
    ("file", "order", "message"),
    [
        ("square.csv", 4, "dense"),
        ("tournament.csv", 4, "Condition 3"),
        ("one-attracting-pair.csv", 3, "missing"),
    ],
)
def test_its_hypotheses_are_checked(cases, file, order, message):
    with pytest.raises(InputError, match=message):
        solve_dense(principal_minors(read_matrix(cases / file), order))


@pytest.mark.parametrize("minors", [["i", 0, 1], [0, 0, "i"]])
def test_no_signed_kernel_has_a_complex_minor(minors):
    assert solve_dense(minors) is None
