"""`orbits.stabiliser` for many words at once, compiled. Importing this imports Numba."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from exactpma.runtime.jit import compiled, inlined
from exactpma.spaces.symmetry import Group

Codes = NDArray[np.uint16]
_SMALLER, _NOTHING, _AUTOMORPHISM = -1, 0, 1


def stabilisers(group: Group, blocks: Codes, borders: Codes, must_be_least: bool = True) -> NDArray[np.int64]:
    """The count for each block followed by each border. The group's order must fit in a word."""
    signed = (-1, -1) in group.gauges
    return _stabilisers(
        blocks, borders, *_tables(group), group.relabels, group.transposes, signed, must_be_least
    )


@lru_cache(maxsize=16)
def _tables(group: Group) -> tuple[Codes, Codes, Codes]:
    gauges = len(group.gauges)
    return (
        np.array(group.swapped, np.uint16),
        np.array(group.gauged_diagonals, np.uint16),
        np.array(group.gauged_pairs, np.uint16).reshape(gauges, gauges, -1),
    )


@compiled
def _stabilisers(
    blocks: Codes,
    borders: Codes,
    swapped: Codes,
    diagonals: Codes,
    pairs: Codes,
    relabels: bool,
    transposes: bool,
    signed: bool,
    must_be_least: bool,
) -> NDArray[np.int64]:
    n, kinds = borders.shape[1], len(diagonals)
    found = np.zeros((len(blocks), len(borders)), np.int64)
    # The codes of the matrix and of its transpose, by side, later item and earlier item.
    codes = np.zeros((2, n, n), np.uint16)
    items, gauges, used = np.zeros(n, np.uint32), np.zeros(n, np.uint32), np.zeros(n + 1, np.bool_)
    for block in range(len(blocks)):
        for j in range(n - 1):
            _put(codes, j, blocks, block, j * (j + 1) // 2, swapped)
        for border in range(len(borders)):
            _put(codes, n - 1, borders, border, 0, swapped)
            count = 1
            for stage in range(n + transposes):
                fixed, side = max(n - 1 - stage, 0), int(stage == n)
                # The gauge (-1, -1) on every item changes nothing, so the first item needs half the gauges.
                step, cosets = 2 if signed and not fixed else 1, 0
                for item in range(fixed, n if relabels else fixed + 1):
                    for gauge in range(0, kinds, step):
                        if cosets < 0 or (side and cosets):
                            break
                        if not side and item == fixed and not gauge:
                            cosets += 1
                            continue
                        for k in range(n):
                            items[k], gauges[k], used[k] = k, 0, k < fixed
                        items[fixed], gauges[fixed] = item, gauge
                        end = _explore(
                            codes, side, fixed, items, gauges, used, diagonals, pairs, relabels, must_be_least
                        )
                        cosets = -1 if end == _SMALLER else cosets + end
                if cosets < 0:
                    count = 0
                    break
                count *= 1 + cosets if side else cosets * step
            found[block, border] = count
    return found


@inlined
def _put(codes: Codes, j: int, words: Codes, row: int, start: int, swapped: Codes) -> None:
    codes[0, j, j] = codes[1, j, j] = words[row, start]
    for i in range(j):
        pair = words[row, start + 1 + i]
        codes[0, j, i] = codes[1, i, j] = pair
        codes[0, i, j] = codes[1, j, i] = swapped[pair]


@inlined
def _explore(
    codes: Codes,
    side: int,
    fixed: int,
    items: NDArray[np.uint32],
    gauges: NDArray[np.uint32],
    used: NDArray[np.bool_],
    diagonals: Codes,
    pairs: Codes,
    relabels: bool,
    must_be_least: bool,
) -> int:
    """Search, depth first, the symmetries that begin with `items` and `gauges` up to the place `fixed`."""
    n, depth, end = len(items), fixed, _NOTHING
    while depth >= fixed:
        item, gauge = items[depth], gauges[depth]
        new, old, place = diagonals[gauge, codes[0, item, item]], codes[0, depth, depth], 0
        while new == old and place < depth:
            new, old = pairs[gauges[place], gauge, codes[side, item, items[place]]], codes[0, depth, place]
            place += 1
        if new == old and depth < n - 1:
            used[item] = True
            depth += 1
            following = 0
            while used[following]:
                following += 1
            items[depth], gauges[depth] = following, 0
            continue
        if new == old or (new < old and must_be_least):
            end = _AUTOMORPHISM if new == old else _SMALLER
            break
        while depth > fixed:
            gauges[depth] += 1
            if gauges[depth] < len(diagonals):
                break
            following = items[depth] + 1 if relabels else n
            while used[following]:
                following += 1
            if following < n:
                items[depth], gauges[depth] = following, 0
                break
            depth -= 1
            used[items[depth]] = False
        if depth == fixed:
            break
    return end
