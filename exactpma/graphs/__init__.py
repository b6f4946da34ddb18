"""Matrices, separators, girth and random families of NetworkX graphs; cycles of signed graphs.

matrices.py     the adjacency matrix and the Laplacian
separators.py   separation, smallest local separators, and girth
vertex_cuts.py  the flows and the search that find a smallest separator
families.py     random graphs
signed.py       signed graphs and their blocks
cycles.py       short bases of their positive cycles
"""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
