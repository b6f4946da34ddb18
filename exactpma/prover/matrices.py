"""Find the matrices whose minors a formula speaks of, and use what holds among the minors of any matrix.

Those are the three-term relations of Grassmann and Plücker, such as p1·p2 - p12 = K12·K21. Signs spread
through them, which proves the gaussoid axioms, and the signs of minors in M-matrices and in totally positive
matrices.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations, product

from exactpma.checker.rules import AT_LEAST_0, NEGATIVE, NIL, POSITIVE
from exactpma.checker.spelling import locate, parity
from exactpma.formula.nodes import TRUE, Formula, Node, add, det, in_order, in_rows, mul
from exactpma.prover.algebra import Algebra
from exactpma.prover.branch import Identity, gap, term
from exactpma.prover.splitting import Splitter
from exactpma.prover.steps import Step
from exactpma.runtime.budget import poll

_MAX_MATRICES, _MAX_SIZE, _MAX_FACTORISED = 12, 8, 6
_IN_AN_IDENTITY = {"and", "eq", "const", "var", "add", "sub", "neg", "mul", "pow", "det"}


class Matrix:
    """A square of nodes, with the identities among its minors."""

    def __init__(self, rows: Sequence[Sequence[Node]]) -> None:
        self.rows, self.n = [tuple(row) for row in rows], len(rows)
        self.symmetric = self.rows == list(zip(*rows, strict=True))
        self.minors_used: list[tuple[Node, list[int], list[int]]] = []
        """The formula's own minors, with their rows and columns."""
        self._minors: dict[tuple[tuple[int, ...], tuple[int, ...]], Node] = {}
        entries = dict.fromkeys(entry for row in rows for entry in row if entry.op != "const")
        # The relations hold whatever the entries are, so the checker need not expand those.
        self._opaque = tuple(entry for entry in entries if entry.op != "var") or None

    def minor(self, rows: Sequence[int], columns: Sequence[int] | None = None) -> Node:
        key = tuple(rows), tuple(rows if columns is None else columns)
        key = min(key, (key[1], key[0])) if self.symmetric else key
        if key not in self._minors:
            self._minors[key] = det([[self.rows[i][j] for j in key[1]] for i in key[0]])
        return self._minors[key]

    def minors_by_order(self) -> dict[int, list[Node]]:
        """The minors that have been spoken of so far."""
        found: dict[int, list[Node]] = {}
        for (rows, _), minor in self._minors.items():
            if minor.op != "const":
                found.setdefault(len(rows), []).append(minor)
        return found

    def subsets(self) -> list[tuple[int, ...]]:
        """The non-empty sets of items, the largest first."""
        return [items for size in range(self.n, 0, -1) for items in combinations(range(self.n), size)]

    def spellings(self) -> Iterator[Identity]:
        """The formula's minors in terms of those whose rows and columns are in order."""
        for node, rows, columns in self.minors_used:
            if (ordered := self.minor(sorted(rows), sorted(columns))) is not node:
                terms = [term(1, node), term(-parity(rows) * parity(columns), ordered)]
                yield Identity(terms, opaque=self._opaque, informative=False, silent=True)

    def relations(self) -> Iterator[Identity]:
        """Each set of n columns of [I | M] gives a minor of M, which is then a Plücker coordinate."""
        coordinates: dict[int, tuple[int, Node]] = {}

        def coordinate(chosen: int) -> tuple[int, Node]:
            if chosen not in coordinates:
                units, rows, columns = (
                    [i for i in range(self.n) if chosen >> i + shift & 1 == bit]
                    for shift, bit in ((0, 1), (0, 0), (self.n, 1))
                )
                coordinates[chosen] = parity(units + rows), self.minor(rows, columns)
            return coordinates[chosen]

        seen = set()
        for shared, four in self._quadruples():
            poll()
            a, b, c, d = (1 << k for k in sorted(four))
            terms = []
            for sign, first, second in ((1, a | b, c | d), (-1, a | c, b | d), (1, a | d, b | c)):
                (s, x), (t, y) = coordinate(shared | first), coordinate(shared | second)
                terms.append(term(sign * s * t, x, y))
            if (key := frozenset(frozenset(factors) for _, factors in terms)) not in seen:
                seen.add(key)
                yield Identity(terms, opaque=self._opaque, informative=False)

    def _quadruples(self) -> Iterator[tuple[int, Sequence[int]]]:
        """For each three-term relation: the mask of its n - 2 shared columns, and its four others."""
        n = self.n
        uses_far_minors = any(len(set(rows) - set(columns)) > 1 for _, rows, columns in self.minors_used)
        if n <= 3 or (n <= 5 and uses_far_minors):
            for chosen in combinations(range(2 * n), n - 2):
                others = [k for k in range(2 * n) if k not in chosen]
                yield from ((sum(1 << k for k in chosen), four) for four in combinations(others, 4))
            return
        # Only the principal minors, and those with one row and one column of their own.
        for i, j in combinations(range(n), 2):
            for chosen in product(*((k, n + k) for k in range(n) if k not in (i, j))):
                shared, ends = sum(1 << k for k in chosen), (i, j, n + i, n + j)
                yield shared, ends
                if n <= 7 and (not self.symmetric or any(r != c for _, r, c in self.minors_used) or n <= 4):
                    for k, three in product(chosen, combinations(ends, 3)):
                        yield shared, (*three, (k + n) % (2 * n))


def matrices_in(formula: Formula) -> list[Matrix]:
    """The formula's own matrices, and each determinant's that is no part of a larger one."""
    found = [Matrix(rows) for rows in formula.matrices.values()]
    minors = [node for node in in_order([formula.hypothesis, formula.conclusion]) if node.op == "det"]
    for node in sorted(minors, key=lambda node: -node.value):
        poll()
        for matrix in found:
            if place := locate(in_rows(node.args), matrix.rows):
                matrix.minors_used.append((node, *place))
                break
        else:
            if len(found) < _MAX_MATRICES:
                found.append(Matrix(in_rows(node.args)))
                found[-1].minors_used.append((node, [*range(node.value)], [*range(node.value)]))
    return [matrix for matrix in found if 2 <= matrix.n <= _MAX_SIZE]


def is_identity(formula: Formula) -> bool:
    """Whether it only says that some polynomials are equal. Then no minor has a sign that could spread."""
    operations = {node.op for node in in_order([formula.conclusion])}
    return formula.hypothesis is TRUE and not formula.choices and operations <= _IN_AN_IDENTITY


def relate_minors(branch: Algebra, matrix: Matrix, has_signs: bool = True) -> None:
    """Let signs spread among the minors of this matrix. Without signs, only join a minor's spellings."""
    for identity in matrix.spellings():
        branch.relate(identity)
    branch.propagate()
    use_definiteness(branch, matrix)
    for identity in matrix.relations() if has_signs and matrix.minors_used else ():
        branch.relate(identity)


def is_semidefinite(branch: Algebra, matrix: Matrix) -> bool:
    return matrix.symmetric and not any(branch.signs(matrix.minor(s)) & NEGATIVE for s in matrix.subsets())


def symmetric_form(branch: Algebra, matrix: Matrix) -> Matrix | None:
    """The matrix from its upper triangle, if in this case the lower one expands to the same."""
    rows, items = matrix.rows, range(matrix.n)
    if any(
        branch.quotient(rows[i][j])[:2] != branch.quotient(rows[j][i])[:2] for i in items for j in range(i)
    ):
        return None
    if matrix.symmetric:
        return matrix
    return Matrix([[rows[min(i, j)][max(i, j)] for j in items] for i in items])


def use_definiteness(branch: Algebra, matrix: Matrix) -> None:
    """Make each principal minor positive that lies inside a block known to be positive definite."""
    if not matrix.symmetric or ("definite", matrix) in branch.done:
        return
    leading = [matrix.minor(range(size + 1)) for size in range(matrix.n)]
    whole = all(branch.signs(minor) == POSITIVE for minor in leading)
    if not whole and not is_semidefinite(branch, matrix):
        return
    for items in matrix.subsets():
        if len(items) > 1 and branch.signs(matrix.minor(items)) == POSITIVE:
            inside = [
                matrix.minor(part) for size in range(len(items)) for part in combinations(items, size + 1)
            ]
            block = [[matrix.rows[i][j] for j in items] for i in items]
            needs = [branch.known.get(minor) for minor in (leading if whole else inside)]
            step = Step("definite", {"matrix": block, "by_leading": whole}, needs)
            for minor in inside:
                branch.learn(minor, POSITIVE, step, informative=False)
            if len(items) == matrix.n:
                branch.first_time("definite", matrix)
                break


def factorise(branch: Algebra, matrix: Matrix) -> None:
    """Write a positive semidefinite matrix as L D Lᵀ in new unknowns."""
    items = range(matrix.n)
    new = [
        [branch.new_unknown(f"d{i + 1}" if i == j else f"l{i + 1}{j + 1}") for j in range(i + 1)]
        for i in items
    ]
    needs = [branch.known.get(matrix.minor(subset)) for subset in matrix.subsets()]
    step = Step("cholesky", {"matrix": matrix.rows, "unknowns": new}, needs)
    for i in items:
        branch.learn(new[i][i], AT_LEAST_0, step, time=0)
        for j in range(i + 1):
            products = ([new[k][k], *(new[m][k] for m in (i, j) if m > k)] for k in range(j + 1))
            value = reduce(add, (reduce(mul, part) for part in products))
            branch.learn(gap(value, matrix.rows[i][j]), NIL, step, time=0)


def in_factors(splitter: Splitter, branch: Algebra, given: list[Matrix], effort: int) -> None:
    """Go on with L D Lᵀ for each matrix that can be shown semidefinite. The branch keeps its unknowns."""
    if ("factorised",) in branch.done or not branch.first_time("semidefinite", len(splitter.path)):
        return
    forms = (symmetric_form(branch, matrix) for matrix in given if matrix.n <= _MAX_FACTORISED)
    chosen = [
        matrix
        for matrix in filter(None, forms)
        if all(splitter.ruled_out(branch, matrix.minor(items), NEGATIVE) for items in matrix.subsets()[::-1])
    ]
    if chosen:
        trial = branch.copy()
        trial.first_time("factorised")
        for matrix in chosen:
            factorise(trial, matrix)
            trial.saturate()
        with splitter.trying():
            splitter.refute(trial, effort)
