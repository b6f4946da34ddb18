"""Algorithm 1 of Brunel (2018), step by step: a dense kernel with Condition 3 from its minors to order 4.

`solve_pma` needs neither hypothesis. This is the paper's own method, kept to be checked and to check against.
"""

from collections.abc import Iterator
from itertools import combinations, product

from exactpma.graphs.signed import Cycle
from exactpma.linalg.gf2 import solve_with_galois
from exactpma.minors.table import MinorsLike, subsets_to_order
from exactpma.numbers.conversion import Number
from exactpma.pma.cycle_sums import CycleSums, cycle_sums_from_minors
from exactpma.pma.signed.shape import Shape, read_shape
from exactpma.pma.signed.solutions import CycleEquation, SignSystem
from exactpma.pma.source import MinorSource, MissingMinor
from exactpma.runtime.errors import InputError


class _NoSigns(Exception):
    """No signs of a subset's positive cycles give its cycle sum."""


def solve_dense(minors: MinorsLike, n: int | None = None) -> SignSystem | None:
    """The sign system of the minors to order 4, solved by galois; None when no signed kernel has them.

    No minor of higher order is read.

    Parameters
    ----------
    minors, n
        As for `solve_pma`.

    Returns
    -------
    SignSystem or None

    Raises
    ------
    InputError
        A minor is missing, an entry is zero, or Condition 3 fails and leaves some signs open.

    References
    ----------
    Brunel, *Learning Signed Determinantal Point Processes through the Principal Minor Assignment
    Problem*, NeurIPS 2018, Algorithm 1.

    Examples
    --------
    >>> solve_dense([0, 0, -1, 0, -4, -9, -12]).kernel.minor([0, 1, 2])
    Fraction(-12, 1)
    """
    source = MinorSource(minors, n)
    try:
        if any(source.minor(subset).imag for subset in subsets_to_order(source.n, 2)):
            return None
        shape = read_shape(source.minor, source.names)
        for i, j in combinations(range(source.n), 2):
            if not shape.graph.sign(i, j):
                raise InputError(
                    f"the entry at items {source.names[i]} and {source.names[j]} is zero, "
                    "and Algorithm 1 needs a dense kernel; use solve_pma"
                )
        sums = cycle_sums_from_minors(source.minor)
        equations = (*triangle_equations(shape, sums), *four_cycle_equations(shape, sums))
    except MissingMinor as missing:
        raise InputError(f"the minor on {source.braced_names(missing.subset)} is missing; add it") from None
    except _NoSigns:
        return None
    system = [(shape.graph.vector(cycle), parity) for cycle, parity in equations]
    space = solve_with_galois(system, len(shape.graph.edges))
    return None if space is None else SignSystem(equations, shape, space.point)


def triangle_equations(shape: Shape, sums: CycleSums) -> Iterator[CycleEquation]:
    for triangle in combinations(range(shape.graph.n), 3):
        yield from _equations(shape, [triangle], sums(triangle))


def four_cycle_equations(shape: Shape, sums: CycleSums) -> Iterator[CycleEquation]:
    for i, j, k, m in combinations(range(shape.graph.n), 4):
        yield from _equations(shape, [(i, j, k, m), (i, j, m, k), (i, k, j, m)], sums((i, j, k, m)))


def _equations(shape: Shape, cycles: list[Cycle], cycle_sum: Number) -> Iterator[CycleEquation]:
    """The signs that make the positive ones among a subset's cycles, each taken both ways, add up to π."""
    positive = [cycle for cycle in cycles if shape.graph.cycle_sign(cycle) > 0]
    sizes = [2 * shape.unsigned_product(cycle) for cycle in positive]
    fitting = [
        parities
        for parities in product((0, 1), repeat=len(positive))
        if cycle_sum == sum(-size if odd else size for size, odd in zip(sizes, parities, strict=True))
    ]
    if not fitting:
        raise _NoSigns
    if len(fitting) > 1:
        items = ", ".join(shape.names[i] for i in cycles[0])
        raise InputError(f"Condition 3 fails on items {items}, and Algorithm 1 needs it; use solve_pma")
    return zip(positive, fitting[0], strict=True)
