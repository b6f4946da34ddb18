"""The envelope of a certificate, and the fields that several kinds share."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from exactpma.checker.limits import MAX_SWEEP
from exactpma.checker.verdict import FORMAT
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset
from exactpma.minors.table import names_of
from exactpma.numbers.algebraic import Surd
from exactpma.numbers.complexes import Complex
from exactpma.numbers.conversion import Number, format_number
from exactpma.runtime.errors import CertificateWarning, InputError, warn

Document = dict[str, Any]
_FORMULA_KINDS = ("refutation", "proof", "data")
_IMPLICATION_KINDS = ("implication", "non-implication", "unrealisable", "realisable")
_CHECKABLE = "sums of rationals, their square roots and i times these"


def document(kind: str, **fields: object) -> Document:
    """A field that is None is left out."""
    body = {"kind": kind} | {key: value for key, value in fields.items() if value is not None}
    return {"format": FORMAT, "version": _version(body)} | body


def _version(body: Mapping[str, Any]) -> int:
    """The least version that has all the kinds in it, so that an earlier checker reads what it can."""
    if body.get("kind") == "every-size" or _has_congruence(body.get("steps", ())):
        return 3
    if body.get("kind") in _FORMULA_KINDS + _IMPLICATION_KINDS:
        return 2
    if any("i" in entry for key in ("kernel", "a", "b") for row in body.get(key, ()) for entry in row):
        return 2  # complex entries
    return max(map(_version, [*body.get("facts", ()), *body.get("case", ())]), default=1)


def _has_congruence(steps: Iterable[Mapping[str, Any]]) -> bool:
    return any(step["step"] == "congruence" or _has_congruence(step.get("steps", ())) for step in steps)


def bundle(facts: Iterable[Document | None], *shared: str) -> Document | None:
    """One certificate for several facts, whose `shared` fields are equal and are written once."""
    present = [fact for fact in facts if fact]
    if len(present) < 2:
        return present[0] if present else None
    common = {key: present[0][key] for key in shared}
    outer = ("format", "version", *shared)
    nested = [{key: value for key, value in fact.items() if key not in outer} for fact in present]
    return document("facts", **common, facts=nested)


def about_kernel(kernel: Kernel) -> Document:
    return {"items": list(kernel.names), "kernel": entries(kernel)}


def entries(kernel: Kernel) -> list[list[str]]:
    if not is_checkable(kernel):
        raise InputError(f"the checker reads only {_CHECKABLE}, so this matrix can have no certificate")
    return kernel.to_strings()


def is_checkable(kernel: Kernel) -> bool:
    """The elements of a finite field, above all, must not pass for integers."""
    plain = (Fraction, Surd)
    return kernel.is_rational or all(
        isinstance(x, plain)
        or (isinstance(x, Complex) and isinstance(x.real, plain) and isinstance(x.imag, plain))
        for row in kernel.rows
        for x in row
    )


def subset_values(values: Iterable[tuple[Subset, Number]], names: Sequence[str]) -> list[Document]:
    return [{"subset": names_of(subset, names), "value": format_number(value)} for subset, value in values]


def warn_uncertified(reason: str) -> None:
    """Say why an answer, which itself stands, gets no certificate."""
    warn(reason, CertificateWarning)


def can_sweep(size: int, what: str) -> bool:
    """Whether the checker will go through all subsets of so many items. If not, this warns."""
    if size > MAX_SWEEP:
        warn_uncertified(f"{what} rests on all subsets of {size} items, and the checker stops at {MAX_SWEEP}")
    return size <= MAX_SWEEP
