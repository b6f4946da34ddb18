"""One value for the two arms of an `if`, and comparisons of structures that hold traced values."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from fractions import Fraction
from functools import partial
from itertools import takewhile
from numbers import Number
from typing import Any, NoReturn

from exactpma.formula import nodes
from exactpma.formula.nodes import FALSE, TRUE, ZERO, Node
from exactpma.linalg.kernel import Matrix
from exactpma.linalg.vectors import Vector, WholeTruth
from exactpma.minors.table import Minors
from exactpma.pma.finding import Finding
from exactpma.tracing.exact_python.source import has_user_operators
from exactpma.tracing.exact_python.spellings import blind_equality
from exactpma.tracing.run import Stopped, Untraceable, current, members
from exactpma.tracing.values import Condition, Real, Traced, condition, holds, real, real_node

_SCALARS = {int, bool, str, Fraction, Real, Condition}

Guarded = Iterator[tuple[Node, Any]]
"""Values, each with the condition under which it is there."""


class Deferred(Traced):
    """A value that is no number. Most uses of it fork the path, by `settled`."""

    def settled(self) -> Any:
        raise NotImplementedError

    def where_true(self) -> Node:
        return holds(self.settled())

    def __iter__(self) -> Iterator[Any]:
        members: Iterator[Any] = iter(self.settled())
        return members

    def __contains__(self, value: object) -> bool:
        return settle(value) in self.settled()

    def __eq__(self, other: object) -> Any:
        return condition(same(self, other))

    def __hash__(self) -> int:
        return hash(self.settled())


class Chosen(Deferred):
    def __init__(self, test: Node, first: object, second: object) -> None:
        self.test, self.first, self.second = test, first, second

    def settled(self) -> Any:
        return settle(self.first if current().decide(self.test) else self.second)

    def held_values(self) -> Iterable[Any]:
        return self.first, self.second

    def on_each_arm(self, work: Callable[[Any], Any]) -> tuple[Any, Any]:
        """An error that the work raises on one arm is raised only where that arm is chosen."""
        first = current().supposing(self.test, partial(work, self.first))
        return first, current().supposing(nodes.negation(self.test), partial(work, self.second))

    def where(self, question: Callable[[Any], Node]) -> Node:
        answers = self.on_each_arm(question)
        return nodes.select(self.test, *(FALSE if isinstance(x, Stopped) else x for x in answers))

    def where_true(self) -> Node:
        return self.where(holds)


class Text(Deferred):
    """Strings one after another, some of them chosen."""

    def __init__(self, pieces: Iterable[Any]) -> None:
        self.pieces = tuple(pieces)

    def settled(self) -> str:
        return "".join(map(settle, self.pieces))


class Selection(Deferred):
    """The list from a comprehension whose filter depends on the case."""

    def __init__(self, members: Iterable[tuple[Node, Any]]) -> None:
        self.members = tuple(members)

    def held_values(self) -> Iterable[Any]:
        return [value for _, value in self.members]

    def settled(self) -> list[Any]:
        run = current()
        kept = [value for test, value in self.members if run.decide(test)]
        run.shared[id(kept)] = kept  # a change to this copy would be lost
        return kept

    def where_true(self) -> Node:
        return nodes.some(test for test, _ in self.members)


class Stream(Traced):
    """A generator whose filter may depend on the case."""

    def __init__(self, members: Guarded) -> None:
        self.members = members

    def __iter__(self) -> "Stream":
        return self

    def __next__(self) -> Any:
        return next(value for test, value in self.members if current().decide(test))


class View(Traced):
    """The nodes, edges or neighbours of a traced graph, each with the condition under which it is there."""

    def __init__(self, members: Iterable[tuple[Node, Any]]) -> None:
        self.members = tuple(members)
        self.is_fixed = all(there is TRUE for there, _ in self.members)

    def __iter__(self) -> Iterator[Any]:
        if not self.is_fixed:  # it would fork on every edge
            raise Untraceable("it lists edges or neighbours one by one")
        return iter([member for _, member in self.members])

    def where_true(self) -> Node:
        return nodes.some(there for there, _ in self.members)

    def where_contains(self, value: object) -> Node:
        return nodes.some(nodes.conjunction(there, same(member, value)) for there, member in self.members)


class Remark(Traced):
    """A value that was not worked out, such as the text of an entry. Only `note` and `aim` can take it."""

    def __init__(self) -> None:
        run = current()
        run.passed_over = run.passed_over or run.place_text

    def __call__(self, *arguments: object, **keywords: object) -> "Remark":
        if not all(map(is_inert, (*arguments, *keywords.values()))):
            self.where_true()
        return self

    def __getitem__(self, _: object = None) -> "Remark":
        return self

    __neg__ = __abs__ = __getitem__

    def where_true(self, *_: object) -> NoReturn:
        raise Untraceable("it reads the text or the float of a value that depends on the case")

    __eq__ = __ne__ = __iter__ = __contains__ = where_true


def alternatives(value: object) -> Iterator[object]:
    """What a choice may come to, through any choices inside it. Any other value is its only alternative."""
    waiting = [value]
    while waiting:
        if isinstance(top := waiting.pop(), Chosen):
            waiting += top.first, top.second
        else:
            yield top


def is_immutable(value: object) -> bool:
    """Whether nothing that runs later can change it."""
    if isinstance(value, Chosen):
        return all(map(is_immutable, alternatives(value)))
    if isinstance(value, tuple | frozenset):
        return all(map(is_immutable, value))
    return isinstance(value, Real | Number | str | range | Text | Remark | Matrix | None)


def is_inert(value: object) -> bool:
    """Whether it is data that a function of mathematics or of text only reads."""
    if type(value) in (list, tuple, set, dict) or isinstance(value, Deferred):
        return all(map(is_inert, members(value)))
    if isinstance(value, Traced) and not callable(value):
        return not isinstance(value, Stream)
    return is_immutable(value) or value is float


def settle(value: object) -> Any:
    return value.settled() if isinstance(value, Deferred) else value


def guarded(values: object) -> Guarded:
    if isinstance(values, Selection | Stream | View):
        return iter(values.members)
    values = settle(values)
    return guarded(values) if isinstance(values, Stream | View) else ((TRUE, value) for value in values)


def guarded_under(test: Node, values: object) -> Guarded:
    """Its members, where only the cases that meet the test read them. A lazy iterator runs as it is read."""
    if test is TRUE:
        return guarded(values)
    run, members = current(), guarded(values)
    read = iter(partial(run.supposing, test, partial(next, members, None)), None)
    return takewhile(lambda member: not isinstance(member, Stopped), read)  # type: ignore[arg-type]


def is_text(value: object) -> bool:
    return all(isinstance(option, str | Text) for option in alternatives(value))


def merge(test: Node, first: object, second: object) -> Any:
    """The first value where the test holds, else the second. An arm that stopped has no say."""
    if first is second or test is TRUE or isinstance(second, Stopped):
        return first
    if test is FALSE or isinstance(first, Stopped):
        return second
    truths = [isinstance(value, bool | Condition) for value in (first, second)]
    if all(truths):
        return condition(nodes.select(test, holds(first), holds(second)))
    if not any(truths) and all(isinstance(value, int | Fraction | Real) for value in (first, second)):
        node = nodes.select(test, real_node(first), real_node(second))
        # A Fraction may stand for an equal int, but an int is always one.
        return first if node.op == "const" and type(first) is type(second) else real(node)
    if type(first) is tuple is type(second) and len(first) == len(second):
        return tuple(merge(test, *pair) for pair in zip(first, second, strict=True))
    return Chosen(test, first, second)


def same(a: object, b: object) -> Node:
    """Where a == b."""
    if isinstance(b, Deferred) and not isinstance(a, Chosen):
        a, b = b, a
    if isinstance(a, Chosen):
        return a.where(lambda arm: same(arm, b))
    if type(a) is Selection and isinstance(b, list) and not b:
        return nodes.negation(a.where_true())
    a, b = settle(a), settle(b)
    refuse_user_operators(a, b)
    equalities: set[Any] = {type(a).__eq__, type(b).__eq__}
    if equalities in ({tuple.__eq__}, {list.__eq__}):
        return nodes.every(map(same, a, b)) if len(a) == len(b) else FALSE
    if equalities <= {dict.__eq__, Mapping.__eq__, Minors.__eq__} and (is_traced(a) or is_traced(b)):
        return nodes.every(same(a[key], b[key]) for key in a) if a.keys() == b.keys() else FALSE
    if blind_equality(a, b):
        raise Untraceable("`==` compares values of two kinds")
    answer = a == b
    if not isinstance(answer, int | Condition | WholeTruth):
        raise Untraceable(f"`==` gives a {type(answer).__name__}")
    return holds(answer)


def refuse_user_operators(*operands: object) -> None:
    """Python would run a user's operator on traced values, out of the tracer's sight."""
    for value in operands:
        kind: type = type(value)
        if has_user_operators(kind) and is_traced(operands):
            raise Untraceable(f"it uses the operators of a {kind.__name__}")


def is_traced(value: object) -> bool:
    """Whether the value, or anything in it, depends on the case."""
    if isinstance(value, int | str | Fraction | range):
        return False
    if isinstance(value, Matrix):
        return any(isinstance(entry, Traced) for row in value.rows for entry in row)
    if isinstance(value, Mapping):
        return any(map(is_traced, value.values()))
    if isinstance(value, Sequence) or type(value).__name__.lower().endswith(("values", "items")):
        return isinstance(value, Iterable) and any(map(is_traced, value))
    if is_dataclass(value) and not isinstance(value, type | Finding):
        return any(is_traced(getattr(value, field.name)) for field in fields(value))
    return isinstance(value, Traced)


def fingerprint(value: object) -> list[Node]:
    """Numbers that fix the value: two cases on which they agree have equal values."""
    if isinstance(value, Real):
        return [value.node]
    if isinstance(value, Traced) and (coordinates := getattr(value, "coordinates", None)):
        return list(map(real_node, coordinates()))
    if isinstance(value, Chosen):
        first, second = fingerprint(value.first), fingerprint(value.second)
        if not any(isinstance(option, Traced | Matrix | tuple) for option in alternatives(value)):  # labels
            return [nodes.select(value.test, *first, *second)]
        size = max(len(first), len(second))
        arms = zip(*(arm + [ZERO] * (size - len(arm)) for arm in (first, second)), strict=True)
        return [Condition(value.test).node, *(nodes.select(value.test, *pair) for pair in arms)]
    if isinstance(value, Text | Matrix | Vector) or type(value) is tuple:
        members = value.pieces if isinstance(value, Text) else value
        return [node for member in members for node in fingerprint(member)]
    if is_traced(value):
        raise Untraceable("its value is not made of numbers, strings and tuples")
    labels = current().memo.setdefault(fingerprint, {})
    return [nodes.const(labels.setdefault(value, len(labels)))]


def iterators_in(value: object) -> list[Iterator[Any]]:
    """The iterators that a value holds. A trace is right only if each is reached once.

    Both arms of an `if` are run, and `any` reads to the end, so how much of an iterator is left is not what
    the function would see. A container that held none is not looked at again, since `stored` keeps them out.
    """
    if type(value) in _SCALARS:
        return []
    without, seen, found, stack = current().without_iterators, dict[int, Any](), [], [value]
    while stack:
        if type(top := stack.pop()) in _SCALARS or id(top) in without or id(top) in seen:
            continue
        seen[id(top)] = top
        if isinstance(top, Iterator):
            found.append(top)
        else:
            stack += members(top)
    if not found:
        without.update(seen)
    return found


def stored(value: object) -> Any:
    """Permit a value to go where it can be read again and again."""
    if iterators_in(value):
        raise Untraceable("it stores an iterator")
    return value
