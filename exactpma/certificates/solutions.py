"""Certificates for the answers of the solver."""

import warnings
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import combinations
from typing import Any

from exactpma.certificates.documents import Document, about, can_sweep, document, listed, minor_fields
from exactpma.linalg.kernel import as_kernel
from exactpma.linalg.subsets import Subset, subset_of
from exactpma.minors.table import Minors, named
from exactpma.numbers.conversion import Number, format_number
from exactpma.pma.general.lists import dense_shifts, irreducible_parts
from exactpma.pma.result import Contradiction, Kind
from exactpma.runtime.errors import CertificateWarning


def _family(kind: Kind) -> Document:
    return {"symmetric": kind == "symmetric", "family": None if kind in ("signed", "symmetric") else kind}


def solution(matrix: Any, minors: Mapping[Subset, Number], kind: Kind = "signed") -> Document | None:
    """This matrix of the kind has these minors."""
    kernel = as_kernel(matrix)
    if len(minors) == (1 << kernel.n) - 1 and not can_sweep(kernel.n, "the solution"):
        return None
    return document("solution", **about(kernel), **_family(kind), **minor_fields(minors, kernel.names))


def no_solution(minors: Minors, witness: Contradiction, kind: Kind = "signed") -> Document | None:
    """No matrix of the kind has the witness's minors, and those of orders 1 and 2 inside them."""
    if kind in ("general", "hermitian"):
        return _no_matrix(minors, witness.items, kind == "hermitian")
    inside = {part for subset in witness.subsets for size in (1, 2) for part in combinations(subset, size)}
    subsets = dict.fromkeys([*sorted(inside, key=lambda part: (len(part), part)), *witness.subsets])
    if not _are_rational(minors[subset] for subset in subsets):
        return None
    values = listed(((subset, minors[subset]) for subset in subsets), minors.names)
    items = [minors.names[subset[0]] for subset in subsets if len(subset) == 1]
    return document("no-solution", items=items, **_family(kind), minors=values)


def _no_matrix(minors: Minors, items: Subset, hermitian: bool) -> Document | None:
    if not can_sweep(len(items), "the refutation"):
        return None
    subsets = [tuple(items[k] for k in subset_of(mask)) for mask in range(1 << len(items))]
    if not all(subset in minors for subset in subsets):
        warnings.warn(
            "the checker needs every minor inside the witness, and the list lacks some",
            CertificateWarning,
            stacklevel=3,
        )
        return None
    values = [minors[subset] for subset in subsets]
    if not _are_rational(values) or len(irreducible_parts(values)) > 1:
        return None
    shift = list(map(str, next(dense_shifts(values))[0]))
    listing = list(map(format_number, values[1:]))
    return document(
        "no-matrix", items=named(items, minors.names), hermitian=hermitian, all_minors=listing, shift=shift
    )


def _are_rational(values: Iterable[Number]) -> bool:
    if not (rational := all(isinstance(value, Fraction) for value in values)):
        warnings.warn("the checker refutes only lists of rational minors", CertificateWarning, stacklevel=3)
    return rational
