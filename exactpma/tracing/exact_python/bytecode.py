"""Exact arithmetic for code whose source is gone: its decimals become fractions, and `/` and `**` exact.

An operator is replaced by a jump of the same length to a few instructions after the end of the code, so no
other jump moves.
"""

import dis
import operator
from collections.abc import Callable
from types import CodeType
from typing import Any

from exactpma.tracing.exact_python.arithmetic import divide, power, with_fractions


class _Exact:
    """`(a, b) / this` is the exact operation on a and b. An operator needs no version's way of calling."""

    def __init__(self, exact: Callable[[Any, Any], Any], in_place: Callable[[Any, Any], Any] | None = None):
        self._exact, self._in_place = exact, in_place

    def __rtruediv__(self, pair: tuple[Any, Any]) -> Any:
        return (self._in_place if self._in_place and hasattr(pair[0], "shape") else self._exact)(*pair)

    __rpow__ = __rtruediv__


_OPERATORS = {
    "/": _Exact(divide),
    "**": _Exact(power),
    "/=": _Exact(divide, operator.itruediv),
    "**=": _Exact(power, operator.ipow),
}


def _instruction(name: str, argument: int) -> bytes:
    return bytes([dis.opmap["EXTENDED_ARG"], argument >> 8, dis.opmap[name], argument & 255])


def _located(size: int, lines_on: int) -> bytes:
    """Entries of the table of locations, for code of this size that is so many lines after the last."""
    no_columns, signed = 0x80 | 13 << 3, 2 * abs(lines_on) + (lines_on < 0)
    digits = [64 | signed >> shift & 63 for shift in (0, 6, 12)]
    return bytes([no_columns, *digits, signed >> 18]) + bytes([no_columns, 0]) * (size // 2 - 1)


def keeps_its_operators(code: CodeType) -> bool:
    """Whether it has one that must stay: an error after the end of the code would miss its `except`."""
    steps = list(dis.get_instructions(code))
    fixed = len(code.co_code) > 1 << 15 or any(step.opname == "PUSH_EXC_INFO" for step in steps)
    return fixed and any(step.opname == "BINARY_OP" and step.argrepr in _OPERATORS for step in steps)


def with_exact_arithmetic(code: CodeType) -> CodeType:
    constants = [
        with_exact_arithmetic(x) if isinstance(x, CodeType) else with_fractions(x) for x in code.co_consts
    ]
    new, steps = bytearray(code.co_code), list(dis.get_instructions(code))
    places, lines = bytearray(code.co_linetable), [place[0] for place in code.co_positions()]
    last = [code.co_firstlineno, *filter(None, lines)][-1]
    for step, following in zip(steps, [] if keeps_its_operators(code) else steps[1:], strict=False):
        if step.opname == "BINARY_OP" and step.argrepr in _OPERATORS:
            start, end, size, line = step.offset, following.offset, len(new), lines[step.offset // 2] or last
            jump = _instruction("JUMP_FORWARD", (size - start - 4) // 2)
            new += (
                _instruction("BUILD_TUPLE", 2) + _instruction("LOAD_CONST", len(constants)) + new[start:end]
            )
            new += _instruction("JUMP_BACKWARD_NO_INTERRUPT", (len(new) + 4 - end) // 2)
            new[start:end] = jump + bytes([dis.opmap["NOP"], 0]) * ((end - start - 4) // 2)
            constants.append(_OPERATORS[step.argrepr])
            places, last = places + _located(len(new) - size, line - last), line
    return code.replace(co_code=bytes(new), co_consts=tuple(constants), co_linetable=bytes(places))
