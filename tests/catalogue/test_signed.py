"""The true claims can fail: break the mathematics under one, and it is refuted."""

import math
from itertools import pairwise, permutations

import pytest

from exactpma import claim, verify
from exactpma.pma import cycle_sums
from exactpma.pma.signed import algorithm1
from proofs_checks.signed import lemma_1, proposition_1, theorem_1, theorem_2, theorem_3
from proofs_checks.signed._families import real_pairs


def verdict(claim):
    return verify(claim, jobs=1).verdict


def test_a_wrong_sign_in_the_partition_formula(monkeypatch):
    monkeypatch.setattr(cycle_sums, "partition_sign", lambda parts: 1)
    assert verdict(lemma_1.lemma_1) == "refuted"


def test_a_wrong_sign_in_the_point_masses(monkeypatch):
    determinant = proposition_1.determinant
    monkeypatch.setattr(proposition_1, "determinant", lambda rows: -determinant(rows))
    assert verdict(proposition_1.proposition_1) == "refuted"


@pytest.mark.parametrize("module", [theorem_1, theorem_2])
def test_a_wrong_sign_in_the_cycle_sums(monkeypatch, module):
    def reverse_travelings_negated(K, subset):
        first, *rest = subset
        tours = [(first, *order, first) for order in permutations(rest)]
        return sum((1 if t[-2] > t[1] else -1) * math.prod(K[step] for step in pairwise(t)) for t in tours)

    monkeypatch.setattr(module, "cycle_sum", reverse_travelings_negated)
    assert verdict(getattr(module, module.__name__.rpartition(".")[2])) == "refuted"


def test_theorem_2_needs_its_four_cycles(monkeypatch):
    monkeypatch.setattr(theorem_2, "cycle_sum", lambda K, J: cycle_sums.cycle_sum(K, J) * (len(J) == 3))
    assert verdict(theorem_2.theorem_2) == "refuted"


def test_algorithm_1_needs_its_four_cycle_equations(monkeypatch):
    monkeypatch.setattr(algorithm1, "four_cycle_equations", lambda shape, sums: [])
    assert verdict(theorem_3.theorem_3) == "refuted"


@pytest.mark.slow
def test_theorem_2_is_proved_on_six_items():
    six = claim(real_pairs([6]))(theorem_2.theorem_2.function)
    result = verify(six, deep=True, jobs=1)
    assert (result.verdict, result.certified) == ("proved", True)
