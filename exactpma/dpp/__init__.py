"""Signed determinantal point processes: exact probabilities, exact sampling, and learning from baskets.

probabilities.py  events, conditioning and L; sizes.py splits an event by the basket's size
laws.py           whole distributions; recommendation.py ranks the next item
features.py       L = V Vᵀ, with a sampler for many items
sampling.py       baskets, as defined in decisions.py and sped up by float_filter.py
learning.py       a kernel from baskets.py and moments.py, by edges.py, candidates.py, signs.py and triples.py
admissibility.py  the refusal of a kernel; rounding.py, repairing.py and shrinking.py mend one
constructors.py   random and block kernels
"""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
