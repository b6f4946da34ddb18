"""Exact matrices.

kernel.py             `Matrix` and `Kernel`; vectors.py has their rows and columns
unpacking.py          takes the matrices of other libraries apart
domains.py            `Domain`, the linear algebra behind a kernel
root_matrices.py      determinants of square roots; gaussian_integers.py has those of complex numbers
elimination.py        the one Gaussian elimination
expansion.py          determinants and permanents with no division
determinants.py       determinants of integers
definiteness.py       whether a matrix is semidefinite; contraction.py, whether ‖2K - I‖ ≤ 1
subsets.py            subsets of items, as tuples and as bit masks
gf2.py                linear algebra over GF(2), on Python's integers
finding.py            the answer to a yes-or-no question
case_parts.py         the parts of a counterexample
jsontext.py           JSON with exact numbers as strings
"""
