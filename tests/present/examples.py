from dataclasses import replace
from fractions import Fraction
from functools import cache
from types import SimpleNamespace

import networkx as nx

from exactpma import Kernel, claim, note, spaces, verify

NAMES = ["<script>", "a_b & c%", "$x$", "=1+1", r"[\input{x}"]
NAMED = Kernel(
    [[Fraction(i + j, 3) * (-1 if (i, j) == (1, 0) else 1) for j in range(5)] for i in range(5)], NAMES
)
GRAPH = nx.path_graph(NAMES)


@claim(spaces.of([1, 2]))
def hadamard(k):
    """det K ≤ Π K[i,i] for λ²"""
    return k > 0


@claim(spaces.of([(NAMED, Kernel([["-sqrt(2/3)"]]), GRAPH, Fraction(1, 5), "</table>")]))
def odd(K, other, G, μ, word):
    """100% of #1 -- ~^|" """
    note("<b>$a_1$</b>")
    return False


SCRIPT = "<script>document.title = 'ran'</script>"


@cache
def verdicts():
    holds, refuted = (verify(each, engine="python", jobs=1) for each in (hadamard, odd))
    coverage = (replace(refuted.coverage[0], description="<img src=x>"),)
    labelled = SimpleNamespace(labels=["K", "<i>", "G", "μ", "word"])
    return [(hadamard, holds), (labelled, replace(refuted, name=SCRIPT, coverage=coverage))]
