"""Spaces of Ising models, and of probability tables."""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import product
from random import Random
from typing import Any, NamedTuple

from exactpma import graphical
from exactpma.linalg.kernel import Kernel
from exactpma.numbers.rationals import common_factor, format_rational
from exactpma.runtime.arguments import whole
from exactpma.runtime.errors import InputError, LimitError
from exactpma.runtime.libraries import np
from exactpma.spaces.entries import MOST_HEIGHT, Entries, Rows, Slot, Values, bordered, digits, height
from exactpma.spaces.grid import Grid
from exactpma.spaces.kernels import Sizes, sizes_of
from exactpma.spaces.parts import Part
from exactpma.spaces.space import Space
from exactpma.spaces.trial import Unmet, assume

MAX_CELLS = 4_096


class _IsingModels(Grid):
    """The member has tanh J off the diagonal and tanh h on it."""

    letter = "t"

    def build(self, member: Kernel) -> Any:
        assume(all(-1 < entry < 1 for i, row in enumerate(member.rows) for entry in row[i:]))
        return graphical.IsingModel.from_tanh(member)

    def symmetries(self) -> tuple[str, ...]:
        # Flipping a spin also negates its field, which switching a matrix does not.
        fieldless = all(s.size == 1 and 0 in s.values for s in self.slots if s.i == s.j)
        meaningful = ("relabelling", "switching") if fieldless else ("relabelling",)
        return tuple(name for name in super().symmetries() if name in meaningful)


def ising(n: Sizes, couplings: Entries = None, fields: Entries = 0) -> Space:
    """Ising models with these values of tanh J and tanh h, so that every probability is rational.

    Parameters
    ----------
    n
        A number of spins, or several.
    couplings, fields
        The values of tanh J and of tanh h, between -1 and 1. None means all such rationals.

    Returns
    -------
    Space
        Of `IsingModel`s.

    Raises
    ------
    InputError
        If an argument is not of the form described. A size past the limits is a `LimitError`.

    Examples
    --------
    >>> ising(3, couplings=[0, "1/2"]).size
    8
    """
    off, on = Values(couplings, "couplings"), Values(fields, "fields")
    for values, role in ((off, "couplings"), (on, "fields")):
        if outside := next((x for x in values if not -1 < x < 1), None):
            raise InputError(f"{role} has {format_rational(outside)}; give values of tanh, between -1 and 1")

    def inside(rows: Rows, random: Random) -> Rows:
        scale = math.floor(max(abs(x) for row in rows for x in row)) + 1
        free = {True: fields is None, False: couplings is None}
        return [[x / scale if free[i == j] else x for j, x in enumerate(row)] for i, row in enumerate(rows)]

    def models(size: int) -> _IsingModels:
        slots = bordered(size, lambda i: on, lambda i, j: [Slot(i, j, off, (1,))])
        description = f"Ising models on {size} spins, tanh J in {off}, tanh h in {on}"
        return _IsingModels(size, slots, description, inside)

    return Space(map(models, sizes_of(n)))


class Weights(NamedTuple):
    """The member of a space of probability tables: a shape, with a weight for each cell."""

    shape: tuple[int, ...]
    cells: tuple[Fraction, ...]

    @classmethod
    def of(cls, array: Any) -> "Weights":
        return cls(array.shape, tuple(array.ravel()))

    @property
    def array(self) -> Any:
        return np.array(self.cells, object).reshape(self.shape)

    def with_cell(self, place: int, value: Fraction) -> "Weights":
        return Weights(self.shape, (*self.cells[:place], value, *self.cells[place + 1 :]))


class _Tables(Part):
    """The tables of one shape."""

    def __init__(self, shape: tuple[int, ...], values: Values) -> None:
        self._shape, self._values, self._cells, self.items = shape, values, math.prod(shape), len(shape)
        weights = values if values.size else "the non-negative rationals"
        self.description = f"{'×'.join(map(str, shape))} probability tables, weights in {weights}"
        self.size = values.size and values.size**self._cells

    def member(self, index: int, seed: int) -> Weights:
        indices = digits(index, [self._values.size or 1] * self._cells)
        return Weights(self._shape, tuple(self._values[k] for k in reversed(indices)))

    def build(self, member: Weights) -> Any:
        from exactpma.graphical.models.discrete import ProbabilityTable

        if not any(member.cells):
            raise Unmet
        return ProbabilityTable.of(member.array)

    def draw(self, random: Random) -> Weights:
        reach = random.choice((1, 2, 3, 9, 30))
        return Weights(self._shape, tuple(abs(self._values.draw(random, reach)) for _ in range(self._cells)))

    def start(self, random: Random) -> Weights:
        """Independences are rare among random tables, so a walk often starts from a few factors or states."""
        drawn, kind = self.draw(random), random.random()
        states = list(product(*map(range, self._shape)))
        if kind < 0.4:
            cells = [Fraction(1)] * self._cells
            for _ in range(random.randint(1, self.items)):
                scope = random.sample(range(self.items), random.randint(1, max(self.items - 1, 1)))
                labels = product(*(range(self._shape[i]) for i in scope))
                factor = {label: random.randint(1, 3) for label in labels}
                cells = [x * factor[tuple(s[i] for i in scope)] for x, s in zip(cells, states, strict=True)]
        else:
            share = random.random()
            cells = [Fraction(random.random() < share) for _ in states]
        special = Weights(self._shape, tuple(cells))
        return special if kind < 0.7 and self.contains(special) else drawn

    def vary(self, member: Weights, random: Random) -> Weights:
        place, kind = random.randrange(self._cells), random.random()
        value = now = member.cells[place]
        if kind < 0.4:
            value = _balancing(member, place, random)
        elif kind < 0.9:
            tied = random.choice(member.cells)
            value = random.choice((Fraction(0), tied, now + 1, now - 1, now * 2, now / 2))
        if value == now or value < 0 or value not in self._values or height(value) > MOST_HEIGHT:
            value = abs(self._values.draw(random, 9))
        return member.with_cell(place, value)

    def simpler(self, member: Weights) -> Iterator[Weights]:
        array, cells = member.array, member.cells
        for axis, levels in enumerate(member.shape):
            if array.ndim > 1:
                yield Weights.of(array.sum(axis))
                yield from (Weights.of(array.take(level, axis)) for level in range(levels))
            for level in range(levels if levels > 2 else 0):
                yield Weights.of(array.take([k for k in range(levels) if k != level], axis))
        if any(cells):
            unit = common_factor(cells)
            yield Weights(member.shape, tuple(x / unit for x in cells))
        yield from (member.with_cell(place, Fraction(0)) for place, x in enumerate(cells) if x)
        for old in dict.fromkeys(filter(None, cells)):
            for new in [*self._values.simplest(), Fraction(old // 2), Fraction(math.floor(old)), old - 1]:
                yield Weights(member.shape, tuple(new if x == old else x for x in cells))
                yield from (member.with_cell(place, new) for place, x in enumerate(cells) if x == old)

    def contains(self, member: Any) -> bool:
        fits = isinstance(member, Weights) and member.shape == self._shape
        return fits and all(x >= 0 and x in self._values for x in member.cells)

    def complexity(self, member: Weights) -> tuple[int, ...]:
        heights = [height(x) for x in member.cells if x]
        return len(member.shape), len(heights), max(heights, default=0), sum(heights), len(member.cells)

    def signature(self) -> list[object]:
        return [*super().signature(), str(self._values)]


def _balancing(member: Weights, place: int, random: Random) -> Fraction:
    """The weight at which a 2×2 minor through this cell vanishes, in a random marginal table."""
    if len(member.shape) < 2:
        return member.cells[place]
    state = list(np.unravel_index(place, member.shape))
    i, j, *rest = random.sample(range(len(state)), len(state))
    summed = tuple(axis for axis in rest if random.random() < 0.5)
    table = member.array.sum(summed, keepdims=True)
    for axis in summed:
        state[axis] = np.intp(0)

    def at(moves: dict[int, int]) -> Any:
        return table[tuple((level + moves.get(k, 0)) % table.shape[k] for k, level in enumerate(state))]

    down, across = ({axis: random.randint(1, member.shape[axis] - 1)} for axis in (i, j))
    corner = at(down | across)
    return member.cells[place] + (at(down) * at(across) / corner - at({}) if corner else 0)


def probability_tables(shape: int | Sequence[int], weights: Entries = None) -> Space:
    """Joint laws of discrete variables, each proportional to a table of weights.

    Parameters
    ----------
    shape
        The number of values of each variable, such as `(2, 2, 3)`. A number n means n binary variables,
        and a `range` means several such numbers.
    weights
        The values that a cell may take, none negative. Without them the space is endless.

    Returns
    -------
    Space
        Of `DiscreteModel`s, whose variables take the values 0, 1, ... and whose `table` is the array of
        probabilities. A table of zeros is counted as unmet.

    Raises
    ------
    InputError
        If an argument is not of the form described. A size past the limits is a `LimitError`.

    Examples
    --------
    >>> sum(law.independent(0, 1) for law in probability_tables((2, 2), weights=[0, 1]))
    9
    """
    values = Values(weights, "weights")
    if values.size and (least := values.least) < 0:
        raise InputError(f"weights has {format_rational(least)}; give no negative weight")
    if isinstance(shape, range) or not isinstance(shape, Iterable):
        shapes = [(2,) * n for n in sizes_of(shape)]
    else:
        shapes = [tuple(whole("the number of a variable's values", levels, 2) for levels in shape)]
    if not shapes[0]:
        raise InputError("the shape is empty; give the number of values of each variable, such as (2, 3)")
    if math.prod(shapes[-1]) > MAX_CELLS:
        raise LimitError(f"the table is past the limit of {MAX_CELLS:,} cells; use spaces.generated")
    return Space(_Tables(levels, values) for levels in shapes)
