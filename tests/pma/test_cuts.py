import json
import random
from fractions import Fraction
from itertools import combinations, product

import pytest
from hypothesis import given, settings, strategies as st

from exactpma import InputError, Kernel, certificates, equivalent, principal_minors
from exactpma.checker import recheck
from exactpma.linalg.determinants import gaussian_elimination
from exactpma.linalg.finite_fields import finite_field
from exactpma.numbers.conversion import sqrt, to_entry
from exactpma.pma import cut_transpose, find_cuts
from exactpma.pma.equivalence import CutTranspose
from exactpma.pma.modular_decomposition import modular_decomposition, union_of
from tests.pma.planted import pair_with_cuts, piece, scaled, sizes_for

ENTRIES = [[1], [1, -1], [1, 2, 3], [1, Fraction(-2, 3), 10**30], [1, sqrt(2), -sqrt(3)]]


def planted(n, rng, entries):
    density = rng.choice([0, 0.4, 1])
    return pair_with_cuts(sizes_for(n, rng), rng, lambda size: piece(size, rng, entries, density))


def replayed(result):
    """A after the steps, for an answer with one block."""
    kernel = result.a
    for step in result.steps:
        if isinstance(step, CutTranspose):
            kernel = cut_transpose(kernel, step.items)
        else:
            d, rows = step.scales, kernel.transpose() if step.transposed else kernel
            kernel = Kernel([[d[i] * x / d[j] for j, x in enumerate(row)] for i, row in enumerate(rows)])
    return kernel


def certified(result):
    return recheck(json.dumps(certificates.equivalence(result))).valid


@settings(max_examples=200)
@given(st.integers(2, 7), st.integers(1, 3), st.randoms(use_true_random=True))
def test_the_tree_gives_exactly_the_modules(n, palette, rng):
    colours = [
        [rng.randrange(palette) if rng.random() < 0.3 else int(i < j) for j in range(n)] for i in range(n)
    ]
    subsets = [s for size in range(2, n + 1) for s in combinations(range(n), size)]
    modules = {
        s
        for s in subsets
        if all(len({(colours[i][j], colours[j][i]) for j in s}) == 1 for i in range(n) if i not in s)
    }
    found = set()
    for node in modular_decomposition(colours, tuple(range(n))):
        parts, sizes = node.children, range(2, len(node.children) + 1)
        unions = {
            "prime": [parts],
            "linear": [parts[start : start + k] for k in sizes for start in range(len(parts) - k + 1)],
            "complete": [chosen for k in sizes for chosen in combinations(parts, k)],
        }
        found |= set(map(union_of, unions[node.kind]))
    assert found == modules


@settings(max_examples=60)
@given(st.integers(4, 7), st.sampled_from(ENTRIES), st.randoms(use_true_random=True))
def test_cuts_are_found_exactly_when_there_are_any(n, entries, rng):
    kernel = Kernel(planted(n, rng, entries)[0])

    def rank(down, across):
        block = [[kernel[i, j] for j in across] + [0] * (n - len(across)) for i in down]
        return gaussian_elimination(block + [[0] * n] * (n - len(down)), n)[0]

    sides = [s for size in range(2, n - 1) for s in combinations(range(n), size)]
    rests = {s: [i for i in range(n) if i not in s] for s in sides}
    cuts = {s for s in sides if rank(s, rests[s]) == rank(rests[s], s) == 1}
    found = find_cuts(kernel)
    assert set(found) <= cuts
    assert bool(found) == bool(cuts)
    for side in found:
        other = cut_transpose(kernel, side)
        assert dict(principal_minors(other)) == dict(principal_minors(kernel))
        assert cut_transpose(other, side) == kernel


def test_what_is_no_cut_is_refused():
    with pytest.raises(InputError, match="rank 2"):
        cut_transpose([[0, 1, 1, 2], [1, 0, 3, 4], [1, 1, 0, 1], [1, 1, 1, 0]], [2, 3])
    with pytest.raises(InputError, match="reducible"):
        find_cuts([[1, 1], [0, 1]])


def agrees_with_the_sweep(n, entries, rng):
    a, b = planted(n, rng, entries)
    b = scaled(b, rng)
    result = equivalent(a, b, max_sweep=0)
    assert result.equivalent
    assert certified(result)
    if len(result.blocks) == 1:
        assert replayed(result) == Kernel(b)
    i, j = rng.sample(range(n), 2)
    b[i][j], b[j][i] = rng.choice([(b[j][i], b[i][j]), (-b[i][j], -b[j][i])])
    same = dict(principal_minors(a)) == dict(principal_minors(b))
    assert equivalent(a, b, max_sweep=0).equivalent is same


@settings(max_examples=80)
@given(st.integers(4, 7), st.sampled_from(ENTRIES), st.randoms(use_true_random=True))
def test_pairs_with_many_cuts_agree_with_the_sweep(n, entries, rng):
    agrees_with_the_sweep(n, entries, rng)


@pytest.mark.slow
def test_thousands_of_pairs_with_many_cuts():
    for seed in range(2000):
        rng = random.Random(seed)
        agrees_with_the_sweep(rng.randint(4, 9), rng.choice(ENTRIES[:-1]), rng)


@pytest.mark.parametrize("n", [4, pytest.param(5, marks=pytest.mark.slow)])
def test_every_skew_matrix_of_signs_and_zeros(n):
    """Each is shown equivalent to the first with its minors, and those firsts differ from one another."""
    pairs, firsts = list(combinations(range(n), 2)), {}
    for entries in product((0, 1, -1), repeat=len(pairs)):
        rows = [[0] * n for _ in range(n)]
        for (i, j), entry in zip(pairs, entries, strict=True):
            rows[i][j], rows[j][i] = entry, -entry
        alike = firsts.setdefault(tuple(map(abs, entries)), {})  # other zeros differ at order 2
        own = tuple(principal_minors(rows).values())
        alike.setdefault(own, rows)
        for minors, other in alike.items():
            assert equivalent(rows, other, max_sweep=0).equivalent is (minors == own)


@pytest.mark.parametrize("density", [1, 0.2])
def test_ten_nested_cuts(density):
    rng = random.Random(1)
    a, b = pair_with_cuts([6] * 11, rng, lambda n: piece(n, rng, range(1, 99), density), nested=True)
    result = equivalent(a, scaled(b, rng), max_sweep=0)
    assert any(isinstance(step, CutTranspose) for step in result.steps)
    assert certified(result)


def test_any_two_long_cycles_with_one_product_are_equivalent():
    n, order = 40, random.Random(0).sample(range(40), 40)
    a, b = (
        [[int(j == s[(s.index(i) + 1) % n]) for j in range(n)] for i in range(n)] for s in (range(n), order)
    )
    result = equivalent(a, b, max_sweep=0)
    assert len(result.steps) < n
    assert replayed(result) == Kernel(b)


def test_a_false_cut_in_a_certificate_is_rejected():
    a = [[0, 2, 1, 1], [3, 0, 1, 1], [1, 1, 0, 5], [1, 1, 7, 0]]
    proof = certificates.equivalence(equivalent(a, cut_transpose(a, [2, 3])))
    assert proof["blocks"][0]["cuts"] == [["3", "4"]]
    proof["blocks"][0]["cuts"] = [["2", "3"], ["2", "3"], ["3", "4"]]
    assert "rank 2" in recheck(json.dumps(proof)).reason


@pytest.mark.parametrize("domain", ["GF(2)", "GF(9)", "complex", "symbols"])
def test_other_domains_agree_with_the_sweep(domain):
    entries = {
        "GF(2)": lambda: [finite_field(2).element(1)],
        "GF(9)": lambda: list(map(finite_field(9).element, range(1, 9))),
        "complex": lambda: list(map(to_entry, ["1", "i", "1+2*i", "i*sqrt(2)"])),
        "symbols": lambda: list(map(to_entry, ["1", "t", "t+1"])),
    }[domain]()
    for seed in range(8):
        rng = random.Random(seed)
        a, b = planted(5, rng, entries)
        assert equivalent(a, b, max_sweep=0)
        b[0][3], b[3][0] = b[3][0], b[0][3]
        same = dict(principal_minors(a)) == dict(principal_minors(b))
        assert equivalent(a, b, max_sweep=0).equivalent is same
