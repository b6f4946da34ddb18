"""Turn a user's function into a formula, by running it on unknowns.

Only what is modelled here is allowed. Anything else raises `Untraceable`, and the claim runs in Python.

    paths.py        `trace`: follows every path of a function, and joins them into one formula
    run.py          the state of one path: hypotheses, errors, and the condition under which code is running
    values.py       traced numbers and conditions, and the domain of a traced Kernel
    merging.py      one value for the two arms of an `if`, and equality of structures
    iterators.py    finds the iterators within a value, each of which may be reached once
    irrationals.py  roots and logarithms, whose comparisons become comparisons of powers
    complexes.py    complex entries, as two parts
    statements.py   runs a function's statements, both arms of an `if` at once
    expressions.py  evaluates its expressions
    calls.py        what may be called, and which attributes may be read
    reductions.py   `all`, `any`, `min`, `max`, `sum` and the like, without a fork
    library.py      exactpma's own checks, on traced kernels
    models.py       traced Gaussian and Ising models
    sympy_calls.py  the SymPy operations that hold for all values
    sourceless.py   traces a function whose source is gone
    exact_python/   runs the real function on exact numbers
"""
