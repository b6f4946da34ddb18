"""The entries of a matrix whose *root* item has no zero in its row and column.

Scale the root's row to ones. Orders 1 and 2 then give its column, w, and each product K[j,k] K[k,j]. The
minor on the root, j and k gives the sum of the colours K[j,k] / w[j] and K[k,j] / w[k] (see cuts.py).
So the two are the roots of a quadratic, and where they differ, what is left is to *orient* the pair.

Each three other items, with and without the root, then tie their pairs' orientations together. Tied pairs
form a *class*, which turns as one. Nothing that fits the minors is ever discarded.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, product
from typing import cast

from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset
from exactpma.numbers.algebraic import Surd, from_unlike_roots, rational_sqrt
from exactpma.numbers.complexes import Complex, complex_number, complex_sqrt, is_gaussian
from exactpma.numbers.conversion import Number
from exactpma.numbers.root_terms import divides_oddly, independent_radicands, radicand
from exactpma.pma.cuts import CutTree
from exactpma.pma.modular_decomposition import Colours, modular_decomposition
from exactpma.pma.source import MissingMinor
from exactpma.runtime.budget import StepBudget
from exactpma.runtime.errors import LimitError, quoted

Minor = Callable[[Subset], Number]
Pair = tuple[int, int]
_Pattern = tuple[int, ...]
"""The colours of the pairs of three items."""


class NoMatrix(Exception):
    """No matrix of the kind has these minors. The fault is likely, though not sure, to lie among `items`."""

    def __init__(self, items: Sequence[int]) -> None:
        self.items = tuple(sorted(items))


def pair_product(minor: Minor, i: int, j: int) -> Number:
    """K[i,j] K[j,i]."""
    return minor((i,)) * minor((j,)) - minor((min(i, j), max(i, j)))


def full_item(minor: Minor, n: int) -> int | None:
    """An item that can be the root."""
    return next((r for r in range(n) if all(r == j or pair_product(minor, r, j) for j in range(n))), None)


class Orientation:
    """Reads the minors it needs, and raises NoMatrix when they contradict one another."""

    def __init__(self, minor: Minor, n: int, root: int, hermitian: bool, budget: StepBudget) -> None:
        self._minor, self._n, self._root, self._budget = minor, n, root, budget
        self._others = tuple(j for j in range(n) if j != root)
        self._diagonal = [minor((j,)) for j in range(n)]
        self._column = {j: pair_product(minor, root, j) for j in self._others}
        self._colours = [[-1] * n for _ in range(n)]
        self._class_of: dict[Pair, Pair] = {}  # a class is named by one of its pairs
        self._members: dict[Pair, list[Pair]] = {}
        # What three items allow, where ties do not say it all.
        self._allowed: dict[Subset, set[_Pattern]] = {}
        self.missing: Subset | None = None
        """A minor that would have told something, and that a partial list lacks."""
        self._palette = self._read_colours(hermitian)
        self._read_triples()

    def _read_colours(self, hermitian: bool) -> list[Number]:
        """With real minors, a scaling makes K Hermitian iff w > 0 and each pair's colours are conjugate."""
        r, a, w = self._root, self._diagonal, self._column
        if hermitian and (negative := [j for j in w if w[j] < 0]):
            raise NoMatrix((r, negative[0]))
        quadratics = {}
        for j, k in combinations(self._others, 2):
            mirror_product, scale = pair_product(self._minor, j, k), 1 / (w[j] * w[k])
            cycles = self._minor(tuple(sorted((r, j, k)))) - a[r] * (a[j] * a[k] - mirror_product)
            mean = (cycles + a[j] * w[k] + a[k] * w[j]) * scale / 2
            quadratics[j, k] = mean, mean * mean - mirror_product * scale
            if hermitian and quadratics[j, k][1] > 0:
                raise NoMatrix((r, j, k))
        palette: dict[Number, int] = {}
        for (j, k), (mean, square) in quadratics.items():
            self._budget.spend()
            gap = square_root(square)
            self._colours[j][k] = palette.setdefault(mean + gap, len(palette))
            self._colours[k][j] = palette.setdefault(mean - gap, len(palette))
            if gap:
                self._class_of[j, k], self._members[j, k] = (j, k), [(j, k)]
        return list(palette)

    def _read_triples(self) -> None:
        """Three pairs of one colouring can only be told to be transitive, so they wait for other ties."""
        colours, waiting = self._colours, list[Subset]()
        for end, m in enumerate(self._others):
            self._budget.spend(0)
            for j, k in combinations(self._others[:end], 2):
                if self._may_tell(j, k, m):
                    alike = {colours[j][k], colours[k][j]} == {colours[j][m], colours[m][j]}
                    if alike and len(self._classes((j, k, m))) == 3:
                        waiting.append((j, k, m))
                    else:
                        self._consult((j, k, m))
        for triple in waiting:
            if self._may_tell(*triple):
                self._consult(triple)
        count = -1
        while count != len(self._members):
            count, kept, self._allowed = len(self._members), self._allowed, {}
            for triple, allowed in kept.items():
                self._budget.spend()
                self._learn(triple, allowed)

    def _may_tell(self, j: int, k: int, m: int) -> bool:
        """Not if one class has all three pairs, or if two items look alike from the third either way."""
        class_of, c = self._class_of.get, self._colours
        jk, jm, km = class_of((j, k)), class_of((j, m)), class_of((k, m))
        return not (
            len({jk, jm, km, None}) < 3
            or (jm == km and c[j][m] == c[k][m] and c[m][j] == c[m][k])
            or (jk == km and c[j][k] == c[m][k] and c[k][j] == c[k][m])
            or (jk == jm and c[k][j] == c[m][j] and c[j][k] == c[j][m])
        )

    def _classes(self, triple: Subset) -> list[Pair]:
        return sorted({self._class_of[pair] for pair in combinations(triple, 2) if pair in self._class_of})

    def _pattern(self, triple: Subset, turned: set[Pair]) -> _Pattern:
        c = self._colours
        return tuple(
            c[k][j] if self._class_of.get((j, k)) in turned else c[j][k] for j, k in combinations(triple, 2)
        )

    def _turnings(self, classes: list[Pair]) -> list[set[Pair]]:
        """Turning all is a transposition, which no minor sees, so the first class stays."""
        ways = product((False, True), repeat=len(classes) - 1)
        return [{name for name, turn in zip(classes[1:], way, strict=True) if turn} for way in ways]

    def _consult(self, triple: Subset) -> None:
        classes = self._classes(triple)
        fitting = self._turnings(classes)
        for subset in (triple, tuple(sorted((self._root, *triple)))):
            if len(fitting) < 2:
                break
            self._budget.spend(len(fitting))
            values = [self.kernel(turned, subset).det() for turned in fitting]
            if len(set(values)) > 1:
                try:
                    given = self._minor(subset)
                except MissingMinor:
                    self.missing = self.missing or subset
                    continue
                fitting = [turned for turned, value in zip(fitting, values, strict=True) if value == given]
        both_ways = fitting + [set(classes) - turned for turned in fitting]
        self._learn(triple, {self._pattern(triple, turned) for turned in both_ways})

    def _learn(self, triple: Subset, allowed: set[_Pattern]) -> None:
        """Tie the classes that turn together in every allowed pattern, and keep what else is ruled out."""
        classes = self._classes(triple)
        turnings = self._turnings(classes)
        fitting = [turned for turned in turnings if self._pattern(triple, turned) in allowed]
        if not fitting:
            raise NoMatrix((self._root, *triple))
        for one, other in combinations(classes, 2):
            if len(apart := {(one in turned) != (other in turned) for turned in fitting}) == 1:
                self._tie(one, other, turn=apart.pop())
                return self._learn(triple, allowed)
        if len(fitting) < len(turnings):
            self._allowed[triple] = allowed
        return None

    def _tie(self, one: Pair, other: Pair, turn: bool) -> None:
        small, large = sorted((one, other), key=lambda name: len(self._members[name]))
        c = self._colours
        for j, k in self._members[small]:
            self._class_of[j, k] = large
            if turn:
                c[j][k], c[k][j] = c[k][j], c[j][k]
        self._members[large] += self._members.pop(small)

    def choices(self) -> Iterator[set[Pair]]:
        """Each set of classes to turn that fits the minors read, up to transposition. Depth first."""
        order = sorted(self._members, key=lambda name: min((k, j) for j, k in self._members[name]))
        depth_of = {name: depth for depth, name in enumerate(order)}
        tests: list[list[Subset]] = [[] for _ in order]
        for triple in self._allowed:
            tests[max(map(depth_of.__getitem__, self._classes(triple)))].append(triple)
        stack = [(1, set[Pair]())]  # how many classes are decided, and those turned
        while stack:
            self._budget.spend()
            depth, turned = stack.pop()
            if order and any(self._pattern(t, turned) not in self._allowed[t] for t in tests[depth - 1]):
                continue
            if depth >= len(order):
                yield turned
            else:
                stack += [(depth + 1, turned | {order[depth]}), (depth + 1, turned)]

    def is_settled(self, turned: set[Pair]) -> bool:
        """Whether all the choices have the same minors as this one.

        Cut-transposes give choices that fit. They turn each prime node, and each two children of a linear
        node, so they span as many dimensions as the tree has `choices`. If there are no more classes than
        that, every choice is such a turning; and the triples keep each linear node in some order.
        """
        tree = CutTree(modular_decomposition(self._turned(turned), self._others))
        return tree.choices == len(self._members) and (not self.missing or tree.choices < 3)

    def _turned(self, turned: set[Pair]) -> Colours:
        colours = [list(row) for row in self._colours]
        for j, k in (pair for name in turned for pair in self._members[name]):
            colours[j][k], colours[k][j] = colours[k][j], colours[j][k]
        return colours

    def kernel(self, turned: set[Pair], items: Sequence[int] | None = None) -> Kernel:
        """The matrix, or its submatrix on these items, with these classes turned."""

        def entry(j: int, k: int) -> Number:
            if j == k:
                return self._diagonal[j]
            if self._root in (j, k):
                return self._column.get(j, Fraction(1))
            a, b = (k, j) if self._class_of.get((min(j, k), max(j, k))) in turned else (j, k)
            return self._palette[self._colours[a][b]] * self._column[j]

        items = range(self._n) if items is None else items
        return Kernel([[entry(j, k) for k in items] for j in items])


def square_root(square: Number) -> Number:
    """One of the two roots; the positive one of a positive number.

    A root that is a nested radical raises LimitError, which refutes nothing.
    """
    root = complex_sqrt(square) if is_gaussian(square) else None
    if isinstance(square, Surd) and (size := _real_root(abs(square))):
        root = size if square > 0 else complex_number(Fraction(0), size)
    elif root is None and isinstance(square, Complex):
        size = _real_root(square.real**2 + square.imag**2)
        if real := size and _real_root((size + square.real) / 2):
            root = complex_number(real, square.imag / (2 * real))
    if root is None:
        raise LimitError(
            f"an entry needs the square root of {quoted(square)}, which is no sum of square roots"
        )
    return cast(Number, root)


def _real_root(square: Number, factors: Sequence[int] | None = None) -> Number | None:
    """If a + b·sqrt(r) is (u + v·sqrt(r))², then u² is (a ± n) / 2 with n² = a² - r b². Both lack sqrt(r)."""
    if isinstance(square, Fraction):
        return rational_sqrt(square) if square >= 0 else None
    if not isinstance(square, Surd):
        return None
    factors = list(independent_radicands(map(radicand, square.squares))) if factors is None else factors
    if not factors:
        return None
    odd = from_unlike_roots([s for s in square.squares if divides_oddly(factors[0], radicand(s))])
    even = square - odd
    if not odd:
        return _real_root(square, factors[1:])
    if norm := _real_root(even * even - odd * odd, factors[1:]):
        for half in ((even + norm) / 2, (even - norm) / 2):
            if (u := _real_root(half, factors[1:])) and (root := u + odd / (2 * u)) * root == square:
                return abs(root)
    return None
