"""The unknowns of a search, and *charts*: parametrisations on which some hypotheses hold by construction.

Each chart is drawn at random: one side of each `or`, the entry for which each equation is solved, the rank of
a Gram matrix. Some set entries to 0 first, to reach the cases in which a solved entry's coefficient vanishes.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property, reduce
from itertools import islice, pairwise
from random import Random

from exactpma.engines.layout import Layout
from exactpma.formula import nodes
from exactpma.formula.evaluation import evaluate
from exactpma.formula.nodes import FALSE, ONE, ZERO, Node
from exactpma.spaces.coded import Coded
from exactpma.spaces.entries import Values
from exactpma.spaces.grid import Grid

REACH = 10**12  # no position is further from 0, so that floats count exactly
_MOST_ALTERNATIVES = 64
_MOST_VALUES_TRIED = 4  # an entry with no more is quicker to try than to solve for
_MOST_EQUATIONS, _MOST_NODES, _MOST_TRIED = 200, 3_000, 12


class Domain:
    """A value is `origin + step·position`, or `table[position]`. A finite set has whole positions."""

    def __init__(self, values: Values) -> None:
        self.values, self.endless = values, values.finite is None
        self.origin, self.step, self.low, self.high = Fraction(0), Fraction(1), -REACH, REACH
        self.table: Sequence[Fraction] = ()
        if values.size is None:
            return
        ordered = sorted(islice(values, 2) if isinstance(values.finite, range) else values)
        gaps = {b - a for a, b in pairwise(ordered)}
        if len(gaps) > 1:
            self.table, self.low, self.high = ordered, 0, values.size - 1
            return
        self.step = gaps.pop() if gaps else self.step
        middle = min(max(round(-values.least / self.step), 0), values.size - 1)
        self.origin = values.least + middle * self.step
        self.low, self.high = max(-middle, -REACH), min(values.size - 1 - middle, REACH)

    @property
    def size(self) -> int:
        return self.high - self.low + 1

    @cached_property
    def floats(self) -> list[float]:
        return list(map(as_float, self.table))

    def value(self, position: Fraction) -> Fraction:
        return self.table[int(position)] if self.table else self.origin + self.step * position

    def position(self, value: Fraction) -> float:
        found = bisect_left(self.table, value) if self.table else (value - self.origin) / self.step
        return float(min(max(found, self.low), self.high))

    def holding(self, term: Node) -> list[Node] | None:
        """The conditions under which the term is one of these values; None if they are too long."""
        if self.endless:
            return [] if 0 in self.values else [nodes.negation(nodes.equal(term, nodes.ZERO))]
        if self.table:
            options = (nodes.equal(term, nodes.const(value)) for value in self.table)
            return [nodes.some(options)] if self.size <= _MOST_ALTERNATIVES else None
        place = nodes.div(nodes.sub(term, nodes.const(self.origin)), nodes.const(self.step))
        return [
            nodes.at_most(nodes.const(self.low), place),
            nodes.at_most(place, nodes.const(self.high)),
            nodes.equal(place, nodes.floor(nodes.add(place, nodes.const(Fraction(1, 2))))),
        ]


def as_float(value: Fraction) -> float:
    try:
        return float(value)
    except OverflowError:
        return 1e300 if value > 0 else -1e300


REALS = Domain(Values(None))
_SIGNS = Domain(Values([1, -1]))


class Unknowns:
    """Those of the grids. A signed pair of entries becomes one entry and a sign."""

    def __init__(self, layout: Layout) -> None:
        self.domains: dict[Node, Domain] = {}
        self.terms: dict[Node, Node] = {}
        """Each of the layout's unknowns in terms of these."""
        self._pairs: dict[Node, tuple[Node, Node]] = {}
        # A code, of a complex number or in a finite field, has no slope to climb.
        self.grids = [f for f in layout.free_factors if f.grid and not isinstance(f.grid, Coded)]
        known: dict[Values, Domain] = {}
        for factor in self.grids:
            assert isinstance(factor.part, Grid)
            for slot in factor.part.free_slots:
                place, entry = (slot.i, slot.j), factor.rows[slot.i][slot.j]
                if place in factor.names:
                    known[slot.values] = known.get(slot.values) or Domain(slot.values)
                    self.domains[entry], self.terms[entry] = known[slot.values], entry
                if place in factor.signs:
                    sign = nodes.var(factor.signs[place])
                    self.domains[sign], self.terms[sign] = _SIGNS, sign
                elif len(slot.mirrors) > 1:
                    mirror = factor.rows[slot.j][slot.i]
                    sign = nodes.var(f"sign of {mirror.value}")
                    self.domains[sign], self.terms[mirror] = _SIGNS, nodes.mul(sign, entry)
                    self._pairs[sign] = mirror, entry

    def at(self, point: dict[str, Fraction]) -> dict[Node, Fraction]:
        """Their values, from those of the layout's unknowns."""
        values = {unknown: point[unknown.value] for unknown in self.domains if unknown not in self._pairs}
        for sign, pair in self._pairs.items():
            mirror, entry = evaluate(pair, point)
            values[sign] = Fraction(1 if mirror == entry else -1)
        return values


class Chart:
    """Where all of `given` hold, make `aim` true if it is a condition, or large if it is a number."""

    def __init__(self, unknowns: Unknowns, given: Node, aim: Node, random: Random) -> None:
        self._unknowns, self._random = unknowns, random
        self.domains: dict[Node, Domain] = dict(unknowns.domains)
        self.terms = dict(unknowns.terms)
        """Each of the layout's unknowns, in terms of the parameters."""
        if mirrors := {unknown: term for unknown, term in self.terms.items() if unknown is not term}:
            given, aim = nodes.substitute([given, aim], mirrors)
        self.given, self.aim = nodes.operands(given, "and"), aim
        for unknown, domain in self.domains.items():
            if domain.endless:
                self.given += domain.holding(unknown) or ()
        self._equations: list[Node] = []

        solvable = any(domain.size > _MOST_VALUES_TRIED for domain in self.domains.values())
        endless = any(domain.endless for domain in self.domains.values())
        wanted = self._random_branch([self.aim]) if self.aim.op in nodes.LOGIC else []
        equations = [part for part in self._random_branch(self.given) + wanted if part.op == "eq"]
        solving = equations and solvable and random.random() < (0.9 if endless else 0.6)
        if wanted and (any(part.op == "eq" for part in wanted) if solving else random.random() < 0.4):
            self.aim = nodes.every(wanted)
        if solving:
            random.shuffle(equations)
            self._equations = [self._vanishing(*equation.args) for equation in equations[:_MOST_EQUATIONS]]
        if random.random() < (0.15 if solving else 0.75) and endless:
            self._factorise()
        self._solve()
        used = set(nodes.in_order([*self.terms.values(), *self.given, self.aim]))
        self.domains = {unknown: domain for unknown, domain in self.domains.items() if unknown in used}

    def _random_branch(self, conditions: Sequence[Node]) -> list[Node]:
        """Comparisons that together imply the conditions."""
        found: dict[Node, None] = {}
        stack = list(conditions)
        while stack:
            if (top := stack.pop()) in found:
                continue
            found[top] = None
            inner = top.args[0] if top.op == "not" else top
            if inner.op in ("and", "or"):
                members = nodes.operands(inner, inner.op)
                members = members if inner is top else list(map(nodes.negation, members))
                stack += members if (inner.op == "and") == (inner is top) else [self._random.choice(members)]
            elif inner.op == "iff":
                (p, q), first = inner.args, self._random.random() < 0.5
                stack.append(p if first else nodes.negation(p))
                stack.append(q if first == (inner is top) else nodes.negation(q))
        return [c for c in found if (c.args[0] if c.op == "not" else c).op not in ("and", "or", "iff")]

    def _substitute(self, values: Mapping[Node, Node]) -> None:
        roots = [self.aim, *self.terms.values(), *self._equations, *self.given]
        rest = iter(nodes.substitute(roots, values))
        self.aim = next(rest)
        self.terms = {name: next(rest) for name in self.terms}
        self._equations = [next(rest) for _ in self._equations]
        self.given = list(rest)

    def _factorise(self) -> None:
        """L·Lᵀ for a symmetric matrix with no negative leading minor, and c ± t² for a bounded entry."""
        stated, made = set(self.given), dict[Node, Node]()

        def is_free(entry: Node) -> bool:
            return entry in self.domains and self.domains[entry].endless and entry not in made

        def parameter(name: str) -> Node:
            self.domains[nodes.var(name)] = REALS
            return nodes.var(name)

        for rows in (factor.rows for factor in self._unknowns.grids):
            n = len(rows)
            pairs = [(i, j) for i in range(n) for j in range(i + 1)]
            if not all(rows[i][j] is rows[j][i] and is_free(rows[i][j]) for i, j in pairs):
                continue
            leading = [nodes.det([row[:k] for row in rows[:k]]) for k in range(1, n + 1)]
            if all(nodes.less(ZERO, p) in stated or nodes.at_most(ZERO, p) in stated for p in leading):
                is_definite = nodes.less(ZERO, leading[-1]) in stated
                rank = n if is_definite else min(n, self._random.randint(1, 2 * n))
                factor = {(i, j): parameter(f"factor of {rows[i][j].value}") for i, j in pairs if j < rank}
                for i, j in pairs:
                    products = (nodes.mul(factor[i, k], factor[j, k]) for k in range(min(j + 1, rank)))
                    made[rows[i][j]] = reduce(nodes.add, products)
        for condition in self.given:
            if condition.op in ("lt", "le"):
                low, high = condition.args
                for entry, bound, move in ((low, high, nodes.sub), (high, low, nodes.add)):
                    if is_free(entry) and bound.op == "const":
                        made[entry] = move(bound, nodes.power(parameter(f"root of {entry.value}"), 2))
        if made:
            self._substitute(made)

    def _solve(self) -> None:
        random = self._random
        if self._equations and random.random() < 0.3:
            for _ in range(random.randint(1, 3)):
                self._set_to_zero(random.choice(self._equations))
        uses = Counter(unknown for equation in self._equations for unknown in self._free_in(equation))
        while self._equations:
            is_too_long = len(nodes.in_order(self._equations[-1:])) > _MOST_NODES
            if is_too_long or self._equations[-1].is_irrational or self._solve_one(self._equations[-1], uses):
                uses.subtract(self._free_in(self._equations.pop()))
            elif not (random.random() < 0.8 and self._set_to_zero(self._equations[-1])):
                self._equations.pop()

    def _vanishing(self, a: Node, b: Node) -> Node:
        """A term, with as few divisions and factors as can be read off, whose zeros make a = b."""
        while True:
            if b is ZERO and a.op in ("mul", "div", "abs", "neg", "pow"):
                factors = [arg for arg in a.args[: 1 + (a.op == "mul")] if arg.op != "const"]
                if not factors:
                    return ONE
                a = self._random.choice(factors)
            elif b is ZERO and a.op == "sub":
                a, b = a.args
            elif a.op == "abs":
                a = self._random.choice([a.args[0], nodes.neg(a.args[0])])
            elif a.op == "div":
                a, b = a.args[0], nodes.mul(b, a.args[1])
            elif b.op in ("abs", "div"):
                a, b = b, a
            else:
                return nodes.sub(a, b)

    def _free_in(self, term: Node) -> list[Node]:
        return [unknown for unknown in nodes.in_order([term]) if unknown in self.domains]

    def _set_to_zero(self, term: Node) -> bool:
        """Set one of its unknowns to 0, unless the hypotheses plainly forbid that."""
        options = [unknown for unknown in self._free_in(term) if 0 in self.domains[unknown].values]
        for unknown in self._random.sample(options, min(len(options), 3)):
            if FALSE not in nodes.substitute([*self.given, self.aim], {unknown: ZERO}):
                self._substitute({unknown: ZERO})
                return True
        return False

    def _solve_one(self, term: Node, uses: Counter[Node]) -> bool:
        """Solve for an unknown in which it has degree 1, if possible one that few equations use."""
        random, free = self._random, self._free_in(term)
        point = {unknown.value: Fraction(random.randint(2, 1 << 20)) for unknown in free}
        (value,) = evaluate([term], point)
        if not value or not free:
            return True
        options = [unknown for unknown in free if self.domains[unknown].size > _MOST_VALUES_TRIED]
        options.sort(key=lambda unknown: uses[unknown] + 1.5 * random.random())
        for unknown in options[:_MOST_TRIED]:
            at_0, at_1 = (evaluate([term], point | {unknown.value: Fraction(x)})[0] for x in (0, 1))
            if at_0 != at_1 and value == at_0 + (at_1 - at_0) * point[unknown.value]:
                (constant,), (whole,) = (nodes.substitute([term], {unknown: x}) for x in (ZERO, ONE))
                root = nodes.div(constant, nodes.sub(constant, whole))
                if (conditions := self.domains[unknown].holding(root)) is not None:
                    self.given += conditions
                    self._substitute({unknown: root})
                    return True
        return False
