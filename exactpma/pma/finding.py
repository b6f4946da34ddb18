"""The answer to one yes-or-no question about a matrix."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from exactpma.runtime.budget import BudgetSpent
from exactpma.runtime.errors import InputError

Witness = TypeVar("Witness")


@dataclass(frozen=True)
class Finding(Generic[Witness]):
    """`holds` is None where the question does not apply, or is `undecided` because the budget ran out."""

    holds: bool | None
    reason: str
    witness: Witness | None = None
    undecided: bool = False

    def __bool__(self) -> bool:
        if self.holds is None:  # an open question must never pass for a "no"
            raise (BudgetSpent if self.undecided else InputError)(self.reason)
        return self.holds
