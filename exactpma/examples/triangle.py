"""The question of docs/tutorial-search.md."""

from fractions import Fraction

from exactpma import claim, spaces, statistic

SMALL = spaces.positive_definite(3, entries=[-1, 0, 1], diagonal=[1, 2])
RATIONAL = spaces.positive_definite(3)
REAL = spaces.symbolic(3, "positive-definite")


@statistic(over=SMALL, deep=RATIONAL)
def product(S):
    """The product of the three correlations."""
    return S[0, 1] * S[0, 2] * S[1, 2] / (S[0, 0] * S[1, 1] * S[2, 2])


@claim(over=SMALL, deep=RATIONAL)
def never_negative(S):
    """The product of the three correlations is not negative."""
    return product(S) >= 0


@claim(over=RATIONAL, deep=REAL)
def above_an_eighth(S):
    """The product of the three correlations is above -1/8."""
    return product(S) > Fraction(-1, 8)
