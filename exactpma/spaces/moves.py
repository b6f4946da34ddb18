"""Moves from one matrix to a degenerate neighbour, or to a simpler one.

Random matrices are generic, and a conjecture usually fails where something vanishes or ties. So most moves
solve for one entry exactly. None leaves the space: a value that the entry may not take is dropped.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, pairwise
from random import Random

from exactpma.linalg.determinants import clear_denominators, integer_minor
from exactpma.linalg.kernel import Kernel
from exactpma.numbers.conversion import sqrt
from exactpma.spaces.slots import Rows, Slot
from exactpma.spaces.values import height

Quantity = Callable[[Rows], Fraction]

_MOST_HEIGHT = 10**40  # solving again and again would double the digits each time
_MOST_ORDER = 8
_ATTEMPTS = 8


def minor(row_items: Sequence[int], column_items: Sequence[int], shifted: Sequence[int] = ()) -> Quantity:
    """A minor, after 1 is taken from the diagonal entries `shifted` (which gives a DPP's point masses)."""

    def value(rows: Rows) -> Fraction:
        block = [
            [rows[i][j] - 1 if i == j and i in shifted else rows[i][j] for j in column_items]
            for i in row_items
        ]
        integers, scales = clear_denominators(block)
        return Fraction(integer_minor(integers, range(len(block))), math.prod(scales))

    return value


def roots(quantity: Quantity, rows: Rows, slot: Slot) -> list[Fraction]:
    """The allowed values of a slot at which the quantity, of degree at most 2 in it, vanishes."""

    def at(value: int) -> Fraction:
        return quantity(_with(rows, slot, Fraction(value)))

    constant, plus, minus = at(0), at(1), at(-1)
    square, linear = (plus + minus) / 2 - constant, (plus - minus) / 2
    if not square:
        found = [-constant / linear] if linear else []
    else:
        discriminant = linear**2 - 4 * square * constant
        root = sqrt(discriminant) if discriminant >= 0 else None
        found = [(s * root - linear) / (2 * square) for s in (1, -1)] if isinstance(root, Fraction) else []
    return [value for value in found if value in slot.values and height(value) <= _MOST_HEIGHT]


def _with(rows: Sequence[Sequence[Fraction]], slot: Slot, value: Fraction, sign: int | None = None) -> Rows:
    changed = [list(row) for row in rows]
    slot.put(changed, value, sign)
    return changed


def _others(rows: Rows, taken: set[int], random: Random, least: int = 0) -> list[int]:
    rest = [item for item in range(len(rows)) if item not in taken]
    most = min(len(rest), _MOST_ORDER - 2)
    return random.sample(rest, random.randint(min(least, most), most))


def _principal_minor(rows: Rows, slot: Slot, random: Random) -> Quantity:
    items = sorted({slot.i, slot.j}) + _others(rows, {slot.i, slot.j}, random)
    return minor(items, items, [i for i in items if random.random() < 0.5] if random.random() < 0.2 else ())


def _partial_correlation(rows: Rows, slot: Slot, random: Random) -> Quantity:
    """The minor on rows iS and columns jS: zero exactly when i and j are independent given S."""
    items = sorted({slot.i, slot.j}) + _others(rows, {slot.i, slot.j}, random, least=1)
    if slot.i == slot.j or random.random() < 0.4:
        random.shuffle(items)
    return minor([items[0], *items[2:]], items[1:] or items)


def _two_paths(rows: Rows, slot: Slot, random: Random) -> Quantity:
    """The sum or difference of two paths with the same ends, or of two cycles on the same items."""
    inner = _others(rows, {slot.i, slot.j}, random, least=1)[:3]
    first = [slot.i, slot.j, *inner]
    if random.random() < 0.5:
        second = random.sample(first, len(first))
        first, second = [*first, first[0]], [*second, second[0]]
    else:
        second = [first[0], *_others(rows, {*first}, random)[:2], first[-1]]
    sign = random.choice((1, -1))

    def weight(matrix: Rows, path: list[int]) -> Fraction:
        return math.prod((matrix[a][b] for a, b in pairwise(path)), start=Fraction(1))

    return lambda matrix: weight(matrix, first) + sign * weight(matrix, second)


def _two_minors(rows: Rows, slot: Slot, random: Random) -> Quantity:
    first = _principal_minor(rows, slot, random)
    items = _others(rows, set(), random, least=1)
    return lambda matrix: first(matrix) - minor(items, items)(matrix)


_AIMS = (
    _principal_minor,
    _principal_minor,
    _partial_correlation,
    _partial_correlation,
    _two_paths,
    _two_minors,
)


def vary(kernel: Kernel, slots: Sequence[Slot], random: Random) -> Kernel:
    """A neighbour that differs in one slot."""
    rows = [list(row) for row in kernel.rational_rows()]
    for _ in range(_ATTEMPTS if slots else 0):
        slot, other, kind = random.choice(slots), random.choice(slots), random.random()
        now, sign = rows[slot.i][slot.j], None
        if kind < 0.5 and (slot.size is None or slot.size > 4):
            values = roots(random.choice(_AIMS)(rows, slot, random), rows, slot)
        elif kind < 0.6:
            values = [Fraction(0)]
        elif kind < 0.7:
            values = [rows[other.i][other.j], -rows[other.i][other.j]]
        elif kind < 0.75:
            values, sign = [now, -now], random.choice(slot.mirrors or (1,))
        elif kind < 0.9:
            step = random.choice((Fraction(1), Fraction(1, 2 * now.denominator), Fraction(int(now / 4))))
            values = [now + step, now - step]
        else:
            break
        if allowed := [value for value in values if value in slot.values]:
            moved = _with(rows, slot, random.choice(allowed), sign)
            if moved != rows:
                return Kernel(moved)
    if slots:
        random.choice(slots).redraw(rows, random, 9)
    return Kernel(rows)


def simpler(kernel: Kernel, slots: Sequence[Slot]) -> Iterator[Kernel]:
    """Candidates with fewer items, then fewer non-zeros, then lower entries."""
    rows = [list(row) for row in kernel.rational_rows()]
    for dropped in range(kernel.n if kernel.n > 1 else 0):
        yield Kernel(kernel.submatrix(i for i in range(kernel.n) if i != dropped).rows)
    steps = [(slot, Fraction(0)) for slot in slots if rows[slot.i][slot.j]]
    steps += [(slot, value) for slot in slots for value in _lower(rows[slot.i][slot.j], slot)]
    for slot, value in steps:
        yield Kernel(_with(rows, slot, value))
    for slot in slots:
        if len(slot.mirrors) > 1:
            yield Kernel(_with(rows, slot, rows[slot.i][slot.j], 1))
    yield from map(Kernel, _keeping_ties(rows, steps))
    yield from map(Kernel, _keeping_zeros(rows, slots, steps))


def _lower(value: Fraction, slot: Slot) -> list[Fraction]:
    if not value:
        return []
    whole, unit = int(value), 1 if value > 0 else -1
    near: list[Fraction | int] = [whole // 2, whole, whole + unit, whole * 7 // 8, value - unit, -value]
    near += [value.limit_denominator(bound) for bound in (3, 10, 100, max(value.denominator // 2, 1))]
    options = dict.fromkeys(slot.values.simplest() + [Fraction(x) for x in near])
    return [x for x in options if x and (height(x), x < 0) < (height(value), value < 0) and x in slot.values]


def _keeping_ties(rows: Rows, steps: list[tuple[Slot, Fraction]]) -> Iterator[Rows]:
    """Rescale the whole matrix, or change all entries of one magnitude together."""
    entries = [entry for row in rows for entry in row if entry]
    if entries:
        common = Fraction(
            math.gcd(*(x.numerator for x in entries)), math.lcm(*(x.denominator for x in entries))
        )
        yield [[entry / common for entry in row] for row in rows]
        yield [[-entry for entry in row] for row in rows]
    for old, new in dict.fromkeys((rows[slot.i][slot.j], value) for slot, value in steps):
        yield [[new if entry == old else -new if entry == -old else entry for entry in row] for row in rows]


def _keeping_zeros(rows: Rows, slots: Sequence[Slot], steps: list[tuple[Slot, Fraction]]) -> Iterator[Rows]:
    """Simplify one entry, and solve for another so that a minor that vanished still does."""
    n = len(rows)
    subsets = [s for size in range(1, n + 1) for s in combinations(range(n), size)] if n <= 6 else [range(n)]
    quantities = [minor(s, s) for s in subsets]
    quantities += [
        minor([i, *s], [j, *s]) for s in subsets for i, j in combinations(range(n), 2) if not {i, j} & {*s}
    ]
    vanishing = [quantity for quantity in quantities if not quantity(rows)]
    for slot, value in steps if vanishing else ():
        moved = _with(rows, slot, value)
        if broken := next((quantity for quantity in vanishing if quantity(moved)), None):
            for other in slots:
                if other is not slot:
                    yield from (_with(moved, other, root) for root in roots(broken, moved, other))
