"""Spaces of all real matrices of a kind, on which a claim is proved."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any

from exactpma.linalg.kernel import Kernel, as_kernel
from exactpma.numbers.polynomials import symbol
from exactpma.runtime.arguments import MatrixLike, one_of
from exactpma.runtime.errors import InputError, LimitError
from exactpma.spaces.entries import MIRRORS, Slot, Values
from exactpma.spaces.grid import Grid
from exactpma.spaces.kernels import Rectangles, Shape, Sizes, cropped, matrices, shapes_of
from exactpma.spaces.models import ising
from exactpma.spaces.parts import Derived, Filtered, Mode, Part, Product
from exactpma.spaces.positivity import m_matrices, positive_definite, positive_semidefinite
from exactpma.spaces.space import Space

MAX_SYMBOLIC_SIZE = 12


class Scalar(Grid):
    """One rational unknown. Its description is its name."""

    def __init__(self, name: str) -> None:
        super().__init__(1, [Slot(0, 0, Values(None))], name)
        self.sizes = frozenset()

    def build(self, member: Kernel) -> Any:
        return member[0, 0]


class _Symbolic(Derived):
    """An endless part, taken over the reals. Its size is the number of sign patterns."""

    is_symbolic = True

    def __init__(self, base: Part, patterns: int, description: str) -> None:
        super().__init__(base, description)
        self.size, self.mode, self.has_symbols, self.ingredients = patterns, Mode.SYMBOLIC, True, ()

    def member(self, index: int, seed: int) -> Any:
        """A sign pattern with symbols for entries. A claim is traced on other unknowns."""
        return _with_symbols(self.base, index)

    def signature(self) -> list[object]:
        return Part.signature(self)


def _with_symbols(part: Part, pattern: int) -> Any:
    if isinstance(part, Product):
        return tuple(_with_symbols(factor, pattern) for factor in part.ingredients)
    if isinstance(part, Rectangles):
        return _with_symbols(part.base, pattern)
    if type(part) not in (Grid, Scalar) or not isinstance(part, Grid):
        raise InputError(f"the {part.description} cannot be listed; .sample them")
    rows: list[list[Any]] = [[0] * part.items for _ in range(part.items)]
    for slot in sorted(part.slots, key=lambda slot: (slot.i, slot.j)):
        name = part.description if isinstance(part, Scalar) else f"k{slot.i}{'_' * (part.items > 10)}{slot.j}"
        rows[slot.i][slot.j] = symbol(name) if slot.size is None else 0
        if slot.mirrors:
            pattern, place = divmod(pattern, len(slot.mirrors))
            rows[slot.j][slot.i] = slot.mirrors[place] * rows[slot.i][slot.j]
    return Kernel(rows)


def _given_signs(signs: object, n: int) -> dict[tuple[int, int], int]:
    """The argument `signs` as a dictionary on the pairs i < j."""
    if signs is None:
        return {}
    if isinstance(signs, Mapping):
        pairs = list(signs.items())
    else:
        matrix = as_kernel(signs)
        if matrix.n != n or not matrix.is_symmetric:
            raise InputError(f"signs is not a symmetric {n}×{n} matrix; give one, or a dictionary of pairs")
        pairs = [((i, j), matrix[i, j]) for i, j in combinations(range(n), 2)]
    given: dict[tuple[int, int], int] = {}
    for pair, sign in pairs:
        if pair not in [(i, j) for i in range(n) for j in range(n) if i != j] or sign not in (1, -1, 0):
            raise InputError(f"signs has {pair}: {sign}; give pairs of items 0..{n - 1}, and 1, -1 or 0")
        if given.setdefault((min(pair), max(pair)), int(sign)) != sign:
            raise InputError(f"signs gives the pair {pair} two signs; give it one")
    return given


_FAMILIES: dict[str, Callable[[int], Space]] = {
    "positive-definite": positive_definite,
    "positive-semidefinite": positive_semidefinite,
    "m-matrix": m_matrices,
    "hermitian": lambda n: matrices(n, "hermitian"),
    "ising": lambda n: ising(n, fields=None),
}
"""Endless spaces whose hypotheses the prover reads."""


def _with_signs(part: Part, given: Mapping[tuple[int, int], int]) -> Part:
    """The part with those pairs tied by their sign, or made zero."""
    if isinstance(part, Filtered):
        return Filtered(_with_signs(part.base, given), part.test.function, part.description, part.keeps)
    assert isinstance(part, Grid)
    slots = []
    for slot in part.slots:
        sign = given.get((min(slot.i, slot.j), max(slot.i, slot.j)))
        if sign is None:
            slots.append(slot)
        elif slot.i < slot.j:
            slots.append(Slot(slot.i, slot.j, slot.values if sign else Values(0), (sign or 1,)))
    return type(part)(part.items, slots, part.description, part._shape)


def _symbolic_part(shape: Shape, kind: str, extra: Sequence[str], signs: object) -> Part:
    n = max(shape)
    if signs is not None and n != min(shape):
        raise InputError("signs pairs each entry with its mirror image, so it needs a square shape")
    if n > MAX_SYMBOLIC_SIZE:
        raise LimitError(f"n is {n}, past the symbolic limit of {MAX_SYMBOLIC_SIZE}; sample a finite space")
    given = _given_signs(signs, n)
    pattern = " ".join(f"{i}-{j}:{'0+-'[sign]}" for (i, j), sign in sorted(given.items()))
    family = f"Ising models on {n} spins" if kind == "ising" else f"{kind} {shape[0]}×{shape[1]} matrices"
    description = family + f" with the signs {pattern}" * bool(given)
    description += f", and {', '.join(extra)}" * bool(extra)
    if kind in _FAMILIES:
        if any(given.values()):
            raise InputError(f"the kind {kind} takes only 0 in signs, for a pair of zeros; remove the others")
        (matrix,) = _FAMILIES[kind](n).parts
    else:
        (matrix,) = matrices(n, kind).parts
    matrix = cropped(_with_signs(matrix, given), shape)
    patterns = 1 << n * (n - 1) // 2 - len(given) if kind == "signed" else 1
    return _Symbolic(Product([matrix, *map(Scalar, extra)]) if extra else matrix, patterns, description)


def split_names(names: Iterable[str] | str) -> list[str]:
    return names.replace(",", " ").split() if isinstance(names, str) else list(map(str, names))


def symbolic(
    n: Sizes | None = None,
    kind: str = "general",
    extra: Iterable[str] | str = (),
    signs: Mapping[tuple[int, int], int] | MatrixLike | None = None,
    *,
    shape: Shape | None = None,
) -> Space:
    """Every real matrix of a kind. A claim on this space is proved or refuted, not run.

    Parameters
    ----------
    n
        A size, or several. At most 12.
    kind
        `general`, `signed`, `symmetric`, `skew`, `positive-definite`, `positive-semidefinite`, `m-matrix`,
        `hermitian`, or `ising` for an `IsingModel` with unknown tanh J and tanh h.
    extra
        Names of further real unknowns. With `extra=["z"]` the case is `(K, z)`.
    signs
        A dictionary of pairs, or a symmetric matrix. It fixes K[j,i] / K[i,j] as 1 or -1, or both as 0.
    shape
        The numbers of rows and columns of `general` matrices, in place of `n`.

    Returns
    -------
    A space whose size is its number of sign patterns.

    Raises
    ------
    InputError
        If an argument is not of the form described. A size past the limits is a `LimitError`.

    Examples
    --------
    >>> symbolic(3, "signed").size, symbolic([2, 3], "positive-definite").size
    (8, 2)
    """
    one_of("the kind", kind, [*MIRRORS, *_FAMILIES])
    names = split_names(extra)
    return Space(_symbolic_part(each, kind, names, signs) for each in shapes_of(n, kind, shape))
