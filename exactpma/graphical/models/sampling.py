"""Samplers. They simulate in floating point; what is computed from their samples is exact."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from exactpma.graphical.models.state_sums import Order, elimination_order
from exactpma.graphical.models.variables import Pair
from exactpma.linalg.definiteness import half_exponent, scaled_floats
from exactpma.linalg.kernel import Kernel
from exactpma.runtime.arguments import seed_or_fresh, whole
from exactpma.runtime.errors import LimitError, option
from exactpma.runtime.limits import require_memory

_MAX_WIDTH = 20
_DIGITS = 7


def _generator(count: int, seed: int | None, n: int) -> np.random.Generator:
    require_memory(
        24 * n * whole("count", count, 0), "the sample", "draw it in parts, each with its own seed"
    )
    return np.random.default_rng(seed_or_fresh(seed))


def sample_gaussian(
    matrix: Kernel, means: Sequence[Fraction] | None, count: int, seed: int | None, *, inverted: bool
) -> NDArray[np.float64]:
    """`matrix` is the covariance, or the precision matrix if `inverted`."""
    generator = _generator(count, seed, matrix.n)
    rows = [[x if isinstance(x, Fraction) else Fraction(float(x)) for x in row] for row in matrix]
    exponents = np.array([half_exponent(*row[i].as_integer_ratio()) for i, row in enumerate(rows)])
    values, vectors = np.linalg.eigh(scaled_floats(rows))
    if np.abs(exponents).max() > 400 or (inverted and values[0] < 1e-12):
        raise LimitError("the model is too extreme to sample in floating point; rescale its variables")
    values = np.where(values < 1e-15, 0, values)
    # The symmetric root does not depend on which eigenvectors the library picks.
    root = vectors * values ** (-0.5 if inverted else 0.5) @ vectors.T
    root *= 2.0 ** (-exponents if inverted else exponents)
    root[:, [not row[i] for i, row in enumerate(rows)]] = 0
    samples = generator.standard_normal((count, matrix.n)) @ root
    if means is not None:
        samples += np.array(means, dtype=float)
    spread = np.linalg.norm(root, axis=0)
    decimals = _DIGITS - 1 - math.floor(math.log10(spread[spread > 0].min(initial=1)))
    # Short decimals keep the exact sums quick.
    return np.asarray(samples.round(decimals) if decimals <= 15 else samples)


def sample_ising(
    n: int, parameters: Mapping[Pair, float], count: int, seed: int | None, sweeps: int | None
) -> NDArray[np.int8]:
    """`parameters` gives the coupling on each edge ij, and the field of i as that of (i, i)."""
    generator = _generator(count, seed, n)
    sweeps = None if sweeps is None else whole("sweeps", sweeps, 1)
    edges = [(i, j) for i, j in parameters if i != j]
    if (order := elimination_order(range(n), edges, (), _MAX_WIDTH)) is not None:
        return _by_elimination(parameters, order, count, generator)
    if sweeps is None:
        raise LimitError(
            "the graph is too dense for direct draws; for approximate ones from Gibbs chains, which can be "
            f"far off when the couplings are strong, give a length such as {option('sweeps', 200)}"
        )
    return _by_gibbs(n, parameters, sweeps, count, generator)


def _by_elimination(
    parameters: Mapping[Pair, float], order: Order, count: int, generator: np.random.Generator
) -> NDArray[np.int8]:
    """Sum the variables out in turn, keeping each one's law given its neighbours; then draw in reverse."""
    spins = np.array([-1.0, 1.0])
    potentials = [([i], field * spins) for (i, j), field in parameters.items() if i == j]
    potentials += [([i, j], x * np.outer(spins, spins)) for (i, j), x in parameters.items() if i != j]
    chances = []
    for variable, around in order:
        scope = sorted([variable, *around])
        energy = np.zeros((2,) * len(scope))
        for members, table in potentials:
            if variable in members:
                energy += table.reshape([2 if i in members else 1 for i in scope])
        minus, plus = np.moveaxis(energy, scope.index(variable), 0)
        total = np.logaddexp(minus, plus)
        potentials = [*(item for item in potentials if variable not in item[0]), (around, total)]
        chances.append(np.exp(plus - total).ravel())
    bits = np.zeros((len(order), count), dtype=np.int8)
    for (variable, around), chance in zip(order[::-1], chances[::-1], strict=True):
        place = np.zeros(count, dtype=np.intp)
        for other in around:
            place = 2 * place + bits[other]
        bits[variable] = generator.random(count) < chance[place]
    return 2 * bits.T - 1


def _by_gibbs(
    n: int, parameters: Mapping[Pair, float], sweeps: int, count: int, generator: np.random.Generator
) -> NDArray[np.int8]:
    couplings = np.zeros((n, n))
    for (i, j), coupling in parameters.items():
        couplings[i, j] = couplings[j, i] = coupling * (i != j)
    spins = generator.choice([-1.0, 1.0], size=(n, count))
    neighbours = [np.flatnonzero(row) for row in couplings]
    for _ in range(sweeps):
        for i, around in enumerate(neighbours):
            mean = np.tanh(parameters.get((i, i), 0) + couplings[i, around] @ spins[around])
            spins[i] = np.where(generator.uniform(-1, 1, count) < mean, 1.0, -1.0)
    return spins.T.astype(np.int8)
