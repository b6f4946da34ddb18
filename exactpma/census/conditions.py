"""A formula on principal minors that the matrices of a census must satisfy.

Switching and transposition change no principal minor, so they keep every such formula.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from exactpma.formula import nodes
from exactpma.formula.evaluation import evaluate
from exactpma.formula.nodes import FALSE, TRUE, Node
from exactpma.linalg.finite_fields import FiniteField
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import subset_of
from exactpma.runtime.errors import InputError


def minor(mask: int) -> Node:
    """The unknown that stands for a principal minor."""
    return nodes.var(f"p{mask}") if mask else nodes.ONE


def mask_of_minor(unknown: Node) -> int:
    return int(unknown.value[1:])


def masks_in(roots: Sequence[Node]) -> list[int]:
    return sorted(mask_of_minor(node) for node in nodes.in_order(roots) if node.op == "var")


@dataclass(frozen=True)
class Condition:
    holds: Node = TRUE
    raises: Node = FALSE
    """Where it has no answer, as when it divides by zero."""

    @property
    def roots(self) -> tuple[Node, Node]:
        return self.holds, self.raises

    @cached_property
    def masks(self) -> list[int]:
        """The minors that it reads."""
        return masks_in(self.roots)

    def __and__(self, other: "Condition") -> "Condition":
        raises = nodes.either(self.raises, nodes.both(self.holds, other.raises))
        return Condition(nodes.both(self.holds, other.holds), raises)

    def within(self, size: int) -> "Condition":
        """What it demands of the leading items alone, so that a failure prunes every extension."""
        parts = nodes.operands(self.holds, "and") if self.raises is FALSE else []
        return Condition(nodes.every(part for part in parts if max(masks_in([part]), default=0) < 1 << size))

    def __call__(self, kernel: Kernel) -> bool:
        """The plain reference."""
        point: dict[str, Any] = {minor(mask).value: kernel.minor(subset_of(mask)) for mask in self.masks}
        roots: Sequence[Node] = self.roots
        if isinstance(field := kernel.domain, FiniteField):
            roots, constants = self._in_field
            point |= {name: field.convert(value) for name, value in constants.items()}
        holds, raises = evaluate(roots, point)
        if raises:
            raise no_answer(kernel)
        return bool(holds)

    @cached_property
    def _in_field(self) -> tuple[list[Node], dict[str, Any]]:
        """With unknowns in place of the constants, which a field must convert."""
        constants = [node for node in nodes.in_order(self.roots) if node.op == "const"]
        unknowns = {node: nodes.var(f"c{place}") for place, node in enumerate(constants)}
        return nodes.substitute(self.roots, unknowns), {new.value: old.value for old, new in unknowns.items()}

    def is_kept_by(self, symmetry: str, n: int) -> bool:
        """Whether the generators of a symmetry provably leave it as it is."""
        if (
            symmetry in ("switching", "transposition")
            or not self.masks
            or (symmetry, n) == ("relabelling", 1)
        ):
            return True
        from exactpma.engines.invariance import is_unchanged

        if symmetry == "row-negation":
            moves = [{minor(m): nodes.neg(minor(m)) for m in self.masks if m >> i & 1} for i in range(n)]
        else:  # the first two items change places, or all move down one
            moves = [
                {minor(m): minor(m & ~3 | (m & 1) << 1 | m >> 1 & 1) for m in self.masks},
                {minor(m): minor(m >> 1 | (m & 1) << n - 1) for m in self.masks},
            ]
        return all(is_unchanged(self.roots, move) for move in moves)


def no_answer(kernel: Kernel) -> InputError:
    return InputError(
        f"the condition divides by zero, or raises an error, on the matrix {kernel.to_strings()}; "
        'test the divisor first, as in "p1 != 0 and p12/p1 > 1"'
    )
