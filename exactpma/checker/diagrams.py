"""The items and sets of a statement for every size, as the atoms of their Venn diagram."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

from .limits import require

MAX_NAMES, MAX_OVERLAPPING = 8, 5  # of items or of disjoint sets; of sets that may overlap


class Minor(NamedTuple):
    """The minor on the items `rows` and `columns`, each followed by the region `given` in one order."""

    rows: tuple[int, ...]
    columns: tuple[int, ...]
    given: int


class Diagram:
    """The atoms are the items, and then the *cells*: what lies in some of the sets and in none of the others.

    A *region* is a union of atoms, held as a bit mask. A cell may have any number of members, or none.
    """

    def __init__(self, items: Sequence[str], sets: Sequence[str], disjoint: bool) -> None:
        names = [*items, *sets]
        require(all(name.isidentifier() for name in names), "an item or a set needs a name such as i or S")
        require(len(set(names)) == len(names), "two of the items and sets have the same name")
        require(
            len(items) <= MAX_NAMES and len(sets) <= (MAX_NAMES if disjoint else MAX_OVERLAPPING),
            f"the limits are {MAX_NAMES} items, and {MAX_OVERLAPPING} sets or {MAX_NAMES} disjoint ones",
        )
        self.items, self.sets, self.disjoint = tuple(items), tuple(sets), disjoint
        choices = [
            [name for k, name in enumerate(sets) if mask >> k & 1] for mask in range(1, 1 << len(sets))
        ]
        self.cells = sorted((cell for cell in choices if len(cell) == 1 or not disjoint), key=len)
        self.atoms = [*items, *map("&".join, self.cells)]
        self.in_sets = (1 << len(self.atoms)) - (1 << len(items))
        self.regions = {name: 1 << k for k, name in enumerate(items)}
        for name in sets:
            self.regions[name] = sum(1 << k for k, cell in enumerate(self.cells, len(items)) if name in cell)

    def atoms_in(self, region: int) -> list[int]:
        return [k for k in range(len(self.atoms)) if region >> k & 1]

    def names(self, atoms: Iterable[int]) -> list[str]:
        return [self.atoms[k] for k in atoms]

    def read(self, names: Sequence[str]) -> tuple[int, ...]:
        """The atoms that a certificate lists."""
        require(all(name in self.atoms for name in names), "a set has an unknown atom")
        require(len(set(names)) == len(names), "a set repeats an atom")
        return tuple(map(self.atoms.index, names))

    def text(self, region: int) -> str:
        """The region as a union of few sets, intersections and differences, and then of items."""
        terms, left = [], region & self.in_sets
        for roles in sorted(product((1, -1, 0), repeat=len(self.sets)), key=lambda r: -r.count(0)):
            if not left:
                break
            inside = [name for name, role in zip(self.sets, roles, strict=True) if role == 1]
            outside = [name for name, role in zip(self.sets, roles, strict=True) if role == -1]
            term = self.in_sets if inside else 0
            for name in inside:
                term &= self.regions[name]
            for name in outside:
                term &= ~self.regions[name]
            if term & left and not term & ~region:
                terms.append("∖".join(["∩".join(inside), *outside]))
                left &= ~term
        terms += self.names(self.atoms_in(region & ~self.in_sets))
        return "∪".join(term if term.isidentifier() or len(terms) == 1 else f"({term})" for term in terms)

    def unknown(self, minor: Minor) -> str:
        """What a formula calls the minor, such as p(S∪i) or a(i,j|S). No two minors share a name."""
        if not minor.rows:
            return f"p({self.text(minor.given)})"
        rows, columns = (" ".join(self.names(side)) for side in (minor.rows, minor.columns))
        return f"a({rows},{columns}|{self.text(minor.given)})" if minor.given else f"a({rows},{columns})"

    def __str__(self) -> str:
        sets = ("disjoint " if self.disjoint and len(self.sets) > 1 else "") + "set"
        groups = ("item", self.items), (sets, self.sets)
        return " and ".join(
            f"the {noun}{'s' * (len(names) > 1)} {', '.join(names)}" for noun, names in groups if names
        )
