"""Exact probabilities of events, conditioning, the L-ensemble, and the likeliest next item.

These are identities in the entries, so they are computed for any matrix. They are probabilities when
the kernel is admissible, and can be negative when it is not. A k-DPP is a DPP given that its basket has
k items, so its probabilities come from splitting an event by the size of the basket.
"""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache

from exactpma.dpp.features import Features
from exactpma.linalg.domains import SingularMatrix
from exactpma.linalg.kernel import Kernel, as_kernel
from exactpma.linalg.subsets import Subset, checked_subset
from exactpma.numbers.conversion import Number
from exactpma.runtime.arguments import MatrixLike, whole
from exactpma.runtime.budget import poll
from exactpma.runtime.errors import InputError, as_typed, quoted

_IMPOSSIBLE = "the condition has probability 0; condition on an event that can happen"


def probability(
    kernel: MatrixLike | Features,
    present: Iterable[int] = (),
    absent: Iterable[int] = (),
    *,
    given: Iterable[int] = (),
    given_absent: Iterable[int] = (),
    size: int | None = None,
) -> Number:
    """The exact probability that the basket Y holds some items and lacks others.

    Parameters
    ----------
    kernel
        A marginal kernel K, or `Features`.
    present, absent
        Y holds all of the first and none of the second.
    given, given_absent
        The same, as a condition.
    size
        Also given that Y has exactly this many items, which is the k-DPP.

    Returns
    -------
    Fraction, or a sum of square roots

    Raises
    ------
    InputError
        An item is out of range, or both present and absent, or the condition has probability 0.

    Examples
    --------
    >>> K = [["1/2", "1/4"], ["-1/4", "1/2"]]
    >>> probability(K, [0, 1]), probability(K, [0], absent=[1]), probability(K, [0], given=[1])
    (Fraction(5, 16), Fraction(3, 16), Fraction(5, 8))
    >>> probability(K, [0], size=1)
    Fraction(1, 2)
    """
    model = as_dpp(kernel)
    inside, outside = checked_event(model, present, absent)
    held, missed = checked_event(model, given, given_absent)
    if not held and not missed and size is None:
        return event_mass(model, inside, outside)
    if not (known := event_mass(model, held, missed, size)):
        raise InputError(_IMPOSSIBLE) if held or missed or size is None else no_such_size(size)
    inside, outside = tuple({*inside, *held}), tuple({*outside, *missed})
    return Fraction(0) if set(inside) & set(outside) else event_mass(model, inside, outside, size) / known


def as_dpp(kernel: MatrixLike | Features) -> Kernel | Features:
    return kernel if isinstance(kernel, Features) else as_kernel(kernel)


def no_such_size(size: int) -> InputError:
    law = as_typed(command="`exactpma dpp size`", python="dpp.size_law")
    return InputError(f"no basket has exactly {size:,} items; {law} shows the sizes that occur")


def size_masses(model: Kernel | Features, inside: Subset = (), outside: Subset = ()) -> list[Number]:
    """For k = 0..N, the chance that Y has k items, all of `inside` and none of `outside`."""
    masses: list[Number]
    rest = sorted(set(range(model.n)).difference(inside, outside))
    if isinstance(model, Features):
        masses = list(model._size_masses(inside, outside)[len(inside) :])
    elif (ensemble := _short_ensemble(model)) is not None:
        total = (ensemble + Kernel.identity(model.n)).det()
        sums = _bordered_sums(ensemble.submatrix([*inside, *rest]), len(inside))
        masses = [weight / total for weight in sums]
    else:
        counted = _count_masses(_event_block(model, inside, outside, rest), model.n - len(rest))
        masses = [-mass if len(outside) % 2 else mass for mass in counted]
    zeros: list[Number] = [Fraction(0)] * (model.n + 1)
    return (zeros[: len(inside)] + masses + zeros)[: model.n + 1]


def scaled_kernel(model: Kernel | Features, factor: Fraction) -> Kernel:
    """The marginal kernel once L is multiplied by a positive factor. It exists even where L does not."""
    if isinstance(model, Features):
        return model._scaled_kernel(factor)
    if factor == 1:
        return model
    if (ensemble := _short_ensemble(model)) is not None:
        return from_ensemble(factor * ensemble)
    return factor * model @ ((factor - 1) * model + Kernel.identity(model.n)).inverse()


def _short_ensemble(kernel: Kernel) -> Kernel | None:
    """L, where its numbers are shorter than those of K. A characteristic polynomial is slow in long ones."""

    def length(matrix: Kernel) -> int:
        return max((x.denominator.bit_length() for row in matrix.rational_rows() for x in row), default=0)

    if not kernel.is_rational or length(kernel) <= max(64, 2 * kernel.n):
        return None
    ensemble = _last_resolvent_form(kernel, -1)
    return ensemble if ensemble is not None and length(ensemble) < length(kernel) else None


def event_mass(kernel: Kernel | Features, inside: Subset, outside: Subset, size: int | None = None) -> Number:
    """P[Y holds `inside` and none of `outside`], and also has `size` items if that is given."""
    if size is not None:
        return size_masses(kernel, inside, outside)[size] if whole("size", size) <= kernel.n else Fraction(0)
    if isinstance(kernel, Features):
        return sum(kernel._size_masses(inside, outside), Fraction(0))
    if not outside:
        return kernel.minor(inside)
    determinant = _event_block(kernel, inside, outside).det()
    return -determinant if len(outside) % 2 else determinant


def condition(kernel: MatrixLike, present: Iterable[int] = (), absent: Iterable[int] = ()) -> Kernel:
    """The kernel of the other items, which keep their order and names, given those present and absent.

    Parameters
    ----------
    kernel
        A marginal kernel K.
    present, absent
        The items known to be in the basket, and to be out of it.

    Returns
    -------
    Kernel

    Raises
    ------
    InputError
        An item is out of range, or both present and absent, or the condition has probability 0.

    Examples
    --------
    >>> condition([["1/2", "1/4"], ["-1/4", "1/2"]], [0])[0, 0]
    Fraction(5, 8)
    """
    kernel = as_kernel(kernel)
    inside, outside = checked_event(kernel, present, absent)
    known = inside + outside
    rest = sorted(set(range(kernel.n)) - set(known))
    try:
        complement = _event_block(kernel, inside, outside, rest).schur(range(len(known)))
    except SingularMatrix:
        raise InputError(_IMPOSSIBLE) from None
    return Kernel(complement, [kernel.names[i] for i in rest])


def to_ensemble(kernel: MatrixLike) -> Kernel:
    """L = K (I - K)⁻¹, for which P[Y = J] = det L_J / det(I + L).

    Parameters
    ----------
    kernel
        A marginal kernel K, with I - K not singular.

    Returns
    -------
    Kernel

    Raises
    ------
    InputError
        I - K is singular.

    Examples
    --------
    >>> to_ensemble([["3/4"]])
    Kernel([[3]])
    """
    ensemble = _resolvent_form(as_kernel(kernel), -1)
    if ensemble is None:
        raise InputError("I - K is singular, so Y is never empty and there is no L; work with K itself")
    return ensemble


def from_ensemble(ensemble: MatrixLike) -> Kernel:
    """K = L (I + L)⁻¹.

    Parameters
    ----------
    ensemble
        L, with I + L not singular.

    Returns
    -------
    Kernel

    Raises
    ------
    InputError
        I + L is singular.

    Examples
    --------
    >>> from_ensemble([[3]])
    Kernel([["3/4"]])
    """
    kernel = _resolvent_form(as_kernel(ensemble), 1)
    if kernel is None:
        raise InputError("I + L is singular, so L defines no DPP; its principal minors must be 0 or more")
    return kernel


def covariances(kernel: MatrixLike) -> Kernel:
    """The covariances of the events i ∈ Y: positive for a pair that attracts, negative if it repels.

    Parameters
    ----------
    kernel
        A marginal kernel K.

    Returns
    -------
    Kernel

    Raises
    ------
    InputError
        The matrix is not a square table of numbers.

    Examples
    --------
    >>> covariances([["1/2", "1/4"], ["-1/4", "1/2"]])[0, 1]
    Fraction(1, 16)
    """
    K = as_kernel(kernel)
    rows = [
        [K[i, i] * (1 - K[i, i]) if i == j else -K[i, j] * K[j, i] for j in range(K.n)] for i in range(K.n)
    ]
    return Kernel(rows, K.names)


def checked_event(
    kernel: Kernel | Features, present: Iterable[int], absent: Iterable[int]
) -> tuple[Subset, Subset]:
    inside, outside = checked_subset(present, kernel.n), checked_subset(absent, kernel.n)
    if clashing := set(inside) & set(outside):
        raise InputError(f"item {quoted(kernel.names[min(clashing)])} is both present and absent; choose one")
    return inside, outside


def _event_block(kernel: Kernel, inside: Subset, outside: Subset, rest: Sequence[int] = ()) -> Kernel:
    """K - I_outside, on the items inside, outside and the rest, in that order."""
    order = [*inside, *outside, *rest]
    rows = [[row[j] for j in order] for row in map(kernel.rows.__getitem__, order)]
    for place in range(len(inside), len(inside) + len(outside)):
        rows[place][place] -= 1
    return Kernel(rows)


def _resolvent_form(matrix: Kernel, sign: int) -> Kernel | None:
    """M (I + sign·M)⁻¹, which is sign·(I - (I + sign·M)⁻¹)."""
    identity = Kernel.identity(matrix.n)
    try:
        return sign * (-(sign * matrix + identity).inverse() + identity)  # the left operand gives the names
    except SingularMatrix:
        return None


_last_resolvent_form = lru_cache(1)(_resolvent_form)  # a k-DPP asks for the same L at every decision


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

    Raises
    ------
    InputError
        An item is out of range, or the condition has probability 0.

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


def _count_masses(block: Kernel, fixed: int) -> list[Number]:
    """The determinant of an event's block, split by how many items after the first `fixed` are in Y."""
    law: list[Number] = []
    for moment in reversed(_bordered_sums(block, fixed)):  # binomial moments; Horner's rule in z - 1
        law = [low - high for low, high in zip([moment, *law], [*law, Fraction(0)], strict=True)]
    return law


def _bordered_sums(block: Kernel, fixed: int) -> list[Number]:
    """For each r, the sum of the minors on the first `fixed` items and r others."""
    try:
        corner, coefficients = block.minor(range(fixed)), block.schur(range(fixed)).charpoly()
        return [(-1) ** r * corner * coefficient for r, coefficient in enumerate(coefficients)]
    except SingularMatrix:
        # Adding t to those diagonal entries gives a polynomial of degree `fixed` in t: extrapolate it to 0.
        unit = Kernel([[int(i == j < fixed) for j in range(block.n)] for i in range(block.n)])
        shifted = ((t, block + t * unit) for t in range(1, 2 * fixed + 2))
        points = [(t, matrix) for t, matrix in shifted if matrix.minor(range(fixed))][: fixed + 1]
        sums: list[Number] = [Fraction(0)] * (block.n - fixed + 1)
        for t, matrix in points:
            poll()
            weight = math.prod(Fraction(s, s - t) for s, _ in points if s != t)
            sums = [a + weight * b for a, b in zip(sums, _bordered_sums(matrix, fixed), strict=True)]
        return sums
