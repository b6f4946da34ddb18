"""From the matrices of other libraries, and from nested lists, to checked rows over one domain."""

import numbers
import sys
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import chain, starmap
from typing import Any, TypeGuard

from exactpma.linalg.domains import RATIONALS, Domain, common_domain, domain_of
from exactpma.linalg.finite_fields import finite_field, foreign_element, galois_field
from exactpma.numbers.conversion import to_entry
from exactpma.numbers.rationals import whole_fraction
from exactpma.runtime.errors import InputError, LimitError, convert_each, quoted
from exactpma.runtime.limits import MAX_ITEMS

_LISTS = frozenset([list, tuple])


class ShuffledNumbers(tuple[str, ...]):
    """The default names 1..n in another order. Nobody chose them, so they do not say how items pair up."""

    __slots__ = ()


def is_numbered(names: tuple[str, ...]) -> bool:
    return type(names) is ShuffledNumbers or names == _numbered(len(names))


def item_names(names: Iterable[object] | None, n: int) -> tuple[str, ...]:
    """Distinct names for n items; 1..n when none are given."""
    if names is None or names is _numbered(n):
        return _numbered(n)
    texts = names if type(names) is ShuffledNumbers else tuple(map(str, names))
    if len(texts) != n:
        raise InputError(f"{len(texts)} names for {n} items; give one name for each item")
    if len(set(texts)) != n:
        repeated = next(name for name in texts if texts.count(name) > 1)
        raise InputError(f"two items are named {quoted(repeated)}; rename one")
    return texts


@lru_cache(maxsize=64)
def _numbered(n: int) -> tuple[str, ...]:
    return tuple(map(str, range(1, n + 1)))


def unpack(matrix: Any) -> tuple[Any, Any]:
    """The rows of a nested list, array, SymPy or FLINT matrix or data frame, and its item names if any."""
    if isinstance(matrix, list | tuple):
        return matrix, None
    if hasattr(matrix, "columns"):
        return _unpack_frame(matrix)
    if field := galois_field(matrix):
        return [[field.element(int(code)) for code in row] for row in _array(matrix).tolist()], None
    if hasattr(matrix, "toarray"):
        matrix = matrix.toarray()
    if hasattr(matrix, "mask") and matrix.mask.any():
        raise InputError("the array has masked entries; fill them")
    if hasattr(matrix, "__array__") and not hasattr(matrix, "free_symbols"):
        return _array(matrix), None
    if hasattr(matrix, "tolist"):
        return matrix.tolist(), None
    if not is_sequence(matrix):
        raise InputError(
            f"{quoted(matrix)} is not a matrix; give a list of rows, or use read_matrix for a file"
        )
    return list(matrix), None


def _array(matrix: Any) -> Any:
    array = matrix.__array__()  # not tolist(), which would widen float32 0.1 to 0.10000000149
    if array.ndim != 2:
        raise InputError(f"the array has {array.ndim} dimensions; a matrix has 2")
    return array


def _unpack_frame(frame: Any) -> tuple[Any, Any]:
    labels = list(frame.columns)
    item_names(labels, len(labels))  # a repeated label would select two columns
    index = list(getattr(frame, "index", labels))
    if index != labels and len(set(index)) == len(index) and set(index) == set(labels):
        frame = frame.loc[labels]  # the same items in another order
    columns = [frame[label].to_numpy() for label in labels]
    return list(zip(*columns, strict=True)), None if labels == list(range(len(labels))) else labels


def is_sequence(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | set | frozenset)


def integer_lists(matrix: Any) -> Any:
    """A plain NumPy matrix of integers as lists of Python's; anything else as it is."""
    plain = type(matrix) not in _LISTS and type(matrix) is getattr(sys.modules.get("numpy"), "ndarray", None)
    return matrix.tolist() if plain and matrix.dtype.kind in "iu" and matrix.ndim == 2 else matrix


def is_integer_square(cells: Any) -> TypeGuard[list[list[int]]]:
    """Whether these are lists of Python's integers, the commonest input, which need no closer look."""
    return (
        type(cells) in _LISTS
        and _LISTS.issuperset(map(type, cells))
        and set(map(len, cells)) == {len(cells)}
        and set(map(type, chain.from_iterable(cells))) == {int}
        and len(cells) <= MAX_ITEMS
    )


def dimensions(operand: object) -> int | None:
    """0 for a number, 1 for a vector and 2 for a matrix, of any library. None for anything else."""
    if isinstance(operand, list | tuple | range):
        return 2 if len(operand) and dimensions(operand[0]) else 1
    if domain_of(operand) or isinstance(operand, numbers.Number):
        return 0
    if isinstance(shape := getattr(operand, "shape", None), tuple):
        return min(len(shape), 2)
    if hasattr(operand, "nrows"):  # FLINT's
        return 2
    return 0 if hasattr(operand, "is_Atom") or type(operand).__module__.startswith("flint") else None


def exact_rows(
    cells: Any, field: int | None = None, square: bool = True
) -> tuple[tuple[tuple[Any, ...], ...], Domain]:
    """The rows of a matrix, and the domain in which all its entries then lie."""
    n = len(cells)
    if n > MAX_ITEMS:
        raise LimitError(f"the matrix has {n:,} rows, past the limit of {MAX_ITEMS:,}; use a submatrix")
    rows = []
    for i, row in enumerate(cells, 1):
        if type(row) is not list and type(row) is not tuple and not is_sequence(row):
            raise InputError(f"row {i} is {quoted(row)}, not a list of entries; give a list of rows")
        rows.append(entries := tuple(row))
        if square and len(entries) != n:
            raise InputError(
                f"row {i} has {len(entries)} entries, but there are {n} rows; make the matrix square"
            )
        if len(entries) != len(rows[0]):
            raise InputError(f"row {i} has {len(entries)} entries, but row 1 has {len(rows[0])}")
    if field is not None:
        finite = finite_field(field)
        return converted_rows(lambda entry: finite.read(as_entry(entry)), rows), finite
    types = set(map(type, chain.from_iterable(rows)))
    if types == {Fraction} and _hold_python_integers(rows):
        return tuple(rows), RATIONALS
    exact = converted_rows(as_entry, rows)
    one_of_each = {type(entry): entry for row in exact for entry in row}.values()
    domain = common_domain(filter(None, map(domain_of, one_of_each)))
    return exact if domain is RATIONALS else converted_rows(domain.convert, exact), domain


def _hold_python_integers(rows: Iterable[Iterable[Any]]) -> bool:
    """`Fraction(a, b)` keeps NumPy's integers as they are, and its arithmetic would then wrap round."""
    for row in rows:
        for entry in row:  # the public properties would double the time to make a small kernel
            if type(entry._numerator) is not int or type(entry._denominator) is not int:
                return False
    return True


def as_entry(value: Any) -> Any:
    """A value that brings a domain as it stands; any other as the exact number that it means."""
    if type(value) is int:
        return whole_fraction(value)
    if type(value) is Fraction:
        top, bottom = value.as_integer_ratio()
        return value if type(top) is type(bottom) is int else Fraction(int(top), int(bottom))
    if domain_of(value):
        return value
    if type(value) is not str and dimensions(value) == 2:
        raise InputError("a matrix stands where a number belongs; join matrices with Kernel.block")
    element = None if isinstance(value, str | float) else foreign_element(value)
    return to_entry(value) if element is None else element


def converted_rows(
    convert: Callable[[Any], Any], rows: Iterable[Iterable[Any]]
) -> tuple[tuple[Any, ...], ...]:
    def converted(i: int, row: Iterable[Any]) -> tuple[Any, ...]:
        return tuple(convert_each(convert, row, lambda j: f"row {i + 1}, column {j + 1}"))

    return tuple(starmap(converted, enumerate(rows)))
