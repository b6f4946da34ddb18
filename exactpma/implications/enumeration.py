"""Count and list the gaussoids, semigraphoids and oriented gaussoids on a few variables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from exactpma.implications import rules
from exactpma.implications.structures import all_statements, relabellings, symmetries
from exactpma.runtime.budget import Deadline
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.runtime.progress import track

MAX_LISTED = {"gaussoid": 5, "semigraphoid": 4, "oriented": 4}


@dataclass(frozen=True, repr=False)
class Gaussoids:
    """The structures on n variables that obey some axioms.

    Attributes
    ----------
    n, axioms
        As asked.
    representatives
        One CInet string of each class under relabelling, with the size of its class, fewest independences
        first. `0` means independent; an oriented gaussoid has `+` or `-` in place of `1`.

    Examples
    --------
    >>> gaussoids(3).representatives
    {'111111': 1, '011111': 3, '101111': 3, '000011': 3, '000000': 1}
    """

    n: int
    axioms: str
    representatives: Mapping[str, int]

    @property
    def count(self) -> int:
        """The number of labelled structures."""
        return sum(self.representatives.values())

    @property
    def classes(self) -> int:
        """The number of structures up to relabelling."""
        return len(self.representatives)

    def __iter__(self) -> Iterator[str]:
        """Every labelled structure, class by class."""
        for cinet in self.representatives:
            yield from sorted(relabellings(self.n, cinet))

    def __repr__(self) -> str:
        noun = "oriented gaussoid" if self.axioms == "oriented" else self.axioms
        return f"{self.count:,} {noun}s on {self.n} variables, in {self.classes:,} classes up to relabelling"


def gaussoids(n: int, axioms: str = "gaussoid", *, timeout: float | None = None) -> Gaussoids:
    """Every set of statements ij|K on n variables that obeys the axioms.

    Parameters
    ----------
    n
        The number of variables: at most 5 for gaussoids, and 4 for the others.
    axioms
        "gaussoid", "semigraphoid" or "oriented".
    timeout
        Seconds after which to raise `BudgetSpent`.

    Returns
    -------
    Gaussoids
        The counts, and one structure of each class. Iterate over it for every labelled structure.

    Examples
    --------
    >>> gaussoids(4)
    679 gaussoids on 4 variables, in 58 classes up to relabelling
    >>> gaussoids(3, "oriented").count
    51
    """
    return Gaussoids(n, axioms, classes(n, axioms, False, Deadline(timeout)))


def classes(n: int, axioms: str, duality: bool, deadline: Deadline) -> dict[str, int]:
    """A CInet string and a size for each class under relabelling, and with `duality` under inversion too."""
    from exactpma.implications.backtracking import orbits

    if axioms not in MAX_LISTED:
        raise InputError(f"axioms is {quoted(axioms)}; give one of {', '.join(MAX_LISTED)}")
    if not isinstance(n, int) or n < 2:
        raise InputError(f"n is {n!r}; a statement needs two variables, so give a whole number, 2 or more")
    if n > MAX_LISTED[axioms]:
        raise LimitError(f"n is {n}, and listing stops at {MAX_LISTED[axioms]} variables for these axioms")
    m, oriented = len(all_statements(n)), axioms == "oriented"
    group, size = symmetries(n, duality), 3 * m if oriented else m
    used = [rule for rule in rules.axioms(n) if axioms != "semigraphoid" or rule.name == axioms]
    clauses = [clause for rule in used for clause in rule.clauses]
    if oriented:
        clauses += [*rules.one_sign_each(n), *(c for rule in rules.sign_rules(n) for c in rule.clauses)]
        group = [[start + s for start in (0, m, 2 * m) for s in image] for image in group]
    found: list[tuple[str, int]] = []
    with track("gaussoids", None, "classes") as advance:
        for models, sizes in orbits(size, clauses, group, size > 24, deadline):
            marks = ord("1") - models
            if oriented:
                marks = sum(ord(mark) * models[:, k * m : k * m + m] for k, mark in enumerate("0+-"))
            found += zip((row.tobytes().decode() for row in marks), sizes.tolist(), strict=True)
            advance(len(sizes))
    return dict(sorted(found, key=lambda each: (each[0].count("0"), each[0])))
