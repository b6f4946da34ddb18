"""Equations between products of signs: the search on bit masks against a loop over all signs."""

from itertools import product
from math import prod

from hypothesis import given, strategies as st

from exactpma.prover.algebra import Algebra
from exactpma.prover.expansion import Ring
from exactpma.prover.search import ProofSearch
from exactpma.prover.steps import Closed
from exactpma.prover.units import by_parities
from tests.prover.building import decided, every, formula, unknowns

SIGNS = unknowns("e1 e2 e3 e4")
parity = st.tuples(st.frozensets(st.integers(0, 3), min_size=1), st.sampled_from([-1, 1]))
systems = st.lists(st.lists(parity, min_size=1, max_size=3), min_size=1, max_size=14)


def equations(system, signs):
    return [
        prod(prod(signs[k] for k in sorted(places)) - value for places, value in clause) == 0
        for clause in system
    ]


@given(systems)
def test_a_case_closes_exactly_when_no_signs_solve_it(system):
    claim = formula(every(equations(system, SIGNS)), False)
    search, branch = ProofSearch(claim, 0), Algebra(Ring(claim))
    try:
        search._assume_hypothesis(branch)
        by_parities(search, branch)
        closed = False
    except Closed:
        closed = True
    solvable = any(all(equations(system, signs)) for signs in product((-1, 1), repeat=4))
    assert closed != solvable
    assert decided(claim).verdict == ("refuted" if solvable else "vacuous")
