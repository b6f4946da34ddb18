"""Vectors of 64 integers for Numba. LLVM splits each into the machine's own, and keeps them in registers.

Arithmetic wraps in the width of the array that a vector was loaded from. A mask is an int64, a bit a lane.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from exactpma.runtime.vectors import address, splat

_MASK, _WORD = ir.VectorType(ir.IntType(1), 64), ir.IntType(64)


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, bits: int) -> None:
        self.bits = bits
        super().__init__(f"lanes{bits}")


def _vector(bits: int) -> Any:
    return ir.VectorType(ir.IntType(bits), 64)


@register_model(_Lanes)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, _vector(kind.bits))


@intrinsic  # type: ignore[untyped-decorator]
def at(_: Any, array: Any, offset: Any) -> Any:
    """`array[offset]`, with no test for a negative offset."""
    return array.dtype(array, types.intp), lambda context, builder, _, arguments: builder.load(
        address(context, builder, array, arguments)
    )


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, array: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(
            address(context, builder, array, arguments, _vector(array.dtype.bitwidth)), align=2
        )

    return _Lanes(array.dtype.bitwidth)(array, types.intp), generate


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[2], address(context, builder, array, arguments, arguments[2].type), align=2)

    return types.void(array, types.intp, vector), generate


@intrinsic  # type: ignore[untyped-decorator]
def spread(_: Any, array: Any, scalar: Any) -> Any:
    """The scalar in every lane, in the width of the array."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return splat(builder, context.cast(builder, arguments[1], scalar, array.dtype), 64)

    return _Lanes(array.dtype.bitwidth)(array, scalar), generate


def _lanewise(instruction: str) -> Callable[..., Any]:
    def typed(_: Any, a: Any, b: Any) -> Any:
        return a(a, b), lambda _, builder, __, arguments: getattr(builder, instruction)(*arguments)

    return intrinsic(typed)  # type: ignore[no-any-return]


def _comparison(relation: str) -> Callable[..., Any]:
    def typed(_: Any, a: Any, b: Any) -> Any:
        return types.int64(a, b), lambda _, builder, __, arguments: builder.bitcast(
            builder.icmp_signed(relation, *arguments), _WORD
        )

    return intrinsic(typed)  # type: ignore[no-any-return]


plus, minus, times, shifted, masked = map(_lanewise, ("add", "sub", "mul", "ashr", "and_"))
less, equal = _comparison("<"), _comparison("==")


@intrinsic  # type: ignore[untyped-decorator]
def select(_: Any, mask: Any, a: Any, b: Any) -> Any:
    return a(types.int64, a, b), lambda _, builder, __, arguments: builder.select(
        builder.bitcast(arguments[0], _MASK), *arguments[1:]
    )


@intrinsic  # type: ignore[untyped-decorator]
def count(_: Any, mask: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


@intrinsic  # type: ignore[untyped-decorator]
def first(_: Any, mask: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, arguments: builder.cttz(
        arguments[0], ir.IntType(1)(0)
    )
