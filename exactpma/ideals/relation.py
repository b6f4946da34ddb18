"""A homogeneous polynomial in the principal minors of an n×n matrix."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from exactpma.linalg.kernel import as_kernel
from exactpma.linalg.subsets import Subset, subset_of
from exactpma.numbers.conversion import Number
from exactpma.runtime.errors import InputError

if TYPE_CHECKING:
    import sympy


@dataclass(frozen=True)
class Relation:
    """A polynomial in the minors `p1`, `p12`, ..., where `p0`, the empty minor, stands for 1.

    Attributes
    ----------
    n
        The size of the matrices.
    terms
        Each term's whole coefficient, with the subsets whose minors it multiplies. Items count from 0 here,
        and from 1 in the names.

    Examples
    --------
    >>> relation = Relation(2, ((1, ((), (0, 1))), (-1, ((0,), (1,)))))
    >>> print(relation)
    p0*p12 - p1*p2
    >>> relation([[1, 2], [3, 4]])
    Fraction(-6, 1)
    """

    n: int
    terms: tuple[tuple[int, tuple[Subset, ...]], ...]

    @classmethod
    def _of_masks(cls, n: int, terms: Mapping[tuple[int, ...], int]) -> "Relation":
        """With the terms in a fixed order, and the first one positive."""
        keyed = sorted(
            (sorted((mask.bit_count(), subset_of(mask)) for mask in masks), coefficient)
            for masks, coefficient in terms.items()
        )
        sign = 1 if keyed[0][1] > 0 else -1
        return cls(n, tuple((sign * c, tuple(subset for _, subset in factors)) for factors, c in keyed))

    @property
    def multidegree(self) -> tuple[int, ...]:
        """For each item, the number of minors in a term that hold it. All terms agree."""
        return tuple(sum(item in subset for subset in self.terms[0][1]) for item in range(self.n))

    def __call__(self, matrix: Any) -> Number:
        """The exact value at the minors of a matrix."""
        kernel = as_kernel(matrix)
        if kernel.n != self.n:
            raise InputError(f"the matrix has {kernel.n} items, and the relation {self.n}; give that size")
        value: Any = sum(c * math.prod(map(kernel.minor, subsets)) for c, subsets in self.terms)
        return value  # type: ignore[no-any-return]

    def to_sympy(self) -> "sympy.Expr":
        """The polynomial in the symbols `p0`, `p1`, `p12`, ..."""
        from sympy import Add, Mul, Symbol

        return Add(*(Mul(c, *(Symbol(f"p{_digits(s)}") for s in subsets)) for c, subsets in self.terms))

    def to_latex(self) -> str:
        return self._text(lambda digits, k: f"p_{{{digits}}}" + f"^{{{k}}}" * (k > 1), " ")

    def __str__(self) -> str:
        return self._text(lambda digits, k: f"p{digits}" + f"^{k}" * (k > 1), "*")

    def __repr__(self) -> str:
        return f"<Relation {self}>"

    def _text(self, power: Callable[[str, int], str], times: str) -> str:
        text = ""
        for c, subsets in self.terms:
            factors = [power(_digits(subset), k) for subset, k in Counter(subsets).items()]
            text += f" {'-' if c < 0 else '+'} " + times.join([str(abs(c))] * (abs(c) != 1) + factors)
        return text.strip().removeprefix("+ ")


def _digits(subset: Subset) -> str:
    return "".join(str(item + 1) for item in subset) or "0"
