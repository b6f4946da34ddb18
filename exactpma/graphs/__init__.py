"""Separators, girth and seeded families of NetworkX graphs; cycles of signed graphs.

separators.py  separation, smallest local separators, and girth
flows.py       smallest cuts of all paths
short_cuts.py  smallest cuts of the short paths
reference.py   the same by their definition
families.py    seeded random graphs
signed.py      signed graphs and their blocks
cycles.py      short bases of their positive cycles
arguments.py   the check that a graph is undirected
"""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
