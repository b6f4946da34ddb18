"""The solver for general and Hermitian matrices.

solver.py       from a list or an oracle to a matrix, or to a refutation on few items
orientation.py  the entries, when one row and column have no zero
family.py       one solution in a tidy form, and all the others
"""
