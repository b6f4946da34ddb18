"""Seeded statements about items and sets, true and false, and a plain test of them at sizes up to 6.

The test shares nothing with the product: its sets are Python's, and its minors are by elimination here.
"""

import runpy
from collections import Counter
from fractions import Fraction
from random import Random

from exactpma import claim, spaces
from exactpma.claims.judge import Refuted
from exactpma.claims.stages import Counts, Settings
from exactpma.claims.stages.planning import plan
from exactpma.runtime.budget import Deadline

KINDS = ["general", "signed", "symmetric", "skew", "positive-definite", "positive-semidefinite", "m-matrix"]
RELATIONS = ["<=", "<=", "<=", "==", "<", ">=", "!="]


class Writer:
    """Most parts are near a true identity or inequality, since that is where a wrong rule would show."""

    def __init__(self, random):
        self.random, self.kind = random, random.choice([*KINDS, "positive-definite"])
        self.sets = random.choice([["S"], ["S"], ["S"], ["A", "B"], ["A", "B", "C"]])
        self.items = ["i", "j", "k"][
            : random.choice([1, 2, 2, 2, 3] if len(self.sets) == 1 else [0, 0, 1, 2])
        ]
        self.disjoint = random.random() < 0.5
        self.common = self.union() if random.random() < 0.7 or len(self.sets) == 1 else None

    def union(self):
        first, *others = self.random.sample(self.sets, self.random.randint(1, len(self.sets)))
        for name in others:
            first = f"({first} {self.random.choice('|||&-')} {name})"
        return first

    def region(self, items):
        base = self.common or self.union()
        base = f"({base} - {base})" if self.random.random() < 0.04 else base
        return " | ".join([base, *self.random.sample(items, self.random.randint(0, len(items)))])

    def minor(self):
        if len(self.items) < 2 or self.random.random() < 0.6:
            return f"K.minor({self.region(self.items)})"
        size = self.random.choice([1, 1, 1, 2])
        rows, columns = (self.random.sample(self.items, size) for _ in range(2))
        given = self.region([item for item in self.items if item not in rows + columns])
        return f"K.minor([{', '.join(rows)}], [{', '.join(columns)}], given={given})"

    def comparison(self):
        random, relation = self.random, self.random.choice(RELATIONS)
        shape = random.choice(["sign", "sign", "submodular", "submodular", "dodgson", "mirror", "products"])
        if shape == "submodular":
            x, y = f"({self.region(self.items)})", f"({self.region(self.items)})"
            meet = f" * K.minor({x} & {y})" if random.random() < 0.85 else ""
            factor = random.choice(["", "", "", "2 * "])
            return f"K.minor({x} | {y}){meet} {relation} {factor}K.minor({x}) * K.minor({y})"
        if shape in ("dodgson", "mirror") and len(self.items) > 1:
            i, j, *rest = random.sample(self.items, len(self.items))
            S, sign = self.region(rest), random.choice(["-", "-", "+"])
            ij, ji = f"K.minor([{i}], [{j}], given={S})", f"K.minor([{j}], [{i}], given={S})"
            if shape == "mirror":
                return random.choice([f"{ij} {sign} {ji} {relation} 0", f"abs({ij}) {relation} abs({ji})"])
            right = f"K.minor({S} | {i}) * K.minor({S} | {j}) {sign} {ij} * {random.choice([ji, ji, ij])}"
            return f"K.minor({S}) * K.minor({S} | {i} | {j}) {random.choice(['==', relation])} {right}"
        if shape == "products":
            return f"{self.minor()} * {self.minor()} {relation} {self.minor()} * {self.minor()}"
        product = " * ".join(self.minor() for _ in range(random.randint(1, 2)))
        return f"0 {random.choice([relation, '=='])} {product}"

    def source(self):
        lines = [f"def statement(K, {', '.join(self.items + self.sets)}):"]
        for _ in range(self.random.choice([0, 0, 0, 1, 1, 2])):
            vanishing = f"{self.minor()} {self.random.choice(['==', '==', '!=', '>'])} 0"
            lines.append(f"    assume({self.random.choice([vanishing, vanishing, self.comparison()])})")
        joint = self.random.choice([" or ", " or ", " and "])
        conclusion = joint.join(self.comparison() for _ in range(self.random.choice([1, 1, 1, 2])))
        return "\n".join(["from exactpma import assume", *lines, f"    return {conclusion}", ""])


class PlainMatrix:
    def __init__(self, rows):
        self.rows = rows

    def minor(self, rows, columns=None, given=()):
        if columns is None:
            down = across = sorted(rows)
        else:
            down, across = ([*(min(item) for item in side), *sorted(given)] for side in (rows, columns))
        block, value = [[Fraction(self.rows[i][j]) for j in across] for i in down], 1
        while block:
            place = next((place for place, row in enumerate(block) if row[0]), None)
            if place is None:
                return 0
            pivot = block.pop(place)
            value *= (-1) ** place * pivot[0]
            block = [
                [x - row[0] * y / pivot[0] for x, y in zip(row, pivot, strict=True)][1:] for row in block
            ]
        return value


def matrix_of(kind, n, random):
    values = random.choice([[0, 1], [-1, 0, 0, 1], [-1, 1], [-2, -1, 0, 1, 3]])
    rows = [[random.choice(values) for _ in range(n)] for _ in range(n)]
    if kind.startswith("positive"):
        rank, shift = random.randint(1, n), random.choice([1, Fraction(1, 8)]) * (kind == "positive-definite")
        gram = [[sum(a[k] * b[k] for k in range(rank)) for b in rows] for a in rows]
        return [[x + shift * (i == j) for j, x in enumerate(row)] for i, row in enumerate(gram)]
    for i in range(n):
        if kind == "m-matrix":
            rows[i] = [-abs(x) for x in rows[i]]
            rows[i][i] = rows[i][i] - sum(rows[i]) + random.choice([1, Fraction(1, 8)])
        elif kind != "general":
            for j in range(i):
                rows[i][j] = rows[j][i] * {"symmetric": 1, "skew": -1}.get(kind, random.choice([1, -1]))
            rows[i][i] *= kind != "skew"
    return rows


class Unmet(Exception):
    pass


def plain_assume(condition):
    if not condition:
        raise Unmet


def plain_answer(function, rows, sets):
    """None where a hypothesis fails."""
    try:
        return function(PlainMatrix(rows), *map(frozenset, sets))
    except Unmet:
        return None


def plain_answers(function, writer, random, count=150):
    for _ in range(count):
        n = random.randint(max(1, len(writer.items)), 6)
        order, sets = random.sample(range(n), n), {name: [] for name in writer.sets}
        for row in order[len(writer.items) :]:
            for name in random.sample(writer.sets, random.randint(0, 1 if writer.disjoint else len(sets))):
                sets[name].append(row)
        items = [[row] for row in order[: len(writer.items)]]
        yield plain_answer(function, matrix_of(writer.kind, n, random), [*items, *sets.values()])


def verdict_checked(seed, folder, seconds):
    """The verdict on one statement, once the plain test has agreed with it."""
    writer, path = Writer(random := Random(seed)), folder / f"statement_{seed}.py"
    path.write_text(source := writer.source())
    function = runpy.run_path(str(path))["statement"]
    space = spaces.every_size(writer.kind, writer.items, writer.sets, writer.disjoint)
    stage, counts = plan(claim(over=space)(function), Settings(), 0), Counts()
    plain = {}
    exec(source.replace("from exactpma import assume", ""), {"assume": plain_assume}, plain)
    told = f"seed {seed}, {space}:\n{source}"
    try:
        stage.advance(0, 1, counts, Deadline(seconds))
    except Refuted:
        found = stage.counterexample(0, counts)
        K, *sets = found.part.build(found.member)
        if K.is_rational:
            assert plain_answer(plain["statement"], K.rows, [each.indices for each in sets]) is False, told
    verdict = counts.decisions[0]["verdict"]
    if verdict in ("proved", "vacuous"):
        allowed = {None, True} if verdict == "proved" else {None}
        assert set(plain_answers(plain["statement"], writer, random)) <= allowed, told
        return verdict + ", uncertified" * (not counts.decisions[0]["certified"])
    return verdict


def verdicts(seeds, folder, seconds=10):
    return Counter(verdict_checked(seed, folder, seconds) for seed in seeds)
