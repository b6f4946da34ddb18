"""A claim as data: a graph of entries, minors, arithmetic, comparisons and logic.

nodes.py       the nodes and their constructors; `fold`, by which a back end reads them; `Formula`; JSON
evaluation.py  the exact value of a node at a point, which is the reference for every other back end
flint_values.py  the same values, more quickly, where one formula is evaluated at many points
margins.py     how near a condition is to failing, in floats, to lead a search
text.py        a formula as text and as LaTeX

The other back ends are prover/{expansion,points,smt}.py, engines/compiled/lowering.py,
engines/search/landscape.py, engines/invariance.py and census/columns.py. The checker has its own, on purpose.
"""
