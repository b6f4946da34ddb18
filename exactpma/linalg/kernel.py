"""The immutable exact square matrix that every part of the package shares."""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from flint import fmpq_mat

from exactpma.linalg.determinants import clear_denominators
from exactpma.linalg.domains import (
    RATIONALS,
    SQUARE_ROOTS,
    Domain,
    SingularMatrix,
    common_domain,
    domain_of,
    scaled_minors,
)
from exactpma.linalg.root_matrices import with_fewer_roots
from exactpma.linalg.subsets import as_indices, checked_subset
from exactpma.linalg.unpacking import (
    as_entry,
    exact_rows,
    is_integer_square,
    item_names as item_names,
    unpack,
)
from exactpma.numbers.aliases import MatrixLike
from exactpma.numbers.arguments import whole
from exactpma.numbers.complexes import COMPLEXES
from exactpma.numbers.conversion import Number, format_number
from exactpma.numbers.finite_fields import FiniteField
from exactpma.numbers.rationals import to_flint, whole_fraction
from exactpma.runtime.columns import aligned
from exactpma.runtime.errors import InputError, LimitError
from exactpma.runtime.limits import MAX_ITEMS

if TYPE_CHECKING:
    import networkx as nx
    import numpy as np
    import sympy
    from numpy.typing import DTypeLike

_REMEMBERING_ITEMS = 8  # claims ask a small kernel for the same minors again and again


class Kernel:
    """An exact square matrix. `A + B`, `A - B`, `2 * A`, `A / 2` and `A @ B` are kernels too.

    Parameters
    ----------
    matrix
        Nested lists, an array, a data frame, or a SymPy, FLINT or galois matrix. The float 0.1 means 1/10.
        An entry may be text, such as "sqrt(2)", "1/2+3*i" or "t^2-1".
    names
        One for each item; 1..n by default. Equality looks at the entries, not the names.
    field
        A prime power Q, to read the entries as elements of GF(Q). A galois array brings its own field.

    Examples
    --------
    >>> K = Kernel([[2, "1/2"], [-0.5, 3]])
    >>> K[1, 0], K.minor([0, 1])
    (Fraction(-1, 2), Fraction(25, 4))
    >>> K @ K.inverse() == Kernel.identity(2)
    True
    """

    n: int
    rows: tuple[tuple[Number, ...], ...]
    names: tuple[str, ...]
    domain: Domain = Domain()
    _known: dict[tuple[int, ...], Number]

    def __init__(
        self, matrix: MatrixLike, names: Iterable[object] | None = None, *, field: int | None = None
    ) -> None:
        rows: tuple[tuple[Any, ...], ...]
        domain: Domain
        if field is None and is_integer_square(matrix):
            rows = tuple([tuple(map(whole_fraction, row)) for row in matrix])
            domain, found = RATIONALS, None
            self.__dict__["_integer_form"] = list(map(list, matrix)), [1] * len(rows)
        elif isinstance(matrix, Kernel) and field is None:
            rows, domain, found = matrix.rows, matrix.domain, matrix.names
        else:
            cells, found = (matrix.rows, matrix.names) if isinstance(matrix, Kernel) else unpack(matrix)
            rows, domain = exact_rows(cells, field)
        labels = item_names(found if names is None else names, len(rows))
        self.__dict__.update(n=len(rows), rows=rows, names=labels, domain=domain, _known={})

    @staticmethod
    def identity(n: int) -> "Kernel":
        """The identity matrix of `n` items.

        >>> Kernel.identity(2)
        Kernel([[1, 0], [0, 1]])
        """
        if whole("n", n) > MAX_ITEMS:
            raise LimitError(f"n is {n:,}, past the limit of {MAX_ITEMS:,}; take fewer items")
        return Kernel([[int(i == j) for j in range(n)] for i in range(n)])

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a Kernel is immutable; build a new one")

    def __delattr__(self, name: str) -> None:
        raise AttributeError("a Kernel is immutable; build a new one")

    def __reduce__(self) -> tuple[Any, ...]:
        return Kernel, (self.rows, self.names)

    def __eq__(self, other: object) -> Any:
        if not isinstance(other, Kernel):
            return NotImplemented
        return self.n == other.n and common_domain([self.domain, other.domain]).equal(self.rows, other.rows)

    def __hash__(self) -> int:
        return hash(self.rows)

    def __getitem__(self, place: tuple[int, int]) -> Number:
        row, column = place
        return self.rows[row][column]

    def __iter__(self) -> Iterator[tuple[Number, ...]]:
        return iter(self.rows)

    def __len__(self) -> int:
        return self.n

    @property
    def is_rational(self) -> bool:
        return self.domain is RATIONALS

    @cached_property
    def is_symmetric(self) -> bool:
        return cast(bool, self.domain.equal(self.rows, tuple(zip(*self.rows, strict=True))))

    @cached_property
    def is_hermitian(self) -> bool:
        return cast(bool, self.domain.equal(self.rows, tuple(zip(*self.conjugate().rows, strict=True))))

    def conjugate(self) -> "Kernel":
        """The complex conjugate of each entry. Symbols count as real.

        >>> Kernel([["1+i"]]).conjugate()
        Kernel([["1-i"]])
        """
        if self.domain.ordered or isinstance(self.domain, FiniteField):
            return self
        return Kernel([[entry.conjugate() for entry in row] for row in self.rows], self.names)

    def rational_rows(self) -> tuple[tuple[Fraction, ...], ...]:
        """The rows, for work that is defined on rational matrices only."""
        if self.domain is not RATIONALS:
            self.require("rational entries", RATIONALS)
        return cast(tuple[tuple[Fraction, ...], ...], self.rows)

    def require(self, wanted: str, *domains: Domain) -> None:
        """Refuse a kernel whose domain is none of these, naming an entry that is in the way."""
        if self.domain not in domains:
            cells = ((i, j, x) for i, row in enumerate(self.rows, 1) for j, x in enumerate(row, 1))
            i, j, entry = next(cell for cell in cells if domain_of(cell[2]) not in domains)
            raise InputError(f"row {i}, column {j} is {self.domain.describe(entry)}; this needs {wanted}")

    def require_real(self) -> None:
        if not self.domain.ordered:
            self.require("real numbers", RATIONALS, SQUARE_ROOTS)

    def require_numbers(self) -> None:
        """Refuse symbols and finite fields."""
        if not self.domain.ordered:
            self.require("real or complex numbers", RATIONALS, SQUARE_ROOTS, COMPLEXES)

    @cached_property
    def _integer_form(self) -> tuple[list[list[int]], list[int]]:
        return clear_denominators(self.rational_rows())

    @cached_property
    def _principal(self) -> Callable[[Sequence[int]], Number]:
        return scaled_minors(*self._integer_form) if self.is_rational else self.domain.minors(self.rows)

    def minor(self, indices: Iterable[int], columns: Iterable[int] | None = None) -> Number:
        """A minor. The empty minor is 1.

        Parameters
        ----------
        indices
            Items, counted from 0. Alone they give the principal minor.
        columns
            With these, `indices` are the rows, and both are taken in the order given.

        Examples
        --------
        >>> K = Kernel([[1, 2], [3, 4]])
        >>> K.minor([1]), K.minor([0], [1]), K.minor([1, 0], [0, 1])
        (Fraction(4, 1), Fraction(2, 1), Fraction(2, 1))
        """
        if columns is None:
            given = as_indices(indices)
            value = self._known.get(given)
            if value is None:
                value = self._principal(checked_subset(given, self.n))
                if self.n <= _REMEMBERING_ITEMS:
                    self._known[given] = value
            return value
        down, across = self._in_order(indices), self._in_order(columns)
        if len(down) != len(across):
            raise InputError(f"{len(down)} rows and {len(across)} columns; a minor needs as many of each")
        return cast(Number, self.domain.det([[self.rows[i][j] for j in across] for i in down]))

    def det(self) -> Number:
        """The determinant."""
        return self.minor(range(self.n))

    def trace(self) -> Number:
        """The sum of the diagonal.

        >>> Kernel([[1, 2], [3, 4]]).trace()
        Fraction(5, 1)
        """
        return sum((row[i] for i, row in enumerate(self.rows)), Fraction(0))

    def rank(self) -> int:
        """The rank, over the domain of the entries.

        >>> Kernel([[1, 2], [3, 4]], field=2).rank()
        1
        """
        return cast(int, self.domain.rank(self.rows))

    def permanent(self) -> Number:
        """The determinant's sum with every sign positive. It takes n·2^n steps.

        >>> Kernel([[1, 2], [3, 4]]).permanent()
        Fraction(10, 1)
        """
        return cast(Number, self.domain.permanent(self.rows))

    def inverse(self) -> "Kernel":
        """The inverse. For a singular matrix, the error is both a `ZeroDivisionError` and an `InputError`.

        >>> Kernel([[1, 2], [0, 1]]).inverse()
        Kernel([[1, -2], [0, 1]])
        """
        return Kernel(self.domain.inverse(self.rows), self.names)

    def schur(self, given: Iterable[int]) -> "Kernel":
        """The Schur complement of the block on the items `given`, which must not be singular.

        Returns
        -------
        The kernel of the other items, which keep their order and names.

        Examples
        --------
        >>> Kernel([[2, 1], [1, 2]]).schur([0])
        Kernel([["3/2"]], names=['2'])
        """
        block = checked_subset(given, self.n)
        if not block:
            return self
        rest = sorted(set(range(self.n)) - set(block))
        order = [*block, *rest]
        try:
            rows = self.domain.schur([[self.rows[i][j] for j in order] for i in order], len(block))
        except SingularMatrix:
            raise SingularMatrix(f"the block on {block} is singular, so it has no Schur complement") from None
        return Kernel(rows, [self.names[i] for i in rest])

    def submatrix(self, indices: Iterable[int]) -> "Kernel":
        """The principal submatrix on these items, in the order given."""
        order = self._in_order(indices)
        return Kernel([[self.rows[i][j] for j in order] for i in order], [self.names[i] for i in order])

    def _in_order(self, indices: Iterable[int]) -> tuple[int, ...]:
        checked_subset(order := as_indices(indices), self.n)
        return order

    def transpose(self) -> "Kernel":
        """Rows and columns exchanged, with no conjugation."""
        return Kernel(list(zip(*self.rows, strict=True)), self.names)

    def hadamard(self, other: MatrixLike) -> "Kernel":
        """The entrywise product with another matrix of this size.

        >>> Kernel([[1, 2], [3, 4]]).hadamard([[1, 0], [2, 1]])
        Kernel([[1, 0], [6, 4]])
        """
        return self._entrywise(operator.mul, as_kernel(other))

    def __add__(self, other: "Kernel") -> "Kernel":
        return self._entrywise(operator.add, other) if isinstance(other, Kernel) else NotImplemented

    def __radd__(self, other: int) -> "Kernel":
        return self if type(other) is int and other == 0 else NotImplemented  # where sum() starts

    def __sub__(self, other: "Kernel") -> "Kernel":
        return self._entrywise(operator.sub, other) if isinstance(other, Kernel) else NotImplemented

    def __neg__(self) -> "Kernel":
        return Kernel([[-entry for entry in row] for row in self.rows], self.names)

    def __mul__(self, scalar: Any) -> "Kernel":
        if isinstance(scalar, Kernel):
            raise TypeError("A * B is ambiguous; write A @ B or A.hadamard(B)")
        if getattr(type(scalar), "__len__", None) and getattr(scalar, "ndim", 1):
            return NotImplemented
        factor = as_entry(scalar)
        return Kernel([[entry * factor for entry in row] for row in self.rows], self.names)

    __rmul__ = __mul__

    def __truediv__(self, scalar: Any) -> "Kernel":
        if getattr(type(scalar), "__len__", None) and getattr(scalar, "ndim", 1):
            return NotImplemented
        return cast(Kernel, self * (1 / as_entry(scalar)))

    def __matmul__(self, other: "Kernel") -> "Kernel":
        if not isinstance(other, Kernel):
            return NotImplemented
        self._match(other)
        return Kernel(common_domain([self.domain, other.domain]).product(self.rows, other.rows), self.names)

    def _entrywise(self, operation: Callable[[Any, Any], Any], other: "Kernel") -> "Kernel":
        self._match(other)
        pairs = zip(self.rows, other.rows, strict=True)
        return Kernel([tuple(map(operation, left, right)) for left, right in pairs], self.names)

    def _match(self, other: "Kernel") -> None:
        if self.n != other.n:
            raise InputError(f"the two have {self.n} and {other.n} items; give two of one size")

    def to_strings(self) -> list[list[str]]:
        return [[format_number(entry) for entry in row] for row in self.rows]

    def to_flint(self) -> fmpq_mat:
        """A FLINT matrix; the entries must be rational."""
        return fmpq_mat(self.n, self.n, [to_flint(entry) for row in self.rational_rows() for entry in row])

    def to_sympy(self) -> "sympy.Matrix":
        """A SymPy matrix of the same exact entries."""
        if isinstance(self.domain, FiniteField):
            raise InputError(f"a SymPy matrix would lose the field {self.domain.name}; use to_strings()")
        return self.domain.to_sympy(self.rows)

    def to_numpy(self, dtype: "DTypeLike" = object) -> "np.ndarray":
        """An array of the exact entries; `dtype=float` rounds them."""
        import numpy as np

        return np.array(self.rows, dtype=dtype).reshape(self.n, self.n)

    def to_networkx(self) -> "nx.DiGraph":
        """The directed graph of the non-zero entries on nodes 0..n-1, each entry an edge's `weight`."""
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from((i, {"name": name}) for i, name in enumerate(self.names))
        graph.add_weighted_edges_from(
            (i, j, x) for i, row in enumerate(self.rows) for j, x in enumerate(row) if x
        )
        return graph

    def __repr__(self) -> str:
        def literal(text: str) -> str:
            return text if len(text) < 600 and text.lstrip("-").isdigit() else f'"{text}"'

        rows = ", ".join(f"[{', '.join(map(literal, row))}]" for row in self.to_strings())
        names = "" if self.names == item_names(None, self.n) else f", names={list(self.names)!r}"
        field = f", field={self.domain.order}" if isinstance(self.domain, FiniteField) else ""
        return f"Kernel([{rows}]{names}{field})"

    def __str__(self) -> str:
        return "\n".join(aligned(self.to_strings()))

    def _repr_latex_(self) -> str | None:
        import sympy

        return (
            f"${sympy.latex(self.to_sympy())}$"
            if self.n <= 30 and not isinstance(self.domain, FiniteField)
            else None
        )


def as_kernel(matrix: Any) -> Kernel:
    return matrix if isinstance(matrix, Kernel) else Kernel(matrix)


def rational_twin(kernel: Kernel) -> Kernel:
    """A kernel with the same minors, rational whenever a diagonal similarity can make it so."""
    return Kernel(with_fewer_roots(kernel.rows), kernel.names) if kernel.domain is SQUARE_ROOTS else kernel
