"""Certificates about a claim's formula: a point that refutes it, or the steps that prove it.

A proof assumes that the hypothesis is true and the conclusion false. Each step narrows the signs that some
node can have, until a node has none left. Nothing is searched for.
docs/proving.md says why each lemma is true.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations, product

from .fields import Caveat, Fields, typed
from .irrationals import defining_signs
from .limits import Rejected, in_budget, require, require_bits, require_sweep
from .matrices import determinant, transposed
from .nodes import Formula, Node, title
from .polynomials import Range, sign_on
from .radicals import bits, bounded
from .rules import (
    ANY,
    AT_LEAST_0,
    NEGATIVE,
    NIL,
    POSITIVE,
    SIGN_NAMES,
    balancing,
    consistent,
    mask_of,
    rule_of,
    term_signs,
    times,
)
from .situation import Identity, Situation


def check_refutation(fields: Fields) -> Iterator[str]:
    (claim, caveat), formula = title(fields), Formula(fields)
    values = formula.values_at(fields)
    require(values[formula.hypothesis], "the hypothesis is false at the point")
    require(not values[formula.conclusion], "the conclusion is true at the point")
    yield from formula.described()
    yield f"the formula of '{claim}' is false at {formula.point_text(values)}"
    yield Caveat(caveat)


def check_proof(fields: Fields) -> Iterator[str]:
    (claim, caveat), formula = title(fields), Formula(fields)
    known, vacuous = Situation(formula), fields.get("vacuous", bool)
    for name, values in formula.choices.items():
        gaps = [known.gap(formula.unknowns[name], formula.node("const", value=value)) for value in values]
        require(gaps, "an unknown has no choices")
        known.narrow(reduce(partial(formula.node, "mul"), gaps), NIL)
    known.narrow(formula.hypothesis, POSITIVE)
    if not vacuous:
        known.narrow(formula.conclusion, NIL)
    formula.extend(fields.get("more_nodes", list))
    _follow(known, fields)
    yield from formula.described()
    if fields.has("point"):
        at_point = formula.values_at(fields)
        require(at_point[formula.hypothesis], "the hypothesis is false at the point")
        if formula.hypothesis.op != "truth":
            yield f"the hypothesis is met at {formula.point_text(at_point)}"
    elif not vacuous:
        yield Caveat("that the hypothesis can be met")
    if vacuous:
        yield f"no real values meet the hypothesis of '{claim}'"
    else:
        yield f"the formula of '{claim}' holds for all real values of its unknowns"
    yield Caveat(caveat)


def _follow(known: Situation, fields: Fields) -> None:
    for step in fields.objects("steps"):
        check = _STEPS[step.choice("step", _STEPS)]
        try:
            check(known, step)
        except Rejected as fault:
            place = step.place("")
            raise fault if str(fault).startswith(place) else Rejected(f"{place[:-1]}: {fault}") from None
        if known.closed:
            step.finish()
            return
    require(known.closed, f"{fields.place('steps')} reach no contradiction")


def _signs(known: Situation, fields: Fields) -> None:
    for place in fields.get("nodes", list):
        rule = rule_of(known.formula.at(place, "nc"), known.formula.node)
        if rule is None:
            raise Rejected(f"node {place} has no rule of signs")
        for node, mask in zip(rule[1], consistent(rule[0], known.masks(rule[1])), strict=True):
            known.narrow(node, in_budget() * mask)


def _identity(known: Situation, fields: Fields) -> None:
    nodes, _, shape = known.identity(fields)
    about = known.formula.at(fields.get("about", int))
    require(about in nodes, "an identity is about a node that it does not hold")
    known.narrow(about, balancing(shape, known.masks(nodes), nodes.index(about)))


def _case(known: Situation, fields: Fields) -> None:
    node = known.formula.at(fields.get("node", int), "nc")
    mask = SIGN_NAMES[fields.choice("sign", SIGN_NAMES)]
    inner = known.branch()
    inner.narrow(node, mask)
    _follow(inner, fields)
    known.narrow(node, ANY ^ mask)


def _substitute(known: Situation, fields: Fields) -> None:
    known.substitute(known.formula.at(fields.get("node", int)), known.formula.at(fields.get("value", int)))


def _name(known: Situation, fields: Fields) -> None:
    value = known.formula.at(fields.get("value", int))
    known.narrow(known.gap(known.introduce(fields.get("unknown", int), [value]), value), NIL)


def _name_sign(known: Situation, fields: Fields) -> None:
    """A new unknown s = ±1 with |value| = s·value."""
    value, make = known.formula.at(fields.get("value", int)), known.formula.node
    unknown = known.introduce(fields.get("unknown", int), [value])
    known.narrow(known.gap(make("abs", value), make("mul", unknown, value)), NIL)
    known.make_unit(unknown)


def _unit(known: Situation, fields: Fields) -> None:
    node, make = known.formula.at(fields.get("node", int)), known.formula.node
    gap = known.gap(make("pow", node, value=2), make("const", value=Fraction(1)))
    require(known.signs(gap) == NIL, "a square is not known to be 1")
    known.make_unit(node)


def _by_coefficients(known: Situation, fields: Fields) -> None:
    """A polynomial has the sign that its coefficients share, within known bounds on its variables."""
    formula, ranges = known.formula, {}
    for bound in fields.objects("bounds"):
        node, ends, strict = formula.at(bound.get("node", int)), [], []
        for key, wrong in (("low", NEGATIVE), ("high", POSITIVE)):
            end = formula.rational(bound.get(key, str)) if bound.has(key) else None
            signs = NIL if end is None else known.signs(known.gap(node, formula.node("const", value=end)))
            require(not signs & wrong, f"{bound.place(key)} is not a known bound")
            ends.append(end)
            strict.append(not signs & NIL)
        low, high = ends
        require(low is None or high is None or low < high, f"{bound.place('low')} is not below the other end")
        ranges[known.variables.shift(node)] = Range(low, high, *strict)
    node = formula.at(fields.get("node", int))
    polynomial, divisors = known.expansions[node]
    require(not divisors, "the coefficients are read from something that is no polynomial")
    known.narrow(node, sign_on(known.reduced(polynomial), ranges))


def _by_logarithms(known: Situation, fields: Fields) -> None:
    """Ratios that are at least 1 have a product that is at least 1, and above 1 if one of them is."""
    exponents, constant, strict = Counter[Node](), Fraction(1), False
    for ratio in fields.objects("ratios"):
        nodes, numbers, shape = known.identity(ratio)
        signs, power = term_signs(shape, known.masks(nodes)), ratio.count("power")
        require(power and len(signs) > 1, "a ratio lacks a power or its two terms")
        # The first term balances the others, which share a sign. So it is at least as large as the second.
        require(signs[1] in (POSITIVE, NEGATIVE), "the smaller term of a ratio may be zero")
        require(signs[0] == times(signs[1], NEGATIVE), "the larger term of a ratio has no known sign")
        require(not any(mask & signs[0] for mask in signs[2:]), "the other terms of a ratio may cancel")
        strict |= signs[1] in signs[2:]
        for side, direction in ((0, power), (1, -power)):
            require_bits((bits(numbers[side]) - 1) * power)
            constant = bounded(constant * abs(numbers[side]) ** direction)
            for place, exponent in shape[side][1]:
                exponents[nodes[place]] += direction * exponent
    require(not any(exponents.values()), "the ratios do not cancel")
    require(constant < 1 or (constant == 1 and strict), "the product of the ratios is no contradiction")
    known.closed = True


def _square(known: Situation, fields: Fields, key: str) -> list[list[Node]]:
    rows = known.formula.square(fields.get(key, list))
    require(rows, "a matrix is not square")
    require_sweep(len(rows))
    return rows


def _symmetric(known: Situation, fields: Fields, key: str = "matrix") -> list[list[Node]]:
    rows = _square(known, fields, key)
    require(rows == transposed(rows), "a matrix is not symmetric")
    return rows


def _minor(known: Situation, rows: list[list[Node]], items: range | tuple[int, ...]) -> Node:
    entries = [rows[i][j] for i in items for j in items if in_budget()]
    if all(entry.op == "const" for entry in entries):
        value = determinant([[rows[i][j].value for j in items] for i in items])
        return known.formula.node("const", value=value)
    return known.formula.node("det", *entries, value=len(items)) if len(items) > 1 else entries[0]


def _minors(known: Situation, rows: list[list[Node]]) -> Iterator[Node]:
    items = range(len(rows))
    return (_minor(known, rows, subset) for size in items for subset in combinations(items, size + 1))


def _semidefinite(known: Situation, rows: list[list[Node]]) -> bool:
    return not any(known.signs(minor) & NEGATIVE for minor in _minors(known, rows))


def _by_definite(known: Situation, fields: Fields) -> None:
    """Sylvester's criterion: a positive definite matrix has only positive principal minors."""
    rows = _symmetric(known, fields)
    leading = [known.signs(_minor(known, rows, range(size + 1))) == POSITIVE for size in range(len(rows))]
    require(
        all(leading) or (leading[-1] and _semidefinite(known, rows)), "a matrix is not known to be definite"
    )
    for minor in _minors(known, rows):
        known.narrow(minor, POSITIVE)


def _by_cholesky(known: Situation, fields: Fields) -> None:
    """A positive semidefinite matrix is L D Lᵀ, with L unit lower triangular and D diagonal, not negative."""
    rows, make = _symmetric(known, fields), known.formula.node
    require(_semidefinite(known, rows), "a matrix is not known to be semidefinite")
    entries = [entry for row in rows for entry in row]
    new = [
        [known.introduce(k, entries) for k in typed(row, list, "a row")]
        for row in fields.get("unknowns", list)
    ]
    require([*map(len, new)] == [*range(1, len(rows) + 1)], "the unknowns do not form a triangle")
    for i, row in enumerate(new):  # D is on the diagonal of the triangle, and L below it
        known.narrow(row[i], AT_LEAST_0)
        for j in range(i + 1):
            products = ([new[k][k], *(new[m][k] for m in (i, j) if m > k)] for k in range(j + 1))
            value = reduce(partial(make, "add"), (reduce(partial(make, "mul"), part) for part in products))
            known.narrow(known.gap(value, rows[i][j]), NIL)


def _by_definition(known: Situation, fields: Fields) -> None:
    node = known.formula.at(fields.get("node", int))
    require(node.op in ("eig", "root"), "a definition is of no eigenvalue or root")
    for fact, mask in defining_signs(node, known.formula.node):
        known.narrow(fact, in_budget() * mask)


def _by_congruence(known: Situation, fields: Fields) -> None:
    """A sum of matrices c Pᵀ H P, with c > 0 and H positive semidefinite, has no negative principal minor."""
    rows, parts = _square(known, fields, "matrix"), []
    for part in fields.objects("parts"):
        weight = known.formula.rational(part.get("weight", str))
        outer, inner = _square(known, part, "outer"), _symmetric(known, part, "inner")
        require(weight > 0, "a weight is not positive")
        require(len(outer) == len(inner) == len(rows), "the matrices differ in size")
        require(_semidefinite(known, inner), "a matrix is not known to be semidefinite")
        parts.append((weight, outer, inner))
    pairs, make = list(product(range(len(rows)), repeat=2)), known.formula.node
    for i, j in pairs:
        nodes, weights = [rows[i][j]], [Fraction(-1)]
        for (weight, P, H), (a, b) in product(parts, pairs):
            nodes.append(make("mul", make("mul", P[a][i], H[a][b]), P[b][j]))
            weights.append(weight * in_budget())
        shape = [(mask_of(weight), [(place, 1)]) for place, weight in enumerate(weights)]
        known.require_zero(Identity(nodes, weights, shape), known.expansions)
    for minor in _minors(known, rows):
        known.narrow(minor, AT_LEAST_0)


_STEPS: dict[str, Callable[[Situation, Fields], None]] = {
    "signs": _signs,
    "identity": _identity,
    "case": _case,
    "substitute": _substitute,
    "unit": _unit,
    "name": _name,
    "name-sign": _name_sign,
    "coefficients": _by_coefficients,
    "logarithms": _by_logarithms,
    "definite": _by_definite,
    "cholesky": _by_cholesky,
    "definition": _by_definition,
    "congruence": _by_congruence,
}
