"""The Schur recursion modulo one prime.

The table is cut into blocks. A block fixes which of the high items are in the subset, and holds the minors
for all choices of the low items. `eliminate_modulo` removes the fixed items; `expand` then doubles a row of
partial results once for each low item, with one subset in each lane. While a row is shorter than a vector,
the spare lanes hold rubbish, which never reaches another lane and is overwritten as the row grows.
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
    for step in range(fixed):
        row = column = step
        while not matrix[row, column]:
            column += 1
            if column == fixed:
                row, column = row + 1, step
                if row == fixed:
                    return step, weight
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
        weight = times(weight, pivot, prime, minv)
        inverse = invert(repeat(pivot), prime, minv)
        for i in range(step + 1, size):
            factor = times(matrix[i, step], inverse, prime, minv)
            for j in range(0, size, LANES):
                product = times(factor, load(matrix, step * stride + j), prime, minv)
                store(matrix, i * stride + j, minus(load(matrix, i * stride + j), product, prime))
    return fixed, weight


@cache
def layout(low: int) -> tuple[Array, int]:
    """Where `expand` keeps each entry, and its room in all. Entry (i, j) has one word for each subset of the
    first min(i, j) items. The running products come first."""
    low = max(low, 3)  # any extra items hold rubbish, and their minors land past the end of the block
    items = np.arange(low)
    # The gaps take the spare lanes, and keep equal strides out of one cache set.
    rooms = np.maximum(1 << np.minimum.outer(items, items), LANES) + LANES
    ends = max(1 << low >> 4, LANES) + rooms.cumsum().reshape(low, low)
    return ends - rooms, int(ends[-1, -1])


@inner
def expand(starts: Array, work: Array, weight: Word, prime: Word, minv: Word, out: Array, at: int) -> None:
    """out[at + T] = weight · det(M_T), where M[i, j] is work[starts[i, j]].

    A zero pivot is replaced by 1. By linearity in its row, that adds to each minor with the item the same
    minor without it; those are subtracted afterwards, latest item first. The pivots of a level are inverted
    together, from their running products and one true inversion. The last three items, where most of the
    subsets are, take Laplace's expansion instead, which is cheaper and divides by nothing.
    """
    low, one = starts.shape[0], unit(prime)
    levels_raised = 0
    out[at] = weight
    for level in range(low - 3):
        width, pivots = 1 << level, starts[level, level]
        running, zeros = repeat(one), 0
        for s in range(0, width, LANES):
            pivot = load(work, pivots + s)
            zeros |= zero_lanes(pivot)
            pivot = if_above(pivot, 0, pivot, one)
            store(out, at + width + s, times(load(out, at + s), pivot, prime, minv))
            store(work, s, running)
            running = times(running, pivot, prime, minv)
        if zeros & ((1 << width) - 1 if width < LANES else -1):
            levels_raised |= width
        running = invert(running, prime, minv)
        for s in range((width - 1) & -LANES, -1, -LANES):
            pivot = load(work, pivots + s)
            inverse = times(running, load(work, s), prime, minv)
            running = times(running, if_above(pivot, 0, pivot, one), prime, minv)
            for i in range(level + 1, low):
                factor = times(load(work, starts[i, level] + s), inverse, prime, minv)
                for j in range(level + 1, low):
                    product = times(factor, load(work, starts[level, j] + s), prime, minv)
                    without = starts[i, j] + s
                    store(work, without + width, minus(load(work, without), product, prime))

    x, y, z, width = low - 3, low - 2, low - 1, 1 << (low - 3)
    for s in range(0, width, LANES):
        a, b, c = load(work, starts[x, x] + s), load(work, starts[x, y] + s), load(work, starts[x, z] + s)
        d, e, f = load(work, starts[y, x] + s), load(work, starts[y, y] + s), load(work, starts[y, z] + s)
        g, h, k = load(work, starts[z, x] + s), load(work, starts[z, y] + s), load(work, starts[z, z] + s)
        w = load(out, at + s)
        a, b, c = times(w, a, prime, minv), times(w, b, prime, minv), times(w, c, prime, minv)
        by_a, by_b = cross(e, k, f, h, prime, minv), cross(f, g, d, k, prime, minv)
        by_c = cross(d, h, e, g, prime, minv)
        store(out, at + s + width, a)
        store(out, at + s + 2 * width, times(w, e, prime, minv))
        store(out, at + s + 3 * width, cross(a, e, d, b, prime, minv))
        store(out, at + s + 4 * width, times(w, k, prime, minv))
        store(out, at + s + 5 * width, cross(a, k, g, c, prime, minv))
        store(out, at + s + 6 * width, times(w, by_a, prime, minv))
        store(out, at + s + 7 * width, dot(a, b, c, 0, by_a, by_b, by_c, 0, prime, minv))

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
    work: Array, term: Array, out: Array, at: int,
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
        expand(starts, work, share, prime, minv, out if t == 1 else term, at if t == 1 else 0)
        if t > 1:
            for s in range(0, 1 << low, LANES):
                store(out, at + s, plus(load(out, at + s), load(term, s), prime))
        if t <= corank:
            point = plus(point, one, prime)
            inverse = invert(repeat(point), prime, minv)
