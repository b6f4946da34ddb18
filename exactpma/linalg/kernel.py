"""Immutable exact matrices: `Matrix`, of any shape, and `Kernel`, the square one that the package shares.

An operator gives what both a NumPy and a SymPy user would expect, or raises and names its meanings. The
entries may be the unknowns of a traced claim, so a comparison of entries is returned, not tested.
"""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import chain
from numbers import Integral
from typing import TYPE_CHECKING, Any, NoReturn, Self, cast, overload

from flint import fmpq_mat

from exactpma.linalg.definiteness import is_positive_definite, negative_minor
from exactpma.linalg.determinants import Rows, clear_denominators
from exactpma.linalg.domains import (
    COMPLEXES,
    RATIONALS,
    SQUARE_ROOTS,
    Domain,
    SingularMatrix,
    common_domain,
    domain_of,
    scaled_minors,
)
from exactpma.linalg.finite_fields import FiniteField
from exactpma.linalg.root_matrices import with_fewer_roots
from exactpma.linalg.spectra import negative_roots, positive_roots
from exactpma.linalg.subsets import as_indices, checked_subset, subset_of
from exactpma.linalg.unpacking import (
    ShuffledNumbers,
    as_entry,
    dimensions,
    exact_rows,
    integer_lists,
    is_integer_square,
    is_numbered,
    item_names as item_names,
    unpack,
)
from exactpma.linalg.vectors import (
    AmbiguousOperation,
    Vector,
    WholeTruth,
    all_of,
    as_a_whole,
    equal_to_scalar,
    negated,
    selected,
)
from exactpma.numbers.conversion import Number, format_number
from exactpma.numbers.operators import whole_power
from exactpma.numbers.rationals import to_flint, whole_fraction
from exactpma.runtime.arguments import MatrixLike, whole
from exactpma.runtime.errors import InputError, LimitError
from exactpma.runtime.libraries import np, nx, sympy
from exactpma.runtime.limits import MAX_ITEMS
from exactpma.runtime.wording import aligned

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

_DEFINITE_BY_MINORS = 4  # up to this many items, minors are quicker than an elimination
_REMEMBERING_ITEMS = 8  # claims ask a small kernel for the same minors again and again


class Matrix:
    """An exact matrix of any shape. One that is square, however it was made, is a `Kernel`.

    It has `A + B`, `A - B`, `2 * A`, `A / 2`, `A @ B`, `A @ vector`, `A == B` and `A == 0`, and is indexed as
    a NumPy array is. The other operand may be nested lists, or a matrix of another library.

    Parameters
    ----------
    matrix, field
        As for `Kernel`.

    Raises
    ------
    InputError
        If the rows differ in length, or an entry is no exact number.

    Examples
    --------
    >>> A = Matrix([[1, 2, 3], [4, 5, 6]])
    >>> A[:, 1:], A @ A.T
    (Kernel([[2, 3], [5, 6]]), Kernel([[14, 32], [32, 77]]))
    >>> A.shape, A @ [1, 0, -1] == [-2, -2]
    ((2, 3), True)
    """

    shape: tuple[int, int]
    rows: tuple[tuple[Number, ...], ...]
    domain: Domain
    __array_priority__ = __pandas_priority__ = 10_000  # so that NumPy and pandas leave operators to us

    def __init__(self, matrix: MatrixLike, *, field: int | None = None) -> None:
        cells, names = _cells_and_names(matrix)
        rows, domain = exact_rows(cells, field, square=False)
        width = len(rows[0]) if rows else getattr(matrix, "shape", (0, 0))[1]
        self.__dict__.update(shape=(len(rows), width), rows=rows, domain=domain)
        if len(rows) == width:
            self.__dict__.update(n=width, names=item_names(names, width), _known={})
            object.__setattr__(self, "__class__", Kernel)

    @staticmethod
    def block(blocks: Iterable[Iterable[MatrixLike]]) -> "Matrix":
        """The matrix made of these rows of blocks.

        Raises
        ------
        InputError
            If the blocks of a row differ in height, or the rows differ in width.

        Examples
        --------
        >>> Kernel.block([[Kernel.identity(1), [[2, 3]]], [[[4], [5]], Kernel.identity(2)]])
        Kernel([[1, 2, 3], [4, 1, 0], [5, 0, 1]])
        """
        rows: list[list[Number]] = []
        widths = set()
        for number, band in enumerate(blocks, 1):
            parts = list(map(Matrix, band))
            if len({len(part) for part in parts}) > 1:
                raise InputError(f"the blocks of row {number} differ in height; give them as many rows each")
            widths.add(sum(part.shape[1] for part in parts))
            rows += [list(chain(*pieces)) for pieces in zip(*(part.rows for part in parts), strict=True)]
        if len(widths) > 1:
            raise InputError("the rows of blocks differ in width; give them as many columns each")
        return _of_width(rows, max(widths, default=0))

    def __setattr__(self, name: str, value: object = None) -> None:
        raise AttributeError("a matrix is immutable; build a new one")

    __delattr__ = __setattr__

    def __reduce__(self) -> tuple[Any, ...]:
        return _of_width, (self.rows, self.shape[1])

    def _with_rows(self, rows: Rows) -> Self:
        """A matrix of this shape, with these names."""
        return cast(Self, _of_width(rows, self.shape[1]))

    # Entries, rows and slices

    def __getitem__(self, index: Any) -> Any:
        try:
            down, across = index if type(index) is tuple else (index, slice(None))
        except ValueError:
            raise IndexError(f"a matrix takes 2 indices, not {len(index)}") from None
        if type(down) is int is type(across):
            return self.rows[down][across]
        return self._select(down, across)

    def _select(self, down: Any, across: Any) -> Any:
        if getattr(down, "shape", ())[1:] == (1,) and getattr(across, "shape", ())[:-1] == (1,):
            down, across = down.ravel(), across.ravel()  # from numpy.ix_
        elif dimensions(down) and dimensions(across):
            raise AmbiguousOperation(
                "K[rows, columns] with two lists is a block in SymPy, but a list of entries in NumPy; "
                "write K[rows, :][:, columns], or [K[i, j] for i, j in zip(rows, columns)]"
            )
        down, across = selected(down, self.shape[0]), selected(across, self.shape[1])
        if isinstance(down, int):
            row = self.rows[down]
            return row[across] if isinstance(across, int) else Vector(row[j] for j in across)
        if isinstance(across, int):
            return Vector(self.rows[i][across] for i in down)
        return _of_width([[self.rows[i][j] for j in across] for i in down], len(across))

    def __iter__(self) -> Iterator[Vector]:
        return map(Vector, self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, value: object) -> bool:
        """Whether a number is an entry, or a vector is a row."""
        if dimensions(value) == 0:
            return as_entry(value) in chain(*self.rows)
        return any(row == value for row in self)

    # Comparisons

    def __eq__(self, other: object) -> Any:
        if not isinstance(other, Matrix):
            match dimensions(other):
                case None:
                    return NotImplemented
                case 0:
                    return equal_to_scalar(tuple(chain(*self.rows)), other)
                case 1 if len(other):  # type: ignore[arg-type]
                    raise AmbiguousOperation("a matrix is compared with a flat list; give a list of rows")
            return as_a_whole(self == self._operand(other))
        if self.shape != other.shape:
            return False
        return common_domain([self.domain, other.domain]).equal(self.rows, other.rows)

    def __ne__(self, other: object) -> Any:
        return negated(self.__eq__(other))

    def __hash__(self) -> int:
        return hash(self.rows)

    def __lt__(self, other: object) -> NoReturn:
        raise AmbiguousOperation(
            "A >= B has two meanings for matrices; write (A - B).is_positive_semidefinite for Loewner's "
            "order, or all(x >= 0 for row in A - B for x in row) to compare entries"
        )

    __le__ = __gt__ = __ge__ = __lt__

    def __bool__(self) -> bool:
        """`if K` may ask whether there is a matrix, or whether it is not zero. Only 0 tells these apart."""
        if not all(self.shape):
            return False
        refusal = AmbiguousOperation("a zero matrix is neither true nor false; write K != 0 or K is not None")
        self.domain.raise_unless(self != 0, refusal)
        return True

    # Arithmetic

    def _operand(self, other: Any) -> "Matrix":
        """The other side of an operator as a matrix. Plain integers are read in this matrix's field."""
        if isinstance(other, Matrix):
            return other
        return Matrix(other, field=self.domain.order if isinstance(self.domain, FiniteField) else None)

    def _paired(self, other: MatrixLike) -> "Matrix":
        """The same, with its rows and columns in the order that matches this matrix's."""
        return self._operand(other)

    def _entrywise(self, operation: Callable[[Any, Any], Any], other: Any) -> Self:
        if dimensions(other) is None:
            return NotImplemented  # type: ignore[no-any-return]
        if dimensions(other) != 2:
            raise AmbiguousOperation(
                "a matrix meets a number or a vector; for K + cI write K + c * Kernel.identity(n)"
            )
        other = self._paired(other)
        if self.shape != other.shape:
            raise _misfit(self, other)
        pairs = zip(self.rows, other.rows, strict=True)
        return self._with_rows([tuple(map(operation, left, right)) for left, right in pairs])

    def hadamard(self, other: MatrixLike) -> Self:
        """The entrywise product with another matrix of this shape.

        >>> Kernel([[1, 2], [3, 4]]).hadamard([[1, 0], [2, 1]])
        Kernel([[1, 0], [6, 4]])
        """
        return self._entrywise(operator.mul, self._operand(other))

    def __add__(self, other: MatrixLike) -> Self:
        return self._entrywise(operator.add, other)

    def __radd__(self, other: MatrixLike | int) -> Self:
        starts_a_sum = type(other) is int and other == 0
        return self if starts_a_sum else self._entrywise(operator.add, other)

    def __sub__(self, other: MatrixLike) -> Self:
        return self._entrywise(operator.sub, other)

    def __rsub__(self, other: MatrixLike) -> Self:
        return self._entrywise(lambda a, b: b - a, other)

    def __pos__(self) -> Self:
        return self

    def __neg__(self) -> Self:
        return self._with_rows([[-entry for entry in row] for row in self.rows])

    def __mul__(self, scalar: object) -> Self:
        if dimensions(scalar):
            raise AmbiguousOperation("A * B is ambiguous; write A @ B or A.hadamard(B)")
        if isinstance(scalar, WholeTruth):
            scalar.refuse()
        factor = as_entry(scalar)
        return self._with_rows([[entry * factor for entry in row] for row in self.rows])

    __rmul__ = __mul__

    def __truediv__(self, scalar: object) -> Self:
        if dimensions(scalar):
            raise AmbiguousOperation("A / B is ambiguous; write A @ B.inverse(), or divide the entries")
        return self.__mul__(1 / as_entry(scalar))

    @overload
    def __matmul__(self, other: Self) -> Self: ...
    @overload
    def __matmul__(self, other: object) -> Any: ...
    def __matmul__(self, other: Any) -> Any:
        if not dimensions(other):
            return NotImplemented
        if dimensions(other) == 1:
            return (self @ self._column(other))[:, 0]
        other = self._paired(other)
        (height, inner), width = self.shape, other.shape[1]
        if inner != other.shape[0]:
            raise _misfit(self, other)
        if height and inner and width:
            rows = common_domain([self.domain, other.domain]).product(self.rows, other.rows)
        else:
            rows = [[0] * width] * height
        return self._with_rows(rows) if width == inner else _of_width(rows, width)

    def __rmatmul__(self, other: Any) -> Any:
        if not dimensions(other):
            return NotImplemented
        return self.T @ other if dimensions(other) == 1 else self._operand(other) @ self

    def _column(self, vector: Any) -> "Matrix":
        entries = [[entry] for entry in vector]
        return self._operand(entries) if entries else _of_width([], 1)

    def transpose(self) -> Self:
        """Rows and columns exchanged, with no conjugation. `T` is short for it."""
        height, width = self.shape
        rows = list(zip(*self.rows, strict=True)) if height else [()] * width
        return self._with_rows(rows) if height == width else cast(Self, _of_width(rows, height))

    @property
    def T(self) -> Self:
        return self.transpose()

    def conjugate(self) -> Self:
        """The complex conjugate of each entry. Symbols count as real.

        >>> Kernel([["1+i"]]).conjugate()
        Kernel([["1-i"]])
        """
        if self.domain.ordered or isinstance(self.domain, FiniteField):
            return self
        return self._with_rows([[entry.conjugate() for entry in row] for row in self.rows])

    def minor(
        self, indices: Iterable[int], columns: Iterable[int] | None = None, *, given: Iterable[int] = ()
    ) -> Number:
        """The determinant on these rows and columns, each in the order given and followed by `given`.

        >>> Matrix([[1, 2, 3], [4, 5, 6]]).minor([0, 1], [0, 2])
        Fraction(-6, 1)
        """
        rows, shared = as_indices(indices), as_indices(given)
        down = _distinct(rows + shared, self.shape[0])
        across = _distinct((rows if columns is None else as_indices(columns)) + shared, self.shape[1])
        if len(down) != len(across):
            raise InputError(f"{len(down)} rows and {len(across)} columns; a minor needs as many of each")
        return cast(Number, self.domain.det([[self.rows[i][j] for j in across] for i in down]))

    def rank(self) -> int:
        """The rank, over the domain of the entries.

        >>> Kernel([[1, 2], [3, 4]], field=2).rank()
        1
        """
        (height, width), rows = self.shape, self.rows
        if height != width and not self.is_rational:  # zeros make it square, as the other domains need
            size, zero = max(height, width), self.domain.convert(0)
            padded = [(*row, *[zero] * (size - width)) for row in rows]
            rows = (*padded, *[(zero,) * size] * (size - height))
        return cast(int, self.domain.rank(rows))

    def singular_values(self) -> Vector:
        """The exact singular values, descending. There are as many as the shorter side is long.

        Raises
        ------
        InputError
            Unless the entries are rational, or complex with rational parts.

        Examples
        --------
        >>> Matrix([[1, 1, 0], [0, 1, 1]]).singular_values()
        (sqrt(3), Fraction(1, 1))
        """
        adjoint = self.conjugate().T
        gram = self @ adjoint if self.shape[0] <= self.shape[1] else adjoint @ self
        return Vector(gram.domain.root_of_square(x) for x in reversed(gram.domain.eigenvalues(gram.rows)))

    # What the entries are, and other forms of the matrix

    @property
    def is_rational(self) -> bool:
        return self.domain is RATIONALS

    def rational_rows(self) -> tuple[tuple[Fraction, ...], ...]:
        """The rows, for work that is defined on rational matrices only."""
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

    def to_strings(self) -> list[list[str]]:
        return [[format_number(entry) for entry in row] for row in self.rows]

    def to_flint(self) -> fmpq_mat:
        """A FLINT matrix; the entries must be rational."""
        return fmpq_mat(*self.shape, [to_flint(entry) for row in self.rational_rows() for entry in row])

    def to_sympy(self) -> "sympy.Matrix":
        """A SymPy matrix of the same exact entries."""
        if isinstance(self.domain, FiniteField):
            raise InputError(f"a SymPy matrix would lose the field {self.domain.name}; use to_strings()")
        return self.domain.to_sympy(self.rows)

    def to_numpy(self, dtype: "DTypeLike" = object) -> "np.ndarray":
        """An array of the exact entries; `dtype=float` rounds them."""
        return np.array(self.rows, dtype=dtype).reshape(self.shape)

    def _arguments(self) -> list[str]:
        """What `repr` writes between the brackets."""

        def literal(text: str) -> str:
            return text if len(text) < 600 and text.lstrip("-").isdigit() else f'"{text}"'

        rows = ", ".join(f"[{', '.join(map(literal, row))}]" for row in self.to_strings())
        field = [f"field={self.domain.order}"] if isinstance(self.domain, FiniteField) else []
        return [f"[{rows}]", *field]

    def __repr__(self) -> str:
        return f"Matrix({', '.join(self._arguments())})"

    def __str__(self) -> str:
        return "\n".join(aligned(self.to_strings()))

    def _repr_latex_(self) -> str | None:
        if max(self.shape) > 30 or isinstance(self.domain, FiniteField):
            return None
        return f"${sympy.latex(self.to_sympy())}$"


class Kernel(Matrix):
    """An exact square matrix. It has all that a `Matrix` has, and its rows and columns are named items.

    Arithmetic pairs items by position, or by name where two kernels have the same names in another order.

    Parameters
    ----------
    matrix
        Nested lists, an array, a data frame, or a SymPy, FLINT or galois matrix. The float 0.1 means 1/10.
        An entry may be text, such as "sqrt(2)", "1/2+3*i" or "t^2-1".
    names
        One for each item; 1..n by default. Equality looks at the entries, not the names.
    field
        A prime power Q, to read the entries as elements of GF(Q). A galois array brings its own field.

    Raises
    ------
    InputError
        If the matrix is not square, an entry is no exact number, or the names do not fit.

    Examples
    --------
    >>> K = Kernel([[2, "1/2"], [-0.5, 3]])
    >>> K[1, 0], K.minor([0, 1])
    (Fraction(-1, 2), Fraction(25, 4))
    >>> K @ K.inverse() == Kernel.identity(2)
    True
    """

    n: int
    names: tuple[str, ...]
    _known: dict[tuple[int, ...], Number]

    def __init__(
        self, matrix: MatrixLike, names: Iterable[object] | None = None, *, field: int | None = None
    ) -> None:
        rows: tuple[tuple[Any, ...], ...]
        domain: Domain
        matrix = integer_lists(matrix)
        if field is None and is_integer_square(matrix):
            rows = tuple([tuple(map(whole_fraction, row)) for row in matrix])
            domain, found = RATIONALS, None
            self.__dict__["_integer_form"] = list(map(list, matrix)), [1] * len(rows)
        elif isinstance(matrix, Kernel) and field is None:
            rows, domain, found = matrix.rows, matrix.domain, matrix.names
        else:
            cells, found = _cells_and_names(matrix)
            rows, domain = exact_rows(cells, field)
        n = len(rows)
        labels = item_names(found if names is None else names, n)
        self.__dict__.update(n=n, shape=(n, n), rows=rows, names=labels, domain=domain, _known={})

    @staticmethod
    def identity(n: int) -> "Kernel":
        """The identity matrix of `n` items.

        >>> Kernel.identity(2)
        Kernel([[1, 0], [0, 1]])
        """
        if whole("n", n) > MAX_ITEMS:
            raise LimitError(f"n is {n:,}, past the limit of {MAX_ITEMS:,}; take fewer items")
        return Kernel([[int(i == j) for j in range(n)] for i in range(n)])

    def __reduce__(self) -> tuple[Any, ...]:
        return Kernel, (self.rows, self.names)

    def _with_rows(self, rows: Rows) -> Self:
        return cast(Self, Kernel(rows, self.names))

    def _paired(self, other: MatrixLike) -> Matrix:
        matrix = self._operand(other)
        if not isinstance(matrix, Kernel) or matrix.names == self.names:
            return matrix
        if set(matrix.names) != set(self.names):
            return matrix
        if ShuffledNumbers in (type(self.names), type(matrix.names)):
            raise AmbiguousOperation(
                "submatrix has reordered the numbered items of one kernel, so they could pair up by number "
                "or by position; for position write K[order, :][:, order], and for number give names"
            )
        position = {name: i for i, name in enumerate(matrix.names)}
        return matrix.submatrix(position[name] for name in self.names)

    def _column(self, vector: Any) -> Matrix:
        if hasattr(vector, "iloc"):  # a pandas series names its entries
            by_name = dict(zip(map(str, vector.index), vector, strict=True))
            if len(vector) == self.n and by_name.keys() == set(self.names) and not is_numbered(self.names):
                vector = [by_name[name] for name in self.names]
        return super()._column(vector)

    def __pow__(self, exponent: Any) -> "Kernel":
        """The matrix power. A negative one is a power of the inverse."""
        if isinstance(exponent, Fraction) and exponent.denominator == 1:
            exponent = exponent.numerator
        if not isinstance(exponent, Integral):
            raise AmbiguousOperation("K ** k is the matrix power, and k must be a fixed whole number")
        if exponent == 0:
            one, zero = self.domain.convert(1), self.domain.convert(0)
            return self._with_rows([[one if i == j else zero for j in range(self.n)] for i in range(self.n)])
        base = self if int(exponent) > 0 else self.inverse()
        return cast(Kernel, whole_power(base, abs(int(exponent)), operator.matmul))

    @cached_property
    def is_symmetric(self) -> bool:
        return cast(bool, self.domain.equal(self.rows, tuple(zip(*self.rows, strict=True))))

    @cached_property
    def is_hermitian(self) -> bool:
        return cast(bool, self.domain.equal(self.rows, tuple(zip(*self.conjugate().rows, strict=True))))

    @cached_property
    def is_positive_definite(self) -> bool:
        """Whether a symmetric or Hermitian matrix is positive definite. For another it raises InputError.

        >>> Kernel([[2, 1], [1, 2]]).is_positive_definite, Kernel([[1, 1], [1, 1]]).is_positive_definite
        (True, False)
        """
        self._require_hermitian()
        if self.is_rational:
            return is_positive_definite(self._integer_form[0] if self.n <= _DEFINITE_BY_MINORS else self.rows)
        return cast(bool, all_of(self.minor(range(size)) > 0 for size in range(1, self.n + 1)))

    @cached_property
    def is_positive_semidefinite(self) -> bool:
        """The same for semidefinite. Loewner's A ≥ B is `(A - B).is_positive_semidefinite`.

        >>> Kernel([[1, 1], [1, 1]]).is_positive_semidefinite
        True
        """
        self._require_hermitian()
        if self.n > _DEFINITE_BY_MINORS and self.domain in (RATIONALS, SQUARE_ROOTS, COMPLEXES):
            return negative_minor(self.rows) is None
        return cast(bool, all_of(self.minor(subset_of(mask)) >= 0 for mask in range(1, 1 << self.n)))

    def _require_hermitian(self, subject: str = "definiteness") -> None:
        """Some books call any other matrix not definite, and some ask its symmetric part."""
        refusal = AmbiguousOperation(
            f"{subject} is for symmetric or Hermitian matrices; "
            "ask K.is_hermitian first, or ask about K + K.T.conjugate()"
        )
        self.domain.raise_unless(self.is_hermitian, refusal)

    @cached_property
    def _integer_form(self) -> tuple[list[list[int]], list[int]]:
        return clear_denominators(self.rational_rows())

    @cached_property
    def _principal(self) -> Callable[[Sequence[int]], Number]:
        return scaled_minors(*self._integer_form) if self.is_rational else self.domain.minors(self.rows)

    def minor(
        self, indices: Iterable[int], columns: Iterable[int] | None = None, *, given: Iterable[int] = ()
    ) -> Number:
        """A minor. The empty minor is 1.

        Parameters
        ----------
        indices
            Items, counted from 0. Alone they give the principal minor.
        columns
            With these, `indices` are the rows, and both are taken in the order given.
        given
            Further items, which follow both the rows and the columns.

        Raises
        ------
        InputError
            If an index is out of range or repeated.

        Examples
        --------
        >>> K = Kernel([[1, 2], [3, 4]])
        >>> K.minor([1]), K.minor([0], [1]), K.minor([1, 0], [0, 1])
        (Fraction(4, 1), Fraction(2, 1), Fraction(2, 1))
        >>> Kernel([[1, 2, 3], [4, 5, 6], [7, 8, 10]]).minor([0], [1], given=[2])
        Fraction(-4, 1)
        """
        if columns is not None:
            return super().minor(indices, columns, given=given)
        items = as_indices(indices)
        if type(given) is not tuple or given:  # the usual call has none, and is in hot loops
            items += as_indices(given)
        value = self._known.get(items)
        if value is None:
            value = self._principal(checked_subset(items, self.n))
            if self.n <= _REMEMBERING_ITEMS:
                self._known[items] = value
        return value

    def det(self) -> Number:
        """The determinant."""
        return self.minor(range(self.n))

    def trace(self) -> Number:
        """The sum of the diagonal.

        >>> Kernel([[1, 2], [3, 4]]).trace()
        Fraction(5, 1)
        """
        return sum((row[i] for i, row in enumerate(self.rows)), Fraction(0))

    def charpoly(self) -> Vector:
        """The coefficients of det(xI - K), the highest power first.

        >>> Kernel([[1, 2], [3, 4]]).charpoly() == [1, -5, -2]
        True
        """
        return Vector(self.domain.charpoly(self.rows))

    def eigenvalues(self) -> Vector:
        """The exact eigenvalues, with multiplicity, by ascending real part and then imaginary part.

        Each adds, multiplies, compares and hashes exactly, and is a `Fraction` when it is rational.

        Raises
        ------
        InputError
            Unless the entries are rational, or complex with rational parts.

        Examples
        --------
        >>> Kernel([[0, 1], [2, 0]]).eigenvalues(), Kernel([[1, -1], [1, 1]]).eigenvalues()
        ((-sqrt(2), sqrt(2)), (1-i, 1+i))
        """
        return Vector(self.domain.eigenvalues(self.rows))

    def inertia(self) -> tuple[int, int, int]:
        """How many eigenvalues are positive, negative and zero.

        Raises
        ------
        InputError
            If the matrix is neither symmetric nor Hermitian.

        Examples
        --------
        >>> Kernel([[0, 1, 0], [1, 0, 1], [0, 1, 0]]).inertia()
        (1, 1, 1)
        """
        self._require_hermitian("inertia")
        coefficients = [getattr(c, "real", c) for c in self.charpoly()]  # a traced one may be a pair
        positive, negative = positive_roots(coefficients), negative_roots(coefficients)
        return positive, negative, self.n - positive - negative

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
        """The principal submatrix on these items, in the order given. They keep their names."""
        order = _distinct(indices, self.n)
        names = tuple([self.names[i] for i in order])
        if order != tuple(sorted(order)) and is_numbered(self.names):
            names = ShuffledNumbers(names)
        return Kernel([[self.rows[i][j] for j in order] for i in order], names)

    def to_networkx(self) -> "nx.DiGraph":
        """The directed graph of the non-zero entries on nodes 0..n-1, each entry an edge's `weight`."""
        graph = nx.DiGraph()
        graph.add_nodes_from((i, {"name": name}) for i, name in enumerate(self.names))
        graph.add_weighted_edges_from(
            (i, j, x) for i, row in enumerate(self.rows) for j, x in enumerate(row) if x
        )
        return graph

    def __repr__(self) -> str:
        rows, *field = self._arguments()
        names = [] if self.names == item_names(None, self.n) else [f"names={list(self.names)!r}"]
        return f"Kernel({', '.join([rows, *names, *field])})"


def _cells_and_names(matrix: Any) -> tuple[Any, Any]:
    return (matrix.rows, getattr(matrix, "names", None)) if isinstance(matrix, Matrix) else unpack(matrix)


def _of_width(rows: Rows, width: int) -> Matrix:
    """The matrix of these rows. Only `width` can tell the shape when there is no row."""
    if len(rows) == width:
        return Kernel(rows)
    if rows:
        return Matrix(rows)
    empty = object.__new__(Matrix)
    empty.__dict__.update(shape=(0, width), rows=(), domain=RATIONALS)
    return empty


def _distinct(indices: Iterable[int], n: int) -> tuple[int, ...]:
    """The indices in the order given, once they are known to be distinct items of 0..n-1."""
    checked_subset(order := as_indices(indices), n)
    return order


def _misfit(a: Matrix, b: Matrix) -> InputError:
    if isinstance(a, Kernel) and isinstance(b, Kernel):
        return InputError(f"the two have {a.n} and {b.n} items; give two of one size")
    return InputError("the shapes {}×{} and {}×{} do not fit this operation".format(*a.shape, *b.shape))


def as_kernel(matrix: Any) -> Kernel:
    return matrix if isinstance(matrix, Kernel) else Kernel(matrix)


def rational_twin(kernel: Kernel) -> Kernel:
    """A kernel with the same minors, rational whenever a diagonal similarity can make it so."""
    return Kernel(with_fewer_roots(kernel.rows), kernel.names) if kernel.domain is SQUARE_ROOTS else kernel
