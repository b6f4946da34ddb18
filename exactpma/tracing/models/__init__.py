"""What stands for a call of a library on traced values.

builtin_calls.py  operators, and `all`, `any`, `min`, `max`, `sum` and the like, without a fork
library.py        exactpma's own functions of kernels
graphical.py      Gaussian and Ising models
networks.py       graphs and their views
fields.py         elements of finite fields
every_size.py     a matrix of no particular size, whose minors are the unknowns
irrationals.py    roots, logarithms and complex numbers
sympy_calls.py    the SymPy operations that hold for all values
"""
