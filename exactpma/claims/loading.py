"""Find claims: in a user's file, or in the catalogue."""

import ast
import difflib
import importlib.util
import os
import pkgutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from weakref import WeakKeyDictionary

from exactpma.claims.definition import Claim, Statistic
from exactpma.claims.judge import describe, user_frames
from exactpma.runtime.checkpoints import digest
from exactpma.runtime.errors import InputError, as_typed, quoted
from exactpma.spaces.trial import Unmet
from exactpma.tracing.exact_python.source import remember

CATALOGUE = "exactpma.catalogue"


@dataclass(frozen=True)
class ClaimFile:
    """A claim file as it was read, with the modules that it imported from its own folder."""

    path: str
    source: str
    helpers: tuple[tuple[str, str], ...] = ()


origins: WeakKeyDictionary[Claim, ClaimFile | str] = WeakKeyDictionary()
"""The file or the catalogue's module in which a claim was found."""


def load_claims(*targets: str | os.PathLike[str]) -> list[Claim]:
    """Find claims, in files or in the catalogue.

    Parameters
    ----------
    targets
        `NAME` in the catalogue, `FILE.py` or `FILE.py:NAME`. With none, the whole catalogue.

    Returns
    -------
    The claims, in order.

    Raises
    ------
    InputError
        If a name or a file is not found, or the file fails when it is run.

    Examples
    --------
    >>> load_claims("theorem-1")
    [<claim theorem-1>]
    """
    return load(Claim, targets) if targets else list(catalogue())


def load(kind: type[Claim], targets: Iterable[str | os.PathLike[str]]) -> list[Claim]:
    """The claims, or the statistics, that these targets name."""
    found: dict[tuple[object, str], Claim] = {}
    for target in (os.fspath(given) for given in targets):
        path, _, name = target.rpartition(":") if ".py:" in target else (target, "", "")
        if path.endswith(".py"):
            claims = read_claim_file(path, kind)
            claims = [_claim_called(name, claims, path, kind)] if name else claims
        elif kind is Statistic:
            raise InputError(f"{target} is not a .py file; give FILE.py or FILE.py:NAME")
        elif os.path.exists(target) and target not in [known.name for known in catalogue()]:
            raise InputError(f"{target} is not a .py file; claims are written in Python")
        else:
            claims = [_claim_called(target, catalogue(), "the catalogue")]
        found |= {(origins[one], one.name): one for one in claims}
    return list(found.values())


def _claim_called(name: str, claims: Iterable[Claim], place: str, kind: type[Claim] = Claim) -> Claim:
    by_name = {one.name: one for one in claims}
    if match := by_name.get(name) or by_name.get(name.replace("_", "-")):
        return match
    mend = as_typed(command="--list shows the names", python="check the name")
    if near := difflib.get_close_matches(name, by_name, 1):
        mend = f"did you mean {near[0]}?"
    raise InputError(f"{place} has no {kind.__name__.lower()} named {quoted(name)}; {mend}")


@cache
def catalogue() -> tuple[Claim, ...]:
    from importlib.metadata import entry_points

    claims: dict[Claim, None] = {}
    for package in sorted({point.value for point in entry_points(group=CATALOGUE)}):
        for module in _modules(import_module(package)):
            for one in claims_in(module):
                origins.setdefault(one, module.__name__)
                claims[one] = None
    return tuple(_distinctly_named(list(claims), "the catalogue"))


def _modules(package: ModuleType) -> Iterator[ModuleType]:
    yield package
    for found in pkgutil.iter_modules(getattr(package, "__path__", ())):
        if not found.name.startswith("_"):
            yield from _modules(import_module(f"{package.__name__}.{found.name}"))


def claims_in(module: ModuleType) -> list[Claim]:
    """The module's claims, also those that it keeps in a list."""
    values = [
        v for value in vars(module).values() for v in (value if type(value) in (list, tuple) else [value])
    ]
    return list(dict.fromkeys(value for value in values if isinstance(value, Claim)))


def _distinctly_named(claims: list[Claim], place: str) -> list[Claim]:
    names = [one.name for one in claims]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"{place} has two claims named {quoted(repeated)}; give one another `name`")
    return claims


def read_claim_file(path: str, kind: type[Claim]) -> list[Claim]:
    try:
        source = importlib.util.decode_source(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the name") from error
    except (SyntaxError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not Python text ({error}); save it as UTF-8") from error
    folder = Path(path).resolve().parent
    claims = [one for one in run_claim_file(path, source, folder) if type(one) is kind]
    if not claims:
        mark = kind.__name__.lower()
        raise InputError(f"{path} has no {mark}; mark a function with @{mark}(over=...)")
    origin = ClaimFile(path, source, tuple(sorted(_helpers(source, folder, {}).items())))
    origins.update(dict.fromkeys(claims, origin))
    return claims


def run_claim_file(path: str, source: str, folder: Path) -> list[Claim]:
    """Run the file as a module that, like a script, can import its neighbours."""
    module = ModuleType(f"_claim_file_{digest([str(folder), source])[:16]}")
    module.__file__ = str(folder / Path(path).name)
    sys.modules[module.__name__] = module
    _offer_neighbours(str(folder))
    remember(path, source)
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit, Unmet) as error:
        raise InputError(f"{path} does not load: {describe(error)}{user_frames(error)}") from error
    _refuse_hidden_claims(path, source)
    return _distinctly_named(claims_in(module), path)


def _refuse_hidden_claims(path: str, source: str) -> None:
    """A copied claim that keeps its name replaces the first, which would then never be checked."""
    declared: dict[str, int] = {}
    for node in ast.parse(source).body:
        if not isinstance(node, ast.FunctionDef):
            continue
        if node.name in declared:
            raise InputError(
                f"{path}, line {node.lineno}: {node.name} replaces the claim of that name on line "
                f"{declared[node.name]}; rename one"
            )
        called = (ast.unparse(mark.func) for mark in node.decorator_list if isinstance(mark, ast.Call))
        if any(name.rpartition(".")[2] in ("claim", "statistic") for name in called):
            declared[node.name] = node.lineno


_folders: list[str] = []


def _offer_neighbours(folder: str) -> None:
    """Make the folder importable: after the libraries, and ahead of the folders of earlier claim files.

    Modules imported from those are forgotten, or a second `helpers.py` would silently be the first.
    """
    for name, module in list(sys.modules.items()):
        if any(
            _lies_in(earlier, name, getattr(module, "__dict__", {}).get("__file__")) for earlier in _folders
        ):
            del sys.modules[name]
    if folder in _folders or folder not in sys.path:
        _folders[:] = dict.fromkeys([folder, *_folders])
        sys.path[:] = [place for place in sys.path if place not in _folders] + _folders
    importlib.invalidate_caches()


def _lies_in(folder: str, module: str, file: str | None) -> bool:
    top = os.path.join(folder, module.partition(".")[0])
    return not module.startswith("exactpma") and (file or "").startswith((f"{top}.py", top + os.sep))


def _helpers(source: str, folder: Path, found: dict[str, str]) -> dict[str, str]:
    """The text of each module or package in the folder that the source imports, directly or not."""
    for node in ast.walk(ast.parse(source)):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        names += [node.module] if isinstance(node, ast.ImportFrom) and node.module and not node.level else []
        for top in {name.partition(".")[0] for name in names} - {"exactpma", *sys.stdlib_module_names}:
            for file in [*folder.glob(f"{top}.py"), *folder.glob(f"{top}/**/*.py")]:
                if (name := file.relative_to(folder).as_posix()) not in found:
                    with suppress(SyntaxError, ValueError, OSError):  # such a file cannot have been imported
                        found[name] = importlib.util.decode_source(file.read_bytes())
                        _helpers(found[name], folder, found)
    return found
