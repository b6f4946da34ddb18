"""The principal minor assignment problem, and the properties of a kernel.

solver.py                 `solve_pma`, which hands the minors to one of the two solvers
source.py                 the minors that a solver may ask for: a list or an oracle
signed_solver.py          the solver for signed, symmetric and skew kernels; signed/ has its steps
general_solver.py         the solver for general and Hermitian matrices; general/ has its steps
result.py                 what the solvers answer
equivalence.py            whether two matrices have the same minors
cuts.py                   the cuts of a matrix, on which the solvers and equivalence rest
modular_decomposition.py  the tree that lists all the cuts
residues.py               random evaluation modulo a prime, for cuts and for equivalence
properties.py             signed, dense, Condition 3 and identifiable
finding.py                the answer to such a question, with its witness
admissibility.py          whether a kernel defines a DPP
hints.py                  float guesses that may settle that quickly
parameters.py             the values of a parameter at which a kernel is admissible
cycle_sums.py             a minor as a sum over cycles
"""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
