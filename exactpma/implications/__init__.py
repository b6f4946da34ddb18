"""Which independences of a regular Gaussian imply which, and which sets of them occur.

docs/implications.md explains the methods.

    implication.py     `implies`
    realisation.py     `realise`
    enumeration.py     `gaussoids`
    classification.py  the long run over all gaussoids on five variables
    settling.py        the one question behind `implies` and `realise`, and the order of the methods

    structures.py      statements as numbers, and sets of them as bit masks
    notation.py        statements as users type them
    backtracking.py    the models of some clauses, one from each orbit

    rules.py           the axioms and the sign rules, as clauses
    logarithms.py      lemmas from a linear program
    reasoning.py       the SAT solver, alternated with that program
    proofs.py          a contradiction, cut down to a short chain
    polynomials.py     the question as a formula for the general prover

    construction.py    an integer matrix with a given gaussoid
    newton.py          a proposal in floats, where that fails
    boxes.py           the proof that an exact matrix lies near the proposal
"""
