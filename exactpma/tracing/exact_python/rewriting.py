"""Edit a function's code: make its decimals, `/` and `**` exact, and show certain values to a watcher.

The compiled code is edited, not the source. So scopes, closures and private names stay as Python made them,
and a function typed at a prompt is like any other. The `bytecode` library does the assembling.

This is the one file that knows the instructions of CPython 3.11 to 3.14. Each difference is marked.
"""

import ast
import dis
import math
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import lru_cache, partial
from operator import eq
from types import CodeType
from typing import Any

from bytecode import BinaryOp, Bytecode, Compare, Instr
from bytecode.instr import InstrLocation

from exactpma.linalg.vectors import WholeTruth
from exactpma.numbers.conversion import to_number
from exactpma.numbers.rationals import parse_rational
from exactpma.runtime.errors import ExactPMAError
from exactpma.tracing.exact_python.arithmetic import (
    OPERATIONS,
    decimal_literal,
    divide,
    holds_floats,
    is_object_array,
    is_sympy,
    power,
    small_fraction,
)
from exactpma.tracing.exact_python.run_state import RUN, log_comparison, notice
from exactpma.tracing.exact_python.spellings import (
    as_key,
    asked_about_spelling,
    compared,
    has_spellings,
    keyed,
    may_ask_about_spelling,
    new_key,
    searched,
)

_VERSION = sys.version_info[:2]
_READS = {
    "LOAD_NAME", "IMPORT_FROM", "MATCH_CLASS",
    "LOAD_CLASSDEREF",  # 3.11
    "LOAD_FROM_DICT_OR_DEREF", "LOAD_FROM_DICT_OR_GLOBALS",  # from 3.12
}  # fmt: skip
_CALLS = {"CALL", "CALL_FUNCTION_EX", "CALL_KW"}  # the last from 3.13
_KEYED = {"BUILD_SET", "BUILD_MAP", "BUILD_CONST_KEY_MAP", "SET_UPDATE"}
_REMAINDERS = (BinaryOp.REMAINDER, BinaryOp.FLOOR_DIVIDE)  # with infinity, these give a finite float
_FOLDED = (ast.Constant, ast.BinOp, ast.UnaryOp, ast.Tuple, ast.List, ast.Set)  # by the compiler
_FORMAT_HAS_SPEC = 4  # a flag of FORMAT_VALUE
_FORMATTED_DIGITS = 1_000
_SLACK = 3  # the characters by which a literal may be longer than its repr, as `0.500` is

Step = tuple[Any, ...]  # the name of an instruction, and its argument if it has one


@dataclass(frozen=True)
class Watcher:
    """The functions that look at each value which comes into edited code. Each returns what stands for it."""

    read: Callable[[Any], Any]  # a value from outside the function
    attribute: Callable[[Any, Any], Any]  # an attribute, and its owner
    returned: Callable[[Any], Any]  # the result of a call, or of `/`, `//`, `%` or `**`


def with_exact_arithmetic(
    code: CodeType, source: str = "", watcher: Watcher | None = None, outside: frozenset[str] | None = None
) -> CodeType:
    """The edited code. `outside` names the variables of a closure that no edited code has filled."""
    outside = frozenset(code.co_freevars) if outside is None else outside.intersection(code.co_freevars)
    distinct = _with_distinct_names(code)
    program = Bytecode.from_code(distinct)
    edited: list[Any] = []
    previous = ""
    for old in program:
        if not isinstance(old, Instr):  # a label, or an end of a `try`
            edited.append(old)
            previous = ""
            continue
        if old.name == "LOAD_CONST" and isinstance(old.arg, CodeType):
            steps: list[Step] = [("LOAD_CONST", with_exact_arithmetic(old.arg, source, watcher, outside))]
        else:
            steps = _exact_steps(old, source, watcher)
        if watcher:
            if old.name.startswith("STORE_") and previous == "COPY":  # as `:=` is compiled
                edited += _instructions(_apply(_assigned), old)
            steps = steps or _watched_steps(old, watcher, outside)
        edited += _instructions(steps, old) or [old]
        previous = old.name
    program[:] = edited
    result = program.to_code()
    if result.co_freevars != code.co_freevars or _variables_used(result) != _variables_used(distinct):
        raise RuntimeError(f"the variables of {code.co_name} were mixed up when its code was assembled")
    return result


def _with_distinct_names(code: CodeType) -> CodeType:
    """From 3.12 a comprehension's variable may share a name with a closure's. `bytecode` needs two."""

    def renamed(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(f"{name}'" if name in code.co_freevars else name for name in names)

    return code.replace(co_varnames=renamed(code.co_varnames), co_cellvars=renamed(code.co_cellvars))


def _variables_used(code: CodeType) -> list[str]:
    """In order. From 3.13 one instruction may use two."""
    names: list[str] = []
    for step in dis.get_instructions(code):
        if step.opcode in dis.haslocal or step.opcode in dis.hasfree:
            names += step.argval if isinstance(step.argval, tuple) else [step.argval]
    return names


def _instructions(steps: list[Step], old: Instr) -> list[Instr]:
    return [Instr(*step, location=old.location) for step in steps]


def _apply(function: Callable[..., Any], count: int = 1) -> list[Step]:
    """Replace the top one or two values of the stack by the function of them. The top one comes first.

    In every version, a function with a value above it on the stack is called as a method of that value.
    """
    prepare = [("PRECALL", count - 1)] if _VERSION == (3, 11) else []
    return [("LOAD_CONST", function), ("SWAP", count + 1), *prepare, ("CALL", count - 1)]


def _in_place(operation: Callable[[Any, Any], Any], method: str, a: Any, b: Any) -> Any:
    if is_object_array(a):
        a[...] = operation(a, b)
        return a
    result = getattr(a, method)(b) if hasattr(type(a), method) else NotImplemented
    return operation(a, b) if result is NotImplemented else result


_OPERATORS: dict[Any, Callable[[Any, Any], Any]] = {
    BinaryOp.TRUE_DIVIDE: divide,
    BinaryOp.POWER: power,
    BinaryOp.INPLACE_TRUE_DIVIDE: partial(_in_place, divide, "__itruediv__"),
    BinaryOp.INPLACE_POWER: partial(_in_place, power, "__ipow__"),
}


def _exact_steps(old: Instr, source: str, watcher: Watcher | None) -> list[Step]:
    """What replaces a decimal, a `/` or a `**`; and `in`, if no watcher sees to it. Nothing for the rest."""
    if old.name == "CONTAINS_OP" and not watcher:
        return [*_replace_left(as_key), (old.name, old.arg)]
    if old.name == "BINARY_OP" and old.arg in _OPERATORS:
        return [("SWAP", 2), *_apply(_OPERATORS[old.arg], 2), *(_apply(watcher.returned) if watcher else [])]
    if old.name not in ("LOAD_CONST", "RETURN_CONST") or not holds_floats(old.arg):  # the second: 3.12, 3.13
        return []
    value = _exact_constant(old.arg, old.location, source)
    steps: list[Step] = [("LOAD_CONST", value)]
    if watcher and holds_floats(value):
        steps += _apply(_rounded)
    if old.name == "RETURN_CONST":
        steps.append(("RETURN_VALUE",))
    return steps


def _watched_steps(old: Instr, watcher: Watcher, outside: frozenset[str]) -> list[Step]:
    """The instruction, with a call of the watcher beside it. Nothing if it brings in no new value."""
    name = old.name
    argument: Any = old.arg
    same: Step = (name, argument) if old.require_arg() else (name,)
    if name == "LOAD_GLOBAL":
        is_called, variable = argument
        return [(name, (False, variable)), *_apply(watcher.read), *_ready_to_call(is_called)]
    if name in ("LOAD_ATTR", "LOAD_METHOD"):
        if _VERSION == (3, 11):
            is_called, load = name == "LOAD_METHOD", ("LOAD_ATTR", argument)
        else:
            is_called, load = argument[0], ("LOAD_ATTR", (False, argument[1]))
        loads = _apply(_is_integer) if load == ("LOAD_ATTR", "is_integer") else [load]  # 3.11
        attribute = argument if _VERSION == (3, 11) else argument[1]
        if may_ask_about_spelling(attribute):
            loads = [*_apply(partial(asked_about_spelling, attribute)), *loads]
        return [("COPY", 1), *loads, *_apply(watcher.attribute, 2), *_ready_to_call(is_called)]
    if name == "LOAD_SUPER_ATTR":  # from 3.12
        return [(name, (False, *argument[1:])), *_apply(watcher.read), *_ready_to_call(argument[0])]
    if name in _READS or (name == "LOAD_DEREF" and getattr(argument, "name", argument) in outside):
        return [same, *_apply(watcher.read)]
    if name in _CALLS or (name == "BINARY_OP" and argument in _REMAINDERS):
        return [same, *_apply(watcher.returned)]
    if name == "PUSH_EXC_INFO":
        return [same, *_apply(_caught)]
    if name in _KEYED:
        return [same, *_apply(keyed)]
    if name == "SET_ADD":
        return [("COPY", argument + 1), *_apply(new_key, 2), same]
    if name == "MAP_ADD":  # the key is under its value
        return [("SWAP", 2), ("COPY", argument + 2), *_apply(new_key, 2), ("SWAP", 2), same]
    if name == "STORE_SUBSCR":
        return [("COPY", 2), *_apply(new_key, 2), same]
    if name == "IS_OP":
        return [*_replace_left(_as_bool), same]
    if name == "UNARY_INVERT":
        return [*_apply(_inverted), same]
    if name == "CONTAINS_OP":
        return [*_replace_left(searched), same]
    if name == "COMPARE_OP" and argument & 15 in (Compare.EQ, Compare.NE):  # from 3.13 a flag is above these
        return [*_replace_left(compared), same]
    if name == "COMPARE_OP":
        return [*_replace_left(log_comparison), same]
    if _VERSION == (3, 11) and name == "FORMAT_VALUE" and argument == _FORMAT_HAS_SPEC:
        return _apply(_format, 2)
    return []


def _ready_to_call(is_called: bool) -> list[Step]:
    """A function that is to be called needs an empty slot: below it up to 3.12, and above it from 3.13."""
    if not is_called:
        return []
    return [("PUSH_NULL",)] if _VERSION >= (3, 13) else [("PUSH_NULL",), ("SWAP", 2)]


def _replace_left(function: Callable[[Any, Any], Any]) -> list[Step]:
    """From the operands `a, b` to `function(b, a), b`."""
    return [("SWAP", 2), ("COPY", 2), *_apply(function, 2), ("SWAP", 2)]


def _rounded(constant: object) -> Any:
    """A constant that could not be made exact."""
    notice(f"Python rounded the constant {constant}; write it with Fraction, exactpma.sqrt or exactpma.root")
    return constant


def _inverted(value: object) -> Any:
    if type(value) is bool and RUN.met_numpy:
        notice("`~` means 'not' for NumPy's truth values, but gives -1 or -2 for Python's; write `not`")
    return value


def _caught(error: object) -> Any:
    """An exact array may raise where NumPy's own would not, so the claim must not act on that."""
    if RUN.met_numpy and (isinstance(error, TypeError | AttributeError) or "read-only" in str(error)):
        notice(f"it catches an error that may come from exact numbers in an array ({error}); mend that step")
    return error


def _assigned(value: object) -> Any:
    """A value that `:=` keeps may be read again, so it does not stay inside `note` or `print`."""
    RUN.is_pardonable = not RUN.inexact
    return value


def _as_bool(right: object, left: object) -> Any:
    """The left side of `is`. The answer of `K == 0` is no bool, but the user has been told that it is one."""
    if type(right) is bool and type(left).__name__ in ("BooleanTrue", "BooleanFalse", "NumpyTruth"):
        notice(f"a truth value of NumPy or SymPy never `is {right}`; write bool(...) round it")
    elif is_sympy(left) and is_sympy(right) and left is not right and has_spellings(left):
        notice("`is` compares SymPy's spellings; compare with ==")
    return bool(left) if type(left) is WholeTruth and type(right) is bool else left


def _is_integer(owner: Any) -> Any:
    """Before 3.12 a Fraction has no `is_integer`, which the float that it stands for had."""
    if isinstance(owner, int | Fraction):
        return partial(eq, owner.denominator, 1)
    return owner.is_integer


def _format(spec: str, value: object) -> str:
    """Before 3.12 a Fraction has no format such as `.2f`, which the float that it stands for had."""
    if type(value) is not Fraction or not spec:
        return format(value, spec)
    if spec[-1] not in "f%":
        return format(float(value), spec)
    with localcontext(prec=_FORMATTED_DIGITS):  # a float would round a tie such as 2.675 by its own error
        return format(Decimal(value.numerator) / value.denominator, spec)


def _exact_constant(constant: Any, location: InstrLocation | None, source: str) -> Any:
    """The exact value of a constant with floats in it; the constant itself if that cannot be known.

    The compiler has already worked out `1 / 3` and `2 ** 0.5` in floats, so the source is read again.
    """
    span = location and (location.lineno, location.col_offset, location.end_lineno, location.end_col_offset)
    for node in _expressions_by_span(source).get(span, ()):
        if _is_compiled_to(node, constant):
            try:
                value = _exact_value(node, source)
            except (ArithmeticError, TypeError, ExactPMAError):
                return constant
            return type(constant)(value) if _is_display(constant) else value
    if location and location.col_offset is not None:
        # Without source, a wide expression with a short value may have lost a term, as `1 + 1e-20` does.
        width = (location.end_col_offset or 0) - location.col_offset
        if location.end_lineno != location.lineno or width > _widest_spelling(constant):
            return constant
    return _guessed(constant)


def _widest_spelling(constant: object) -> int:
    """The most characters that it can take up if no term was lost. A lost term takes at least six."""
    if isinstance(constant, float) and abs(constant) >= 2**53:
        return len(repr(constant))
    return _usual_width(constant) + _SLACK


def _usual_width(constant: Any) -> int:
    if _is_display(constant):
        return sum(_usual_width(item) + len(", ") for item in constant)
    is_long = isinstance(constant, float) and _short_enough(constant) is None
    if is_long and (guess := small_fraction(constant)):
        return len(f"({guess.numerator} / {guess.denominator})")
    return len(repr(constant))


def _is_display(constant: object) -> bool:
    return type(constant) in (tuple, frozenset)


def _guessed(constant: Any) -> Any:
    """The number that a constant most plainly spells: a decimal, or else a fraction with small terms."""
    if _is_display(constant):
        return type(constant)(map(_guessed, constant))
    if isinstance(constant, complex):
        real, imaginary = _guessed(constant.real), _guessed(constant.imag)
        is_exact = not isinstance(real, float) and not isinstance(imaginary, float)
        return real + imaginary * to_number(1j) if is_exact else constant
    if isinstance(constant, float):
        for reading in (small_fraction, _short_enough):
            if (value := reading(constant)) is not None:
                return value
    return constant


def _short_enough(constant: float) -> Any:
    """A folded constant often has 14 or 15 digits by chance, as 5 ** 0.5 does."""
    return decimal_literal(constant) if float(f"{constant:.12g}") == constant else None


@lru_cache(maxsize=32)
def _expressions_by_span(source: str) -> dict[Any, list[ast.expr]]:
    found: dict[Any, list[ast.expr]] = {}
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.FunctionDef | ast.Lambda):  # its defaults are one constant, of its span
                expression: ast.expr = ast.copy_location(ast.Tuple(node.args.defaults, ast.Load()), node)
            elif isinstance(node, _FOLDED):
                expression = node
            else:
                continue
            span = node.lineno, node.col_offset, node.end_lineno, node.end_col_offset
            found.setdefault(span, []).append(expression)
    return found


def _is_compiled_to(node: ast.expr, constant: Any) -> bool:
    """Whether Python's own value of the expression is this constant. If not, the file has been edited."""
    if not all(isinstance(part, _FOLDED) for part in ast.walk(node) if isinstance(part, ast.expr)):
        return False
    try:
        value = eval(compile(ast.Expression(node), "", "eval"))  # arithmetic on the user's own literals
        return bool((type(constant)(value) if _is_display(constant) else value) == constant)
    except (ArithmeticError, TypeError):
        return False


def _exact_value(node: ast.expr, source: str) -> Any:
    """The exact value of an expression that is made of constants."""
    match node:
        case ast.BinOp(left, operator, right):
            result = OPERATIONS[type(operator).__name__](
                _exact_value(left, source), _exact_value(right, source)
            )
            if holds_floats(result):
                raise ArithmeticError
            return result
        case ast.UnaryOp(ast.USub(), operand):
            return -_exact_value(operand, source)
        case ast.UnaryOp(ast.UAdd(), operand):
            return _exact_value(operand, source)
        case ast.Tuple(items) | ast.List(items) | ast.Set(items):
            return tuple(_exact_value(item, source) for item in items)
        case ast.Constant(float(number)) if math.isfinite(number):
            digits = (ast.get_source_segment(source, node) or "").replace("_", "")
            if decimal_literal(number) != parse_rational(digits):  # more digits than a float keeps
                raise ArithmeticError
            return decimal_literal(number)
        case ast.Constant(other):
            return _guessed(other)
    raise ArithmeticError
