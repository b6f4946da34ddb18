"""`implies` and `realise`, with their answers. Both put their question to settling.py."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from exactpma.implications.reasoning import Proof
from exactpma.implications.settling import ATTEMPTS, Answer, settle
from exactpma.implications.statements import (
    Typed,
    cinet_of,
    conjunction,
    full_mask,
    is_cinet,
    marked,
    read_cinet,
    statement_mask,
    statements_of,
    statements_text,
    variable_count,
)
from exactpma.linalg.kernel import Kernel
from exactpma.runtime.budget import BudgetSpent, time_limit
from exactpma.runtime.errors import InputError, option

_METHODS = ("axioms", "signs", "logarithms", "prover", "construction", "box")


@dataclass(frozen=True, repr=False)
class Implication:
    """The answer of `implies`. It is true when proved and false when refuted; undecided, it raises.

    Attributes
    ----------
    n
        The number of variables.
    holds
        True, False, or None when undecided.
    method
        For a proof, its strongest tool: "axioms", "signs", "logarithms" or "prover". For a counterexample,
        "construction", or "box" when it is only proved to lie near a given matrix. None when undecided.
    steps
        The proof, one named rule a line.
    counterexample
        An integer covariance matrix with the premises and without the conclusion, or None.

    Examples
    --------
    >>> found = implies("12|, 13|2", "13|")
    >>> found.holds, found.method, found.steps
    (True, 'axioms', ('semigraphoid: 12|, 13|2 ⇒ 13|',))
    """

    n: int
    holds: bool | None
    _answers: tuple[Answer, ...]
    """One for each part of a proved conclusion; else the one part that was not proved."""

    @property
    def method(self) -> str | None:
        return max((a.method for a in self._answers if a.method), key=_METHODS.index, default=None)

    @property
    def steps(self) -> tuple[str, ...]:
        return tuple(step for answer in self._answers if answer.proof for step in answer.proof.steps)

    @property
    def counterexample(self) -> Kernel | None:
        if not (rows := self._answers[0].rows):
            return None
        size, items = len(rows), range(self.n)  # the variables that no statement names stand alone
        return Kernel([[rows[a][b] if max(a, b) < size else int(a == b) for b in items] for a in items])

    def __bool__(self) -> bool:
        if self.holds is None:  # an open question must never pass for a "no"
            raise BudgetSpent(self._answers[0].reason)
        return self.holds

    def _lines(self) -> Iterator[str]:
        first = self._answers[0]
        conclusion = ", ".join(statements_text(first.n, answer.dependent, " or ") for answer in self._answers)
        claim = f"{statements_text(first.n, first.independent)} ⇒ {conclusion}".strip()
        if self.holds:
            yield f"proved for every regular Gaussian: {claim}"
            yield from (f"  {step}" for step in self.steps)
        elif self.holds is None:
            yield f"undecided: {claim}; {first.reason}"
        elif first.box:
            yield f"refuted: {claim} fails for {first.box}"
        else:
            yield f"refuted: {claim} fails for this covariance matrix:\n{self.counterexample}"

    def __repr__(self) -> str:
        return "\n".join(self._lines())


def implies(
    premises: Typed,
    conclusion: Typed,
    n: int | None = None,
    *,
    attempts: int = ATTEMPTS,
    seed: int = 0,
    timeout: float | None = None,
) -> Implication:
    """Whether every regular Gaussian that has the premises has the conclusion.

    Parameters
    ----------
    premises
        Statements such as "12|, 13|2", where ij|K says that i is independent of j given K and the variables
        are 1 to 9. A list may hold such texts, or the triples of `Structure.statements`, which count from 0.
    conclusion
        The same, and it may use `or`, which binds more tightly than a comma.
    n
        The size of a counterexample; by default the highest variable named. The answer does not depend on it.
    attempts
        Random starts for each structure that might be a counterexample.
    seed
        The seed of those starts.
    timeout
        Seconds after which the answer is undecided.

    Returns
    -------
    Implication
        A proof, a counterexample, or neither.

    Raises
    ------
    InputError
        If a statement cannot be read, or `n` is smaller than a variable that is named.
    LimitError
        Past 9 variables or 1,000 statements.

    References
    ----------
    T. Boege, A. D'Alì, T. Kahle and B. Sturmfels, "The geometry of gaussoids", arXiv:1710.07175.

    Examples
    --------
    >>> implies("12|, 12|3", "13| or 23|")
    proved for every regular Gaussian: 12|, 12|3 ⇒ 13| or 23|
      weak transitivity: 12|, 12|3 ⇒ 13| or 23|
    >>> bool(implies("12|", "12|3"))
    False
    """
    given, parts = statements_of(premises), conjunction(conclusion)
    if not parts:
        raise InputError("the conclusion is empty; give a statement such as 13|")
    mentioned = [*given, *(statement for part in parts for statement in part)]
    size, n = variable_count(mentioned, None), variable_count(mentioned, n)
    answers = []
    with time_limit(timeout):
        for part in dict.fromkeys(statement_mask(size, part) for part in parts):
            answer = settle(size, statement_mask(size, given), part, attempts, seed)
            if answer.rows or answer.box:
                return Implication(n, False, (answer,))
            answers.append(answer)
    undecided = next((answer for answer in answers if not answer.proof), None)
    return Implication(n, None, (undecided,)) if undecided else Implication(n, True, tuple(answers))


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
        if self._answer.box:
            return "realisable"
        return "unrealisable" if self._answer.proof else "undecided"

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
            has = statements_text(proof.n, proof.premises)
            lacks = statements_text(proof.n, proof.conclusions, " or ")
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

    Raises
    ------
    InputError
        If a statement cannot be read, or `n` is smaller than a variable that is named.
    LimitError
        Past 9 variables or 1,000 statements.

    References
    ----------
    T. Boege, A. D'Alì, T. Kahle and B. Sturmfels, "The geometry of gaussoids", arXiv:1710.07175.

    Examples
    --------
    >>> from exactpma.graphical import structure
    >>> structure(realise("13|2", n=4).covariance).statements
    ((0, 2, (1,)),)
    >>> realise("00**1*").status, realise("001*1*").status
    ('realised', 'unrealisable')
    """
    if isinstance(structure, str) and is_cinet(structure):
        n, cinet = read_cinet(structure, n)
        independent, dependent = marked(cinet, "0"), marked(cinet, "1")
    else:
        if not (statements := statements_of(structure)) and n is None:
            raise InputError(
                f"the structure is empty; give statements such as 12|3, or a size such as {option('n', 4)}"
            )
        n = variable_count(statements, n)
        independent = statement_mask(n, statements)
        dependent = full_mask(n) ^ independent
    with time_limit(timeout):
        return Realisation(settle(n, independent, dependent, attempts, seed))
