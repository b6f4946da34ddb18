"""Show that a matrix is semidefinite by writing it as a sum of matrices Pᵀ H P, each with H semidefinite.

The sum is found by a linear program on the values at a few points, and then checked as an identity. The
plainest case is a Gram matrix Pᵀ P, which brings the inequalities among minors to a matrix with no symmetry.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from random import Random
from typing import NamedTuple

import numpy as np

from exactpma.checker.rules import AT_LEAST_0, NIL
from exactpma.formula.evaluation import evaluate
from exactpma.formula.nodes import ONE, ZERO, Formula, Node, const, div, in_order, mul
from exactpma.prover.algebra import Algebra
from exactpma.prover.branch import Identity, as_product, term
from exactpma.prover.expansion import sum_of_terms
from exactpma.prover.logarithms import by_logarithms
from exactpma.prover.matrices import Matrix, is_semidefinite, relate_minors
from exactpma.prover.programs import least_combination
from exactpma.prover.steps import Step, Term

_MAX_SIZE, _MAX_PARTS = 5, 100
_VALUES = [Fraction(k, 4) for k in range(-9, 10) if k]


class _Part(NamedTuple):
    """The matrix weight · outerᵀ · inner · outer."""

    outer: Matrix
    inner: Matrix
    weight: Fraction = Fraction(1)

    def entry(self, i: int, j: int) -> list[Term]:
        P, H = self.outer.rows, self.inner.rows
        terms = (term(self.weight, P[a][i], H[a][b], P[b][j]) for a, b in product(range(len(P)), repeat=2))
        return [(c, factors) for c, factors in terms if c]


def _identity_matrix(n: int) -> Matrix:
    return Matrix([[ONE if i == j else ZERO for j in range(n)] for i in range(n)])


def _transpose(matrix: Matrix) -> Matrix:
    return Matrix(list(zip(*matrix.rows, strict=True)))


def _inverse(matrix: Matrix) -> Matrix:
    items = range(matrix.n)

    def cofactor(i: int, j: int) -> Node:
        minor = matrix.minor([k for k in items if k != i], [k for k in items if k != j])
        return mul(const((-1) ** (i + j)), minor)

    return Matrix([[div(cofactor(j, i), matrix.minor(items)) for j in items] for i in items])


def _conclude(branch: Algebra, matrix: Matrix, parts: Sequence[_Part]) -> None:
    """Learn that no principal minor is negative, if the matrix is the sum of these parts."""
    needs = [branch.known.get(part.inner.minor(s)) for part in parts for s in matrix.subsets()]
    for i, j in product(range(matrix.n), repeat=2):
        terms = [term(-1, matrix.rows[i][j]), *(x for part in parts for x in part.entry(i, j))]
        error = branch.quotient(sum_of_terms(terms))
        if error.top:
            return
        needs += error.needs
    fields = [{"weight": part.weight, "outer": part.outer.rows, "inner": part.inner.rows} for part in parts]
    step = Step("congruence", {"matrix": matrix.rows, "parts": fields}, needs)
    for items in matrix.subsets():
        branch.learn(matrix.minor(items), AT_LEAST_0, step, informative=False)
    branch.propagate()


def by_congruence(branch: Algebra, formula: Formula, matrices: Sequence[Matrix]) -> None:
    """Try each matrix whose determinant the conclusion compares with zero."""
    comparisons = [node for node in in_order([formula.conclusion]) if node.op in ("le", "lt")]
    compared = {node.args[1] for node in comparisons if node.args[0] is ZERO}
    for matrix in matrices:
        whole = matrix.minor(range(matrix.n))
        if whole in compared and matrix.n <= _MAX_SIZE and not is_semidefinite(branch, matrix):
            others = [other for other in matrices if other.n == matrix.n]
            if parts := _parts_of(matrix, _candidates(branch, others), formula):
                _conclude(branch, matrix, parts)
                branch.examine(formula.conclusion)
                branch.propagate()


def _candidates(branch: Algebra, matrices: Sequence[Matrix]) -> list[_Part]:
    """P is one of the matrices, its inverse or a transpose of either. H is one that is semidefinite."""
    items, unit = range(matrices[0].n), _identity_matrix(matrices[0].n)
    outers = [unit, *matrices, *(_inverse(m) for m in matrices if not branch.signs(m.minor(items)) & NIL)]
    outers += [_transpose(outer) for outer in outers if not outer.symmetric]
    inners = [unit, *(matrix for matrix in matrices if is_semidefinite(branch, matrix))]
    return [_Part(outer, inner) for outer, inner in product(outers, inners)][:_MAX_PARTS]


def _parts_of(matrix: Matrix, candidates: Sequence[_Part], formula: Formula) -> list[_Part]:
    """Weights with which the candidates sum to the matrix, at more points than could agree by chance."""
    random, n = Random(0), matrix.n
    involved = dict.fromkeys([matrix, *(m for part in candidates for m in (part.outer, part.inner))])
    entries = [entry for m in involved for row in m.rows for entry in row]
    if any(entry.is_irrational for entry in entries):
        return []
    unknowns = [node.value for node in in_order(entries) if node.op == "var"]
    columns: list[dict[tuple[int, int], Fraction]] = [{} for _ in candidates]
    target: dict[tuple[int, int], Fraction] = {}
    for trial in range(2 + len(candidates) // n):
        point = {name: random.choice(formula.choices.get(name) or _VALUES) for name in unknowns}
        numbers = np.array(evaluate(entries, point), object).reshape(-1, n, n)
        values = dict(zip(involved, numbers, strict=True))
        if (values[matrix] != values[matrix].T).any():
            return []
        products = (values[part.outer].T @ values[part.inner] @ values[part.outer] for part in candidates)
        for column, value in zip([target, *columns], [values[matrix], *products], strict=True):
            column.update({(trial, k): Fraction(x) for k, x in enumerate(value.flat)})
    weights = least_combination(columns, target) or {}
    return [candidates[k]._replace(weight=weight) for k, weight in weights.items()]


def by_gram_matrices(branch: Algebra, matrices: Sequence[Matrix]) -> None:
    """Where the goal multiplies the squared lengths of rows or columns, use their Gram matrix."""
    goals = [node for node, time in branch.literals.items() if time >= branch.goal_time and node.op == "sub"]
    sums = [leaf for node in goals for side in node.args for leaf in as_product(side)[1] if leaf.op == "add"]
    if not sums or not branch.first_time("gram", *sums):
        return
    for matrix in matrices:
        for outer in [matrix] if matrix.symmetric else [_transpose(matrix), matrix]:
            items, part = range(matrix.n), _Part(outer, _identity_matrix(matrix.n))
            gram = Matrix([[sum_of_terms(part.entry(*sorted((i, j)))) for j in items] for i in items])
            length = branch.quotient(gram.rows[0][0])[:2]
            if matrix.n > _MAX_SIZE or all(branch.quotient(leaf)[:2] != length for leaf in sums):
                continue
            trial, volume, determinant = branch.copy(), gram.minor(items), matrix.minor(items)
            gram.minors_used.append((volume, [*items], [*items]))
            _conclude(trial, gram, [part])
            trial.relate(Identity([term(1, volume), term(-1, determinant, determinant)], informative=False))
            for i in items:
                trial.sign_of(gram.rows[i][i])
            relate_minors(trial, gram)
            trial.propagate()
            by_logarithms(trial)
