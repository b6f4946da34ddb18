"""Test a declared symmetry on the random images of many cases, where the formula does not show it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from exactpma.engines.axes import Axes
from exactpma.engines.compiled.integers import OUTER
from exactpma.engines.compiled.lowering import Unknown
from exactpma.engines.compiled.program import Array, Program
from exactpma.formula import nodes
from exactpma.linalg.kernel import Kernel
from exactpma.spaces.symmetry import random_images
from exactpma.tracing.paths import Trace

_MOST_IMAGES, _IMAGES_A_CASE = 2_000_000, 40
_BATCH = 1 << 15


def image_count(cases: int) -> int:
    return min(_MOST_IMAGES, _IMAGES_A_CASE * cases)


def broken_symmetry(
    reduced: Axes, trace: Trace, symmetries: Sequence[str], seed: int
) -> tuple[str, Kernel, Kernel] | None:
    """A symmetry with two matrices that it joins and the trace tells apart.

    Half the cases are uniform. Half are representatives, among which the structured ones are far commoner.
    """
    (factor,), whole = reduced.layout.factors, Axes(reduced.layout)
    values = sorted({sign * x for axis in whole.axes for x in axis.table.values for sign in (1, -1)})
    place, n = {value: code for code, value in enumerate(values)}, len(factor.rows)
    tests = [nodes.both(trace.hypothesis, nodes.negation(trace.raises)), trace.raises]
    tests += [result for result in trace.results if result.op in nodes.LOGIC]
    numbers = [result for result in trace.results if result.op not in nodes.LOGIC]
    program = Program(tests, numbers, dict.fromkeys(factor.names.values(), Unknown(values, OUTER)))
    random, total = np.random.default_rng(seed), image_count(whole.size)
    compiled = program.is_worth_compiling(2 * total)

    def drawn(axes: Axes, count: int) -> Array:
        codes = np.empty((count, n, n), np.int16)
        for axis in axes.axes:
            own = np.array([place[x] for x in axis.table.values], np.int16)[
                axis.table.codes[random.integers(len(axis), size=count)]
            ]
            rows, columns = np.array(axis.table.places).T
            codes[:, rows, columns] = own
        return codes

    def outcomes(codes: Array) -> Any:
        truths, words = program.run(
            {name: codes[:, i, j] for (i, j), name in factor.names.items()}, len(codes), compiled
        )
        return np.vstack([truths[:2], truths[2:] & truths[0], words * truths[0]])

    for batch, done in enumerate(range(0, total, size := min(_BATCH, -(-total // (2 * len(symmetries)))))):
        symmetry = symmetries[batch // 2 % len(symmetries)]
        cases = drawn(reduced if batch % 2 else whole, min(size, total - done))
        moved = random_images(cases, values, symmetry, random)
        before, after = outcomes(cases), outcomes(moved)
        for k in np.flatnonzero((before != after).any(axis=0)):
            a, b = (own[:, k].tolist() for own in (before, after))
            # A quotient is not in lowest terms, so its words may differ where its value does not.
            if a[: len(tests)] != b[: len(tests)] or program.numbers(a[len(tests) :]) != program.numbers(
                b[len(tests) :]
            ):
                first, second = (
                    Kernel([[values[code] for code in row] for row in own[k]]) for own in (cases, moved)
                )
                return symmetry, first, second
    return None
