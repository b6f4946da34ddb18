"""Implications between the independences of a regular Gaussian, and what such a Gaussian can realise.

A certificate only names the rules that it uses, and their clauses are rebuilt here. With m statements in
CInet's order, the literals s + 1, m + s + 1 and 2m + s + 1 say that the minor a(ij|K) of statement s is zero,
positive and negative.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, permutations, product
from math import factorial

from .fields import Fields, matrix_text, number_text, typed
from .graphical import conditions
from .limits import Rejected, in_budget, require
from .matrices import Forest, Matrix, determinant, is_definite, is_rational, submatrix, transposed
from .radicals import Number

Clause = Sequence[int]
Form = list[tuple[object, int]]

MOST_VARIABLES = 9
_AXIOMS = ("semigraphoid", "intersection", "composition", "weak transitivity")
_SIGNS = {"0": 0, "+": 1, "-": -1}


class Statements:
    """The statements ij|K on n variables, each known by the literal which says that it holds."""

    def __init__(self, n: int) -> None:
        require(2 <= n <= MOST_VARIABLES, f"there must be 2 to {MOST_VARIABLES} variables")
        self.n, pairs = n, combinations(range(n), 2)
        self.triples = [(i, j, frozenset(given)) for i, j in pairs for given in conditions(n, i, j, n)]
        self._literals = {triple: s for s, triple in enumerate(self.triples, 1)}

    def of(self, i: int, j: int, given: Iterable[int]) -> int:
        return self._literals[min(i, j), max(i, j), frozenset(given)]

    def signed(self, statement: int, sign: int) -> int:
        return statement + sign % 3 * len(self.triples)

    def variables(self, text: object, count: int) -> tuple[list[int], set[int]]:
        """Of a text such as 12|34, the `count` variables before the bar and those after it."""
        match = re.fullmatch(rf"([1-{self.n}]{{{count}}})\|([1-{self.n}]*)", typed(text, str, "a statement"))
        if not match or len(set(match[0])) < len(match[0]):
            raise Rejected(f"a statement or a place must have {count} variables, a bar, and other variables")
        return [int(x) - 1 for x in match[1]], {int(x) - 1 for x in match[2]}

    def read(self, text: object) -> int:
        (i, j), given = self.variables(text, 2)
        return self.of(i, j, given)

    def read_statements(self, fields: Fields, key: str) -> list[int]:
        return [self.read(text) for text in fields.get(key, list) if in_budget()]

    def minor(self, matrix: Matrix, statement: int) -> Number:
        i, j, given = self.triples[statement - 1]
        return determinant([[matrix[a][b] for b in (j, *given)] for a in (i, *given)])


def rule_clauses(rule: Fields, space: Statements, forest: Forest) -> Iterable[Clause]:
    name = rule.choice("rule", (*_AXIOMS, "signs", "switching", "logarithms"))
    if name in _AXIOMS:
        (i, j, k), given = space.variables(rule.get("at", str), 3)
        return _axiom(space, name, i, j, k, given)
    if name == "signs":
        return _sign_clauses(space, _relation(rule, space)[0])
    if name == "logarithms":
        return _logarithm_clauses(rule, space)
    # Negating variables keeps every independence and every other rule, and sets the signs along a forest.
    chosen = space.read_statements(rule, "forest")
    require(all(forest.join(*space.triples[s - 1][:2]) for s in chosen), "the switched pairs hold a cycle")
    return [[-space.signed(s, -1)] for s in chosen]


def _axiom(space: Statements, name: str, i: int, j: int, k: int, given: set[int]) -> list[Clause]:
    ij, ik, jk = space.of(i, j, given), space.of(i, k, given), space.of(j, k, given)
    ij_k, ik_j = space.of(i, j, given | {k}), space.of(i, k, given | {j})
    if name == "weak transitivity":
        return [[-ij, -ij_k, ik, jk]]
    a, b, *conclusions = {
        "semigraphoid": (ij, ik_j, ik, ij_k),
        "intersection": (ij_k, ik_j, ij, ik),
        "composition": (ij, ik, ij_k, ik_j),
    }[name]
    return [[-a, -b, conclusion] for conclusion in conclusions]


def all_axioms(space: Statements) -> Iterator[Clause]:
    for (a, b, given), name in product(space.triples, _AXIOMS):
        for (i, j), k in product(permutations((a, b)), set(range(space.n)) - {a, b, *given}):
            yield from _axiom(space, name, i, j, k, set(given))


def _relation(fields: Fields, space: Statements) -> tuple[list[int], frozenset[int], frozenset[int]]:
    """Of a(ij|kL) p(M) - a(ij|L) p(kM) + a(ik|M-i) a(jk|M-j) = 0: the four statements, M and kM."""
    (i, j, k), given = space.variables(fields.get("at", str), 3)
    extra = fields.choice("with", ("", f"{i + 1}", f"{j + 1}", f"{i + 1}{j + 1}"))
    base = frozenset(given | {int(x) - 1 for x in extra})
    four = [space.of(i, j, given | {k}), space.of(i, j, given), space.of(i, k, base - {i})]
    return [*four, space.of(j, k, base - {j})], base, base | {k}


def _sign_clauses(space: Statements, statements: list[int]) -> Iterator[Clause]:
    """If one term has a sign, another has the opposite sign."""
    a, b, c, d = statements
    for sign, side in product((1, -1), repeat=2):
        first, second = space.signed(a, sign), space.signed(b, -sign)
        first_opposite, second_opposite = space.signed(a, -sign), space.signed(b, sign)
        factors = [space.signed(c, side), space.signed(d, side * sign)]
        yield [-factors[0], -factors[1], first_opposite, second_opposite]
        # One of these two holds for each side exactly when the product has the opposite sign.
        yield [-first, second_opposite, *factors]
        yield [-second, first_opposite, *factors]


def _logarithm_clauses(rule: Fields, space: Statements) -> list[Clause]:
    """Forms that are not negative, and sum to zero with positive weights, are all zero."""
    total, unless, strict = Counter[object](), list[int](), list[Clause]()
    for bound in rule.objects("bounds"):
        require((weight := bound.rational("weight")) > 0, f"{bound.place('weight')} must be positive")
        form, needs, more = _bound(bound, space)
        for unknown, x in form:
            total[unknown] += weight * x
        unless += [-x for x in needs]
        strict += [] if more is None else [more]
    require(not any(total.values()), f"{rule.place('bounds')} do not sum to zero")
    return [unless + [-x for x in more] for more in strict]


def _bound(bound: Fields, space: Statements) -> tuple[Form, Clause, Clause | None]:
    """A form in log p(S) and log |a(s)|; when it is at least 0; and what more, if any, puts it above 0."""
    kind = bound.choice("bound", ("submodular", "independent", "correlation", "terms"))
    if kind != "terms":
        i, j, given = space.triples[(s := space.read(bound.get("of", str))) - 1]
        form: Form = [(given | {i}, 1), (given | {j}, 1)]
        if kind == "correlation":
            return [*form, (s, -2)], [-s], []
        form += [(given | {i, j}, -1), (given, -1)]
        return (form, [], [-s]) if kind == "submodular" else ([(x, -y) for x, y in form], [s], None)
    (a, b, c, d), first, second = _relation(bound, space)
    text, large, small = bound.get("signs", str), bound.count("large"), bound.count("small")
    require(
        re.fullmatch("[0+-]{4}", text) and large != small and max(large, small) < 3, "a bound is malformed"
    )
    sign = {s: _SIGNS[mark] for s, mark in zip((a, b, c, d), text, strict=True)}
    factors, values, third = ([a], [b], [c, d]), (sign[a], -sign[b], sign[c] * sign[d]), 3 - large - small
    require(values[small] and values[third] in (0, values[small]), "these signs do not bound these terms")
    unknowns: tuple[list[object], ...] = ([a, first], [b, second], [c, d])
    form = [(x, 1) for x in unknowns[large]] + [(x, -1) for x in unknowns[small]]
    if values[third]:
        return form, [space.signed(s, sign[s]) for s in factors[small] + factors[third]], []
    return form, [next(s for s in factors[third] if not sign[s]), *(-s for s in factors[small])], None


class Clauses:
    def __init__(self, clauses: Iterable[Clause]) -> None:
        self._with: dict[int, list[set[int]]] = defaultdict(list)
        self._units: list[int] = []
        for clause in clauses:
            self.add(clause)

    def add(self, clause: Clause) -> None:
        in_budget()
        for x in (literals := set(clause)):
            self._with[x].append(literals)
        self._units += literals if len(literals) == 1 else ()

    def imply(self, clause: Clause) -> bool:
        """Whether unit propagation meets a contradiction once the clause is denied."""
        queue = [*self._units, *(-x for x in clause)]
        false = {-x for x in queue}
        for x in queue:
            if x in false:
                return True
            for literals in self._with[-x] if in_budget() else ():
                if not (free := literals - false):
                    return True
                if len(free) == 1 and -(unit := free.pop()) not in false:
                    false.add(-unit)
                    queue.append(unit)
        return False


def check_implication(fields: Fields) -> Iterator[str]:
    space, premises, conclusions, claim = _question(fields)
    _check_contradiction(fields, space, premises, conclusions)
    yield f"every regular Gaussian obeys {claim}"


def check_non_implication(fields: Fields) -> Iterator[str]:
    space, premises, conclusions, claim = _question(fields)
    matrix = _definite(fields, "covariance", space.n)
    require(not any(space.minor(matrix, s) for s in premises), "a premise fails in the covariance")
    require(all(space.minor(matrix, s) for s in conclusions), "a conclusion holds in the covariance")
    yield f"the positive definite covariance {matrix_text(fields.get('covariance', list))} refutes {claim}"


def check_unrealisable(fields: Fields) -> Iterator[str]:
    space, independent, dependent, description = _structure(fields, "01*")
    _check_contradiction(fields, space, independent, dependent)
    yield f"no regular Gaussian has {description}"


def check_realisable(fields: Fields) -> Iterator[str]:
    """Brouwer's theorem puts a zero of the equations in the box; implications/boxes.py has the argument."""
    space, independent, dependent, description = _structure(fields, "01")
    n, equations, r = space.n, space.read_statements(fields, "equations"), fields.rational("radius")
    centre, pairs = _definite(fields, "centre", n), list(combinations(range(n), 2))
    bounded = all(centre[a][a] == 1 for a in range(n)) and all(abs(centre[a][b]) + r <= 1 for a, b in pairs)
    require(r > 0 and bounded, "the box must have a positive radius, a diagonal of 1, and no entry above 1")
    drift = n * factorial(n) * r
    steady = [determinant(submatrix(centre, range(k))) for k in range(1, n + 1)]
    steady += [abs(space.minor(centre, s)) for s in dependent]
    require(min(steady) > drift, "a minor that must not vanish may vanish in the box")

    def moved(a: int, b: int, step: int) -> Matrix:
        return [[x + step * ({i, j} == {a, b}) for j, x in enumerate(row)] for i, row in enumerate(centre)]

    # A minor is at most quadratic in each entry, so central differences are exact.
    ends = [(moved(a, b, 1), moved(a, b, -1)) for a, b in pairs]
    jacobian = [[(space.minor(up, s) - space.minor(down, s)) / 2 for up, down in ends] for s in equations]
    error = max((abs(space.minor(centre, s)) for s in equations), default=0) + n * drift * r
    gram = [
        [sum(x * y for x, y in zip(u, v, strict=True)) for v in jacobian if in_budget()] for u in jacobian
    ]
    for k, row in enumerate(gram):
        row[k] -= len(equations) * (error / r) ** 2
    require(is_definite(gram), "the equations need not have a common zero in the box")
    known = Clauses([*([s] for s in equations), *([-s] for s in dependent), *all_axioms(space)])
    require(all(known.imply([s]) for s in independent), "the axioms do not give the rest from the equations")
    yield f"a regular Gaussian has {description}: its correlations are within {number_text(r)} of the centre"


def _question(fields: Fields) -> tuple[Statements, list[int], list[int], str]:
    space = Statements(fields.count("n"))
    premises = space.read_statements(fields, "premises")
    conclusions = space.read_statements(fields, "conclusions")
    require(conclusions, "there is no conclusion")
    claim = f"{', '.join(fields.get('premises', list))} ⇒ {' or '.join(fields.get('conclusions', list))}"
    return space, premises, conclusions, claim.strip()


def _structure(fields: Fields, marks: str) -> tuple[Statements, list[int], list[int], str]:
    cinet = fields.get("cinet", str)
    sizes = {n * (n - 1) << n >> 3: n for n in range(2, MOST_VARIABLES + 1)}
    require(len(cinet) in sizes and set(cinet) <= set(marks), "cinet is no CInet string")
    independent, dependent = ([s for s, x in enumerate(cinet, 1) if x == mark] for mark in "01")
    description = f"the structure {cinet}" if len(cinet) <= 80 else "the structure in the file"
    return Statements(sizes[len(cinet)]), independent, dependent, description


def _definite(fields: Fields, key: str, n: int) -> Matrix:
    matrix = fields.to_square(fields.get(key, list), key, n, f"{n} rows and columns")
    require(is_rational(matrix) and matrix == transposed(matrix), f"{key} must be rational and symmetric")
    require(is_definite(matrix), f"{key} is not positive definite")
    return matrix


def _check_contradiction(fields: Fields, space: Statements, true: list[int], false: list[int]) -> None:
    known, forest = Clauses([*([s] for s in true), *([-s] for s in false)]), Forest()
    for s in range(1, len(space.triples) + 1):
        known.add(signs := [space.signed(s, sign) for sign in (0, 1, -1)])
        for a, b in combinations(signs, 2):
            known.add([-a, -b])
    for rule in fields.objects("rules"):
        for clause in rule_clauses(rule, space, forest):
            known.add(clause)
    for number, literals in enumerate(fields.get("lemmas", list), 1):
        lemma = [typed(x, int, "a literal") for x in typed(literals, list, "a lemma")]
        require(lemma and all(0 < abs(x) <= 3 * len(space.triples) for x in lemma), "a lemma is malformed")
        require(known.imply(lemma), f"lemma {number} does not follow by unit propagation")
        known.add(lemma)
    require(known.imply([]), "the rules and lemmas give no contradiction by unit propagation")
