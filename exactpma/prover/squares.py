"""Contradict inequalities by a sum of terms that are plainly not negative: a Positivstellensatz certificate.

With constant weights that is a linear program, and with squares for weights a semidefinite one. The first
half of this file finds the monomials that those squares can hold, so that they are few and in small blocks.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from itertools import chain, combinations, combinations_with_replacement, product
from math import comb, gcd, prod

import numpy as np
from flint import fmpz_mat
from numpy.typing import NDArray

from exactpma.checker.polynomials import FIELD, WIDTH
from exactpma.checker.rules import ANY, NEGATIVE, NIL, NONZERO, POSITIVE
from exactpma.formula.nodes import Node, sub
from exactpma.prover.algebra import Algebra, Factor
from exactpma.prover.bounds import DIRECTIONS
from exactpma.prover.branch import Identity, term
from exactpma.prover.expansion import (
    Sparse,
    TooLarge,
    exponents,
    linear_combination,
    sparse_product,
    sum_of_terms,
)
from exactpma.prover.ideals import equations
from exactpma.prover.matrices import Matrix
from exactpma.prover.programs import Block, Squares, least_combination, sum_of_squares
from exactpma.prover.steps import Term
from exactpma.runtime.budget import poll

_MAX_POINTS = 300_000
_MAX_GOAL, _MAX_PRODUCTS = 2_000, 1_000  # terms, and products of two minors
LEVELS = 5
_ONE: Sparse = {0: Fraction(1)}


def _vectors(monomials: Iterable[int], places: Sequence[int]) -> NDArray[np.int64]:
    rows = [[monomial >> place * WIDTH & FIELD for place in places] for monomial in monomials]
    return np.array(rows).reshape(-1, len(places))


def _orthogonal(vectors: NDArray[np.int64]) -> NDArray[np.int64]:
    """Integer rows orthogonal to all the vectors. Each ends at another column."""
    basis, count = fmpz_mat((vectors.T @ vectors).tolist()).nullspace()
    rows = [[int(x) for x in row] for row in basis.transpose().tolist()[:count]]
    primitive = [[x // gcd(*row) for x in row] for row in rows]
    return np.array(primitive, np.int64).reshape(count, vectors.shape[1])


def in_newton_polytope(support: Sequence[int], places: Sequence[int], signed: Sequence[int]) -> list[int]:
    """The monomials of the polytope, and a few more, that are squares but for their `signed` variables."""
    points, random = _vectors(support, places), np.random.default_rng(0)
    flat, found = _orthogonal(points - points[0]), np.zeros((1, 0), np.int64)
    # One coordinate at a time, within the polytope's shadow on those so far.
    for k, place in enumerate(places):
        poll()
        values = np.arange(points[:, k].min(), points[:, k].max() + 1)
        values = values if place in signed else values[values % 2 == 0]
        if len(found) * len(values) > _MAX_POINTS:
            raise TooLarge
        found = np.column_stack([np.repeat(found, len(values), 0), np.tile(values, len(found))])
        together = (points[:, : k + 1] > 0).T @ (points[:, : k + 1] > 0)
        sides = [flat[:, : k + 1], np.ones((1, k + 1)), ~together | np.eye(k + 1, dtype=bool)]
        sides += [random.integers(low, 2, (40, k + 1)) for low in (-1, 0)]
        for side in np.concatenate(sides).astype(np.int64):
            reach, heights = points[:, : k + 1] @ side, found @ side
            found = found[(reach.min() <= heights) & (heights <= reach.max())]
    return [sum(int(e) << place * WIDTH for place, e in zip(places, row, strict=True)) for row in found]


class Grading:
    """The weights on the variables under which all the polynomials are homogeneous."""

    def __init__(self, supports: Sequence[Sequence[int]], places: Sequence[int]) -> None:
        self._places = places
        steps = [(vectors := _vectors(support, places)) - vectors[0] for support in supports]
        self._weights = _orthogonal(np.concatenate(steps))

    def of_degree(self, degree: int, signed: Sequence[int], times: int, like: int) -> list[int]:
        """The monomials up to a degree, squares but for `signed`, that `times` takes to `like`'s weight."""
        steps = [(1 if place in signed else 2, place) for place in self._places]
        found = [(0, 0)] * (degree >= 0)
        for step, place in steps:
            poll()
            found = [
                (m + (e << place * WIDTH), d + e) for m, d in found for e in range(0, degree - d + 1, step)
            ]
            if len(found) > _MAX_POINTS // 10:
                raise TooLarge
        vectors = _vectors((m + times for m, _ in found), self._places) - _vectors([like], self._places)
        differences = vectors @ self._weights.T
        return [found[k][0] for k in np.flatnonzero(~differences.any(1))]


class SignSymmetry:
    """The changes of sign that fix all the polynomials. Monomials that they tell apart share no square."""

    def __init__(self, monomials: Iterable[int], places: Sequence[int], signed: Sequence[int]) -> None:
        self._free = sum(1 << place * WIDTH for place in places if place not in signed)
        self._signed = sum(1 << place * WIDTH for place in signed)
        self._span: list[int] = []
        for parities in {monomial & self._free for monomial in monomials}:
            self._span += filter(None, [self.parity(parities)])

    def parity(self, monomial: int) -> int:
        rest = monomial & self._free
        for row in self._span:
            rest = min(rest, rest ^ row)
        return rest

    def blocks(self, squares: Iterable[int]) -> list[tuple[int, list[int]]]:
        """Each square is `odd` times the square of a root: the roots, grouped with their `odd`."""
        groups: dict[tuple[int, int], list[int]] = {}
        for square in squares:
            odd = square & self._signed
            groups.setdefault((odd, self.parity((square - odd) >> 1)), []).append((square - odd) >> 1)
        return [(odd, roots) for (odd, _), roots in groups.items()]


def pruned(blocks: list[tuple[int, list[int]]], support: Iterable[int]) -> list[tuple[int, list[int]]]:
    """Drop each root whose square is neither wanted nor can be cancelled, until none is left."""
    wanted = set(support)
    while True:
        if sum(len(roots) ** 2 for _, roots in blocks) > 20 * _MAX_POINTS:
            raise TooLarge
        poll()
        reached = wanted | {odd + a + b for odd, roots in blocks for a, b in combinations(roots, 2)}
        fewer = [
            (odd, kept) for odd, roots in blocks if (kept := [a for a in roots if odd + 2 * a in reached])
        ]
        if fewer == blocks:
            return blocks
        blocks = fewer


class Inequalities:
    """The inequalities and equations of a case that bear on some unknowns."""

    def __init__(self, branch: Algebra, places: Iterable[int], spreading: bool) -> None:
        self.branch, self.ring, reach = branch, branch.ring, set(places)
        facts = [fact for fact in branch.facts() if branch.signs(fact.node) in DIRECTIONS]
        for node in branch.literals:  # the products whose factors have no known signs
            unsigned = any(branch.signs(f.node) in (ANY, NONZERO) for f, _ in branch.forms.get(node, ()))
            if unsigned and branch.signs(node) in DIRECTIONS and (unfactored := branch.unfactored(node)):
                facts.append(unfactored)
        zeros = equations(branch)
        for _ in range(3 * spreading):
            reach.update(*(part.degrees for part in facts + zeros if reach.intersection(part.degrees)))
        self.facts = [fact for fact in facts if reach.issuperset(fact.degrees)]
        self.zeros = [zero for zero in zeros if reach.issuperset(zero.degrees)]
        self.places = sorted(reach)
        self.signed = [place for place in self.places if branch.signs(self.ring.nodes[place]) in DIRECTIONS]
        self.others = [fact for fact in self.facts if len(fact.poly) > 1]
        self.sparse = {part.node: self.ring.sparse(part.poly) for part in self.facts + self.zeros}
        self._used = {part.node: part.needs for part in self.facts + self.zeros}

    def block(self, facts: Sequence[Factor], odd: int = 0, roots: Iterable[int] = (0,)) -> Block:
        """The product of these facts and the monomial `odd`, to multiply squares in the monomials `roots`."""
        nodes = (*(fact.node for fact in facts), *(self.ring.nodes[place] for place, _ in exponents(odd)))
        sign = prod(DIRECTIONS[self.branch.signs(node)] for node in nodes)
        weight = reduce(sparse_product, (self.sparse[fact.node] for fact in facts), {odd: Fraction(sign)})
        return Block(sign, nodes, weight, [{root: Fraction(1)} for root in roots])

    def is_positive(self, block: Block, root: int) -> bool:
        nodes = [*block.nodes, *(self.ring.nodes[place] for place, _ in exponents(root))]
        return not any(self.branch.signs(node) & NIL for node in nodes)

    def conclude(self, squares: Squares, multiples: Iterable[tuple[Node, Sparse, Fraction]]) -> None:
        """Relate the signs in an identity: these squares and these weighted multiples sum to zero."""
        terms, cofactors = [], dict[Node, Sparse]()
        for node, cofactor, weight in multiples:
            cofactors[node] = linear_combination([(Fraction(1), cofactors.get(node, {})), (weight, cofactor)])
        for block, c, root in squares:
            (scale, factors), *more = parts = self.ring.terms(root)
            roots = [sum_of_terms(parts)] if more else [node for node, k in factors for _ in range(k)]
            terms.append(term(block.sign * c * (1 if more else scale**2), *block.nodes, *roots, *roots))
        for node, cofactor in cofactors.items():
            if cofactor:
                terms.append(term(1, node, sum_of_terms(self.ring.terms(cofactor))))
        used = {node for _, factors in terms for node, _ in factors}
        self.branch.relate(Identity(terms, [step for node in used for step in self._used.get(node, ())]))
        self.branch.saturate()


def by_linear_program(branch: Algebra, goals: Sequence[Factor], products: bool) -> None:
    """Add up the inequalities, with `products` also those of two, and monomials that are not negative."""
    goals = goals or branch.facts()
    known = Inequalities(branch, (place for goal in goals for place in goal.degrees), spreading=True)
    sizes = sorted(len(fact.poly) for fact in known.facts)
    if sum(sizes) > 20_000 or (products and (len(sizes) > 40 or sum(sizes) > 300)):
        return
    signs = [(fact.node, branch.signs(fact.node)) for fact in known.facts + known.zeros]
    if not branch.first_time("linear", products, len(branch.values), *signs):
        return
    first = sorted(known.others, key=lambda fact: fact not in goals)
    blocks = [known.block([fact]) for fact in first]
    if products:
        blocks += map(known.block, combinations_with_replacement(known.facts, 2))
    shifts = [0, *(1 << place * WIDTH for place in known.places if products)]
    multiples = [(zero.node, {shift: Fraction(1)}) for zero in known.zeros for shift in shifts]
    free = [sparse_product(known.sparse[node], cofactor) for node, cofactor in multiples]
    odd = sum(1 << place * WIDTH for place in known.places)
    signed = sum(1 << place * WIDTH for place in known.signed)
    for monomial in {0}.union(*(block.weight for block in blocks), *free):
        if not monomial & odd & ~signed:
            blocks.append(known.block([], monomial & odd, [(monomial & ~odd) >> 1]))
    columns = [sparse_product(block.weight, {2 * min(block.basis[0]): Fraction(1)}) for block in blocks]
    strict = [known.is_positive(block, min(block.basis[0])) for block in blocks]
    # Failing a contradiction, a weak inequality may at least turn out to be an equation.
    weak = [
        not positive and block.nodes in [(goal.node,) for goal in goals]
        for block, positive in zip(blocks, strict, strict=True)
    ]
    for counted in filter(any, (strict, weak)):
        marked = [
            column | ({-1: Fraction(1)} if mark else {})
            for column, mark in zip(columns, counted, strict=True)
        ]
        any_sign = range(len(blocks), len(blocks) + len(free))
        weights = least_combination([*marked, *free], {-1: 1}, any_sign)
        if weights:
            squares = [(b, weights[k], b.basis[0]) for k, b in enumerate(blocks) if k in weights]
            used = [
                (*multiple, weights[k]) for k, multiple in enumerate(multiples, len(blocks)) if k in weights
            ]
            known.conclude(squares, used)
            return


def by_products_of_minors(branch: Algebra, goal: Factor, matrix: Matrix) -> None:
    """Add up squared differences of principal minors, and signed products of two minors or of unknowns."""
    ring, degree, minors = branch.ring, int(goal.poly.total_degree()), matrix.minors_by_order()
    if branch.signs(goal.node) not in (NEGATIVE, POSITIVE) or len(goal.poly) > _MAX_GOAL or degree % 2:
        return
    is_plain = all(entry.op == "var" for row in matrix.rows for entry in row)
    if not is_plain or not branch.first_time("minors", goal.node, matrix):
        return
    signed_minors = {
        k: [x for x in minors.get(k, ()) if branch.signs(x) in DIRECTIONS] for k in range(degree)
    }
    principal = [matrix.minor(items) for items in matrix.subsets() if 2 * len(items) == degree]
    products = [(sub(a, b), sub(a, b)) for a, b in combinations(principal, 2)]
    for order in range(1, degree // 2 + 1):
        left, right = signed_minors[order], signed_minors[degree - order]
        products += combinations_with_replacement(left, 2) if 2 * order == degree else product(left, right)
    if not principal or len(products) > _MAX_PRODUCTS:
        return

    def signed(factors: Sequence[Node]) -> Term:
        """The product or its negative, whichever is known not to be negative; or else zero."""
        odd = (node for node, k in Counter(factors).items() if k % 2)
        return term(prod(DIRECTIONS.get(branch.signs(node), 0) for node in odd), *factors)

    terms, target = [*map(signed, products)], ring.sparse(goal.poly * -DIRECTIONS[branch.signs(goal.node)])
    quotients = [branch.quotient(sum_of_terms([x])) for x in terms]
    if any(quotient.divides for quotient in quotients):
        return
    columns = [ring.sparse(quotient.top) for quotient in quotients]
    for monomial in set(target).union(*columns[: comb(len(principal), 2)]):
        terms.append(signed([ring.nodes[place] for place, k in exponents(monomial) for _ in range(k)]))
        columns.append({monomial: terms[-1][0]})
    if weights := least_combination(columns, target):
        taken = [(weight * terms[k][0], terms[k][1]) for k, weight in weights.items()]
        needs = goal.needs.union(*(quotients[k].needs for k in weights if k < len(quotients)))
        branch.relate(Identity([term(DIRECTIONS[branch.signs(goal.node)], goal.node), *taken], needs))
        branch.propagate()


def by_squares(branch: Algebra, goal: Factor, level: int) -> None:
    """Show that the goal has the other sign.

    Level 0 uses only the signs of the unknowns. Level 1 uses all the inequalities and equations, and level 2
    the products of two. Level 3 multiplies the goal by a sum of squares first, and level 4 allows higher
    degrees.
    """
    known = Inequalities(branch, goal.degrees, spreading=level > 0)
    others = [fact for fact in known.others if fact.node is not goal.node]
    if (level in (1, 4) and not others and not known.zeros) or (level == 2 and not 2 <= len(others) <= 16):
        return
    goal_terms = known.sparse.setdefault(goal.node, known.ring.sparse(goal.poly))
    for direction in [DIRECTIONS[branch.signs(goal.node)]] if branch.signs(goal.node) != NIL else (1, -1):
        lead = Block(direction, (goal.node,), linear_combination([(Fraction(direction), goal_terms)]), [_ONE])
        leads: Squares = [(lead, Fraction(1), _ONE)]
        if level == 3:
            leads = _multiplier(known, lead, goal)
        target = linear_combination(
            (-c, sparse_product(block.weight, sparse_product(root, root))) for block, c, root in leads
        )
        if level == 0 or (level == 3 and not others and not known.zeros):
            symmetry = SignSymmetry(target, known.places, known.signed)
            squares = in_newton_polytope(list(target), known.places, known.signed)
            blocks = [known.block([], odd, roots) for odd, roots in pruned(symmetry.blocks(squares), target)]
            multiples: list[tuple[Node, Sparse]] = []
        else:
            blocks, multiples = _by_degree(known, others, target, level)
        if branch.signs(goal.node) & NIL:  # a contradiction then needs a term that is not even zero
            blocks += [
                block._replace(basis=[root]) for block in blocks for root in block.basis
                if len(block.basis) > 1 and known.is_positive(block, min(root))
            ]  # fmt: skip
        free = [sparse_product(known.sparse[node], cofactor) for node, cofactor in multiples]
        if found := sum_of_squares(blocks, free, target):
            used = [(*multiple, weight) for multiple, weight in zip(multiples, found[1], strict=True)]
            known.conclude(leads + found[0], used)
            return


def _multiplier(known: Inequalities, lead: Block, goal: Factor) -> Squares:
    """The goal times the sum of its positive unknowns, or else of all their squares and perhaps 1."""
    multiples: Squares = []
    for place in known.signed:
        if place in goal.degrees and not known.branch.signs(known.ring.nodes[place]) & NIL:
            unknown = known.block([], 1 << place * WIDTH)
            weight = sparse_product(lead.weight, unknown.weight)
            block = Block(lead.sign * unknown.sign, lead.nodes + unknown.nodes, weight, [_ONE])
            multiples.append((block, Fraction(1), _ONE))
    if multiples:
        return multiples
    homogeneous = len({sum(k for _, k in exponents(monomial)) for monomial in lead.weight}) == 1
    roots = [*(1 << place * WIDTH for place in goal.degrees), *([] if homogeneous else [0])]
    return [(lead, Fraction(1), {root: Fraction(1)}) for root in roots]


def _by_degree(
    known: Inequalities, others: Sequence[Factor], target: Sparse, level: int
) -> tuple[list[Block], list[tuple[Node, Sparse]]]:
    """Every block, and every multiple of an equation, that fits within the degree of this level."""
    supports = [list(target), *(list(known.sparse[part.node]) for part in [*others, *known.zeros])]
    degrees = [max(sum(k for _, k in exponents(monomial)) for monomial in support) for support in supports]
    degree = max(degrees[0], min(degrees[1:], default=0))
    if level > 1 or not known.signed:
        degree += degree % 2 if level < 4 else 2
    grading, like = Grading(supports, known.places), supports[0][0]
    symmetry = SignSymmetry(chain(*supports), known.places, known.signed)
    blocks = []
    for facts in [(), *((fact,) for fact in others), *(combinations(others, 2) if level == 2 else ())]:
        if (room := degree - sum(int(fact.poly.total_degree()) for fact in facts)) >= 0:
            least_term = sum(min(known.sparse[fact.node]) for fact in facts)
            squares = grading.of_degree(room, known.signed, least_term, like)
            blocks += [known.block(facts, odd, roots) for odd, roots in symmetry.blocks(squares)]
        if len(blocks) > 5_000:
            raise TooLarge
    multiples = []
    for zero in known.zeros:
        room = degree - int(zero.poly.total_degree())
        cofactors = grading.of_degree(room, known.places, min(known.sparse[zero.node]), like)
        multiples += [(zero.node, {m: Fraction(1)}) for m in cofactors if not symmetry.parity(m)]
    return blocks, multiples
