"""The compiled path against one FLINT determinant a subset."""

import math
import random
from collections import Counter
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy.linalg import hadamard

from exactpma import Kernel, principal_minors
from exactpma.linalg.determinants import clear_denominators
from exactpma.linalg.subsets import subset_of
from exactpma.minors import blocks as minor_blocks
from exactpma.minors.blocks import radix_system
from exactpma.minors.engine import count_signs, first_difference, first_with_sign
from exactpma.minors.family import MAX_PRIMES, UNITS_PER_BIT, masses_family, minors_family
from exactpma.minors.packed import PackedMinors, stream_signs
from exactpma.minors.table import reference_minors
from exactpma.numbers.conversion import sign
from exactpma.pma.admissibility import point_mass
from exactpma.runtime.budget import Deadline
from tests.strategies import UNLUCKY, awkward_matrices

MANY = settings(max_examples=max(200, settings().max_examples))


def small_blocks(items):
    """Small blocks and batches, so that small matrices cross every boundary that large ones do."""
    return patch.multiple(minor_blocks, BLOCK_ITEMS=items, _BATCH_WORDS=16)


@MANY
@given(awkward_matrices(), st.integers(1, 7), st.integers(1, 3))
def test_table_equals_reference(kernel, block_items, jobs):
    rows, scales = clear_denominators(kernel.rows)
    with small_blocks(block_items):
        packed = PackedMinors(minors_family(rows), scales, kernel.names, jobs, Deadline())
    reference = reference_minors(kernel)
    assert list(packed.items()) == list(reference.items())
    assert [packed[subset] for subset in reference] == list(reference.values())
    assert packed.signs().tolist() == reference.signs().tolist()


@MANY
@given(awkward_matrices(range(1, 7)), st.integers(1, 6), st.booleans())
def test_streamed_mass_signs_equal_reference(kernel, block_items, complement):
    if complement:  # makes I - K the singular one
        kernel = Kernel(np.eye(kernel.n, dtype=int) - kernel.to_numpy())
    with small_blocks(block_items):
        streamed = np.concatenate(
            list(stream_signs(masses_family(*clear_denominators(kernel.rows)), 2, Deadline()))
        )
    assert streamed.tolist() == [sign(point_mass(kernel, subset_of(mask))) for mask in range(1 << kernel.n)]


@given(awkward_matrices([8, 9]), st.sets(st.sampled_from([-1, 0, 1]), min_size=1))
def test_searches_without_a_table_equal_reference(kernel, wanted):
    signs = reference_minors(kernel).signs().tolist()
    with small_blocks(3):
        assert first_with_sign(kernel, wanted) == next(
            (subset_of(m) for m, s in enumerate(signs) if s in wanted), None
        )
        assert count_signs(kernel) == Counter(signs[1:])


@given(awkward_matrices([8, 9]), st.integers(0, 7), st.integers(0, 7), st.sampled_from([0, 1, *UNLUCKY]))
def test_first_difference_equals_reference(kernel, i, j, change):
    entries = kernel.to_numpy().T
    entries[i, j] += change
    other = Kernel(entries)
    table = reference_minors(other)
    expected = next((subset for subset, value in table.items() if kernel.minor(subset) != value), None)
    with small_blocks(3):
        assert first_difference(kernel, other) == first_difference(kernel, table) == expected


@pytest.mark.parametrize("bits", range(31))
def test_hadamard_matrices_reach_the_bound(bits):
    for flip in (1, -1):
        rows = (hadamard(8).astype(object) * [[flip * 2**bits], *[[1]] * 7]).tolist()
        assert principal_minors(rows)[range(8)] == flip * 2**bits * 8**4


def test_every_prime_is_as_large_as_the_bound_assumes():
    primes, _ = radix_system(MAX_PRIMES)
    assert primes[:2].tolist() == UNLUCKY[:2]
    assert int(primes.min()) ** UNITS_PER_BIT > 2 ** (30 * UNITS_PER_BIT - 1)


@pytest.mark.parametrize("shape", ["dense", "skew", "sparse", "rank 4", "300 digits"])
def test_full_size_blocks(shape):
    rng, n = random.Random(shape), 15 if shape == "300 digits" else 19
    size = 10**300 if shape == "300 digits" else 9
    A = np.array([[rng.randint(-size, size) for _ in range(n)] for _ in range(n)], dtype=object)
    kernel = Kernel({"skew": A - A.T, "sparse": A * (abs(A) > 7), "rank 4": A[:, :4] @ A[:4]}.get(shape, A))
    minors = principal_minors(kernel)
    signs = minors.signs()
    assert isinstance(minors, PackedMinors)
    for _ in range(150):
        mask = rng.getrandbits(n) & rng.choice([-1, rng.getrandbits(n)])
        value = kernel.minor(subset_of(mask))
        assert (minors[subset_of(mask)], signs[mask]) == (value, sign(value))


@pytest.mark.parametrize("zero_at", [None, 0, 3, 6, 7, 10])
@pytest.mark.parametrize("seed", range(2))
def test_tiles_that_take_fewer_primes_than_their_block(zero_at, seed):
    """Rows of uneven length spread the tiles' bounds. A zero pivot makes one tile read another."""
    rng, n = random.Random(seed), 12
    sizes = [2**70 if item == zero_at else rng.choice([1, 2**29, 2**70]) for item in range(n)]
    rows = [[rng.choice([-1, 1]) * rng.randint(size, 9 * size) for _ in range(n)] for size in sizes]
    if zero_at is not None:
        rows[zero_at][zero_at] = 0
    kernel = Kernel(rows)
    with small_blocks(11):
        packed = principal_minors(kernel)
    reference = list(reference_minors(kernel).values())
    assert isinstance(packed, PackedMinors)
    assert list(packed.values()) == reference
    assert packed.signs().tolist() == [1, *map(sign, reference)]


def test_tiles_of_point_masses_take_fewer_primes():
    """Near 0 a row of K is shorter than that of I - K, and near 1 it is longer."""
    rng, n, scale = random.Random(0), 10, 2**40
    rows = [[rng.randint(-9, 9) + scale * (i == j) * (i % 2) for j in range(n)] for i in range(n)]
    streamed = np.concatenate(list(stream_signs(masses_family(rows, [scale] * n), 1, Deadline())))
    kernel = Kernel(rows) / scale
    assert streamed.tolist() == [sign(point_mass(kernel, subset_of(mask))) for mask in range(1 << n)]


def test_a_long_cycle_has_one_minor_that_is_not_zero():
    signs = principal_minors(np.roll(np.eye(20, dtype=int), 1, axis=1)).signs()
    assert {int(mask): int(signs[mask]) for mask in np.flatnonzero(signs)} == {0: 1, 2**20 - 1: -1}


def test_a_sweep_stops_at_its_first_witness():
    matrix = np.eye(80, dtype=int)
    matrix[3, 17] = matrix[17, 3] = 2
    assert first_with_sign(matrix, {-1}, timeout=60) == (3, 17)


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_table_obeys_its_deadline(jobs):
    with pytest.raises(TimeoutError):
        principal_minors(np.eye(24, dtype=int), jobs=jobs, timeout=0)


def test_a_sweep_obeys_its_deadline():
    with pytest.raises(TimeoutError):
        first_with_sign(np.eye(50, dtype=int), {-1}, timeout=0.05)


@given(awkward_matrices(range(2, 9)), st.integers(1, 7))
def test_low_orders_equal_reference(kernel, order):
    minors = principal_minors(kernel, order)
    assert dict(minors.items()) == {
        s: value for s, value in reference_minors(kernel).items() if len(s) <= order
    }
    assert len(minors) == sum(math.comb(kernel.n, size) for size in range(1, order + 1))
