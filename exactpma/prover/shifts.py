"""Compare eigenvalues of M with t through the matrix M - tI, whose eigenvalues are the gaps to t.

Vieta's formulas for that matrix follow from those for M. They tie the signs of the gaps to the signs of its
principal minors, among which matrices.py knows the relations. So cases on those few signs alone can settle a
comparison, where the polynomials behind them would be too much for the other methods.
"""

from collections import defaultdict
from functools import partial
from itertools import combinations, pairwise
from math import comb
from typing import Any, NoReturn

from exactpma.checker.rules import NIL, POSITIVE
from exactpma.formula.nodes import Formula, Node, in_order, in_rows, sub, unfolded
from exactpma.prover.branch import Branch, Identity, gap, term
from exactpma.prover.definitions import assume_definitions, definitions
from exactpma.prover.matrices import Matrix
from exactpma.prover.splitting import Splitter, Stuck, undecided_part
from exactpma.prover.steps import Closed, Step, used_since

_MAX_SIZE = 4


class ShiftSearch(Splitter):
    """A search for a proof that expands nothing, and only follows signs."""

    def __init__(self, formula: Formula) -> None:
        super().__init__()
        self._formula = formula
        self._signed: dict[Node, list[Node]] = defaultdict(list)  # for each shift, its gaps and minors

    def run(self) -> tuple[list[Step], bool]:
        """As `ProofSearch.run`."""
        branch: Any = Branch()
        goal = None
        try:
            assume_definitions(branch, self._formula)
            self._relate_shifts(branch)
            branch.learn(self._formula.hypothesis, POSITIVE, None)
            branch.learn(self._formula.conclusion, NIL, goal := Step("given", {}))
            self.refute(branch, 0)
        except Closed as closed:
            steps = used_since(closed.step, -1)[0]
        return steps, goal not in steps

    def _relate_shifts(self, branch: Branch) -> None:
        """Each matrix is shifted by its own eigenvalues, and by the numbers that they are compared with."""
        order = in_order([self._formula.hypothesis, self._formula.conclusion])
        compared = [node.args for node in order if node.op in ("lt", "le", "eq")]
        pairs = [pair for a, b in compared for pair in ((a, a), (a, b), (b, a), (b, b))]
        facts = {node.args: [fact for fact, _ in found] for node, found in definitions(self._formula).items()}
        for entries, shift in dict.fromkeys((a.args, b) for a, b in pairs if a.op == "eig"):
            divides = any(node.op == "div" for node in in_order([*entries, shift]))
            if len(entries) <= _MAX_SIZE**2 and not divides:  # an identity would need the divisors' signs
                self._signed[shift] += _relate_shifted(branch, entries, shift, facts[entries])

    def refute(self, branch: Any, effort: int) -> NoReturn:
        """The cases of the formula's logic, and in each of those, the cases of one shift after another."""
        branch.propagate()
        while split := next(filter(None, (undecided_part(branch, node) for node in branch.open[::-1])), None):
            self.split(branch, split, effort)
            for node in branch.open:
                branch.examine(node)
            branch.propagate()
        sides = [side for node in reversed(branch.conditions) for side in node.args]
        for shift in dict.fromkeys(side for side in sides if side in self._signed):
            with self.trying():
                self._by_signs(self._signed[shift], branch.copy())
        raise Stuck

    def _by_signs(self, nodes: list[Node], branch: Any) -> NoReturn:
        branch.propagate()
        for node in nodes:
            while (signs := branch.signs(node)).bit_count() > 1:
                self.split(branch, (node, signs & -signs), partial(self._by_signs, nodes))
        raise Stuck


def _relate_shifted(branch: Branch, entries: tuple[Node, ...], shift: Node, facts: list[Node]) -> list[Node]:
    """Returns the gaps and the principal minors. `facts` define the eigenvalues: their order, then Vieta's."""
    rows = in_rows(entries)
    n = len(rows)
    matrix = Matrix(
        [[sub(x, shift) if i == j else x for j, x in enumerate(row)] for i, row in enumerate(rows)]
    )
    eigenvalues = [unfolded("eig", *entries, value=index) for index in range(n)]
    gaps = [gap(eigenvalue, shift) for eigenvalue in eigenvalues]
    for eigenvalue, difference in zip(eigenvalues, gaps, strict=True):
        branch.relate(Identity([term(1, difference), term(1, gap(shift, eigenvalue))], silent=True))
    for (lower, upper), rise in zip(pairwise(gaps), facts, strict=False):
        branch.relate(Identity([term(1, upper), term(-1, lower), term(-1, rise)], silent=True))
    for k in range(1, n + 1):
        subsets = list(combinations(range(n), k))
        terms = [term(1, matrix.minor(items)) for items in subsets]
        terms += [term(-1, *(gaps[i] for i in items)) for items in subsets]
        for j, vieta in enumerate(facts[-n:][:k], 1):
            terms.append(term((-1) ** (k - j) * comb(n - j, k - j), vieta, *[shift] * (k - j)))
        branch.relate(Identity(terms))
    for identity in matrix.relations():
        branch.relate(identity)
    return [*gaps, *map(matrix.minor, matrix.subsets())]
