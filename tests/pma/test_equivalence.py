import random
from fractions import Fraction
from itertools import combinations, product

import pytest
from hypothesis import given, settings, strategies as st

from exactpma import InputError, Kernel
from exactpma.minors.table import reference_minors
from exactpma.numbers.conversion import sqrt
from exactpma.pma.equivalence import equivalent
from exactpma.pma.residues import Reduction, _determinant
from exactpma.runtime.budget import BudgetSpent
from tests.certificates.samples import cut_transposed_pair

RATIONALS = [0, 0, 0, 1, -1, 2, Fraction(-1, 3), 10**40]
ROOTS = [0, 0, 1, -1, sqrt(2), -sqrt(3), sqrt(6), sqrt(8), sqrt("2/3"), 1 + sqrt(2), sqrt(12)]


def random_rows(n, rng, entries=range(1, 1000)):
    return [[rng.choice(entries) for _ in range(n)] for _ in range(n)]


def similar(rows, scales, transposed=False):
    rows = Kernel(rows).transpose() if transposed else Kernel(rows)
    return [[scales[i] * x / scales[j] for j, x in enumerate(row)] for i, row in enumerate(rows)]


def assert_right(a, b):
    a, b = Kernel(a), Kernel(b)
    result = equivalent(a, b)
    assert result.equivalent == (dict(reference_minors(a)) == dict(reference_minors(b)))
    if not result:
        subset = result.witness.subset
        assert result.witness.minors == (a.minor(subset), b.minor(subset))
        assert a.minor(subset) != b.minor(subset)
        smaller = (part for size in range(len(subset)) for part in combinations(subset, size))
        assert all(a.minor(part) == b.minor(part) for part in smaller)
    return result


@settings(max_examples=150)
@given(st.integers(1, 5), st.sampled_from([RATIONALS, ROOTS, [0, 1, -1]]), st.randoms(use_true_random=True))
def test_agrees_with_comparing_every_minor(n, entries, rng):
    a = random_rows(n, rng, entries)
    b = similar(a, [rng.choice([x for x in entries if x]) for _ in range(n)], rng.random() < 0.5)
    assert assert_right(a, b)
    for _ in range(2):  # changes that orders 1 and 2 cannot see
        i, j = rng.randrange(n), rng.randrange(n)
        b[i][j], b[j][i] = (b[j][i], b[i][j]) if rng.random() < 0.5 or i == j else (-b[i][j], -b[j][i])
        assert_right(a, b)


def test_agrees_on_all_pairs_of_directed_graphs_on_three_items():
    graphs = [[[0, p, q], [r, 0, s], [t, u, 0]] for p, q, r, s, t, u in product((0, 1), repeat=6)]
    answers = {bool(assert_right(a, b)) for a, b in combinations(graphs, 2)}
    assert answers == {True, False}


@given(st.integers(2, 5), st.randoms(use_true_random=True))
def test_roots_modulo_a_prime_respect_every_relation(n, rng):
    big = 2**127 - 1
    entries = [*ROOTS, sqrt(big * big * 2), sqrt(big * 3), sqrt(big * 65537**2)]
    a = random_rows(n, rng, entries)
    b = similar(a, [rng.choice([sqrt(2), sqrt(5), sqrt(big), 3]) for _ in range(n)], True)
    residues = Reduction([Kernel(a), Kernel(b)], rng).shifted(2**61 - 1)
    assert _determinant(residues[0], range(n), 2**61 - 1) == _determinant(residues[1], range(n), 2**61 - 1)


def test_a_root_differs_from_its_conjugate():
    a, b = ([[0, 1, 0], [0, 0, 1], [x, 0, 0]] for x in (1 + sqrt(2), 1 - sqrt(2)))
    assert equivalent(a, b).witness.minors == (1 + sqrt(2), 1 - sqrt(2))


@pytest.mark.parametrize("corner", [1, sqrt(2)])
def test_only_the_determinant_differs_at_100_items(corner):
    n = 100
    a = [[3 * (i == j) + ((i - j) % n in (1, n - 1)) for j in range(n)] for i in range(n)]
    b = [list(row) for row in a]
    a[0][-1] = a[-1][0] = corner
    b[0][-1] = b[-1][0] = -corner
    witness = equivalent(a, b).witness
    assert witness.subset == tuple(range(n))
    assert witness.minors[1] - witness.minors[0] == 4 * corner


@pytest.mark.parametrize(
    "entries", [range(1, 1000), pytest.param([sqrt(k) for k in range(2, 300)], marks=pytest.mark.slow)]
)
def test_dense_100_items(entries):
    rng = random.Random(1)
    a = random_rows(100, rng, entries)
    scales = [Fraction(rng.randint(1, 99)) for _ in range(100)]
    b = similar(a, scales, transposed=True)
    (block,) = equivalent(a, b).blocks
    assert (block.transposed, block.scales) == (True, tuple(scale / scales[0] for scale in scales))
    b[17][83], b[83][17] = -b[17][83], -b[83][17]
    assert {17, 83} < set(equivalent(a, b).witness.subset)


def test_each_block_transposes_on_its_own():
    a = [[1, 2, 3, 0, 0], [4, 5, 6, 0, 0], [7, 8, 9, 1, 2], [0, 0, 3, 4, 5], [0, 0, 7, 7, 8]]
    b = [[a[j][i] if min(i, j) >= 2 else a[i][j] for j in range(5)] for i in range(5)]
    assert [(x.items, x.transposed) for x in equivalent(a, b).blocks] == [
        ((0, 1, 2), False),
        ((2, 3, 4), True),
    ]


def test_entries_on_no_cycle_do_not_count():
    result = equivalent([[1, 5], [0, 2]], [[1, 0], [7, 2]])
    assert result.equivalent
    assert "on no cycle" in result.reason


@pytest.fixture
def unlucky(monkeypatch):
    monkeypatch.setattr("exactpma.pma.equivalence.find_route", lambda *_: None)


def test_a_yes_without_steps_rests_on_the_sweep(unlucky):
    (block,) = assert_right(*cut_transposed_pair(6, random.Random(0))).blocks
    assert (block.scales, block.steps) == (None, ())


def test_too_large_to_sweep_is_undecided_with_a_bound(unlucky):
    result = equivalent(*cut_transposed_pair(40, random.Random(0)))
    assert result.equivalent is None
    assert 0 < result.error_bound < Fraction(1, 10**40)
    with pytest.raises(BudgetSpent):
        bool(result)


def test_a_spent_budget_claims_nothing():
    result = equivalent(*cut_transposed_pair(6, random.Random(0)), timeout=0)
    assert (result.equivalent, result.error_bound) == (None, 1)


def test_items_are_matched_by_name():
    with pytest.warns(UserWarning, match="by name"):
        assert equivalent(Kernel([[1, 2], [3, 4]], "xy"), Kernel([[4, 3], [2, 1]], "yx"))
    with pytest.raises(InputError, match="only the second matrix has an item 'z'"):
        equivalent(Kernel([[1, 2], [3, 4]], "xy"), Kernel([[1, 2], [3, 4]], "yz"))
    assert equivalent(Kernel([[1, 2], [3, 4]], "xy"), [[1, 2], [3, 4]])


def test_sizes_must_agree():
    with pytest.raises(InputError, match="one size"):
        equivalent([[1]], [[1, 0], [0, 1]])


def test_command(cli, cases, tmp_path):
    twins = cli("equivalent", cases / "twins-a.csv", cases / "twins-b.csv", "--json")
    assert (twins.status, twins.json["equivalent"]) == (1, False)
    assert twins.json["witness"] == {"subset": list("12345"), "minors": ["8", "-8"]}
    assert cli("equivalent", cases / "bowtie.csv", cases / "bowtie.csv").status == 0
    assert "D A D^{-1}" in cli("equivalent", cases / "bowtie.csv", cases / "bowtie.csv", "--latex").out
    for name, rows in zip("ab", cut_transposed_pair(6, random.Random(0)), strict=True):
        (tmp_path / name).write_text(str(rows))
    cut = cli("equivalent", tmp_path / "a", tmp_path / "b", "--max-sweep", 0, "--json").json
    assert [step["kind"] for step in cut["steps"]] == ["cut-transpose", "similarity"]
    assert (cut["steps"][0]["items"], cut["blocks"][0]["scales"]) == (["4", "5", "6"], None)
    assert "cut-transpose" in cli("equivalent", tmp_path / "a", tmp_path / "b", "--latex").out
