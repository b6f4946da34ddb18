"""Count and list the gaussoids, semigraphoids and oriented gaussoids on a few variables.

Backtracking with unit propagation finds one model of the clauses from each orbit: the greatest, read as a
word. Each permutation remembers how far it agrees with the assignment so far, and is dropped once its image
is smaller. Those left at the end fix the model, which gives the size of its orbit.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from exactpma.implications import rules
from exactpma.implications.statements import all_statements, relabellings, symmetries
from exactpma.runtime.budget import poll, time_limit
from exactpma.runtime.errors import InputError, LimitError, option
from exactpma.runtime.libraries import np
from exactpma.runtime.progress import track

MAX_LISTED = {"gaussoid": 5, "semigraphoid": 4, "oriented": 4}
_BATCH = 4096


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

    Raises
    ------
    InputError
        If `n` is below 2, or the axioms are not known.
    LimitError
        If `n` is past the limit for these axioms.
    BudgetSpent
        If `timeout` runs out.

    References
    ----------
    T. Boege, A. D'Alì, T. Kahle and B. Sturmfels, "The geometry of gaussoids", arXiv:1710.07175.

    Examples
    --------
    >>> gaussoids(4)
    679 gaussoids on 4 variables, in 58 classes up to relabelling
    >>> gaussoids(3, "oriented").count
    51
    """
    with time_limit(timeout):
        return Gaussoids(n, axioms, classes(n, axioms, duality=False))


def classes(n: int, axioms: str, duality: bool) -> dict[str, int]:
    """A CInet string and a size for each class under relabelling, and with `duality` under inversion too."""
    if axioms not in MAX_LISTED:
        raise InputError(f"{option('axioms', axioms)} is not known; give one of {', '.join(MAX_LISTED)}")
    if not isinstance(n, int) or n < 2:
        raise InputError(f"a statement needs two variables; give {option('n', 2)} or more, not {n!r}")
    if n > MAX_LISTED[axioms]:
        raise LimitError(
            f"{option('n', n)} is too many: listing stops at {MAX_LISTED[axioms]} variables for these axioms"
        )
    m, oriented = len(all_statements(n)), axioms == "oriented"
    group, size = symmetries(n, duality), 3 * m if oriented else m
    used = [rule for rule in rules.axioms(n) if axioms != "semigraphoid" or rule.name == axioms]
    clauses = [clause for rule in used for clause in rule.clauses]
    if oriented:
        clauses += [*rules.one_sign_each(n), *(c for rule in rules.sign_rules(n) for c in rule.clauses)]
        group = [[start + s for start in (0, m, 2 * m) for s in image] for image in group]
    found: list[tuple[str, int]] = []
    with track("gaussoids", None, "classes") as advance:
        for models, sizes in orbits(size, clauses, group, size > 24):
            marks = ord("1") - models
            if oriented:
                marks = sum(ord(mark) * models[:, k * m : k * m + m] for k, mark in enumerate("0+-"))
            found += zip((row.tobytes().decode() for row in marks), sizes.tolist(), strict=True)
            advance(len(sizes))
    return dict(sorted(found, key=lambda each: (each[0].count("0"), each[0])))


def orbits(
    size: int, clauses: Sequence[Sequence[int]], group: Sequence[Sequence[int]], compile: bool
) -> Iterator[tuple["np.ndarray", "np.ndarray"]]:
    """Batches of models, as rows of 0 and 1, each with the size of its orbit."""
    # The literal 2v + b says that variable v has the value b. The last variable is a constant 0, for padding.
    table = np.full((len(clauses), max(map(len, clauses), default=1)), 2 * size + 1, np.int32)
    watching: list[list[int]] = [[] for _ in range(2 * size)]
    for c, clause in enumerate(clauses):
        for place, x in enumerate(clause):
            table[c, place] = 2 * (abs(x) - 1) + (x > 0)
            watching[table[c, place] ^ 1].append(c)
    starts = np.cumsum([0, *map(len, watching)])
    watchers = np.array([c for row in watching for c in row], np.int32)
    problem = table, starts, watchers, np.array(group, np.int32)
    values = np.array([-1] * size + [0], np.int8)
    trail, levels = np.zeros(size, np.int32), np.zeros((size + 2, 4), np.int32)
    rivals = np.zeros((size + 2, len(group), 2), np.int32)
    rivals[0, :, 0], levels[0] = range(len(group)), (0, 1, 0, len(group))
    search, depth = _search, 0
    if compile:
        from exactpma.runtime.jit import compiled

        search = compiled(_search)
    while depth >= 0:
        poll()
        models, fixing = np.zeros((_BATCH, size), np.int8), np.zeros(_BATCH, np.int64)
        depth, count = search(*problem, values, trail, levels, rivals, depth, models, fixing)
        yield models[:count], len(group) // fixing[:count]


def _search(
    table: "np.ndarray", starts: "np.ndarray", watching: "np.ndarray", group: "np.ndarray",
    values: "np.ndarray", trail: "np.ndarray", levels: "np.ndarray", rivals: "np.ndarray", depth: int,
    models: "np.ndarray", fixing: "np.ndarray",
) -> tuple[int, int]:  # fmt: skip
    """Go on until `models` is full. A level holds its variable, next value, trail length and rival count."""
    size, count = len(trail), 0
    while depth >= 0 and count < len(models):
        variable, value, head, rival_count = levels[depth]
        for t in range(head, size):
            if trail[t] == 0:
                break
            values[trail[t] - 1], trail[t] = -1, 0
        if value < 0:
            depth -= 1
            continue
        levels[depth, 1] -= 1
        values[variable], trail[head], end, alive = value, variable + 1, head + 1, True
        while alive and head < end:
            made = 2 * (trail[head] - 1) + values[trail[head] - 1]
            head += 1
            for w in range(starts[made], starts[made + 1]):
                free, last = 0, 0
                for place in range(table.shape[1]):
                    x = table[watching[w], place]
                    if values[x >> 1] < 0:
                        free, last = free + 1, x
                    elif values[x >> 1] == x & 1:
                        free = 2
                    if free > 1:
                        break
                if free == 0:
                    alive = False
                    break
                if free == 1:
                    values[last >> 1], trail[end] = last & 1, (last >> 1) + 1
                    end += 1
        kept = 0
        for r in range(rival_count if alive else 0):
            g, at = rivals[depth, r, 0], rivals[depth, r, 1]
            while at < size and values[at] >= 0 and values[at] == values[group[g, at]]:
                at += 1
            if at == size or values[at] < 0 or values[group[g, at]] < 0:
                rivals[depth + 1, kept, 0], rivals[depth + 1, kept, 1] = g, at
                kept += 1
            elif values[at] == 0:
                alive = False
                break
        if alive and end == size:
            for v in range(size):
                models[count, v] = values[v]
            fixing[count] = kept
            count += 1
        elif alive:
            while values[variable] >= 0:
                variable += 1
            depth += 1
            levels[depth, 0], levels[depth, 1], levels[depth, 2], levels[depth, 3] = variable, 1, end, kept
    return depth, count
