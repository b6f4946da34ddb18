"""A digest of a function's code, and of the content of every value that the code can reach.

Digests are stored in checkpoints, so no private name of ours may enter them. A built-in space is known by its
signature, and our functions and classes only by the names under which users import them.
"""

import dis
import hashlib
import importlib.util
import inspect
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any, Literal

from exactpma.claims.definition import Claim
from exactpma.claims.loading import CATALOGUE
from exactpma.linalg.kernel import Kernel
from exactpma.minors import Minors
from exactpma.numbers.algebraic import Surd
from exactpma.runtime.watching import LIBRARIES, PACKAGE, file_digest
from exactpma.spaces.parts import Filtered, Part
from exactpma.spaces.showing import is_graph
from exactpma.spaces.space import Space
from exactpma.tracing.exact_python.run_state import AS_WRITTEN
from exactpma.tracing.exact_python.source import blocks as code_blocks, home, is_library

_KNOWN_BY_REPR = (type(None), bool, float, complex, str, bytes, range, Decimal, Surd, type(...))
_READS_ANY_GLOBAL = {"globals", "eval", "exec"}
_READS_ANY_ATTRIBUTE = {*_READS_ANY_GLOBAL, "getattr", "vars", "__dict__"}
_READS_ENVIRONMENT = {"environ", "getenv"}
# Compiled libraries open such files without telling Python, so naming one counts as reading it.
_OPENED_UNSEEN = (".h5", ".hdf5", ".nc", ".parquet", ".feather", ".arrow", ".duckdb")
_MOST_ITEMS_LISTED = 16  # more minors are digested in the packed form in which they are pickled


class Contents:
    """Digests values by their content. It never guesses: what it cannot see into is listed in `opaque`.

    Parameters
    ----------
    purpose
        What the digest is compared with: one in a `checkpoint`, one taken by a `worker`, or an earlier one in
        this process, to notice a `change`. The last two leave out the caches that objects fill in use.
    files_with_text
        Files whose text the caller digests. Their bytecode is left out, since it differs between Pythons.
    without_logs
        Leave out the lists that the code only appends to, on which no answer can depend.
    """

    def __init__(
        self,
        purpose: Literal["checkpoint", "worker", "change"] = "checkpoint",
        files_with_text: Iterable[str] = (),
        without_logs: bool = False,
    ) -> None:
        self._purpose, self._files_with_text, self._without_logs = purpose, set(files_with_text), without_logs
        self._variable_name = ""  # of the variable that is being digested
        self._depth = 0
        self._digests: dict[int, tuple[object, str]] = {}  # holding a value keeps its id from being reused
        self._open_modules: list[tuple[ModuleType, set[str] | None]] = []
        self._identifiers: set[str] = set()  # strings that may name an environment variable
        self._reads_environment = False
        self.variables: dict[str, str] = {}
        """The digest of each variable that the user's code reads, so that a refusal can name it."""
        self.opaque: list[str] = []

    def digest(self, value: object) -> str:
        try:
            with AS_WRITTEN:
                found = self._of(value)
        except RecursionError:
            found = self._give_up("nested too deeply")
        environment = sorted(self._identifiers & os.environ.keys()) if self._reads_environment else []
        return hash_texts([found, *(repr((name, os.environ[name])) for name in environment)])

    def _of(self, value: object) -> str:
        if type(value) is int:
            return hex(value)
        if type(value) is Fraction:
            return f"{value.numerator:x}/{value.denominator:x}"
        if type(value) in _KNOWN_BY_REPR or isinstance(value, PurePath):
            if type(value) is str and value.isidentifier():
                self._identifiers.add(value)
            if isinstance(value, str | PurePath) and str(value).endswith(_OPENED_UNSEEN):
                return f"{value!r} {file_digest(str(value))}"
            return repr(value)
        if id(value) not in self._digests:
            self._digests[id(value)] = value, f"cycle {self._depth}"
            self._depth += 1
            self._digests[id(value)] = value, hash_texts([_class_name(type(value)), *self._inside(value)])
            self._depth -= 1
        return self._digests[id(value)][1]

    def _inside(self, value: Any) -> Iterable[str]:
        if type(value) in (tuple, list):
            return map(self._of, value)
        if type(value) in (dict, MappingProxyType):
            return (self._of(member) for pair in value.items() for member in pair)
        if isinstance(value, set | frozenset):
            return [*sorted(map(self._of, value)), self._of(getattr(value, "__dict__", None))]
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, ModuleType):
            return self._module(value, None)
        members = _members(value)
        return self._object(value) if members is None else map(self._of, members)

    def _object(self, value: Any) -> Iterable[str]:
        """Any other object. Those of NumPy, NetworkX and pandas hold caches, so their data is picked out."""
        package = _package(type(value))
        if isinstance(value, io.IOBase) and not value.closed and not value.readable():
            return []
        if package == "numpy" and hasattr(value, "tobytes") and not value.dtype.hasobject:
            content = hashlib.sha256(value.tobytes()).hexdigest()
            return [str(value.dtype), str(value.shape), content, self._of(getattr(value, "mask", None))]
        if package == "networkx" and is_graph(value):
            return [self._of([value.graph, list(value.nodes.items()), list(value.edges(data=True))])]
        if package == "pandas" and hasattr(value, "axes"):
            labels = [(list(axis.names), axis.tolist()) for axis in value.axes]
            columns = value.items() if value.ndim == 2 else [(value.name, value)]
            data = [(name, column.dtype, column.to_numpy()) for name, column in columns]
            return [self._of([labels, value.attrs, data])]
        if package == "exactpma" and self._purpose == "change":
            return []  # our objects are immutable, but for their caches
        if package == "exactpma" and (defining := _defining_data(value)):
            return map(self._of, defining)
        if not is_users(type(value)) and (wrapped := getattr(value, "__wrapped__", None)):
            return [self._of(wrapped)]
        if _is_compiled_function(value):
            return [str(getattr(value, "__module__", "")), value.__name__]
        return [self._as_pickled(value)]

    def _as_pickled(self, value: object) -> str:
        kind = type(value)
        try:
            reduced = value.__reduce_ex__(4)
        except Exception:
            return self._give_up(f"a {kind.__name__}")
        if isinstance(reduced, str):
            return reduced
        maker, arguments, state, items, pairs = (*reduced, None, None, None)[:5]
        is_ours = _package(kind) == "exactpma"
        if type(state) is dict and (is_ours or self._purpose != "checkpoint"):
            state = {k: v for k, v in state.items() if not isinstance(getattr(kind, k, 0), cached_property)}
        if is_ours:  # leave out the names of its maker and its attributes
            tables = state if type(state) is tuple else [state]
            maker, state = None, [list(t.values()) if type(t) is dict else t for t in tables]
        return self._of([kind, maker, arguments, state, list(items or ()), list(pairs or ())])

    def _function(self, function: FunctionType) -> Iterator[str]:
        if not function.__code__.co_filename.startswith(LIBRARIES):
            yield from self._code(function)
        elif self._looks_into(home(function)):
            yield from self._as_far_as_seen(self._code(function))
        else:
            yield _library_name(function)
            yield self._of(getattr(function, "__wrapped__", None) or list(closure_of(function).values()))

    def _looks_into(self, installed_module: str) -> bool:
        """An installed package that we do not know may be the user's, with settings that a script sets."""
        return self._purpose != "change" and not is_library(installed_module)

    def _as_far_as_seen(self, digests: Iterator[str]) -> list[str]:
        """Inside an installed package, a lock or a stream is no reason to refuse the claim."""
        before = len(self.opaque)
        found = list(digests)
        del self.opaque[before:]
        return found

    def _code(self, function: FunctionType) -> Iterator[str]:
        """The function's code, and all that it reads from outside itself."""
        code, cells = function.__code__, closure_of(function)
        blocks = list(code_blocks(code))
        names = {name for block in blocks for name in block.co_names}
        constants = self._of([constants_of(block) for block in blocks])
        if code.co_filename not in self._files_with_text:
            yield self._of([constants, [(block.co_code, block.co_names) for block in blocks]])
        self._reads_environment |= bool(names & _READS_ENVIRONMENT)
        yield self._of([function.__defaults__, function.__kwdefaults__, function.__dict__])
        scope = function.__globals__
        read = _without_dunders(scope) if names & _READS_ANY_GLOBAL else globals_read(blocks) & scope.keys()
        logs = _only_appended_to(blocks) if self._without_logs and not names & _READS_ANY_GLOBAL else set()
        for name, value in [*cells.items(), *((name, scope[name]) for name in sorted(read))]:
            if not (name in logs and type(value) is list):
                yield self._variable(name, value, names)
        yield from _imported_texts(blocks)

    def _variable(self, name: str, value: object, attributes: set[str] | None) -> str:
        outer, self._variable_name = self._variable_name, name
        if isinstance(value, ModuleType):
            found = hash_texts(self._module(value, attributes))
        else:
            found = self._of(value)
            if not callable(value):
                self.variables[name] = hash_texts([self.variables.get(name, ""), found])
        self._variable_name = outer
        return f"{name} {found}"

    def _module(self, module: ModuleType, attributes: set[str] | None) -> Iterator[str]:
        """A library by its name. The user's module by these of its attributes; None stands for all."""
        yield module.__name__
        if is_users(module):
            yield from self._attributes(module, attributes)
        elif self._looks_into(module.__name__):
            yield from self._as_far_as_seen(self._attributes(module, attributes))

    def _attributes(self, module: ModuleType, attributes: set[str] | None) -> Iterator[str]:
        if (module, attributes) in self._open_modules:
            return
        self._open_modules.append((module, attributes))
        read = _without_dunders(vars(module))
        if attributes is not None and not attributes & _READS_ANY_ATTRIBUTE:
            read &= attributes
        for name in sorted(read):
            yield self._variable(name, vars(module)[name], attributes)
        self._open_modules.pop()

    def _give_up(self, what: str) -> str:
        self.opaque.append(f"{self._variable_name or 'a case'} ({what})")
        return what


def _members(value: object) -> Iterable[object] | None:
    """What a kernel, a space, a class or a method is made of."""
    match value:
        case Kernel():
            return [value.rows, value.names]
        case Filtered() if value.keeps is not None:  # a built-in test, which the signature names
            return [value.base]
        case Part():
            return [value.mapped, *value.ingredients]
        case Space():
            return [[repr(part.signature()) for part in value.parts], value.parts]
        case Claim():
            return [value.function]
        case property():
            return [value.fget]
        case cached_property():
            return [value.func]
        case classmethod() | staticmethod():
            return [value.__func__]
        case type():
            attributes = [
                (name, member)
                for base in value.__mro__
                if is_users(base)
                for name, member in sorted(vars(base).items())
                if (inspect.isfunction(member) or not name.startswith(("__", "_abc_")))
                and not inspect.ismemberdescriptor(member)
            ]
            return [_class_name(value), *attributes]
    return [value.__func__, value.__self__] if inspect.ismethod(value) else None


def _package(kind: type) -> str:
    return kind.__module__.partition(".")[0]


def _class_name(kind: type) -> str:
    """One of our classes has a name here only if a package that holds it exports that name."""
    if _package(kind) != "exactpma":
        return kind.__qualname__
    path = kind.__module__.split(".")
    packages = (sys.modules.get(".".join(path[:length])) for length in (1, 2))
    is_exported = any(kind.__name__ in getattr(package, "__all__", ()) for package in packages)
    return kind.__name__ if is_exported else "exactpma"


def _library_name(function: FunctionType) -> str:
    if not function.__code__.co_filename.startswith(PACKAGE):
        return f"{str(function.__module__).partition('.')[0]} {function.__qualname__}"
    # Users cannot import a closure, and they know the catalogue's functions by the names of its claims.
    if "<locals>" in function.__code__.co_qualname or function.__module__.startswith(CATALOGUE):
        return "exactpma"
    return f"exactpma {function.__name__}"


def _defining_data(value: Any) -> list[object] | None:
    """What a model or a table of minors consists of. The rest of it is caches, which fill as it is used."""
    if getattr(value, "source", None) in ("covariance", "precision"):
        return [value.source, getattr(value, value.source), value.samples]
    if hasattr(value, "tanh"):
        return [value.scale, value.parameters]
    if hasattr(value, "codes") and hasattr(value, "counts"):
        return [value.names, value.levels, value.codes, value.counts, value.samples]
    if isinstance(value, Minors) and value.n <= _MOST_ITEMS_LISTED:
        return [value.names, dict(value)]
    return None


def _is_compiled_function(value: object) -> bool:
    if inspect.isbuiltin(value):
        return value.__self__ is None or isinstance(value.__self__, ModuleType)
    return type(value).__name__ in ("ufunc", "method_descriptor")


@lru_cache(maxsize=1_024)
def _instructions(block: CodeType) -> tuple[dis.Instruction, ...]:
    """A claim is digested round every trace and task, and to decode its bytecode would be most of that."""
    return tuple(dis.get_instructions(block))


def _imported_texts(blocks: list[CodeType]) -> Iterator[str]:
    """The digests of the user's modules that this code imports as it runs."""
    steps = (step for block in blocks for step in _instructions(block))
    for name in sorted({step.argval for step in steps if step.opname == "IMPORT_NAME"}):
        with suppress(ImportError, ValueError):
            spec = importlib.util.find_spec(name.partition(".")[0])
            if spec and spec.has_location and spec.origin and not spec.origin.startswith(LIBRARIES):
                folders = spec.submodule_search_locations or ()
                files = [str(file) for folder in folders for file in Path(folder).rglob("*.py")]
                yield from sorted(map(file_digest, files or [spec.origin]))


def _only_appended_to(blocks: list[CodeType]) -> set[str]:
    """The outer variables whose every use in this code is `name.append`."""
    appended, read = set[str](), set[str]()
    for block in blocks:
        for step, following in pairwise(_instructions(block)):
            if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_NAME"):
                appends = following.opname in ("LOAD_METHOD", "LOAD_ATTR") and following.argval == "append"
                (appended if appends else read).add(step.argval)
    return appended - read


def _without_dunders(names: Iterable[str]) -> set[str]:
    return {name for name in names if not name.startswith("__")}


def hash_texts(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="backslashreplace")).hexdigest()


def is_users(module_or_class: ModuleType | type) -> bool:
    """Whether it comes from the user's own code, and not from an installed library."""
    name = module_or_class.__name__ if inspect.ismodule(module_or_class) else module_or_class.__module__
    file = getattr(sys.modules.get(name), "__file__", None)
    return name == "__main__" or bool(file and not file.startswith(LIBRARIES))


def constants_of(block: CodeType) -> list[object]:
    return [constant for constant in block.co_consts if not isinstance(constant, CodeType)]


def globals_read(blocks: Iterable[CodeType]) -> set[str]:
    steps = (step for block in blocks for step in _instructions(block))
    return {step.argval for step in steps if step.opname.endswith(("_GLOBAL", "_GLOBALS", "LOAD_NAME"))}


def closure_of(function: FunctionType) -> dict[str, object]:
    """The variables of enclosing functions that it reads."""
    cells = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # a name not yet bound
            cells[name] = cell.cell_contents
    return cells
