"""Properties of one kernel: its shape, Condition 3, its point masses and admissibility."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, product
from math import isqrt, sqrt
from operator import mul

from .fields import Caveat, Fields, number_text
from .limits import Rejected, in_budget, require
from .matrices import (
    Matrix,
    components,
    determinant,
    is_rational,
    is_semidefinite,
    members,
    scaled_point_masses,
    submatrix,
    transposed,
)
from .minors import check_minors, read_values, value_lines
from .radicals import Number, bounded, conjugate, is_real, radical, real_and_imaginary, sign, simplest, total

_ALWAYS_SWEPT = 12
_UNIT = 1 << 60


def is_signed(kernel: Matrix) -> bool:
    pairs = combinations(range(len(kernel)), 2)
    return all(kernel[i][j] in (kernel[j][i], -kernel[j][i]) for i, j in pairs if in_budget())


def shape_of(fields: Fields, *families: str) -> str:
    """The kind of matrix that a solution or a refutation is about."""
    symmetric = fields.get("symmetric", bool)
    require(not (symmetric and fields.has("family")), "symmetric must be false beside a family")
    if fields.has("family"):
        return fields.choice("family", families)
    return "symmetric" if symmetric else "signed"


def check_solution(fields: Fields) -> Iterator[str]:
    kernel, shape = fields.matrix("kernel"), shape_of(fields, "skew", "hermitian", "general")
    mirrors: dict[str, Callable[[Number], list[Number]]] = {
        "signed": lambda x: [x, -x],
        "symmetric": lambda x: [x],
        "skew": lambda x: [-x],
        "hermitian": lambda x: [conjugate(x)],
    }
    for i, j in product(range(fields.n), repeat=2) if shape in mirrors else ():
        require(in_budget() and kernel[j][i] in mirrors[shape](kernel[i][j]), f"the kernel is not {shape}")
        require(shape == "hermitian" or is_real(kernel[i][j]), "the kernel is not real")
    summary, *values = check_minors(fields)
    yield f"the kernel is {shape}, and {summary}"
    yield from values
    if not fields.has("all_minors"):
        yield Caveat("anything about the minors that are not listed")
    yield Caveat("how many solutions there are")


def check_signed(fields: Fields) -> Iterator[str]:
    yield _verdict(fields, "signed", is_signed(fields.matrix("kernel")))


def check_dense(fields: Fields) -> Iterator[str]:
    rows = enumerate(fields.matrix("kernel"))
    yield _verdict(fields, "dense", all(entry or i == j for i, row in rows for j, entry in enumerate(row)))


def check_condition3(fields: Fields) -> Iterator[str]:
    kernel = fields.matrix("kernel")
    require(is_signed(kernel), "Condition 3 is about signed kernels, and this one is not signed")
    if fields.get("holds", bool):
        for four in combinations(range(fields.n), 4):
            if _cancels(kernel, four):
                raise Rejected(f"Condition 3 fails on {fields.braced(four)}")
        yield "the kernel meets Condition 3"
    else:
        subset = fields.to_subset(fields.get("subset", list), "subset", 4)
        require(_cancels(kernel, subset), f"Condition 3 holds on {fields.braced(subset)}")
        yield f"the kernel fails Condition 3, on {fields.braced(subset)}"


def check_point_masses(fields: Fields) -> Iterator[str]:
    masses = read_values(fields, "masses")
    for subset, stated in masses.items():
        _require_mass(fields, subset, stated)
    yield f"{len(masses):,} point masses P[Y = J] are as listed"
    yield from value_lines(fields, masses)


def check_admissible(fields: Fields) -> Iterator[str]:
    kernel = fields.matrix("kernel")
    if not fields.get("holds", bool):
        subset, mass = fields.subset("subset"), fields.number("probability")
        _require_mass(fields, subset, mass)
        require(not _is_chance(mass), f"P[Y = {fields.braced(subset)}] is not negative")
        yield f"the kernel is not admissible: P[Y = {fields.braced(subset)}] = {number_text(mass)}"
        return
    if fields.has("scales"):  # a diagonal similarity keeps every point mass
        scales = fields.numbers("scales")
        require(len(scales) == fields.n and all(scales), "scales must hold a non-zero number for each item")
        inverses = [simplest(radical(scale).inverse) for scale in scales]
        kernel = [
            [bounded(scale * entry * inverse) for entry, inverse in zip(row, inverses, strict=True)]
            for scale, row in zip(scales, kernel, strict=True)
        ]
    # A point mass is the product of those of the strongly connected parts.
    for part in sorted(set(components(kernel))):
        rows = submatrix(kernel, members(part))
        if len(rows) <= _ALWAYS_SWEPT or not _has_short_proof(rows):
            admissible = all(_is_chance(mass) for mass in scaled_point_masses(rows) if in_budget())
            require(admissible, "the kernel has a negative point mass")
    yield f"the kernel is admissible: none of its 2^{fields.n} point masses is negative"


def _verdict(fields: Fields, word: str, actual: bool) -> str:
    statement = f"the kernel is {word}" if actual else f"the kernel is not {word}"
    require(fields.get("holds", bool) == actual, statement)
    return statement


def _cancels(kernel: Matrix, four: Sequence[int]) -> bool:
    """Whether some non-trivial {-1, 0, 1} combination of the three 4-cycle products is zero."""
    in_budget()
    i, j, k, m = four
    p, q, r = kernel[i][j] * kernel[k][m], kernel[i][k] * kernel[j][m], kernel[i][m] * kernel[j][k]
    x, y, z = p * q, p * r, q * r
    without_z = x, y, x + y, x - y
    return not z or any(not w or w in (z, -z) for w in without_z)


def _require_mass(fields: Fields, subset: Sequence[int], stated: Number) -> None:
    """P[Y = J] is the determinant with the rows of K on J, and those of I - K elsewhere."""
    rows = [
        row if i in subset else [int(i == j) - entry for j, entry in enumerate(row) if in_budget()]
        for i, row in enumerate(fields.matrix("kernel"))
    ]
    mass = determinant(rows)
    if mass != stated:
        raise Rejected(f"P[Y = {fields.braced(subset)}] is {number_text(mass)}, not {number_text(stated)}")


def _is_chance(mass: Number) -> bool:
    return is_real(mass) and sign(mass) >= 0


def _has_short_proof(kernel: Matrix) -> bool:
    if all(all(map(is_real, row)) for row in kernel):
        return _is_dominant(kernel) or _is_dominant(transposed(kernel)) or _is_contraction(kernel)
    # A Hermitian A + iB has real point masses, and the norm of [[A, -B], [B, A]], which is then symmetric.
    parts = [list(map(real_and_imaginary, row)) for row in kernel if in_budget()]
    doubled = [[a for a, _ in row] + [-b for _, b in row] for row in parts]
    doubled += [[b for _, b in row] + [a for a, _ in row] for row in parts]
    return doubled == transposed(doubled) and _is_contraction(doubled)


def _is_dominant(kernel: Matrix) -> bool:
    """Then each of those determinants has dominant, non-negative diagonal entries, and is not negative."""
    for i, row in enumerate(kernel):
        rest = total(entry * sign(entry) for j, entry in enumerate(row) if j != i)
        if sign(row[i] - rest) < 0 or sign(1 - row[i] - rest) < 0:
            return False
    return True


def _is_contraction(kernel: Matrix) -> bool:
    """‖2K - I‖ ≤ 1. Then 2^n P[Y = J] = det(I + S(2K - I)), with S a diagonal of signs, is not negative."""
    if is_well_inside(kernel):
        return True
    if not is_rational(kernel):
        return False
    columns, items = transposed(kernel), range(len(kernel))

    def entry(i: int, j: int) -> Number:
        inner = total(x * y for x, y in zip(columns[i], columns[j], strict=True) if x and y)
        return kernel[i][j] + kernel[j][i] - 2 * inner

    lower = [[entry(i, j) for j in range(i + 1) if in_budget()] for i in items]
    return is_semidefinite([[lower[max(i, j)][min(i, j)] for j in items] for i in items])


def is_well_inside(kernel: Matrix) -> bool:
    """A quick proof that ‖2K - I‖ ≤ 1. Floats propose a Cholesky factor R, and integers check it.

    It tests whether r²I - CᵀC - RRᵀ is diagonally dominant, where C is within 1 of u(2K - I) and r = u - n.
    Then ‖C‖ ≤ r, and so ‖u(2K - I)‖ ≤ r + n = u. False proves nothing.
    """
    n = len(kernel)
    columns = [[_scaled(2 * row[j] - (i == j)) for i, row in enumerate(kernel)] for j in range(n)]
    if any(abs(entry) > _UNIT for column in columns for entry in column):
        return False
    gram = [[sum(map(mul, a, b)) for b in columns[: i + 1]] for i, a in enumerate(columns) if in_budget()]
    factor: list[list[float]] = []
    for row in gram:
        in_budget()
        new: list[float] = []
        for entry, above in zip(row, factor, strict=False):
            new.append((-entry / _UNIT**2 - sum(map(mul, new, above))) / above[-1])
        pivot = 1 - n * 2.0**-44 - row[-1] / _UNIT**2 - sum(map(mul, new, new))
        if not pivot > 0:
            return False
        factor.append([*new, sqrt(pivot)])
    whole = [[round(entry * _UNIT) for entry in row] for row in factor]
    sizes = [
        [abs(entry + sum(map(mul, a, b))) for entry, b in zip(row, whole, strict=False)]
        for row, a in zip(gram, whole, strict=True)
        if in_budget()
    ]
    return all(sum(sizes[max(i, j)][min(i, j)] for j in range(n)) <= (_UNIT - n) ** 2 for i in range(n))


def _scaled(value: Number) -> int:
    """An integer within 1 of u times the value: its terms err by under 1/2 in all, and rounding by 1/2."""
    terms = radical(value).terms
    finer = 2 * len(terms) + 1
    sizes = ((x, isqrt(int((x * _UNIT * finer) ** 2 * r))) for r, x in terms.items() if in_budget())
    return round(Fraction(sum(size if x > 0 else -size for x, size in sizes), finer))
