"""Formulas at compiled speed: a small interpreter, compiled once, runs each step on 64 cases at a time.

In the order in which a formula meets them:
    lowering.py     from a formula on rationals to a program on integers, with shared minors
    integers.py     that straight-line program, with a proved range for each value, and limbs for long ones
    program.py      the program made ready to run, and the NumPy reference that runs it
    assembly.py     its registers and code
    interpreter.py  the compiled loops that run the code
    lanes.py        their vector instructions
    spectral.py     programs for formulas with eigenvalues or roots: integers, then floats, then algebra
    floats.py       those floats, with the proof of their error bounds
    sweep.py        a range of a space's cases: pruning, counts and tallies
"""
