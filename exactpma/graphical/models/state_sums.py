"""Sums over the states of an Ising model, in any ring: integers, balls, polynomials or floats.

`sum_out` sums out one variable at a time, so that its cost follows the treewidth. `state_weights` lists all
2^n states, and is the reference; bit i of a state is set where spin i is +1.
"""

import operator
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property, reduce
from typing import Any

from exactpma.graphical.models.variables import Pair
from exactpma.linalg.subsets import Subset, mobius_inversion, superset_sums
from exactpma.runtime.budget import poll
from exactpma.runtime.errors import LimitError
from exactpma.runtime.libraries import np
from exactpma.runtime.limits import require_memory

MAX_TABLE = 22
"""The most variables in one table."""
_ALWAYS_ENUMERATED = 10
_STEP_CELLS = 200  # calling NumPy for one step costs about as much as this many cells

Order = list[tuple[int, list[int]]]
"""Each variable as it is summed out, with its neighbours then."""
Potential = tuple[Subset, Any]
"""Sorted variables, and an array with an axis for each (spin -1, then +1) and a last axis for a batch."""
Factors = Mapping[Pair, tuple[Any, Any]]
"""For i < j, the factors of spins that agree and that differ; for i = j, those of +1 and -1."""


def elimination_order(
    variables: Iterable[int], edges: Iterable[Pair], kept: Collection[int], most: int, *, greedy: bool = True
) -> Order | None:
    """Least degree first, or else as numbered. None if a step would join more than `most` variables."""
    neighbours: dict[int, set[int]] = {i: set() for i in variables}
    for i, j in edges:
        neighbours[i].add(j)
        neighbours[j].add(i)
    degrees = {i: len(around) for i, around in neighbours.items() if i not in kept}
    order = []
    while degrees:
        variable = min(degrees, key=degrees.__getitem__) if greedy else next(iter(degrees))
        if degrees.pop(variable) >= most:
            return None
        around = neighbours.pop(variable)
        for other in around:
            neighbours[other] = (neighbours[other] | around) - {other, variable}
            if other in degrees:
                degrees[other] = len(neighbours[other])
        order.append((variable, sorted(around)))
    return order


def table_cells(order: Order) -> int:
    return sum(2 << len(around) for _, around in order)


def require_table(kept: Subset) -> None:
    if len(kept) > MAX_TABLE:
        raise LimitError(
            f"the question needs a table of {len(kept)} spins, past the limit of {MAX_TABLE}; ask about fewer"
        )


def cheapest_order(variables: Sequence[int], edges: Sequence[Pair], kept: Subset = ()) -> Order:
    """A grid numbered row by row does better as numbered than greedily."""
    require_table(kept)
    orders = (elimination_order(variables, edges, kept, MAX_TABLE, greedy=way) for way in (True, False))
    if (order := min((each for each in orders if each is not None), key=table_cells, default=None)) is None:
        raise LimitError(
            f"the Ising model is too densely connected: summing it out needs a table past the limit of "
            f"{MAX_TABLE} spins; use a sparser model, or work on samples of this one"
        )
    return order


def potentials_of(n: int, factors: Factors, one: Any, dtype: Any = object) -> list[Potential]:
    potentials: list[Potential] = []
    for (i, j), (plus, minus) in {**{(i, i): (one, one) for i in range(n)}, **factors}.items():
        table = np.empty(4, dtype=dtype)
        table[0], table[1], table[2], table[3] = plus, minus, minus, plus
        potentials.append(((i,), table[2:, None]) if i == j else ((i, j), table.reshape(2, 2, 1)))
    return potentials


def sum_out(
    potentials: Iterable[Potential], order: Order, kept: Subset, times: Callable[[Any, Any], Any]
) -> Any:
    """The product of the potentials, summed over the variables of the order: a potential on `kept`."""
    turn = {variable: place for place, (variable, _) in enumerate(order)}
    buckets: list[list[Potential]] = [[] for _ in range(len(order) + 1)]

    def put(members: Subset, table: Any) -> None:
        buckets[min((turn[i] for i in members if i in turn), default=-1)].append((members, table))

    def product(bucket: list[Potential], scope: Sequence[int]) -> Any:
        poll()
        # In this order the product reaches its full size as late as it can.
        bucket.sort(key=lambda potential: (potential[1].size, potential[0][::-1]))
        return reduce(times, (t.reshape([2 if i in on else 1 for i in scope] + [-1]) for on, t in bucket))

    for potential in potentials:
        put(*potential)
    for bucket, (variable, around) in zip(buckets, order, strict=False):
        scope = sorted([variable, *around])
        put(tuple(around), product(bucket, scope).sum(axis=scope.index(variable)))
        bucket.clear()
    return product(buckets[-1], kept)


class StateSums:
    """The weights of an Ising model's states, summed over the variables that a question leaves free.

    Once elimination has cost as much as a table of all states, that table is built, and later sums are quick.
    """

    def __init__(
        self,
        n: int,
        factors: Factors,
        one: Any,
        cell_bytes: int,
        times: Callable[[Any, Any], Any] | None = None,
    ) -> None:
        self._n, self._factors, self._one, self._cell_bytes, self._times = n, factors, one, cell_bytes, times
        self._edges = [(i, j) for i, j in factors if i != j]
        self._spent = 0
        self._last: Potential | None = None

    def marginal(self, variables: Subset) -> list[Any]:
        """The weight of each state of these sorted variables; the last changes fastest."""
        if self._last is not None and set(variables) <= set(self._last[0]):
            scope, table = self._last
            return list(table.sum(axis=tuple(k for k, i in enumerate(scope) if i not in variables)).ravel())
        if not self._enumerates():
            order = cheapest_order(range(self._n), self._edges, variables)
            self._spent += table_cells(order) + (1 << len(variables)) + _STEP_CELLS * self._n
            if not self._enumerates():
                self._last = variables, self._sum_out(self._potentials, order, variables)
                return list(self._last[1].ravel())
        return marginal_weights(self._upper_sums, variables)

    def weight(self, spins: Mapping[int, int]) -> Any:
        """The weight of one state of some variables, however many: 0 stands for spin -1."""
        potentials = [
            (tuple(i for i in on if i not in spins), table[tuple(spins.get(i, slice(None)) for i in on)])
            for on, table in self._potentials
        ]
        free = [i for i in range(self._n) if i not in spins]
        order = cheapest_order(free, [edge for edge in self._edges if spins.keys().isdisjoint(edge)])
        return self._sum_out(potentials, order, ())[0]

    def _enumerates(self) -> bool:
        return self._n <= _ALWAYS_ENUMERATED or (self._n <= MAX_TABLE and self._spent >= 4 << self._n)

    def _require_memory(self, variables: int) -> None:
        require_memory(self._cell_bytes << variables, "the table of this Ising model", "use fewer digits")

    def _sum_out(self, potentials: list[Potential], order: Order, kept: Subset) -> Any:
        self._require_memory(max([len(kept), *(len(around) + 1 for _, around in order)]))
        return sum_out(
            potentials, order, kept, np.frompyfunc(self._times, 2, 1) if self._times else operator.mul
        )

    @cached_property
    def _potentials(self) -> list[Potential]:
        return potentials_of(self._n, self._factors, self._one)

    @cached_property
    def _upper_sums(self) -> list[Any]:
        """Entry T is the weight of all states that are +1 on T."""
        self._require_memory(self._n)
        return superset_sums(state_weights(self._n, self._factors, self._one))


def state_weights(
    n: int, factors: Factors, one: Any, times: Callable[[Any, Any], Any] = operator.mul
) -> list[Any]:
    """The product of the factors in every state, at a few multiplications a state."""
    weights = [one]
    for k in range(n):
        plus, minus = ([factor] for factor in factors.get((k, k), (one, one)))
        for j in range(k):
            poll()
            if (j, k) not in factors:
                plus, minus = plus * 2, minus * 2
            else:
                agree, differ = factors[j, k]
                plus = [times(x, differ) for x in plus] + [times(x, agree) for x in plus]
                minus = [times(x, agree) for x in minus] + [times(x, differ) for x in minus]
        poll()
        weights = [*map(times, weights, minus), *map(times, weights, plus)]
    return weights


def marginal_weights(sums: Sequence[Any], variables: Sequence[int]) -> list[Any]:
    """The weights of the states of k variables, by inclusion and exclusion in k·2^k steps, whatever n is.
    The last variable changes fastest."""
    masks = [0]
    for variable in reversed(variables):
        masks += [mask | 1 << variable for mask in masks]
    return mobius_inversion([sums[mask] for mask in masks])
