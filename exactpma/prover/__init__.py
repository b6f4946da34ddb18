"""Decide a formula for all real values of its unknowns. docs/proving.md lists the methods.

The prover supposes that the formula fails, and narrows the signs that each node may have until some node has
none. It only proposes: `decide` calls nothing certified until the checker has followed the steps.

Start here:
    decision.py    `decide`: points, then a proof, then z3, under one time limit
    search.py      the order in which the methods are tried in one case
    splitting.py   where to split a case in two, and how
    every_size.py  a statement for every size, reduced to a few calls of `decide`
One case is a `Branch`, which two subclasses extend:
    branch.py      the known signs, spread through rules and identities
    expansion.py   its nodes as polynomials
    algebra.py     their factors, and the equations that can be solved
The methods:
    matrices.py    relations among minors, definiteness, and L D Lᵀ
    definitions.py eigenvalues and roots, as unknowns tied by equations
    congruences.py semidefinite matrices as sums of Pᵀ H P, and Gram matrices
    parametrisations.py  new unknowns in which the hypotheses are signs
    shifts.py      comparisons of eigenvalues, by the signs of the minors of M - tI
    logarithms.py  inequalities between products
    bounds.py      signs of coefficients, and slack variables
    ideals.py      cofactors and elimination
    units.py       unknowns that are ±1: parities, and polynomials term by term
    squares.py     sums of squares
    programs.py    the linear and semidefinite programs behind logarithms.py and squares.py
Beside a proof:
    points.py      the search for a counterexample
    smt.py         the formula for z3
    steps.py       the steps, and their JSON
    reading.py     the steps as sentences
    notation.py    the page that they stand on, in text and LaTeX
"""

from exactpma.prover.decision import Decision, decide

__all__ = ["Decision", "decide"]
