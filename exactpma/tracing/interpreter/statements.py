"""Run a function's statements on traced values.

Both arms of an `if` are run, and the names that they set are merged. A `return`, `break` or `continue` that
only some cases reach is put aside as an `_Exit`, and the rest of the function runs for the other cases.
"""

import ast
import copy
import importlib
import inspect
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from types import CodeType, FunctionType
from typing import Any

from exactpma.formula import nodes
from exactpma.formula.nodes import FALSE, TRUE, Node
from exactpma.tracing.copies import from_outside
from exactpma.tracing.exact_python.arithmetic import IN_PLACE
from exactpma.tracing.exact_python.source import Definition
from exactpma.tracing.interpreter.expressions import UNBOUND, Scope
from exactpma.tracing.merging import Guarded, Stream, guarded, is_immutable, merge, settle, stored
from exactpma.tracing.models.builtin_calls import binary
from exactpma.tracing.run import Stopped, Untraceable
from exactpma.tracing.values import Traced

Names = dict[str, Any]


@dataclass(frozen=True)
class _Exit:
    kind: type[ast.stmt]
    guards: tuple[Node, ...]  # the tests that lead to it. An earlier exit of its kind goes first
    value: Any  # what is returned, or the names at a `break` or `continue`


class _Returned(BaseException):
    """Every case of this path returns here, so nothing later may change the value."""


class Closure(Traced):
    """A user's function, to be run by the tracer."""

    def __init__(
        self, node: Definition, outer: Scope, defaults: Sequence[Any], keyword_defaults: Names
    ) -> None:
        self._node, self._outer = node, outer
        self._bind = FunctionType(_binding_code(node), {"locals": locals})
        self._defaults = stored((tuple(defaults), keyword_defaults))

    @classmethod
    def defined(cls, node: Definition, scope: Scope) -> "Closure":
        words = zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True)
        defaults = [scope.value(default) for default in node.args.defaults]
        return cls(node, scope, defaults, {name.arg: scope.value(value) for name, value in words if value})

    @classmethod
    def of(cls, function: FunctionType, node: Definition) -> "Closure":
        scope = Scope(function.__globals__, function.__code__.co_filename, cls.defined)
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # a name not yet bound
                scope.names[name] = from_outside(cell.cell_contents)
        defaults = from_outside(function.__defaults__ or ())
        return cls(node, scope, defaults, from_outside(function.__kwdefaults__ or {}))

    def __call__(self, /, *arguments: object, **keywords: object) -> Any:
        self._bind.__defaults__, self._bind.__kwdefaults__ = self._defaults
        call = _Call(self._outer, self._outer.file, Closure.defined)
        call.names = dict.fromkeys(_local_names(self._node), UNBOUND) | self._bind(*arguments, **keywords)
        if isinstance(self._node, ast.Lambda):
            call.run.place = call.file, self._node.lineno
            return call.value(self._node.body)
        return call.generate(self._node.body) if _is_generator(self._node) else call.finish(self._node.body)


@lru_cache(maxsize=1024)
def _binding_code(node: Definition) -> CodeType:
    """That of a function with these parameters which returns them by name, so that Python binds them."""
    parameters = copy.deepcopy(node.args)
    parameters.defaults, parameters.kw_defaults = [], [None] * len(parameters.kwonlyargs)
    tree = ast.Expression(ast.Lambda(parameters, ast.Call(ast.Name("locals", ast.Load()), [], [])))
    return next(filter(inspect.iscode, compile(ast.fix_missing_locations(tree), "", "eval").co_consts))


@lru_cache(maxsize=1024)
def _local_names(node: Definition) -> set[str]:
    """Those that it assigns. Until then they have no value, even if a name outside is spelled the same."""
    names: set[str] = set()
    parts: list[ast.AST] = list(node.body) if isinstance(node.body, list) else [node.body]
    for part in parts:
        if isinstance(part, ast.FunctionDef):
            names.add(part.name)
        elif isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
            names.add(part.id)
        elif isinstance(part, ast.comprehension):
            parts += [part.iter, *part.ifs]
        elif not isinstance(part, ast.Lambda):
            parts += ast.iter_child_nodes(part)
    return names


@lru_cache(maxsize=1024)
def _is_generator(node: ast.FunctionDef) -> bool:
    def yields(part: ast.AST) -> bool:
        inner = not isinstance(part, Definition) and any(map(yields, ast.iter_child_nodes(part)))
        return inner or isinstance(part, ast.Yield | ast.YieldFrom)

    return any(map(yields, node.body))


def _while_unchanged(members: Sequence[tuple[Node, Any]], outside: dict[tuple[Scope, str], Any]) -> Guarded:
    """A generator's values, so long as the names that it read from outside are as they were."""
    for member in (*members, None):
        for (scope, name), value in outside.items():
            if scope.names.get(name) is not value:
                raise Untraceable(f"`{name}` changes while a generator reads it")
        if member:
            yield member


def _merged(test: Node, first: Names, second: Names) -> Names:
    return {name: merge(test, first.get(name, UNBOUND), second.get(name, UNBOUND)) for name in first | second}


class _Call(Scope):
    """A statement's method returns whether any case goes on to the next statement."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._guards: list[Node] = []
        self._exits: list[_Exit] = []
        self._yielded: list[tuple[Node, Any]] = []
        self._changes = len(self.run.changed)

    def finish(self, body: Sequence[ast.stmt]) -> Any:
        mark = self.run.mark()
        try:
            result: Any = None if self._block(body) else Stopped()
        except _Returned as returned:
            result, self._exits = returned.args[0], []
        if mark[0] is not self.run.context:
            self.run.restore(mark)
        for leaving in reversed(self._exits):
            result = merge(nodes.every(leaving.guards), leaving.value, result)
        if isinstance(result, Stopped):
            raise result
        return result

    def generate(self, body: Sequence[ast.stmt]) -> Stream:
        """Run a generator to its end at once, which is the same only if it has no effect but its values."""
        run = self.run
        before, floor = (run.hypothesis, len(run.divisions), len(run.errors)), run.floor
        reads: list[tuple[Scope, str, Any]] = []
        given, outer, run.reads = list(self.names.values()), run.reads, reads
        try:
            self.finish(body)
        finally:
            run.reads = outer
        run.floor = floor
        outside = {(scope, name): value for scope, name, value in reads if scope.began < self.began}
        if outer is not None:
            outer += reads
        run.share([value for value in (*given, *outside.values()) if not isinstance(value, Iterator)])
        if self._has_changed_older():
            raise Untraceable("its generator changes an object outside itself")
        changes = any(not is_immutable(value) for _, value in self._yielded)
        if before != (run.hypothesis, len(run.divisions), len(run.errors)) or changes:
            raise Untraceable("its generator yields a value that can change, may raise, or calls `assume`")
        return Stream(_while_unchanged(self._yielded, outside))

    def _has_changed_older(self) -> bool:
        """Whether it has changed an object of its caller's, which may now hold objects of its own."""
        changed = self.run.changed
        while self._changes < len(changed) and changed[self._changes] >= self.began:
            self._changes += 1
        return self._changes < len(changed)

    def _Yield(self, node: ast.Yield) -> None:
        self._yield(iter([(TRUE, node.value and self.value(node.value))]))

    def _YieldFrom(self, node: ast.YieldFrom) -> None:
        self._yield(guarded(self.value(node.value)))

    def _yield(self, members: Guarded) -> None:
        left = [nodes.negation(nodes.every(e.guards)) for e in self._exits if e.kind is ast.Return]
        here = nodes.every([*left, *self._guards])
        self._yielded += [(nodes.conjunction(here, there), value) for there, value in members]

    def _block(self, body: Sequence[ast.stmt]) -> bool:
        try:
            for statement in body:
                self.run.place = self.file, statement.lineno
                method = getattr(self, f"_do_{type(statement).__name__}", None)
                if method is None:
                    raise Untraceable(f"it uses `{ast.unparse(statement).split()[0]}`")
                if method(statement) is False:
                    return False
        except Stopped:
            return False
        return True

    def _branch(self, test: Node, first: Callable[[], bool], second: Callable[[], bool]) -> bool:
        if test.op == "truth":
            return first() if test.value else second()
        before, depth, count = self.names, len(self._guards), len(self._exits)
        arms: list[Names] = []  # the names after each arm that some case gets through
        for side, work in ((test, first), (nodes.negation(test), second)):
            self.names = dict(before)
            self._guards.append(side)
            if self.run.supposing(side, work) is True:
                arms.append(self.names)
            del self._guards[depth:]
        self.names = _merged(test, *arms) if len(arms) == 2 else next(iter(arms), before)
        self._leave_out(self._exits[count:], depth)
        return bool(arms)

    def _leave_out(self, exits: Sequence[_Exit], depth: int) -> None:
        """Go on without the cases that took these exits."""
        for leaving in exits:
            stays = nodes.negation(nodes.every(leaving.guards[depth:]))
            self.run.narrow(stays)
            if leaving.kind is ast.Return and self._has_changed_older():
                self.run.freeze()
            elif leaving.kind is ast.Return:
                self.run.floor = max(self.run.floor, self.began)
            else:
                self.run.freeze()
                self._guards[depth:] = [nodes.every([*self._guards[depth:], stays])]

    def _rejoin(self, kind: type[ast.stmt], count: int, depth: int, alive: bool) -> bool:
        """Take back the cases that left by a `break` or a `continue`."""
        for leaving in reversed([e for e in self._exits[count:] if e.kind is kind]):
            test = nodes.every(leaving.guards[depth:])
            self.names, alive = _merged(test, leaving.value, self.names) if alive else leaving.value, True
        self._exits[count:] = [e for e in self._exits[count:] if e.kind is not kind]
        return alive

    def _part(self, kind: type[ast.stmt], work: Callable[[], bool]) -> bool:
        """One turn of a loop, which a `continue` ends, or the whole loop, which a `break` ends."""
        mark, guards, count = self.run.mark(), list(self._guards), len(self._exits)
        try:
            alive = work()
        except Stopped:
            alive = False
        if any(leaving.kind is kind for leaving in self._exits[count:]):
            self.run.restore(mark)
            self._guards = guards
            alive = self._rejoin(kind, count, len(guards), alive)
            self._leave_out(self._exits[count:], len(guards))
        return alive

    def _loop(self, turns: Iterator[Callable[[], bool]], otherwise: Sequence[ast.stmt]) -> bool:
        def whole() -> bool:
            if not all(self._part(ast.Continue, turn) for turn in turns):
                return False
            count, alive = len(self._exits), self._block(otherwise)
            self._relabel(count, ast.Break, ast.Pass)  # a `break` in the `else` ends the loop outside
            return alive

        first, alive = len(self._exits), self._part(ast.Break, whole)
        self._relabel(first, ast.Pass, ast.Break)
        return alive

    def _relabel(self, count: int, old: type[ast.stmt], new: type[ast.stmt]) -> None:
        self._exits[count:] = [replace(e, kind=new) if e.kind is old else e for e in self._exits[count:]]

    def _do_For(self, node: ast.For) -> bool:
        def turn(value: object) -> bool:
            self.assign(node.target, value)
            return self._block(node.body)

        members = guarded(self.value(node.iter))
        turns = (partial(self._branch, there, partial(turn, value), lambda: True) for there, value in members)
        return self._loop(turns, node.orelse)

    def _do_While(self, node: ast.While) -> bool:
        def turns() -> Iterator[Callable[[], bool]]:
            while self.run.decide(self.test(node.test)):
                yield partial(self._block, node.body)

        return self._loop(turns(), node.orelse)

    def _do_If(self, node: ast.If) -> bool:
        return self._branch(
            self.test(node.test), partial(self._block, node.body), partial(self._block, node.orelse)
        )

    def _do_Return(self, node: ast.Return) -> bool:
        value = node.value and self.value(node.value)
        if self._guards and not is_immutable(value):
            self.run.commit()
            raise _Returned(value)
        self._exits.append(_Exit(ast.Return, tuple(self._guards), value))
        return False

    def _do_Break(self, node: ast.Break | ast.Continue) -> bool:
        self._exits.append(_Exit(type(node), tuple(self._guards), dict(self.names)))
        return False

    _do_Continue = _do_Break

    def _do_Expr(self, node: ast.Expr) -> None:
        self.value(node.value)

    def _do_Pass(self, node: ast.Pass) -> None:
        pass

    def _do_Assign(self, node: ast.Assign) -> None:
        value = self.value(node.value)
        for target in node.targets:
            self.assign(target, value)

    def _do_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.value(node.value))

    def _do_AugAssign(self, node: ast.AugAssign) -> None:
        if not _only_reads(node.target):
            raise Untraceable("it calls a function on the left of an assignment")
        old, value, name = self.value(node.target), self.value(node.value), type(node.op).__name__
        if not is_immutable(old) and isinstance(old := settle(old), list | set | dict):  # changed in place
            self.run.change(old)
            value = list(value) if isinstance(old, list) and name == "Add" else settle(value)
            if getattr(operator, IN_PLACE[name])(old, stored(value)) is not old:
                raise Untraceable(f"it changes a {type(old).__name__} in place")
        elif isinstance(old, Traced) or is_immutable(old) or type(old).__module__.startswith("exactpma."):
            self.assign(node.target, binary(name, old, value))
        else:
            raise Untraceable(f"it changes a {type(old).__name__} in place")

    def _do_FunctionDef(self, node: ast.FunctionDef) -> None:
        if node.decorator_list:
            raise Untraceable("it decorates a function")
        self.names[node.name] = Closure.defined(node, self)

    def _do_Assert(self, node: ast.Assert) -> None:
        self.run.require(self.test(node.test))

    def _do_Raise(self, node: ast.Raise) -> None:
        self.run.require(FALSE)

    def _do_Try(self, node: ast.Try) -> bool:
        run = self.run
        catches_all = any(not h.type or "BaseException" in ast.unparse(h.type) for h in node.handlers)

        def hazards() -> tuple[Any, ...]:
            return len(run.divisions), len(run.errors), catches_all and run.hypothesis

        before = hazards()
        try:
            alive = self._block(node.body)
        finally:
            if node.finalbody or hazards() != before:
                run.place = self.file, node.lineno
                raise Untraceable("it may catch an exception")
        return alive and self._block(node.orelse)

    def _do_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            module, top = importlib.import_module(alias.name), alias.name.partition(".")[0]
            self.names[alias.asname or top] = module if alias.asname else importlib.import_module(top)

    def _do_ImportFrom(self, node: ast.ImportFrom) -> None:
        if node.level or not node.module:
            raise Untraceable("it uses a relative import")
        module = importlib.import_module(node.module)
        for alias in node.names:
            self.names[alias.asname or alias.name] = from_outside(getattr(module, alias.name))


@lru_cache(maxsize=1024)
def _only_reads(target: ast.expr) -> bool:
    """Whether evaluating it twice is the same as once."""
    called = (part.func for part in ast.walk(target) if isinstance(part, ast.Call))
    return all(
        isinstance(f, ast.Name) and f.id in ("tuple", "frozenset", "sorted", "len", "min", "max")
        for f in called
    )
