"""The properties that a census can require, by their plain definitions."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from exactpma.linalg.kernel import Kernel
from exactpma.minors.table import subsets_to_order
from exactpma.numbers.conversion import sign
from exactpma.pma.admissibility import check_admissible
from exactpma.pma.properties import check_condition3


@dataclass(frozen=True)
class Property:
    """Relabelling, switching and transposition preserve every property here; row negation only some."""

    holds: Callable[[Kernel], bool]
    inherited: bool
    """Whether every principal submatrix has it too, so that a failure prunes all extensions."""
    survives_row_negation: bool


def _every_minor(test: Callable[[int], bool]) -> Callable[[Kernel], bool]:
    return lambda kernel: all(
        test(sign(kernel.minor(subset))) for subset in subsets_to_order(kernel.n, kernel.n)
    )


PROPERTIES = {
    "positive-minors": Property(_every_minor(lambda minor: minor > 0), True, False),
    "nonnegative-minors": Property(_every_minor(lambda minor: minor >= 0), True, False),
    "singular": Property(lambda kernel: kernel.det() == 0, False, True),
    "nonsingular": Property(lambda kernel: kernel.det() != 0, False, True),
    "admissible": Property(lambda kernel: bool(check_admissible(kernel, jobs=1)), True, False),
    "condition3": Property(lambda kernel: bool(check_condition3(kernel)), True, True),
}


def has_all(kernel: Kernel, where: Iterable[str]) -> bool:
    return all(PROPERTIES[name].holds(kernel) for name in where)
