"""What runs a formula over the cases of a space.

layout.py      a space's cases as named unknowns, and a function traced on them
boundaries.py  the cases on which a trace is checked: each side of each comparison
steering.py    moves a case's entries onto a given side of a comparison
axes.py        a finite part's cases as the digits of a number, in the order in which they are run
invariance.py  a declared symmetry, proved from the formula
compiled/      the compiled engine
search/        climbs in floats, which propose cases to a search
"""
