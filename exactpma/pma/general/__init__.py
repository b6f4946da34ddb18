"""Steps of the solver for general and Hermitian matrices.

orientation.py  the entries, when one row and column have no zero
family.py       one solution in a tidy form, and all the others
"""
