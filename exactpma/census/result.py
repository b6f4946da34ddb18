"""The answer of a census."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from exactpma.census.family import MatrixFamily
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset
from exactpma.minors.table import braced, subsets_to_order
from exactpma.runtime.wording import aligned

_FIBRES_SHOWN = 12


@dataclass(frozen=True)
class Twins:
    """Two matrices whose minors agree on every smaller subset, and differ on `subset`.

    Examples
    --------
    >>> from exactpma.census import census
    >>> twins = census(3, "signed", [-1, 1], [0]).twins
    >>> twins.subset, twins.first.det() == twins.second.det()
    ((0, 1, 2), False)
    """

    first: Kernel
    second: Kernel
    subset: Subset

    @classmethod
    def of(cls, first: Kernel, second: Kernel) -> "Twins":
        subsets = sorted(subsets_to_order(first.n, first.n), key=len)
        return cls(first, second, next(J for J in subsets if first.minor(J) != second.minor(J)))


@dataclass(frozen=True)
class Census:
    """Counts of labelled objects. Two censuses are equal when they ask the same and count the same.

    `matrices` counts those that satisfy `where`, and `minor_vectors` their distinct vectors of minors.

    Examples
    --------
    >>> from exactpma.census import census
    >>> found = census(3, "signed", [-1, 1], [0])
    >>> found.matrices, found.minor_vectors, found.fibres
    (64, 12, {4: 8, 8: 4})
    """

    family: MatrixFamily
    where: tuple[str, ...]
    max_order: int
    fibres: Mapping[int, int]
    """For each fibre size, how many minor vectors belong to exactly that many matrices."""
    twins: Twins | None = field(compare=False)
    """The witness that no lower order would do; None when there is at most one minor vector."""
    symmetries: tuple[str, ...] = field(compare=False)
    evaluated: int = field(compare=False)
    """How many of the counted matrices had their minors computed; each other is an image of one of them."""
    order_needed: int = field(init=False)
    """The least order whose minors fix all the others (up to `max_order`) among the matrices counted."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "fibres", dict(sorted(self.fibres.items())))
        object.__setattr__(self, "order_needed", len(self.twins.subset) if self.twins else 0)

    @property
    def matrices(self) -> int:
        return sum(size * count for size, count in self.fibres.items())

    @property
    def minor_vectors(self) -> int:
        return sum(self.fibres.values())

    def __repr__(self) -> str:
        counts = f"matrices={self.matrices}, minor_vectors={self.minor_vectors}"
        return f"<Census {counts}, order_needed={self.order_needed}>"

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        limit = f" up to order {self.max_order}" if self.max_order < self.family.n else ""
        yield f"matrices: {self.matrices:,}"
        yield f"distinct minor vectors{limit}: {self.minor_vectors:,}"
        yield f"order needed: {self.order_needed}"
        condition = f", where {' and '.join(self.where)}" if self.where else ""
        yield f"covered: all {self.family.size:,} labelled {self.family}{condition}"
        yield f"symmetries used: {', '.join(self.symmetries) or 'none'} ({self.evaluated:,} evaluated)"
        if self.fibres:
            yield from self._fibre_table()
        if self.twins:
            first, second, subset = self.twins.first, self.twins.second, self.twins.subset
            yield (
                f"\nThese two agree below order {len(subset)}, and their minors on "
                f"{braced(subset, first.names)} are {first.minor(subset)} and {second.minor(subset)}:"
            )
            for left, right in zip(str(first).splitlines(), str(second).splitlines(), strict=True):
                yield f"  {left}   |   {right}"

    def _fibre_table(self) -> Iterator[str]:
        rows = [(f"{size:,}", f"{count:,}") for size, count in self.fibres.items()]
        hidden = len(rows) - _FIBRES_SHOWN
        if hidden > 1:
            rows[_FIBRES_SHOWN - 2 : -2] = [("…", f"({hidden:,} more sizes)")]
        rows.insert(0, ("fibre size", "minor vectors"))
        yield ""
        yield from aligned(rows)
