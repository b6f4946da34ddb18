"""The certificate checker.

It imports only the standard library and nothing else of exactpma, so this folder can be copied, read and run
alone: `python -m checker CERTIFICATE`. The reverse does not hold. The prover imports its rules of signs, its
test of coefficients, its rules for every size and its spelling, so a fault in those would be in both.

The frame:
    verdict.py       `recheck`, and the table of kinds
    __main__.py      runs it alone
    fields.py        strict, typed access to a certificate
    limits.py        what ends a check early
    radicals.py      sums of square roots, and of logarithms
    matrices.py      determinants and definiteness
Facts about matrices and models:
    minors.py        the minors of one or two matrices
    kernels.py       the properties of one kernel
    signs.py         all the matrices with given minors
    graphical.py     a graphical model, or a plain graph
    models.py        the laws of those models
    implications.py  implications between Gaussian independences
Facts about a claim's formula:
    claims.py        refutations, and each step of a proof
    every_size.py    the Schur rule and the Venn rule, which reduce a claim for every size to such proofs
    diagrams.py      the items and sets of such a claim, and the names of its minors
    nodes.py         reading the formula, and its value at a point
    irrationals.py   eigenvalues and roots: their values, and what defines them
    situation.py     what is known at one place in a proof
    rules.py         the rules of signs
    polynomials.py   expansion, and the sign of a polynomial on a box
    spelling.py      the formula as text
"""

from .limits import Refused
from .verdict import Verdict, recheck

__all__ = ["Refused", "Verdict", "recheck"]
