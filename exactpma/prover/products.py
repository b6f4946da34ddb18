"""Compare two long products factor by factor, since multiplied out they would be far too large to check."""

from collections import Counter
from fractions import Fraction
from math import prod
from typing import TYPE_CHECKING

from exactpma.checker.rules import NIL
from exactpma.formula.nodes import Node
from exactpma.numbers.rationals import from_flint
from exactpma.prover.branch import Branch
from exactpma.prover.relations import Identity, as_product, gap, term
from exactpma.prover.ring import summed

if TYPE_CHECKING:
    from exactpma.prover.algebra import Algebra

_LONG = 100  # terms


def sides(branch: Branch, node: Node) -> Identity | None:
    """A sum or a difference of two products as they are written, with their divisors cleared."""
    (a, left, below), (b, right, under) = map(as_product, node.args)
    if any(branch.signs(divisor) & NIL for divisor in below + under):
        return None
    shifts = {leaf: max(0, -left.get(leaf, 0), -right.get(leaf, 0)) for leaf in left | right}
    parts = [(Fraction(1), {node: 1}), (-a, left), (b if node.op == "sub" else -b, right)]
    terms = [
        (c, tuple((leaf, k) for leaf in powers | shifts if (k := powers.get(leaf, 0) + shifts.get(leaf, 0))))
        for c, powers in parts
    ]
    return Identity(terms, map(branch.known.get, below + under), opaque=tuple(shifts))


def cancels(branch: "Algebra", node: Node) -> bool:
    """Show that a difference is zero, if its two products have the same irreducible factors."""
    if node.op != "sub" or branch.units:
        return False
    products = [as_product(side)[1] for side in node.args]
    leaves = [leaf for powers in products for leaf in powers]
    if len(leaves) < 4 or any(leaf.op == "const" or branch.quotient(leaf).divides for leaf in leaves):
        return False
    if (
        max(
            prod(len(branch.quotient(leaf).top) ** abs(k) for leaf, k in powers.items())
            for powers in products
        )
        < _LONG
    ):
        return False
    for leaf in leaves:
        branch.link(leaf)
    branch.propagate()
    if (written := sides(branch, node)) is None or len(written.terms) < 3:
        return False
    factored = {}
    for leaf in leaves:
        top, form = branch.quotient(leaf).top, branch.forms[leaf]
        scale = from_flint(
            top.leading_coefficient() / prod(f.poly.leading_coefficient() ** k for f, k in form)
        )
        factored[leaf] = scale, [f.node for f, k in form for _ in range(k)]
    # Swap one leaf after another for its factors. Each swap costs a multiple of something that is zero.
    terms, ends, errors = [written.terms[0]], [], {}
    common = Counter(dict(written.terms[1][1])) & Counter(dict(written.terms[2][1]))
    shared = summed([term(1, *common.elements())])
    for c, powers in written.terms[1:]:
        done, waiting = list[Node](), [*(Counter(dict(powers)) - common).elements()]
        while waiting:
            scale, factors = factored[leaf := waiting.pop()]
            if scale != 1 or factors != [leaf]:
                errors[leaf] = gap(leaf, summed([term(scale, *factors)]))
                terms.append(term(c, errors[leaf], shared, *done, *waiting))
            c, done = c * scale, done + factors
        ends.append((c, Counter(done)))
    if ends[0] != (-ends[1][0], ends[1][1]):
        return False
    for leaf, error in errors.items():
        needs = branch.quotient(leaf).needs.union(*(factor.needs for factor, _ in branch.forms[leaf]))
        branch.relate(Identity([term(1, error)], needs, telling=False))
    opaque = dict.fromkeys([*leaves, *(factor for _, factors in factored.values() for factor in factors)])
    branch.propagate()
    branch.deduce(Identity(terms, written.needs, opaque=tuple(opaque)))
    return True
