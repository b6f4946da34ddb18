"""Gaussian, Ising and discrete graphical models: exact independence tests and structure learning.

Each entry imports only from those above it, and each folder opens with a map of its files.

models/            the laws themselves, from parameters or from data
statement_sets.py  sets of independence statements: separation, d-separation and the gaussoid axioms
independence.py    `ci` and `structure`: one statement of a model, or all of them
regimes/           the conditions under which a graph can be learned, and the samples that it takes
learning/          learning a graph: CMIT and Chow-Liu
borrowed.py        the public names that lower packages define
"""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
