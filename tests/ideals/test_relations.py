"""Known relations, and the search against plain linear algebra over the rationals."""

import math
from itertools import combinations_with_replacement
from random import Random

import pytest
import sympy
from flint import fmpz_mat

from exactpma import InputError, Kernel, LimitError, relations
from exactpma.ideals import Sampling, components, find_relations
from exactpma.linalg.subsets import subset_of


def member(n, kind, random):
    rows = [[random.randint(-40, 40) * (kind != "skew" or i != j) for j in range(n)] for i in range(n)]
    signs = {"signed": [1, -1], "symmetric": [1], "skew": [-1]}.get(kind)
    for i in range(n if signs else 0):
        for j in range(i):
            rows[i][j] = rows[j][i] * random.choice(signs)
    return Kernel(rows)


def test_five_independent_invariants_agree_on_symmetric_matrices():
    def invariants(kernel):
        p = [kernel.minor(subset_of(mask)) for mask in range(32)]

        def form(bit, u, v):
            masks = (m for m in range(32) if not m & bit)
            return sum((-1) ** m.bit_count() * p[m | u] * p[31 ^ bit ^ m | v] for m in masks)

        return [int(form(b, 0, 0) * form(b, b, b) - form(b, 0, b) ** 2) for b in (1, 2, 4, 8, 16)]

    random = Random(0)
    for kind, rank in (("symmetric", 1), ("general", 5)):
        assert fmpz_mat([invariants(member(5, kind, random)) for _ in range(6)]).rank() == rank
    assert len(set(invariants(member(5, "symmetric", random)))) == 1


def test_the_one_quartic_is_cayleys_hyperdeterminant():
    (found,) = relations(3, "symmetric", 4)
    p0, p1, p2, p3, p12, p13, p23, p123, t = sympy.symbols("p0 p1 p2 p3 p12 p13 p23 p123 t")
    pencil = (p0 + t * p3) * (p12 + t * p123) - (p1 + t * p13) * (p2 + t * p23)
    assert sympy.expand(sympy.discriminant(pencil, t) - found.to_sympy()) == 0
    assert found.multidegree == (2, 2, 2)


def test_the_signed_relation_is_the_hyperdeterminant_times_the_cycle_sum():
    assert relations(3, "signed", 6) == []
    (found,), (quartic,) = relations(3, "signed", 7), relations(3, "symmetric", 4)
    p0, p1, p2, p3, p12, p13, p23, p123 = sympy.symbols("p0 p1 p2 p3 p12 p13 p23 p123")
    cycles = p0**2 * p123 - p0 * (p1 * p23 + p2 * p13 + p3 * p12) + 2 * p1 * p2 * p3
    assert sympy.expand(cycles * quartic.to_sympy() - found.to_sympy()) == 0


@pytest.mark.parametrize(("n", "count"), [(4, 20), (5, 254)])
def test_the_symmetric_quartics(n, count):
    found, kernel = relations(n, "symmetric", 4), member(n, "symmetric", Random(0))
    assert len(found) == count  # at N = 5, four more than the 250 that the hyperdeterminant's images span
    assert not any(relation(kernel) for relation in found)
    assert all(relation(member(n, "general", Random(0))) for relation in found)


@pytest.mark.parametrize(
    ("n", "kind", "degree"),
    [
        (1, "general", 3),
        (2, "skew", 3),
        (4, "skew", 2),
        (3, "general", 3),
        (3, "symmetric", 4),
        (4, "signed", 2),
    ],
)
def test_the_basis_spans_the_null_space_of_all_monomials(n, kind, degree):
    monomials = list(combinations_with_replacement(map(subset_of, range(1 << n)), degree))
    random = Random(1)
    points = [member(n, kind, random) for _ in range(len(monomials) + 20)]
    values = fmpz_mat([[math.prod(int(K.minor(s)) for s in m) for m in monomials] for K in points])
    found = [{tuple(sorted(m)): c for c, m in relation.terms} for relation in relations(n, kind, degree)]
    assert len(found) == len(monomials) - values.rank()
    if found:
        basis = fmpz_mat([[terms.get(tuple(sorted(m)), 0) for m in monomials] for terms in found])
        assert basis.rank() == len(found)
        assert (values * basis.transpose()).is_zero()


@pytest.mark.parametrize("question", [(3, "signed", 7), (4, "skew", 4)])
def test_small_primes_with_their_unlucky_points_change_nothing(question):
    assert find_relations(*question, Sampling(first_prime=3, step=2, spare_points=0)) == relations(*question)


def test_the_proof_rejects_a_relation_of_one_component_only():
    cycle_sum = [(0, 0, 7), (0, 1, 6), (0, 2, 5), (0, 3, 4), (1, 2, 4)], [dict(enumerate([1, -1, -1, -1, 2]))]
    assert [component.satisfies(*cycle_sum) for component in components(3, "signed")] == [False, True]


def test_the_command(cli):
    run = ("relations", "--n", 3, "--kind", "symmetric", "--degree")
    assert cli(*run, 4, "--json").json["relations"] == list(map(str, relations(3, "symmetric", 4)))
    assert cli(*run, 3).out.startswith("no relation of degree 3")
    assert "p_{0}^{2} p_{123}^{2}" in cli(*run, 4, "--latex").out


def test_refusals():
    for arguments in [(10, "skew", 1), (7, "signed", 1), (4, "general", 12), (1, "general", 10**9)]:
        with pytest.raises(LimitError):
            relations(*arguments)
    for arguments in [(0, "skew", 1), (3, "real", 1), (3, "skew", 0)]:
        with pytest.raises(InputError):
            relations(*arguments)
    with pytest.raises(TimeoutError):
        relations(5, "symmetric", 4, timeout=0)
