"""Exact counts over a family of matrices: how many, how many distinct minor vectors, and the fibres.

entry.py        `census`, and the plain count that the fast one is tested against
result.py       `Census`, its answer
family.py       the matrices to be counted
where.py        what they must satisfy: a named property, a formula or a function
conditions.py   a formula on minors, and its text; traced.py makes one from a function
plan.py         the whole question, how its minors will be computed, and the cost
run.py          the fast count, with its shards and checkpoints
fibres.py       matrices that share their minors, grown one item at a time
extensions.py   every way to add an item, with the new minors
columns.py      a formula evaluated on many minor vectors at once
row_counter.py  exact grouping of equal rows
"""

from exactpma.census.entry import census
from exactpma.census.result import Census, Twins

__all__ = ["Census", "Twins", "census"]
