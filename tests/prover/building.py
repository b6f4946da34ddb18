"""Formulas written with operators, so that these tests need no tracer."""

import json
from fractions import Fraction
from itertools import combinations

from exactpma import certificates
from exactpma.checker import recheck
from exactpma.formula import nodes
from exactpma.prover import decide
from exactpma.runtime.budget import time_limit


def node(x):
    if isinstance(x, Term):
        return x.node
    return nodes.truth(x) if isinstance(x, bool) else nodes.const(Fraction(x))


def lifted(make, swapped=False):
    return lambda *args: Term(make(*map(node, args[::-1] if swapped else args)))


class Term:
    def __init__(self, node):
        self.node = node

    __add__, __sub__, __mul__, __truediv__ = map(lifted, (nodes.add, nodes.sub, nodes.mul, nodes.div))
    __radd__, __rsub__, __rmul__, __rtruediv__ = (
        lifted(f, True) for f in (nodes.add, nodes.sub, nodes.mul, nodes.div)
    )
    __lt__, __le__, __eq__ = map(lifted, (nodes.less, nodes.at_most, nodes.equal))
    __gt__, __ge__ = (lifted(f, True) for f in (nodes.less, nodes.at_most))
    __neg__, __abs__, __invert__ = map(lifted, (nodes.neg, nodes.absolute, nodes.negation))
    __and__, __or__ = map(lifted, (nodes.conjunction, nodes.disjunction))

    def __ne__(self, other):
        return ~(self == other)

    def __pow__(self, k):
        return Term(nodes.power(self.node, k))

    def __bool__(self):
        raise TypeError


iff, least, greatest, select = map(lifted, (nodes.iff, nodes.minimum, nodes.maximum, nodes.select))


def unknowns(names):
    return [Term(nodes.var(name)) for name in names.split()]


def every(parts):
    return Term(nodes.every(map(node, parts)))


def implies(p, q):
    return ~Term(node(p)) | q


def matrix(n, kind="symmetric", name="K"):
    def entry(i, j):
        (x,) = unknowns(f"{name}{i + 1}{j + 1}")
        if kind == "general" or i < j:
            return x
        if i == j:
            return Term(nodes.ZERO) if kind == "skew" else x
        return {"symmetric": 1, "skew": -1, "signed": unknowns(f"e{name}{j + 1}{i + 1}")[0]}[kind] * entry(
            j, i
        )

    return [[entry(i, j) for j in range(n)] for i in range(n)]


def minor(rows, items=None, columns=None):
    items = range(len(rows)) if items is None else items
    return Term(
        nodes.det([[node(rows[i][j]) for j in (items if columns is None else columns)] for i in items])
    )


def subsets(items, sizes=None):
    return [
        s for size in (range(len(items) + 1) if sizes is None else sizes) for s in combinations(items, size)
    ]


def definite(rows):
    return every(minor(rows, range(k + 1)) > 0 for k in range(len(rows)))


def semidefinite(rows):
    return every(minor(rows, s) >= 0 for s in subsets(range(len(rows))))


def formula(hypothesis, conclusion, **matrices):
    """The unknowns whose names start with e are signs."""
    sides = node(hypothesis), node(conclusion)
    signs = {name: (Fraction(1), Fraction(-1)) for name in nodes.Formula(*sides).unknowns if name[0] == "e"}
    return nodes.Formula(
        *sides, signs, {k: tuple(tuple(map(node, row)) for row in m) for k, m in matrices.items()}
    )


def certificate(formula, decision):
    if decision.verdict == "refuted":
        return certificates.refutation("claim", "", formula, decision.point)
    return certificates.proof("claim", "", formula, decision.proof)


def decided(formula, seconds=60):
    """The decision, with no z3. Its certificate must pass as a file."""
    with time_limit(seconds):
        decision = decide(formula, z3=False)
    if decision.verdict != "undecided":
        assert decision.certified
        assert recheck(json.dumps(certificate(formula, decision))).valid
    return decision
