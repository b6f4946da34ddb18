"""Test the tracer as compilers are tested: write random claims, and hold each formula against plain Python.

    python -m tests.claims.generated_claims 0 100000      # these seeds
    python -m tests.claims.generated_claims 0 500 --check # and the check that `verify` makes, which is slower
    python -m tests.claims.generated_claims 17 18 --show  # print the claim

The reference is the function as CPython compiled it, on Fractions. So no claim divides two ints.
"""

# The claims use the imports that this code does not.
# ruff: noqa: F401

import argparse
import itertools
import math
import operator
import time
from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial, reduce
from random import Random
from typing import NamedTuple

import networkx as nx
import numpy as np
import sympy

from exactpma import Kernel, TracerError, assume, claim, note, principal_minors, root, spaces
from exactpma.claims import aim, determinant
from exactpma.claims.judge import Judge
from exactpma.claims.stages.tracing import check_trace
from exactpma.dpp import from_ensemble, point_masses, probability
from exactpma.engines.layout import Layout
from exactpma.formula.evaluation import evaluate
from exactpma.graphical import GaussianModel, IsingModel
from exactpma.pma import check_admissible, check_condition3, check_dense, check_signed, cycle_sum, equivalent
from exactpma.spaces.trial import Spreading, Unmet
from exactpma.tracing.exact_python.source import remember
from exactpma.tracing.paths import NotTraced

SPACE = spaces.matrices(2, "general")
LAYOUT = Layout(SPACE.parts[0], ["K"])
ENTRIES = list(map(Fraction, [0, 0, 1, 1, -1, 2, 7, "1/2", -3]))  # the claims compare with these too
CASES, STEPS = 12, 20_000

# What the claims read from outside.
PATTERN, MASK = np.array([[0, 1], [2, 0]]), np.array([[True, False], [False, True]])
PATH, WEIGHTS, ALLOWED, HALF = nx.path_graph(3), {0: [2, -1], 1: [0, 7]}, {0, 2, 7}, Fraction(1, 2)
NEIGHBOURS = PATH.neighbors
IDENTITY, T = Kernel.identity(2), sympy.Symbol("t")


class Interval(NamedTuple):
    low: object
    high: object

    @property
    def width(self):
        return self.high - self.low

    def holds(self, x):
        return self.low <= x <= self.high


@dataclass
class Rule:
    bound: int
    graph: nx.Graph
    scale = 2

    def allows(self, x):
        return x * self.scale <= self.bound

    @property
    def size(self):
        return self.graph.number_of_edges()


RULE = Rule(2, PATH)


def sign(x, zero=0):
    if x > 0:
        return 1
    return -1 if x else zero


@cache
def square(x):
    return x * x


def positives(values):
    for value in values:
        if value == 7:
            return
        if value > 0:
            yield value


def ratios(values, divisor):
    return (value / divisor for value in values)


def record(log, value):
    if value == 7:
        log.append(value)
    return "recorded"


def outside_state():
    return repr((PATTERN.tolist(), MASK.tolist(), PATH.adj, WEIGHTS, ALLOWED, RULE.bound))


# A grammar. In a template, <kind> is another phrase, and <kind.> is one of the simplest of that kind.
SIMPLE = {
    "i": ["0", "1"],
    "entry": ["K[<i>, <i>]"],
    "fraction": ["<entry>"] * 5 + ["K.det()", "K.trace()", "x", "y", "HALF"],
    "number": ["<fraction>"] * 3 + ["0", "1", "2", "7", "(-3)", "count", "PATTERN[<i>, <i>]", "table[<i>]"],
    "relation": ["<", "<=", "==", "==", "!=", ">", ">="],
    "test": ["(<fraction> <relation> <number>)"] * 4 + ["(<entry> == 7)", "flag", "bool(<entry>)"],
    "matrix": ["K"],
    "values": ["K.rows[<i>]", "[<entry>, <entry>]", "(x, y, <entry>)", "seen"],
    "numpy": ["(PATTERN[<i>, <i>] <relation> 1)", "MASK[<i>, <i>]"],
    "text": ["'a'", "('a' if <test> else 'b')"],
}
COMPOUND = {
    "fraction": [
        "(<fraction> + <number>)", "(<number> - <fraction>)", "(<fraction> * <number>)", "(-<fraction>)",
        "(<fraction> / <number.>)", "(<fraction> % 2)", "(<fraction> % <fraction.>)", "<fraction> ** 2",
        "<entry> ** -1", "abs(<fraction>)", "min(<fraction>, <fraction>)", "max(<fraction>, <fraction>)",
        "(<fraction> if <test> else <fraction>)", "(<fraction> or <fraction>)", "(<entry> and <fraction>)",
        "sum(<values>, HALF)", "math.prod(<values>, start=HALF)", "max(<values>, default=HALF)",
        "min(<values>, key=abs, default=HALF)", "sorted(K.rows[<i>])[<i>]", "next(iter(<values>), HALF)",
        "<matrix>.det()", "<matrix>[<i>, <i>]", "<matrix>.trace()", "<matrix>.permanent()",
        "square(<fraction>)",
        "<matrix>.minor([<i>], [<i>])", "determinant([[<number.>, 1], [<fraction>, 2]])",
        "K.schur([<i>]).det()",
        "Interval(<fraction>, <number>).width", "(lambda v, w=<fraction.>: v - w)(<number>)",
        "reduce(operator.add, <values>, HALF)", "partial(operator.mul, <fraction>)(2)", "K[int(<test>), 0]",
        "sum((K[u % 2, v % 2] for u, v in PATH.edges), HALF)", "principal_minors(<matrix>)[0, 1]",
        "point_masses(K)[(<i>,)]", "probability(K, [0], given=[1])", "cycle_sum(K, [0, 1])",
        "{'a': <fraction>, 'b': <fraction>}[<text.>]", "(<numpy> * <fraction>)", "(K @ [1, <number.>])[<i>]",
    ],
    "number": ["<fraction>"] * 16 + [
        "(<fraction> // 2)", "math.floor(<fraction>)", "math.ceil(<fraction>)", "int(<fraction>)",
        "int(<test>)", "sign(<fraction>)", "<matrix>.rank()", "len([v for v in <values> if v])", "len(seen)",
        "len(list(<values>))", "sum(v <relation> <number.> for v in <values>)",
        "list(<values>).count(<number.>)",
        "WEIGHTS[<i>][int(<test>)]", "RULE.size", "PATH.degree[<i>]", "len(list(NEIGHBOURS(<i>)))",
        "int(<numpy> & <numpy>)", "int(~<numpy>)", "int(PATTERN.sum())", "math.comb(4, 2)", "(<test.> + 1)",
        "nx.shortest_path_length(PATH, 0, 1 + <i>)", "len(<text>)", "divmod(<fraction>, 2)[<i>]",
    ],
    "test": ["(<number> <relation> <number>)"] * 10 + [
        "(<test> and <test>)", "(<test> or <test>)", "(not <test>)", "(<test> if <test> else <test>)",
        "(<test.> & <test.>)", "(<test.> ^ <test.>)", "(<test> == <test>)",
        "(<number> < <fraction> <= <number>)",
        "all(v <relation> <number> for v in <values>)", "any(v <relation> <number> for v in <values>)",
        "any(1 / v > 0 for v in <values>)", "all(v and 1 / v > 0 for v in <values>)", "all(<values>)",
        "(<fraction> in <values>)", "(<fraction> not in ALLOWED)", "(<fraction> in range(3))",
        "((<number>, <number.>) <relation> (<fraction>, 1))", "(list(<values>) == [<number.>])",
        "(<text> == <text>)", "bool(~<numpy>)", "bool(<numpy> or <test>)", "bool(<test> and ~<numpy>)",
        "bool((PATTERN == 1).any())", "PATH.has_edge(<i>, 2)", "RULE.allows(<fraction>)", "(not seen)",
        "Interval(0, <number>).holds(<fraction>)", "(<matrix> == <matrix>)", "<matrix>.is_symmetric",
        "(root(<fraction>, 3) <relation> <fraction.>)",
        "(root(abs(<fraction>), 2) * 2 <relation> root(2, 2))",
        "bool(check_signed(<matrix>))", "bool(check_dense(K))", "bool(check_admissible(<matrix>))",
        "bool(check_condition3(K))", "bool(equivalent(K, <matrix>))", "isinstance(len(seen), int)",
        "((<fraction> if <test> else None) is None)", "(K + K.transpose()).is_positive_definite", "<rare>",
    ],
    "rare": [
        "bool(GaussianModel.from_precision(K + K.transpose()).independent(0, 1))",
        "(IsingModel.from_tanh((K + K.transpose()) / 5).probability([1, -1]) <relation> HALF / 2)",
        "bool(sympy.Eq(K.to_sympy().det(), <entry>))", "bool(sympy.Eq((K.to_sympy() ** 2).trace(), 2))",
        "(K.to_sympy().charpoly(T).all_coeffs()[1] == 0)",
    ],
    "matrix": [
        "(<matrix> @ K)", "(<matrix> + IDENTITY)", "(<matrix> * <fraction.>)", "<matrix>.transpose()",
        "K.inverse()", "K.hadamard(<matrix>)", "K.submatrix([1, 0])", "(K if <test> else IDENTITY)",
        "Kernel([[<fraction>, 1], [0, <number.>]])", "from_ensemble(K)", "(K ** 2)",
    ],
    "values": [
        "(v for v in <values> if v <relation> <number>)", "[v for v in <values> if v <relation> <number>]",
        "[v * <number.> for v in <values>]", "positives(<values>)", "ratios(<values>, <fraction.>)",
        "[w for v in <values> if v for w in ratios(<values.>, v)]", "(1 / v for v in <values>)",
        "(w for v in <values> if <test> for w in ratios(K.rows[<i>], <fraction.>))", "sorted(<values>)",
        "map(abs, <values>)", "filter(None, <values>)", "map(lambda v: 1 / v, <values>)", "K[:, <i>]",
        "(v - w for v, w in zip(<values>, <values>))", "(v * k for k, v in enumerate(<values>))",
        "(v * w for v, w in itertools.combinations(<values>, 2))", "itertools.chain(<values>, <values>)",
        "itertools.islice(<values>, 1)", "itertools.accumulate(<values>)",
        "(<values> if <test> else <values>)",
        "(K[a, b] for a in range(2) for b in range(2) if ~(PATTERN[a, b] == <i>))", "[*<values>, <entry>]",
        "(K[a, b] for a, b in np.argwhere(MASK))", "{k: v for k, v in enumerate(<values>)}.values()",
        "(a for v in <values> if v for a, b in [ratios(K.rows[0], v)])",
    ],
    "text": ["(<text> + <text>)", 'f"{<text.>}!"', "''.join([<text>, <text>])",
        "(<text> if <test> else 'ab')"],
    "statement": ["x = <fraction>", "y = <fraction>", "if <test>:{block}",
        "if <test>:{block}\nelse:{block}"] * 3 + [
        "x += <number>", "y *= <number>", "x, y = y, <fraction>", "count += <test.>", "flag = <test>",
        "if <test>:\n    return <test>", "assume(<test> or <test.>)", "assert <test> or <test.>",
        "if <entry> == 7:\n    raise ValueError", "table[<i>] = <fraction>", "table[<i>] += 1",
        "seen.append(<fraction>)", "seen += [<entry>]", "alias = seen\nif <test>:\n    alias.append(y)",
        "note(record(seen, <fraction>))", 'note(f"{<fraction.>} and {K}")', "aim(<fraction>)",
        "note(lambda: seen.append(1))", "aim(float(<fraction>))", "if (z := <fraction>) > 0:\n    x = z",
        "for x in <values.>[:]:{loop}", "for y in <values>:{loop}\nelse:{block}", "for y in <values>:{loop}",
        "turns = 0\nwhile turns < 2 and <test>:\n    turns += 1\n    x += turns",
        "def inner(v):\n    if <test>:\n        return v\n    return <fraction>\nx = inner(y)",
        "def local():\n    yield x\n    if <test.>:\n        yield from K.rows[0]\ny = sum(local(), HALF)",
        "later = (v + x for v in K.rows[0])\nx = <fraction>\ny = sum(later)",
        "G = PATH.copy()\nif <test>:\n    G.remove_edge(0, 1)\ncount += nx.is_connected(G)",
        "if <test>:\n    PATH.remove_edge(0, 1)\ncount += PATH.size()\nPATH.add_edge(0, 1)",
        "A = PATTERN.copy()\nif <test>:\n    np.fill_diagonal(A, 1)\ncount += int(A.sum())",
        "marks = set()\nif <test>:\n    marks.add(1)\nflag = 1 in marks",
        "tally = defaultdict(int)\ntally[<text.>] += 1\ncount += tally['a'] + len(tally)",
        "queue = deque([0, 1])\nif <test>:\n    queue.popleft()\ncount += len(queue)",
        "try:\n    x = <fraction>\nexcept ZeroDivisionError:\n    flag = True",
    ],
}  # fmt: skip


class Writer:
    def __init__(self, seed):
        self.random = Random(seed)

    def phrase(self, kind, depth):
        is_simple = kind in SIMPLE and (kind not in COMPOUND or self.random.random() > 0.35 * depth)
        first, *rest = self.random.choice((SIMPLE if is_simple else COMPOUND)[kind]).split("<")
        text = first
        for piece in rest:
            name, bracket, after = piece.partition(">")
            if bracket and name.rstrip(".") in SIMPLE | COMPOUND:
                text += (
                    self.phrase(name.rstrip("."), 0 if is_simple or name[-1] == "." else depth - 1) + after
                )
            else:
                text += f"<{piece}"
        return text

    def statement(self, nesting):
        text = self.phrase("statement", 3 if nesting else 2)
        if not nesting and ("{block}" in text or "{loop}" in text):
            return self.statement(nesting)
        # A loop does not grow the list that it may be reading.
        while "{loop}" in text:
            leaving = f"if {self.phrase('test', 1)}:\n    {self.random.choice(['break', 'continue'])}"
            body = self.random.sample([leaving, self.statement(nesting - 1)], 2)
            if not any(word in line for line in body for word in ("append", "record", "seen +=")):
                text = text.replace("{loop}", indented(body), 1)
        while "{block}" in text:
            text = text.replace("{block}", indented([self.statement(nesting - 1)]), 1)
        return text

    def source(self):
        start = "x, y, count, flag = K[0, 1], HALF, 0, False\ntable, seen = {0: K[1, 1], 1: HALF}, [K[1, 0]]"
        body = [self.statement(self.random.choice([0, 1, 1, 2])) for _ in range(self.random.randint(0, 2))]
        # The answer turns on every variable, so that a wrong value shows.
        state = "x + 2 * y + count + flag + table[0] - table[1] + len(seen)"
        answer = f"bool({self.phrase('test', 3)}) != (({state}) % 2 < 1)"
        return "def generated(K):" + indented([start, *body, f"return {answer}"]) + "\n"

    def cases(self):
        return [Kernel([self.random.choices(ENTRIES, k=2) for _ in range(2)]) for _ in range(CASES)]


def indented(statements):
    return "".join(f"\n    {line}" for statement in statements for line in statement.split("\n"))


def compiled(source, seed):
    """Every eighth claim has no source, as at a prompt."""
    path, scope = f"<generated{' without source' * (seed % 8 == 7)}>", dict(globals(), __name__="generated")
    if seed % 8 != 7:
        remember(path, source)
    exec(compile(source, path, "exec"), scope)
    return scope["generated"]


def plain(function, K):
    try:
        return function(K)
    except Unmet:
        return "unmet"
    except Exception:
        return "raises"


def compare(seed, check=False):
    """Whether the claim traces. Raises AssertionError, with its source, if it is traced wrongly."""
    writer = Writer(seed)
    source = writer.source()
    function, before = compiled(source, seed), outside_state()
    try:
        trace = LAYOUT.trace(Spreading(function), {}, steps=STEPS)
    except NotTraced:
        return False
    finally:
        assert outside_state() == before, f"seed {seed}: tracing changed an object\n{source}"
    for K in writer.cases():
        raises, met, *answer = evaluate([trace.raises, trace.hypothesis, *trace.results], LAYOUT.point(K))
        traced = "raises" if raises else answer[0] if met else "unmet"
        found = plain(function, K)
        assert found == traced, f"seed {seed}: Python {found}, formula {traced}, on {K!r}\n{source}"
    try:
        if check:
            check_trace(Judge(claim(SPACE)(function)), LAYOUT, {}, trace)
    except TracerError as error:
        raise AssertionError(f"seed {seed}: {error}\n{source}") from None
    except NotTraced:
        return False
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("start", type=int)
    parser.add_argument("stop", type=int)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--show", action="store_true")
    options, counts = parser.parse_args(), Counter(traced=0, refused=0, wrong=0)
    for seed in range(options.start, options.stop):
        if options.show:
            print(Writer(seed).source())
        try:
            counts["traced" if compare(seed, options.check) else "refused"] += 1
        except AssertionError as error:
            counts["wrong"] += 1
            print(error, flush=True)
        if (seed + 1) % 10_000 == 0 or seed + 1 == options.stop:
            print(f"to seed {seed}: {dict(counts)}, {time.process_time():.0f} s of CPU", flush=True)
    return int(counts["wrong"] > 0)


if __name__ == "__main__":
    raise SystemExit(main())
