"""The state of one path through a traced function.

Both arms of an `if` are run, each under a `context`, and their values are merged. Only where that cannot be
done does the path fork: `decide` follows a script, and the function is run again for the other side.

A list, a set or a dictionary is not merged, so it may change under a context only if it was made under that
context. A `clock` dates each one, and `floor` is the date at which the context was entered.
"""

from collections.abc import Callable, Iterable, Iterator, MappingView, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import PurePath
from types import BuiltinMethodType
from typing import Any, NamedTuple, TypeVar

from exactpma.formula import nodes
from exactpma.formula.nodes import FALSE, TRUE, ZERO, Node
from exactpma.runtime.budget import poll

MOST_PATHS = 1_024

_Value = TypeVar("_Value")
_Mark = tuple[Node, int, int]


class Untraceable(BaseException):
    """The function does what the tracer does not model. Not an Exception, so no library swallows it."""


class Stopped(BaseException):
    """No case gets past this point: each has failed a hypothesis or raised an error."""


def members(value: Any) -> Iterable[Any]:
    """What can be reached through a value, and so changed or used up."""
    if isinstance(value, list | tuple | set | frozenset | MappingView):
        return value  # type: ignore[return-value]
    if isinstance(value, dict):
        return (*value, *value.values())
    if hasattr(type(value), "held_values"):  # a traced value that keeps others
        return value.held_values()  # type: ignore[no-any-return]
    return (value.__self__,) if isinstance(value, BuiltinMethodType) else ()


class Hooks(NamedTuple):
    """What the lower modules need from the higher ones, which they cannot import."""

    enter: Callable[[Any], Callable[..., Any]]  # what the tracer runs in place of a user's function
    copy: Callable[[Any], Any]  # of a value from outside
    root: Callable[[Any, int], Any]
    sympy_matrix: Callable[[Any], Any]


class Branch(NamedTuple):
    """A condition on which the tracer parted ways, whether it then forked or merged the arms."""

    ahead: Node  # what holds of the cases that come to it
    condition: Node


class Run:
    def __init__(self, script: Sequence[bool], steps: int, hooks: Hooks) -> None:
        self.hooks = hooks
        self.context, self.hypothesis = TRUE, TRUE
        self.divisions: list[Node] = []  # where a division by zero is raised
        self.errors: list[Node] = []  # where another error is
        self.decisions: dict[Node, bool] = {}
        self.branches: list[Branch] = []
        self.steps, self.place = steps, ("", 0)
        self.memo: dict[Any, Any] = {}
        self.shared: dict[int, Any] = {}  # objects that outlive the case, by id
        self.clock = self.floor = 0  # objects made before `floor` are also seen outside the context
        self.changed: list[int] = []  # when each object that has been changed was made
        self.reads: list[tuple[Any, str, Any]] | None = None  # a generator's: the scope, name and value
        self.in_remark = False  # whether an argument of `note` or `aim` is being worked out
        self.passed_over = ""  # the place of the first `Remark`
        self.without_iterators: dict[int, Any] = {}  # objects known to hold none, by id
        self._taken: dict[int, Any] = {}
        self._born: dict[int, tuple[int, Any]] = {}
        self._script = script
        self._forks = TRUE  # the decisions as one condition
        self._known: dict[Node, bool] = {}

    @property
    def place_text(self) -> str:
        file, line = self.place
        return f"{PurePath(file).name}, line {line}"

    def step(self) -> None:
        self.steps -= 1
        if not self.steps & 0xFFF:
            poll()
            if self.steps <= 0:
                raise Untraceable("the formula would be too long")

    def known(self, condition: Node) -> bool | None:
        """Its truth here, where the hypotheses and the context state it in so many words."""
        if condition.op == "truth":
            return bool(condition.value)
        for table in (self.decisions, self._known):
            if condition in table:
                return table[condition]
            if (opposite := nodes.negation(condition)) in table:
                return not table[opposite]
        if condition.op == "eq" and condition.args[1] is ZERO:
            return False if self._nonzero(condition.args[0]) else None
        if condition.op == "le" and self._known.get(nodes.less(*condition.args)):
            return True
        return None

    def _nonzero(self, number: Node) -> bool:
        if number.op in ("mul", "div", "pow", "neg", "abs"):
            return all(self.known(nodes.equal(arg, ZERO)) is False for arg in number.args)
        return nodes.less(ZERO, number) in self._known or nodes.less(number, ZERO) in self._known

    def learn(self, condition: Node) -> None:
        """Take for granted what is sure to hold here."""
        for member in nodes.operands(condition, "and"):
            self._known.setdefault(member, True)

    def narrow(self, condition: Node) -> None:
        """Go on only for the cases that meet the condition, until a mark is restored."""
        self._keep_branch(condition)
        self.context = nodes.conjunction(self.context, condition)
        self.learn(condition)

    def _keep_branch(self, condition: Node) -> None:
        if condition.op != "truth":
            self.branches.append(Branch(nodes.every([self.hypothesis, self._forks, self.context]), condition))

    def mark(self) -> _Mark:
        return self.context, self.floor, len(self._known)

    def restore(self, mark: _Mark) -> None:
        self.context, self.floor, size = mark
        while len(self._known) > size:
            self._known.popitem()

    def freeze(self) -> None:
        self.floor = self.clock = self.clock + 1

    def supposing(self, condition: Node, work: Callable[[], _Value]) -> _Value | Stopped:
        """What the work gives on the cases that meet the condition."""
        if condition is TRUE:
            return work()
        mark = self.mark()
        self.narrow(condition)
        self.freeze()
        try:
            return work()
        except Stopped as stopped:
            return stopped
        finally:
            self.restore(mark)

    def assume(self, condition: Node) -> None:
        self.hypothesis = nodes.conjunction(
            self.hypothesis, nodes.disjunction(nodes.negation(self.context), condition)
        )
        if condition is FALSE:
            raise Stopped
        self.learn(condition)

    def require(self, condition: Node, division: bool = False) -> None:
        """The plain run raises an error unless the condition holds."""
        left = nodes.every(m for m in nodes.operands(condition, "and") if not self.known(m))
        if left is not TRUE:
            where = nodes.every([self.hypothesis, self.context, nodes.negation(left)])
            (self.divisions if division else self.errors).append(where)
            if left is FALSE:
                raise Stopped
            self.learn(left)

    def decide(self, condition: Node) -> bool:
        """Fork: this path takes one side, and a later one takes the other."""
        if (known := self.known(condition)) is not None:
            return known
        if (depth := len(self.decisions)) == MOST_PATHS:  # each fork begins another path
            raise Untraceable(f"it has more than {MOST_PATHS:,} paths")
        is_true = self.decisions[condition] = depth >= len(self._script) or self._script[depth]
        side = condition if is_true else nodes.negation(condition)
        self._keep_branch(side)
        self._forks = nodes.conjunction(self._forks, side)
        return is_true

    @property
    def is_committed(self) -> bool:
        """Whether every case of this path is here."""
        return self.context is TRUE or self.decisions.get(self.context, False)

    def commit(self) -> None:
        """Fork on the context, ahead of an effect that cannot be merged."""
        if not self.is_committed:
            outer, self._known = self._known, {}
            try:
                if not self.decide(self.context):
                    raise Stopped
            finally:
                self._known = outer

    def made(self, value: _Value) -> _Value:
        self._born[id(value)] = self.clock, value
        return value

    def change(self, value: object) -> None:
        """Permit a change to a list, a dictionary or a set."""
        if id(value) in self.shared:
            raise Untraceable("it changes an object that outlives the case, or that a generator reads")
        if (born := self._born.get(id(value), (0,))[0]) < self.floor:
            self.commit()
        self.changed.append(born)

    def take(self, value: _Value) -> _Value:
        """An iterator is given one name, since how much of it is left would depend on the case."""
        if isinstance(value, Iterator):
            if id(value) in self._taken:
                raise Untraceable("it takes an iterator twice")
            self._taken[id(value)] = value
        return value

    def share(self, value: _Value) -> _Value:
        """Note that a value, with all that it holds, outlives the case."""
        stack: list[Any] = [value]
        while stack:
            if isinstance(top := stack.pop(), int | str) or id(top) in self.shared:
                continue
            if isinstance(top, Iterator):
                raise Untraceable("it reads an iterator that outlives the case")
            self.shared[id(top)] = top
            stack += members(top)
        return value


_current: ContextVar[Run] = ContextVar("run")


def current() -> Run:
    return _current.get()


@contextmanager
def running(run: Run) -> Iterator[None]:
    token = _current.set(run)
    try:
        yield
    finally:
        _current.reset(token)
