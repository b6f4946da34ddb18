"""Finite fields. As in galois, an element prints as the integer whose base-p digits are its coefficients.

galois supplies the Conway polynomials, and FLINT does the arithmetic. In a sum or a product, an integer n
means 1 added n times, as it does in any ring.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from typing import Any, NoReturn

from flint import fmpz, fmpz_mod_poly_ctx, fq_default, fq_default_ctx, fq_default_poly_ctx, nmod_mat

from exactpma.linalg.determinants import Rows, determinant
from exactpma.linalg.domains import Domain, domain_of
from exactpma.numbers.rationals import to_fraction
from exactpma.runtime.arguments import whole
from exactpma.runtime.errors import InputError, LimitError, quoted

MAX_ORDER_BITS = 256
_FLINT_CONWAY_ORDER = 1 << 20  # up to here FLINT has the same polynomials, which spares loading galois


def _operator(method: Callable[[fq_default, fq_default], fq_default]) -> Callable[[Any, Any], Any]:
    def checked(self: "FieldElement", other: Any) -> Any:
        if type(other) is not type(self):
            if not isinstance(other, int | Fraction | FieldElement):
                return NotImplemented
            other = self.domain.convert(other)
        return type(self)(method(self.value, other.value))

    return checked


class FieldElement:
    """Each field has its own subclass. `int` gives the integer that writes an element."""

    __slots__ = ("value",)
    domain: "FiniteField"

    def __init__(self, value: fq_default) -> None:
        self.value = value

    __add__ = __radd__ = _operator(lambda a, b: a + b)
    __mul__ = __rmul__ = _operator(lambda a, b: a * b)
    __sub__ = _operator(lambda a, b: a - b)
    __rsub__ = _operator(lambda a, b: b - a)
    __truediv__ = _operator(lambda a, b: a / b)
    __rtruediv__ = _operator(lambda a, b: b / a)

    def __neg__(self) -> "FieldElement":
        return type(self)(-self.value)

    def __pos__(self) -> "FieldElement":
        return self

    def __pow__(self, exponent: int) -> "FieldElement":
        return type(self)(self.value**exponent) if isinstance(exponent, int) else NotImplemented

    def __bool__(self) -> bool:
        return not self.value.is_zero()

    def __int__(self) -> int:
        code = 0
        for digit in reversed(self.value.to_list()):
            code = code * self.domain.characteristic + int(digit)
        return code

    def __eq__(self, other: object) -> bool:
        if isinstance(other, FieldElement):
            return type(other) is type(self) and bool(self.value == other.value)
        if isinstance(other, int | Fraction):
            if other.denominator == 1 and 0 <= other < self.domain.order:
                return int(self) == other
            return bool(other.denominator % self.domain.characteristic) and not self - other
        if isinstance(other, float) and other.is_integer():
            return self == int(other)
        foreign = foreign_element(other)
        return NotImplemented if foreign is None else self == foreign

    def __hash__(self) -> int:
        return hash(int(self))

    def __lt__(self, other: object = None) -> NoReturn:
        raise InputError(f"{self.domain.name} has no order; compare its elements with == or !=")

    __le__ = __gt__ = __ge__ = __abs__ = __lt__

    def _root_(self, index: int) -> NoReturn:
        raise InputError(f"roots are not taken in {self.domain.name}")

    def __reduce__(self) -> tuple[Any, ...]:
        return self.domain.element, (int(self),)

    def __repr__(self) -> str:
        return str(int(self))


class FiniteField(Domain):
    """GF(p^k), as polynomials modulo `modulus`, whose coefficients start with the constant."""

    priority = 50
    ordered = False

    def __init__(self, characteristic: int, modulus: tuple[int, ...]) -> None:
        self.characteristic, self.modulus, self.degree = characteristic, modulus, len(modulus) - 1
        self.order: int = characteristic**self.degree
        self.name = f"GF({self.order})"
        self._context = fq_default_ctx(modulus=fmpz_mod_poly_ctx(characteristic)(list(modulus)))
        self._type = type(f"GF{self.order}", (FieldElement,), {"domain": self, "__slots__": ()})

    def __reduce__(self) -> tuple[Any, ...]:
        return _field_of, (self.characteristic, self.modulus)

    def element(self, code: int) -> FieldElement:
        """The element that this integer, from 0 to q - 1, writes."""
        p = self.characteristic
        element: FieldElement = self._type(self._context([code // p**k % p for k in range(self.degree)]))
        return element

    def convert(self, value: Any) -> FieldElement:
        """An element as it stands, or the image of a rational."""
        if isinstance(value, FieldElement) and value.domain is self:
            return value
        if domain_of(value) and not isinstance(value, Fraction):
            raise InputError(f"{quoted(value)} is not an element of this {self.name}")
        top, bottom = to_fraction(value).as_integer_ratio()
        p = self.characteristic
        if not bottom % p:
            raise InputError(f"{quoted(value)} divides by {p}, which is zero in {self.name}")
        return self.element(top * pow(bottom, -1, p) % p)

    def read(self, value: Any) -> FieldElement:
        """An entry that a user wrote for this field. Beyond a prime field, integers are galois' codes."""
        if self.degree == 1 or not isinstance(value, Fraction):
            return self.convert(value)
        if value.denominator > 1 or abs(value) >= self.order:
            raise InputError(f"{quoted(value)} is not an element of {self.name}; write 0 to {self.order - 1}")
        return -self.element(-int(value)) if value < 0 else self.element(int(value))

    def extension(self, least: int) -> tuple["FiniteField", Callable[[Any], FieldElement]]:
        """A field of at least this many elements that holds this one, and the way in."""
        p, degree = self.characteristic, self.degree
        while p**degree < least:
            degree += self.degree
        if degree == self.degree:
            return self, self.convert
        field = _field_of(p, tuple(map(int, fq_default_ctx(p, degree).modulus().coeffs())))
        polynomials = fq_default_poly_ctx(field._context)
        root = polynomials(list(self.modulus)).roots()[0][0]
        return field, cache(lambda x: field._type(polynomials(self.convert(x).value.to_list())(root)))

    def det(self, rows: Rows) -> FieldElement:
        return self.minors([[self.convert(x) for x in row] for row in rows])(range(len(rows)))

    def minors(self, rows: Rows) -> Callable[[Sequence[int]], FieldElement]:
        p = self.characteristic
        if self.degree > 1 or p >> 63:
            return lambda subset: self.convert(determinant([[rows[i][j] for j in subset] for i in subset]))
        codes = [list(map(int, row)) for row in rows]
        return lambda s: self.element(int(nmod_mat([[codes[i][j] for j in s] for i in s], p).det()))

    def describe(self, entry: Any) -> str:
        return f"in {self.name}"


_field = cache(FiniteField)


def _field_of(characteristic: int, modulus: tuple[int, ...]) -> FiniteField:
    return _field(characteristic, modulus if len(modulus) > 2 else (0, 1))


def finite_field(order: int) -> FiniteField:
    """GF(order), with the Conway polynomial that galois uses.

    >>> GF9 = finite_field(9)
    >>> GF9.element(3) ** 2, 3 * GF9.element(5)
    (4, 0)
    """
    return _conway_field(whole("field", order, 2))


@cache
def _conway_field(order: int) -> FiniteField:
    if order.bit_length() > MAX_ORDER_BITS:
        raise LimitError(f"the field has more than the limit of 2^{MAX_ORDER_BITS} elements")
    roots = ((fmpz(order).root(k), k) for k in range(order.bit_length(), 0, -1))
    p, degree = next((p, k) for p, k in roots if p**k == order)
    if not p.is_prime():
        raise InputError(f"no field has {order} elements; give a prime or a power of one, such as 2, 7 or 9")
    if degree == 1:
        return _field_of(order, (0, 1))
    if order <= _FLINT_CONWAY_ORDER:
        return _field_of(int(p), tuple(map(int, fq_default_ctx(int(p), degree).modulus().coeffs())))
    from exactpma.runtime.jit import import_galois

    try:
        modulus = import_galois().conway_poly(int(p), degree)
    except LookupError:
        raise LimitError(f"no Conway polynomial is known for GF({order}); pass a galois array") from None
    return _field_of(int(p), _coefficients(modulus))


def _coefficients(polynomial: Any) -> tuple[int, ...]:
    return tuple(map(int, polynomial.coeffs.tolist()[::-1]))


def galois_field(array: Any) -> FiniteField | None:
    """The field of a galois array or scalar; None for anything else."""
    kind = type(array)
    if not hasattr(kind, "irreducible_poly"):
        return None
    return _field_of(int(kind.characteristic), _coefficients(kind.irreducible_poly))


def foreign_element(value: Any) -> FieldElement | None:
    """A scalar of galois or of FLINT as an element; None for anything else."""
    if field := galois_field(value):
        return None if value.shape else field.element(int(value))
    kind = type(value).__name__ if type(value).__module__.startswith("flint") else None
    if kind in ("nmod", "fmpz_mod"):
        modulus = int(value.modulus()) if kind == "nmod" else int(value * 0 - 1) + 1
        if not fmpz(modulus).is_prime():
            raise InputError(f"the integers modulo {modulus} are not a field; take a prime modulus")
        return finite_field(modulus).element(int(value))
    if kind == "fq_default":
        raise InputError("FLINT's fq_default does not tell its field; pass a galois array, or field=Q")
    return None
