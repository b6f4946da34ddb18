"""Linear algebra over GF(2). A vector is a Python integer whose bit k is coordinate k.

`solve` works by XOR on those integers. `solve_with_galois` is its reference, and returns the same answer.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from exactpma.linalg.subsets import bits
from exactpma.runtime.libraries import np

Equation = tuple[int, int]
"""A vector of coefficients, and the right-hand side, 0 or 1."""


def dot(a: int, b: int) -> int:
    return (a & b).bit_count() & 1


class Span:
    """A growing subspace in echelon form; each row's pivot is its highest bit."""

    def __init__(self, vectors: Iterable[int] = ()) -> None:
        self.pivots = 0
        self._rows: dict[int, tuple[int, int]] = {}
        for vector in vectors:
            self.add(vector)

    def __len__(self) -> int:
        return len(self._rows)

    def __contains__(self, vector: int) -> bool:
        return not self.reduce(vector)[0]

    def reduce(self, vector: int) -> tuple[int, int]:
        """The remainder, which has no pivot bit, and the combination taken off.

        Bit k of the combination stands for the k-th vector that `add` accepted.
        """
        combination = 0
        while hit := vector & self.pivots:
            row, made_of = self._rows[hit.bit_length()]
            vector ^= row
            combination ^= made_of
        return vector, combination

    def add(self, vector: int) -> bool:
        """Extend the span; False when the vector was in it already."""
        rest, combination = self.reduce(vector)
        if rest:
            self._rows[rest.bit_length()] = rest, combination | 1 << len(self._rows)
            self.pivots |= 1 << rest.bit_length() - 1
        return bool(rest)

    def orthogonal(self, free: int) -> int:
        """The one vector orthogonal to the span that equals `free` away from the pivots."""
        vector = free & ~self.pivots
        for pivot in bits(self.pivots):
            if dot(self._rows[pivot + 1][0], vector):
                vector |= 1 << pivot
        return vector


@dataclass(frozen=True)
class AffineSpace:
    """The solutions of a linear system: `point` plus any sum of vectors from `null_space`."""

    point: int
    null_space: tuple[int, ...]

    @property
    def size(self) -> int:
        return 1 << len(self.null_space)

    def __iter__(self) -> Iterator[int]:
        vector = self.point
        yield vector
        for step in range(1, self.size):  # a Gray code: one XOR a solution
            vector ^= self.null_space[next(bits(step))]
            yield vector


def solve(equations: Iterable[Equation], unknowns: int) -> AffineSpace | None:
    """Every solution, or None when the equations contradict one another."""
    span = Span(vector << 1 | value for vector, value in equations)  # bit 0 multiplies the constant 1
    if span.pivots & 1:
        return None
    point, *null_space = (span.orthogonal(1 << k) >> 1 for k in bits((2 << unknowns) - 1 & ~span.pivots))
    return AffineSpace(point, tuple(null_space))


def solve_with_galois(equations: Sequence[Equation], unknowns: int) -> AffineSpace | None:
    """The same as `solve`, from galois' reduced row echelon form of the augmented matrix."""
    from exactpma.runtime.jit import import_galois

    augmented = np.zeros((len(equations) + 1, unknowns + 1), dtype=np.uint8)  # galois wants at least one row
    for row, (vector, value) in enumerate(equations):
        augmented[row, [unknowns - 1 - k for k in bits(vector)]] = 1  # the highest unknown comes first
        augmented[row, unknowns] = value
    reduced = np.asarray(import_galois().GF2(augmented).row_reduce())
    reduced = reduced[reduced.any(axis=1)]
    pivots = [unknowns - 1 - int(column) for column in reduced.argmax(axis=1)]
    if -1 in pivots:
        return None

    def pivots_set_by(column: int) -> int:
        return sum(1 << pivots[row] for row in np.flatnonzero(reduced[:, column]))

    free = sorted(set(range(unknowns)) - set(pivots))
    return AffineSpace(pivots_set_by(unknowns), tuple(1 << k | pivots_set_by(unknowns - 1 - k) for k in free))
