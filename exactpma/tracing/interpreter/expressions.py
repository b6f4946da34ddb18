"""Evaluate a function's expressions on traced values. `and`, `or` and `if` run both sides, and merge them."""

import ast
import builtins
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from exactpma.formula import nodes
from exactpma.formula.nodes import FALSE, TRUE, Node
from exactpma.linalg.vectors import WholeTruth
from exactpma.tracing.copies import from_outside
from exactpma.tracing.exact_python.arithmetic import decimal_literal
from exactpma.tracing.interpreter import calls
from exactpma.tracing.merging import (
    Chosen,
    Guarded,
    Remark,
    Selection,
    Stream,
    alternatives,
    guarded_under,
    is_text,
    is_traced,
    iterators_in,
    merge,
    same,
    settle,
    stored,
)
from exactpma.tracing.models.builtin_calls import binary, contains, joined
from exactpma.tracing.models.sympy_calls import operand, uses_sympy
from exactpma.tracing.run import Stopped, Untraceable, current
from exactpma.tracing.values import Condition, Real, Traced, condition, holds

UNBOUND: Any = object()


class Scope:
    """The names of one call, and the evaluation of expressions among them."""

    def __init__(self, outer: "Scope | dict[str, Any]", file: str, define: Callable[..., Any]) -> None:
        """`define(node, scope)` makes the function that a `lambda` or a `def` stands for."""
        self.names: dict[str, Any] = {}
        self.outer, self.file, self.define, self.run = outer, file, define, current()
        self._iterators: dict[int, Any] = {}
        self.began = self.run.clock = self.run.clock + 1

    def value(self, node: ast.expr) -> Any:
        self.run.step()
        method = getattr(self, f"_{type(node).__name__}", None)
        if method is None:
            raise Untraceable(f"it uses `{ast.unparse(node)}`")
        return method(node)

    def test(self, node: ast.expr) -> Node:
        found = holds(self.value(node))
        known = self.run.known(found)
        return found if known is None else nodes.truth(known)

    def assign(self, target: ast.expr, value: Any) -> None:
        if isinstance(target, ast.Name):
            self.names[target.id] = self.run.take(value)
        elif isinstance(target, ast.Subscript):
            container, key = settle(self.value(target.value)), settle(self.value(target.slice))
            if not isinstance(container, list | dict):
                raise Untraceable(f"it writes into a {type(container).__name__}")
            self.run.change(container)
            container[stored(key)] = stored(value)
        elif isinstance(target, ast.Tuple | ast.List):
            members, targets = list(value), list(target.elts)
            for start, inner in enumerate(targets):
                if isinstance(inner, ast.Starred) and len(members) >= len(targets) - 1:
                    end = len(members) - len(targets) + start + 1
                    members[start:end], targets[start] = [self.run.made(members[start:end])], inner.value
            for inner, member in zip(targets, members, strict=True):
                self.assign(inner, member)
        else:
            raise Untraceable(f"it assigns to `{ast.unparse(target)}`")

    def _Constant(self, node: ast.Constant) -> Any:
        if not isinstance(node.value, float) or math.isinf(node.value):
            return node.value
        if (decimal := decimal_literal(node.value)) is None:
            raise Untraceable(f"it uses the float {node.value!r}")
        return decimal

    def _Name(self, node: ast.Name, consumes: bool = True) -> Any:
        scope: Scope | dict[str, Any] = self
        while isinstance(scope, Scope):
            if node.id in scope.names:
                return scope._read(node.id, consumes)
            scope = scope.outer
        return from_outside(scope[node.id]) if node.id in scope else getattr(builtins, node.id)

    def _read(self, name: str, consumes: bool) -> Any:
        value = self.names[name]
        if self.run.reads is not None:
            self.run.reads.append((self, name, value))
        if isinstance(value, Chosen) and any(option is UNBOUND for option in alternatives(value)):
            value = settle(value)
        if value is UNBOUND:
            raise Untraceable(f"`{name}` may have no value")
        for iterator in iterators_in(value) if consumes else ():
            if id(iterator) in self._iterators:
                raise Untraceable(f"it reads the iterator {'in ' * (iterator is not value)}`{name}` twice")
            self._iterators[id(iterator)] = iterator
        return value

    def _NamedExpr(self, node: ast.NamedExpr) -> Any:
        value, scope = stored(self.value(node.value)), self
        while isinstance(scope, _Comprehension) and isinstance(scope.outer, Scope):
            scope = scope.outer
        old = scope.names.get(node.target.id, UNBOUND)
        scope.names[node.target.id] = value if old is UNBOUND else merge(self.run.context, value, old)
        return value

    def _Attribute(self, node: ast.Attribute) -> Any:
        return calls.attribute(settle(self.value(node.value)), node.attr)

    def _Subscript(self, node: ast.Subscript) -> Any:
        return self.run.take(calls.item(settle(self.value(node.value)), settle(self.value(node.slice))))

    def _Slice(self, node: ast.Slice) -> slice:
        return slice(*(part and self.value(part) for part in (node.lower, node.upper, node.step)))

    def _spread(self, members: Sequence[ast.expr]) -> list[Any]:
        values: list[Any] = []
        for member in members:
            values += self.value(member.value) if isinstance(member, ast.Starred) else [self.value(member)]
        return values

    def _Tuple(self, node: ast.Tuple) -> tuple[Any, ...]:
        return tuple(self._spread(node.elts))

    def _List(self, node: ast.List) -> list[Any]:
        return self.run.made(self._spread(node.elts))

    def _Set(self, node: ast.Set) -> set[Any]:
        return self.run.made({settle(member) for member in self._spread(node.elts)})

    def _Dict(self, node: ast.Dict) -> dict[Any, Any]:
        made: dict[Any, Any] = {}
        for key, value in zip(node.keys, node.values, strict=True):
            made |= {settle(self.value(key)): self.value(value)} if key else self.value(value)
        return self.run.made(made)

    def _Lambda(self, node: ast.Lambda) -> Any:
        return self.define(node, self)

    def _Call(self, node: ast.Call) -> Any:
        function = settle(self.value(node.func))
        outer = self.run.in_remark
        self.run.in_remark = outer or calls.takes_remarks(function)
        try:
            arguments, keywords = self._spread(node.args), dict[str, Any]()
            for word in node.keywords:
                keywords |= {word.arg: self.value(word.value)} if word.arg else self.value(word.value)
        finally:
            self.run.in_remark = outer
        self.run.place = self.file, node.lineno
        return calls.call(function, *arguments, **keywords)

    def _JoinedStr(self, node: ast.JoinedStr) -> Any:
        return joined("", [self.value(part) for part in node.values])

    def _FormattedValue(self, node: ast.FormattedValue) -> Any:
        value, form = self.value(node.value), self.value(node.format_spec) if node.format_spec else ""
        if is_traced(value):
            return value if node.conversion < 0 and form == "" and is_text(value) else Remark()
        if node.conversion >= 0:
            value = {"r": repr, "s": str, "a": ascii}[chr(node.conversion)](value)
        return format(value, form)

    def _BinOp(self, node: ast.BinOp) -> Any:
        result = binary(type(node.op).__name__, self.value(node.left), self.value(node.right))
        return self.run.made(result) if type(result) in (list, set, dict) else result

    def _UnaryOp(self, node: ast.UnaryOp) -> Any:
        if isinstance(node.op, ast.Not):
            return condition(nodes.negation(holds(self.value(node.operand))))
        value = settle(self.value(node.operand))
        if isinstance(node.op, ast.Invert):
            return ~value
        return -value if isinstance(node.op, ast.USub) else +value

    def _either_way(self, test: Node, first: Callable[[], Any], second: Callable[[], Any]) -> Any:
        if test.op == "truth":
            return first() if test.value else second()
        value = merge(test, self.run.supposing(test, first), self.run.supposing(nodes.negation(test), second))
        if isinstance(value, Stopped):
            raise value
        return value

    def _IfExp(self, node: ast.IfExp) -> Any:
        return self._either_way(
            self.test(node.test), lambda: self.value(node.body), lambda: self.value(node.orelse)
        )

    def _BoolOp(self, node: ast.BoolOp, start: int = 0) -> Any:
        value, goes_on = self.value(node.values[start]), isinstance(node.op, ast.And)
        if start == len(node.values) - 1:
            return value
        test = holds(value) if goes_on else nodes.negation(holds(value))
        kept = (not goes_on) if isinstance(value, Condition) else value
        return self._either_way(test, lambda: self._BoolOp(node, start + 1), lambda: kept)

    def _Compare(self, node: ast.Compare, start: int = 0, left: object = UNBOUND) -> Any:
        if left is UNBOUND:
            looks = isinstance(node.left, ast.Name) and isinstance(node.ops[0], ast.Is | ast.IsNot)
            left = self._Name(node.left, consumes=False) if looks else self.value(node.left)  # type: ignore[arg-type]
        right = self.value(node.comparators[start])
        answer = _compared(node.ops[start], left, right)
        if start == len(node.ops) - 1:
            return answer
        return self._either_way(holds(answer), lambda: self._Compare(node, start + 1, right), lambda: False)

    def _members(self, node: Any, element: Callable[["Scope"], Any]) -> Guarded:
        scope, run = _Comprehension(self, self.file, self.define), self.run

        def walk(depth: int, values: Any, outer: Node) -> Guarded:
            loop, last = node.generators[depth], depth + 1 == len(node.generators)

            def following() -> Any:
                return element(scope) if last else scope.value(node.generators[depth + 1].iter)

            for there, value in guarded_under(outer, values):
                kept = present = nodes.conjunction(outer, there)
                before = {} if present is TRUE else dict(scope.names)
                if isinstance(run.supposing(present, partial(scope.assign, loop.target, value)), Stopped):
                    continue
                for test in loop.ifs:
                    if kept is not FALSE:
                        found = run.supposing(kept, partial(scope.test, test))
                        kept = FALSE if isinstance(found, Stopped) else nodes.conjunction(kept, found)
                made = Stopped() if kept is FALSE else run.supposing(kept, following)
                if not isinstance(made, Stopped):
                    yield from [(kept, made)] if last else walk(depth + 1, made, kept)
                for name, old in before.items():  # a lambda made here may read the loop's variables later
                    scope.names[name] = merge(present, scope.names[name], old)

        return walk(0, self.value(node.generators[0].iter), TRUE)

    def _GeneratorExp(self, node: ast.GeneratorExp | ast.ListComp | ast.SetComp) -> Stream:
        return Stream(self._members(node, lambda scope: scope.value(node.elt)))

    def _ListComp(self, node: ast.ListComp) -> Any:
        members = list(self._GeneratorExp(node).members)
        if any(there is not TRUE for there, _ in members):
            return Selection(members)
        return self.run.made([value for _, value in members])

    def _SetComp(self, node: ast.SetComp) -> set[Any]:
        return self.run.made({settle(member) for member in self._GeneratorExp(node)})

    def _DictComp(self, node: ast.DictComp) -> dict[Any, Any]:
        pairs = self._members(node, lambda scope: (settle(scope.value(node.key)), scope.value(node.value)))
        return self.run.made(dict(iter(Stream(pairs))))


class _Comprehension(Scope):
    """Its loop variables are its own, but `:=` assigns to the function around it."""


def _identical(a: object, b: object) -> Node:
    """Only None, True and False are sure to be one object wherever they are equal."""
    if isinstance(a, Chosen):
        return a.where(lambda arm: _identical(arm, b))
    if isinstance(b, bool) and uses_sympy():
        raise Untraceable("it asks `is` of what may be SymPy's own true or false")
    if isinstance(a, Condition | WholeTruth) and isinstance(b, bool):
        return holds(a == b)
    if (b is None and isinstance(a, Real | Selection | Stream)) or not (is_traced(a) or is_traced(b)):
        return nodes.truth(a is b)
    if b is None and not isinstance(a, Traced):
        return FALSE
    raise Untraceable("it asks `is` of a value that depends on the case")


def _compared(operation: ast.cmpop, a: object, b: object) -> Any:
    match operation:
        case ast.Eq() | ast.NotEq() if is_traced(a) or is_traced(b):
            found = same(operand(a, b), operand(b, a))
        case ast.In() | ast.NotIn():
            found = contains(b, a)
        case ast.Is() | ast.IsNot():
            found = _identical(a, b)
        case _:
            return binary(type(operation).__name__, a, b)
    return condition(found if isinstance(operation, ast.Eq | ast.In | ast.Is) else nodes.negation(found))
