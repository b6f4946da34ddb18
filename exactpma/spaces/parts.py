"""The parts of which spaces are made.

A part numbers its members, so that any range of them can be run anywhere. A member is plain data that can
be drawn, varied and simplified; `build` turns it into the case that the claim sees. Checkpoints store digests
of each part's `description`, `signature()` and `ingredients`, so changing one makes users run again.
"""

import copy
import hashlib
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import product
from random import Random
from typing import Any

from exactpma.linalg.kernel import Kernel
from exactpma.runtime.errors import InputError
from exactpma.spaces.showing import is_graph, plain_data
from exactpma.spaces.symmetry.orbits import Orbits
from exactpma.spaces.trial import Spreading, Unmet, truth
from exactpma.tracing.exact_python.running import run_exactly, watching


class Mode(IntEnum):
    """How a part is covered, from the weakest evidence to the strongest."""

    SAMPLED = 0
    EXHAUSTIVE = 1
    SYMBOLIC = 2


class Part:
    """A subclass needs a `description`, a `size`, `member` and `build`. The rest improves searches."""

    description: str
    items = 0  # N, where the members have one
    mode = Mode.EXHAUSTIVE
    has_symbols = False  # whether it, or one of its factors, ranges over the reals
    is_symbolic = False  # whether its own entries range over the reals
    is_beyond = False  # whether it only adds evidence past the reach of the other parts
    mapped = False  # whether a user's function stands between the member and the case
    ingredients: tuple[Any, ...] = ()  # the parts and the user's functions that it is made from
    one_for_each_orbit: tuple[str, ...] = ()  # the symmetries given to `up_to`

    @cached_property
    def size(self) -> int | None:
        """None for an endless part, which can only be sampled or searched."""
        return None

    @cached_property
    def sizes(self) -> frozenset[int]:
        """The values of N among its matrices or graphs, for a report; empty where they are not known."""
        return frozenset([self.items] if self.items else [])

    def member(self, index: int, seed: int) -> Any:
        return index

    def build(self, member: Any) -> Any:
        """The case; raises `Unmet` when it fails a hypothesis of the space."""
        raise NotImplementedError

    def draw(self, random: Random) -> Any:
        return self.member(random.randrange(self.size or 1), 0)

    def start(self, random: Random) -> Any:
        """Where a search begins. Unlike a sample, it need not be uniform."""
        return self.draw(random)

    def vary(self, member: Any, random: Random) -> Any:
        """A member near this one, degenerate where possible."""
        return self.draw(random)

    def simpler(self, member: Any) -> Iterator[Any]:
        """Candidates for shrinking. They may belong to another part of the space, or to none."""
        return iter(())

    def contains(self, member: object) -> bool:
        return False

    def complexity(self, member: Any) -> tuple[int, ...] | None:
        """Items, non-zeros, height and tie-breakers; None where members have no order of simplicity."""
        return None

    def orbits(self, symmetries: frozenset[str]) -> Orbits | None:
        """The orbits under those of the symmetries that map the part to itself; None if none does."""
        return None

    def up_to(self, symmetries: tuple[str, ...]) -> "Part":
        """The part with one member for each orbit."""
        raise InputError(
            f"up_to cannot tell the orbits of the {self.description}; apply it to a finite family of "
            "matrices, graphs or Ising models, before any .where, .map, .sample or product"
        )

    def require_symmetries(self, wanted: tuple[str, ...], present: Collection[str]) -> None:
        if missing := [name for name in wanted if name not in present]:
            mend = f"choose from {', '.join(sorted(present))}" if present else "leave up_to out"
            raise InputError(f"up_to cannot use {missing[0]} on the {self.description}; {mend}")

    def stream(self) -> Orbits | None:
        """The orbits whose representatives are its members, if they are too many to run by number."""
        return None

    def signature(self) -> list[object]:
        """What identifies the members, for checkpoints and workers."""
        return [self.description, hex(self.size or 0), self.mode]


def up_to_text(symmetries: Sequence[str]) -> str:
    """The end of a description, such as ", up to relabelling and switching"."""
    *others, last = symmetries
    return f", up to {', '.join(others)} and {last}" if others else f", up to {last}"


def joint_complexity(complexities: Iterable[tuple[int, ...] | None]) -> tuple[int, ...] | None:
    """Of a tuple of members: the most items among them, and the sums of their other measures."""
    measures = list(zip(*filter(None, complexities), strict=True))
    return (max(measures[0]), *map(sum, measures[1:])) if measures else None


def seeded(*labels: object) -> Random:
    """A generator that depends on these labels alone, in any process."""
    return Random(repr(labels))


class Listed(Part):
    """`spaces.of`. A member is a place in the list."""

    def __init__(self, cases: Sequence[Any], description: str) -> None:
        self._cases, self.size, self.description = cases, len(cases), description
        self.ingredients = (cases,)

    @cached_property
    def sizes(self) -> frozenset[int]:
        sized = all(isinstance(case, Kernel) or is_graph(case) for case in self._cases)
        return frozenset(map(len, self._cases) if sized else [])

    def build(self, member: int) -> Any:
        case = self._cases[member]
        return copy.deepcopy(case) if _can_change(case) else case

    def signature(self) -> list[object]:
        content = self._cases if isinstance(self._cases, range) else plain_data(self._cases)
        return [*super().signature(), hashlib.sha256(repr(content).encode()).hexdigest()]


def _can_change(case: object) -> bool:
    """Whether a claim could change it, and so spoil it for the next run."""
    if type(case) is tuple:
        return any(map(_can_change, case))
    return isinstance(case, list | set | dict) or is_graph(case) or type(case).__name__ == "ndarray"


class Generated(Part):
    """`spaces.generated`. A member is the seed of its draw."""

    mode = Mode.SAMPLED

    def __init__(self, draw: Callable[[Random], Any], count: int, description: str) -> None:
        self._draw, self.size, self.description = draw, count, description
        self.ingredients = (draw,)

    def member(self, index: int, seed: int) -> tuple[int, int]:
        return seed, index

    def draw(self, random: Random) -> tuple[int, int]:
        return random.getrandbits(64), 0

    def build(self, member: tuple[int, int]) -> Any:
        """A draw is exact in its `/` and its decimals. It may use floats, since they only choose the case."""
        token = watching.set(None)
        try:
            return run_exactly(self._draw, (seeded(self.description, *member),))
        finally:
            watching.reset(token)


class Derived(Part):
    """A part with the members of another."""

    def __init__(self, base: Part, description: str) -> None:
        self.base, self.description = base, description
        self.items, self.mode, self.has_symbols = base.items, base.mode, base.has_symbols
        self.mapped, self.ingredients = base.mapped, (base,)
        self.sizes, self.is_beyond = base.sizes, base.is_beyond
        self.one_for_each_orbit = base.one_for_each_orbit
        # A search and shrinking see only members, so they go straight to the base.
        self.start, self.vary, self.simpler = base.start, base.vary, base.simpler  # type: ignore[method-assign]
        self.contains, self.complexity = base.contains, base.complexity  # type: ignore[method-assign]

    @cached_property
    def size(self) -> int | None:
        return self.base.size

    def member(self, index: int, seed: int) -> Any:
        return self.base.member(index, seed)

    def build(self, member: Any) -> Any:
        return self.base.build(member)

    def draw(self, random: Random) -> Any:
        return self.base.draw(random)

    def stream(self) -> Orbits | None:
        return self.base.stream() if self.mode is Mode.EXHAUSTIVE else None

    def signature(self) -> list[object]:
        return [*super().signature(), self.base.signature()]


class Filtered(Derived):
    """`Space.where`, or the hypothesis of a built-in space."""

    def __init__(
        self, base: Part, test: Callable[..., Any], description: str, keeps: frozenset[str] | None = None
    ) -> None:
        """`keeps` are a built-in test's symmetries. A user's test falls under the claim's declaration."""
        super().__init__(base, description)
        self.test, self.keeps = Spreading(test), keeps
        self.ingredients = (base, test)

    def build(self, member: Any) -> Any:
        case = self.base.build(member)
        if not truth(self.test(case)):
            raise Unmet
        return case

    def orbits(self, symmetries: frozenset[str]) -> Orbits | None:
        return self.base.orbits(symmetries if self.keeps is None else symmetries & self.keeps)

    def up_to(self, symmetries: tuple[str, ...]) -> Part:
        if self.keeps is None:  # a user's test might reject the one member that stands for an orbit
            return super().up_to(symmetries)
        base = self.base.up_to(symmetries)
        self.require_symmetries(symmetries, self.keeps)
        return Filtered(base, self.test.function, self.description + up_to_text(symmetries), self.keeps)


class Mapped(Derived):
    """`Space.map`."""

    def __init__(self, base: Part, function: Callable[..., Any], description: str) -> None:
        super().__init__(base, description)
        self.function, self.mapped, self.ingredients = Spreading(function), True, (base, function)

    def build(self, member: Any) -> Any:
        return self.function(self.base.build(member))


class Beyond(Derived):
    """The second space of `Space.beyond`."""

    def __init__(self, base: Part) -> None:
        super().__init__(base, base.description)
        self.is_beyond = True

    def orbits(self, symmetries: frozenset[str]) -> Orbits | None:
        return self.base.orbits(symmetries)

    def up_to(self, symmetries: tuple[str, ...]) -> Part:
        return Beyond(self.base.up_to(symmetries))


class Sampled(Derived):
    """`Space.sample`."""

    stored_name = "Sampled"  # checkpoints hold it

    def __init__(self, base: Part, count: int, seed: int) -> None:
        super().__init__(base, base.description)
        self.size, self.mode, self.has_symbols, self._seed = count, Mode.SAMPLED, False, seed

    def member(self, index: int, seed: int) -> Any:
        return self.draw(seeded(self.description, self._seed, seed, index))

    def signature(self) -> list[object]:
        return [*super().signature(), self.stored_name, self._seed]


class Explored(Sampled):
    """Draws that have been pushed towards degenerate cases, by moves that keep the space's hypotheses."""

    MOST_MOVES = 12
    stored_name = "Explored"

    def draw(self, random: Random) -> Any:
        member = self.base.start(random)
        for _ in range(random.randint(1, self.MOST_MOVES)):
            moved = self.base.vary(member, random)
            try:
                self.base.build(moved)
            except Unmet:
                continue
            except Exception:  # it will be raised again, and reported with its input, when the case is built
                return moved
            member = moved
        return member


class Product(Part):
    """`spaces.product`. A member is a tuple with one member of each factor."""

    def __init__(self, factors: Sequence[Part]) -> None:
        self._factors = self.ingredients = tuple(factors)
        self.mapped = any(factor.mapped for factor in factors)
        self.description = " × ".join(f"({factor.description})" for factor in factors)
        self.items = max(factor.items for factor in factors)
        known = [factor.sizes for factor in factors if factor.sizes]
        self.sizes = frozenset(map(max, product(*known)) if known else [])
        self.has_symbols = any(factor.has_symbols for factor in factors)
        self.mode = min(factor.mode for factor in factors)
        self.one_for_each_orbit = tuple(dict.fromkeys(s for f in factors for s in f.one_for_each_orbit))

    @cached_property
    def size(self) -> int | None:
        sizes = [factor.size for factor in self._factors if factor.size is not None]
        return math.prod(sizes) if len(sizes) == len(self._factors) else None

    def _paired(self, member: tuple[Any, ...]) -> Iterator[tuple[Part, Any]]:
        return zip(self._factors, member, strict=True)

    def member(self, index: int, seed: int) -> tuple[Any, ...]:
        if self.has_symbols and sum(factor.has_symbols for factor in self._factors) > 1:
            raise InputError(
                f"the {self.description} cannot be listed, since the factors would share their symbols; "
                "give the product to a claim"
            )
        members = []
        for factor in reversed(self._factors):
            index, digit = divmod(index, factor.size or 1)
            members.append(factor.member(digit, seed))
        return tuple(reversed(members))

    def build(self, member: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple([factor.build(component) for factor, component in self._paired(member)])

    def draw(self, random: Random) -> tuple[Any, ...]:
        return tuple(factor.draw(random) for factor in self._factors)

    def start(self, random: Random) -> tuple[Any, ...]:
        return tuple(factor.start(random) for factor in self._factors)

    def vary(self, member: tuple[Any, ...], random: Random) -> tuple[Any, ...]:
        place = random.randrange(len(member))
        return (*member[:place], self._factors[place].vary(member[place], random), *member[place + 1 :])

    def simpler(self, member: tuple[Any, ...]) -> Iterator[Any]:
        for place, factor in enumerate(self._factors):
            for simpler in factor.simpler(member[place]):
                yield (*member[:place], simpler, *member[place + 1 :])

    def contains(self, member: object) -> bool:
        if type(member) is not tuple or len(member) != len(self._factors):
            return False
        return all(factor.contains(component) for factor, component in self._paired(member))

    def complexity(self, member: tuple[Any, ...]) -> tuple[int, ...] | None:
        return joint_complexity(factor.complexity(component) for factor, component in self._paired(member))

    def signature(self) -> list[object]:
        return [factor.signature() for factor in self._factors]
