"""Pairs of matrices that share chosen minors."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, combinations

from exactpma.linalg.kernel import Kernel, as_kernel
from exactpma.minors.table import subsets_to_order
from exactpma.numbers.conversion import Number
from exactpma.runtime.arguments import whole
from exactpma.runtime.errors import InputError, LimitError
from exactpma.spaces.grid import matrix_complexity
from exactpma.spaces.parts import Mode, Part, joint_complexity
from exactpma.spaces.showing import case_text
from exactpma.spaces.space import Space, checked_space, finite_size
from exactpma.spaces.trial import ClaimError, Unmet

MAX_MATRICES = 2_000_000
Pair = tuple[Kernel, Kernel]


class _Sharing(Part):
    """The pairs among some parts. A fibre is a class of matrices with the same minors."""

    def __init__(self, parts: list[Part], order: int, subsets: Sequence[Sequence[int]] | None) -> None:
        if any(part.has_symbols for part in parts):
            raise InputError("sharing_minors compares numbers; give it a finite space, not a symbolic one")
        if (count := sum(map(finite_size, parts))) > MAX_MATRICES:
            raise LimitError(
                f"sharing_minors would sort {count:,} matrices, past the limit of {MAX_MATRICES:,}; "
                "use fewer entries, or .sample the matrices"
            )
        self._parts, self._order, self._subsets = parts, order, subsets
        sizes = {0 if part.mapped else part.items for part in parts}  # a function may resize
        self.items = sizes.pop() if len(sizes) == 1 else 0
        self.mode = min(Mode.EXHAUSTIVE, *(part.mode for part in parts))
        self.ingredients = tuple(parts)
        self.one_for_each_orbit = tuple(dict.fromkeys(s for part in parts for s in part.one_for_each_orbit))
        shared = f"up to order {order}" if subsets is None else f"on {[tuple(s) for s in subsets]}"
        among = "; ".join(part.description for part in parts)
        self.description = f"pairs with equal minors {shared} among {among}"

    @cached_property
    def sizes(self) -> frozenset[int]:
        return frozenset(fibre[0].n for fibre in self._fibres[0])

    @property
    def matrix_sizes(self) -> set[int]:
        """Of all its matrices, paired or not. Those of a list or a map are known only once they are built."""
        return {self.items} if self.items else {kernel.n for kernel in self._fibre_of}

    @cached_property
    def _fibre_of(self) -> dict[Kernel, int]:
        numbers: dict[tuple[Number | int, ...], int] = {}
        found = {}
        for part in self._parts:
            for index in range(finite_size(part)):
                member = part.member(index, 0)
                try:
                    kernel = as_kernel(part.build(member))
                    found[kernel] = numbers.setdefault(self._shared(kernel), len(numbers))
                except Unmet:
                    continue
                except Exception as error:
                    raise ClaimError(
                        f"sharing_minors cannot use the member of {part.description} made from\n"
                        f"{case_text(member)}\n{type(error).__name__}: {error}"
                    ) from error
        return found

    def _shared(self, kernel: Kernel) -> tuple[Number | int, ...]:
        chosen = subsets_to_order(kernel.n, self._order) if self._subsets is None else self._subsets
        return kernel.n, *map(kernel.minor, chosen)

    @cached_property
    def _fibres(self) -> tuple[list[list[Kernel]], list[int]]:
        """The classes of matrices, and the number of pairs before each."""
        fibres = defaultdict(list)
        for kernel, number in self._fibre_of.items():
            fibres[number].append(kernel)
        shared = [fibre for fibre in fibres.values() if len(fibre) > 1]
        return shared, list(accumulate((len(fibre) * (len(fibre) - 1) for fibre in shared), initial=0))

    @cached_property
    def size(self) -> int:
        return self._fibres[1][-1]

    def member(self, index: int, seed: int) -> Pair:
        fibres, starts = self._fibres
        place = bisect_right(starts, index) - 1
        first, second = divmod(index - starts[place], len(fibres[place]) - 1)
        return fibres[place][first], fibres[place][second + (second >= first)]

    def build(self, member: Pair) -> Pair:
        return member

    def simpler(self, member: Pair) -> Iterator[Pair]:
        for dropped in range(member[0].n):
            kept = [i for i in range(member[0].n) if i != dropped]
            yield Kernel(member[0].submatrix(kept).rows), Kernel(member[1].submatrix(kept).rows)

    def contains(self, member: object) -> bool:
        if type(member) is not tuple or len(member) != 2 or member[0] == member[1]:
            return False
        return member[0] in self._fibre_of and self._fibre_of[member[0]] == self._fibre_of.get(member[1])

    def complexity(self, member: Pair) -> tuple[int, ...] | None:
        if not (member[0].is_rational and member[1].is_rational):
            return None
        return joint_complexity(map(matrix_complexity, member))

    def signature(self) -> list[object]:
        return [self.description, [part.signature() for part in self._parts]]


def sharing_minors(space: Space, max_order: int = 2, subsets: Iterable[Iterable[int]] | None = None) -> Space:
    """Ordered pairs (H, K) of different matrices whose minors agree up to an order, or on given subsets.

    Parameters
    ----------
    space
        A finite space of matrices.
    max_order
        The minors on at most this many items must agree.
    subsets
        If given, the minors on these subsets must agree instead.

    Returns
    -------
    Space
        Of pairs of kernels.

    Raises
    ------
    InputError
        If an argument is not of the form described. A size past the limits is a `LimitError`.

    Examples
    --------
    >>> from exactpma.spaces import matrices
    >>> sharing_minors(matrices(2, "symmetric", entries=[-1, 1], diagonal=[0])).size
    2
    """
    by_size = defaultdict(list)
    for part in checked_space(space, "the first argument").parts:
        by_size[part.items].append(part)
    chosen = None if subsets is None else [list(subset) for subset in subsets]
    order = whole("max_order", max_order, 0)
    groups = [_Sharing(parts, order, chosen) for parts in by_size.values()]
    if any(a.matrix_sizes & b.matrix_sizes for a, b in combinations(groups, 2)):  # a pair may span two groups
        groups = [_Sharing(list(space.parts), order, chosen)]
    return Space(groups)
