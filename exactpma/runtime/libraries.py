"""NumPy, NetworkX and SymPy, each imported only when one of its names is first read.

Importing one takes longer than a small command does. So a module that can do some of its work without a
library takes it from here, and puts any annotation that names it in quotes.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

__all__ = ["np", "nx", "sympy"]


class _Deferred(ModuleType):
    """Unlike `lazy_loader.load`, it stays out of `sys.modules`, which then tells what is really loaded."""

    def __getattr__(self, name: str) -> object:
        value = vars(self)[name] = getattr(import_module(self.__name__), name)
        return value

    def __reduce__(self) -> tuple[object, ...]:
        return import_module, (self.__name__,)


if TYPE_CHECKING:
    import networkx as nx
    import numpy as np
    import sympy
else:
    np, nx, sympy = _Deferred("numpy"), _Deferred("networkx"), _Deferred("sympy")
