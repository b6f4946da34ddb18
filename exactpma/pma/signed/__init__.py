"""Steps of the solver for signed kernels, K[j,i] = ±K[i,j], which include symmetric and skew ones.

shape.py        what the minors of orders 1 and 2 fix, and each other minor as a function of the signs
sign_search.py  signs that fit the minors, or a few minors that contradict one another
solutions.py    all the kernels that share the minors of one, and their linear system over GF(2)
dense.py        a shorter way for an oracle of a generic dense kernel
algorithm1.py   Brunel's Algorithm 1, as printed
"""
