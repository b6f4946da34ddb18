"""Prove that a symmetry leaves a formula as it is, by putting both in one normal form.

Equal forms have equal values, so a match is a proof. A mismatch shows nothing.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any

from exactpma.engines.layout import Layout, SpaceFactor, mirror_signs
from exactpma.formula import nodes
from exactpma.formula.nodes import Node
from exactpma.runtime.budget import poll
from exactpma.tracing.paths import Trace

Polynomial = dict[tuple[int, ...], Fraction | int]
"""In numbered atoms: entries, signs, minors, and whatever else is not expanded."""
Matrix = Sequence[Sequence[Polynomial]]
Signed = tuple[int, int]
"""A polynomial's sign, and the number of it or of its negative, whichever leads with a positive term."""

_MOST_TERMS = 2_000
_MOST_WORK = 400_000
_CHAINS = ("and", "or", "min", "max")


class _TooLong(Exception):
    pass


def unproved_symmetries(layout: Layout, trace: Trace, symmetries: Sequence[str]) -> tuple[str, ...]:
    """Those that are not shown to keep the trace's errors, hypothesis and results.

    In a product they act on the first factor alone. Elsewhere the hypotheses of a built-in space are taken as
    true, since the space offers only the symmetries that keep them.
    """
    (factor, *others), forms, found = layout.factors, _Forms(), set()
    kept_hypotheses = {} if others else dict.fromkeys(layout.built_in, nodes.TRUE)
    roots = [trace.raises, trace.hypothesis, *trace.results]
    roots = nodes.substitute(roots, kept_hypotheses | layout.coordinates)
    # An entry that serves as an index leaves tests of its code, on which the action below would be missed.
    codes = set(map(nodes.var, factor.names.values())) if factor.coordinates else set()
    if not codes.isdisjoint(nodes.in_order(roots)):
        return tuple(symmetries)
    # A symmetry acts on each coordinate of the entries as it does on a real matrix.
    prefixes = list(factor.coordinates) or [""]
    matrices = [forms.matrix(factor, prefix) for prefix in prefixes]

    def form(images: Sequence[Matrix]) -> list[Hashable]:
        entries = {
            prefix + name: rows[i][j]
            for prefix, rows in zip(prefixes, images, strict=True)
            for (i, j), name in factor.names.items()
        }
        return forms.of(roots, entries)

    try:
        unmoved = form(matrices)
        for symmetry in symmetries:
            generators = (_generators(matrix, symmetry, "relabelling" in found) for matrix in matrices)
            if all(form(images) == unmoved for images in zip(*generators, strict=True)):
                found.add(symmetry)
    except _TooLong:
        pass
    return tuple(symmetry for symmetry in symmetries if symmetry not in found)


def is_unchanged(roots: Sequence[Node], images: Mapping[Node, Node]) -> bool:
    """Whether replacing unknowns by these images provably keeps each root."""
    old_and_new, forms = [*roots, *nodes.substitute(roots, images)], _Forms()
    names = (node.value for node in nodes.in_order(old_and_new) if node.op == "var")
    try:
        found = forms.of(old_and_new, {name: forms.atom(name) for name in names})
    except _TooLong:
        return False
    return found[: len(roots)] == found[len(roots) :]


def _generators(rows: Matrix, symmetry: str, items_are_alike: bool) -> Iterator[Matrix]:
    items = list(range(len(rows)))
    if symmetry == "transposition":
        yield list(zip(*rows, strict=True))
    elif symmetry == "relabelling":
        for order in ([1, 0, *items[2:]], [*items[1:], 0]):
            yield [[rows[i][j] for j in order] for i in order]
    else:
        for k in items[:1] if items_are_alike else items:
            column = k if symmetry == "switching" else None
            yield [
                [_scaled(rows[i][j], -1 if (i == k) != (j == column) else 1) for j in items] for i in items
            ]


def _scaled(polynomial: Polynomial, factor: Fraction | int) -> Polynomial:
    return {monomial: factor * value for monomial, value in polynomial.items()} if factor else {}


def _plain(value: Fraction) -> Fraction | int:
    return value.numerator if value.denominator == 1 else value


class _Forms:
    """A number's form is a polynomial. A condition's is a whole number, and its denial's the negative."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._signs: set[int] = set()  # atoms whose square is 1
        self._work = 0

    def _number(self, *key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers) + 1)

    def atom(self, *key: Hashable) -> Polynomial:
        return {(self._number(*key),): 1}

    def matrix(self, factor: SpaceFactor, coordinate: str) -> Matrix:
        """The entries, or one coordinate of them, as atoms."""
        assert factor.grid
        entries = factor.coordinates.get(coordinate, factor.rows)
        rows: list[list[Polynomial]] = [[{} for _ in row] for row in entries]
        for slot in factor.grid.slots:
            i, j, signs = slot.i, slot.j, mirror_signs(slot, coordinate)
            is_constant = entries[i][j].op == "const"
            rows[i][j] = self._form(entries[i][j]) if is_constant else self.atom(coordinate, i, j)
            if not coordinate and slot.values.size == 2 and 1 in slot.values and -1 in slot.values:
                self._signs.add(self._number(coordinate, i, j))
            if signs:
                self._signs.add(self._number("sign", i, j))
                sign: Polynomial = self.atom("sign", i, j) if len(signs) > 1 else {(): signs[0]}
                rows[j][i] = self._product(rows[i][j], sign)
        return rows

    def of(self, roots: Sequence[Node], entries: Mapping[str, Polynomial]) -> list[Hashable]:
        ends = {arg for node in nodes.in_order(roots) for arg in node.args if arg.op != node.op} | {*roots}
        forms: dict[Node, Any] = {nodes.var(name): entry for name, entry in entries.items()}

        def form(node: Node, args: list[Any]) -> Any:
            if node.op == "eq" and node.args[0].op == "mod" and node.args[1] is nodes.ZERO:
                a, b = (self._signed(forms[arg])[1] for arg in node.args[0].args)
                return self._number("multiple", a, b)  # whatever their signs
            if node.op not in _CHAINS:
                return self._form(node, *args)
            if node not in ends:  # the end of its chain takes all the members at once
                return None
            return self._chain(node.op, [forms[member] for member in nodes.operands(node, node.op)])

        self._work = 0
        nodes.fold(roots, form, forms)
        return [forms[root] if root.op in nodes.LOGIC else self._whole(forms[root]) for root in roots]

    def _spend(self, work: int) -> None:
        poll()
        self._work += work
        if self._work > _MOST_WORK:
            raise _TooLong

    def _whole(self, a: Polynomial) -> int:
        self._spend(len(a))
        return self._number(frozenset(a.items()))

    def _signed(self, a: Polynomial) -> Signed:
        lead = a[min(a)] if a else 0
        sign = (lead > 0) - (lead < 0)
        return sign, self._whole(_scaled(a, sign))

    def _sum(self, a: Polynomial, b: Polynomial) -> Polynomial:
        self._spend(len(b) + len(a) // 16)
        total = dict(a)
        for monomial, value in b.items():
            if not (total.setdefault(monomial, 0) + value):
                del total[monomial]
            else:
                total[monomial] += value
        return total

    def _difference(self, a: Polynomial, b: Polynomial) -> Polynomial:
        return self._sum(a, _scaled(b, -1))

    def _product(self, a: Polynomial, b: Polynomial) -> Polynomial:
        if len(a) * len(b) > _MOST_TERMS:
            a, b = (_scaled(self.atom("sum", number), sign) for sign, number in map(self._signed, (a, b)))
        self._spend(len(a) * len(b))
        terms: Polynomial = defaultdict(int)
        for left, x in a.items():
            for right, y in b.items():
                atoms = sorted(left + right)
                if squared := self._signs.intersection(left).intersection(right):  # each is once in either
                    atoms = [atom for atom in atoms if atom not in squared]
                terms[tuple(atoms)] += x * y
        return {monomial: value for monomial, value in terms.items() if value}

    def _chain(self, op: str, members: list[Any]) -> Any:
        self._spend(len(members))
        if op in ("min", "max"):
            return self.atom(op, frozenset(map(self._whole, members)))
        sign = 1 if op == "and" else -1
        distinct = frozenset(sign * member for member in members)
        return sign * (self._number("and", distinct) if len(distinct) > 1 else min(distinct))

    def _form(self, node: Node, *args: Any) -> Any:
        match node.op:
            case "const":
                return _scaled({(): 1}, _plain(node.value))
            case "truth":
                return self._number("true") * (1 if node.value else -1)
            case "add" | "sub":
                return self._sum(*args) if node.op == "add" else self._difference(*args)
            case "neg":
                return _scaled(args[0], -1)
            case "mul" | "pow":
                factors = list(args) * (node.value or 1)
                while len(factors) > 1:
                    factors.append(self._product(factors.pop(), factors.pop()))
                return factors[0]
            case "div":
                sign, number = self._signed(args[1])
                return self._product(args[0], _scaled(self.atom("inverse", number), sign))
            case "abs":
                return self.atom("abs", self._signed(args[0])[1])
            case "det":
                return self._det(nodes.in_rows(args))
            case "eig":
                entries = nodes.in_rows(list(map(self._signed, args)))
                return self.atom("eig", node.value, _up_to_similarity(entries))
            case "lt" | "le" | "eq":
                gap = self._difference(args[1], args[0])
                if node.op == "eq":
                    return self._number("zero", self._signed(gap)[1])
                sign = 1 if node.op == "lt" else -1
                return sign * self._number("positive", self._whole(_scaled(gap, sign)))
            case "not":
                return -args[0]
            case "iff":
                return self._number("iff", frozenset(map(abs, args))) * (1 if args[0] * args[1] > 0 else -1)
            case "if":  # a + [condition]·(b - a), so that counts do not depend on their order
                test, b, a = args if args[0] > 0 else (-args[0], args[2], args[1])
                return self._sum(a, self._product(self.atom("indicator", test), self._difference(b, a)))
        return self.atom(node.op, node.value, *map(self._whole, args))

    def _det(self, rows: Matrix) -> Polynomial:
        if len(rows) == 2:
            (a, b), (c, d) = rows
            return self._difference(self._product(a, d), self._product(b, c))
        entries = [[self._signed(entry) for entry in row] for row in rows]
        key, sign = min(_sorted_lines(entries), _sorted_lines(list(zip(*entries, strict=True))))
        return _scaled(self.atom("det", key), sign)


def _forest_flips(vertices: Sequence[int], edge_sign: Callable[[int, int], int]) -> dict[int, int]:
    """A sign for each vertex, by which a spanning forest of a signed graph becomes positive. 0 is no edge."""
    flips: dict[int, int] = {}
    for root in vertices:
        stack = [] if root in flips else [root]
        flips.setdefault(root, 1)
        while stack:
            i = stack.pop()
            reached = {j: flips[i] * edge_sign(i, j) for j in vertices if j not in flips and edge_sign(i, j)}
            flips |= reached
            stack += reached
    return flips


def _up_to_similarity(entries: Sequence[Sequence[Signed]]) -> tuple[Signed, ...]:
    """A symmetric matrix with its items in order, and switched so that a spanning forest is positive."""
    keys = [(row[i], sorted(number for _, number in row)) for i, row in enumerate(entries)]
    order = sorted(range(len(entries)), key=keys.__getitem__)
    flips = _forest_flips(order, lambda i, j: entries[i][j][0])
    return tuple((flips[i] * flips[j] * entries[i][j][0], entries[i][j][1]) for i in order for j in order)


def _sorted_lines(entries: Sequence[Sequence[Signed]]) -> tuple[tuple[Signed, ...], int]:
    """A matrix with its lines in order and a spanning forest made positive, and the sign that this costs."""
    n = len(entries)
    down, across = (
        sorted(range(n), key=[sorted(number for _, number in line) for line in lines].__getitem__)
        for lines in (entries, zip(*entries, strict=True))
    )
    inversions = sum(a > b for order in (down, across) for a, b in combinations(order, 2))
    # Each entry is an edge from its row, a vertex in 0..n-1, to its column, a vertex in n..2n-1.
    edges = {(i, n + j): entries[down[i]][across[j]] for i in range(n) for j in range(n)}
    flips = _forest_flips(range(2 * n), lambda i, j: edges.get((min(i, j), max(i, j)), (0, 0))[0])
    flipped = tuple((flips[i] * flips[j] * sign, number) for (i, j), (sign, number) in edges.items())
    return flipped, (-1) ** inversions * math.prod(flips.values())
