"""Compare eigenvalues of M with t through the matrix M - tI, whose eigenvalues are the gaps to t.

Vieta's formulas for that matrix follow from those for M. They tie the signs of the gaps to the signs of its
principal minors, among which matrices.py knows the relations. So cases on those few signs alone can settle a
comparison, where the polynomials behind them would be too much for the other methods. Failing that, they turn
bounds on the least and the greatest eigenvalue into definiteness, which the other methods handle well.
"""

from collections import defaultdict
from functools import partial
from itertools import combinations, pairwise
from math import comb, isqrt
from typing import NoReturn

from exactpma.checker.rules import NIL, POSITIVE
from exactpma.formula import nodes
from exactpma.formula.nodes import ZERO, Formula, Node, in_order, in_rows, sub
from exactpma.prover.algebra import Algebra
from exactpma.prover.branch import Branch, Identity, gap, term
from exactpma.prover.definitions import assume_definitions, definitions
from exactpma.prover.expansion import Ring
from exactpma.prover.matrices import Matrix
from exactpma.prover.search import ProofSearch
from exactpma.prover.splitting import Splitter, Stuck, undecided_part
from exactpma.prover.steps import Closed, Step, used_since

_MAX_SIZE = 4


class ShiftSearch(Splitter):
    """A search for a proof that expands nothing, and only follows signs."""

    def __init__(self, formula: Formula, seed: int) -> None:
        super().__init__()
        self._formula, self._seed = formula, seed
        self._order = in_order([formula.hypothesis, formula.conclusion])
        self._signed: dict[Node, list[Node]] = defaultdict(list)  # for each shift, its gaps and minors

    def run(self) -> tuple[list[Step], bool]:
        """As `ProofSearch.run`."""
        eigenvalues = [node for node in self._order if node.op == "eig"]
        if not eigenvalues or any(len(node.args) > _MAX_SIZE**2 for node in eigenvalues):
            raise Stuck
        branch, goal = Algebra(Ring(self._formula)), None
        try:
            assume_definitions(branch, self._formula)
            self._relate_shifts(branch, eigenvalues)
            branch.learn(self._formula.hypothesis, POSITIVE, None)
            branch.learn(self._formula.conclusion, NIL, goal := Step("given", {}))
            with self.trying():
                self.refute(branch.copy(), 0)
            return self._through_definiteness(branch), False
        except Closed as closed:
            steps = used_since(closed.step, -1)[0]
        return steps, goal not in steps

    def _relate_shifts(self, branch: Branch, eigenvalues: list[Node]) -> None:
        """Each matrix is shifted by its own eigenvalues, and by the numbers that they are compared with."""
        compared = [node.args for node in self._order if node.op in ("lt", "le", "eq")]
        pairs = [*((a, a) for a in eigenvalues), *compared, *((b, a) for a, b in compared)]
        facts = {node.args: [fact for fact, _ in found] for node, found in definitions(self._formula).items()}
        for entries, shift in dict.fromkeys((a.args, b) for a, b in pairs if a.op == "eig"):
            if not any(node.op == "div" for node in in_order([*entries, shift])):  # it may be by zero
                self._signed[shift] += _relate_shifted(branch, entries, shift, facts[entries])

    def refute(self, branch: Algebra, effort: int) -> NoReturn:
        """The cases of the formula's logic, and in each of those, the cases of one shift after another."""
        for node in branch.open:
            branch.examine(node)
        branch.propagate()
        for signed in self._signed.values():
            with self.trying():
                self._by_signs(signed, branch.copy())
        splits = (undecided_part(branch, node) for node in reversed(branch.open))
        if not self.split(branch, next(filter(None, splits), None), effort):
            raise Stuck
        self.refute(branch, effort)

    def _by_signs(self, signed: list[Node], branch: Algebra) -> NoReturn:
        branch.propagate()
        for node in signed:
            while (signs := branch.signs(node)).bit_count() > 1:
                self.split(branch, (node, signs & -signs), partial(self._by_signs, signed))
        raise Stuck

    def _through_definiteness(self, branch: Algebra) -> list[Step]:
        """Show that the same formula in minors fails too, and then that it cannot."""
        formula = self._formula
        images = {node: image for node in self._order if (image := _in_minors(node))}
        hypothesis, conclusion = nodes.substitute([formula.hypothesis, formula.conclusion], images)
        for node in in_order([hypothesis, conclusion]):
            if node.op == "eig":
                bound = _definite(nodes.unfolded("le", node, node))
                if bound is None:
                    raise Stuck
                hypothesis = nodes.conjunction(hypothesis, bound)
        for node, wrong in ((hypothesis, NIL), (conclusion, POSITIVE)):
            if branch.signs(node) & wrong:
                self.split(branch, (node, wrong), 0)
        translated = Step("given", {}, map(branch.known.get, (hypothesis, conclusion)))
        in_minors = Formula(hypothesis, conclusion, formula.choices, formula.matrices)
        return used_since(translated, -1)[0] + ProofSearch(in_minors, self._seed, vieta=False).run()[0]


def _shifted(entries: tuple[Node, ...], shift: Node, side: int) -> Matrix:
    """M - tI, or for the side -1 its negative."""
    rows = [
        [(x, shift if i == j else ZERO) for j, x in enumerate(row)] for i, row in enumerate(in_rows(entries))
    ]
    return Matrix([[sub(*pair[::side]) for pair in row] for row in rows])


def _definite(comparison: Node) -> Node | None:
    """That t ≤ the least eigenvalue, or the greatest ≤ t, as signs of minors. None for other comparisons."""
    low, high = comparison.args
    if high.op == "eig" and high.value == 0:
        matrix = _shifted(high.args, low, 1)
    elif low.op == "eig" and low.value == isqrt(len(low.args)) - 1:
        matrix = _shifted(low.args, high, -1)
    else:
        return None
    return nodes.every(nodes.make(comparison.op, [ZERO, matrix.minor(items)]) for items in matrix.subsets())


def _in_minors(node: Node) -> Node | None:
    if node.op not in ("lt", "le"):
        return None
    opposite = _definite(nodes.negation(node))
    return _definite(node) or (opposite and nodes.negation(opposite))


def _relate_shifted(branch: Branch, entries: tuple[Node, ...], shift: Node, facts: list[Node]) -> list[Node]:
    """Returns the gaps and the principal minors. The `facts` are the eigenvalues' order, and then Vieta's."""
    matrix, negative = _shifted(entries, shift, 1), _shifted(entries, shift, -1)
    n = matrix.n
    eigenvalues = [nodes.unfolded("eig", *entries, value=index) for index in range(n)]
    gaps = [gap(eigenvalue, shift) for eigenvalue in eigenvalues]
    plain = [[term(1, gap(x, shift)), term(1, gap(shift, x))] for x in eigenvalues]
    plain += [
        [term(1, b), term(-1, a), term(-1, rise)] for (a, b), rise in zip(pairwise(gaps), facts, strict=False)
    ]
    plain += [
        [term(1, negative.minor(s)), term(-((-1) ** len(s)), matrix.minor(s))] for s in matrix.subsets()
    ]
    for terms in plain:
        branch.relate(Identity(terms, silent=True))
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
