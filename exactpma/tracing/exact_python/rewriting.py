"""Route operators and calls through the helpers of `exactly`, and spot the floats of code without source."""

import ast
import copy
import dis
from contextlib import suppress
from functools import cache
from itertools import pairwise
from types import CodeType, FunctionType, ModuleType
from typing import Any

from exactpma.tracing.exact_python.arithmetic import holds_floats, with_fractions
from exactpma.tracing.exact_python.source import Definition, blocks, home

_HELPERS = "_exactly_"  # the free name through which the new code reaches them
_FLOAT_MODULES = ("math", "cmath", "numpy", "scipy", "statistics")


def rewritten(node: Definition, code: CodeType) -> CodeType:
    """Compiled inside a function that has its free names, so that it takes the original's cells."""
    own = copy.deepcopy(node)
    rewriter = _Rewriter({*code.co_freevars, *(name for block in blocks(code) for name in block.co_names)})
    if isinstance(own, ast.FunctionDef):
        own.body, own.decorator_list = [rewriter.visit(statement) for statement in own.body], []
    else:
        own.body = rewriter.visit(own.body)
    own.args.defaults, own.args.kw_defaults = [], [None] * len(own.args.kwonlyargs)
    outer = ast.parse(f"def outer({', '.join([_HELPERS, *code.co_freevars])}): pass")
    body: list[ast.stmt] = [own if isinstance(own, ast.FunctionDef) else ast.Expr(own)]
    if isinstance(own, ast.FunctionDef) and own.name not in code.co_freevars:
        body.insert(0, ast.Global([own.name]))
    outer.body[0].body = body  # type: ignore[attr-defined]
    module = compile(ast.fix_missing_locations(outer), code.co_filename, "exec", dont_inherit=True)
    return next(block for block in list(blocks(module))[2:] if block.co_name == code.co_name)


@cache
def _helper(name: str) -> ast.expr:
    return ast.Attribute(ast.Name(_HELPERS, ast.Load()), name, ast.Load())


def _through(name: str, place: ast.AST, *arguments: ast.expr) -> ast.Call:
    return ast.copy_location(ast.Call(copy.deepcopy(_helper(name)), list(arguments), []), place)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, outside: set[str]) -> None:
        """`outside` holds each name whose value may come from beyond the function."""
        self._outside = outside

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return _through("loaded", node, node) if isinstance(node.value, float) else node

    def visit_Name(self, node: ast.Name) -> ast.expr:
        read = isinstance(node.ctx, ast.Load) and node.id in self._outside and node.id != "super"
        return _through("loaded", node, node) if read else node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        outside = isinstance(node.value, ast.Name) and node.value.id in self._outside
        self.generic_visit(node)
        if outside and isinstance(node.ctx, ast.Load) and not isinstance(node.slice, ast.Slice | ast.Tuple):
            return _through("item", node, node.value, node.slice)
        return node

    def visit_For(self, node: ast.For | ast.comprehension) -> ast.AST:
        named = isinstance(node.iter, ast.Name)
        self.generic_visit(node)
        node.iter = _through("compared", node.iter, node.iter) if named else node.iter
        return node

    visit_comprehension = visit_For

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        return _through(type(node.op).__name__, node, self.visit(node.left), self.visit(node.right))

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        """`a[i] += b` is `(x := a)[(y := i)]` read, and `x[y]` written, so that each is evaluated once."""
        self.generic_visit(node)
        read = copy.copy(node.target)
        read.ctx = ast.Load()
        for part in ("value", "slice"):
            if hasattr(read, part):
                setattr(
                    read, part, ast.NamedExpr(ast.Name(_HELPERS + part, ast.Store()), getattr(read, part))
                )
                setattr(node.target, part, ast.Name(_HELPERS + part, ast.Load()))
        value = _through("augmented", node, ast.Constant(type(node.op).__name__), read, node.value)
        return ast.copy_location(ast.Assign([node.target], value), node)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        if not any(isinstance(op, ast.Is | ast.IsNot) for op in node.ops):
            node.left, *node.comparators[:] = (
                _through("compared", x, x) for x in (node.left, *node.comparators)
            )
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        name = ast.unparse(node.func).rpartition(".")[2]
        if name in ("note", "aim", "print", "sleep"):  # they change no answer
            return node
        called = node.func
        self.generic_visit(node)
        node.func = called if isinstance(called, ast.Name) else node.func
        if name in ("map", "filter") and node.args and not isinstance(node.args[0], ast.Starred):
            node.args[0] = _through("exact", node, node.args[0])
        for word in node.keywords:
            word.value = _through("exact", node, word.value) if word.arg == "key" else word.value
        node.func = _through("exact", node, node.func)
        return node

    def visit_match_case(self, node: ast.match_case) -> ast.match_case:
        node.body = [self.visit(statement) for statement in node.body]
        return node


def meant_floats(function: Any) -> bool:
    """Whether a float may take part when Python runs it as it was written."""
    codes = blocks(function.__code__) if hasattr(function, "__code__") else ()
    steps = [step for block in codes for step in dis.get_instructions(block)]
    return (
        any(holds_floats(step.argval) for step in steps)
        or any(b.argrepr == "**" and type(a.argval) is not int for a, b in pairwise(steps))
        or (isinstance(function, FunctionType) and may_round(function))
    )


def may_round(function: FunctionType) -> bool:
    """Whether one may even when its own decimals and operators have been made exact."""
    steps = [step for block in blocks(function.__code__) for step in dis.get_instructions(block)]
    read = [
        function.__globals__.get(step.argval, step.argval) for step in steps if step.opname == "LOAD_GLOBAL"
    ]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # a name not yet bound
            read.append(cell.cell_contents)
    modules = (x.__name__ if isinstance(x, ModuleType) else home(x) for x in read)
    return (
        any(module.startswith(_FLOAT_MODULES) for module in modules)
        or any(holds_floats(x) or (isinstance(x, str) and x == "float") for x in read)
        or any(holds_floats(with_fractions(step.argval)) for step in steps)
    )
