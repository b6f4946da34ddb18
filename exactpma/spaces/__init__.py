"""Spaces of cases for claims. They compose with `+`, `product`, `.where`, `.map` and `.sample`.

A `Space` is a chain of *parts*, usually one for each size. A part numbers its *members*, which are plain
data, and builds from each the *case* that the claim sees. To add a space, subclass `Part` (or `Grid`, if a
member is a matrix), write a function that returns a `Space` of such parts, and list it in __init__.pyi.

    space.py       `Space`, with `of`, `generated` and `product`
    parts.py       `Part`, and the parts that filter, map, sample or multiply others
    entries.py     the values that an entry may take, and the cells of a matrix that they fill
    grid.py        `Grid`, the part whose members are matrices; moves between them; `up_to`
    symmetry/      the symmetries of a grid, and its orbits
    kernels.py     spaces of matrices; coded.py adds complex and finite-field entries
    positivity.py  definite, walk-summable, totally nonnegative and M-matrices
    models.py      Ising models and probability tables
    networks.py    graphs and DAGs
    pairs.py       pairs of matrices that share minors
    symbols.py     matrices of real unknowns
    placements.py  matrices of every size, with items and sets
    trial.py       one run of a user's function on a case; `assume`, `note` and `aim`
    showing.py     cases as text, JSON and Python source
"""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
