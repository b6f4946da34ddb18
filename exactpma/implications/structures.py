"""Statements ij|K numbered in CInet's order, and sets of them as bit masks."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, permutations
from typing import TypeAlias

Statement: TypeAlias = tuple[int, int, tuple[int, ...]]

MAX_VARIABLES = 9
_MOST_RELABELLED = 6


@cache
def all_statements(n: int) -> tuple[Statement, ...]:
    return tuple(
        (i, j, given)
        for i, j in combinations(range(n), 2)
        for size in range(n - 1)
        for given in combinations([k for k in range(n) if k not in (i, j)], size)
    )


@cache
def _numbers(n: int) -> dict[Statement, int]:
    return {statement: s for s, statement in enumerate(all_statements(n))}


def number(n: int, i: int, j: int, given: Iterable[int]) -> int:
    return _numbers(n)[min(i, j), max(i, j), tuple(sorted(given))]


def everything(n: int) -> int:
    return (1 << len(all_statements(n))) - 1


def mask_of(n: int, statements: Iterable[Statement]) -> int:
    return sum({1 << number(n, *statement) for statement in statements})


def members(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


def marked(cinet: str, mark: str) -> int:
    """The statements that bear this character."""
    return sum(1 << s for s, found in enumerate(cinet) if found == mark)


def cinet_of(n: int, independent: int, dependent: int) -> str:
    places = range(len(all_statements(n)))
    return "".join("0" if independent >> s & 1 else "1" if dependent >> s & 1 else "*" for s in places)


def spelled(statement: Statement) -> str:
    """As in 12|34, with the variables counted from 1."""
    i, j, given = statement
    return f"{i + 1}{j + 1}|" + "".join(str(k + 1) for k in given)


def listed(n: int, mask: int, between: str = ", ") -> str:
    return between.join(spelled(all_statements(n)[s]) for s in members(mask))


def dual(n: int, statement: Statement) -> Statement:
    """What the statement says of the inverse matrix."""
    i, j, given = statement
    return i, j, tuple(k for k in range(n) if k not in (i, j, *given))


@cache
def symmetries(n: int, duality: bool = False) -> Sequence[Sequence[int]]:
    """Each relabelling, and with `duality` its dual too, as a permutation of the statements."""
    sides = [all_statements(n), *([[dual(n, s) for s in all_statements(n)]] if duality else [])]
    return [
        [number(n, image[i], image[j], (image[k] for k in given)) for i, j, given in statements]
        for statements in sides
        for image in permutations(range(n))
    ]


def relabellings(n: int, cinet: str) -> set[str]:
    return {"".join([cinet[s] for s in image]) for image in symmetries(n)}


def labellings(n: int, cinet: str) -> int | None:
    """The size of the structure's class, where that is quick to count."""
    return len(relabellings(n, cinet)) if n <= _MOST_RELABELLED else None
