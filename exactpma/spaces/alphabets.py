"""Entries that are not rational, as *signed codes*: whole numbers, with opposite codes for x and -x.

A grid of codes then has the switchings and row negations of the matrices that it stands for.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from exactpma.linalg.finite_fields import FiniteField
from exactpma.linalg.kernel import Kernel
from exactpma.numbers.algebraic import Surd
from exactpma.numbers.complexes import ComplexNumber, is_real
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.spaces.slots import Rows, Slot
from exactpma.tracing.exact_python.arithmetic import unrounded

MAX_LISTED_ELEMENTS = 1 << 16


def exact_entries(values: Any, role: str, field: FiniteField | None = None) -> list[Any]:
    """The distinct numbers, or elements of the field, that a user wrote."""
    several = (
        isinstance(values, Iterable) and not isinstance(values, str) and getattr(values, "ndim", None) != 0
    )
    found: dict[Any, None] = {}
    for place, value in enumerate(values if several else [values]):
        if place == MAX_LISTED_ELEMENTS:
            raise LimitError(f"{role} is past the limit of {MAX_LISTED_ELEMENTS:,} values here; give fewer")
        try:
            found[entry := Kernel([[unrounded(value)]], field=field.order if field else None)[0, 0]] = None
        except InputError as error:
            raise InputError(f"{role}, value {place + 1}: {str(error).rpartition(': ')[2]}") from None
        if not field and not isinstance(entry, Fraction | Surd | ComplexNumber):
            raise InputError(f"{role}, value {place + 1}: {quoted(value)} is not a real or complex number")
    if not found:
        raise InputError(f"{role} has no value; give at least one")
    return list(found)


def field_code(element: Any) -> int:
    """Of x and -x, the one written as the smaller integer has that integer as its code."""
    return int(element) if int(element) <= int(-element) else -int(-element)


def field_codes(field: FiniteField, values: Any, role: str) -> Sequence[int]:
    """The codes of these elements, or of the whole field for None."""
    if values is not None:
        return [field_code(element) for element in exact_entries(values, role, field)]
    if field.degree == 1:
        return range(-((field.order - 1) // 2), field.order // 2 + 1)
    return field_codes(field, range(field.order), f"{field.name}")


def field_kind(field: FiniteField, kind: str) -> str:
    """Where -1 is 1, signed and skew matrices are symmetric."""
    return "symmetric" if field.characteristic == 2 and kind in ("signed", "skew") else kind


class Numbers:
    """Codes for some real or complex numbers, their negatives and conjugates, simplest first."""

    def __init__(self, numbers: Iterable[Any]) -> None:
        self.number: dict[int, Any] = {0: Fraction(0)}
        self.code: dict[Any, int] = {Fraction(0): 0}
        for given in sorted(
            numbers, key=lambda z: (len(str(z).lstrip("-")), str(z).lstrip("-"), len(str(z)))
        ):
            for z in (given, given if is_real(given) else given.conjugate()):
                if z not in self.code:
                    code, z = len(self.code) // 2 + 1, -z if str(z).startswith("-") else z
                    self.code |= {z: code, -z: -code}
                    self.number |= {code: z, -code: -z}

    def conjugate(self, code: Fraction) -> Fraction:
        z = self.number.get(int(code), 0)
        return code if is_real(z) else Fraction(self.code[z.conjugate()])


@dataclass(frozen=True, kw_only=True)
class ConjugateSlot(Slot):
    """A pair of a Hermitian matrix, in codes."""

    numbers: Numbers

    def option(self, place: int) -> tuple[Fraction, Fraction]:
        return self.values[place], self.numbers.conjugate(self.values[place])

    def allows(self, rows: Sequence[Sequence[Any]]) -> bool:
        code = rows[self.i][self.j]
        return code in self.values and rows[self.j][self.i] == self.numbers.conjugate(code)

    def put(self, rows: Rows, value: Fraction, sign: int | None = None) -> None:
        rows[self.i][self.j], rows[self.j][self.i] = value, self.numbers.conjugate(value)


def real_diagonal(numbers: Sequence[Any], given: bool) -> list[Any]:
    """A Hermitian diagonal: the values given, which must be real, or else the real ones among the entries."""
    real = [z for z in numbers if is_real(z)]
    if given and len(real) < len(numbers):
        wrong = next(z for z in numbers if not is_real(z))
        raise InputError(f"diagonal has {quoted(str(wrong))}; a Hermitian matrix has a real diagonal")
    if not real:
        raise InputError("no entry is real, and a Hermitian matrix has a real diagonal; give `diagonal`")
    return real
