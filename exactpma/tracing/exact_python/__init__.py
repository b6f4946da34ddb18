"""Run a user's function under CPython, on exact numbers.

running.py      `exact`: a function with exact arithmetic, in which any float that remains is noticed
arithmetic.py   arithmetic in which 0.1 is 1/10
rewriting.py    the change to a function's syntax tree
bytecode.py     the change to its code, where it has no source
source.py       a function's syntax tree, and whose code it is
"""
