"""Linear and semidefinite programs: HiGHS or Clarabel proposes in floats, and exact elimination repairs.

Nearly every Gram matrix of a sum of squares is singular, and rounding would make it indefinite. So its range
is rounded first, and the program is solved again on that range, where the solution lies well inside the cone.
"""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import chain, pairwise
from math import lcm, log
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np
from flint import fmpq

from exactpma.formula.margins import Floats
from exactpma.formula.nodes import Node
from exactpma.numbers.rationals import from_flint
from exactpma.prover.expansion import Sparse, TooLarge, linear_combination, sparse_product
from exactpma.runtime.budget import poll, time_left

if TYPE_CHECKING:
    from scipy.sparse import csc_matrix

Key = TypeVar("Key", bound=Hashable)
Weight = TypeVar("Weight", float, Fraction)
Vector = Mapping[Key, Fraction | int]
"""A sparse column of a linear system."""
# Clarabel looks at the clock once an iteration, and factors a dense block for each Gram matrix.
_MAX_CELLS, _CELLS_A_SECOND, _MAX_COLUMNS = 7_000_000, 1_000_000, 20_000


def _float_system(columns: Sequence[Vector[Key]], target: Vector[Key]) -> tuple["csc_matrix", Floats]:
    """A sparse matrix and its right-hand side."""
    from scipy.sparse import csc_matrix

    row_of = {key: k for k, key in enumerate(dict.fromkeys(chain(target, *columns)))}
    entries = np.array([x for column in columns for x in column.values()], float)
    rows = [row_of[key] for column in columns for key in column]
    starts = np.cumsum([0, *map(len, columns)])
    right = np.array([*target.values(), *[0] * (len(row_of) - len(target))], float)
    return csc_matrix((entries, rows, starts), shape=(len(row_of), len(columns))).sorted_indices(), right


def least_combination(
    columns: Sequence[Vector[Key]],
    target: Vector[Key],
    free: Collection[int] = (),
    at_most_zero: Sequence[float] = (),
    costs: Sequence[int] = (),
) -> dict[int, Fraction] | None:
    """Exact weights, by column, that give the target. Only the `free` ones may be negative.

    Floats keep the weighted sum of `at_most_zero` down, and make that of the `costs` least. Neither is exact.
    """
    from scipy.optimize import linprog

    if not columns:
        return None
    matrix, right = _float_system(columns, target)
    extra = {"A_ub": [at_most_zero], "b_ub": [0]} if any(at_most_zero) else {}
    bounds = [(None if k in free else 0, None) for k in range(len(columns))] if free else (0, None)
    # A caller with costs of its own has many small programs, on which presolving takes longer than solving.
    options = {"time_limit": time_left(), "presolve": not costs}
    costs = costs or [k not in free for k in range(len(columns))]
    found = linprog(costs, A_eq=matrix, b_eq=right, bounds=bounds, options=options, **extra)
    if found.status:
        return None
    order = [int(k) for k in np.argsort(-abs(found.x)) if found.x[k]]
    weights = exact_combination([columns[k] for k in order], target)
    if weights is None:  # a weight too small for the solver may be missing
        order += [k for k in range(min(len(columns), 500)) if not found.x[k]]
        weights = exact_combination([columns[k] for k in order], target)
    if weights is None or any(weight < 0 and order[k] not in free for k, weight in weights.items()):
        return None
    return {order[k]: weight for k, weight in weights.items()}


def cancelling_weights(
    forms: Sequence[Vector[Key]],
    strict: Sequence[bool],
    constants: Sequence[Fraction] = (),
    costs: Sequence[int] = (),
) -> dict[int, int] | None:
    """The linear program on logarithms: positive whole weights, by index, with which the forms sum to zero.

    Each form stands for a ratio of products that is at least 1. One of those used is `strict`, so together
    they contradict each other. If the ratios have constant factors, floats keep the product of those
    `constants` down, and the caller must test it exactly.
    """
    columns = [dict[Hashable, Fraction | int](form.items()) for form in forms]
    for k, column in enumerate(columns):
        if strict[k] or (constants and constants[k] < 1):
            column["strict"] = 1
    logs = [log(constant.numerator) - log(constant.denominator) for constant in constants]
    target: dict[Hashable, int] = {"strict": 1}
    weights = least_combination(columns, target, at_most_zero=logs, costs=costs)
    if not weights:
        return None
    scale = lcm(*(weight.denominator for weight in weights.values()))
    return {k: int(weight * scale) for k, weight in weights.items()}


def exact_combination(columns: Sequence[Vector[Key]], target: Vector[Key]) -> dict[int, Fraction] | None:
    """Non-zero weights of any sign that give the target, on the earliest columns that can."""
    pivots: dict[Key, tuple[int, dict[Key, fmpq]]] = {}  # by row: a column's index, and its remainder
    history: dict[int, dict[int, fmpq]] = {}  # the multiples of earlier pivots that were taken from a column

    def without_pivot_rows(vector: Vector[Key]) -> tuple[dict[Key, fmpq], dict[int, fmpq]]:
        rest, taken = {key: fmpq(x.numerator, x.denominator) for key, x in vector.items() if x}, {}
        while present := [key for key in rest if key in pivots]:
            poll()
            key = min(present, key=lambda key: pivots[key][0])
            index, pivot = pivots[key]
            taken[index] = factor = rest[key] / pivot[key]
            for other, x in pivot.items():
                if value := rest.get(other, 0) - factor * x:
                    rest[other] = value
                else:
                    del rest[other]
        return rest, taken

    for index, column in enumerate(columns):
        rest, taken = without_pivot_rows(column)
        if rest:
            pivots[max(rest, key=lambda key: abs(rest[key]))] = index, rest
            history[index] = taken
    rest, weights = without_pivot_rows(target)
    if rest:
        return None
    for index in reversed(history):
        if weights.get(index):
            for earlier, factor in history[index].items():
                weights[earlier] = weights.get(earlier, 0) - factor * weights[index]
    return {index: from_flint(weight) for index, weight in weights.items() if weight}


class Block(NamedTuple):
    """`weight` is `sign` times the product of `nodes`, and not negative. It multiplies squares in `basis`."""

    sign: int
    nodes: tuple[Node, ...]
    weight: Sparse
    basis: list[Sparse]


Squares = list[tuple[Block, Fraction, Sparse]]


def sum_of_squares(
    blocks: list[Block], free: Sequence[Sparse], target: Sparse
) -> tuple[Squares, list[Fraction]] | None:
    """Squares with positive coefficients, and a weight for each free polynomial, that sum to the target."""
    trials = [blocks]
    for _ in range(8):
        if not trials:
            break
        blocks = trials.pop()
        sizes = [len(block.basis) * (len(block.basis) + 1) // 2 for block in blocks]
        cells = min(_MAX_CELLS, _CELLS_A_SECOND * time_left())
        if sum(size**2 for size in sizes) > cells or sum(sizes) + len(free) > _MAX_COLUMNS:
            raise TooLarge
        columns = [*(column for block in blocks for column in _gram_columns(block)), *free]
        if (solution := _solve_in_floats(blocks, columns, target)) is None:
            continue
        grams = _grams(blocks, solution.tolist())
        spectra = [np.linalg.eigh(np.array(gram)) for gram in grams]
        values = np.sort(np.concatenate([[0], *(spectrum[0] for spectrum in spectra)]))
        inside = values[0] >= 0 and values[1:].min(initial=np.inf) > 1e-6 * values[-1]
        for grain in (12, 2**12, 2**30) if inside else (12,):  # a singular matrix must be hit exactly
            if found := _rounded_to_squares(blocks, columns, target, solution, grain):
                return found
        trials += [_face(blocks, spectra, cut) for cut in reversed(_cuts(values))]
    return None


def _gram_columns(block: Block) -> Iterator[Sparse]:
    """In Clarabel's order: the upper triangle, by columns."""
    for j, second in enumerate(block.basis):
        poll()
        weighted = sparse_product(block.weight, second)
        doubled = linear_combination([(Fraction(2), weighted)])
        for i, first in enumerate(block.basis[: j + 1]):
            yield sparse_product(first, weighted if i == j else doubled)


def _solve_in_floats(blocks: Sequence[Block], columns: Sequence[Sparse], target: Sparse) -> Floats | None:
    """Clarabel's weight for each column, with each block's Gram matrix semidefinite."""
    import clarabel
    from scipy import sparse

    if not columns:
        return None if target else np.zeros(0)
    matrix, right = _float_system(columns, target)
    scales = [
        -1.0 if i == j else -(2**0.5) for b in blocks for j in range(len(b.basis)) for i in range(j + 1)
    ]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.time_limit, settings.max_iter, settings.max_threads = False, time_left(), 60, 1
    settings.tol_feas = settings.tol_gap_abs = settings.tol_gap_rel = 1e-10
    cones = [
        clarabel.PSDTriangleConeT(len(b.basis)) if len(b.basis) > 1 else clarabel.NonnegativeConeT(1)
        for b in blocks
    ]
    scale, size = abs(right).max(initial=1e-300), len(columns)
    stacked = matrix
    if scales:
        stacked = sparse.vstack([matrix, sparse.diags(scales, shape=(len(scales), size))], format="csc")
    sides = np.concatenate([right / scale, np.zeros(len(scales))])
    objective = sparse.csc_matrix((size, size)), np.zeros(size)
    try:
        all_cones = [clarabel.ZeroConeT(len(right)), *cones]
        solver = clarabel.DefaultSolver(*objective, stacked, sides, all_cones, settings)
        found = solver.solve()
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # how a numerical breakdown leaves Rust
            raise
        return None
    poll()
    solution = np.array(found.x)
    met = np.isfinite(solution).all() and abs(matrix @ solution - right / scale).max(initial=0) < 1e-5
    return solution * float(scale) if met and "Infeasible" not in str(found.status) else None


def _grams(blocks: Sequence[Block], solution: Sequence[Weight]) -> list[list[list[Weight]]]:
    grams, start = [], 0
    for block in blocks:
        items = range(len(block.basis))
        grams.append(
            [[solution[start + max(i, j) * (max(i, j) + 1) // 2 + min(i, j)] for j in items] for i in items]
        )
        start += len(items) * (len(items) + 1) // 2
    return grams


def _cuts(values: Floats) -> list[float]:
    """Where the small eigenvalues may end: in the widest gaps."""
    sizes = np.maximum(values[1:], 1e-11 * values[-1])
    gaps = [(b / a, (a * b) ** 0.5) for a, b in pairwise(sizes) if 0 < a < 1e-3 * sizes[-1] and b > 20 * a]
    gaps.sort(key=lambda gap: (gap[0] < 300, -gap[1] if gap[0] >= 300 else -gap[0]))
    return [cut for _, cut in gaps[:3]]


def _face(blocks: Sequence[Block], spectra: Sequence[tuple[Floats, Floats]], cut: float) -> list[Block]:
    """The blocks on the span of their eigenvectors above the cut, rounded to small fractions."""
    from scipy.linalg import qr

    smaller = []
    for block, (values, vectors) in zip(blocks, spectra, strict=True):
        kept = vectors[:, values > cut].T
        if len(kept) == len(values):
            smaller.append(block)
        elif len(kept):
            pivots = sorted(qr(kept, mode="r", pivoting=True)[1][: len(kept)])
            gap = abs(values[values <= cut]).max() / values[values > cut].min()
            error = min(0.02, max(1e-4, 10 * gap**0.5))
            rows = [[_simplest_near(x, error) for x in row] for row in np.linalg.solve(kept[:, pivots], kept)]
            basis = [linear_combination(zip(row, block.basis, strict=True)) for row in rows]
            smaller.append(block._replace(basis=basis))
    return smaller


def _simplest_near(x: float, error: float) -> Fraction:
    under = next(q for q in range(1, 10**5) if abs(x * q - round(x * q)) <= error * q)
    return Fraction(round(x * under), under)


def _rounded_to_squares(
    blocks: Sequence[Block], columns: Sequence[Sparse], target: Sparse, solution: Floats, grain: int
) -> tuple[Squares, list[Fraction]] | None:
    """Round the weights to multiples of 1/grain, repair the error exactly, and split each Gram matrix."""
    weights = [Fraction(round(x * grain), grain) for x in solution]
    error = linear_combination(
        [(Fraction(1), target), *((-weight, column) for weight, column in zip(weights, columns, strict=True))]
    )
    if error:
        order = sorted(range(len(columns)), key=lambda k: (len(columns[k]), -abs(solution[k])))
        if grain < 100 and len(columns) > 300:
            return None
        mends = exact_combination([columns[k] for k in order], error)
        if mends is None:
            return None
        for k, mend in mends.items():
            weights[order[k]] += mend
    squares: Squares = []
    for block, gram in zip(blocks, _grams(blocks, weights), strict=True):
        for k, row in enumerate(gram):  # Cholesky's elimination
            poll()
            if row[k] < 0 or (not row[k] and any(row[k:])):
                return None
            if row[k]:
                ratios = [x / row[k] for x in row[k:]]
                squares.append((block, row[k], linear_combination(zip(ratios, block.basis[k:], strict=True))))
                for i in filter(row.__getitem__, range(k + 1, len(gram))):
                    gram[i][i:] = [x - ratios[i - k] * y for x, y in zip(gram[i][i:], row[i:], strict=True)]
    used = sum(len(block.basis) * (len(block.basis) + 1) // 2 for block in blocks)
    return squares, weights[used:]
