"""Exact numbers. Nothing here knows of matrices.

conversion.py   any number, in and out: `to_number`, `to_entry`, `format_number`, `sqrt`, `root`
grammar.py      the one parser for expressions
rationals.py    reads and writes rationals, and converts them to FLINT's
reals.py        `Real`: an irrational number as a ball of rising precision and a test for ties
algebraic.py    the Reals that are roots: sums of radicals, roots of polynomials, and expressions in them
conjugates.py   bounds the degree of an expression in roots, for the proof of a tie
root_terms.py   collects like terms in a sum of roots, and finds coprime bases, with no factoring
logarithms.py   the Reals that are sums of logarithms
complexes.py    complex numbers
polynomials.py  expressions in symbols
operators.py    the operators that these types share

A finite field is a domain for matrices, so it is in linalg/.
"""
