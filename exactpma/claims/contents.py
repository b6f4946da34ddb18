"""A digest of all that a claim can read: its code, and the content of every value that the code reaches."""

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
from functools import cached_property
from pathlib import PurePath
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

from exactpma.claims.definition import Claim
from exactpma.linalg.case_parts import is_graph
from exactpma.linalg.kernel import Kernel
from exactpma.numbers.conversion import Surd
from exactpma.runtime.watching import LIBRARIES, file_digest
from exactpma.spaces.parts import Part
from exactpma.spaces.space import Space

_SHOWN_WHOLE = (type(None), bool, float, complex, str, bytes, range, Decimal, Surd, type(...))
_BY_NAME = {"globals", "eval", "exec", "getattr", "vars", "__dict__"}  # these reach names that no code spells
_ENVIRONMENT = {"environ", "getenv"}
_OPENERS = ("open", "read", "load", "fromfile", "genfromtxt", "connect")


class Contents:
    """Digests values. It never guesses: what it cannot see into is listed in `opaque`.

    With `lasting` off, the digest only has to show whether a run changed something, so the caches that
    objects fill as they are used are left out.
    """

    def __init__(self, files_with_text: Iterable[str] = (), lasting: bool = True) -> None:
        self._files = set(files_with_text)  # their bytecode is left out, since it differs between Pythons
        self._lasting, self._name = lasting, ""
        self._known: dict[int, tuple[Any, str]] = {}
        self._inside_modules: list[tuple[ModuleType, set[str] | None]] = []
        self._texts: set[str] = set()
        self._reads_environment = False
        self.named: dict[str, str] = {}
        """The digest of each variable that the user's code reads, so that a refusal can name it."""
        self.opaque: list[str] = []
        self.subtle: list[str] = []
        """What version 0.1.0 knew only by a summary, or not at all."""

    def digest(self, value: Any) -> str:
        try:
            found = self._of(value)
        except RecursionError:
            found = self._unseen("nested too deeply")
        variables = sorted(self._texts & os.environ.keys()) if self._reads_environment else []
        return _hash([found, *(repr((name, os.environ[name])) for name in variables)])

    def _of(self, value: Any) -> str:
        kind = type(value)
        if kind is int:
            return hex(value)
        if kind is Fraction:
            return f"{value.numerator:x}/{value.denominator:x}"
        if kind in _SHOWN_WHOLE or isinstance(value, PurePath):
            if kind is str and value.isidentifier():
                self._texts.add(value)
            return repr(value)
        if id(value) not in self._known:
            self._known[id(value)] = value, f"cycle {len(self._known)}"
            self._known[id(value)] = value, _hash([kind.__qualname__, *self._inside(value)])
        return self._known[id(value)][1]

    def _inside(self, value: Any) -> Iterable[str]:
        kind = type(value)
        if kind in (tuple, list):
            return map(self._of, value)
        if kind in (dict, MappingProxyType):
            return (self._of(own) for pair in value.items() for own in pair)
        if isinstance(value, set | frozenset):
            return [*sorted(map(self._of, value)), self._of(getattr(value, "__dict__", None))]
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, ModuleType):
            return self._module(value, None)
        members = _members(value)
        return self._foreign(value) if members is None else map(self._of, members)

    def _foreign(self, value: Any) -> Iterable[str]:
        """An object of a library or of the user, by what it would be pickled as."""
        kind, package = type(value), type(value).__module__.partition(".")[0]
        if isinstance(value, io.IOBase) and not value.closed and not value.readable():
            return []
        if package == "numpy" and hasattr(value, "tobytes") and not value.dtype.hasobject:
            mask = getattr(value, "mask", None)
            return [
                str(value.dtype),
                str(value.shape),
                hashlib.sha256(value.tobytes()).hexdigest(),
                self._of(mask),
            ]
        if package == "networkx" and is_graph(value):
            if value.graph or any(value.nodes.values()):
                self._note_subtle()
            return [self._of([value.graph, list(value.nodes.items()), list(value.edges(data=True))])]
        if not (is_users(kind) and hasattr(value, "__dict__")) and not _is_named(value):
            self._note_subtle()
        if package == "pandas" and hasattr(value, "axes"):
            columns = value.items() if value.ndim == 2 else [(value.name, value)]
            labels = [(list(axis.names), axis.tolist()) for axis in value.axes]
            return [
                self._of([labels, value.attrs, [(name, own.dtype, own.to_numpy()) for name, own in columns]])
            ]
        if package == "exactpma" and not self._lasting:
            return []  # immutable, but for their caches
        if package == "exactpma" and (given := _model_parameters(value)):
            return map(self._of, given)
        if not is_users(kind) and (inner := getattr(value, "__wrapped__", None)):
            return [self._of(inner)]
        if _is_named(value):
            return [str(getattr(value, "__module__", "")), value.__name__]
        try:
            reduced = value.__reduce_ex__(4)
        except Exception:
            return [self._unseen(f"a {kind.__name__}")]
        if isinstance(reduced, str):
            return [reduced]
        maker, arguments, state, items, pairs = (*reduced, None, None, None)[:5]
        if type(state) is dict and not self._lasting:
            state = {
                k: v for k, v in state.items() if not isinstance(getattr(kind, k, None), cached_property)
            }
        return [self._of([kind, maker, arguments, state, list(items or ()), list(pairs or ())])]

    def _function(self, function: FunctionType) -> Iterator[str]:
        code = function.__code__
        cells = {}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # a name not yet bound
                cells[name] = cell.cell_contents
        if code.co_filename.startswith(LIBRARIES):
            yield f"{str(function.__module__).partition('.')[0]} {function.__qualname__}"
            wrapped = getattr(function, "__wrapped__", None)
            yield self._of(wrapped or list(cells.values()))
            return
        blocks = list(code_blocks(code))
        names = {name for block in blocks for name in block.co_names}
        constants = self._of(
            [[c for c in block.co_consts if not isinstance(c, CodeType)] for block in blocks]
        )
        if code.co_filename not in self._files:
            yield self._of([constants, [(block.co_code, block.co_names) for block in blocks]])
        self._reads_environment |= bool(names & _ENVIRONMENT)
        if function.__dict__ or names & {"globals", "eval", "exec", *_ENVIRONMENT}:
            self.subtle.append(f"what {function.__name__} reads")
        if any(name.startswith(_OPENERS) for name in names):
            self.subtle.append(f"the files that {function.__name__} opens")
        yield self._of([function.__defaults__, function.__kwdefaults__, function.__dict__])
        wanted = (
            _public(function.__globals__) if names & {"globals", "eval", "exec"} else _globals_read(blocks)
        )
        read = {name: function.__globals__[name] for name in sorted(wanted) if name in function.__globals__}
        for name, value in [*cells.items(), *read.items()]:
            yield self._variable(name, value, names)
        yield from self._imported(blocks)

    def _variable(self, name: str, value: Any, names: set[str] | None) -> str:
        outer, self._name = self._name, name
        found = _hash(self._module(value, names)) if isinstance(value, ModuleType) else self._of(value)
        self._name = outer
        if not callable(value) and not isinstance(value, ModuleType):
            self.named[name] = _hash([self.named.get(name, ""), found])
        return f"{name} {found}"

    def _module(self, module: ModuleType, names: set[str] | None) -> Iterator[str]:
        """A library by its name; the user's module by the variables that these names may reach in it."""
        yield module.__name__
        if is_users(module) and (module, names) not in self._inside_modules:
            self._inside_modules.append((module, names))
            own = vars(module)
            for name in sorted(_public(own) if names is None or names & _BY_NAME else names & _public(own)):
                yield self._variable(name, own[name], names)
            self._inside_modules.pop()

    def _imported(self, blocks: list[CodeType]) -> Iterator[str]:
        """The text of the user's modules that a function imports as it runs."""
        steps = (step for block in blocks for step in dis.get_instructions(block))
        for name in sorted({step.argval for step in steps if step.opname == "IMPORT_NAME"}):
            with suppress(ImportError, ValueError):
                spec = importlib.util.find_spec(name.partition(".")[0])
                if spec and spec.has_location and spec.origin and not spec.origin.startswith(LIBRARIES):
                    if spec.origin not in self._files:
                        self.subtle.append(f"the module {name}")
                    folders = spec.submodule_search_locations or ()
                    files = [
                        os.path.join(top, f)
                        for folder in folders
                        for top, _, fs in os.walk(folder)
                        for f in fs
                    ]
                    yield from sorted(file_digest(f) for f in files or [spec.origin] if f.endswith(".py"))

    def _note_subtle(self) -> None:
        self.subtle.append(self._name or "the cases")

    def _unseen(self, what: str) -> str:
        self.opaque.append(f"{self._name or 'a case'} ({what})")
        return what


def _members(value: Any) -> Iterable[Any] | None:
    """What one of our own objects, a class or a method is made of."""
    match value:
        case Kernel():
            return [value.rows, value.names]
        case Part():
            return value.ingredients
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
            own = [vars(base) for base in value.__mro__ if is_users(base)]
            wanted = [
                (k, v)
                for each in own
                for k, v in each.items()
                if (inspect.isfunction(v) or not k.startswith(("__", "_abc_")))
                and not inspect.ismemberdescriptor(v)
            ]
            return [value.__qualname__, *wanted]
    return [value.__func__, value.__self__] if inspect.ismethod(value) else None


def _model_parameters(value: Any) -> list[Any] | None:
    """What a Gaussian or Ising model was made from. The rest of it is caches, which fill as it is used."""
    if getattr(value, "source", None) in ("covariance", "precision"):
        return [value.source, getattr(value, value.source), value.samples]
    return [value.scale, value.parameters] if hasattr(value, "tanh") else None


def _is_named(value: Any) -> bool:
    """A compiled function of a library, which its name describes."""
    owner = getattr(value, "__self__", None) if inspect.isbuiltin(value) else None
    compiled = inspect.isbuiltin(value) or type(value).__name__ in ("ufunc", "method_descriptor")
    return compiled and (owner is None or isinstance(owner, ModuleType))


def _globals_read(blocks: list[CodeType]) -> set[str]:
    steps = (step for block in blocks for step in dis.get_instructions(block))
    return {step.argval for step in steps if step.opname.endswith(("_GLOBAL", "_GLOBALS", "LOAD_NAME"))}


def _public(variables: dict[str, Any]) -> set[str]:
    return {name for name in variables if not name.startswith("__")}


def _hash(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="backslashreplace")).hexdigest()


def is_users(module_or_class: Any) -> bool:
    name = module_or_class.__name__ if inspect.ismodule(module_or_class) else module_or_class.__module__
    file = getattr(sys.modules.get(name), "__file__", None)
    return not file.startswith(LIBRARIES) if file else name == "__main__"


def code_blocks(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_blocks(constant)
