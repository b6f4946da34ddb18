"""Signed determinantal point processes: exact probabilities, exact sampling, and learning from baskets.

probabilities.py  the chance of an event, conditioning, the ensemble L, and the likeliest next item
laws.py           whole distributions, and the distance between two
features.py       L = V Vᵀ, with a sampler for many items
constructors.py   random kernels and block kernels
admissibility.py  the refusal of a kernel, and the mends for a rounded one
repairing.py      an admissible kernel near a given one
sampling.py       exact draws of baskets
float_filter.py   the compiled filter that takes most of the sampler's decisions
learning.py       `learn`, which goes through the next four files in turn
baskets.py        baskets packed into bits
moments.py        the chances that sets of items occur together
significance.py   which pairs are tied, and how strongly
signs.py          the signs of the entries
"""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
