"""The rules that the independences of every regular Gaussian obey, as clauses.

With m statements, the literal s + 1 says that the minor a(ij|K) of statement number s is zero, m + s + 1 that
it is positive, and 2m + s + 1 that it is negative. docs/implications.md states each rule.

Further rules come from a linear program. A *bound* says that a linear form in the log p(S) and log |a(ij|K)|
is not negative. If bounds add up to zero with positive weights, none of them is strict. In a form, a set S is
its bit mask, and statement s is the unknown 2^n + s.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain, combinations, permutations
from typing import Any, NamedTuple, TypeAlias

from exactpma.implications.statements import all_statements, statement_number
from exactpma.linalg.subsets import bits, mask_of
from exactpma.runtime.budget import poll

Clause: TypeAlias = tuple[int, ...]


class RuleSite(NamedTuple):
    """Where a rule applies. A sign relation also has `extra`, which holds i, j, both or neither."""

    i: int
    j: int
    k: int
    given: tuple[int, ...]
    extra: tuple[int, ...] = ()


class Rule(NamedTuple):
    """`detail` is what the checker needs to rebuild the clauses: a site, weighted bounds, or statements."""

    name: str
    detail: Any
    clauses: Sequence[Clause]


def literal(n: int, s: int, sign: int) -> int:
    return sign % 3 * len(all_statements(n)) + s + 1


def one_sign_each(n: int) -> Iterator[Clause]:
    for s in range(len(all_statements(n))):
        signs = tuple(literal(n, s, sign) for sign in (0, 1, -1))
        yield signs
        yield from ((-a, -b) for a, b in combinations(signs, 2))


def _sites(n: int) -> Iterator[RuleSite]:
    for i, j, k in permutations(range(n), 3):
        others = [x for x in range(n) if x not in (i, j, k)]
        for size in range(n - 2):
            yield from (RuleSite(i, j, k, given) for given in combinations(others, size))


@cache
def axioms(n: int) -> Sequence[Rule]:
    """Every instance of the four gaussoid axioms."""
    found = []
    for site in _sites(n):
        i, j, k, given, _ = site
        ij, ik, jk, ij_k, ik_j = (
            statement_number(n, a, b, (*given, *more)) + 1
            for a, b, *more in ((i, j), (i, k), (j, k), (i, j, k), (i, k, j))
        )
        found.append(Rule("semigraphoid", site, [(-ij, -ik_j, ik), (-ij, -ik_j, ij_k)]))
        if j < k:
            found.append(Rule("intersection", site, [(-ij_k, -ik_j, ij), (-ij_k, -ik_j, ik)]))
            found.append(Rule("composition", site, [(-ij, -ik, ij_k), (-ij, -ik, ik_j)]))
        if i < j:
            found.append(Rule("weak transitivity", site, [(-ij, -ij_k, ik, jk)]))
    return found


@cache
def relation(n: int, site: RuleSite) -> tuple[int, int, int, int]:
    """The statements of a(ij|kL) p(M) - a(ij|L) p(kM) + a(ik|X) a(jk|Y) = 0, where M is L with `extra`."""
    i, j, k, given, extra = site
    return (
        statement_number(n, i, j, (*given, k)),
        statement_number(n, i, j, given),
        statement_number(n, i, k, {*given, *extra} - {i}),
        statement_number(n, j, k, {*given, *extra} - {j}),
    )


@cache
def sign_rules(n: int) -> Sequence[Rule]:
    """If one term of a relation has a sign, another has the opposite sign."""
    found = []
    for i, j, k, given, _ in _sites(n):
        for extra in ((), (i,), (j,), (i, j)) if i < j else ():
            site, clauses = RuleSite(i, j, k, given, extra), list[Clause]()
            a, b, c, d = relation(n, site)
            for sign in (1, -1):
                first, second = literal(n, a, sign), literal(n, b, -sign)
                against = literal(n, a, -sign), literal(n, b, sign)
                for side in (1, -1):
                    # Both sides together say that the product has the opposite sign.
                    product = literal(n, c, side), literal(n, d, side * sign)
                    clauses += [(-first, against[1], *product), (-second, against[0], *product)]
                    clauses.append((-product[0], -product[1], *against))
            found.append(Rule("signs", site, clauses))
    return found


def switching(n: int, dependent: int) -> Rule:
    """Negating variables keeps every independence, so minors along a forest may be taken as not negative."""
    tree, chosen = list(range(n)), []
    for s in chain(bits(dependent), (statement_number(n, 0, j, ()) for j in range(1, n))):
        i, j, _ = all_statements(n)[s]
        if tree[i] != tree[j]:
            tree = [tree[i] if part == tree[j] else part for part in tree]
            chosen.append(s)
            if len(chosen) == n - 1:
                break
    return Rule("switching", chosen, [(-literal(n, s, -1),) for s in chosen])


@cache
def _axiom_masks(n: int) -> Mapping[int, Sequence[tuple[int, int]]]:
    """The premises and the alternative conclusions of each clause, filed under its first premise."""
    found: dict[int, list[tuple[int, int]]] = {s: [] for s in range(len(all_statements(n)))}
    for rule in axioms(n):
        for first, second, *conclusions in rule.clauses:
            premises = 1 << -first - 1 | 1 << -second - 1
            found[-first - 1].append((premises, sum(1 << x - 1 for x in conclusions)))
    return found


def closure_within(n: int, gaussoid: int) -> Callable[[int], int]:
    """What the axioms derive from some statements of a gaussoid, when all outside it are known to fail."""
    steps = [
        (premises, left)
        for s, clauses in _axiom_masks(n).items()
        if gaussoid >> s & 1
        for premises, conclusions in clauses
        if premises & gaussoid == premises and (left := conclusions & gaussoid).bit_count() == 1
    ]

    def closure(known: int) -> int:
        before = None
        while known != before:
            before = known
            for premises, conclusion in steps:
                if known & premises == premises:
                    known |= conclusion
        return known

    return closure


class Bound(NamedTuple):
    """The form is at least 0 where all of `needs` hold, and above 0 if `strict` holds too."""

    kind: str
    detail: Any
    form: Mapping[int, int]
    needs: Clause
    strict: Clause | None


@cache
def _submodular(n: int, s: int, independent: bool) -> Sequence[Bound]:
    """From p(iK) p(jK) - p(ijK) p(K) = a(ij|K)²."""
    i, j, given = all_statements(n)[s]
    base = mask_of(given)
    form = {base | 1 << i: 1, base | 1 << j: 1, base | 1 << i | 1 << j: -1, base: -1}
    reverse = Bound("independent", s, {unknown: -x for unknown, x in form.items()}, (s + 1,), None)
    return [Bound("submodular", s, form, (), (-s - 1,)), *[reverse] * independent]


@cache
def _correlation(n: int, s: int) -> Bound:
    """A partial correlation is below 1 in size."""
    i, j, given = all_statements(n)[s]
    form = {mask_of([i, *given]): 1, mask_of([j, *given]): 1, (1 << n) + s: -2}
    return Bound("correlation", s, form, (-s - 1,), ())


@lru_cache(1 << 15)
def _terms(n: int, site: RuleSite, *signs: int) -> Sequence[Bound]:
    """Of three terms that sum to 0, the one with a sign of its own is the largest."""
    a, b, c, d = statements = relation(n, site)
    sign, base, found = dict(zip(statements, signs, strict=True)), mask_of(site.given + site.extra), []
    factors, values = ((a,), (b,), (c, d)), (sign[a], -sign[b], sign[c] * sign[d])
    unknowns = [[(1 << n) + s for s in term] for term in factors]
    unknowns[0].append(base)
    unknowns[1].append(base | 1 << site.k)
    for large, small, third in permutations(range(3)):
        if values[small] and values[third] in (0, values[small]):
            form = dict.fromkeys(unknowns[large], 1) | dict.fromkeys(unknowns[small], -1)
            if values[third]:
                needs = tuple(literal(n, s, sign[s]) for s in (*factors[small], *factors[third]))
            else:
                vanishing = next(s for s in factors[third] if not sign[s])
                needs = (vanishing + 1, *(-s - 1 for s in factors[small]))
            strict = () if values[third] else None
            found.append(Bound("terms", (site, signs, large, small), form, needs, strict))
    return found


def _bounds(n: int, signs: Sequence[int], magnitudes: bool) -> Iterator[Bound]:
    for s, sign in enumerate(signs):
        yield from _submodular(n, s, not sign)
    if magnitudes:
        yield from (_correlation(n, s) for s, sign in enumerate(signs) if sign)
        for rule in sign_rules(n):
            a, b, c, d = relation(n, rule.detail)
            yield from _terms(n, rule.detail, signs[a], signs[b], signs[c], signs[d])


def contradiction(n: int, signs: Sequence[int], magnitudes: bool) -> Rule | None:
    """A rule that these signs of the minors break. Without `magnitudes` it uses principal minors alone."""
    from exactpma.prover.programs import cancelling_weights

    bounds = list(_bounds(n, signs, magnitudes))
    is_strict = [b.strict is not None and (b.kind != "submodular" or signs[b.detail] != 0) for b in bounds]
    costs = [1 + len(bound.needs) for bound in bounds]  # a rule that needs few signs says more
    weights = cancelling_weights([bound.form for bound in bounds], is_strict, costs=costs)
    poll()  # a program that ran out of time also gives no weights
    if not weights:
        return None
    weighted = [(bounds[k], weights[k]) for k in sorted(weights)]
    used = [bound for bound, _ in weighted]
    unless = dict.fromkeys(-x for bound in used for x in bound.needs)
    strict = dict.fromkeys(bound.strict for bound in used if bound.strict is not None)
    clauses = [tuple(unless | dict.fromkeys(-x for x in more)) for more in ([()] if () in strict else strict)]
    return Rule("logarithms", weighted, clauses)
