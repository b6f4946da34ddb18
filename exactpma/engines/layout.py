"""A part's cases as named unknowns, and a function traced on them.

A part is a tree of hypotheses, maps and products. Its leaves are matrices, whose entries become unknowns, and
lists. A leaf that cannot be made of unknowns, such as a graph, is *pinned*: each member has its own formula.
"""

import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

from exactpma.formula import nodes
from exactpma.formula.evaluation import evaluate
from exactpma.formula.nodes import Formula, Node
from exactpma.linalg.kernel import Kernel
from exactpma.spaces.coded import EndlessHermitian
from exactpma.spaces.grid import Grid
from exactpma.spaces.parts import Derived, Filtered, Listed, Mapped, Part, Product
from exactpma.spaces.symbols import Scalar
from exactpma.spaces.trial import Spreading, assume, truth
from exactpma.tracing.copies import from_outside
from exactpma.tracing.interpreter.calls import call
from exactpma.tracing.merging import Chosen, settle
from exactpma.tracing.models.library import Check
from exactpma.tracing.paths import MOST_STEPS, NotTraced, Trace, trace
from exactpma.tracing.run import Untraceable, current
from exactpma.tracing.values import Condition, holds, real

Place = tuple[int, int]
MOST_LISTED = 1_000_000


@dataclass(eq=False)
class Leaf:
    part: Part
    rows: Sequence[Sequence[Node]] = ()
    """The entries, or a list's numbers as one row. Empty for a pinned leaf."""
    names: dict[Place, str] = field(default_factory=dict)
    """The unknown that is the entry at a place. Other entries are constants, or follow from these."""
    signs: dict[Place, str] = field(default_factory=dict)
    """The unknown that is K[j,i] / K[i,j]."""

    def table(self, member: Any) -> Sequence[Sequence[Any]]:
        """A member's numbers, in the shape of `rows`."""
        case = member if isinstance(self.part, Grid) else self.part.build(member)
        return case.rows if isinstance(case, Kernel) else [case if isinstance(case, tuple) else (case,)]

    def case(self, rows: Sequence[Sequence[Any]], call: Callable[..., Any]) -> Any:
        """The case with these numbers, which are in the shape of `rows`. `call` runs the part's own code."""
        if isinstance(self.part, Grid):
            return call(self.part.build, Kernel(rows))
        first = self.part.build(0)
        if isinstance(first, Kernel):
            return Kernel(rows, first.names)
        return tuple(rows[0]) if isinstance(first, tuple) else rows[0][0]

    def member_at(self, point: Mapping[str, Any]) -> Any:
        """Entries that the point lacks are 0, and signs are 1. None if a list has no such member."""
        usual = {name: Fraction(0) for name in self.names.values()}
        usual |= {name: Fraction(1) for name in self.signs.values()}
        rows = [evaluate(row, usual | dict(point)) for row in self.rows]
        if isinstance(self.part, Grid):
            return Kernel(rows)
        return self._indices.get(tuple(map(tuple, rows)))

    @cached_property
    def _indices(self) -> dict[tuple[tuple[Any, ...], ...], int]:
        return {tuple(map(tuple, self.table(index))): index for index in range(self.part.size or 0)}


class Layout:
    def __init__(self, part: Part, labels: Sequence[str]) -> None:
        self.part = part
        parts = list(_leaves(part))
        named = len(labels) == len(parts) and not part.mapped
        letters = "K" if len(parts) == 1 else "ABCDEFGHJ"
        labels = (
            labels if named else [letters[k] if k < len(letters) else f"X{k}_" for k in range(len(parts))]
        )
        if len(parts) == 1 and isinstance(lone := parts[0][0], Grid) and lone.letter:
            labels = [lone.letter]
        self.leaves = [
            _leaf(own, label, part.has_symbols, symbolic)
            for (own, symbolic), label in zip(parts, labels, strict=True)
        ]
        self.matrices = {
            label: tuple(map(tuple, leaf.rows))
            for label, leaf in zip(labels, self.leaves, strict=True)
            if leaf.rows
            and len(leaf.rows[0]) == len(leaf.rows)
            and leaf.part.sizes
            and not isinstance(leaf.part, EndlessHermitian)
        }
        self.pinned = [leaf for leaf in self.leaves if not leaf.rows]
        self.built_in: set[Node] = set()
        """The hypotheses of built-in spaces, which are known to keep their symmetries."""

    @cached_property
    def pins(self) -> int:
        """How many formulas the part needs."""
        return math.prod(leaf.part.size or 0 for leaf in self.pinned)

    @property
    def functions(self) -> list[Callable[..., Any]]:
        """Those that were given to `.where` and `.map`."""
        found: list[Any] = []
        self._assembled(lambda _: None, lambda part, _: found.extend(filter(callable, part.ingredients)))
        return found

    def pinned_members(self, pin: int, seed: int = 0) -> dict[Leaf, Any]:
        found = {}
        for leaf in reversed(self.pinned):
            pin, index = divmod(pin, leaf.part.size or 1)
            found[leaf] = leaf.part.member(index, seed)
        return found

    def _assembled(self, of_leaf: Callable[[Leaf], Any], of_derived: Callable[[Derived, Any], Any]) -> Any:
        """Work up the part's tree, from a value for each leaf. A product makes a tuple."""
        leaves = iter(self.leaves)

        def assembled(part: Part) -> Any:
            if isinstance(part, Product):
                return tuple([assembled(ingredient) for ingredient in part.ingredients])
            if isinstance(part, Derived):
                return of_derived(part, assembled(part.base))
            return of_leaf(next(leaves))

        return assembled(self.part)

    def member(self, members: Mapping[Leaf, Any]) -> Any:
        """The part's member, from those of its leaves."""
        return self._assembled(members.__getitem__, lambda _, member: member)

    def members(self, member: Any) -> dict[Leaf, Any]:
        def split(part: Part, own: Any) -> Iterator[Any]:
            if isinstance(part, Product):
                for pair in zip(part.ingredients, own, strict=True):
                    yield from split(*pair)
            else:
                yield from split(part.base, own) if isinstance(part, Derived) else [own]

        return dict(zip(self.leaves, split(self.part, member), strict=True))

    def point(self, member: Any) -> dict[str, Any]:
        """The value of each unknown."""
        point: dict[str, Any] = {}
        for leaf, own in self.members(member).items():
            if leaf.rows:
                table = leaf.table(own)
                point |= {name: Fraction(1) * table[i][j] for (i, j), name in leaf.names.items()}
                point |= {
                    name: Fraction(1 if table[i][j] == table[j][i] else -1)
                    for (i, j), name in leaf.signs.items()
                }
        return point

    def member_at(self, point: Mapping[str, Any], pinned: Mapping[Leaf, Any]) -> Any:
        """The member with these values. None if a list has no such member."""
        members = {leaf: leaf.member_at(point) for leaf in self.leaves if leaf.rows}
        if any(member is None for member in members.values()):
            return None
        return self.member(members | dict(pinned))

    def case_of(self, number: Callable[[Node], Any], pinned: Mapping[Leaf, Any]) -> Any:
        """The case with `number(node)` for each entry, built by plain Python. Raises `Unmet`."""

        def of_leaf(leaf: Leaf) -> Any:
            if not leaf.rows:
                return leaf.part.build(pinned[leaf])
            return leaf.case([list(map(number, row)) for row in leaf.rows], operator.call)

        def of_derived(part: Derived, case: Any) -> Any:
            if isinstance(part, Filtered):
                assume(truth(part.test(case)))
            return part.function(case) if isinstance(part, Mapped) else case

        return self._assembled(of_leaf, of_derived)

    def formula(self, hypothesis: Node, conclusion: Node) -> Formula:
        signs = (name for leaf in self.leaves for name in leaf.signs.values())
        return Formula(
            hypothesis, conclusion, dict.fromkeys(signs, (Fraction(1), Fraction(-1))), self.matrices
        )

    def trace(
        self,
        function: Spreading,
        pinned: Mapping[Leaf, Any],
        results: Callable[[Any], list[Node]] | None = None,
        steps: int = MOST_STEPS,
    ) -> Trace:
        """The function on unknowns. Its result is its answer, unless `results` reads it otherwise."""
        if len(self.pinned) == len(self.leaves):
            raise NotTraced("its cases are not made of rational numbers")

        def of_leaf(leaf: Leaf) -> Any:
            if not leaf.rows:
                return from_outside(leaf.part.build(pinned[leaf]))
            return leaf.case([list(map(real, row)) for row in leaf.rows], call)

        def of_derived(part: Derived, case: Any) -> Any:
            if isinstance(part, Filtered):
                (hypothesis,) = _answer(_applied(part.test, case))
                current().assume(hypothesis)
                self.built_in.update(nodes.operands(hypothesis, "and") if part.keeps is not None else ())
            return _applied(part.function, case) if isinstance(part, Mapped) else case

        return trace(
            lambda: _applied(function, self._assembled(of_leaf, of_derived)), results or _answer, steps
        )


def _applied(function: Spreading, case: Any) -> Any:
    return call(function.function, *function.arguments(settle(case)))


def _answer(value: Any) -> list[Node]:
    if isinstance(value, Chosen):
        return [value.where(lambda own: _answer(own)[0])]
    if isinstance(value, bool | Condition | Check) or type(value).__name__ in _ANSWERS:
        return [holds(value)]
    raise Untraceable("it does not return True or False on every path")


_ANSWERS = ("bool", "bool_", "BooleanTrue", "BooleanFalse", "Finding")


def _leaves(part: Part, symbolic: bool = False) -> Iterator[tuple[Part, bool]]:
    """Each leaf, and whether its entries range over all reals."""
    if isinstance(part, Product):
        for factor in part.ingredients:
            yield from _leaves(factor, symbolic)
    elif isinstance(part, Derived):
        yield from _leaves(part.base, symbolic or part.is_symbolic)
    else:
        yield part, symbolic


def _name(label: str, i: int, j: int, n: int) -> str:
    return f"{label}{'_' * label[-1].isdigit()}{i + 1}{'_' * (n > 9)}{j + 1}"


def _leaf(part: Part, label: str, proving: bool, symbolic: bool) -> Leaf:
    if proving and not symbolic:
        return Leaf(part)
    if isinstance(part, Scalar):
        return Leaf(part, [[nodes.var(part.description)]], {(0, 0): part.description})
    if isinstance(part, Grid) and part.is_traced:
        return _matrix(part, label, symbolic)
    return (
        _list(part, label) if isinstance(part, Listed) and 1 < (part.size or 0) <= MOST_LISTED else Leaf(part)
    )


def _matrix(grid: Grid, label: str, symbolic: bool) -> Leaf:
    n = grid.items
    leaf = Leaf(grid, rows := [[nodes.ZERO] * n for _ in range(n)])
    for slot in grid.slots:
        i, j = slot.i, slot.j
        if slot.values.size == 1:
            rows[i][j] = nodes.const(slot.values[0])
        else:
            name = _name(label, i, j, n)
            if isinstance(grid, EndlessHermitian) and i != j:
                name = f"Re{name}" if i < j else f"Im{_name(label, j, i, n)}"
            rows[i][j] = nodes.var(leaf.names.setdefault((i, j), name))
        if len(slot.mirrors) == 1 or (slot.mirrors and slot.size == 1):
            rows[j][i] = nodes.mul(nodes.const(slot.mirrors[0]), rows[i][j])
        elif slot.mirrors and symbolic:
            sign = leaf.signs[i, j] = _name("e" if label == "K" else f"e{label}", i, j, n)
            rows[j][i] = nodes.mul(nodes.var(sign), rows[i][j])
        elif slot.mirrors:
            rows[j][i] = nodes.var(leaf.names.setdefault((j, i), _name(label, j, i, n)))
    return leaf


def _list(part: Listed, label: str) -> Leaf:
    """Numbers, tuples of numbers of one length, or kernels on the same items."""
    cases, leaf = part.ingredients[0], Leaf(part)
    shapes = {
        (type(case), case.names if isinstance(case, Kernel) else len(case))
        if isinstance(case, Kernel) or type(case) is tuple
        else ()
        for case in cases
    }
    tables = list(map(leaf.table, range(len(cases)))) if len(shapes) == 1 else []
    if tables and all(type(x) in (int, Fraction) for table in tables for row in table for x in row):
        size, shape = len(tables[0]), shapes.pop()
        for i, row in enumerate(tables[0]):
            for j in range(len(row)):
                leaf.names[i, j] = (
                    _name(label, i, j, size)
                    if shape and shape[0] is not tuple
                    else f"{label}{j + 1}"
                    if shape
                    else label
                )
        leaf.rows = (
            [[nodes.var(leaf.names[i, j]) for j in range(len(row))] for i, row in enumerate(tables[0])]
            if leaf.names
            else ()
        )
    return leaf
