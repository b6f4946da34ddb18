import json
import random
from fractions import Fraction as F
from itertools import combinations

import numpy as np
import pytest
import sympy

from exactpma import (
    InputError,
    Kernel,
    certificates,
    dpp,
    equivalent,
    pma,
    principal_minors,
    read_matrix,
    solve_pma,
    sqrt,
)
from exactpma.checker import recheck
from exactpma.dpp.sampling import Sampler
from exactpma.io import write_matrix
from exactpma.numbers.complexes import complex_number
from exactpma.pma.admissibility import is_chance, point_mass
from tests.certificates.samples import minors_certificate


def rechecked(certificate):
    return recheck(json.dumps(certificate))


def test_the_hermitian_file(cli, cases, tmp_path):
    K = read_matrix(cases / "hermitian.txt")
    assert (K.det(), min(dpp.point_masses(K).values())) == (F(37, 500), F(33, 500))
    outcome = cli("check", cases / "hermitian.txt", "--json", "--certificate", tmp_path / "c.json")
    assert json.loads(outcome.out)["admissible"]["holds"] is True
    assert recheck((tmp_path / "c.json").read_text())


def test_the_symbolic_file(cli, cases):
    minors = json.loads(cli("minors", cases / "symbolic.txt", "--json").out)["minors"]
    assert (minors["1,2"], minors["1,2,3"]) == ("0", "-2*(2*t+7)*(t+3)")
    assert json.loads(cli("check", cases / "symbolic.txt", "--json").out)["admissible_for"] == []


def test_a_field_on_the_command_line(cli, tmp_path):
    a, b, saved = tmp_path / "a.csv", tmp_path / "b.csv", tmp_path / "minors.json"
    a.write_text("0,1,1\n1,0,1\n1,1,0")
    b.write_text("2,1,1\n-1,0,1\n1,3,0")
    assert json.loads(cli("minors", a, "--field", "2", "--json", "-o", saved).out)["minors"]["1,2,3"] == "0"
    assert [cli("equivalent", a, b, *field).status for field in ([], ["--field", "2"])] == [1, 0]
    assert "finite field" in cli("solve", saved).err
    assert "no order" in cli("minors", a, "--field", "2", "--first", "negative").err
    assert cli("equivalent", a, b, "--field", "2", "--certificate", tmp_path / "c.json").status == 2


@pytest.mark.filterwarnings("ignore:.*read as a symbol")
@pytest.mark.parametrize("suffix", [".csv", ".json"])
def test_written_matrices_are_read_back(tmp_path, suffix):
    kernels = [
        Kernel([["i", "-i*sqrt(2)"], ["1/2-3*i", "sqrt(1+i)"]]),
        Kernel([["i", "-i"], ["1+i", "i"]]),
        Kernel([["a", "b"], ["b", "a"]]),
        Kernel([["-t", "1/(t^2+1)"], [2, "rho*(t+1)"]], ["x", "y"]),
    ]
    for K in [*kernels, Kernel([[5, 1], [8, 0]], field=9)] if suffix == ".json" else kernels:
        write_matrix(K, path := tmp_path / f"k{suffix}")
        assert repr(read_matrix(path)) == repr(K)


@pytest.mark.parametrize("word", ["1O", "n/a", "NA", "abc", "5 kg", "l"])
def test_a_stray_word_in_a_table_is_no_symbol(tmp_path, word):
    (path := tmp_path / "k.csv").write_text(f"1,2\n3,{word}")
    with pytest.raises(InputError, match="line 2, column 2"):
        read_matrix(path)


@pytest.mark.parametrize("seed", range(10))
def test_complex_admissibility_equals_the_sweep(seed):
    rng, n = random.Random(seed), 7
    parts = [
        [complex_number(F(rng.randint(-2, 2)), F(rng.randint(-2, 2))) for _ in range(n)] for _ in range(n)
    ]
    M = Kernel(parts)
    K = Kernel.identity(n) / 2 + (M + M.conjugate().transpose() * (1 if seed else 2)) / (16 + 2 * seed)
    subsets = (subset for size in range(n + 1) for subset in combinations(range(n), size))
    finding = pma.check_admissible(K)
    assert finding.holds == all(is_chance(point_mass(K, subset)) for subset in subsets)
    certificate = certificates.kernel_properties(K, {"admissible": finding})
    assert rechecked(certificate)
    if not finding.holds:
        assert not rechecked(certificates.admissible(K))


def test_a_large_hermitian_projection_has_a_certificate():
    vector = [complex_number(F(k % 3 + 1), F(k % 4)) for k in range(24)]
    P = Kernel([[x * y.conjugate() for y in vector] for x in vector])
    assert rechecked(certificates.admissible(P / P.trace()))
    assert not pma.check_admissible(P / (P.trace() - 1))


def test_the_checker_computes_with_complex_roots():
    K = Kernel([["i*sqrt(2)", "1+i", 2], ["sqrt(3)", "-i", "1/2+i*sqrt(6)"], [1, "i", 0]])
    certificate = minors_certificate(K, principal_minors(K))
    assert rechecked(certificate)
    certificate["kernel"][1][1] = "i"
    assert not rechecked(certificate)
    real_only = minors_certificate(Kernel([["i"]]), [[0]]) | {"kind": "condition3"}
    assert "must be real" in rechecked(real_only).reason


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([["t"]], "[[0, 1]]"),
        ([["1/t"]], "[[1, inf)]"),
        ([["1/(1+t^2)"]], "[(-inf, inf)]"),
        ([["-t^2"]], "[{0}]"),
        ([["t^2-1"]], "[[-sqrt(2), -1], [1, sqrt(2)]]"),
        ([["1/2", "1/t"], [0, "t^2"]], "[[-1, 0), (0, 1]]"),
        ([["t^3-1"]], "[[1, CRootOf(x^3-2, 0)]]"),
        ([[2, "t"], ["t", 0]], "[]"),
    ],
)
def test_admissible_sets(rows, expected):
    assert str(pma.admissible_for(rows)) == expected


@pytest.mark.parametrize("seed", range(12))
def test_admissible_sets_agree_with_substitution(seed):
    rng, t = random.Random(seed), sympy.Symbol("t")
    cells = ["0", "t/2", "-t/3", "t^2-1/4", "1/8", "t/(t+3)"]
    rows = [[rng.choice(["1/2", "1/2+t/4"] if i == j else cells) for j in range(3)] for i in range(3)]
    rows[0][0] = "1/2+t/5"
    K = Kernel(rows) if seed % 2 else (Kernel(rows) + Kernel(rows).transpose()) / 2
    intervals, matrix = pma.admissible_for(K), K.to_sympy()
    for value in (F(k, 8) for k in range(-12, 13)):
        inside = any(float(x.lower) - 1e-12 <= value <= float(x.upper) + 1e-12 for x in intervals)
        assert inside == pma.check_admissible(matrix.subs(t, value)).holds


def test_an_end_is_admissible_and_tight():
    (interval,) = pma.admissible_for([["1/2", "t", 0], ["t", "1/2", "t"], [0, "t", "1/2"]])
    assert interval.upper == sqrt(F(1, 8))
    with pytest.raises(InputError, match="parameters a, b"):
        pma.admissible_for([["a", 0], [0, "b"]])


def test_frozen_samples(cases):
    folder = cases.parent / "formats"
    assert recheck((folder / "certificate-2-complex.json").read_text())
    assert repr(read_matrix(folder / "kernel-1-field.json")) == "Kernel([[5, 1], [8, 0]], field=9)"
    assert read_matrix(folder / "kernel-1-symbols.json") == Kernel([["t", "1/(t+1)"], [2, "t^2"]])


@pytest.mark.parametrize("order", [2, 3, 4])
def test_equivalence_over_small_fields_equals_the_sweep(order):
    rng = random.Random(order)
    for _ in range(40):
        rows = [[rng.randrange(order) for _ in range(5)] for _ in range(5)]
        for i in range(2):  # a cut
            for j in range(2, 5):
                rows[i][j], rows[j][i] = rows[0][j], rows[j][0]
        other = [
            [rows[j][i] if min(i, j) >= 2 and rng.random() < 0.9 else rows[i][j] for j in range(5)]
            for i in range(5)
        ]
        a, b = Kernel(rows, field=order), Kernel(other, field=order)
        assert equivalent(a, b).equivalent == (principal_minors(a) == principal_minors(b))
    with pytest.raises(InputError, match="one field"):
        equivalent(a, rows)


@pytest.mark.parametrize("shrink", [1, F(9, 10)])
def test_the_float_filter_changes_no_hermitian_basket(shrink):
    vectors = [[complex_number(F(k * j % 3), F((k + j) % 2)) for k in range(6)] for j in (1, 2)]
    L = Kernel([[sum(v[a] * v[b].conjugate() for v in vectors) for b in range(6)] for a in range(6)])
    K = dpp.from_ensemble(L * 10**30) * shrink
    words = np.random.PCG64(0).random_raw(600)
    exact, filtered = (
        Sampler(K, trusted=True, filtered=flag).decide(words, lambda _: iter(range(99)), lambda: None)
        for flag in (False, True)
    )
    assert exact.tolist() == filtered.tolist()


@pytest.mark.parametrize(
    "K",
    [Kernel([[1, 2], [2, 1]], field=7), Kernel([["1/2", "t"], ["t", "1/2"]]), Kernel([[2, 1j], [1j, 1j]])],
)
def test_work_on_real_numbers_refuses_the_rest(K):
    from exactpma.graphical import GaussianModel
    from exactpma.graphs import SignedGraph

    def solve(K):
        assert solve_pma(principal_minors(K)).status == "no-solution"
        raise InputError("no real kernel has these minors")

    for work in (GaussianModel, SignedGraph.from_kernel, dpp.sample, dpp.repair, solve):
        with pytest.raises(InputError):
            work(K)


def test_a_hermitian_kernel_is_repaired_and_stays_hermitian():
    mended = dpp.repair([[0.5, 0.5 + 0.2j, 0.1j], [0.5 - 0.2j, 0.4, 0.2], [-0.1j, 0.2, 0.6]])
    assert mended.kernel.is_hermitian
    assert min(dpp.point_masses(mended.kernel).values()) >= 0
    assert 0 < mended.largest_change < F(1, 5)


def test_masses_that_are_not_real_are_shown_with_a_note(cli, tmp_path):
    (path := tmp_path / "k.txt").write_text("[[0.5j]]")
    outcome = cli("dpp", "masses", path)
    assert (outcome.status, "1-1/2*i" in outcome.out, "not admissible" in outcome.err) == (0, True, True)


def test_row_names_beside_a_missing_column_are_no_symbols(tmp_path):
    (path := tmp_path / "k.csv").write_text("item,a,b\na,1,2\nb,3,4\nc,5,6")
    with pytest.raises(InputError):
        read_matrix(path)
