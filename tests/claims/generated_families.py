"""Write random statistics of graphs, of matrices over finite fields, and of complex and rectangular matrices.

    python -m tests.claims.generated_families 0 1000  # hold the two engines equal on these seeds

In a template, N is a rational number, C a condition, E an entry, M a matrix and V an item.
"""

# The statistics use the imports that this code does not.
# ruff: noqa: F401, E501

import math
import re
import sys
from collections import Counter
from itertools import combinations
from random import Random

import networkx as nx

from exactpma import Kernel, assume, spaces, tally
from exactpma.claims import ClaimError
from exactpma.graphs import adjacency, laplacian
from exactpma.tracing.exact_python.source import remember

# Each list has the templates without nesting, and then those with it.
COMMON = {
    "V": (["0", "1", "2"], []),
    "N": (["0", "1", "2"], ["(N + N)", "N * N", "max(N, N)", "(N if C else N)", "N % 3", "int(C)"]),
    "C": (["(N < N)", "(N == N)"], ["(C and C)", "(C or not C)"]),
}
GRAPHS = {
    "N": (
        [
            "X.degree[V]", "X.degree(V)", "X.number_of_edges()", "X.size()", "len(X.edges)", "len(X[V])", "len(X)",
            "len(list(X.neighbors(V)))", "min(dict(X.degree()).values())", "sum(v for v in X.adj[V])",
            "sum(X.degree[u] * v for u, v in X.edges())", "max(X.neighbors(V), default=7)",
            "sum(X.has_edge(a, b) for a, b in combinations(X[V], 2))", "max(X.nodes, key=X.degree)",
            "X.degree[min(X, key=X.degree)]", "sum(d.get('sign', 5) for _, _, d in X.edges(data=True))",
            "math.prod(X[V][v].get('sign', 2) for v in X if v != 2 and X.has_edge(2, v))", "len(X.edges[V, V])",
            "next(iter(list(X[V])), 9)", "nx.number_of_edges(nx.complement(X))", "nx.triangles(X, V)",
            "sum(len(row) for _, row in X.adj.items())", "sorted(d for _, d in X.degree)[V]",
        ],
        ["M.det()", "M.trace()", "M.rank()", "M[V, V]", "M[1:, :-1].det()"],
    ),
    "C": (
        [
            "X.has_edge(V, V)", "X.has_edge(V, 9)", "((V, V) in X.edges)", "(V in X[V])", "(V in X.neighbors(V))",
            "bool(X.edges)", "(not X[V])", "nx.is_connected(X)", "nx.is_connected(nx.complement(X))", "(7 in X)",
            "all(d % 2 == 0 for _, d in X.degree)", "any(s == -1 for _, _, s in X.edges(data='sign'))",
            "(list(X[V]) == [])", "(list(X.edges) == [(0, 1)])",
        ],
        ["M.is_positive_semidefinite"],
    ),
    "M": (["adjacency(X)", "laplacian(X)"], ["(M + M)", "(M ** 2)", "adjacency(nx.complement(X))"]),
}  # fmt: skip
MATRICES = {
    "V": (["0", "1"], []),
    "E": (
        ["X[V, V]", "X[V, -1]", "X.minor([0, 1])", "X[V] @ X[V]"],
        [
            "(E + E)", "(E - 2)", "(E * E)", "(-E)", "(3 * E)", "quotient(E, E)", "(1 / E if C else E)", "(E) ** 5",
            "quotient(1, E) ** 2", "(E) ** 0", "M.det()", "M.trace()", "M.permanent()", "M[V, V]", "sum(M @ [1, 2])",
        ],
    ),
    "M": (
        ["X[:2, :2]", "X[:2, -2:].T", "(X @ X.T)[:2, :2]"],
        ["(M @ M)", "(M + [[1, 0], [1, 1]])", "(M ** 7)", "(M * (E))", "inverse(M)", "M.conjugate()", "(M - M)"],
    ),
    "N": (["X.rank()"], ["M.rank()", "sum(x != 0 for x in M[V])"]),
    "C": (["(E == 0)", "(E != 1)", "(E == -1)", "(E == 2)", "bool(E)"], ["(E == E)", "(M == M)", "(M == 0)"]),
}  # fmt: skip
FIELDS = {"N": (["int(E)"], []), "M": ([], ["(M + [[0, 3], [2, 0]])", "(M ** 40)"]), "C": (["(E == 5)"], [])}
COMPLEX = {
    "N": (["(E).real", "(E).imag"], []),
    "C": (["(abs(E) > 1)"], ["M.is_hermitian"]),
    "E": (["1j"], []),
}

FAMILIES = {
    "graphs": (
        [GRAPHS],
        [
            spaces.graphs(3),
            spaces.graphs(4, True),
            spaces.signed_graphs(3),
            spaces.graphs(5).up_to("relabelling"),
        ],
    ),
    "fields": (
        [MATRICES, FIELDS],
        [
            spaces.matrices(shape=(2, 3), field=2),
            spaces.matrices(2, field=3),
            spaces.matrices(2, "symmetric", field=4),
            spaces.matrices(2, "signed", [0, 1, 3], [1, 5], field=7),
            spaces.matrices(2, "skew", diagonal=[0, 4, 7], field=9),
            spaces.matrices(2, "symmetric", [0, 5, 6], field=8),
            spaces.matrices(2, "symmetric", [0, 1, 2**30], field=2**31 - 1),
        ],
    ),
    "complex": (
        [MATRICES, COMPLEX],
        [
            spaces.matrices(2, "hermitian", [0, 1, "i", "1/2-i"], [0, -1, 2]),
            spaces.matrices(2, "signed", ["1+i", "1-i", 0], ["i", 1]),
            spaces.matrices(2, "skew", ["i", 2], [0, "2+3*i", 1]),
            spaces.matrices(shape=(2, 3), entries=["i", 1]),
        ],
    ),
    "rectangles": (
        [MATRICES],
        [spaces.matrices(shape=(2, 3), entries=[0, -2]), spaces.matrices(shape=(3, 2), entries=["1/2", 1])],
    ),
}


def quotient(a, b):
    return a / b + b**-2 if b else a


def inverse(K):
    return K.inverse() if K.det() else K


def written(template, grammars, random, depth):
    def expansion(match):
        rules = [grammar[match[0]] for grammar in grammars if match[0] in grammar]
        options = [text for flat, nested in rules for text in (flat + nested if depth > 0 else flat)]
        return written(random.choice(options), grammars, random, depth - 1)

    return re.sub(r"\b[NCEMV]\b", expansion, template)


def compare(family, seed):
    """The engine that ran it, once it is known to give the Python engine's tally or error."""
    (grammars, choices), random = FAMILIES[family], Random(seed)
    answer = "N, C" if family == "graphs" else random.choice(["N, C", "E", "C"])
    body = random.choice(["", "assume(C)\n    "]) + f"return {answer}"
    source = f"def generated(X):\n    {written(body, [COMMON, *grammars], random, 2)}\n"
    scope, path, space = dict(globals()), f"<generated {family} {seed}>", random.choice(choices)
    remember(path, source)
    exec(compile(source, path, "exec"), scope)

    def run(engine):
        try:
            result = tally(scope["generated"], space, jobs=1, engine=engine)
        except ClaimError as error:
            return "error", str(error).partition("\nat ")[0]
        return result.engine, result.counts

    try:
        (engine, fast), (_, plain) = run("auto"), run("python")
        assert fast == plain
    except Exception as error:
        error.add_note(f"{family}, seed {seed}, on {space}:\n{source}")
        raise
    return engine


if __name__ == "__main__":
    for name in FAMILIES:
        print(name, Counter(compare(name, seed) for seed in range(int(sys.argv[1]), int(sys.argv[2]))))
