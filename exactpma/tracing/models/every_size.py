"""A matrix of no particular size, with its items and sets. Each minor that is read becomes an unknown.

Nothing else about the matrix can be read, and nothing at all about where the items and sets lie. So the
formula is the same for every size and every placement.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NoReturn

from exactpma.checker.diagrams import Diagram, Minor
from exactpma.checker.spelling import parity
from exactpma.formula import nodes
from exactpma.formula.nodes import Node
from exactpma.linalg.subsets import bits, mask_of
from exactpma.tracing.merging import settle
from exactpma.tracing.models.irrationals import Logarithm
from exactpma.tracing.run import Untraceable
from exactpma.tracing.values import Traced, condition, holds, real


class _Opaque(Traced):
    __slots__ = ()
    refusal: str

    def refuse(self, *_: object) -> NoReturn:
        raise Untraceable(self.refusal)

    where_true = __len__ = __iter__ = __contains__ = __getitem__ = __index__ = __int__ = __hash__ = refuse
    __array__ = _sympy_ = refuse
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __add__ = __radd__ = __mul__ = __rmul__ = refuse


class Region(_Opaque):
    """A union of atoms of the diagram. Only an item as it was given `is_item`, and so may stand in a list."""

    refusal = "it uses an item or a set otherwise than by |, & and -, or as an argument of `minor`"

    def __init__(self, atoms: int, is_item: bool = False) -> None:
        self.atoms, self.is_item = atoms, is_item

    def _atoms_of(self, other: object) -> int:
        return other.atoms if isinstance(other, Region) else self.refuse()

    def __or__(self, other: object) -> "Region":
        return Region(self.atoms | self._atoms_of(other))

    def __and__(self, other: object) -> "Region":
        return Region(self.atoms & self._atoms_of(other))

    def __sub__(self, other: object) -> "Region":
        return Region(self.atoms & ~self._atoms_of(other))


def _item_atoms(value: object) -> list[int]:
    """The atoms of one item or of a list of items, in the order given."""
    value = settle(value)
    members = list(map(settle, value)) if isinstance(value, list | tuple | Iterator) else [value]
    if not all(isinstance(member, Region) and member.is_item for member in members):
        raise Untraceable("it gives something else than the claim's items where a list of them is needed")
    return [member.atoms.bit_length() - 1 for member in members]


def _region(value: object) -> int:
    value = settle(value)
    if isinstance(value, Region):
        return value.atoms
    return _disjoint_union(*(1 << k for k in _item_atoms(value)))


def _disjoint_union(*regions: int) -> int:
    union = 0
    for region in regions:
        if union & region:
            raise Untraceable("it may name an item twice, since it joins sets or items that may overlap")
        union |= region
    return union


class SizelessKernel(_Opaque):
    attributes = ("minor",)
    refusal = "it reads the matrix otherwise than by `minor`; the entry K[i, j] is K.minor([i], [j])"

    def __init__(self, kind: str, diagram: Diagram) -> None:
        self.kind, self.diagram = kind, diagram
        self.minors: dict[str, Minor] = {}

    def case(self) -> tuple[Any, ...]:
        """The arguments of the claim."""
        regions = self.diagram.regions.items()
        return self, *(Region(atoms, name in self.diagram.items) for name, atoms in regions)

    def minor(self, indices: object, columns: object = None, *, given: object = ()) -> Any:
        if settle(columns) is None:
            return self.unknown([], [], _disjoint_union(_region(indices), _region(given)))
        return self.unknown(_item_atoms(indices), _item_atoms(columns), _region(given))

    def unknown(self, rows: list[int], columns: list[int], given: int) -> Any:
        """Items that are both rows and columns join `given`, and the rest are sorted, at a sign's cost."""
        for side in (rows, columns):
            _disjoint_union(given, *(1 << k for k in side))
        if len(rows) != len(columns):
            raise Untraceable("a minor has more rows than columns, or fewer")
        shared, sign = mask_of(rows) & mask_of(columns), 1
        sides = [tuple(bits(mask_of(side) & ~shared)) for side in (rows, columns)]
        for side, rest in zip((rows, columns), sides, strict=True):
            sign *= parity([side.index(k) for k in (*rest, *bits(shared))])
        minor = Minor(sides[0], sides[1], given | shared)
        if not minor.rows and not minor.given:
            return Fraction(1)
        self.minors[name := self.diagram.unknown(minor)] = minor
        return sign * real(nodes.var(name))


class SizelessGaussian(_Opaque):
    """The Gaussian law with this covariance. A side that is an empty set is independent of everything."""

    attributes = ("independent", "cmi")
    refusal = "it reads the model otherwise than by `independent` and `cmi`"

    def __init__(self, covariance: SizelessKernel, names: object = None) -> None:
        if covariance.kind != "positive-definite" or names is not None:
            raise Untraceable("a Gaussian model needs a positive definite covariance here, and no names")
        self._covariance = covariance

    def _question(self, left: object, right: object, given: object) -> tuple[int, int, int]:
        first, second, rest = map(_region, (left, right, given))
        if not first or not second:
            raise Untraceable("one side of a test is always empty")
        _disjoint_union(first, second, rest)
        return first, second, rest

    def _volumes(self, left: int, right: int, given: int) -> tuple[Node, Node]:
        """p(A∪C)·p(B∪C) and p(A∪B∪C)·p(C). The logarithm of their quotient is twice I(A; B | C)."""
        sides = (left, right, left | right, 0)
        a, b, joint, alone = (self._covariance.unknown([], [], side | given) for side in sides)
        return (a * b).node, (joint * alone).node

    def cmi(self, left: object, right: object, given: object = ()) -> Logarithm:
        """The quotient is kept whole, so that a formula still shows what cancels."""
        return Logarithm({nodes.div(*self._volumes(*self._question(left, right, given))): Fraction(1, 2)})

    def independent(self, left: object, right: object, given: object = ()) -> Any:
        first, second, rest = self._question(left, right, given)
        diagram = self._covariance.diagram
        if len(diagram.sets) > 1 or (first | second) & diagram.in_sets:  # the form that suits the Venn rule
            return condition(nodes.equal(*self._volumes(first, second, rest)))
        pairs = (sorted((i, j)) for i in bits(first) for j in bits(second))
        return condition(nodes.every(holds(self._covariance.unknown([i], [j], rest) == 0) for i, j in pairs))
