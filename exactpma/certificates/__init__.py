"""Build the JSON documents that `exactpma recheck` verifies; docs/certificates.md specifies them.

These builders serve the commands and are not public. For an answer that the checker could not verify, a
builder returns None, with a CertificateWarning that says why.

documents.py        what every certificate shares
kernels.py          the minors and the properties of a given matrix, and the answers of the solver
counterexamples.py  the refutation or the proof of a claim
graphical.py        graphs and graphical models
implications.py     implications between Gaussian independences, and what is realisable
"""

from exactpma.certificates.counterexamples import counterexample, proof, refutation
from exactpma.certificates.documents import bundle, write
from exactpma.certificates.graphical import (
    chow_liu,
    cmit,
    independence,
    ising_regime,
    local_separation,
    structure,
    walk_summability,
)
from exactpma.certificates.implications import implication, realisation
from exactpma.certificates.kernels import (
    admissible,
    equivalence,
    inadmissible,
    kernel_properties,
    minors,
    no_solution,
    point_masses,
    solution,
)

__all__ = [
    "admissible",
    "bundle",
    "chow_liu",
    "cmit",
    "counterexample",
    "equivalence",
    "implication",
    "inadmissible",
    "independence",
    "ising_regime",
    "kernel_properties",
    "local_separation",
    "minors",
    "no_solution",
    "point_masses",
    "proof",
    "realisation",
    "refutation",
    "solution",
    "structure",
    "walk_summability",
    "write",
]
