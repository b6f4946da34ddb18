"""Exact numbers.

conversion.py      any number, in and out: `to_number`, `to_entry`, `format_number`, `sqrt`, `root`
grammar.py         the one parser for expressions; rationals.py reads and writes the rationals in them
square_roots.py    sums of square roots; square_classes.py serves them
radicals.py        real roots of any index, made of root_terms.py
complexes.py       complex numbers
finite_fields.py   GF(q)
operators.py       what the types of numbers share
polynomials.py     expressions in symbols; intervals.py finds where they are not negative
enclosures.py      rigorous bounds on real numbers; logarithms.py and extremes.py build on them
arguments.py       checks of plain arguments; aliases.py names their types
"""
