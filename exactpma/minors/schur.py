"""The Schur recursion modulo one prime.

The table is cut into blocks. A block fixes which of the high items are in the subset, and holds the minors
for all choices of the low items. `eliminate_modulo` removes the fixed items; `expand` then doubles a row of
partial results once for each low item, with one subset in each lane. While a row is shorter than a vector,
the spare lanes hold rubbish, which never reaches another lane and is overwritten as the row grows.

An inversion is as slow as some 150 products, so both eliminate by cross-multiplying, and invert once at the
end. Until then they hold each Schur complement times a *scale*, the product of the pivots that led to it.
"""

from functools import cache

import numpy as np

from exactpma.minors.lanes import (
    LANES,
    Array,
    Word,
    cross,
    dot,
    if_above,
    invert,
    load,
    minus,
    plus,
    repeat,
    store,
    times,
    unit,
    zero_lanes,
)
from exactpma.runtime.jit import inner

LEAST_WIDTH = 8 * LANES  # `expand` writes this many words, however small the block
TILE = 4 * LANES  # consecutive subsets that take the same number of primes


@inner
def eliminate_modulo(
    matrix: Array, size: int, fixed: int, weight: Word, prime: Word, minv: Word
) -> tuple[int, Word]:
    """Eliminate the leading `fixed` square of `matrix[:size, :size]`, in place, as far as its rank allows.

    Returns that rank, and `weight` times the determinant of what was eliminated. The trailing square from
    the rank onwards is then the Schur complement, and what is left of the fixed square in it is zero.
    Each row has room for a vector after its end.
    """
    stride = matrix.shape[1]
    scale = divisor = unit(prime)
    step = 0
    while step < fixed:
        row = column = step
        while row < fixed and not matrix[row, column]:
            column += 1
            if column == fixed:
                row, column = row + 1, step
        if row == fixed:
            break
        if row != step:
            weight = minus(0, weight, prime)
            for k in range(0, size, LANES):
                upper = load(matrix, step * stride + k)
                store(matrix, step * stride + k, load(matrix, row * stride + k))
                store(matrix, row * stride + k, upper)
        if column != step:
            weight = minus(0, weight, prime)
            for k in range(step, size):
                matrix[k, step], matrix[k, column] = matrix[k, column], matrix[k, step]
        pivot = matrix[step, step]
        weight, divisor = times(weight, pivot, prime, minv), times(divisor, scale, prime, minv)
        scale = times(scale, pivot, prime, minv)
        for i in range(step + 1, size):
            below = matrix[i, step]
            for j in range(0, size, LANES):
                entries, top = load(matrix, i * stride + j), load(matrix, step * stride + j)
                store(matrix, i * stride + j, cross(pivot, entries, below, top, prime, minv))
        step += 1
    inverse = invert(times(scale, divisor, prime, minv), prime, minv)
    over_scale, over_divisor = times(inverse, divisor, prime, minv), times(inverse, scale, prime, minv)
    for i in range(step, size):
        for j in range(i * stride, i * stride + size, LANES):
            store(matrix, j, times(load(matrix, j), over_scale, prime, minv))
    return step, times(weight, over_divisor, prime, minv)


@cache
def layout(low: int) -> tuple[Array, int]:
    """Where `expand` keeps each entry, and its room in all. Entry (i, j) has one word for each subset of the
    first min(i, j) items. The scales come first, with room for `invert_all`."""
    low = max(low, 3)  # any extra items hold rubbish, and their minors land past the end of the block
    items = np.arange(low)
    # The gaps take the spare lanes, and keep equal strides out of one cache set.
    rooms = np.maximum(1 << np.minimum.outer(items, items), LANES) + LANES
    ends = max(1 << low >> 2, 2 * LANES) + rooms.cumsum().reshape(low, low)
    return ends - rooms, int(ends[-1, -1])


@inner
def invert_all(work: Array, count: int, prime: Word, minv: Word) -> None:
    """Invert work[:count] in place, through a tree of products that is built in the next `count` words."""
    first = 0
    while count > LANES:
        count //= 2
        for s in range(first, first + count, LANES):
            store(work, s + 2 * count, times(load(work, s), load(work, s + count), prime, minv))
        first += 2 * count
    store(work, first, invert(load(work, first), prime, minv))
    while first:
        first -= 2 * count
        for s in range(first, first + count, LANES):
            a, b, over_ab = load(work, s), load(work, s + count), load(work, s + 2 * count)
            store(work, s, times(b, over_ab, prime, minv))
            store(work, s + count, times(a, over_ab, prime, minv))
        count *= 2


@inner
def expand(
    starts: Array, work: Array, weight: Word, prime: Word, minv: Word, tile_counts: Array, index: int,
    out: Array, at: int,
) -> None:  # fmt: skip
    """out[at + T] = weight · det(M_T), where M[i, j] is work[starts[i, j]].

    This is prime number `index`, from 0. A tile that takes fewer primes may be left with rubbish.

    A zero pivot is replaced by 1. By linearity in its row, that adds to each minor with the item the same
    minor without it; those are subtracted afterwards, latest item first. The last three items, where most of
    the subsets are, take Laplace's expansion instead, which is cheaper.
    """
    low, one = starts.shape[0], unit(prime)
    levels_raised = 0
    work[0] = one
    for level in range(low - 3):
        width, zeros = 1 << level, 0
        for s in range(0, width, LANES):
            pivot, scale = load(work, starts[level, level] + s), load(work, s)
            zeros |= zero_lanes(pivot)
            pivot = if_above(pivot, 0, pivot, scale)
            store(work, width + s, times(scale, pivot, prime, minv))
            for i in range(level + 1, low):
                below = load(work, starts[i, level] + s)
                for j in range(level + 1, low):
                    without, top = starts[i, j] + s, load(work, starts[level, j] + s)
                    store(work, without + width, cross(pivot, load(work, without), below, top, prime, minv))
        if zeros & ((1 << width) - 1 if width < LANES else -1):
            levels_raised |= width

    invert_all(work, 1 << (low - 3), prime, minv)
    out[at] = weight
    for level in range(low - 3):
        width = 1 << level
        for s in range(0, width, LANES):
            pivot = times(load(work, starts[level, level] + s), load(work, s), prime, minv)
            store(out, at + width + s, times(load(out, at + s), if_above(pivot, 0, pivot, one), prime, minv))

    x, y, z, width = low - 3, low - 2, low - 1, 1 << (low - 3)
    for s in range(0, width, LANES):
        # The last of these eight subsets takes the most primes. A subtraction below may read any tile.
        if tile_counts[(s + 7 * width) // TILE] <= index and not levels_raised:
            continue
        a, b, c = load(work, starts[x, x] + s), load(work, starts[x, y] + s), load(work, starts[x, z] + s)
        d, e, f = load(work, starts[y, x] + s), load(work, starts[y, y] + s), load(work, starts[y, z] + s)
        g, h, k = load(work, starts[z, x] + s), load(work, starts[z, y] + s), load(work, starts[z, z] + s)
        over_scale = load(work, s)
        w1 = times(load(out, at + s), over_scale, prime, minv)  # the weights of minors of 1, 2 and 3 rows
        w2 = times(w1, over_scale, prime, minv)
        w3 = times(w2, over_scale, prime, minv)
        by_a, by_b = cross(e, k, f, h, prime, minv), cross(f, g, d, k, prime, minv)
        by_c = cross(d, h, e, g, prime, minv)
        on_xy, on_xz = cross(a, e, d, b, prime, minv), cross(a, k, g, c, prime, minv)
        on_xyz = dot(a, b, c, 0, by_a, by_b, by_c, 0, prime, minv)
        store(out, at + s + width, times(w1, a, prime, minv))
        store(out, at + s + 2 * width, times(w1, e, prime, minv))
        store(out, at + s + 3 * width, times(w2, on_xy, prime, minv))
        store(out, at + s + 4 * width, times(w1, k, prime, minv))
        store(out, at + s + 5 * width, times(w2, on_xz, prime, minv))
        store(out, at + s + 6 * width, times(w2, by_a, prime, minv))
        store(out, at + s + 7 * width, times(w3, on_xyz, prime, minv))

    for level in range(low - 4, -1, -1):
        width = 1 << level
        if not levels_raised & width:
            continue
        pivots = starts[level, level]
        for without in range(at, at + (1 << low), 2 * width):
            if width < LANES:
                for s in range(width):
                    if not work[pivots + s]:
                        out[without + width + s] = minus(out[without + width + s], out[without + s], prime)
            else:
                for s in range(0, width, LANES):
                    excess = if_above(load(work, pivots + s), 0, 0, load(out, without + s))
                    store(out, without + width + s, minus(load(out, without + width + s), excess, prime))


@inner
def block_residues(
    matrix: Array, rank: int, fixed: int, low: int, weight: Word, prime: Word, minv: Word, starts: Array,
    work: Array, term: Array, tile_counts: Array, index: int, out: Array, at: int,
) -> None:  # fmt: skip
    """out[at + T] = the minor on the fixed items and the subset T of the low ones, after `eliminate_modulo`.

    Where the fixed square has corank r > 0, elimination leaves [[0, B], [C, M]]. With t·I in place of the
    zero, the determinant on T is f(t) = t^r det((M - CB/t)_T), a polynomial of degree r. Its (r+1)-th
    difference vanishes, which gives f(0) from f(1), ..., f(r+1). If CB = 0 or r > low, then f(0) = 0.
    """
    stride, corank = matrix.shape[1], fixed - rank
    one = point = unit(prime)
    inverse, binomial = repeat(one), 1
    for t in range(1, corank + 2):
        coupled = 0
        for i in range(low):
            coupling = repeat(0)  # a row of CB fits one vector
            for k in range(rank, fixed):
                product = times(matrix[fixed + i, k], load(matrix, k * stride + fixed), prime, minv)
                coupling = plus(coupling, product, prime)
            coupled |= ~zero_lanes(coupling) & ((1 << low) - 1)
            shift = times(coupling, inverse, prime, minv)
            store(work, 0, minus(load(matrix, (fixed + i) * stride + fixed), shift, prime))
            for j in range(low):
                work[starts[i, j]] = work[j]
        if corank > low or (corank and not coupled):
            for s in range(0, 1 << low, LANES):
                store(out, at + s, repeat(0))
            return
        binomial = -binomial * (corank + 2 - t) // t
        share = times(weight, -binomial * one % prime, prime, minv)
        for _ in range(corank):
            share = times(share, point, prime, minv)
        expand(
            starts, work, share, prime, minv, tile_counts, index, out if t == 1 else term, at if t == 1 else 0
        )
        if t > 1:
            for s in range(0, 1 << low, LANES):
                store(out, at + s, plus(load(out, at + s), load(term, s), prime))
        if t <= corank:
            point = plus(point, one, prime)
            inverse = invert(repeat(point), prime, minv)
