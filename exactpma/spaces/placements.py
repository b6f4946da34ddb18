"""Matrices of every size with some items and sets, and the ways to place those in a matrix of one size."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import permutations, product
from random import Random
from typing import NamedTuple, NoReturn

from exactpma.checker.diagrams import Diagram
from exactpma.checker.limits import Rejected
from exactpma.linalg.items import Item, ItemSet
from exactpma.runtime.errors import InputError
from exactpma.spaces.parts import Mapped, Mode, Part
from exactpma.spaces.space import Space
from exactpma.spaces.symbols import split_names, symbolic


class Placement(NamedTuple):
    """For each row of a matrix, the atom of the diagram that it lies in; None if it lies in none."""

    atoms: tuple[int | None, ...]

    def indices(self, region: int) -> list[int]:
        return [row for row, atom in enumerate(self.atoms) if atom is not None and region >> atom & 1]


class EverySize(Part):
    """It has no members of its own. claims/stages/every_size.py proves a claim on it, or refutes it."""

    mode, has_symbols = Mode.SYMBOLIC, True

    def __init__(self, kind: str, diagram: Diagram) -> None:
        self.kind, self.diagram, self.size = kind, diagram, 1
        self.description = f"{'Ising models' if kind == 'ising' else f'{kind} matrices'}, with {diagram}"
        self.largest_placed = min(10, max(4, len(diagram.items) + max(2, len(diagram.sets))))

    def build(self, member: object) -> NoReturn:
        raise InputError(
            "a space of every size cannot be listed, mapped, filtered or put in a product, and takes no "
            "statistic; give it to a claim as it is, and state hypotheses with `assume`"
        )

    def placed(self, placement: Placement) -> Part:
        """All matrices of one size, with the items and sets in these places."""
        regions = self.diagram.regions
        items = [Item(*placement.indices(regions[name])) for name in self.diagram.items]
        arguments = (*items, *(ItemSet(placement.indices(regions[name])) for name in self.diagram.sets))

        def with_items_and_sets(matrix: object) -> tuple[object, ...]:
            return (matrix, *arguments)

        matrices = _of_size(len(placement.atoms), self.kind)
        positions = ", ".join(f"{name} = {value}" for name, value in zip(regions, arguments, strict=True))
        return Mapped(matrices, with_items_and_sets, f"{matrices.description}, with {positions}")

    def placements(self) -> Iterator[Placement]:
        """Those at small sizes, up to the order of the rows and up to rows that lie in no atom.

        The sets grow in their total size, since most counterexamples have small sets that hardly overlap.
        """
        items, cells = range(len(self.diagram.items)), self.diagram.cells
        room = self.largest_placed - len(items)
        for total in range(room * len(self.diagram.sets) + 1):
            for chosen in _multisets([len(cell) for cell in cells], total, room):
                yield Placement((*items, *(len(items) + cell for cell in chosen)) or (None,))

    def labelled_placements(self) -> Iterator[Placement]:
        """All the others too, for a function that may read the size or the order of the rows."""
        count, seen = len(self.diagram.items), set()
        choices = [None, *range(count, len(self.diagram.atoms))]
        for placement in self.placements():
            seen.add(placement)
            yield placement
        for size in range(max(count, 1), self.largest_placed + 1):
            for rows in permutations(range(size), count):
                for others in map(iter, product(choices, repeat=size - count)):
                    atoms = tuple(rows.index(row) if row in rows else next(others) for row in range(size))
                    if Placement(atoms) not in seen:
                        yield Placement(atoms)

    def shuffled_placements(self, random: Random) -> Iterator[Placement]:
        """Three that differ much: with empty sets, with one row in each cell that fits, and with two."""
        items = range(len(self.diagram.items))
        cells = range(len(items), len(self.diagram.atoms))
        single = random.sample(cells, min(len(cells), max(2, 6 - len(items))))
        for others in ([None], single, single[-1:] * 2):
            atoms = [*items, *others]
            yield Placement(tuple(random.sample(atoms, len(atoms))))


@cache
def _of_size(size: int, kind: str) -> Part:
    return symbolic(size, kind).parts[0]


def _multisets(weights: Sequence[int], total: int, room: int, first: int = 0) -> Iterator[tuple[int, ...]]:
    """Sorted choices of at most `room` positions, with repeats, whose weights have this total."""
    if not total:
        yield ()
    elif 0 < total <= room * weights[-1]:
        for position in range(first, len(weights)):
            for rest in _multisets(weights, total - weights[position], room - 1, position):
                yield position, *rest


def always(_: object) -> bool:
    """The claim whose trace is nothing but the hypotheses of its space."""
    return True


def every_size(
    kind: str = "general",
    items: Iterable[str] | str = (),
    sets: Iterable[str] | str = (),
    disjoint: bool = False,
) -> Space:
    """Every real matrix of a kind, of every size, with some items and sets chosen in every way.

    The claim takes the matrix, the items and the sets, in that order. Items and sets combine with `|`, `&`
    and `-`. To be proved, it must read the matrix only by `K.minor`, or by a Gaussian model's `independent`
    and `cmi`.

    Parameters
    ----------
    kind
        As for `symbolic`.
    items
        Their names, such as `"i j"`. Items are distinct, and lie outside every set. At most 8.
    sets
        Their names. A set may be empty. It has no length, and cannot be iterated. At most 5, or 8 disjoint.
    disjoint
        Whether the sets are disjoint. Otherwise they may overlap.

    Returns
    -------
    A space on which `proved` means every size. A counterexample is a matrix with its items and sets, each of
    which has its `indices`.

    Raises
    ------
    InputError
        If the kind is unknown, or the names are missing, repeated or too many.

    Examples
    --------
    >>> from exactpma import claim, verify
    >>> @claim(over=every_size("positive-definite", sets="A B", disjoint=True))
    ... def fischer(K, A, B):
    ...     return K.minor(A | B) <= K.minor(A) * K.minor(B)
    >>> verify(fischer, jobs=1).verdict
    'proved'
    """
    symbolic(1, kind)  # it refuses an unknown kind
    try:
        diagram = Diagram(split_names(items), split_names(sets), bool(disjoint))
    except Rejected as fault:
        raise InputError(f"every_size cannot take these names: {fault}") from None
    if not diagram.atoms:
        raise InputError('every_size has no items and no sets; name some, as in items="i j", sets="S"')
    return Space([EverySize(kind, diagram)])
