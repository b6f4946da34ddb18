"""Matrices of complex numbers, and matrices over a finite field.

Each entry is stood for by a *code*: a whole number, with opposite codes for x and -x. A grid of codes then
has the switchings and row negations of the matrices that it stands for, and shrinks as any other grid does.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from exactpma.linalg.finite_fields import FieldElement, FiniteField
from exactpma.linalg.kernel import Kernel
from exactpma.numbers.algebraic import Surd
from exactpma.numbers.complexes import IMAGINARY_UNIT, ComplexNumber, is_gaussian, is_real
from exactpma.runtime.arguments import one_or_many
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.spaces.entries import Entries, Rows, Slot, Values, bordered, mirrors_of, pair_slots
from exactpma.spaces.grid import Grid
from exactpma.tracing.exact_python.arithmetic import unrounded

MAX_LISTED_ELEMENTS = 1 << 16
_MOST_TRACED_ITEMS, _MOST_LOOKED_UP = 12, 128


def exact_entries(values: object, role: str, field: FiniteField | None = None) -> list[Any]:
    """The distinct numbers, or elements of the field, that a user wrote."""
    found: dict[Any, None] = {}
    for place, value in enumerate(one_or_many(values)):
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


def field_code(element: FieldElement) -> int:
    """Of x and -x, the one written as the smaller integer has that integer as its code."""
    return int(element) if int(element) <= int(-element) else -int(-element)


def field_codes(field: FiniteField, values: object, role: str) -> Sequence[int]:
    """The codes of these elements, or of the whole field for None."""
    if values is not None:
        return [field_code(element) for element in exact_entries(values, role, field)]
    if field.degree == 1:
        return range(-((field.order - 1) // 2), field.order // 2 + 1)
    return field_codes(field, range(field.order), field.name)


def field_kind(field: FiniteField, kind: str) -> str:
    """Where -1 is 1, signed and skew matrices are symmetric."""
    return "symmetric" if field.characteristic == 2 and kind in ("signed", "skew") else kind


def _by_spelling(number: object) -> tuple[int, str, int]:
    unsigned = str(number).lstrip("-")
    return len(unsigned), unsigned, len(str(number))


class _NumberCodes:
    """Codes for some real or complex numbers, their negatives and conjugates, simplest first."""

    def __init__(self, numbers: Iterable[Any]) -> None:
        self.number: dict[int, Any] = {0: Fraction(0)}
        self.code: dict[Any, int] = {Fraction(0): 0}
        for given in sorted(numbers, key=_by_spelling):
            for z in (given, given if is_real(given) else given.conjugate()):
                if z not in self.code:
                    code = len(self.code) // 2 + 1
                    z = -z if str(z).startswith("-") else z
                    self.code |= {z: code, -z: -code}
                    self.number |= {code: z, -code: -z}

    def conjugate(self, code: Fraction) -> Fraction:
        z = self.number.get(int(code), 0)
        return code if is_real(z) else Fraction(self.code[z.conjugate()])


@dataclass(frozen=True, kw_only=True)
class ConjugateSlot(Slot):
    """A pair of a Hermitian matrix, in codes."""

    numbers: _NumberCodes

    def option(self, index: int) -> tuple[Fraction, Fraction]:
        return self.values[index], self.numbers.conjugate(self.values[index])

    def allows(self, rows: Sequence[Sequence[Any]]) -> bool:
        code = rows[self.i][self.j]
        return code in self.values and rows[self.j][self.i] == self.numbers.conjugate(code)

    def put(self, rows: Rows, value: Fraction, sign: int | None = None) -> None:
        rows[self.i][self.j], rows[self.j][self.i] = value, self.numbers.conjugate(value)


def _complex_diagonal(kind: str, entries: list[Any], diagonal: Entries) -> list[Any]:
    """The values given or, by default, those of the entries that this kind may have on its diagonal."""
    if diagonal is None:
        usual = [Fraction(0)] if kind == "skew" else entries
        if allowed := [z for z in usual if is_real(z) or kind != "hermitian"]:
            return allowed
        raise InputError("no entry is real, and a Hermitian matrix has a real diagonal; give `diagonal`")
    given = exact_entries(diagonal, "diagonal")
    if kind == "hermitian" and (wrong := [z for z in given if not is_real(z)]):
        raise InputError(f"diagonal has {quoted(str(wrong[0]))}; a Hermitian matrix has a real diagonal")
    return given


class Coded(Grid):
    """`entry` gives the number, or the element of `field`, that a code stands for."""

    def __init__(
        self,
        n: int,
        slots: Sequence[Slot],
        description: str,
        entry: Callable[[Fraction], Any],
        field: FiniteField | None = None,
    ) -> None:
        super().__init__(n, slots, description)
        self.entry, self.field = entry, field
        self.codes_are_entries = field is not None and field.degree == 1
        self.is_traced = n <= _MOST_TRACED_ITEMS
        if self.is_traced and not self.codes_are_entries:  # a formula then looks each code up
            codes = {code for values in {slot.values for slot in slots} for code in values}
            numbers = () if field else map(entry, codes)
            self.is_traced = len(codes) <= _MOST_LOOKED_UP and all(map(is_gaussian, numbers))

    def build(self, member: Kernel) -> Kernel:
        return Kernel([list(map(self.entry, row)) for row in member.rational_rows()])


class EndlessHermitian(Grid):
    """The member has the real parts above its diagonal, and the imaginary parts below."""

    def build(self, member: Kernel) -> Kernel:
        rows: list[list[Any]] = [list(row) for row in member.rows]
        for j in range(member.n):
            for i in range(j):
                real, imaginary = rows[i][j], IMAGINARY_UNIT * rows[j][i]
                rows[i][j], rows[j][i] = real + imaginary, real - imaginary
        return Kernel(rows)


def _set_text(values: Iterable[object]) -> str:
    return "{" + ", ".join(map(str, values)) + "}"


def field_grids(
    sizes: Sequence[int], kind: str, entries: Entries, diagonal: Entries, field: FiniteField
) -> Iterator[Grid]:
    """One grid of matrices over the field for each size."""
    if kind == "hermitian":
        raise InputError("Hermitian matrices are complex; drop `field`, or choose another kind")
    mirrors = mirrors_of(field_kind(field, kind))
    off = field_codes(field, entries, "entries")
    usual = [0] if kind == "skew" else off
    on = usual if diagonal is None else field_codes(field, diagonal, "diagonal")

    def shown(codes: Sequence[int]) -> str:
        if isinstance(codes, range) or len(codes) == field.order:
            return "the whole field"
        return _set_text(sorted(int(field.read(Fraction(code))) for code in codes))

    values = f"over {field.name}, entries in {shown(off)}, diagonal in {shown(on)}"
    above, along = Values(off), Values(on)
    for n in sizes:
        slots = bordered(n, lambda i: along, lambda i, j: pair_slots(i, j, above, mirrors))
        yield Coded(n, slots, f"{kind} {n}×{n} matrices {values}", field.read, field)


def complex_grids(sizes: Sequence[int], kind: str, entries: Entries, diagonal: Entries) -> Iterator[Grid]:
    """One grid for each size, where the kind is Hermitian or some value is complex."""
    hermitian = kind == "hermitian"
    if entries is None:
        if not hermitian:
            raise InputError("the diagonal is complex, and there are no entries; give `entries` too")
        yield from _endless_hermitian(sizes, Values(diagonal, "diagonal"))
        return
    off = exact_entries(entries, "entries")
    on = _complex_diagonal(kind, off, diagonal)
    numbers = _NumberCodes(off + on)
    above, along = (Values([numbers.code[z] for z in values]) for values in (off, on))

    def pair(i: int, j: int) -> list[Slot]:
        if hermitian:
            return [ConjugateSlot(i, j, above, (1,), numbers=numbers)]
        return pair_slots(i, j, above, mirrors_of(kind))

    def entry(code: Fraction) -> Any:
        return numbers.number[int(code)]

    texts = [_set_text(map(entry, codes)) for codes in (above, along)]
    for n in sizes:
        description = f"{kind} {n}×{n} matrices, entries in {texts[0]}, diagonal in {texts[1]}"
        yield Coded(n, bordered(n, lambda i: along, pair), description, entry)


def _endless_hermitian(sizes: Sequence[int], diagonal: Values) -> Iterator[Grid]:
    parts = Values(None)
    for n in sizes:
        slots = bordered(n, lambda i: diagonal, lambda i, j: pair_slots(i, j, parts, ()))
        description = f"hermitian {n}×{n} matrices, entries in the Gaussian rationals, diagonal in {diagonal}"
        yield EndlessHermitian(n, slots, description)
