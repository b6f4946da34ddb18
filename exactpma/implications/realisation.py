"""Is there a regular Gaussian with exactly these independences?"""

from dataclasses import dataclass
from typing import Literal

from exactpma.implications.notation import (
    Typed,
    is_cinet,
    read_cinet,
    statements_of,
    variable_count,
)
from exactpma.implications.proofs import Proof
from exactpma.implications.settling import ATTEMPTS, Answer, settle
from exactpma.implications.structures import cinet_of, everything, listed, marked, mask_of
from exactpma.linalg.kernel import Kernel
from exactpma.runtime.budget import BudgetSpent, Deadline
from exactpma.runtime.errors import InputError


@dataclass(frozen=True, repr=False)
class Realisation:
    """The answer of `realise`. It is true when some Gaussian has the structure; undecided, it raises.

    Attributes
    ----------
    cinet
        The structure asked for.
    status
        "realised" by `covariance`; "realisable" by a matrix that is proved to lie in a tiny box, which
        printing shows; "unrealisable"; or "undecided".
    covariance
        An integer positive definite matrix with the structure, or None.
    method, steps
        As in `Implication`.

    Examples
    --------
    >>> found = realise("12|, 12|3")
    >>> found.status, found.steps
    ('unrealisable', ('weak transitivity: 12|, 12|3 ⇒ 13| or 23|',))
    """

    _answer: Answer

    @property
    def cinet(self) -> str:
        return cinet_of(self._answer.n, self._answer.independent, self._answer.dependent)

    @property
    def status(self) -> Literal["realised", "realisable", "unrealisable", "undecided"]:
        if self._answer.rows:
            return "realised"
        return "realisable" if self._answer.box else "unrealisable" if self._answer.proof else "undecided"

    @property
    def covariance(self) -> Kernel | None:
        return Kernel(self._answer.rows) if self._answer.rows else None

    @property
    def method(self) -> str | None:
        return self._answer.method

    @property
    def steps(self) -> tuple[str, ...]:
        return self._answer.proof.steps if self._answer.proof else ()

    def __bool__(self) -> bool:
        if self.status == "undecided":  # an open question must never pass for a "no"
            raise BudgetSpent(self._answer.reason)
        return self.status != "unrealisable"

    def __repr__(self) -> str:
        answer, proof = self._answer, self._answer.proof
        if answer.rows:
            return f"realised by this covariance matrix:\n{self.covariance}"
        if not proof:
            return f"realisable by {answer.box}" if answer.box else f"undecided: {answer.reason}"
        reason = "by the prover"
        if isinstance(proof, Proof):
            has, lacks = listed(proof.n, proof.premises), listed(proof.n, proof.conclusions, " or ")
            reason = f"every regular Gaussian with {has} also has {lacks}"
        return "\n  ".join([f"unrealisable: {reason}", *self.steps])


def realise(
    structure: Typed,
    n: int | None = None,
    *,
    attempts: int = ATTEMPTS,
    seed: int = 0,
    timeout: float | None = None,
) -> Realisation:
    """A covariance matrix with a given structure, or a proof that no regular Gaussian has it.

    Parameters
    ----------
    structure
        A CInet string, in which 0 means independent, 1 dependent and * either. Or statements as `implies`
        takes them: these hold, and no others.
    n
        The number of variables; by default the highest variable named.
    attempts
        Random starts for each gaussoid that fits the structure.
    seed
        The seed of those starts.
    timeout
        Seconds after which the answer is undecided.

    Returns
    -------
    Realisation
        A matrix, a proof, or neither.

    Examples
    --------
    >>> from exactpma.graphical import structure
    >>> structure(realise("13|2", n=4).covariance).statements
    ((0, 2, (1,)),)
    >>> realise("00**1*").status, realise("001*1*").status
    ('realised', 'unrealisable')
    """
    deadline = Deadline(timeout)
    if isinstance(structure, str) and is_cinet(structure):
        n, cinet = read_cinet(structure, n)
        independent, dependent = marked(cinet, "0"), marked(cinet, "1")
    else:
        if not (statements := statements_of(structure)) and n is None:
            raise InputError(
                "the structure is empty; give statements such as 12|3, or the number of variables"
            )
        n = variable_count(statements, n)
        independent = mask_of(n, statements)
        dependent = everything(n) ^ independent
    return Realisation(settle(n, independent, dependent, attempts, seed, deadline))
