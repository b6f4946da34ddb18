"""The identities that releases 0.1.0 and 0.2.0 gave a run. Checkpoints hold them, so these must not change.

Both releases hashed the names that our classes and closures had then, which the tables here supply. The
recipes cover only the values that `soundness.py` accepts. Any other value gives an identity that no
checkpoint has, and then the work is done again.
"""

import inspect
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from types import FunctionType, ModuleType

from exactpma.claims.contents import closure_of, constants_of, globals_read, hash_texts
from exactpma.claims.definition import Claim
from exactpma.claims.identity import source_files, source_texts, space_signature
from exactpma.claims.stages import Settings
from exactpma.linalg.kernel import Kernel
from exactpma.runtime.checkpoints import digest
from exactpma.runtime.watching import LIBRARIES
from exactpma.spaces import parts
from exactpma.spaces.showing import plain_data
from exactpma.tracing.exact_python.source import blocks as code_blocks

_COMBINED_PARTS = {
    parts.Listed: "Listed",
    parts.Generated: "Generated",
    parts.Filtered: "Filtered",
    parts.Mapped: "Mapped",
    parts.Beyond: "Beyond",
    parts.Sampled: "Sampled",
    parts.Explored: "Explored",
    parts.Product: "Product",
}
_PARTS_BY_DESCRIPTION = {
    "^pairs with equal minors": "_Sharing",
    "^oriented graphs on": "_OrientedGraphs",
    r"^[\w ]*graphs on": "_Graphs",
    "^Ising models": "_IsingModels",
    "probability tables": "_Tables",
    "Gaussian rationals": "EndlessHermitian",
    r"^hermitian|matrices over|[{ \d-]i\b": "_Coded",
    "": "Grid",
}
_TESTS_BY_DESCRIPTION = {
    "admissible": "admissible.<locals>.is_admissible",
    "acyclic": "_is_acyclic",
    "connected": "_only_connected.<locals>.is_connected",
    "M-matrices": "is_m_matrix",
    "positive definite": "_is_positive_definite",
    "positive semidefinite": "is_positive_semidefinite",
    "totally nonnegative": "is_totally_nonnegative",
    "walk-summable": "walk_summable.<locals>.is_walk_summable",
}
# What 0.1.0 made of a function's default arguments. One without any gave [None, None].
_DEFAULTS_IN_0_1_0: dict[str, list[object]] = {
    "principal_minors": [1, None, 2, 2, "jobs", None, 2, "timeout", None],
    "check_admissible": [None, 3, 2, "jobs", None, 2, "timeout", None, 2, "max_sweep", None],
    "point_masses": [None, 1, 2, "timeout", None],
    "probability": [2, 0, 0, 2, 2, "given", 0, 2, "given_absent", 0],
    "separates": [3, 0, None, "shorter", None],
    "local_separator": [2, None, "shorter", 1, 2, "timeout", None],
}


@dataclass(eq=False)
class _OldFunction:
    """One of our functions as it was: its qualified name, and the values in its closure."""

    name: str
    cells: list[object]


def _old_ingredients(part: parts.Part) -> Sequence[object]:
    if not isinstance(part, parts.Filtered) or part.keeps is None:
        return part.ingredients
    hypothesis = part.description.rpartition(", ")[2]
    if hypothesis.endswith("walk-summable"):
        bound = hypothesis.removesuffix("walk-summable").rstrip("-")
        cells: list[object] = [Fraction(bound) if bound else None]
        return part.base, _OldFunction(_TESTS_BY_DESCRIPTION["walk-summable"], cells)
    return part.base, _OldFunction(_TESTS_BY_DESCRIPTION.get(hypothesis, ""), [])


def _old_class_name(value: object) -> str:
    if isinstance(value, _OldFunction):
        return "function"
    if not isinstance(value, parts.Part):
        return type(value).__qualname__
    if type(value) in _COMBINED_PARTS:
        return _COMBINED_PARTS[type(value)]
    if value.is_symbolic:
        return "_Symbolic"
    return next(name for words, name in _PARTS_BY_DESCRIPTION.items() if re.search(words, value.description))


def identity_in_0_2_0(claims: Sequence[Claim], settings: Settings) -> dict[str, str]:
    files_with_text = {file for claim in claims for file in source_files(claim)}
    digests: dict[int, tuple[object, str]] = {}

    def of(value: object) -> str:
        if type(value) is int:
            return hex(value)
        if type(value) is Fraction:
            return f"{value.numerator:x}/{value.denominator:x}"
        if value is None or type(value) in (bool, float, str, bytes, range):
            return repr(value)
        if id(value) not in digests:
            digests[id(value)] = value, f"cycle {len(digests)}"
            digests[id(value)] = value, hash_texts([_old_class_name(value), *inside(value)])
        return digests[id(value)][1]

    def inside(value: object) -> Iterable[str]:
        match value:
            case tuple() | list():
                return map(of, value)
            case dict():
                return (of(member) for pair in value.items() for member in pair)
            case set() | frozenset():
                return [*sorted(map(of, value)), of(None)]
            case Kernel():
                return [of(value.rows), of(value.names)]
            case parts.Part():
                return map(of, _old_ingredients(value))
            case Claim():
                return [of(value.function)]
            case type():
                return [of(value.__qualname__)]
            case _OldFunction():
                return [f"exactpma {value.name}", of(value.cells)]
            case FunctionType() if value.__code__.co_filename.startswith(LIBRARIES):
                return [f"{value.__module__.partition('.')[0]} {value.__name__}", of([])]
            case FunctionType():
                return inside_function(value)
        return [value.__module__, value.__name__] if inspect.isbuiltin(value) else []

    def inside_function(function: FunctionType) -> Iterator[str]:
        blocks, scope = list(code_blocks(function.__code__)), function.__globals__
        constants = of([constants_of(block) for block in blocks])
        if function.__code__.co_filename not in files_with_text:
            yield of([constants, [(block.co_code, block.co_names) for block in blocks]])
        yield of([function.__defaults__, function.__kwdefaults__, function.__dict__])
        read = [(name, scope[name]) for name in sorted(globals_read(blocks) & scope.keys())]
        for name, value in [*closure_of(function).items(), *read]:
            yield f"{name} {hash_texts([value.__name__]) if isinstance(value, ModuleType) else of(value)}"

    code = of([(source_texts(claim), claim.function, claim.space(settings.deep).parts) for claim in claims])
    space = digest([space_signature(claim, settings) for claim in claims])
    return {"space": space, "code": hash_texts([code])}


def identity_in_0_1_0(claims: Sequence[Claim], settings: Settings) -> dict[str, str]:
    spaces = [digest(["0.1.0", *space_signature(claim, settings)]) for claim in claims]
    codes = [[*source_texts(claim), *_reached_in_0_1_0(claim, settings)] for claim in claims]
    return {"space": digest(spaces), "code": digest(codes)}


def _reached_in_0_1_0(claim: Claim, settings: Settings) -> Iterator[object]:
    """The user's code and the data that it reads, as one flat list."""
    seen: dict[int, object] = {}

    def of(value: object) -> Iterator[object]:
        if isinstance(value, Claim):
            value = value.function
        if isinstance(value, parts.Part | dict | list) or callable(value):
            if id(value) in seen:
                return
            seen[id(value)] = value
        match value:
            case _OldFunction():
                yield from [value.name, None, None, *map(plain_data, value.cells)]
            case FunctionType() if value.__code__.co_filename.startswith(LIBRARIES):
                yield from [value.__name__, *_DEFAULTS_IN_0_1_0.get(value.__name__, [None, None])]
            case FunctionType():
                yield from of_function(value)
            case parts.Part():
                yield from of(tuple(_old_ingredients(value)))
            case dict():
                yield from of(tuple(value.items()))
            case type():
                yield from of((value.__qualname__,))
            case tuple() | list():
                yield len(value)
                for member in value:
                    yield from of(member)
            case ModuleType():
                yield value.__name__
            case _:
                yield repr(value) if isinstance(value, range) else plain_data(value)

    def of_function(function: FunctionType) -> Iterator[object]:
        blocks, scope = list(code_blocks(function.__code__)), function.__globals__
        if function.__code__.co_filename not in source_files(claim):
            yield [[block.co_code.hex(), block.co_names, plain_data(constants_of(block))] for block in blocks]
        names = sorted({name for block in blocks for name in block.co_names if not name.startswith("__")})
        read = [*closure_of(function).values(), *(scope[name] for name in names if name in scope)]
        for value in [function.__defaults__, function.__kwdefaults__, *read]:
            yield from of(value)

    return of((claim.function, claim.space(settings.deep).parts))
