"""A formula made ready to run: its integer program, and the plain NumPy reference that runs it."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property, reduce
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactpma.engines.compiled.assembly import Assembly
from exactpma.engines.compiled.integers import (
    BITS,
    INNER,
    Integers,
    Limbs,
    Monomial,
    NotCompiled,
    Test,
    Value,
    input_part,
    needed,
    width,
)
from exactpma.engines.compiled.lowering import Lowering, Unknown
from exactpma.formula.nodes import Node

Array = NDArray[Any]
WORTH_COMPILING = 30_000_000  # terms times cases: below it NumPy is done before Numba has loaded
_REFERENCE_WORDS = 1 << 22


class Program:
    """Computes `tests`, and integer words that fix `numbers`, for many cases at once.

    With `packed`, short numbers share a word, and the words only tell values apart.
    """

    has_lanes = True
    """Whether a sweep may run its assembly directly."""

    def __init__(
        self,
        tests: Sequence[Node],
        numbers: Sequence[Node],
        unknowns: Mapping[str, Unknown],
        packed: bool = False,
    ) -> None:
        lowering = Lowering([*tests, *numbers], unknowns)
        self.integers, self._unknowns = lowering.integers, unknowns
        self.tests: list[Test] = list(map(lowering.test, tests))
        parts = [[part] for number in numbers for part in lowering.number(number)]
        if (bits := width(self._roots(parts))) is None:
            limbs = Limbs(self._roots(parts))
            self.integers, self.tests = limbs.integers, list(map(limbs.test, self.tests))
            parts = [limbs.words(part) for (part,) in parts]
            if (bits := width(self._roots(parts))) is None:
                raise NotCompiled("its numbers are too long to compile")
        self._spans = list(pairwise(accumulate(map(len, parts), initial=0)))  # of the words of each part
        self.words = list(chain(*parts))
        self.words = _packed(self.integers, self.words, bits) if packed else self.words
        self.word_count, self.most_bits = len(self.words), max(64, BITS * max(map(len, parts), default=0))
        self.dtype = np.dtype(f"int{bits}")
        self.order = needed(self._roots([self.words]))
        self.inputs = [value for value in self.order if value.op == "input"]
        self.terms = sum(len(value.args) for value in self.order)

    def _roots(self, parts: Sequence[Sequence[Value]]) -> list[Value]:
        return [self.integers.one, *(mask for mask, _ in self.tests), *chain(*parts)]

    def wrapped(self, number: int) -> int:
        half = 1 << 8 * self.dtype.itemsize - 1
        return (number + half) % (2 * half) - half

    @cached_property
    def _tables(self) -> dict[Value, Array]:
        tables = {}
        for value in self.inputs:
            name, part = value.args[0]
            scale, values = self._unknowns[name].scale, self._unknowns[name].values
            numbers = (input_part(x.numerator * (scale // x.denominator), part) for x in values)
            tables[value] = np.array(list(map(self.wrapped, numbers)), self.dtype)
        return tables

    def columns(self, inputs: Sequence[Value], codes: Mapping[str, Array], count: int) -> Array:
        """A row for each input, with the last case repeated up to a multiple of 64."""
        table = np.empty((len(inputs), -(-count // 64) * 64), self.dtype)
        for row, value in zip(table, inputs, strict=True):
            self._tables[value].take(codes[value.args[0][0]], out=row[:count], mode="clip")
            row[count:] = row[count - 1]
        return table

    @cached_property
    def assembly(self) -> Assembly:
        sweeping = any(unknown.varies == INNER for unknown in self._unknowns.values())
        return Assembly(self.order, self.tests, self.words, self.integers, sweeping)

    def registers(self) -> tuple[Array, Array]:
        """Fresh vector and mask registers, with the constants in place."""
        assembly = self.assembly
        spare = np.zeros(64 * (assembly.vector_count + 1), self.dtype)
        vectors = spare[-spare.ctypes.data % 64 // self.dtype.itemsize :][: 64 * assembly.vector_count]
        for number, place in assembly.constants.items():
            vectors[place : place + 64] = self.wrapped(number)
        return vectors, np.zeros(assembly.mask_count, np.int64)

    def is_worth_compiling(self, cases: int) -> bool:
        return cases * self.terms > WORTH_COMPILING

    def run(
        self, codes: Mapping[str, Array], count: int, compiled: bool | None = None
    ) -> tuple[Array, Array]:
        """A row of Booleans for each test, and a row of integers for each word.

        `codes[name][k]` is the place of case k's value among that unknown's values. No unknown is inner.
        """
        columns = self.columns(self.inputs, codes, count)
        if not (self.is_worth_compiling(count) if compiled is None else compiled):
            step = max(64, _REFERENCE_WORDS // len(self.order))
            pieces = [self._reference(columns[:, k : k + step]) for k in range(0, count, step)]
            tests, words = map(np.hstack, zip(*pieces, strict=True))
            return tests[:, :count], words[:, :count]
        from exactpma.engines.compiled.interpreter import evaluate

        assembly = self.assembly
        masks = np.empty((len(self.tests), columns.shape[1] // 64), np.int64)
        words = np.empty((len(self.words), columns.shape[1]), self.dtype)
        evaluate(assembly.code, *self.registers(), columns, assembly.tests, assembly.words, masks, words)
        tests = np.unpackbits(masks.view(np.uint8), axis=1, count=count, bitorder="little") > 0
        return tests, words[:, :count]

    def _reference(self, columns: Array) -> tuple[Array, Array]:
        count = columns.shape[1]
        found: dict[Value, Any] = dict(zip(self.inputs, columns, strict=True))
        for value in self.order:
            args = [found[arg] if isinstance(arg, Value) else arg for arg in value.args]
            match value.op:
                case "const":
                    found[value] = np.full(count, self.wrapped(args[0]), self.dtype)
                case "dot":
                    found[value] = sum(found[a] * found[b] * sign for sign, a, b in args)
                case "select":
                    found[value] = np.where(*args)
                case "floordiv":
                    found[value] = args[0] // args[1]
                case "shift" | "low":
                    found[value] = args[0] >> args[1] if value.op == "shift" else args[0] & (1 << args[1]) - 1
                case "negative" | "zero":
                    found[value] = args[0] < 0 if value.op == "negative" else args[0] == 0
                case "all":
                    masks = (found[mask] ^ flipped for mask, flipped in args)
                    found[value] = reduce(np.logical_and, masks, np.ones(count, bool))
                case "xor":
                    found[value] = found[args[0][0]] ^ found[args[1][0]]
        tests = np.array([found[mask] ^ flipped for mask, flipped in self.tests], bool).reshape(-1, count)
        return tests, np.array([found[word] for word in self.words], self.dtype).reshape(-1, count)

    def floats(self, words: Array) -> list[Array]:
        """The numbers of many cases, each with three roundings. `most_bits` bounds their parts."""
        parts = [np.asarray(_joined(words[start:stop]), float) for start, stop in self._spans]
        return list(map(np.divide, parts[::2], parts[1::2]))

    def numbers(self, words: Sequence[int]) -> list[Fraction]:
        """The numbers of one case, from its words. Not for a packed program."""
        parts = [int(_joined(words[start:stop])) for start, stop in self._spans]
        return list(map(Fraction, parts[::2], parts[1::2]))


def _joined(limbs: Array | Sequence[int]) -> Any:
    """The integer with these limbs, or an array of them if each limb is an array."""
    if len(limbs) == 1:
        return limbs[0]
    return sum(limb << BITS * k for k, limb in enumerate(np.asarray(limbs).astype(object)))


def _packed(integers: Integers, words: Sequence[Value], bits: int) -> list[Value]:
    """Digits of a mixed radix. A word may wrap, and still tells its digits apart."""
    groups: list[list[Monomial]] = [[]]
    radix = 1
    for word in dict.fromkeys(word for word in words if word.varies):
        span = word.high - word.low + 1
        if radix * span > 1 << bits:
            groups.append([])
            radix = 1
        groups[-1].append((radix, (word,)))
        radix *= span
    return list(map(integers.polynomial, groups))
