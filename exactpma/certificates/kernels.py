"""Certificates about the properties of a given matrix, and for the answers of the solver."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import combinations
from typing import Any

from exactpma import pma
from exactpma.certificates.documents import (
    Document,
    about_kernel,
    bundle,
    can_sweep,
    document,
    entries,
    subset_values,
    warn_uncertified,
)
from exactpma.checker.limits import MAX_SWEEP
from exactpma.graphs.cycles import positive_cycle_basis
from exactpma.linalg.domains import COMPLEXES
from exactpma.linalg.kernel import Kernel, as_kernel
from exactpma.linalg.subsets import Subset, checked_subset, subset_of
from exactpma.minors.table import Minors, names_of
from exactpma.numbers.conversion import Number, format_number
from exactpma.pma.admissibility import (
    check_admissible,
    has_real_form,
    has_shortcut,
    point_mass,
    proving_scales,
)
from exactpma.pma.cuts import irreducible_blocks
from exactpma.pma.equivalence import CutTranspose, Equivalence, equivalent
from exactpma.pma.finding import Finding
from exactpma.pma.general_solver import dense_shifts, irreducible_parts
from exactpma.pma.result import Contradiction, Kind
from exactpma.runtime.arguments import MatrixLike
from exactpma.runtime.errors import InputError


def point_masses(matrix: MatrixLike, subsets: Iterable[Iterable[int]]) -> Document:
    """P[Y = J] for these subsets J."""
    kernel = as_kernel(matrix)
    distinct = dict.fromkeys(checked_subset(subset, kernel.n) for subset in subsets)
    masses = ((subset, point_mass(kernel, subset)) for subset in distinct)
    return document("point-masses", **about_kernel(kernel), masses=subset_values(masses, kernel.names))


def admissible(matrix: MatrixLike) -> Document | None:
    kernel = as_kernel(matrix)
    scales: dict[int, Number] = {}
    for items in irreducible_blocks(kernel) if kernel.n > MAX_SWEEP else ():
        if len(items) > MAX_SWEEP and not _has_short_proof(block := kernel.submatrix(items)):
            if block.domain is COMPLEXES or not (found := proving_scales(block)):
                can_sweep(len(items), "admissibility")
                return None
            scales.update(zip(items, found, strict=True))
    spelled = [format_number(scales.get(i, 1)) for i in range(kernel.n)] if scales else None
    return document("admissible", **about_kernel(kernel), holds=True, scales=spelled)


def _has_short_proof(kernel: Kernel) -> bool:
    if kernel.domain is COMPLEXES:
        return has_real_form(kernel) and check_admissible(kernel).holds is True
    return has_shortcut(kernel)


def inadmissible(matrix: MatrixLike, subset: Iterable[int]) -> Document:
    """The point mass of this subset is negative."""
    kernel = as_kernel(matrix)
    items = checked_subset(subset, kernel.n)
    witness = {
        "subset": names_of(items, kernel.names),
        "probability": format_number(point_mass(kernel, items)),
    }
    return document("admissible", **about_kernel(kernel), holds=False, **witness)


def equivalence(result: Equivalence) -> Document | None:
    """The yes or the no that `equivalent` returned."""
    a, b, witness = result.a, result.b, result.witness
    pair = {"items": list(a.names), "a": entries(a), "b": entries(b)}
    if witness:
        values = list(map(format_number, witness.minors))
        return document("inequivalence", **pair, subset=names_of(witness.subset, a.names), minors=values)
    blocks = _blocks(result)
    return None if blocks is None else document("equivalence", **pair, blocks=blocks)


def kernel_properties(matrix: MatrixLike, findings: Mapping[str, Finding[Any]]) -> Document | None:
    """The findings of `check`, by the name of the property. Those with no answer are left out."""
    kernel = as_kernel(matrix)
    decided = {name: finding for name, finding in findings.items() if finding.holds is not None}
    return bundle((_property(kernel, *finding) for finding in decided.items()), "items", "kernel")


def _property(kernel: Kernel, name: str, finding: Finding[Any]) -> Document | None:
    witness: Any = finding.witness
    fact = document(name, **about_kernel(kernel), holds=finding.holds)
    match name, finding.holds:
        case "admissible", holds:
            return admissible(kernel) if holds else inadmissible(kernel, witness.subset)
        case "condition3", False:
            return fact | {"subset": names_of(witness.items, kernel.names)}
        case "identifiable", False:
            blocks = _blocks(equivalent(kernel, witness))
            return None if blocks is None else fact | {"other": witness.to_strings(), "blocks": blocks}
        case "identifiable", True:
            return fact | {"subsets": [names_of(subset, kernel.names) for subset in _telling_subsets(kernel)]}
    return fact


def _blocks(result: Equivalence) -> list[Document] | None:
    swept = max((len(block.items) for block in result.blocks if not block.steps), default=0)
    if not (result.equivalent and can_sweep(swept, "the equivalence")):
        return None
    blocks = []
    for block in result.blocks:
        fields: Document = {"subset": names_of(block.items, result.a.names)}
        for step in block.steps:
            if isinstance(step, CutTranspose):
                fields.setdefault("cuts", []).append(names_of(step.items, result.a.names))
            else:
                fields |= {"transposed": step.transposed, "scales": list(map(format_number, step.scales))}
        blocks.append(fields)
    return blocks


def _telling_subsets(kernel: Kernel) -> list[Subset]:
    """The minors that the solver asks for, whose order keeps the checker's search short."""
    try:
        return [subset for subset in pma.solve_pma(kernel.minor, n=kernel.n).compared if len(subset) > 2]
    except InputError:  # an entry has an irrational square, which the solver does not take
        return list(dict.fromkeys(tuple(sorted(cycle)) for cycle in positive_cycle_basis(kernel)))


def _family(kind: Kind) -> Document:
    return {"symmetric": kind == "symmetric", "family": None if kind in ("signed", "symmetric") else kind}


def solution(matrix: MatrixLike, minors: Mapping[Subset, Number], kind: Kind = "signed") -> Document | None:
    """This matrix of the kind has these minors."""
    kernel = as_kernel(matrix)
    fields = about_kernel(kernel) | _family(kind)
    if len(minors) != (1 << kernel.n) - 1:
        return document("solution", **fields, minors=subset_values(minors.items(), kernel.names))
    if not can_sweep(kernel.n, "the solution"):
        return None
    values = dict(minors.items())
    in_mask_order = [format_number(values[subset_of(mask)]) for mask in range(1, 1 << kernel.n)]
    return document("solution", **fields, all_minors=in_mask_order)


def no_solution(minors: Minors, witness: Contradiction, kind: Kind = "signed") -> Document | None:
    """No matrix of the kind has the witness's minors, and those of orders 1 and 2 inside them."""
    if kind in ("general", "hermitian"):
        return _no_matrix(minors, witness.items, kind == "hermitian")
    inside = {part for subset in witness.subsets for size in (1, 2) for part in combinations(subset, size)}
    subsets = dict.fromkeys([*sorted(inside, key=lambda part: (len(part), part)), *witness.subsets])
    if not _are_rational(minors[subset] for subset in subsets):
        return None
    values = subset_values(((subset, minors[subset]) for subset in subsets), minors.names)
    items = [minors.names[subset[0]] for subset in subsets if len(subset) == 1]
    return document("no-solution", items=items, **_family(kind), minors=values)


def _no_matrix(minors: Minors, items: Subset, hermitian: bool) -> Document | None:
    if not can_sweep(len(items), "the refutation"):
        return None
    subsets = [tuple(items[k] for k in subset_of(mask)) for mask in range(1 << len(items))]
    if not all(subset in minors for subset in subsets):
        warn_uncertified("the checker needs every minor inside the witness, and the list lacks some")
        return None
    values = [minors[subset] for subset in subsets]
    if not _are_rational(values):
        return None
    if len(irreducible_parts(values)) > 1:
        warn_uncertified("the checker refutes only a list that does not split into blocks, and this one does")
        return None
    shift = list(map(str, next(dense_shifts(values))[0]))
    listing = list(map(format_number, values[1:]))
    return document(
        "no-matrix", items=names_of(items, minors.names), hermitian=hermitian, all_minors=listing, shift=shift
    )


def _are_rational(values: Iterable[Number]) -> bool:
    if not (rational := all(isinstance(value, Fraction) for value in values)):
        warn_uncertified("the checker refutes only lists of rational minors")
    return rational
