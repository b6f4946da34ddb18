"""Elements of a finite field as members of sets and as keys.

In GF(3) the element 2 is equal to -1 and to 5, but it can share its hash with only one integer, so a set that
holds it does not find the others. A run that has met a matrix over a field notices keys of both kinds.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from fractions import Fraction
from functools import partial
from itertools import chain
from typing import Any

from exactpma.linalg.finite_fields import FieldElement, FiniteField
from exactpma.tracing.exact_python.run_state import RUN, notice

_OF_ONE_KEY = ("add", "discard", "get", "pop", "remove", "setdefault")


def meet(matrix: Any) -> None:
    """Keys are watched only from here on, since that slows a run."""
    if type(matrix.domain) is FiniteField and RUN.active:
        RUN.finite_field = matrix.domain


def hold_keys(keys: Iterable[object]) -> None:
    """Hold each against all those of the run, since two sets may later be joined or compared."""
    if not RUN.finite_field:
        return
    for key in keys:
        if isinstance(key, Hashable) and has_element(key):
            RUN.element_keys.add(key)
        if isinstance(key, Hashable) and (reduced := _reduced(key, RUN.finite_field)) is not key:
            RUN.reduced_keys.add(reduced)
    if not RUN.reduced_keys.isdisjoint(RUN.element_keys):
        notice("a set or a dictionary tells an element of a field from an equal integer; use int(x) as keys")


def has_element(key: object) -> bool:
    return any(map(has_element, key)) if isinstance(key, tuple) else isinstance(key, FieldElement)


def _reduced(key: object, field: FiniteField) -> object:
    """The key with integers that have the hashes of their elements. If it has no others, the key itself."""
    if isinstance(key, tuple):
        parts = tuple(_reduced(part, field) for part in key)
        return key if all(new is old for new, old in zip(parts, key, strict=True)) else parts
    if not isinstance(key, int | Fraction) or key.denominator % field.characteristic == 0:
        return key
    if key.denominator == 1 and 0 <= key < field.order:
        return key
    return key.numerator * pow(key.denominator, -1, field.characteristic) % field.characteristic


def hold_container(container: Iterable[object]) -> None:
    """A Counter and a defaultdict answer for a key that they do not find, so those keys count too."""
    hold_keys(container)
    if isinstance(container, defaultdict):
        RUN.undo.append(partial(hold_keys, container))
    elif isinstance(container, Counter):
        RUN.undo.append(partial(setattr, Counter, "__missing__", Counter.__missing__))
        Counter.__missing__ = _count_of_missing  # type: ignore[method-assign,assignment]


def _count_of_missing(_: object, key: object) -> int:
    hold_keys([key])
    return 0


def with_keys_held(method: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    """Call a method of a set or a dictionary, which takes either one key or collections of them."""
    if method.__name__ in _OF_ONE_KEY:
        hold_keys(arguments[:1])
    else:
        arguments = tuple(list(keys) if isinstance(keys, Iterator) else keys for keys in arguments)
        hold_keys(chain(*(keys for keys in arguments if isinstance(keys, Iterable))))
    return method(*arguments, **keywords)
