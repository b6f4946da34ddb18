"""Rank the items that a basket does not hold yet."""

from collections.abc import Iterable
from fractions import Fraction

from exactpma.dpp.probabilities import checked_event, condition, probability, to_ensemble
from exactpma.linalg.kernel import Kernel, as_kernel
from exactpma.numbers.aliases import MatrixLike
from exactpma.numbers.conversion import Number
from exactpma.runtime.errors import InputError


def recommend(
    kernel: MatrixLike, basket: Iterable[int] = (), absent: Iterable[int] = (), *, last: bool = False
) -> list[tuple[int, Number]]:
    """The other items, each with P[it is in Y | Y holds `basket` and none of `absent`], likeliest first.

    With `last`, the condition adds that Y holds exactly one more item, so the probabilities sum to 1.
    Ties keep the order of the items.

    Parameters
    ----------
    kernel
        A marginal kernel K.
    basket, absent
        The items known to be in the basket, and to be out of it.
    last
        Exactly one more item is chosen.

    Returns
    -------
    list of (item, probability)

    Examples
    --------
    >>> recommend([["1/2", "1/4", 0], ["-1/4", "1/2", 0], [0, 0, "1/2"]], [0])
    [(1, Fraction(5, 8)), (2, Fraction(1, 2))]
    """
    kernel = as_kernel(kernel)
    inside, outside = checked_event(kernel, basket, absent)
    others = sorted(set(range(kernel.n)) - {*inside, *outside})
    rest = condition(kernel, inside, outside)
    chances = _sole_item_law(rest) if last else [rest[i, i] for i in range(rest.n)]
    return sorted(zip(others, chances, strict=True), key=lambda entry: -entry[1])


def _sole_item_law(kernel: Kernel) -> list[Number]:
    """P[Y = {i} | Y has one item], for each i."""
    items = range(kernel.n)
    if probability(kernel, absent=items):
        ensemble = to_ensemble(kernel)
        weights = [ensemble[i, i] for i in items]
    else:
        weights = [probability(kernel, [i], set(items) - {i}) for i in items]
    total = sum(weights, Fraction(0))
    if not total:
        raise InputError(
            "this basket is never completed by exactly one item; rank without asking for the last"
        )
    return [weight / total for weight in weights]
