"""A part's cases as named unknowns, and a function traced on them.

A part is a product of *factors*, perhaps with hypotheses and maps on top. The entries of a matrix, the edges
of a graph, or the numbers of a list, become unknowns: such a factor is *free*. Any other, such as a DAG, is
*fixed*: it is held at one member while the function is traced, so each of its members has its own formula.

Where a matrix is complex, or lies over a field that is not prime, an unknown is the code of an entry. The
entry's *coordinates* (its real and imaginary parts, or its coefficients) are looked up from the code.
"""

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, partial, reduce
from itertools import combinations, starmap
from typing import Any

from exactpma.formula import nodes
from exactpma.formula.evaluation import evaluate
from exactpma.formula.nodes import Formula, Node
from exactpma.linalg.kernel import Kernel
from exactpma.spaces.coded import Coded, ConjugateSlot, EndlessHermitian
from exactpma.spaces.entries import Cell, Slot, Values, digits
from exactpma.spaces.grid import Grid
from exactpma.spaces.networks import Graphs
from exactpma.spaces.parts import Derived, Filtered, Listed, Mapped, Part, Product, Sampled
from exactpma.spaces.symbols import Scalar
from exactpma.spaces.trial import Spreading, Unmet, assume, truth
from exactpma.tracing.copies import from_outside
from exactpma.tracing.interpreter.calls import call
from exactpma.tracing.merging import Chosen, settle
from exactpma.tracing.models.fields import coefficients, traced_field
from exactpma.tracing.models.irrationals import traced_complex
from exactpma.tracing.models.library import Check
from exactpma.tracing.models.networks import TracedGraph
from exactpma.tracing.paths import MOST_STEPS, NotTraced, Trace, trace
from exactpma.tracing.run import MOST_PATHS, Untraceable, current
from exactpma.tracing.values import Condition, holds, real

_Path = tuple[int, ...]
MOST_LISTED = 1_000_000
_MOST_GRAPH_PATHS = 64  # a graph algorithm forks on every edge, so it is soon left to Python


@dataclass(eq=False)
class SpaceFactor:
    part: Part
    rows: Sequence[Sequence[Node]] = ()
    """The entries, or a list's numbers as one row. Empty for a fixed factor."""
    names: dict[Cell, str] = field(default_factory=dict)
    """The unknown that is the entry in a cell. Other entries are constants, or follow from these."""
    signs: dict[Cell, str] = field(default_factory=dict)
    """The unknown that is K[j,i] / K[i,j]."""
    coordinates: dict[str, Sequence[Sequence[Node]]] = field(default_factory=dict)
    """A matrix for each coordinate that is looked up, by the prefix that names it."""

    @property
    def grid(self) -> Grid | None:
        return self.part.labelled if isinstance(self.part, Grid) else None

    @property
    def is_real_matrix(self) -> bool:
        """Whether `rows` are the entries of a square matrix, so that a text may speak of its minors."""
        is_square = bool(self.rows and self.part.sizes) and len(self.rows[0]) == len(self.rows)
        return is_square and not self.coordinates and not isinstance(self.part, EndlessHermitian)

    @property
    def unknowns(self) -> set[str]:
        """Every name that a formula may use for it."""
        prefixed = {prefix + name for prefix in self.coordinates for name in self.names.values()}
        return {*self.names.values(), *self.signs.values(), *prefixed}

    @cached_property
    def choices(self) -> dict[str, Values]:
        """The values of each unknown that is an edge or a code. No case is built from just any rational."""
        if not isinstance(self.grid, Graphs | Coded):
            return {}
        values = {(slot.j, slot.i): slot.values for slot in self.grid.slots}
        values |= {(slot.i, slot.j): slot.values for slot in self.grid.slots}
        return {name: values[place] for place, name in self.names.items()}

    def traced_case(self) -> Any:
        """The case, with unknowns for its numbers."""
        grid, matrices = self.grid, self.coordinates.values() or [self.rows]
        layers = [[list(map(real, row)) for row in rows] for rows in matrices]
        if isinstance(grid, Graphs):
            return TracedGraph(layers[0], grid.is_signed)
        if not isinstance(grid, Coded):
            return self.case(layers[0], call)
        cells = [list(zip(*lines, strict=True)) for lines in zip(*layers, strict=True)]
        if grid.field:
            return Kernel([list(map(traced_field(grid.field).traced_element, row)) for row in cells])
        return Kernel([list(starmap(traced_complex, row)) for row in cells])

    def table(self, member: Any) -> Sequence[Sequence[Any]]:
        """A member's numbers, in the shape of `rows`."""
        case = member if isinstance(self.part, Grid) else self.part.build(member)
        if isinstance(case, Kernel):
            return case.rows
        return [case if isinstance(case, tuple) else (case,)]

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
    """The factors of a part. `labels` are the names of the function's arguments."""

    def __init__(self, part: Part, labels: Sequence[str]) -> None:
        self.part = part
        bases, are_symbolic, paths = zip(*_bases(part), strict=True)
        self.samples = dict(_samples(part)) if part.has_symbols else {}
        """The samples in a product with a symbolic space, by their paths. Each draw has its own formula."""
        are_symbolic = tuple(
            symbolic and self._sample_path(path) is None
            for symbolic, path in zip(are_symbolic, paths, strict=True)
        )

        def factors(labels: Iterable[str]) -> list[SpaceFactor]:
            return [
                SpaceFactor(base) if part.has_symbols and not symbolic else _factor(base, label, symbolic)
                for base, symbolic, label in zip(bases, are_symbolic, labels, strict=True)
            ]

        labels = _labels(bases, () if part.mapped else labels)
        labels = [b.description if isinstance(b, Scalar) else x for b, x in zip(bases, labels, strict=True)]
        self.factors = factors(labels)
        self.is_renamed = any(a.unknowns & b.unknowns for a, b in combinations(self.factors, 2))
        """Whether letters replace the user's names, which would make two unknowns one, as in `K, K12`."""
        if self.is_renamed:
            labels = _labels(bases, ())
            self.factors = factors(labels)
        self._paths = dict(zip(self.factors, paths, strict=True))
        self.matrices = {
            label: tuple(map(tuple, factor.rows))
            for label, factor in zip(labels, self.factors, strict=True)
            if factor.is_real_matrix
        }
        self.coordinates = {
            rows[i][j]: nodes.var(prefix + name)
            for factor in self.factors
            for prefix, rows in factor.coordinates.items()
            for (i, j), name in factor.names.items()
            if rows[i][j].op != "const"
        }
        """The unknown that a reader is shown in place of each look-up."""
        self.free_factors = [factor for factor in self.factors if factor.rows]
        self.fixed_factors = [factor for factor in self.factors if not factor.rows]
        self.built_in: set[Node] = set()
        """The hypotheses of built-in spaces, which are known to keep their symmetries."""

    def _sample_path(self, path: _Path) -> _Path | None:
        """That of the sample in which the factor with this path is drawn, if there is one."""
        return next((start for start in self.samples if path[: len(start)] == start), None)

    @cached_property
    def _fixed_parts(self) -> dict[_Path, Part]:
        """Those whose members number the formulas. A sample stands for the factors that are drawn in it."""
        factors = {self._paths[factor]: factor.part for factor in self.fixed_factors}
        return {
            path: part for path, part in factors.items() if self._sample_path(path) is None
        } | self.samples

    @cached_property
    def formula_count(self) -> int:
        """How many formulas the part needs."""
        return math.prod(part.size or 0 for part in self._fixed_parts.values())

    @property
    def functions(self) -> list[Callable[..., Any]]:
        """Those that were given to `.where` and `.map`."""
        found: list[Any] = []
        self._assembled(lambda _: None, lambda part, _: found.extend(filter(callable, part.ingredients)))
        return found

    def fixed_members(self, choice: int, seed: int = 0) -> dict[SpaceFactor, Any]:
        """The member of each fixed factor, for the formula with this number."""
        indices, members = digits(choice, [part.size or 1 for part in self._fixed_parts.values()]), {}
        for (start, part), index in zip(self._fixed_parts.items(), indices, strict=True):
            member = part.member(index, seed)
            for factor, path in self._paths.items():
                if path[: len(start)] == start:
                    members[factor] = reduce(operator.getitem, path[len(start) :], member)
        return members

    def _assembled(
        self, of_factor: Callable[[SpaceFactor], Any], of_derived: Callable[[Derived, Any], Any]
    ) -> Any:
        """Work up the part's tree, from a value for each factor. A product makes a tuple."""
        factors = iter(self.factors)

        def assembled(part: Part) -> Any:
            if isinstance(part, Product):
                return tuple([assembled(ingredient) for ingredient in part.ingredients])
            if isinstance(part, Derived):
                return of_derived(part, assembled(part.base))
            return of_factor(next(factors))

        return assembled(self.part)

    def member(self, members: Mapping[SpaceFactor, Any]) -> Any:
        """The part's member, from those of its factors."""
        return self._assembled(members.__getitem__, lambda _, member: member)

    def members(self, member: Any) -> dict[SpaceFactor, Any]:
        """The member of each factor, from the part's."""
        return {factor: reduce(operator.getitem, path, member) for factor, path in self._paths.items()}

    def point(self, member: Any) -> dict[str, Any]:
        """The value of each unknown."""
        point: dict[str, Any] = {}
        members = self.members(member)
        for factor in self.free_factors:
            table = factor.table(members[factor])
            for (i, j), name in factor.names.items():
                point[name] = Fraction(1) * table[i][j]
            for (i, j), name in factor.signs.items():
                point[name] = Fraction(1 if table[i][j] == table[j][i] else -1)
        names = (unknown.value for unknown in self.coordinates.values())
        return point | dict(zip(names, evaluate(list(self.coordinates), point), strict=True))

    def member_at(self, point: Mapping[str, Any], fixed: Mapping[SpaceFactor, Any]) -> Any:
        """The member with these values. None if a list has no such member."""
        members = {factor: factor.member_at(point) for factor in self.free_factors}
        if any(member is None for member in members.values()):
            return None
        return self.member(members | dict(fixed))

    def case_of(self, number: Callable[[Node], Any], fixed: Mapping[SpaceFactor, Any]) -> Any:
        """The case with `number(node)` for each entry, built by plain Python. Raises `Unmet`."""

        def of_factor(factor: SpaceFactor) -> Any:
            if not factor.rows:
                return factor.part.build(fixed[factor])
            return factor.case([list(map(number, row)) for row in factor.rows], operator.call)

        def of_derived(part: Derived, case: Any) -> Any:
            if isinstance(part, Filtered):
                assume(truth(part.test(case)))
            return part.function(case) if isinstance(part, Mapped) else case

        return self._assembled(of_factor, of_derived)

    def formula(self, hypothesis: Node, conclusion: Node) -> Formula:
        signs = (name for factor in self.factors for name in factor.signs.values())
        if self.coordinates:
            hypothesis, conclusion = nodes.substitute([hypothesis, conclusion], self.coordinates)
        choices = dict.fromkeys(signs, (Fraction(1), Fraction(-1)))
        return Formula(hypothesis, conclusion, choices, self.matrices)

    def trace(
        self,
        function: Spreading,
        fixed: Mapping[SpaceFactor, Any],
        results: Callable[[Any], list[Node]] | None = None,
        steps: int = MOST_STEPS,
    ) -> Trace:
        """The function on unknowns. Its result is its answer, unless `results` reads it otherwise."""
        if not self.free_factors:
            raise NotTraced("its cases are not made of rational numbers")

        def of_factor(factor: SpaceFactor) -> Any:
            if factor.rows:
                return factor.traced_case()
            try:
                return from_outside(factor.part.build(fixed[factor]))
            except Unmet:
                return current().assume(nodes.FALSE)  # which ends the path

        def of_derived(part: Derived, case: Any) -> Any:
            if isinstance(part, Filtered):
                (hypothesis,) = answer_nodes(_applied(part.test, case))
                current().assume(hypothesis)
                self.built_in.update(nodes.operands(hypothesis, "and") if part.keeps is not None else ())
            return _applied(part.function, case) if isinstance(part, Mapped) else case

        has_graphs = any(isinstance(factor.grid, Graphs) for factor in self.free_factors)
        return trace(
            lambda: _applied(function, self._assembled(of_factor, of_derived)),
            results or answer_nodes,
            steps,
            _MOST_GRAPH_PATHS if has_graphs else MOST_PATHS,
        )


def _applied(function: Spreading, case: Any) -> Any:
    return call(function.function, *function.arguments(settle(case)))


def answer_nodes(value: Any) -> list[Node]:
    """The condition that a claim's traced answer stands for, as the one result of its trace."""
    if isinstance(value, Chosen):
        return [value.where(lambda arm: answer_nodes(arm)[0])]
    if isinstance(value, bool | Condition | Check) or type(value).__name__ in _ANSWERS:
        return [holds(value)]
    raise Untraceable("it does not return True or False on every path")


_ANSWERS = ("NumpyTruth", "WholeTruth", "BooleanTrue", "BooleanFalse", "Finding")


def _bases(part: Part, symbolic: bool = False, path: _Path = ()) -> Iterator[tuple[Part, bool, _Path]]:
    """Each factor, whether its entries range over all reals, and the indices that lead to its member."""
    if isinstance(part, Product):
        for k, factor in enumerate(part.ingredients):
            yield from _bases(factor, symbolic, (*path, k))
    elif isinstance(part, Derived):
        yield from _bases(part.base, symbolic or part.is_symbolic, path)
    else:
        yield part, symbolic, path


def _samples(part: Part, path: _Path = ()) -> Iterator[tuple[_Path, Part]]:
    """Each outermost sample, after the indices that lead to its member."""
    if isinstance(part, Sampled):
        yield path, part
    elif isinstance(part, Product):
        for k, factor in enumerate(part.ingredients):
            yield from _samples(factor, (*path, k))
    elif isinstance(part, Derived):
        yield from _samples(part.base, path)


def _name(label: str, i: int, j: int, n: int) -> str:
    return f"{label}{'_' * label[-1].isdigit()}{i + 1}{'_' * (n > 9)}{j + 1}"


def _labels(parts: Sequence[Part], given: Sequence[str]) -> Sequence[str]:
    """What a formula calls each factor: the function's own arguments, where they match."""
    if len(parts) == 1 and isinstance(parts[0], Grid) and parts[0].letter:
        return [parts[0].letter]
    if len(given) == len(parts):
        return given
    letters = "K" if len(parts) == 1 else "ABCDEFGHJ"
    return [letters[k] if k < len(letters) else f"X{k}_" for k in range(len(parts))]


def _factor(part: Part, label: str, symbolic: bool) -> SpaceFactor:
    if isinstance(part, Scalar):
        return SpaceFactor(part, [[nodes.var(label)]], {(0, 0): label})
    if isinstance(part, Grid) and part.is_traced:
        return _matrix(part, label, symbolic)
    if isinstance(part, Listed) and 1 < (part.size or 0) <= MOST_LISTED:
        return _list(part, label)
    return SpaceFactor(part)


def _matrix(grid: Grid, label: str, symbolic: bool) -> SpaceFactor:
    n = grid.items
    factor = SpaceFactor(grid, rows := [[nodes.ZERO] * n for _ in range(n)])
    for slot in grid.slots:
        i, j = slot.i, slot.j
        if slot.values.size == 1:
            rows[i][j] = nodes.const(slot.values[0])
        else:
            name = _name(label, i, j, n)
            if isinstance(grid, EndlessHermitian) and i != j:
                name = f"Re{name}" if i < j else f"Im{_name(label, j, i, n)}"
            rows[i][j] = nodes.var(factor.names.setdefault((i, j), name))
        if len(slot.mirrors) == 1 or (slot.mirrors and slot.size == 1):
            rows[j][i] = nodes.mul(nodes.const(slot.mirrors[0]), rows[i][j])
        elif slot.mirrors and symbolic:
            sign = factor.signs[i, j] = _name("e" if label == "K" else f"e{label}", i, j, n)
            rows[j][i] = nodes.mul(nodes.var(sign), rows[i][j])
        elif slot.mirrors:
            rows[j][i] = nodes.var(factor.names.setdefault((j, i), _name(label, j, i, n)))
    if isinstance(coded := grid.labelled, Coded) and not coded.codes_are_entries:
        _look_up_coordinates(factor, coded, rows)
    return factor


def _look_up_coordinates(factor: SpaceFactor, grid: Coded, codes: list[list[Node]]) -> None:
    """A mirror image is its entry's very node, or the negative of it, so that the matrix's kind shows."""

    def coordinate(k: int, code: Fraction) -> Fraction | int:
        entry = grid.entry(code)
        return coefficients(entry)[k] if grid.field else (entry.real, entry.imag)[k]

    prefixes = [f"c{k}" for k in range(grid.field.degree)] if grid.field else ["Re", "Im"]
    for k, prefix in enumerate(prefixes):
        rows = factor.coordinates[prefix] = [[nodes.ZERO] * len(codes) for _ in codes]
        for slot in grid.slots:
            i, j, signs = slot.i, slot.j, mirror_signs(slot, prefix)
            rows[i][j] = _looked_up(codes[i][j], slot.values, partial(coordinate, k))
            if (j, i) in factor.names and signs:
                options = (sign * code for code in slot.values for sign in signs)
                rows[j][i] = _looked_up(codes[j][i], Values(options), partial(coordinate, k))
            elif signs:
                rows[j][i] = nodes.mul(nodes.const(signs[0]), rows[i][j])
    for slot in grid.slots:
        if isinstance(slot, ConjugateSlot):
            codes[slot.j][slot.i] = _looked_up(codes[slot.i][slot.j], slot.values, slot.numbers.conjugate)


def mirror_signs(slot: Slot, coordinate: str) -> tuple[int, ...]:
    """What K[j,i] / K[i,j] may be in one coordinate. Conjugation negates the imaginary part."""
    return (-1,) if isinstance(slot, ConjugateSlot) and coordinate == "Im" else slot.mirrors


def _looked_up(code: Node, values: Values, meaning: Callable[[Fraction], Fraction | int]) -> Node:
    first, *others = values
    found = nodes.const(meaning(first))
    for value in others:
        found = nodes.select(nodes.equal(code, nodes.const(value)), nodes.const(meaning(value)), found)
    return found


def _list(part: Listed, label: str) -> SpaceFactor:
    """Numbers, tuples of numbers of one length, or kernels on the same items."""
    cases, factor = part.ingredients[0], SpaceFactor(part)
    first = cases[0]
    # A subclass, such as a named tuple, has behaviour of its own, which the traced case would lack.
    is_of_subclass = (
        isinstance(case, tuple | Kernel) and type(case) not in (tuple, Kernel) for case in cases
    )
    if any(is_of_subclass) or any(_shape(case) != _shape(first) for case in cases):
        return factor
    tables = list(map(factor.table, range(len(cases))))
    if any(type(x) not in (int, Fraction) for table in tables for row in table for x in row):
        return factor
    if isinstance(first, Kernel):
        names = [[_name(label, i, j, first.n) for j in range(first.n)] for i in range(first.n)]
    else:
        names = [[f"{label}{j + 1}" for j in range(len(first))] if isinstance(first, tuple) else [label]]
    cells = {(i, j): name for i, row in enumerate(names) for j, name in enumerate(row)}
    return SpaceFactor(part, [list(map(nodes.var, row)) for row in names], cells) if cells else factor


def _shape(case: Any) -> Any:
    if isinstance(case, Kernel):
        return case.names
    return len(case) if isinstance(case, tuple) else None
