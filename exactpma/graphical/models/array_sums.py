"""Exact sums of products of the columns of a float array, each float meaning the decimal that it prints as.

Every float operation here is either exact or has its error bounded, with `repr` for any cell left in doubt.
"""

from collections.abc import Iterable
from decimal import Decimal

import numpy as np

_LIMB_BITS = 18
_MASK = (1 << _LIMB_BITS) - 1
_BLOCK_ROWS = 1 << 12
_PIECE_CELLS = 1 << 13  # small temporaries stay in the cache
_MAX_SHIFT = 60
POWERS = np.array([float(10**decimals) for decimals in range(23)])  # all of these are exact doubles
_DOUBT = 1e-9


def array_sums(cells: np.ndarray) -> tuple[list[list[int]], list[int], int] | None:
    """For one row a variable: the sums of products and the sums of the cells times a scale, and that scale.

    None if the cells differ too much in size.
    """
    if not np.isfinite(cells).all():
        return None
    digits, decimals = _short_decimals(cells) or printed_decimals(cells)
    if max(int(decimals.max()), 0) - decimals.min() > _MAX_SHIFT:
        return None
    return decimal_sums([(digits, decimals)], len(cells))[1:]


def decimal_sums(
    parts: Iterable[tuple[np.ndarray, np.ndarray]], variables: int
) -> tuple[int, list[list[int]], list[int], int]:
    """The number of samples, and then as `array_sums`, for cells digits/10^decimals that come in parts.

    The scaled cells are cut into limbs of size at most 2^18. A sum of 2^12 products of limbs stays below
    2^53, so the float matrix products are exact in any order of summation.
    """
    products, sums = np.zeros((variables, variables), dtype=object), np.zeros(variables, dtype=object)
    samples = most = 0
    for digits, decimals in parts:
        if (more := int(decimals.max()) - most) > 0:
            products, sums, most = products * 100**more, sums * 10**more, most + more
        samples += digits.shape[1]
        for start in range(0, digits.shape[1], _BLOCK_ROWS):
            block = np.s_[:, start : start + _BLOCK_ROWS]
            limbs = _limbs(digits[block], most - decimals[block])
            diagonals = np.zeros((2 * len(limbs) - 1, *products.shape), dtype=np.int64)
            for a, first in enumerate(limbs):
                sums += first.sum(axis=1).astype(np.int64).astype(object) << _LIMB_BITS * a
                for b, second in enumerate(limbs[: a + 1]):
                    part = (first @ second.T).astype(np.int64)
                    diagonals[a + b] += part if a == b else part + part.T
            for weight, part in enumerate(diagonals):
                products += part.astype(object) << _LIMB_BITS * weight
    return samples, products.tolist(), sums.tolist(), 10**most


def _short_decimals(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """The quick case. Two decimals of at most 15 digits never round to the same double, so if m/10^k rounds
    to a cell and |m| < 10^15, that is the decimal which the cell prints as."""
    largest = float(np.abs(cells).max())
    for decimals, scale in enumerate(POWERS.tolist()):
        if largest * scale >= 9e14:
            break
        if all((np.rint(part * scale) / scale == part).all() for part in (cells[:, :4], cells)):
            return np.rint(cells * scale).astype(np.int64), np.broadcast_to(decimals, cells.shape)
    return None


def printed_decimals(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Integers m and k with repr(cell) = m/10^k.

    `repr` gives the shortest decimal that rounds to the cell x, and the nearest among those. So, from a k
    that gives under 15 digits, take the first k at which the integer nearest to x·10^k is within half a
    spacing of doubles, times 10^k. Dekker's product gives x·10^k exactly as two doubles, and so that distance
    within 2^-45. Close calls go to `repr`, as do powers of two, whose spacing is uneven, and cells too large
    or too small.
    """
    flat, found = cells.ravel(), np.zeros((2, cells.size), dtype=np.int64)
    for start in range(0, flat.size, _PIECE_CELLS):
        piece = slice(start, start + _PIECE_CELLS)
        _fill_decimals(flat[piece], found[0, piece], found[1, piece])
    return found[0].reshape(cells.shape), found[1].reshape(cells.shape)


def _fill_decimals(flat: np.ndarray, digits: np.ndarray, decimals: np.ndarray) -> None:
    settled, sizes = flat == 0, np.abs(flat)
    active = np.flatnonzero((sizes >= 1e-5) & (sizes < 1e14) & (np.frexp(sizes)[0] != 0.5))
    tried = 20 - np.searchsorted(
        POWERS / 1e5, sizes[active], side="right"
    )  # 15 digits, 14 beside a power of 10
    tried -= sizes[active] * POWERS[tried] >= 9.9e14
    for _ in range(4):
        x, scale = flat[active], POWERS[tried]
        high, low = exact_product(x, scale)
        fraction = (high - np.rint(high)) + low
        distance, reach = np.abs(fraction - np.rint(fraction)), np.spacing(np.abs(x)) / 2 * scale
        inside = (distance < reach - _DOUBT) & (distance < 0.5 - _DOUBT)
        found = active[inside]
        digits[found] = np.rint(high[inside]).astype(np.int64) + np.rint(fraction[inside]).astype(np.int64)
        decimals[found], settled[found] = tried[inside], True
        onward = (distance > reach + _DOUBT) & (tried < len(POWERS) - 1)
        active, tried = active[onward], tried[onward] + 1
    for index in np.flatnonzero(~settled).tolist():
        negative, figures, exponent = Decimal(repr(float(flat[index]))).as_tuple()
        digits[index], decimals[index] = (-1) ** negative * int("".join(map(str, figures))), -int(exponent)


def exact_product(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    def halves(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        spread = x * (2.0**27 + 1)
        top = spread - (spread - x)
        return top, x - top

    (a_top, a_rest), (b_top, b_rest), product = halves(a), halves(b), a * b
    return product, ((a_top * b_top - product) + a_top * b_rest + a_rest * b_top) + a_rest * b_rest


def _limbs(digits: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """digits·10^shifts in base 2^18, lowest limb first, as floats that may be negative."""
    powers = [10**shift for shift in range(int(shifts.max()) + 1)]
    if (largest := int(np.abs(digits).max()) * powers[-1]) < 1 << 63 and powers[-1] < 1 << 63:
        whole = digits * np.array(powers).take(shifts)
        *low, top = range(0, max(largest.bit_length(), 1), _LIMB_BITS)
        return np.array([*(whole >> bit & _MASK for bit in low), whole >> top], dtype=float)
    power_bits = range(0, powers[-1].bit_length(), _LIMB_BITS)
    power_limbs = [np.array([power >> bit & _MASK for power in powers]) for bit in power_bits]
    digit_bits = range(0, max(int(np.abs(digits).max()).bit_length(), 1), _LIMB_BITS)
    limbs, used = np.zeros((len(digit_bits) + len(power_bits), *digits.shape)), 1
    step = max(1, _PIECE_CELLS // digits.shape[1])
    for piece in (slice(start, start + step) for start in range(0, len(digits), step)):
        sizes, signs = np.abs(digits[piece]), np.sign(digits[piece])
        left, right = (
            [sizes >> bit & _MASK for bit in digit_bits],
            [limb[shifts[piece]] for limb in power_limbs],
        )
        carry = np.zeros_like(sizes)
        for weight in range(len(limbs)):
            for a in range(max(0, weight - len(right) + 1), min(len(left), weight + 1)):
                carry += left[a] * right[weight - a]
            if carry.any():
                limbs[weight, piece], used = (carry & _MASK) * signs, max(used, weight + 1)
            carry >>= _LIMB_BITS
    return limbs[:used]
