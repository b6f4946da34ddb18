"""The matrices that a census counts: a space of `spaces.matrices`, with what the fast count needs of it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Any

from exactpma.linalg.finite_fields import FiniteField, finite_field
from exactpma.linalg.kernel import Kernel
from exactpma.numbers.rationals import format_rational, to_fraction
from exactpma.runtime.arguments import one_of, one_or_many, whole
from exactpma.runtime.errors import InputError, LimitError, convert_each, quoted
from exactpma.spaces.coded import field_codes, field_kind
from exactpma.spaces.entries import MIRRORS, mirrored
from exactpma.spaces.kernels import matrices
from exactpma.spaces.symmetry import symmetries_of
from exactpma.tracing.exact_python.arithmetic import unrounded

KINDS = tuple(MIRRORS)
MAX_SIZE = 14
MAX_VALUES = 1000


@dataclass(frozen=True)
class MatrixFamily:
    """All n×n matrices with `entries` above the diagonal. The kind says what may stand below it.

    Over a field, the values are the signed codes of its elements.
    """

    n: int
    kind: str
    entries: tuple[Fraction, ...]
    diagonal: tuple[Fraction, ...]
    field: FiniteField | None = None

    @classmethod
    def of(cls, n: int, kind: str, entries: Any, diagonal: Any, field: int | None = None) -> "MatrixFamily":
        if whole("n", n, 1) > MAX_SIZE:
            raise LimitError(f"n is {quoted(n)}, past the limit of {MAX_SIZE} for a census; give a smaller n")
        one_of("the kind", kind, KINDS)
        finite = None if field is None else finite_field(field)
        above = _distinct(entries, "entries", finite)
        if finite and diagonal is None:
            return cls(int(n), kind, above, (Fraction(0),) if kind == "skew" else above, finite)
        return cls(int(n), kind, above, _distinct(diagonal, "diagonal", finite), finite)

    @property
    def field_order(self) -> int | None:
        return self.field.order if self.field else None

    def pairs_of(self, entries: Sequence[Any]) -> tuple[tuple[Any, Any], ...]:
        return mirrored(field_kind(self.field, self.kind) if self.field else self.kind, entries)

    @cached_property
    def pairs(self) -> tuple[tuple[Fraction, Fraction], ...]:
        """The choices for (K[i,j], K[j,i]), where i < j."""
        return self.pairs_of(self.entries)

    @property
    def size(self) -> int:
        return self.size_at(self.n)

    def size_at(self, n: int) -> int:
        return int(len(self.pairs) ** math.comb(n, 2) * len(self.diagonal) ** n)

    @cached_property
    def symmetries(self) -> tuple[str, ...]:
        """The operations that map the family onto itself."""
        scale = math.lcm(*(entry.denominator for entry in self.entries))  # integers hash far faster
        pairs = self.pairs_of([int(entry * scale) for entry in self.entries])
        return symmetries_of([frozenset(self.diagonal)], [frozenset(pairs)])

    def kernel(self, rows: Sequence[Sequence[Fraction]]) -> Kernel:
        return Kernel(rows, field=self.field_order)

    def as_given(self, values: Sequence[Fraction]) -> tuple[Fraction, ...]:
        """The entries or the diagonal as a user gives them, and not as codes."""
        field = self.field
        return tuple(sorted(Fraction(int(field.read(code))) for code in values) if field else values)

    def __iter__(self) -> Iterator[Kernel]:
        return iter(matrices(self.n, self.kind, self.entries, self.diagonal, field=self.field_order))

    def __str__(self) -> str:
        entries, diagonal = (_set_text(self.as_given(values)) for values in (self.entries, self.diagonal))
        over = f" over {self.field.name}" if self.field else ""
        return f"{self.kind} {self.n}×{self.n} matrices{over} with entries {entries} and diagonal {diagonal}"


def _distinct(values: object, what: str, field: FiniteField | None) -> tuple[Fraction, ...]:
    if values is None:
        if not field:
            raise InputError(f"{what}: no value is given; give at least one, or a field")
        values = range(field.order)
    if len(given := list(islice(one_or_many(values), MAX_VALUES + 1))) > MAX_VALUES:
        raise LimitError(f"{what}: more than the limit of {MAX_VALUES:,} values; give fewer")
    codes = field_codes(field, given, what) if field else given
    found = set(convert_each(lambda x: to_fraction(unrounded(x)), codes, lambda k: f"{what}, value {k + 1}"))
    if not found:
        raise InputError(f"{what}: no value is given; give at least one")
    return tuple(sorted(found))


def _set_text(values: Sequence[Fraction]) -> str:
    texts = [format_rational(value) for value in values]
    return "{" + ", ".join(texts if len(texts) <= 9 else [*texts[:3], "…", texts[-1]]) + "}"
