"""Exact matrices.

kernel.py         `Matrix`, and the square `Kernel`
vectors.py        their rows and columns, and what an index selects
unpacking.py      from nested lists and the matrices of other libraries to checked rows
domains.py        `Domain`: the linear algebra for each kind of entry
finite_fields.py  GF(q), which is a domain, and its elements
determinants.py   determinants by elimination: of any field, integers, integers with roots, and polynomials
expansion.py      determinants and permanents with no division, for any ring
root_matrices.py  determinants of sums of square roots
definiteness.py   whether a matrix is definite or semidefinite
spectra.py        eigenvalues, Descartes' rule of signs, and majorisation
subsets.py        subsets of items, as tuples and as bit masks
items.py          the items and sets that a claim for every size is given
gf2.py            linear algebra over GF(2), on Python's integers
"""
