"""A space is a chain of parts. Spaces compose, and know their size before they run."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import suppress
from random import Random
from typing import Any

from exactpma.runtime.arguments import Case, one_of, whole
from exactpma.runtime.errors import InputError, quoted
from exactpma.runtime.wording import count_text
from exactpma.spaces.parts import (
    Beyond,
    Explored,
    Filtered,
    Generated,
    Listed,
    Mapped,
    Part,
    Product,
    Sampled,
)
from exactpma.spaces.symmetry import SYMMETRIES
from exactpma.spaces.trial import Unmet
from exactpma.tracing.exact_python.constants import without_slips


class Space:
    """The cases of a claim. `a + b` runs one space and then the other.

    Iteration gives the cases that meet the space's hypotheses.

    Examples
    --------
    >>> odd = of(range(6)).where(lambda k: k % 2 == 1).map(lambda k: k * k)
    >>> odd.size, list(odd)
    (6, [1, 9, 25])
    """

    def __init__(self, parts: Iterable[Part]) -> None:
        self.parts = tuple(parts)

    @property
    def size(self) -> int | None:
        """The number of cases before any hypothesis is applied; None for an endless space."""
        sizes = [part.size for part in self.parts if part.size is not None]
        return sum(sizes) if len(sizes) == len(self.parts) else None

    def __add__(self, other: "Space") -> "Space":
        return Space(self.parts + other.parts) if isinstance(other, Space) else NotImplemented

    def beyond(self, other: "Space") -> "Space":
        """This space and then the other, which must hold too but does not weaken the verdict.

        `symbolic(4).beyond(matrices(7, ...))` gives `proved`, and the report shows both reaches.
        """
        return self + Space(map(Beyond, checked_space(other, "the space beyond").parts))

    def where(self, predicate: Callable[..., object], description: str | None = None) -> "Space":
        """The cases that meet a hypothesis. The others are counted."""
        label = description or _label(predicate, "a hypothesis holds")
        return Space(Filtered(part, predicate, f"{part.description}, where {label}") for part in self.parts)

    def map(self, function: Callable[..., object], description: str | None = None) -> "Space":
        """What the function makes of each case."""
        label = description or f"through {_label(function, 'a function')}"
        return Space(Mapped(part, function, f"{part.description}, {label}") for part in self.parts)

    def up_to(self, *symmetries: str) -> "Space":
        """One case for each orbit under `relabelling`, `switching`, `transposition` or `row-negation`.

        A verdict or a tally on this space is about those cases, and says nothing of the rest of each orbit.

        Raises
        ------
        InputError
            If a symmetry does not map the space to itself, or the space is no finite family.

        Examples
        --------
        >>> from exactpma import spaces
        >>> spaces.graphs(7).up_to("relabelling").size
        1044
        """
        if not symmetries:
            raise InputError(f"up_to names no symmetry; choose from {', '.join(SYMMETRIES)}")
        for name in symmetries:
            one_of("a symmetry", name, SYMMETRIES)
        in_order = tuple(name for name in SYMMETRIES if name in symmetries)
        return Space(part.up_to(in_order) for part in self.parts)

    def sample(self, count: int, seed: int = 0) -> "Space":
        """`count` seeded draws with replacement, shared between the parts. A part that small is run whole."""
        return self._drawn(Sampled, count, seed)

    def explore(self, count: int, seed: int = 0) -> "Space":
        """Like `sample`, but each draw is moved towards degenerate cases, as in a search."""
        return self._drawn(Explored, count, seed)

    def _drawn(self, kind: type[Sampled], count: int, seed: int) -> "Space":
        whole("the seed", seed, 0)
        share, extra = divmod(whole("the sample's count", count, 1), max(len(self.parts), 1))
        counts = [share + (place < extra) for place in range(len(self.parts))]
        return Space(
            part if part.size is not None and part.size <= draws else kind(part, draws, seed)
            for part, draws in zip(self.parts, counts, strict=True)
        )

    def __iter__(self) -> Iterator[Any]:
        """The cases that meet the space's hypotheses, in order."""
        for part in self.parts:
            for index in range(finite_size(part)):
                with suppress(Unmet):
                    yield part.build(part.member(index, 0))

    def __repr__(self) -> str:
        size = "endless" if self.size is None else count_text(self.size, "case")
        return f"<space, {size}: {'; '.join(part.description for part in self.parts)}>"


def of(cases: Iterable[Case], description: str = "listed cases") -> Space:
    """Every one of these cases.

    Parameters
    ----------
    cases
        Any values, in a fixed order.
    description
        What a report calls them.

    Returns
    -------
    Space
        Of these cases.

    Raises
    ------
    InputError
        If the cases are not a collection, or hold a float that was rounded.

    Examples
    --------
    >>> of([2, 3, 5], "small primes")
    <space, 3 cases: small primes>
    """
    if isinstance(cases, Set | str) or not isinstance(cases, Iterable):
        raise InputError(f"spaces.of needs cases in a fixed order, not {quoted(cases)}; give a list")
    return Space([Listed(cases if isinstance(cases, range) else without_slips(tuple(cases)), description)])


def generated(draw: Callable[[Random], Case], count: int, description: str = "generated cases") -> Space:
    """`count` cases from `draw(random)`, which must take all its randomness from that `random.Random`.

    Parameters
    ----------
    draw
        Makes one case.
    count
        How many to make.
    description
        What a report calls them.

    Returns
    -------
    Space
        It counts as sampled.

    Raises
    ------
    InputError
        If an argument is not of the form described. A size past the limits is a `LimitError`.

    Examples
    --------
    >>> generated(lambda random: random.randint(1, 6), 100).size
    100
    """
    if not callable(draw):
        raise InputError(f"{quoted(draw)} is not a function; give one that takes a random.Random")
    return Space([Generated(draw, whole("count", count, 1), description)])


def product(*factors: Space) -> Space:
    """Tuples with one case from each space.

    Parameters
    ----------
    factors
        The spaces.

    Returns
    -------
    Space
        Of tuples, which are spread over the arguments of a claim.

    Raises
    ------
    InputError
        If an argument is not a space.

    Examples
    --------
    >>> list(product(of([1, 2]), of(["a"])))
    [(1, 'a'), (2, 'a')]
    """
    if not factors:
        raise InputError("spaces.product has no factors; give the spaces to combine")
    return Space(map(Product, itertools.product(*(checked_space(f, "a factor").parts for f in factors))))


def checked_space(space: object, role: str) -> Space:
    if not isinstance(space, Space):
        raise InputError(f"{role} is {quoted(space)}, not a space; wrap a list in spaces.of(...)")
    return space


def finite_size(part: Part) -> int:
    """The size of a part that must be run to its end; an endless one is refused."""
    if part.size is None:
        raise InputError(
            f"there is no end to the {part.description}; give entries, .sample it, or use search"
        )
    return part.size


def _label(function: object, otherwise: str) -> str:
    name = getattr(function, "__name__", "")
    return name.strip("_").replace("_", " ") if name.isidentifier() else otherwise
