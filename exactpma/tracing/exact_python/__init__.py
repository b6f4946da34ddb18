"""Run a user's function under CPython, on exact numbers, and notice anything inexact that takes part.

Only three things change: a decimal is its fraction, and `/` and `**` are exact. The rest is Python's.
An inexact number can then arise in only two ways: it is read from outside the function, or a call returns it.
Every such value is looked at. It is on the list of exact things, or it is converted, or it is noticed.

    running.py      `exact` and `run_exactly`: one run
    admission.py    the look at each value, which also gives the user's functions their exact code
    asides.py       `note`, `aim` and `print`, whose arguments may be inexact
    constants.py    rounded floats and iterators in what was made outside the claim
    run_state.py    what a run has noticed, and the changes that it must undo
    rewriting.py    the edits to a function's bytecode, which differ with the version of Python
    arithmetic.py   which floats are decimals, and the exact `/` and `**`
    libraries.py    the list of what is exact in other libraries, and what to write in place of the rest
    arrays.py       NumPy on Python's own numbers, which neither wrap nor round
    numpy_calls.py  what stands for each function of NumPy
    spellings.py    the `==` and the hashes of SymPy and FLINT, which go by spelling, made to go by value
    field_keys.py   elements of a finite field in sets and dictionaries, which miss an equal integer
    source.py       whose code a function is, and its syntax tree
"""
