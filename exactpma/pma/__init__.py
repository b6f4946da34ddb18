"""The principal minor assignment problem, and the properties of a kernel.

solver.py         `solve_pma`, which hands a list or an oracle (source.py) to one of two solvers
signed/           the solver for signed, symmetric and skew kernels
general/          the solver for general and Hermitian matrices
result.py         what they answer; answering.py words it, and effort.py is what they may spend
equivalence/      whether two matrices have the same minors
cuts/             the cuts of a matrix, on which the solvers and equivalence rest
properties.py     signed, dense and Condition 3 (condition3.py)
admissibility.py  whether a kernel defines a DPP, with hints from mass_hints.py and balancing.py
hermitian.py      the same for a Hermitian kernel; parameters.py, for a kernel with a parameter
cycle_sums.py     a minor as a sum over cycles
"""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
