"""Python's built-in functions on traced values, without a fork."""

import math
from collections import deque
from collections.abc import Callable, Iterator, ValuesView
from fractions import Fraction
from functools import partial
from typing import Any

from exactpma.formula import nodes
from exactpma.formula.nodes import FALSE, TRUE, Node
from exactpma.tracing.exact_python.arithmetic import OPERATIONS, is_sympy
from exactpma.tracing.exact_python.field_keys import has_element
from exactpma.tracing.exact_python.spellings import has_spellings
from exactpma.tracing.merging import (
    Chosen,
    Remark,
    Selection,
    Stream,
    Text,
    View,
    guarded,
    is_text,
    is_traced,
    merge,
    refuse_user_operators,
    same,
    settle,
)
from exactpma.tracing.models.fields import Element
from exactpma.tracing.models.irrationals import promoted
from exactpma.tracing.models.sympy_calls import guarded_constant, operand
from exactpma.tracing.run import Stopped, Untraceable, current
from exactpma.tracing.values import Real, Traced, condition, holds, number, real, real_node

_NOTHING: Any = object()
# For these, `in` is `==` on each member in turn. A graph's edges, say, also hold each pair reversed.
_SEARCHED: Any = (
    list,
    tuple,
    set,
    frozenset,
    dict,
    range,
    deque,
    type({}.keys()),
    type({}.items()),
    ValuesView,
)
_SEARCHES = {None, *(kind.__contains__ for kind in _SEARCHED)}


def binary(name: str, a: object, b: object) -> Any:
    """An arithmetic operator or an order comparison, by its name in a syntax tree."""
    if isinstance(a, Remark) or isinstance(b, Remark):
        return Remark()(a, b)
    if name == "Add" and is_text(a) and is_text(b) and not (isinstance(a, str) and isinstance(b, str)):
        return Text([a, b])
    if isinstance(a, Chosen) and name not in ("Add", "Mult"):
        return merge(a.test, *a.on_each_arm(lambda arm: binary(name, arm, b)))
    a, b = settle(a), settle(b)
    refuse_user_operators(a, b)
    a, b = promoted(operand(a, b), b), promoted(operand(b, a), a)
    if name in ("Div", "FloorDiv", "Mod") and isinstance(b, int | Fraction) and not isinstance(a, str):
        current().require(nodes.truth(b != 0), division=True)
    result = OPERATIONS[name](a, b)
    if isinstance(result, float | complex) and not math.isinf(abs(result)):
        raise Untraceable("its arithmetic gives a float")
    return guarded_constant(result) if is_sympy(result) else result


def _until(values: object, wanted: bool) -> Node:
    """Where every value has the wanted truth. A generator is run on only for the cases still in question."""
    run, so_far = current(), TRUE
    mark = run.mark()
    try:
        for there, value in guarded(values):
            found = run.supposing(there, partial(holds, value))  # reading a truth value may raise an error
            if isinstance(found, Stopped):
                continue
            test = nodes.disjunction(nodes.negation(there), found if wanted else nodes.negation(found))
            so_far = nodes.conjunction(so_far, test)
            if test is FALSE:
                break
            if test is not TRUE:
                run.narrow(test)
                run.freeze()
    except Stopped:
        if so_far is TRUE:
            raise
    finally:
        run.restore(mark)
    return so_far


def _fold(name: str, values: object, start: object, neutral: int) -> Any:
    for there, value in guarded(values):
        if there is not TRUE:
            value = merge(there, binary("Mult", value, 1), neutral)  # times 1, so that a truth is a number
        start = binary(name, start, value)
    return start


def _extreme(better: str, of_nodes: Callable[[Node, Node], Node]) -> Callable[..., Any]:
    def extreme(*values: Any, key: Any = None, default: Any = _NOTHING) -> Any:
        best, least, found = default, None, FALSE
        for there, value in guarded(values[0] if len(values) == 1 else values):
            measure = current().supposing(there, partial(key, value)) if key else value
            if isinstance(measure, Stopped):
                continue
            if found is FALSE:
                best, least = value, measure
            elif not key and there is found is TRUE and type(least) is Real is type(measure):
                best = least = real(of_nodes(least.node, measure.node))
            else:
                gains = nodes.disjunction(nodes.negation(found), holds(binary(better, measure, least)))
                gains = nodes.conjunction(there, gains)
                best, least = merge(gains, value, best), merge(gains, measure, least)
            found = nodes.disjunction(found, there)
        if default is _NOTHING:
            current().require(found)
        return best if default is _NOTHING else merge(found, best, default)

    return extreme


def _sorted(values: Any, *, key: Any = None, reverse: bool = False) -> list[Any]:
    numbers = list(values)
    if key or not is_traced(numbers) or any(number(value) is None for value in numbers):
        return sorted(numbers, key=key, reverse=reverse)
    ordered: list[Any] = list(map(number, numbers))
    for end in range(len(ordered) - 1, 0, -1):
        for i in range(end):
            ordered[i : i + 2] = nodes.minimum(*ordered[i : i + 2]), nodes.maximum(*ordered[i : i + 2])
    return [real(node) for node in ordered[:: -1 if reverse else 1]]


def _length(values: object) -> Any:
    if isinstance(values, Selection | View):
        return sum(condition(there) for there, _ in values.members)
    return len(settle(values))


def _whole(value: object = 0, *rest: object) -> Any:
    value = settle(value)
    if isinstance(value, Element) and not rest:
        return value.code()
    if not isinstance(value, Real):
        return int(value, *rest)
    return +value if hasattr(value, "test") else math.trunc(value)


def _fraction(top: Any = 0, bottom: Any = None) -> Any:
    if not is_traced((top, bottom)):
        return Fraction(top, bottom)
    parts = [top] if bottom is None else [top, bottom]
    if any(real_node(settle(part)).is_irrational for part in parts):
        raise Untraceable("it makes a Fraction of an eigenvalue or a root")
    return +top if bottom is None else binary("Div", top, bottom)


def contains(container: Any, value: Any) -> Node:
    if isinstance(container, View):
        return container.where_contains(value)
    if not is_traced(value) and isinstance(container, dict | set | frozenset | str | range):
        if has_element(value) or has_spellings([value, container]):
            raise Untraceable("it looks up a number that another type spells otherwise")
        return nodes.truth(value in container)
    if isinstance(container, str | Text | Chosen):
        return nodes.truth(settle(value) in settle(container))
    if isinstance(container, range) and isinstance(value, Real) and container:
        inside = (min(container[0], container[-1]) <= value) & (value <= max(container[0], container[-1]))
        return holds(inside & ((value - container[0]) % container.step == 0))
    if not is_traced(value) and not isinstance(container, list | tuple | Traced) and not is_traced(container):
        return nodes.truth(value in container)
    if not isinstance(container, Traced) and getattr(type(container), "__contains__", None) not in _SEARCHES:
        refuse_user_operators(container, value)
        return nodes.truth(settle(value) in container)
    matches = ((there, condition(same(member, value))) for there, member in guarded(container))
    if isinstance(container, Iterator):  # it is run no further than the first match
        return nodes.negation(_until(Stream(matches), False))
    return nodes.some(nodes.conjunction(there, holds(match)) for there, match in matches)


def joined(separator: str, pieces: Any) -> Any:
    texts = [piece for member in pieces for piece in (separator, member)][1:]
    if any(isinstance(piece, Remark) for piece in texts):
        return Remark()
    return Text(texts) if is_traced(texts) and all(map(is_text, texts)) else "".join(texts)


REDUCTIONS: dict[Any, Callable[..., Any]] = {
    all: lambda values: condition(_until(values, True)),
    any: lambda values: condition(nodes.negation(_until(values, False))),
    sum: lambda values, start=0: _fold("Add", values, start, 0),
    math.prod: lambda values, *, start=1: _fold("Mult", values, start, 1),
    min: _extreme("Lt", nodes.minimum),
    max: _extreme("Gt", nodes.maximum),
    sorted: _sorted,
    len: _length,
    abs: lambda value: abs(settle(value)),
    pow: lambda a, b, *m: pow(a, b, *m) if m else binary("Pow", a, b),
    bool: lambda value=False: condition(holds(value)),
    int: _whole,
    Fraction: _fraction,
}
