"""Facts about all the matrices with given minors, by exhausting one choice for each pair of items.

In a signed kernel, orders 1 and 2 give the diagonal and each product K[i,j] K[j,i]. What is left free is one
sign for each pair, which flips both of its entries.

Were A any matrix with a full list of minors, B = (A + diag(shift))⁻¹ would have minors that follow from the
list. If the first row of B has no zero, a diagonal similarity makes it all ones. Orders 1 to 3 then give the
first column, and each other pair of mirrored entries up to their order.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

from .fields import Caveat, Fields
from .kernels import is_signed, shape_of
from .limits import Rejected, in_budget, require, require_sweep
from .matrices import Forest, Matrix, determinant, members, submatrix, transposed
from .minors import SubsetValues, read_values, require_same_minors, value_lines
from .radicals import CoprimeBase, Number, Radical, bounded, simplest


def check_no_solution(fields: Fields) -> Iterator[str]:
    minors, shape = read_values(fields, "minors"), shape_of(fields, "skew")
    require(all(isinstance(value, Fraction) for value in minors.values()), "the minors must be rational")

    def given(*subset: int) -> Number:
        if in_budget() and subset not in minors:
            raise Rejected(f"the minor on {fields.braced(subset)} is needed, and is not listed")
        return minors[subset]

    products = {}
    for subset in minors:
        for i, j in combinations(subset, 2):
            products[i, j] = bounded(given(i) * given(j) - given(i, j))
    ruled_out = {
        "symmetric": any(product < 0 for product in products.values()),
        "skew": any(x > 0 for x in products.values()) or any(minors.get((i,)) for i in range(fields.n)),
    }
    if not ruled_out.get(shape):
        roots = CoprimeBase(abs(x.numerator) * x.denominator for x in products.values() if in_budget())
        items = range(fields.n)
        kernel = [[minors.get((i,), 0) if i == j else 0 for j in items] for i in items if in_budget()]
        for (i, j), product in products.items():
            kernel[i][j] = roots.sqrt(abs(product))
            kernel[j][i] = kernel[i][j] if product > 0 else -kernel[i][j]
        larger = {subset: value for subset, value in minors.items() if len(subset) not in (1, 2)}
        require(next(_sign_choices(kernel, larger), None) is None, "some kernel does have the listed minors")
    yield f"no real {shape} kernel has all of these {len(minors):,} principal minors"
    yield from value_lines(fields, minors)
    yield Caveat(f"anything about matrices that are not {shape}")


def check_identifiable(fields: Fields) -> Iterator[str]:
    kernel = fields.matrix("kernel")
    require(is_signed(kernel), "identifiability is about signed kernels, and this one is not signed")
    if not fields.get("holds", bool):
        other = fields.matrix("other")
        require(is_signed(other), "the other kernel is not signed")
        require_same_minors(fields, kernel, other)
        require(not _related(kernel, other), "the other kernel is only a switching or transpose of the first")
        yield (
            "the kernel is not identifiable: `other` is signed, has its minors, and is no switching of it "
            "or of its transpose"
        )
        return
    subsets = [tuple(sorted(fields.to_subset(names, "subsets"))) for names in fields.get("subsets", list)]
    minors = {subset: determinant(submatrix(kernel, subset)) for subset in subsets}
    for other in _sign_choices(kernel, minors):
        # det(K + X) is fixed by the minors, so one diagonal X on which it differs rules a rival out.
        ruled_out = (_shifted_determinant(other, k) != _shifted_determinant(kernel, k) for k in (1, 2, 3))
        require(_related(kernel, other) or any(ruled_out), "another signed kernel was not ruled out")
    yield "the kernel is identifiable: signed kernels with its minors are switchings of it or its transpose"


def _sign_choices(start: Matrix, minors: SubsetValues) -> Iterator[Matrix]:
    """Every choice of signs, up to switching, that gives these minors. The same matrix is yielded each time.

    Pairs get their signs in the order in which the minors need them. A pair that joins two components of the
    pairs before it keeps its sign: switching one component would flip it, and no earlier pair.
    """
    kernel, forest, seen = [list(row) for row in start], Forest(), set()
    steps: list[tuple[tuple[int, ...], Number | None]] = []  # a pair to choose for, or a minor to test
    for subset, value in [*minors.items(), (tuple(range(len(start))), None)]:
        for pair in combinations(subset, 2):
            if in_budget() and start[pair[0]][pair[1]] and pair not in seen:
                seen.add(pair)
                if not forest.join(*pair):
                    steps.append((pair, None))
        if value is not None:
            steps.append((subset, value))

    def choose(step: int, flip: int) -> None:
        i, j = steps[step][0]
        kernel[i][j], kernel[j][i] = flip * start[i][j], flip * start[j][i]

    unflipped: list[int] = []
    step = 0
    while in_budget():
        if step == len(steps):
            yield kernel
        elif steps[step][1] is None:
            choose(step, 1)
            unflipped.append(step)
            step += 1
            continue
        elif determinant(submatrix(kernel, steps[step][0])) == steps[step][1]:
            step += 1
            continue
        if not unflipped:
            return
        step = unflipped.pop()
        choose(step, -1)
        step += 1


def _related(a: Matrix, b: Matrix) -> bool:
    return _is_switching(a, b) or _is_switching(transposed(a), b)


def _is_switching(a: Matrix, b: Matrix) -> bool:
    """Whether b = D a D for a diagonal D of signs. Both are signed, so their zeros lie symmetrically."""
    signs: dict[int, int] = {}
    for root in range(len(a)):
        reached = [] if root in signs else [root]
        signs.setdefault(root, 1)
        for i in reached:
            for j, (x, y) in enumerate(zip(a[i], b[i], strict=True)):
                if x and j not in signs:
                    signs[j] = signs[i] if x == y else -signs[i]
                    reached.append(j)
                if in_budget() and y != (x and x * signs[i] * signs[j]):
                    return False
    return True


def _shifted_determinant(kernel: Matrix, trial: int) -> Number:
    shifts = [pow(3, 97 * trial + 31 * i, 65537) for i in range(len(kernel))]
    return determinant([[*row[:i], row[i] + shifts[i], *row[i + 1 :]] for i, row in enumerate(kernel)])


def check_no_matrix(fields: Fields) -> Iterator[str]:
    require_sweep(fields.n)
    texts, hermitian = fields.get("all_minors", list), fields.get("hermitian", bool)
    require(len(texts) == (1 << fields.n) - 1 > 0, f"all_minors must hold 2^{fields.n} - 1 values")
    minors = [Fraction(1), *(fields.to_number(text, "all_minors") for text in texts)]
    shift = fields.numbers("shift")
    require(len(shift) == fields.n, "shift must hold a number for each item")
    require(all(isinstance(x, Fraction) for x in minors + shift), "the minors and the shift must be rational")
    for y in shift:  # each pass treats the lowest bit and moves it to the top
        absent, present = minors[::2], minors[1::2]
        minors = absent + [bounded(b + y * a) for a, b in zip(absent, present, strict=True)]
    require(minors[-1], "the shift makes the determinant zero")
    inverse = [bounded(minor / minors[-1]) for minor in reversed(minors)]
    require(not _has_matrix(inverse, fields.n, hermitian), "some matrix does have the listed minors")
    shape = "Hermitian" if hermitian else "real or complex"
    yield f"no {shape} matrix has all of these {len(texts):,} principal minors"
    if hermitian:
        yield Caveat("anything about matrices that are not Hermitian")


def _has_matrix(p: list[Number], n: int, hermitian: bool) -> bool:
    def product(i: int, j: int) -> Number:
        return bounded(p[1 << i] * p[1 << j] - p[1 << i | 1 << j])

    w = [Fraction(1), *(product(0, j) for j in range(1, n))]
    require(all(w), "the shift leaves a zero in the first row or column")
    # B[j,k] w[k] and B[k,j] w[j] are the two cycles on {0, j, k}, whose sum and product are known.
    means, squares = {}, {}
    for j, k in sorted(combinations(range(1, n), 2), key=lambda pair: pair[::-1]):
        rest = p[1] * p[1 << j | 1 << k] - p[1 << j] * w[k] - p[1 << k] * w[j]
        means[j, k] = bounded((p[1 | 1 << j | 1 << k] - rest) / 2)
        squares[j, k] = bounded(means[j, k] ** 2 - product(j, k) * w[j] * w[k])
    if hermitian and (min(w) < 0 or any(square > 0 for square in squares.values())):
        return False  # w holds squared magnitudes, and a cycle is the conjugate of its reverse
    roots = CoprimeBase(abs(x.numerator) * x.denominator for x in squares.values() if in_budget())
    i = Radical([(-1, Fraction(1))])
    gaps = {pair: roots.sqrt(abs(x)) * (i if x < 0 else 1) for pair, x in squares.items()}
    B: Matrix = [[p[1 << j] if j == k else w[j] for k in range(n)] for j in range(n)]
    pairs = list(gaps)
    stack = [(0, 1)]  # a pair, and the sign of its root; the other sign of the first is a transposition
    while pairs and stack:
        place, side = stack.pop()
        j, k = pair = pairs[place]
        B[j][k] = simplest((means[pair] + side * gaps[pair]) * (1 / w[k]))
        B[k][j] = simplest((means[pair] - side * gaps[pair]) * (1 / w[j]))
        earlier = (
            sum(1 << x for x in chosen) for size in range(j + 1) for chosen in combinations(range(j), size)
        )
        masks = (mask | 1 << j | 1 << k for mask in earlier)
        if all(determinant(submatrix(B, members(mask))) == p[mask] for mask in masks if in_budget()):
            if place + 1 == len(pairs):
                return True
            stack += [(place + 1, side) for side in ((-1, 1) if gaps[pairs[place + 1]] else (1,))]
    return not pairs
