"""Which independences of a regular Gaussian imply which, and which sets of them occur.

docs/implications.md states the rules that a proof may use.

What users call:
    questions.py       `implies` and `realise`
    enumeration.py     `gaussoids`
    classification.py  the long run over all gaussoids on five variables
Behind them:
    settling.py        the one question that `implies` and `realise` ask, and the order of the methods
    statements.py      statements as text and as numbers, and sets of them as bit masks
To show that no Gaussian fits:
    rules.py           the axioms, the rule of signs and the bounds on logarithms, as clauses
    reasoning.py       the SAT solver, and its contradiction cut down to a short proof
To find one that does:
    construction.py    an integer matrix with a given gaussoid
    newton.py          a proposal in floats, where that fails
    boxes.py           the proof that an exact matrix lies near the proposal
"""
