"""Inequalities between products, by a linear program on their logarithms.

In an identity where one term balances all the others, that term is at least as large as any of them. The
program looks for powers of such ratios whose product is a constant that is too small.
"""

from collections import Counter
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import NamedTuple

from exactpma.checker.rules import NEGATIVE, NIL, NONZERO, POSITIVE, Shape, term_signs, times
from exactpma.formula.nodes import Node
from exactpma.prover.algebra import Algebra, sides_identity
from exactpma.prover.branch import Identity
from exactpma.prover.programs import cancelling_weights
from exactpma.prover.steps import Closed, Step


class _Ratio(NamedTuple):
    """In this identity, the term `larger` is at least as large in size as the term `smaller`."""

    identity: Identity
    larger: int
    smaller: int
    strict: bool

    @property
    def constant(self) -> Fraction:
        return abs(self.identity.terms[self.larger][0] / self.identity.terms[self.smaller][0])

    @property
    def exponents(self) -> dict[Node, int]:
        found = Counter[Node]()
        for side, direction in ((self.larger, 1), (self.smaller, -1)):
            for node, k in self.identity.terms[side][1]:
                found[node] += direction * k
        return {node: k for node, k in found.items() if k}


def by_logarithms(branch: Algebra) -> None:
    """Close the case if a product of ratios that are each at least 1 comes to less."""
    unhelpful = (NONZERO, NIL) if branch.units else (NONZERO,)  # an equation in units is better split
    literals = [
        node for node in branch.literals if node.op in ("sub", "add") and branch.signs(node) not in unhelpful
    ]
    focus = (sides_identity(branch, node) for node in literals if branch.literals[node] >= branch.goal_time)
    if not any(identity and _ratios(branch, identity) for identity in focus):
        return
    assumed = {node: identity for node in literals if (identity := sides_identity(branch, node))}
    ratios = [
        ratio for identity in [*assumed.values(), *branch.identities] for ratio in _ratios(branch, identity)
    ]
    strict, constants = [ratio.strict for ratio in ratios], [ratio.constant for ratio in ratios]
    weights = cancelling_weights([ratio.exponents for ratio in ratios], strict, constants)
    if not weights:
        return
    used = [(ratios[k], power) for k, power in weights.items()]
    if max(power for _, power in used) > 10_000:
        return
    constant = prod(ratio.constant**power for ratio, power in used)
    if constant < 1 or (constant == 1 and any(ratio.strict for ratio, _ in used)):
        fields, needs = [], list[Step | None]()
        for (identity, larger, smaller, _), power in reversed(used):  # the assumed ones last
            order = dict.fromkeys([larger, smaller, *range(len(identity.terms))])
            terms, is_assumed = [identity.terms[k] for k in order], identity in assumed.values()
            for_readers = {"assumed": is_assumed, "needs": [*filter(None, identity.needs)]}
            fields.append({"terms": terms, "opaque": identity.opaque, "power": power} | for_readers)
            needs += [*identity.needs, *map(branch.known.get, identity.nodes)]
        raise Closed(Step("logarithms", {"ratios": fields}, needs))


def _ratios(branch: Algebra, identity: Identity) -> list[_Ratio]:
    if not 2 <= len(identity.terms) <= 12:
        return []
    masks = tuple(map(branch.signs, identity.nodes))
    return [_Ratio(identity, *found) for found in _balances(identity.shape, masks)]


@lru_cache(maxsize=1 << 12)
def _balances(shape: Shape, masks: tuple[int, ...]) -> list[tuple[int, int, bool]]:
    signs, found = term_signs(shape, masks), []
    for larger, sign in enumerate(signs):
        if sign in (POSITIVE, NEGATIVE) and sum(bool(mask & sign) for mask in signs) == 1:
            opposed = [k for k, mask in enumerate(signs) if mask == times(sign, NEGATIVE)]
            found += [(larger, smaller, len(opposed) > 1) for smaller in opposed]
    return found
