"""Grids of complex matrices and of matrices over a finite field. A member is a rational matrix of codes."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from exactpma.linalg.finite_fields import FiniteField
from exactpma.linalg.kernel import Kernel
from exactpma.numbers.complexes import complex_number
from exactpma.runtime.errors import InputError
from exactpma.spaces.alphabets import (
    ConjugateSlot,
    Numbers,
    exact_entries,
    field_codes,
    field_kind,
    real_diagonal,
)
from exactpma.spaces.grid import Grid
from exactpma.spaces.slots import Slot, bordered, mirrors_of, pair_slots
from exactpma.spaces.values import Values

_I = complex_number(Fraction(0), Fraction(1))


class _Coded(Grid):
    is_traced = False

    def __init__(
        self, n: int, slots: Sequence[Slot], description: str, entry: Callable[[Fraction], Any]
    ) -> None:
        super().__init__(n, slots, description)
        self._entry = entry

    def build(self, member: Kernel) -> Kernel:
        return Kernel([list(map(self._entry, row)) for row in member.rational_rows()])


class EndlessHermitian(Grid):
    """The member has the real parts above its diagonal, and the imaginary parts below."""

    def build(self, member: Kernel) -> Kernel:
        rows: list[list[Any]] = [list(row) for row in member.rows]
        for j in range(member.n):
            for i in range(j):
                real, imaginary = rows[i][j], _I * rows[j][i]
                rows[i][j], rows[j][i] = real + imaginary, real - imaginary
        return Kernel(rows)


def _listed(values: Sequence[Any]) -> str:
    return "{" + ", ".join(map(str, values)) + "}"


def field_grids(
    sizes: Sequence[int], kind: str, entries: Any, diagonal: Any, field: FiniteField
) -> Iterator[Grid]:
    if kind == "hermitian":
        raise InputError("Hermitian matrices are complex; drop `field`, or choose another kind")
    mirrors = mirrors_of(field_kind(field, kind))
    off = field_codes(field, entries, "entries")
    on = field_codes(field, diagonal, "diagonal") if diagonal is not None else [0] if kind == "skew" else off

    def shown(codes: Sequence[int]) -> str:
        if isinstance(codes, range) or len(codes) == field.order:
            return "the whole field"
        return _listed(sorted(int(field.read(Fraction(code))) for code in codes))

    values = f"over {field.name}, entries in {shown(off)}, diagonal in {shown(on)}"
    above, along = Values(off), Values(on)
    for n in sizes:
        slots = bordered(n, lambda i: along, lambda i, j: pair_slots(i, j, above, mirrors))
        yield _Coded(n, slots, f"{kind} {n}×{n} matrices {values}", field.read)


def complex_grids(sizes: Sequence[int], kind: str, entries: Any, diagonal: Any) -> Iterator[Grid]:
    hermitian = kind == "hermitian"
    if entries is None:
        if not hermitian:
            raise InputError("the diagonal is complex, and there are no entries; give `entries` too")
        yield from _endless_hermitian(sizes, Values(diagonal, "diagonal"))
        return
    off = exact_entries(entries, "entries")
    on = (
        exact_entries(diagonal, "diagonal")
        if diagonal is not None
        else [Fraction(0)]
        if kind == "skew"
        else off
    )
    on = real_diagonal(on, diagonal is not None) if hermitian else on
    numbers = Numbers(off + on)
    above, along = (Values([numbers.code[z] for z in own]) for own in (off, on))

    def pair(i: int, j: int) -> list[Slot]:
        if hermitian:
            return [ConjugateSlot(i, j, above, (1,), numbers=numbers)]
        return pair_slots(i, j, above, mirrors_of(kind))

    def entry(code: Fraction) -> Any:
        return numbers.number[int(code)]

    texts = [_listed([entry(own[k]) for k in range(own.size or 0)]) for own in (above, along)]
    for n in sizes:
        description = f"{kind} {n}×{n} matrices, entries in {texts[0]}, diagonal in {texts[1]}"
        yield _Coded(n, bordered(n, lambda i: along, pair), description, entry)


def _endless_hermitian(sizes: Sequence[int], diagonal: Values) -> Iterator[Grid]:
    parts = Values(None)
    for n in sizes:
        slots = bordered(n, lambda i: diagonal, lambda i, j: pair_slots(i, j, parts, ()))
        description = f"hermitian {n}×{n} matrices, entries in the Gaussian rationals, diagonal in {diagonal}"
        yield EndlessHermitian(n, slots, description)
