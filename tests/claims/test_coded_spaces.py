"""Spaces of complex matrices, and of matrices over finite fields."""

from fractions import Fraction

import pytest

from exactpma import InputError, Kernel, claim, majorises, search, spaces, sqrt, tally, verify
from exactpma.claims import ClaimError
from exactpma.graphical import GaussianModel
from exactpma.pma import check_admissible, check_condition3, equivalent
from exactpma.spaces.symmetry import SYMMETRIES

UNITS = [1, -1, "i", "-i"]


def by_orbits(space):
    """The symmetries of the space, and a case from each orbit with the orbit's size."""
    (part,) = space.parts
    if not (orbits := part.orbits(frozenset(SYMMETRIES))):
        return (), [(K, 1) for K in space]
    found = (pair for unit in range(orbits.units) for pair in orbits.representatives(unit))
    return orbits.symmetries, [(part.build(member), weight) for member, weight in found]


@pytest.mark.parametrize(
    ("n", "kind", "q", "count"),
    [
        (3, "general", 2, 168),  # the orders of GL(n, q)
        (2, "general", 9, 5_760),
        (3, "general", 3, 11_232),
        (4, "skew", 2, 28),  # symplectic forms
        (4, "skew", 3, 468),
        (3, "symmetric", 4, 3_024),  # q^2 (q - 1)(q^3 - 1)
        (3, "signed", 2, 28),
    ],
)
def test_regular_matrices_over_a_field(n, kind, q, count):
    space = spaces.matrices(n, kind, field=q)
    assert sum(weight for K, weight in by_orbits(space)[1] if K.det() != 0) == count


def test_entries_of_a_field_are_its_elements():
    assert spaces.matrices(2, "general", [-1, 1, 4], [0], field=5).size == 4
    assert list(spaces.matrices(2, "skew", [3], field=9)) == [Kernel([[0, 3], [6, 0]], field=9)]
    assert len(list(spaces.matrices(3, field=2**61 - 1).sample(4))) == 4
    with pytest.raises(ClaimError, match="no order"):
        verify(claim(spaces.matrices(2, field=3))(lambda K: K.det() >= 0), jobs=1)


@pytest.mark.parametrize(
    ("kind", "entries", "diagonal", "used"),
    [
        ("hermitian", UNITS, [0], SYMMETRIES[:3]),
        ("hermitian", [0, "i", "-i", 1], None, ("relabelling", "transposition")),
        ("hermitian", ["i", "-1+i", 1], [1], ()),
        ("symmetric", UNITS, [0, "i"], SYMMETRIES[:3]),
        ("signed", UNITS, [1, -1], SYMMETRIES),
    ],
)
def test_complex_matrices_by_orbits(kind, entries, diagonal, used):
    space = spaces.matrices(3, kind, entries, diagonal)
    symmetries, weighted = by_orbits(space)
    assert len(set(space)) == space.size
    assert sum(weight for K, weight in weighted if K.det() != 0) == sum(K.det() != 0 for K in space)
    assert symmetries == used


@pytest.mark.parametrize("entries", [None, [0, *UNITS, "2+i"]])
def test_a_hermitian_counterexample_shrinks(entries):
    def symmetric(K):
        assert all(K[i, j] == K[j, i].conjugate() for i in range(K.n) for j in range(K.n))
        return K.is_symmetric

    space = spaces.matrices([2, 3, 4], "hermitian", entries).sample(30)
    found = search(claim(space)(symmetric), cases=30, jobs=1).counterexample
    assert found in (Kernel([[0, "i"], ["-i", 0]]), Kernel([[0, "-i"], ["i", 0]]))


@pytest.mark.parametrize(
    ("arguments", "field", "message"),
    [
        (("hermitian", ["i"]), None, "give `diagonal`"),
        (("hermitian", [1], ["i"]), None, "real diagonal"),
        (("hermitian", ["x y"]), None, "entries, value 1"),
        (("hermitian",), 4, "drop `field`"),
        (("general", [4]), 4, "0 to 3"),
        (("general",), 6, "no field"),
    ],
)
def test_refusals(arguments, field, message):
    with pytest.raises(InputError, match=message):
        spaces.matrices(2, *arguments, field=field)


@pytest.mark.parametrize(
    ("options", "undefined"),
    [
        ({"field": 5}, lambda K: K.eigenvalues()),
        ({"field": 5}, lambda K: K.singular_values()),
        ({"field": 5}, lambda K: majorises([K[0, 0]], [K[1, 1]])),
        ({"field": 5}, lambda K: Fraction(K[0, 1], 2)),
        ({"entries": [0, 1, 2, 3, "i"]}, lambda K: majorises([K[0, 1]], [K[1, 1]])),
        ({"entries": [0, 1, 2, 3, "i"]}, lambda K: Fraction(K[0, 1], 2)),
        ({"field": 5}, lambda K: equivalent(K, Kernel.identity(2))),
        (
            {"entries": [0, 1, 2, 3, "i"]},
            lambda K: GaussianModel.from_precision([[2, K[0, 1]], [K[0, 1], 2]]),
        ),
        ({"entries": [0, 1, 2, 3, -1]}, lambda K: Fraction(sqrt(K[0, 0] + 1), 2)),
    ],
)
def test_what_a_kind_of_entry_lacks_is_an_error_on_rare_cases_too(options, undefined):
    def rarely_asks(K):
        if K[0, 0] == 1 and K[1, 0] == 3 and K[1, 1] == 2 and K[0, 1] ** 4 == 1 and K[0, 1] != 1:
            undefined(K)
        return True

    with pytest.raises(ClaimError, match="has no verdict"):
        verify(claim(spaces.matrices(2, **options))(rarely_asks), jobs=1)


def test_a_kernel_with_a_mass_that_is_not_real_is_not_admissible():
    def is_admissible(K):
        return bool(check_admissible(K))

    space = spaces.matrices(2, entries=[0, "1/2", "i/2"])
    compiled, plain = (tally(is_admissible, over=space, engine=name, jobs=1) for name in ("auto", "python"))
    assert compiled.engine == "compiled"
    assert compiled.counts == plain.counts


def test_condition3_has_no_answer_for_a_complex_kernel():
    def always_answers(K):
        if K[0, 0] == 1 and K[1, 0] == 3 and K[1, 1] == 2 and K[0, 1] ** 2 == -1:
            return check_condition3(Kernel([[K[0, 1], 1], [1, 1]])).holds is not None
        return True

    space = spaces.matrices(2, entries=[0, 1, 2, 3, "i"])
    assert verify(claim(space)(always_answers), jobs=1).verdict == "refuted"
