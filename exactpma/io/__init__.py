"""Read and write matrices, lists of minors, data tables, graphs and baskets, exactly (docs/formats.md).

containers/  from bytes to text cells
readers/     from cells to objects
writers.py   from objects to bytes
"""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
