"""Sixteen 32-bit words as one value in compiled code, and arithmetic on them modulo a prime below 2^30.

LLVM maps them to whatever vector registers the machine has. Loops over lanes need no vectorising, no
remainder and no test for overlap, so they both run and compile several times faster than loops over words.
Nothing checks an index: each caller leaves room for a whole vector.

A residue x is held as x·2^32 mod p, so that a product is reduced with two multiplications and a shift.
`minv`, for "minus the inverse", is -1/p mod 2^32. Every result is fully reduced, so zero has one spelling.
The operations emit LLVM instructions directly, which spares Numba compiling each of them apart.
"""

import math
from collections.abc import Callable
from inspect import signature
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic, models, register_model

from exactpma.runtime.jit import inner
from exactpma.runtime.vectors import address, splat

LANES = 16
Word: TypeAlias = Any  # a machine integer, or lanes of them; Numba, not mypy, checks which
Array: TypeAlias = Any

WORD = ir.IntType(32)
VECTOR = ir.VectorType(WORD, LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("exactpma.lanes")


_lanes = _LanesType()
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))


def aligned(*shape: int) -> Array:
    """An empty array of words that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    room = np.empty(size + LANES, np.uint32)
    skip = -room.ctypes.data // 4 % LANES
    return room[skip : skip + size].reshape(shape)


def lanewise(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Make `emit(builder, *words)` a function of compiled code, on single words or on lanes.

    Where one argument is lanes, the others are repeated across them.
    """

    def typer(_: Any, *kinds: Any) -> Any:
        result = _lanes if _lanes in kinds else types.uint32

        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            pairs = zip(values, kinds, strict=True)
            return emit(builder, *(_convert(context, builder, *pair, result) for pair in pairs))

        return result(*kinds), generate

    typer.__signature__ = signature(emit)  # type: ignore[attr-defined]
    typer.__name__, typer.__doc__ = emit.__name__, emit.__doc__
    operation: Callable[..., Any] = intrinsic(typer)
    return operation


def _convert(context: Any, builder: Any, value: Any, kind: Any, wanted: Any) -> Any:
    if kind == _lanes:
        return value
    word = context.cast(builder, value, kind, types.uint32)
    return splat(builder, word, LANES) if wanted == _lanes else word


@intrinsic  # type: ignore[untyped-decorator]
def repeat(_: Any, word: Any) -> Any:
    """The word in every lane."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return _convert(context, builder, values[0], word, _lanes)

    return _lanes(word), generate


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, array: Any, index: Any) -> Any:
    """The lanes from this index on. The index counts through all axes of a contiguous array."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(address(context, builder, array, values, VECTOR), align=4)

    return (
        (_lanes(array, types.intp), generate) if array.is_c_contig and array.dtype == types.uint32 else None
    )


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """The reverse of `load`. An array of narrower integers gets the low bits of each lane."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        narrow = builder.trunc(values[2], ir.VectorType(ir.IntType(array.dtype.bitwidth), LANES))
        builder.store(narrow, address(context, builder, array, values, narrow.type), align=1)

    return (types.none(array, types.intp, _lanes), generate) if array.is_c_contig else None


@intrinsic  # type: ignore[untyped-decorator]
def zero_lanes(_: Any, lanes: Any) -> Any:
    """Bit k says that lane k is zero."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        bits = builder.bitcast(builder.icmp_unsigned("==", values[0], VECTOR(None)), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(_lanes), generate


@lanewise
def if_above(builder: Any, value: Any, bound: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.icmp_unsigned(">", value, bound), then, otherwise)


# Montgomery's arithmetic


_LONG = ir.IntType(64)
_LONGS = ir.VectorType(_LONG, LANES // 2)
_HIGH_HALVES = VECTOR([k + 1 if k % 2 == 0 else LANES + k for k in range(LANES)])


def negated_inverse(prime: int) -> int:
    return pow(-prime, -1, 1 << 32)


def _widen(builder: Any, word: Any) -> list[Any]:
    """A word in 64 bits; or lanes, as the even ones and the odd ones, which is how machines multiply them."""
    if word.type == WORD:
        return [builder.zext(word, _LONG)]
    pairs = builder.bitcast(word, _LONGS)
    return [builder.and_(pairs, _LONGS(0xFFFFFFFF)), builder.lshr(pairs, _LONGS(32))]


def _fold(builder: Any, value: Any, prime: Any) -> Any:
    """A value below 2p, reduced. Below p the subtraction wraps round, and the minimum ignores it."""
    less = builder.sub(value, prime)
    return builder.select(builder.icmp_unsigned("<", less, value), less, value)


def _sum_of_products(builder: Any, factors: list[tuple[Any, Any]], prime: Any, minv: Any) -> Any:
    """Σ ab / 2^32 mod p, for a sum below p·2^32."""
    modulus, inverse = _widen(builder, prime)[0], _widen(builder, minv)[0]
    low_half = modulus.type(0xFFFFFFFF)
    totals = [modulus.type(0)] * (1 if prime.type == WORD else 2)
    for a, b in factors:
        products = map(builder.mul, _widen(builder, a), _widen(builder, b))
        totals = list(map(builder.add, totals, products))
    for half, total in enumerate(totals):
        multiple = builder.and_(builder.mul(builder.and_(total, low_half), inverse), low_half)
        totals[half] = builder.add(total, builder.mul(multiple, modulus))
    if prime.type == WORD:
        return _fold(builder, builder.trunc(builder.lshr(totals[0], _LONG(32)), WORD), prime)
    even, odd = (builder.bitcast(total, VECTOR) for total in totals)
    return _fold(builder, builder.shuffle_vector(even, odd, _HIGH_HALVES), prime)


@lanewise
def times(builder: Any, a: Any, b: Any, prime: Any, minv: Any) -> Any:
    return _sum_of_products(builder, [(a, b)], prime, minv)


@lanewise
def cross(builder: Any, a: Any, b: Any, c: Any, d: Any, prime: Any, minv: Any) -> Any:
    """ab - cd with one reduction."""
    return _sum_of_products(builder, [(a, b), (builder.sub(prime, c), d)], prime, minv)


@lanewise
def dot(
    builder: Any, a: Any, b: Any, c: Any, d: Any, w: Any, x: Any, y: Any, z: Any, prime: Any, minv: Any
) -> Any:
    """aw + bx + cy + dz with one reduction. One factor of each is below p, and the other below 2^30."""
    return _sum_of_products(builder, [(a, w), (b, x), (c, y), (d, z)], prime, minv)


@lanewise
def plus(builder: Any, a: Any, b: Any, prime: Any) -> Any:
    return _fold(builder, builder.add(a, b), prime)


@lanewise
def minus(builder: Any, a: Any, b: Any, prime: Any) -> Any:
    return _fold(builder, builder.add(builder.sub(a, b), prime), prime)


@lanewise
def unit(builder: Any, prime: Any) -> Any:
    """The held form of 1, which is 2^32 mod p."""
    return builder.urem(builder.neg(prime), prime)


@inner
def invert(value: Word, prime: Word, minv: Word) -> Word:
    """1 / value by Fermat's little theorem."""
    power = result = value
    exponent = prime - 3
    while exponent:
        if exponent & 1:
            result = times(result, power, prime, minv)
        power = times(power, power, prime, minv)
        exponent >>= 1
    return result
