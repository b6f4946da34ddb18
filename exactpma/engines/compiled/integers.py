"""A straight-line program on integers. Each value knows its range, and which inputs it depends on.

A sweep holds the *outer* entries still while the *inner* ones run through the lanes. So a value that needs
only one kind is computed rarely, and products are regrouped to make as many values of one kind as can be.

| op | args | meaning |
| --- | --- | --- |
| `input`, `const` | a name; an integer | |
| `dot` | triples (sign, a, b) | Σ sign·a·b |
| `select` | mask, a, b | a where the mask is set, else b |
| `floordiv` | a, b | b is positive |
| `shift`, `low` | a, k | a >> k; a mod 2^k |
| `negative`, `zero` | a | a mask |
| `all`, `xor` | tests | a mask |

`Limbs` rewrites a program whose values pass 64 bits as one whose values do not. A long value is
Σ limb[k]·2^(24k), with the top limb signed and the others in [0, 2^24). That form is unique, so the sign is
the top limb's. The new values get their ranges like any others, and `width` checks them.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

OUTER, INNER, MIXED = 1, 2, 3
MOST_TERMS = 1_500_000
BITS = 24
_WORD = 1 << 62
_SHORT_DIVIDEND = 1 << 28
_OBSERVING = ("negative", "zero", "floordiv", "shift")


class NotCompiled(Exception):
    """The formula is beyond this engine. The message says why."""


@dataclass(eq=False, slots=True)
class Value:
    """One step of the program. It lies in [low, high] in every case, and `number` is its turn."""

    op: str
    args: tuple[Any, ...]
    low: int
    high: int
    varies: int  # 0, OUTER, INNER or MIXED
    number: int

    @property
    def size(self) -> int:
        return max(self.high, -self.low)

    @property
    def limb_count(self) -> int:
        return self.size.bit_length() // BITS + 1

    @property
    def operands(self) -> Iterator["Value"]:
        for arg in self.args:
            yield from (x for x in (arg if isinstance(arg, tuple) else (arg,)) if isinstance(x, Value))


Test = tuple[Value, bool]
"""A mask, and whether it is to be inverted."""
Term = tuple[int, Value, Value]
"""A sign, and the two values that it multiplies."""
Monomial = tuple[int, tuple[Value, ...]]


def inverted(test: Test) -> Test:
    return test[0], not test[1]


class Integers:
    """Builds the program. Equal values are one object, and a value with a range of one is a constant."""

    def __init__(self) -> None:
        self._made: dict[tuple[Any, ...], Value] = {}
        self._terms = 0
        self.zero, self.one = self.const(0), self.const(1)
        self.true: Test = self._value("all", (), 0, 1), False
        self.false = inverted(self.true)

    def _value(self, op: str, args: tuple[Any, ...], low: int, high: int) -> Value:
        if low == high and op != "const":
            return self.const(low)
        if (value := self._made.get((op, args))) is None:
            self._terms += len(args)
            if self._terms > MOST_TERMS:
                raise NotCompiled("its formula is too long to compile")
            value = self._made[op, args] = Value(op, args, low, high, 0, len(self._made))
            for operand in value.operands:
                value.varies |= operand.varies
        return value

    def const(self, number: int) -> Value:
        return self._value("const", (number,), number, number)

    def input(self, name: tuple[str, int], low: int, high: int, varies: int) -> Value:
        value = self._value("input", (name,), low, high)
        value.varies = varies if value.op == "input" else 0
        return value

    def dot(self, terms: Iterable[Term]) -> Value:
        nonzero = (term for term in terms if self.zero not in term[1:])
        kept = [(sign, a, b) if a.number >= b.number else (sign, b, a) for sign, a, b in nonzero]
        if len(kept) == 1 and kept[0][0] > 0 and kept[0][2] is self.one:
            return kept[0][1]
        low = high = 0
        for sign, a, b in kept:
            ends = [sign * x * y for x in (a.low, a.high) for y in (b.low, b.high)]
            if a is b and a.low < 0 < a.high:
                ends = [sign * a.size**2, 0]
            low, high = low + min(ends), high + max(ends)
        return self._value("dot", tuple(kept), low, high)

    def product(self, factors: Iterable[Value]) -> Value:
        ordered = sorted(factors, key=lambda factor: factor.number)
        return reduce(lambda a, b: self.dot([(1, a, b)]), ordered, self.one)

    def polynomial(self, monomials: Iterable[Monomial]) -> Value:
        """Σ coefficient·Π factors, with the outer factors of like terms summed first."""
        groups: dict[tuple[Value, ...], dict[Value, int]] = defaultdict(lambda: defaultdict(int))
        summands = list(monomials)
        mixed = reduce(int.__or__, (f.varies for _, factors in summands for f in factors), 0) == MIXED
        for coefficient, factors in summands:
            kinds: list[list[Value]] = [[], [], [], []]
            for factor in factors:
                kinds[factor.varies if mixed or not factor.varies else MIXED].append(factor)
            for factor in kinds[0]:
                coefficient *= factor.low
            inner = [self.product(kinds[INNER])] if kinds[INNER] else []
            rest = tuple(sorted(inner + kinds[MIXED], key=lambda factor: factor.number))
            groups[rest][self.product(kinds[OUTER])] += coefficient
        terms = []
        for rest, outer in groups.items():
            weight = self.dot((1, self.const(c), value) for value, c in outer.items())
            if weight.size == 1 and not weight.varies and len(rest) > 1:
                terms.append((weight.low, self.product(rest[:-1]), rest[-1]))
            elif weight is not self.zero:
                terms.append((1, weight, self.product(rest)))
        return self.dot(terms)

    def difference(self, a: Value, b: Value) -> Value:
        return self.polynomial([(1, (a,)), (-1, (b,))])

    def select(self, test: Test, a: Value, b: Value) -> Value:
        mask, flipped = test
        a, b = (b, a) if flipped else (a, b)
        if a is b or mask is self.true[0]:
            return a
        return self._value("select", (mask, a, b), min(a.low, b.low), max(a.high, b.high))

    def absolute(self, a: Value) -> Value:
        return self.within(self.select(self.negative(a), self.difference(self.zero, a), a), 0, a.size)

    def floordiv(self, a: Value, b: Value) -> Value:
        if not b.varies and b.low.bit_count() == 1:
            return self.shift(a, b.low.bit_length() - 1)
        if not b.varies and a.size * b.low < _SHORT_DIVIDEND:
            return self._by_reciprocal(a, b.low)
        ends = [x // y for x in (a.low, a.high) for y in (max(b.low, 1), b.high)]
        return self._value("floordiv", (a, b), min(ends), max(ends))

    def _by_reciprocal(self, a: Value, divisor: int) -> Value:
        """a // divisor as a product and a shift, since lanes cannot divide at once.

        The reciprocal is rounded up by less than 2^-bits, which adds less than 1/divisor to the quotient.
        """
        least = a.low // divisor
        raised = self.difference(a, self.const(least * divisor))
        bits = (raised.high * divisor).bit_length()
        product = self.dot([(1, raised, self.const((1 << bits) // divisor + 1))])
        return self.difference(self.shift(product, bits), self.const(-least))

    def remainder(self, a: Value, b: Value) -> Value:
        if not b.varies and b.low.bit_count() == 1:
            return self.low(a, b.low.bit_length() - 1)
        return self.within(self.dot([(1, a, self.one), (-1, self.floordiv(a, b), b)]), 0, b.high - 1)

    def shift(self, a: Value, bits: int) -> Value:
        return self._value("shift", (a, bits), a.low >> bits, a.high >> bits) if bits else a

    def low(self, a: Value, bits: int) -> Value:
        if not a.varies:
            return self.const(a.low % (1 << bits))
        return a if 0 <= a.low <= a.high < 1 << bits else self._value("low", (a, bits), 0, (1 << bits) - 1)

    def within(self, value: Value, low: int, high: int) -> Value:
        """Narrow a value's range by what is known of it in every case."""
        value.low, value.high = max(value.low, low), min(value.high, high)
        return self.const(value.low) if value.low == value.high else value

    def negative(self, a: Value) -> Test:
        if a.low >= 0 or a.high < 0:
            return self.true if a.high < 0 else self.false
        return self._value("negative", (a,), 0, 1), False

    def is_zero(self, a: Value) -> Test:
        if a.low > 0 or a.high < 0 or a is self.zero:
            return self.true if a is self.zero else self.false
        return self._value("zero", (a,), 0, 1), False

    def every(self, tests: Iterable[Test]) -> Test:
        kept = tuple(dict.fromkeys(test for test in tests if test != self.true))
        if self.false in kept:
            return self.false
        return kept[0] if len(kept) == 1 else (self._value("all", kept, 0, 1), False)

    def differ(self, p: Test, q: Test) -> Test:
        if self.true[0] in (p[0], q[0]):  # a value that does not vary must be a constant
            known, other = (p, q) if p[0] is self.true[0] else (q, p)
            return other if known[1] else inverted(other)
        return self._value("xor", ((p[0], False), (q[0], False)), 0, 1), p[1] != q[1]


def needed(roots: Sequence[Value]) -> list[Value]:
    """The values beneath the roots, each after its operands."""
    found, stack = set(roots), list(roots)
    while stack:
        new = [operand for operand in stack.pop().operands if operand not in found]
        found.update(new)
        stack += new
    return sorted(found, key=lambda value: value.number)


def width(roots: Sequence[Value]) -> int | None:
    """The bits in which the program is exact. None if 64 are too few.

    Sums and products are right modulo 2^bits even where they wrap. So only a value that is compared, divided,
    shifted or handed out has to fit.
    """
    order = needed(roots)
    observed = [*roots, *(x for value in order if value.op in _OBSERVING for x in value.operands)]
    largest = max(value.size for value in observed + [value for value in order if value.op == "low"])
    shifts = max((value.args[1] for value in order if value.op == "shift"), default=0)
    return next((bits for bits in (16, 32, 64) if largest < 1 << bits - 1 and shifts < bits), None)


class Limbs:
    """The new program, by a method `_op` for each op. A short value stays one word until it must be split."""

    def __init__(self, roots: Sequence[Value]) -> None:
        self.integers = Integers()
        self._words: dict[Value, Value] = {}
        self._limbs: dict[Value, list[Value]] = {}
        self._tests: dict[Value, Test] = {}
        for value in needed(roots):
            short = all(x.size < _WORD for x in (value, *value.operands))
            getattr(self, f"_{value.op}")(value, short, *value.args)

    def test(self, test: Test) -> Test:
        mask, flipped = self._tests[test[0]]
        return mask, flipped != test[1]

    def words(self, value: Value) -> list[Value]:
        return [self._word(value)] if value.size < _WORD else self._split(value)

    def _word(self, value: Value) -> Value:
        if value not in self._words:
            integers, limbs = self.integers, self._limbs[value]
            whole = integers.dot((1, integers.const(1 << BITS * k), limb) for k, limb in enumerate(limbs))
            self._words[value] = integers.within(whole, value.low, value.high)
        return self._words[value]

    def _split(self, value: Value, count: int = 0) -> list[Value]:
        """Its limbs: as few as hold it, or `count`."""
        if value not in self._limbs:
            self._limbs[value] = self._resized([self._words[value]], value.limb_count)
        limbs = self._limbs[value]
        return limbs if count <= len(limbs) else self._resized(limbs, count)

    def _resized(self, digits: Sequence[Value], count: int) -> list[Value]:
        """Σ digits[k]·2^(24k) in `count` limbs."""
        return self._carried([[(1, digit, self.integers.one)] for digit in digits], count)

    def _carried(self, columns: Sequence[list[Term]], count: int) -> list[Value]:
        """The limbs of Σ columns[k]·2^(24k), which is known to fit in `count` of them."""
        integers, limbs, carry, half = self.integers, [], self.integers.zero, 1 << BITS - 1
        for k in range(count):
            terms = [*(columns[k] if k < len(columns) else ()), (1, carry, integers.one)]
            total = integers.dot(terms)
            if k < count - 1:
                limbs.append(integers.low(total, BITS))
                carry = integers.shift(total, BITS)
            elif len(columns) <= count:
                limbs.append(integers.within(total, -half, half - 1))
            else:
                raised = integers.low(integers.difference(total, integers.const(-half)), BITS)
                limbs.append(integers.difference(raised, integers.const(half)))
        return limbs

    def _const(self, value: Value, short: bool, number: int) -> None:
        self._words[value] = self.integers.const(number)

    def _input(self, value: Value, short: bool, name: tuple[str, int]) -> None:
        if short:
            self._words[value] = self.integers.input(name, value.low, value.high, value.varies)
            return
        top = value.limb_count - 1
        ranges = dict.fromkeys(range(1, top + 1), (0, (1 << BITS) - 1))  # by the part, as in `input_part`
        ranges[-top] = value.low >> BITS * top, value.high >> BITS * top
        self._limbs[value] = [self.integers.input((name[0], k), *ranges[k], value.varies) for k in ranges]

    def _dot(self, value: Value, short: bool, *terms: Term) -> None:
        if short:
            whole = self.integers.dot((sign, self._word(a), self._word(b)) for sign, a, b in terms)
            self._words[value] = self.integers.within(whole, value.low, value.high)
            return
        columns: dict[int, list[Term]] = defaultdict(list)
        for sign, a, b in terms:
            for i, x in enumerate(self._split(a)):
                for j, y in enumerate(self._split(b)):
                    columns[i + j].append((sign, x, y))
        self._limbs[value] = self._carried([columns[k] for k in sorted(columns)], value.limb_count)

    def _select(self, value: Value, short: bool, mask: Value, a: Value, b: Value) -> None:
        integers, test = self.integers, self._tests[mask]
        if short:
            self._words[value] = integers.select(test, self._word(a), self._word(b))
            return
        count = max(a.limb_count, b.limb_count)
        limbs = list(map(partial(integers.select, test), self._split(a, count), self._split(b, count)))
        self._limbs[value] = self._resized(limbs, value.limb_count) if value.limb_count < count else limbs

    def _floordiv(self, value: Value, short: bool, a: Value, b: Value) -> None:
        if short:
            self._words[value] = self.integers.floordiv(self._word(a), self._word(b))
        elif b.size >> 62 - BITS:
            raise NotCompiled("it rounds a quotient of two long numbers")
        else:
            self._long_division(value, a, self._word(b))

    def _long_division(self, value: Value, a: Value, divisor: Value) -> None:
        integers, digits, left = self.integers, [], self.integers.zero
        for limb in reversed(self._split(a)):
            left = integers.dot([(1, left, integers.const(1 << BITS)), (1, limb, integers.one)])
            digits.append(integers.floordiv(left, divisor))
            left = integers.remainder(left, divisor)
        self._limbs[value] = self._resized(digits[::-1], value.limb_count)

    def _shift(self, value: Value, short: bool, a: Value, bits: int) -> None:
        if short:
            self._words[value] = self.integers.shift(self._word(a), min(bits, 63))
        elif bits >= 62 - BITS:
            raise NotCompiled("it rounds a quotient of two long numbers")
        else:
            self._long_division(value, a, self.integers.const(1 << bits))

    def _low(self, value: Value, short: bool, a: Value, bits: int) -> None:
        integers = self.integers
        if short:
            self._words[value] = integers.low(self._word(a), bits)
        else:
            whole, extra = divmod(bits, BITS)
            limbs = self._split(a, whole + 1)
            kept = [*limbs[:whole], integers.low(limbs[whole], extra)]
            self._limbs[value] = self._resized(kept, value.limb_count)

    def _negative(self, value: Value, short: bool, a: Value) -> None:
        self._tests[value] = self.integers.negative(self._word(a) if short else self._split(a)[-1])

    def _zero(self, value: Value, short: bool, a: Value) -> None:
        parts = [self._word(a)] if short else self._split(a)
        self._tests[value] = self.integers.every(map(self.integers.is_zero, parts))

    def _all(self, value: Value, short: bool, *tests: Test) -> None:
        self._tests[value] = self.integers.every(map(self.test, tests))

    def _xor(self, value: Value, short: bool, p: Test, q: Test) -> None:
        self._tests[value] = self.integers.differ(self.test(p), self.test(q))


def input_part(number: int, part: int) -> int:
    """What the input `(name, part)` holds: the whole number, a lower limb counted from 1, or the top limb."""
    if part > 0:
        return number >> BITS * (part - 1) & (1 << BITS) - 1
    return number >> BITS * -part
