"""The catalogue: published results, one module each, checked through the public API.

classical/  determinantal, spectral and correlation inequalities
signed/     signed determinantal point processes
graphical/  Gaussian and Ising models
"""

CONTENTS = {
    "Signed determinantal point processes (Brunel, 2018)": [
        "theorem-1",
        "theorem-2",
        "theorem-3",
        "proposition-1",
        "lemma-1",
        "short-positive-cycles-span",
        "condition-3-magnitudes",
        "unique-iff-diagonal",
        "symmetric-induced-cycles",
        "symmetric-cycle-basis",
        "l-ensemble",
        "symmetric-spectrum",
        "perturbed-diagonal-repaired",
        "pair-covariance",
        "pairs-repel",
        "negative-dependence",
        "size-law",
    ],
    "Separators in graphical models (Anandkumar, Tan and Willsky, 2012)": [
        "degree-separator",
        "girth-local-separation-repaired",
        "separation-implies-independence",
        "independence-implies-separation-repaired",
        "walk-sum-decay",
        "cmit-exact-statistics",
    ],
    "Statements in those sources that are false as printed": [
        "invertible-kernel-p-matrix",
        "perturbed-diagonal",
        "girth-local-separation",
        "treewidth-local-separation",
        "variation-zero-iff-independent",
    ],
    "More on Gaussian and Ising models": [
        "cmi-zero-iff-independent",
        "variation-zero-iff-independent-repaired",
        "least-neighbour-cmi",
        "ising-correlation-decay",
        "gaussoid-axioms",
        "cmi-chain-rule",
        "tree-factorisation",
        "chow-liu-maximum-likelihood",
        "slide-bound-weaker-repaired",
    ],
    "Classical inequalities": [
        "hadamard",
        "koteljanskii",
        "hadamard-fischer",
        "oppenheim",
        "minkowski",
        "cauchy-binet",
        "identity-plus-skew",
        "griffiths-first",
        "griffiths-second",
    ],
    "Eigenvalues": ["cauchy-interlacing", "weyl", "schur-horn", "brouwer"],
    "Tempting statements that are false, which the sources do not assert": [
        "signed-induced-cycles",
        "theorem-2-without-condition-3",
        "independence-implies-separation",
        "cmit-without-genericity",
        "gaussian-ingleton",
        "slide-bound-weaker",
    ],
}
"""The headings under which `exactpma verify` shows the claims, in this order."""
