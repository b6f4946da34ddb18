import random
from collections import Counter

import numpy as np
import pytest

from exactpma import Kernel, solve_pma
from exactpma.linalg.subsets import mask_of, subset_of
from exactpma.pma import check_identifiable
from tests.pma.brute_force import (
    all_minors,
    degenerate_kernel,
    switching_classes,
    switching_key,
    ternary_kernels,
)

slow = pytest.mark.slow


def has_minors(kernel, minors):
    return (all_minors([kernel.rows])[0] == minors).all()


def with_one_minor_changed(generator, rows, minors):
    """Mostly to the value that it has when one sign flips, which no local test can reject."""
    other = np.array(rows)
    i, j = generator.sample(range(len(rows)), 2)
    other[[i, j], [j, i]] *= -1
    flipped, changed = all_minors([other])[0], minors.copy()
    if len(places := np.flatnonzero(flipped != minors)) and generator.random() < 0.7:
        place = generator.choice(places)
        changed[place] = flipped[place]
    else:
        high_orders = [mask for mask in range(len(minors)) if mask.bit_count() > 2]
        changed[generator.choice(high_orders)] += generator.choice([1, 4, -4, 8, -8])
    return changed


@pytest.mark.parametrize("diagonal", [[1], [0, -1], [1, 0, -1], [0, 0, 0, 0], [1, -1, 0, 1]])
def test_every_kernel_with_entries_in_minus_one_zero_one(diagonal):
    counts = Counter(map(tuple, all_minors(ternary_kernels(len(diagonal), diagonal)).tolist()))
    for minors, count in counts.items():
        result = solve_pma(minors[1:])
        assert has_minors(result.kernel, minors)
        assert result.solution_count == count


@slow
@pytest.mark.parametrize("n", [1, 2, 3, 4])
def test_every_such_kernel_on_every_diagonal(n):
    for diagonal in np.ndindex(*[3] * n):
        test_every_kernel_with_entries_in_minus_one_zero_one([entry - 1 for entry in diagonal])


@pytest.mark.parametrize("count", [120, pytest.param(3000, marks=slow)])
def test_seeded_kernels_and_their_lists_with_one_minor_changed(count):
    generator = random.Random(count)
    outcomes = Counter()
    for _ in range(count):
        rows = degenerate_kernel(generator, generator.randint(5, 7))
        minors = all_minors([rows])[0]
        for values in (minors, with_one_minor_changed(generator, rows, minors)):
            classes, size = switching_classes(values)
            result = solve_pma(values[1:])
            assert result.solution_count == len(classes) * size, rows
            if len(classes):
                assert has_minors(result.kernel, values), rows
            else:
                part = [
                    mask_of(result.witness.items[k] for k in subset_of(m))
                    for m in range(2 ** len(result.witness.items))
                ]
                assert not len(switching_classes(values[part])[0]), rows
            outcomes[values is minors, result.status] += 1
    assert outcomes[False, "solved"]
    assert outcomes[False, "no-solution"]


def test_switching_classes_oracles_and_identifiability():
    generator = random.Random(3)
    verdicts = Counter()
    for _ in range(120):
        rows = degenerate_kernel(generator, generator.randint(4, 6))
        minors = all_minors([rows])[0]
        expected = sorted(map(switching_key, switching_classes(minors)[0]))
        for result in (solve_pma(minors[1:]), solve_pma(Kernel(rows).minor, n=len(rows))):
            assert sorted(map(switching_key, result.kernels())) == expected, rows
            if result.sign_system:
                assert result.sign_system.solution_count == result.solution_count
        own = {switching_key(rows), switching_key(zip(*rows, strict=True))}
        finding = check_identifiable(rows)
        assert finding.holds == (own == set(expected)), rows
        assert finding.holds or switching_key(finding.witness) in set(expected) - own
        verdicts[finding.holds] += 1
    assert min(verdicts[True], verdicts[False]) > 5


def test_partial_lists_and_the_minors_that_a_witness_names():
    generator = random.Random(4)
    outcomes = Counter()
    for _ in range(250):
        rows = degenerate_kernel(generator, generator.randint(4, 6))
        n, minors = len(rows), all_minors([rows])[0]
        values = with_one_minor_changed(generator, rows, minors) if generator.random() < 0.5 else minors
        share = generator.choice([0.1, 0.5, 0.9])
        listed = [m for m in range(1, 2**n) if m.bit_count() <= 2 or generator.random() < share]
        classes, size = switching_classes(values, listed)
        result = solve_pma({subset_of(m): values[m] for m in listed})
        outcomes[result.status, result.missing is None] += 1
        assert (result.status == "no-solution") == (not len(classes)), rows
        if result.witness:
            named = [mask_of(subset) for subset in result.witness.subsets]
            assert not len(switching_classes(values, named)[0]), rows
            assert all(len(switching_classes(values, set(named) - {m})[0]) for m in named), rows
            continue
        assert (all_minors([(result.kernel or result.candidate).rows])[0][listed] == values[listed]).all()
        completions = np.unique(all_minors(classes), axis=0)
        if result.missing:
            assert len(set(completions[:, mask_of(result.missing)])) > 1, rows
        else:
            assert (len(completions), result.solution_count) == (1, len(classes) * size), rows
        assert result.status == "undecided" or len(list(result.kernels())) == len(classes)
    assert all(outcomes[key] for key in [("solved", True), ("undecided", False), ("no-solution", True)])
