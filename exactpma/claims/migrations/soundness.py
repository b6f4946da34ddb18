"""Whether a claim meant to releases 0.1.0 and 0.2.0 what it means now.

They could misread a claim that has effects, classes or floats, that calls another library, that slices a
kernel, or that compares a kernel with a list or a number. Their checkpoints do not record whether that
happened. So their work is kept only for code that plainly does none of this: the lists here say what is
allowed, and anything else is a doubt.
"""

import ast
import builtins
import re
from collections.abc import Iterator
from fractions import Fraction
from types import FunctionType, ModuleType

from exactpma.claims.contents import closure_of, globals_read
from exactpma.claims.definition import Claim
from exactpma.claims.identity import source_texts
from exactpma.claims.stages import Settings
from exactpma.linalg.kernel import Kernel
from exactpma.runtime.watching import LIBRARIES
from exactpma.spaces.parts import Filtered, Part
from exactpma.tracing.exact_python.source import blocks, definition

_GIVES_A_NUMBER = re.compile(
    r"det|determinant|minor|trace|rank|permanent|number_of_\w+|len|abs|int|Fraction|sqrt|root|cycle_sum|girth"
    r"|cycle_sparsity|probability|comb|factorial|gcd|lcm|isqrt|bool|all|any|is_\w+|has_\w+|n|randint|randrange"
)
_GIVES_ANOTHER_EXACT_VALUE = re.compile(
    r"assume|note|print|Kernel|identity|rows|transpose|inverse|hadamard|conjugate|submatrix|schur"
    r"|principal_minors|check_(signed|dense|admissible)|point_masses|separates|local_separator|independent"
    r"|numerator|denominator|items|keys|values|get|edges|nodes|degree|neighbors|choice"
    r"|dict|divmod|enumerate|filter|frozenset|list|map|max|min|range|reversed|set|sorted|sum|tuple|zip"
    r"|combinations|permutations|product|chain|pairwise|prod"
)
_EXACT_MODULES = ("exactpma", "builtins", "fractions", "itertools", "math", "networkx")
_EFFECTS = (ast.ClassDef, ast.Try, ast.With, ast.Global, ast.Nonlocal, ast.Delete, ast.Yield, ast.YieldFrom)
_RUN_WITH_FLOATS = ("aim", "note", "print", "sleep")  # whoever had defined them
_READS_ITS_MACHINE = re.compile(r"\b(environ|getenv|open|read_\w+|load\w*)\b")  # so workers could differ


def doubt_about(claim: Claim, settings: Settings, release: str) -> str | None:
    """Why that release may have got this claim wrong; None if it cannot have."""
    space = claim.space(settings.deep)
    if _READS_ITS_MACHINE.search(str(source_texts(claim))):
        return "its file reads data, which may have differed between workers"
    survey = _Survey()
    doubts = list(survey.value("the claim", [claim.function, space.parts]))
    for node in survey.definitions:
        doubts += _syntax_doubts(node, survey.has_kernels, release)
    return f"it has {doubts[0]}, which that release could get wrong" if doubts else None


def _is_exact_name(name: str) -> bool:
    return bool(_GIVES_A_NUMBER.fullmatch(name) or _GIVES_ANOTHER_EXACT_VALUE.fullmatch(name))


class _Survey:
    """Looks at every value that a claim can reach, and collects the user's functions among them."""

    def __init__(self) -> None:
        self.definitions: list[ast.AST] = []
        self.has_kernels = False
        self._seen: set[int] = set()

    def value(self, name: str, value: object) -> Iterator[str]:
        if value is None or type(value) in (bool, int, str, range, Fraction):
            return
        if isinstance(value, FunctionType) and not value.__code__.co_filename.startswith(LIBRARIES):
            yield from self._function(name, value)
        elif isinstance(value, Claim):
            yield from self.value(name, value.function)
        elif isinstance(value, Part):
            self.has_kernels |= value.items > 0 and "graphs on" not in value.description
            is_built_in = isinstance(value, Filtered) and value.keeps is not None
            yield from self.value("its space", value.ingredients[:1] if is_built_in else value.ingredients)
        elif type(value) is Kernel:  # a subclass was traced as a plain kernel
            self.has_kernels = True
            if value.names != Kernel(value.rows).names:
                yield f"a kernel with names in {name}"
        elif (
            isinstance(value, list | tuple | set | frozenset | dict) and type(value).__module__ == "builtins"
        ):
            for member in value.items() if isinstance(value, dict) else value:
                yield from self.value(name, member)
        elif not self._is_exact_library(value):
            yield f"the {type(value).__name__} {name}"

    def _is_exact_library(self, value: object) -> bool:
        is_module, name = isinstance(value, ModuleType), getattr(value, "__name__", "")
        package = (name if is_module else str(getattr(value, "__module__", ""))).partition(".")[0]
        self.has_kernels |= package == "exactpma" and name not in ("assume", "note")
        is_float_root = package == "math" and name == "sqrt"
        return package in _EXACT_MODULES and (is_module or _is_exact_name(name)) and not is_float_root

    def _function(self, name: str, function: FunctionType) -> Iterator[str]:
        if id(function) in self._seen:
            return
        self._seen.add(id(function))
        node = definition(function)
        if name in _RUN_WITH_FLOATS or node is None:
            yield f"a function named {name}" if node else "code without source"
            return
        self.definitions.append(node)
        scope = vars(builtins) | function.__globals__
        read = {name: scope.get(name) for name in sorted(globals_read(blocks(function.__code__)))}
        for variable, value in (read | closure_of(function)).items():
            yield from self.value(variable, value)
        yield from self.value(f"the defaults of {name}", (function.__defaults__, function.__kwdefaults__))


def _syntax_doubts(function: ast.AST, has_kernels: bool, release: str) -> Iterator[str]:
    assert isinstance(function, ast.FunctionDef | ast.Lambda)
    statements = function.body if isinstance(function.body, list) else [function.body]
    nodes = [node for statement in statements for node in ast.walk(statement)]
    numbers = _number_variables(nodes, function)
    receivers = {node.value for node in nodes if isinstance(node, ast.Attribute) and _is_number(node, set())}
    for node in nodes:
        match node:
            case ast.Attribute(value, name, context):
                is_float_root = name == "sqrt" and ast.unparse(value) != "exactpma"
                is_safe = _is_exact_name(name) and isinstance(context, ast.Load) and not is_float_root
            case ast.Call(ast.Attribute(_, "submatrix" | "schur")):  # these names may be in another order
                is_safe = node in receivers
            case ast.Subscript(_, index, context):
                has_slice = any(isinstance(part, ast.Slice | ast.List) for part in ast.walk(index))
                is_safe = isinstance(context, ast.Load) and not (has_kernels and has_slice)
            case ast.Compare(left, operators, others) if has_kernels:
                tests_equality = any(type(op) in (ast.Eq, ast.NotEq, ast.In, ast.NotIn) for op in operators)
                is_safe = not tests_equality or all(_is_number(side, numbers) for side in [left, *others])
            case ast.AugAssign(target):
                is_safe = _is_number(target, numbers)
            case ast.FunctionDef(name) | ast.Name(name, ast.Store()):
                is_safe = name not in _RUN_WITH_FLOATS
            case ast.keyword(name):
                is_safe = name != "names"
            case ast.Constant(float() | complex() as number):
                is_safe = release != "0.1.0" and type(number) is float and len(repr(number)) <= 10
            case ast.BinOp(_, ast.Div()):
                is_safe = release != "0.1.0"
            case ast.BinOp(_, ast.Pow(), exponent):
                is_safe = release != "0.1.0" or isinstance(exponent, ast.Constant)
            case _:
                is_safe = not isinstance(node, (*_EFFECTS, ast.Import, ast.ImportFrom))
        if not is_safe:
            yield f"`{ast.unparse(node).splitlines()[0]}`"


def _number_variables(nodes: list[ast.AST], function: ast.AST) -> set[str]:
    """The local variables that are only ever given numbers."""
    sources: dict[ast.AST, ast.expr] = {}
    for node in nodes:
        match node:
            case ast.Assign([target], value) | ast.AugAssign(target, _, value):
                sources[target] = value
            case ast.For(target, ast.Call(ast.Name("range"))):
                sources[target] = ast.Constant(0)
            case ast.comprehension(target, ast.Call(ast.Name("range"))):
                sources[target] = ast.Constant(0)
    stores = [node for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    parameters = {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
    numbers = {store.id for store in stores} - parameters
    while others := numbers & {s.id for s in stores if not _is_number(sources.get(s), numbers)}:
        numbers -= others
    return numbers


def _is_number(node: ast.AST | None, variables: set[str]) -> bool:
    """Whether the expression is surely a number or a truth value, and so no kernel and no list."""
    match node:
        case ast.Constant() | ast.Compare() | ast.Subscript(_, ast.Tuple()):
            return True
        case ast.Name(name):
            return name in variables
        case ast.Call(ast.Name("sum" | "prod" | "max" | "min"), [ast.GeneratorExp(term)]):
            return _is_number(term, variables)
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)) | ast.Attribute(_, name):
            return bool(_GIVES_A_NUMBER.fullmatch(name))
        case ast.BinOp(left, _, right):
            return _is_number(left, variables) and _is_number(right, variables)
        case ast.UnaryOp(_, operand):
            return _is_number(operand, variables)
    return False
