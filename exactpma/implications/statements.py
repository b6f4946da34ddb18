"""Statements ij|K: their numbers in CInet's order, sets of them as bit masks, and how users type them."""

import operator
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import combinations, permutations, product
from typing import Any, TypeAlias

from exactpma.linalg.subsets import bits, mask_of
from exactpma.runtime.errors import InputError, LimitError, option, quoted

Statement: TypeAlias = tuple[int, int, tuple[int, ...]]

MAX_VARIABLES = 9
_MOST_RELABELLED = 6
Typed: TypeAlias = str | Sequence[str | Statement]

MAX_PARTS = 1000
_AND, _OR = re.compile(r"[,;\n∧]|&&?|\band\b", re.I), re.compile(r"∨|\bor\b", re.I)
_SIGN = re.compile(r"⊥⊥?|⫫|_\|\|?_|\\perp")
_STATEMENT = re.compile(r"([0-9]+)(?:⊥([0-9]+))?(\|[0-9]*)?")
_FORM = "write 12|34 or 1 ⊥ 2 | 34, with one digit from 1 to 9 for each variable and no commas inside"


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


def statement_number(n: int, i: int, j: int, given: Iterable[int]) -> int:
    return _numbers(n)[min(i, j), max(i, j), tuple(sorted(given))]


def full_mask(n: int) -> int:
    return (1 << len(all_statements(n))) - 1


def statement_mask(n: int, statements: Iterable[Statement]) -> int:
    return mask_of(statement_number(n, *statement) for statement in statements)


def marked(cinet: str, mark: str) -> int:
    """The statements that bear this character."""
    return mask_of(s for s, found in enumerate(cinet) if found == mark)


def cinet_of(n: int, independent: int, dependent: int) -> str:
    marks = dict.fromkeys(bits(dependent), "1") | dict.fromkeys(bits(independent), "0")
    return "".join(marks.get(s, "*") for s in range(len(all_statements(n))))


def statement_text(statement: Statement) -> str:
    """As in 12|34, with the variables counted from 1."""
    i, j, given = statement
    return f"{i + 1}{j + 1}|" + "".join(str(k + 1) for k in given)


def statements_text(n: int, mask: int, between: str = ", ") -> str:
    return between.join(statement_text(all_statements(n)[s]) for s in bits(mask))


def dual(n: int, statement: Statement) -> Statement:
    """What the statement says of the inverse matrix."""
    i, j, given = statement
    return i, j, tuple(k for k in range(n) if k not in (i, j, *given))


@cache
def symmetries(n: int, duality: bool = False) -> Sequence[Sequence[int]]:
    """Each relabelling, and with `duality` its dual too, as a permutation of the statements."""
    sides = [all_statements(n), *([[dual(n, s) for s in all_statements(n)]] if duality else [])]
    return [
        [statement_number(n, image[i], image[j], (image[k] for k in given)) for i, j, given in statements]
        for statements in sides
        for image in permutations(range(n))
    ]


def relabellings(n: int, cinet: str) -> set[str]:
    return {"".join([cinet[s] for s in image]) for image in symmetries(n)}


def labellings(n: int, cinet: str) -> int | None:
    """The size of the structure's class, where that is quick to count."""
    return len(relabellings(n, cinet)) if n <= _MOST_RELABELLED else None


def conjunction(typed: Typed) -> list[list[Statement]]:
    """Parts that must all hold, each a list of alternatives. `or` binds more tightly than a comma."""
    parts: list[list[Statement]] = []
    if not isinstance(typed, str | list | tuple):
        raise InputError(f"{quoted(typed)} is no list of statements; {_FORM}")
    for item in [typed] if isinstance(typed, str) else typed:
        if not isinstance(item, str):
            parts.append([_from_triple(item)])
            continue
        for text in filter(str.strip, _AND.split(item)):
            for part in product(*map(_elementary, _OR.split(text))):
                parts.append(list(part))
                if len(parts) > MAX_PARTS:
                    raise LimitError(
                        f"there are more statements than the limit of {MAX_PARTS:,}; ask in parts"
                    )
    return parts


def statements_of(typed: Typed) -> list[Statement]:
    parts = conjunction(typed)
    if any(len(part) > 1 for part in parts):
        raise InputError("only a conclusion may use `or`; ask once for each alternative")
    return [statement for (statement,) in parts]


def _elementary(text: str) -> list[Statement]:
    """For a Gaussian, A ⊥ B | K says the same as ij|K for each i in A and j in B."""
    match = _STATEMENT.fullmatch(re.sub(r"[\s()\[\]{}∅]", "", _SIGN.sub("⊥", text)))
    if not match or "0" in match[0] or not (match[2] or (match[3] and len(match[1]) == 2)):
        raise InputError(f"{quoted(text.strip())} is not a statement; {_FORM}")
    sides, given = (match[1], match[2]) if match[2] else tuple(match[1]), (match[3] or "|")[1:]
    if len(set(variables := "".join(sides) + given)) < len(variables):
        raise InputError(f"{quoted(text.strip())} names a variable twice; {_FORM}")
    return [_ordered(int(i) - 1, int(j) - 1, [int(k) - 1 for k in given]) for i, j in product(*sides)]


def _from_triple(item: Any) -> Statement:
    with suppress(TypeError, ValueError):
        i, j, given = item
        i, j, *given = variables = list(map(operator.index, (i, j, *given)))
        if len(set(variables) & set(range(MAX_VARIABLES))) == len(variables):
            return _ordered(i, j, given)
    raise InputError(f"{quoted(item)} is not a statement; give (i, j, K), all different and from 0 to 8")


def _ordered(i: int, j: int, given: Sequence[int]) -> Statement:
    return min(i, j), max(i, j), tuple(sorted(given))


def variable_count(statements: Sequence[Statement], n: int | None) -> int:
    """`n`, once it is known to hold every variable; by default the highest variable named."""
    least = max((max(j, *given, 0) + 1 for _, j, given in statements), default=2)
    if n is None:
        return least
    if not isinstance(n, int) or n < least:
        raise InputError(
            f"these statements need {least} variables; give {option('n', least)} or more, not {n!r}"
        )
    if n > MAX_VARIABLES:
        raise LimitError(f"{option('n', n)} is too many: statements stop at {MAX_VARIABLES} variables")
    return n


def is_cinet(typed: Typed) -> bool:
    return isinstance(typed, str) and bool(typed.strip()) and "|" not in typed and not _SIGN.search(typed)


def read_cinet(text: str, n: int | None) -> tuple[int, str]:
    cinet = "".join(text.split())
    sizes = {len(all_statements(size)): size for size in range(2, MAX_VARIABLES + 1)}
    if len(cinet) not in sizes or set(cinet) - set("01*"):
        raise InputError(
            f"{quoted(text)} is not a CInet string; give a 0 (independent), a 1 or a * (either) for each of "
            f"the {', '.join(map(str, sizes))} statements on 2 to {MAX_VARIABLES} variables, or statements "
            "such as 12|3"
        )
    if n not in (None, sizes[len(cinet)]):
        raise InputError(f"this CInet string is on {sizes[len(cinet)]} variables; leave out {option('n', n)}")
    return sizes[len(cinet)], cinet
