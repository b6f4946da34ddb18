"""Build the JSON documents that `exactpma recheck` verifies; docs/certificates.md specifies them.

These builders serve the commands and are not public. For an answer that the checker could not verify, a
builder returns None, with a CertificateWarning that says why.

documents.py        what every certificate shares
kernels.py          the properties of a given matrix, and the answers of the solver
counterexamples.py  the refutation or the proof of a claim
graphical.py        graphs and graphical models
implications.py     implications between Gaussian independences, and what is realisable
"""

import lazy_loader

# The names are listed in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
