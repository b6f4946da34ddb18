"""Numba compilation that works whatever the state of its cache. Importing this imports Numba."""

import gc
import os
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event
from numba.core.runtime import rtsys

from exactpma.runtime.errors import RunWarning
from exactpma.runtime.progress import announce_compiling

_Function = TypeVar("_Function", bound=Callable[..., Any])


class _ForgivingCache(caching.NullCache):  # type: ignore[misc]
    """Numba's cache, but a read-only folder is still read, and a damaged or full one stops nothing."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._folders = []
        for cache_type in _cache_types():
            with suppress(RuntimeError):  # NUMBA_CACHE_DIR is not set, or the function has no file
                self._folders.append(cache_type(function))

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's own method first imports all that it can compile, which takes longer than most of our jobs.
        # Finished code needs only the runtime.
        rtsys.initialize(context)
        for folder in self._folders:
            with suppress(Exception):  # unpickling a damaged file can raise anything
                if (code := folder._load_overload(signature, context)) is not None:
                    return code
            if _is_writable(folder.cache_path):
                break
        return None

    def save_overload(self, signature: Any, code: Any) -> None:
        folder = next((each for each in self._folders if _is_writable(each.cache_path)), None)
        if folder is None:
            return _warn_unsaved("no cache folder is writable")
        try:
            try:
                folder.save_overload(signature, code)
            except Exception:  # the index is damaged: start a new one
                folder.flush()
                folder.save_overload(signature, code)
        except OSError as error:
            _warn_unsaved(error.strerror)


@cache
def _cache_types() -> list[type]:
    """Numba's caches in NUMBA_CACHE_DIR, beside the source and in the home folder, writable or not."""
    types = []
    for locator in caching.CacheImpl._locator_classes[:3]:
        unchecked = type("Locator", (locator,), {"ensure_cache_path": lambda self: None})
        storage = type("Storage", (caching.CompileResultCacheImpl,), {"_locator_classes": [unchecked]})
        types.append(type("Cache", (caching.FunctionCache,), {"_impl_class": storage}))
    return types


def _is_writable(folder: str) -> bool:
    with suppress(OSError):
        os.makedirs(folder, exist_ok=True)
        return os.access(folder, os.W_OK)
    return False


@cache  # once for each cause
def _warn_unsaved(cause: str | None) -> None:
    warnings.warn(
        f"the machine code was not saved ({cause}), so each run will compile it again; "
        "set NUMBA_CACHE_DIR to a folder that can be written",
        RunWarning,
        stacklevel=1,
    )


def _enable_caching(dispatcher: Any) -> None:
    dispatcher._cache = _ForgivingCache(dispatcher.py_func)


class _Watcher(event.Listener):  # type: ignore[misc]
    """Numba raises this event, under its lock, only for what it did not find in its cache."""

    def __init__(self) -> None:
        self._collecting: list[bool] = []

    def on_start(self, started: Any) -> None:
        self._collecting.append(gc.isenabled())
        if (started.data["dispatcher"].py_func.__module__ or "").startswith("exactpma."):
            announce_compiling()
            gc.disable()  # the compiler makes millions of objects, and keeps most of them

    def on_end(self, ended: Any) -> None:
        if self._collecting and self._collecting.pop():
            gc.enable()


event.register("numba:compile", _Watcher())


def compiled(function: _Function) -> _Function:
    """Compile on first call. The GIL is released, so threads give parallelism and Ctrl-C stays prompt."""
    return _cached(function)


def in_place(function: _Function) -> _Function:
    """`compiled`, for a function that neither makes nor returns an array. It compiles much sooner."""
    return _cached(function, _nrt=False)


def _cached(function: _Function, **options: bool) -> _Function:
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    _enable_caching(dispatcher)
    return cast(_Function, dispatcher)


def inner(function: _Function) -> _Function:
    """A function that only compiled code calls, and that makes no array.

    It needs no entry from Python and no counting of references, which are much of Numba's time to compile.
    """
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(_Function, numba.njit(error_model="numpy", **options)(function))


def inlined(function: _Function) -> _Function:
    """A small helper that compiled callers expand in place."""
    return cast(_Function, numba.njit(inline="always", error_model="numpy")(function))


@cache
def import_galois() -> ModuleType:
    """galois, which compiles while it loads, with the forgiving cache in place of Numba's."""
    dispatcher = numba.core.dispatcher.Dispatcher
    numbas, dispatcher.enable_caching = dispatcher.enable_caching, _enable_caching
    try:
        return import_module("galois")
    finally:
        dispatcher.enable_caching = numbas
