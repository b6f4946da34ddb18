"""Turn a user's function into a formula, by running it on unknowns.

Only what is modelled here is allowed. Anything else raises `Untraceable`, and the claim runs in Python.

    paths.py       `trace`: follows every path of a function, and joins them into one formula
    run.py         the state of one path: hypotheses, errors, and the condition under which code is running
    values.py      traced numbers and conditions, and the domain of a traced Kernel
    copies.py      copies of the user's objects, so that tracing changes none
    merging.py     one value for the two arms of an `if`; equality of structures; iterators
    recording.py   the second tracer, which checks the first: numbers that record their comparisons
    interpreter/   runs a function's syntax tree on traced values
    models/        what stands for a call of a library on traced values
    exact_python/  exact arithmetic for plain runs of a function
"""
